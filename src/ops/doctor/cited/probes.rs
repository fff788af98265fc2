//! What a note's findings depend on beside its text, `HEAD` and the index: the questions that were asked on the way.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{
    store::{past::WorkingCopy, summaries::Revision},
    sys::paths::Paths,
    text::note::folder,
};

#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Probes {
    /// By folder: its revision, and whether each path in it was there.
    exists: BTreeMap<String, (Revision, BTreeMap<String, bool>)>,
    /// By path: the fingerprint of the ignore rules that were applied to it.
    ignore_rules: BTreeMap<String, Option<u64>>,
    /// By target: whether a link from the note reached another note.
    pub reaches_note: BTreeMap<String, bool>,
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
        let unseen = || (Revision::of_file(&copy.top.join(folder(path))), BTreeMap::new());
        let (_, answers) = self.exists.entry(folder(path).into()).or_insert_with(unseen);
        *answers.entry(path.into()).or_insert_with(|| copy.is_on_disk(path))
    }

    /// Whether git would ignore a file or a folder at this path.
    pub fn is_ignored(&mut self, paths: &Paths, copy: &WorkingCopy, path: &str) -> bool {
        let (path, rules) = (path.trim_matches('/'), copy.ignores(paths));
        self.ignore_rules.entry(path.into()).or_insert_with(|| rules.map(|rules| rules.fingerprint(path)));
        let ignores = |path: &str, is_dir| rules.is_some_and(|rules| rules.ignore(path, is_dir).unwrap_or(false));
        ignores(path, false) || ignores(path, true) || ignores(&format!("{path}/"), false)
    }

    /// A folder that was not written to has the same names in it, so it is not asked about each.
    pub fn ask_again(&mut self, paths: &Paths, copy: &WorkingCopy, reaches_note: impl Fn(&str) -> bool) -> Answers {
        let mut verdict = Answers::Same;
        for (folder, (known, answers)) in &mut self.exists {
            let revision = Revision::of_file(&copy.top.join(folder));
            if std::mem::replace(known, revision) != revision {
                if answers.iter().any(|(path, was_there)| copy.is_on_disk(path) != *was_there) {
                    return Answers::Different;
                }
                verdict = Answers::Renewed;
            }
        }
        let rules_of = |path| copy.ignores(paths).map(|rules| rules.fingerprint(path));
        let is_same = self.ignore_rules.iter().all(|(path, known)| rules_of(path) == *known)
            && self.reaches_note.iter().all(|(target, known)| reaches_note(target) == *known);
        if is_same { verdict } else { Answers::Different }
    }
}
