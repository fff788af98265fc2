//! Parts of a surviving sentence that are gone with nothing in their place: a condition, a clause or a count.

use super::{
    rewording::{Rewording, tokens},
    vanished::ASIDES,
};
use crate::{
    checks::gate::{Class, Finding},
    text::{
        claims::{Claim, Duty, Role, Token, ValueKind},
        lexicon::{self, CLAIMS, WordList},
        similarity::Term,
    },
};

static WEAK_CONDITIONS: WordList = CLAIMS.list("weak_conditions");
static LIMITING_PREPOSITIONS: WordList = CLAIMS.list("limiting_prepositions");

fn is_marker(role: Role) -> bool {
    matches!(role, Role::Condition | Role::Exception | Role::Order(_) | Role::Only)
}

/// A condition, an exception or an "only" is gone.
pub fn condition(rewording: &Rewording) -> Option<Finding> {
    let (alignment, claim, theirs, heirs) =
        (rewording.alignment, rewording.claim, &rewording.theirs[..], &rewording.heirs[..]);
    let count = |claims: &[&Claim], test: fn(Role) -> bool| tokens(claims).filter(|token| test(token.role)).count();
    let has_as_many = count(heirs, is_marker) >= count(&[claim], is_marker);
    let novelty = alignment.novelty(heirs);
    let is_dropped = |(at, token): &(usize, &Token)| {
        let is_own = |term: &Term| claim.tokens.iter().all(|other| other.term != *term || other.clause == token.clause);
        let words: Vec<_> = claim
            .scope(*at)
            .filter(is_own)
            .filter(|term| claim.context.iter().all(|above| above.term != *term))
            .collect();
        let restricts = |role| {
            matches!(role, Role::Only | Role::Exception | Role::Negation(_) | Role::Duty(Duty::Must) | Role::Bound(_))
        };
        let is_restricted = count(theirs, restricts) > 0;
        let is_before_number =
            claim.tokens.get(at + 1).is_some_and(|next| next.kind().is_some_and(ValueKind::is_numeric));
        let is_ordered =
            count(heirs, |role| role == Role::Then) > 0 || tokens(heirs).any(|token| token.term == Term::of("first"));
        let is_strict = at.checked_sub(1).is_some_and(|before| claim.tokens[before].role == Role::Only);
        let is_temporal = WEAK_CONDITIONS.contains(&claim.written(token).to_lowercase());
        let is_scarcer = |term: &Term| alignment.other.index.count(*term) < alignment.own.index.count(*term);
        let may_be_gone = at + usize::from(claim.text.contains([',', '.'])) > 0
            && words.iter().any(is_scarcer)
            && (words.len() > 1 || !is_temporal)
            && (!has_as_many || (novelty == 0 && words.len() > 1));
        match token.role {
            Role::Condition
                if is_strict && !has_as_many && words.iter().all(|term| alignment.other.index.count(*term) == 0) =>
            {
                !words.is_empty()
            }
            Role::Only if count(theirs, |role| role == Role::Only) > 0 => false,
            Role::Only if !is_restricted => {
                !is_before_number && novelty == 0 && alignment.coverage(claim.terms.iter().copied(), heirs) > 0.7
            }
            Role::Exception if !is_restricted && count(theirs, is_marker) == 0 => true,
            Role::Order(_) if is_ordered => false,
            _ => may_be_gone && novelty < words.len() && alignment.coverage(words.iter().copied(), heirs) < 0.25,
        }
    };
    // "in production" limits a rule as much as an "if" does.
    let is_lost_setting = |token: &&Token| {
        let is_placed = || {
            lexicon::words(&claim.text[..token.span.start])
                .last()
                .is_some_and(|word| LIMITING_PREPOSITIONS.contains(word))
        };
        token.term.is_setting()
            && !token.is_quoted
            && is_placed()
            && !theirs.iter().any(|other| other.knows(token.term))
    };
    let dropped = claim.with_role(is_marker).find(is_dropped).map(|(_, token)| token);
    let token = dropped.or_else(|| claim.tokens.iter().find(is_lost_setting))?;
    if ASIDES.is_in(&claim.text) {
        return None;
    }
    Some(Finding::at(Class::Condition, "condition dropped", claim, token))
}

