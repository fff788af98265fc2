//! When each hook and the worker last ran, and what last went wrong. They are silent, so this is where doctor looks.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    checks::secrets::mask,
    sys::{
        display::head,
        log::OrLog,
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

    /// A hook must stay silent, so a failure here is only logged.
    pub fn record(mut self, paths: &Paths, name: &str) {
        self.error = self.error.map(|error| head(&mask(&error), 400).into_owned());
        state::check_format(paths)
            .and_then(|()| LAST.named(paths, name).save_lazily(&self))
            .or_log("record a hook's run");
    }
}
