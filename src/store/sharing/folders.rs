//! Where one project's notes are. Sharing reads nothing else, and a pull writes nowhere else.

use std::{collections::BTreeSet, path::Path};

use super::unconfirmed::Unconfirmed;
use crate::{
    store::{Root, RootKind, Store, corpus},
    sys::{
        error::{Code, Error, Result},
        files,
        order::OrderBy,
        paths::real,
    },
    text::note::{NoteId, RootId, is_markdown},
};

/// Folders of a project that hold conversations or diaries, and not its memory.
const PRIVATE_FOLDERS: [&str; 8] = ["log", "logs", "sessions", "archive", "transcripts", "personal", "private", "life"];
/// Top-level folders of a grandma home or trunk that are no project.
const NO_PROJECTS: [&str; 7] = ["global", "life", "meta", "lessons", "sessions", "config", "projects"];

/// A folder of a root.
#[derive(Debug, Clone)]
pub struct ProjectFolder {
    pub root: RootId,
    /// Empty, or ending in a slash.
    pub prefix: String,
}

impl ProjectFolder {
    pub fn note(&self, path: &str) -> NoteId {
        NoteId::new(&self.root, format!("{}{path}", self.prefix))
    }
}

/// A note of the project, with its path within it.
#[derive(Debug, Clone)]
pub struct Member {
    pub id: NoteId,
    pub path: String,
    /// Why it is passed over without being opened.
    pub barrier: Option<&'static str>,
}

impl Member {
    fn at(root: &Root, prefix: &str, path: &str, is_link: bool) -> Self {
        let folder = root.dir.join(prefix);
        let stays_inside =
            || real(&folder.join(path)).strip_prefix(&folder).ok().and_then(Path::to_str).is_some_and(may_travel);
        let barrier = if !may_travel(path) {
            Some("it is in a log, archive or personal folder")
        } else if is_link && !stays_inside() {
            Some("it is a link that leaves the project")
        } else {
            None
        };
        Self { id: root.note(format!("{prefix}{path}")), path: path.to_owned(), barrier }
    }
}

#[derive(Debug)]
pub struct ProjectNotes {
    pub name: String,
    /// Never empty. New notes go to the first.
    pub places: Vec<ProjectFolder>,
    pub exists: bool,
}

pub fn is_plain_name(name: &str) -> bool {
    !name.is_empty()
        && name.len() <= 200
        && !name.starts_with('.')
        && !name.contains(['/', '\\'])
        && !name.contains(char::is_control)
}

/// Whether a path within a project may travel in a bundle.
pub fn may_travel(path: &str) -> bool {
    let is_private = |folder: &str| PRIVATE_FOLDERS.iter().any(|private| private.eq_ignore_ascii_case(folder));
    is_markdown(path)
        && path.len() <= 1_000
        && path.split('/').all(is_plain_name)
        && !crate::text::note::folder(path).split('/').any(is_private)
        && !path.ends_with(".local.md")
}

fn is_grandma_home(root: &Root) -> bool {
    matches!(root.kind, RootKind::Trunk | RootKind::Configured)
        && (root.dir.join("global").is_dir() || root.dir.join("denylist.txt").is_file())
}

/// Whether a top-level folder of a root would be a project, as the scopes of a grandma home are.
fn has_scope(root: &Root, name: &str) -> bool {
    !NO_PROJECTS.contains(&name.to_lowercase().as_str())
        && (is_grandma_home(root) || root.kind == RootKind::Trunk && root.dir.join(name).join("facts.md").is_file())
}

impl ProjectNotes {
    /// The name of the project whose share would read a note, and the note as a member of it. It need not exist.
    pub fn place_of(store: &Store, id: &NoteId) -> Option<(String, Member)> {
        let root = store.root(&id.root).ok()?;
        let (name, path) = match id.path.split_once('/') {
            _ if root.kind == RootKind::AutoMemory => (root.project.as_deref().unwrap_or(&root.id), id.path.as_str()),
            Some(("projects", rest)) if root.id == store.trunk().id => rest.split_once('/')?,
            scope => scope.filter(|(name, _)| has_scope(root, name))?,
        };
        let is_link = root.dir.join(&id.path).is_symlink();
        Some((name.to_owned(), Member::at(root, id.path.strip_suffix(path)?, path, is_link)))
    }

