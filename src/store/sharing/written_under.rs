//! The trunk's list of which account's agent wrote a note, so that a person's other machines keep it apart too.
//!
//! An account is known by its folder's path from the home folder. Only a machine with several accounts adds to the list.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::{
    agents::AGENTS,
    store::{
        Root, Store, Transaction, Write,
        history::OperationKind,
        registry::{Registry, WrittenUnder},
    },
    sys::{
        error::Result,
        files,
        log::OrLog,
        paths::{Paths, real},
        state::Lock,
    },
};

/// One [`Entry`] a line, so that two machines' additions merge.
pub const ACCOUNTS_FILE: &str = "config/accounts.jsonl";

/// As [`WrittenUnder`], for one note.
#[derive(Serialize, Deserialize)]
struct Entry {
    path: String,
    folders: BTreeMap<String, String>,
    beside_others: BTreeSet<String>,
}

fn parse(line: &str) -> Option<Entry> {
    serde_json::from_str(line).ok()
}

/// What the list says, with this machine's paths.
pub(in crate::store) fn listed(paths: &Paths, trunk: &Root) -> Vec<WrittenUnder> {
    let text = files::read_text(&trunk.dir.join(ACCOUNTS_FILE)).or_log("read which account wrote each note").flatten();
    let entries = text.iter().flat_map(|text| text.lines()).filter_map(parse);
    let groups = entries.map(|it| ((it.folders, it.beside_others), trunk.dir.join(it.path))).into_group_map();
    let here = |(agent, folder): (String, String)| (agent, real(&paths.expand(folder.as_ref(), &paths.home)));
    let written = groups.into_iter().map(|((folders, beside_others), files)| WrittenUnder {
        folders: folders.into_iter().map(here).collect(),
        beside_others,
        files: files.into_iter().collect(),
    });
    written.collect()
}

impl Store {
    /// Adds what this machine knows to the list, and drops the notes that are gone.
    pub fn record_accounts(&self) -> Result<()> {
        let trunk = self.trunk();
        let several = AGENTS.iter().filter(|agent| self.account_among_several(agent).is_some());
        let several = BTreeSet::from_iter(several.map(|agent| agent.id.to_owned()));
        let mut own = Vec::new();
        for written in Registry::load(&self.paths).written {
            let beside_others = &written.beside_others | &several;
            let folders: BTreeMap<_, _> =
                written.folders.into_iter().map(|(agent, folder)| (agent, self.paths.tilde(&folder))).collect();
            let files = written.files.iter().filter(|file| !beside_others.is_empty() && !self.git_ignores(file));
            for note in files.filter_map(|file| trunk.note_at(file)) {
                own.push(Entry { path: note.path, folders: folders.clone(), beside_others: beside_others.clone() });
            }
        }
        self.rewrite_accounts(&self.lock()?, &own, |path| trunk.dir.join(path).exists())
    }

    pub(in crate::store) fn unlist_account(&self, lock: &Lock, path: &str) -> Result<()> {
        self.rewrite_accounts(lock, &[], |listed| listed != path)
    }

    fn rewrite_accounts(&self, lock: &Lock, added: &[Entry], stays: impl Fn(&str) -> bool) -> Result<()> {
        let list = self.trunk().note(ACCOUNTS_FILE);
        let before = self.read(&list)?;
        let old = String::from_utf8_lossy(before.as_deref().unwrap_or_default());
        let new = added.iter().filter_map(|entry| serde_json::to_string(entry).ok());
        let lines = old.lines().map(str::to_owned).chain(new).unique();
        let text: String =
            lines.filter(|line| parse(line).is_none_or(|entry| stays(&entry.path))).map(|line| line + "\n").collect();
        if text != old {
            let writes = vec![Write::new(list, before.as_deref(), Some(text.into_bytes()))];
            let title = "Record which account wrote each note";
            self.commit_under(lock, Transaction::new(OperationKind::Upkeep, title, writes))?;
        }
        Ok(())
    }
}
