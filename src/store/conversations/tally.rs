//! Counts how often a file was used, and in how many conversations it could have been.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use foldhash::HashMap;
use jiff::Timestamp;
use serde::Serialize;

use super::{
    joined::Conversation,
    talk::{in_main_checkout, name_sum},
};
use crate::{
    agents::transcript::Used,
    store::git::{Id, Repository},
    sys::{checkout::Checkout, clock::Clock, display::count, log::OrLog},
};

/// How far back a repository's history is asked when a file was added.
const MAX_COMMITS: usize = 5_000;

/// The conversations of one agent or of all, in one project or in all.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Audience {
    pub agent: Option<String>,
    pub project: Option<String>,
}

impl Audience {
    fn has(&self, conversation: &Conversation) -> bool {
        self.agent.as_ref().is_none_or(|agent| *agent == conversation.agent)
            && (self.project.is_none() || self.project == conversation.project)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Usage {
    pub times: usize,
    /// In how many conversations it was used, of those that could have.
    pub used_in: usize,
    pub out_of: usize,
    pub last_used: Option<Timestamp>,
    /// How many of those came after its last use.
    pub unused_for: usize,
}

impl Usage {
    pub fn words(self, clock: Clock) -> String {
        let of = count(self.out_of, "conversation");
        match self.last_used {
            Some(last) => format!("used {}× in {} of {of}, last {}", self.times, self.used_in, clock.ago(last)),
            None if self.out_of == 0 => "no conversation on record could have used it".into(),
            None => format!("not used in {of}"),
        }
    }
}

pub struct Tally<'a> {
    conversations: &'a [Conversation],
    /// Each use, with the position of its conversation.
    uses: HashMap<&'a Used, Vec<(usize, Timestamp)>>,
    /// When the conversations that show use ended, in order.
    ends: HashMap<Audience, Vec<Timestamp>>,
    checkouts: HashMap<PathBuf, Checkout>,
    /// By the top of the checkout.
    histories: HashMap<PathBuf, Option<History>>,
}

impl<'a> Tally<'a> {
    /// The conversations are in the order of their ends.
    pub fn of(conversations: &'a [Conversation]) -> Self {
        let mut uses = HashMap::<_, Vec<_>>::default();
        for (at, conversation) in conversations.iter().enumerate() {
            conversation.uses.iter().for_each(|used| uses.entry(&used.what).or_default().push((at, used.time)));
        }
        Self {
            conversations,
            uses,
            ends: HashMap::default(),
            checkouts: HashMap::default(),
            histories: HashMap::default(),
        }
    }

    /// How many conversations show what they used.
    pub fn on_record(&self) -> usize {
        self.conversations.iter().filter(|conversation| conversation.shows_use).count()
    }

    /// The use of a file, by its real path. Each audience, which must not overlap another, may know it by a name.
    pub fn count(&mut self, file: &Path, audiences: &[(Audience, Option<Used>)]) -> Usage {
        if self.conversations.is_empty() {
            return Usage::default();
        }
        let dir = file.parent().unwrap_or(file);
        let checkout = self.checkouts.entry(dir.to_owned()).or_insert_with(|| Checkout::around(dir)).clone();
        let uses_of = |what: &Used| self.uses.get(what).into_iter().flatten().copied();
        let mut uses = Vec::from_iter(uses_of(&Used::File(in_main_checkout(&checkout, file.to_owned()))));
        let mut seen_from = Vec::new();
        for (audience, name) in audiences.iter().filter_map(|(audience, name)| Some((audience, name.as_ref()?))) {
            let mut by_name = Vec::from_iter(uses_of(name).filter(|(at, _)| audience.has(&self.conversations[*at])));
            // Some agents use a skill by reading its file, and record both.
            by_name.retain(|(at, _)| uses.iter().all(|(other, _)| other != at));
            uses.extend(by_name);
            if let Used::Skill(name) = name {
                let sum = name_sum(name);
                let listing = self.conversations.iter().find(|it| audience.has(it) && it.listed.contains(&sum));
                seen_from.extend(listing.map(|conversation| conversation.last));
            }
        }
        let users: BTreeSet<_> = uses.iter().map(|(at, _)| *at).collect();
        seen_from.extend(users.first().map(|at| self.conversations[*at].last));
        let since = seen_from.into_iter().fold(self.made(file, &checkout, audiences), Timestamp::min);
        let is_counted = |it: &Conversation| it.shows_use && audiences.iter().any(|(audience, _)| audience.has(it));
        let others = users.iter().filter(|at| !is_counted(&self.conversations[**at])).count();
        let out_of = self.chances(audiences, |end| end >= since) + others;
        let last_end = users.last().map(|at| self.conversations[*at].last);
        Usage {
            times: uses.len(),
            used_in: users.len(),
            out_of,
            last_used: uses.iter().map(|(_, time)| *time).max(),
            unused_for: last_end.map_or(out_of, |last| self.chances(audiences, |end| end > last)),
        }
    }

    /// How many conversations of these audiences ended late enough.
    fn chances(&mut self, audiences: &[(Audience, Option<Used>)], is_late: impl Fn(Timestamp) -> bool) -> usize {
        let mut sum = 0;
        for (audience, _) in audiences {
            let own =
                || self.conversations.iter().filter(|it| it.shows_use && audience.has(it)).map(|it| it.last).collect();
            let ends = self.ends.entry(audience.clone()).or_insert_with(own);
            sum += ends.len() - ends.partition_point(|end| !is_late(*end));
        }
        sum
    }

    /// Since when a file is known to exist. Saving or checking it out makes it look new, so git is asked too.
    fn made(&mut self, file: &Path, checkout: &Checkout, audiences: &[(Audience, Option<Used>)]) -> Timestamp {
        let times =
            file.metadata().into_iter().flat_map(|metadata| [metadata.created(), metadata.modified()]).flatten();
        let on_disk = times.filter_map(|time| Timestamp::try_from(time).ok()).min().unwrap_or(Timestamp::MAX);
        let Some(first) = self.conversations.first().map(|first| first.last) else { return on_disk };
        if checkout.git_dir.is_none()
            || self.chances(audiences, |_| true) == self.chances(audiences, |end| end >= on_disk)
        {
            return on_disk;
        }
        let history =
            self.histories.entry(checkout.top.clone()).or_insert_with(|| History::back_to(&checkout.top, first));
        let added = history.as_ref().and_then(|history| history.added(file.strip_prefix(&checkout.top).ok()?));
        added.map_or(on_disk, |added| added.min(on_disk))
    }
}

/// The first parents of a repository's `HEAD`, the newest first, each with its time and tree.
struct History(Repository, Vec<(Timestamp, Id)>);

impl History {
    fn back_to(top: &Path, oldest: Timestamp) -> Option<Self> {
        let git = Repository::open(top).or_log("open a repository")??;
        let (mut next, mut commits) = (git.head().or_log("read HEAD")?, Vec::new());
        while let Some(commit) = next.filter(|_| commits.len() < MAX_COMMITS).and_then(|id| git.commit(id).ok()) {
            commits.push((commit.at, commit.tree));
            next = commit.parents.first().copied().filter(|_| commit.at > oldest);
        }
        Some(Self(git, commits))
    }

    fn added(&self, path: &Path) -> Option<Timestamp> {
        let has_it = |(_, tree): &(Timestamp, Id)| self.0.entry(*tree, path).is_ok_and(|entry| entry.is_some());
        Some(self.1[self.1.partition_point(has_it).checked_sub(1)?].0)
    }
}
