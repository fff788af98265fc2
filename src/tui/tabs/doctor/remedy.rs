//! What can be done about a row of the Doctor tab, each as one operation.

use super::finding::Excerpt;
use crate::{
    ops::{
        doctor::{
            self, DoctorRequest, Finding, Fixed, Listing, Patience,
            coherence::{
                Pair,
                settle::{Settlement, settle},
            },
            dismiss::{self, Dismissal},
        },
        restructure::organise::relocate::MovePlan,
        today::{link_suggestions::Suggestion, stale},
    },
    sys::{error::Result, ids::PairId},
    text::note::NoteId,
    tui::{
        command::{Command, ReviewRow},
        snapshot::{Snapshot, Touches},
    },
};

pub enum Message {
    /// The notes of a pair, which has this id.
    Bodies(PairId, [String; 2]),
    Excerpt(Box<Excerpt>),
    Repaired(Fixed),
    Settled {
        row: ReviewRow,
        sentence: String,
    },
}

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
    pub fn command(self) -> Command<Message> {
        Command::write(Touches::Notes, move |snapshot| {
            Ok(Message::Settled { sentence: self.apply(snapshot)?, row: self.row() })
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
pub fn propose_repairs(only: Vec<String>) -> Command<Message> {
    Command::write(Touches::Notes, move |snapshot| {
        let request = DoctorRequest { fix: Some(only), listing: Listing::Usual, patience: Patience::Quick };
        Ok(Message::Repaired(doctor::run(&snapshot.store, &request, &|_, _| {})?.fixed))
    })
}
