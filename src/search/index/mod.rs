//! The index, which is true to the files whenever it is opened.
//!
//! Each root has a tantivy index in the cache ([`stored`]). Opening walks the root and compares the two: documents
//! of changed or deleted notes are passed over, and the notes that are missing are indexed in memory. Once enough
//! has changed, it is committed first. Statistics come from live notes alone, so an updated index scores exactly like
//! a fresh one. A cache that is busy, damaged or read-only only leaves more to do in memory.

use crate::sys::parallel::{self, InParallel};

mod postings;
mod schema;
mod stored;
#[cfg(test)]
mod tests;

use std::{collections::BTreeMap, sync::OnceLock};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use tantivy::{DocId, SegmentReader, TantivyError, directory::RamDirectory};

use self::{
    postings::{LiveSegment, SegmentTerms},
    schema::NoteReader,
    stored::{Freshness, StoredIndex},
};
use super::{
    Progress,
    document::{self, Document},
    indexes,
    ranking::{Field, PerField},
};
use crate::{
    store::{
        Store,
        corpus::{self, NoteFile},
    },
    sys::{
        error::{Code, Error, Result},
        files,
        log::{Loggable, OrLog},
    },
    text::note::{Note, NoteId, language::Language, words::Analysers},
};

/// Up to this many changes, or this much changed text, indexing again in memory is cheaper than a commit.
const COMMIT_AFTER_NOTES: usize = 16;
const COMMIT_AFTER_BYTES: u64 = 32 << 10;
/// The most notes that a hook reads.
const HOOK_LIMIT: usize = 3_000;
const NOTES_PER_MEMORY_SEGMENT: usize = 2_500;
/// This only sizes the first hash table of a segment in memory, which grows.
const FIRST_TABLE_BYTES: usize = 200_000;

/// Who opens the index, which decides how much work it may do.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Opener {
    Command,
    Hook,
    Worker,
}

/// The open roots' notes as they were when it was opened. A slot is a note's position in `documents`.
#[derive(Default)]
pub struct Index {
    pub(super) documents: Vec<Document>,
    /// For each slot, its segment and its number there.
    addresses: Vec<(usize, DocId)>,
    segments: Vec<Segment>,
    /// Each field's mean length, over the notes that have it.
    pub(super) mean_lengths: PerField<f64>,
    pub(super) notes_per_language: [usize; Language::COUNT],
    /// From the slot of each replaced note to that of the last of its successors.
    pub(super) successors: BTreeMap<usize, usize>,
    /// The notes that stand in for their files.
    drafts: HashMap<NoteId, Note>,
    /// By root and path, once a pointer has to be followed.
    slots: OnceLock<HashMap<(usize, String), usize>>,
}

struct Segment {
    terms: SegmentTerms,
    /// For each of its documents, the slot, unless it is outdated.
    slots: Vec<Option<u32>>,
}

/// One root's notes, and how its stored index differs from them.
struct RootState {
    stored: StoredIndex,
    notes: Vec<NoteFile>,
    freshness: Freshness,
}

impl RootState {
    fn read(store: &Store, root: usize) -> Self {
        let stored = StoredIndex::of(store, root);
        let (walk, segments) = parallel::join(|| corpus::walk(&store.roots[root]), || stored.read());
        let notes = walk.notes;
        Self { freshness: Freshness::of(segments, &notes), stored, notes }
    }

    fn changes(&self) -> usize {
        self.freshness.unindexed.len().max(self.freshness.outdated.len())
    }

    fn commit(&mut self, reader: &NoteReader, opener: Opener) {
        self.stored.update(&self.notes, reader, opener).or_log("write the index");
        self.freshness = Freshness::of(self.stored.read(), &self.notes);
    }
}

impl Index {
    pub fn open(store: &Store, progress: Progress) -> Result<Self> {
        Self::open_as(Opener::Command, store, progress)
    }

    /// For a hook: the index, if bringing it up to date is little work.
    pub fn open_quickly(store: &Store) -> Result<Self> {
        Self::open_as(Opener::Hook, store, &|_, _| {})
    }

    /// For the worker: commits every change, however small.
    pub fn commit_all(store: &Store) -> Result<()> {
        Self::open_as(Opener::Worker, store, &|_, _| {}).map(drop)
    }

