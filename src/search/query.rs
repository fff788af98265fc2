//! One query: every note is scored from the index, and then the best few are read for a closer look.

use std::{cmp::Ordering, collections::BTreeSet};

use foldhash::HashMap;
use rayon::prelude::*;

use super::{
    Explanation, Hit, Index, Part, Query, Ranking, Recalled, dates, passages,
    ranking::{PerSignal, Signal},
    reading,
    score::Scorer,
    snippet, terms,
    why_not::Standing,
};
use crate::{
    checks::secrets::Masker,
    store::{Store, activity::usage},
    sys::error::{Code, Error, Result},
    text::note::{MAIN_INDEX, Note, NoteId, language::Language, words::Analysers},
};

const MAX_QUERY: usize = 100_000;
/// With this much of a signal's greatest value, a note matches although it has none of the words.
const SAME_MONTH: f64 = 0.5;
const ALIKE: f64 = 0.3;

pub struct Search<'a> {
    pub(super) store: &'a Store,
    pub(super) index: &'a Index,
    ranking: &'a Ranking,
    pub(super) query: &'a Query,
    pub(super) scorer: Scorer<'a>,
    /// What each note's words score.
    by_words: Vec<f64>,
    signals: HashMap<usize, PerSignal<f64>>,
    pub(super) scores: Vec<f64>,
    /// For a successor that ranks by the note it replaced: that note's slot, and what it adds.
    inherited: HashMap<usize, (usize, f64)>,
    /// The slots that may be shown, the best `limit` of them first and in order.
    pub(super) matching: Vec<usize>,
}

impl<'a> Search<'a> {
    pub fn run(store: &'a Store, index: &'a Index, ranking: &'a Ranking, query: &'a Query) -> Result<Self> {
        if query.text.len() > MAX_QUERY {
            return Err(Error::new(Code::TooLarge, "the query is longer than 100 KB", "Search for a part of it."));
        }
        let mut scorer = Scorer::new(index, ranking, terms::of(store, index, ranking, query));
        let (by_words, (signals, scores, inherited, matching)) = (scorer.score_all(), Default::default());
        let mut search = Self { store, index, ranking, query, scorer, by_words, signals, scores, inherited, matching };
        if !query.is_rough {
            search.add_dates();
            search.add_meaning()?;
        }
        search.total();
        let is_shown = |slot: &usize| search.scores[*slot] > 0.0 && search.barrier(*slot).is_none();
        search.matching = (0..index.slots).filter(is_shown).collect();
        if !query.is_rough {
            search.read_the_best();
        }
        search.bring_forward(query.limit);
        Ok(search)
    }

    fn total(&mut self) {
        let mut own = self.by_words.clone();
        self.signals.iter().for_each(|(slot, signals)| own[*slot] += signals.iter().sum::<f64>());
        (self.scores, self.inherited) = (own.clone(), HashMap::default());
        for (&old, &new) in &self.index.succession.0 {
            if own[old] > self.scores[new] {
                self.scores[new] = own[old];
                self.inherited.insert(new, (old, own[old] - own[new]));
            }
        }
    }

    /// Puts the best so many first, in order.
    fn bring_forward(&mut self, number: usize) -> usize {
        let mut matching = std::mem::take(&mut self.matching);
        let top = number.min(matching.len());
        if top < matching.len() {
            matching.select_nth_unstable_by(top, |a, b| self.order(*a, *b));
        }
        matching[..top].sort_by(|a, b| self.order(*a, *b));
        self.matching = matching;
        top
    }

    fn raise(&mut self, slot: usize, signal: Signal, value: f64) {
        let score = &mut self.signals.entry(slot).or_default()[signal as usize];
        *score = score.max(value * self.ranking.signals[signal as usize]);
    }

    fn add_dates(&mut self) {
        let (index, asked) = (self.index, dates::find(&self.query.text));
        let known =
            index.parts.iter().filter(|_| !asked.is_empty()).flat_map(|part| part.segment.terms_starting(dates::MARK));
        for term in known.collect::<BTreeSet<_>>() {
            let closeness = asked.iter().take(8).map(|date| date.closeness(term)).fold(0.0, f64::max);
            for (slot, ..) in index.postings(term).take_while(|_| closeness > 0.0) {
                if closeness >= SAME_MONTH || self.by_words[slot] > 0.0 {
                    self.raise(slot, Signal::Date, closeness);
                }
            }
        }
    }

