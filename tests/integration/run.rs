//! Running commands, and looking at what they left.

use std::{
    collections::BTreeMap,
    fs,
    io::Write,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    process::Stdio,
};

pub use serde_json::{Value, json};

pub use crate::home::{BRAIN, Home};

pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    #[track_caller]
    pub fn json(&self, code: i32) -> Value {
        assert_eq!(self.code, Some(code), "{}{}", self.stdout, self.stderr);
        serde_json::from_str(&self.stdout).unwrap()
    }
}

impl Home {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let home = Self::new();
        files.iter().for_each(|(path, text)| _ = home.write(path, text));
        home
    }

    pub fn set(&mut self, name: &str, value: impl Into<std::ffi::OsString>) {
        self.env.insert(name.into(), value.into());
    }

    pub fn run_with(&self, args: &[&str], env: &[(&str, &str)], input: &str) -> Ran {
        let mut command = self.program(BRAIN);
        command
            .args(args)
            .envs(env.iter().copied())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        drop(child.stdin.take().unwrap().write_all(input.as_bytes()));
        let output = child.wait_with_output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Ran { code: output.status.code(), stdout, stderr }
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        self.run_with(args, &[], "")
    }

    #[track_caller]
    pub fn exits(&self, code: i32, args: &[&str]) -> Value {
        self.run(&[&["--json"], args].concat()).json(code)
    }

    #[track_caller]
    pub fn ok(&self, args: &[&str]) -> Value {
        self.exits(0, args)
    }

    #[track_caller]
    pub fn as_agent(&self, code: i32, args: &[&str]) -> Value {
        self.run_with(&[&["--json"], args].concat(), &[("CLAUDECODE", "1")], "").json(code)
    }

    #[track_caller]
    pub fn try_propose(&self, code: i32, changes: Value) -> Value {
        self.run_with(&["--json", "propose", "-"], &[], &json!({ "title": "Test", "changes": changes }).to_string())
            .json(code)
    }

    #[track_caller]
    pub fn propose(&self, changes: Value) -> String {
        self.try_propose(0, changes)["proposal"].as_str().unwrap().to_owned()
    }

    /// The arguments that accept a proposal with every finding and effect approved.
    pub fn acceptance(&self, id: &str) -> Vec<String> {
        let shown = self.ok(&["inbox", "show", id]);
        let ids = ["findings", "effects"].into_iter().flat_map(|list| column(&shown[list], "id"));
        let approvals = ids.map(|id| format!("--approve={id}"));
        ["inbox", "accept", id].map(String::from).into_iter().chain(approvals).collect()
    }

    #[track_caller]
    pub fn accept(&self, id: &str) -> Value {
        self.ok(&strs(&self.acceptance(id)))
    }

    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.trunk().join(path)).unwrap()
    }

    pub fn has(&self, path: &str) -> bool {
        self.trunk().join(path).symlink_metadata().is_ok()
    }

    /// Puts a shell script first on the PATH.
    pub fn stand_in(&mut self, name: &str, script: &str) {
        // Written by another process: a file that one of our threads has open for writing cannot be run.
        let (draft, bin) =
            (self.write(self.dir.join("bin/draft"), format!("#!/bin/sh\n{script}\n")), self.dir.join("bin"));
        assert!(self.program("/usr/bin/install").arg(draft).arg(bin.join(name)).status().unwrap().success());
        self.set("PATH", format!("{}:/usr/bin:/bin", bin.display()));
    }

    /// Puts a git that has reftable first on the PATH, if this machine has one.
    pub fn use_newer_git(&mut self) -> bool {
        let has_reftable = |dir: &PathBuf| {
            let init = self.program(dir.join("git")).args(["init", "-q", "--ref-format=reftable", "probe"]).output();
            init.is_ok_and(|output| output.status.success())
        };
        let path = std::env::var_os("PATH").unwrap_or_default();
        let found = std::env::split_paths(&path).chain(["/usr/local/bin".into()]).find(has_reftable);
        let Some(dir) = found else { return false };
        self.lay_out(&[("bin/git", &format!("-> {}/git", dir.display()))]);
        self.set("PATH", format!("{}/bin:/usr/bin:/bin", self.dir.display()));
        true
    }

    /// Writes files below the home folder. Text that starts with `-> ` makes a link, and `$HOME` is the home folder.
    pub fn lay_out(&self, files: &[(&str, &str)]) {
        for (path, text) in files {
            let (file, text) = (self.dir.join(path), text.replace("$HOME", self.dir.to_str().unwrap()));
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            match text.strip_prefix("-> ") {
                Some(target) => std::os::unix::fs::symlink(target, file).unwrap(),
                None => fs::write(file, text).unwrap(),
            }
        }
    }

    /// Makes a repository below the home folder, with these files committed.
    pub fn repository(&self, folder: &str, files: &[(&str, &str)]) -> PathBuf {
        let top = self.dir.join(folder);
        fs::create_dir_all(&top).unwrap();
        for (path, text) in files {
            self.lay_out(&[(&format!("{folder}/{path}"), text)]);
        }
        self.git_in(&top, &["init", "-q"]);
        self.git_in(&top, &["add", "-A"]);
        self.git_in(&top, &["commit", "-q", "--allow-empty", "-m", folder]);
        top
    }

    /// Where Claude Code keeps its memory of a folder below the home folder.
    pub fn memory_of(&self, folder: &str) -> PathBuf {
        let letter = |unit: u16| char::from_u32(unit.into()).filter(char::is_ascii_alphanumeric).unwrap_or('-');
        let slug: String = self.dir.join(folder).to_str().unwrap().encode_utf16().map(letter).collect();
        self.dir.join(".claude/projects").join(slug).join("memory")
    }

    pub fn enter(&mut self, folder: &str) -> &mut Self {
        self.cwd = self.dir.join(folder);
        self
    }

    /// The changes that wait, each as `edited root:path`.
    #[track_caller]
    pub fn waiting(&self) -> Vec<String> {
        let describe = |change: &Value| {
            let [kind, root, path] = ["kind", "root", "path"].map(|field| change[field].as_str().unwrap());
            format!("{kind} {root}:{path}")
        };
        self.ok(&["changes"])["changes"].as_array().unwrap().iter().map(describe).collect()
    }

    pub fn state(&self) -> PathBuf {
        self.dir.join(".local/state/brain")
    }

    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        self.git_in(&self.trunk(), args)
    }

    #[track_caller]
    pub fn git_in(&self, dir: &Path, args: &[&str]) -> String {
        let identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "core.quotepath=off"];
        let output = self.program("git").arg("-C").arg(dir).args(identity).args(args).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }
}

