//! Chooses the files that moved text goes to, by the repository's layout and by what its agents can load.

use std::{collections::HashSet, path::Path};

use super::{Origin, links};
use crate::{
    agents::{AGENT_DOCS, AGENTS, Agent, GLOBAL_DOCS, claude, codex, is_agents_file},
    checks::gate::admission::{Admission, admit},
    ops::{inbox::MoveEdit, notes::numbered},
    store::{
        Root, RootKind, Sight, Store,
        past::WorkingCopy,
        reach::pointers::is_record,
        site::{DOCS, is_site},
    },
    sys::error::{Code, Error, Result},
    text::{
        document::frontmatter::quote,
        note::{
            MOVED_FROM, NoteId, NoteType, Source, file_name, folder, is_index,
            links::{clashing_label, without_imports},
            privacy,
            resolve::join,
            slug, stem,
        },
        pattern,
    },
};

/// Text to write at the end of a file, which may be new.
pub struct Addition {
    pub note: NoteId,
    /// What a new file opens with.
    pub head: String,
}

pub struct ScopedHome {
    pub addition: Addition,
    /// Whether every reader finds it without being told.
    pub loads_itself: bool,
    /// Edits that make another agent's file in that folder take it in.
    pub imports: Vec<MoveEdit>,
}

/// Hands out places, each name once, and keeps the files that it read on the way.
pub struct Homes<'a> {
    store: &'a Store,
    taken: HashSet<NoteId>,
    pub bases: Vec<(NoteId, Source)>,
}

impl<'a> Homes<'a> {
    pub fn new(store: &'a Store) -> Self {
        Self { store, taken: HashSet::new(), bases: Vec::new() }
    }

    /// The first free name in a folder that is made from a title, with no secret in it.
    fn free(&mut self, origin: &Origin, root: &Root, dir: &str, title: &str, ending: &str) -> NoteId {
        let heading = origin.masker().strip(title);
        let short = heading.split(['(', '（', '—', ':']).map(slug).find(|name| !name.is_empty());
        let name = short.unwrap_or("details".into());
        let mut agents_files = AGENTS.iter().flat_map(|agent| agent.in_projects.files);
        // On a disk that ignores case, `agents.md` would be loaded as instructions, and `changelog.md` is no reading matter.
        let is_special = ["memory", "index", "readme", "security"].contains(&name.as_str())
            || is_record(&name)
            || agents_files.any(|file| stem(file).eq_ignore_ascii_case(&name));
        let file = format!("{name}{}.md", if is_special { "-notes" } else { "" });
        let wanted = root.note(join(dir, &file).unwrap_or_default());
        let worded =
            ["reference", "details"].map(|word| root.note(join(dir, &format!("{name}-{word}.md")).unwrap_or_default()));
        let mut names = [wanted.clone()]
            .into_iter()
            .chain(worded)
            .chain(numbered(&wanted))
            .map(|note| root.note(format!("{}{ending}", note.path.trim_end_matches(".md"))));
        let is_free = |note: &NoteId| {
            !self.taken.contains(note) && !self.store.file(note).is_ok_and(|file| file.symlink_metadata().is_ok())
        };
        let found = names.find(is_free).unwrap_or_else(|| wanted.clone());
        self.taken.insert(found.clone());
        found
    }

    /// Whether those who have the origin, and only they, would have a file at this place.
    fn suits(&self, origin: &Origin, place: &NoteId) -> bool {
        let Ok(file) = self.store.file(place) else { return false };
        let is_private = origin.is_private();
        match self.store.git_sight(&file) {
            Sight::Tracked | Sight::Untracked => !is_private && !privacy::is_local_name(&place.path),
            Sight::Ignored => is_private,
            // A global file may be a link into a repository of dotfiles, and its folder in none.
            Sight::Outside => is_private || origin.root.kind == RootKind::Global,
            Sight::Unknown => false,
        }
    }

    /// A new file that nothing loads until it is read. Its text may be marked private although its note is not.
    pub fn reference(&mut self, origin: &Origin, title: &str, is_marked: bool) -> Result<Addition> {
        let is_private = is_marked || privacy::is_own_note(&origin.id.path, &origin.note);
        let (store, root, about) = (self.store, origin.root, format!("More on {}", origin.masker().describe(title)));
        if !root.kind.holds_instructions() {
            let note = self.free(origin, root, folder(&origin.id.path), title, ".md");
            return Ok(Addition { head: topic_head(&origin.id, &note, &about, is_private), note });
        }
        let folders =
            if root.kind == RootKind::Global { vec![GLOBAL_DOCS.into()] } else { reference_folders(&root.dir) };
        if let Some(dir) = folders.iter().find(|dir| self.suits(origin, &root.note(format!("{dir}/a.md")))) {
            return Ok(Addition { note: self.free(origin, root, dir, title, ".md"), head: String::new() });
        }
        let is_own_memory = |other: &&Root| {
            other.kind == RootKind::AutoMemory
                && other.project == root.project
                && other.is_of_other_account == root.is_of_other_account
        };
        let memory = store.roots.iter().filter(is_own_memory).find(|memory| self.suits(origin, &memory.note("a.md")));
        let Some(memory) = memory.filter(|_| origin.is_private()) else {
            let hint = "Have git ignore `.claude/docs/` for private files, or see `docs/` for shared ones.";
            return Err(Error::new(Code::Declined, "no folder for its text is as private as it is", hint));
        };
        let note = self.free(origin, memory, "", title, ".md");
        // A share takes the agent's memory, and never an instruction file.
        Ok(Addition { head: topic_head(&origin.id, &note, &about, true), note })
    }

