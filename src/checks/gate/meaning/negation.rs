//! A negation that is lost or added, whether it is a word of its own or part of another.

use super::rewording::{Rewording, is_firm_negation, tokens};
use crate::{
    checks::gate::{Class, Finding},
    text::{
        align::Alignment,
        claims::{Claim, Negation, Role, Token},
        lexicon::{CLAIMS, WordList},
    },
};

static NEGATING_STEMS: WordList = CLAIMS.list("negating_stems");
static NEGATIVE_PREFIXES: WordList = CLAIMS.list("negative_prefixes");

pub fn lost(rewording: &Rewording) -> Option<Finding> {
    let token = unmatched_negation(rewording.alignment, rewording.claim, &rewording.theirs)?;
    Some(Finding::at(Class::Negation, "negation lost", rewording.claim, token))
}

pub fn added(rewording: &Rewording) -> Option<Finding> {
    let token = unmatched_negation(rewording.alignment, rewording.claim, &rewording.theirs)?;
    Some(Finding::at(Class::Negation, "negation added", rewording.claim, token))
}

/// A word lost or gained a negative prefix, as "unfinished" did in "finished", and no negation makes up for it.
pub fn affix(rewording: &Rewording) -> Option<Finding> {
    let (claim, other) = (rewording.claim, rewording.main());
    let negations = |claim: &Claim| claim.tokens.iter().filter(|token| is_firm_negation(claim, token)).count();
    if negations(claim) != negations(other) {
        return None;
    }
    let only_in = |claim: &Claim, other: &Claim, token: &Token| {
        let word = claim.written(token).to_lowercase();
        (!token.is_quoted && other.tokens.iter().all(|theirs| !other.written(theirs).eq_ignore_ascii_case(&word)))
            .then_some(word)
    };
    let come: Vec<_> = other.tokens.iter().filter_map(|token| only_in(other, claim, token)).collect();
    claim.tokens.iter().find_map(|token| {
        let gone = only_in(claim, other, token)?;
        let new = come.iter().find(|new| positive_of(&gone) == Some(new) || positive_of(new) == Some(&gone))?;
        Some(Finding::at(Class::Opposite, &format!("turned into \"{new}\""), claim, token))
    })
}

/// A verb that negates, such as "lack" or "prevent", is all that changed, and it gave way to one that does not.
pub fn verb(rewording: &Rewording) -> Option<Finding> {
    let (claim, other) = (rewording.claim, rewording.main());
    let (gone, come) = rewording.light_edit()?;
    let ([old], [new]) = (&gone[..], &come[..]) else { return None };
    let negates = |claim: &Claim, token: &Token| {
        let word = claim.written(token).to_lowercase();
        NEGATING_STEMS.iter().any(|stem| word.starts_with(stem))
    };
    let is_plain = |claim: &Claim, token: &Token| {
        token.role == Role::Word
            && !negates(claim, token)
            && positive_of(&claim.written(token).to_lowercase()).is_none()
    };
    (negates(claim, old) && is_plain(other, new) || is_plain(claim, old) && negates(other, new))
        .then(|| Finding::at(Class::Opposite, &format!("turned into \"{}\"", other.written(new)), claim, old))
}

/// "safe" for "unsafe", and "state" for "stateless", if the word has such a form at all.
fn positive_of(word: &str) -> Option<&str> {
    const MIN_LETTERS: usize = 4;
    let without_prefix = NEGATIVE_PREFIXES.iter().find_map(|prefix| word.strip_prefix(prefix));
    without_prefix.or(word.strip_suffix("less")).filter(|rest| rest.len() >= MIN_LETTERS)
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
        let is_head_kept = head.is_some_and(|head| other.has(head));
        !is_negated_there
            && !has_enough
            && !is_turned_round
            && (is_head_kept || alignment.coverage(clause.iter().copied(), &[other]) >= 0.6)
    };
    let firm = claim.with_role(|role| matches!(role, Role::Negation(_)));
    firm.filter(|(_, token)| is_firm_negation(claim, token)).find(is_unmatched).map(|(_, token)| token)
}

/// "unsafe" in place of "not safe".
fn is_negative_form(theirs: &[&Claim], token: &Token, claim: &Claim) -> bool {
    let owner = theirs.iter().find(|other| other.tokens.as_ptr_range().contains(&std::ptr::from_ref(token)));
    let word = owner.map(|owner| owner.written(token).to_lowercase()).unwrap_or_default();
    let root = positive_of(&word).and_then(|positive| positive.get(..4));
    token.role == Role::Word
        && root.is_some_and(|root| claim.text.contains(root) || word.starts_with("un") || word.ends_with("less"))
}
