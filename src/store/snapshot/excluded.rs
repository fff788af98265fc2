//! Instruction files that Claude Code's `claudeMdExcludes` has begun to leave out. Each waits for review, though its
//! text is the same. The settings themselves are not stored, since they may hold secrets.

use std::collections::BTreeSet;

use crate::{
    agents::claude,
    store::{Root, RootKind, Store, baseline::Baseline, corpus::Walk, history::Actor},
    text::note::file_name,
};

fn is_loaded_by_claude(root: &Root, path: &str) -> bool {
    let own = &claude::AGENT.in_projects;
    root.steering_kind(path).is_none()
        && (root.kind == RootKind::Global
            || own.files.contains(&file_name(path))
            || file_name(path) == "AGENTS.md"
            || own.rules.iter().any(|folder| path.contains(&format!("{folder}/"))))
}

impl Store {
    /// Their paths. What is excluded when it is first seen counts as reviewed.
    pub(super) fn newly_excluded(&self, root: &Root, walk: &Walk, baseline: &mut Baseline) -> BTreeSet<String> {
        let dir = match root.kind {
            RootKind::Instructions => root.applies_in.as_ref().unwrap_or(&root.dir),
            RootKind::Global if root.agent == Some(claude::AGENT.id) && root.read_only.is_none() => &self.paths.home,
            _ => return BTreeSet::new(),
        };
        let accounts = claude::AGENT.other_accounts(&self.paths);
        let globs = Vec::from_iter(accounts.iter().chain([&self.paths]).flat_map(|paths| claude::excludes(paths, dir)));
        let (mut excluded, loaded): (BTreeSet<_>, BTreeSet<_>) =
            walk.notes.iter().map(|note| &note.path).partition(|path| {
                globs.iter().any(|glob| glob.is_match(root.dir.join(path))) && is_loaded_by_claude(root, path)
            });
        let is_new = |path: &String| baseline.notes.get(path).is_none_or(|note| note.reviewed.is_none());
        let mut reviewed = baseline.excluded.clone().unwrap_or_default();
        reviewed.extend(excluded.iter().copied().filter(|path| baseline.excluded.is_none() || is_new(path)).cloned());
        // An agent does not see the settings of every account.
        reviewed.retain(|path| self.actor == Actor::Agent || !loaded.contains(path));
        excluded.retain(|path| !reviewed.contains(*path));
        baseline.is_unsaved |= baseline.excluded.as_ref() != Some(&reviewed);
        baseline.excluded = Some(reviewed);
        excluded.into_iter().cloned().collect()
    }
}
