//! Who else could get a note: a teammate by a share, or the person's other machines by a sync.
//!
//! `folders` says which notes are a project's, and [`choices`] what the person left out of its shares. [`carried`] says
//! which of the agents' own folders go along with the trunk. `following` makes the choices follow a note that moves.
//! [`writers`] says which machine wrote a project's notes, and [`unconfirmed`] which of them may be a namesake's.
//! [`holding`] keeps private notes out of a push, and [`written_under`] tells other machines which account wrote a note.

pub mod carried;
pub mod choices;
mod folders;
mod following;
pub mod holding;
pub mod unconfirmed;
pub mod writers;
pub mod written_under;

pub use self::folders::{Member, ProjectNotes, is_plain_name, may_travel};
use self::{
    carried::{Carried, OwnMemory},
    choices::{Choices, Records},
};
use super::Store;
pub use super::remote::Divergence;
use crate::{
    checks::gate::admission,
    sys::error::Result,
    text::{
        document::Document,
        note::{Note, NoteId, privacy},
    },
};

/// Why none of a note may go in a share of a project, by what the note says of itself.
pub fn objection_to_note(note: &Note, project: &str) -> Option<String> {
    let fields = &note.frontmatter;
    let is_elsewhere = fields.text("scope").is_some_and(|scope| {
        !["project", "team", "shared", "repo"].contains(&scope) && !scope.eq_ignore_ascii_case(project)
    });
    if privacy::is_about_user(note) {
        Some("it is about the user (type: user)".into())
    } else if privacy::is_private_note(note) {
        Some("it is marked private".into())
    } else if is_elsewhere {
        Some("its `scope` is another".into())
    } else if fields.is_set("retired") {
        Some("it is retired".into())
    } else {
        // Frontmatter that cannot be read could be saying `private: true`.
        admission::readable(note.text().as_bytes()).err()
    }
}

impl Store {
    /// For each fact in the [`Document`] of a note, whether the next share of its project would offer it ticked. The note
    /// need not exist. `records` are those of a transaction that is about to be committed, and empty for the present.
    ///
    /// Knit holds back more than this: secrets, denylisted words, teammates' facts and links that leave the project.
    pub fn shared_facts(&self, id: &NoteId, note: &Note, records: &Records) -> Result<Vec<bool>> {
        let document = Document::of(note.text());
        let Some((project, member)) = ProjectNotes::place_of(self, id)
            .filter(|(project, member)| member.barrier.is_none() && objection_to_note(note, project).is_none())
        else {
            return Ok(vec![false; document.facts.len()]);
        };
        let (choices, marked) = (Choices::load_with(self, &project, records)?, privacy::marked(&document));
        let goes = |(at, fact)| {
            !marked.contains(&at) && !choices.leaves_out(&member.path, &choices::marks_of(&member.path, fact))
        };
        Ok(document.facts.iter().enumerate().map(goes).collect())
    }

    /// Whether `sync` takes what is written at this place to the person's other machines. The note need not exist.
    pub fn is_synced(&self, note: &NoteId) -> bool {
        let Ok(root) = self.root(&note.root) else { return false };
        let is_carried = if root.id != self.trunk().id {
            let carried = Carried::file(self).peek().unwrap_or_default();
            carried.ties.contains_key(&root.dir)
                && OwnMemory::even_if_stranded(self, root).is_some_and(|memory| carried.tie_of(&memory).is_some())
        } else if note.path.starts_with("sessions/") {
            self.config.git.sessions
        } else {
            !self.git_ignores(&root.dir.join(&note.path))
        };
        is_carried && self.remote().is_ok()
    }
}
