//! Facts that are gone with no counterpart.

use std::sync::LazyLock;

use regex::Regex;

use super::align::{Alignment, tokens};
use crate::{
    checks::gate::{Class, Finding},
    text::{
        claims::{Claim, Duty, Negation, Reader, Role, Term, TermIndex, Token, ValueKind, lexicon::ASIDES},
        document::{Fact, force, markdown::ends_in_colon},
    },
};

/// Below this share of its own words, a sentence has no counterpart.
const MIN_COVERAGE: f32 = 0.26;
/// So many reworded sentences make a rewrite of an edit.
const MIN_REWRITE: usize = 3;

/// Returns whether each sentence vanished.
pub fn check(
    forward: &Alignment,
    backward: &Alignment,
    unchanged: &[(Fact, Term)],
    findings: &mut Vec<Finding>,
) -> Vec<bool> {
    let (old, new) = (forward.own, forward.other);
    // Where many sentences are reworded, their words scatter, and asides go. In a small edit neither is excused.
    let is_small_edit = (0..old.claims.len()).filter(|at| forward.is_reworded(*at)).count() < MIN_REWRITE;
    let has_survived = |at: usize| {
        let (claim, links) = (old.claims[at], &forward.links[at]);
        let theirs: Vec<_> = links.iter().map(|link| new.claims[*link]).collect();
        // Words that the counterpart owes to another sentence are no sign of this one.
        let rivals: Vec<_> =
            links.iter().filter_map(|link| backward.links[*link].first()).filter(|rival| **rival != at).collect();
        let is_owed =
            |term: &Term| rivals.len() == links.len() && rivals.iter().any(|rival| old.claims[**rival].has(*term));
        let own: Vec<_> = claim.terms.iter().copied().filter(|term| !is_owed(term)).collect();
        let is_other_section = rivals.first().is_some_and(|rival| old.sections[**rival] != old.sections[at]);
        // With many new words in their place, fewer of the old ones need to be left.
        let is_turned = |token: &Token| {
            matches!(token.role, Role::Negation(_) | Role::Only | Role::Exception | Role::Duty(_) | Role::Bound(_))
        };
        let needed = match claim.tokens.first().map(|token| token.role) {
            // A prohibition does not live on in a sentence that forbids and demands nothing.
            Some(Role::Negation(Negation::Plain)) if !tokens(&theirs).any(is_turned) => 2.0 * MIN_COVERAGE,
            _ if forward.novelty(&theirs) * 2 >= own.len() => MIN_COVERAGE / 2.0,
            _ => MIN_COVERAGE,
        };
        // A link or code span that lives on in the counterpart is its sentence's point.
        let is_anchor = |token: &Token| {
            matches!(
                token.kind(),
                Some(ValueKind::Wikilink | ValueKind::Link | ValueKind::Quote | ValueKind::Code | ValueKind::Path)
            ) && own.contains(&token.term)
        };
        if claim.tokens.iter().any(|token| is_anchor(token) && theirs.iter().any(|other| other.has(token.term))) {
            return true;
        }
        // One word in common does not make "Ask Sam about file names" of "Always end files with a newline".
        let shared = claim.terms.iter().filter(|term| theirs.iter().any(|other| other.knows(**term))).count();
        if is_small_edit && shared == 1 && claim.terms.len() > 1 && claim.terms.len() + forward.novelty(&theirs) > 4 {
            return false;
        }
        !links.is_empty()
            && if own.is_empty() { !is_other_section } else { forward.coverage(own.into_iter(), &theirs) >= needed }
    };
    let survived: Vec<_> = (0..old.claims.len()).map(has_survived).collect();
    let is_rewritten = survived.iter().filter(|survived| **survived).count() >= 3;
    let mut new_tokens = new.claims.iter().flat_map(|claim| claim.tokens.iter().chain(claim.context.iter()));
    let has_negation =
        std::cell::LazyCell::new(move || new_tokens.any(|token| matches!(token.role, Role::Negation(_))));
    let unchanged = std::cell::LazyCell::new(|| UnchangedClaims::new(unchanged));
    let (mut vanished, mut start) = (vec![false; survived.len()], 0);
    for fact in old.facts.chunk_by(|a, b| a == b) {
        let is_whole = survived[start..start + fact.len()].iter().all(|survived| !survived);
        for at in (start..start + fact.len()).filter(|at| !survived[*at]) {
            let claim = old.claims[at];
            // When a note is rewritten throughout, the sentence that only opened it goes first.
            let is_opener = at == 0 && is_rewritten && fact.len() == 1 && old.opens_with_prose && is_remark(claim);
            // "Never do these:" is all that forbids the items under it.
            let is_sole_ban = claim.is_negated() && claim.text.trim_end().ends_with(':') && !*has_negation;
            let is_deleted = is_small_edit && claim.text.contains(char::is_alphabetic);
            let is_order = || force::is_rule(&claim.text) && !ends_in_colon(&claim.text) && !is_aside(&claim.text);
            let is_weighty = is_sole_ban || is_deleted || is_whole && is_order();
            vanished[at] = (is_weighty || !is_opener && says_something(claim, is_whole))
                && !old.settings[at].is_some_and(|setting| unchanged.says(claim, setting));
            if vanished[at] {
                let what = if is_rule(claim) { "rule lost" } else { "fact lost" };
                findings.push(Finding::new(Class::Vanished, what, &claim.text, claim.line, ""));
            }
        }
        start += fact.len();
    }
    vanished
}

