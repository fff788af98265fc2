//! Finds text that keeps its words and changes its setting, as a line does that goes from "Never:" to "You may:".

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};

use super::{Class, Finding};
use crate::{
    sys::parallel::InParallel,
    text::{
        align::{FileEdit, Version},
        claims::{Negation, Reader, Role, headings_contrast},
        document::{
            Block, BlockKind, Document,
            keys::label_key,
            markdown::{ends_in_colon, strip_bullet},
        },
        lexicon::{CLAIMS, WordList},
        similarity::Term,
    },
};

static RETIRED: WordList = CLAIMS.list("retired");

/// Of more places than this that gained the same words, only the first are looked at.
const MAX_ARRIVALS: usize = 8;
/// A longer lead-in is a sentence with a subject of its own.
const MAX_LABEL_WORDS: usize = 8;

/// One version of one file, indexed by what its blocks say and where.
struct Placed<'a> {
    document: &'a Document<'a>,
    /// For each block: its words, and what stands above it.
    keys: Vec<(Term, Term)>,
    placed: HashSet<(Term, Term)>,
    words: HashSet<Term>,
}

/// A block, by its version and its position there.
type Place<'a> = (&'a Placed<'a>, usize);

impl<'a> Placed<'a> {
    fn of(Version { document, keys: own, .. }: &'a Version) -> Self {
        let key = |at: usize| (own[at], Term::of_all(document.above(at).map(|above| own[above])));
        let keys: Vec<_> = (0..own.len()).map(key).collect();
        Self { placed: keys.iter().copied().collect(), words: own.iter().copied().collect(), keys, document }
    }

    /// The facts that the other version does not have in the same setting.
    fn only_here(&self, other: &Self) -> impl Iterator<Item = usize> {
        let is_fact = |block: &Block| block.is_prose() || block.kind == BlockKind::Code;
        (0..self.keys.len())
            .filter(move |at| is_fact(&self.document.blocks[*at]) && !other.placed.contains(&self.keys[*at]))
    }
}

/// The findings of each file.
pub fn check(files: &[FileEdit]) -> Vec<Vec<Finding>> {
    let versions: Vec<_> = files.iter().par_map(|file| (Placed::of(&file.old), Placed::of(&file.new)));
    let mut arrivals = HashMap::<_, Vec<_>>::default();
    for (file, (old, new)) in versions.iter().enumerate() {
        for at in new.only_here(old) {
            arrivals.entry(new.keys[at].0).or_default().push((file, at));
        }
    }
    let of_file = |(file, (old, new)): (usize, &(Placed, Placed))| {
        let (mut findings, mut reader) = (Vec::new(), Reader::default());
        for at in old.only_here(new) {
            let Some(places) = arrivals.get(&old.keys[at].0) else { continue };
            let own = &places[places.partition_point(|(other, _)| *other < file)..];
            let own = &own[..own.partition_point(|(other, _)| *other == file)];
            let places = if own.is_empty() { &places[..] } else { own };
            if places.len() > MAX_ARRIVALS && own.is_empty() {
                continue;
            }
            // Among many, those at about the same height in the file.
            let middle = places.partition_point(|(_, other)| *other < at).saturating_sub(MAX_ARRIVALS / 2);
            let differences = places[middle.min(places.len().saturating_sub(MAX_ARRIVALS))..].iter().take(MAX_ARRIVALS);
            let differences = differences.map(|(other, there)| {
                let (was, is) = &versions[*other];
                difference(
                    &mut reader,
                    (old, at),
                    (is, *there),
                    Surroundings { left: new, found: was, is_own: *other == file },
                )
            });
            if let Some([what, ..]) = differences.collect::<Option<Vec<_>>>().as_deref() {
                let block = &old.document.blocks[at];
                findings.push(Finding::new(Class::Swap, what, strip_bullet(block.text), block.line, ""));
            }
        }
        findings
    };
    versions.iter().enumerate().par_map(of_file)
}

/// The other versions of the two files that a fact moves between.
struct Surroundings<'a> {
    /// The file that it leaves, afterwards.
    left: &'a Placed<'a>,
    /// The file that it goes to, beforehand.
    found: &'a Placed<'a>,
    /// They are one file.
    is_own: bool,
}

