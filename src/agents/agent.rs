//! One row of the table of agents, and the types that its functions return.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use super::{
    edits::Transcripts,
    hook::HookProtocol,
    listing::Lister,
    loader::{Loader, StartingPlace},
    settings::Wiring,
    setup::{Connection, Program},
    steering::{Base, Kind, Shelf},
    transcript::lines,
};
use crate::sys::paths::{Paths, real};

/// Fill in what applies, and end with `..Agent::BLANK`.
#[derive(Debug)]
pub struct Agent {
    /// As `--tool` and `--agent` take it.
    pub id: &'static str,
    pub aliases: &'static [&'static str],
    /// As its makers write it.
    pub name: &'static str,
    /// The environment variables that it sets for the commands that it runs.
    pub variables: &'static [&'static str],
    /// The environment variables that move its files.
    pub folder_variables: &'static [&'static str],
    /// What it keeps outside any project.
    pub own_folders: fn(&Paths) -> Vec<OwnFolder>,
    /// What it reads in a project's folders.
    pub in_projects: ProjectFiles,
    /// What it writes when it runs, such as its folder of conversations. Settings and instructions are no records.
    pub records: fn(&Paths) -> Vec<PathBuf>,
    /// What else shows that someone may use it, in a project.
    pub traces_in_project: &'static [&'static str],
    /// It reads the other agents' files too, so a file of its own does not show that it is used with theirs.
    pub reads_others_files: bool,
    /// Its own file in a project, if it follows the `@imports` there.
    pub imports_in: Option<&'static str>,
    /// How to write a rule that it loads only for some files. Without that, it takes a file in their folder.
    pub scoped_rules: Option<ScopedRules>,
    /// The folder of its settings, which a variable may move.
    pub home: fn(&Paths) -> PathBuf,
    /// Where it finds skills, subagents, commands and output styles.
    pub shelves: &'static [Shelf],
    /// The names that the person's settings add to those.
    pub configured_names: fn(&Paths) -> Vec<String>,
    /// The folders that it has worked in, by its own records.
    pub visits: fn(&Paths, &mut VisitCache) -> Vec<Visit>,
    /// Where its private memory of a working folder is. The first is the one that it uses now, and may not exist yet.
    pub memory_of: fn(&Paths, &Path) -> Vec<MemoryFolder>,
    /// Tells the loader what it gets when it starts in a folder.
    pub load: fn(&mut Loader),
    /// Tells the lister what it is told there of skills, subagents, commands and servers.
    pub list: fn(&mut Lister),
    /// Whether it cuts instruction files that are too long, so that doctor should see what it loads.
    pub has_size_limit: bool,
    /// What a person puts in its files to connect it.
    pub setup: Option<fn(&Paths, &Program) -> Connection>,
    /// How it talks to our hooks.
    pub hooks: Option<HookProtocol>,
    /// Where `hooks install` puts them.
    pub wiring: Option<Wiring>,
    /// How to learn which edits it made.
    pub transcripts: Option<Transcripts>,
}

impl Agent {
    pub(super) const BLANK: Self = Self {
        id: "",
        aliases: &[],
        name: "",
        variables: &[],
        folder_variables: &[],
        own_folders: |_| Vec::new(),
        in_projects: ProjectFiles::NONE,
        records: |_| Vec::new(),
        traces_in_project: &[],
        reads_others_files: false,
        imports_in: None,
        scoped_rules: None,
        home: |_| PathBuf::new(),
        shelves: &[],
        configured_names: |_| Vec::new(),
        visits: |_, _| Vec::new(),
        memory_of: |_, _| Vec::new(),
        load: |_| {},
        list: |_| {},
        has_size_limit: false,
        setup: None,
        hooks: None,
        wiring: None,
        transcripts: None,
    };

    /// The paths as it would see them under each of its other accounts that is watched.
    pub fn other_accounts(&self, paths: &Paths) -> Vec<Paths> {
        let own = paths.accounts.iter().filter(|account| self.folder_variables.contains(&account.variable.as_str()));
        let is_other = |theirs: &Paths| real(&(self.home)(theirs)) != real(&(self.home)(paths));
        own.map(|account| paths.under_account(account)).filter(is_other).collect()
    }

