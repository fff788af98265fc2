//! A segment: one immutable, checksummed cache file with the postings of some notes.
//!
//! It is a whole tantivy index packed together with our own table of documents. Since it never changes, processes
//! share the cache without locks or syncs, and damage costs one rebuilt file.

use std::{
    collections::HashMap,
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::{Deserialize, Serialize};
use tantivy::{
    DocSet, Index, IndexSettings, InvertedIndexReader, SegmentReader, TERMINATED, TantivyDocument, Term,
    directory::{
        Directory, FileHandle, OwnedBytes, RamDirectory, WatchCallback, WatchHandle, WritePtr,
        error::{DeleteError, OpenReadError, OpenWriteError},
    },
    postings::Postings,
    schema::{self, IndexRecordOption, Schema, TextFieldIndexing, TextOptions},
};

use super::{
    document::Document,
    ranking::{Field, PerField},
};
use crate::note::words::{Analyser, Form};

#[derive(Serialize, Deserialize)]
struct Header {
    documents: Vec<Document>,
    files: Vec<(PathBuf, usize)>,
}

pub struct Segment {
    /// In the order of tantivy's document ids.
    pub documents: Vec<Document>,
    fields: Vec<Arc<InvertedIndexReader>>,
}

fn schema_field(field: Field) -> schema::Field {
    schema::Field::from_field_id(field as u32)
}

/// Indexes the notes and returns the segment's bytes, or `None` if there were no notes.
pub fn build(notes: impl Iterator<Item = (Document, PerField<String>)>) -> tantivy::Result<Option<Vec<u8>>> {
    // Terms arrive analysed, and lengths are ours, so tantivy only splits at spaces and counts.
    let indexing = TextFieldIndexing::default().set_tokenizer("whitespace").set_fieldnorms(false);
    let options = TextOptions::default().set_indexing_options(indexing.set_index_option(IndexRecordOption::WithFreqs));
    let mut schema = Schema::builder();
    for field in Field::ALL {
        schema.add_text_field(field.name(), options.clone());
    }
    let settings = IndexSettings { docstore_compress_dedicated_thread: false, ..IndexSettings::default() };
    let directory = RamDirectory::create();
    let builder = Index::builder().schema(schema.build()).settings(settings);
    let mut writer = builder.single_segment_index_writer(directory.clone(), 3_000_000)?;

    let (mut analyser, mut terms, mut documents) = (Analyser::default(), String::new(), Vec::new());
    for (mut document, texts) in notes {
        let mut indexed = TantivyDocument::new();
        for (field, text) in Field::ALL.into_iter().zip(texts) {
            terms.clear();
            analyser.terms(&text, &mut |term| {
                document.lengths[field as usize] += u32::from(matches!(term.form, Form::Word | Form::Character));
                terms.extend([term.text, " "]);
            });
            indexed.add_text(schema_field(field), &terms);
        }
        writer.add_document(indexed)?;
        documents.push(document);
    }
    if documents.is_empty() {
        return Ok(None);
    }
    let names = writer.finalize()?.directory().list_managed_files();
    let contents: Vec<_> =
        names.into_iter().filter_map(|name| Some((directory.atomic_read(&name).ok()?, name))).collect();
    let files = contents.iter().map(|(bytes, name)| (name.clone(), bytes.len())).collect();
    let mut packed = postcard::to_stdvec(&Header { documents, files }).map_err(io::Error::other)?;
    contents.iter().for_each(|(bytes, _)| packed.extend(bytes));
    packed.extend(crc32fast::hash(&packed).to_le_bytes());
    Ok(Some(packed))
}

impl Segment {
    /// `None` if the bytes are damaged.
    pub fn open(bytes: Vec<u8>) -> Option<Self> {
        let (packed, checksum) = bytes.split_last_chunk()?;
        if crc32fast::hash(packed) != u32::from_le_bytes(*checksum) {
            return None;
        }
        let (header, rest) = postcard::take_from_bytes::<Header>(packed).ok()?;
        let (mut at, end) = (packed.len() - rest.len(), packed.len());
        let (bytes, mut files) = (OwnedBytes::new(bytes), HashMap::new());
        for (name, length) in header.files {
            let next = at.checked_add(length).filter(|next| *next <= end)?;
            files.insert(name, bytes.slice(at..next));
            at = next;
        }
        let index = Index::open(Packed(Arc::new(files))).ok()?;
        let reader = SegmentReader::open(index.searchable_segments().ok()?.first()?).ok()?;
        let fields =
            Field::ALL.iter().map(|field| reader.inverted_index(schema_field(*field)).ok()).collect::<Option<_>>()?;
        (reader.max_doc() as usize == header.documents.len()).then_some(Self { documents: header.documents, fields })
    }

    fn postings(&self, field: Field, term: &str) -> Option<impl Postings> {
        let term = Term::from_field_text(schema_field(field), term);
        self.fields[field as usize].read_postings(&term, IndexRecordOption::WithFreqs).ok()?
    }

    /// Calls `visit` with each document that has the term in this field, and how often.
    pub fn occurrences(&self, field: Field, term: &str, mut visit: impl FnMut(usize, u32)) {
        let Some(mut postings) = self.postings(field, term) else { return };
        while postings.doc() != TERMINATED {
            visit(postings.doc() as usize, postings.term_freq());
            postings.advance();
        }
    }

    pub fn frequency(&self, field: Field, term: &str, document: usize) -> u32 {
        let (Some(mut postings), document) = (self.postings(field, term), document as u32) else { return 0 };
        if postings.doc() <= document && postings.seek(document) == document { postings.term_freq() } else { 0 }
    }

    /// Calls `visit` with the terms that start with `prefix`, and the number of documents for each.
    pub fn completions(&self, prefix: &str, mut visit: impl FnMut(&str, u32)) {
        for field in &self.fields {
            let Ok(mut terms) = field.terms().range().ge(prefix).into_stream() else { continue };
            while let Some((term, info)) = terms.next().filter(|(term, _)| term.starts_with(prefix.as_bytes())) {
                visit(&String::from_utf8_lossy(term), info.doc_freq);
            }
        }
    }
}

/// A segment's files as a read-only tantivy directory, without copying them.
#[derive(Debug, Clone)]
struct Packed(Arc<HashMap<PathBuf, OwnedBytes>>);

impl Packed {
    fn file(&self, path: &Path) -> Result<&OwnedBytes, OpenReadError> {
        self.0.get(path).ok_or_else(|| OpenReadError::FileDoesNotExist(path.to_owned()))
    }
}

impl Directory for Packed {
    fn get_file_handle(&self, path: &Path) -> Result<Arc<dyn FileHandle>, OpenReadError> {
        Ok(Arc::new(self.file(path)?.clone()))
    }

    fn atomic_read(&self, path: &Path) -> Result<Vec<u8>, OpenReadError> {
        Ok(self.file(path)?.to_vec())
    }

    fn exists(&self, path: &Path) -> Result<bool, OpenReadError> {
        Ok(self.0.contains_key(path))
    }

    fn delete(&self, path: &Path) -> Result<(), DeleteError> {
        Err(DeleteError::FileDoesNotExist(path.to_owned()))
    }

    fn open_write(&self, path: &Path) -> Result<WritePtr, OpenWriteError> {
        Err(OpenWriteError::wrap_io_error(io::ErrorKind::ReadOnlyFilesystem.into(), path.to_owned()))
    }

    fn atomic_write(&self, _: &Path, _: &[u8]) -> io::Result<()> {
        Err(io::ErrorKind::ReadOnlyFilesystem.into())
    }

    fn sync_directory(&self) -> io::Result<()> {
        Ok(())
    }

    fn watch(&self, _: WatchCallback) -> tantivy::Result<WatchHandle> {
        Ok(WatchHandle::empty())
    }
}
