//! What the checks of a repository share: a note with what it cites, the `code` as it is and was, the `exceptions`
//! that hold a finding back, and the `doubts` that withhold its repair. `probes` records what they ask of the disk.
//!
//! A citation is stale if the repository once had the thing and no longer does, so plans, placeholders and other
//! people's names are never findings.

mod code;
mod doubts;
pub mod exceptions;
mod probes;

use std::ops::Range;

pub use self::{
    code::Code,
    probes::{Answers, Probes},
};
use super::{
    finding::{Cause, Evidence, Finding, SUBJECTS},
    minor::Minor,
    repair::{Action, Repair},
};
use crate::{
    agents::{AGENTS, SCOPE_KEYS},
    checks::secrets::mask,
    store::{Root, past::Removal},
    sys::display::clip,
    text::{
        citations::Citation,
        document::frontmatter::HeaderField,
        note::{Edit, Note, NoteId},
    },
};

/// A note, with what it cites.
pub struct CitingNote<'a> {
    pub id: &'a NoteId,
    pub root: &'a Root,
    pub note: Note,
    /// In the order of the text.
    pub citations: Vec<Citation>,
    /// The folders, named from the top, that its relative paths may start in. The nearest comes first.
    pub bases: Vec<String>,
    /// The names of the open projects, but for its own.
    pub other_projects: Vec<&'a str>,
}

impl CitingNote<'_> {
    pub fn text(&self) -> &str {
        self.note.text()
    }

    pub fn written(&self, citation: &Citation) -> &str {
        &self.text()[citation.span.clone()]
    }

    /// Whether no agent loads it, and instructions only send one there.
    pub fn is_only_linked(&self) -> bool {
        self.root.pointed_to.contains(&self.id.path)
    }

    /// For a rule file, the field that says for which files an agent is given it.
    pub fn rule_patterns(&self) -> Option<&HeaderField> {
        let is_rule = AGENTS.iter().flat_map(|agent| agent.in_projects.rules).any(|rules| self.id.path.contains(rules));
        SCOPE_KEYS.iter().find_map(|key| self.note.frontmatter.get(key)).filter(|_| is_rule)
    }
}

pub type Judge = fn(&Code, &CitingNote, &Citation) -> Option<Stale>;

/// Something cited that is not so any more.
#[derive(Default)]
pub struct Stale {
    pub span: Range<usize>,
    /// The thing as it is cited.
    pub subject: String,
    pub message: String,
    pub removal: Option<Removal>,
    /// Where in the repository the thing was.
    pub file: Option<String>,
    /// What to write in the place of `span`.
    pub replacement: Option<String>,
    /// The replacement is likely, but not sure. The message names it, and no repair writes it.
    pub is_guess: bool,
    /// The replacement says just what the old text said. Any other is only suggested.
    pub is_sure: bool,
    /// Why the text may be meant to stay as it is, though the new name is sure. No repair writes it then.
    pub doubt: Option<&'static str>,
    /// Only the end of the path is cited, so it may start anywhere.
    pub is_partial: bool,
    /// What it shares with other things that are stale for the same reason.
    pub cause: Option<Cause>,
    /// The summary for many of these in one note.
    pub group: Option<&'static str>,
    /// It is stale even in a sentence that only supposes it.
    pub is_proven: bool,
    pub minor: Option<Minor>,
}

impl Stale {
    pub fn new(span: Range<usize>, subject: &str, message: String) -> Self {
        Self { span, subject: subject.into(), message, ..Self::default() }
    }

    pub fn proven_by(self, removal: Option<&Removal>) -> Self {
        let file = removal.and_then(|removal| removal.file.clone());
        Self { removal: removal.cloned(), file, is_proven: removal.is_some(), ..self }
    }

    pub fn into_finding(self, code: &Code, id: &NoteId, line: usize) -> Finding {
        let evidence = self.removal.as_ref().and_then(|removal| {
            let (id, commit) = removal.commit.as_ref().and_then(|id| Some((id, code.copy.commit(id)?)))?;
            Some(Evidence { commit: id.clone(), at: commit.at, subject: clip(&mask(&commit.subject), 100).into() })
        });
        let when = if self.removal.is_some() && evidence.is_none() { " (not committed yet)" } else { "" };
        let write =
            |new: String| Repair::new(id, format!("write `{new}`"), Action::Edit(vec![Edit::new(self.span, new)]));
        let doubt = self.is_guess.then_some("the new name is only a guess").or(self.doubt);
        let withheld = doubt.filter(|_| self.replacement.is_some()).map(String::from);
        let repair = self.replacement.filter(|_| doubt.is_none()).map(|new| write(new).sure_if(self.is_sure));
        let Cause { key, summary } = self.cause.unwrap_or(Cause { key: self.subject.clone(), summary: String::new() });
        // A finding's repair covers all of its places, so those that are left to the person stay apart.
        let apart = if withheld.is_some() && !self.is_guess { " in doubt" } else { "" };
        Finding {
            evidence,
            repair,
            withheld,
            minor: self.minor,
            subject: Some(self.subject),
            cause: Some(Cause { key: format!("{} {key}{apart}", code.copy.top.display()), summary: summary + when }),
            group: self.group.map(|summary| Cause { key: id.to_string(), summary: summary.into() }),
            ..Finding::warn(id, line, self.message + when)
        }
    }
}

impl Cause {
    /// All that one commit took away.
    pub fn removed_together(removal: &Removal) -> Self {
        Self { key: format!("{:?}", removal.commit), summary: format!("{SUBJECTS} were removed") }
    }

    /// Those whose new names are guesses stay apart from those that have a repair.
    pub fn guessed_together(removal: &Removal) -> Self {
        Self { key: format!("guessed {:?}", removal.commit), summary: format!("{SUBJECTS} are gone") }
    }

    pub fn renamed_together(removal: &Removal) -> Self {
        Self { key: format!("renamed {:?}", removal.commit), summary: format!("{SUBJECTS} were renamed") }
    }
}
