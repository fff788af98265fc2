//! Whether git can keep the trunk's history.

use super::prelude::*;

pub const CHECK: Check = Check {
    id: "git",
    title: "Git history",
    finds: "History that is off; a trunk that git cannot read; a git lock that was left behind",
    why: "Git keeps the trunk's versions for good, and is how they reach your other machines.",
    runs: &[Run::Setup(check)],
    ..Check::DEFAULT
};

fn check(SetupInput { store, unsaved, .. }: &SetupInput, out: &mut Outcome) {
    let dir = &store.trunk().dir;
    let Some(unsaved) = unsaved else {
        return match (dir.exists(), store.discovers) {
            (false, _) => out.skip("there is no trunk yet; `brain init` makes one"),
            (_, false) => out.skip(store.git_history().explanation()),
            _ => out.add(Finding::at(store, dir, store.git_history().explanation())),
        };
    };
    for lock in store.git_locks() {
        let message = "a commit is under way, or was interrupted; `brain save` removes this lock if its owner is gone";
        out.add(Finding::at(store, &lock, message));
    }
    if let Err(error) = unsaved {
        out.add(Finding::at(store, dir, error.to_string()).failing());
    }
}
