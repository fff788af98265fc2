//! Whether memory has a rule already, or its opposite: where, and which agents get it from there.

use std::{
    collections::BTreeMap,
    ops::Range,
    path::{Path, PathBuf},
};

use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;

use super::{
    bullet,
    home::{Audience, names_of},
};
use crate::{
    agents::{AgentContext, is_instruction_name},
    checks::{gate, secrets::Masker},
    store::{AgentScope, Catalog, Store, history::Actor},
    sys::{
        display::{clip, one_line},
        order::OrderBy,
        parallel::InParallel,
        paths::real,
    },
    text::{
        claims::{Claim, Duty, Negation, Reader, Role, Statement, Token},
        document::{BlockKind, Document, markdown::is_pointer},
        lexicon::{CLAIMS, WordList, is_unspaced, words},
        note::{NoteId, stem},
        similarity::{Term, containment, similarity},
    },
};

static FORBIDDING: WordList = CLAIMS.list("forbidding");

/// The share of their words that two sentences have in common if one may be the other reworded.
const SIMILAR: f32 = 0.75;
/// A longer label before a colon is part of the sentence.
const MAX_LABEL_WORDS: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Relation {
    /// It says just this, sign for sign or with "never" for "do not", and nothing around it narrows it.
    Same,
    Opposite,
    /// It may say this, or says it only for some cases.
    Similar,
}

/// A place in memory that speaks of a rule.
#[derive(Debug, Clone, Serialize)]
pub struct Known {
    pub relation: Relation,
    /// `None` for a file that an agent loads, and that is in no root.
    pub note: Option<NoteId>,
    pub file: PathBuf,
    pub line: usize,
    /// With secrets masked.
    pub text: String,
    /// The ids of the agents that get it at the start.
    pub agents: Vec<&'static str>,
}

impl Known {
    pub fn sentence(&self, store: &Store) -> String {
        let (place, text) = (format!("{}:{}", store.short_name(&self.file), self.line), clip(&self.text, 120));
        let names = names_of(&self.agents);
        match self.relation {
            Relation::Same if names.is_empty() => format!("{place} has it too: “{text}”"),
            Relation::Same => format!("{place} already gives it to {names}: “{text}”"),
            Relation::Opposite => format!("{place} says the opposite: “{text}”"),
            Relation::Similar => format!("{place} says something like it: “{text}”"),
        }
    }
}

/// The ids of the agents that get the rule from one of these places.
pub fn informed(known: &[Known]) -> Vec<&'static str> {
    known.iter().filter(|one| one.relation == Relation::Same).flat_map(|one| one.agents.clone()).collect()
}

/// What to tell the person of the first few.
pub fn remarks(store: &Store, known: &[Known]) -> Vec<String> {
    const MOST_OF_A_KIND: usize = 3;
    let kinds = known.chunk_by(|one, other| one.relation == other.relation);
    kinds.flat_map(|kind| kind.iter().take(MOST_OF_A_KIND)).map(|one| one.sentence(store)).collect()
}