    fn add_meaning(&mut self) -> Result<()> {
        // A cosine is scaled by what the query's words are worth, so that it weighs as much in a long query as in a short one.
        let scale: f64 = self.scorer.terms.iter().map(|term| term.worth).sum();
        let Some(semantic) = self.query.semantic.as_ref().filter(|_| scale > 0.0) else { return Ok(()) };
        let likeness = semantic.likeness(self.index, &self.query.text, self.ranking.whole_note)?;
        // A note that is not embedded yet is taken to be as near the best in meaning as it is in words.
        let most_words = self.by_words.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        let most_alike = likeness.iter().flatten().copied().fold(0.0, f64::max);
        for (slot, cosine) in likeness.into_iter().enumerate() {
            let words = self.by_words[slot];
            let cosine = cosine.unwrap_or(most_alike * words / most_words);
            if cosine > self.ranking.least_likeness && (cosine >= ALIKE || words > 0.0) {
                self.raise(slot, Signal::Meaning, scale * (cosine - self.ranking.least_likeness));
            }
        }
        Ok(())
    }

    /// Signals only add, so those who are read stay ahead of those who are not.
    fn read_the_best(&mut self) {
        let top = self.bring_forward(self.ranking.pool);
        let pool = &self.matching[..top];
        let replaced = self.index.succession.0.iter().filter(|(_, new)| pool.contains(new)).map(|(old, _)| *old);
        let slots: Vec<_> = pool.iter().copied().chain(replaced).filter(|slot| self.by_words[*slot] > 0.0).collect();
        let read = |slots: &[usize]| {
            let mut analysers = Analysers::default();
            let of = |slot: &usize| {
                let note = self.index.read(self.store, *slot)?;
                Some((
                    *slot,
                    reading::signals(&self.scorer, self.ranking, &mut analysers, self.index.at(*slot).1, &note),
                ))
            };
            slots.iter().filter_map(of).collect::<Vec<_>>()
        };
        let found: Vec<_> =
            slots.par_chunks(slots.len().div_ceil(rayon::current_num_threads()).max(4)).flat_map_iter(read).collect();
        for (slot, more) in found {
            self.signals.entry(slot).or_default().iter_mut().zip(more).for_each(|(score, more)| *score += more);
        }
        self.total();
    }

    pub(super) fn order(&self, a: usize, b: usize) -> Ordering {
        let place = |slot| {
            let (part, document) = self.index.at(slot);
            (part.root, &document.path)
        };
        self.scores[b].total_cmp(&self.scores[a]).then_with(|| place(a).cmp(&place(b)))
    }

    /// What keeps a note out of the results, however well it scores.
    pub(super) fn barrier(&self, slot: usize) -> Option<Standing> {
        let (part, document) = self.index.at(slot);
        let project = || self.store.roots[part.root].project_of(&document.path).unwrap_or_default();
        let other_project = self.query.project.as_ref().is_some_and(|wanted| !wanted.eq_ignore_ascii_case(project()));
        if self.query.reach.as_ref().is_some_and(|reach| !reach.sees(&self.store.roots[part.root], &document.path)) {
            Some(Standing::Filtered)
        } else if self.index.succession.0.contains_key(&slot) {
            Some(Standing::Replaced)
        } else if document.lineage.as_ref().is_some_and(|lineage| lineage.retired) {
            Some(Standing::Retired)
        } else {
            (other_project || self.query.kind.is_some_and(|kind| Some(kind) != document.kind))
                .then_some(Standing::Filtered)
        }
    }

    /// The words' parts, largest first, and then the signals'.
    pub(super) fn explain(&self, slot: usize) -> Explanation {
        let of_terms = self.scorer.explain(slot);
        let lacking = self
            .scorer
            .terms
            .iter()
            .zip(&of_terms)
            .filter(|(term, part)| term.is_typed() && !term.is_minor && part.is_none());
        let unmatched = lacking.map(|(term, _)| term.label.clone()).collect();
        // A note with only common words scores nothing by them.
        let mut parts: Vec<_> =
            of_terms.into_iter().flatten().filter(|_| self.by_words[slot] > 0.0 || self.scores[slot] == 0.0).collect();
        parts.sort_by(|a, b| b.score.total_cmp(&a.score));
        let signals = Signal::ALL.into_iter().zip(self.signals.get(&slot).copied().unwrap_or_default());
        let part = |(signal, score): (Signal, f64)| Part {
            label: signal.label().into(),
            score,
            term: None,
            signal: Some(signal),
        };
        parts.extend(signals.filter(|(_, score)| *score > 0.0).map(part));
        if let Some(&(old, score)) = self.inherited.get(&slot) {
            let label = format!("replaces {}", crate::text::note::stem(&self.index.at(old).1.path));
            parts.push(Part { label, score, term: None, signal: None });
        }
        Explanation { parts, unmatched }
    }

