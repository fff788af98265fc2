//! One root's tantivy index in the cache. Readers take no lock, and a writer that cannot have the lock does not wait.

use std::{
    fs::{self, File, Permissions},
    os::unix::fs::PermissionsExt,
    path::PathBuf,
};

use foldhash::HashMap;
use rayon::prelude::*;
use tantivy::{
    DocId, IndexWriter, SegmentReader, TantivyError, Term,
    directory::MmapDirectory,
    error::DataCorruption,
    index::SegmentComponent,
    indexer::{IndexWriterOptions, LogMergePolicy, NoMergePolicy},
};

use super::{
    Opener,
    postings::{LiveSegment, SegmentTerms},
    schema::{self, FIELDS, NoteReader},
};
use crate::{
    search::{cache, document::Document},
    store::{Store, corpus::NoteFile},
    sys::{files, log::OrLog, panics},
    text::note::words::Analysers,
};

/// Fewer notes than this are not worth another thread, which makes another segment.
const NOTES_PER_THREAD: usize = 2_000;
const BYTES_PER_THREAD: usize = 48 << 20;
/// A segment is rewritten when this share of its documents is deleted.
const MOST_DELETED: f32 = 0.3;

pub struct StoredIndex {
    /// The position of its root in the store.
    root: usize,
    root_folder: PathBuf,
    folder: PathBuf,
}

impl StoredIndex {
    pub fn of(store: &Store, root: usize) -> Self {
        let root_folder = cache::root_folder(store, &store.roots[root]);
        Self { root, folder: cache::index_folder(&root_folder), root_folder }
    }

    /// An index that is missing or damaged has no segments.
    pub fn read(&self) -> Vec<LiveSegment> {
        if !self.folder.is_dir() {
            cache::remove_other_versions(&self.root_folder);
            return Vec::new();
        }
        let attempt = || guarded(|| verified_segments(self.root, &self.open()?));
        // A writer may delete a segment just after it was listed.
        attempt().or_else(attempt).unwrap_or_default()
    }

    fn open(&self) -> tantivy::Result<tantivy::Index> {
        let index = tantivy::Index::open(MmapDirectory::open(&self.folder)?)?;
        if index.schema() != FIELDS.schema {
            return Err(DataCorruption::comment_only("the schema is not ours").into());
        }
        Ok(index)
    }

    /// Brings the index up to date with the notes, unless another process is doing so.
    pub(super) fn update(&self, notes: &[NoteFile], reader: &NoteReader, opener: Opener) -> tantivy::Result<()> {
        files::create_private_dir(&self.root_folder)?;
        // Tantivy's own lock is in the index's folder, which is deleted when it is damaged.
        let lock = File::open(&self.root_folder)?;
        if lock.try_lock().is_err() {
            tracing::debug!("another process is writing the index");
            return Ok(());
        }
        let (index, indexed) = match guarded(|| self.open_for_writing()) {
            Some(opened) => opened,
            None => (self.create()?, Vec::new()),
        };
        let changes = Freshness::of(indexed, notes);
        let added: Vec<_> = changes.unindexed.iter().filter(|note| reader.is_settled(note)).collect();
        tracing::debug!(added = added.len(), deleted = changes.outdated.len(), "writing the index");

        let mut writer = new_writer(&index, added.len(), opener)?;
        for path in &changes.outdated {
            writer.delete_term(Term::from_field_bytes(FIELDS.path, path.as_bytes()));
        }
        let share = added.len().div_ceil(rayon::current_num_threads()).max(250);
        added.par_chunks(share).try_for_each(|notes| -> tantivy::Result<()> {
            let mut analysers = Analysers::default();
            for note in notes {
                if let Some((document, indexed)) = reader.read(self.root, note, &mut analysers)
                    && schema::fits_its_field(&document)
                {
                    writer.add_document(indexed)?;
                }
            }
            Ok(())
        })?;
        writer.commit()?;
        writer.wait_merging_threads()?;
        // The folder is private already, but a copy of the files should be too.
        for name in files::all_names_in(&self.folder) {
            fs::set_permissions(self.folder.join(name), Permissions::from_mode(0o600))?;
        }
        Ok(())
    }

    /// Checks every file, since a merge would give damaged bytes a good checksum.
    fn open_for_writing(&self) -> tantivy::Result<(tantivy::Index, Vec<LiveSegment>)> {
        let index = self.open()?;
        if let Some(file) = index.validate_checksum()?.into_iter().next() {
            return Err(wrong_checksum(file));
        }
        let indexed = verified_segments(self.root, &index)?;
        Ok((index, indexed))
    }

