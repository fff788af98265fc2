//! `recall --conversations`: finds words in the person's own prompts, and in the archived excerpts.
//!
//! There is no index, since that would be one more copy of typed text. The texts are few and short.

use std::{collections::HashSet, ops::Range};

use itertools::Itertools;
use jiff::Timestamp;
use rayon::prelude::*;
use serde::Serialize;

use super::archive::{self, Record};
use crate::{
    agents::{
        claude,
        transcript::{EventKind, Excerpt},
    },
    checks::secrets,
    search::{Progress, Snippet},
    store::{
        Store,
        conversations::{self, Conversation, Skipped},
    },
    sys::{
        error::{Code, Error, Result},
        files,
        order::OrderBy,
    },
    text::note::{
        NoteId,
        words::{Analyser, is_common},
    },
};

/// BM25's usual constants.
const SATURATION: f64 = 1.2;
const LENGTH_WEIGHT: f64 = 0.75;
/// What the query's words in their own order multiply a score by.
const PHRASE_BOOST: f64 = 1.5;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    Prompt,
    /// The reason for refusing a call.
    Refusal,
    Archive,
}

#[derive(Debug, Clone, Serialize)]
pub struct Hit {
    /// The archived note, for an excerpt.
    pub root: Option<String>,
    pub path: Option<String>,
    pub source: Origin,
    pub score: f64,
    #[serde(flatten)]
    pub snippet: Snippet,
    /// The whole prompt, or the whole turn of an excerpt.
    pub text: String,
    pub agent: String,
    pub project: Option<String>,
    pub conversation: String,
    pub time: Timestamp,
    pub resume: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Found {
    pub results: Vec<Hit>,
    pub matched: usize,
    /// How many conversations.
    pub searched: usize,
    pub unmatched: Vec<String>,
    /// Always empty: a mistyped word is not guessed here.
    pub guessed: Vec<String>,
    pub skipped: Skipped,
}

struct Text {
    text: String,
    time: Timestamp,
    origin: Origin,
    /// A position among the conversations.
    conversation: usize,
    note: Option<NoteId>,
}

/// All that is searched, which the console keeps between queries.
pub struct Past {
    conversations: Vec<Conversation>,
    texts: Vec<Text>,
    skipped: Skipped,
}

impl Past {
    pub fn read(store: &Store, progress: Progress) -> Result<Self> {
        conversations::require_person(store)?;
        if !store.config.conversations.read {
            let hint = "Turn it on with `brain config set conversations.read true`.";
            return Err(Error::new(Code::Config, "reading conversations is turned off", hint));
        }
        let reading = conversations::read(store, progress)?;
        let mut past = Self { conversations: reading.conversations, texts: Vec::new(), skipped: reading.skipped };
        for (at, conversation) in past.conversations.iter_mut().enumerate() {
            for prompt in std::mem::take(&mut conversation.prompts).into_iter().rev().unique_by(|it| it.text.clone()) {
                let origin = if prompt.is_refusal { Origin::Refusal } else { Origin::Prompt };
                past.texts.push(Text { text: prompt.text, time: prompt.time, origin, conversation: at, note: None });
            }
        }
        past.add_archives(store);
        Ok(past)
    }

    fn add_archives(&mut self, store: &Store) {
        let queue = Record::all(&store.paths);
        let has_prompts: HashSet<_> = self.texts.iter().map(|text| text.conversation).collect();
        let mut positions: foldhash::HashMap<_, _> =
            self.conversations.iter().map(|it| it.id.clone()).zip(0..).collect();
        for name in files::names_in(&store.trunk().dir.join(archive::FOLDER)) {
            let id = store.trunk().note(format!("{}/{name}", archive::FOLDER));
            let Ok(note) = store.open_note(&id) else { continue };
            let field = |key| note.frontmatter.text(key).map(str::to_owned);
            let Some(session) = field("session") else { continue };
            let at = *positions.entry(session.clone()).or_insert_with(|| {
                let queued = queue.iter().find(|record| *record.id == *session);
                let dated = || format!("{}T12:00:00Z", name.get(..10)?).parse().ok();
                let project = field("project").and_then(|name| store.projects.named(&name).ok().flatten());
                self.conversations.push(Conversation {
                    agent: field("agent").or_else(|| queued?.agent.clone()).unwrap_or(claude::AGENT.id.into()),
                    id: session.clone(),
                    project: project.map(|project| project.id.clone()),
                    cwd: queued.map(|it| it.workspace.clone()).or_else(|| Some(project?.working_folder())),
                    last: queued.map(|record| record.ended).or_else(dated).unwrap_or_default(),
                    ..Conversation::default()
                });
                self.conversations.len() - 1
            });
            let mut turns = Excerpt::parse(note.body());
            turns.retain(|turn| turn.kind != EventKind::Prompt || !has_prompts.contains(&at));
            let (time, origin) = (self.conversations[at].last, Origin::Archive);
            self.texts.extend(turns.into_iter().map(|turn| Text {
                text: turn.to_string().trim_end().into(),
                time,
                origin,
                conversation: at,
                note: Some(id.clone()),
            }));
        }
    }

