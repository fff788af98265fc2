//! The diagnostic log, which is off unless `BRAIN_LOG` names a level.
//!
//! It holds what was being done, counts, times and kinds of error. It never holds a note's text, a query or a
//! prompt, nor an error's message, which may quote one.

use std::{
    env,
    fs::{DirBuilder, File, OpenOptions},
    io,
    os::unix::fs::{DirBuilderExt, OpenOptionsExt},
    panic::Location,
    path::{Path, PathBuf},
    sync::Mutex,
};

use tracing::level_filters::LevelFilter;
use tracing_subscriber::{
    filter::Targets,
    fmt::{self, writer::BoxMakeWriter},
    prelude::*,
};

use super::error::Error;

/// Where the lines go.
#[derive(Debug)]
pub enum LogOutput {
    Stderr,
    /// For the console, hooks and background workers, whose standard error nobody can read.
    File(PathBuf),
}

/// Starts the log if `BRAIN_LOG` is set. A value that is no level, such as `yes`, means `debug`.
pub fn start(destination: LogOutput) {
    let Some(wanted) = env::var("BRAIN_LOG").ok().filter(|value| !value.is_empty()) else { return };
    let level = match wanted.as_str() {
        "1" => LevelFilter::DEBUG,
        name => name.parse().unwrap_or(LevelFilter::DEBUG),
    };
    let writer = match destination {
        LogOutput::Stderr => BoxMakeWriter::new(io::stderr),
        LogOutput::File(path) => match open_file(&path) {
            Some(file) => BoxMakeWriter::new(Mutex::new(file)),
            // There is nowhere to say so: a hook must stay silent, and the console owns the terminal.
            None => return,
        },
    };
    // Libraries are left out, because some log the requests that they carry.
    let only_ours = Targets::new().with_target(env!("CARGO_CRATE_NAME"), level);
    tracing_subscriber::registry().with(fmt::layer().with_writer(writer)).with(only_ours).init();
}

fn open_file(path: &Path) -> Option<File> {
    DirBuilder::new().recursive(true).mode(0o700).create(path.parent()?).ok()?;
    OpenOptions::new().create(true).append(true).mode(0o600).open(path).ok()
}

/// What the log may say of an error.
pub trait Loggable {
    fn kind_for_log(&self) -> String;
}

impl Loggable for Error {
    fn kind_for_log(&self) -> String {
        match self.source.as_deref().and_then(|source| source.downcast_ref::<io::Error>()) {
            Some(cause) => cause.kind_for_log(),
            None => format!("{:?}", self.code),
        }
    }
}

impl Loggable for io::Error {
    fn kind_for_log(&self) -> String {
        self.kind().to_string()
    }
}

impl Loggable for git2::Error {
    fn kind_for_log(&self) -> String {
        format!("git {:?} {:?}", self.class(), self.code())
    }
}

/// For a failure that must not stop the work in hand.
pub trait OrLog<T> {
    /// The value, or `None` after logging "cannot `action`" with the kind of error and the caller's place.
    fn or_log(self, action: &'static str) -> Option<T>;
}

impl<T, E: Loggable> OrLog<T> for Result<T, E> {
    #[track_caller]
    fn or_log(self, action: &'static str) -> Option<T> {
        match self {
            Ok(value) => Some(value),
            Err(error) => {
                tracing::warn!(error = error.kind_for_log(), at = %Location::caller(), "cannot {action}");
                None
            }
        }
    }
}
