//! Faults in the trunk's file of recall weights.

use super::prelude::*;
use crate::search::{RANKING_FILE, Ranking};

pub const CHECK: Check = Check {
    id: "ranking",
    title: "Ranking file",
    finds: "A ranking file that does not parse, a bad weight, an unknown key",
    why: "A weight that cannot be read leaves the default in force.",
    runs: &[Run::Setup(check)],
    ..Check::DEFAULT
};

fn check(SetupInput { store, .. }: &SetupInput, out: &mut Outcome) {
    let ranking = Ranking::load(store);
    let unknown = ranking.unknown.iter().map(|key| format!("`{key}` is no weight"));
    for fault in ranking.faults.iter().map(ToString::to_string).chain(unknown) {
        out.add(Finding::warn(&store.trunk().note(RANKING_FILE), 1, fault));
    }
}
