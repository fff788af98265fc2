//! What the model is shown of memory: the facts that bear on the new turns, and nothing marked as private.

use std::collections::HashSet;

use super::gate::content_words;
use crate::{
    agents::transcript::keep,
    checks::secrets::Masker,
    search::related,
    store::Store,
    sys::{display::one_line, error::Result},
    text::{
        document::Document,
        note::{
            Note, NoteId,
            privacy::{is_private_note, marked},
            words::Analyser,
        },
    },
};

const MAX_NOTES: usize = 4;
const MAX_CHARACTERS: usize = 600;

pub struct NoteExcerpt {
    pub id: NoteId,
    /// What the model knows it by.
    pub label: String,
    /// Its id, without any secret in it.
    pub name: String,
    pub text: String,
}

pub fn bearing_on(store: &Store, turns: &str) -> Result<Vec<NoteExcerpt>> {
    let mut analyser = Analyser::default();
    let wanted = content_words(turns);
    let notes =
        related(store, turns, 2 * MAX_NOTES)?.into_iter().filter_map(|id| Some((store.open_note(&id).ok()?, id)));
    let shown = notes.filter(|(note, _)| !is_private_note(note));
    let shown = shown.zip(1..).filter_map(|((note, id), number)| excerpt(&mut analyser, id, &note, number, &wanted));
    Ok(shown.take(MAX_NOTES).collect())
}

fn excerpt(
    analyser: &mut Analyser,
    id: NoteId,
    note: &Note,
    number: usize,
    wanted: &HashSet<String>,
) -> Option<NoteExcerpt> {
    let document = Document::of(note.text());
    let personal = marked(&document);
    let open = document.facts.iter().enumerate().filter(|(at, _)| !personal.contains(at));
    let mut facts: Vec<_> = open.map(|(_, fact)| fact.text).collect();
    facts.sort_by_cached_key(|text| {
        let mut shared = HashSet::new();
        analyser.terms(text, &mut |term| shared.extend(wanted.get(term.text)));
        std::cmp::Reverse(shared.len())
    });
    // A name or description may have been made from a private fact, and carries no mark.
    let description = note.frontmatter.text("description").filter(|text| personal.is_empty() && !facts.contains(text));
    let mut masker = Masker::knowing(note.text());
    let name = masker.describe_name(&id.to_string());
    let label = if personal.is_empty() { name.clone() } else { format!("note-{number}") };
    let text = description.into_iter().chain(facts).collect::<Vec<_>>().join("\n");
    let text = one_line(&keep(&mut masker, &text, MAX_CHARACTERS));
    (!text.is_empty()).then_some(NoteExcerpt { id, label, name, text })
}