/// Looks in what the agents load, and in the other notes that concern the audience's project, or else the working one.
pub fn find(audience: &Audience, catalog: &Catalog, rule: &str) -> Vec<Known> {
    let (store, loads) = (audience.store, audience.loads(&[].into()));
    let project = audience.project.map_or(&store.projects.working, |(project, _)| project);
    let (wanted, openings) = (Wording::of_each(&mut Reader::default(), rule), openings(rule));
    let notes = catalog.notes.par_iter().filter(|entry| store.concerns(&entry.id, Some(project)));
    let mut texts: BTreeMap<_, _> = notes
        .filter_map(|entry| {
            let text = store.open_note(&entry.id).ok()?.source.into_text();
            has_most(&text, &openings).then_some((real(&store.file(&entry.id).ok()?), text))
        })
        .collect();
    texts.extend(loads.iter().flat_map(AgentContext::at_start).map(|file| (file.real.clone(), file.text.clone())));

    let scope = (store.actor == Actor::Agent).then(|| AgentScope::of(store));
    let in_file = |(file, text): (&PathBuf, &String)| {
        let gets = |load: &AgentContext, span: &Range<usize>| {
            let mut kept = load.at_start().filter(|loaded| loaded.real == *file).flat_map(|loaded| &loaded.kept);
            kept.any(|kept| kept.start <= span.start && span.end <= kept.end)
        };
        let (document, mut reader) = (Document::of(text), Reader::default());
        let loaded = loads.iter().flat_map(AgentContext::at_start).filter(|loaded| loaded.real == *file);
        let paths: Vec<_> = loaded.map(|loaded| loaded.file.as_path()).collect();
        // The file's name and title limit its rules too, unless it is one that agents look for.
        let is_wide = |path: &&Path| match path.to_string_lossy() {
            name if is_instruction_name(&name) => !audience.is_in_subfolder(path),
            name => bullet::holds_under(&[stem(&name)], rule) && bullet::holds_under(document.title().as_slice(), rule),
        };
        let mut found = Vec::new();
        for (at, block) in document.blocks.iter().enumerate() {
            let is_said = block.is_prose() && !is_pointer(block.text) && !block.words().starts_with("~~");
            if is_said
                && has_most(block.text, &openings)
                && let Some(relation) = relation(&mut reader, rule, &wanted, &document, at)
            {
                let is_narrower = relation == Relation::Same && !paths.is_empty() && !paths.iter().any(is_wide);
                let relation = if is_narrower { Relation::Similar } else { relation };
                let span = block.span.start..block.span.start + block.text.len();
                let agents = audience.agents.iter().zip(&loads).filter(|(_, load)| gets(load, &span));
                found.push(Known {
                    relation,
                    note: store.note_at(file),
                    file: file.clone(),
                    line: block.line,
                    text: one_line(&Masker::knowing(text).mask(block.words())),
                    agents: agents.map(|(agent, _)| agent.id).collect(),
                });
            }
        }
        found
    };
    let mut known: Vec<_> = texts.iter().par_flat_map(in_file);
    if let Some(scope) = scope {
        known.retain(|one| one.note.as_ref().map_or(!one.agents.is_empty(), |note| scope.sees_note(store, note)));
    }
    known.order_by_key(|one| (one.relation, one.agents.is_empty()));
    known
}

/// How each word of a text starts, which its other forms share.
fn openings(text: &str) -> Vec<String> {
    let opening = |word: &String| word.chars().take(if word.contains(is_unspaced) { 2 } else { 4 }).collect();
    words(text).iter().map(opening).collect()
}

/// A quick test that spares reading most sentences.
fn has_most(text: &str, openings: &[String]) -> bool {
    let text = text.to_lowercase();
    3 * openings.iter().filter(|opening| text.contains(*opening)).count() >= openings.len()
}

/// One sentence, without what does not change its meaning.
struct Wording {
    /// Its words in order, where `None` is a negation.
    words: Vec<Option<Term>>,
    statement: Statement,
}

impl Wording {
    fn of_each(reader: &mut Reader, text: &str) -> Vec<Self> {
        let word = |token: &Token| match token.role {
            Role::Filler | Role::Break | Role::And | Role::Duty(Duty::Must | Duty::Should) => None,
            Role::Negation(Negation::Plain) => Some(None),
            _ => Some(Some(token.term)),
        };
        let read = |claim: Claim| Self {
            words: claim.tokens.iter().filter_map(word).collect(),
            statement: Statement::of(&[claim]),
        };
        let claims = reader.sentences(&text.replace("**", "").replace('`', ""), 0);
        claims.into_iter().map(read).filter(|wording| !wording.words.is_empty()).collect()
    }

    fn is_opposite_of(&self, other: &Self) -> bool {
        let plain = |one: &Self| Vec::from_iter(one.words.iter().flatten().copied());
        let negated = |one: &Self| {
            let pairs = one.words.windows(2).filter(|pair| pair[0].is_none());
            Vec::from_iter(pairs.map(|pair| pair[1]).sorted())
        };
        // "Use pnpm, not npm" has the words of "Use npm, not pnpm".
        plain(self).into_iter().sorted().eq(plain(other).into_iter().sorted()) && negated(self) != negated(other)
            || self.statement.contradicts(&other.statement)
    }

    fn is_like(&self, other: &Self) -> bool {
        let (mine, theirs) = (&self.statement, &other.statement);
        let is_close =
            similarity(&mine.terms, &theirs.terms) >= SIMILAR || containment(&mine.terms, &theirs.terms) >= 1.0;
        is_close && mine.could_repeat(theirs)
    }
}

