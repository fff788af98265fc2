//! Whether memory has a rule already, or its opposite: where, and which agents get it from there.

use std::{collections::BTreeMap, ops::Range, path::PathBuf};

use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;

use super::home::Audience;
use crate::{
    agents::{self, AgentContext},
    checks::{gate, secrets::Masker},
    store::{AgentScope, Catalog, Store, history::Actor},
    sys::{
        display::{clip, one_line},
        paths::real,
    },
    text::{
        claims::{Claim, Duty, Negation, Reader, Role, Statement, Token},
        document::{Document, markdown::is_pointer},
        lexicon::{CLAIMS, WordList, is_unspaced, words},
        note::NoteId,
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
    /// It says this, in these words or with only "never" for "do not" and the like.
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
        let names = self.agents.iter().filter_map(|id| agents::named(id)).map(|agent| agent.name).join(" and ");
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
        let mut found = Vec::new();
        for (at, block) in document.blocks.iter().enumerate() {
            let is_said = block.is_prose() && !is_pointer(block.text) && !block.words().starts_with("~~");
            if is_said
                && has_most(block.text, &openings)
                && let Some(relation) = relation(&mut reader, &wanted, &document, at)
            {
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
    let mut known: Vec<_> = texts.par_iter().flat_map_iter(in_file).collect();
    if let Some(scope) = scope {
        known.retain(|one| one.note.as_ref().map_or(!one.agents.is_empty(), |note| scope.sees_note(store, note)));
    }
    known.sort_by_key(|one| (one.relation, one.agents.is_empty()));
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

/// How the block at a position stands to the sentences of a rule.
fn relation(reader: &mut Reader, wanted: &[Wording], document: &Document, at: usize) -> Option<Relation> {
    let mut text = document.blocks[at].words();
    let mut above: Vec<_> = document.above(at).map(|at| document.blocks[at].words()).collect();
    let is_same = |said: &[Wording]| {
        let is_run = |run: &[Wording]| run.iter().map(|one| &one.words).eq(wanted.iter().map(|one| &one.words));
        !wanted.is_empty() && said.windows(wanted.len()).any(is_run)
    };
    let mut said = Wording::of_each(reader, text);
    if let Some((label, rest)) = text.split_once(':').filter(|_| !is_same(&said))
        && label.split_whitespace().count() <= MAX_LABEL_WORDS
        && is_same(&Wording::of_each(reader, rest))
    {
        above.insert(0, label);
        (text, said) = (rest, Wording::of_each(reader, rest));
    }
    // An item under "Never" means the opposite of what it says.
    let forbids = |lead: &&str| lead.split_whitespace().count() <= MAX_LABEL_WORDS && FORBIDDING.is_in(lead);
    if above.first().is_some_and(forbids) && !FORBIDDING.is_in(text) {
        above.remove(0);
        said = Wording::of_each(reader, &format!("Never {text}"));
    }
    let any_pair =
        |test: fn(&Wording, &Wording) -> bool| wanted.iter().any(|new| said.iter().any(|old| test(new, old)));
    if is_same(&said) {
        Some(if above.iter().any(|lead| gate::confines(lead, text)) { Relation::Similar } else { Relation::Same })
    } else if any_pair(Wording::is_opposite_of) {
        Some(Relation::Opposite)
    } else {
        any_pair(Wording::is_like).then_some(Relation::Similar)
    }
}
