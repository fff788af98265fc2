//! How a note becomes a tantivy document: postings for its terms, and one fast field for the rest.

use std::{
    sync::{
        LazyLock,
        atomic::{AtomicUsize, Ordering},
    },
    time::SystemTime,
};

use tantivy::{
    IndexBuilder, IndexSettings, TantivyDocument,
    schema::{self, FAST, INDEXED, IndexRecordOption, Schema, TextFieldIndexing, TextOptions},
};

use crate::{
    search::{
        Progress, dates,
        document::{self, Described, Document, tag_term},
        indexes,
        ranking::{Field, PerField},
    },
    store::{Store, corpus::NoteFile},
    sys::{files, log::OrLog, panics},
    text::note::{
        Note,
        words::{Analysers, Form, is_common},
    },
};

/// The fast field that holds a note's [`Document`].
pub const DOCUMENT: &str = "document";

/// A note's document, and the same for tantivy.
pub type Analysed = (Document, TantivyDocument);

pub struct Fields {
    pub schema: Schema,
    pub text: PerField<schema::Field>,
    /// A document is deleted by this.
    pub path: schema::Field,
    document: schema::Field,
}

pub static FIELDS: LazyLock<Fields> = LazyLock::new(|| {
    let mut builder = Schema::builder();
    let options = |field| {
        // A tag or a pointer's path may hold a space, so each of those terms is a value of its own.
        let tokenizer = if field == Field::Tags { "raw" } else { "whitespace" };
        let indexing = TextFieldIndexing::default().set_tokenizer(tokenizer);
        // Tantivy's own lengths are rounded to a byte, so exact ones are kept instead.
        let indexing = indexing.set_index_option(IndexRecordOption::WithFreqs).set_fieldnorms(false);
        TextOptions::default().set_indexing_options(indexing)
    };
    Fields {
        text: Field::ALL.map(|field| builder.add_text_field(field.name(), options(field))),
        path: builder.add_bytes_field("path", INDEXED),
        document: builder.add_bytes_field(DOCUMENT, FAST),
        schema: builder.build(),
    }
});

pub fn index_builder() -> IndexBuilder {
    // No field is stored, so there is nothing for a thread to compress.
    let settings = IndexSettings { docstore_compress_dedicated_thread: false, ..IndexSettings::default() };
    IndexBuilder::new().schema(FIELDS.schema.clone()).settings(settings)
}

/// Tantivy cuts a longer value short, so a note with thousands of aliases is indexed in memory each time.
pub fn fits_its_field(document: &Document) -> bool {
    postcard::to_stdvec(document).is_ok_and(|bytes| bytes.len() <= u16::MAX.into())
}

/// Fills in the document's lengths. Our analyser depends on a note's language and counts
/// its words, so it runs here, and tantivy is given finished terms.
pub fn analyse(described: Described, analysers: &mut Analysers) -> Analysed {
    let Described { mut document, pieces, dates, tags, pointers } = described;
    let (analyser, mut indexed) = (analysers.of(document.language), TantivyDocument::new());
    let mut joined = PerField::<String>::default();
    let mut add = |field: Field, term: &str| match field {
        Field::Tags => indexed.add_text(FIELDS.text[field as usize], term),
        _ => joined[field as usize].extend([term, " "]),
    };
    for (field, text) in pieces {
        analyser.terms(&text, &mut |term| {
            document.lengths[field as usize] += u32::from(matches!(term.form, Form::Word | Form::Character));
            add(field, term.text);
        });
    }
    for date in dates {
        add(Field::Body, &dates::term(date));
    }
    for tag in tags {
        add(Field::Tags, &tag_term(&tag));
    }
    for indexes::Pointer { target, text, .. } in pointers {
        analyser.terms(&text, &mut |term| {
            if !is_common(term.text) {
                add(Field::Tags, &indexes::term(term.text, &target));
            }
        });
    }
    for (field, terms) in FIELDS.text.into_iter().zip(joined).filter(|(_, terms)| !terms.is_empty()) {
        indexed.add_text(field, terms);
    }
    indexed.add_bytes(FIELDS.path, document.path.as_bytes());
    // Serialising strings and numbers into memory cannot fail.
    indexed.add_bytes(FIELDS.document, &postcard::to_stdvec(&document).unwrap_or_default());
    (document, indexed)
}

const NOTES_PER_REPORT: usize = 250;

/// Reads and analyses the notes that are to be indexed, and counts them for a progress bar.
pub struct NoteReader<'a> {
    store: &'a Store,
    /// After every file was stamped, and before any is read.
    started: SystemTime,
    done: AtomicUsize,
    total: usize,
    progress: Progress<'a>,
}

impl<'a> NoteReader<'a> {
    pub fn new(store: &'a Store, total: usize, progress: Progress<'a>) -> Self {
        Self { store, started: SystemTime::now(), done: AtomicUsize::new(0), total, progress }
    }

    /// Whether the note's stamp can vouch for what is read now. If not, what is read must not be stored.
    pub fn is_settled(&self, note: &NoteFile) -> bool {
        note.stamp.settled(self.started).is_some()
    }

    /// `None` if the note cannot be read. Doctor reports such notes.
    pub fn read(&self, root: usize, listed: &NoteFile, analysers: &mut Analysers) -> Option<Analysed> {
        let done = self.done.fetch_add(1, Ordering::Relaxed) + 1;
        if done.is_multiple_of(NOTES_PER_REPORT) {
            (self.progress)(done.min(self.total), self.total);
        }
        let file = self.store.roots[root].dir.join(&listed.path);
        let bytes = files::read(&file, files::MAX_NOTE).or_log("read a note for the index")?;
        let work = || {
            let note = Note::parse(bytes);
            let stamp = listed.stamp.settled(self.started);
            analyse(document::describe(root, &listed.path, &note, stamp), analysers)
        };
        panics::contain(work).or_log("index a note")
    }
}
