//! Reads a clone of a public repository, and never writes to it.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    process::Command,
};

use crate::Result;

pub const PATH: &str = "/usr/bin:/bin";

pub struct GitClone {
    pub git_dir: PathBuf,
}

impl GitClone {
    pub fn find(clones: &Path, name: &str, commit: &str) -> Result<Self> {
        let folder = clones.join(name.replace('/', "+"));
        let clone_it = format!("Run `git clone --bare https://github.com/{name} {}`.", folder.display());
        let git_dir = [".git", "", "repo/.git", "repo"]
            .iter()
            .filter_map(|below| folder.join(below).canonicalize().ok())
            .find(|dir| dir.join("objects").is_dir() && dir.join("HEAD").is_file())
            .ok_or_else(|| format!("there is no clone. {clone_it}"))?;
        if git_dir.join("shallow").exists() {
            return Err(format!("the clone is shallow, and doctor needs the history. Remove it. {clone_it}"));
        }
        let clone = Self { git_dir };
        clone.git(&["cat-file", "-e", commit])?;
        Ok(clone)
    }

    /// The blob of each markdown file, by path. Symbolic links are left out.
    pub fn markdown(&self, commit: &str) -> Result<BTreeMap<String, String>> {
        let listing = self.git(&["ls-tree", "-r", "-z", commit])?;
        let entries = listing.split('\0').filter_map(|entry| {
            let (about, path) = entry.split_once('\t')?;
            let (_, blob) = about.rsplit_once(' ')?;
            let is_markdown = about.starts_with("100") && (path.ends_with(".md") || path.ends_with(".mdc"));
            is_markdown.then(|| (path.to_owned(), blob.to_owned()))
        });
        Ok(entries.collect())
    }

    /// The text of a blob, named by its id or as `COMMIT:PATH`.
    pub fn text(&self, blob: &str) -> Result<String> {
        self.git(&["cat-file", "blob", blob])
    }

    pub fn git(&self, args: &[&str]) -> Result<String> {
        let mut git = Command::new("git");
        git.env_clear().env("PATH", PATH).arg("--git-dir").arg(&self.git_dir).args(args);
        let output = git.output().map_err(|error| format!("cannot run git: {error}. Install it."))?;
        if !output.status.success() {
            let (command, dir, said) =
                (args.join(" "), self.git_dir.display(), String::from_utf8_lossy(&output.stderr));
            return Err(format!("`git {command}` failed in {dir} ({}). Fetch the whole history.", said.trim()));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}
