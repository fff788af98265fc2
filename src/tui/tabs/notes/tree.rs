//! The rows of the note tree: projects, their roots, folders and notes.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
};

use crate::{
    store::{Entry, Root},
    sys::order::OrderBy,
    text::note::{NoteId, folder, is_index, short_name, without_ending},
    tui::prelude::*,
};

/// Folders start folded in a project with more notes than this. Projects do if there are more than this in all.
const OPEN_UP_TO: usize = 60;

#[derive(Debug, Clone)]
pub struct TreeRow {
    /// Identifies the row across reloads.
    pub key: String,
    pub label: String,
    pub depth: usize,
    /// The one note, or all that are in the folder.
    pub notes: Vec<Arc<Entry>>,
    /// `None` for a note.
    pub is_open: Option<bool>,
}

impl TreeRow {
    pub fn of_note(entry: &Arc<Entry>, label: &str, depth: usize) -> Self {
        Self { key: entry.id.to_string(), label: label.into(), depth, notes: vec![entry.clone()], is_open: None }
    }

    pub fn note(&self) -> Option<&Arc<Entry>> {
        self.notes.first().filter(|_| self.is_open.is_none())
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Order {
    #[default]
    Name,
    Type,
    Age,
    Tokens,
    Loaded,
    Changed,
}

impl Order {
    pub const ALL: [(Self, &str, &str); 6] = [
        (Self::Name, "name", "by project and folder"),
        (Self::Type, "type", ""),
        (Self::Age, "age", "the newest first"),
        (Self::Tokens, "tokens", "the largest first"),
        (Self::Loaded, "loading", "what loads at the start first"),
        (Self::Changed, "changes", "the unreviewed first"),
    ];

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }
}

pub fn is_loaded(context: &Context, note: &NoteId) -> bool {
    context.snapshot.loaded.iter().any(|file| file.note == *note)
        || context.review.as_ref().is_some_and(|review| review.loaded.contains(note))
}

pub fn unreviewed(context: &Context) -> HashSet<&NoteId> {
    context.snapshot.changes.changes.iter().map(|outside| &outside.step.note).collect()
}

pub struct Tree<'a> {
    pub context: &'a Context,
    /// The folders that the person has opened or folded.
    pub opened: &'a HashMap<String, bool>,
    pub order: Order,
    /// A note whose folders are open even if the person folded them.
    pub revealed: Option<&'a NoteId>,
    /// The rows so far.
    pub rows: Vec<TreeRow>,
}

/// The notes of one root within one project. `skip` is the length of the path prefix that is not shown.
struct Place<'a> {
    root: &'a Root,
    skip: usize,
    notes: Vec<Arc<Entry>>,
}

