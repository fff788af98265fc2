//! Reads the raw postings of one tantivy segment, with a term's frequencies in all fields side by side.

use std::sync::Arc;

use tantivy::{
    DocId, DocSet, InvertedIndexReader, SegmentReader, TERMINATED,
    postings::{Postings, SegmentPostings},
    schema::IndexRecordOption,
};

use super::schema::FIELDS;
use crate::{
    search::{
        document::Document,
        ranking::{Field, PerField},
    },
    sys::log::OrLog,
};

#[derive(Clone)]
pub struct SegmentTerms {
    /// In the order of the fields.
    fields: Vec<Arc<InvertedIndexReader>>,
    /// How many documents the segment numbers, deleted ones included.
    pub size: usize,
}

impl SegmentTerms {
    pub fn open(reader: &SegmentReader) -> tantivy::Result<Self> {
        let fields = FIELDS.text.iter().map(|field| reader.inverted_index(*field)).collect::<tantivy::Result<_>>()?;
        Ok(Self { fields, size: reader.max_doc() as usize })
    }

    /// A cursor for each field that has the term, with the field's number.
    fn cursors(&self, term: &str) -> Vec<(usize, SegmentPostings)> {
        let cursor = |index: &InvertedIndexReader| {
            let info = index.terms().get(term).or_log("look up a term")??;
            index.read_postings_from_terminfo(&info, IndexRecordOption::WithFreqs).or_log("read postings")
        };
        self.fields.iter().enumerate().filter_map(|(field, index)| Some((field, cursor(index)?))).collect()
    }

    /// Each document that has the term, in order, and how often in each field.
    pub fn postings(&self, term: &str) -> impl Iterator<Item = (DocId, PerField<u32>)> + use<> {
        let mut cursors = self.cursors(term);
        std::iter::from_fn(move || {
            let next = cursors.iter().map(|(_, cursor)| cursor.doc()).min().filter(|doc| *doc != TERMINATED)?;
            let mut frequencies = PerField::default();
            for (field, cursor) in &mut cursors {
                if cursor.doc() == next {
                    frequencies[*field] = cursor.term_freq();
                    cursor.advance();
                }
            }
            Some((next, frequencies))
        })
    }

    pub fn frequencies(&self, term: &str, doc: DocId) -> PerField<u32> {
        let mut frequencies = PerField::default();
        for (field, mut cursor) in self.cursors(term) {
            if cursor.doc() <= doc && cursor.seek(doc) == doc {
                frequencies[field] = cursor.term_freq();
            }
        }
        frequencies
    }

    /// Visits a term once for each of these fields that has it.
    pub fn visit_terms_starting(&self, prefix: &str, fields: &[Field], visit: &mut impl FnMut(&str)) {
        for index in fields.iter().map(|field| &self.fields[*field as usize]) {
            let Some(mut terms) = index.terms().range().ge(prefix).into_stream().or_log("list terms") else { continue };
            while terms.advance() && terms.key().starts_with(prefix.as_bytes()) {
                if let Ok(term) = str::from_utf8(terms.key()) {
                    visit(term);
                }
            }
        }
    }
}

/// A segment, and those of its documents that are true to their notes.
pub struct LiveSegment {
    pub terms: SegmentTerms,
    pub documents: Vec<(DocId, Document)>,
}
