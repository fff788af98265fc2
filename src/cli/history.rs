//! `log`, `undo`, `save` and `forget`.

use super::{
    inbox::print_change,
    output::{Output, Tone::*},
};
use crate::{
    ops::{
        review::history::{self, LogRequest},
        share::forget::ForgetPlan,
    },
    store::Store,
    sys::error::{Exit, Result},
};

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
