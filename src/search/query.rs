//! One query: every note is scored from the index, and then the best few are read for a closer look.

use std::cmp::Ordering;

use foldhash::HashMap;
use itertools::Itertools;
use rayon::prelude::*;

use super::{
    Index, Placement, Query, Ranking, dates,
    ranking::{PerSignal, Signal},
    reading,
    score::Scorer,
    syntax::{Phrase, Syntax},
    terms,
};
use crate::{
    store::Store,
    sys::{
        error::{Code, Error, Result},
        order::OrderBy,
    },
    text::{
        dates::find_all,
        note::{NoteId, is_index, words::Analysers},
    },
};

const MAX_QUERY: usize = 100_000;
/// With this much of a signal's greatest value, a note matches although it has none of the words.
const SAME_MONTH: f64 = 0.5;
const ALIKE: f64 = 0.3;

pub struct Search<'a> {
    pub(super) store: &'a Store,
    pub(super) index: &'a Index,
    pub(super) ranking: &'a Ranking,
    pub(super) query: &'a Query,
    /// The values of a note's project that the query's filter lets through.
    wanted_projects: Option<std::collections::HashSet<String>>,
    pub(super) syntax: Syntax,
    pub(super) scorer: Scorer<'a>,
    /// What each note's words score.
    pub(super) by_words: Vec<f64>,
    pub(super) signals: HashMap<usize, PerSignal<f64>>,
    pub(super) scores: Vec<f64>,
    /// For a successor that ranks by the note it replaced: that note's slot, and what it adds.
    pub(super) inherited: HashMap<usize, (usize, f64)>,
    /// The slots that may be shown, the best `limit` of them first and in order.
    pub(super) matching: Vec<usize>,
}

impl<'a> Search<'a> {
    pub fn run(store: &'a Store, index: &'a Index, ranking: &'a Ranking, query: &'a Query) -> Result<Self> {
        if query.text.len() > MAX_QUERY {
            return Err(Error::new(Code::TooLarge, "the query is longer than 100 KB", "Search for a part of it."));
        }
        let syntax = Syntax::read(store, index, query);
        let mut scorer = Scorer { index, ranking, terms: terms::of(store, index, ranking, &syntax.words, query) };
        let by_words = scorer.score_all();
        let mut search = Self {
            store,
            index,
            ranking,
            query,
            wanted_projects: query.project.as_deref().map(|typed| store.projects.ids_matching(typed)),
            syntax,
            scorer,
            by_words,
            signals: HashMap::default(),
            scores: Vec::new(),
            inherited: HashMap::default(),
            matching: Vec::new(),
        };
        if !query.is_rough {
            search.add_dates();
            search.add_pointers();
            search.add_meaning()?;
        }
        search.sum_scores();
        let phrases_held = search.phrases_held();
        search.boost_phrases(&phrases_held);
        let is_listing = search.syntax.is_only_filters();
        let is_shown = |slot: &usize| (is_listing || search.scores[*slot] > 0.0) && search.exclusion(*slot).is_none();
        search.matching = (0..index.note_count()).filter(is_shown).collect();
        if !query.is_rough {
            search.read_the_best();
            search.boost_phrases(&phrases_held);
        }
        search.sort_best(query.limit);
        Ok(search)
    }

    /// Sums each note's words and signals, and lets a successor take the score of the note that it replaced.
    fn sum_scores(&mut self) {
        let mut own = self.by_words.clone();
        for (slot, signals) in &self.signals {
            own[*slot] += signals.iter().sum::<f64>();
        }
        self.scores = own.clone();
        self.inherited.clear();
        for (&old, &new) in &self.index.successors {
            if own[old] > self.scores[new] {
                self.scores[new] = own[old];
                self.inherited.insert(new, (old, own[old] - own[new]));
            }
        }
    }

    /// Puts the best so many first, in order.
    fn sort_best(&mut self, number: usize) -> usize {
        let mut matching = std::mem::take(&mut self.matching);
        let top = number.min(matching.len());
        if top < matching.len() {
            matching.select_nth_unstable_by(top, |a, b| self.order(*a, *b));
        }
        matching[..top].order_by(|a, b| self.order(*a, *b));
        self.matching = matching;
        top
    }

    fn raise(&mut self, slot: usize, signal: Signal, value: f64) {
        let score = &mut self.signals.entry(slot).or_default()[signal as usize];
        *score = score.max(value * self.ranking.signals[signal as usize]);
    }

    /// How many of the quoted phrases each note holds, if it holds any.
    fn phrases_held(&self) -> HashMap<usize, usize> {
        let wanted = || Vec::from_iter((0..self.index.note_count()).filter(|slot| self.exclusion(*slot).is_none()));
        let holders = |phrase: &Phrase| phrase.holders(self.store, self.index, self.ranking, &wanted());
        self.syntax.phrases.iter().flat_map(holders).counts().into_iter().collect()
    }

    /// Each phrase is worth as much as the best note scores without any.
    fn boost_phrases(&mut self, phrases_held: &HashMap<usize, usize>) {
        if phrases_held.is_empty() {
            return;
        }
        let by_phrases = |slot: usize| self.signals.get(&slot).map_or(0.0, |signals| signals[Signal::Phrase as usize]);
        let best = (0..self.scores.len()).map(|slot| self.scores[slot] - by_phrases(slot)).fold(1.0, f64::max);
        for (slot, held) in phrases_held {
            self.raise(*slot, Signal::Phrase, (best + 0.01) * *held as f64);
        }
        self.sum_scores();
    }

