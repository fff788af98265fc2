//! A bound or an order that changed.

use super::rewording::{Rewording, tokens};
use crate::{
    checks::gate::{Class, Finding},
    text::{
        claims::{Bound, Claim, Order, Role, Token, ValueKind},
        similarity::Term,
    },
};

/// The bound on a value, with a negation before it worked in: "never more than" is "at most".
fn effective_bound(claim: &Claim, at: usize) -> Option<(Bound, bool)> {
    let is_negated = claim.tokens[..at]
        .iter()
        .any(|token| token.clause == claim.tokens[at].clause && matches!(token.role, Role::Negation(_)));
    claim.bound_of(at).map(|(bound, _)| (bound, is_negated))
}

pub fn bounds(rewording: &Rewording) -> Option<Finding> {
    let (claim, theirs) = (rewording.claim, &rewording.theirs[..]);
    for (at, value) in claim
        .with_role(|role| matches!(role, Role::Value(kind) if kind.is_numeric()))
        .filter(|(_, token)| !token.is_quoted)
    {
        let (Some((bound, is_negated)), Some((_, marker))) = (effective_bound(claim, at), claim.bound_of(at)) else {
            continue;
        };
        let places = theirs.iter().flat_map(|other| {
            other
                .tokens
                .iter()
                .enumerate()
                .filter(|(_, token)| token.term == value.term)
                .map(|(at, _)| effective_bound(other, at))
        });
        let now: Vec<_> = places.collect();
        let agrees = |(other, other_negated): &(Bound, bool)| match (
            is_negated == *other_negated,
            bound.is_upward() == other.is_upward(),
        ) {
            (true, true) => {
                *other == bound || (bound == Bound::AtMost || *other == Bound::AtMost) && theirs[0].terms != claim.terms
            }
            (false, false) => true,
            // "Over 5 fails" and "at most 5" draw the same line.
            (true, false) => *other == bound.negated() && theirs.iter().all(|other| other.terms != claim.terms),
            (false, true) => true,
        };
        let has_any_bound = tokens(theirs)
            .chain(theirs[0].context.iter())
            .any(|token| matches!(token.role, Role::Bound(_) | Role::TrailingBound(_) | Role::Only | Role::Order(_)));
        if now.iter().all(Option::is_some) && !now.is_empty() && !now.iter().flatten().any(agrees) {
            return Some(Finding::at(Class::Comparison, "comparison changed", claim, marker));
        }
        if !now.is_empty() && !has_any_bound && claim.written(marker).contains([' ', '<', '>']) {
            return Some(Finding::at(Class::Comparison, "comparison lost", claim, marker));
        }
    }
    // A sign between two names, as in `used > limit`.
    let signs = |claim: &Claim| {
        claim.with_role(|role| matches!(role, Role::Bound(_))).map(|(_, token)| token.role).collect::<Vec<_>>()
    };
    let (_, marker) = claim.with_role(|role| matches!(role, Role::Bound(_))).next()?;
    let is_flipped = matches!((&signs(claim)[..], &signs(theirs[0])[..]), ([Role::Bound(a)], [Role::Bound(b)]) if a.is_upward() != b.is_upward());
    // "A is faster than B" may become "B is slower than A", so what follows the sign must be the same thing.
    let object = |claim: &Claim| {
        claim.with_role(|role| matches!(role, Role::Bound(_))).next().and_then(|(at, _)| claim.scope(at).next())
    };
    let is_same_object = object(claim).is_some()
        && object(claim) == object(theirs[0])
        && !claim.tokens.iter().any(|token| token.kind().is_some_and(ValueKind::is_numeric));
    (is_flipped && is_same_object && claim.is_negated() == theirs[0].is_negated())
        .then(|| Finding::at(Class::Comparison, "comparison changed", claim, marker))
}

/// "A before B" may become "B after A", but neither "A after B" nor "B before A".
pub fn order(rewording: &Rewording) -> Option<Finding> {
    let (claim, theirs) = (rewording.claim, &rewording.theirs[..]);
    let is_order = |role| matches!(role, Role::Order(_) | Role::Then);
    // "then" orders two steps, unless it answers an "if".
    let direction = |claim: &Claim, token: &Token| match token.role {
        Role::Order(order) => Some(order),
        _ => claim
            .with_role(|role| matches!(role, Role::Condition | Role::Order(_)))
            .next()
            .is_none()
            .then_some(Order::Before),
    };
    let is_changed = |(at, token): &(usize, &Token)| {
        let object: Vec<_> = claim.scope(*at).collect();
        let subject = |term: &Term| !object.contains(term) && claim.has(*term);
        let verdicts = theirs.iter().flat_map(|other| {
            other.with_role(is_order).filter_map(|(there, marker)| {
                let same = other.scope(there).filter(|term| object.contains(term)).count();
                let crossed = other.scope(there).filter(subject).count();
                let is_object_moved = other.tokens[..there].iter().any(|token| object.contains(&token.term));
                let is_negated_alike = other.is_negated() == claim.is_negated();
                let is_same_way = direction(other, marker)? == direction(claim, token)?;
                if same > 0 && same >= crossed {
                    Some(!is_same_way && is_negated_alike)
                } else if same == 0 && crossed > 0 && is_object_moved {
                    Some(is_same_way && is_negated_alike)
                } else {
                    None
                }
            })
        });
        let verdicts: Vec<_> = verdicts.collect();
        !verdicts.is_empty() && verdicts.iter().all(|is_changed| *is_changed)
    };
    claim
        .with_role(is_order)
        .find(is_changed)
        .map(|(_, token)| Finding::at(Class::Comparison, "order changed", claim, token))
}
