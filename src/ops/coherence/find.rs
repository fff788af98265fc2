//! Compares the notes: first their facts, and then, from how much they share, the notes as wholes.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::{
    cache,
    pair::{Extent, Pair, PairKind},
    parse::{Block, ClaimInNote, ParsedNote, parse},
};
use crate::{
    store::{Catalog, Entry, Store, activity::verdicts::Verdicts},
    text::{
        claims::{Reader, Rivals, headings_contrast},
        note::{LinkKind, Relation, is_index},
    },
};

/// Two notes are one if this much of the larger one's text has a twin in the other.
const SAME_NOTE: f64 = 0.6;
/// What stands in more notes than this is a formula, such as a footer.
const MAX_REPEATS: usize = 4;
const NOTES_PER_BATCH: usize = 5_000;

/// For each block's key, the positions of the notes that hold it, in order and once each.
type Holders = HashMap<u64, Vec<Holder>>;

/// There is one for each block of each note, so it is kept small.
struct Holder {
    note: u32,
    bytes: u32,
}

#[derive(Clone, Copy)]
struct LocatedClaim<'a> {
    /// The position of its note.
    note: usize,
    block: &'a Block,
    claim: &'a ClaimInNote,
}

struct FactMatch<'a> {
    kind: PairKind,
    first: LocatedClaim<'a>,
    second: LocatedClaim<'a>,
}

/// Contradictions first.
pub fn pairs(store: &Store, catalog: &Catalog) -> Vec<Pair> {
    let mut pairs = cache::cached_or(store, catalog, || compare(store, catalog));
    let dismissed = Verdicts::load(store).dismissed;
    pairs.retain(|pair| !dismissed.contains(&pair.mark));
    pairs
}

fn compare(store: &Store, catalog: &Catalog) -> Vec<Pair> {
    let (shared, projects) = live_notes(store, catalog);
    let mut notes = parse_all(store, &shared);
    let shared_notes = notes.len();
    let mut pairs = Vec::new();
    // Two projects' notes are never compared, so only some projects need to be in memory at a time.
    for batch in batches(projects, NOTES_PER_BATCH.max(shared_notes)) {
        notes.extend(parse_all(store, &batch));
        notes.sort_by_key(|note| catalog.resolver.position(&note.entry.id));
        pairs.extend(pairs_among(catalog, &notes));
        notes.retain(|note| note.project.is_none());
    }
    pairs
        .sort_by_cached_key(|pair| (pair.kind, pair.extent, pair.first.note.clone(), pair.first.line, pair.id.clone()));
    pairs.dedup_by(|a, b| a.id == b.id);
    tracing::debug!(pairs = pairs.len(), "compared the notes");
    pairs
}

/// The notes of no project, and those of each project.
fn live_notes<'a>(store: &Store, catalog: &'a Catalog) -> (Vec<&'a Entry>, Vec<Vec<&'a Entry>>) {
    let superseded = catalog.superseded();
    let mut shared = Vec::new();
    let mut projects = BTreeMap::<_, Vec<_>>::new();
    for entry in catalog.notes.iter().filter(|entry| !is_index(&entry.id.path) && !superseded.contains(&entry.id)) {
        match store.project_of(&entry.id) {
            Some(project) => projects.entry(project.to_ascii_lowercase()).or_default().push(&**entry),
            None => shared.push(&**entry),
        }
    }
    (shared, projects.into_values().collect())
}

/// Whole projects, joined until they have `size` notes. There is always one batch.
fn batches(projects: Vec<Vec<&Entry>>, size: usize) -> Vec<Vec<&Entry>> {
    let mut batches = vec![Vec::new()];
    for project in projects {
        match batches.last_mut() {
            Some(batch) if batch.len() < size => batch.extend(project),
            _ => batches.push(project),
        }
    }
    batches
}

