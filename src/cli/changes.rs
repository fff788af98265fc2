//! `changes`.

use clap::{Args, Subcommand};

use super::{
    output::{self, Output, Page, Tone::*},
    proposals::{print_change, print_loss},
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

#[derive(Debug, Args)]
pub struct Changes {
    #[command(subcommand)]
    action: Option<Settle>,
    /// Print each change's diff
    #[arg(long)]
    diff: bool,
}

#[derive(Debug, Subcommand)]
enum Settle {
    /// Mark changes as reviewed: these, or all
    Keep {
        paths: Vec<String>,
        /// Revert this hunk, and keep the rest
        #[arg(long, value_name = "HUNK")]
        skip: Vec<String>,
        /// Only what this conversation, or this move of git, did
        #[arg(long, value_name = "ID", conflicts_with = "skip")]
        conversation: Option<String>,
        /// Only updated values and moved text
        #[arg(long, conflicts_with_all = ["skip", "conversation", "paths"])]
        routine: bool,
    },
    /// Put notes back as they were at the last review
    Revert {
        #[arg(required_unless_present = "conversation")]
        paths: Vec<String>,
        /// Only what this conversation, or this move of git, did; other edits stay
        #[arg(long, value_name = "ID")]
        conversation: Option<String>,
    },
    /// Put back one thing that a change lost, and leave the rest of it
    BringBack {
        /// Its id, from `changes`
        loss: String,
    },
}

pub fn run(store: &Store, out: Output, Changes { action, diff }: Changes) -> Result<Exit> {
    match action {
        Some(action) => settle(store, out, action),
        None => list(store, out, diff),
    }
}

fn list(store: &Store, out: Output, with_diffs: bool) -> Result<Exit> {
    let report = output::with_progress("Reading sentences", |progress| changes::list(store, progress))?;
    out.show(&report, |page| {
        for outside in &report.changes {
            if with_diffs {
                print_change(page, store, &outside.change);
            } else {
                page.put(Muted, format!("{:<8}", outside.change.kind.label())).say(store.label(&outside.change.note));
            }
            print_losses(page, store, outside, with_diffs);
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

fn print_losses(page: &mut Page, store: &Store, outside: &OutsideReport, with_diffs: bool) {
    for author in &outside.by {
        page.line(Muted, format!("  by {}  [{}]", author.describe(store.clock), author.short_id()));
    }
    let is_shared = outside.by.len() + usize::from(outside.by_unknown) > 1;
    let (folded, listed): (Vec<_>, Vec<_>) = outside.losses.iter().partition(|lost| lost.routine && !with_diffs);
    for lost in listed {
        let by = lost.by.as_ref().filter(|_| is_shared).map(|author| format!("  [{}]", author.short_id()));
        print_loss(page, &lost.loss, &by.unwrap_or_default());
    }
    if !folded.is_empty() {
        page.line(Muted, format!("  {}", losses::tally(folded.iter().map(|lost| &lost.loss))));
    }
}

fn settle(store: &Store, out: Output, action: Settle) -> Result<Exit> {
    let reviewed = match action {
        Settle::Keep { paths, routine: true, .. } => match changes::keep_named(store, &paths, Part::Routine)? {
            reviewed if reviewed.kept.is_empty() => return out.say(&reviewed, "No hunk is only an update or a move."),
            reviewed => reviewed,
        },
        Settle::Keep { paths, conversation: Some(id), .. } => changes::keep_named(store, &paths, Part::Group(id))?,
        Settle::Keep { paths, skip, .. } => changes::keep_named(store, &paths, Part::AllBut(skip))?,
        Settle::Revert { paths, conversation } => changes::revert_named(store, &paths, conversation.as_deref())?,
        Settle::BringBack { loss } => {
            let brought = changes::bring_back_named(store, &loss)?;
            return out.say(&brought, brought.sentence());
        }
    };
    out.say(&reviewed, reviewed.sentence(store))
}
