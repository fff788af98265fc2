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

use super::shell::Event;
use crate::sys::log::OrLog;

/// Clicks and the wheel only: reporting every movement would wake us for nothing.
const MOUSE_ON: &str = "\x1b[?1000h\x1b[?1006h";
const MOUSE_OFF: &str = "\x1b[?1006l\x1b[?1000l";

/// What the loop needs from its surroundings besides a screen.
pub trait Host {
    fn enter(&mut self) -> io::Result<()>;
    fn leave(&mut self);
    fn suspend(&mut self);
    /// Lets the next batch of input be read.
    fn resume_input(&mut self);
    fn copy(&mut self, text: &str);
}

pub struct Tty {
    mouse: bool,
    resume_input: Sender<()>,
    /// On X11 the text is served only while this lives.
    clipboard: Option<arboard::Clipboard>,
}

/// Puts the terminal back as it was. Each step is tried even if the one before it failed.
fn restore() {
    write!(io::stdout(), "{MOUSE_OFF}").or_log("turn the mouse off");
    execute!(io::stdout(), DisableBracketedPaste, LeaveAlternateScreen, Show).or_log("leave the console's screen");
    disable_raw_mode().or_log("leave raw mode");
}

impl Tty {
    pub fn start(events: &Sender<Event>, mouse: bool) -> io::Result<Self> {
        let (mut signals, sender) =
            (signal_hook::iterator::Signals::new([SIGTERM, SIGHUP, SIGINT, SIGQUIT, SIGCONT])?, events.clone());
        thread::spawn(move || {
            for signal in signals.forever() {
                if sender.send(if signal == SIGCONT { Event::Resumed } else { Event::Terminate }).is_err() {
                    return;
                }
            }
        });
        let (resume_input, permission) = mpsc::channel();
        let mut tty = Self { mouse, resume_input, clipboard: None };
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
        signal_hook::low_level::raise(SIGTSTP).or_log("suspend");
    }

    fn resume_input(&mut self) {
        // The reader is gone only once the terminal is.
        let _ = self.resume_input.send(());
    }

    fn copy(&mut self, text: &str) {
        // Through the terminal as well, which is the only way over SSH.
        execute!(io::stdout(), CopyToClipboard::to_clipboard_from(text)).or_log("copy through the terminal");
        if std::env::var_os("SSH_CONNECTION").is_none() {
            self.clipboard = self.clipboard.take().or_else(|| arboard::Clipboard::new().ok());
            if self.clipboard.as_mut().is_none_or(|clipboard| clipboard.set_text(text).is_err()) {
                tracing::debug!("the system clipboard is not available");
            }
        }
    }
}

impl Drop for Tty {
    fn drop(&mut self) {
        restore();
    }
}
