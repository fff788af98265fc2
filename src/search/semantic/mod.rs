//! Recall by meaning, for those who ask for it: a small model embeds each passage, and a query is compared with them.
//!
//! [`model`] puts the model in place and runs it, and [`vectors`] keeps what it made in the cache.

pub mod model;
mod vectors;

use std::collections::BTreeSet;

use foldhash::HashMap;
use itertools::Itertools;
use serde::Serialize;

use self::{
    model::{Model, Workload},
    vectors::{Embedded, Vector, VectorStore},
};
use super::{Index, Progress, passages};
use crate::{
    store::Store,
    sys::{
        display::count,
        error::Result,
        hash::Hash,
        log::OrLog,
        parallel::{self, InParallel},
        state::Lock,
    },
    text::note::{Note, NoteId},
};

/// Notes between two saves, which is the most that a kill can cost.
const BATCH: usize = 32;
/// So many changed notes are embedded while a query waits.
const MAX_AT_QUERY: usize = 32;
/// Of one note. The rest of it is still found by its words.
const MAX_PASSAGES: usize = 400;

/// The model, and the vectors as they were stored when it was opened.
pub struct Semantic {
    model: Model,
    /// By the position of the root in the store.
    vectors: Vec<VectorStore>,
}

impl Semantic {
    /// It first embeds the notes that changed, if they are few.
    pub fn open(store: &Store, index: &Index) -> Result<Self> {
        let mut semantic = Self::load(store, Workload::OneText)?;
        if semantic.can_catch_up(index) {
            lock(store).and_then(|lock| semantic.embed(&lock, store, index, &|_, _| {})).or_log("embed changed notes");
        }
        Ok(semantic)
    }

    /// Whether some notes are not embedded, and so few that a query can wait for them.
    pub fn can_catch_up(&self, index: &Index) -> bool {
        (1..=MAX_AT_QUERY).contains(&waiting(&self.vectors, index).len())
    }

    fn load(store: &Store, workload: Workload) -> Result<Self> {
        let id = model::installed(&store.paths)?;
        let (model, vectors) = parallel::join(
            || Model::load(&store.paths, workload),
            || store.roots.iter().map(|root| VectorStore::load(store, root, &id)).collect(),
        );
        Ok(Self { model: model?, vectors })
    }

    /// For each slot, the cosine of the query with its best passage, blended with that of the whole note.
    pub(super) fn likeness(&self, index: &Index, query: &str, whole_note: f64) -> Result<Vec<Option<f64>>> {
        let query = Vector::of(0, &self.model.embed(query)?);
        let likeness = |note: &Embedded| {
            let best = note.passages.iter().map(|passage| passage.cosine(&query)).fold(0.0, f64::max);
            best * (1.0 - whole_note) + note.whole.cosine(&query) * whole_note
        };
        Ok(current(&self.vectors, index).map(|note| note.map(likeness)).collect())
    }

    /// What to tell the person, if some notes are not embedded.
    pub fn gap(&self, index: &Index) -> Option<String> {
        let waiting = waiting(&self.vectors, index).len();
        (waiting > 0).then(|| format!("Found by words alone, until you run `brain embed`: {}.", count(waiting, "note")))
    }
}

/// By slot: the note's vectors, unless it has changed since they were made.
fn current<'a>(vectors: &'a [VectorStore], index: &'a Index) -> impl Iterator<Item = Option<&'a Embedded>> {
    index.documents.iter().map(|document| {
        let known = vectors.get(document.root).and_then(|stored| stored.notes.get(&document.path));
        known.filter(|known| Some(known.stamp) == document.stamp)
    })
}

/// The slots of the notes that have no vectors.
fn waiting(vectors: &[VectorStore], index: &Index) -> Vec<usize> {
    current(vectors, index).positions(|note| note.is_none()).collect()
}

