//! A segment: one immutable, checksummed cache file with the postings of some notes.
//!
//! Since it never changes, processes share the cache without locks or syncs, and damage costs one rebuilt file.
//! It holds the table of documents, then a row for each term in order, then the terms and their postings.

use foldhash::HashMap;

use super::{
    document::{Described, Document},
    ranking::{Field, PerField},
};
use crate::text::note::words::{Analysers, Form};

/// A term's row says where its text and its postings start. One more row closes the last.
const ROW: usize = 8;

pub struct Segment {
    pub documents: Vec<Document>,
    bytes: Vec<u8>,
    /// Where the rows start, and how many terms there are.
    rows: usize,
    terms: usize,
}

/// For each document: its distance from the one before, a bit for each field that has the term, and those frequencies.
#[derive(Default)]
struct Postings {
    bytes: Vec<u8>,
    written: u32,
    document: u32,
    frequencies: PerField<u32>,
}

fn put(bytes: &mut Vec<u8>, mut number: u32) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

fn take(bytes: &mut std::slice::Iter<u8>) -> Option<u32> {
    let mut number = 0;
    for shift in [0, 7, 14, 21, 28] {
        let byte = *bytes.next()?;
        number |= u32::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            break;
        }
    }
    Some(number)
}

impl Postings {
    fn count(&mut self, document: u32, field: Field) {
        if document != self.document {
            self.flush();
            self.document = document;
        }
        self.frequencies[field as usize] += 1;
    }

    fn flush(&mut self) {
        let frequencies = std::mem::take(&mut self.frequencies);
        let fields = frequencies.iter().rev().fold(0, |bits, frequency| bits << 1 | u8::from(*frequency > 0));
        if fields != 0 {
            put(&mut self.bytes, self.document - std::mem::replace(&mut self.written, self.document));
            self.bytes.push(fields);
            frequencies
                .into_iter()
                .filter(|frequency| *frequency > 0)
                .for_each(|frequency| put(&mut self.bytes, frequency));
        }
    }
}

/// Appends a checksum.
pub fn seal(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

/// The bytes that were sealed, or `None` if they are damaged.
pub fn unseal(bytes: &[u8]) -> Option<&[u8]> {
    bytes
        .split_last_chunk()
        .filter(|(body, sum)| crc32fast::hash(body) == u32::from_le_bytes(**sum))
        .map(|(body, _)| body)
}

#[derive(Default)]
pub struct Builder {
    analysers: Analysers,
    documents: Vec<Document>,
    postings: HashMap<Box<str>, Postings>,
}

impl Builder {
    pub fn add(&mut self, Described { mut document, pieces, dates }: Described) {
        let number = self.documents.len() as u32;
        let mut count = |term: &str, field| match self.postings.get_mut(term) {
            Some(postings) => postings.count(number, field),
            None => self.postings.entry(term.into()).or_default().count(number, field),
        };
        for (field, text) in pieces {
            self.analysers.of(document.language).terms(&text, &mut |term| {
                document.lengths[field as usize] += u32::from(matches!(term.form, Form::Word | Form::Character));
                count(term.text, field);
            });
        }
        dates.iter().for_each(|date| count(&date.term(), Field::Body));
        self.documents.push(document);
    }

    /// `None` if there were no notes, or more text than a segment can address.
    pub fn finish(self) -> Option<Segment> {
        let mut terms: Vec<_> = self.postings.into_iter().collect();
        terms.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        terms.iter_mut().for_each(|(_, postings)| postings.flush());
        let mut bytes = postcard::to_stdvec(&(&self.documents, terms.len())).ok()?;
        let (rows, mut text) = (bytes.len(), bytes.len() + ROW * (terms.len() + 1));
        let mut postings = text + terms.iter().map(|(term, _)| term.len()).sum::<usize>();
        for (term, own) in terms.iter().map(|(term, own)| (term.len(), own.bytes.len())).chain([(0, 0)]) {
            bytes.extend(
                [u32::try_from(text).ok()?, u32::try_from(postings).ok()?].map(u32::to_le_bytes).as_flattened(),
            );
            (text, postings) = (text + term, postings + own);
        }
        terms.iter().for_each(|(term, _)| bytes.extend(term.as_bytes()));
        terms.iter().for_each(|(_, postings)| bytes.extend(&postings.bytes));
        let segment = Segment { documents: self.documents, bytes: seal(bytes), rows, terms: terms.len() };
        (!segment.documents.is_empty()).then_some(segment)
    }
}

impl Segment {
    /// `None` if the bytes are damaged.
    pub fn open(bytes: Vec<u8>) -> Option<Self> {
        let body = unseal(&bytes)?;
        let ((documents, terms), rest) = postcard::take_from_bytes::<(Vec<Document>, usize)>(body).ok()?;
        (terms < rest.len() / ROW).then_some(body.len() - rest.len()).map(|rows| Self { documents, bytes, rows, terms })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The text (column 0) or the postings (column 1) of the term in a row.
    fn cell(&self, row: usize, column: usize) -> &[u8] {
        let offset = |row: usize| {
            let number = self.bytes.get(self.rows + row * ROW + column * 4..).and_then(<[u8]>::first_chunk);
            number.map_or(0, |number| u32::from_le_bytes(*number) as usize)
        };
        self.bytes.get(offset(row)..offset(row + 1)).unwrap_or_default()
    }

    /// The rows from the first whose term is not less than this one.
    fn rows_from(&self, term: &str) -> std::ops::Range<usize> {
        let (mut low, mut high) = (0, self.terms);
        while low < high {
            let middle = low.midpoint(high);
            if self.cell(middle, 0) < term.as_bytes() { low = middle + 1 } else { high = middle }
        }
        low..self.terms
    }

    /// Each document that has the term, in order, and how often in each field.
    pub fn postings(&self, term: &str) -> impl Iterator<Item = (usize, PerField<u32>)> + use<'_> {
        let row = self.rows_from(term).next().filter(|row| self.cell(*row, 0) == term.as_bytes());
        let (mut bytes, mut document) = (row.map_or(&[][..], |row| self.cell(row, 1)).iter(), 0);
        std::iter::from_fn(move || {
            document += take(&mut bytes)? as usize;
            let fields = *bytes.next()?;
            let frequency = |field: usize| if fields >> field & 1 == 1 { take(&mut bytes).unwrap_or(0) } else { 0 };
            (document < self.documents.len()).then_some((document, std::array::from_fn(frequency)))
        })
    }

    pub fn terms_starting<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = &'a str> {
        let terms = self.rows_from(prefix).map(|row| self.cell(row, 0));
        terms.take_while(|term| term.starts_with(prefix.as_bytes())).filter_map(|term| str::from_utf8(term).ok())
    }
}
