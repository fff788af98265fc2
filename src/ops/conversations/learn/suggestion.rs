//! One row of `learn`.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    store::Store,
    sys::display::count,
    text::note::{NoteId, RootId},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// A line in the instructions that agents get at the start
    Rule,
    /// A task, which becomes a skill
    #[value(name = "skill")]
    Command,
}

impl Kind {
    pub fn saved_as(self) -> &'static str {
        match self {
            Self::Rule => "rule",
            Self::Command => "skill",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Example {
    pub text: String,
    pub time: Timestamp,
    pub conversation: String,
    pub agent: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SavedIn {
    pub root: RootId,
    pub path: String,
    pub line: usize,
    /// What it says there.
    pub text: String,
    pub kind: Kind,
    /// It has stood there since then, or longer.
    pub since: Timestamp,
    /// Whether `learn save` put it there.
    pub is_learned: bool,
}

impl SavedIn {
    pub fn note(&self) -> NoteId {
        NoteId::new(&self.root, &self.path)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ObstacleKind {
    PastCut,
    NotReached,
    OnlyInNote,
}

/// Why something that is saved may not work. Saving it again mends each kind.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Obstacle {
    pub kind: ObstacleKind,
    pub message: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Suggestion {
    pub id: String,
    /// `None` if it was typed in several projects, or outside any: it is then offered for all.
    pub project: Option<String>,
    /// In how many conversations of each project it was typed.
    pub projects: BTreeMap<String, usize>,
    pub kind: Kind,
    pub text: String,
    pub conversations: usize,
    pub first: Timestamp,
    pub last: Timestamp,
    /// The person asked for it to be remembered.
    pub outright: bool,
    /// It may be a matter of one task, or a button's text.
    pub weak: bool,
    pub score: f32,
    pub saved_in: Option<SavedIn>,
    /// In how many conversations it was typed since it was saved, and how many there were.
    pub typed_since: Option<usize>,
    pub conversations_since: Option<usize>,
    pub obstacle: Option<Obstacle>,
    pub examples: Vec<Example>,
}

impl Suggestion {
    /// Whether there is something to do about it. If not, only `--all` lists it.
    pub fn is_due(&self) -> bool {
        let is_hindered = self.obstacle.is_some() && self.conversations > 2;
        !self.weak && (self.saved_in.is_none() || self.typed_since > Some(0) || is_hindered)
    }

    /// The words that saving starts from. A mend carries the line that is there already.
    pub fn words_to_save(&self) -> &str {
        // One project's line may not suit the others.
        let fits = |saved: &&SavedIn| saved.kind == Kind::Rule && (self.project.is_some() || saved.is_learned);
        self.saved_in.as_ref().filter(fits).map_or(&self.text, |saved| &saved.text)
    }

    pub fn kind_to_save(&self) -> Kind {
        self.saved_in.as_ref().map_or(self.kind, |saved| saved.kind)
    }

    pub fn scope(&self) -> &str {
        self.project.as_deref().unwrap_or("every project")
    }

    /// "12 conversations, 2026-01-04 to 2026-03-01"
    pub fn evidence(&self, store: &Store) -> String {
        let (first, last) = (store.clock.date(self.first), store.clock.date(self.last));
        let dates = if first == last { first } else { format!("{first} to {last}") };
        let asked = if self.outright { "asked to be remembered, " } else { "" };
        format!("{asked}{}, {dates}", count(self.conversations, "conversation"))
    }

    /// Where it is saved, and whether the typing stopped.
    pub fn standing(&self, store: &Store) -> Option<String> {
        let saved = self.saved_in.as_ref()?;
        let place = store.file(&saved.note()).map_or(saved.path.clone(), |file| store.short_name(&file));
        let outcome = match (self.typed_since?, self.conversations_since?) {
            (_, 0) => "There has been no conversation since.".into(),
            (0, all) => format!("The typing stopped: it is in none of the {} since.", count(all, "conversation")),
            (typed, all) => format!("You typed it in {typed} of the {} since.", count(all, "conversation")),
        };
        Some(format!("Saved in {place}:{}, since {}. {outcome}", saved.line, store.clock.date(saved.since)))
    }
}
