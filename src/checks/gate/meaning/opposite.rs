//! A word that gave way to its opposite, or to another of its kind.

use super::rewording::{Rewording, is_firm_negation, is_word};
use crate::{
    checks::gate::{Class, Finding},
    text::claims::{BEFORE_TOOL, Claim, Role, Token},
};

fn is_under_negation(claim: &Claim, token: &Token) -> bool {
    claim.tokens.iter().any(|other| other.clause == token.clause && is_firm_negation(claim, other))
}

/// A setting that was on is off, or the reverse.
pub fn switch(rewording: &Rewording) -> Option<Finding> {
    // Elsewhere in a sentence, "on" is a preposition.
    let state = |claim: &Claim| {
        let words: Vec<_> = claim.text.trim_end_matches(['.', ' ']).split(' ').collect();
        let is_state =
            |at: &usize| *at + 1 == words.len() || *at > 0 && words[*at - 1] == "is" || words[*at + 1] == "by";
        let states: Vec<_> = (0..words.len())
            .filter(is_state)
            .filter_map(|at| ["on", "off"].into_iter().find(|state| *state == words[at]))
            .collect();
        if let [only] = states[..] { Some(only) } else { None }
    };
    let (claim, other) = (rewording.claim, rewording.main());
    let (from, to) = (state(claim)?, state(other)?);
    (from != to && claim.is_negated() == other.is_negated())
        .then(|| Finding::new(Class::Opposite, &format!("turned into \"{to}\""), from, claim.line, &claim.text))
}

/// In a sentence that is otherwise as it was, a name or a tool was replaced, or "and" became "or".
pub fn replaced(rewording: &Rewording) -> Option<Finding> {
    let (claim, other) = (rewording.claim, rewording.main());
    let (gone, come) = rewording.light_edit()?;
    let ([old], [new]) = (&gone[..], &come[..]) else { return None };
    let word_before = claim.text[..old.span.start].split_whitespace().next_back().unwrap_or_default().to_lowercase();
    let is_named = old.role == Role::Name && new.role == Role::Name || BEFORE_TOOL.contains(&word_before);
    let class = match (old.role, new.role) {
        (Role::And, Role::And) if is_word(claim, old, "or") != is_word(other, new, "or") && !claim.is_negated() => {
            Class::Condition
        }
        _ if is_named && old.kind().is_none() && old.is_content() && new.is_content() => Class::Opposite,
        _ => return None,
    };
    Some(Finding::at(class, &format!("turned into \"{}\"", other.written(new)), claim, old))
}

/// A word gave way to its opposite, or to another day or environment, and no negation makes up for it.
pub fn antonym(rewording: &Rewording) -> Option<Finding> {
    let Rewording { alignment, claim, theirs, .. } = rewording;
    let gone = claim.tokens.iter().filter(|token| {
        token.is_content() && !token.is_quoted && (token.term.has_opposite() || token.term.is_setting())
    });
    gone.filter(|token| {
        !theirs
            .iter()
            .any(|other| other.knows(token.term) || other.terms.iter().any(|term| term.agrees_with(token.term)))
    })
    .find_map(|token| {
        let is_it = |new: &&Token| {
            new.is_content()
                && !claim.knows(new.term)
                && (token.term.opposes(new.term) || token.term.is_other_setting(new.term))
        };
        let (other, new) = theirs.iter().find_map(|other| Some((other, other.tokens.iter().find(is_it)?)))?;
        let new = Some(new)
            .filter(|new| is_under_negation(claim, token) == is_under_negation(other, new))
            .filter(|new| alignment.other.index.count(new.term) > alignment.own.index.count(new.term))?;
        Some(Finding::at(Class::Opposite, &format!("turned into \"{}\"", other.written(new)), claim, token))
    })
}
