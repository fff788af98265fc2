//! What `wash slim`, `extract` and `promote` share: where moved text goes, and how it is written there.
//!
//! An [`Origin`] is the file that text leaves. [`cut`] takes the text out, `homes` finds the place for it, and `links`
//! keeps its links working.

pub mod cut;
mod homes;
pub mod links;

use std::{cell::OnceCell, collections::HashSet, ops::Range, path::PathBuf};

pub use self::homes::{Addition, Homes, topic_head};
use crate::{
    agents::{self, AGENTS, Agent, SCOPE_KEYS, StartingPlace, Wanted, When},
    checks::secrets::Masker,
    ops::inbox::MoveEdit,
    store::{Root, RootKind, Sight, Store},
    sys::{
        error::{Code, Error, Result},
        paths::real,
    },
    text::{
        document::markdown,
        note::{self, Note, NoteId, file_name, folder, is_index, links::encode_path, privacy, stem},
    },
};

pub struct Origin<'a> {
    store: &'a Store,
    pub id: NoteId,
    pub note: Note,
    pub root: &'a Root,
    pub file: PathBuf,
    // Slim asks for these at every move, and each reads the whole text.
    masker: OnceCell<Masker>,
    anchors: OnceCell<HashSet<String>>,
    definitions: OnceCell<String>,
}

impl<'a> Origin<'a> {
    pub fn open(store: &'a Store, id: &NoteId) -> Result<Self> {
        let id = store.write_target(id)?;
        let (note, root, file) = (store.open_note(&id)?, store.root(&id.root)?, store.file(&id)?);
        let (masker, anchors, definitions) = Default::default();
        Ok(Self { store, id, note, root, file, masker, anchors, definitions })
    }

    pub fn text(&self) -> &str {
        self.note.text()
    }

    /// It knows the secrets in the text.
    pub fn masker(&self) -> &Masker {
        self.masker.get_or_init(|| Masker::knowing(self.text()))
    }

    /// Whether a link in the text leads to this heading of its own.
    pub fn links_to_heading(&self, title: &str) -> bool {
        let anchors =
            self.anchors.get_or_init(|| note::links::anchors(self.text()).into_iter().map(|(_, name)| name).collect());
        let kept = title.to_lowercase().replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), "");
        anchors.contains(&kept.replace(' ', "-"))
    }

    /// What its reference links and footnotes are defined as.
    pub fn definitions(&self) -> &str {
        self.definitions.get_or_init(|| note::links::definitions_in(self.text()))
    }

    /// The files that it loads for, if it is a rule for only some.
    pub fn patterns(&self) -> Vec<&str> {
        let all = SCOPE_KEYS.iter().flat_map(|key| self.note.frontmatter.list(key));
        all.filter(|pattern| !pattern.is_empty()).collect()
    }

    /// A section's title, after what its file is about: "Responsibilities" in `parser/FEATURE.md` says little alone.
    pub fn qualified(&self, title: &str) -> String {
        let (name, dir) = (stem(&self.id.path), file_name(folder(&self.id.path)));
        let subject = if name.contains(char::is_lowercase) { name } else { dir };
        let is_general = subject.is_empty()
            || title.to_lowercase().contains(&subject.to_lowercase())
            || subject.starts_with('.')
            || subject.starts_with("copilot")
            || privacy::is_local_name(&self.id.path);
        if is_general || !self.root.kind.holds_instructions() { title.to_owned() } else { format!("{subject} {title}") }
    }

    /// Whether the people who clone the repository lack it, or should.
    pub fn is_private(&self) -> bool {
        !is_seen_by_git(self.store, &self.id) || privacy::is_private_note(&self.note)
    }

    /// The agents in use that load it, each with the name of the file by which it comes to them.
    pub fn readers(&self) -> Vec<(&'static Agent, String)> {
        let store = self.store;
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
        AGENTS.iter().copied().filter(|agent| agent.may_work_in(&place)).filter_map(entry).collect()
    }

    pub fn edit(&self, span: Range<usize>, text: impl Into<String>) -> MoveEdit {
        MoveEdit { note: self.id.clone(), span, text: text.into() }
    }

    /// The line that stays in the place of a section, and tells an agent to read its new file.
    /// `task` follows "Before you".
    pub fn pointer_to(&self, home: &NoteId, task: &str, topics: Option<&str>) -> Result<String> {
        let task = self.masker().strip(task);
        let topics = topics.map(|topics| format!(" ({})", self.masker().strip(topics))).unwrap_or_default();
        if is_index(&self.id.path) && home.root == self.id.root {
            return self.index_line(home, &format!("read before you {task}{topics}"));
        }
        Ok(format!("Before you {task}, read {}{topics}.", self.link_to(home)))
    }

    /// Its line for a note, if it is an index.
    pub fn index_line(&self, to: &NoteId, hook: &str) -> Result<String> {
        Ok(note::links::pointer(stem(&to.path), &links::way(&self.file, &self.store.file(to)?), hook))
    }

    /// A link in it to another note. An agent is not told where its global file is, so that gives the whole path.
    pub fn link_to(&self, to: &NoteId) -> String {
        let file = self.store.file(to).unwrap_or_default();
        if self.root.kind == RootKind::Global || self.id.root != to.root {
            return format!("`{}`", self.store.paths.tilde(&file));
        }
        format!("[{}]({})", file_name(&to.path).replace(['[', ']'], ""), encode_path(&links::way(&self.file, &file)))
    }

    /// Half of an unfinished merge must not move away from the other half.
    pub fn require_merged(&self) -> Result<()> {
        if markdown::conflicts(self.text()).is_empty() {
            return Ok(());
        }
        let message = format!("{} holds an unfinished merge", self.store.label(&self.id));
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