impl Tree<'_> {
    /// The working project first, then what belongs to no project, then the other projects.
    pub fn build(mut self) -> Vec<TreeRow> {
        let (snapshot, store) = (&self.context.snapshot, self.context.store());
        if self.order != Order::Name {
            return self.sorted(snapshot.notes().collect());
        }
        let mut groups = BTreeMap::<_, Vec<Place>>::new();
        for of_root in snapshot.browsable.notes.chunk_by(|a, b| a.id.root == b.id.root) {
            let Ok(root) = store.root(&of_root[0].id.root) else { continue };
            for entry in of_root.iter().filter(|entry| snapshot.shows(&entry.id)) {
                let project = root.project_of(&entry.id.path);
                let rank = project.map_or(1, |project| if project == store.projects.working.id { 0 } else { 2 });
                let places = groups.entry((rank, project.unwrap_or(&root.id))).or_default();
                match places.last_mut().filter(|place| place.root.id == root.id) {
                    Some(place) => place.notes.push(entry.clone()),
                    None => {
                        let own_folder = project.filter(|_| root.project.is_none());
                        let skip = own_folder.map_or(0, |name| format!("projects/{name}/").len());
                        places.push(Place { root, skip, notes: vec![entry.clone()] });
                    }
                }
            }
        }
        let are_few = groups.values().flatten().map(|place| place.notes.len()).sum::<usize>() <= OPEN_UP_TO;

        for (at, ((rank, name), places)) in groups.iter().enumerate() {
            let notes: Vec<_> = places.iter().flat_map(|place| &place.notes).cloned().collect();
            let (key, opens_folders) = (format!("{rank} {name}"), notes.len() <= OPEN_UP_TO);
            if !self.add_folder(&key, &store.group_label(&notes[0].id), 0, &notes, at == 0 || are_few) {
                continue;
            }
            match &places[..] {
                [only] => self.add_contents(&key, 1, only.skip, &only.notes, opens_folders),
                _ => {
                    for Place { root, skip, notes } in places {
                        let key = format!("{key} {}", root.id);
                        if self.add_folder(&key, root.kind.label(), 1, notes, true) {
                            self.add_contents(&key, 2, *skip, notes, opens_folders);
                        }
                    }
                }
            }
        }
        self.rows
    }

    /// Adds a folder's row, and says whether it is open.
    fn add_folder(&mut self, key: &str, label: &str, depth: usize, notes: &[Arc<Entry>], starts_open: bool) -> bool {
        let is_open = self.revealed.is_some_and(|note| notes.iter().any(|entry| entry.id == *note))
            || self.opened.get(key).copied().unwrap_or(starts_open);
        let (key, label) = (key.into(), label.into());
        self.rows.push(TreeRow { key, label, depth, notes: notes.to_vec(), is_open: Some(is_open) });
        is_open
    }

    /// `notes` is sorted by path, so each subfolder's notes are together. A folder with just one is not a row of its own.
    fn add_contents(&mut self, key: &str, depth: usize, skip: usize, notes: &[Arc<Entry>], opens_folders: bool) {
        let subfolder = |entry: &Entry| entry.id.path[skip..].find('/').map(|at| skip + at);
        let together =
            |a: &Arc<Entry>, b: &Arc<Entry>| subfolder(a).is_some_and(|end| b.id.path.starts_with(&a.id.path[..=end]));
        let (mut singles, folders): (Vec<_>, Vec<_>) = notes.chunk_by(together).partition(|group| group.len() == 1);
        singles.order_by_key(|single| (subfolder(&single[0]).is_some(), !is_index(&single[0].id.path)));
        for entry in singles.into_iter().flatten() {
            self.rows.push(TreeRow::of_note(entry, without_ending(&entry.id.path[skip..]), depth));
        }
        for group in folders {
            // Folders that hold only each other are one row.
            let mut path = folder(&group[0].id.path);
            while !group[group.len() - 1].id.path.starts_with(&format!("{path}/")) {
                path = folder(path);
            }
            let key = format!("{key} {path}");
            if self.add_folder(&key, &path[skip..], depth, group, opens_folders) {
                self.add_contents(&key, depth + 1, path.len() + 1, group, opens_folders);
            }
        }
    }

    /// Sorts the notes into one flat list, in which each names its project.
    fn sorted(&self, mut notes: Vec<&Arc<Entry>>) -> Vec<TreeRow> {
        let unreviewed = unreviewed(self.context);
        match self.order {
            Order::Name => {}
            Order::Type => {
                notes.order_by_key(|entry| (entry.meta.kind.is_none(), entry.meta.kind.map(|kind| kind.name())))
            }
            Order::Age => notes.order_by_key(|entry| Reverse(entry.stamp.mtime)),
            Order::Tokens => notes.order_by_key(|entry| Reverse(entry.tokens)),
            Order::Loaded => notes.sort_by_cached_key(|entry| !is_loaded(self.context, &entry.id)),
            Order::Changed => notes.sort_by_cached_key(|entry| !unreviewed.contains(&entry.id)),
        }
        let row = |entry: &Arc<Entry>| {
            let project =
                self.context.store().project_of(&entry.id).filter(|_| self.context.snapshot.focus.project().is_none());
            let project = project.map(|project| format!("{project} ")).unwrap_or_default();
            TreeRow::of_note(entry, &(project + short_name(&entry.id.path)), 0)
        };
        notes.into_iter().map(row).collect()
    }
}
