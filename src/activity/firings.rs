//! When each hook and the worker last ran, and what last went wrong. They are silent, so this is where doctor looks.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    display::head,
    files::{self, Durability},
    paths::Paths,
    secrets::mask,
    store::state,
};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Firing {
    pub at: Timestamp,
    pub milliseconds: u64,
    pub error: Option<String>,
}

fn file(paths: &Paths, name: &str) -> std::path::PathBuf {
    paths.state.join(format!("hooks/{name}.json"))
}

impl Firing {
    pub fn last(paths: &Paths, name: &str) -> Option<Self> {
        files::read_json(&file(paths, name)).ok().flatten()
    }

    /// If this fails too, there is nobody left to tell.
    pub fn record(mut self, paths: &Paths, name: &str) {
        self.error = self.error.map(|error| head(&mask(&error), 400).into_owned());
        drop(
            state::check_format(paths)
                .and_then(|()| files::to_json(&self))
                .and_then(|json| files::write_private(&file(paths, name), &json, Durability::Lazy)),
        );
    }
}
