//! Sends the trunk's commits to its remote, once they have passed the leak check: by itself, or as the end of a sync.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{
    leaks::{self, Leak},
    namesakes,
    private::{self, Held},
    receive::{self, SyncResult, require_no_conflicts},
};
use crate::{
    checks::secrets::Outgoing,
    store::{Commits, Remote, Store, knit::provenance, sharing::carried},
    sys::{
        display::count,
        error::{Code, Error, Result},
        log::OrLog,
    },
};

/// A push that has passed the leak check. After [`Self::commit`], it is the report of what was sent.
#[derive(Debug, Serialize)]
pub struct PushPlan {
    pub remote: String,
    /// Nothing has gone to this remote yet, so the person is shown the files and asked.
    pub first: bool,
    pub commits: usize,
    pub files: BTreeSet<String>,
    #[serde(flatten)]
    pub held: Held,
    /// For a first push, `files` as they are named to a person.
    #[serde(skip)]
    pub labels: Vec<String>,
    #[serde(skip)]
    target: Remote,
    /// The commit that was checked.
    #[serde(skip)]
    head: Outgoing<String>,
}

impl PushPlan {
    /// Saves the trunk, and checks every commit that would leave.
    pub fn prepare(store: &Store) -> Result<Self> {
        store.require_person("push the trunk")?;
        // What the remote was last seen to have is not checked, and it may since have been emptied or got a new address.
        store.fetch(&store.remote()?)?;
        Self::after_fetch(store)
    }

    fn after_fetch(store: &Store) -> Result<Self> {
        let remote = store.remote()?;
        // While a conflict waits the note has my side of it, and the other machine would take that as my choice.
        require_no_conflicts(store)?;
        if store.undone_sync().load()?.is_some() {
            let message = "a sync was undone, and pushing would take its changes from the other machine too";
            let hint = "Run `brain sync`, and revert what you do not want with `brain changes revert`.";
            return Err(Error::new(Code::Unsettled, message, hint));
        }
        let in_names = leaks::in_names(store);
        if !in_names.is_empty() {
            let message = format!("a secret stands in the name of {}", count(in_names.len(), "note"));
            let hint = "`brain doctor --fix secrets` proposes new names. Nothing was pushed.";
            return Err(blocked(store, message, hint, &in_names));
        }
        provenance::record_absorbed(store)?;
        store.record_accounts()?;
        namesakes::record_claims(store, &remote)?;
        store.save()?;
        let (id, held) = private::screen(store, &remote, store.head()?)?;
        let refuse = |found: Vec<Leak>| {
            let message = format!("the unpushed commits hold {}", count(found.len(), "secret"));
            let hint = "Take them out of the notes and out of those commits (git reset --soft, then `brain save`). \
                        Nothing was pushed.";
            blocked(store, message, hint, &found)
        };
        let head = leaks::release(store, Commits::Unpushed(&remote, &id), id.clone())?.map_err(refuse)?;
        let (mut commits, mut files) = (0, BTreeSet::new());
        store.each_committed(Commits::Unpushed(&remote, &id), |_, path, _| {
            if path.is_empty() {
                commits += 1;
            } else {
                files.insert(path.to_owned());
            }
        })?;
        tracing::debug!(commits, files = files.len(), "prepared a push");
        let first = store.tip(&remote)?.is_none();
        let listed = files.iter().filter(|path| first && !carried::is_about_a_copy(path));
        let labels = listed.map(|path| carried::label(store, path)).collect();
        Ok(Self { remote: remote.url.clone(), first, commits, files, held, labels, target: remote, head })
    }

    pub fn question(&self) -> String {
        let files = count(self.labels.len(), "file");
        format!("Push these {files}, with their history, to {}? They go unencrypted.", self.remote)
    }

    pub fn commit(self, store: &Store) -> Result<Self> {
        if self.commits > 0 {
            store.push(&self.target, &self.head)?;
        }
        store.record_held(&self.target, &self.held.paths).or_log("record which files were held back");
        Ok(self)
    }

    fn sentences(&self) -> Vec<String> {
        let held = self.held.sentences();
        let pushed = match self.commits {
            0 if held.is_empty() => "The remote has everything already.".into(),
            0 => "There was nothing to push.".into(),
            commits => format!("Pushed {} to {}.", count(commits, "commit"), self.remote),
        };
        [pushed].into_iter().chain(held).collect()
    }

    pub fn sentence(&self) -> String {
        self.sentences().join(" ")
    }
}

pub(super) fn blocked(store: &Store, message: String, hint: &str, leaks: &[Leak]) -> Error {
    Error::new(Code::Blocked, message, hint).with_choices(leaks.iter().map(|leak| leak.describe(store)).collect())
}

/// A sync whose merge is done, and whose push is checked. [`Self::commit`] sends that.
#[derive(Debug, Serialize)]
pub struct SyncPlan {
    #[serde(flatten)]
    pub received: SyncResult,
    /// `None` while conflicts wait in the inbox.
    #[serde(rename = "pushed")]
    pub push: Option<PushPlan>,
}

impl SyncPlan {
    /// Merges what the remote has, which `undo` can take back, and prepares the push.
    pub fn prepare(store: &Store) -> Result<Self> {
        let mut plan = Self { received: receive::receive(store)?, push: None };
        if plan.received.proposal.is_none() {
            plan.push = Some(PushPlan::after_fetch(store).map_err(|error| plan.received.explain(error))?);
        }
        Ok(plan)
    }

    pub fn commit(self, store: &Store) -> Result<Self> {
        let push = self.push.map(|push| push.commit(store)).transpose();
        Ok(Self { push: push.map_err(|error| self.received.explain(error))?, ..self })
    }

    pub fn sentences(&self) -> Vec<String> {
        let mut sentences = self.received.sentences();
        sentences.extend(self.push.iter().flat_map(PushPlan::sentences));
        sentences
    }
}
