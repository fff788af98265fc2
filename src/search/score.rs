//! BM25F over the live documents. Ranking and explanation share one formula, so the parts always sum to the score.

use itertools::Itertools;
use serde::Serialize;

use super::{
    index::Index,
    ranking::{Field, PerField, Ranking, SIGNALS, Signal},
    terms::QueryTerm,
};
use crate::sys::display::count;

/// One named share of a score.
#[derive(Debug, Clone, Serialize)]
pub struct Part {
    pub label: String,
    pub score: f64,
    #[serde(flatten)]
    pub term: Option<TermPart>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signal: Option<Signal>,
}

impl Part {
    /// Where the part comes from, in a line or two.
    pub fn details(&self) -> Vec<String> {
        let about = self.signal.map(|signal| SIGNALS[signal as usize]).map(|(.., about)| about.to_owned());
        let Some(term) = &self.term else { return Vec::from_iter(about) };
        let places = term.fields.iter().map(|part| format!("{} {}", part.field.name(), part.frequency)).join(", ");
        vec![places, format!("in {}, rarity {:.2}", count(term.notes, "note"), term.rarity)]
    }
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
    pub index: &'a Index,
    pub ranking: &'a Ranking,
    pub terms: Vec<QueryTerm>,
}

impl Scorer<'_> {
    /// What the occurrences in one field count for, given its weight and length.
    pub fn strength(&self, field: usize, frequency: u32, lengths: &PerField<u32>) -> f64 {
        let relative_length = f64::from(lengths[field].max(1)) / self.index.mean_lengths[field];
        self.ranking.fields[field] * f64::from(frequency) / (1.0 - self.ranking.b + self.ranking.b * relative_length)
    }

    /// From 0 to `k1 + 1`, and 1 for one occurrence in a body of the usual length.
    pub fn saturate(&self, strength: f64) -> f64 {
        if strength > 0.0 { strength * (self.ranking.k1 + 1.0) / (self.ranking.k1 + strength) } else { 0.0 }
    }

    /// The slots that have a term, each with how strongly.
    pub fn holders(&self, term: &QueryTerm) -> Vec<(usize, f64)> {
        let mut holders = Vec::new();
        term.occurrences(self.index, |slot, frequencies, lengths| {
            let fields = frequencies.iter().enumerate().filter(|(_, frequency)| **frequency > 0);
            let strength = fields.map(|(field, frequency)| self.strength(field, *frequency, lengths)).sum();
            holders.push((slot, self.saturate(strength)));
        });
        holders
    }

    /// Every slot's score, 0 for a note that does not match. Fills in each term's rarity and worth.
    pub fn score_all(&mut self) -> Vec<f64> {
        let (mut scores, mut matches) = (vec![0.0; self.index.note_count()], vec![false; self.index.note_count()]);
        for at in 0..self.terms.len() {
            let holders = self.holders(&self.terms[at]);
            let term = &mut self.terms[at];
            term.notes = holders.len();
            term.rarity = rarity(self.index.note_count() as f64, holders.len() as f64);
            term.worth = term.weight * term.rarity.powf(self.ranking.rarity_power);
            for (slot, strength) in holders {
                scores[slot] += term.worth * strength;
                matches[slot] |= !term.is_minor;
            }
        }
        scores.into_iter().zip(matches).map(|(score, is_match)| if is_match { score } else { 0.0 }).collect()
    }

    /// The term's part of the note's score, if it has one. The fields share it by their strength.
    pub fn explain(&self, term: &QueryTerm, slot: usize) -> Option<Part> {
        let document = &self.index.documents[slot];
        let stem = term.stem(document.language);
        let frequencies = self.index.frequencies(slot, stem);
        let strengths: PerField<f64> = std::array::from_fn(|at| self.strength(at, frequencies[at], &document.lengths));
        let total: f64 = strengths.iter().sum();
        let score = term.worth * self.saturate(total);
        if score <= 0.0 {
            return None;
        }
        let share =
            |(field, frequency)| FieldPart { field, frequency, score: score * strengths[field as usize] / total };
        let fields =
            Field::ALL.into_iter().zip(frequencies).filter(|(_, frequency)| *frequency > 0).map(share).collect();
        let QueryTerm { rarity, notes, weight, .. } = *term;
        let detail = TermPart { term: stem.into(), frequency: frequencies.iter().sum(), rarity, notes, weight, fields };
        Some(Part { label: term.label.clone(), score, term: Some(detail), signal: None })
    }
}
