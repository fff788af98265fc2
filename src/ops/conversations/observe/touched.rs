//! Which conversation changed which file in the last quarter of an hour: ids, paths and times, and nothing else.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{lock, seconds_between};
use crate::sys::{
    error::Result,
    paths::Paths,
    state::{Kind, Stored},
};

const TOUCHED: Stored<Vec<Touch>> = Stored::new(Kind::ObserverTouched);
const EXPIRY_SECONDS: i64 = 15 * 60;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Touch {
    pub task: String,
    pub path: PathBuf,
    pub at: Timestamp,
}

fn read(paths: &Paths) -> Vec<Touch> {
    TOUCHED.file(paths).peek().unwrap_or_default()
}

fn update(paths: &Paths, change: impl FnOnce(&mut Vec<Touch>)) -> Result<()> {
    let _lock = lock(paths)?;
    let before = read(paths);
    let mut all = before.clone();
    change(&mut all);
    if all == before {
        return Ok(());
    }
    TOUCHED.file(paths).save_lazily(&all)
}

impl Touch {
    fn is_live(&self, now: Timestamp) -> bool {
        seconds_between(self.at, now) < EXPIRY_SECONDS
    }

    pub fn record(self, paths: &Paths) -> Result<()> {
        update(paths, |all| {
            all.retain(|other| other.is_live(self.at) && (&other.task, &other.path) != (&self.task, &self.path));
            all.push(self);
        })
    }
}

pub fn live(paths: &Paths, now: Timestamp) -> Vec<Touch> {
    read(paths).into_iter().filter(|touch| touch.is_live(now)).collect()
}

pub fn prune(paths: &Paths, now: Timestamp) -> Result<()> {
    update(paths, |all| all.retain(|touch| touch.is_live(now)))
}

pub fn leave(paths: &Paths, task: &str) -> Result<()> {
    update(paths, |all| all.retain(|touch| touch.task != task))
}