pub fn strs(owned: &[String]) -> Vec<&str> {
    owned.iter().map(String::as_str).collect()
}

/// One string field of each object in a list.
#[track_caller]
pub fn column(list: &Value, field: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap_or("null").to_owned()).collect()
}

pub fn chmod(path: &Path, mode: u32) {
    fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
}

/// The mode and content of everything below a folder, apart from git's own files.
pub fn tree(dir: &Path) -> BTreeMap<PathBuf, (u32, Vec<u8>)> {
    let (mut all, mut dirs) = (BTreeMap::new(), vec![dir.to_owned()]);
    while let Some(folder) = dirs.pop() {
        for entry in fs::read_dir(folder).unwrap().flatten().filter(|entry| entry.file_name() != ".git") {
            let (path, metadata) = (entry.path(), entry.metadata().unwrap());
            let content = match fs::read_link(&path) {
                Ok(target) => target.into_os_string().into_encoded_bytes(),
                Err(_) if metadata.is_file() => fs::read(&path).unwrap(),
                Err(_) => Vec::new(),
            };
            let mode = if metadata.is_dir() { 0 } else { metadata.permissions().mode() & 0o7777 };
            all.insert(path.strip_prefix(dir).unwrap().to_owned(), (mode, content));
            dirs.extend(metadata.is_dir().then_some(path));
        }
    }
    all
}

/// Whether any file below a folder holds the text.
pub fn holds(dir: &Path, text: &str) -> bool {
    tree(dir).values().any(|(_, bytes)| String::from_utf8_lossy(bytes).contains(text))
}

pub fn cases(lines: &str) -> impl Iterator<Item = Value> {
    lines.lines().map(|line| serde_json::from_str(line).unwrap())
}
