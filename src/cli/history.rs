//! `log`, `undo`, `save` and `forget`, and one note's `history`, `blame` and `restore`.

use clap::Subcommand;

use super::{
    output::{Output, Page, Tone::*},
    proposals::print_change,
};
use crate::{
    ops::{
        review::history::{self, blame, versions},
        share::forget,
    },
    store::{Store, knit::provenance},
    sys::{
        display::shell_word,
        error::{Exit, Result},
    },
};

#[derive(Debug, Subcommand)]
pub enum Timeline {
    /// Take back your last operation, or the one named
    Undo { operation: Option<String> },
    /// List operations, or show one with its diff
    Log {
        operation: Option<String>,
        /// How many to list
        #[arg(short = 'n', long, default_value_t = 100)]
        limit: usize,
        /// Include what other programs changed
        #[arg(long)]
        all: bool,
    },
    /// List the versions of a note, from snapshots and git
    History {
        /// A name, a path or PROJECT:path; the note may have been deleted
        note: String,
    },
    /// Say who wrote each line of a note, and when
    Blame {
        /// A name, a path or PROJECT:path
        note: String,
    },
    /// Give a note one of its earlier versions
    Restore {
        /// A name, a path or PROJECT:path; the note may have been deleted
        note: String,
        /// A version's id from `history`, or a commit's
        version: String,
    },
    /// Commit the trunk to its git history
    Save,
    /// Purge a note's old versions, and kept prompts that quote them
    Forget {
        /// A name, a path or PROJECT:path; the note may have been deleted
        #[arg(required_unless_present = "conversations")]
        path: Option<String>,
        /// Purge no note, but all that was kept from conversations, the counts of use too
        #[arg(long, conflicts_with = "path")]
        conversations: bool,
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
}

pub fn run(store: &Store, out: Output, command: Timeline) -> Result<Exit> {
    let find = |typed: &str| versions::find_note(store, typed);
    match command {
        Timeline::Log { operation: Some(id), .. } => out.print(store, &history::show(store, &id)?, print_operation),
        Timeline::Log { limit, all, .. } => out.print(store, &history::list(store, limit, all), print_log),
        Timeline::Undo { operation } => {
            let undone = store.undo(operation.as_deref())?;
            out.say(&undone, format!("Undid \"{}\". Redo it with `brain undo {}`.", undone.title, undone.operation))
        }
        Timeline::History { note } => out.print(store, &versions::history(store, &find(&note)?)?, print_versions),
        Timeline::Blame { note } => out.print(store, &blame::blame(store, &find(&note)?)?, print_blame),
        Timeline::Restore { note, version } => {
            out.sum_up(&versions::restore_named(store, &find(&note)?, &version)?, |done| done.sentence(store))
        }
        Timeline::Save => out.sum_up(&provenance::save(store)?, |saved| saved.sentence()),
        Timeline::Forget { path: None, yes, .. } => {
            out.confirm(yes || !out.can_ask(), forget::CONVERSATIONS_QUESTION)?;
            out.sum_up(&forget::purge_conversations(store)?, |done| done.sentence())
        }
        Timeline::Forget { path: Some(path), yes, .. } => {
            let note = forget::find(store, &path)?;
            // Naming the note is consent enough for a script; a person at a terminal is asked once more.
            out.confirm(yes || !out.can_ask(), &forget::question(store, &note))?;
            let forgotten = forget::purge(store, &note)?;
            out.show(&forgotten, |page| page.lines(Plain, forgotten.sentences(store)))
        }
    }
}

fn print_log(page: &mut Page, store: &Store, list: &history::OperationList) {
    for operation in &list.operations {
        page.put(Accent, format!("{:>4}  ", operation.id.to_string()));
        page.put(Muted, format!("{:<12} {:<8}", store.clock.ago(operation.at), operation.actor.label()));
        page.put(Plain, &operation.title).line(Muted, if operation.undone { " (undone)" } else { "" });
    }
    if list.operations.is_empty() {
        page.say("Nothing has been done here yet.");
    }
}

fn print_operation(page: &mut Page, store: &Store, report: &history::OperationReport) {
    page.put(Strong, &report.title).line(Muted, format!("  {}, {}", report.actor.label(), store.clock.ago(report.at)));
    for change in &report.changes {
        print_change(page.say(""), store, change);
    }
}

fn print_versions(page: &mut Page, store: &Store, history: &versions::NoteHistory) {
    for version in &history.versions {
        page.put(Accent, format!("{}  ", version.id)).say(version.describe(store.clock));
    }
    let label = store.label(&history.note);
    page.line(Muted, format!("Go back to one with `brain restore {} VERSION`.", shell_word(&label)));
}

fn print_blame(page: &mut Page, _: &Store, blame: &blame::Blame) {
    for run in blame.lines.chunk_by(|a, b| a.description == b.description && a.version == b.version) {
        page.put(Accent, format!("{}  ", run[0].version)).line(Muted, &run[0].description);
        for line in run {
            page.put(Muted, format!("{:>8}  ", line.line)).say(&line.text);
        }
    }
}
