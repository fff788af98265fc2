//! Likely missing links: notes that name each other, or share rare words, and have no link between them.

use foldhash::HashMap;
use rayon::prelude::*;
use serde::Serialize;

use crate::{
    ops::coherence::settle::{Settled, open_for_rewrite, rewrite},
    search::graph::Graph,
    store::{Catalog, Store, Transaction, activity::verdicts::Verdicts, history::OperationKind},
    sys::{error::Result, hash::Hash},
    text::{
        claims::Term,
        note::{
            NoteId, Relation,
            words::{Analyser, Form, is_common},
        },
    },
};

/// How much of a note is read.
const REACH: usize = 8_000;
/// The words that stand for a note.
const KEYWORDS: usize = 12;
/// A keyword of more notes than this links none of them.
const MAX_HOLDERS: usize = 20;
const MIN_LIKENESS: f32 = 0.6;
/// The words of a name that are looked for in other notes.
const NAME_WORDS: usize = 3;

#[derive(Debug, Clone, Serialize)]
pub struct Suggestion {
    pub id: String,
    pub from: NoteId,
    pub to: NoteId,
    pub reason: String,
    pub score: f32,
}

struct Words {
    name: Vec<Term>,
    /// In order.
    text: Box<[Term]>,
}

impl Words {
    /// Counted when needed, since keeping this for every note would double the memory.
    fn counts(&self) -> Vec<(Term, usize)> {
        let mut sorted = [&self.name[..], &self.name, &self.text].concat();
        sorted.sort_unstable();
        sorted.chunk_by(|a, b| a == b).map(|run| (run[0], run.len())).collect()
    }
}

fn words(analyser: &mut Analyser, text: &str) -> Vec<Term> {
    let mut found = Vec::new();
    analyser.terms(text, &mut |term| {
        if matches!(term.form, Form::Word | Form::Pair)
            && term.text.len() > 1
            && !term.text.starts_with(|c: char| c.is_ascii_digit())
            && (term.text.len() > 5 || !is_common(term.text))
        {
            found.push(Term::of(term.text));
        }
    });
    found
}

