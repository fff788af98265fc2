//! Mends what leads to a note that goes: its pointers leave their indexes, and other links become plain words.

use std::{
    collections::{BTreeMap, HashSet},
    ops::Range,
};

use super::Drafts;
use crate::{
    checks::gate::admission::{Admission, admit},
    ops::restructure::placing::links::way,
    store::{Catalog, Entry, Store},
    sys::error::Result,
    text::{
        document::{
            BlockKind, Document,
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
    let (mut unmended, holders) = (Vec::new(), holders(catalog, gone));
    let gone: HashSet<_> = gone.iter().collect();
    for holder in holders {
        let id = &holder.id;
        if store.file(id)?.is_symlink() && store.linked_note(id).is_ok() {
            continue;
        }
        if store.write_target(id).is_err() || admit(&drafts.open(id)?.source) != Admission::Admitted {
            unmended.extend((!store.withholds(id)).then(|| id.clone()));
            continue;
        }
        let is_listing = is_index(&id.path) || holder.meta.continues_index;
        // Two edits may meet in one line. The later one is made, and the earlier waits for the next round.
        for _ in 0..holder.links.len() {
            let note = drafts.open(id)?;
            let (document, all) = (Document::of(note.text()), note.links(store.root(&id.root)?.imports()));
            let leads_there = |link: &&Link| catalog.target(id, link).is_some_and(|target| gone.contains(&target.id));
            let (mut pointers, mut mendings) = (Vec::new(), Vec::new());
            for link in all.iter().filter(leads_there) {
                match (pointer_line(&document, &all, link).filter(|_| is_listing), others) {
                    (Some(line), _) => pointers.push(line),
                    (None, OtherLinks::Leave) => {}
                    (None, OtherLinks::LeadTo(new)) if new != id => {
                        mendings.push(vec![Edit::new(link.span.clone(), name_of(store, catalog, id, link, new)?)]);
                    }
                    (None, _) => mendings.extend(
                        without_definition(note.text(), link).or_else(|| Some(vec![as_plain_words(&note, link)?])),
                    ),
                }
            }
            for run in pointers.chunk_by(|a, b| a.end == b.start) {
                mendings.push(vec![Edit::new(block_removal(note.text(), run[0].start..run[run.len() - 1].end), "")]);
            }
            let (edits, is_all) = those_that_fit(mendings);
            drafts.edit(id, edits)?;
            if is_all {
                break;
            }
        }
    }
    Ok(unmended)
}

/// The edits of the groups that overlap no later group, and whether that is all of them.
fn those_that_fit(groups: Vec<Vec<Edit>>) -> (Vec<Edit>, bool) {
    let (mut taken, mut is_all) = (BTreeMap::<usize, Edit>::new(), true);
    for group in groups.into_iter().rev() {
        let overlaps = |edit: &Edit| {
            taken.range(..edit.span.end).next_back().is_some_and(|(_, other)| other.span.end > edit.span.start)
        };
        if group.iter().any(overlaps) {
            is_all = false;
        } else {
            taken.extend(group.into_iter().map(|edit| (edit.span.start, edit)));
        }
    }
    (taken.into_values().collect(), is_all)
}

/// The other notes that link to one of these.
pub fn holders<'a>(catalog: &'a Catalog, notes: &[NoteId]) -> Vec<&'a Entry> {
    let notes: HashSet<_> = notes.iter().collect();
    let links_there = |entry: &&Entry| {
        entry.links.iter().any(|link| catalog.target(&entry.id, link).is_some_and(|target| notes.contains(&target.id)))
    };
    catalog.notes.iter().map(|entry| &**entry).filter(|entry| !notes.contains(&entry.id)).filter(links_there).collect()
}

/// The item that is there only to point with this link.
fn pointer_line(document: &Document, all: &[Link], link: &Link) -> Option<Range<usize>> {
    let at = document.block_at(link.span.start)?;
    let item = &document.blocks[at];
    let is_lone_item = item.kind == BlockKind::Item && !document.has_children(at);
    links::pointing_link(item.text, &item.span, all).filter(|_| is_lone_item).map(|_| item.span.clone())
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
