//! The one error type: a cause, a next step, and the exit code that follows from its kind.

use std::{fmt, io, path::Path, sync::Arc};

use serde::Serialize;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// How a command ended. The numbers are part of the command contract.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    Failed = 1,
    NothingFound = 2,
    BadInput = 3,
    Refused = 4,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    Io,
    Bug,
    Damaged,
    TooNew,
    Git,
    Editor,
    Model,
    Network,
    Timeout,
    NotInstalled,
    Update,
    Untrusted,
    Usage,
    Invalid,
    NotFound,
    Ambiguous,
    TooLarge,
    Expired,
    Config,
    Stale,
    Overlap,
    Exists,
    OutsideRoot,
    Offline,
    Locked,
    NeedsPerson,
    Declined,
    Pinned,
    Blocked,
    Unsettled,
    Budget,
}

impl Code {
    pub fn exit(self) -> Exit {
        use Code::*;
        match self {
            Io | Bug | Damaged | TooNew | Git | Editor | Model | Network | Timeout | NotInstalled | Update => {
                Exit::Failed
            }
            Usage | Invalid | NotFound | Ambiguous | TooLarge | Expired | Config => Exit::BadInput,
            Stale | Overlap | Exists | OutsideRoot | Offline | Locked | NeedsPerson | Declined | Pinned | Blocked
            | Unsettled | Budget | Untrusted => Exit::Refused,
        }
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct Error {
    pub code: Code,
    pub message: String,
    pub hint: String,
    /// What the caller can pick from, when the next step is a choice.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<String>,
    /// The lower error that led to this one.
    #[serde(skip)]
    pub source: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { code, message: message.into(), hint: hint.into(), choices: Vec::new(), source: None }
    }

    pub fn with_choices(self, choices: Vec<String>) -> Self {
        Self { choices, ..self }
    }

    pub fn with_source(self, source: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self { source: Some(Arc::new(source)), ..self }
    }

    pub fn io(action: &str, path: &Path, cause: io::Error) -> Self {
        use io::ErrorKind::*;
        let hint = match cause.kind() {
            PermissionDenied | ReadOnlyFilesystem => "Make it and its folder accessible to you, then try again.",
            StorageFull | QuotaExceeded | FileTooLarge => "Free some disk space, then try again.",
            _ => "Check the path, then try again.",
        };
        Self::new(Code::Io, format!("cannot {action} {}: {cause}", path.display()), hint).with_source(cause)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}. {}", self.message, self.hint)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.source.as_deref()?)
    }
}

/// Says what was being done, and to which file, when the system refused.
pub trait IoContext<T> {
    fn during(self, action: &str, path: &Path) -> Result<T>;
}

impl<T> IoContext<T> for io::Result<T> {
    fn during(self, action: &str, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::io(action, path, cause))
    }
}
