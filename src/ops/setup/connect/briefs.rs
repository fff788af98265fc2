//! The missions, and the briefs that describe them to a model or a subagent.

use std::path::PathBuf;

use include_dir::{Dir, File, include_dir};
use serde::Serialize;

use crate::{agents::claude::folders, sys::paths::Paths, text::document::Frontmatter};

static BRIEFS: Dir = include_dir!("$CARGO_MANIFEST_DIR/agents");

/// Their folder is also the plugin, and holds its other files.
fn briefs() -> impl Iterator<Item = &'static File<'static>> {
    BRIEFS.files().filter(|file| file.path().extension().is_some_and(|ending| ending == "md"))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Mission {
    #[value(alias = "distill")]
    Distil,
    Garden,
    Challenge,
    Link,
    Archive,
    Repair,
    Watch,
    #[value(alias = "synthesize")]
    Synthesise,
}

impl Mission {
    pub fn all() -> &'static [Self] {
        clap::ValueEnum::value_variants()
    }

    /// Its name, what the status line says while it runs, and the days that it rests after a run in the background.
    fn facts(self) -> (&'static str, &'static str, i64) {
        match self {
            Self::Distil => ("distil", "distilling", 0),
            Self::Garden => ("garden", "gardening", 3),
            Self::Challenge => ("challenge", "challenging", 3),
            Self::Link => ("link", "linking", 7),
            Self::Archive => ("archive", "weeding", 14),
            Self::Repair => ("repair", "repairing", 1),
            Self::Watch => ("watch", "watching", 7),
            Self::Synthesise => ("synthesise", "synthesising", 14),
        }
    }

    pub fn name(self) -> &'static str {
        self.facts().0
    }

    pub fn activity(self) -> &'static str {
        self.facts().1
    }

    pub fn cooldown_days(self) -> i64 {
        self.facts().2
    }

    /// The opening of its brief, and its own section.
    pub fn prompt(self) -> String {
        let own = briefs().filter_map(|file| file.contents_utf8()).find_map(|text| {
            let mut sections = text[Frontmatter::parse(text).end..].split("\n## ");
            Some(format!(
                "{}\n\n{}",
                sections.next()?.trim(),
                sections.find_map(|section| section.strip_prefix(self.name()))?.trim()
            ))
        });
        own.unwrap_or_default()
    }
}

/// Each brief's place as a subagent, and its text.
pub fn subagents(paths: &Paths) -> Vec<(PathBuf, Vec<u8>)> {
    briefs().map(|file| (folders::subagents(paths).join(file.path()), file.contents().to_vec())).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_mission_has_a_section_of_its_own() {
        let prompts: std::collections::BTreeSet<_> =
            super::Mission::all().iter().map(|mission| mission.prompt()).collect();
        assert!(prompts.len() == 8 && prompts.iter().all(|prompt| prompt.contains("only propose")));
    }
}
