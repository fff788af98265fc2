//! Lists the files of a checkout that no rule ignores. A folder is read again only when it or its rules have changed.

use std::{fs, path::Path};

use serde::{Deserialize, Serialize};

use super::ignores::Ignores;
use crate::{
    store::{Revision, Summaries, summaries::fingerprint},
    sys::{
        error::{IoContext, Result},
        parallel::InParallel,
        paths::Paths,
    },
};

/// Named from the top, and outside other repositories.
pub fn visible_files(paths: &Paths, top: &Path, ignores: &Ignores) -> Result<Vec<String>> {
    Walk { top, ignores, table: Summaries::of(paths, "visible", top) }.files_below("", ignores.outer_fingerprint())
}

#[derive(Serialize, Deserialize)]
struct Folder {
    /// The revision of its `.gitignore`.
    rules: Revision,
    files: Vec<String>,
    /// Each ends in a slash.
    folders: Vec<String>,
}

struct Walk<'a> {
    top: &'a Path,
    ignores: &'a Ignores,
    table: Summaries<Folder>,
}

impl Walk<'_> {
    /// `outer_rules` stands for all the rules from outside the folder.
    fn files_below(&self, path: &str, outer_rules: u64) -> Result<Vec<String>> {
        let inputs = (Revision::of_file(&self.top.join(path)), outer_rules);
        // A new `.gitignore` changes the folder's own revision.
        let has_same_rules = |known: &Folder| known.rules == Revision::MISSING || known.rules == self.rules_of(path);
        let Folder { rules, mut files, folders } = match self.table.get(path, inputs).filter(has_same_rules) {
            Some(known) => known,
            None => self.list(path).inspect(|folder| self.table.put(path, inputs, folder))?,
        };
        let rules = fingerprint((outer_rules, rules));
        for below in folders.iter().par_map(|folder| self.files_below(folder, rules)) {
            files.append(&mut below?);
        }
        Ok(files)
    }

    fn rules_of(&self, path: &str) -> Revision {
        Revision::of_file(&self.top.join(path).join(".gitignore"))
    }

    fn list(&self, path: &str) -> Result<Folder> {
        let dir = self.top.join(path);
        let mut folder = Folder { rules: self.rules_of(path), files: Vec::new(), folders: Vec::new() };
        // As in git, a subfolder that cannot be listed has no untracked files.
        let entries: Vec<_> = match fs::read_dir(&dir) {
            Err(_) if !path.is_empty() => return Ok(folder),
            listed => listed.during("list", &dir)?.flatten().collect(),
        };
        if !path.is_empty() && entries.iter().any(|entry| entry.file_name() == ".git") {
            return Ok(folder);
        }
        let Some(rules) = self.ignores.rules_in(path)? else { return Ok(folder) };
        for entry in entries.iter().filter(|entry| entry.file_name() != ".git") {
            let child = format!("{path}{}", entry.file_name().to_string_lossy());
            match entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                is_dir if rules.ignore(&child, is_dir) => {}
                true => folder.folders.push(child + "/"),
                false => folder.files.push(child),
            }
        }
        Ok(folder)
    }
}
