//! A store of one repository's own files, for a machine that has no trunk and no state.

use std::path::Path;

use super::{
    Projects, Root, RootKind, Scope, Setup, Store, discover::Discovery, projects::InstructionNames, registry::Registry,
};
use crate::sys::{
    checkout::Checkout,
    config::Config,
    error::{Code, Error, IoContext, Result},
};

impl Store {
    /// Opens the instruction files and committed memory of the repository around `dir`. No config or state is read
    /// or written, so the result is the same on every machine.
    pub fn of_repository(setup: &Setup, dir: &Path) -> Result<Self> {
        let mut paths = setup.paths.clone();
        let dir = paths.expand(dir, &paths.cwd);
        if !dir.is_dir() {
            let message = format!("{} is no folder", paths.tilde(&dir));
            return Err(Error::new(Code::Invalid, message, "Give the repository's folder, or nothing for this one."));
        }
        paths.cwd = dir.canonicalize().during("open", &dir)?;
        let projects = Projects::of_one_checkout(&paths);
        let top = projects.checkout.top.clone();
        paths.cwd.clone_from(&top);

        let nothing = Scope::Listed { files: Vec::new(), folders: Vec::new() };
        let mut roots = vec![Root::new(super::root::TRUNK_ID, RootKind::Trunk, top, nothing)];
        let (registry, names) = (Registry::default(), InstructionNames::by_default());
        Discovery { paths: &paths, registry: &registry, projects: &projects, names: &names }.add_committed(&mut roots);
        // Two roots may want one id, and there is no registry to settle it.
        for (at, root) in roots.iter_mut().enumerate().skip(1) {
            root.id = format!("{}-{at}", root.id).into();
        }
        Ok(Self::new(setup, paths, Config::default(), roots, projects))
    }

    /// Whether a path from the top of the working checkout is an instruction file's, even if none is there now. With a
    /// slash at its end, whether that folder holds one. What a submodule has for its own agents does not count.
    pub fn holds_instructions_at(&self, path: &str) -> bool {
        let (top, names) = (&self.projects.checkout.top, InstructionNames::by_default());
        let file = top.join(path);
        let is_own = |folder: &str| Checkout::around(&top.join(folder)).top == *top;
        let lists_one_below = |root: &Root| {
            let Scope::Listed { files, folders } = &root.scope else { return false };
            let listed = files.iter().chain(folders).map(|name| root.dir.join(name));
            listed.chain(root.link_targets.iter().map(|(target, _)| target.clone())).any(|own| own.starts_with(&file))
        };
        let imported = self.note_at(&file).and_then(|note| self.root(&note.root).ok());
        names.folder_of(path).is_some_and(is_own)
            || imported.is_some_and(|root| root.kind.holds_instructions())
            || path.ends_with('/')
                && self.roots.iter().filter(|root| root.kind.holds_instructions()).any(lists_one_below)
    }
}
