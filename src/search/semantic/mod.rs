//! Recall by meaning, for those who ask for it: a small model embeds each passage, and a query is compared with them.

pub mod model;
mod runtime;
mod vectors;

use std::{collections::BTreeSet, time::Duration};

use foldhash::HashMap;
use rayon::prelude::*;
use serde::Serialize;

use self::{
    model::Model,
    vectors::{Embedded, Vector, VectorStore},
};
use super::{Index, index::Progress, passages};
use crate::{
    store::Store,
    sys::{
        display::count,
        error::{Code, Error, Result},
        hash::Hash,
        state::Lock,
    },
    text::note::{Note, NoteId},
};

/// Notes between two saves, which is the most that a kill can cost.
const BATCH: usize = 32;
/// Of one note. The rest of it is still found by its words.
const MAX_PASSAGES: usize = 400;

/// The model, and the vectors as they were stored when it was opened.
pub struct Semantic {
    model: Model,
    /// By the position of the root in the store.
    shelves: Vec<VectorStore>,
}

impl Semantic {
    pub fn open(store: &Store) -> Result<Self> {
        Self::load(store, false)
    }

    fn load(store: &Store, is_for_many: bool) -> Result<Self> {
        let id = model::installed(&store.paths)?;
        let (model, shelves) = rayon::join(
            || Model::load(&store.paths, is_for_many),
            || store.roots.iter().map(|root| VectorStore::load(store, root, &id)).collect(),
        );
        Ok(Self { model: model?, shelves })
    }

    /// Each note's slot, and its vectors unless it has changed since they were made.
    fn current<'a>(&'a self, index: &'a Index) -> impl Iterator<Item = (usize, Option<&'a Embedded>)> {
        index.live().map(|(slot, root, document)| {
            let known = self.shelves.get(root).and_then(|shelf| shelf.notes.get(&document.path));
            (slot, known.filter(|known| Some(known.stamp) == document.stamp))
        })
    }

    /// For each slot, the cosine of the query with its best passage, blended with that of the whole note.
    pub(super) fn likeness(&self, index: &Index, query: &str, whole_note: f64) -> Result<Vec<Option<f64>>> {
        let (query, mut likeness) = (Vector::of(0, &self.model.embed(query)?), vec![None; index.slots]);
        for (slot, note) in self.current(index) {
            likeness[slot] = note.map(|note| {
                let best = note.passages.iter().map(|passage| passage.cosine(&query)).fold(0.0, f64::max);
                best * (1.0 - whole_note) + note.whole.cosine(&query) * whole_note
            });
        }
        Ok(likeness)
    }

    /// What to tell the person, if some notes are not embedded.
    pub fn gap(&self, index: &Index) -> Option<String> {
        let waiting = self.current(index).filter(|(_, note)| note.is_none()).count();
        (waiting > 0).then(|| format!("Found by words alone, until you run `brain embed`: {}.", count(waiting, "note")))
    }
}

#[derive(Debug, Default, Serialize)]
pub struct Embedding {
    pub notes: usize,
    /// The notes that were new or had changed, and the passages of theirs that the model had to read.
    pub embedded: usize,
    pub passages: usize,
}

/// What is embedded of a note. Its description stands first, as a passage of its own.
fn texts(note: &Note) -> Vec<String> {
    let declared = ["title", "description"]
        .into_iter()
        .filter_map(|key| note.frontmatter.text(key))
        .collect::<Vec<_>>()
        .join(". ");
    let body = passages::split(note).into_iter().take(MAX_PASSAGES).map(|span| note.text()[span].to_owned());
    [declared].into_iter().chain(body).filter(|text| text.contains(char::is_alphanumeric)).collect()
}

/// Embeds the passages that are new, and drops the vectors of what is gone.
pub fn embed(store: &Store, progress: Progress) -> Result<Embedding> {
    let busy = |error: Error| {
        if error.code == Code::Locked {
            Error::new(Code::Locked, "another `embed` is running", "Wait for it to finish.")
        } else {
            error
        }
    };
    let _lock = Lock::named(&store.paths, "embed.lock", Duration::from_millis(100)).map_err(busy)?;
    let (mut semantic, index) = (Semantic::load(store, true)?, Index::open(store, &|_, _| {})?);
    let waiting: Vec<_> = semantic.current(&index).filter(|(_, note)| note.is_none()).map(|(slot, _)| slot).collect();
    let mut report = Embedding { notes: index.notes, ..Embedding::default() };
    let stored = semantic
        .shelves
        .iter()
        .filter(|_| !waiting.is_empty())
        .flat_map(|shelf| shelf.notes.values())
        .flat_map(|note| &note.passages);
    let known: HashMap<u64, &Vector> = stored.map(|vector| (vector.key, vector)).collect();
    let embed_note = |slot: &usize| -> Result<Option<(usize, Embedded, usize)>> {
        let (part, document) = index.at(*slot);
        // A note that was written this very moment has no stamp to trust, and waits for the next run.
        let Some((stamp, note)) = document.stamp.zip(index.read(store, *slot)) else { return Ok(None) };
        let (mut passages, mut read) = (Vec::new(), 0);
        for (key, text) in texts(&note).into_iter().map(|text| (Hash::of(&text).number(), text)) {
            read += usize::from(!known.contains_key(&key));
            passages.push(match known.get(&key) {
                Some(vector) => (*vector).clone(),
                None => Vector::of(key, &semantic.model.embed(&text)?),
            });
        }
        Ok(Some((part.root, Embedded::new(document.path.clone(), stamp, passages), read)))
    };
    let mut fresh = Vec::new();
    for (number, batch) in waiting.chunks(BATCH).enumerate() {
        progress(number * BATCH, waiting.len());
        let done: Vec<_> =
            batch.par_iter().map(embed_note).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
        for (at, shelf) in semantic.shelves.iter().enumerate() {
            shelf.add(&done.iter().filter(|(root, ..)| *root == at).map(|(_, note, _)| note).collect::<Vec<_>>())?;
        }
        fresh.extend(done);
    }
    for (root, note, read) in fresh {
        (report.embedded, report.passages) = (report.embedded + 1, report.passages + read);
        semantic.shelves[root].notes.insert(note.path.clone(), note);
    }
    for (at, shelf) in semantic.shelves.iter_mut().enumerate().filter(|(at, _)| store.roots[*at].is_online()) {
        let live: BTreeSet<_> =
            index.live().filter(|(_, root, _)| *root == at).map(|(.., document)| document.path.as_str()).collect();
        shelf.compact(|path| live.contains(path))?;
    }
    Ok(report)
}

pub(super) fn forget(store: &Store, notes: &[NoteId]) -> Result<()> {
    let model = model::installed(&store.paths).unwrap_or_default();
    let mut roots = store.roots.iter().filter(|root| notes.iter().any(|note| note.root == root.id));
    roots.try_for_each(|root| VectorStore::load(store, root, &model).compact(|path| !notes.contains(&root.note(path))))
}