    fn open_as(opener: Opener, store: &Store, progress: Progress) -> Result<Self> {
        let mut roots: Vec<_> = (0..store.roots.len()).par_map(|root| RootState::read(store, root));
        let unindexed = || roots.iter().flat_map(|root| &root.freshness.unindexed);
        let unindexed_notes = unindexed().count();
        let unindexed_bytes: u64 = unindexed().map(|note| note.stamp.size).sum();
        let changes: usize = roots.iter().map(RootState::changes).sum();
        tracing::debug!(roots = roots.len(), unindexed_notes, changes, "compared the index with the notes");
        if opener == Opener::Hook && unindexed_notes > HOOK_LIMIT {
            return Err(Error::new(Code::Timeout, "many notes are not indexed yet", "The worker will index them."));
        }

        let reader = NoteReader::new(store, unindexed_notes, progress);
        if opener == Opener::Worker || changes > COMMIT_AFTER_NOTES || unindexed_bytes > COMMIT_AFTER_BYTES {
            roots.iter_mut().filter(|root| root.changes() > 0).par_for_each(|root| root.commit(&reader, opener));
        }

        let mut segments = Vec::new();
        let mut remaining = Vec::new();
        for (number, root) in roots.into_iter().enumerate() {
            segments.extend(root.freshness.current);
            remaining.extend(root.freshness.unindexed.into_iter().map(|note| (number, note)));
        }
        let in_memory = remaining.par_chunks(NOTES_PER_MEMORY_SEGMENT).map(|notes| {
            let mut analysers = Analysers::default();
            segment_in_memory(notes.iter().filter_map(|(root, note)| reader.read(*root, note, &mut analysers)))
        });
        segments.extend(in_memory.collect::<tantivy::Result<Vec<_>>>().map_err(cannot_index)?.into_iter().flatten());
        Ok(Self::of_segments(store, segments))
    }

    /// The index as it would be with these notes written, or deleted. Nothing is stored.
    pub(super) fn with_drafts(&self, store: &Store, drafts: HashMap<NoteId, Option<Note>>) -> Result<Self> {
        let mut replaced = HashSet::default();
        let mut analysed = Vec::new();
        let mut analysers = Analysers::default();
        for (id, draft) in &drafts {
            let Some(root) = store.roots.iter().position(|root| root.id == id.root) else { continue };
            replaced.insert((root, id.path.as_str()));
            if let Some(note) = draft
                && corpus::exclusion(&store.roots[root], &id.path).is_none()
            {
                analysed.push(schema::analyse(document::describe(root, &id.path, note, None), &mut analysers));
            }
        }
        let emptied = |segment: &Segment| LiveSegment { terms: segment.terms.clone(), documents: Vec::new() };
        let mut segments: Vec<_> = self.segments.iter().map(emptied).collect();
        for (document, (segment, doc)) in self.documents.iter().zip(&self.addresses) {
            if !replaced.contains(&(document.root, document.path.as_str())) {
                segments[*segment].documents.push((*doc, document.clone()));
            }
        }
        segments.extend(segment_in_memory(analysed.into_iter()).map_err(cannot_index)?);
        let drafts = drafts.into_iter().filter_map(|(id, note)| Some((id, note?))).collect();
        Ok(Self { drafts, ..Self::of_segments(store, segments) })
    }

    fn of_segments(store: &Store, segments: Vec<LiveSegment>) -> Self {
        let mut index = Self::default();
        index.documents.reserve(segments.iter().map(|segment| segment.documents.len()).sum());
        for (number, segment) in segments.into_iter().enumerate() {
            let mut slots = vec![None; segment.terms.size];
            for (doc, document) in segment.documents {
                slots[doc as usize] = Some(index.documents.len() as u32);
                index.addresses.push((number, doc));
                index.documents.push(document);
            }
            index.segments.push(Segment { terms: segment.terms, slots });
        }
        let mut words = PerField::<u64>::default();
        let mut notes_with_field = PerField::<u32>::default();
        for document in &index.documents {
            index.notes_per_language[document.language.number()] += 1;
            for (field, length) in document.lengths.into_iter().enumerate() {
                words[field] += u64::from(length);
                notes_with_field[field] += u32::from(length > 0);
            }
        }
        index.mean_lengths =
            std::array::from_fn(|field| words[field].max(1) as f64 / f64::from(notes_with_field[field].max(1)));
        index.successors = document::successors(store, &index.documents);
        index
    }

