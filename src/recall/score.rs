//! BM25F over the live documents. Ranking and explanation share one formula, so the parts always sum to the score.

use serde::Serialize;

use super::{
    index::Index,
    ranking::{Field, PerField, Ranking},
};
use crate::note::words::{self, Analyser, Form};

#[derive(Debug, Clone)]
pub struct QueryTerm {
    /// As it was typed.
    pub label: String,
    pub term: String,
    weight: f64,
    /// A note that has only such terms is no match.
    pub is_minor: bool,
    form: Form,
    /// How many notes have it.
    pub notes: usize,
    pub rarity: f64,
}

impl QueryTerm {
    /// Whether its absence is worth telling: the whole of an identifier often matches only by its parts.
    pub fn is_typed(&self) -> bool {
        matches!(self.form, Form::Word | Form::Pair) || !self.is_minor && self.form == Form::Character
    }
}

/// One named share of a score.
#[derive(Debug, Clone, Serialize)]
pub struct Part {
    pub label: String,
    pub score: f64,
    #[serde(flatten)]
    pub term: Option<TermPart>,
}

#[derive(Debug, Clone, Serialize)]
pub struct TermPart {
    pub term: String,
    pub frequency: u32,
    /// Inverse document frequency.
    pub rarity: f64,
    pub notes: usize,
    pub weight: f64,
    pub fields: Vec<FieldPart>,
}

impl TermPart {
    /// `name 1, body 4`
    pub fn places(&self) -> String {
        self.fields
            .iter()
            .map(|part| format!("{} {}", part.field.name(), part.frequency))
            .collect::<Vec<_>>()
            .join(", ")
    }

    /// `in 12 notes, rarity 4.10`
    pub fn spread(&self) -> String {
        format!("in {}, rarity {:.2}", crate::display::count(self.notes, "note"), self.rarity)
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct FieldPart {
    pub field: Field,
    pub frequency: u32,
    pub score: f64,
}

pub fn rarity(notes: f64, having: f64) -> f64 {
    (1.0 + (notes - having + 0.5) / (having + 0.5)).ln()
}

pub struct Scorer<'a> {
    index: &'a Index,
    ranking: &'a Ranking,
    pub terms: Vec<QueryTerm>,
}

impl<'a> Scorer<'a> {
    pub fn new(index: &'a Index, ranking: &'a Ranking, query: &str, is_being_typed: bool) -> Self {
        let (mut terms, mut seen) = (Vec::new(), foldhash::HashSet::default());
        Analyser::default().terms(query, &mut |found| {
            let label = query[found.span.clone()].to_lowercase();
            let is_in_a_run = || {
                query[..found.span.start].ends_with(words::is_unspaced)
                    || query[found.span.end..].starts_with(words::is_unspaced)
            };
            let is_minor = match found.form {
                Form::Character => is_in_a_run(),
                _ => words::is_common(&label),
            };
            let weight = if found.form == Form::Compound { ranking.compound } else { 1.0 };
            let is_last = found.form == Form::Word && found.span.end == query.len();
            let completed = (is_being_typed && is_last).then(|| complete(index, found.text, &label)).flatten();
            let (label, term) = completed.map_or((label.clone(), found.text.into()), |term| (label + "…", term));
            if seen.insert(term.clone()) {
                terms.push(QueryTerm { label, term, weight, is_minor, form: found.form, notes: 0, rarity: 0.0 });
            }
        });
        let has_subject = terms.iter().any(|term| !term.is_minor);
        for term in terms.iter_mut().filter(|term| term.is_minor) {
            term.is_minor = has_subject;
            term.weight *= if has_subject { ranking.common_word } else { 1.0 };
        }
        Self { index, ranking, terms }
    }

    /// What the occurrences in one field count for, given its weight and length.
    fn strength(&self, field: usize, frequency: u32, lengths: &PerField<u32>) -> f64 {
        let relative_length = f64::from(lengths[field].max(1)) / self.index.mean_lengths[field];
        self.ranking.fields[field] * f64::from(frequency) / (1.0 - self.ranking.b + self.ranking.b * relative_length)
    }

    fn saturate(&self, term: &QueryTerm, strength: f64) -> f64 {
        let k1 = self.ranking.k1;
        if strength > 0.0 { term.weight * term.rarity * strength * (k1 + 1.0) / (k1 + strength) } else { 0.0 }
    }

