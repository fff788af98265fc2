//! Removes what the installer added. The trunk, the history and the config stay.

use std::{fs, path::PathBuf};

use serde::Serialize;

use super::{
    Extra, Layout, Receipt, extras,
    extras::{ExtraReport, ExtraStatus, Manuals},
    update,
};
use crate::{
    ops::connect::settings::Plan,
    search::semantic::model,
    store::Store,
    sys::{
        error::{IoContext, Result},
        files,
        paths::real,
    },
};

#[derive(Debug, Serialize)]
pub struct Uninstalled {
    pub extras: Vec<ExtraReport>,
    pub removed: Vec<PathBuf>,
    pub trunk: PathBuf,
    pub history: PathBuf,
    /// The running program is still there, because something else installed it.
    #[serde(skip)]
    pub is_program_left: bool,
}

pub const QUESTION: &str = "Remove brain's program, hooks, subagents and timer? Your notes and their history stay.";

pub fn uninstall(store: &Store) -> Result<Uninstalled> {
    let (paths, layout, _lock) = (&store.paths, Layout::of(&store.paths), update::lock(&store.paths)?);
    let link = Receipt::load(paths)
        .ok()
        .flatten()
        .and_then(|receipt| receipt.link)
        .filter(|link| layout.is_link_to_program(link));
    // Taken out together, the settings get their very bytes back. If that fails, the next step says why.
    let was_wired = Plan::uninstall(paths).and_then(|plan| plan.apply(store)).is_ok_and(|done| done.changed);
    let settings = paths.claude.join("settings.json");
    if files::read_text(&settings)
        .ok()
        .flatten()
        .is_some_and(|text| text.contains(&*layout.program().to_string_lossy()))
    {
        // Hooks that named a program which is gone would fail at every prompt, with nothing left to remove them.
        Plan::uninstall(paths).and_then(|plan| plan.apply(store))?;
    }
    let mut extras: Vec<_> =
        Extra::ALL.into_iter().map(|extra| extras::settle(store, extra, false, &Manuals::default())).collect();
    if was_wired {
        extras[Extra::Hooks as usize].status = ExtraStatus::Removed;
    }
    extras.retain(|settled| settled.status != ExtraStatus::Declined);
    let mut removed = Vec::new();
    // With links or unusual XDG settings one folder can lie in another, so what must stay is checked for.
    let is_safe = |place: &PathBuf| {
        [paths.trunk(), paths.state.clone(), paths.config.clone()]
            .into_iter()
            .chain(store.roots.iter().map(|root| root.dir.clone()))
            .all(|kept| !kept.starts_with(place) && (place.is_symlink() || !real(&kept).starts_with(real(place))))
    };
    for place in link
        .into_iter()
        .chain([layout.engine, layout.versions, layout.records, paths.cache.clone(), model::folder(paths)])
        .filter(is_safe)
    {
        let outcome = if place.is_symlink() { fs::remove_file(&place) } else { fs::remove_dir_all(&place) };
        removed.extend(files::optional(outcome).during("delete", &place)?.map(|()| place));
    }
    let is_program_left = std::env::current_exe().is_ok_and(|running| running.exists());
    Ok(Uninstalled { extras, removed, trunk: paths.trunk(), history: paths.state.clone(), is_program_left })
}
