//! Finds the fact or heading that a question is about, in a note that may have been edited since.

use std::{cell::OnceCell, collections::HashMap};

use itertools::Itertools;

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
        let by_key = (0..document.facts.len()).into_group_map_by(|at| document.facts[*at].key());
        Self { document, by_key, statements: OnceCell::new() }
    }

    /// The fact that is most plainly about the same subject as this one.
    pub fn rival(&self, placed: &PlacedFact) -> Option<PlacedFact> {
        let (facts, titles, mut reader) = (&self.document.facts, placed.titles(), Reader::default());
        let own = self.statements.get_or_init(|| facts.iter().map(|fact| Statement::of(&reader.read(fact))).collect());
        let theirs = Statement::of(&reader.read(&placed.as_fact()));
        let rivals = facts.iter().zip(own).filter_map(|(fact, mine)| Some((mine.subject_similarity(&theirs)?, fact)));
        let in_same_setting = rivals.filter(|(_, fact)| !headings_contrast(&fact.headings, &titles));
        let best = in_same_setting.max_by(|a, b| a.0.total_cmp(&b.0))?;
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
        let exact = candidates.clone().find(|at| headings(at) == titles);
        exact.or_else(|| candidates.find(|at| !headings_contrast(headings(at), &titles)))
    }
}