    pub(super) fn note_count(&self) -> usize {
        self.documents.len()
    }

    /// The slot of each note that has a term, with its document, and the frequency in each field.
    pub(super) fn postings<'a>(&'a self, term: &'a str) -> impl Iterator<Item = (usize, &'a Document, PerField<u32>)> {
        self.segments.iter().flat_map(move |segment| {
            segment.terms.postings(term).filter_map(|(doc, frequencies)| {
                let slot = (*segment.slots.get(doc as usize)?)? as usize;
                Some((slot, &self.documents[slot], frequencies))
            })
        })
    }

    /// How often one note has a term, in each field.
    pub(super) fn frequencies(&self, slot: usize, term: &str) -> PerField<u32> {
        let (segment, doc) = self.addresses[slot];
        self.segments[segment].terms.frequencies(term, doc)
    }

    /// Some of these may be in outdated documents only.
    pub(super) fn terms_starting(&self, prefix: &str) -> HashSet<String> {
        let mut terms = HashSet::default();
        for segment in &self.segments {
            segment.terms.visit_terms_starting(prefix, &Field::ALL, &mut |term| {
                if !terms.contains(term) {
                    terms.insert(term.to_owned());
                }
            });
        }
        terms
    }

    /// The slots of the notes whose pointer in an index has the word.
    pub(super) fn pointed_at_with(&self, word: &str) -> Vec<usize> {
        let (prefix, mut found) = (indexes::term(word, ""), Vec::new());
        for segment in &self.segments {
            segment.terms.visit_terms_starting(&prefix, &[Field::Tags], &mut |term| {
                for index in segment.terms.postings(term).filter_map(|(doc, _)| *segment.slots.get(doc as usize)?) {
                    found.push(self.follow(index as usize, &term[prefix.len()..]));
                }
            });
        }
        found
    }

    /// The slot that a pointer of an index counts for. If it leads nowhere, that is the index itself.
    pub(super) fn follow(&self, index: usize, target: &str) -> usize {
        let all = || self.documents.iter().map(|document| (document.root, document.path.clone())).zip(0..).collect();
        self.slots.get_or_init(all).get(&(self.documents[index].root, target.to_owned())).copied().unwrap_or(index)
    }

    /// The note's text, if it can still be read.
    pub(super) fn read(&self, store: &Store, slot: usize) -> Option<Note> {
        if let Some(draft) = self.drafts.get(&self.note(store, slot)) {
            return Some(draft.clone());
        }
        let document = &self.documents[slot];
        let file = store.roots[document.root].dir.join(&document.path);
        files::read(&file, files::MAX_NOTE).or_log("read a matching note").map(Note::parse)
    }

    pub(super) fn note(&self, store: &Store, slot: usize) -> NoteId {
        self.documents[slot].id(store)
    }
}

/// For the notes that the stored indexes lack, and for the drafts of a proposal. `None` if there are none.
fn segment_in_memory(analysed: impl Iterator<Item = schema::Analysed>) -> tantivy::Result<Option<LiveSegment>> {
    // Unlike the usual writer, this one starts no threads and keeps the documents in order.
    let mut writer = schema::index_builder().single_segment_index_writer(RamDirectory::create(), FIRST_TABLE_BYTES)?;
    let mut documents = Vec::new();
    for (doc, (document, indexed)) in (0..).zip(analysed) {
        writer.add_document(indexed)?;
        documents.push((doc, document));
    }
    if documents.is_empty() {
        return Ok(None);
    }
    let Some(segment) = writer.finalize()?.searchable_segments()?.pop() else { return Ok(None) };
    Ok(Some(LiveSegment { terms: SegmentTerms::open(&SegmentReader::open(&segment)?)?, documents }))
}

fn cannot_index(cause: TantivyError) -> Error {
    Error::new(Code::Io, format!("cannot index the notes in memory: {cause}"), "Try again.").with_source(cause)
}

impl Loggable for TantivyError {
    fn kind_for_log(&self) -> String {
        match self {
            Self::IoError(cause) => cause.kind_for_log(),
            Self::DataCorruption(_) | Self::SchemaError(_) => "damaged index".into(),
            Self::OpenDirectoryError(_) | Self::OpenReadError(_) => "missing or unreadable file".into(),
            Self::OpenWriteError(_) | Self::LockFailure(..) => "unwritable file".into(),
            _ => "tantivy".into(),
        }
    }
}