    /// Every slot's score, 0 for a note that does not match. Fills in each term's rarity.
    pub fn score_all(&mut self) -> Vec<f64> {
        let slots = self.index.slots;
        let (mut scores, mut matches) = (vec![0.0; slots], vec![false; slots]);
        let (mut strengths, mut touched) = (vec![None::<f64>; slots], Vec::new());
        for at in 0..self.terms.len() {
            for part in &self.index.parts {
                for field in Field::ALL {
                    part.segment.occurrences(field, &self.terms[at].term, |document, frequency| {
                        if part.live[document] {
                            let strength = strengths[part.first + document].get_or_insert_with(|| {
                                touched.push(part.first + document);
                                0.0
                            });
                            *strength +=
                                self.strength(field as usize, frequency, &part.segment.documents[document].lengths);
                        }
                    });
                }
            }
            let (all, having) = (self.index.notes as f64, touched.len() as f64);
            self.terms[at].notes = touched.len();
            self.terms[at].rarity = rarity(all, having);
            for slot in touched.drain(..) {
                scores[slot] += self.saturate(&self.terms[at], strengths[slot].take().unwrap_or_default());
                matches[slot] |= !self.terms[at].is_minor;
            }
        }
        scores.iter_mut().zip(matches).filter(|(_, matches)| !matches).for_each(|(score, _)| *score = 0.0);
        scores
    }

    /// The slots that have a term, each with how strongly: 1 for one occurrence in a body of the usual length.
    pub fn holders(&self, term: &str) -> foldhash::HashMap<usize, f64> {
        let mut strengths = foldhash::HashMap::<usize, f64>::default();
        for (part, field) in self.index.parts.iter().flat_map(|part| Field::ALL.map(|field| (part, field))) {
            part.segment.occurrences(field, term, |document, frequency| {
                if part.live[document] {
                    *strengths.entry(part.first + document).or_default() +=
                        self.strength(field as usize, frequency, &part.segment.documents[document].lengths);
                }
            });
        }
        strengths
            .values_mut()
            .for_each(|strength| *strength *= (self.ranking.k1 + 1.0) / (self.ranking.k1 + *strength));
        strengths
    }

    /// One part for each term that the note has, largest first. A term's fields share it by their strength.
    pub fn explain(&self, slot: usize) -> Vec<Part> {
        let (part, document) = self.index.at(slot);
        let explain_term = |term: &QueryTerm| {
            let frequencies = Field::ALL.map(|field| part.segment.frequency(field, &term.term, slot - part.first));
            let strengths: PerField<f64> =
                std::array::from_fn(|at| self.strength(at, frequencies[at], &document.lengths));
            let total: f64 = strengths.iter().sum();
            let score = self.saturate(term, total);
            let share = |field: Field| {
                let (frequency, strength) = (frequencies[field as usize], strengths[field as usize]);
                (frequency > 0).then(|| FieldPart { field, frequency, score: score * strength / total })
            };
            let QueryTerm { rarity, notes, weight, .. } = *term;
            let (frequency, fields) = (frequencies.iter().sum(), Field::ALL.into_iter().filter_map(share).collect());
            let detail = TermPart { term: term.term.clone(), frequency, rarity, notes, weight, fields };
            (score > 0.0).then(|| Part { label: term.label.clone(), score, term: Some(detail) })
        };
        let mut parts: Vec<_> = self.terms.iter().filter_map(explain_term).collect();
        parts.sort_by(|a, b| b.score.total_cmp(&a.score));
        parts
    }
}

/// The commonest term that a half-typed word could become, unless the word is one already.
fn complete(index: &Index, term: &str, typed: &str) -> Option<String> {
    let typed = words::fold(typed);
    // A stem is shorter than its word: "deploym" is on its way to "deployment", which is indexed as "deploy".
    let prefixes = (4..typed.len()).rev().take(3).filter_map(|end| typed.get(..end));
    let mut counts = std::collections::BTreeMap::<String, u32>::new();
    let start = prefixes.clone().next_back().unwrap_or(&typed);
    let start = if term.starts_with(start) {
        start
    } else {
        &start[..start.floor_char_boundary(start.len().saturating_sub(1))]
    };
    for part in index.parts.iter().filter(|_| typed.len() > 1) {
        part.segment.completions(start, |found, notes| *counts.entry(found.to_owned()).or_default() += notes);
    }
    if counts.contains_key(term) {
        return None;
    }
    let longer = counts.iter().rev().filter(|(found, _)| found.starts_with(&typed)).max_by_key(|(_, notes)| **notes);
    longer.map(|(found, _)| found.clone()).or_else(|| prefixes.map(String::from).find(|stem| counts.contains_key(stem)))
}
