//! `changes`.

use super::{
    args,
    inbox::{print_change, print_loss},
    output,
    output::{Output, Page, Tone::*},
};
use crate::{
    checks::gate::losses,
    ops::review::changes::{self, OutsideReport, Part},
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

pub fn list(store: &Store, out: Output, detail: ChangeDetail) -> Result<Exit> {
    let report = output::with_progress("Reading sentences", |progress| changes::list(store, progress))?;
    out.show(&report, |page| {
        for outside in &report.changes {
            if detail == ChangeDetail::Diff {
                print_change(page, store, &outside.change);
            } else {
                page.put(Muted, format!("{:<8}", outside.change.kind.label())).say(store.label(&outside.change.note));
            }
            print_losses(page, store, outside, detail);
        }
        if !report.changes.is_empty() {
            page.line(Muted, "Settle them with `brain changes keep [PATH...]` or `brain changes revert PATH...`.");
            if report.changes.iter().flat_map(|outside| &outside.losses).any(|lost| !lost.routine) {
                page.line(Muted, "`brain changes bring-back ID` puts back one loss.");
            }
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

fn print_losses(page: &mut Page, store: &Store, outside: &OutsideReport, detail: ChangeDetail) {
    for author in &outside.by {
        page.line(Muted, format!("  by {}  [{}]", author.describe(store.clock), author.short_id()));
    }
    let is_shared = outside.by.len() + usize::from(outside.by_unknown) > 1;
    let (folded, listed): (Vec<_>, Vec<_>) =
        outside.losses.iter().partition(|lost| lost.routine && detail == ChangeDetail::Name);
    for lost in listed {
        let by = lost.by.as_ref().filter(|_| is_shared).map(|author| format!("  [{}]", author.short_id()));
        print_loss(page, &lost.loss, &by.unwrap_or_default());
    }
    if !folded.is_empty() {
        page.line(Muted, format!("  {}", losses::tally(folded.iter().map(|lost| &lost.loss))));
    }
}

pub fn settle(store: &Store, out: Output, action: args::Changes) -> Result<Exit> {
    let reviewed = match action {
        args::Changes::Keep { paths, routine: true, .. } => match changes::keep_named(store, &paths, Part::Routine)? {
            reviewed if reviewed.kept.is_empty() => return out.say(&reviewed, "No hunk is only an update or a move."),
            reviewed => reviewed,
        },
        args::Changes::Keep { paths, conversation: Some(id), .. } => {
            changes::keep_named(store, &paths, Part::Group(id))?
        }
        args::Changes::Keep { paths, skip, .. } => changes::keep_named(store, &paths, Part::AllBut(skip))?,
        args::Changes::Revert { paths, conversation } => changes::revert_named(store, &paths, conversation.as_deref())?,
        args::Changes::BringBack { loss } => {
            let brought = changes::bring_back_named(store, &loss)?;
            return out.say(&brought, brought.sentence());
        }
    };
    out.say(&reviewed, reviewed.sentence(store))
}
