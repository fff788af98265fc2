//! Damage in the state files that cannot simply be made again.

use std::os::unix::fs::MetadataExt;

use super::prelude::*;
use crate::{
    llm::budget,
    ops::{
        conversations::{archive, observe},
        doctor::repair::{DECLINED, StateRepair},
        inbox,
        notes::demo,
        restructure::wash,
        setup::{
            connect::settings,
            install::{self, update},
        },
    },
    store::{
        self, Store, Summaries,
        activity::{background, today, usage, verdicts, workspace},
        knit,
    },
    sys::{
        display::shell_word,
        files,
        state::{Checked, Damage, KeptCopy, Kind, Policy},
    },
};

pub const CHECK: Check = Check {
    id: "state",
    title: "Private state",
    finds: "A damaged state file; state or cache that others can read",
    why: "The state holds your history and copies of your notes. It should be whole, and readable by you alone.",
    repair: Some("Restores a damaged file, or sets it aside"),
    runs: &[Run::Setup(check)],
    ..Check::DEFAULT
};

/// The state files to read. Operations and old versions are checked by the store, which knows how to restore them.
const CHECKED: [&dyn Checked; 36] = [
    &store::REGISTRY,
    &store::KNOWN_PROJECTS,
    &store::PROJECT_CHOICES,
    &store::JOURNAL,
    &store::BASELINES,
    &store::UNDONE_SYNCS,
    &inbox::PROPOSALS,
    &wash::DECLINED,
    &DECLINED,
    &knit::IDENTITY,
    &knit::SHARES,
    &knit::PEERS,
    &knit::LEDGERS,
    &store::sharing::choices::CHOICES,
    &store::sharing::carried::CARRIED,
    &store::sharing::unconfirmed::NAMESAKES,
    &demo::MANIFEST,
    &today::SNOOZES,
    &verdicts::VERDICTS,
    &today::SAMPLES,
    &workspace::WORKSPACES,
    &budget::SPENT,
    &archive::QUEUE,
    &background::RUNS,
    &background::PROPOSED,
    &usage::LOG,
    &store::activity::learning::DECISIONS,
    &store::activity::learning::IDS,
    &store::conversations::RECORD,
    &store::conversations::FORGOTTEN,
    &observe::TASKS,
    &observe::BUDGET,
    &install::RECEIPT,
    &update::ATTEMPT,
    &settings::RECEIPT,
    &install::extras::WRITTEN,
];

fn check(SetupInput { store, patience, .. }: &SetupInput, out: &mut Outcome) {
    let whole = &Summaries::open(&store.paths, "state");
    let mut damaged: Vec<_> = CHECKED.iter().flat_map(|files| store.damage_in(*files, whole)).collect();
    damaged.extend(
        [store.damaged_operations(whole), store.damaged_objects(whole, *patience), knit::missing_ledgers(store)]
            .concat(),
    );
    for copy in KeptCopy::unseen(&store.paths) {
        if damaged.iter().all(|damage| damage.name != copy.original) {
            let holds = copy.kind().map_or("state", Kind::holds);
            let message =
                format!("{}, which held {holds}, was damaged and has been replaced; this is its copy", copy.original);
            let finding = Finding::at(store, &copy.file, message);
            let repair = Repair::of_state("keep the copy, and stop reporting it", StateRepair::Acknowledge(copy));
            out.add(finding.with_repair(repair));
        }
    }
    for damage in damaged {
        out.add(finding(store, damage));
    }
    check_modes(store, out);
}

fn finding(store: &Store, mut damage: Damage) -> Finding {
    if damage.replacement.is_none() {
        damage.replacement = store.history.last_recorded(&damage.name).and_then(|hash| store.objects.get(hash).ok());
    }
    let is_closed = damage.kind.policy() == Policy::FailClosed;
    let consequence = if is_closed { "; what depends on it is refused" } else { "" };
    let message = format!("it holds {}, and {}{consequence}", damage.kind.holds(), damage.cause);
    let is_failure = is_closed || matches!(damage.kind, Kind::Operation | Kind::Proposal);
    let finding = Finding::at(store, &store.paths.state.join(&damage.name), message).failing_if(is_failure);
    let what = match (damage.kind, &damage.replacement) {
        (Kind::Operation, _) => "keep it aside; that operation can no longer be undone",
        (_, Some(_)) => "restore it, and keep the damaged file aside",
        (Kind::KnitLedger, None) => {
            "restore it from a backup, or name this finding's id to go on without it; that teammate's facts could then be shared"
        }
        (_, None) => "keep it aside, and go on without it",
    };
    finding.with_repair(Repair::of_state(what, StateRepair::Replace(damage)))
}

fn check_modes(store: &Store, out: &mut Outcome) {
    for dir in [&store.paths.state, &store.paths.cache] {
        let places = [dir.clone()].into_iter().chain(files::names_in(dir).into_iter().map(|name| dir.join(name)));
        let mut modes = places.filter_map(|place| Some((place.metadata().ok()?.mode() & 0o777, place)));
        if let Some((mode, place)) = modes.find(|(mode, _)| mode & 0o077 != 0) {
            let folder = store.paths.tilde(dir);
            let message =
                format!("its mode is {mode:o}, so it is open to others; run `chmod -R go= {}`", shell_word(&folder));
            out.add(Finding::at(store, &place, message));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_that_is_not_rebuilt_is_checked() {
        let is_checked = |kind: &&Kind| {
            matches!(kind, Kind::Operation | Kind::Object) || CHECKED.iter().any(|checked| checked.kind() == **kind)
        };
        let unchecked = Kind::ALL
            .iter()
            .filter(|kind| !matches!(kind.policy(), Policy::Rebuild | Policy::Untouched) && !is_checked(kind));
        assert_eq!(unchecked.collect::<Vec<_>>(), [&Kind::Format; 0]);
    }
}
