//! Gives every root an id that it keeps, and records which repositories are trusted.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{
    Root, RootKind,
    project::{folder_name, name_from_slug},
    state::{self, Lock},
};
use crate::{
    error::Result,
    files,
    note::{RootId, slug, stem},
    paths::Paths,
};

pub const TRUNK_ID: &str = "trunk";

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Registry {
    pub roots: Vec<Registered>,
    pub trusted: Vec<PathBuf>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Registered {
    pub id: RootId,
    pub location: PathBuf,
    /// Whether the root is named files of the folder. One folder can be a root in both ways.
    pub listed: bool,
    pub project: Option<String>,
    pub auto_memory: bool,
}

impl Registry {
    pub fn load(paths: &Paths) -> Result<Self> {
        // State that cannot be reached must not stop anyone from reading their notes.
        let file = paths.state.join("roots.json");
        if file.exists() { Ok(files::read_json(&file)?.unwrap_or_default()) } else { Ok(Self::default()) }
    }

    pub fn update(paths: &Paths, change: impl FnOnce(&mut Self)) -> Result<()> {
        let _lock = Lock::named(paths, "roots.lock", state::PATIENCE)?;
        let mut registry = Self::load(paths)?;
        change(&mut registry);
        files::write_json(&paths.state.join("roots.json"), &registry)
    }

    pub fn knows(&self, root: &Root) -> Option<&Registered> {
        let (location, listed) = (root.location(), root.kind.holds_instructions());
        self.roots.iter().find(|known| known.location == location && known.listed == listed)
    }

    pub fn trusts(&self, dir: &Path) -> bool {
        self.trusted.iter().any(|trusted| trusted == dir)
    }

    /// Fills in each root's id and project, registering the roots that are new.
    pub fn identify(mut self, paths: &Paths, roots: &mut [Root]) {
        let is_new = roots.iter().any(|root| self.knows(root).is_none() && root.dir.exists());
        let saved = is_new && Self::update(paths, |registry| registry.assign(paths, roots)).is_ok();
        if !saved {
            self.assign(paths, roots);
        }
    }

    fn assign(&mut self, paths: &Paths, roots: &mut [Root]) {
        for root in roots {
            if self.knows(root).is_none() {
                self.register(paths, root);
            }
            if let Some(known) = self.knows(root) {
                root.id = known.id.clone();
                root.project = root.project.take().or(known.project.clone().filter(|_| root.kind != RootKind::Trunk));
            }
        }
    }

    fn register(&mut self, paths: &Paths, root: &Root) {
        let location = root.location();
        let (own, parent) = (folder_name(&location), folder_name(location.parent().unwrap_or(&location)));
        let project = match root.kind {
            RootKind::AutoMemory if parent.starts_with('-') => Some(name_from_slug(&parent, &paths.home)),
            RootKind::AutoMemory => Some(parent.clone()),
            _ => None,
        };
        let is_own_trunk = location == crate::paths::real(&paths.trunk());
        let wanted = slug(&match root.kind {
            _ if is_own_trunk => TRUNK_ID.into(),
            RootKind::Global => "claude".into(),
            RootKind::AutoMemory => format!("{}-memory", project.as_deref().unwrap_or_default()),
            RootKind::Instructions if location == paths.home => "home-rules".into(),
            RootKind::Instructions => format!("{own}-rules"),
            RootKind::Repository => format!("{parent}-brain"),
            RootKind::Import => format!("{}-import", stem(&own)),
            _ if slug(&own) == TRUNK_ID => format!("{parent}-trunk"),
            RootKind::Trunk | RootKind::Configured => stem(&own).into(),
        });
        let wanted = if wanted.is_empty() { "notes".into() } else { wanted };
        let is_free =
            |id: &String| (is_own_trunk || id != TRUNK_ID) && self.roots.iter().all(|known| *known.id != **id);
        let numbered = (2..).map(|number| format!("{wanted}-{number}"));
        let id = std::iter::once(wanted.clone()).chain(numbered).find(is_free).unwrap_or_default().into();
        let (listed, auto_memory) = (root.kind.holds_instructions(), root.kind == RootKind::AutoMemory);
        self.roots.push(Registered { id, location, listed, project, auto_memory });
    }
}
