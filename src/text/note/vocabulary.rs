//! The words that notes use about themselves: types, relations, and the names of index files.

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr, VariantNames};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum, IntoStaticStr, VariantNames)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum NoteType {
    User,
    Feedback,
    Project,
    Reference,
    Lesson,
}

impl NoteType {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        Self::VARIANTS.iter().copied()
    }

    /// The type that a note's place in the trunk suggests.
    pub fn of_path(path: &str) -> Self {
        match path.split('/').next() {
            Some("projects") => Self::Project,
            Some("lessons") => Self::Lesson,
            Some("life") => Self::User,
            _ => Self::Reference,
        }
    }

    pub fn parse(word: &str) -> Option<Self> {
        clap::ValueEnum::from_str(word.trim(), true).ok()
    }

    /// The nearest type for a `layer` of a repository's `.brain/`.
    pub fn of_layer(layer: &str) -> Option<Self> {
        match layer.to_lowercase().trim_end_matches('s') {
            "correction" => Some(Self::Feedback),
            "decision" => Some(Self::Project),
            "lesson" => Some(Self::Lesson),
            "fact" => Some(Self::Reference),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, EnumString, IntoStaticStr, VariantNames)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Relation {
    BasedOn,
    Refines,
    Contradicts,
    Replaces,
    RelatedTo,
}

impl Relation {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn parse(word: &str) -> Option<Self> {
        word.parse().ok()
    }
}

pub const MAIN_INDEX: &str = "MEMORY.md";
/// The frontmatter key of a note that holds part of an index.
pub const MOVED_FROM: &str = "moved_from";

/// Indexes point at other notes. They are browsed and checked, but never ranked.
pub fn is_index(path: &str) -> bool {
    matches!(super::file_name(path), MAIN_INDEX | "INDEX.md")
}

/// A note whose name opens with a date, as `2026_03_12_launch.md` does, tells of that day and is not kept up.
pub fn is_journal_entry(path: &str) -> bool {
    let opening = super::file_name(path).get(..10).unwrap_or_default();
    crate::text::dates::date_in(&opening.replace('_', "-")).is_some()
}

/// Whether its author put it away in a folder such as `archive` or `_archived`.
pub fn is_in_archive(path: &str) -> bool {
    super::folder(path).split('/').any(|name| name.trim_start_matches('_').to_lowercase().starts_with("archive"))
}

/// Frontmatter that an agent's client writes by itself whenever it saves a note.
pub const CLIENT_STAMPS: [&str; 3] = ["modified", "originSessionId", "node_type"];

/// The frontmatter key for the day on which a note was last found to be true.
pub const LAST_VALIDATED: &str = "last_validated";
