//! When each hook and the worker last ran, and what last went wrong. They are silent, so this is where doctor looks.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    checks::secrets::mask,
    sys::{
        display::head,
        paths::Paths,
        state,
        state::{Kind, Stored},
    },
};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct HookRun {
    pub at: Timestamp,
    pub milliseconds: u64,
    pub error: Option<String>,
}

const LAST: Stored<HookRun> = Stored::new(Kind::HookRun);

impl HookRun {
    pub fn last(paths: &Paths, name: &str) -> Option<Self> {
        LAST.named(paths, name).peek()
    }

    /// If this fails too, there is nobody left to tell.
    pub fn record(mut self, paths: &Paths, name: &str) {
        self.error = self.error.map(|error| head(&mask(&error), 400).into_owned());
        drop(state::check_format(paths).and_then(|()| LAST.named(paths, name).save_lazily(&self)));
    }
}
