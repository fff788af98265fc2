//! What an agent is told at the start besides its instructions: a line for each skill, subagent and command, its output
//! style, and its MCP servers.
//!
//! An agent's `list` function fills a [`Lister`]. `library` finds the files, `header` reads them, and `servers` reads
//! the settings that name servers and hooks. None of this is among the files of `agents::context`, which hold rules.

mod header;
mod library;
mod servers;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};
use serde_json::Value;

pub use self::{
    header::{Form, Header},
    library::{Entry, Library},
    servers::{NamedHook, Server},
};
use super::{
    context::{ContextFile, Evidence, FileKind, When},
    loader::StartingPlace,
    steering::{Base, Kind, Shelf},
};
use crate::{
    sys::{display::grouped, order::OrderBy},
    text::note::{estimate_tokens, file_name},
};

/// Why a client does not list something as its author meant.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Fault {
    Refused(&'static str),
    /// By this file, which has the same name.
    Hidden(PathBuf),
    /// The start of its text is listed in place of a description, for this reason.
    Undescribed(&'static str),
    /// Its description is cut at so many characters.
    Cut(usize),
    /// Only its name fits in the listing's budget of so many characters.
    Crowded(usize),
}

pub const NO_NAME: &str = "it has no name";
pub const NO_DESCRIPTION: &str = "it has no description";
pub const NOT_TOML: &str = "it is not valid TOML";
pub const IN_SUBFOLDER: &str = "it lies in a folder within the folder of skills";

#[derive(Debug, Clone)]
pub struct Listed {
    pub entry: Arc<Entry>,
    pub shelf: &'static Shelf,
    /// The name of the plugin that it came with.
    pub plugin: Option<String>,
    /// As the client lists it.
    pub name: String,
    pub when: When,
    /// Why it is not listed at the start, if that is no fault.
    pub reason: Option<String>,
    pub text: String,
    /// The tokens of the client's own text that it brings with it.
    pub overhead: usize,
    pub fault: Option<Fault>,
}

impl Listed {
    pub(super) fn header(&self) -> &Header {
        &self.entry.header
    }

    pub(super) fn description(&self) -> &str {
        self.header().description.as_deref().unwrap_or_default()
    }

    pub(super) fn is_listed(&self) -> bool {
        self.when == When::Start
    }

    /// The first reason that is given stays. A file that was not read is taken to be sound.
    pub(super) fn refuse(&mut self, why: Option<&'static str>) {
        if let Some(why) = why.filter(|_| self.when != When::Never && !self.entry.is_unread) {
            (self.when, self.fault) = (When::Never, Some(Fault::Refused(why)));
        }
    }

    pub(super) fn refuse_if_broken_toml(&mut self) {
        let is_broken = library::is_toml(&self.entry.file) && self.header().form == Form::Broken;
        self.refuse(is_broken.then_some(NOT_TOML));
    }

    /// For the clients that need both a name and a description.
    pub(super) fn refuse_if_unlabelled(&mut self) {
        self.refuse(self.header().description.is_none().then_some(NO_DESCRIPTION));
        self.refuse(self.header().name.is_none().then_some(NO_NAME));
    }

    pub(super) fn hold(&mut self, when: When, reason: impl Into<String>) {
        if when > self.when {
            (self.when, self.reason, self.fault) = (when, Some(reason.into()), None);
        }
    }

    /// The form in which Gemini CLI and OpenCode list a skill.
    pub(super) fn as_xml(&self) -> String {
        let (name, description, file) = (&self.name, self.description(), self.entry.file.display());
        format!(
            "  <skill>\n    <name>{name}</name>\n    <description>{description}</description>\n    \
             <location>{file}</location>\n  </skill>"
        )
    }

    fn into_file(self, place: &StartingPlace) -> ContextFile {
        let whose = match (&self.plugin, self.shelf.base) {
            (Some(_), _) => "a plugin's",
            (_, Base::Project) => "the project's",
            _ => "your",
        };
        let reason = match &self.fault {
            Some(Fault::Refused(why)) => format!("refused: {why}"),
            Some(Fault::Hidden(by)) => format!("hidden by {}, which has the same name", place.name(by)),
            _ => self.reason.clone().unwrap_or_else(|| format!("{whose} {}", self.shelf.kind.label())),
        };
        ContextFile {
            kind: self.shelf.kind.into(),
            real: self.entry.real.clone(),
            when: self.when,
            overhead: self.overhead,
            shortfall: self.fault.as_ref().and_then(Fault::shortfall),
            listed_as: Some(self.name),
            unread_bytes: self.entry.is_unread.then_some(self.text.len() as u64),
            ..ContextFile::whole(&self.entry.file, self.text, reason)
        }
    }
}

impl Fault {
    /// What is amiss with something that is listed all the same.
    pub fn shortfall(&self) -> Option<String> {
        match self {
            Self::Refused(_) | Self::Hidden(_) => None,
            Self::Undescribed(why) => Some(format!("the start of its text stands in for a description: {why}")),
            Self::Cut(limit) => Some(format!("its description is cut at {} characters", grouped(*limit))),
            Self::Crowded(budget) => {
                Some(format!("only its name is listed: the list of skills may take {} characters", grouped(*budget)))
            }
        }
    }
}

#[derive(Debug, Default)]
pub struct Listing {
    pub items: Vec<Listed>,
    pub servers: Vec<Server>,
    pub hooks: Vec<NamedHook>,
    pub evidence: Evidence,
}

impl Listing {
    /// What it adds to every start.
    pub fn tokens(&self) -> usize {
        let items = self.items.iter().filter(|item| item.is_listed()).map(|item| &item.text);
        let servers = self.servers.iter().filter(|server| server.is_on).filter_map(|server| server.sent.as_ref());
        items.chain(servers).map(|text| estimate_tokens(text)).chain(self.items.iter().map(|item| item.overhead)).sum()
    }

    /// Each with only what is listed of it as its text, kind by kind.
    pub fn into_files(self, place: &StartingPlace) -> Vec<ContextFile> {
        let items = self.items.into_iter().map(|item| item.into_file(place));
        let servers = self.servers.into_iter().map(|server| server.into_file(place));
        let mut files = Vec::from_iter(items.chain(servers).map(|it| ContextFile { evidence: self.evidence, ..it }));
        files.order_by_key(|file| file.kind);
        files
    }
}

pub struct Lister<'a> {
    pub place: &'a StartingPlace<'a>,
    pub library: &'a Library<'a>,
    pub shelves: &'static [Shelf],
    /// The agent's own folder.
    pub home: PathBuf,
    pub listing: Listing,
}

