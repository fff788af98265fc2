//! Who can read a note, and how private each statement in it is.

use std::{borrow::Cow, cell::OnceCell, ops::Range, path::PathBuf};

use super::statements::{Role, Statement};
use crate::{
    store::{
        GitHistory, RootKind, Sight, Store,
        sharing::{
            ProjectNotes,
            choices::{Choices, Records},
        },
        summaries::fingerprint,
    },
    sys::{checkout::Checkout, error::Result},
    text::{
        document::Document,
        note::{Note, NoteId, privacy},
    },
};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reader {
    /// Whoever has the repository at this folder.
    Repository(PathBuf),
    /// The same, if git sees the file. It could not be asked.
    UnknownRepository(PathBuf),
    Teammate,
    OtherMachines,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    /// The person marked it, had git ignore it, or left it out of a share.
    Private,
    Unmarked,
    /// The next share of its project would take it.
    Shared,
}

/// The readers of one version of a note. Git and the state are asked only when an answer needs them.
pub struct Audience<'a> {
    store: &'a Store,
    note: NoteId,
    pub file: PathBuf,
    text: Cow<'a, str>,
    records: &'a Records,
    sight: OnceCell<Sight>,
    is_synced: OnceCell<bool>,
    standings: OnceCell<Result<Standings>>,
}

struct Standings {
    /// Of what is no fact: its headings and its description.
    of_labels: Standing,
    of_facts: Vec<(Range<usize>, Standing)>,
}

impl<'a> Audience<'a> {
    pub fn new(store: &'a Store, note: NoteId, file: PathBuf, text: Cow<'a, str>, records: &'a Records) -> Self {
        let (sight, is_synced, standings) = Default::default();
        Self { store, note, file, text, records, sight, is_synced, standings }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// A fingerprint of its text, and of all that git and the state say of its readers.
    pub fn inputs(&self) -> Result<u64> {
        let place = ProjectNotes::place_of(self.store, &self.note);
        let choices = place.as_ref().map(|(project, _)| Choices::load(self.store, project)).transpose()?;
        let readers = format!("{:?}", (self.sight(), self.repository(), self.is_synced(), place, choices));
        Ok(fingerprint((&self.note, &self.file, &self.text, readers)))
    }

    /// The trunk's own repository is the person's history, and goes only where `sync` takes it.
    fn sight(&self) -> Sight {
        *self.sight.get_or_init(|| {
            let is_history = self.note.root == self.store.trunk().id && self.store.git_history() == GitHistory::On;
            if is_history { Sight::Outside } else { self.store.git_sight(&self.file) }
        })
    }

    fn is_synced(&self) -> bool {
        *self.is_synced.get_or_init(|| self.store.is_synced(&self.note))
    }

    /// Its readers through git, if git sees the file or may.
    pub fn repository(&self) -> Option<Reader> {
        let top = || match Checkout::around(self.file.parent().unwrap_or(&self.file)) {
            Checkout { git_dir: Some(_), main, .. } => main,
            _ => self.store.paths.home.clone(),
        };
        match self.sight() {
            Sight::Tracked | Sight::Untracked => Some(Reader::Repository(top())),
            Sight::Unknown => Some(Reader::UnknownRepository(top())),
            Sight::Ignored | Sight::Outside => None,
        }
    }

    /// The widest reader that this file has by its place, and the origin of some text in it has not.
    pub fn readers_beyond(&self, origin: &Audience) -> Option<Reader> {
        if self.file == origin.file {
            return None;
        }
        let is_seen_alike = match origin.sight() {
            Sight::Tracked => true,
            // A file that is only not committed yet is on its way there with the rest of its root.
            Sight::Untracked => origin.note.root == self.note.root && !privacy::is_local_name(&origin.note.path),
            Sight::Ignored | Sight::Outside | Sight::Unknown => false,
        };
        match self.repository() {
            Some(reader) if !is_seen_alike || origin.repository().as_ref() != Some(&reader) => Some(reader),
            _ => (origin.sight() != Sight::Tracked && self.is_synced() && !origin.is_synced())
                .then_some(Reader::OtherMachines),
        }
    }

    pub fn standing(&self, statement: &Statement) -> Result<Standing> {
        let standings = self.standings.get_or_init(|| self.judge_facts()).as_ref().map_err(Clone::clone)?;
        let facts = &standings.of_facts;
        // A heading is as private as the first fact under it.
        let fact = facts.get(facts.partition_point(|(span, _)| span.end <= statement.span.start));
        let is_description =
            statement.role == Role::Label && self.text[..statement.span.start].ends_with("description:");
        Ok(fact.filter(|_| !is_description).map_or(standings.of_labels, |(_, standing)| *standing))
    }

    fn judge_facts(&self) -> Result<Standings> {
        let (store, note) = (self.store, Note::parse(self.text.as_bytes().to_vec()));
        let document = Document::of(note.text());
        let (marked, shared) = (privacy::marked(&document), store.shared_facts(&self.note, &note, self.records)?);
        // An agent's memory is often ignored as a whole by a repository of dotfiles, which says nothing of one note.
        let is_agents_own = store.root(&self.note.root).is_ok_and(|root| root.kind == RootKind::AutoMemory);
        let is_hidden = self.sight() == Sight::Unknown || self.sight() == Sight::Ignored && !is_agents_own;
        let is_own = privacy::is_own_note(&self.note.path, &note) || self.note.path.starts_with("life/");
        let could_be_shared = ProjectNotes::place_of(store, &self.note).is_some();
        let of_fact = |at: usize| match shared.get(at) {
            Some(true) => Standing::Shared,
            _ if is_own || is_hidden || could_be_shared || marked.contains(&at) => Standing::Private,
            _ => Standing::Unmarked,
        };
        let of_facts: Vec<_> =
            document.facts.iter().enumerate().map(|(at, fact)| (fact.span.clone(), of_fact(at))).collect();
        // A description may have been made from any fact.
        let is_private = is_own || is_hidden || of_facts.iter().any(|(_, standing)| *standing == Standing::Private);
        Ok(Standings { of_labels: if is_private { Standing::Private } else { Standing::Unmarked }, of_facts })
    }
}
