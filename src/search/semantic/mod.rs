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
        parallel::{self, InParallel},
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
    vectors: Vec<VectorStore>,
}

impl Semantic {
    pub fn open(store: &Store) -> Result<Self> {
        Self::load(store, Workload::OneText)
    }

    fn load(store: &Store, workload: Workload) -> Result<Self> {
        let id = model::installed(&store.paths)?;
        let (model, vectors) = parallel::join(
            || Model::load(&store.paths, workload),
            || store.roots.iter().map(|root| VectorStore::load(store, root, &id)).collect(),
        );
        Ok(Self { model: model?, vectors })
    }

    /// Each note's slot, and its vectors unless it has changed since they were made.
    fn current<'a>(&'a self, index: &'a Index) -> impl Iterator<Item = (usize, Option<&'a Embedded>)> {
        index.documents.iter().enumerate().map(|(slot, document)| {
            let known = self.vectors.get(document.root).and_then(|stored| stored.notes.get(&document.path));
            (slot, known.filter(|known| Some(known.stamp) == document.stamp))
        })
    }

    /// For each slot, the cosine of the query with its best passage, blended with that of the whole note.
    pub(super) fn likeness(&self, index: &Index, query: &str, whole_note: f64) -> Result<Vec<Option<f64>>> {
        let query = Vector::of(0, &self.model.embed(query)?);
        let likeness = |note: &Embedded| {
            let best = note.passages.iter().map(|passage| passage.cosine(&query)).fold(0.0, f64::max);
            best * (1.0 - whole_note) + note.whole.cosine(&query) * whole_note
        };
        Ok(self.current(index).map(|(_, note)| note.map(likeness)).collect())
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
    let declared = ["title", "description"].into_iter().filter_map(|key| note.frontmatter.text(key)).join(". ");
    let body = passages::split(note).into_iter().take(MAX_PASSAGES).map(|span| note.text()[span].to_owned());
    [declared].into_iter().chain(body).filter(|text| text.contains(char::is_alphanumeric)).collect()
}

/// Embeds the passages that are new, and drops the vectors of what is gone.
pub fn embed(store: &Store, progress: Progress) -> Result<Embedding> {
    let _lock = Lock::for_work(&store.paths, "embed.lock", "`embed`")?;
    let (mut semantic, index) = (Semantic::load(store, Workload::ManyTexts)?, Index::open(store, &|_, _| {})?);
    let waiting: Vec<_> = semantic.current(&index).filter(|(_, note)| note.is_none()).map(|(slot, _)| slot).collect();
    let mut report = Embedding { notes: index.note_count(), ..Embedding::default() };
    let passages = semantic.vectors.iter().flat_map(|stored| stored.notes.values()).flat_map(|note| &note.passages);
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
                None => Vector::of(key, &semantic.model.embed(&text)?),
            });
        }
        Ok(Some((document.root, Embedded::new(document.path.clone(), stamp, passages), read)))
    };
    let mut fresh = Vec::new();
    for (number, batch) in waiting.chunks(BATCH).enumerate() {
        progress(number * BATCH, waiting.len());
        let done: Vec<_> =
            batch.iter().par_map(embed_note).into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
        for (at, stored) in semantic.vectors.iter().enumerate() {
            stored.add(&done.iter().filter(|(root, ..)| *root == at).map(|(_, note, _)| note).collect::<Vec<_>>())?;
        }
        fresh.extend(done);
    }
    for (root, note, read) in fresh {
        report.embedded += 1;
        report.passages += read;
        semantic.vectors[root].notes.insert(note.path.clone(), note);
    }
    for (at, stored) in semantic.vectors.iter_mut().enumerate().filter(|(at, _)| store.roots[*at].is_online()) {
        let own = index.documents.iter().filter(|document| document.root == at);
        let live: BTreeSet<_> = own.map(|document| document.path.as_str()).collect();
        stored.compact(|path| live.contains(path))?;
    }
    Ok(report)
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