/// Where a client looks, among its shelves.
#[derive(Clone, Copy)]
pub(super) struct Search<'a> {
    /// The highest folder of the project that counts.
    pub top: &'a Path,
    /// Given a plugin's folder, its name if it is switched on.
    pub plugin: &'a dyn Fn(&Path) -> Option<String>,
}

/// For a client that has no switch for its plugins, or none that is known.
pub(super) fn every_plugin(dir: &Path) -> Option<String> {
    Some(dir.file_name()?.to_string_lossy().into_owned())
}

/// The name and the market of the plugin at `<market>/<name>/<version>`.
pub(super) fn cached_plugin(dir: &Path) -> Option<(String, String)> {
    let name = dir.parent()?;
    every_plugin(name).zip(every_plugin(name.parent()?))
}

impl Lister<'_> {
    pub(super) fn settings(&self, file: &Path) -> Arc<Value> {
        self.library.settings(file)
    }

    /// All of one kind, by shelf, each named as it names itself. A file that several links lead to is there once.
    pub(super) fn find(&self, kind: Kind, search: Search) -> Vec<Listed> {
        let mut found = Vec::new();
        for shelf in self.shelves.iter().filter(|shelf| shelf.kind == kind) {
            let mut dirs = shelf.outside_projects(&self.home, &self.place.paths.home);
            if shelf.base == Base::Project {
                let folders = self.place.dir.ancestors().take_while(|dir| dir.starts_with(search.top));
                dirs.extend(folders.filter(|dir| *dir != self.place.paths.home).map(|dir| dir.join(shelf.folder)));
            }
            for dir in dirs {
                let is_plugins = matches!(shelf.base, Base::Plugins(_));
                let plugin = dir.parent().filter(|_| is_plugins).and_then(search.plugin);
                if is_plugins && plugin.is_none() {
                    continue;
                }
                found.extend(self.library.entries(&dir, shelf, self.place).into_iter().map(|entry| Listed {
                    name: entry.header.name.clone().unwrap_or_else(|| file_name(&entry.slot).into()),
                    entry,
                    shelf,
                    plugin: plugin.clone(),
                    when: When::Start,
                    reason: None,
                    text: String::new(),
                    overhead: 0,
                    fault: None,
                }));
            }
        }
        let mut seen = HashSet::with_capacity(found.len());
        found.retain(|item| seen.insert(item.entry.real.as_os_str().to_owned()));
        found
    }

    /// Adds all of a kind that is never listed, and arrives when the person types it.
    pub(super) fn add_typed(&mut self, kind: Kind, search: Search) {
        for mut item in self.find(kind, search) {
            item.hold(When::OnDemand, "when you type it");
            item.refuse_if_broken_toml();
            self.listing.items.push(item);
        }
    }
}

/// The order in which most clients prefer things: the project's, the person's, a plugin's.
pub(super) fn nearest_first(item: &Listed) -> u8 {
    match item.shelf.base {
        Base::Project => 0,
        Base::Own | Base::Home => 1,
        Base::Plugins(_) => 2,
    }
}

/// Of several with one name, the first hides the others.
pub(super) fn hide_namesakes(items: &mut [Listed]) {
    let mut first = HashMap::with_capacity(items.len());
    for item in items.iter_mut().filter(|item| item.when != When::Never) {
        let winner = first.entry(item.name.clone()).or_insert_with(|| item.entry.clone());
        if !Arc::ptr_eq(winner, &item.entry) {
            (item.when, item.fault) = (When::Never, Some(Fault::Hidden(winner.file.clone())));
        }
    }
}

impl From<Kind> for FileKind {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Skill => Self::Skill,
            Kind::Subagent => Self::Subagent,
            Kind::Command => Self::Command,
            Kind::Style => Self::Style,
        }
    }
}

impl Lister<'_> {
    /// Adds the servers under a key of a file of settings.
    pub(super) fn add_servers(&mut self, file: &Path, key: &str) {
        let settings = self.settings(file);
        Server::add_all(&mut self.listing.servers, file, &settings[key]);
    }

    pub(super) fn add_hooks(&mut self, file: &Path) {
        if self.listing.hooks.iter().all(|hook| hook.file != file) {
            let settings = self.settings(file);
            self.listing.hooks.extend(NamedHook::all_in(file, &settings));
        }
    }
}
