//! Parts of a surviving sentence that are gone with nothing in their place: a condition, or a whole clause.

use super::{
    Class, Finding,
    align::{Alignment, tokens},
    vanished::is_aside,
};
use crate::text::claims::{Claim, Duty, Negation, Role, Term, Token, ValueKind};

fn is_marker(role: Role) -> bool {
    matches!(role, Role::Condition | Role::Exception | Role::Order(_) | Role::Only)
}

/// `heirs` are those of the counterparts that came from this very sentence.
pub fn condition(alignment: &Alignment, claim: &Claim, theirs: &[&Claim], heirs: &[&Claim]) -> Option<Finding> {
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
        let is_restricted = count(theirs, restricts) > 0 || theirs.iter().any(|other| other.text.contains("just "));
        let is_before_number =
            claim.tokens.get(at + 1).is_some_and(|next| next.kind().is_some_and(ValueKind::is_numeric));
        let is_ordered = count(heirs, |role| role == Role::Then) > 0
            || heirs.iter().any(|other| other.text.to_lowercase().contains("first"));
        let is_strict = at.checked_sub(1).is_some_and(|before| claim.tokens[before].role == Role::Only);
        // "once you've seen it" and "when it is set up" only move the story along.
        let is_temporal = matches!(claim.written(token).to_lowercase().as_str(), "once" | "while" | "where")
            || claim.text[token.span.end..].starts_with(" it is");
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
            Role::Exception if !is_restricted && count(theirs, is_marker) == 0 => {
                !heirs.iter().any(|other| other.text.contains(" to ")) || !claim.written(token).ends_with("til")
            }
            Role::Order(_) if is_ordered => false,
            _ => may_be_gone && novelty < words.len() && alignment.coverage(words.iter().copied(), heirs) < 0.25,
        }
    };
    // "in production" limits a rule as much as an "if" does.
    let is_lost_setting = |token: &&Token| {
        let is_placed =
            || ["in ", "on ", "for "].iter().any(|word| claim.text[..token.span.start].to_lowercase().ends_with(word));
        token.term.is_setting()
            && !token.is_quoted
            && is_placed()
            && !theirs.iter().any(|other| other.knows(token.term))
    };
    let dropped = claim.with_role(is_marker).find(is_dropped).map(|(_, token)| token);
    let token = dropped.or_else(|| claim.tokens.iter().find(is_lost_setting))?;
    if is_aside(&claim.text) {
        return None;
    }
    Some(Finding::at(Class::Condition, "condition dropped", claim, token))
}

/// A clause none of whose words is left, in a sentence that took no new ones.
pub fn detail(alignment: &Alignment, claim: &Claim, heirs: &[&Claim]) -> Option<Finding> {
    const MIN_WORDS: usize = 3;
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
        let limits = follows_condition
            || clause[0].clause == claim.tokens[0].clause
                && ["For ", "On ", "In "].iter().any(|word| claim.text.starts_with(word));
        let is_lost = kept.is_empty()
            && is_wordy
            && nowhere + usize::from(limits) >= MIN_WORDS + 2 * novelty
            && !claim.text.trim_end().ends_with(':')
            && !is_aside(&claim.text);
        is_lost
            .then(|| Finding::new(Class::Vanished, "part of a fact lost", text, claim.line_of(&clause[0]), &claim.text))
    })
}

/// In a sentence that is otherwise as it was: a member of a list gone, a name replaced, or "and" turned into "or".
pub fn light_edit(claim: &Claim, other: &Claim) -> Option<Finding> {
    let [old, new] =
        [claim, other].map(|claim| claim.tokens.iter().filter(|token| !token.is_quoted).collect::<Vec<_>>());
    let same = |(a, b): &(&&Token, &&Token)| a.term == b.term;
    let head = old.iter().zip(&new).take_while(same).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(same).count();
    let (gone, come) = (&old[head..old.len() - tail], &new[head..new.len() - tail]);
    let before = |token: &Token| claim.text[..token.span.start].to_lowercase();
    let is_rule =
        claim.tokens.iter().any(|token| matches!(token.role, Role::Negation(Negation::Plain) | Role::Duty(Duty::Must)))
            || claim.text.starts_with("Always");
    match (gone, come) {
        _ if head + tail == 0 => None,
        ([a], [b])
            if a.role == Role::And
                && b.role == Role::And
                && claim.written(a) != "plus"
                && other.written(b) != "plus"
                && !claim.is_negated() =>
        {
            Some(Finding::at(Class::Condition, &format!("turned into \"{}\"", other.written(b)), claim, a))
        }
        ([a], [b])
            if a.kind().is_none()
                && a.is_content()
                && b.is_content()
                && (a.role == Role::Name && b.role == Role::Name
                    || ["use ", "uses ", "via "].iter().any(|word| before(a).ends_with(word))) =>
        {
            Some(Finding::at(Class::Opposite, &format!("turned into \"{}\"", other.written(b)), claim, a))
        }
        ([first, .., last], [])
            if is_rule
                && gone.iter().all(|token| matches!(token.role, Role::Word | Role::Name | Role::And))
                && gone.iter().any(|token| token.role == Role::And)
                && gone.iter().any(|token| token.is_content() && !other.knows(token.term)) =>
        {
            Some(Finding::new(
                Class::Vanished,
                "part of a rule lost",
                claim.text.get(first.span.start..last.span.end)?,
                claim.line_of(first),
                &claim.text,
            ))
        }
        _ => None,
    }
}