/// Whether a sentence forbids, and the rest of it without markup. Signs count, and so does case after the first word.
fn literal(text: &str) -> (bool, Vec<String>) {
    let text = one_line(text).replace('’', "'");
    let text = text.strip_suffix(['.', '。']).filter(|rest| !rest.ends_with([' ', '.'])).unwrap_or(&text);
    // The stars of `src/**` are no emphasis.
    let is_glob = |word: &str| word.contains("/**") || word.contains("**/");
    let plain =
        |word: &str| if is_glob(word) { word.replace('`', "") } else { word.replace("**", "").replace('`', "") };
    let mut words: Vec<_> = text.split_whitespace().map(plain).collect();
    let opens_with = |phrase: &&[&str]| {
        words.len() > phrase.len() && words.iter().zip(*phrase).all(|(word, own)| word.eq_ignore_ascii_case(own))
    };
    let negation = [&["never"][..], &["don't"], &["do", "not"]].into_iter().find(opens_with);
    words.drain(..negation.map_or(0, <[_]>::len));
    if let Some(first) = words.first_mut().filter(|first| first.chars().all(char::is_alphabetic)) {
        *first = first.to_lowercase();
    }
    (negation.is_some(), words)
}

/// Whether the block at a position holds as widely as the rule would alone. `above` is what introduces it.
fn stands_free(document: &Document, at: usize, above: &[usize], rule: &str) -> bool {
    let blocks = &document.blocks;
    let is_label = |at: &usize| {
        let block = &blocks[*at];
        Some(*at) != document.title_block() && (block.kind != BlockKind::Paragraph || bullet::is_lead_in(block.words()))
    };
    let (labels, others): (Vec<usize>, Vec<usize>) = above.iter().copied().partition(is_label);
    let earlier = blocks[..at].iter().rev().take_while(|block| !block.is_heading());
    let prose = earlier.filter(|block| block.kind == BlockKind::Paragraph);
    let mut around = above.iter().map(|at| &blocks[*at]).chain(prose);
    let has_more_below = blocks.get(at + 1).is_some_and(|next| next.lead == Some(at));
    !has_more_below
        && bullet::holds_under(&Vec::from_iter(labels.iter().map(|at| blocks[*at].words())), rule)
        && (FORBIDDING.is_in(rule) || !others.iter().any(|at| FORBIDDING.is_in(blocks[*at].words())))
        && !around.any(|block| gate::confines(block.words(), rule))
}

/// How the block at a position stands to a rule, whose sentences are `wanted`.
fn relation(reader: &mut Reader, rule: &str, wanted: &[Wording], document: &Document, at: usize) -> Option<Relation> {
    let (mut text, own) = (document.blocks[at].words().to_owned(), literal(rule));
    let mut above: Vec<_> = document.above(at).collect();
    let is_short = |label: &str| label.split_whitespace().count() <= MAX_LABEL_WORDS;
    let has_words = |said: &[Wording]| {
        let is_run = |run: &[Wording]| run.iter().map(|one| &one.words).eq(wanted.iter().map(|one| &one.words));
        !wanted.is_empty() && said.windows(wanted.len()).any(is_run)
    };
    let mut label = None;
    if let Some((before, rest)) = document.blocks[at].words().split_once(':')
        && is_short(before)
        && has_words(&Wording::of_each(reader, rest))
    {
        (label, text) = (Some(before), rest.trim_start_matches('*').to_owned());
    }
    // An item under "Never" means the opposite of what it says.
    let nearest = label.or_else(|| above.first().map(|at| document.blocks[*at].words()));
    if let Some(lead) = nearest.filter(|lead| is_short(lead) && FORBIDDING.is_in(lead) && !FORBIDDING.is_in(&text)) {
        text = format!("Never {text}");
        // "Never in production" still limits it.
        if words(lead).iter().all(|word| FORBIDDING.contains(word) || word == "do" || word == "not")
            && label.take().is_none()
        {
            above.remove(0);
        }
    }
    if literal(&text) == own {
        let is_free = bullet::holds_under(label.as_slice(), rule) && stands_free(document, at, &above, rule);
        return Some(if is_free { Relation::Same } else { Relation::Similar });
    }
    let said = Wording::of_each(reader, &text);
    let any_pair =
        |test: fn(&Wording, &Wording) -> bool| wanted.iter().any(|new| said.iter().any(|old| test(new, old)));
    if has_words(&said) {
        Some(Relation::Similar)
    } else if any_pair(Wording::is_opposite_of) {
        Some(Relation::Opposite)
    } else {
        any_pair(Wording::is_like).then_some(Relation::Similar)
    }
}
