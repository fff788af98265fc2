//! An index in memory, for the notes that the stored indexes lack and for the drafts of a proposal.

use tantivy::{SegmentReader, TantivyDocument, directory::RamDirectory};

use super::{
    postings::{LiveSegment, SegmentTerms},
    schema,
};
use crate::search::document::Document;

/// This only sizes the writer's first hash table, which grows.
const FIRST_TABLE_BYTES: usize = 200_000;

/// `None` if there are no documents.
pub fn build(analysed: impl Iterator<Item = (Document, TantivyDocument)>) -> tantivy::Result<Option<LiveSegment>> {
    let mut analysed = analysed.peekable();
    if analysed.peek().is_none() {
        return Ok(None);
    }
    // Unlike the usual writer, this one starts no threads and keeps the documents in order.
    let mut writer = schema::index_builder().single_segment_index_writer(RamDirectory::create(), FIRST_TABLE_BYTES)?;
    let mut documents = Vec::new();
    for (doc, (document, indexed)) in (0..).zip(analysed) {
        writer.add_document(indexed)?;
        documents.push((doc, document));
    }
    let Some(segment) = writer.finalize()?.searchable_segments()?.pop() else { return Ok(None) };
    Ok(Some(LiveSegment { terms: SegmentTerms::open(&SegmentReader::open(&segment)?)?, documents }))
}
