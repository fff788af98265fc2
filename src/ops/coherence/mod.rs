//! `coherence`: pairs of notes or facts that say the same, or that cannot both be true.

pub mod settle;

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use serde::Serialize;

use crate::{
    ops::wash::{scope::is_authored, tidy::stands_alone},
    store::{Catalog, Entry, Store, activity::verdicts::Verdicts},
    sys::hash::Hash,
    text::{
        claims::{Reader, Rivals, Statement, Term, headings_contrast},
        note::{
            LinkKind, NoteId, Relation,
            facts::{Fact, FactKind, Outline, normalise, strip_bullet},
            is_index,
        },
    },
};

/// A longer block is an argument and not a fact, and is only compared word for word.
const MAX_FACT: usize = 400;
/// Two notes are one if this much of the larger one's text has a twin in the other.
const SAME_NOTE: f64 = 0.6;
/// What stands in more notes than this is a formula, such as a footer.
const MAX_REPEATS: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Contradiction,
    Duplicate,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Extent {
    Note,
    Fact,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Side {
    #[serde(flatten)]
    pub note: NoteId,
    pub line: usize,
    /// The fact as written, or the note's description.
    pub text: String,
    pub modified: jiff::Timestamp,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Pair {
    pub id: String,
    pub kind: Kind,
    pub extent: Extent,
    pub first: Side,
    pub second: Side,
    /// Names the two texts wherever they stand, so that a dismissal lasts until one of them changes.
    #[serde(skip)]
    pub(super) mark: String,
}

impl Pair {
    fn new(kind: Kind, extent: Extent, [first, second]: [Side; 2], mut texts: [u64; 2]) -> Self {
        texts.sort_unstable();
        let mark = format!("{:016x}{:016x}", texts[0], texts[1]);
        let id = Hash::of_parts(&[&first.note.to_string(), &second.note.to_string(), &mark]).short(8);
        Self { id, kind, extent, first, second, mark }
    }

    pub fn title(&self) -> &'static str {
        match (self.kind, self.extent) {
            (Kind::Contradiction, Extent::Fact) => "These facts disagree",
            (Kind::Contradiction, Extent::Note) => "One note says that it contradicts the other",
            (Kind::Duplicate, Extent::Fact) => "These facts say the same",
            (Kind::Duplicate, Extent::Note) => "These notes say the same",
        }
    }
}

struct Block {
    key: u64,
    bytes: usize,
    /// For a fact that means something outside its note.
    claim: Option<Box<Claim>>,
}

struct Claim {
    line: usize,
    text: String,
    headings: Arc<[String]>,
    statement: Statement,
}

struct Read<'a> {
    entry: &'a Entry,
    project: Option<&'a str>,
    /// The terms of its name, which say what its facts are about.
    subject: Vec<Term>,
    blocks: Vec<Block>,
    key: u64,
}

impl Read<'_> {
    fn side(&self, claim: Option<&Claim>) -> Side {
        let (line, text) = claim.map_or((1, &self.entry.meta.description), |claim| (claim.line, &claim.text));
        Side { note: self.entry.id.clone(), line, text: text.clone(), modified: self.entry.stamp.modified() }
    }

    /// Two projects may rightly differ, and each needs its own copy of a rule.
    fn meets(&self, other: &Self) -> bool {
        self.project.zip(other.project).is_none_or(|(a, b)| a.eq_ignore_ascii_case(b))
    }

    fn size(&self) -> usize {
        self.blocks.iter().map(|block| block.bytes).sum()
    }
}

/// Not a reference to further reading, a task, a dated entry of a log, or a caption of the code beside it.
fn is_claim(facts: &[Fact], at: usize) -> bool {
    let (fact, text) = (&facts[at], strip_bullet(facts[at].text));
    let opening = text.split([' ', ':', ',']).next().unwrap_or_default();
    let is_aside = [
        "see", "h/t", "source", "sources", "read", "check", "here", "here's", "this", "that", "it", "these", "i",
        "let's", "now", "then", "and", "but", "or",
    ]
    .iter()
    .any(|word| word.eq_ignore_ascii_case(opening));
    let is_dated = crate::sys::clock::date_in(&text[..text.floor_char_boundary(14)]).is_some();
    fact.kind != FactKind::Row
        && text.len() <= MAX_FACT
        && !is_aside
        && !is_dated
        && !fact.is_title()
        && !text.starts_with(['[', '!', '~', '>'])
        && !text.contains("://")
        && !text.contains("```")
        && !text.contains("? ")
        && !text.ends_with('?')
        && stands_alone(facts, at)
}

