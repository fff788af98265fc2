//! Agents' own memory that travels with the trunk: which there is, and which folder of this machine each belongs to.
//!
//! The trunk holds a *copy* of each carried folder, under `config/`, where no version of `brain` takes it for notes.
//! Git merges the copies between machines, and a sync keeps each in step with its folder here.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    time::SystemTime,
};

use ignore::gitignore::Gitignore;
use serde::{Deserialize, Serialize};

use crate::{
    agents::{
        self, claude,
        steering::{self, SHARED_FOLDER, SKILL_FILE},
    },
    store::{Fingerprint, Likeness, Project, Root, RootKind, Store, corpus},
    sys::{
        checkout::Checkout,
        error::{IoContext, Result},
        files,
        hash::Hash,
        paths::real,
        state::{Kind, StateFile, Stored},
    },
    text::note::{NoteId, file_name, folder, is_markdown_or_rule, slug},
};

pub const COPIES: &str = "config/agent-memory";
const ABOUT: &str = "about.json";

/// By trunk.
pub const CARRIED: Stored<Carried> = Stored::new(Kind::CarriedMemory);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Carried {
    /// By the folder on this machine.
    pub ties: BTreeMap<PathBuf, Tie>,
    /// The memory that the person took out of the sync here, wherever its checkout moves to.
    pub stopped: Vec<Owner>,
}

/// One folder's tie to a copy.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Tie {
    /// Whose memory the folder was when it was tied. Another repository may be cloned to the same place later.
    pub owner: Owner,
    /// The name of the copy's folder. It is empty until a sync has seen which copies there are.
    pub copy: String,
    /// For each note, the git blob that folder and copy last both held.
    pub agreed: BTreeMap<String, String>,
    /// When the folder that agreed was made, if the file system tells.
    pub made: Option<SystemTime>,
    /// Skills, subagents, commands and output styles travel too. A tie that was agreed to without them leaves them here.
    #[serde(default)]
    pub with_steering: bool,
}

impl Carried {
    pub fn file(store: &Store) -> StateFile<'_, Self> {
        CARRIED.named(&store.paths, &store.trunk().id)
    }

    pub fn load(store: &Store) -> Result<Self> {
        Ok(Self::file(store).load()?.unwrap_or_default())
    }

    pub fn is_stopped(&self, memory: &OwnMemory) -> bool {
        self.stopped.iter().any(|stopped| memory.was(stopped))
    }

    /// The root of another account of the same agent that is synced. One account's memory must not merge with another's.
    pub fn rival_of<'a>(&self, store: &'a Store, root: &Root) -> Option<&'a Root> {
        let is_rival =
            |other: &&Root| other.agent == root.agent && other.is_of_other_account != root.is_of_other_account;
        store.roots.iter().filter(is_rival).find(|other| self.ties.contains_key(&other.dir))
    }

    /// The folder's tie, if it is still that of the same repository.
    pub fn tie_of(&self, memory: &OwnMemory) -> Option<&Tie> {
        self.ties.get(&memory.dir).filter(|tie| memory.was(&tie.owner))
    }
}

/// Whose memory a copy is. No path is in it, since paths differ between machines.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Owner {
    pub agent: String,
    /// `None` for the agent's global instructions.
    pub project: Option<String>,
    #[serde(flatten)]
    pub repository: Fingerprint,
}

/// A folder of this machine that can be carried.
pub struct OwnMemory {
    pub dir: PathBuf,
    pub owner: Owner,
    project: Option<Project>,
}

impl OwnMemory {
    /// `None` if the root is not one that can be carried.
    pub fn of(store: &Store, root: &Root) -> Option<Self> {
        Self::even_if_stranded(store, root).filter(Self::has_checkout)
    }

    fn has_checkout(&self) -> bool {
        self.project.as_ref().is_none_or(|project| !project.is_gone)
    }

