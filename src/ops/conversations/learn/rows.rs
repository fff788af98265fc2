//! Makes the rows from the conversations: groups, less the dismissed ones, each with where it is saved.

use std::cmp::Reverse;

use itertools::Itertools;

use super::{
    groups::{self, Group, Said},
    identity::{self, Marks},
    memory::Memory,
    obstacles::{Listener, Loads},
    passing, said,
    suggestion::{Example, Suggestion},
    wording,
};
use crate::{
    agents::{self, Agent},
    store::{
        Catalog, Project, Store, Summaries,
        activity::learning::{DECISIONS, Decision},
        conversations::Conversation,
    },
    sys::{
        order::OrderBy,
        parallel::{self, InParallel},
        paths::Account,
    },
};

/// What was typed long ago keeps this share of its score. The rest halves in this many days.
const LASTING_SHARE: f32 = 0.5;
const HALF_LIFE_DAYS: f32 = 60.0;

pub struct Row {
    pub suggestion: Suggestion,
    pub marks: Marks,
    /// The agent and account that lack it, unless the selected account does too.
    pub elsewhere: Option<(&'static Agent, Account)>,
}

/// The best comes first.
pub fn of(store: &Store, catalog: &Catalog, conversations: &[Conversation]) -> Vec<Row> {
    let said = said::all(store, conversations);
    if said.is_empty() {
        return Vec::new();
    }
    let projects = projects_of(store, said.iter());
    // An edit of a note changes where a group is saved, but not the groups.
    let inputs = Vec::from_iter(said.iter().map(|one| (one.prompt, one.time, one.conversation, one.project)).dedup());
    let groups = || Summaries::open(&store.paths, "learn-groups").get_or((), &inputs, || distinct_groups(&said));
    let (groups, memory) = parallel::join(groups, || Memory::of(store, catalog, &projects));
    let ids = identity::ids(store, &Vec::from_iter(groups.iter().map(|(_, _, marks)| marks)));
    let decisions = Vec::from_iter(DECISIONS.all(&store.paths).iter().filter_map(|file| file.peek()));
    let maker = Maker { store, conversations, said: &said, memory, loads: Loads::new(store) };
    let mut rows = Vec::new();
    for ((group, text, marks), id) in groups.into_iter().zip(ids) {
        let own = Vec::from_iter(decisions.iter().filter(|decision| marks.is_settled_by(decision)));
        if own.iter().all(|decision| decision.saved.is_some()) {
            let mut suggestion = maker.suggestion(&group, id, text);
            let lacking = maker.add_standing(&mut suggestion, &group, &own);
            let elsewhere = lacking.first().filter(|_| lacking.iter().all(|it| it.account.is_some()));
            let elsewhere = elsewhere.and_then(|it| Some((it.agent, it.account?.clone())));
            rows.push(Row { suggestion, marks, elsewhere });
        }
    }
    rows.order_by_key(|Row { suggestion, .. }| (suggestion.weak, Reverse(suggestion.score.to_bits())));
    rows
}

/// The clauses of one sentence that is always typed whole are one row.
fn distinct_groups(said: &[Said]) -> Vec<(Group, String, Marks)> {
    let described = groups::find(said).into_iter().par_map(|group| {
        let (text, marks) = (wording::text(said, &group), Marks::of(said, &group));
        (group, text, marks)
    });
    let key = |(group, text, _): &(Group, String, Marks)| (said[group.typical].project, text.to_lowercase());
    described.into_iter().unique_by(key).collect()
}

fn projects_of<'a, 's>(store: &'a Store, said: impl Iterator<Item = &'s Said<'s>>) -> Vec<&'a Project> {
    said.filter_map(|one| one.project).dedup().unique().filter_map(|id| store.projects.with_id(id)).collect()
}

struct Maker<'a> {
    store: &'a Store,
    conversations: &'a [Conversation],
    said: &'a [Said<'a>],
    memory: Memory<'a>,
    loads: Loads<'a>,
}