fn read<'a>(store: &'a Store, entry: &'a Entry, reader: &mut Reader) -> Option<Read<'a>> {
    let note = store.open_note(&entry.id).ok().filter(|note| !is_authored(&entry.id, note))?;
    crate::sys::panics::on_request(note.text());
    let facts = Outline::of(note.text()).facts;
    let number = |text: &str| Hash::of(text).number();
    let block = |(at, fact): (usize, &Fact)| {
        let statement = is_claim(&facts, at)
            .then(|| Statement::of(&reader.read(fact)))
            .filter(|statement| statement.terms.len() >= 2);
        let headings = || fact.headings.iter().cloned().chain(fact.lead.map(str::to_owned)).collect();
        let claim = statement.map(|statement| {
            Box::new(Claim { line: fact.line, text: fact.text.to_owned(), headings: headings(), statement })
        });
        Block { key: number(&normalise(fact.text, fact.kind)), bytes: fact.text.len(), claim }
    };
    let blocks: Vec<_> = facts.iter().enumerate().map(block).collect();
    let name = reader.sentences(&entry.meta.name.replace(['-', '_'], " "), 0);
    let key = number(&blocks.iter().map(|block| format!("{:x}", block.key)).collect::<String>());
    Some(Read {
        entry,
        project: store.project_of(&entry.id),
        subject: name.into_iter().flat_map(|claim| claim.terms).collect(),
        blocks,
        key,
    })
}

#[derive(Debug, Serialize)]
pub struct PairList {
    pub pairs: Vec<Pair>,
}

pub fn list(store: &Store) -> PairList {
    PairList { pairs: pairs(store, &Catalog::load(store)) }
}

/// Contradictions first.
pub fn pairs(store: &Store, catalog: &Catalog) -> Vec<Pair> {
    let superseded = catalog.superseded();
    let is_live = |entry: &&Arc<Entry>| {
        !is_index(&entry.id.path)
            && !superseded.contains(&entry.id)
            && !store.file(&entry.id).is_ok_and(|file| file.is_symlink())
    };
    let notes: Vec<_> = catalog
        .notes
        .par_iter()
        .filter(is_live)
        .map_init(Reader::default, |reader, entry| store.isolate(&entry.id, || read(store, entry, reader))?)
        .flatten()
        .collect();
    let mut holders = HashMap::<u64, Vec<(usize, &Block)>>::default();
    for (at, block) in notes.iter().enumerate().flat_map(|(at, note)| note.blocks.iter().map(move |block| (at, block)))
    {
        let same = holders.entry(block.key).or_default();
        same.extend(same.last().is_none_or(|(last, _)| *last != at).then_some((at, block)));
    }
    let matches = matches(&notes, &holders);
    let mut shared = HashMap::<(usize, usize), usize>::default();
    for same in holders.values() {
        // Among many copies, each is compared with the one before it.
        for (at, (second, block)) in same.iter().enumerate() {
            let earlier = &same[at.saturating_sub(if same.len() > MAX_REPEATS { 1 } else { at })..at];
            earlier.iter().for_each(|(first, _)| *shared.entry((*first, *second)).or_default() += block.bytes);
        }
    }
    for Match { sides: [(a, first), (b, second)], .. } in matches.iter().filter(|found| found.kind == Kind::Duplicate) {
        *shared.entry((*a, *b)).or_default() += if first.key == second.key { 0 } else { first.bytes.max(second.bytes) };
    }
    let is_one = |(a, b): (usize, usize), bytes: usize| {
        a != b
            && bytes >= 30
            && notes[a].meets(&notes[b])
            && bytes as f64 >= SAME_NOTE * notes[a].size().max(notes[b].size()) as f64
    };
    let twins: HashSet<_> =
        shared.into_iter().filter(|(pair, bytes)| is_one(*pair, *bytes)).map(|(pair, _)| pair).collect();
    let of_notes =
        |kind, a: &Read, b: &Read| Pair::new(kind, Extent::Note, [a.side(None), b.side(None)], [a.key, b.key]);
    let mut pairs: Vec<_> = twins.iter().map(|(a, b)| of_notes(Kind::Duplicate, &notes[*a], &notes[*b])).collect();
    for Match { kind, sides } in matches
        .iter()
        .filter(|found| found.kind == Kind::Contradiction || !twins.contains(&(found.sides[0].0, found.sides[1].0)))
    {
        pairs.push(Pair::new(
            *kind,
            Extent::Fact,
            sides.map(|(at, block)| notes[at].side(block.claim.as_deref())),
            sides.map(|(_, block)| block.key),
        ));
    }
    let by_id: HashMap<_, _> = notes.iter().map(|note| (&note.entry.id, note)).collect();
    for note in &notes {
        let declared = note.entry.links.iter().filter(|link| link.kind == LinkKind::Relation(Relation::Contradicts));
        let others = declared
            .filter_map(|link| by_id.get(&catalog.target(&note.entry.id, link)?.id))
            .filter(|other| other.entry.id != note.entry.id);
        pairs.extend(others.map(|other| {
            if note.entry.id < other.entry.id {
                of_notes(Kind::Contradiction, note, other)
            } else {
                of_notes(Kind::Contradiction, other, note)
            }
        }));
    }
    let dismissed = Verdicts::load(store).dismissed;
    pairs.retain(|pair| !dismissed.contains(&pair.mark));
    pairs
        .sort_by_cached_key(|pair| (pair.kind, pair.extent, pair.first.note.clone(), pair.first.line, pair.id.clone()));
    pairs.dedup_by(|a, b| a.id == b.id);
    pairs
}

