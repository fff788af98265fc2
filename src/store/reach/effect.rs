//! An effect, as a person reads and approves it, and what a command may declare that it means to cause.

use std::{collections::BTreeSet, path::PathBuf};

use serde::{Deserialize, Serialize};

use crate::{
    sys::ids::EffectId,
    text::note::{NoteId, RootId},
};

/// The gravest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum EffectKind {
    /// Private text gets more readers.
    Exposed,
    /// An agent stops getting a rule where it applies.
    Unloaded,
    /// A file starts loading that nobody asked for.
    Loaded,
}

impl EffectKind {
    pub fn label(self) -> &'static str {
        self.into()
    }
}

/// How private the text of an `exposed` effect is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Privacy {
    /// Only its place kept it from those readers.
    Unpublished,
    /// The person marked it, had git ignore it, or left it out of a share.
    Private,
    /// Nobody can approve this.
    Secret,
}

#[derive(Debug, Clone, Serialize)]
pub struct Effect {
    pub id: EffectId,
    pub kind: EffectKind,
    pub agent: Option<&'static str>,
    /// With `path`: the file that an agent would stop or start getting, or that would show the private text.
    pub root: Option<RootId>,
    pub path: String,
    pub line: usize,
    /// The sentences that it is about, one to a line, with secrets masked. A file that starts loading is only named.
    pub text: String,
    /// What would happen, in a sentence without its stop.
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub privacy: Option<Privacy>,
    pub approved: bool,
}

impl Effect {
    pub fn is_secret(&self) -> bool {
        self.privacy == Some(Privacy::Secret)
    }

    pub fn note(&self) -> Option<NoteId> {
        Some(NoteId::new(self.root.as_ref()?, self.path.as_str()))
    }
}

/// What a command means to do to reach. Nothing that it names is an effect.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Intent {
    /// Files whose rules are meant to load only with the paths that they are about.
    pub narrowed: BTreeSet<NoteId>,
    /// Notes that the person means to put away.
    pub dropped: BTreeSet<NoteId>,
    /// It repairs imports, names or patterns, so that files load as their author meant them to.
    pub mends_loading: bool,
    /// An agent, and the file whose new text it is meant to get. Text that would not reach it is an effect.
    pub delivery: Option<(String, NoteId)>,
    /// A project's old folder and its new one. What an agent got in the first, it must get in the second.
    pub relocation: Option<(PathBuf, PathBuf)>,
}

impl Intent {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}
