//! Changes to what a surviving sentence demands: its polarity, strength, bounds and order.

use super::{
    Class, Finding,
    align::{Alignment, tokens},
};
use crate::text::claims::{Bound, Claim, Duty, Negation, Order, Role, Term, Token, ValueKind};

/// Checks a sentence from before against what it became.
pub fn forward(alignment: &Alignment, claim: &Claim, theirs: &[&Claim]) -> impl Iterator<Item = Finding> + use<> {
    let negation = unmatched_negation(alignment, claim, theirs)
        .map(|token| Finding::at(Class::Negation, "negation lost", claim, token));
    [
        negation,
        bounds(claim, theirs),
        order(claim, theirs),
        opposite(alignment, claim, theirs),
        spelled(alignment, claim, theirs),
    ]
    .into_iter()
    .flatten()
}

/// Checks a sentence from after against where it came from.
pub fn backward(alignment: &Alignment, claim: &Claim, theirs: &[&Claim]) -> Vec<Finding> {
    // A new sentence that merely shares a word or two is an addition.
    if theirs.is_empty() || alignment.coverage(claim.terms.iter().copied(), theirs) < 0.45 {
        return Vec::new();
    }
    // A hedge in some other sentence excuses nothing, if this one plainly comes from the first.
    let sources =
        if alignment.coverage(claim.terms.iter().copied(), &theirs[..1]) >= 0.6 { &theirs[..1] } else { theirs };
    let added = unmatched_negation(alignment, claim, theirs)
        .map(|token| Finding::at(Class::Negation, "negation added", claim, token));
    added.into_iter().chain(weakened(claim, sources)).map(Finding::in_after).collect()
}

/// A negation of this sentence whose words stand on the other side with nothing to negate them.
fn unmatched_negation<'a>(alignment: &Alignment, claim: &'a Claim, theirs: &[&Claim]) -> Option<&'a Token> {
    let is_negative = |token: &Token| matches!(token.role, Role::Negation(_) | Role::Exception);
    if theirs.iter().any(|other| {
        other.context.iter().any(|token| {
            token.role == Role::Negation(Negation::Plain) && claim.context.iter().all(|own| own.term != token.term)
        })
    }) {
        return None;
    }
    let is_unmatched = |(at, token): &(usize, &Token)| {
        let before = claim.tokens[..*at]
            .iter()
            .rev()
            .take_while(|other| other.clause == token.clause)
            .filter(|other| other.is_content());
        let (after, before): (Vec<_>, Vec<_>) = (claim.scope(*at).collect(), before.map(|other| other.term).collect());
        // A "no" alone in a table's cell is about its row.
        let before = if after.is_empty() && before.is_empty() && claim.text.starts_with('|') {
            claim.tokens.iter().filter(|other| other.is_content()).map(|other| other.term).collect()
        } else {
            before
        };
        let head = after.first().or(before.first()).copied();
        let clause: Vec<_> = after.iter().chain(&before).copied().collect();
        let shared = |other: &Claim, number: u16| {
            other
                .tokens
                .iter()
                .filter(|token| token.clause == number && clause.contains(&token.term))
                .map(|token| 2 + usize::from(Some(token.term) == head))
                .sum::<usize>()
        };
        let places = theirs.iter().flat_map(|other| {
            other.tokens.chunk_by(|a, b| a.clause == b.clause).map(move |run| (*other, run[0].clause))
        });
        let Some((other, number)) = places
            .max_by_key(|(other, number)| shared(other, *number))
            .filter(|(other, number)| shared(other, *number) > 0)
        else {
            return false;
        };
        // A negative word that this sentence has too is already spoken for, unless it is in the matching clause.
        let stands_in = |candidate: &Token| {
            is_negative(candidate)
                && (candidate.role == Role::Negation(Negation::Plain)
                    || candidate.term == token.term
                    || !claim.has(candidate.term))
        };
        let own = claim.with_role(|role| role == Role::Negation(Negation::Plain)).count();
        let is_negated_there = other.tokens.iter().any(|token| token.clause == number && stands_in(token));
        let has_enough =
            tokens(theirs).filter(|token| stands_in(token)).count() >= own && other.tokens.iter().any(stands_in);
        let is_turned_round = tokens(theirs).any(|other| {
            let is_new = !claim.tokens.iter().any(|own| own.role == other.role && own.term == other.term);
            is_new
                && (matches!(other.role, Role::Only | Role::Bound(_) | Role::TrailingBound(_) | Role::Order(_))
                    || clause.iter().any(|term| term.opposes(other.term))
                    || is_negative_form(theirs, other, claim))
        });
        // "keeps campaigns from delaying receipts"
        let is_prevented = other
            .text
            .split(" from ")
            .skip(1)
            .any(|rest| rest.split(' ').next().is_some_and(|word| word.ends_with("ing")));
        let is_turned_round = is_turned_round || is_prevented && !claim.text.contains(" from ");
        let is_head_kept = head.is_some_and(|head| other.has(head));
        !is_negated_there
            && !has_enough
            && !is_turned_round
            && (is_head_kept || alignment.coverage(clause.iter().copied(), &[other]) >= 0.6)
    };
    let is_firm = |(_, token): &(usize, &Token)| {
        !token.is_content() || ["without", "avoid"].iter().any(|word| claim.written(token).eq_ignore_ascii_case(word))
    };
    claim.with_role(|role| matches!(role, Role::Negation(_))).filter(is_firm).find(is_unmatched).map(|(_, token)| token)
}