    fn create(&self) -> tantivy::Result<tantivy::Index> {
        files::optional(fs::remove_dir_all(&self.folder))?;
        files::create_private_dir(&self.folder)?;
        schema::index_builder().create_in_dir(&self.folder)
    }
}

fn new_writer(index: &tantivy::Index, notes: usize, opener: Opener) -> tantivy::Result<IndexWriter> {
    let options = IndexWriterOptions::builder()
        .num_worker_threads((notes / NOTES_PER_THREAD).clamp(1, rayon::current_num_threads()))
        .memory_budget_per_thread(BYTES_PER_THREAD)
        .num_merge_threads(1)
        .build();
    let writer = index.writer_with_options(options)?;
    // Each segment costs every process time to open, so small ones are merged early. A hook has no time for that.
    let mut policy = LogMergePolicy::default();
    policy.set_min_num_segments(4);
    policy.set_min_layer_size(1_000);
    policy.set_del_docs_ratio_before_merge(MOST_DELETED);
    writer.set_merge_policy(if opener == Opener::Hook { Box::new(NoMergePolicy) } else { Box::new(policy) });
    Ok(writer)
}

/// Opens the segments, after checking the files that ranking reads.
fn verified_segments(root: usize, index: &tantivy::Index) -> tantivy::Result<Vec<LiveSegment>> {
    let mut segments = Vec::new();
    for segment in index.searchable_segments()? {
        let mut components = vec![SegmentComponent::Terms, SegmentComponent::Postings, SegmentComponent::FastFields];
        if segment.meta().has_deletes() {
            components.push(SegmentComponent::Delete);
        }
        for component in components {
            let file = segment.relative_path(component);
            if !index.directory().validate_checksum(&file)? {
                return Err(wrong_checksum(file));
            }
        }
        segments.push(read_segment(root, &SegmentReader::open(&segment)?)?);
    }
    Ok(segments)
}

fn wrong_checksum(file: PathBuf) -> TantivyError {
    DataCorruption::new(file, "the checksum is wrong".into()).into()
}

/// Tantivy trusts its files, and damage to one can make it panic as well as fail.
fn guarded<T>(read: impl FnOnce() -> tantivy::Result<T>) -> Option<T> {
    panics::contain(read).or_log("use the stored index")?.or_log("use the stored index")
}

/// How a stored index differs from the files. A document counts only while its file's stamp matches.
pub struct Freshness {
    pub current: Vec<LiveSegment>,
    /// The notes that are new, or have changed.
    pub unindexed: Vec<NoteFile>,
    /// The paths of the documents whose notes have changed, or are gone.
    pub outdated: Vec<String>,
}

impl Freshness {
    /// `indexed` is all that the root's index holds, and `notes` is all that the root does.
    pub fn of(mut indexed: Vec<LiveSegment>, notes: &[NoteFile]) -> Self {
        let mut unindexed: HashMap<&str, _> = notes.iter().map(|note| (note.path.as_str(), note)).collect();
        let mut outdated = Vec::new();
        for segment in &mut indexed {
            segment.documents.retain(|(_, Document { path, stamp, .. })| {
                let note = unindexed.remove(path.as_str());
                let is_current = note.is_some_and(|note| Some(note.stamp) == *stamp);
                if !is_current {
                    unindexed.extend(note.map(|note| (note.path.as_str(), note)));
                    outdated.push(path.clone());
                }
                is_current
            });
        }
        let mut unindexed: Vec<_> = unindexed.into_values().cloned().collect();
        unindexed.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        Self { current: indexed, unindexed, outdated }
    }
}

/// A segment with each document that is not deleted. `root` is the position of their root in the store.
fn read_segment(root: usize, segment: &SegmentReader) -> tantivy::Result<LiveSegment> {
    let damaged = || DataCorruption::comment_only("a document cannot be read");
    let column = segment.fast_fields().bytes(schema::DOCUMENT)?.ok_or_else(damaged)?;
    // The count comes from the index's list of segments, which has no checksum.
    if column.num_rows() != segment.max_doc() {
        return Err(damaged().into());
    }
    // One pass over the distinct values is far quicker than a lookup for each document.
    let (mut stream, mut values) = (column.dictionary().stream()?, Vec::with_capacity(column.num_terms()));
    while stream.advance() {
        values.push(postcard::from_bytes::<Document>(stream.key()).ok());
    }
    let read = |doc: DocId| {
        let document = values.get_mut(column.ords().first(doc)? as usize)?.take()?;
        Some((doc, Document { root, ..document }))
    };
    let documents = segment.doc_ids_alive().map(read).collect::<Option<_>>().ok_or_else(damaged)?;
    Ok(LiveSegment { terms: SegmentTerms::open(segment)?, documents })
}
