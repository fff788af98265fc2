//! Makes one list of conversations from the record, in which nothing counts twice and no program poses as the person.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;

use super::{
    record::Record,
    sample,
    source::Skipped,
    talk::{Marked, Prompt, Talk, Use},
};
use crate::{
    agents,
    store::{Project, Store, history::Actor, summaries::fingerprint},
    sys::{display::shell_word, order::OrderBy, paths::Account},
};

/// A sentence that an app relays word for word in this many conversations is a button's or a script's.
const CANNED_FROM: usize = 3;

#[derive(Debug, Clone, Default)]
pub struct Conversation {
    pub agent: String,
    /// The agent's own id for it. It is empty for past prompts that name no conversation.
    pub id: String,
    /// `None` under the account that `brain` runs under.
    pub account: Option<Account>,
    /// The project's id.
    pub project: Option<String>,
    pub cwd: Option<PathBuf>,
    pub last: Timestamp,
    /// The oldest first.
    pub prompts: Vec<Prompt>,
    pub uses: Vec<Use>,
    /// Checksums of the names of the skills that it was told of.
    pub listed: BTreeSet<u32>,
    /// The agent was given a task, and a transcript showed what it then used. A prompt history shows no use.
    pub shows_use: bool,
}

impl Conversation {
    /// The line for a shell that resumes it.
    pub fn resume(&self) -> Option<String> {
        let format = agents::named(&self.agent)?.transcripts.as_ref().filter(|_| !self.id.is_empty())?;
        let line = format.resume_command(&self.id, self.cwd.as_deref())?;
        let selection = match &self.account {
            Some(Account { variable, folder: Some(dir), .. }) => format!("{variable}={} ", shell_word(dir.to_str()?)),
            Some(Account { variable, .. }) => format!("env -u {variable} "),
            None => return Some(line),
        };
        let (change_of_folder, command) = line.split_at(line.rfind(format.resume)?);
        Some([change_of_folder, &selection, command].concat())
    }
}

#[derive(Debug, Clone, Default)]
pub struct Reading {
    /// The one that ended first comes first.
    pub conversations: Vec<Conversation>,
    pub skipped: Skipped,
    /// The settings, or `--trunk`, keep conversations from being read.
    pub is_off: bool,
}

/// A conversation from all the files that hold some of it.
struct Joined {
    agent: String,
    id: String,
    /// The first of those files.
    file: PathBuf,
    is_transcribed: bool,
    talk: Talk,
}

pub fn reading(store: &Store, record: Record) -> Reading {
    let (mut all, skipped) = join(record);
    all.order_by_key(|it| it.talk.last);
    drop_copied_openings(&mut all);
    drop_copied_lines(&mut all);
    drop_unnamed_repeats(&mut all);
    drop_canned(&mut all);
    let (mut conversations, accounts) = (Vec::new(), store.other_accounts());
    for Joined { agent, id, file, is_transcribed, talk } in all {
        let is_its = |project: &&Project| talk.main.as_ref() == Some(&project.path);
        let shows_use = is_transcribed
            && (talk.has_task
                || talk.uses.iter().any(|it| !matches!(it.item.what, agents::transcript::Used::Skill(_))));
        if store.projects.hidden.iter().any(|project| is_its(&project))
            || !shows_use && talk.prompts.is_empty() && talk.uses.is_empty()
        {
            continue;
        }
        let project =
            store.projects.open.iter().chain([&store.projects.working]).find(is_its).map(|project| project.id.clone());
        let prompts = talk.prompts.into_iter().map(|it| it.item).filter(|_| store.actor == Actor::Person).collect();
        // A history that names no conversations may repeat the commands of a transcript.
        let uses = if is_transcribed || !is_unnamed(&id) {
            talk.uses.into_iter().map(|it| it.item).collect()
        } else {
            Vec::new()
        };
        conversations.push(Conversation {
            agent,
            id,
            account: accounts.iter().find(|(home, _)| file.starts_with(home)).map(|(_, account)| account.clone()),
            project,
            cwd: talk.cwd,
            last: talk.last,
            prompts,
            uses,
            listed: talk.listed,
            shows_use,
        });
    }
    conversations.extend(of_demo(store));
    conversations.order_by_key(|conversation| conversation.last);
    Reading { conversations, skipped, is_off: false }
}

/// Their ids say that no command resumes them.
fn of_demo(store: &Store) -> Vec<Conversation> {
    let path = store.paths.demo_project();
    let demo = store.projects.open.iter().find(|project| project.path == path && store.actor == Actor::Person);
    let Some(demo) = demo else { return Vec::new() };
    let conversation = |(number, prompt): (usize, Prompt)| Conversation {
        agent: agents::claude::AGENT.id.into(),
        id: format!("{}demo-{number}", super::source::UNNAMED),
        project: Some(demo.id.clone()),
        cwd: Some(demo.path.clone()),
        last: prompt.time,
        prompts: vec![prompt],
        ..Conversation::default()
    };
    sample::prompts(store.clock.now()).enumerate().map(conversation).collect()
}

