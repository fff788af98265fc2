//! Compares the notes: first their facts, and then, from how much they share, the notes as wholes.

use std::{collections::BTreeMap, sync::Arc};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::{
    drift, kinds,
    matching::{self, MAX_REPEATS, Match},
    pair::{Extent, Pair, PairKind, PairSide},
    parse::{Content, ParsedNote, all_passages},
    totals,
};
use crate::{
    ops::doctor::cited::exceptions::{is_record, is_sample},
    store::{Catalog, Entry, RootKind, Store, Summaries, summaries::fingerprint},
    sys::{hash::Hash, log::OrLog},
    text::{
        claims::Reader,
        note::{LinkKind, NoteId, Relation, RootId, is_index, original_of_conflicted_copy},
    },
};

/// Two notes are one if this much of the larger one's text has a twin in the other.
const SAME_NOTE: f64 = 0.6;

/// For each block's key, the positions of the notes that hold it, in order and once each.
type Holders = HashMap<u64, Vec<Holder>>;

/// There is one for each block of each note, so it is kept small.
struct Holder {
    note: u32,
    bytes: u32,
}

/// Two projects' notes are never compared, so each batch of projects is compared on its own, along with the shared notes.
pub fn compare(store: &Store, catalog: &Catalog) -> Vec<Pair> {
    let (shared, projects) = live_notes(store, catalog);
    let imported = imported_notes(catalog);
    let cache = PairCache::open(store, catalog, &imported);
    let shared_inputs = cache.inputs(&shared);
    let (mut parsed_shared, mut pairs) = (None, Vec::new());
    for batch in batches(projects, shared.len()) {
        let (first, inputs) = (batch.first().map(|entry| &entry.id), [shared_inputs, cache.inputs(&batch)]);
        if let Some(known) = cache.get(first, inputs) {
            pairs.extend(known);
            continue;
        }
        let parse = |notes| parse_all(store, notes, &imported, cache.table.last(first).is_some());
        let (notes, is_shared_whole) = parsed_shared.get_or_insert_with(|| parse(&shared));
        let (own, is_whole) = parse(&batch);
        notes.extend(own);
        notes.sort_by_cached_key(|note| catalog.resolver.position(&note.entry.id));
        let mut found = pairs_among(store, catalog, notes);
        notes.retain(|note| note.project.is_none());
        // The pairs among shared notes are the empty batch's.
        let is_of_a_project = |side: &PairSide| store.project_of(&side.note).is_some();
        found.retain(|pair| batch.is_empty() || is_of_a_project(&pair.first) || is_of_a_project(&pair.second));
        if is_whole && *is_shared_whole {
            cache.put(first, inputs, &found);
        }
        pairs.extend(found);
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
    for entry in
        catalog.notes.iter().filter(|entry| !superseded.contains(&entry.id) && store.steering_kind(&entry.id).is_none())
    {
        match store.project_of(&entry.id) {
            Some(project) => projects.entry(project.to_ascii_lowercase()).or_default().push(&**entry),
            None => shared.push(&**entry),
        }
    }
    (shared, projects.into_values().collect())
}

/// An empty batch, and then whole projects. The shared notes are compared again in each batch, so projects are joined
/// until they outnumber those.
fn batches(projects: Vec<Vec<&Entry>>, shared_notes: usize) -> Vec<Vec<&Entry>> {
    let mut batches = vec![Vec::new()];
    for project in projects {
        match batches.last_mut() {
            Some(batch) if (1..shared_notes).contains(&batch.len()) => batch.extend(project),
            _ => batches.push(project),
        }
    }
    batches
}

fn imported_notes<'a>(catalog: &'a Catalog) -> HashSet<&'a NoteId> {
    let imports_of = |entry: &'a Arc<Entry>| {
        let imports = entry.links.iter().filter(|link| link.kind == LinkKind::Import);
        imports.filter_map(|link| Some(&catalog.target(&entry.id, link)?.id))
    };
    catalog.notes.iter().flat_map(imports_of).collect()
}

