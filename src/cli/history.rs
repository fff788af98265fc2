//! `changes`, `log`, `undo`, `save` and `forget`.

use super::{
    args,
    inbox::{print_change, print_finding},
    output::{Output, Tone::*},
};
use crate::{
    ops::{
        changes::{self, KeepRequest},
        history::{self, LogRequest},
        notes::forget::ForgetPlan,
    },
    store::Store,
    sys::{
        display::count,
        error::{Exit, Result},
    },
};

/// How much of each change is printed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ChangeDetail {
    Name,
    Diff,
}

pub fn list_changes(store: &Store, out: Output, detail: ChangeDetail) -> Result<Exit> {
    let report = changes::list(store)?;
    out.show(&report, |page| {
        for outside in &report.changes {
            if detail == ChangeDetail::Diff {
                print_change(page, store, &outside.change);
            } else {
                page.put(Muted, format!("{:<8}", outside.change.kind.label())).say(store.label(&outside.change.note));
            }
            for finding in &outside.findings {
                print_finding(page, finding);
            }
        }
        if !report.changes.is_empty() {
            page.line(Muted, "Settle them with `brain changes keep [PATH...]` or `brain changes revert PATH...`.");
        } else if report.baselined.is_empty() {
            page.say("Nothing has changed since your last review.");
        }
        if !report.baselined.is_empty() {
            let roots = match report.baselined.len() {
                ..=6 => report.baselined.join(", "),
                many => count(many, "root"),
            };
            page.say(format!("Set the baseline for {roots}. Changes from now on will be listed."));
        }
        for root in &report.offline {
            let hint = "If it was deleted, create its folder again to revert its notes.";
            page.line(Warn, format!("{root} is offline, and was not checked. {hint}"));
        }
    })
}

pub fn settle_changes(store: &Store, out: Output, action: args::Changes) -> Result<Exit> {
    let reviewed = match action {
        args::Changes::Keep { paths, skip } => changes::keep_named(store, KeepRequest { paths, skip })?,
        args::Changes::Revert { paths } => changes::revert_named(store, &paths)?,
    };
    out.say(&reviewed, reviewed.sentence(store))
}

pub fn log(store: &Store, out: Output, request: LogRequest) -> Result<Exit> {
    let list = history::list(store, request);
    out.show(&list, |page| {
        for operation in &list.operations {
            page.put(Accent, format!("{:>4}  ", operation.id.to_string()));
            page.put(Muted, format!("{:<12} {:<8}", store.clock.ago(operation.at), operation.actor.label()));
            page.put(Plain, &operation.title).line(Muted, if operation.undone { " (undone)" } else { "" });
        }
        if list.operations.is_empty() {
            page.say("Nothing has been done here yet.");
        }
    })
}

pub fn operation(store: &Store, out: Output, id: &str) -> Result<Exit> {
    let report = history::show(store, id)?;
    out.show(&report, |page| {
        page.put(Strong, &report.title)
            .line(Muted, format!("  {}, {}", report.actor.label(), store.clock.ago(report.at)));
        for change in &report.changes {
            print_change(page.say(""), store, change);
        }
    })
}

pub fn undo(store: &Store, out: Output, operation: Option<&str>) -> Result<Exit> {
    let undone = history::undo(store, operation)?;
    out.say(&undone, format!("Undid \"{}\". Redo it with `brain undo {}`.", undone.title, undone.operation))
}

pub fn save(store: &Store, out: Output) -> Result<Exit> {
    let saved = history::save(store)?;
    out.say(&saved, saved.sentence())
}

pub fn forget(store: &Store, out: Output, typed: &str, yes: bool) -> Result<Exit> {
    let plan = ForgetPlan::new(store, typed)?;
    // Naming the note is consent enough for a script; a person at a terminal is asked once more.
    out.confirm(yes || !out.can_ask(), &plan.question(store))?;
    let forgotten = plan.commit(store)?;
    out.show(&forgotten, |page| page.verbatim(&forgotten.sentences(store).join("\n")))
}
