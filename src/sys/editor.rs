//! Hands a private copy of some text to the person's own editor.

use std::{
    ffi::OsString,
    fs,
    path::PathBuf,
    process::{Command, Stdio},
};

use super::{
    error::{Code, Error, IoContext, Result},
    files::{self, Durability},
    log::OrLog,
    paths::Paths,
    state::Kind,
};

/// The editors that open a file at the line which `+N` names. Another could take that for a file's name.
const TAKE_A_LINE: [&str; 9] = ["vi", "vim", "nvim", "nano", "emacs", "emacsclient", "micro", "hx", "kak"];

/// A copy being edited. It stays on disk until [`Draft::discard`], so that a failed save loses nothing.
#[derive(Debug)]
pub struct Draft {
    file: PathBuf,
}

/// The editor that the environment names.
pub fn configured() -> Option<OsString> {
    ["VISUAL", "EDITOR"].into_iter().filter_map(std::env::var_os).find(|command| !command.is_empty())
}

impl Draft {
    pub fn new(paths: &Paths, name: &str, bytes: &[u8]) -> Result<Self> {
        let drafts = Kind::Draft.folder(paths);
        let dir =
            files::create_private_dir(&drafts).and_then(|()| tempfile::Builder::new().prefix("").tempdir_in(&drafts));
        let dir = dir.during("create a folder in", &drafts)?.keep();
        fs::set_permissions(&dir, std::os::unix::fs::PermissionsExt::from_mode(0o700)).during("protect", &dir)?;
        let file = dir.join(name);
        files::write_private(&file, bytes, Durability::Synced)?;
        Ok(Self { file })
    }

    /// The files of all drafts that were never saved.
    pub fn all(paths: &Paths) -> Vec<PathBuf> {
        files::grandchildren(&Kind::Draft.folder(paths))
    }

    /// Runs the editor and returns what it left. As in git, the command goes through the shell and the file does not.
    pub fn edit(&self, stdout: Stdio) -> Result<Vec<u8>> {
        self.edit_at(1, stdout)
    }

    /// As [`Self::edit`], from a line if the editor is known to take one.
    pub fn edit_at(&self, line: usize, stdout: Stdio) -> Result<Vec<u8>> {
        let (before, editor) = (self.read()?, configured().unwrap_or_else(|| "vi".into()));
        let mut script = editor.clone();
        let command = editor.to_string_lossy();
        let program = command.split_whitespace().next().and_then(|program| program.rsplit('/').next());
        if line > 1 && program.is_some_and(|program| TAKE_A_LINE.contains(&program)) {
            script.push(format!(" +{line}"));
        }
        script.push(r#" "$@""#);
        let status =
            Command::new("/bin/sh").arg("-c").arg(script).arg("editor").arg(&self.file).stdout(stdout).status();
        let status = status.during("run", "/bin/sh".as_ref())?;
        if status.success() {
            return self.read();
        }
        let message = format!("the editor `{}` ended with {status}, so nothing was saved", editor.display());
        let error = Error::new(Code::Editor, message, "Check $VISUAL and $EDITOR.");
        if self.read().is_ok_and(|after| after != before) {
            return Err(self.with_location(error));
        }
        self.discard();
        Err(error)
    }

    fn read(&self) -> Result<Vec<u8>> {
        files::read(&self.file, files::MAX_INPUT).during("read", &self.file)
    }

    pub fn whereabouts(&self) -> String {
        format!("Your text is kept in {}.", self.file.display())
    }

    fn with_location(&self, error: Error) -> Error {
        Error { hint: format!("{} {}", error.hint, self.whereabouts()), ..error }
    }

    fn discard(&self) {
        if let Some(dir) = self.file.parent() {
            fs::remove_dir_all(dir).or_log("remove a draft");
        }
    }

    /// Deletes the copy if it was saved, and otherwise says where it is.
    pub fn settle<T>(&self, saved: Result<T>) -> Result<T> {
        if saved.is_ok() {
            self.discard();
        }
        saved.map_err(|error| self.with_location(error))
    }
}
