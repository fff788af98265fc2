//! Which of the agents' config folders are watched: those that `brain` has run under, and those that the settings name.
//! All accounts share the trunk, so this also records under which of them an agent wrote each note there.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use jiff::Timestamp;

use super::{
    Root, Store,
    history::{Actor, Operation, OperationKind},
    registry::{Registry, WrittenUnder},
    sharing::written_under::listed,
};
use crate::{
    agents::{AGENTS, Agent, OwnContent, steering::Base},
    sys::{
        config::Config,
        error::{Code, Error, Result},
        log::OrLog,
        paths::{Account, Paths, real},
        state::Lock,
    },
    text::note::{MAIN_INDEX, NoteId, slug},
};

fn is_same(one: &Account, other: &Account) -> bool {
    one.variable == other.variable && one.folder == other.folder
}

/// An agent's own folder, which stands for its account.
fn home(agent: &Agent, paths: &Paths) -> PathBuf {
    real(&(agent.home)(paths))
}

/// The paths when an agent's variable names this folder, or is not set.
fn under(agent: &Agent, paths: &Paths, folder: Option<&PathBuf>) -> Paths {
    let Some(&variable) = agent.folder_variables.first() else { return paths.clone() };
    let (variable, folder) = (variable.into(), folder.cloned());
    paths.under_account(&Account { variable, folder, since: Timestamp::UNIX_EPOCH, was_used: false })
}

/// The folder that an agent's variable names, unless that changes nothing.
fn selected_folder(agent: &Agent, paths: &Paths) -> Option<PathBuf> {
    let variable = agent.folder_variables.first()?;
    (home(agent, paths) != home(agent, &under(agent, paths, None))).then(|| real(&paths.movable(variable, "")))
}

fn named_folders(agent: &Agent, paths: &Paths, config: &Config) -> Vec<PathBuf> {
    config.accounts.get(agent.id).into_iter().flatten().map(|typed| real(&paths.expand(typed, &paths.home))).collect()
}

/// Any program may leave an agent's usual folder behind, so that one must hold records, instructions or the like.
fn is_in_use(agent: &Agent, paths: &Paths, folder: Option<&PathBuf>) -> bool {
    let paths = under(agent, paths, folder);
    let home = home(agent, &paths);
    let instructions = (agent.own_folders)(&paths).into_iter().flat_map(|own| match own.content {
        OwnContent::Instructions { files, .. } => files,
        _ => Vec::new(),
    });
    let shelves = agent.shelves.iter().filter(|shelf| shelf.base == Base::Own).map(|shelf| shelf.folder.to_owned());
    let has_content = || instructions.chain(shelves).any(|name| home.join(name).exists());
    home.is_dir() && (folder.is_some() || agent.is_in_use(&paths) || has_content())
}

/// What a store knows of the accounts, whether or not they are open to it.
#[derive(Debug, Default)]
pub(super) struct Accounts {
    used: Vec<Account>,
    /// The paths of the trunk's notes that only other accounts' agents wrote.
    pub withheld: BTreeSet<String>,
}

impl Accounts {
    pub fn of(paths: &Paths, registry: &Registry, trunk: &Root) -> Self {
        let is_apart = |written: &&WrittenUnder| {
            AGENTS.iter().any(|agent| {
                let (theirs, ours) = (written.folders.get(agent.id), selected_folder(agent, paths));
                // The only account's notes follow it when its folder moves.
                theirs != ours.as_ref()
                    && (ours.is_some() || is_in_use(agent, paths, None))
                    && (written.beside_others.contains(agent.id) || is_in_use(agent, paths, theirs))
            })
        };
        let synced = listed(paths, trunk);
        let (others, own): (Vec<_>, Vec<_>) = registry.written.iter().chain(&synced).partition(is_apart);
        let files = others.into_iter().flat_map(|written| &written.files);
        let files = files.filter(|file| own.iter().all(|written| !written.files.contains(*file)));
        Self {
            used: registry.accounts.iter().filter(|account| account.was_used).cloned().collect(),
            withheld: files.filter_map(|file| Some(trunk.note_at(file)?.path)).collect(),
        }
    }
}

impl Store {
    /// The selected account's folder, if the agent has several in use. Those that are closed to this process count too.
    pub fn account_among_several(&self, agent: &Agent) -> Option<PathBuf> {
        let (paths, variable) = (&self.paths, agent.folder_variables.first()?);
        let used = self.accounts.used.iter().filter(|it| it.variable == *variable).map(|it| it.folder.clone());
        let mut folders = used.chain(named_folders(agent, paths, &self.config).into_iter().map(Some)).chain([None]);
        let selected = home(agent, paths);
        let is_other = |folder: Option<PathBuf>| {
            home(agent, &under(agent, paths, folder.as_ref())) != selected && is_in_use(agent, paths, folder.as_ref())
        };
        folders.any(is_other).then_some(selected)
    }

    /// Each watched account but the selected ones, with its agent's own folder.
    pub fn other_accounts(&self) -> Vec<(PathBuf, Account)> {
        let of_account = |account: &Account| {
            let agent = AGENTS.iter().find(|agent| agent.folder_variables.contains(&&*account.variable))?;
            let theirs = self.paths.under_account(account);
            (home(agent, &theirs) != home(agent, &self.paths)).then(|| ((agent.home)(&theirs), account.clone()))
        };
        self.paths.accounts.iter().filter_map(of_account).collect()
    }

    /// The store as the same caller would open it under another account.
    pub fn under_account(&self, account: &Account) -> Result<Self> {
        Self::open(&super::Setup { paths: self.paths.under_account(account), ..self.setup_in(&self.paths.cwd) })
    }