/// Also says whether no note was passed over for a panic.
///
/// What is parsed is several times as large as the notes, so it is kept only for a batch that is compared again.
fn parse_all<'a>(
    store: &'a Store,
    entries: &[&'a Entry],
    imported: &HashSet<&NoteId>,
    is_kept: bool,
) -> (Vec<ParsedNote<'a>>, bool) {
    let first = entries.first().map(|entry| entry.id.to_string()).unwrap_or_default();
    let table = is_kept.then(|| Summaries::of(&store.paths, "passages", &store.trunk().dir.join(first)));
    let parse = |entry: &'a Entry, reader: &mut Reader| {
        let mut read = || Content::read(store, entry, reader);
        let content = match &table {
            Some(table) => table.try_get_or(&entry.id, entry.revision, read),
            None => read(),
        };
        content.or_log("read a note to compare it")??.of_note(store, entry, imported.contains(&entry.id))
    };
    let outcomes: Vec<_> = entries
        .par_iter()
        .filter(|entry| !store.file(&entry.id).is_ok_and(|file| file.is_symlink()))
        .map_init(Reader::default, |reader, entry| store.isolate(&entry.id, || parse(entry, reader)))
        .collect();
    let is_whole = outcomes.iter().all(Option::is_some);
    (outcomes.into_iter().flatten().flatten().collect(), is_whole)
}

fn pairs_among(store: &Store, catalog: &Catalog, notes: &[ParsedNote]) -> Vec<Pair> {
    let passages = all_passages(notes);
    let mut matches = matching::find(&passages);
    matches.extend(totals::find(&passages));
    let mut twins = twin_notes(notes, &holders(notes), &matches);
    twins.extend(conflicted_copies(notes));
    let drifts = drift_pairs(store, notes);
    let mut pairs = drifts.clone();

    pairs.extend(twins.iter().map(|(a, b)| note_pair(PairKind::Duplicate, &notes[*a], &notes[*b])));
    for Match { kind, first, second } in matches {
        // The pair of whole notes covers the facts that they share.
        let both = (first.at.min(second.at), first.at.max(second.at));
        let is_twin = twins.contains(&both) || twins.contains(&(both.1, both.0));
        let is_told =
            |pair: &Pair| pair.first.note == first.note.entry.id && pair.first.text.contains(first.passage.text.trim());
        if kind == PairKind::Duplicate && is_twin || kind == PairKind::Drift && drifts.iter().any(is_told) {
            continue;
        }
        let sides = [first, second].map(|fact| fact.note.side(Some(fact.passage)));
        let pair = Pair::new(kind, Extent::Fact, sides, [first.passage.key, second.passage.key]);
        pairs.push(Pair { minor: kinds::minor(kind, [first, second]), ..pair });
    }
    pairs.retain(|pair| {
        pair.kind != PairKind::Duplicate
            || [&pair.first, &pair.second].iter().all(|side| !may_repeat(store, side, pair.extent))
    });
    pairs.extend(declared_contradictions(catalog, notes));
    pairs
}

/// Whether a note is there to say what another does. Instructions often sum up a file that they point to, a template is
/// for another project, and an agent's record of one time tells what held then.
fn may_repeat(store: &Store, PairSide { note, .. }: &PairSide, extent: Extent) -> bool {
    store.root(&note.root).is_ok_and(|root| {
        root.pointed_to.contains(&note.path)
            || root.kind.holds_instructions() && is_sample(&note.path)
            || extent == Extent::Fact && root.kind != RootKind::Trunk && is_record(&note.path)
    })
}

/// The positions of each note and of the copy that a file sync made of it.
fn conflicted_copies(notes: &[ParsedNote]) -> Vec<(usize, usize)> {
    let original_of = |copy: &NoteId| {
        let path = original_of_conflicted_copy(&copy.path)?;
        notes.iter().position(|note| note.entry.id.root == copy.root && note.entry.id.path == path)
    };
    notes.iter().enumerate().filter_map(|(at, note)| Some((original_of(&note.entry.id)?, at))).collect()
}

