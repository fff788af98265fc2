//! `changes`, `log`, `undo`, `save` and `forget`.

use serde_json::json;

use super::{
    args,
    inbox::{print_change, print_finding},
    output::{Output, Tone::*},
};
use crate::{
    ops::{
        changes,
        changes::{Changes, log},
        inbox::Change,
        notes::forget,
    },
    store::Store,
    sys::error::{Code, Error, Exit, Result},
};

pub fn changes(store: &Store, out: Output, action: Option<args::Changes>, with_diff: bool) -> Result<Exit> {
    let found = Changes::find(store)?;
    let reviewed = match action {
        None => return list_changes(store, out, &found, with_diff),
        Some(args::Changes::Revert { paths }) => changes::revert(store, &found.select(store, &paths)?)?,
        Some(args::Changes::Keep { paths, skip }) => {
            let mut selected = found.select(store, &paths)?;
            for hunk in skip {
                let owner =
                    selected.iter_mut().find(|outside| outside.change.hunks().iter().any(|other| other.id == hunk));
                let missing =
                    || Error::new(Code::NotFound, format!("there is no hunk `{hunk}`"), "See `brain changes --diff`.");
                owner.ok_or_else(missing)?.change.skipped.insert(hunk);
            }
            changes::keep(store, &selected)?
        }
    };
    out.show(&reviewed, |page| _ = page.say(reviewed.sentence(store)))
}

fn list_changes(store: &Store, out: Output, found: &Changes, with_diff: bool) -> Result<Exit> {
    let report = found.report();
    out.show(&report, |page| {
        for outside in &report.changes {
            if with_diff {
                print_change(page, store, &outside.change);
            } else {
                page.put(Muted, format!("{:<8}", outside.change.kind.label())).say(store.label(&outside.change.note));
            }
            outside.findings.iter().for_each(|finding| print_finding(page, finding, false));
        }
        if !report.changes.is_empty() {
            page.line(Muted, "Settle them with `brain changes keep [PATH...]` or `brain changes revert PATH...`.");
        } else if found.baselined.is_empty() {
            page.say("Nothing has changed since your last review.");
        }
        if !found.baselined.is_empty() {
            page.say(format!(
                "Set the baseline for {}. Changes from now on will be listed.",
                found.baselined.join(", ")
            ));
        }
        found.offline.iter().for_each(|root| _ = page.line(Warn, format!("{root} is offline, and was not checked. If it was deleted, create its folder again to revert its notes.")));
    })
}

pub fn log(store: &Store, out: Output, limit: usize, with_outside: bool) -> Result<Exit> {
    let operations = log::recent(store, limit, with_outside);
    out.show(&json!({ "operations": operations }), |page| {
        for operation in &operations {
            page.put(Accent, format!("{:>4}  ", operation.id.to_string()));
            page.put(Muted, format!("{:<12} {:<8}", store.clock.ago(operation.at), operation.actor.label()));
            page.put(Plain, &operation.title).line(Muted, if operation.undone { " (undone)" } else { "" });
        }
        if operations.is_empty() {
            page.say("Nothing has been done here yet.");
        }
    })
}

pub fn operation(store: &Store, out: Output, id: &str) -> Result<Exit> {
    let operation = store.history.find(id)?;
    let changes: Vec<_> = log::changes_of(store, &operation, usize::MAX)?.iter().map(Change::report).collect();
    let report = json!({ "id": operation.id, "at": operation.at, "actor": operation.actor, "title": operation.title, "changes": changes });
    out.show(&report, |page| {
        page.put(Strong, &operation.title)
            .line(Muted, format!("  {}, {}", operation.actor.label(), store.clock.ago(operation.at)));
        changes.iter().for_each(|change| print_change(page.say(""), store, change));
    })
}

pub fn undo(store: &Store, out: Output, operation: Option<&str>) -> Result<Exit> {
    let undone = store.undo(operation)?;
    out.show(&undone, |page| {
        _ = page.say(format!("Undid \"{}\". Redo it with `brain undo {}`.", undone.title, undone.operation))
    })
}

pub fn save(store: &Store, out: Output) -> Result<Exit> {
    let saved = crate::ops::knit::provenance::save(store)?;
    out.show(&saved, |page| _ = page.say(saved.sentence()))
}

pub fn forget(store: &Store, out: Output, typed: &str, yes: bool) -> Result<Exit> {
    let note = forget::find(store, typed)?;
    // Naming the note is consent enough for a script; a person at a terminal is asked once more.
    out.confirm(
        yes || !out.can_ask(),
        &format!("Purge the old versions of {}? This cannot be undone.", store.label(&note)),
    )?;
    let forgotten = forget::forget(store, &note)?;
    out.show(&forgotten, |page| page.verbatim(&forgotten.sentences(store).join("\n")))
}
