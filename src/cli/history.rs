//! `log`, `undo`, `save` and `forget`, and one note's `history`, `blame` and `restore`.

use clap::Subcommand;

use super::{
    output::{Output, Tone::*},
    proposals::print_change,
};
use crate::{
    ops::{
        review::history::{self, LogRequest, blame, versions},
        share::forget::ForgetPlan,
    },
    store::Store,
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
        /// A name, a path or ROOT:path; the note may have been deleted
        note: String,
    },
    /// Say who wrote each line of a note, and when
    Blame {
        /// A name, a path or ROOT:path
        note: String,
    },
    /// Give a note one of its earlier versions
    Restore {
        /// A name, a path or ROOT:path; the note may have been deleted
        note: String,
        /// A version's id from `history`, or a commit's
        version: String,
    },
    /// Commit the trunk to its git history
    Save,
    /// Purge a note's old versions from history
    Forget {
        /// A name, a path or ROOT:path; the note may have been deleted
        path: String,
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
}

pub fn run(store: &Store, out: Output, command: Timeline) -> Result<Exit> {
    match command {
        Timeline::Log { operation: Some(id), .. } => show_operation(store, out, &id),
        Timeline::Log { limit, all, .. } => log(store, out, LogRequest { limit, include_outside: all }),
        Timeline::Undo { operation } => {
            let undone = history::undo(store, operation.as_deref())?;
            out.say(&undone, format!("Undid \"{}\". Redo it with `brain undo {}`.", undone.title, undone.operation))
        }
        Timeline::History { note } => list_versions(store, out, &note),
        Timeline::Blame { note } => blame(store, out, &note),
        Timeline::Restore { note, version } => {
            let restored = versions::restore_named(store, &versions::find_note(store, &note)?, &version)?;
            out.say(&restored, restored.sentence(store))
        }
        Timeline::Save => {
            let saved = history::save(store)?;
            out.say(&saved, saved.sentence())
        }
        Timeline::Forget { path, yes } => {
            let plan = ForgetPlan::new(store, &path)?;
            // Naming the note is consent enough for a script; a person at a terminal is asked once more.
            out.confirm(yes || !out.can_ask(), &plan.question(store))?;
            let forgotten = plan.commit(store)?;
            out.show(&forgotten, |page| page.verbatim(&forgotten.sentences(store).join("\n")))
        }
    }
}

fn log(store: &Store, out: Output, request: LogRequest) -> Result<Exit> {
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

fn show_operation(store: &Store, out: Output, id: &str) -> Result<Exit> {
    let report = history::show(store, id)?;
    out.show(&report, |page| {
        page.put(Strong, &report.title)
            .line(Muted, format!("  {}, {}", report.actor.label(), store.clock.ago(report.at)));
        for change in &report.changes {
            print_change(page.say(""), store, change);
        }
    })
}

fn list_versions(store: &Store, out: Output, typed: &str) -> Result<Exit> {
    let history = versions::history(store, &versions::find_note(store, typed)?)?;
    out.show(&history, |page| {
        for version in &history.versions {
            page.put(Accent, format!("{}  ", version.id)).say(version.describe(store.clock));
        }
        let label = store.label(&history.note);
        page.line(Muted, format!("Go back to one with `brain restore {} VERSION`.", shell_word(&label)));
    })
}

fn blame(store: &Store, out: Output, typed: &str) -> Result<Exit> {
    let blame = blame::blame(store, &versions::find_note(store, typed)?)?;
    out.show(&blame, |page| {
        for run in blame.lines.chunk_by(|a, b| a.description == b.description && a.version == b.version) {
            page.put(Accent, format!("{}  ", run[0].version)).line(Muted, &run[0].description);
            for line in run {
                page.put(Muted, format!("{:>8}  ", line.line)).say(&line.text);
            }
        }
    })
}
