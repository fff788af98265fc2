//! What tending has done already, so that it neither pays for the same call nor proposes the same fact twice.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;

use crate::sys::{
    hash::Hash,
    state::{Kind, Stored},
};

/// When each mission last looked in each workspace, and what it sent.
pub const RUNS: Stored<BTreeMap<String, (Timestamp, Option<Hash>)>> = Stored::new(Kind::TendRuns);
/// The keys of the facts that were proposed, so that one that was rejected does not come back.
pub const PROPOSED: Stored<BTreeSet<String>> = Stored::new(Kind::TendProposed);