/// A clause none of whose words is left, in a sentence that took no new ones.
pub fn clause(rewording: &Rewording) -> Option<Finding> {
    const MIN_WORDS: usize = 3;
    let (alignment, claim, heirs) = (rewording.alignment, rewording.claim, &rewording.heirs[..]);
    let novelty = alignment.novelty(heirs);
    claim.tokens.chunk_by(|a, b| a.clause == b.clause).find_map(|clause| {
        let is_elsewhere =
            |term: Term| claim.tokens.iter().any(|other| other.term == term && other.clause != clause[0].clause);
        let words = clause.iter().filter(|token| token.is_content() && !token.is_quoted && !is_elsewhere(token.term));
        let (kept, gone): (Vec<_>, Vec<_>) = words.partition(|token| heirs.iter().any(|other| other.knows(token.term)));
        let nowhere = gone
            .iter()
            .filter(|token| alignment.other.index.count(token.term) < alignment.own.index.count(token.term))
            .count();
        let text = &claim.text[clause[0].span.start..clause.iter().map(|token| token.span.end).max()?];
        // A lost value is reported as that already.
        let is_wordy = gone.iter().all(|token| token.kind().is_none());
        // What follows "if … and", or opens with "For", is a condition without a word that says so.
        let follows_condition = clause[0].role == Role::And
            && claim.tokens.iter().any(|token| token.role == Role::Condition && token.clause + 1 == clause[0].clause);
        let limits =
            follows_condition || clause[0].clause == claim.tokens[0].clause && LIMITING_PREPOSITIONS.opens(&claim.text);
        let is_lost = kept.is_empty()
            && is_wordy
            && nowhere + usize::from(limits) >= MIN_WORDS + 2 * novelty
            && !claim.text.trim_end().ends_with(':')
            && !ASIDES.is_in(&claim.text);
        is_lost
            .then(|| Finding::new(Class::Vanished, "part of a fact lost", text, claim.line_of(&clause[0]), &claim.text))
    })
}

/// In a rule that is otherwise as it was, a member of a list is gone.
pub fn list_member(rewording: &Rewording) -> Option<Finding> {
    let (claim, (gone, come)) = (rewording.claim, rewording.light_edit()?);
    let ([first, .., last], []) = (&gone[..], &come[..]) else { return None };
    let is_member = gone.iter().all(|token| matches!(token.role, Role::Word | Role::Name | Role::And))
        && gone.iter().any(|token| token.role == Role::And)
        && gone.iter().any(|token| token.is_content() && !rewording.main().knows(token.term));
    let words = claim.text.get(first.span.start..last.span.end).filter(|_| is_member && rewording.was_firm(claim))?;
    Some(Finding::new(Class::Vanished, "part of a rule lost", words, claim.line_of(first), &claim.text))
}

/// A number in words may be dropped as filler ("two things to note"), but not changed.
pub fn spelled_number(rewording: &Rewording) -> Option<Finding> {
    let (alignment, claim, theirs) = (rewording.alignment, rewording.claim, &rewording.theirs[..]);
    let is_gone = |token: &&Token| {
        token.kind() == Some(ValueKind::Spelled)
            && token.unit.is_none()
            && !token.is_quoted
            && alignment.other.index.count(token.term) == 0
    };
    let (token, counted) = claim
        .tokens
        .iter()
        .zip(claim.tokens.iter().skip(1).map(Some).chain([None]))
        .find(|(token, _)| is_gone(token))?;
    let has_other = tokens(theirs)
        .any(|new| new.kind().is_some_and(ValueKind::is_numeric) && alignment.own.index.count(new.term) == 0);
    let is_noun_kept = counted.is_some_and(|noun| noun.is_content() && theirs[0].has(noun.term))
        && !claim.text.trim_end().ends_with(':');
    (has_other || is_noun_kept).then(|| Finding::at(Class::Number, "number lost", claim, token))
}