    /// The notes that match, each with its score. The first `limit` are the best, in order.
    pub fn scored(&self) -> impl Iterator<Item = (NoteId, f64)> {
        self.matching.iter().map(|slot| (self.index.note(self.store, *slot), self.scores[*slot]))
    }

    /// An overfull index may hold the only copy of a fact, so a search that found nothing says where.
    fn in_indexes(&self) -> Vec<String> {
        let (mut analysers, terms) = (Analysers::default(), &self.scorer.terms);
        let wanted: Vec<_> = (0..terms.len()).filter(|at| terms[*at].is_typed() && !terms[*at].is_minor).collect();
        let mut finder =
            snippet::Finder { analyser: analysers.of(Language::ENGLISH), language: Language::ENGLISH, terms };
        let indexes = self
            .store
            .roots
            .iter()
            .filter(|root| root.covers(MAIN_INDEX) && !wanted.is_empty())
            .map(|root| root.note(MAIN_INDEX));
        let place = |id: NoteId| {
            let has_all = |line: &str| {
                let found = finder.matches(line);
                wanted.iter().all(|term| found.iter().any(|(_, own)| own == term))
            };
            let line = self.store.open_note(&id).ok()?.text().lines().position(has_all)? + 1;
            Some(format!("Indexes are not ranked, but line {line} of {} has these words.", self.store.label(&id)))
        };
        indexes.filter_map(place).take(3).collect()
    }

    pub fn report(&self) -> Recalled {
        let (mut analysers, used, terms) = (Analysers::default(), usage::load(&self.store.paths), &self.scorer.terms);
        let mut offers = Vec::new();
        let results = self.matching.iter().take(self.query.limit).filter_map(|slot| {
            let (id, language) = (self.index.note(self.store, *slot), self.index.at(*slot).1.language);
            let note = self.index.read(self.store, *slot)?;
            // A snippet may cut a secret in two, so the whole note is masked first.
            let note = if self.query.masks_secrets {
                Note::parse(Masker::default().mask_keeping_lines(note.text()).into())
            } else {
                note
            };
            let mut finder = snippet::Finder { analyser: analysers.of(language), language, terms };
            offers.extend(self.query.lines.map(|_| passages::offer(&mut finder, &note, self.scores[*slot])));
            let (meta, snippet) = (note.meta(&id.path), snippet::best(&mut finder, &note));
            Some(Hit {
                usage: used.get(&id).copied().unwrap_or_default(),
                note: id,
                name: meta.name,
                description: meta.description,
                kind: meta.kind,
                score: self.scores[*slot],
                snippet,
                explain: self.query.explain.then(|| self.explain(*slot)),
                passages: None,
            })
        });
        let mut results: Vec<_> = results.collect();
        let tokens = self.query.lines.map(|budget| {
            let (chosen, tokens) = passages::choose(offers, budget);
            results.iter_mut().zip(chosen).for_each(|(hit, passages)| hit.passages = Some(passages));
            tokens
        });
        let unmatched = terms.iter().filter(|term| term.is_typed() && (term.notes == 0 || term.is_guess));
        let in_indexes = if results.is_empty() && self.query.reach.is_none() { self.in_indexes() } else { Vec::new() };
        Recalled {
            results,
            matched: self.matching.len(),
            searched: self.index.notes,
            unmatched: unmatched.filter_map(|term| term.label.split(' ').next().map(String::from)).collect(),
            guessed: terms.iter().filter(|term| term.is_guess).map(|term| term.label.clone()).collect(),
            tokens,
            why_not: None,
            warnings: self
                .ranking
                .faults
                .iter()
                .map(ToString::to_string)
                .chain(self.query.semantic.as_ref().and_then(|semantic| semantic.gap(self.index)))
                .chain(in_indexes)
                .collect(),
        }
    }
}
