//! Finds the passages that repeat or contradict each other.

use foldhash::{HashMap, HashSet};

use super::{
    contradictions::is_contradiction,
    drift::differ_only_in_the_agent,
    pair::PairKind,
    parse::{Located, SELF_CONTAINED, follow_one_form, have_other_labels},
};
use crate::{
    sys::parallel::InParallel,
    text::{
        claims::headings_contrast,
        lexicon::{CLAIMS, WordList, words},
        note::{folder, is_index, stem},
        similarity::{Term, TermIndex, shared_terms, similarity, weighted_similarity},
    },
};

static OWN_FOLDER: WordList = CLAIMS.list("own_folder");

/// What has more look-alikes than this is a formula, such as a footer, or a pattern that many entries fill in.
pub const MAX_REPEATS: usize = 4;
const CANDIDATES: usize = 12;
/// Passages that are less alike than this are not compared further.
const MIN_COMPARED: f32 = 1.0 / 3.0;
/// The share of their words, weighted by rarity, from which two passages say the same.
const SAME: f32 = 0.56;
/// Sentences and the lines of one note share words more readily, so they need more.
const SURELY_SAME: f32 = 0.75;
/// Two phrases need this much, and a phrase and a sentence the next. See [`is_about_one_topic`].
const SAME_PHRASE: f32 = 0.8;
const SAME_AS_SENTENCE: f32 = 0.7;
/// So many words in common are more than a topic.
const MANY_SHARED: usize = 8;

pub struct Match<'a> {
    pub kind: PairKind,
    pub first: Located<'a>,
    pub second: Located<'a>,
}

pub fn find<'a>(passages: &[Located<'a>]) -> Vec<Match<'a>> {
    let index = TermIndex::new(passages.iter().map(Located::terms));
    let weight = |term: &Term| (1.0 + (passages.len() + 20) as f32 / index.count(*term) as f32).ln();
    let mut copies = HashMap::<_, usize>::default();
    for passage in passages {
        *copies.entry((&passage.note.project, passage.passage.key)).or_default() += 1;
    }
    // A tool's stamp stands in many folders of a project, though few of them load together.
    let is_stamp = |one: Located| copies[&(&one.note.project, one.passage.key)] > MAX_REPEATS + 1;
    let matches_of = |at: usize| {
        let own = passages[at];
        let (mut found, mut alike) = (Vec::new(), HashSet::default());
        for other_at in index.candidates(own.terms(), at, CANDIDATES) {
            let other = passages[other_at];
            if own.place() == other.place() || similarity(own.terms(), other.terms()) < MIN_COMPARED {
                continue;
            }
            let are_counterparts = own.note.is_counterpart_of(other.note);
            if !are_counterparts && !own.note.can_meet(other.note) {
                continue;
            }
            let (first, second) = (at.min(other_at), at.max(other_at));
            let likeness = weighted_similarity(own.terms(), other.terms(), weight);
            let kind = match judge(passages[first], passages[second], likeness) {
                Some(PairKind::Contradiction) if are_counterparts => {
                    (!differ_only_in_the_agent(&own.passage.text, &other.passage.text)).then_some(PairKind::Drift)
                }
                Some(PairKind::Duplicate) if is_stamp(own) || is_stamp(other) => None,
                kind => kind.filter(|_| !are_counterparts),
            };
            found.extend(kind.map(|kind| (first, second, kind)));
            alike.extend((kind.is_some() || likeness >= SAME).then_some(other.place()));
        }
        if alike.len() > MAX_REPEATS { Vec::new() } else { found }
    };
    let mut found: Vec<_> = (0..passages.len()).par_flat_map(matches_of);
    // A contradiction is shown by its sentences, and a repeat by as much as is repeated.
    found.sort_unstable_by_key(|&(first, second, kind)| {
        let wholes = usize::from(passages[first].passage.is_whole) + usize::from(passages[second].passage.is_whole);
        (kind, if kind == PairKind::Duplicate { 2 - wholes } else { wholes }, first, second)
    });
    let (mut told, mut repeated) = (HashSet::default(), HashSet::default());
    let mut matches = Vec::new();
    for (first, second, kind) in found {
        let (first, second) = (passages[first], passages[second]);
        // Three copies are two pairs.
        if told.insert((first.place(), second.place()))
            && (kind != PairKind::Duplicate || repeated.insert(second.place()))
        {
            matches.push(Match { kind, first, second });
        }
    }
    matches
}

fn judge(first: Located, second: Located, likeness: f32) -> Option<PairKind> {
    let kind = if is_contradiction(first, second) {
        PairKind::Contradiction
    } else {
        is_repeat(first, second, likeness).then_some(PairKind::Duplicate)?
    };
    let are_apart = headings_contrast(&first.passage.context, &second.passage.context)
        || are_each_about_their_folder(first, second)
        || names_own_subject(first, second) && names_own_subject(second, first);
    (!are_apart).then_some(kind)
}