    fn add_pointers(&mut self) {
        let mut worths = HashMap::<usize, f64>::default();
        for term in &self.scorer.terms {
            for &slot in &term.pointed {
                let stem = term.stem(self.index.documents[slot].language);
                if self.index.frequencies(slot, stem).iter().all(|frequency| *frequency == 0) {
                    *worths.entry(slot).or_default() += term.worth;
                }
            }
        }
        for (slot, worth) in worths {
            self.raise(slot, Signal::Pointer, worth);
        }
    }

    fn add_dates(&mut self) {
        let asked = find_all(&self.syntax.words);
        if asked.is_empty() {
            return;
        }
        let index = self.index;
        for term in index.terms_starting(dates::MARK) {
            let closeness = asked.iter().take(8).map(|date| dates::closeness(*date, &term)).fold(0.0, f64::max);
            if closeness == 0.0 {
                continue;
            }
            for (slot, ..) in index.postings(&term) {
                if closeness >= SAME_MONTH || self.by_words[slot] > 0.0 {
                    self.raise(slot, Signal::Date, closeness);
                }
            }
        }
    }

    fn add_meaning(&mut self) -> Result<()> {
        // A cosine is scaled by what the query's words are worth, so that it weighs as much in a long query as in a short one.
        let scale: f64 = self.scorer.terms.iter().map(|term| term.worth).sum();
        let Some(semantic) = &self.query.semantic else { return Ok(()) };
        if scale <= 0.0 {
            return Ok(());
        }
        let likeness = semantic.likeness(self.index, &self.syntax.words, self.ranking.whole_note)?;
        // A note that is not embedded yet is taken to be as near the best in meaning as it is in words.
        let most_words = self.by_words.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        let most_alike = likeness.iter().flatten().copied().fold(0.0, f64::max);
        for (slot, cosine) in likeness.into_iter().enumerate() {
            let words = self.by_words[slot];
            let cosine = cosine.unwrap_or(most_alike * words / most_words);
            // An index is like every note that it points at.
            let is_alike = cosine >= ALIKE && !is_index(&self.index.documents[slot].path);
            if cosine > self.ranking.least_likeness && (is_alike || words > 0.0) {
                self.raise(slot, Signal::Meaning, scale * (cosine - self.ranking.least_likeness));
            }
        }
        Ok(())
    }

    /// Signals only add, so those who are read stay ahead of those who are not. An index or instruction file holds many
    /// subjects, and its length hides the one line that answers, so the best few of those are read as well.
    fn read_the_best(&mut self) {
        let top = self.sort_best(self.ranking.pool);
        let holds_many_subjects = |slot: &usize| {
            let document = &self.index.documents[*slot];
            self.store.roots[document.root].kind.holds_instructions() || is_index(&document.path)
        };
        let long = self.matching[top..].iter().filter(|slot| holds_many_subjects(slot));
        let best_long = long.sorted_by(|a, b| self.order(**a, **b)).take(top / 3);
        let pool: Vec<_> = self.matching[..top].iter().chain(best_long).copied().collect();
        let replaced = self.index.successors.iter().filter(|(_, new)| pool.contains(new)).map(|(old, _)| *old);
        let slots: Vec<_> = pool.iter().copied().chain(replaced).filter(|slot| self.by_words[*slot] > 0.0).collect();
        let read = |analysers: &mut Analysers, &slot: &usize| {
            let (document, note) = (&self.index.documents[slot], self.index.read(self.store, slot)?);
            Some((slot, reading::signals(&self.scorer, analysers, document, &note)))
        };
        let share = slots.len().div_ceil(rayon::current_num_threads()).max(4);
        let found: Vec<_> = slots.par_iter().with_min_len(share / 2).map_init(Analysers::default, read).collect();
        for (slot, more) in found.into_iter().flatten() {
            for (score, more) in self.signals.entry(slot).or_default().iter_mut().zip(more) {
                *score += more;
            }
        }
        self.sum_scores();
    }

    pub(super) fn order(&self, a: usize, b: usize) -> Ordering {
        let place = |slot: usize| (self.index.documents[slot].root, &self.index.documents[slot].path);
        self.scores[b].total_cmp(&self.scores[a]).then_with(|| place(a).cmp(&place(b)))
    }

    /// What keeps a note out of the results, however well it scores.
    pub(super) fn exclusion(&self, slot: usize) -> Option<Placement> {
        let document = &self.index.documents[slot];
        let root = &self.store.roots[document.root];
        let project = || root.project_of(&document.path).unwrap_or_default().to_lowercase();
        let focus = self.query.focus.as_ref().filter(|_| !self.syntax.names_a_project());
        if !self.query.may_see(self.store, document) {
            Some(Placement::Filtered)
        } else if self.index.successors.contains_key(&slot) {
            Some(Placement::Replaced)
        } else if document.lineage.as_ref().is_some_and(|lineage| lineage.retired) {
            Some(Placement::Retired)
        } else if self.wanted_projects.as_ref().is_some_and(|ids| !ids.contains(&project()))
            || focus.is_some_and(|focus| !root.concerns(&document.path, focus))
            || !self.syntax.lets_through(slot)
            // A hook points at notes, and the agent has the index already.
            || self.query.is_rough && is_index(&document.path)
            || self.query.kind.is_some_and(|kind| Some(kind) != document.kind)
        {
            Some(Placement::Filtered)
        } else {
            None
        }
    }

    /// The notes that match, each with its score. The first `limit` are the best, in order.
    pub fn scored(&self) -> impl Iterator<Item = (NoteId, f64)> {
        self.matching.iter().map(|slot| (self.index.note(self.store, *slot), self.scores[*slot]))
    }

    /// The best `limit` notes, in order.
    pub fn best_notes(&self) -> Vec<NoteId> {
        self.scored().take(self.query.limit).map(|(note, _)| note).collect()
    }
}