struct Match<'a> {
    kind: Kind,
    /// Each with the position of its note, the earlier first.
    sides: [(usize, &'a Block); 2],
}

fn matches<'a>(notes: &'a [Read], holders: &HashMap<u64, Vec<(usize, &Block)>>) -> Vec<Match<'a>> {
    let all = notes
        .iter()
        .enumerate()
        .flat_map(|(at, note)| note.blocks.iter().filter_map(move |block| Some((at, block, block.claim.as_deref()?))));
    let is_formula = |at: usize, block: &Block| {
        holders[&block.key].iter().take(8 * MAX_REPEATS).filter(|(other, _)| notes[at].meets(&notes[*other])).count()
            > MAX_REPEATS
    };
    let claims: Vec<_> = all.filter(|(at, block, _)| !is_formula(*at, block)).collect();
    let rivals = Rivals::new(claims.iter().map(|(.., claim)| &claim.statement));
    let judge = |a: usize, b: usize, likeness: f32| {
        let ((first, first_block, ours), (second, second_block, theirs)) = (claims[a], claims[b]);
        let (one, other) = (&ours.statement, &theirs.statement);
        let is_same_text = first_block.key == second_block.key;
        // Across notes, a short fact leans on its note's subject: "The port is 80" in two services' notes is two facts.
        let own = |a: &Read, b: &Read| a.subject.iter().filter(|term| !b.subject.contains(term)).count();
        let is_sibling = first != second
            && notes[first].subject.len() > 1
            && own(&notes[first], &notes[second]) == 1
            && own(&notes[second], &notes[first]) == 1
            && one.terms.len() < 3;
        let is_apart = first == second && (is_same_text || ours.headings != theirs.headings && one.terms.len() < 5);
        let kind = match one.disagrees_with(other) {
            true if likeness >= 0.5 && !is_sibling => Kind::Contradiction,
            false
                if (is_same_text || likeness >= 0.75 && one.agrees_with(other))
                    && one.terms.len().min(other.terms.len()) >= 3 =>
            {
                Kind::Duplicate
            }
            _ => return None,
        };
        (!is_apart && notes[first].meets(&notes[second]) && !headings_contrast(&ours.headings, &theirs.headings))
            .then_some((a, b, kind))
    };
    let found = claims.par_iter().enumerate().flat_map_iter(|(at, (.., claim))| {
        let others: Vec<_> = rivals.of(&claim.statement, at).filter(|(other, _)| *other != at).collect();
        // Many variants of one sentence are a template, each with its own value.
        let is_template = others.len() > MAX_REPEATS;
        others
            .into_iter()
            .filter(move |_| !is_template)
            .filter_map(move |(other, likeness)| judge(at.min(other), at.max(other), likeness))
    });
    let mut found: Vec<_> = found.collect();
    found.sort_unstable();
    found.dedup();
    found.into_iter().map(|(a, b, kind)| Match { kind, sides: [a, b].map(|at| (claims[at].0, claims[at].1)) }).collect()
}
