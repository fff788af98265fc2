//! Finds the fact or heading that a question is about, in a note that may have been edited since.

use std::{cell::OnceCell, collections::HashMap};

use crate::{
    sys::hash::Hash,
    text::{
        claims::{Reader, Statement, headings_contrast},
        document::{Document, Heading, PlacedFact},
    },
};

pub struct FactFinder<'a> {
    pub document: Document<'a>,
    by_key: HashMap<Hash, Vec<usize>>,
    statements: OnceCell<Vec<Statement>>,
}

impl<'a> FactFinder<'a> {
    pub fn new(text: &'a str) -> Self {
        let document = Document::of(text);
        let mut by_key = HashMap::<_, Vec<_>>::new();
        for (at, fact) in document.facts.iter().enumerate() {
            by_key.entry(fact.key()).or_default().push(at);
        }
        Self { document, by_key, statements: OnceCell::new() }
    }

    /// The fact that is most plainly about the same subject as this one.
    pub fn rival(&self, placed: &PlacedFact) -> Option<PlacedFact> {
        let mut reader = Reader::default();
        let statements = self
            .statements
            .get_or_init(|| self.document.facts.iter().map(|fact| Statement::of(&reader.read(fact))).collect());
        let theirs = Statement::of(&reader.read(&placed.as_fact()));
        let titles = placed.titles();
        let rivals = self
            .document
            .facts
            .iter()
            .zip(statements)
            .filter_map(|(fact, mine)| Some((mine.subject_similarity(&theirs)?, fact)));
        let best = rivals
            .filter(|(_, fact)| !headings_contrast(&fact.headings, &titles))
            .max_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(self.document.place(best.1))
    }

    pub fn find_heading(&self, placed: &PlacedFact) -> Option<&Heading> {
        let mut same =
            self.document.headings.iter().filter(|heading| self.document.place_heading(heading).key == placed.key);
        same.clone().find(|heading| self.document.place_heading(heading) == *placed).or(same.next())
    }

    /// Under its own heading or, if that was reworded, under one that does not contrast with it.
    pub fn find(&self, placed: &PlacedFact) -> Option<usize> {
        let mut candidates = self.by_key.get(&placed.key)?.iter().copied();
        let titles = placed.titles();
        let headings = |at: &usize| &self.document.facts[*at].headings[..];
        candidates
            .clone()
            .find(|at| headings(at) == titles)
            .or_else(|| candidates.find(|at| !headings_contrast(headings(at), &titles)))
    }
}
