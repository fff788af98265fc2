//! The real binary in a pseudo-terminal, with its screen parsed.

use std::{
    io::{Read, Write},
    path::Path,
    process::Child,
    sync::{Arc, mpsc},
    time::{Duration, Instant},
};

use pty_process::{Size, blocking};

use crate::home::{BRAIN, Home};

pub struct Session {
    pub child: Child,
    pty: Arc<blocking::Pty>,
    output: mpsc::Receiver<Vec<u8>>,
    pub parser: vt100::Parser,
    pub raw: Vec<u8>,
}

impl Session {
    pub fn start(home: &Home, args: &[&str]) -> Self {
        Self::start_program(BRAIN.as_ref(), home, args)
    }

    pub fn start_program(program: &Path, home: &Home, args: &[&str]) -> Self {
        let (pty, pts) = blocking::open().unwrap();
        pty.resize(Size::new(36, 120)).unwrap();
        let command = blocking::Command::new(program).args(args).env_clear().envs(&home.env).current_dir(&home.cwd);
        let (child, pty, (sender, output)) = (command.spawn(pts).unwrap(), Arc::new(pty), mpsc::channel());
        let reader = pty.clone();
        std::thread::spawn(move || {
            let mut buffer = [0; 1 << 16];
            while let Ok(length @ 1..) = (&*reader).read(&mut buffer) {
                drop(sender.send(buffer[..length].to_vec()));
            }
        });
        Self {
            child,
            pty,
            output,
            parser: vt100::Parser::new(36.try_into().unwrap(), 120.try_into().unwrap(), 0),
            raw: Vec::new(),
        }
    }

    pub fn send(&mut self, keys: &str) -> &mut Self {
        (&*self.pty).write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Takes the next output, if any comes in time.
    pub fn read(&mut self, patience: Duration) -> bool {
        let Ok(bytes) = self.output.recv_timeout(patience) else { return false };
        self.parser.process(&bytes);
        self.raw.extend(bytes);
        true
    }

    pub fn until(&mut self, what: &str, is_there: impl Fn(&vt100::Screen) -> bool) -> &mut Self {
        let deadline = Instant::now() + Duration::from_secs(90);
        while !is_there(self.parser.screen()) {
            let has_more = self.read(deadline.saturating_duration_since(Instant::now()));
            assert!(has_more, "never saw {what}:\n{}", self.parser.screen().contents());
        }
        self
    }

    pub fn expect(&mut self, text: &str) -> &mut Self {
        self.until(text, |screen| screen.contents().contains(text))
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        drop(self.child.kill());
        drop(self.child.wait());
    }
}
