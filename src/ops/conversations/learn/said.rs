//! All the clauses that were typed. Those of each conversation are cached, since only the newest ones change.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{
    clauses::{self, Clause},
    groups::{self, Said},
};
use crate::{
    store::{Store, Summaries, conversations::Conversation},
    sys::parallel::InParallel,
};

#[derive(Serialize, Deserialize)]
struct Parsed<'a> {
    template: u64,
    /// Each with where its sentence and its text stand in the prompt.
    clauses: Vec<(Clause<'a>, Range<usize>, Range<usize>)>,
}

impl<'a> Parsed<'a> {
    fn of(prompt: &'a str) -> Self {
        let span = |part: &str| {
            let start = part.as_ptr().addr().wrapping_sub(prompt.as_ptr().addr());
            start..start.saturating_add(part.len())
        };
        let placed = |clause: Clause<'a>| {
            let (sentence, text) = (span(clause.sentence), span(clause.text));
            (clause, sentence, text)
        };
        Self {
            template: groups::template(prompt),
            clauses: clauses::of_prompt(prompt).into_iter().map(placed).collect(),
        }
    }
}

/// In the order of the conversations.
pub fn all<'a>(store: &Store, conversations: &'a [Conversation]) -> Vec<Said<'a>> {
    let table = Summaries::<Vec<Parsed<'a>>>::open(&store.paths, "learn-clauses");
    // The home folder has no instructions but those for every project.
    let is_home = |id: &&str| store.projects.with_id(id).is_some_and(|it| store.paths.home.starts_with(&it.path));
    let said_in = |(conversation, one): (usize, &'a Conversation)| {
        let project = one.project.as_deref().filter(|id| !is_home(id));
        let texts = Vec::from_iter(one.prompts.iter().map(|prompt| prompt.text.as_str()));
        let parsed = table.get_or((&one.agent, &one.id), &texts, || texts.iter().copied().map(Parsed::of).collect());
        one.prompts.iter().zip(parsed).flat_map(move |(typed, Parsed { template, clauses })| {
            let (prompt, time) = (typed.text.as_str(), typed.time);
            clauses.into_iter().filter_map(move |(clause, sentence, text)| {
                let clause = Clause { sentence: prompt.get(sentence)?, text: prompt.get(text)?, ..clause };
                Some(Said { clause, prompt, template, time, conversation, project })
            })
        })
    };
    conversations.iter().enumerate().filter(|(_, one)| !one.prompts.is_empty()).par_flat_map(said_in)
}
