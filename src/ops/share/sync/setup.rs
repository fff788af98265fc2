//! `sync setup`: from no remote to a first sync, with one question about all that would leave.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{
    SyncPlan, leaks,
    marks::{Files, private_among},
    opting::{self, AddPlan, Memory},
    private,
    push::blocked,
};
use crate::{
    ops::notes::trunk,
    store::{
        Commits, ExistingRepository, GitHistory, NewRemote, Store,
        sharing::{carried::Carried, holding::PrivateNotes},
    },
    sys::{
        display::count,
        error::{Code, Error, Result},
        log::OrLog,
    },
};

/// A remote that can be used, and what would go to it.
#[derive(Debug)]
pub struct SetupPlan {
    remote: NewRemote,
    /// The trunk's files, with those that only its history has. None if it has been pushed there before.
    trunk_files: BTreeSet<String>,
    /// Those of all that would leave which are private.
    private_files: BTreeSet<String>,
    /// The agents' memory that is to go along from now on.
    pub memory: Vec<AddPlan>,
    /// `None` leaves it to the first push that has a private note to ask.
    pub private: Option<PrivateNotes>,
}

#[derive(Debug, Serialize)]
pub struct SetupReport {
    pub remote: String,
    /// Another machine's trunk was there already.
    pub joined: bool,
    pub added: Vec<AddPlan>,
    pub sync: SyncPlan,
}

impl SetupPlan {
    /// Sends nothing. Once the remote has proved usable, it creates the trunk if there is none.
    pub fn prepare(store: &Store, url: &str, memory: &[Memory]) -> Result<Self> {
        store.require_person("set up the sync")?;
        let history = store.git_history();
        if matches!(history, GitHistory::NotAdopted | GitHistory::InsideAnother) {
            return Err(Error::new(Code::Declined, "the trunk has no git history of brain's", history.explanation()));
        }
        let mut plan = Self {
            remote: store.look_at_remote(url)?,
            trunk_files: BTreeSet::new(),
            private_files: BTreeSet::new(),
            memory: Vec::new(),
            private: None,
        };
        for memory in memory {
            plan.add(AddPlan::to_remote(store, memory, plan.remote.url())?);
        }
        if store.remote().is_ok_and(|remote| store.tip(&remote).is_ok_and(|tip| tip.is_some())) {
            return Ok(plan);
        }
        // Before anything is committed, since a secret is harder to take out of history.
        let found = leaks::in_trunk(store);
        if !found.is_empty() {
            let message = format!("the trunk holds {}", count(found.len(), "secret"));
            return Err(blocked(store, message, "Take them out, and run this again. Nothing was set up.", &found));
        }
        if history == GitHistory::NoRepository {
            trunk::init(store, ExistingRepository::LeaveAlone)?;
        }
        if let Err(found) = leaks::release(store, Commits::All, ())? {
            let message = format!("the trunk's history holds {}", count(found.len(), "secret"));
            let hint = "Take them out of those commits (git reset --soft, then `brain save`). Nothing was set up.";
            return Err(blocked(store, message, hint, &found));
        }
        let mut files = Files::new();
        store.each_committed(Commits::All, |_, path, bytes| {
            files.extend((!path.is_empty()).then(|| (path.to_owned(), bytes.to_vec())));
        })?;
        for path in store.unsaved_files()?.iter().map(|path| path.to_string_lossy().into_owned()) {
            let now = store.read(&store.trunk().note(&path)).ok().flatten();
            let content = now.or_else(|| files.remove(&path)).unwrap_or_default();
            files.insert(path, content);
        }
        plan.trunk_files.extend(files.keys().cloned());
        plan.private_files.extend(private_among(files));
        Ok(plan)
    }

    pub fn add(&mut self, memory: AddPlan) {
        if !memory.is_synced && self.memory.iter().all(|other| other.roots != memory.roots) {
            self.private_files.extend(memory.private.iter().cloned());
            self.memory.push(memory);
        }
    }

    /// The agents' memory that could go along too: the global one, and then each project's that has any.
    pub fn offers(&self, store: &Store) -> Vec<AddPlan> {
        let of_projects = store.projects.open.iter().map(|project| Memory::OfProject(Some(project.id.clone())));
        let all = [Memory::Global].into_iter().chain(of_projects);
        let plans = all.filter_map(|memory| AddPlan::to_remote(store, &memory, self.remote.url()).ok());
        plans.filter(|plan| !plan.is_synced && plan.files.len() + plan.held_back.len() > 0).collect()
    }

