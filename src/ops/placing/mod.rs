//! What `wash slim`, `extract` and `promote` share: where moved text goes, and how it is written there.
//!
//! An [`Origin`] is the file that text leaves. `homes` finds the place for it, and `links` keeps its links working.

mod homes;
pub mod links;

use std::path::PathBuf;

pub use self::homes::{Addition, Homes};
use crate::{
    agents::{AGENTS, Agent, SCOPE_KEYS},
    store::{Root, RootKind, Store},
    sys::error::Result,
    text::note::{Note, NoteId, file_name, folder, privacy, stem},
};

pub struct Origin<'a> {
    pub id: NoteId,
    pub note: Note,
    pub root: &'a Root,
    pub file: PathBuf,
}

impl<'a> Origin<'a> {
    pub fn open(store: &'a Store, id: &NoteId) -> Result<Self> {
        let id = store.write_target(id)?;
        Ok(Self { note: store.open_note(&id)?, root: store.root(&id.root)?, file: store.file(&id)?, id })
    }

    pub fn text(&self) -> &str {
        self.note.text()
    }

    /// The files that it loads for, if it is a rule for only some.
    pub fn patterns(&self) -> Vec<&str> {
        SCOPE_KEYS
            .iter()
            .flat_map(|key| self.note.frontmatter.list(key))
            .filter(|pattern| !pattern.is_empty())
            .collect()
    }

    /// A section's title, after what its file is about: "Responsibilities" in `parser/FEATURE.md` says little alone.
    pub fn qualified(&self, title: &str) -> String {
        let (name, dir) = (stem(&self.id.path), file_name(folder(&self.id.path)));
        let subject = if name.contains(char::is_lowercase) { name } else { dir };
        let is_general = subject.is_empty()
            || subject.starts_with('.')
            || subject.starts_with("copilot")
            || name.ends_with(".local");
        if is_general || !self.root.kind.holds_instructions() { title.to_owned() } else { format!("{subject} {title}") }
    }

    /// Whether the people who clone the repository lack it, or should.
    pub fn is_private(&self, store: &Store) -> bool {
        !is_shared(store, &self.id) || privacy::is_private_note(&self.note)
    }

    /// The agents that it is written for, under any of its names.
    pub fn readers(&self, store: &Store) -> Vec<&'static Agent> {
        if self.root.kind != RootKind::Instructions {
            return AGENTS.iter().copied().filter(|agent| self.root.agent == Some(agent.id)).collect();
        }
        let leads_here = |name: &&str| {
            let file = self.root.dir.join(name);
            let imports_it = || {
                let importer = store.note_at(&file).and_then(|id| store.open_note(&id).ok());
                let links = importer.map(|note| note.links(self.root.imports())).unwrap_or_default();
                links.iter().any(|link| {
                    link.kind == crate::text::note::LinkKind::Import
                        && crate::sys::paths::real(&file.with_file_name(&link.target)) == self.file
                })
            };
            crate::sys::paths::real(&file) == self.file || imports_it()
        };
        let reads_it = |agent: &&Agent| {
            agent.in_projects.files.iter().any(|name| file_name(&self.id.path) == *name || leads_here(name))
                || agent.in_projects.rules.iter().any(|folder| self.id.path.contains(folder))
        };
        AGENTS.iter().copied().filter(reads_it).collect()
    }
}

/// Whether a file is, or would be, in a project's repository for git to see.
pub fn is_shared(store: &Store, note: &NoteId) -> bool {
    let (Ok(root), Ok(file)) = (store.root(&note.root), store.file(note)) else { return false };
    let is_in_project = match &root.applies_in {
        Some(top) => file.starts_with(top),
        None => store.projects.around(&file).is_some_and(|project| !store.paths.home.starts_with(&project.path)),
    };
    is_in_project && !note.path.contains(".local.") && !store.git_ignores(&file)
}
