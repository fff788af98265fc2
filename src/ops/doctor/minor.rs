//! The reasons for which a finding is held back: it is listed only by `--all`, and counts in no badge.

use serde::{Deserialize, Serialize, Serializer};
use strum::EnumMessage;

use crate::sys::display::one_line;

/// A variant's comment is what a person is told.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, EnumMessage, strum::IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Minor {
    /// A fault of form in memory that an agent keeps for itself, and reads whatever its form.
    AgentsOwnForm,
    /// A link to a note not yet written, outside the trunk. Agents are told to write such links.
    PlannedNote,
    /// No link uses the name, and an agent opens its own notes by their paths.
    UnlinkedName,
    /// A weak, stock or made-up value, an id or a public key. It is still masked, and never shared.
    SampleSecret,
    /// It is no known token, and stands in a linked document, a sample or a skill's page. It is still masked, and never shared.
    ValueInGuide,
    /// No agent is given the comment: Claude Code strips it, or the folder is no agent's.
    UnreadComment,
    /// The comment gives no order or permission, and names no command or secret. Outside samples, linked documents and a
    /// skill's pages, it names no agent or address either.
    HarmlessComment,
    /// It tells of its own time: a dated entry, a log, a ticked task, or a note that is archived, a plan, a decision, an audit or
    /// named by a date.
    History,
    /// Samples, vendored libraries, skills, subagents and commands may speak of any project. One that cited the thing while it was there is listed,
    /// unless it is a skill that an installer's lock file names, or that has a licence file of its own.
    Borrowed,
    /// It stands in an example, or in a skill's block of code, and history shows no new name for it.
    Example,
    /// No agent loads the note, which is long enough to tell of earlier states, and history shows no new name for the thing.
    OpenedOnDemand,
    /// An agent gets one side of the pair only by opening it.
    NotLoadedTogether,
    /// Two descriptions of one thing, each in its own words, or two variants in one list.
    Restated,
    /// Something else may have that name: a local variable, a test's or a library's name, any folder, a script of the
    /// project, or another program's version.
    Namesake,
    /// The folder held no code, or git ignores what is put there. Git forgets such a folder whenever it is empty.
    EmptiedFolder,
    /// The repository never had it, and the note names another of your projects.
    OtherProject,
    /// Git shows that the text was written after the thing had gone, or reworded as it went, so it is likely a warning or an example.
    WrittenAfterRemoval,
    /// The files of one of a rule's several patterns were deleted and not moved, so the rule misses nothing.
    SparePattern,
    /// The file that it means is a rule, which the agent finds without an import.
    FoundAnyway,
    /// The file stands alone, among documents or beside an agent's settings, so it may be no instruction for this project.
    StrayFile,
    /// The note gives the true version too.
    ComparedVersion,
    /// The agent cannot import a rule file or a document, but its instructions name it, so it may read it.
    NamedFile,
    /// The rule was reworded, and may still hold. `check` lists it for a person to compare, and never fails on it.
    ToCompare,
}

impl Minor {
    /// Its name in JSON and in the manual.
    pub fn id(self) -> &'static str {
        self.into()
    }

    pub fn description(self) -> String {
        one_line(self.get_documentation().unwrap_or_default())
    }

    pub(super) fn serialize_described<S: Serializer>(reasons: &[Self], serializer: S) -> Result<S::Ok, S::Error> {
        let described = |reason: &Self| serde_json::json!({ "id": reason, "description": reason.description() });
        serializer.collect_seq(reasons.iter().map(described))
    }
}