fn parse_all<'a>(store: &'a Store, entries: &[&'a Entry]) -> Vec<ParsedNote<'a>> {
    entries
        .par_iter()
        .filter(|entry| !store.file(&entry.id).is_ok_and(|file| file.is_symlink()))
        .map_init(Reader::default, |reader, entry| store.isolate(&entry.id, || parse(store, entry, reader))?)
        .flatten()
        .collect()
}

fn pairs_among(catalog: &Catalog, notes: &[ParsedNote]) -> Vec<Pair> {
    let holders = holders(notes);
    let matches = match_facts(notes, &holders);
    let twins = twin_notes(notes, &holders, &matches);

    let mut pairs: Vec<_> = twins.iter().map(|(a, b)| note_pair(PairKind::Duplicate, &notes[*a], &notes[*b])).collect();
    for FactMatch { kind, first, second } in matches {
        // The pair of whole notes covers the facts that they share.
        if kind == PairKind::Duplicate && twins.contains(&(first.note, second.note)) {
            continue;
        }
        let sides = [first, second].map(|fact| notes[fact.note].side(Some(fact.claim)));
        pairs.push(Pair::new(kind, Extent::Fact, sides, [first.block.key, second.block.key]));
    }
    pairs.extend(declared_contradictions(catalog, notes));
    pairs
}

fn holders(notes: &[ParsedNote]) -> Holders {
    let mut holders = Holders::default();
    for (at, note) in notes.iter().enumerate() {
        for block in &note.blocks {
            let same = holders.entry(block.key).or_insert_with(|| Vec::with_capacity(1));
            if same.last().is_none_or(|last| last.note as usize != at) {
                same.push(Holder { note: at as u32, bytes: block.bytes as u32 });
            }
        }
    }
    holders
}

fn note_pair(kind: PairKind, first: &ParsedNote, second: &ParsedNote) -> Pair {
    Pair::new(kind, Extent::Note, [first.side(None), second.side(None)], [first.key, second.key])
}

/// The positions of notes that say mostly the same, the earlier first.
fn twin_notes(notes: &[ParsedNote], holders: &Holders, matches: &[FactMatch]) -> HashSet<(usize, usize)> {
    let mut shared_bytes = HashMap::<(u32, u32), u32>::default();
    let mut share = |first: usize, second: usize, bytes: usize| {
        if notes[first].can_meet(&notes[second]) {
            *shared_bytes.entry((first as u32, second as u32)).or_default() += bytes as u32;
        }
    };
    for same in holders.values() {
        for (at, second) in same.iter().enumerate() {
            // Among many copies, each is compared only with the one before it.
            let start = if same.len() > MAX_REPEATS { at.saturating_sub(1) } else { 0 };
            for first in &same[start..at] {
                share(first.note as usize, second.note as usize, second.bytes as usize);
            }
        }
    }
    for FactMatch { kind, first, second } in matches {
        // Facts with the same text are counted above.
        if *kind == PairKind::Duplicate && first.block.key != second.block.key {
            share(first.note, second.note, first.block.bytes.max(second.block.bytes));
        }
    }
    let mut twins = HashSet::default();
    for ((first, second), bytes) in shared_bytes {
        let (first, second) = (first as usize, second as usize);
        let larger = notes[first].size().max(notes[second].size());
        if first != second && bytes >= 30 && f64::from(bytes) >= SAME_NOTE * larger as f64 {
            twins.insert((first, second));
        }
    }
    twins
}

/// The pairs in which one note's frontmatter says that it contradicts the other.
fn declared_contradictions(catalog: &Catalog, notes: &[ParsedNote]) -> Vec<Pair> {
    let by_id: HashMap<_, _> = notes.iter().map(|note| (&note.entry.id, note)).collect();
    let mut pairs = Vec::new();
    for note in notes {
        let id = &note.entry.id;
        for link in note.entry.links.iter().filter(|link| link.kind == LinkKind::Relation(Relation::Contradicts)) {
            let Some(&other) = catalog.target(id, link).and_then(|target| by_id.get(&target.id)) else { continue };
            if *id != other.entry.id {
                let (first, second) = if *id < other.entry.id { (note, other) } else { (other, note) };
                pairs.push(note_pair(PairKind::Contradiction, first, second));
            }
        }
    }
    pairs
}

fn match_facts<'a>(notes: &'a [ParsedNote], holders: &Holders) -> Vec<FactMatch<'a>> {
    let is_formula = |note: &ParsedNote, block: &Block| {
        let some_holders = holders[&block.key].iter().take(8 * MAX_REPEATS);
        some_holders.filter(|other| note.can_meet(&notes[other.note as usize])).count() > MAX_REPEATS
    };
    let mut claims = Vec::new();
    for (at, note) in notes.iter().enumerate() {
        for block in &note.blocks {
            if let Some(claim) = block.claim.as_deref()
                && !is_formula(note, block)
            {
                claims.push(LocatedClaim { note: at, block, claim });
            }
        }
    }
    let rivals = Rivals::new(claims.iter().map(|located| &located.claim.statement));
    let matches_of = |at: usize| {
        let others: Vec<_> = rivals.of(&claims[at].claim.statement, at).filter(|(other, _)| *other != at).collect();
        let mut found = Vec::new();
        // Many variants of one sentence are a template, each with its own value.
        if others.len() > MAX_REPEATS {
            return found;
        }
        for (other, likeness) in others {
            let (first, second) = (at.min(other), at.max(other));
            if let Some(kind) = judge(notes, claims[first], claims[second], likeness) {
                found.push((first, second, kind));
            }
        }
        found
    };
    let mut found: Vec<_> = (0..claims.len()).into_par_iter().flat_map_iter(matches_of).collect();
    found.sort_unstable();
    found.dedup();
    found.into_iter().map(|(a, b, kind)| FactMatch { kind, first: claims[a], second: claims[b] }).collect()
}

/// Whether two claims about the same thing disagree, repeat each other, or neither.
fn judge(notes: &[ParsedNote], first: LocatedClaim, second: LocatedClaim, likeness: f32) -> Option<PairKind> {
    let (first_note, second_note) = (&notes[first.note], &notes[second.note]);
    let (one, other) = (&first.claim.statement, &second.claim.statement);
    let is_same_note = first.note == second.note;
    let is_same_text = first.block.key == second.block.key;
    let kind = if one.disagrees_with(other) {
        // A short fact leans on its note's subject: "The port is 80" in two services' notes is two facts.
        let is_about_another = !is_same_note && one.terms.len() < 3 && have_sibling_names(first_note, second_note);
        (likeness >= 0.5 && !is_about_another).then_some(PairKind::Contradiction)?
    } else {
        let says_the_same = is_same_text || (likeness >= 0.75 && one.agrees_with(other));
        (says_the_same && one.terms.len().min(other.terms.len()) >= 3).then_some(PairKind::Duplicate)?
    };
    // Within one note, an exact repeat is the wash's to remove, and a short fact leans on its heading.
    let is_apart =
        is_same_note && (is_same_text || (first.claim.headings != second.claim.headings && one.terms.len() < 5));
    let is_comparable =
        first_note.can_meet(second_note) && !headings_contrast(&first.claim.headings, &second.claim.headings);
    (is_comparable && !is_apart).then_some(kind)
}

/// Whether the names differ in one word each, as `billing-service` and `search-service` do.
fn have_sibling_names(first: &ParsedNote, second: &ParsedNote) -> bool {
    let own_words = |a: &ParsedNote, b: &ParsedNote| a.subject.iter().filter(|term| !b.subject.contains(term)).count();
    first.subject.len() > 1 && own_words(first, second) == 1 && own_words(second, first) == 1
}
