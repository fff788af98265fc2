//! Real keys through the real loop, on a test backend and a temporary trunk.

mod flows;
mod organise;
mod projects;
mod queue;
mod review;
mod screens;

use std::{
    fs, io,
    path::PathBuf,
    sync::mpsc::{self, Sender},
    time::{Duration, UNIX_EPOCH},
};

use crossterm::event::{Event as Input, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::{Terminal, backend::TestBackend};

use super::{
    console::Console,
    shell::{Event, Options, Shell, Workers},
    snapshot::Touches,
    terminal::Host,
    watch::{DiskChange, Notification},
};
use crate::store::{Setup, Store};

#[derive(Default)]
struct FakeHost {
    copied: Vec<String>,
}

impl Host for FakeHost {
    fn enter(&mut self) -> io::Result<()> {
        Ok(())
    }

    fn leave(&mut self) {}

    fn suspend(&mut self) {}

    fn resume_input(&mut self) {}

    fn copy(&mut self, text: &str) {
        self.copied.push(text.to_owned());
    }
}

struct Rig {
    console: Console<TestBackend, FakeHost>,
    sender: Sender<Event>,
    setup: Setup,
    _home: tempfile::TempDir,
}

impl Rig {
    /// The trunk's folder is made here, so that nothing starts git, which would read the real environment.
    fn new(prepare: impl FnOnce(&Store)) -> Self {
        Self::starting_in("", prepare)
    }

    fn starting_in(folder: &str, prepare: impl FnOnce(&Store)) -> Self {
        let home = tempfile::tempdir().unwrap();
        let mut setup = Setup::in_home(home.path());
        setup.paths.cwd.extend(std::path::Path::new(folder));
        fs::create_dir_all(&setup.paths.cwd).unwrap();
        fs::create_dir_all(setup.paths.trunk()).unwrap();
        prepare(&Store::open(&setup).unwrap());
        let store = Store::open(&setup).unwrap();
        let modified = UNIX_EPOCH + Duration::from_secs(setup.clock.now().as_second() as u64 - 7_200);
        for entry in crate::store::Catalog::load(&store).notes {
            fs::File::open(store.file(&entry.id).unwrap()).unwrap().set_modified(modified).unwrap();
        }
        let (sender, events) = mpsc::channel();
        let (terminal, workers) = (Terminal::new(TestBackend::new(120, 40)).unwrap(), Workers::start(&setup, &sender));
        let shell = Shell::new(setup.clone(), store, Options::default());
        let console = Console::new(shell, terminal, FakeHost::default(), events, workers);
        let mut rig = Self { console, sender, setup, _home: home };
        rig.notice_disk();
        rig
    }

    fn demo() -> Self {
        Self::new(|store| _ = crate::ops::notes::demo::install(store).unwrap())
    }

    fn send(&mut self, event: Event) -> &mut Self {
        self.sender.send(event).unwrap();
        self.console.step().unwrap();
        while !self.console.shell.context.tickets.is_idle() {
            self.console.step().unwrap();
        }
        self
    }

    /// What the watcher would report.
    fn notice_disk(&mut self) -> &mut Self {
        self.send(Event::Watcher(Notification::Changed(DiskChange::now(Touches::Notes))))
    }

    /// Types everything at once, as a fast typist does. `<name>` is a special key.
    fn keys(&mut self, typed: &str) -> &mut Self {
        let (mut keys, mut rest) = (Vec::new(), typed);
        while let Some(c) = rest.chars().next() {
            let (name, after) =
                rest.strip_prefix('<').and_then(|rest| rest.split_once('>')).unwrap_or(("", &rest[c.len_utf8()..]));
            keys.push(Input::Key(match name {
                "" => KeyCode::Char(c).into(),
                "enter" => KeyCode::Enter.into(),
                "esc" => KeyCode::Esc.into(),
                "tab" => KeyCode::Tab.into(),
                "down" => KeyCode::Down.into(),
                "end" => KeyCode::End.into(),
                other => KeyEvent::new(KeyCode::Char(other.chars().last().unwrap()), KeyModifiers::CONTROL),
            }));
            rest = after;
        }
        self.send(Event::Input(keys))
    }

    fn click(&mut self, text: &str) -> &mut Self {
        let screen = self.screen();
        let (line, row) = screen.lines().zip(0..).find(|(line, _)| line.contains(text)).unwrap();
        let column = line[..line.find(text).unwrap()].chars().count() as u16;
        let kind = MouseEventKind::Down(MouseButton::Left);
        let click = MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE };
        self.send(Event::Input(vec![Input::Mouse(click)]))
    }

    fn resize(&mut self, width: u16, height: u16) -> &mut Self {
        self.console.terminal.backend_mut().resize(width, height);
        self.send(Event::Input(vec![Input::Resize(width, height)]))
    }

    fn screen(&self) -> String {
        let buffer = self.console.terminal.backend().buffer();
        let rows = buffer.content.chunks(buffer.area.width.max(1).into());
        rows.map(|row| row.iter().map(|cell| cell.symbol()).collect::<String>().trim_end().to_owned() + "\n").collect()
    }

    #[track_caller]
    fn shows(&mut self, text: &str) -> &mut Self {
        assert!(self.screen().contains(text), "no {text:?} in:\n{}", self.screen());
        self
    }

    fn file(&self, path: &str) -> PathBuf {
        self.setup.paths.trunk().join(path)
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.file(path)).unwrap()
    }
}

/// Writes a file of the trunk.
fn put(store: &Store, path: &str, text: &str) {
    write(store.trunk().dir.join(path), text);
}

fn write(file: PathBuf, text: &str) {
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, text).unwrap();
}
