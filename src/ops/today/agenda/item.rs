//! One row of the agenda.

use serde::Serialize;

use crate::{
    ops::{doctor::coherence::PairKind, review::changes::Origin},
    sys::ids::AgendaItemId,
    text::note::NoteId,
};

/// The most things that an item's preview names.
const MAX_PREVIEWED: usize = 30;

/// Where an item is dealt with.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Place {
    /// The head of the review's queue.
    Review,
    /// The queue's row of removed facts, its first pull or commit, and its row of routine changes.
    Facts,
    Git(Origin),
    Routine,
    /// A position among the proposals.
    Proposal(usize),
    /// A check of doctor's, by its id.
    Check(&'static str),
    /// An instruction file that is too large.
    Slim(NoteId),
    Pairs(PairKind),
    Stale,
    /// A position among the review's shared feedback.
    Promotion(usize),
    /// A position among the stranded projects, which the questions about projects follow; or all that are stranded.
    Stranded(Option<usize>),
    Update,
    /// A suggestion of `learn`, by its id.
    Typed(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Urgency {
    /// Something is lost, leaking or broken.
    High,
    /// Someone waits for a decision.
    Normal,
    Low,
}

#[derive(Debug, Clone, Serialize)]
pub struct Item {
    pub id: AgendaItemId,
    pub kind: &'static str,
    pub urgency: Urgency,
    pub title: String,
    pub detail: String,
    pub count: usize,
    /// What shows it.
    pub command: String,
    #[serde(skip)]
    pub place: Place,
    /// What it is about, and what to do: labels, each with its text. A label may be empty.
    #[serde(skip)]
    pub preview: Vec<(&'static str, String)>,
}

impl Item {
    /// An item about one thing, with the kind, urgency and command that are usual for its place.
    pub(super) fn new(id: impl Into<AgendaItemId>, title: String, place: Place) -> Self {
        let (kind, urgency, command) = match place {
            Place::Review | Place::Facts | Place::Git(_) | Place::Routine => ("changed", Urgency::Low, "brain changes"),
            Place::Proposal(_) => ("inbox", Urgency::Normal, "brain inbox"),
            Place::Check(_) => ("warning", Urgency::Low, "brain doctor"),
            Place::Slim(_) => ("large", Urgency::Low, "brain wash slim"),
            Place::Pairs(_) => ("pair", Urgency::Normal, "brain coherence"),
            Place::Stale => ("stale", Urgency::Low, "brain review"),
            Place::Promotion(_) => ("promote", Urgency::Low, "brain promote"),
            Place::Stranded(_) => ("stranded", Urgency::Normal, "brain projects"),
            Place::Update => ("update", Urgency::Normal, "brain update"),
            Place::Typed(_) => ("typed", Urgency::Low, "brain learn"),
        };
        let (id, command) = (id.into(), command.into());
        Self { id, kind, urgency, title, detail: String::new(), count: 1, command, place, preview: Vec::new() }
    }

    /// Adds a line to the preview, unless its text is empty.
    pub(super) fn saying(self, label: &'static str, text: impl Into<String>) -> Self {
        self.listing(label, Some(text.into()).filter(|text| !text.is_empty()))
    }

    /// Adds the first of some lines to the preview, under one label.
    pub(super) fn listing(mut self, label: &'static str, lines: impl IntoIterator<Item = String>) -> Self {
        let labels = std::iter::once(label).chain(std::iter::repeat(""));
        self.preview.extend(labels.zip(lines).take(MAX_PREVIEWED));
        self
    }
}
