//! Puts each of the installer's offers in place, takes it away, and says whether it still stands.

use std::path::PathBuf;

use serde::Serialize;

use super::{Extra, Receipt, timer};
use crate::{
    agents::{self, claude},
    ops::setup::connect::{
        self, briefs, owned,
        settings::{SettingsPart, SettingsPlan, hook_settings, wiring_of},
    },
    store::Store,
    sys::{
        error::{Code, Error, Result},
        installation::Layout,
        paths::{Paths, real},
        process,
    },
};

/// What only the command line can generate.
#[derive(Debug, Default)]
pub struct Manuals {
    pub bash: Vec<u8>,
    pub zsh: Vec<u8>,
    pub fish: Vec<u8>,
    pub man: Vec<u8>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ExtraStatus {
    Added,
    Present,
    Removed,
    Declined,
    Skipped,
}

impl ExtraStatus {
    pub fn label(self) -> &'static str {
        self.into()
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct ExtraReport {
    pub name: &'static str,
    pub status: ExtraStatus,
    pub detail: Option<String>,
}

impl ExtraReport {
    /// One that cannot be done is skipped with its reason, and does not stop the others.
    fn new(extra: Extra, outcome: Result<ExtraStatus>) -> Self {
        match outcome {
            Ok(status) => Self { name: extra.name(), status, detail: None },
            Err(error) => Self { name: extra.name(), status: ExtraStatus::Skipped, detail: Some(error.to_string()) },
        }
    }
}

pub fn add(store: &Store, extra: Extra, manuals: &Manuals) -> ExtraReport {
    let changed = try_add(store, extra, manuals);
    ExtraReport::new(extra, changed.map(|changed| if changed { ExtraStatus::Added } else { ExtraStatus::Present }))
}

pub fn remove(store: &Store, extra: Extra) -> ExtraReport {
    let changed = try_remove(store, extra);
    ExtraReport::new(extra, changed.map(|changed| if changed { ExtraStatus::Removed } else { ExtraStatus::Declined }))
}

/// Returns whether anything changed.
fn try_add(store: &Store, extra: Extra, manuals: &Manuals) -> Result<bool> {
    let paths = &store.paths;
    let shared_file = |path: &str, text: &[u8]| (paths.data.with_file_name(path), text.to_vec());
    let wire = |part| Ok(SettingsPlan::add(store, &claude::AGENT, &[part])?.apply(store)?.changes_anything());
    match extra {
        Extra::Hooks => wire(SettingsPart::Hooks),
        Extra::Statusline => {
            let changed = wire(SettingsPart::StatusLine)?;
            if !agents::settings::has_our_status_line(&hook_settings(paths, wiring_of(&claude::AGENT)?)?) {
                return Err(Error::new(Code::Declined, "you have a status line", "It was left as it is."));
            }
            Ok(changed)
        }
        Extra::Agents => place(paths, extra, briefs::subagents(paths)),
        Extra::Mcp => claude::mcp::add(paths, &connect::program(store)),
        Extra::Completions => {
            let scripts = vec![
                shared_file("bash-completion/completions/brain", &manuals.bash),
                shared_file("zsh/site-functions/_brain", &manuals.zsh),
                shared_file("fish/vendor_completions.d/brain.fish", &manuals.fish),
            ];
            place(paths, extra, scripts)
        }
        Extra::Man => place(paths, extra, vec![shared_file("man/man1/brain.1", &manuals.man)]),
        Extra::Timer => add_timer(paths),
    }
}

/// Returns whether anything changed.
fn try_remove(store: &Store, extra: Extra) -> Result<bool> {
    let paths = &store.paths;
    let unwire = |part| Ok(SettingsPlan::remove(paths, &claude::AGENT, &[part])?.apply(store)?.changes_anything());
    match extra {
        Extra::Hooks => unwire(SettingsPart::Hooks),
        Extra::Statusline => unwire(SettingsPart::StatusLine),
        Extra::Mcp => claude::mcp::remove(paths, &connect::program(store)),
        Extra::Agents | Extra::Completions | Extra::Man => place(paths, extra, Vec::new()),
        Extra::Timer => {
            if timer::main_file(paths).exists() {
                timer::stop(paths);
            }
            place(paths, extra, Vec::new())
        }
    }
}

/// Makes an offer's files be just these. Returns whether anything changed.
fn place(paths: &Paths, extra: Extra, files: Vec<(PathBuf, Vec<u8>)>) -> Result<bool> {
    let placed = owned::place(paths, extra.name(), files)?;
    match placed.kept.first() {
        Some(file) => {
            Err(Error::new(Code::Declined, format!("{} is not ours", paths.tilde(file)), "It was left as it is."))
        }
        None => Ok(!placed.changed.is_empty()),
    }
}

fn add_timer(paths: &Paths) -> Result<bool> {
    let manager = timer::manager();
    let declined = |message: String| Error::new(Code::Declined, message, "Hooks still start the worker.");
    if process::find(manager).is_none() {
        return Err(declined(format!("there is no `{manager}` here")));
    }
    let changed = place(paths, Extra::Timer, timer::files(paths))?;
    if !changed && timer::is_running() || timer::start(paths) {
        return Ok(changed);
    }
    // A unit that was never started would be a standing warning in doctor.
    if changed {
        place(paths, Extra::Timer, Vec::new())?;
    }
    Err(declined(format!("`{manager}` would not start it")))
}

/// What is wrong with the installation, each with its file and whether it stops `brain` from running.
pub fn faults(paths: &Paths, receipt: &Receipt) -> Vec<(PathBuf, String, bool)> {
    let layout = Layout::of(paths);
    let mut faults = Vec::new();
    if !layout.program().is_file() {
        faults.push((layout.engine.clone(), "it leads to no version; run ./install.sh again".into(), true));
    }
    let mut warn = |file: PathBuf, message: &str| faults.push((file, message.to_owned(), false));
    match process::find("brain") {
        Some(found) if real(&found) == real(&layout.program()) => {}
        Some(other) => {
            let ours = paths.tilde(&layout.program());
            warn(other, &format!("`brain` on your PATH is this other program, and not {ours}"));
        }
        None => {
            let link = receipt.link.as_ref().filter(|link| link.exists());
            let dir = link.and_then(|link| link.parent()).unwrap_or(&layout.engine);
            warn(dir.to_owned(), "`brain` is not on your PATH; add this folder to it");
        }
    }
    for (file, _) in briefs::subagents(paths) {
        if receipt.has_accepted(Extra::Agents) && !file.exists() {
            warn(file, "this subagent is gone; `brain tend install` puts it back");
        }
    }
    if receipt.has_accepted(Extra::Timer) && timer::main_file(paths).exists() && !timer::is_running() {
        let message = "the timer is not running; `brain install --yes` starts it, and --without timer drops it";
        warn(timer::main_file(paths), message);
    }
    faults
}
