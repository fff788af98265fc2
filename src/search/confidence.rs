//! Whether a prompt is about a note, surely enough to bring the note up unasked.
//!
//! A score cannot say that: it grows with the length of the prompt. So this looks for one stretch of the prompt whose
//! telling words the note has, with few between them that it lacks.

use foldhash::{HashMap, HashSet};

use super::{Search, score::rarity};
use crate::{
    sys::order::OrderBy,
    text::{
        lexicon::{SEARCH, WordList},
        note::{
            NoteId,
            language::Language,
            words::{Analysers, Form, fold, is_common},
        },
    },
};

static SMALL_TALK: WordList = SEARCH.list("small_talk");
static ROUTINE_WORDS: WordList = SEARCH.list("routine");

/// The least evidence among 2,000 notes, in words that only one note has. Among fewer, chance plays less of a part.
const MIN_EVIDENCE: f64 = 1.8;
/// What a word that the note lacks costs a stretch, for each unit that it would have been worth.
const MISSING_WORD_COST: f64 = 0.5;
/// A phrase that this many notes have says little about any of them, so half of the last one's evidence is taken off.
const COMMON_PHRASE_NOTES: usize = 10;

/// The telling terms of each clause, in order and once each.
fn clauses(prompt: &str) -> Vec<Vec<String>> {
    let (mut clauses, mut end) = (vec![(Vec::new(), true)], 0);
    Analysers::default().of(Language::ENGLISH).terms(prompt, &mut |term| {
        let (gap, word) = (prompt.get(end..term.span.start).unwrap_or_default(), fold(&prompt[term.span.clone()]));
        if gap.contains('\n') || gap.contains(' ') && gap.contains(['.', '?', '!', ';', ':', ',', '—']) {
            clauses.push((Vec::new(), true));
        }
        end = term.span.end;
        let is_telling =
            matches!(term.form, Form::Word | Form::Pair) && !is_common(&word) && !SMALL_TALK.contains(&word);
        if is_telling
            && let Some((terms, is_routine)) = clauses.last_mut()
            && !terms.iter().any(|known| known == term.text)
        {
            terms.push(term.text.to_owned());
            *is_routine &= ROUTINE_WORDS.contains(&word);
        }
    });
    clauses.into_iter().filter(|(_, is_routine)| !is_routine).map(|(terms, _)| terms).collect()
}

/// One telling term of a clause.
struct ClauseTerm {
    /// How strongly each slot has it.
    strengths: HashMap<usize, f64>,
    worth: f64,
}

/// Neighbouring terms of a clause, as they bear on one note.
#[derive(Clone, Copy, Default)]
struct Stretch {
    evidence: f64,
    matches: usize,
}

fn evidence(terms: &[ClauseTerm], slot: usize) -> f64 {
    let (mut best, mut current) = (Stretch::default(), Stretch::default());
    let (mut covered, mut total) = (0.0, 0.0);
    for term in terms {
        total += term.worth;
        if let Some(strength) = term.strengths.get(&slot) {
            covered += term.worth;
            current.evidence += term.worth * strength;
            current.matches += 1;
        } else {
            current.evidence -= MISSING_WORD_COST * term.worth;
        }
        if current.evidence <= 0.0 {
            current = Stretch::default();
        }
        if current.evidence > best.evidence {
            best = current;
        }
    }
    let single_word_discount = if best.matches >= 2 { 1.0 } else { 0.5 };
    best.evidence * (covered / total).powf(0.3) * single_word_discount
}

impl Search<'_> {
    /// The notes that the query is surely about, the surest first.
    pub fn confident(&self) -> Vec<NoteId> {
        let notes = self.index.note_count().max(2) as f64;
        let (most, least) = (rarity(notes, 1.0), MIN_EVIDENCE * (0.6 + 0.4 * notes.ln() / 2_000_f64.ln()));
        let mut sure = HashMap::<usize, f64>::default();
        let by_stem: HashMap<_, _> =
            self.scorer.terms.iter().map(|term| (term.stem(Language::ENGLISH), term)).collect();
        for clause in clauses(&self.query.text) {
            let mut terms = Vec::new();
            for term in clause.iter().filter_map(|stem| by_stem.get(stem.as_str())).filter(|term| !term.is_minor) {
                let strengths: HashMap<_, _> = self.scorer.holders(term).into_iter().collect();
                let worth = (rarity(notes, strengths.len() as f64) / most).min(1.0).sqrt();
                terms.push(ClauseTerm { strengths, worth });
            }
            let slots: HashSet<_> = terms.iter().flat_map(|term| term.strengths.keys()).copied().collect();
            let shown = slots.into_iter().filter(|slot| self.exclusion(*slot).is_none());
            let mut found: Vec<_> = shown.map(|slot| (evidence(&terms, slot), slot)).collect();
            found.order_by(|a, b| b.0.total_cmp(&a.0));
            let background = found.get(COMMON_PHRASE_NOTES - 1).map_or(0.0, |(evidence, _)| evidence / 2.0);
            for (evidence, slot) in found.into_iter().take_while(|(evidence, _)| evidence - background >= least) {
                let known = sure.entry(slot).or_default();
                *known = known.max(evidence - background);
            }
        }
        let mut sure: Vec<_> = sure.into_iter().collect();
        sure.order_by(|a, b| b.1.total_cmp(&a.1).then_with(|| self.order(a.0, b.0)));
        let best = sure.first().map_or(0.0, |(_, evidence)| *evidence);
        sure.retain(|(_, evidence)| *evidence >= 0.6 * best);
        sure.into_iter().map(|(slot, _)| self.index.note(self.store, slot)).collect()
    }
}
