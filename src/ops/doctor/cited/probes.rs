//! What a note's findings depend on beside its text, `HEAD` and the index: the questions that were asked on the way.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::{
    store::{past::WorkingCopy, summaries::Revision},
    sys::paths::Paths,
    text::note::folder,
};

#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Probes {
    folders: BTreeMap<String, Folder>,
    /// The answers of `folders`, by path, while they are being gathered.
    #[serde(skip)]
    answers: HashMap<String, bool>,
    /// By path: the fingerprint of the ignore rules that were applied to it.
    ignore_rules: BTreeMap<String, Option<u64>>,
    /// By target: whether a link from the note reached another note.
    pub reaches_note: BTreeMap<String, bool>,
}

/// The paths that were asked about in one folder. Each ends in a NUL: they are many and seldom read, so they are one text.
#[derive(Clone, Serialize, Deserialize)]
struct Folder {
    revision: Revision,
    present: String,
    absent: String,
}

#[derive(PartialEq, Eq)]
pub enum Answers {
    Same,
    /// The same, though some folder was written to. Storing its new revision spares the next run from asking again.
    Renewed,
    Different,
}

impl Probes {
    pub fn is_on_disk(&mut self, copy: &WorkingCopy, path: &str) -> bool {
        if let Some(known) = self.answers.get(path) {
            return *known;
        }
        // One answer about a missing folder stands for all that is asked about in it.
        let parent = folder(path);
        if !parent.is_empty() && !self.is_on_disk(copy, parent) {
            return false;
        }
        let unseen = || Folder { revision: copy.revision(parent), present: String::new(), absent: String::new() };
        let Folder { present, absent, .. } = self.folders.entry(parent.into()).or_insert_with(unseen);
        let is_there = copy.is_on_disk(path);
        (if is_there { present } else { absent }).extend([path, "\0"]);
        self.answers.insert(path.into(), is_there);
        is_there
    }

    /// Whether git would ignore a file or a folder at this path.
    pub fn is_ignored(&mut self, paths: &Paths, copy: &WorkingCopy, path: &str) -> bool {
        let (path, rules) = (path.trim_matches('/'), copy.ignores(paths));
        self.ignore_rules.entry(path.into()).or_insert_with(|| copy.ignore_rules_fingerprint(paths, path));
        let ignores = |path: &str, is_dir| rules.is_some_and(|rules| rules.ignore(path, is_dir).unwrap_or(false));
        ignores(path, false) || ignores(path, true) || ignores(&format!("{path}/"), false)
    }

    /// A folder that was not written to has the same names in it, so it is not asked about each.
    pub fn ask_again(&mut self, paths: &Paths, copy: &WorkingCopy, reaches_note: impl Fn(&str) -> bool) -> Answers {
        let mut verdict = Answers::Same;
        for (folder, known) in &mut self.folders {
            let revision = copy.revision(folder);
            if std::mem::replace(&mut known.revision, revision) != revision {
                let is_there = |path| copy.is_on_disk(path);
                if !known.present.split_terminator('\0').all(is_there)
                    || known.absent.split_terminator('\0').any(is_there)
                {
                    return Answers::Different;
                }
                verdict = Answers::Renewed;
            }
        }
        let is_same =
            self.ignore_rules.iter().all(|(path, known)| copy.ignore_rules_fingerprint(paths, path) == *known)
                && self.reaches_note.iter().all(|(target, known)| reaches_note(target) == *known);
        if is_same { verdict } else { Answers::Different }
    }
}
