//! Values that traded labels.

use foldhash::HashMap;

use super::rewording::Rewording;
use crate::{
    checks::gate::{Class, Finding},
    sys::{order::OrderBy, parallel},
    text::{
        align::Sentences,
        claims::{Claim, Role, Token, ValueKind},
        lexicon::{CLAIMS, WordList},
        similarity::Term,
    },
};

static ROLE_VERBS: WordList = CLAIMS.list("role_verbs");

/// A value is compared with this many of those that follow it.
const NEIGHBOURS: usize = 6;
/// A value that stands in more places than this has no one label.
const MAX_MENTIONS: usize = 3;
/// How much better each value must fit the other's label than its own.
const MARGIN: f32 = 0.3;

struct Mention<'a> {
    claim: &'a Claim,
    token: &'a Token,
    /// The words around it, weighted by how closely they belong to it.
    label: Vec<(Term, f32)>,
}

/// The words that either side writes as a name, since a capital at the start of a sentence tells nothing.
type Names = foldhash::HashSet<Term>;

/// Only values of one sort can trade places.
fn sort(token: &Token, names: &Names) -> Option<u8> {
    match token.role {
        _ if token.is_quoted => None,
        Role::Name | Role::Word if names.contains(&token.term) => Some(0),
        Role::Name | Role::Word if token.term.is_setting() || token.term.has_opposite() => Some(4),
        Role::Value(kind) if kind.is_numeric() => Some(1),
        Role::Value(ValueKind::Date) => Some(2),
        Role::Value(_) => Some(3),
        _ => None,
    }
}

fn mention<'a>(claim: &'a Claim, at: usize, names: &Names) -> Mention<'a> {
    let sort = |token| sort(token, names);
    let token = &claim.tokens[at];
    let rivals: Vec<_> =
        (0..claim.tokens.len()).filter(|other| *other != at && sort(&claim.tokens[*other]) == sort(token)).collect();
    let mut label = Vec::new();
    for (place, word) in claim.tokens.iter().enumerate().filter(|(place, word)| {
        *place != at
            && !rivals.contains(place)
            && !word.is_quoted
            && (word.is_content() || matches!(word.role, Role::Bound(_)))
    }) {
        // A word belongs to the nearest value, counting a clause boundary as far, and a label usually comes first.
        let distance = |value: usize| {
            2 * value.abs_diff(place)
                + usize::from(value < place)
                + 20 * usize::from(claim.tokens[value].clause.abs_diff(word.clause))
        };
        let is_row_label = claim.text.starts_with('|') && word.clause == claim.tokens[0].clause;
        let is_own = is_row_label || rivals.iter().all(|rival| distance(at) < distance(*rival));
        let weight = match (is_own, word.clause == token.clause) {
            (true, true) => 1.0,
            (true, false) => 0.6,
            (false, _) => 0.15,
        };
        label.push((word.term, weight));
    }
    // In a table, the header of the value's own column is its label.
    let is_row = claim.text.starts_with('|');
    label.extend(
        claim
            .context
            .iter()
            .filter(|word| word.is_content() || matches!(word.role, Role::Bound(_)))
            .map(|word| (word.term, if is_row && word.clause == token.clause { 1.0 } else { 0.4 })),
    );
    Mention { claim, token, label }
}

fn fit(before: &[Mention], after: &[Mention]) -> f32 {
    let shared = |a: &Mention, b: &Mention| {
        let weight_in_b = |term: &Term| {
            b.label.iter().filter(|(other, _)| other == term).map(|(_, weight)| *weight).fold(0.0, f32::max)
        };
        a.label.iter().map(|(term, weight)| weight * weight_in_b(term)).sum::<f32>()
    };
    before.iter().flat_map(|a| after.iter().map(move |b| shared(a, b))).fold(0.0, f32::max)
}