    /// A new skill, if all who read the origin have skills. It goes where most of them look, and a pointer leads the rest.
    pub fn skill(&mut self, origin: &Origin, title: &str, description: &str) -> Option<Addition> {
        const MAX_NAME: usize = 64;
        const MAX_DESCRIPTION: usize = 1_000;
        let readers = origin.readers();
        let folders_of = |agent: &crate::agents::Agent| agent.project_folders(crate::agents::steering::Kind::Skill);
        let has_skills = readers.iter().all(|(agent, _)| folders_of(agent).next().is_some());
        let folders = readers.iter().flat_map(|(agent, _)| folders_of(agent));
        let lookers = |dir: &&str| readers.iter().filter(|(agent, _)| folders_of(agent).any(|it| it == *dir)).count();
        let dir = folders.max_by_key(lookers).filter(|_| has_skills && origin.root.kind == RootKind::Instructions)?;
        let name = slug(&origin.masker().strip(title));
        let is_valid = (1..=MAX_NAME).contains(&name.len()) && name.is_ascii() && description.len() <= MAX_DESCRIPTION;
        let note = origin.root.note(format!("{dir}/{name}/SKILL.md"));
        let is_free = origin.root.dir.join(dir).join(&name).symlink_metadata().is_err();
        let description = serde_json::Value::from(origin.masker().strip(description));
        let head = format!("---\nname: {}\ndescription: {description}\n---\n\n", quote(&name));
        (is_valid && is_free && self.suits(origin, &note) && self.taken.insert(note.clone()))
            .then_some(Addition { note, head })
    }

    /// A new rule that one agent loads for the files that match a pattern. `None` if it has no such rules.
    pub fn rule(&mut self, from: &Origin, root: &Root, agent: &Agent, title: &str, glob: &str) -> Option<Addition> {
        let form = agent.scoped_rules.as_ref()?;
        let dir = match &root.scope {
            crate::store::Scope::Listed { folders, .. } if root.kind == RootKind::Global => {
                folders.first().filter(|first| root.steering_kind(&format!("{first}/a.md")).is_none())?.as_str()
            }
            _ => agent.in_projects.rules.first()?,
        };
        let files = if glob.contains('[') { WorkingCopy::open(&root.dir).files } else { Vec::new() };
        let fields = (form.fields)(&serde_json::Value::from(pattern::escape_real_names(glob, &files)).to_string());
        Some(Addition { note: self.free(from, root, dir, title, form.ending), head: format!("---\n{fields}---\n\n") })
    }

    /// Where text goes that applies to the files of a pattern, for all who read the origin. Some take only `DIR/**`.
    pub fn scoped(&mut self, origin: &Origin, title: &str, pattern: &str) -> Result<ScopedHome> {
        let (root, mut readers) = (origin.root, origin.readers());
        if readers.is_empty() {
            readers.push((&claude::AGENT, file_name(&origin.id.path).to_owned()));
        }
        if let [(only, _)] = readers[..]
            && let Some(addition) = self.rule(origin, root, only, title, pattern)
            && self.suits(origin, &addition.note)
        {
            return Ok(ScopedHome { addition, loads_itself: true, imports: Vec::new() });
        }
        let dir = self.folder_of(root, pattern)?;
        // The file goes by the name that its readers share or, if they share none, by the one that most agents know.
        let common = codex::AGENT.in_projects.files[0];
        let is_shared_name = readers.iter().all(|(_, name)| *name == readers[0].1);
        let name = if is_shared_name && is_agents_file(&readers[0].1) { readers[0].1.as_str() } else { common };
        let note = root.note(format!("{dir}/{name}"));
        if !self.suits(origin, &note) {
            let message = format!("git would not treat {} as it does {}", note.path, origin.id.path);
            return Err(Error::new(Code::Declined, message, "Have it ignore both, or neither."));
        }
        // An agent that comes to the origin by a file of its own gets such a file here too, which imports the new one.
        let mut imports = Vec::new();
        for (_, own) in
            readers.iter().filter(|(agent, own)| own != name && agent.in_projects.files.contains(&own.as_str()))
        {
            let importer = root.note(format!("{dir}/{own}"));
            let is_linked = self.store.file(&importer)?.is_symlink();
            let there = self.store.read(&importer)?.map(Source::new);
            let has_it = there.is_some_and(|there| there.text().contains(&format!("@{name}")));
            if !is_linked && !has_it {
                imports.extend(self.append(&Addition { note: importer, head: String::new() }, &format!("@{name}\n"))?);
            }
        }
        Ok(ScopedHome { addition: Addition { note, head: String::new() }, loads_itself: name != common, imports })
    }

