//! Roots whose folder cannot be reached.

use super::prelude::*;

pub const CHECK: Check = Check {
    id: "roots",
    title: "Roots",
    finds: "A root that is offline",
    why: "Nothing in a root that cannot be reached is recalled or checked.",
    runs: &[Run::Setup(check)],
    ..Check::DEFAULT
};

fn check(SetupInput { store, .. }: &SetupInput, out: &mut Outcome) {
    // A project that is gone is listed as stranded, where it can be settled.
    let is_stranded = |id: &String| store.projects.with_id(id).is_some_and(|project| project.is_gone);
    for root in
        store.roots.iter().skip(1).filter(|root| !root.is_online() && !root.project.as_ref().is_some_and(is_stranded))
    {
        out.add(Finding::at(store, &root.dir, "it is offline, so its notes were not checked"));
    }
}
