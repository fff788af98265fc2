//! The real terminal: entering and leaving it, its input, signals and the clipboard.

use std::{
    io::{self, Write},
    sync::mpsc::{self, Sender},
    thread,
    time::Duration,
};

use crossterm::{
    clipboard::CopyToClipboard,
    cursor::Show,
    event::{self, DisableBracketedPaste, EnableBracketedPaste},
    execute,
    terminal::{EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode, enable_raw_mode},
};
use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP};

use super::{Event, Host};

/// Clicks and the wheel only: reporting every movement would wake us for nothing.
const MOUSE_ON: &str = "\x1b[?1000h\x1b[?1006h";
const MOUSE_OFF: &str = "\x1b[?1006l\x1b[?1000l";

pub struct Tty {
    mouse: bool,
    read_on: Sender<()>,
    /// On X11 the text is served only while this lives.
    clipboard: Option<arboard::Clipboard>,
}

fn restore() {
    drop(write!(io::stdout(), "{MOUSE_OFF}"));
    drop(execute!(io::stdout(), DisableBracketedPaste, LeaveAlternateScreen, Show));
    drop(disable_raw_mode());
}

impl Tty {
    pub fn start(events: &Sender<Event>, mouse: bool) -> io::Result<Self> {
        let (mut signals, sender) =
            (signal_hook::iterator::Signals::new([SIGTERM, SIGHUP, SIGINT, SIGQUIT, SIGCONT])?, events.clone());
        thread::spawn(move || {
            signals.forever().for_each(|signal| {
                drop(sender.send(if signal == SIGCONT { Event::Resumed } else { Event::Terminate }))
            });
        });
        let (read_on, permission) = mpsc::channel();
        let mut tty = Self { mouse, read_on, clipboard: None };
        tty.enter()?;
        let sender = events.clone();
        thread::spawn(move || {
            // Waiting after each batch is what keeps us from reading keys that are meant for $EDITOR.
            while sender.send(read_batch().map_or(Event::Terminate, Event::Input)).is_ok() && permission.recv().is_ok()
            {
            }
        });
        Ok(tty)
    }
}

fn read_batch() -> io::Result<Vec<event::Event>> {
    let mut batch = vec![event::read()?];
    while batch.len() < 4_096 && event::poll(Duration::ZERO)? {
        batch.push(event::read()?);
    }
    Ok(batch)
}

impl Host for Tty {
    fn enter(&mut self) -> io::Result<()> {
        // After a stop, the shell has reset the terminal while crossterm still believes it raw.
        disable_raw_mode().and_then(|()| enable_raw_mode())?;
        write!(io::stdout(), "{}", if self.mouse { MOUSE_ON } else { "" })?;
        execute!(io::stdout(), EnterAlternateScreen, EnableBracketedPaste)
    }

    fn leave(&mut self) {
        restore();
    }

    fn suspend(&mut self) {
        restore();
        drop(signal_hook::low_level::raise(SIGTSTP));
    }

    fn read_on(&mut self) {
        let _ = self.read_on.send(());
    }

    fn copy(&mut self, text: &str) {
        // Through the terminal as well, which is the only way over SSH.
        drop(execute!(io::stdout(), CopyToClipboard::to_clipboard_from(text)));
        if std::env::var_os("SSH_CONNECTION").is_none() {
            self.clipboard = self.clipboard.take().or_else(|| arboard::Clipboard::new().ok());
            self.clipboard.iter_mut().for_each(|clipboard| drop(clipboard.set_text(text)));
        }
    }
}

impl Drop for Tty {
    fn drop(&mut self) {
        restore();
    }
}