fn lock(store: &Store) -> Result<Lock> {
    Lock::for_work(&store.paths, "embed.lock", "`embed`")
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
    let declared = ["title", "description"].into_iter().filter_map(|key| note.frontmatter.text(key)).join(". ");
    let body = passages::split(note).into_iter().take(MAX_PASSAGES).map(|span| note.text()[span].to_owned());
    [declared].into_iter().chain(body).filter(|text| text.contains(char::is_alphanumeric)).collect()
}

pub fn embed(store: &Store, progress: Progress) -> Result<Embedding> {
    let lock = lock(store)?;
    Semantic::load(store, Workload::ManyTexts)?.embed(&lock, store, &Index::open(store, &|_, _| {})?, progress)
}

/// For the worker. It never fetches the model, and loads it only if a note has changed.
pub fn embed_if_installed(store: &Store) -> Result<()> {
    let Ok(id) = model::installed(&store.paths) else { return Ok(()) };
    let vectors = Vec::from_iter(store.roots.iter().map(|root| VectorStore::load(store, root, &id)));
    if !waiting(&vectors, &Index::open(store, &|_, _| {})?).is_empty() {
        embed(store, &|_, _| {})?;
    }
    Ok(())
}

impl Semantic {
    /// Embeds the passages that are new, and drops the vectors of what is gone.
    fn embed(&mut self, _lock: &Lock, store: &Store, index: &Index, progress: Progress) -> Result<Embedding> {
        let waiting = waiting(&self.vectors, index);
        let mut report = Embedding { notes: index.note_count(), ..Embedding::default() };
        let passages = self.vectors.iter().flat_map(|stored| stored.notes.values()).flat_map(|note| &note.passages);
        let known: HashMap<u64, &Vector> = passages.map(|vector| (vector.key, vector)).collect();
        let embed_note = |slot: &usize| -> Result<Option<(usize, Embedded, usize)>> {
            let document = &index.documents[*slot];
            // A note that was written this very moment has no stamp to trust, and waits for the next run.
            let Some((stamp, note)) = document.stamp.zip(index.read(store, *slot)) else { return Ok(None) };
            let (mut passages, mut read) = (Vec::new(), 0);
            for (key, text) in texts(&note).into_iter().map(|text| (Hash::of(&text).number(), text)) {
                read += usize::from(!known.contains_key(&key));
                passages.push(match known.get(&key) {
                    Some(vector) => (*vector).clone(),
                    None => Vector::of(key, &self.model.embed(&text)?),
                });
            }
            Ok(Some((document.root, Embedded::new(document.path.clone(), stamp, passages), read)))
        };
        let mut fresh = Vec::new();
        for (number, batch) in waiting.chunks(BATCH).enumerate() {
            progress(number * BATCH, waiting.len());
            let done: Vec<_> = batch
                .iter()
                .par_map(embed_note)
                .into_iter()
                .collect::<Result<Vec<_>>>()?
                .into_iter()
                .flatten()
                .collect();
            for (at, stored) in self.vectors.iter().enumerate() {
                stored
                    .add(&done.iter().filter(|(root, ..)| *root == at).map(|(_, note, _)| note).collect::<Vec<_>>())?;
            }
            fresh.extend(done);
        }
        for (root, note, read) in fresh {
            report.embedded += 1;
            report.passages += read;
            self.vectors[root].notes.insert(note.path.clone(), note);
        }
        for (at, stored) in self.vectors.iter_mut().enumerate().filter(|(at, _)| store.roots[*at].is_online()) {
            let own = index.documents.iter().filter(|document| document.root == at);
            let live: BTreeSet<_> = own.map(|document| document.path.as_str()).collect();
            stored.compact(|path| live.contains(path))?;
        }
        Ok(report)
    }
}

pub(super) fn forget(store: &Store, notes: &[NoteId]) -> Result<()> {
    let model = model::installed(&store.paths).unwrap_or_default();
    for root in &store.roots {
        if notes.iter().any(|note| note.root == root.id) {
            VectorStore::load(store, root, &model).compact(|path| !notes.contains(&root.note(path)))?;
        }
    }
    Ok(())
}
