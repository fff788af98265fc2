//! `mv`, `archive`, `merge`, `set`, `extract` and `promote`.

use super::{
    args::Organise,
    inbox::{print_moves, print_submitted},
    output::{Output, Page, Tone::*},
};
use crate::{
    agents::{self, claude},
    ops::restructure::{
        extract::{self, Heading, Target},
        organise::{
            describe, find_all,
            label::{self, Labels},
            merge,
            relocate::{MovePlan, Relocated},
        },
        promote::{self, PromoteRequest},
        slim::Slimmed,
    },
    store::{Catalog, Store},
    sys::{
        display::{count, grouped},
        error::{Exit, Result},
    },
    text::note::NoteId,
};

pub fn run(store: &Store, out: Output, command: Organise) -> Result<Exit> {
    let catalog = &Catalog::load(store);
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
                page.say(format!(
                    "Merged {} into {}. `brain undo` takes it back.",
                    describe(store, &others),
                    store.label(&merged.written.note)
                ));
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
            let extracted =
                extract::extract(store, &catalog.find(store, &note)?.id, &Heading::Named(heading), &target)?;
            out.show(&extracted, |page| print_slimmed(page, store, &extracted))
        }
        Organise::Promote { notes, to, fact, paths, agent } => {
            let agent = agents::named(&agent).unwrap_or(&claude::AGENT);
            let request = PromoteRequest { notes: find(&notes)?, fact, reach: to, pattern: paths, agent };
            let promoted = promote::promote(store, catalog, &request)?;
            out.show(&promoted, |page| {
                page.say(format!("It would go to {}.", store.label(&promoted.to)));
                for warning in &promoted.remarks {
                    page.line(Warn, warning);
                }
                print_slimmed(page, store, &promoted.proposed);
            })
        }
    }
}

pub fn print_slimmed(page: &mut Page, store: &Store, slimmed: &Slimmed) {
    print_moves(page, &slimmed.moves);
    if slimmed.submitted.proposal.is_some() {
        let name = agents::named(slimmed.agent).map_or(slimmed.agent, |agent| agent.name);
        let (before, after) = (grouped(slimmed.loaded_before), count(slimmed.loaded_after, "token"));
        page.line(Strong, format!("{name} loads {before} → {after} at every start."));
    }
    print_submitted(page, store, &slimmed.submitted);
    if slimmed.moves.len() > 1 || slimmed.moves.iter().any(|one| one.skipped) {
        page.line(Muted, "`brain inbox accept` leaves a move out with --skip, and makes an unticked one with --take.");
    }
}

fn print_relocated(page: &mut Page, store: &Store, report: &Relocated, verb: &str, preposition: &str) {
    for moved in &report.moved {
        let to = if moved.to.root == moved.from.root { moved.to.path.clone() } else { moved.to.to_string() };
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