impl<'a> Maker<'a> {
    fn suggestion(&self, group: &Group, id: String, text: String) -> Suggestion {
        let (said, typical) = (self.said, &self.said[group.typical]);
        let times = group.each(said).map(|one| one.time).minmax().into_option();
        let (first, last) = times.unwrap_or((typical.time, typical.time));
        let once_each = Vec::from_iter(group.each(said).unique_by(|one| one.conversation));
        let freshness = |one: &&Said| 0.5f32.powf(self.store.clock.days_since(one.time).max(0) as f32 / HALF_LIFE_DAYS);
        let freshness = once_each.iter().map(freshness).sum::<f32>() / once_each.len() as f32;
        let example = |one: &Said| {
            let Conversation { id, agent, .. } = &self.conversations[one.conversation];
            Example { text: one.clause.sentence.into(), time: one.time, conversation: id.clone(), agent: agent.clone() }
        };
        let kind = wording::kind(said, group);
        let projects = once_each.iter().filter_map(|one| one.project).counts();
        Suggestion {
            id,
            project: once_each.iter().map(|one| one.project).all_equal_value().ok().flatten().map(str::to_owned),
            projects: projects.into_iter().map(|(id, count)| (id.to_owned(), count)).collect(),
            kind,
            text,
            conversations: once_each.len(),
            first,
            last,
            outright: typical.clause.is_outright && once_each.len() < groups::MIN_CONVERSATIONS,
            weak: !group.is_strong || passing::has_passed(said, group, kind, first..last, self.conversations),
            score: group.score * (LASTING_SHARE + (1.0 - LASTING_SHARE) * freshness),
            saved_in: None,
            typed_since: None,
            conversations_since: None,
            obstacle: None,
            examples: wording::examples(said, group).into_iter().map(example).collect(),
        }
    }

    /// Returns those that it was typed to, and that do not get it.
    fn add_standing(&self, suggestion: &mut Suggestion, group: &Group, saves: &[&Decision]) -> Vec<Listener<'a>> {
        let (store, said) = (self.store, self.said);
        let projects = projects_of(store, group.each(said));
        let in_force = saves.iter().map(|save| (save.at, save.saved.iter().flat_map(|it| self.memory.find_saved(it))));
        let in_force = in_force.map(|(at, found)| (at, Vec::from_iter(found))).filter(|(_, found)| !found.is_empty());
        let (saved_at, mut found) =
            in_force.max_by_key(|(at, _)| *at).map_or((None, Vec::new()), |it| (Some(it.0), it.1));
        found.extend(self.memory.find(&group.core, &said[group.typical].clause, &projects));

        let listener = |one: &Said| -> Option<Listener<'a>> {
            let Conversation { agent, account, .. } = &self.conversations[one.conversation];
            let project = one.project.and_then(|id| store.projects.with_id(id));
            Some(Listener { agent: agents::named(agent)?, project, account: account.as_ref() })
        };
        let listeners = Vec::from_iter(group.each(said).filter_map(listener).unique_by(Listener::key));
        // A place that some agent gets says more than one that none does.
        let reached = || found.iter().position(|found| listeners.iter().any(|it| self.loads.gets(*it, found)));
        if let Some(at) = saved_at.is_none().then(reached).flatten() {
            found.swap(0, at);
        }
        let Some(saved_in) = found.first().and_then(|found| self.memory.describe(found, saved_at)) else {
            return listeners;
        };

        let is_later = |conversation: &&Conversation| {
            let is_there = suggestion.project.is_none() || conversation.project == suggestion.project;
            is_there && conversation.prompts.iter().any(|prompt| prompt.time > saved_in.since)
        };
        let later = Vec::from_iter(self.conversations.iter().filter(is_later));
        suggestion.typed_since = Some(groups::conversations(group.each(said).filter(|one| one.time > saved_in.since)));
        suggestion.conversations_since = Some(later.len());
        let missed = self.loads.missing(&listeners, &found);
        suggestion.obstacle = self.loads.obstacle(&listeners, &missed, &found[0], &later);
        suggestion.saved_in = Some(saved_in);
        missed
    }
}
