//! A throwaway HOME with one project, its memory where Claude Code keeps it, and an emptied environment.

use std::{
    ffi::OsStr,
    fs, io,
    path::{Path, PathBuf},
    process::Command,
};

use crate::{
    Result,
    clone::{GitClone, PATH},
    corpus::Repository,
};

/// Where a repository publishes what Claude Code keeps outside it.
pub const MEMORY: &str = ".claude/memory/";
/// Slim and doctor go by the age of an entry, so the clock stands still, later than every pinned commit.
const NOW: &str = "2027-01-01T00:00:00Z";

pub struct Home {
    _guard: tempfile::TempDir,
    dir: PathBuf,
    project: PathBuf,
    memory: PathBuf,
}

impl Home {
    pub fn new(repository: &Repository) -> Result<Self> {
        let guard = tempfile::tempdir().map_err(cannot_write)?;
        let dir = guard.path().canonicalize().map_err(cannot_write)?;
        let project = dir.join("code").join(repository.name.rsplit('/').next().unwrap_or_default());
        let memory = dir.join(".claude/projects").join(slug(&project)).join("memory");
        fs::create_dir_all(&project).and_then(|()| fs::create_dir_all(&memory)).map_err(cannot_write)?;
        Ok(Self { _guard: guard, dir, project, memory })
    }

    /// The project at its pinned commit. It borrows the clone's objects, and so has the whole history.
    pub fn with_checkout(repository: &Repository, clone: &GitClone) -> Result<Self> {
        let home = Self::new(repository)?;
        home.git(&["init", "-q", "-b", "main"])?;
        home.write(".git/objects/info/alternates", &format!("{}/objects\n", clone.git_dir.display()))?;
        home.git(&["update-ref", "HEAD", &repository.commit])?;
        home.git(&["read-tree", "HEAD"])?;
        if home.git(&["checkout-index", "-a", "-u"]).is_err() {
            home.stand_in_for_missing_files()?;
        }
        for (path, blob) in clone.markdown(&repository.commit)? {
            if path.starts_with(MEMORY) {
                home.write(&path, &clone.text(&blob)?)?;
            }
        }
        Ok(home)
    }

    /// A mirror may lack its largest files, which doctor would take for removed. An empty file does for any but a note.
    fn stand_in_for_missing_files(&self) -> Result<()> {
        for path in self.git(&["ls-files", "-z", "--deleted"])?.split_terminator('\0') {
            if is_instructions(path) {
                return Err(format!("the clone lacks {path}. Clone it again, without `--filter`."));
            }
            self.write(path, "")?;
        }
        Ok(())
    }

    pub fn commit_all(&self) -> Result<()> {
        self.git(&["init", "-q", "-b", "main"])?;
        self.git(&["add", "-A"])?;
        let author = ["-c", "user.name=T", "-c", "user.email=t@example.invalid"];
        self.git(&[&author[..], &["commit", "-q", "--allow-empty", "-m", "Before"]].concat()).map(drop)
    }

    pub fn write(&self, path: &str, text: &str) -> Result<()> {
        let file = self.file(path)?;
        file.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&file, text)).map_err(cannot_write)
    }

    /// A file that is not there is empty.
    pub fn read(&self, path: &str) -> String {
        self.file(path).ok().and_then(|file| fs::read_to_string(file).ok()).unwrap_or_default()
    }

    pub fn remove(&self, path: &str) -> Result<()> {
        fs::remove_file(self.file(path)?).map_err(cannot_write)
    }

    /// Where a path of the repository lies in this home.
    fn file(&self, path: &str) -> Result<PathBuf> {
        if path.starts_with('/') || path.split('/').any(|part| part == "..") {
            return Err(format!("the path {path} leads out of the project. Take this repository off the list."));
        }
        Ok(path.strip_prefix(MEMORY).map_or_else(|| self.project.join(path), |note| self.memory.join(note)))
    }

    /// Takes this home's random name out of an answer. The project becomes `.`, and its memory `./.claude/memory`.
    pub fn with_relative_paths(&self, answer: &str) -> String {
        answer
            .replace(&*self.memory.to_string_lossy(), "./.claude/memory")
            .replace(&*self.project.to_string_lossy(), ".")
            .replace(&*self.dir.to_string_lossy(), "~")
            .replace(&slug(&self.project), "PROJECT")
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().current_dir(&self.project).env("HOME", &self.dir).env("BRAIN_SYSTEM_ROOT", &self.dir);
        command.envs([("PATH", PATH), ("LANG", "C.UTF-8"), ("BRAIN_NOW", NOW), ("GIT_CONFIG_NOSYSTEM", "1")]);
        command
    }

    fn git(&self, args: &[&str]) -> Result<String> {
        let output = self.command("git").args(args).output();
        let output = output.map_err(|error| format!("cannot run git: {error}. Install it."))?;
        if !output.status.success() {
            let (command, said) = (args.join(" "), String::from_utf8_lossy(&output.stderr));
            return Err(format!("`git {command}` failed ({}). Check the clone with `git fsck`.", said.trim()));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}

/// Whether an agent reads this path of a repository as instructions or memory.
pub fn is_instructions(path: &str) -> bool {
    matches!(path.rsplit('/').next(), Some("CLAUDE.md" | "AGENTS.md" | "GEMINI.md"))
        || path == ".github/copilot-instructions.md"
        || [".claude/rules/", ".cursor/rules/", ".serena/memories/", "memory-bank/", MEMORY]
            .iter()
            .any(|folder| path.starts_with(folder))
}

/// Claude Code's name for a project's folder.
fn slug(project: &Path) -> String {
    project.to_string_lossy().replace(|letter: char| !letter.is_ascii_alphanumeric(), "-")
}

fn cannot_write(error: io::Error) -> String {
    format!("cannot write in a throwaway HOME: {error}. Point TMPDIR at a folder with room.")
}
