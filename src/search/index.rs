//! Keeps the segments true to the files. There is no manifest: a document counts only while its file's stamp matches.

use std::{
    fs,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::SystemTime,
};

use foldhash::HashMap;
use rayon::prelude::*;

use super::{
    document,
    document::Document,
    ranking::PerField,
    segment::{Builder, Segment},
    succession::Succession,
};
use crate::{
    store::{Root, Store, corpus, corpus::Listed},
    sys::{
        error::{Code, Error, IoContext, Result},
        files,
        files::Durability,
        hash::Hash,
    },
    text::note::{Note, NoteId, is_index, language::Language},
};

/// Changes whenever a segment would come out differently for the same notes.
const FORMAT: &str = concat!("2-", env!("CARGO_PKG_VERSION"));
/// Notes in a segment. Segments of half this size or more are rebuilt only when mostly dead.
const SEGMENT_SIZE: usize = 5_000;

/// The folder of embeddings, beside that of the segments.
pub(super) const VECTORS: &str = "vectors";
const QUICK_WORK: usize = 3_000;

/// Told how many of how many notes are indexed.
pub type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

#[derive(Clone)]
pub(super) struct Part {
    /// The position of its root in the store.
    pub root: usize,
    pub file: PathBuf,
    pub segment: Arc<Segment>,
    pub live: Vec<bool>,
    /// The slot of its first document. Slots number the documents of all parts in a row.
    pub first: usize,
}

impl Part {
    fn whole(root: usize, file: PathBuf, segment: Segment) -> Self {
        Self { root, file, live: vec![true; segment.documents.len()], segment: Arc::new(segment), first: 0 }
    }
}

/// The open roots' notes as they were at the last refresh.
#[derive(Default)]
pub struct Index {
    pub(super) parts: Vec<Part>,
    pub(super) slots: usize,
    pub(super) notes: usize,
    /// Each field's mean length, over the notes that have it.
    pub(super) mean_lengths: PerField<f64>,
    /// How many notes are in each language.
    pub(super) speakers: [usize; Language::COUNT],
    /// The notes that stand in for their files.
    drafts: HashMap<NoteId, Note>,
    pub(super) succession: Succession,
    /// The most notes that a refresh may read.
    most_work: Option<usize>,
}

impl Index {
    pub fn open(store: &Store, progress: Progress) -> Result<Self> {
        Self::default().refresh(store, progress)
    }

    /// For a hook: the index, if bringing it up to date is little work.
    pub fn open_quickly(store: &Store) -> Result<Self> {
        Self { most_work: Some(QUICK_WORK), ..Self::default() }.refresh(store, &|_, _| {})
    }

    /// The index as the files are now, reusing this one's segments.
    pub fn refresh(&self, store: &Store, progress: Progress) -> Result<Self> {
        let counts = Counts { done: AtomicUsize::new(0), total: AtomicUsize::new(0), progress };
        let by_root = store.roots.par_iter().enumerate().map(|(at, root)| self.refresh_root(store, at, root, &counts));
        let parts = by_root.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
        Ok(Self::of_parts(store, parts))
    }

    /// The index as it would be with these notes written, or deleted. Nothing is stored.
    pub(super) fn with_drafts(&self, store: &Store, drafts: HashMap<NoteId, Option<Note>>) -> Self {
        let mut parts = self.parts.clone();
        for (at, root) in store.roots.iter().enumerate() {
            let own: HashMap<_, _> =
                drafts.iter().filter(|(id, _)| id.root == root.id).map(|(id, note)| (id.path.as_str(), note)).collect();
            for part in parts.iter_mut().filter(|part| part.root == at) {
                part.live
                    .iter_mut()
                    .zip(&part.segment.documents)
                    .for_each(|(live, document)| *live &= !own.contains_key(&*document.path));
            }
            let mut builder = Builder::default();
            for (path, note) in
                own.into_iter().filter(|(path, _)| !is_index(path) && corpus::exclusion(root, path).is_none())
            {
                note.iter().for_each(|note| builder.add(document::describe(path, note, None)));
            }
            parts.extend(builder.finish().map(|segment| Part::whole(at, PathBuf::new(), segment)));
        }
        Self {
            drafts: drafts.into_iter().filter_map(|(id, note)| Some((id, note?))).collect(),
            ..Self::of_parts(store, parts)
        }
    }

