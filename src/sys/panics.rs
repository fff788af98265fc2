//! Turns a panic into an error, so that one note or one job cannot stop the rest.

use std::{
    panic::{self, AssertUnwindSafe},
    sync::{Mutex, PoisonError},
};

use super::error::{Code, Error, Result};

/// Where the latest panic was. Its message is not kept, since it may quote a note.
static LAST_PLACE: Mutex<Option<String>> = Mutex::new(None);

/// Keeps panics off the screen, where [`contain`] reports them in its own words. `RUST_BACKTRACE` brings them back.
pub fn install_hook() {
    let usual = panic::take_hook();
    let is_debugging = std::env::var_os("RUST_BACKTRACE").is_some_and(|value| value != "0");
    panic::set_hook(Box::new(move |info| {
        let place = info.location().map(|place| format!("{}:{}", place.file(), place.line()));
        *LAST_PLACE.lock().unwrap_or_else(PoisonError::into_inner) = place;
        if is_debugging {
            usual(info);
        }
    }));
}

pub fn contain<T>(work: impl FnOnce() -> T) -> Result<T> {
    // The payload is dropped, since it may quote a note.
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|_| {
        let place = LAST_PLACE.lock().unwrap_or_else(PoisonError::into_inner).clone();
        tracing::error!(at = place.as_deref(), "contained a panic");
        let message = format!("brain has a bug at {}", place.as_deref().unwrap_or("an unknown place"));
        Error::new(Code::Bug, message, "Please report it. No note was harmed.")
    })
}

/// In a debug build, `BRAIN_FAULT=panic:WORD` makes the work on any text that holds the word panic.
pub fn on_request(text: &str) {
    if cfg!(debug_assertions)
        && let Ok(fault) = std::env::var("BRAIN_FAULT")
        && let Some(word) = fault.strip_prefix("panic:")
    {
        assert!(!text.contains(word), "a test asked for this panic");
    }
}
