//! The missions, and the briefs that describe them to a model or a subagent.

use std::path::PathBuf;

use include_dir::{Dir, File, include_dir};
use serde::Serialize;

use crate::{agents::claude::folders, sys::paths::Paths, text::document::Frontmatter};

static BRIEFS: Dir = include_dir!("$CARGO_MANIFEST_DIR/agents");

/// The markdown files alone, since the briefs' folder holds the plugin's other files too.
fn briefs() -> impl Iterator<Item = &'static File<'static>> {
    BRIEFS.files().filter(|file| file.path().extension().is_some_and(|ending| ending == "md"))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, clap::ValueEnum, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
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

    pub fn name(self) -> &'static str {
        self.into()
    }

    /// What the status line says while it runs, and the days that it rests after a run in the background.
    pub fn activity_and_cooldown(self) -> (&'static str, i64) {
        match self {
            Self::Distil => ("distilling", 0),
            Self::Garden => ("gardening", 3),
            Self::Challenge => ("challenging", 3),
            Self::Link => ("linking", 7),
            Self::Archive => ("weeding", 14),
            Self::Repair => ("repairing", 1),
            Self::Watch => ("watching", 7),
            Self::Synthesise => ("synthesising", 14),
        }
    }

    /// The opening of its brief, and its own section.
    pub fn prompt(self) -> String {
        let own = briefs().filter_map(|file| file.contents_utf8()).find_map(|text| {
            let mut sections = text[Frontmatter::parse(text).end..].split("\n## ");
            let (opening, own) = (sections.next()?, sections.find_map(|section| section.strip_prefix(self.name()))?);
            Some(format!("{}\n\n{}", opening.trim(), own.trim()))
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
        for mission in super::Mission::all() {
            assert!(mission.prompt().contains("only propose"), "{mission:?} has no brief");
            let alike = super::Mission::all().iter().filter(|other| other.prompt() == mission.prompt());
            assert_eq!(Vec::from_iter(alike), [mission]);
        }
    }
}