    /// False if it is set up like this already, so that only a sync is left to do.
    pub fn needs_consent(&self) -> bool {
        !self.trunk_files.is_empty() || !self.memory.is_empty()
    }

    /// What would leave, as it is named to a person.
    pub fn files(&self) -> Vec<String> {
        let all = self.trunk_files.iter().chain(self.memory.iter().flat_map(|memory| &memory.labels));
        all.filter(|file| !self.keeps(file)).cloned().collect()
    }

    /// [`Self::files`], with the private ones marked.
    pub fn listing(&self) -> Vec<String> {
        let marked = |file: String| if self.private_files.contains(&file) { format!("{file} (private)") } else { file };
        self.files().into_iter().map(marked).collect()
    }

    fn keeps(&self, file: &str) -> bool {
        self.private == Some(PrivateNotes::Keep) && self.private_files.contains(file)
    }

    pub fn held_back(&self) -> Vec<String> {
        let leaks = self.memory.iter().flat_map(|memory| &memory.held_back);
        let kept = self.private_files.iter().filter(|file| self.keeps(file));
        let leaks = leaks.map(|leak| format!("{leak} stays here until its secret is gone."));
        leaks.chain(kept.map(|file| format!("{file} is private, and stays here."))).collect()
    }

    pub fn question(&self) -> String {
        let (files, remote) = (count(self.files().len(), "file"), self.remote.url());
        let merge = if self.remote.holds_trunk { ", and merge the notes that it holds with yours" } else { "" };
        let private = match self.private {
            Some(PrivateNotes::Send) => "private notes too",
            Some(PrivateNotes::Keep) => "and private notes stay here",
            _ => "and you are asked before a private note does",
        };
        format!(
            "Sync these {files}, and whatever is written beside them later, to {remote}{merge}? They go unencrypted, {private}."
        )
    }

    /// If the first sync fails before anything is merged or pushed, the remote and the choice of memory are taken back.
    pub fn commit(self, store: &Store) -> Result<SetupReport> {
        let Self { remote, memory, private, .. } = self;
        let carried = Carried::load(store)?;
        if !remote.is_known {
            store.add_remote(&remote)?;
        }
        let first_sync = || {
            private.map(|choice| store.set_private_notes(choice)).transpose()?;
            let added = memory.into_iter().map(|plan| plan.commit(store)).collect::<Result<_>>()?;
            let sync = SyncPlan::prepare(store)?.commit(store)?;
            Ok(SetupReport { remote: remote.url(), joined: remote.holds_trunk, added, sync })
        };
        let report = first_sync().map_err(|error: Error| {
            if !private::undecided(&error).is_empty() {
                return Error { hint: format!("Sync is set up. {}", error.hint), ..error };
            }
            if remote.is_known || store.remote().is_ok_and(|remote| store.merge_base(&remote).is_some()) {
                return error;
            }
            store.remove_remote().or_log("remove the remote again");
            if Carried::load(store).is_ok_and(|now| now != carried) {
                opting::record(store, "Take back the set-up of the sync".into(), |now| *now = carried)
                    .or_log("take back the choice of memory");
            }
            let next_step = match error.code {
                Code::Git => "Check that you may push there, and run this again.",
                _ => &error.hint,
            };
            Error { hint: format!("Sync is not set up. {next_step}"), ..error }
        })?;
        if report.sync.received.proposal.is_none() {
            return Ok(report);
        }
        let rest = if report.added.is_empty() { "" } else { " Some of the agents' memory may arrive only then." };
        let hint = format!("{}{rest} `brain knit review` lists the conflicts.", report.sync.sentences().join(" "));
        Err(Error::new(Code::Unsettled, "sync is set up, but the first one stopped at conflicts", hint))
    }
}

impl SetupReport {
    pub fn sentences(&self) -> Vec<String> {
        let mut sentences = vec![format!("This machine syncs with {}.", self.remote)];
        sentences.extend(self.added.iter().map(|memory| format!("It carries {}.", memory.name)));
        sentences.extend(self.sync.sentences());
        sentences
    }
}
