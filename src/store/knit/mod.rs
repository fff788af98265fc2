//! Knit's private state: who I am, what I shared, and what I know of each sender. [`provenance`] reads it to say which
//! facts are a teammate's.

pub mod provenance;

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{Store, ledger::Ledger};
use crate::{
    sys::{
        error::Result,
        hash::{Hash, random},
        ids::{SenderId, ShareId},
        order::Ordered,
        state::{Damage, Kind, LOCK_TIMEOUT, Lock, Stored},
    },
    text::document::PlacedFact,
};

pub const IDENTITY: Stored<String> = Stored::new(Kind::KnitIdentity);
pub const SHARES: Stored<Share> = Stored::new(Kind::KnitShare);
pub const PEERS: Stored<Peer> = Stored::new(Kind::KnitPeer);
pub const LEDGERS: Stored<Ledger> = Stored::new(Kind::KnitLedger);

/// Held while knit's records are read and written back.
pub fn lock(store: &Store) -> Result<Lock> {
    Lock::named(&store.paths, "knit.lock", LOCK_TIMEOUT)
}

pub fn random_id(digits: usize) -> Result<String> {
    Ok(Hash::of(random::<32>()?).short(digits))
}

/// This installation's id, if it has ever needed one.
fn own_id(store: &Store) -> Result<Option<String>> {
    IDENTITY.file(&store.paths).load()
}

/// This installation's id, which is made the first time.
pub fn ensure_own_id(store: &Store, _lock: &Lock) -> Result<SenderId> {
    let id = own_id(store)?.map_or_else(|| random_id(32), Ok)?;
    IDENTITY.file(&store.paths).save(&id)?;
    Ok(id.into())
}

fn all<T: Serialize + DeserializeOwned>(store: &Store, stored: &Stored<T>) -> Result<Vec<T>> {
    stored.all(&store.paths).iter().filter_map(|file| file.load().transpose()).collect()
}

/// A note as it travels.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Shared {
    /// Within the project.
    pub path: String,
    pub text: String,
}

/// One of my shares. Its key is not kept.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Share {
    pub id: ShareId,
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
        Ok(all(store, &SHARES)?.into_iter().ordered_by_key(|share| share.sequence).collect())
    }

    pub fn save(&self, store: &Store) -> Result<()> {
        SHARES.named(&store.paths, &self.id).save(self)
    }
}

/// A fact with its note's path within the project.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Filed {
    pub path: String,
    pub fact: PlacedFact,
}

/// One sender's project, as pulled into one of mine. What was settled by a choice is in its ledger.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Peer {
    pub id: SenderId,
    pub name: String,
    pub project: String,
    /// Of the last bundle pulled.
    pub sequence: u64,
    pub bundles: Vec<ShareId>,
    /// My shares that are in `agreed` already.
    pub absorbed: BTreeSet<ShareId>,
    /// Facts that both of us had, by [`PlacedFact::id`].
    pub agreed: BTreeMap<String, Filed>,
    /// Settled facts that both of us have moved on from, with the sequence that showed it.
    pub dropped: BTreeMap<String, u64>,
}

impl Peer {
    pub fn load(store: &Store, sender: &str, their_project: &str, project: &str) -> Result<Self> {
        let id = Hash::of_parts(&[sender, their_project, project, &store.trunk().id]).short(24);
        let known = PEERS.named(&store.paths, &id).load()?;
        Ok(known.unwrap_or(Self { id: id.into(), project: project.to_owned(), ..Self::default() }))
    }

    pub fn all(store: &Store) -> Result<Vec<Self>> {
        all(store, &PEERS)
    }

    pub fn save(&self, store: &Store) -> Result<()> {
        PEERS.named(&store.paths, &self.id).save(self)
    }

    pub fn ledger(&self) -> String {
        Kind::KnitLedger.name(&self.id)
    }
}

/// The ledgers that history says were written, and that are gone with no spare to tell of it.
pub fn missing_ledgers(store: &Store) -> Vec<Damage> {
    let present = Kind::KnitLedger.keys(&store.paths);
    let absent = Kind::KnitPeer.keys(&store.paths).into_iter().filter(|id| !present.contains(id));
    let damage = |id: String| {
        let name = Kind::KnitLedger.name(&id);
        let last = store.history.last_recorded(&name)?;
        Some(Damage::new(&store.paths, Kind::KnitLedger, name, "it is missing".into(), store.objects.get(last).ok()))
    };
    absent.filter_map(damage).collect()
}
