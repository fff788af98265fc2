//! How a note is named to a person, and how such a name is read back.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use super::{Projects, Root, RootKind, Store};
use crate::{
    sys::order::OrderBy,
    text::note::{NoteId, RootId},
};

/// Stands for Claude Code's memory of a project, which lies outside the checkout.
const MEMORY_FOLDER: &str = "memory/";

/// By project id: how the paths of each of its roots begin, and that root's position. The longest beginning is first.
pub(super) type ProjectRoots = HashMap<String, Vec<(String, usize)>>;

pub(super) fn project_roots(roots: &[Root], projects: &Projects) -> ProjectRoots {
    let checkouts: HashMap<_, _> =
        projects.open.iter().chain([&projects.working]).map(|it| (&it.id, &it.path)).collect();
    let mut found = ProjectRoots::new();
    for (at, root) in roots.iter().enumerate().filter(|(_, root)| !root.is_of_other_account) {
        let Some((project, checkout)) = root.project.as_ref().and_then(|id| checkouts.get_key_value(id)) else {
            continue;
        };
        let beginning = match root.dir.strip_prefix(checkout).ok().and_then(Path::to_str) {
            Some("") if root.kind == RootKind::Instructions => String::new(),
            Some(folder) if !folder.is_empty() && root.kind != RootKind::Import => format!("{folder}/"),
            None if root.kind == RootKind::AutoMemory => MEMORY_FOLDER.into(),
            _ => continue,
        };
        found.entry((*project).clone()).or_default().push((beginning, at));
    }
    found.values_mut().for_each(|own| own.order_by_key(|(beginning, _)| std::cmp::Reverse(beginning.len())));
    found
}

impl Store {
    /// How a note is named to a person: by its path in the trunk, as `shop:CLAUDE.md` or `shop:memory/ci.md` in a
    /// project, and else by its file. No two notes share a name, and every command takes it as an argument.
    pub fn label(&self, note: &NoteId) -> String {
        let is_bare = note.root == self.trunk().id && !self.means_another_here(&note.path);
        if is_bare { note.path.clone() } else { self.full_label(note) }
    }

    /// Whether a path of the trunk, typed by itself in the working directory, would be taken for another note.
    fn means_another_here(&self, path: &str) -> bool {
        let of_project = self.project_roots.get(&self.projects.working.id).into_iter().flatten();
        let mut folders = of_project.map(|(_, at)| &self.roots[*at].dir).chain([&self.paths.cwd]);
        let has_namesake = |dir: &PathBuf| {
            let file = dir.join(path);
            file.is_file() && self.note_at(&file).is_some_and(|other| other != self.trunk().note(path))
        };
        self.split_root(path).0.is_some() || self.discovers && folders.any(has_namesake)
    }

    /// As [`Self::label`], but the same from every folder: a note of the trunk is `trunk:path`.
    pub fn full_label(&self, note: &NoteId) -> String {
        let Ok(root) = self.root(&note.root) else { return note.to_string() };
        if root.id == self.trunk().id {
            return format!("{}:{}", super::root::TRUNK_ID, note.path);
        }
        let in_project = || {
            let (project, own) = self.project_roots.get_key_value(root.project.as_ref()?)?;
            let (beginning, _) = own.iter().find(|(_, at)| self.roots[*at].id == root.id)?;
            let name = format!("{project}:{beginning}{}", note.path);
            let (named, path) = self.split_root(&name);
            (named?.id == root.id && path == note.path).then_some(name)
        };
        in_project().unwrap_or_else(|| self.paths.tilde(&root.dir.join(&note.path)))
    }

    /// A root by its folder, or by its id if it is not open.
    pub fn root_label(&self, root: &RootId) -> String {
        self.root(root).map_or_else(|_| root.to_string(), |root| self.paths.tilde(&root.dir))
    }

    /// What a note is listed under: its project, the trunk, or else its root's folder.
    pub fn group_label(&self, note: &NoteId) -> String {
        match self.project_of(note) {
            Some(project) => project.into(),
            None if note.root == self.trunk().id => note.root.to_string(),
            None => self.root_label(&note.root),
        }
    }

    /// Splits `PROJECT:path` or `ROOT:path`. Text before a colon that names neither is part of the path.
    pub fn split_root<'a>(&self, typed: &'a str) -> (Option<&Root>, &'a str) {
        let split = typed.split_once(':').and_then(|(name, path)| {
            let within = |(beginning, at): &(String, usize)| Some((&self.roots[*at], path.strip_prefix(beginning)?));
            match self.root_positions.get(name) {
                Some(at) => Some((&self.roots[*at], path)),
                None if name == super::root::TRUNK_ID => Some((self.trunk(), path)),
                None => self.project_roots.get(name)?.iter().find_map(within),
            }
        });
        split.map_or((None, typed), |(root, path)| (Some(root), path))
    }

    /// As [`Self::split_root`], and also for a file or folder that is given in full, as [`Self::label`] may give it.
    pub fn split_place<'a>(&self, typed: &'a str) -> (Option<&Root>, &'a str) {
        let in_full = || {
            let file = Some(self.paths.expand(Path::new(typed), Path::new(""))).filter(|file| file.is_absolute())?;
            let note = self.note_at(&file)?;
            let start = typed.trim_end_matches('/').strip_suffix(&note.path)?.len();
            Some((Some(self.root(&note.root).ok()?), &typed[start..]))
        };
        in_full().unwrap_or_else(|| self.split_root(typed))
    }
}
