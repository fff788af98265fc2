//! The two things in a typed query that are more than words: "a quoted phrase", and a filter such as `type:feedback`.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::{Index, Query, Ranking, document, indexes, terms};
use crate::{
    store::Store,
    sys::parallel::InParallel,
    text::note::{NoteType, is_index, words::Form},
};

/// A phrase, or else a run of anything but spaces.
static PIECE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"["“„«]([^"“”„«»\n]+)["”“»]|[^\s"“„«]+"#).expect("the pattern is valid"));
/// Further or longer quotations are only words.
const MAX_PHRASES: usize = 8;
const MAX_PHRASE_BYTES: usize = 500;
const MAX_FILTERS: usize = 16;

#[derive(Default)]
pub struct Syntax {
    /// The query without its filters.
    pub words: String,
    pub phrases: Vec<Phrase>,
    /// As they were typed.
    pub filters: Vec<String>,
    pub warnings: Vec<String>,
    /// For each kind of filter, whether each slot passes one of that kind.
    passing: Vec<(String, Vec<bool>)>,
}

pub struct Phrase {
    text: String,
    pub pattern: Regex,
}

impl Syntax {
    pub fn read(store: &Store, index: &Index, query: &Query) -> Self {
        if !query.has_syntax {
            return Self { words: query.text.clone(), ..Self::default() };
        }
        let (mut syntax, mut from, mut tried) = (Self::default(), 0, 0);
        for piece in PIECE.captures_iter(&query.text) {
            let whole = piece.get_match();
            if let Some(quoted) = piece.get(1) {
                syntax.phrases.extend(Phrase::new(quoted.as_str()).filter(|_| syntax.phrases.len() < MAX_PHRASES));
            } else if let Some((key, value)) = whole.as_str().split_once(':')
                && let Some(key) =
                    ["project", "type", "tag", "path"].into_iter().find(|own| own.eq_ignore_ascii_case(key))
                && !value.is_empty()
                && tried < MAX_FILTERS
            {
                tried += 1;
                let Some(passing) = passing(store, index, query, key, value) else {
                    let warning = format!("No note has that {key}, so `{}` was taken as words.", whole.as_str());
                    syntax.warnings.push(warning);
                    continue;
                };
                syntax.add_filter(key, passing);
                syntax.filters.push(whole.as_str().to_owned());
                syntax.words += &query.text[from..whole.start()];
                from = whole.end();
            }
        }
        syntax.words += &query.text[from..];
        syntax
    }

    fn add_filter(&mut self, key: &str, passing: Vec<bool>) {
        match self.passing.iter_mut().find(|(other, _)| other == key) {
            Some((_, earlier)) => *earlier = earlier.iter().zip(passing).map(|(one, other)| *one || other).collect(),
            None => self.passing.push((key.to_owned(), passing)),
        }
    }

    pub fn lets_through(&self, slot: usize) -> bool {
        self.passing.iter().all(|(_, passing)| passing[slot])
    }

    pub fn names_a_project(&self) -> bool {
        self.passing.iter().any(|(key, _)| key == "project")
    }

    /// With nothing but filters, a query lists all that passes them.
    pub fn is_only_filters(&self) -> bool {
        !self.filters.is_empty() && self.words.trim().is_empty()
    }
}

/// Whether each slot passes a filter. `None` if the value names nothing that the asker can see.
fn passing(store: &Store, index: &Index, query: &Query, key: &str, value: &str) -> Option<Vec<bool>> {
    let (documents, lower) = (index.documents.iter(), value.to_lowercase());
    let passing: Vec<_> = match key {
        "type" => {
            let kind = NoteType::parse(&lower)?;
            return Some(documents.map(|document| document.kind == Some(kind)).collect());
        }
        "project" => {
            let ids = store.projects.ids_matching(value);
            let projects = documents.map(|document| store.roots[document.root].project_of(&document.path));
            projects.map(|project| project.is_some_and(|project| ids.contains(&project.to_lowercase()))).collect()
        }
        "tag" => {
            let mut passing = vec![false; index.note_count()];
            for (slot, ..) in index.postings(&document::tag_term(value.trim_start_matches('#'))) {
                passing[slot] = true;
            }
            passing
        }
        _ => {
            let pattern = globset::Glob::new(&lower).map(|glob| glob.compile_matcher());
            let (part, is_match) = (format!("/{lower}"), |path| pattern.as_ref().is_ok_and(|glob| glob.is_match(path)));
            let fits = |path: String| path.starts_with(&lower) || path.contains(&part) || is_match(path);
            documents.map(|document| fits(document.path.to_lowercase())).collect()
        }
    };
    let mut passed = index.documents.iter().zip(&passing).filter(|(_, passes)| **passes);
    passed.any(|(document, _)| query.may_see(store, document)).then_some(passing)
}

impl Phrase {
    /// Case matters only in a flag. Line breaks, bold and code marks may stand between the words.
    fn new(text: &str) -> Option<Self> {
        let text = Some(text.trim()).filter(|text| !text.is_empty() && text.len() <= MAX_PHRASE_BYTES)?;
        let word = |word: &str| match word.starts_with('-') {
            true => regex::escape(word),
            false => format!("(?i:{})", regex::escape(word)),
        };
        let edge = |is_word: bool| if is_word { r"(?-u:\b)" } else { "" };
        let is_letter = |c: char| c.is_ascii_alphanumeric();
        let words = Vec::from_iter(text.split_whitespace().map(word)).join(r"[*`]*\s[\s*`>]*");
        let pattern = [edge(text.starts_with(is_letter)), &words, edge(text.ends_with(is_letter))].concat();
        Some(Self { text: text.to_owned(), pattern: Regex::new(&pattern).ok()? })
    }

    /// The slots that hold it, or whose pointer does. Only wanted notes that have all its words are read.
    pub fn holders(&self, store: &Store, index: &Index, ranking: &Ranking, wanted: &[usize]) -> Vec<usize> {
        let mut words = terms::of(store, index, ranking, &self.text, &Query { is_rough: true, ..Query::default() });
        words.retain(|term| matches!(term.form, Form::Word | Form::Character));
        let mut present = vec![0; index.note_count()];
        for term in &words {
            term.occurrences(index, |slot, _, _| present[slot] += 1);
        }
        let holds = |slot: &usize| {
            let Some(note) = index.read(store, *slot) else { return false };
            let note = if is_index(&index.documents[*slot].path) { indexes::facts(&note) } else { note };
            self.pattern.is_match(note.text())
        };
        let mut holders: Vec<_> = wanted.iter().copied().filter(|slot| present[*slot] >= words.len()).par_filter(holds);
        for (slot, document) in index.documents.iter().enumerate().filter(|(_, document)| is_index(&document.path)) {
            let note = index.read(store, slot).filter(|note| self.pattern.is_match(note.text()));
            let pointers = note.iter().flat_map(|note| indexes::pointers(&document.path, note));
            let holding = pointers.filter(|pointer| self.pattern.is_match(&pointer.text));
            holders.extend(holding.map(|pointer| index.follow(slot, &pointer.target)));
        }
        holders.into_iter().sorted_unstable().dedup().collect()
    }
}
