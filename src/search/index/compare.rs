//! Compares a stored index with the files. A document counts only while its file's stamp matches.

use foldhash::HashMap;
use tantivy::{DocId, SegmentReader, error::DataCorruption};

use super::{
    postings::{LiveSegment, SegmentTerms},
    schema,
};
use crate::{search::document::Document, store::corpus::NoteFile};

#[derive(Default)]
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
pub fn read_segment(root: usize, segment: &SegmentReader) -> tantivy::Result<LiveSegment> {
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