    /// As [`Self::of`], also for a folder that was carried until its checkout moved.
    pub(super) fn even_if_stranded(store: &Store, root: &Root) -> Option<Self> {
        let shared = (root.kind == RootKind::Global).then_some(SHARED_FOLDER);
        let agent = root.agent.or(shared).filter(|_| root.read_only.is_none())?;
        if root.kind == RootKind::Global {
            let owner = Owner { agent: agent.to_owned(), ..Owner::default() };
            return Some(Self { dir: root.dir.clone(), owner, project: None });
        }
        let id = root.project.as_deref().filter(|_| root.kind == RootKind::AutoMemory)?;
        Self::of_project(agent, store.projects.with_id(id)?, root.dir.clone())
    }

    /// Claude Code's memory of a project, which need not exist yet.
    pub fn of_claude(store: &Store, project: &Project) -> Option<Self> {
        let folder = (claude::AGENT.memory_of)(&store.paths, &project.path).into_iter().next()?;
        Self::of_project(claude::AGENT.id, project, real(&folder.dir)).filter(Self::has_checkout)
    }

    fn of_project(agent: &str, project: &Project, dir: PathBuf) -> Option<Self> {
        // Memory that is kept in the checkout travels with that.
        let project = (!dir.starts_with(&project.path)).then(|| project.recognised())?;
        let repository = Some(project.repository.portable()).filter(Fingerprint::has_evidence)?;
        let owner = Owner { agent: agent.to_owned(), project: Some(project.name.clone()), repository };
        Some(Self { dir, owner, project: Some(project) })
    }

    pub fn likeness(&self, other: &Owner) -> Likeness {
        match (&self.project, &other.project) {
            _ if self.owner.agent != other.agent => Likeness::Different,
            (None, None) => Likeness::Same,
            (Some(project), Some(_)) => project.likeness(&other.repository),
            _ => Likeness::Different,
        }
    }

    pub fn is(&self, other: &Owner) -> bool {
        self.likeness(other) == Likeness::Same
    }

    /// Whether the person said that its project is that repository.
    pub fn is_said_to_be(&self, other: &Owner) -> bool {
        self.is(other) && self.project.as_ref().is_some_and(|project| project.is_said_to_be(&other.repository))
    }

    /// Whether what this machine recorded under an owner is about this memory, although its remote may have changed.
    pub fn was(&self, recorded: &Owner) -> bool {
        let then = &recorded.repository;
        let is_its = |project: &Project| {
            let has_only_a_commit = then.remote.is_none() && then.clone.is_none();
            project.is_or_was(then) || has_only_a_commit && project.repository.has_first_commit_of(then)
        };
        self.is(recorded) || self.owner.agent == recorded.agent && self.project.as_ref().is_some_and(is_its)
    }
}

impl Owner {
    /// The same on two machines that each start to carry one repository, unless another copy has that name.
    pub fn copy_name(&self, copies: &BTreeMap<String, Self>) -> String {
        let Fingerprint { first_commit, clone, .. } = &self.repository;
        let of_clone = || Some(format!("{} {}", first_commit.as_ref()?, clone.unwrap_or_default()));
        let ending =
            self.repository.address().or_else(of_clone).map_or("global".into(), |name| Hash::of(name).short(12));
        let name = format!("{}-{ending}", slug(&self.agent));
        let mut names = [name.clone()].into_iter().chain((2..).map(|number| format!("{name}-{number}")));
        names.find(|name| !copies.contains_key(name)).unwrap_or_default()
    }

    pub fn describe(&self) -> String {
        let agent = agents::named(&self.agent).map_or(self.agent.as_str(), |agent| agent.name);
        match &self.project {
            Some(project) => format!("{agent}'s memory of {}", crate::sys::display::one_line(project)),
            None if agent == SHARED_FOLDER => format!("the folder ~/{agent}"),
            None => format!("{agent}'s global instructions"),
        }
    }
}

/// What programs make in a skill's folder, and would make anew on another machine.
const GENERATED: [&str; 3] = ["__pycache__", "node_modules", "venv"];
/// It travels, so that what it names stays on the other machines too.
const IGNORE_FILE: &str = ".gitignore";
/// A script often keeps its login beside itself, bare or in a binary form that the secret scanner cannot know.
const LOGIN_NAMES: [&str; 7] = ["auth", "cookie", "cookies", "credentials", "password", "secrets", "token"];
const DATA_ENDINGS: [&str; 6] = ["", "json", "pickle", "txt", "yaml", "yml"];
const KEY_ENDINGS: [&str; 5] = ["env", "key", "p12", "pem", "pfx"];