    fn of_parts(store: &Store, parts: Vec<Part>) -> Self {
        let mut index = Self { parts, ..Self::default() };
        for part in &mut index.parts {
            part.first = index.slots;
            index.slots += part.live.len();
        }
        let (mut words, mut having, mut speakers) =
            (PerField::<u64>::default(), PerField::<u32>::default(), [0; Language::COUNT]);
        for (_, _, document) in index.live() {
            speakers[document.language.number()] += 1;
            for (field, length) in document.lengths.into_iter().enumerate() {
                words[field] += u64::from(length);
                having[field] += u32::from(length > 0);
            }
        }
        (index.notes, index.speakers) = (speakers.iter().sum(), speakers);
        index.mean_lengths = std::array::from_fn(|field| words[field].max(1) as f64 / f64::from(having[field].max(1)));
        index.succession = Succession::of(store, &index);
        index
    }

    fn refresh_root(&self, store: &Store, at: usize, root: &Root, counts: &Counts) -> Result<Vec<Part>> {
        let dir = cache_dir(store, root).join(FORMAT);
        let (walk, segments) = rayon::join(|| corpus::walk(root), || self.segments_in(&dir));
        if segments.is_empty() {
            // Another version's index would keep the words of old notes for ever.
            let others =
                files::names_in(&cache_dir(store, root)).into_iter().filter(|name| name != FORMAT && name != VECTORS);
            others.for_each(|name| drop(fs::remove_dir_all(dir.with_file_name(name))));
        }
        let mut waiting: HashMap<&str, &Listed> = walk.notes.iter().map(|note| (note.path.as_str(), note)).collect();
        let mut parts: Vec<(Part, Vec<&Listed>)> = Vec::new();
        for (file, segment) in segments {
            let mut held = Vec::new();
            let claim = |document: &Document| {
                let is_live =
                    waiting.get(document.path.as_str()).is_some_and(|note| Some(note.stamp) == document.stamp);
                held.extend(is_live.then(|| waiting.remove(document.path.as_str())).flatten());
                is_live
            };
            let live = segment.documents.iter().map(claim).collect();
            parts.push((Part { root: at, file, segment, live, first: 0 }, held));
        }
        let mut todo: Vec<&Listed> = waiting.into_values().filter(|note| !is_index(&note.path)).collect();

        if self.most_work.is_some_and(|most| todo.len() > most) {
            return Err(Error::new(Code::Timeout, "many notes are not indexed yet", "The worker will index them."));
        }
        // Folding in each segment that is not much larger than what is being built keeps their number logarithmic.
        parts.sort_by_key(|(_, held)| held.len());
        let mut obsolete = Vec::new();
        parts.retain_mut(|(part, held)| {
            let is_small = held.len() < SEGMENT_SIZE / 2 && held.len() <= todo.len();
            let is_folded = is_small || held.len() * 2 < part.live.len();
            if is_folded {
                todo.append(held);
                obsolete.push(part.file.clone());
            }
            !is_folded
        });
        let mut parts: Vec<Part> = parts.into_iter().map(|(part, _)| part).collect();
        if !todo.is_empty() {
            counts.total.fetch_add(todo.len(), Ordering::Relaxed);
            todo.sort_unstable_by_key(|note| &note.path);
            let size = todo.len().div_ceil(rayon::current_num_threads()).clamp(250, SEGMENT_SIZE);
            let built = todo.par_chunks(size).map(|notes| build(at, root, &dir, notes, counts));
            parts.par_extend(built.flatten());
        }
        obsolete.retain(|file| parts.iter().all(|part| part.file != *file));
        obsolete.iter().for_each(|file| drop(fs::remove_file(file)));
        Ok(parts)
    }

    /// The usable segments of a cache folder, largest first, so that of two copies of a note the small one dies.
    fn segments_in(&self, dir: &Path) -> Vec<(PathBuf, Arc<Segment>)> {
        let held = self.parts.iter().filter(|part| part.file.parent() == Some(dir));
        let mut segments: Vec<_> = held.map(|part| (part.file.clone(), part.segment.clone())).collect();
        let mut unread: Vec<_> = files::names_in(dir).into_iter().map(|name| dir.join(name)).collect();
        unread.retain(|file| segments.iter().all(|(held, _)| held != file));
        segments.par_extend(unread.into_par_iter().filter_map(|file| {
            let segment = Segment::open(files::read(&file, u64::from(u32::MAX)).ok()?);
            if segment.is_none() {
                drop(fs::remove_file(&file));
            }
            Some((file, Arc::new(segment?)))
        }));
        segments.sort_by(|a, b| b.1.documents.len().cmp(&a.1.documents.len()).then_with(|| a.0.cmp(&b.0)));
        segments
    }

