//! Knit's private state: who I am, what I shared, and what I know of each sender.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{
    bundle::{Sender, random},
    select::Shared,
};
use crate::{
    error::Result,
    files,
    hash::Hash,
    note::facts::Placed,
    store::{Store, state::Lock},
};

const IDENTITY: &str = "knit/identity.json";

/// Held while knit's records are read and written back.
pub fn lock(store: &Store) -> Result<Lock> {
    Lock::named(&store.paths, "knit.lock", crate::store::state::PATIENCE)
}

pub fn random_id(digits: usize) -> Result<String> {
    Ok(Hash::of(random::<32>()?).short(digits))
}

/// This installation's id, if it has ever needed one.
pub fn own_id(store: &Store) -> Result<Option<String>> {
    files::read_json(&store.paths.state.join(IDENTITY))
}

pub fn sender(store: &Store, _lock: &Lock) -> Result<Sender> {
    let id = own_id(store)?.map_or_else(|| random_id(32), Ok)?;
    files::write_json(&store.paths.state.join(IDENTITY), &id)?;
    Ok(Sender { id, name: store.git_name().unwrap_or("someone".into()) })
}

fn all<T: DeserializeOwned>(store: &Store, folder: &str) -> Result<Vec<T>> {
    let dir = store.paths.state.join("knit").join(folder);
    files::names_in(&dir).into_iter().filter_map(|name| files::read_json(&dir.join(name)).transpose()).collect()
}

/// One of my shares. Its key is not kept.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Share {
    pub id: String,
    pub project: String,
    pub sequence: u64,
    pub created: Timestamp,
    pub expires: Timestamp,
    pub gist: Option<String>,
    pub file: Option<String>,
    pub revoked: bool,
    /// What went, which is part of the base once a teammate has absorbed it.
    pub files: Vec<Shared>,
}

impl Share {
    /// Oldest first.
    pub fn all(store: &Store) -> Result<Vec<Self>> {
        let mut shares: Vec<Self> = all(store, "shares")?;
        shares.sort_by_key(|share| share.sequence);
        Ok(shares)
    }

    pub fn save(&self, store: &Store) -> Result<()> {
        files::write_json(&store.paths.state.join(format!("knit/shares/{}.json", self.id)), self)
    }
}

/// A fact with its note's path within the project.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Filed {
    pub path: String,
    pub fact: Placed,
}

/// One sender's project, as pulled into one of mine. What was settled by a choice is in its ledger.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Peer {
    pub id: String,
    pub name: String,
    pub project: String,
    /// Of the last bundle pulled.
    pub sequence: u64,
    pub bundles: Vec<String>,
    /// My shares that are in `agreed` already.
    pub absorbed: BTreeSet<String>,
    /// Facts that both of us had, by [`Placed::id`].
    pub agreed: BTreeMap<String, Filed>,
    /// Settled facts that both of us have moved on from, with the sequence that showed it.
    pub dropped: BTreeMap<String, u64>,
}

impl Peer {
    pub fn load(store: &Store, sender: &str, their_project: &str, project: &str) -> Result<Self> {
        let id = Hash::of_parts(&[sender, their_project, project, &store.trunk().id]).short(24);
        let known = files::read_json(&store.paths.state.join(format!("knit/peers/{id}.json")))?;
        Ok(known.unwrap_or(Self { id, project: project.to_owned(), ..Self::default() }))
    }

    pub fn all(store: &Store) -> Result<Vec<Self>> {
        all(store, "peers")
    }

    pub fn save(&self, store: &Store) -> Result<()> {
        files::write_json(&store.paths.state.join(format!("knit/peers/{}.json", self.id)), self)
    }

    pub fn ledger(&self) -> String {
        format!("knit/ledgers/{}.json", self.id)
    }
}