    /// Whether a note is in another account's folders, or is one that its agent wrote in the trunk.
    pub fn is_of_other_account(&self, note: &NoteId) -> bool {
        self.accounts.withheld.contains(&note.path) && note.root == self.trunk().id
            || self.root(&note.root).is_ok_and(|root| root.is_of_other_account)
    }

    /// Whether a note is another account's, or is the trunk's index with a line about one.
    pub fn tells_of_other_account(&self, note: &NoteId) -> bool {
        let is_index = || note.path == MAIN_INDEX && note.root == self.trunk().id && !self.accounts.withheld.is_empty();
        self.is_of_other_account(note) || is_index()
    }

    /// Records whose an operation's new notes in the trunk are. It runs first, so that none is ever there unrecorded.
    pub(super) fn follow_accounts(&self, operation: &Operation) -> Result<()> {
        let (mut new, mut moved) = (Vec::new(), Vec::new());
        for step in operation.files.iter().filter(|step| step.before.is_none() && step.note.root == self.trunk().id) {
            match &step.moved_from {
                Some(from) => moved.push((self.file(from)?, self.file(&step.note)?)),
                None if matches!(operation.kind, OperationKind::Remember | OperationKind::Accept) => {
                    new.push(self.file(&step.note)?);
                }
                None => {}
            }
        }
        // What another machine recorded of a note that moves becomes this one's record too.
        let mut synced = if moved.is_empty() { Vec::new() } else { listed(&self.paths, self.trunk()) };
        for written in &mut synced {
            written.files.retain(|file| moved.iter().any(|(from, _)| from == file));
        }
        synced.retain(|written| !written.files.is_empty());
        let is_needed =
            || self.actor == Actor::Agent || !synced.is_empty() || !Registry::load(&self.paths).written.is_empty();
        if new.is_empty() && moved.is_empty() || !is_needed() {
            return Ok(());
        }
        Registry::update(&self.paths, |registry| {
            synced.into_iter().for_each(|written| enter(registry, written));
            for written in &mut registry.written {
                new.iter().for_each(|file| _ = written.files.remove(file));
                // The old name stays, since the move may be undone.
                let names = Vec::from_iter(moved.iter().filter(|(from, _)| written.files.contains(from)));
                written.files.extend(names.into_iter().map(|(_, to)| to.clone()));
            }
            self.record_writer(registry, new);
        })
    }

    /// The caller wrote a note's text once more. An agent gets to see the note, and the person shares it with all.
    pub fn claim(&self, lock: &Lock, note: &NoteId) -> Result<()> {
        let file = self.file(note)?;
        let mut recorded = Registry::load(&self.paths).written.into_iter().chain(listed(&self.paths, self.trunk()));
        if !recorded.any(|written| written.files.contains(&file)) {
            return Ok(());
        }
        if self.actor != Actor::Agent {
            self.unlist_account(lock, &note.path)?;
        }
        Registry::update(&self.paths, |registry| match self.actor {
            Actor::Agent => self.record_writer(registry, vec![file]),
            _ => registry.written.iter_mut().for_each(|written| _ = written.files.remove(&file)),
        })
    }

    fn record_writer(&self, registry: &mut Registry, files: Vec<PathBuf>) {
        if self.actor != Actor::Agent || files.is_empty() {
            return;
        }
        let folders = AGENTS.iter().filter_map(|agent| Some((agent.id.into(), selected_folder(agent, &self.paths)?)));
        let with_several = AGENTS.iter().filter(|agent| self.account_among_several(agent).is_some());
        let new = WrittenUnder {
            folders: folders.collect(),
            beside_others: with_several.map(|agent| agent.id.into()).collect(),
            files: files.into_iter().collect(),
        };
        enter(registry, new);
    }
}

fn enter(registry: &mut Registry, new: WrittenUnder) {
    match registry.written.iter_mut().find(|it| it.folders == new.folders && it.beside_others == new.beside_others) {
        Some(written) => written.files.extend(new.files),
        None => registry.written.push(new),
    }
}

/// Records the accounts that are new. An agent is given only those that it runs under, so the others' roots never open.
pub(super) fn watched(paths: &Paths, config: &Config, registry: &Registry, actor: Actor) -> Vec<Account> {
    let (mut watched, mut unrecorded) = (Vec::<Account>::new(), Vec::new());
    for agent in AGENTS {
        let Some(&variable) = agent.folder_variables.first() else { continue };
        let account =
            |folder, was_used| Account { variable: variable.into(), folder, since: Timestamp::now(), was_used };
        let home_of = |account: &Account| home(agent, &paths.under_account(account));
        let usual = account(None, true);
        let usual_home = home_of(&usual);
        let mut wanted = Vec::from_iter(selected_folder(agent, paths).map(|folder| account(Some(folder), true)));
        if actor != Actor::Agent {
            wanted.extend(named_folders(agent, paths, config).into_iter().map(|folder| account(Some(folder), false)));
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
        let home_of = |it: &Account| agent_of(it).map(|agent| home(agent, &paths.under_account(it)));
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
            if home_of(account) == Some(home(agent, paths)) {
                let hint = format!("Run this again without {}.", account.variable);
                return Err(Error::new(Code::Invalid, format!("brain is running under {shown} now"), hint));
            }
            if account.folder.as_ref().is_some_and(|it| named_folders(agent, paths, &self.config).contains(it)) {
                let hint = format!("Take it out first, with `brain config set accounts.{} LIST`.", agent.id);
                return Err(Error::new(Code::Invalid, format!("the settings name {shown}"), hint));
            }
        }
        Registry::update(paths, |registry| registry.accounts.retain(|it| !meant.iter().any(|gone| is_same(it, gone))))?;
        Ok(dir)
    }
}
