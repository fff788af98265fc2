//! Skills that somebody else wrote. Their faults are not the person's to mend, and an update would undo the mend.

use std::{collections::HashMap, path::Path};

use serde_json::Value;

use super::{
    checks,
    finding::{Finding, Status},
    minor::Minor,
};
use crate::{
    agents::steering::{Kind, SHARED_FOLDER, SKILL_FILE},
    store::{RootKind, Store},
    sys::files,
};

/// Where `npx skills add` records what it installed: for a project, and in the home folder's shared folder.
const PROJECT_LOCK: &str = "skills-lock.json";
const GLOBAL_LOCK: &str = ".skill-lock.json";

/// Makes the warnings in such skills minor, for the checks that hold back what is borrowed.
pub fn hold_back(store: &Store, findings: &mut [Finding]) {
    let mut known = HashMap::new();
    for finding in findings.iter_mut().filter(|finding| finding.minor.is_none() && finding.status == Status::Warn) {
        let Some(note) = finding.note().filter(|note| store.steering_kind(note) == Some(Kind::Skill)) else { continue };
        let may_be_held = checks::named(&finding.check).is_ok_and(|check| check.reasons.contains(&Minor::Borrowed));
        let Some(root) = store.root(&note.root).ok().filter(|_| may_be_held) else { continue };
        let file = root.dir.join(&note.path);
        let mut above = file.ancestors().skip(1).take_while(|dir| *dir != root.dir);
        let Some(skill) = above.find(|dir| dir.join(SKILL_FILE).is_file()) else { continue };
        let lock = match root.kind {
            RootKind::Global => store.paths.home.join(SHARED_FOLDER).join(GLOBAL_LOCK),
            _ => root.dir.join(PROJECT_LOCK),
        };
        let is_installed = known.entry(skill.to_owned()).or_insert_with(|| has_licence(skill) || is_in(&lock, skill));
        finding.minor = is_installed.then_some(Minor::Borrowed);
    }
}

/// A project's own skill is under the project's licence, and needs no copy of one.
fn has_licence(skill: &Path) -> bool {
    ["LICENSE", "LICENSE.md", "LICENSE.txt"].iter().any(|name| skill.join(name).is_file())
}

fn is_in(lock: &Path, skill: &Path) -> bool {
    let lock = files::read(lock, files::MAX_NOTE).ok().and_then(|bytes| serde_json::from_slice::<Value>(&bytes).ok());
    let entry = lock.as_ref().and_then(|lock| lock["skills"].get(skill.file_name()?.to_str()?));
    entry.is_some_and(|entry| entry["sourceType"] != "local")
}
