//! Git's ignore rules, applied here for every layout. libgit2 drops a `!pattern` that undoes another file's rule.

use std::{
    collections::HashMap,
    fs, io,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, OnceLock, PoisonError},
    time::SystemTime,
};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::repository::Repository;
use crate::{
    store::{
        corpus::Stamp,
        summaries::{self, Revision},
    },
    sys::{
        error::{IoContext, Result},
        files,
        paths::Paths,
    },
};

/// What git's patterns and the matcher's spell differently.
const RESPELLINGS: [(&str, &str); 10] = [
    ("\\{", "{"),
    ("\\}", "}"),
    ("{", "\\{"),
    ("}", "\\}"),
    ("[:alpha:]", "a-zA-Z"),
    ("[:alnum:]", "a-zA-Z0-9"),
    ("[:digit:]", "0-9"),
    ("[:lower:]", "a-z"),
    ("[:upper:]", "A-Z"),
    ("[:space:]", " \t"),
];

pub struct Ignores {
    top: PathBuf,
    /// The person's global file, and then `info/exclude`.
    outer_files: [PathBuf; 2],
    outer_fingerprint: OnceLock<u64>,
    pub(super) ignores_case: bool,
    compiled: Mutex<HashMap<PathBuf, (Stamp, Arc<Gitignore>)>>,
}

/// The rules in force in one folder, the weakest first, each with the length of its own folder's path.
#[derive(Clone, Default)]
pub struct Rules(Vec<(usize, Arc<Gitignore>)>);

impl Rules {
    /// `path` is from the top, and names something directly in the folder.
    pub fn ignore(&self, path: &str, is_dir: bool) -> bool {
        let mut verdicts = self.0.iter().rev().map(|(start, rules)| rules.matched(&path[*start..], is_dir));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }
}

impl Ignores {
    pub fn of(repository: &Repository, paths: &Paths) -> Result<Self> {
        let settings = repository.settings()?;
        let setting = |name: &str| settings.iter().rfind(|(key, _)| key == name).map(|(_, value)| value.as_str());
        let mut ignores = Self::by_default(&repository.top, paths);
        if let Some(file) = setting("core.excludesfile") {
            ignores.outer_files[0] = paths.expand(file.as_ref(), &repository.top);
        }
        ignores.outer_files[1] = repository.common_dir.join("info/exclude");
        ignores.ignores_case =
            setting("core.ignorecase").is_some_and(|value| git2::Config::parse_bool(value) == Ok(true));
        Ok(ignores)
    }

    /// The rules of a checkout whose settings are unknown. They may be wrong, so they cannot show that a file is private.
    pub fn by_default(top: &Path, paths: &Paths) -> Self {
        let outer_files = [paths.config.with_file_name("git").join("ignore"), top.join(".git/info/exclude")];
        let (outer_fingerprint, compiled) = Default::default();
        Self { top: top.to_owned(), outer_files, outer_fingerprint, ignores_case: false, compiled }
    }

    /// The files of rules that apply to the whole checkout, beside its own `.gitignore`.
    pub fn outer_files(&self) -> &[PathBuf] {
        &self.outer_files
    }

    /// Stands for those files and the settings, as they were when it was first asked. It reads no rule.
    pub fn outer_fingerprint(&self) -> u64 {
        let revisions = || self.outer_files.each_ref().map(|file| Revision::of_file(file));
        *self.outer_fingerprint.get_or_init(|| summaries::fingerprint((self.ignores_case, revisions())))
    }

    /// Whether the rules name a path from the top, or a folder above it. They do not apply to a tracked file.
    pub fn ignore(&self, path: &str, is_dir: bool) -> Result<bool> {
        let rules = self.rules_in(&path[..path.rfind('/').map_or(0, |at| at + 1)])?;
        Ok(rules.is_none_or(|rules| rules.ignore(path, is_dir)))
    }

    /// `folder` is empty, or ends in a slash. `None` if it is ignored itself.
    pub fn rules_in(&self, folder: &str) -> Result<Option<Rules>> {
        let mut rules = Rules::default();
        for file in &self.outer_files {
            rules.0.extend(self.read(file, fs::metadata(file))?.map(|outer| (0, outer)));
        }
        rules = self.entering(rules, "")?;
        for (end, _) in folder.match_indices('/') {
            if rules.ignore(&folder[..end], true) {
                return Ok(None);
            }
            rules = self.entering(rules, &folder[..=end])?;
        }
        Ok(Some(rules))
    }

    /// Adds a folder's own rules to those of its parent. As in git, a `.gitignore` that is a link is not read.
    fn entering(&self, mut rules: Rules, folder: &str) -> Result<Rules> {
        let file = self.top.join(folder).join(".gitignore");
        rules.0.extend(self.read(&file, fs::symlink_metadata(&file))?.map(|own| (folder.len(), own)));
        Ok(rules)
    }

    /// `None` if there is no such file. One that cannot be read may ignore anything, so it is an error.
    fn read(&self, file: &Path, metadata: io::Result<fs::Metadata>) -> Result<Option<Arc<Gitignore>>> {
        let metadata = files::optional(metadata).during("read", file)?.filter(fs::Metadata::is_file);
        let Some(stamp) = metadata.as_ref().map(Stamp::of) else { return Ok(None) };
        let compiled = || self.compiled.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, rules)) = compiled().get(file).filter(|(known, _)| *known == stamp) {
            return Ok(Some(rules.clone()));
        }
        let read_at = SystemTime::now();
        let rules = files::read(file, files::MAX_NOTE).and_then(|bytes| self.compile(&bytes).map_err(io::Error::other));
        let rules = Arc::new(rules.during("read", file)?);
        compiled().extend(stamp.settled(read_at).map(|stamp| (file.to_owned(), (stamp, rules.clone()))));
        Ok(Some(rules))
    }

    fn compile(&self, bytes: &[u8]) -> Result<Gitignore, ignore::Error> {
        let mut builder = GitignoreBuilder::new(".");
        builder.case_insensitive(self.ignores_case)?;
        for line in String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}').lines() {
            // Git drops only the spaces at the end of a line, and the matcher any white space.
            let line = match line.trim_end_matches(' ').chars().next_back() {
                Some(last) if last.is_whitespace() => format!("{}[{last}]", line.trim_end()),
                _ => line.to_owned(),
            };
            let line = RESPELLINGS.iter().fold(line, |line, (git, ours)| line.replace(git, ours));
            // As in git, a line that is no valid pattern matches nothing.
            let _ = builder.add_line(None, &line);
        }
        builder.build()
    }
}