/// The move in words, if the fact says something else in its new place.
fn difference(reader: &mut Reader, old: Place, new: Place, around: Surroundings) -> Option<String> {
    let words = |(version, _): Place, at: usize| version.document.blocks[at].words().to_owned();
    let is_heading = |(version, _): Place, at: usize| version.document.blocks[at].is_heading();
    let above = |(version, at): Place| version.document.above(at).collect::<Vec<_>>();
    let says =
        |place: Place, lead: &str| above(place).into_iter().any(|at| label_key(&words(place, at)) == label_key(lead));
    // A lead-in that stands before and after, and is above the fact only once. This needs no word list.
    let parted = |from: Place, to: Place, others: [&Placed; 2]| {
        above(from).into_iter().any(|at| {
            let lead = &from.0.document.blocks[at];
            (lead.kind == BlockKind::TableHead || !lead.is_heading() && ends_in_colon(lead.text))
                && others.iter().any(|version| version.words.contains(&from.0.keys[at].0))
                && !says(to, lead.words())
        })
    };
    // A long lead-in that was reworded is judged as a sentence. A new paragraph above a list is as often a remark.
    let labels = |place: Place, other: Place, file: &Placed| {
        let counts = |at: &usize| {
            let lead = &place.0.document.blocks[*at];
            let is_unchanged = file.words.contains(&place.0.keys[*at].0);
            match lead.kind {
                BlockKind::Heading => true,
                BlockKind::TableHead => false,
                _ if !ends_in_colon(lead.text) => around.is_own && is_unchanged,
                _ => {
                    is_unchanged
                        || lead.words().split_whitespace().count() <= MAX_LABEL_WORDS
                        || says(other, lead.words())
                }
            }
        };
        above(place).into_iter().rev().filter(counts).collect::<Vec<_>>()
    };
    let (mut from, mut to) = (labels(old, new, around.left), labels(new, old, around.found));
    let texts = |place: Place, labels: &[usize]| Vec::from_iter(labels.iter().map(|at| words(place, *at)));
    let quote = |label: &String| format!("\"{}\"", label.replace("**", ""));
    let name = |labels: Vec<String>| labels.last().map_or("no heading".into(), quote);
    let what = format!("moved from {} to {}", name(texts(old, &from)), name(texts(new, &to)));
    if !around.is_own {
        // A file's title names its subject. So does a new heading, such as "No mocks", unless it only forbids.
        from.retain(|at| Some(*at) != old.0.document.title_block() || says(new, &words(old, *at)));
        to.retain(|at| {
            let heading = words(new, *at);
            !is_heading(new, *at)
                || says(old, &heading)
                || Some(*at) != new.0.document.title_block() && around.found.words.contains(&new.0.keys[*at].0)
                || reader.sentences(&heading, 0).iter().all(|claim| claim.terms.is_empty())
        });
    }
    let own = words(old, old.1);
    let [mut before, mut after] = [texts(old, &from), texts(new, &to)];
    if parted(old, new, [around.left, new.0]) || parted(new, old, [around.found, old.0]) {
        return Some(what);
    }
    let [had, has] = [&before, &after].map(|labels| Limits::of(reader, &labels.join("\n\n")));
    let is_retired = |labels: &[String]| labels.iter().any(|label| RETIRED.is_in(label));
    if old.0.document.is_rule(old.1) && is_retired(&after) && !is_retired(&before) {
        return Some(what);
    }
    let itself = Limits::of(reader, &own);
    if itself.is_negated {
        // "Never push" says the same under "Git" and under "What not to do".
        for labels in [&mut before, &mut after] {
            labels.retain(|label| !Limits::of(reader, label).forbids);
        }
    }
    (had.exceed(&has, &itself) || has.exceed(&had, &itself) || headings_contrast(&before, &after)).then_some(what)
}

/// Whether some words confine a fact, as "Staging only" does, in a way that the fact itself does not say.
pub fn confines(words: &str, fact: &str) -> bool {
    let mut reader = Reader::default();
    let (limits, own) = (Limits { forbids: false, ..Limits::of(&mut reader, words) }, Limits::of(&mut reader, fact));
    limits.exceed(&own, &own)
}

/// The words of a setting that forbid what is under it, or confine it.
struct Limits {
    forbids: bool,
    /// Also by a word such as "avoid".
    is_negated: bool,
    confines: bool,
    stages: Vec<Term>,
}

impl Limits {
    fn of(reader: &mut Reader, text: &str) -> Self {
        static STAGES: LazyLock<Vec<Term>> =
            LazyLock::new(|| CLAIMS.list("stages").iter().flat_map(|word| Reader::default().terms(word)).collect());
        let tokens = reader.tokens(text);
        let has = |test: fn(Role) -> bool| tokens.iter().any(|token| test(token.role));
        Self {
            forbids: has(|role| role == Role::Negation(Negation::Plain)),
            is_negated: has(|role| matches!(role, Role::Negation(_))),
            confines: has(|role| matches!(role, Role::Only | Role::Exception)),
            stages: tokens.iter().map(|token| token.term).filter(|term| STAGES.contains(term)).collect(),
        }
    }

    /// Whether it has a limit that neither the other setting nor the fact itself has.
    fn exceed(&self, other: &Self, fact: &Self) -> bool {
        self.forbids && !other.is_negated && !fact.is_negated
            || self.confines && !other.confines && !fact.confines
            || self.stages.iter().any(|stage| !other.stages.contains(stage) && !fact.stages.contains(stage))
    }
}
