//! A throwaway HOME, and the real binary run in it with an emptied environment.

use std::{
    collections::BTreeMap,
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

pub const BRAIN: &str = env!("CARGO_BIN_EXE_brain");

pub struct Home {
    _guard: tempfile::TempDir,
    pub dir: PathBuf,
    pub cwd: PathBuf,
    pub env: BTreeMap<String, OsString>,
}

impl Home {
    pub fn new() -> Self {
        let guard = tempfile::tempdir().unwrap();
        let dir = guard.path().canonicalize().unwrap().join("my home");
        fs::create_dir(&dir).unwrap();
        let env = [
            ("HOME", dir.as_os_str()),
            ("BRAIN_SYSTEM_ROOT", guard.path().as_os_str()),
            ("PATH", "/usr/bin:/bin".as_ref()),
            ("TERM", "xterm-256color".as_ref()),
        ];
        let env = env.into_iter().map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
        Self { _guard: guard, cwd: dir.clone(), dir, env }
    }

    pub fn trunk(&self) -> PathBuf {
        self.dir.join(".local/share/brain/trunk")
    }

    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(&self.env).current_dir(&self.cwd);
        command
    }

    /// Writes a file of the trunk or, for an absolute path, that file.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let file = self.trunk().join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&file, content).unwrap();
        file
    }
}
