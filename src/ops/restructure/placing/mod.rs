//! What `wash slim`, `extract` and `promote` share: where moved text goes, and how it is written there.
//!
//! An [`Origin`] is the file that text leaves. `homes` finds the place for it, and `links` keeps its links working.

pub mod cut;
mod homes;
pub mod links;

use std::path::PathBuf;

pub use self::homes::{Addition, Homes};
use crate::{
    agents::{self, AGENTS, Agent, SCOPE_KEYS, StartingPlace, Wanted, When},
    store::{Root, Sight, Store},
    sys::{
        error::{Code, Error, Result},
        paths::real,
    },
    text::{
        document::markdown,
        note::{Note, NoteId, file_name, folder, privacy, stem},
    },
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
            || privacy::is_local_name(&self.id.path);
        if is_general || !self.root.kind.holds_instructions() { title.to_owned() } else { format!("{subject} {title}") }
    }

    /// Whether the people who clone the repository lack it, or should.
    pub fn is_private(&self, store: &Store) -> bool {
        !is_seen_by_git(store, &self.id) || privacy::is_private_note(&self.note)
    }

    /// The agents in use that load it, each with the name of the file by which it comes to them.
    pub fn readers(&self, store: &Store) -> Vec<(&'static Agent, String)> {
        let folder = self.root.applies_in.as_ref().unwrap_or(&store.paths.home);
        let place = store.starting_place(if store.discovers { folder } else { &self.root.dir }, Wanted::Instructions);
        let drafts = [(real(&self.file), Some(self.text()))].into();
        let place = StartingPlace { drafts: &drafts, ..place };
        let entry = |agent: &'static Agent| {
            let files = agents::context(agent, &place, Wanted::Instructions).files;
            let at = files.iter().position(|file| drafts.contains_key(&file.real) && file.when != When::Never)?;
            let importer = files[..=at].iter().rfind(|file| file.depth == 0)?;
            Some((agent, importer.file.file_name()?.to_str()?.to_owned()))
        };
        AGENTS.iter().copied().filter(|agent| agent.is_in_use(&place)).filter_map(entry).collect()
    }

    /// Half of an unfinished merge must not move away from the other half.
    pub fn require_merged(&self, store: &Store) -> Result<()> {
        if markdown::conflicts(self.text()).is_empty() {
            return Ok(());
        }
        let message = format!("{} holds an unfinished merge", store.label(&self.id));
        Err(Error::new(Code::Declined, message, "Settle the conflict in it first."))
    }
}

/// Whether git is known to track a file, or to be about to. What is named as local is the person's own.
fn is_seen_by_git(store: &Store, note: &NoteId) -> bool {
    match store.file(note).map(|file| store.git_sight(&file)) {
        Ok(Sight::Tracked) => true,
        Ok(Sight::Untracked) => !privacy::is_local_name(&note.path),
        _ => false,
    }
}

/// Whether a file is, or would be, in a project's repository for git to see.
pub fn is_shared(store: &Store, note: &NoteId) -> bool {
    let (Ok(root), Ok(file)) = (store.root(&note.root), store.file(note)) else { return false };
    let is_in_project = match &root.applies_in {
        Some(top) => file.starts_with(top),
        None => store.projects.around(&file).is_some_and(|project| !store.paths.home.starts_with(&project.path)),
    };
    is_in_project && is_seen_by_git(store, note)
}