    /// The folder that a pattern takes in whole.
    pub fn folder_of(&self, root: &Root, pattern: &str) -> Result<String> {
        let dir =
            pattern.trim_start_matches("./").trim_end_matches("/**/*").trim_end_matches("/**").trim_end_matches('/');
        let dir = pattern::unescape(dir);
        if dir.contains(['*', '{', '?']) || !root.dir.join(&dir).is_dir() || root.kind == RootKind::Global {
            let message =
                format!("`{pattern}` is no whole folder, and not every agent that reads this has rules for patterns");
            return Err(Error::new(Code::Invalid, message, "Give a folder of the project, such as `web/**`."));
        }
        Ok(dir)
    }

    /// The edits that add whole lines to a file, after a blank one.
    pub fn append(&mut self, addition: &Addition, text: &str) -> Result<Vec<MoveEdit>> {
        let is_link = self.store.file(&addition.note)?.is_symlink();
        let note = if is_link { self.store.write_target(&addition.note)? } else { addition.note.clone() };
        let edit = |at: usize, text: &str| MoveEdit { note: note.clone(), span: at..at, text: text.to_owned() };
        let Some(base) = self.store.read(&note)?.map(Source::new) else {
            // Another move may write here too, and any of them may be skipped.
            let is_shared_file = !self.taken.contains(&note) && !text.starts_with('@');
            let gap = if is_shared_file { "\n" } else { "" };
            return Ok(vec![edit(0, &addition.head), edit(0, &format!("{text}{gap}"))]);
        };
        if admit(&base) != Admission::Admitted || crate::text::document::swallows(base.text()) {
            let message = format!("{} is pinned, or cannot be added to", self.store.label(&note));
            return Err(Error::new(Code::Declined, message, "Choose another place, or see `brain doctor`."));
        }
        let (end, is_open) = (base.text().len(), !base.text().is_empty() && !base.text().ends_with('\n'));
        let gap = if base.text().trim().is_empty() || base.text().ends_with("\n\n") { "" } else { "\n" };
        let edits = vec![edit(end, if is_open { "\n" } else { "" }), edit(end, &format!("{gap}{text}"))];
        self.bases.push((note, base));
        Ok(edits)
    }

    /// As [`Self::append`], for text of the origin, whose links are rewritten and whose lines end as they did there.
    pub fn carry(&mut self, origin: &Origin, addition: &Addition, text: &str) -> Result<Vec<MoveEdit>> {
        let to = self.store.file(&addition.note)?;
        let text = text.replace("\r\n", "\n");
        let text = links::rebased(&text, origin.definitions(), &origin.file, &to, links::Anchors::LeadBack);
        // In memory, `@.env` is a mention. In an instruction file it would be an import.
        let starts_importing =
            !origin.root.kind.holds_instructions() && self.store.root(&addition.note.root)?.kind.holds_instructions();
        let text = if starts_importing { without_imports(&text, |_| false) } else { text };
        let there = self.store.read(&addition.note)?.map(Source::new);
        if let Some(label) = there.and_then(|there| clashing_label(there.text(), &text)) {
            let message = format!("{} defines the link [{label}] otherwise", self.store.label(&addition.note));
            let hint = "Rename that link in one of them, or choose another place.";
            return Err(Error::new(Code::Declined, message, hint));
        }
        let mut edits = self.append(addition, &format!("{}\n", text.trim_end()))?;
        if origin.text().split_inclusive('\n').next().is_some_and(|line| line.ends_with("\r\n")) && !to.exists() {
            for edit in &mut edits {
                edit.text = edit.text.replace('\n', "\r\n");
            }
        }
        Ok(edits)
    }
}

/// In the order of choice.
fn reference_folders(top: &Path) -> Vec<String> {
    let mut folders: Vec<_> =
        AGENT_DOCS.iter().filter(|dir| top.join(dir).is_dir()).map(|dir| (*dir).to_owned()).collect();
    let docs = DOCS.into_iter().find(|docs| top.join(docs).is_dir()).unwrap_or(DOCS[0]);
    folders.extend((!is_site(&top.join(docs))).then(|| format!("{docs}/agents")));
    let hidden = if top.join(".claude").is_dir() { [0, 1] } else { [1, 0] };
    folders.extend(hidden.map(|at| AGENT_DOCS[at].to_owned()));
    folders
}

/// The frontmatter of a note that holds what left another.
pub fn topic_head(from: &NoteId, note: &NoteId, about: &str, is_private: bool) -> String {
    let private = if is_private { "private: true\n" } else { "" };
    let from =
        if is_index(&from.path) { format!("  {MOVED_FROM}: {}\n", file_name(&from.path)) } else { String::new() };
    let (name, kind) = (quote(stem(&note.path)), NoteType::Reference.name());
    format!("---\nname: {name}\ndescription: {}\n{private}metadata:\n  type: {kind}\n{from}---\n\n", quote(about))
}