    /// The best first, and of equals the latest. An excerpt is there once, by its best turn.
    pub fn search(&self, query: &str, project: Option<&str>, limit: usize) -> Found {
        let terms = terms_of(query);
        let is_in_project = |at: usize| project.is_none() || self.conversations[at].project.as_deref() == project;
        let texts = Vec::from_iter(self.texts.iter().filter(|text| is_in_project(text.conversation)));
        let in_text = |analyser: &mut Analyser, text: &&Text| matches(analyser, &terms, &text.text);
        let found: Vec<_> = texts.par_iter().map_init(Analyser::default, in_text).collect();
        let holders = |term: usize| found.iter().filter(|own| own.iter().any(|(_, its)| *its == term)).count() as f64;
        let holders = Vec::from_iter((0..terms.len()).map(holders));
        let (all, phrase) = (texts.len() as f64, query.trim().trim_matches('"').to_lowercase());
        let usual_length = texts.iter().map(|text| text.text.len()).sum::<usize>() as f64 / all;
        let score = |text: &Text, own: &[(Range<usize>, usize)]| {
            let damping = SATURATION * (1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * text.text.len() as f64 / usual_length);
            let part = |(times, term): (usize, usize)| {
                let rarity = (1.0 + (all - holders[term] + 0.5) / (holders[term] + 0.5)).ln();
                rarity * times as f64 * (SATURATION + 1.0) / (times as f64 + damping)
            };
            let sum: f64 = own.iter().map(|(_, term)| *term).sorted().dedup_with_count().map(part).sum();
            if phrase.contains(' ') && text.text.to_lowercase().contains(&phrase) { sum * PHRASE_BOOST } else { sum }
        };
        let matching = texts.iter().zip(&found).filter(|(_, own)| !own.is_empty());
        let mut scored = Vec::from_iter(matching.map(|(text, own)| (score(text, own), *text)));
        scored.order_by(|a, b| b.0.total_cmp(&a.0).then(b.1.time.cmp(&a.1.time)));
        let mut notes = HashSet::new();
        scored.retain(|(_, text)| text.note.as_ref().is_none_or(|note| notes.insert(note)));
        Found {
            results: scored.iter().take(limit).map(|(score, text)| self.hit(text, *score, &terms)).collect(),
            matched: scored.len(),
            searched: (0..self.conversations.len()).filter(|at| is_in_project(*at)).count(),
            unmatched: terms
                .iter()
                .zip(&holders)
                .filter(|(_, holders)| **holders == 0.0)
                .map(|(term, _)| term.typed.clone())
                .collect(),
            guessed: Vec::new(),
            skipped: self.skipped,
        }
    }

    fn hit(&self, found: &Text, score: f64, terms: &[Term]) -> Hit {
        // An archive is a note, into which anything may have been written since.
        let text = if found.note.is_some() { secrets::mask(&found.text) } else { found.text.clone() };
        let (conversation, mut analyser) = (&self.conversations[found.conversation], Analyser::default());
        let marks = |text: &str| matches(&mut analyser, terms, text).into_iter().map(|(span, _)| span).collect();
        Hit {
            root: found.note.as_ref().map(|note| note.root.to_string()),
            path: found.note.as_ref().map(|note| note.path.clone()),
            source: found.origin,
            score,
            snippet: Snippet::of_plain(&text, marks),
            text,
            agent: conversation.agent.clone(),
            project: conversation.project.clone(),
            conversation: conversation.id.clone(),
            time: found.time,
            resume: conversation.resume(),
        }
    }
}

struct Term {
    stem: String,
    typed: String,
}

/// Common words count only in a query that has no others.
fn terms_of(query: &str) -> Vec<Term> {
    let mut terms = Vec::new();
    Analyser::default()
        .terms(query, &mut |term| terms.push(Term { stem: term.text.into(), typed: query[term.span].to_lowercase() }));
    if !terms.iter().all(|term| is_common(&term.typed)) {
        terms.retain(|term| !is_common(&term.typed));
    }
    terms.into_iter().unique_by(|term| term.stem.clone()).collect()
}

/// Each match in a text, with the position of its term.
fn matches(analyser: &mut Analyser, terms: &[Term], text: &str) -> Vec<(Range<usize>, usize)> {
    let mut found = Vec::new();
    analyser.terms(text, &mut |word| {
        found.extend(terms.iter().position(|term| term.stem == word.text).map(|at| (word.span, at)))
    });
    found.order_by_key(|(span, _)| span.start);
    found
}