/// Whether it is a skill, subagent or command, or lies in a skill's folder.
pub fn is_steering(root: &Root, path: &str) -> bool {
    root.steering_kind(path).is_some()
        || root.steering_kind(&format!("{path}/{SKILL_FILE}")) == Some(steering::Kind::Skill)
}

fn is_plain(name: &str) -> bool {
    name == IGNORE_FILE || !name.starts_with('.') && !GENERATED.contains(&name)
}

fn is_named_as_a_login(path: &str) -> bool {
    let name = file_name(path).to_lowercase();
    let (stem, ending) = name.rsplit_once('.').unwrap_or((&name, ""));
    KEY_ENDINGS.contains(&ending) || LOGIN_NAMES.contains(&stem) && DATA_ENDINGS.contains(&ending)
}

/// Whether a `.gitignore` within the skill names a file.
fn is_ignored_by_skill(root: &Root, path: &str) -> bool {
    path.match_indices('/').skip(1).any(|(end, _)| {
        let (rules, _) = Gitignore::new(root.dir.join(&path[..end]).join(IGNORE_FILE));
        rules.matched_path_or_any_parents(&path[end + 1..], false).is_ignore()
    })
}

/// Whether a file that is no note goes along with the skill in whose folder it lies, as a script does. It need not exist.
pub fn goes_with_skill(root: &Root, path: &str) -> bool {
    let is_ordinary = |found: std::fs::Metadata| found.is_file() && found.len() <= files::MAX_NOTE;
    // A note in its place says whether the folders above it are open to us.
    let beside = format!("{path}.md");
    root.steering_kind(&beside) == Some(steering::Kind::Skill)
        && path.matches('/').count() > 1
        && path.split('/').all(is_plain)
        && !is_named_as_a_login(path)
        && root.dir.join(path).symlink_metadata().ok().is_none_or(is_ordinary)
        && corpus::exclusion(root, &beside).is_none()
        && !corpus::is_ignored(root, path)
        && !is_ignored_by_skill(root, path)
}

/// The paths of a root's notes, and of the other files that go with its skills.
pub fn files_of(root: &Root) -> BTreeSet<String> {
    let mut paths: BTreeSet<_> = corpus::walk(root).notes.into_iter().map(|note| note.path).collect();
    let is_skill = |path: &&String| {
        file_name(path) == SKILL_FILE
            && path.matches('/').count() > 1
            && is_steering(root, path)
            && !is_linked_in(root, path)
    };
    for skill in Vec::from_iter(paths.iter().filter(is_skill).map(|path| root.dir.join(folder(path)))) {
        let mut walk = ignore::WalkBuilder::new(skill);
        walk.hidden(false).parents(false).git_global(false).require_git(false);
        walk.filter_entry(|entry| entry.file_name().to_str().is_some_and(is_plain));
        let path_of = |entry: ignore::DirEntry| Some(entry.path().strip_prefix(&root.dir).ok()?.to_str()?.to_owned());
        let found = walk.build().flatten().filter_map(path_of);
        paths.extend(found.filter(|path| !is_markdown_or_rule(path) && goes_with_skill(root, path)));
    }
    paths
}

/// Whether a link keeps a note out of the sync: one that leads nowhere just now, or one that brings a skill, or the like,
/// from a repository or from a folder that is not its own.
pub fn is_linked_in(root: &Root, path: &str) -> bool {
    let file = root.dir.join(path);
    let mut on_the_way = file.ancestors().take_while(|step| *step != root.dir);
    if on_the_way.any(|step| step.is_symlink() && !step.exists()) {
        return true;
    }
    if !is_steering(root, path) {
        return false;
    }
    let target = real(&file);
    let folder = |depth| real(&root.dir.join(PathBuf::from_iter(Path::new(path).iter().take(depth))));
    let is_in_skill = |skill: PathBuf| target.starts_with(&skill) && skill.join(SKILL_FILE).is_file();
    let is_in_place = target.starts_with(folder(1)) || is_in_skill(folder(2));
    let is_elsewhere = |checkout: Checkout| checkout.git_dir.is_some() && !root.dir.starts_with(checkout.top);
    !is_in_place
        || target.parent().is_some_and(|dir| !dir.starts_with(&root.dir) && is_elsewhere(Checkout::around(dir)))
}

