//! Which of the agents' config folders are watched: those that `brain` has run under, and those that the settings name.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use jiff::Timestamp;

use super::{Root, Store, history::Actor, registry::Registry};
use crate::{
    agents::{AGENTS, Agent},
    sys::{
        config::Config,
        error::{Code, Error, Result},
        log::OrLog,
        paths::{Account, Paths, real},
    },
    text::note::slug,
};

fn is_same(one: &Account, other: &Account) -> bool {
    one.variable == other.variable && one.folder == other.folder
}

/// An agent's own folder when its variable names this folder, or is not set.
fn home_under(agent: &Agent, paths: &Paths, folder: Option<PathBuf>) -> Option<PathBuf> {
    let variable = (*agent.folder_variables.first()?).into();
    let account = Account { variable, folder, since: Timestamp::UNIX_EPOCH, was_used: false };
    Some(real(&(agent.home)(&paths.under_account(&account))))
}

impl Store {
    /// The selected account's folder, if the agent has several here. Those that are closed to this process count too.
    pub fn account_among_several(&self, agent: &Agent) -> Option<PathBuf> {
        let (paths, variable) = (&self.paths, agent.folder_variables.first()?);
        let used = Registry::load(paths).accounts.into_iter().filter(|it| it.variable == *variable && it.was_used);
        let named = self.config.accounts.get(agent.id).into_iter().flatten();
        let named = named.map(|typed| Some(paths.expand(typed, &paths.home)));
        let folders = used.map(|account| account.folder).chain(named).chain([None]);
        let homes: BTreeSet<_> = folders.filter_map(|folder| home_under(agent, paths, folder)).collect();
        let selected = real(&(agent.home)(paths));
        homes.iter().any(|home| *home != selected && home.is_dir()).then_some(selected)
    }

    /// The folder of an account that a variable selects, and that is not its agent's only one.
    pub fn second_account(&self) -> Option<PathBuf> {
        let paths = &self.paths;
        AGENTS.iter().find_map(|agent| {
            let is_moved = home_under(agent, paths, None)? != real(&(agent.home)(paths));
            is_moved.then(|| self.account_among_several(agent))?
        })
    }
}

/// Records the accounts that are new. An agent is given only those that it runs under, so the others' roots never open.
pub(super) fn watched(paths: &Paths, config: &Config, registry: &Registry, actor: Actor) -> Vec<Account> {
    let (mut watched, mut unrecorded) = (Vec::<Account>::new(), Vec::new());
    for agent in AGENTS {
        let Some(&variable) = agent.folder_variables.first() else { continue };
        let account =
            |folder, was_used| Account { variable: variable.into(), folder, since: Timestamp::now(), was_used };
        let home_of = |account: &Account| real(&(agent.home)(&paths.under_account(account)));
        let usual = account(None, true);
        let usual_home = home_of(&usual);
        let is_moved = real(&(agent.home)(paths)) != usual_home;
        let mut wanted = Vec::from_iter(is_moved.then(|| account(Some(real(&paths.movable(variable, ""))), true)));
        if actor != Actor::Agent {
            let named = config.accounts.get(agent.id).into_iter().flatten();
            wanted.extend(named.map(|typed| account(Some(real(&paths.expand(typed, &paths.home))), false)));
            wanted.extend(registry.accounts.iter().filter(|it| it.variable == variable && it.was_used).cloned());
            let is_named = wanted.iter().any(|account| home_of(account) == usual_home);
            watched.extend((is_named || registry.knows_instructions(&usual_home)).then_some(usual));
        }
        wanted.retain(|account| home_of(account) != usual_home && home_of(account).is_dir());
        for mut account in wanted {
            if watched.iter().any(|other| is_same(other, &account)) {
                continue;
            }
            let known = registry.accounts.iter().find(|known| is_same(known, &account));
            account.since = known.map_or(account.since, |known| known.since);
            if known.is_none_or(|known| account.was_used && !known.was_used) {
                unrecorded.push(account.clone());
            }
            watched.push(account);
        }
    }
    if !unrecorded.is_empty() {
        let record = |registry: &mut Registry| {
            registry.accounts.retain(|known| !unrecorded.iter().any(|new| is_same(known, new)));
            registry.accounts.append(&mut unrecorded);
        };
        Registry::update(paths, record).or_log("record an account");
    }
    watched
}

/// The id that a root would like in the account of `paths`: `claude-work` for `~/.claude-work`, if it is one of several.
pub(super) fn id_in_account(id: &str, agent: &Agent, paths: &Paths) -> String {
    let variable = agent.folder_variables.first().filter(|_| !agent.other_accounts(paths).is_empty());
    let folder = variable.map(|variable| paths.movable(variable, "")).filter(|folder| *folder != paths.home);
    let name = folder.and_then(|folder| Some(slug(folder.file_name()?.to_str()?))).unwrap_or_default();
    match name.trim_start_matches(agent.id).trim_matches('-') {
        "" => id.to_owned(),
        name => format!("{id}-{name}"),
    }
}

/// Whether a root was there before its account was watched, so that its notes are not new.
pub(super) fn came_with_account(paths: &Paths, root: &Root) -> bool {
    let made = |dir: &Path| {
        let metadata = dir.metadata().ok()?;
        Timestamp::try_from(metadata.created().or_else(|_| metadata.modified()).ok()?).ok()
    };
    paths.accounts.iter().any(|account| {
        account.folder.as_ref().is_some_and(|folder| root.dir.starts_with(folder))
            && made(&root.dir).is_some_and(|made| made < account.since)
    })
}

impl Store {
    /// Stops watching the account in a folder, until `brain` next runs under it. Returns the folder.
    pub fn unwatch(&self, dir: &Path) -> Result<PathBuf> {
        self.require_person("stop watching an account")?;
        let paths = &self.paths;
        let dir = real(&paths.expand(dir, &paths.cwd));
        let agent_of = |it: &Account| AGENTS.iter().find(|agent| agent.folder_variables.contains(&&*it.variable));
        let home_of = |it: &Account| agent_of(it).map(|agent| real(&(agent.home)(&paths.under_account(it))));
        let known = Registry::load(paths).accounts;
        let is_meant = |it: &&Account| it.folder.as_ref() == Some(&dir) || home_of(it).as_ref() == Some(&dir);
        let (meant, shown) = (Vec::from_iter(known.iter().filter(is_meant)), paths.tilde(&dir));
        if meant.is_empty() {
            let folders = known.iter().filter_map(|it| Some(paths.tilde(it.folder.as_ref()?).to_string())).collect();
            let hint = "Give the folder that the agent's variable named. An agent's usual folder is always watched.";
            let message = format!("{shown} is no second account that is watched");
            return Err(Error::new(Code::NotFound, message, hint).with_choices(folders));
        }
        for account in &meant {
            let Some(agent) = agent_of(account) else { continue };
            if home_of(account) == Some(real(&(agent.home)(paths))) {
                let hint = format!("Run this again without {}.", account.variable);
                return Err(Error::new(Code::Invalid, format!("brain is running under {shown} now"), hint));
            }
            let mut named = self.config.accounts.get(agent.id).into_iter().flatten();
            if named.any(|typed| Some(real(&paths.expand(typed, &paths.home))) == account.folder) {
                let hint = format!("Take it out first, with `brain config set accounts.{} LIST`.", agent.id);
                return Err(Error::new(Code::Invalid, format!("the settings name {shown}"), hint));
            }
        }
        Registry::update(paths, |registry| registry.accounts.retain(|it| !meant.iter().any(|gone| is_same(it, gone))))?;
        Ok(dir)
    }
}