    /// The folders of a project in which it finds one kind.
    pub fn project_folders(&self, kind: Kind) -> impl Iterator<Item = &'static str> + use<> {
        let shelves = self.shelves.iter().filter(move |shelf| shelf.kind == kind && shelf.base == Base::Project);
        shelves.map(|shelf| shelf.folder)
    }

    /// Whether its own records show that it has run on this machine. What a person is told goes by this.
    pub fn is_in_use(&self, paths: &Paths) -> bool {
        (self.records)(paths).iter().any(|record| record.exists())
    }

    /// Whether it is set up on this machine, or the project has a file that is there for it, which a teammate may use.
    /// Our own writes are guarded for all of these.
    pub fn may_work_in(&self, place: &StartingPlace) -> bool {
        let own_folders = (self.own_folders)(place.paths).into_iter().map(|folder| folder.dir);
        let mut on_machine = own_folders.chain((self.records)(place.paths));
        let ProjectFiles { files, rules, .. } = self.in_projects;
        let is_drafted = |path: &Path| {
            place.drafts.range(path.to_owned()..).next().is_some_and(|(draft, _)| draft.starts_with(path))
        };
        let is_link_to_draft = |path: &Path| path.is_symlink() && is_drafted(&real(path));
        let names = || files.iter().chain(rules).chain(self.traces_in_project);
        let folders = [&place.checkout.top].into_iter().chain(&place.folders_below);
        let mut in_project = folders.flat_map(|dir| names().map(|name| dir.join(name)));
        place.only_within.is_none() && on_machine.any(|path| path.exists())
            || in_project
                .any(|path| !self.reads_others_files && path.exists() || is_drafted(&path) || is_link_to_draft(&path))
    }
}

/// Paths within a folder of a project, whether or not they exist.
#[derive(Debug)]
pub struct ProjectFiles {
    pub files: &'static [&'static str],
    /// Folders whose every note is an instruction.
    pub rules: &'static [&'static str],
    /// Folders of notes at the top of a repository, each with the ending of its root's id.
    pub memory: &'static [(&'static str, &'static str)],
}

#[derive(Debug)]
pub struct ScopedRules {
    pub ending: &'static str,
    /// The frontmatter's fields for a pattern, which is given in JSON's quotes.
    pub fields: fn(&str) -> String,
}

impl ProjectFiles {
    pub(super) const NONE: Self = Self { files: &[], rules: &[], memory: &[] };
}

#[derive(Debug)]
pub struct OwnFolder {
    /// The id that its root would like.
    pub id: &'static str,
    pub dir: PathBuf,
    pub content: OwnContent,
    pub read_only: Option<ReadOnly>,
}

#[derive(Debug)]
pub enum OwnContent {
    /// Instructions for every project: these files, and the notes in these folders.
    Instructions { files: Vec<String>, rules: &'static [&'static str] },
    /// Notes that the agent writes, and loads in every project.
    SharedMemory,
    /// Notes that it writes about any project, which other agents therefore may not see.
    PrivateMemory,
}

impl OwnFolder {
    pub(super) fn instructions(id: &'static str, dir: PathBuf, files: &[&str], rules: &'static [&'static str]) -> Self {
        let files = files.iter().map(|file| (*file).to_owned()).collect();
        Self { id, dir, content: OwnContent::Instructions { files, rules }, read_only: None }
    }
}

/// Why `brain` does not write in a folder.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ReadOnly {
    pub reason: &'static str,
    /// What to do instead.
    pub hint: &'static str,
    /// A folder within it that may be written all the same.
    pub except: Option<&'static str>,
}

#[derive(Debug)]
pub struct MemoryFolder {
    pub dir: PathBuf,
    /// The project's own settings file, if that is what named the folder.
    pub named_in: Option<PathBuf>,
}

/// Of an agent that keeps one record for each conversation, this many of the newest are read.
pub(super) const MAX_RECORDS: usize = 500;

/// A folder that an agent's own records say that it has worked in.
#[derive(Debug, Clone)]
pub struct Visit {
    /// It may be gone.
    pub folder: PathBuf,
    /// The agent's private memory of it, which may not exist.
    pub memory: Option<PathBuf>,
}

impl From<PathBuf> for Visit {
    fn from(folder: PathBuf) -> Self {
        Self { folder, memory: None }
    }
}

/// What each record was found to say, since reading them all would slow every command.
#[derive(Default)]
pub struct VisitCache {
    /// What the last run found.
    pub stored: BTreeMap<PathBuf, Vec<PathBuf>>,
    /// What this run has asked for, which is to be stored in its place.
    pub used: BTreeMap<PathBuf, Vec<PathBuf>>,
}

impl VisitCache {
    /// The folders that a record names. One that names none is read again the next time.
    pub(super) fn folders(&mut self, record: &Path, read: impl FnOnce() -> Vec<PathBuf>) -> Vec<PathBuf> {
        let folders = self.stored.get(record).cloned().unwrap_or_else(read);
        if !folders.is_empty() {
            self.used.insert(record.to_owned(), folders.clone());
        }
        folders
    }

    /// A visit to each folder that `read` finds in one of the records.
    pub(super) fn visits(&mut self, records: Vec<PathBuf>, read: fn(&Path) -> Vec<PathBuf>) -> Vec<Visit> {
        records.into_iter().flat_map(|record| self.folders(&record, || read(&record))).map(Visit::from).collect()
    }
}

/// The first absolute path that a line of a JSON transcript has at this pointer, such as `/cwd`.
pub(super) fn first_folder_in(transcript: &Path, pointer: &str) -> Option<PathBuf> {
    let folder_in = |line: Vec<u8>| Some(PathBuf::from(lines::parse(&line)?.pointer(pointer)?.as_str()?));
    lines::at_head(transcript).find_map(folder_in).filter(|folder| folder.is_absolute())
}
