//! The reasons for which a finding is held back: it is listed only by `--all`, and counts in no badge.

use serde::{Deserialize, Serialize, Serializer};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Minor {
    AgentsOwnForm,
    PlannedNote,
    UnlinkedName,
    SampleSecret,
    UnreadComment,
    HarmlessComment,
    History,
    Borrowed,
    Namesake,
    EmptiedFolder,
    OtherProject,
    WrittenAfterRemoval,
    UnplacedPattern,
    ComparedVersion,
}

impl Minor {
    /// Its name in JSON and in the manual.
    pub fn id(self) -> String {
        serde_json::json!(self).as_str().unwrap_or_default().to_owned()
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::AgentsOwnForm => {
                "A fault of form in memory that an agent keeps for itself, and reads whatever its form."
            }
            Self::PlannedNote => {
                "A link to a note not yet written, outside the trunk. Agents are told to write such links."
            }
            Self::UnlinkedName => "No link uses the name, and an agent opens its own notes by their paths.",
            Self::SampleSecret => {
                "A weak, stock or made-up value, an id or a public key. It is still masked, and never shared."
            }
            Self::UnreadComment => "No agent is given the comment: Claude Code strips it, or the folder is no agent's.",
            Self::HarmlessComment => {
                "The comment gives no order or permission, and names no command, secret or address."
            }
            Self::History => {
                "It tells of its own time: a dated entry, a log, or a note that is archived or named by a date."
            }
            Self::Borrowed => "Instructions under `skills/`, `examples/` or `templates/` speak of any project.",
            Self::Namesake => {
                "Something else may have that name: a variable of an example, any folder, or a tool with other version numbers."
            }
            Self::EmptiedFolder => "Files come and go in the folder, and git forgets it whenever it is empty.",
            Self::OtherProject => "The repository never had it, and the note names another of your projects.",
            Self::WrittenAfterRemoval => {
                "Git shows that the text was written after the thing had gone, so it is likely a warning or an example."
            }
            Self::UnplacedPattern => {
                "One of a rule's several patterns is tied to no folder, so such a file may come again."
            }
            Self::ComparedVersion => "It stands beside another version of the same package.",
        }
    }

    pub(super) fn serialize_described<S: Serializer>(reasons: &[Self], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(
            reasons.iter().map(|reason| serde_json::json!({ "id": reason, "description": reason.description() })),
        )
    }
}
