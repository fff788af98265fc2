//! Gives every root an id that it keeps, and records which repositories are trusted and which accounts are known.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::{Project, Root, RootKind, Store, recovery::Unclaimed, root::TRUNK_ID};
use crate::{
    sys::{
        checkout::Checkout,
        error::Result,
        log::OrLog,
        paths::{Account, Paths},
        state,
        state::{Kind, Lock, Stored},
    },
    text::note::RootId,
};

pub const REGISTRY: Stored<Registry> = Stored::new(Kind::Roots);

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Registry {
    pub roots: Vec<Registered>,
    pub trusted: Vec<PathBuf>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub accounts: Vec<Account>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub written: Vec<WrittenUnder>,
    /// The ids that the rest of the state still uses, from a registry that was lost.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unclaimed: Vec<Unclaimed>,
    /// The position of each root, by its location and whether it is listed.
    #[serde(skip)]
    positions: HashMap<(PathBuf, bool), usize>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Registered {
    pub id: RootId,
    pub location: PathBuf,
    /// Whether the root is named files of the folder. One folder can be a root in both ways.
    pub listed: bool,
    /// Whether it is Claude Code's memory of a project. Format 1 requires the field.
    #[serde(default)]
    auto_memory: bool,
}

/// The files of the trunk that agents wrote under one choice of accounts.
#[derive(Debug, Serialize, Deserialize)]
pub struct WrittenUnder {
    /// By the agent's id: the folder that its variable named, if it named one.
    pub folders: BTreeMap<String, PathBuf>,
    /// The agents that had another account in use at the time.
    pub beside_others: BTreeSet<String>,
    pub files: BTreeSet<PathBuf>,
}

impl Registry {
    pub fn load(paths: &Paths) -> Self {
        Self::or_recovered(REGISTRY.file(paths).peek(), paths)
    }

    /// With these projects set aside, even if that could not be saved.
    pub fn load_without(paths: &Paths, replaced: &[Project]) -> Self {
        let mut registry = Self::load(paths);
        replaced.iter().for_each(|project| registry.set_aside(project.place(), &project.path));
        Self::or_recovered(Some(registry), paths)
    }

    fn or_recovered(stored: Option<Self>, paths: &Paths) -> Self {
        let mut registry = stored.unwrap_or_else(|| Self { unclaimed: Unclaimed::all(paths), ..Self::default() });
        let places = registry.roots.iter().map(|known| (known.location.clone(), known.listed));
        registry.positions = places.zip(0..).collect();
        registry
    }

    pub fn update(paths: &Paths, change: impl FnOnce(&mut Self)) -> Result<()> {
        let _lock = Lock::named(paths, "roots.lock", state::LOCK_TIMEOUT)?;
        let mut registry = Self::or_recovered(REGISTRY.file(paths).load()?, paths);
        change(&mut registry);
        REGISTRY.file(paths).save(&registry)
    }

    /// Moves the roots in a checkout to another path, and ends the trust in it. The repository that is there now starts
    /// with roots of its own, and no history.
    pub fn set_aside(&mut self, main: &Path, to: &Path) {
        self.trusted.retain(|trusted| trusted != main);
        for known in self.roots.iter_mut().filter(|known| *known.id != *TRUNK_ID) {
            if let Ok(within) = known.location.strip_prefix(main)
                && Checkout::around(&known.location).main == main
            {
                known.location = to.components().chain(within.components()).collect();
            }
        }
    }

    fn knows(&self, root: &Root) -> Option<&Registered> {
        self.positions.get(&(root.location(), root.kind.holds_instructions())).map(|at| &self.roots[*at])
    }

    /// Whether the whole of a folder has been a root.
    pub fn knows_folder(&self, dir: &Path) -> bool {
        self.positions.contains_key(&(dir.to_owned(), false))
    }

    /// Whether the instruction files of a folder have been a root.
    pub fn knows_instructions(&self, dir: &Path) -> bool {
        self.positions.contains_key(&(dir.to_owned(), true))
    }

    /// Whether the files in a folder may lead nowhere outside it: it is neither the person's own nor trusted.
    pub fn fences(&self, paths: &Paths, dir: &Path) -> bool {
        !paths.home.starts_with(dir) && !self.trusts(dir)
    }

    pub fn trusts(&self, dir: &Path) -> bool {
        self.trusted.iter().any(|trusted| trusted == dir)
    }

    /// Gives each root its id, registering the roots that are new.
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
            let known = self.knows(root).map(|known| known.id.clone());
            root.id = known.unwrap_or_else(|| self.register(paths, root));
        }
    }

    fn register(&mut self, paths: &Paths, root: &Root) -> RootId {
        let location = root.location();
        let is_own_trunk = location == crate::sys::paths::real(&paths.trunk());
        let wanted = if is_own_trunk { TRUNK_ID.to_owned() } else { root.id.to_string() };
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
        let listed = root.kind.holds_instructions();
        self.positions.insert((location.clone(), listed), self.roots.len());
        self.roots.push(Registered {
            id: id.clone(),
            location,
            listed,
            auto_memory: root.kind == RootKind::AutoMemory,
        });
        id
    }
}

impl Store {
    /// The open roots in a folder that has moved, each with the id that it had in the old place.
    pub fn roots_moved(&self, from: &Path, to: &Path) -> Vec<(RootId, &Root)> {
        let registry = Registry::load(&self.paths);
        let old_id = |root: &Root| {
            let location = from.components().chain(root.location().strip_prefix(to).ok()?.components()).collect();
            let at = registry.positions.get(&(location, root.kind.holds_instructions()))?;
            Some(registry.roots[*at].id.clone())
        };
        self.roots.iter().filter_map(|root| Some((old_id(root)?, root))).collect()
    }
}