/// The likeliest first, and at most one from each note.
pub fn suggestions(store: &Store, graph: &Graph) -> Vec<Suggestion> {
    let read = |analyser: &mut Analyser, node: &crate::search::graph::Node| {
        let note = store.open_note(&node.note).ok();
        let body = note.as_ref().map_or("", |note| note.body());
        let (name, text) = (words(analyser, &node.name), words(analyser, &body[..body.floor_char_boundary(REACH)]));
        Words { name, text: text.into() }
    };
    let notes: Vec<_> = graph.nodes.par_iter().map_init(Analyser::default, read).collect();
    let mut spread = HashMap::<Term, u32>::default();
    for some in notes.chunks(1_000) {
        let counts: Vec<_> = some.par_iter().map(Words::counts).collect();
        counts.iter().flatten().for_each(|(term, _)| *spread.entry(*term).or_default() += 1);
    }
    let keywords: Vec<_> = notes
        .par_iter()
        .map(|note| {
            let weight = |(term, count): &(Term, usize)| {
                (*term, (1.0 + (*count as f32).ln()) * (1.0 + notes.len() as f32 / spread[term] as f32).ln())
            };
            let mut best: Vec<_> = note.counts().iter().map(weight).collect();
            best.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
            best.truncate(KEYWORDS);
            let length = best.iter().map(|(_, weight)| weight * weight).sum::<f32>().sqrt();
            best.iter().map(|(term, weight)| (*term, weight / length)).collect::<Vec<_>>()
        })
        .collect();
    let (mut holders, mut by_name) =
        (HashMap::<Term, Vec<(usize, f32)>>::default(), HashMap::<&[Term], Vec<usize>>::default());
    for (at, note) in notes.iter().enumerate() {
        keywords[at].iter().for_each(|(term, weight)| holders.entry(*term).or_default().push((at, *weight)));
        note.name.get(..2).into_iter().for_each(|opening| by_name.entry(opening).or_default().push(at));
    }
    let dismissed = Verdicts::load(store).dismissed;
    let notes = &notes;
    let best_for = |at: usize| {
        let mut scores = HashMap::<usize, (f32, usize)>::default();
        for (term, weight) in keywords[at].iter().filter(|(term, _)| holders[term].len() <= MAX_HOLDERS) {
            for (other, theirs) in &holders[term] {
                let (score, shared) = scores.entry(*other).or_default();
                (*score, *shared) = (*score + weight * theirs, *shared + 1);
            }
        }
        let text = &notes[at].text;
        let openings = text
            .windows(2)
            .enumerate()
            .filter_map(|(start, pair)| Some((start, by_name.get(pair).filter(|named| named.len() <= MAX_HOLDERS)?)));
        let named = openings.flat_map(|(start, named)| {
            named.iter().copied().filter(move |other| text[start..].starts_with(&notes[*other].name))
        });
        // A few common words in a row are chance, unless the notes have more in common.
        let is_meant = |other: &usize| {
            scores
                .get(other)
                .is_some_and(|(score, _)| *score >= if notes[*other].name.len() >= NAME_WORDS { 0.15 } else { 0.3 })
                && notes[*other].name != notes[at].name
        };
        let mut found: Vec<_> =
            named.filter(is_meant).map(|other| (1.0 + scores[&other].0, other, "names it")).collect();
        found.extend(
            scores
                .iter()
                .filter(|(other, (score, shared))| **other > at && *score >= MIN_LIKENESS && *shared >= 4)
                .map(|(other, (score, _))| (*score, *other, "shares its rarest words")),
        );
        found.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        found.into_iter().find_map(|(score, other, reason)| {
            let (from, to) = (graph.nodes[at].note.clone(), graph.nodes[other].note.clone());
            let id = Hash::of_parts(&[&(&from).min(&to).to_string(), &(&from).max(&to).to_string()]).short(8);
            let is_open = other != at
                && from.root == to.root
                && graph.neighbours[at].binary_search(&other).is_err()
                && !dismissed.contains(&id);
            is_open.then(|| Suggestion { id, from, to, reason: reason.into(), score })
        })
    };
    let mut all: Vec<_> = (0..notes.len()).into_par_iter().filter_map(best_for).collect();
    all.sort_by(|a, b| b.score.total_cmp(&a.score).then_with(|| a.from.cmp(&b.from)));
    let mut seen = foldhash::HashSet::default();
    all.retain(|suggestion| seen.insert(suggestion.id.clone()));
    all
}

impl Suggestion {
    /// As a relation if the note has frontmatter, and otherwise as a last line.
    pub fn link(&self, store: &Store, catalog: &Catalog) -> Result<Settled> {
        let note = open_for_rewrite(store, &self.from)?;
        let (end, way) = (
            note.text().len(),
            crate::text::note::resolve::relative(crate::text::note::folder(&self.from.path), &self.to.path),
        );
        let edit = match note.frontmatter.end {
            0 => crate::text::note::Edit::new(
                end..end,
                format!(
                    "{}\nSee also [{}]({}).\n",
                    if note.text().ends_with('\n') { "" } else { "\n" },
                    crate::text::note::stem(&self.to.path).replace(['[', ']'], ""),
                    crate::text::note::links::encode_path(&way)
                ),
            ),
            _ => note.add_relation(Relation::RelatedTo, catalog.link_name(&self.from, &self.to)),
        };
        let title = format!("Linked {} to {}", store.label(&self.from), self.to.path);
        Ok(Settled {
            message: format!("{title}."),
            operation: store.commit(Transaction::new(
                OperationKind::Settle,
                title,
                vec![rewrite(&self.from, &note, vec![edit])?],
            ))?,
        })
    }

    pub fn dismiss(&self, store: &Store) -> Result<Settled> {
        store.require_person("dismiss a suggestion")?;
        let title = format!("Dismiss a link from {}", store.label(&self.from));
        let operation = Verdicts::record(store, title, vec![self.from.clone()], |verdicts| {
            _ = verdicts.dismissed.insert(self.id.clone())
        })?;
        Ok(Settled { operation, message: "That link will not be suggested again.".into() })
    }
}
