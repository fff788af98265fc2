//! `mv`, `archive`, `merge`, `set`, `extract` and `promote`.

use clap::{Subcommand, builder::PossibleValuesParser};

use super::{
    output::{Output, Page, Tone::*},
    proposals::print_slimmed,
};
use crate::{
    agents::{self, AGENTS},
    ops::restructure::{
        extract::{self, Heading, Target},
        organise::{
            describe, find_all,
            label::{self, Labels},
            merge,
            relocate::{MovePlan, Relocated},
        },
        promote::{self, PromoteRequest, Reach},
    },
    store::{Catalog, Store},
    sys::error::{Exit, Result},
    text::note::{NoteId, NoteType},
};

#[derive(Debug, Subcommand)]
pub enum Organise {
    /// Rename or move notes, rewriting the links to them
    Mv {
        /// Names, paths or PROJECT:path
        #[arg(value_name = "NOTE", required = true)]
        notes: Vec<String>,
        /// A new name, a folder or a path; with ROOT: before it, in another root
        to: String,
        /// Do not ask before a private note enters a repository
        #[arg(long, short)]
        yes: bool,
    },
    /// Move notes to their root's .archive/, mending the links to them
    Archive {
        /// Names, paths or PROJECT:path
        #[arg(value_name = "NOTE", required = true)]
        notes: Vec<String>,
    },
    /// Take the facts of other notes into one, and archive those
    Merge {
        /// The note that stays
        into: String,
        #[arg(value_name = "OTHER", required = true)]
        others: Vec<String>,
    },
    /// Give notes a type or tags
    #[command(group = clap::ArgGroup::new("label").required(true).multiple(true))]
    Set {
        #[arg(value_name = "NOTE", required = true)]
        notes: Vec<String>,
        #[arg(long = "type", value_name = "TYPE", group = "label")]
        kind: Option<NoteType>,
        /// Add tags
        #[arg(long, value_delimiter = ',', group = "label")]
        tag: Vec<String>,
        /// Remove tags
        #[arg(long, value_name = "TAG", value_delimiter = ',', group = "label")]
        untag: Vec<String>,
    },
    /// Propose to move a section to a note of its own, or to a rule for some files
    Extract {
        note: String,
        /// Its words, some of them, or its line
        heading: String,
        /// The file, from the top of the note's root; by default a new one
        #[arg(long, value_name = "PATH")]
        to: Option<String>,
        /// Make it a rule that loads for these files
        #[arg(long, value_name = "GLOB", conflicts_with = "to")]
        paths: Option<String>,
    },
    /// Propose to make notes, or one fact, into instructions that are always loaded
    Promote {
        #[arg(value_name = "NOTE", required = true)]
        notes: Vec<String>,
        #[arg(long)]
        to: Reach,
        /// Only the fact with these words, or at this line
        #[arg(long, value_name = "WORDS")]
        fact: Option<String>,
        /// Make it a rule that loads for these files
        #[arg(long, value_name = "GLOB")]
        paths: Option<String>,
        /// Only for this agent; by default for each one in use
        #[arg(long, value_parser = PossibleValuesParser::new(AGENTS.iter().map(|agent| agent.id)))]
        agent: Option<String>,
    },
}

pub fn run(store: &Store, out: Output, command: Organise) -> Result<Exit> {
    let catalog = &Catalog::whole(store);
    let find = |typed: &[String]| find_all(store, catalog, typed);
    match command {
        Organise::Mv { notes, to, yes } => {
            let plan = MovePlan::new(store, catalog, &find(&notes)?, &to)?;
            if let Some(question) = &plan.question {
                out.confirm(yes, question)?;
            }
            let moved = plan.commit(store)?;
            out.show_written(store, &moved, |page| print_relocated(page, store, &moved, "Moved", "to"))
        }
        Organise::Archive { notes } => {
            let moved = MovePlan::archiving(store, catalog, &find(&notes)?)?.commit(store)?;
            out.show_written(store, &moved, |page| print_relocated(page, store, &moved, "Archived", "as"))
        }
        Organise::Merge { into, others } => {
            let others = find(&others)?;
            let merged = merge::merge(store, catalog, &catalog.find(store, &into)?.id, &others)?;
            out.show_written(store, &merged, |page| {
                let into = store.label(&merged.written.note);
                page.say(format!("Merged {} into {into}. `brain undo` takes it back.", describe(store, &others)));
                print_unmended(page, store, &merged.unmended);
            })
        }
        Organise::Set { notes, kind, tag, untag } => {
            let labelled = label::set(store, &find(&notes)?, &Labels { kind, added_tags: tag, removed_tags: untag })?;
            let done = format!("Labelled {}.", describe(store, &labelled.notes));
            out.show_written(store, &labelled, |page| {
                page.say(if labelled.operation.is_some() { &done } else { "There is nothing to change." });
            })
        }
        Organise::Extract { note, heading, to, paths } => {
            let target = to.map(Target::File).or(paths.map(Target::Pattern)).unwrap_or(Target::Usual);
            let note = &catalog.find(store, &note)?.id;
            out.print(store, &extract::extract(store, note, &Heading::Named(heading), &target)?, print_slimmed)
        }
        Organise::Promote { notes, to, fact, paths, agent } => {
            let agent = agent.as_deref().and_then(agents::named);
            let request = PromoteRequest { notes: find(&notes)?, fact, reach: to, pattern: paths, agent };
            let promoted = promote::promote(store, catalog, &request)?;
            out.show(&promoted, |page| {
                page.lines(
                    Plain,
                    promoted.places.iter().map(|place| format!("It would go to {}.", place.describe(store))),
                );
                page.lines(Warn, &promoted.remarks);
                print_slimmed(page, store, &promoted.proposed);
            })
        }
    }
}

fn print_relocated(page: &mut Page, store: &Store, report: &Relocated, verb: &str, preposition: &str) {
    for moved in &report.moved {
        let to = if moved.to.root == moved.from.root { moved.to.path.clone() } else { store.label(&moved.to) };
        page.say(format!("{verb} {} {preposition} {to}.", store.label(&moved.from)));
    }
    for note in report.linked_from.iter().filter(|note| !report.unmended.contains(note)) {
        page.put(Muted, "  relinked ").say(store.label(note));
    }
    print_unmended(page, store, &report.unmended);
}

fn print_unmended(page: &mut Page, store: &Store, notes: &[NoteId]) {
    for note in notes {
        page.put(Warn, "  still linked from ").say(format!("{}, which is pinned or read-only", store.label(note)));
    }
}