/// "This package" is another thing in another folder, and "here" is another place.
fn are_each_about_their_folder(first: Located, second: Located) -> bool {
    let names_its_folder = |side: Located| OWN_FOLDER.is_in(&side.passage.text);
    let says_here = |side: Located| words(&side.passage.text).iter().any(|word| word == "here");
    let are_in_two_folders = folder(&first.note.entry.id.path) != folder(&second.note.entry.id.path);
    let are_for_two_folders = first.note.subfolder() != second.note.subfolder();
    are_in_two_folders && names_its_folder(first) && names_its_folder(second)
        || are_for_two_folders && (says_here(first) || says_here(second))
}

/// Whether a passage has a word of its note's name that the other lacks, as "bug" in `bug-reports.md` may be.
fn names_own_subject(own: Located, other: Located) -> bool {
    let name_of = |side: Located| words(&stem(&side.note.entry.id.path).replace(['-', '_'], " "));
    let (said, theirs) = (words(&own.passage.text), [name_of(other), words(&other.passage.text)].concat());
    name_of(own).iter().any(|word| said.contains(word) && !theirs.contains(word))
}

fn is_repeat(first: Located, second: Located, likeness: f32) -> bool {
    let (one, other) = (first.passage, second.passage);
    let (is_same_note, fewest) = (first.at == second.at, first.terms().len().min(second.terms().len()));
    let are_wholes = one.is_whole && other.is_whole;
    let needed = match (are_wholes, is_same_note) {
        _ if fewest < SELF_CONTAINED => SURELY_SAME,
        (true, false) => SAME,
        (true, true) if fewest >= 2 * SELF_CONTAINED && one.context != other.context => SAME,
        _ => SURELY_SAME,
    };
    if likeness < needed || fewest < if are_wholes { 3 } else { SELF_CONTAINED } || one.is_bound || other.is_bound {
        return false;
    }
    // "Risk: low" is about what it stands under, and "Run the security review" is one step of several.
    let has_label = one.label().is_some() || other.label().is_some();
    let are_phrases = !one.statement.is_sentence && !other.statement.is_sentence;
    let is_fragment =
        fewest < SELF_CONTAINED && (has_label || are_phrases && fewest == 3 || first.terms() != second.terms());
    let is_variant = one.statement.is_variant_of(&other.statement)
        && (fewest < SELF_CONTAINED + 2 || has_label && one.label() == other.label());
    if is_fragment || is_variant || is_about_one_topic(first, second, likeness) {
        return false;
    }
    let is_apart = if is_same_note {
        // An exact repeat under one heading is the wash's to remove.
        let is_together = one.context == other.context;
        // Instructions sum up in one section what another spells out, and put neighbouring rules in the same words.
        let is_reworded = first.terms() != second.terms() || one.statement.is_sentence != other.statement.is_sentence;
        // A sentence that another section has nearly all of is no summary, though.
        let is_said_again = !is_together
            && one.statement.is_sentence
            && other.statement.is_sentence
            && shared_terms(first.terms(), second.terms()) + 1 >= fewest;
        is_reworded && !is_said_again && first.note.root.kind.holds_instructions()
            || one.key == other.key && (are_wholes || one.text.chars().count() < 40)
            || have_other_labels(one, other) && (is_together || fewest < 2 * SELF_CONTAINED)
            || !is_together && fewest < SELF_CONTAINED
    } else {
        fewest < SELF_CONTAINED && follow_one_form(first, second) || sums_up(first, second) || sums_up(second, first)
    };
    !is_apart && one.statement.could_repeat(&other.statement)
}

/// "MinIO storage, uploads" and "Uploads: MinIO, for PDFs" name the same things, and each says something else of them.
/// So a phrase repeats only what holds all of it, or nearly all.
fn is_about_one_topic(first: Located, second: Located, likeness: f32) -> bool {
    let shared = shared_terms(first.terms(), second.terms());
    let is_sentence = |side: &&Located| side.passage.statement.is_sentence || side.passage.text.ends_with('.');
    let needed = match [first, second].iter().filter(is_sentence).count() {
        0 => SAME_PHRASE,
        1 => SAME_AS_SENTENCE,
        _ => return false,
    };
    likeness < needed && shared < MANY_SHARED.min(first.terms().len()).min(second.terms().len())
}

/// Whether one is an index's line for the other's note, which is there to repeat it.
fn sums_up(line: Located, other: Located) -> bool {
    is_index(&line.note.entry.id.path) && line.passage.text.contains(stem(&other.note.entry.id.path))
}
