//! Gives every root an id that it keeps, and records which repositories are trusted.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{
    Root, RootKind,
    project_slug::{folder_name, name_from_slug},
    recovery::Unclaimed,
};
use crate::{
    sys::{
        error::Result,
        log::OrLog,
        paths::Paths,
        state,
        state::{Kind, Lock, Stored},
    },
    text::note::{RootId, slug, stem},
};

pub const REGISTRY: Stored<Registry> = Stored::new(Kind::Roots);
pub const TRUNK_ID: &str = "trunk";

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Registry {
    pub roots: Vec<Registered>,
    pub trusted: Vec<PathBuf>,
    /// The ids that the rest of the state still uses, from a registry that was lost.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unclaimed: Vec<Unclaimed>,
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
    pub fn load(paths: &Paths) -> Self {
        Self::or_recovered(REGISTRY.file(paths).peek(), paths)
    }

    fn or_recovered(stored: Option<Self>, paths: &Paths) -> Self {
        stored.unwrap_or_else(|| Self { unclaimed: Unclaimed::all(paths), ..Self::default() })
    }

    pub fn update(paths: &Paths, change: impl FnOnce(&mut Self)) -> Result<()> {
        let _lock = Lock::named(paths, "roots.lock", state::LOCK_TIMEOUT)?;
        let mut registry = Self::or_recovered(REGISTRY.file(paths).load()?, paths);
        change(&mut registry);
        REGISTRY.file(paths).save(&registry)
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
        let saved = is_new
            && Self::update(paths, |registry| registry.assign(paths, roots)).or_log("register new roots").is_some();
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
                if root.project.is_none() && root.kind != RootKind::Trunk {
                    root.project = known.project.clone();
                }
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
        let is_own_trunk = location == crate::sys::paths::real(&paths.trunk());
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
        let is_free = |id: &String| {
            let mut taken = self.roots.iter().map(|known| &known.id).chain(self.unclaimed.iter().map(|lost| &lost.id));
            is_own_trunk || id != TRUNK_ID && taken.all(|taken| **taken != **id)
        };
        let numbered = (2..).map(|number| format!("{wanted}-{number}"));
        let reclaimed =
            self.unclaimed.iter().find(|lost| lost.belongs_to(paths, root, &wanted)).map(|lost| lost.id.clone());
        let id = reclaimed
            .unwrap_or_else(|| [wanted.clone()].into_iter().chain(numbered).find(is_free).unwrap_or_default().into());
        self.unclaimed.retain(|lost| lost.id != id);
        let (listed, auto_memory) = (root.kind.holds_instructions(), root.kind == RootKind::AutoMemory);
        self.roots.push(Registered { id, location, listed, project, auto_memory });
    }
}