/// "unsafe" for "not safe", or "stateless" for "no state".
fn is_negative_form(theirs: &[&Claim], token: &Token, claim: &Claim) -> bool {
    let owner = theirs.iter().find(|other| other.tokens.as_ptr_range().contains(&std::ptr::from_ref(token)));
    let word = owner.map(|owner| owner.written(token).to_lowercase()).unwrap_or_default();
    let is_prefixed = |prefix: &&str| {
        word.strip_prefix(*prefix).and_then(|rest| rest.get(..4)).is_some_and(|root| claim.text.contains(root))
    };
    token.role == Role::Word
        && (word.ends_with("less")
            || (word.starts_with("un") && word.len() > 5 && !word.starts_with("uni") && !word.starts_with("under"))
            || ["in", "im", "ir", "dis"].iter().any(is_prefixed))
}

/// A hedge in the sentence after, where the one before had none as weak.
fn weakened(claim: &Claim, theirs: &[&Claim]) -> Option<Finding> {
    let duty = |token: &Token| if let Role::Duty(duty) = token.role { Some(duty) } else { None };
    let before: Vec<_> =
        tokens(theirs).chain(theirs.iter().flat_map(|other| other.context.iter())).filter_map(duty).collect();
    // "Need not" and "do not have to" lift a duty, and are no prohibition.
    let waiver = |claim: &Claim| {
        let lifts = |pair: &[Token]| match (pair[0].role, pair[1].role) {
            (Role::Negation(Negation::Plain), Role::Duty(Duty::Must)) => {
                !claim.written(&pair[1]).eq_ignore_ascii_case("always")
            }
            (Role::Duty(Duty::Must), Role::Negation(Negation::Plain)) => {
                claim.written(&pair[0]).eq_ignore_ascii_case("need")
            }
            _ => false,
        };
        claim.tokens.windows(2).position(lifts)
    };
    if theirs.iter().any(|other| waiver(other).is_some()) {
        return None;
    }
    let forbade = theirs[0].text.to_lowercase().contains("must not") || theirs[0].text.to_lowercase().contains("never");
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

/// The bound on a value, with a negation before it worked in: "never more than" is "at most".
fn effective_bound(claim: &Claim, at: usize) -> Option<(Bound, bool)> {
    let is_negated = claim.tokens[..at]
        .iter()
        .any(|token| token.clause == claim.tokens[at].clause && matches!(token.role, Role::Negation(_)));
    claim.bound_of(at).map(|(bound, _)| (bound, is_negated))
}

fn bounds(claim: &Claim, theirs: &[&Claim]) -> Option<Finding> {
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
                *other == bound
                    || (bound == Bound::AtMost || *other == Bound::AtMost)
                        && (theirs[0].terms != claim.terms || claim.written(marker) == "within")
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
        // "Up to 1000 °C" may well be a way there, and "to 1000 °C" says the same.
        let is_destination = claim.written(marker) == "up to" && theirs[0].text.contains(" to ");
        if !now.is_empty() && !has_any_bound && !is_destination && claim.written(marker).contains([' ', '<', '>']) {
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
fn order(claim: &Claim, theirs: &[&Claim]) -> Option<Finding> {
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

fn is_under_negation(claim: &Claim, token: &Token) -> bool {
    claim.tokens.iter().any(|other| other.clause == token.clause && other.role == Role::Negation(Negation::Plain))
}

/// A word gave way to its opposite, or to another day or environment, and no negation makes up for it.
fn opposite(alignment: &Alignment, claim: &Claim, theirs: &[&Claim]) -> Option<Finding> {
    let other = theirs[0];
    let is_switch = |claim: &Claim, word: &str| {
        claim.text.trim_end_matches(['.', ' ']).ends_with(word)
            || claim.text.contains(&format!("is{word} "))
            || claim.text.contains(&format!("{word} by default"))
    };
    if claim.text.contains("without") && !other.text.contains("without") {
        return None;
    }
    if let Some((from, to)) = [(" on", " off"), (" off", " on")].into_iter().find(|(from, to)| {
        claim.is_negated() == other.is_negated()
            && is_switch(claim, from)
            && is_switch(other, to)
            && !is_switch(claim, to)
            && !is_switch(other, from)
    }) {
        return Some(Finding::new(
            Class::Opposite,
            &format!("turned into \"{}\"", to.trim()),
            from.trim(),
            claim.line,
            &claim.text,
        ));
    }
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

/// A number in words may be dropped as filler ("two things to note"), but not changed.
fn spelled(alignment: &Alignment, claim: &Claim, theirs: &[&Claim]) -> Option<Finding> {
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
    let is_noun_kept = !claim.text[..token.span.start].ends_with("the ")
        && counted.is_some_and(|noun| noun.is_content() && theirs[0].has(noun.term))
        && !claim.text.trim_end().ends_with(':')
        && !theirs[0].text.contains("oth ");
    (has_other || is_noun_kept).then(|| Finding::at(Class::Number, "number lost", claim, token))
}
