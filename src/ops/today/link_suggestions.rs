//! Likely missing links: notes that name each other, or share rare words, and have no link between them.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    ops::doctor::coherence::settle::{SettlementReport, open_for_rewrite, rewrite},
    search::graph::{Graph, Node},
    store::{Catalog, Store, Summaries, Transaction, activity::verdicts::Verdicts, history::OperationKind},
    sys::{error::Result, hash::Hash, ids::SuggestionId, log::OrLog, order::OrderBy, parallel::InParallel},
    text::{
        note::{
            Edit, NoteId, Relation, folder,
            links::encode_path,
            resolve::relative,
            stem,
            words::{Analyser, Form, is_common},
        },
        similarity::{ShortTerm, Term},
    },
};

/// How much of a note is read.
const MAX_BYTES: usize = 8_000;
/// The words that stand for a note.
const KEYWORDS: usize = 12;
/// A keyword of more notes than this links none of them.
const MAX_HOLDERS: usize = 20;
const MIN_LIKENESS: f32 = 0.6;
/// The words of a name that are looked for in other notes.
const NAME_WORDS: usize = 3;

#[derive(Debug, Clone, Serialize)]
pub struct Suggestion {
    pub id: SuggestionId,
    pub from: NoteId,
    pub to: NoteId,
    pub reason: String,
    pub score: f32,
}

#[derive(Default, Serialize, Deserialize)]
struct Words {
    name: Vec<ShortTerm>,
    /// In order.
    text: Box<[ShortTerm]>,
}

impl Words {
    /// Counted when needed, since keeping this for every note would double the memory.
    fn counts(&self) -> Vec<(ShortTerm, usize)> {
        let mut sorted = [&self.name[..], &self.name, &self.text].concat();
        sorted.sort_unstable();
        sorted.chunk_by(|a, b| a == b).map(|run| (run[0], run.len())).collect()
    }
}

fn words(analyser: &mut Analyser, text: &str) -> Vec<ShortTerm> {
    let mut found = Vec::new();
    analyser.terms(text, &mut |term| {
        if matches!(term.form, Form::Word | Form::Pair)
            && term.text.len() > 1
            && !term.text.starts_with(|c: char| c.is_ascii_digit())
            && (term.text.len() > 5 || !is_common(term.text))
        {
            found.push(Term::of(term.text).short());
        }
    });
    found
}

/// A note's rarest words, with weights that form a vector of length one.
type Keywords = Vec<(ShortTerm, f32)>;

fn keywords_of(notes: &[Words]) -> Vec<Keywords> {
    let mut notes_with_term = HashMap::<ShortTerm, u32>::default();
    for chunk in notes.chunks(1_000) {
        let counts: Vec<_> = chunk.iter().par_map(Words::counts);
        for (term, _) in counts.iter().flatten() {
            *notes_with_term.entry(*term).or_default() += 1;
        }
    }
    let tf_idf = |(term, count): &(ShortTerm, usize)| {
        (*term, (1.0 + (*count as f32).ln()) * (1.0 + notes.len() as f32 / notes_with_term[term] as f32).ln())
    };
    let keywords = |note: &Words| {
        let mut best: Vec<_> = note.counts().iter().map(tf_idf).collect();
        best.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        best.truncate(KEYWORDS);
        let length = best.iter().map(|(_, weight)| weight * weight).sum::<f32>().sqrt();
        best.iter().map(|(term, weight)| (*term, weight / length)).collect()
    };
    notes.iter().par_map(keywords)
}

#[derive(Default)]
struct Overlap {
    /// The cosine of the two notes' keywords.
    similarity: f32,
    shared_keywords: usize,
}

struct LinkCandidate {
    /// The position of the note to link to.
    other: usize,
    score: f32,
    reason: &'static str,
}

/// Finds notes by their keywords and their names. A note is known by its position in the graph.
struct WordIndex<'a> {
    notes: &'a [Words],
    keywords: Vec<Keywords>,
    by_keyword: HashMap<ShortTerm, Vec<(usize, f32)>>,
    /// By the first two words of the name.
    by_name: HashMap<&'a [ShortTerm], Vec<usize>>,
}

impl<'a> WordIndex<'a> {
    fn new(notes: &'a [Words]) -> Self {
        let keywords = keywords_of(notes);
        let mut by_keyword = HashMap::<_, Vec<_>>::default();
        let mut by_name = HashMap::<_, Vec<_>>::default();
        for (at, note) in notes.iter().enumerate() {
            for (term, weight) in &keywords[at] {
                by_keyword.entry(*term).or_default().push((at, *weight));
            }
            if let Some(opening) = note.name.get(..2) {
                by_name.entry(opening).or_default().push(at);
            }
        }
        Self { notes, keywords, by_keyword, by_name }
    }

    fn overlaps(&self, at: usize) -> HashMap<usize, Overlap> {
        let mut overlaps = HashMap::<usize, Overlap>::default();
        for (term, weight) in &self.keywords[at] {
            let holders = &self.by_keyword[term];
            if holders.len() > MAX_HOLDERS {
                continue;
            }
            for (other, other_weight) in holders {
                let overlap = overlaps.entry(*other).or_default();
                overlap.similarity += weight * other_weight;
                overlap.shared_keywords += 1;
            }
        }
        overlaps
    }