    /// Takes a project's name, or the id of its Claude Code memory.
    pub fn find(store: &Store, typed: &str) -> Result<Self> {
        let name = typed.trim_end_matches('/');
        let trunk = store.trunk();
        if !is_plain_name(name) {
            let hint = "Give one project's name, as in projects/NAME/.";
            return Err(Error::new(Code::Invalid, format!("`{typed}` cannot be a project"), hint));
        }
        let memories = || store.roots.iter().filter(|root| root.kind == RootKind::AutoMemory && root.is_online());
        let by_id = memories().find(|root| *root.id == *name);
        let project = if by_id.is_some() { None } else { store.projects.named(name)? };
        let id = by_id.and_then(|root| root.project.as_deref()).or(project.map(|project| project.id.as_str()));
        // A folder of the trunk keeps its own spelling.
        let owner = id.and_then(|id| store.projects.with_id(id));
        let is_own = |folder: &str| owner.is_none_or(|owner| owner.owns_folder(folder));
        let has_folder = by_id.is_none() && trunk.dir.join("projects").join(name).is_dir() && is_own(name);
        let name = id.filter(|_| !has_folder).unwrap_or(name);
        let of_project =
            memories().filter(|root| id.is_some() && root.project.as_deref() == id && !root.is_of_other_account);
        let memory = by_id.map_or_else(|| of_project.collect(), |root| vec![root]);
        if memory.len() > 1 {
            let hint = "Name one by its root; `brain roots` says where each is.";
            let error = Error::new(Code::Ambiguous, format!("{name} has several folders of memory"), hint);
            return Err(error.with_choices(memory.iter().map(|root| root.id.to_string()).collect()));
        }
        let place = |root: &Root, prefix: String| ProjectFolder { root: root.id.clone(), prefix };
        let mut places = vec![place(trunk, format!("projects/{name}/"))];
        let others = files::names_in(&trunk.dir.join("projects")).into_iter();
        let others = others.filter(|folder| folder != name && owner.is_some() && is_own(folder));
        places.extend(others.map(|folder| place(trunk, format!("projects/{folder}/"))));
        places.extend(memory.into_iter().map(|root| place(root, String::new())));
        let with_scope = store.roots.iter().filter(|root| has_scope(root, name));
        places.extend(with_scope.map(|root| place(root, format!("{name}/"))));
        let fallback = if has_scope(trunk, name) { place(trunk, format!("{name}/")) } else { places[0].clone() };
        places.retain(|place| store.root(&place.root).is_ok_and(|root| root.dir.join(&place.prefix).is_dir()));
        let exists = !places.is_empty();
        Ok(Self { name: name.to_owned(), exists, places: if exists { places } else { vec![fallback] } })
    }

    /// The names of the projects that can be shared.
    pub fn names(store: &Store) -> Vec<String> {
        let scopes =
            store.roots.iter().filter(|root| is_grandma_home(root)).flat_map(|root| files::names_in(&root.dir));
        let memories =
            store.roots.iter().filter(|root| root.kind == RootKind::AutoMemory).filter_map(|root| root.project.clone());
        let names: BTreeSet<_> =
            files::names_in(&store.trunk().dir.join("projects")).into_iter().chain(memories).chain(scopes).collect();
        names.into_iter().filter(|name| Self::find(store, name).is_ok_and(|project| project.exists)).collect()
    }

    /// Its notes, from their names alone.
    pub fn members(&self, store: &Store) -> Result<Vec<Member>> {
        let mut members = Vec::new();
        let owner = store.projects.open.iter().find(|project| project.owns_folder(&self.name));
        let withheld = owner.map(|owner| Unconfirmed::load(store).withheld_from(owner)).unwrap_or_default();
        for place in &self.places {
            let root = store.root(&place.root)?;
            let mut notes = corpus::walk(root).notes;
            notes.order_by(|a, b| a.path.cmp(&b.path));
            for listed in notes {
                let Some(path) = listed.path.strip_prefix(&place.prefix) else { continue };
                let mut member = Member::at(root, &place.prefix, path, listed.is_link);
                if withheld.contains(&listed.path) {
                    member.barrier = Some("it may be another repository's: see `brain projects`");
                }
                members.push(member);
            }
        }
        Ok(members)
    }

    pub fn holds(&self, id: &NoteId) -> bool {
        self.places.iter().any(|place| place.root == id.root && id.path.starts_with(&place.prefix))
    }
}
