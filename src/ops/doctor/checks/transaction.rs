//! What an interrupted write left behind.

use super::prelude::*;
use crate::sys::{files, state::Kind};

pub const CHECK: Check = Check {
    id: "transaction",
    title: "Interrupted writes",
    finds: "A write that was interrupted, and any copy that its rollback kept",
    why: "A write that was cut short is rolled back, so that no change stands half made.",
    runs: &[Run::Setup(check)],
    ..Check::DEFAULT
};

fn check(SetupInput { store, .. }: &SetupInput, out: &mut Outcome) {
    if let Some(sentence) = &store.recovered {
        let journal = Kind::Journal.path(&store.paths, "");
        out.add(Finding::at(store, &journal, sentence).failing_if(journal.exists()));
    }
    for copy in files::grandchildren(&Kind::Rescued.folder(&store.paths)) {
        let message = "an interrupted write left this version; compare it with the note, then delete it";
        out.add(Finding::at(store, &copy, message));
    }
}
