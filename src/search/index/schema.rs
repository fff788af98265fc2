//! How a note becomes a tantivy document: postings with positions for its text, and fast fields for the rest.

use std::{hash::BuildHasher, sync::LazyLock};

use clap::ValueEnum;
use tantivy::{
    IndexBuilder, IndexSettings, TantivyDocument, schema,
    schema::{FAST, INDEXED, IndexRecordOption, Schema, TextFieldIndexing, TextOptions},
    tokenizer::TokenizerManager,
};

use super::tokens::{TermList, TermListTokenizer};
use crate::{
    search::{
        document::{Described, Document, tag_term},
        indexes,
        ranking::{Field, PerField},
    },
    store::corpus::Stamp,
    text::note::{
        NoteType,
        words::{Analysers, Form, is_common},
    },
};

const TOKENIZER: &str = "terms";
pub const PATH: &str = "path";
pub const STAMP: &str = "stamp";
pub const KIND: &str = "kind";
pub const LANGUAGE: &str = "language";
pub const LINEAGE: &str = "lineage";

pub struct Fields {
    pub schema: Schema,
    pub text: PerField<schema::Field>,
    /// Indexed as well as fast, since a document is deleted by its path.
    pub path: schema::Field,
    lengths: PerField<schema::Field>,
    stamp: schema::Field,
    kind: schema::Field,
    language: schema::Field,
    lineage: schema::Field,
}

pub static FIELDS: LazyLock<Fields> = LazyLock::new(|| {
    let mut builder = Schema::builder();
    // Tantivy's own lengths are rounded to a byte, so exact ones are kept instead.
    let indexing = TextFieldIndexing::default()
        .set_tokenizer(TOKENIZER)
        .set_index_option(IndexRecordOption::WithFreqsAndPositions)
        .set_fieldnorms(false);
    let text = TextOptions::default().set_indexing_options(indexing);
    Fields {
        text: Field::ALL.map(|field| builder.add_text_field(field.name(), text.clone())),
        lengths: Field::ALL.map(|field| builder.add_u64_field(&length_column(field), FAST)),
        path: builder.add_bytes_field(PATH, INDEXED | FAST),
        stamp: builder.add_u64_field(STAMP, FAST),
        kind: builder.add_u64_field(KIND, FAST),
        language: builder.add_u64_field(LANGUAGE, FAST),
        lineage: builder.add_bytes_field(LINEAGE, FAST),
        schema: builder.build(),
    }
});

pub fn length_column(field: Field) -> String {
    format!("{}_length", field.name())
}

pub fn tokenizers() -> TokenizerManager {
    let tokenizers = TokenizerManager::default();
    tokenizers.register(TOKENIZER, TermListTokenizer::default());
    tokenizers
}

pub fn index_builder() -> IndexBuilder {
    // No field is stored, so there is nothing for a thread to compress.
    let settings = IndexSettings { docstore_compress_dedicated_thread: false, ..IndexSettings::default() };
    IndexBuilder::new().schema(FIELDS.schema.clone()).settings(settings).tokenizers(tokenizers())
}

/// A stamp is only ever compared, so 64 bits of hash stand for it.
pub fn stamp_number(stamp: Stamp) -> u64 {
    let mut buffer = [0; 64];
    let bytes = postcard::to_slice(&stamp, &mut buffer).unwrap_or_default();
    foldhash::quality::FixedState::default().hash_one(bytes)
}

/// 0 stands for a note without a type.
fn kind_number(kind: Option<NoteType>) -> u64 {
    kind.map_or(0, |kind| kind as u64 + 1)
}

pub fn kind_of_number(number: u64) -> Option<NoteType> {
    NoteType::value_variants().iter().copied().find(|kind| kind_number(Some(*kind)) == number)
}

/// Analyses the note's text. Returns its document with the lengths filled in, and the same for tantivy.
pub fn analyse(described: Described, analysers: &mut Analysers) -> (Document, TantivyDocument) {
    let Described { mut document, pieces, dates, tags, pointers } = described;
    let mut terms = PerField::<TermList>::default();
    for (field, text) in pieces {
        let (list, length) = (&mut terms[field as usize], &mut document.lengths[field as usize]);
        analysers.of(document.language).terms(&text, &mut |term| match term.form {
            Form::Word | Form::Character => {
                *length += 1;
                list.push(term.text);
            }
            Form::Compound | Form::Pair => list.push_at_same_position(term.text),
        });
        list.push_gap();
    }
    for date in dates {
        terms[Field::Body as usize].push(&date.term());
    }
    for tag in tags {
        terms[Field::Tags as usize].push(&tag_term(&tag));
    }
    for indexes::Pointer { target, text, .. } in pointers {
        analysers.of(document.language).terms(&text, &mut |term| {
            if !is_common(term.text) {
                terms[Field::Tags as usize].push(&indexes::term(term.text, &target));
            }
        });
    }

    let mut indexed = TantivyDocument::new();
    for (at, list) in terms.iter().enumerate() {
        indexed.add_text(FIELDS.text[at], list.as_str());
        indexed.add_u64(FIELDS.lengths[at], document.lengths[at].into());
    }
    indexed.add_bytes(FIELDS.path, document.path.as_bytes());
    indexed.add_u64(FIELDS.stamp, document.stamp.map_or(0, stamp_number));
    indexed.add_u64(FIELDS.kind, kind_number(document.kind));
    indexed.add_u64(FIELDS.language, document.language.number() as u64);
    if let Some(lineage) = &document.lineage {
        // Serialising strings and flags into memory cannot fail.
        indexed.add_bytes(FIELDS.lineage, &postcard::to_stdvec(lineage).unwrap_or_default());
    }
    (document, indexed)
}