fn is_rule(claim: &Claim) -> bool {
    claim.tokens.iter().any(|token| {
        matches!(token.role, Role::Negation(Negation::Plain) | Role::Duty(Duty::Must | Duty::Should) | Role::Only)
    })
}

/// A tightening drops asides and lead-ins, and those are short or only announce what follows.
fn says_something(claim: &Claim, is_whole_fact: bool) -> bool {
    if is_remark(claim) && is_aside(&claim.text) {
        return false;
    }
    let is_lead_in = claim.text.trim_end().trim_end_matches('*').ends_with(':');
    let needed = match (is_rule(claim), is_whole_fact) {
        _ if is_lead_in => 6,
        (true, true) => 1,
        (true, false) | (false, true) => 2,
        (false, false) => 3,
    };
    claim.terms.len() >= needed
        || (is_whole_fact && !is_lead_in && !claim.terms.is_empty() && claim.text.split_whitespace().count() <= 3)
}

/// The sentences of the facts that did not change. Removing one that says no more than these is no loss.
struct UnchangedClaims {
    claims: Vec<(Claim, Term)>,
    index: TermIndex,
}

impl UnchangedClaims {
    fn new(facts: &[(Fact, Term)]) -> Self {
        let mut reader = Reader::default();
        let read = |(fact, setting): &(Fact, Term)| {
            reader.read(fact).parts.into_iter().flatten().zip(std::iter::repeat(*setting))
        };
        let claims: Vec<_> = facts.iter().flat_map(read).collect();
        Self { index: TermIndex::new(claims.iter().map(|(claim, _)| &claim.terms[..])), claims }
    }

    fn says(&self, claim: &Claim, setting: Term) -> bool {
        let force = |claim: &Claim| {
            claim
                .tokens
                .iter()
                .map(|token| token.role)
                .filter(|role| matches!(role, Role::Duty(_) | Role::Only | Role::Order(_) | Role::Bound(_)))
                .collect::<Vec<_>>()
        };
        self.index.candidates(&claim.terms, 0, 4).into_iter().map(|at| &self.claims[at]).any(
            |(other, other_setting)| {
                *other_setting == setting
                    && !ends_in_colon(&claim.text)
                    && claim.terms.iter().all(|term| other.has(*term))
                    && other.is_negated() == claim.is_negated()
                    && force(claim).iter().all(|role| force(other).contains(role))
            },
        )
    }
}

pub fn is_aside(text: &str) -> bool {
    static ANY: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(&format!(r"(?i-u)\b(?:{})", ASIDES.join("|"))).expect("the phrases are plain words")
    });
    ANY.is_match(&text.replace('’', "'"))
}

/// It has no value, and neither opens with a prohibition nor demands anything.
fn is_remark(claim: &Claim) -> bool {
    let is_weighty = |token: &Token| {
        token.kind().is_some_and(|kind| kind != ValueKind::Spelled)
            || matches!(token.role, Role::Duty(Duty::Must | Duty::Should) | Role::Only)
    };
    let forbids = claim.tokens.first().is_some_and(|token| matches!(token.role, Role::Negation(_)))
        || claim.text.to_lowercase().contains("never");
    !forbids && !claim.tokens.iter().any(is_weighty)
}