fn drift_pairs(store: &Store, notes: &[ParsedNote]) -> Vec<Pair> {
    let mut pairs = Vec::new();
    let files: Vec<_> = notes.iter().filter(|note| note.is_instruction_file()).collect();
    for (next, first) in (1..).zip(&files) {
        for second in files[next..].iter().filter(|other| first.is_counterpart_of(other)) {
            let [Ok(one), Ok(other)] = [first, second].map(|note| store.open_note(&note.entry.id)) else { continue };
            let texts = [one.text(), other.text()];
            for group in drift::grouped(&drift::differences(texts)) {
                let sides = [0, 1].map(|side| PairSide {
                    line: group[0].lines[side],
                    text: drift::shown(texts[side], group, side),
                    ..[first, second][side].side(None)
                });
                let keys = sides.each_ref().map(|side| Hash::of(&side.text).number());
                pairs.push(Pair::new(PairKind::Drift, Extent::Fact, sides, keys));
            }
        }
    }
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
fn twin_notes(notes: &[ParsedNote], holders: &Holders, matches: &[Match]) -> HashSet<(usize, usize)> {
    let mut shared_bytes = HashMap::<(u32, u32), u32>::default();
    let mut share = |first: usize, second: usize, bytes: usize| {
        let is_plain = |note: &ParsedNote| {
            !is_index(&note.entry.id.path) && original_of_conflicted_copy(&note.entry.id.path).is_none()
        };
        if notes[first].can_meet(&notes[second]) && is_plain(&notes[first]) && is_plain(&notes[second]) {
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
    for Match { kind, first, second } in matches {
        // Facts with the same text are counted above.
        if *kind == PairKind::Duplicate && first.passage.key != second.passage.key {
            share(first.at, second.at, first.passage.text.len().max(second.passage.text.len()));
        }
    }
    let mut twins = HashSet::default();
    for ((first, second), bytes) in shared_bytes {
        let (first, second) = (first as usize, second as usize);
        let larger = notes[first].size().max(notes[second].size());
        // Short instruction files are better settled fact by fact.
        let enough = if [first, second].iter().any(|at| notes[*at].root.kind.holds_instructions()) { 600 } else { 30 };
        if first != second && bytes >= enough && f64::from(bytes) >= SAME_NOTE * larger as f64 {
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

/// Remembers the pairs of each batch of notes, so that an edit redoes only its own batch.
struct PairCache<'a> {
    catalog: &'a Catalog,
    imported: &'a HashSet<&'a NoteId>,
    roots: HashMap<&'a RootId, u64>,
    /// Each pair with its mark, as JSON, since postcard cannot read a pair back.
    table: Summaries<String>,
}

impl<'a> PairCache<'a> {
    fn open(store: &'a Store, catalog: &'a Catalog, imported: &'a HashSet<&'a NoteId>) -> Self {
        let roots = store.roots.iter().map(|root| (&root.id, fingerprint(root))).collect();
        Self { catalog, imported, roots, table: Summaries::of(&store.paths, "pairs", &store.trunk().dir) }
    }

    /// Covers all that a comparison reads of these notes.
    fn inputs(&self, notes: &[&Entry]) -> u64 {
        let of_note = |entry: &&Entry| {
            let declared = entry.links.iter().filter(|link| link.kind == LinkKind::Relation(Relation::Contradicts));
            let declared = Vec::from_iter(declared.map(|link| self.catalog.target(&entry.id, link).map(|to| &to.id)));
            let (root, is_imported) = (self.roots.get(&entry.id.root), self.imported.contains(&entry.id));
            fingerprint((&entry.id.path, entry.revision, root, is_imported, declared))
        };
        fingerprint(Vec::from_iter(notes.iter().map(of_note)))
    }

    /// A batch is known by its first note.
    fn get(&self, first: Option<&NoteId>, inputs: [u64; 2]) -> Option<Vec<Pair>> {
        let marked: Vec<(Pair, String)> = serde_json::from_str(&self.table.get(first, inputs)?).ok()?;
        Some(marked.into_iter().map(|(pair, mark)| Pair { mark, ..pair }).collect())
    }

    fn put(&self, first: Option<&NoteId>, inputs: [u64; 2], pairs: &[Pair]) {
        if let Ok(json) = serde_json::to_string(&Vec::from_iter(pairs.iter().map(|pair| (pair, &pair.mark)))) {
            self.table.put(first, inputs, &json);
        }
    }
}
