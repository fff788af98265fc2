//! The list that a person ticks when they share, and how what they ticked or typed becomes the [`Choices`] stored for a
//! project.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::{
    store::{
        knit::Shared,
        sharing::choices::{Choices, names_note},
    },
    sys::error::{Code, Error, Result},
    text::note::{NoteId, file_name},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Goes,
    /// The person left it out.
    Unticked,
    /// It goes only if it is ticked: a teammate's fact that was edited, or one with a caution.
    Offered,
    Stripped,
}

/// A fact that could be shared, or a whole note that may not.
#[derive(Debug, Clone, Serialize)]
pub struct Candidate {
    pub id: String,
    #[serde(flatten)]
    pub note: NoteId,
    pub line: usize,
    pub verdict: Verdict,
    /// Why it does not go.
    pub reason: Option<String>,
    /// What the person may want to look at before it goes.
    pub caution: Option<String>,
    /// The last share of the project did not have it.
    pub is_new: bool,
    /// With secrets masked. It is for the screen: a report never quotes what was stripped.
    #[serde(skip)]
    pub text: String,
    /// Of its note, within the project.
    #[serde(skip)]
    pub path: String,
    #[serde(skip)]
    pub(super) marks: Vec<String>,
}

/// Makes the choices those of a list of all candidates, each with whether it is ticked. A note with none ticked
/// stays whole, whatever is added to it.
pub fn follow(choices: &mut Choices, candidates: &[Candidate], is_ticked: impl Fn(usize) -> bool) {
    let open: Vec<_> = candidates.iter().enumerate().filter(|(_, one)| one.verdict != Verdict::Stripped).collect();
    let (mut going, mut staying) = (BTreeSet::new(), BTreeSet::new());
    for of_note in open.chunk_by(|a, b| a.1.path == b.1.path) {
        let path = &of_note[0].1.path;
        if of_note.iter().any(|(at, _)| is_ticked(*at)) {
            going.insert(file_name(path));
        } else if of_note.iter().any(|(_, one)| one.verdict != Verdict::Offered) {
            staying.insert(file_name(path));
        }
        for (at, one) in of_note {
            if is_ticked(*at) {
                choices.facts.remove(&one.id);
            } else {
                choices.ticked.remove(&one.id);
                choices.facts.extend(one.marks.iter().filter(|_| one.verdict != Verdict::Offered).cloned());
            }
        }
    }
    choices.notes.retain(|name| !going.contains(name.as_str()));
    choices.notes.extend(staying.into_iter().map(str::to_owned));
    // A ticked fact may share its label with one that is not, or be a teammate's.
    for (_, one) in open.iter().filter(|(at, _)| is_ticked(*at)) {
        if one.verdict == Verdict::Offered || choices.leaves_out(&one.path, &one.marks) {
            choices.ticked.insert(one.id.clone());
        }
    }
}

/// Leaves out a note that another program renamed: one that the last share lacked, and that has a fact which was left
/// out, while a note that was left out is gone. Says whether there was any.
pub fn recognise_renamed(choices: &mut Choices, candidates: &[Candidate], last_share: &[Shared]) -> bool {
    let present: BTreeSet<_> = candidates.iter().map(|one| file_name(&one.path)).collect();
    if choices.notes.iter().all(|name| present.contains(name.as_str())) {
        return false;
    }
    let left_out = candidates.iter().filter(|one| one.verdict == Verdict::Unticked);
    let renamed = left_out.filter(|one| last_share.iter().all(|file| file.path != one.path));
    let before = choices.notes.len();
    choices.notes.extend(renamed.map(|one| file_name(&one.path).to_owned()));
    choices.notes.len() > before
}

/// For each candidate, whether one of these names it: by its id, or by its note's name, path, folder or a pattern.
pub fn named(candidates: &[Candidate], typed: &[String]) -> Result<Vec<bool>> {
    let mut found = vec![false; candidates.len()];
    for name in typed {
        let names_it = |one: &Candidate| [&one.id, &one.note.path].contains(&name) || names_note(name, &one.path);
        if name.is_empty() || !candidates.iter().any(names_it) {
            let hint = "Give a note, a folder, a pattern, or a fact's id from --dry-run --full.";
            return Err(Error::new(Code::NotFound, format!("`{name}` is nothing in this project"), hint));
        }
        for (is_named, one) in found.iter_mut().zip(candidates) {
            *is_named |= names_it(one);
        }
    }
    Ok(found)
}
