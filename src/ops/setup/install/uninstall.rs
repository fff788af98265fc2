//! Removes what the installer added. The trunk, the history and the config stay.

use std::{fs, path::PathBuf};

use serde::Serialize;

use super::{
    Extra, Receipt,
    extras::{self, ExtraReport, ExtraStatus},
    switch,
};
use crate::{
    agents::{self, Agent},
    ops::setup::connect::settings::SettingsPlan,
    search::semantic::model,
    store::Store,
    sys::{
        error::{IoContext, Result},
        files,
        installation::Layout,
        log::OrLog,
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
    let paths = &store.paths;
    let layout = Layout::of(paths);
    let _lock = switch::lock(paths)?;
    let receipt = Receipt::load(paths).or_log("read the receipt").flatten();
    let link = receipt.and_then(|receipt| receipt.link).filter(|link| layout.is_link_to_program(link));
    // With hooks and status line taken out together, the settings get their very bytes back.
    let mut was_wired = false;
    for agent in agents::wirable() {
        match SettingsPlan::uninstall(paths, agent).and_then(|plan| plan.apply(store)) {
            Ok(done) => was_wired |= done.changes_anything(),
            // Hooks that named a program which is gone would fail at every prompt, with nothing left to remove them.
            Err(error) if settings_name_program(store, agent, &layout) => return Err(error),
            // Nothing of ours is in it.
            Err(_) => {}
        }
    }
    let mut extras = Vec::from(Extra::ALL.map(|extra| extras::set(store, extra, None)));
    if was_wired {
        extras[Extra::Hooks as usize].status = ExtraStatus::Removed;
    }
    extras.retain(|extra| extra.status != ExtraStatus::Declined);
    let mut removed = Vec::new();
    // With links or unusual XDG settings one folder can lie in another, so what must stay is checked for.
    let mut kept = vec![paths.trunk(), paths.state.clone(), paths.config.clone()];
    kept.extend(store.roots.iter().map(|root| root.dir.clone()));
    let is_safe = |place: &PathBuf| {
        kept.iter().all(|kept| !kept.starts_with(place) && (place.is_symlink() || !real(kept).starts_with(real(place))))
    };
    let folders = [layout.engine, layout.versions, layout.records, paths.cache.clone(), model::folder(paths)];
    for place in link.into_iter().chain(folders).filter(is_safe) {
        let outcome = if place.is_symlink() { fs::remove_file(&place) } else { fs::remove_dir_all(&place) };
        if files::optional(outcome).during("delete", &place)?.is_some() {
            removed.push(place);
        }
    }
    let is_program_left = std::env::current_exe().is_ok_and(|running| running.exists());
    Ok(Uninstalled { extras, removed, trunk: paths.trunk(), history: paths.state.clone(), is_program_left })
}

/// Whether an agent's settings name the installed program. This is judged from the text, since the settings may not be valid JSON.
fn settings_name_program(store: &Store, agent: &Agent, layout: &Layout) -> bool {
    let Some(wiring) = &agent.wiring else { return false };
    let places = [wiring.file].into_iter().chain(wiring.server.as_ref().map(|server| server.file));
    let mut texts = places.filter_map(|file| files::read_text(&file(&store.paths)).or_log("read the settings")?);
    texts.any(|text| text.contains(&*layout.program().to_string_lossy()))
}
