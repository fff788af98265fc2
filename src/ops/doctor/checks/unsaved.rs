//! Drafts that were never saved, and changes in the trunk that were never committed.

use std::{os::unix::fs::MetadataExt, path::Path};

use super::prelude::*;
use crate::sys::editor::Draft;

pub const CHECK: Check = Check {
    id: "unsaved",
    title: "Unsaved work",
    finds: "Changes with no commit for over a day; an edit that was never saved",
    why: "Work that is in no commit or note is in one place only.",
    runs: &[Run::Setup(check)],
    ..Check::DEFAULT
};

fn check(SetupInput { store, unsaved, .. }: &SetupInput, out: &mut Outcome) {
    for draft in Draft::all(&store.paths) {
        out.add(Finding::at(store, &draft, "an edit was never saved; copy what you want from it, then delete it"));
    }
    let unsaved = match unsaved {
        Some(Ok(unsaved)) => unsaved,
        Some(Err(_)) => return out.skip("git cannot read the trunk"),
        None => return out.skip("git history is off"),
    };
    let dir = &store.trunk().dir;
    // A deleted file has no time of its own, but its folder has.
    let changed = |path: &Path| {
        dir.join(path).ancestors().find_map(|file| file.symlink_metadata().ok()).map(|metadata| metadata.ctime())
    };
    let oldest =
        unsaved.iter().filter_map(|path| Some((jiff::Timestamp::from_second(changed(path)?).ok()?, path))).min();
    let files = count(unsaved.len(), "file");
    match oldest {
        Some((since, path)) if store.clock.days_since(since) >= 1 => {
            let message =
                format!("{files} changed with no commit, the first {}; run `brain save`", store.clock.ago(since));
            out.add(Finding::warn(&store.trunk().note(path.to_string_lossy()), 1, message));
        }
        Some(_) => out.remark(format!("{files} changed in the last day; `brain save` commits them")),
        None => {}
    }
}