pub fn check(old: &Sentences, new: &Sentences) -> Vec<Finding> {
    fn mentions<'a>(
        side: &Sentences<'a>,
        other: &Sentences,
        names: &Names,
    ) -> (HashMap<Term, Vec<Mention<'a>>>, Vec<Term>) {
        let (mut all, mut order) = (HashMap::<_, Vec<_>>::default(), Vec::new());
        let is_traceable =
            |term| side.index.count(term) <= MAX_MENTIONS && (1..=MAX_MENTIONS).contains(&other.index.count(term));
        for claim in &side.claims {
            for (at, token) in claim
                .tokens
                .iter()
                .enumerate()
                .filter(|(_, token)| sort(token, names).is_some() && is_traceable(token.term))
            {
                let known = all.entry(token.term).or_default();
                order.extend(known.is_empty().then_some(token.term));
                if known.len() < MAX_MENTIONS {
                    known.push(mention(claim, at, names));
                }
            }
        }
        (all, order)
    }
    let names = old.claims.iter().chain(&new.claims).flat_map(|claim| {
        // "Alice owns …": one capitalised word, and then its verb.
        let mut words = claim.text.split(' ');
        let opens_with_name = words.next().is_some_and(|first| {
            first.starts_with(char::is_uppercase) && !first.ends_with('s') && claim.tokens[0].span == (0..first.len())
        }) && words.next().is_some_and(|verb| ROLE_VERBS.contains(verb));
        claim
            .tokens
            .iter()
            .enumerate()
            .filter(move |(at, token)| token.role == Role::Name || *at == 0 && opens_with_name)
    });
    let names: Names = names.map(|(_, token)| token.term).filter(|term| !term.is_setting()).collect();
    let sort = |token| sort(token, &names);
    let ((before, mut order), (after, _)) =
        parallel::join(|| mentions(old, new, &names), || mentions(new, old, &names));
    order.retain(|term| after.contains_key(term));
    order.order_by_key(|term| sort(before[term][0].token));
    let values: Vec<_> =
        order.iter().map(|term| (&before[term], &after[term], fit(&before[term], &after[term]))).collect();
    let mut findings = Vec::new();
    for (at, (was, is, own)) in values.iter().enumerate() {
        let whole: f32 = was[0].label.iter().map(|(_, weight)| weight * weight).sum();
        let others = values[at + 1..]
            .iter()
            .take(NEIGHBOURS)
            .filter(|other| *own < whole - MARGIN && sort(other.0[0].token) == sort(was[0].token));
        for (other_was, other_is, other_own) in others {
            let (crossed, other_crossed) = (fit(was, other_is), fit(other_was, is));
            let (a, b) = (was[0].token, other_was[0].token);
            let are_alternatives = sort(a) != Some(4) || a.term.opposes(b.term) || a.term.is_other_setting(b.term);
            if are_alternatives
                && crossed >= *own
                && other_crossed >= *other_own
                && crossed + other_crossed > own + other_own + 2.0 * MARGIN
            {
                let (one, other) = (&was[0], &other_was[0]);
                let value = format!("{} and {}", one.claim.written(one.token), other.claim.written(other.token));
                findings.push(Finding::new(
                    Class::Swap,
                    "values swapped",
                    &value,
                    one.claim.line_of(one.token),
                    &one.claim.text,
                ));
                break;
            }
        }
    }
    findings
}

/// Two words that changed places in a sentence that is otherwise the same, and that are not just items of a list.
pub fn transposed(rewording: &Rewording) -> Option<Finding> {
    let (claim, other) = (rewording.claim, rewording.main());
    if claim.terms != other.terms {
        return None;
    }
    let [old, new] = [claim, other]
        .map(|claim| claim.tokens.iter().filter(|token| token.is_content() && !token.is_quoted).collect::<Vec<_>>());
    let differing: Vec<_> =
        (0..old.len()).filter(|at| old.len() == new.len() && old[*at].term != new[*at].term).collect();
    let [first, second] = differing[..] else { return None };
    let between = |claim: &Claim, tokens: &[&Token]| {
        claim.text.get(tokens[first].span.end..tokens[second].span.start).unwrap_or_default().to_lowercase()
    };
    let link = between(claim, &old);
    let is_list = second - first <= 1
        && link.split([' ', ',', '/']).all(|word| matches!(word, "" | "and" | "or" | "the"))
        || second - first > 1 && old[first..=second].windows(2).all(|pair| pair[0].clause != pair[1].clause);
    let value = format!("{} and {}", claim.written(old[first]), claim.written(old[second]));
    (!is_list && link == between(other, &new))
        .then(|| Finding::new(Class::Swap, "values swapped", &value, claim.line_of(old[first]), &claim.text))
}
