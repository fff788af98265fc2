//! The list of suggestions, fresh or as it was last seen.

use std::cmp::Reverse;

use serde::Serialize;

use super::{
    rows::{self, Row},
    suggestion::Suggestion,
};
use crate::{
    store::{
        Catalog, Project, Store, Summaries,
        activity::learning::DECISIONS,
        conversations::{self, Reading, Skipped},
        history::Actor,
        summaries::fingerprint,
    },
    sys::{
        error::{Code, Error, Result},
        log::OrLog,
        order::OrderBy,
    },
};

pub const OFF: &str = "Conversations are not read: `conversations.read` or `discover` is off, or --trunk was given.";

/// How many Today shows.
const MAX_ON_TODAY: usize = 3;

#[derive(Debug, Clone, Default, Serialize)]
pub struct Learned {
    /// The best first.
    pub suggestions: Vec<Suggestion>,
    /// How many conversations have something typed.
    pub conversations: usize,
    pub skipped: Skipped,
    /// The settings keep conversations from being read.
    pub off: bool,
}

impl Learned {
    /// Keeps what was typed in a project, if one is given, ranked by how much of it was typed there.
    pub fn within(mut self, project: Option<&Project>) -> Self {
        let Some(project) = project else { return self };
        self.suggestions.retain(|suggestion| suggestion.projects.contains_key(&project.id));
        let score = |it: &Suggestion| it.score * it.projects[&project.id] as f32 / it.conversations as f32;
        self.suggestions.order_by_key(|it| (it.weak, Reverse(score(it).to_bits())));
        self
    }

    pub fn for_today(&self) -> Vec<&Suggestion> {
        self.suggestions.iter().filter(|suggestion| suggestion.is_due()).take(MAX_ON_TODAY).collect()
    }
}

/// Catches up with the transcripts, and lists everything that is not dismissed.
pub fn learn(store: &Store, catalog: &Catalog, progress: &(dyn Fn(usize, usize) + Sync)) -> Result<Learned> {
    conversations::require_person(store)?;
    Ok(summed_up(store, catalog, conversations::read(store, progress)?))
}

fn summed_up(store: &Store, catalog: &Catalog, reading: Reading) -> Learned {
    let inputs = inputs(store, catalog);
    let rows = rows::of(store, catalog, &reading.conversations);
    let suggestions = Vec::from_iter(rows.into_iter().map(|row| row.suggestion));
    let due = Vec::from_iter(suggestions.iter().filter(|suggestion| suggestion.is_due()).cloned());
    let table = due_table(store);
    // Where nothing was ever suggested, no note's change costs `status` any work.
    let has_news =
        table.get((), inputs).as_ref() != Some(&due) && (!suggestions.is_empty() || table.last(()).is_some());
    if has_news && !reading.is_off {
        table.put((), inputs, &due);
    }
    let conversations = reading.conversations.iter().filter(|it| !it.prompts.is_empty()).count();
    Learned { suggestions, conversations, skipped: reading.skipped, off: reading.is_off }
}

fn due_table(store: &Store) -> Summaries<Vec<Suggestion>> {
    Summaries::open(&store.paths, "learn-due")
}

/// Changes with the notes, and with what was saved or dismissed.
fn inputs(store: &Store, catalog: &Catalog) -> u64 {
    let notes = Vec::from_iter(catalog.notes.iter().map(|entry| (&entry.id, entry.revision)));
    fingerprint((notes, DECISIONS.kind.keys(&store.paths)))
}

/// What is due, once `learn` or the console has looked. It opens no transcript, and gives an agent nothing.
pub fn last_learned(store: &Store, catalog: &Catalog) -> Learned {
    let is_shown = !conversations::is_off(store) && store.actor == Actor::Person;
    let Some(table) = is_shown.then(|| due_table(store)).filter(|table| table.last(()).is_some()) else {
        return Learned::default();
    };
    let anew = || summed_up(store, catalog, conversations::known(store)).suggestions;
    let mut suggestions = table.get((), inputs(store, catalog)).unwrap_or_else(anew);
    // A project may have been closed since, as the demo's is with the demo.
    let is_open = |id: &String| *id == store.projects.working.id || store.projects.with_id(id).is_some();
    suggestions.retain(|it| it.projects.is_empty() || it.projects.keys().any(is_open));
    Learned { suggestions, ..Learned::default() }
}

/// The list after a write, which may have made new roots.
pub(super) fn refresh(store: &Store) -> Option<Learned> {
    let store = store.in_folder(&store.paths.cwd).or_log("open the store again")?;
    Some(summed_up(&store, &Catalog::load(&store), conversations::known(&store)))
}

/// Not even a trusted agent is shown what the person typed.
/// It looks at the conversations that the id was listed from, so that what is saved is what was shown.
pub(super) fn find(store: &Store, id: &str) -> Result<Row> {
    conversations::require_person(store)?;
    let rows = rows::of(store, &Catalog::load(store), &conversations::known(store).conversations);
    let missing = || Error::new(Code::NotFound, format!("there is no suggestion `{id}`"), "See `brain learn --all`.");
    rows.into_iter().find(|row| row.suggestion.id == id).ok_or_else(missing)
}