pub fn about_file(store: &Store, copy: &str) -> NoteId {
    store.trunk().note(format!("{COPIES}/{copy}/{ABOUT}"))
}

pub fn is_copy(path_in_trunk: &str) -> bool {
    Path::new(path_in_trunk).starts_with(COPIES)
}

pub fn is_about_file(path_in_trunk: &str) -> bool {
    let within = Path::new(path_in_trunk).strip_prefix(COPIES);
    within.is_ok_and(|within| within.iter().skip(1).eq([ABOUT]))
}

/// Whether it lies beside a copy's notes, and so is none of the person's files.
pub fn is_about_a_copy(path_in_trunk: &str) -> bool {
    Path::new(path_in_trunk).strip_prefix(COPIES).is_ok_and(|within| within.iter().count() == 2)
}

/// The start of the paths of a copy's notes in the trunk.
pub fn notes_folder(copy: &str) -> String {
    format!("{COPIES}/{copy}/notes/")
}

/// The copies that the trunk holds, by name.
pub fn copies(store: &Store) -> BTreeMap<String, Owner> {
    let read = |name: String| {
        let bytes = store.read(&about_file(store, &name)).ok()??;
        Some((name, serde_json::from_slice(&bytes).ok()?))
    };
    files::names_in(&store.trunk().dir.join(COPIES)).into_iter().filter_map(read).collect()
}

/// Where the trunk holds these notes, for those that are carried.
pub fn copies_of(store: &Store, notes: &BTreeSet<NoteId>) -> Vec<NoteId> {
    let carried = Carried::file(store).peek().unwrap_or_default();
    let copy_of = |note: &NoteId| {
        let tie = carried.ties.get(&store.root(&note.root).ok()?.dir)?;
        Some(store.trunk().note(notes_folder(&tie.copy) + &note.path))
    };
    notes.iter().filter_map(copy_of).collect()
}

/// The file of which a path in the trunk is the copy.
pub fn original(store: &Store, path: &str) -> Option<NoteId> {
    let original = |(dir, tie): (PathBuf, Tie)| {
        let within = path.strip_prefix(&notes_folder(&tie.copy))?;
        let as_script = || Some(store.roots.iter().find(|root| root.dir == dir)?.note(within));
        store.note_at(&dir.join(within)).or_else(as_script)
    };
    let carried = is_copy(path).then(|| Carried::file(store).peek().unwrap_or_default())?;
    carried.ties.into_iter().find_map(original)
}

/// A path in the trunk as it is named to a person: a copy by the note that it is a copy of.
pub fn label(store: &Store, path: &str) -> String {
    store.label(&original(store, path).unwrap_or_else(|| store.trunk().note(path)))
}

/// Makes the memory folder of each checkout here that has a copy and no folder yet.
pub fn make_missing_folders(store: &Store) -> Result<()> {
    let (copies, carried) = (copies(store), Carried::load(store)?);
    if copies.is_empty() || !store.discovers {
        return Ok(());
    }
    // A folder that a setting names may be on a disk that is not there just now.
    let usual = real(&claude::folders::projects(&store.paths));
    let projects = store.projects.open.iter().chain([&store.projects.working]);
    for memory in projects.filter_map(|project| OwnMemory::of_claude(store, project)) {
        let is_missing = memory.dir.starts_with(&usual) && memory.dir.symlink_metadata().is_err();
        if is_missing && !carried.is_stopped(&memory) && copies.values().any(|owner| memory.is(owner)) {
            files::create_private_dir(&memory.dir).during("create", &memory.dir)?;
        }
    }
    Ok(())
}

/// The paths of the files in a folder of the trunk, from there.
pub fn notes_in(store: &Store, folder: &str) -> Vec<String> {
    let dir = store.trunk().dir.join(folder);
    let entries = ignore::WalkBuilder::new(&dir).standard_filters(false).build().flatten();
    let files = entries.filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
    files.filter_map(|entry| Some(entry.path().strip_prefix(&dir).ok()?.to_str()?.to_owned())).collect()
}