fn join(record: Record) -> (Vec<Joined>, Skipped) {
    let mut sources = Vec::from_iter(record.into_sources());
    // A conversation's own transcript comes first, then its subagents', then the histories.
    sources.sort_by_cached_key(|(file, source)| (source.is_history, file.as_os_str().len(), file.clone()));
    let listed =
        sources.iter().filter_map(|(_, source)| Some((source.covers.clone()?, source.talks.keys().cloned().collect())));
    let listed: HashMap<PathBuf, HashSet<String>> = listed.collect();
    let (mut all, mut skipped) = (BTreeMap::<(String, String), Joined>::new(), Skipped::default());
    for (file, source) in sources {
        skipped += source.skipped;
        skipped.broken += usize::from(source.is_cut_off);
        let typed_ids = listed.get(file.parent().unwrap_or(Path::new(""))).filter(|ids| !ids.is_empty());
        for (id, mut talk) in source.talks {
            // With no log, either nobody typed here or it was deleted. A headless run has one prompt.
            if typed_ids.map_or(source.is_covered && talk.prompts.len() == 1, |ids| !ids.contains(&id)) {
                talk.prompts.clear();
            }
            let (agent, is_transcribed) = (source.agent.clone(), !source.is_history);
            let Some(Joined { talk: known, .. }) = all.get_mut(&(agent.clone(), id.clone())) else {
                all.insert((agent.clone(), id.clone()), Joined { agent, id, file: file.clone(), is_transcribed, talk });
                continue;
            };
            if is_transcribed || known.prompts.is_empty() {
                known.prompts.extend(talk.prompts);
                known.prompts.order_by_key(|prompt| prompt.item.time);
                known.prompts.dedup_by(|next, last| next.item == last.item);
            }
            if is_transcribed {
                known.uses.extend(talk.uses);
                known.has_task |= talk.has_task;
            }
            known.last = known.last.max(talk.last);
            (known.cwd, known.main) = (known.cwd.take().or(talk.cwd), known.main.take().or(talk.main));
        }
    }
    (all.into_values().collect(), skipped)
}

/// A fork that names its origin opens with that one's prompts, under new times.
fn drop_copied_openings(all: &mut [Joined]) {
    let by_id: HashMap<&str, &Talk> = all.iter().map(|it| (it.id.as_str(), &it.talk)).collect();
    let copied = |fork: &Joined| {
        let origin = by_id.get(fork.talk.fork_of.as_deref().filter(|id| *id != fork.id)?)?;
        Some(
            fork.talk
                .prompts
                .iter()
                .zip(&origin.prompts)
                .take_while(|(own, its)| own.item.text == its.item.text)
                .count(),
        )
    };
    let copied = Vec::from_iter(all.iter().map(|it| copied(it).unwrap_or(0)));
    for (it, count) in all.iter_mut().zip(copied).filter(|(_, count)| *count > 0) {
        it.talk.prompts.drain(..count);
        let own_start = it.talk.prompts.first().map_or(Timestamp::MAX, |prompt| prompt.item.time);
        it.talk.uses.retain(|used| used.item.time >= own_start);
    }
}

/// A resumed conversation repeats earlier lines with their ids and times. One that adds no prompt is no new one.
fn drop_copied_lines(all: &mut [Joined]) {
    let mut seen = HashSet::default();
    let mut is_first = |line: Option<u32>, item: u64| line.is_none_or(|line| seen.insert((line, item)));
    for Joined { talk, .. } in all {
        let had_prompts = !talk.prompts.is_empty();
        talk.prompts.retain(|Marked { item, line, .. }| is_first(*line, fingerprint((item.time, &item.text))));
        talk.uses.retain(|Marked { item, line, .. }| is_first(*line, fingerprint((item.time, &item.what))));
        talk.has_task &= !had_prompts || !talk.prompts.is_empty();
    }
}

fn is_unnamed(id: &str) -> bool {
    id.is_empty() || id.starts_with(super::source::UNNAMED)
}

/// A history that names no conversations can be matched with transcripts only by its texts.
fn drop_unnamed_repeats(all: &mut [Joined]) {
    let is_unnamed = |it: &Joined| is_unnamed(&it.id);
    if !all.iter().any(is_unnamed) {
        return;
    }
    let key = |it: &str, prompt: &Marked<Prompt>| fingerprint((it, &prompt.item.text));
    let named = all.iter().filter(|it| !is_unnamed(it));
    let named: HashSet<_> = named.flat_map(|it| it.talk.prompts.iter().map(|prompt| key(&it.agent, prompt))).collect();
    for it in all.iter_mut().filter(|it| is_unnamed(it)) {
        it.talk.prompts.retain(|prompt| !named.contains(&key(&it.agent, prompt)));
    }
}

/// Old transcripts do not say who sent a prompt. People vary what they type, and seldom type it as polished prose.
fn drop_canned(all: &mut [Joined]) {
    let is_prose = |text: &str| {
        text.starts_with(|c: char| c.is_uppercase() || c == '#') && text.split_whitespace().nth(3).is_some()
    };
    let mut conversations = HashMap::<u64, usize>::default();
    for it in all.iter().filter(|it| it.talk.is_relayed) {
        let texts = it.talk.prompts.iter().map(|prompt| &prompt.item.text).filter(|text| is_prose(text));
        for text in texts.map(fingerprint).collect::<HashSet<_>>() {
            *conversations.entry(text).or_default() += 1;
        }
    }
    for it in all.iter_mut().filter(|it| it.talk.is_relayed) {
        it.talk.prompts.retain(|prompt| {
            conversations.get(&fingerprint(&prompt.item.text)).is_none_or(|count| *count < CANNED_FROM)
        });
    }
}