    /// Each note's slot, root and document.
    pub(super) fn live(&self) -> impl Iterator<Item = (usize, usize, &Document)> {
        self.parts.iter().flat_map(|part| {
            let documents = part.segment.documents.iter().enumerate().filter(|(at, _)| part.live[*at]);
            documents.map(|(at, document)| (part.first + at, part.root, document))
        })
    }

    /// The slot of each note that has a term, with its document, and the frequency in each field.
    pub(super) fn postings<'a>(&'a self, term: &'a str) -> impl Iterator<Item = (usize, &'a Document, PerField<u32>)> {
        self.parts.iter().flat_map(move |part| {
            let live = part.segment.postings(term).filter(|(at, _)| part.live[*at]);
            live.map(|(at, frequencies)| (part.first + at, &part.segment.documents[at], frequencies))
        })
    }

    /// The note's text, if it can still be read.
    pub(super) fn read(&self, store: &Store, slot: usize) -> Option<Note> {
        let (part, document) = self.at(slot);
        let on_disk =
            || files::read(&store.roots[part.root].dir.join(&document.path), files::MAX_NOTE).ok().map(Note::parse);
        self.drafts.get(&self.note(store, slot)).cloned().or_else(on_disk)
    }

    pub(super) fn at(&self, slot: usize) -> (&Part, &Document) {
        let part = &self.parts[self.parts.partition_point(|part| part.first <= slot) - 1];
        (part, &part.segment.documents[slot - part.first])
    }

    pub(super) fn note(&self, store: &Store, slot: usize) -> NoteId {
        let (part, document) = self.at(slot);
        store.roots[part.root].note(&document.path)
    }
}

struct Counts<'a> {
    done: AtomicUsize,
    total: AtomicUsize,
    progress: Progress<'a>,
}

fn build(at: usize, root: &Root, dir: &Path, notes: &[&Listed], counts: &Counts) -> Option<Part> {
    // Taken before any file is read, and after all were stamped.
    let (read_at, mut builder) = (SystemTime::now(), Builder::default());
    for listed in notes {
        let done = counts.done.fetch_add(1, Ordering::Relaxed) + 1;
        if done.is_multiple_of(250) {
            (counts.progress)(done, counts.total.load(Ordering::Relaxed));
        }
        if let Ok(note) = files::read(&root.dir.join(&listed.path), files::MAX_NOTE).map(Note::parse) {
            builder.add(document::describe(&listed.path, &note, listed.stamp.settled(read_at)));
        }
    }
    let segment = builder.finish()?;
    let bytes = segment.bytes();
    let file = dir.join(Hash::of(&bytes[bytes.len().saturating_sub(1 << 16)..]).short(16));
    // A cache that cannot be written only makes the next query slower.
    drop(files::write_private(&file, bytes, Durability::Lazy));
    Some(Part::whole(at, file, segment))
}

/// Named by where the root is, so that it stays right even if the registry of ids is lost.
pub(super) fn cache_dir(store: &Store, root: &Root) -> PathBuf {
    let place = Hash::of(root.location().as_os_str().as_bytes()).short(16);
    store.paths.cache.join("recall").join(if root.kind.holds_instructions() { place + "-rules" } else { place })
}

/// Deletes every index, and the vectors of these notes. The other vectors took long to make, and stay.
pub fn forget(store: &Store, notes: &[NoteId]) -> Result<()> {
    for dir in files::grandchildren(&store.paths.cache.join("recall")).iter().filter(|dir| !dir.ends_with(VECTORS)) {
        files::optional(fs::remove_dir_all(dir)).during("delete", dir)?;
    }
    super::semantic::forget(store, notes)
}

/// Deletes the cache, where dead documents still hold the words of old versions.
pub fn clear_cache(paths: &crate::sys::paths::Paths) -> Result<()> {
    let dir = paths.cache.join("recall");
    files::optional(fs::remove_dir_all(&dir)).during("delete", &dir).map(drop)
}
