//! Mends what leads to a note that goes: its pointers leave their indexes, and other links become plain words.

use std::ops::Range;

use super::Drafts;
use crate::{
    checks::gate::admission::{Admission, admit},
    ops::restructure::placing::links::way,
    store::{Catalog, Entry, Store},
    sys::error::Result,
    text::{
        document::{
            BlockKind, blocks,
            markdown::{block_removal, whole_lines},
        },
        note::{
            Edit, Link, LinkKind, Note, NoteId, is_index,
            links::{self, encode_path},
        },
    },
};

/// What becomes of the links that are no pointers.
#[derive(Clone, Copy)]
pub enum OtherLinks<'a> {
    Leave,
    MakePlain,
    LeadTo(&'a NoteId),
}

/// Returns the notes that still link to one of them, because they are pinned or may not be written.
pub fn unlink(
    store: &Store,
    catalog: &Catalog,
    drafts: &mut Drafts,
    gone: &[NoteId],
    others: OtherLinks,
) -> Result<Vec<NoteId>> {
    let mut unmended = Vec::new();
    for holder in holders(catalog, gone) {
        let id = &holder.id;
        if store.file(id)?.is_symlink() && store.linked_note(id).is_ok() {
            continue;
        }
        if store.write_target(id).is_err() || admit(&drafts.open(id)?.source) != Admission::Admitted {
            unmended.push(id.clone());
            continue;
        }
        // One at a time and from the end, since two edits may meet in one line.
        let mut end = usize::MAX;
        loop {
            let note = drafts.open(id)?;
            let all = note.links(store.root(&id.root)?.imports());
            let leads_there = |link: &&Link| catalog.target(id, link).is_some_and(|target| gone.contains(&target.id));
            let Some(link) = all.iter().filter(|link| link.span.start < end).rfind(leads_there) else { break };
            let is_listing = is_index(&id.path) || holder.meta.continues_index;
            let pointer = pointer_line(note.text(), &all, link).filter(|_| is_listing);
            let edit = match (pointer, others) {
                (Some(line), _) => Some(Edit::new(block_removal(note.text(), line), "")),
                (None, OtherLinks::Leave) => None,
                (None, OtherLinks::LeadTo(new)) if new != id => {
                    Some(Edit::new(link.span.clone(), name_of(store, catalog, id, link, new)?))
                }
                (None, _) if let Some(edits) = without_definition(note.text(), link) => {
                    drafts.edit(id, edits)?;
                    continue;
                }
                (None, _) => as_plain_words(&note, link),
            };
            end = edit.as_ref().map_or(link.span.start, |edit| edit.span.start);
            drafts.edit(id, Vec::from_iter(edit))?;
        }
    }
    Ok(unmended)
}

/// The other notes that link to one of these.
pub fn holders<'a>(catalog: &'a Catalog, notes: &[NoteId]) -> Vec<&'a Entry> {
    let links_there = |entry: &&Entry| {
        entry.links.iter().any(|link| catalog.target(&entry.id, link).is_some_and(|target| notes.contains(&target.id)))
    };
    catalog.notes.iter().map(|entry| &**entry).filter(|entry| !notes.contains(&entry.id)).filter(links_there).collect()
}

/// The item that is there only to point with this link.
fn pointer_line(text: &str, all: &[Link], link: &Link) -> Option<Range<usize>> {
    let parts = blocks(text);
    let at = parts.iter().position(|block| block.span.contains(&link.span.start))?;
    let (item, opening) = (&parts[at], parts[at].words().trim_start_matches('*'));
    let is_alone =
        links::within(all, &item.span).len() == 1 && parts.get(at + 1).is_none_or(|next| next.parent != Some(at));
    // In "[[Sam]] must approve", the link is the subject of a sentence.
    let after = text[link.span.end..item.span.end].split_once([']', ')']).map_or("", |(_, rest)| rest);
    let is_sentence = after.trim_start_matches([']', ' ', '*']).starts_with(char::is_lowercase);
    (item.kind == BlockKind::Item
        && opening.starts_with('[')
        && !opening.starts_with("[ ]")
        && is_alone
        && !is_sentence)
        .then(|| item.span.clone())
}

fn name_of(store: &Store, catalog: &Catalog, holder: &NoteId, link: &Link, new: &NoteId) -> Result<String> {
    let path = way(&store.file(holder)?, &store.file(new)?);
    Ok(match link.kind {
        LinkKind::Path => encode_path(&path),
        LinkKind::Import => path,
        _ => catalog.link_name(holder, new).to_owned(),
    })
}

/// If the link is a definition: takes it out, and leaves the labels of the reference links that use it.
fn without_definition(text: &str, link: &Link) -> Option<Vec<Edit>> {
    let line = whole_lines(text, link.span.clone());
    let (name, _) = text[line.start..link.span.start].trim_start().strip_prefix('[')?.split_once("]:")?;
    let mut edits = vec![Edit::new(block_removal(text, line), "")];
    for (end, closing) in text.match_indices(&format!("][{name}]")) {
        edits.extend(text[..end].rfind('[').map(|start| Edit::new(start..end + closing.len(), &text[start + 1..end])));
    }
    Some(edits)
}

/// Leaves a link's label, and takes a relation out. `None` for a definition that reference links depend on.
pub fn as_plain_words(note: &Note, link: &Link) -> Option<Edit> {
    let (text, span) = (note.text(), link.span.clone());
    let line = whole_lines(text, span.clone());
    let (before, after) = (&text[line.start..span.start], &text[span.end..line.end]);
    match link.kind {
        LinkKind::Import => Some(Edit::new(span.start - 1..span.start, "")),
        LinkKind::Wiki => {
            let (start, rest) = (line.start + before.rfind("[[")?, &after[..after.find("]]")?]);
            let label = rest.split_once('|').map_or(link.target.as_str(), |(_, label)| label);
            let start = start - usize::from(text[..start].ends_with('!'));
            Some(Edit::new(start..span.end + rest.len() + 2, label))
        }
        LinkKind::Path => {
            let label_end = before.rfind("](")?;
            let start = before[..label_end].rfind('[')?;
            Some(Edit::new(line.start + start..span.end + after.find(')')? + 1, &before[start + 1..label_end]))
        }
        LinkKind::Relation(_) | LinkKind::Redirect => {
            let is_in_brackets = before.replace("[[", "").contains('[');
            if !is_in_brackets {
                return Some(Edit::new(line, ""));
            }
            let wrapping = |rest: &str, marks: &[&str]| {
                marks.iter().find(|mark| rest.starts_with(**mark)).map_or(0, |mark| mark.len())
            };
            let width = wrapping(after, &["]]\"", "]]'", "\"", "'"]);
            let (start, end) = (span.start - width, span.end + width);
            let comma_after = wrapping(&text[end..], &[", ", ","]);
            let start = if comma_after > 0 { start } else { text[..start].trim_end_matches([',', ' ']).len() };
            Some(Edit::new(start..end + comma_after, ""))
        }
    }
}
