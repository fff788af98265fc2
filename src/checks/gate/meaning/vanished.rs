//! Facts that are gone with no counterpart.

use super::rewording::tokens;
use crate::{
    checks::gate::Finding,
    text::{
        align::{Alignment, Version},
        claims::{Claim, ClaimKind, Duty, Negation, Role, Token, ValueKind},
        document::{BlockKind, markdown::ends_in_colon},
        lexicon::{CLAIMS, WordList},
        similarity::{Term, TermIndex},
    },
};

pub static ASIDES: WordList = CLAIMS.list("asides");

/// Below this share of its own words, a sentence has no counterpart.
const MIN_COVERAGE: f32 = 0.26;
/// So many reworded sentences make a rewrite of an edit.
const MIN_REWRITE: usize = 3;

/// Returns whether each sentence vanished.
pub fn check(
    forward: &Alignment,
    backward: &Alignment,
    before: &Version,
    untouched: &[bool],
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
        let is_other_section =
            rivals.first().is_some_and(|rival| old.claims[**rival].place.section != claim.place.section);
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
    let unchanged = std::cell::LazyCell::new(|| UntouchedClaims::new(before, untouched));
    let opening = before.document.facts.first().filter(|fact| fact.kind == BlockKind::Paragraph).map(|fact| fact.line);
    let (mut vanished, mut start) = (vec![false; survived.len()], 0);
    for block in old.claims.chunk_by(|a, b| a.place.block == b.place.block) {
        let is_whole = survived[start..start + block.len()].iter().all(|survived| !survived);
        for at in (start..start + block.len()).filter(|at| !survived[*at]) {
            let claim = old.claims[at];
            let force = before.document.force_of(claim.place.block, &claim.text);
            // When a note is rewritten throughout, the sentence that only opened it goes first.
            let is_opener =
                at == 0 && is_rewritten && block.len() == 1 && opening == Some(claim.place.fact) && is_remark(claim);
            // "Never do these:" is all that forbids the items under it.
            let is_sole_ban = claim.is_negated() && claim.text.trim_end().ends_with(':') && !*has_negation;
            let is_deleted = is_small_edit && claim.text.contains(char::is_alphabetic);
            let is_order = || force.is_rule() && !ends_in_colon(&claim.text) && !ASIDES.is_in(&claim.text);
            let is_weighty = is_sole_ban || is_deleted || is_whole && is_order();
            vanished[at] = (is_weighty || !is_opener && says_something(claim, is_whole)) && !unchanged.says(claim);
            findings.extend(vanished[at].then(|| Finding::vanished(&claim.text, claim.line, force)));
        }
        start += block.len();
    }
    vanished
}

/// A tightening drops asides and lead-ins, and those are short or only announce what follows.
fn says_something(claim: &Claim, is_whole_block: bool) -> bool {
    if is_remark(claim) && ASIDES.is_in(&claim.text) {
        return false;
    }
    let is_lead_in = claim.text.trim_end().trim_end_matches('*').ends_with(':');
    // "not", "must" and "only" are no terms, but say as much as one.
    let is_operator =
        |role| matches!(role, Role::Negation(Negation::Plain) | Role::Duty(Duty::Must | Duty::Should) | Role::Only);
    let operators = usize::from(claim.with_role(is_operator).next().is_some());
    let needed = if is_lead_in { 6 } else { 3 - usize::from(is_whole_block) - operators };
    claim.terms.len() >= needed
        || (is_whole_block && !is_lead_in && !claim.terms.is_empty() && claim.text.split_whitespace().count() <= 3)
}

/// The sentences of the blocks that did not change. Removing one that says no more than these is no loss.
struct UntouchedClaims<'a> {
    version: &'a Version<'a>,
    claims: Vec<Claim>,
    index: TermIndex,
}

impl<'a> UntouchedClaims<'a> {
    fn new(version: &'a Version, untouched: &[bool]) -> Self {
        let mut claims = version.claims(0, &Vec::from_iter((0..untouched.len()).filter(|at| untouched[*at])));
        claims.retain(|claim| claim.kind == ClaimKind::Sentence);
        Self { index: TermIndex::new(claims.iter().map(|claim| &claim.terms[..])), claims, version }
    }

    fn says(&self, claim: &Claim) -> bool {
        let is_limit = |role| matches!(role, Role::Duty(_) | Role::Only | Role::Order(_) | Role::Bound(_));
        let covers = |other: &Claim| {
            self.version.settings[other.place.block] == self.version.settings[claim.place.block]
                && claim.terms.iter().all(|term| other.has(*term))
                && other.is_negated() == claim.is_negated()
                && claim.with_role(is_limit).all(|(_, own)| other.tokens.iter().any(|token| token.role == own.role))
        };
        !self.version.is_step(claim.place.block)
            && !ends_in_colon(&claim.text)
            && self.index.candidates(&claim.terms, 0, 4).into_iter().any(|at| covers(&self.claims[at]))
    }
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
