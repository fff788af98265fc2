//! Checks that what a sentence says survives its rewording, by a short list of named rules.
//!
//! The aligner pairs the sentences of both sides. Each rule in the two tables looks at one pair, and `vanished` and `swap`
//! look across all of them. The words that the rules go by are in the claims' lexicon.

mod comparison;
mod dropped;
mod negation;
mod obligation;
mod opposite;
mod rewording;
mod swap;
mod vanished;

use self::rewording::Rewording;
use super::Finding;
use crate::{
    sys::parallel::{self, InParallel},
    text::align::{Alignment, ChangedClaims, Sentences, Version},
};

type Rule = fn(&Rewording) -> Option<Finding>;

/// For a sentence from before. Of each group, only the first rule that objects is heard, since they see one thing.
const OF_OLD: &[&[Rule]] = &[
    &[negation::lost],
    &[comparison::bounds],
    &[comparison::order],
    &[opposite::switch, opposite::antonym, negation::affix],
    &[dropped::spelled_number],
    &[dropped::condition, dropped::clause],
    &[swap::transposed],
];
/// These are asked only if none of those objects.
const OF_LIGHT_EDITS: &[Rule] = &[opposite::replaced, negation::verb, dropped::list_member];
/// For a sentence from after.
const OF_NEW: &[Rule] = &[negation::added, obligation::weakened];

/// A new sentence that has less of its words from before is an addition.
const MIN_INHERITED: f32 = 0.45;

pub fn check(before: &Version, changes: &ChangedClaims) -> Vec<Finding> {
    let (old, new) = parallel::join(|| Sentences::among(&changes.lost), || Sentences::among(&changes.gained));
    let (mut findings, swapped) =
        parallel::join(|| of_sentences(&old, &new, before, &changes.untouched), || swap::check(&old, &new));
    findings.extend(swapped);
    findings
}

fn of_sentences(old: &Sentences, new: &Sentences, before: &Version, untouched: &[bool]) -> Vec<Finding> {
    let (forward, backward) = parallel::join(|| Alignment::new(old, new), || Alignment::new(new, old));
    let mut findings = Vec::new();
    let vanished = vanished::check(&forward, &backward, before, untouched, &mut findings);
    let of_old = (0..old.claims.len()).filter(|at| !vanished[*at] && forward.is_reworded(*at)).par_flat_map(|at| {
        let (theirs, heirs) = (forward.counterparts(at), forward.heirs(at, &backward));
        let rewording =
            Rewording { alignment: &forward, before: &before.document, claim: old.claims[at], theirs, heirs };
        let first_of = |rules: &[Rule]| rules.iter().find_map(|rule| rule(&rewording));
        let found: Vec<_> = OF_OLD.iter().filter_map(|group| first_of(group)).collect();
        if found.is_empty() { Vec::from_iter(first_of(OF_LIGHT_EDITS)) } else { found }
    });
    let of_new = (0..new.claims.len()).filter(|at| backward.is_reworded(*at)).par_flat_map(|at| {
        let (claim, theirs) = (new.claims[at], backward.counterparts(at));
        if backward.coverage(claim.terms.iter().copied(), &theirs) < MIN_INHERITED {
            return Vec::new();
        }
        let rewording = Rewording { alignment: &backward, before: &before.document, claim, theirs, heirs: Vec::new() };
        OF_NEW.iter().filter_map(|rule| rule(&rewording)).map(Finding::in_after).collect()
    });
    findings.extend(of_old.into_iter().chain(of_new));
    findings
}
