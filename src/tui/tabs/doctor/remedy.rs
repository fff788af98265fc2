//! What can be done about a row of the Doctor tab, each as one operation.

use crate::{
    ops::{
        doctor::{
            self, DoctorRequest, Finding, Listing, Patience,
            coherence::{
                Pair,
                settle::{Settlement, settle},
            },
            dismiss::{self, Dismissal},
        },
        restructure::organise::relocate::MovePlan,
        today::{link_suggestions::Suggestion, stale},
    },
    sys::error::Result,
    text::note::NoteId,
    tui::{command::ReviewRow, flows::propose, prelude::*},
};

pub enum Remedy {
    SettlePair(Box<Pair>, Settlement),
    ConfirmNote(NoteId),
    ArchiveNote(NoteId),
    AddLink(Suggestion),
    DismissLink(Suggestion),
    /// Each finding stands for all its places.
    Findings(Dismissal, Vec<Finding>),
}

impl Remedy {
    pub fn command(self) -> Command {
        Command::write(Touches::Notes, move |snapshot| {
            let sentence = self.apply(snapshot)? + " Press u to undo.";
            Ok(Command::RemoveFromReview(self.row()).and(Command::say(sentence)))
        })
    }

    fn apply(&self, Snapshot { store, catalog, .. }: &Snapshot) -> Result<String> {
        Ok(match self {
            Self::SettlePair(pair, settlement) => settle(store, catalog, pair, settlement)?.message,
            Self::ConfirmNote(note) => stale::confirm(store, note)?.message,
            Self::ArchiveNote(note) => {
                MovePlan::archiving(store, catalog, std::slice::from_ref(note))?.commit(store)?;
                format!("Archived {}.", store.label(note))
            }
            Self::AddLink(link) => link.link(store, catalog)?.message,
            Self::DismissLink(link) => link.dismiss(store)?.message,
            Self::Findings(dismissal, findings) => {
                let places: Vec<_> = findings.iter().flat_map(Finding::each_place).collect();
                dismiss::record(store, *dismissal, &places)?.message
            }
        })
    }

    fn row(self) -> ReviewRow {
        match self {
            Self::SettlePair(pair, _) => ReviewRow::Pair(pair.id),
            Self::ConfirmNote(note) | Self::ArchiveNote(note) => ReviewRow::StaleNote(note),
            Self::AddLink(link) | Self::DismissLink(link) => ReviewRow::MissingLink(link.id),
            Self::Findings(_, findings) => ReviewRow::Findings(findings.into_iter().map(|found| found.id).collect()),
        }
    }
}

/// Proposes the repairs with these ids, or all. It checks afresh, since a repair names places in the files.
pub fn propose_repairs(only: Vec<String>) -> Command {
    Command::write(Touches::Notes, move |snapshot| {
        let request = DoctorRequest { fix: Some(only), listing: Listing::Usual, patience: Patience::Quick };
        let fixed = doctor::run(&snapshot.store, &request, &|_, _| {})?.fixed;
        Ok(match fixed.submitted.proposal {
            None if !fixed.repaired.is_empty() => Command::say(fixed.repaired.join(" ")),
            _ => propose::show(&snapshot.store, &fixed.submitted),
        })
    })
}