    /// The notes whose whole name stands in this one's text.
    fn named_in(&self, at: usize) -> Vec<usize> {
        let text = &self.notes[at].text;
        let mut named = Vec::new();
        for (start, opening) in text.windows(2).enumerate() {
            if let Some(others) = self.by_name.get(opening)
                && others.len() <= MAX_HOLDERS
            {
                named.extend(others.iter().filter(|other| text[start..].starts_with(&self.notes[**other].name)));
            }
        }
        named
    }

    /// The best first.
    fn candidates(&self, at: usize) -> Vec<LinkCandidate> {
        let overlaps = self.overlaps(at);
        let mut found = Vec::new();
        for other in self.named_in(at) {
            let name = &self.notes[other].name;
            // A few common words in a row are chance, unless the notes have more in common.
            let needed = if name.len() >= NAME_WORDS { 0.15 } else { 0.3 };
            if let Some(overlap) = overlaps.get(&other)
                && overlap.similarity >= needed
                && *name != self.notes[at].name
            {
                found.push(LinkCandidate { other, score: 1.0 + overlap.similarity, reason: "names it" });
            }
        }
        for (&other, overlap) in &overlaps {
            if other > at && overlap.similarity >= MIN_LIKENESS && overlap.shared_keywords >= 4 {
                found.push(LinkCandidate { other, score: overlap.similarity, reason: "shares its rarest words" });
            }
        }
        found.order_by(|a, b| b.score.total_cmp(&a.score).then(a.other.cmp(&b.other)));
        found
    }
}

/// The likeliest first, and at most one from each note.
pub fn suggestions(store: &Store, catalog: &Catalog, graph: &Graph) -> Vec<Suggestion> {
    let summaries = Summaries::open(&store.paths, "words");
    let words_of = |analyser: &mut Analyser, node: &Node| {
        let read = || {
            store.open_note(&node.note).map(|note| {
                let body = &note.body()[..note.body().floor_char_boundary(MAX_BYTES)];
                Words { name: words(analyser, &node.name), text: words(analyser, body).into() }
            })
        };
        let revision = catalog.get(&node.note).map(|entry| entry.revision);
        summaries.try_get_or(&node.note, revision, read).or_log("read a note to suggest links").unwrap_or_default()
    };
    let notes: Vec<_> = graph.nodes.par_iter().map_init(Analyser::default, words_of).collect();
    drop(summaries);
    let index = WordIndex::new(&notes);
    let verdicts = Verdicts::load(store);
    let id_of = |a: &NoteId, b: &NoteId| Hash::of_parts(&[&a.min(b).to_string(), &a.max(b).to_string()]).short(8);
    let is_dismissed = |from, to| {
        verdicts.names_of(from).any(|a| verdicts.names_of(to).any(|b| verdicts.dismissed.contains(&id_of(a, b))))
    };
    let best_for = |at: usize| {
        let from = &graph.nodes[at].note;
        for LinkCandidate { other, score, reason } in index.candidates(at) {
            let to = &graph.nodes[other].note;
            let is_linked = graph.neighbours[at].binary_search(&other).is_ok();
            if other != at && from.root == to.root && !is_linked && !is_dismissed(from, to) {
                return Some(Suggestion {
                    id: id_of(from, to).into(),
                    from: from.clone(),
                    to: to.clone(),
                    reason: reason.into(),
                    score,
                });
            }
        }
        None
    };
    let mut all: Vec<_> = (0..notes.len()).par_flat_map(best_for);
    all.order_by(|a, b| b.score.total_cmp(&a.score).then_with(|| a.from.cmp(&b.from)));
    let mut seen = HashSet::default();
    all.retain(|suggestion| seen.insert(suggestion.id.clone()));
    all
}

impl Suggestion {
    /// As a relation if the note has frontmatter, and otherwise as a last line.
    pub fn link(&self, store: &Store, catalog: &Catalog) -> Result<SettlementReport> {
        let note = open_for_rewrite(store, &self.from)?;
        let edit = if note.frontmatter.end > 0 {
            note.add_relation(Relation::RelatedTo, catalog.link_name(&self.from, &self.to))
        } else {
            let end = note.text().len();
            let line_end = if note.text().ends_with('\n') { "" } else { "\n" };
            let name = stem(&self.to.path).replace(['[', ']'], "");
            let path = encode_path(&relative(folder(&self.from.path), &self.to.path));
            Edit::new(end..end, format!("{line_end}\nSee also [{name}]({path}).\n"))
        };
        let title = format!("Linked {} to {}", store.label(&self.from), self.to.path);
        let message = format!("{title}.");
        let writes = vec![rewrite(&self.from, &note, vec![edit])?];
        Ok(SettlementReport {
            operation: store.commit(Transaction::new(OperationKind::Settle, title, writes))?,
            message,
        })
    }

    pub fn dismiss(&self, store: &Store) -> Result<SettlementReport> {
        store.require_person("dismiss a suggestion")?;
        let title = format!("Dismiss a link from {}", store.label(&self.from));
        let operation = Verdicts::record(store, title, vec![self.from.clone()], |verdicts| {
            verdicts.dismissed.insert(self.id.to_string());
        })?;
        Ok(SettlementReport { operation, message: "That link will not be suggested again.".into() })
    }
}
