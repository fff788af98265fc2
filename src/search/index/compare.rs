//! Compares a stored index with the files. A document counts only while its file's stamp matches.

use foldhash::HashMap;
use tantivy::{
    SegmentReader, TantivyError,
    columnar::{BytesColumn, Column},
};

use super::{
    postings::{LiveSegment, SegmentTerms},
    schema,
};
use crate::{
    search::{
        document::{Document, Lineage},
        ranking::Field,
    },
    store::corpus::NoteFile,
    text::note::language::Language,
};

#[derive(Default)]
pub struct Freshness {
    pub current: Vec<LiveSegment>,
    /// The notes that are new, or have changed.
    pub unindexed: Vec<NoteFile>,
    /// The paths of the documents whose notes have changed, or are gone.
    pub outdated: Vec<Vec<u8>>,
}

impl Freshness {
    pub fn with_no_index(notes: &[NoteFile]) -> Self {
        Self { unindexed: notes.to_vec(), ..Self::default() }
    }

    /// `root` is the position in the store of the root that the notes are in.
    pub fn of(root: usize, segments: &[SegmentReader], notes: &[NoteFile]) -> tantivy::Result<Self> {
        let by_path: HashMap<&[u8], usize> =
            notes.iter().enumerate().map(|(at, note)| (note.path.as_bytes(), at)).collect();
        let mut is_indexed = vec![false; notes.len()];
        let mut freshness = Self::default();
        for segment in segments {
            let columns = Columns::open(segment)?;
            let note_of_path = read_dictionary(&columns.paths, |path| by_path.get(path).copied())?;
            let mut documents = Vec::with_capacity(segment.num_docs() as usize);
            for doc in segment.doc_ids_alive() {
                let path_number = columns.paths.ords().first(doc).ok_or_else(|| missing(schema::PATH))?;
                match note_of_path[path_number as usize] {
                    Some(at)
                        if !is_indexed[at] && columns.stamps[doc as usize] == schema::stamp_number(notes[at].stamp) =>
                    {
                        is_indexed[at] = true;
                        documents.push((doc, columns.document(doc, root, &notes[at])));
                    }
                    _ => {
                        let mut path = Vec::new();
                        columns.paths.ord_to_bytes(path_number, &mut path)?;
                        freshness.outdated.push(path);
                    }
                }
            }
            freshness.current.push(LiveSegment { terms: SegmentTerms::open(segment)?, documents });
        }
        for (note, is_indexed) in notes.iter().zip(is_indexed) {
            if !is_indexed {
                freshness.unindexed.push(note.clone());
            }
        }
        Ok(freshness)
    }
}

/// The fast fields of one segment, by document.
struct Columns {
    paths: BytesColumn,
    stamps: Vec<u64>,
    /// In the order of the fields.
    lengths: Vec<Vec<u64>>,
    kinds: Vec<u64>,
    languages: Vec<u64>,
    /// Few notes have a lineage, so this is each one's place among the distinct lineages, and those.
    lineages: Option<(Column<u64>, Vec<Option<Lineage>>)>,
}

impl Columns {
    fn open(segment: &SegmentReader) -> tantivy::Result<Self> {
        let fast = segment.fast_fields();
        let numbers = |name: &str| {
            let column = fast.u64(name)?;
            // The count comes from the index's list of segments, which has no checksum.
            if column.values.num_vals() != segment.max_doc() {
                return Err(missing(name));
            }
            let mut values = vec![0; segment.max_doc() as usize];
            column.values.get_range(0, &mut values);
            Ok(values)
        };
        let lineages = match fast.bytes(schema::LINEAGE)? {
            Some(column) => {
                Some((column.ords().clone(), read_dictionary(&column, |bytes| postcard::from_bytes(bytes).ok())?))
            }
            None => None,
        };
        Ok(Self {
            paths: fast.bytes(schema::PATH)?.ok_or_else(|| missing(schema::PATH))?,
            stamps: numbers(schema::STAMP)?,
            lengths: Field::ALL
                .iter()
                .map(|field| numbers(&schema::length_column(*field)))
                .collect::<Result<_, _>>()?,
            kinds: numbers(schema::KIND)?,
            languages: numbers(schema::LANGUAGE)?,
            lineages,
        })
    }

    fn document(&self, doc: u32, root: usize, note: &NoteFile) -> Document {
        let at = doc as usize;
        let lineage =
            self.lineages.as_ref().and_then(|(places, distinct)| distinct[places.first(doc)? as usize].clone());
        Document {
            root,
            path: note.path.clone(),
            stamp: Some(note.stamp),
            lengths: std::array::from_fn(|field| self.lengths[field][at] as u32),
            kind: schema::kind_of_number(self.kinds[at]),
            language: Language::all().nth(self.languages[at] as usize).unwrap_or_default(),
            lineage: lineage.map(Box::new),
        }
    }
}

/// Converts each distinct value of a column, in order. One pass is far quicker than a lookup for each document.
fn read_dictionary<T>(column: &BytesColumn, convert: impl Fn(&[u8]) -> T) -> tantivy::Result<Vec<T>> {
    let mut converted = Vec::with_capacity(column.num_terms());
    let mut values = column.dictionary().stream()?;
    while values.advance() {
        converted.push(convert(values.key()));
    }
    Ok(converted)
}

fn missing(column: &str) -> TantivyError {
    TantivyError::SchemaError(format!("a document has no {column}"))
}
