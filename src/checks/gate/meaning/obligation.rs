//! A demand that became a wish, a habit or a choice.

use super::rewording::{Rewording, is_word, tokens};
use crate::{
    checks::gate::{Class, Finding},
    text::claims::{Claim, Duty, Negation, Role, Token},
};

/// A hedge in the sentence after, where the one before had none as weak.
pub fn weakened(rewording: &Rewording) -> Option<Finding> {
    let Rewording { alignment, claim, theirs, .. } = rewording;
    // A hedge in some other sentence excuses nothing, if this one plainly comes from the first.
    let is_from_first = alignment.coverage(claim.terms.iter().copied(), &theirs[..1]) >= 0.6;
    let theirs = if is_from_first { &theirs[..1] } else { &theirs[..] };
    let duty = |token: &Token| if let Role::Duty(duty) = token.role { Some(duty) } else { None };
    let before: Vec<_> =
        tokens(theirs).chain(theirs.iter().flat_map(|other| other.context.iter())).filter_map(duty).collect();
    // "Need not" and "do not have to" lift a duty, and are no prohibition.
    let waiver = |claim: &Claim| {
        let lifts = |pair: &[Token]| match (pair[0].role, pair[1].role) {
            (Role::Negation(Negation::Plain), Role::Duty(Duty::Must)) => !is_word(claim, &pair[1], "always"),
            (Role::Duty(Duty::Must), Role::Negation(Negation::Plain)) => is_word(claim, &pair[0], "need"),
            _ => false,
        };
        claim.tokens.windows(2).position(lifts)
    };
    if theirs.iter().any(|other| waiver(other).is_some()) {
        return None;
    }
    let forbade = theirs[0].is_negated() && rewording.was_firm(theirs[0]);
    if forbade && let Some(at) = waiver(claim) {
        return Some(Finding::at(Class::Obligation, "obligation weakened", claim, &claim.tokens[at]));
    }
    let was_firm =
        before.contains(&Duty::Must) || tokens(theirs).any(|token| token.role == Role::Negation(Negation::Plain));
    let is_weaker = |token: &&Token| {
        let is_limited = claim.tokens.iter().any(|other| {
            other.clause == token.clause
                && matches!(other.role, Role::Only | Role::Negation(Negation::Plain) | Role::Bound(_))
        });
        let is_still_firm = claim.tokens.iter().filter_map(duty).filter(|duty| *duty == Duty::Must).count()
            >= before.iter().filter(|duty| **duty == Duty::Must).count();

        match duty(token) {
            Some(Duty::Usual) => {
                (was_firm && !is_still_firm || theirs[0].terms == claim.terms)
                    && !before.contains(&Duty::Usual)
                    && !before.contains(&Duty::Hedged)
            }
            Some(Duty::Hedged) => {
                let was_soft = before.iter().any(|duty| *duty != Duty::Must && (*duty != Duty::May || !was_firm));
                !was_soft || (was_firm && !is_still_firm && !before.contains(&Duty::Hedged))
            }
            Some(Duty::Should) => was_firm && !before.contains(&Duty::Should) && !before.contains(&Duty::Hedged),
            Some(Duty::May) => {
                !is_limited && !is_still_firm && !before.contains(&Duty::May) && !before.contains(&Duty::Hedged)
            }
            _ => false,
        }
    };
    claim.tokens.iter().find(is_weaker).map(|token| Finding::at(Class::Obligation, "obligation weakened", claim, token))
}
