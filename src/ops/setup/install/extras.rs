//! Puts each of the installer's offers in place, takes it away, and says whether it still stands.

use std::{collections::BTreeMap, path::PathBuf};

use serde::Serialize;

use super::{Extra, RECEIPT, Receipt, timer};
use crate::{
    agents::{claude, settings::has_our_status_line},
    ops::setup::connect::{
        self, briefs,
        settings::{SettingsPart, SettingsPlan, hook_settings, wiring_of},
    },
    store::{Store, history::OperationKind},
    sys::{
        error::{Code, Error, IoContext, Result},
        files::{self, Durability},
        hash::Hash,
        installation::Layout,
        paths::{Paths, real},
        process,
        state::{Kind, Stored},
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

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ExtraStatus {
    Added,
    Present,
    Removed,
    Declined,
    Skipped,
}

#[derive(Debug, Clone, Serialize)]
pub struct ExtraReport {
    pub name: &'static str,
    pub status: ExtraStatus,
    pub detail: Option<String>,
}

/// Puts an offer in place or, given no manuals, takes it away. One that fails is skipped, and does not stop the others.
pub fn set(store: &Store, extra: Extra, wanted: Option<&Manuals>) -> ExtraReport {
    let (status, detail) = match (change(store, extra, wanted), wanted) {
        (Ok(true), Some(_)) => (ExtraStatus::Added, None),
        (Ok(false), Some(_)) => (ExtraStatus::Present, None),
        (Ok(true), None) => (ExtraStatus::Removed, None),
        (Ok(false), None) => (ExtraStatus::Declined, None),
        (Err(error), _) => (ExtraStatus::Skipped, Some(error.to_string())),
    };
    ExtraReport { name: extra.name(), status, detail }
}

/// Returns whether anything changed.
fn change(store: &Store, extra: Extra, wanted: Option<&Manuals>) -> Result<bool> {
    let (paths, is_wanted) = (&store.paths, wanted.is_some());
    let shared_file = |path: &str, text: &[u8]| (paths.data.with_file_name(path), text.to_vec());
    let wire = |part| Ok(SettingsPlan::set(store, &claude::AGENT, part, is_wanted)?.apply(store)?.changes_anything());
    match (extra, wanted) {
        (Extra::Hooks, _) => wire(SettingsPart::Hooks),
        (Extra::Statusline, _) => {
            let changed = wire(SettingsPart::StatusLine)?;
            if is_wanted && !has_our_status_line(&hook_settings(paths, wiring_of(&claude::AGENT)?)?) {
                return Err(Error::new(Code::Declined, "you have a status line", "It was left as it is."));
            }
            Ok(changed)
        }
        (Extra::Mcp, Some(_)) => claude::mcp::add(paths, &connect::program(store)),
        (Extra::Mcp, None) => claude::mcp::remove(paths, &connect::program(store)),
        (Extra::Agents, Some(_)) => place(paths, extra, briefs::subagents(paths)),
        (Extra::Completions, Some(manuals)) => {
            let scripts = vec![
                shared_file("bash-completion/completions/brain", &manuals.bash),
                shared_file("zsh/site-functions/_brain", &manuals.zsh),
                shared_file("fish/vendor_completions.d/brain.fish", &manuals.fish),
            ];
            place(paths, extra, scripts)
        }
        (Extra::Man, Some(manuals)) => place(paths, extra, vec![shared_file("man/man1/brain.1", &manuals.man)]),
        (Extra::Timer, Some(_)) => add_timer(paths),
        (_, None) => {
            if extra == Extra::Timer && timer::main_file(paths).exists() {
                timer::set_running(paths, false);
            }
            place(paths, extra, Vec::new())
        }
    }
}

/// What we wrote to each file of an offer.
pub const WRITTEN: Stored<BTreeMap<PathBuf, Hash>> = Stored::new(Kind::PlacedFiles);

#[derive(Debug, Default, Serialize)]
pub struct Placed {
    pub changed: Vec<PathBuf>,
    /// Files of the same name that are, or have become, the person's own.
    pub kept: Vec<PathBuf>,
}

/// Makes an offer's files be just these. A file is replaced or removed only while it holds what we wrote.
fn replace_files(paths: &Paths, extra: Extra, wanted: Vec<(PathBuf, Vec<u8>)>) -> Result<Placed> {
    let record = WRITTEN.named(paths, extra.name());
    let mut written = record.load()?.unwrap_or_default();
    // A file that we wrote and no longer want has no text.
    let mut texts: BTreeMap<_, _> = written.keys().map(|file| (file.clone(), None)).collect();
    texts.extend(wanted.into_iter().map(|(file, text)| (file, Some(text))));
    let mut placed = Placed::default();
    for (file, text) in texts {
        let present = files::optional(files::read(&file, files::MAX_NOTE)).during("read", &file)?.map(Hash::of);
        let is_as_wanted = present == text.as_ref().map(Hash::of);
        let is_foreign = present.is_some() && written.get(&file) != present.as_ref();
        if file.is_symlink() || is_foreign && !is_as_wanted {
            placed.kept.push(file);
            continue;
        }
        match text {
            _ if is_as_wanted => continue,
            Some(text) => {
                files::write_private(&file, &text, Durability::Synced)?;
                written.insert(file.clone(), Hash::of(&text));
            }
            None => {
                std::fs::remove_file(&file).during("delete", &file)?;
                written.remove(&file);
            }
        }
        record.save(&written)?;
        placed.changed.push(file);
    }
    Ok(placed)
}

/// As [`replace_files`], where a file of the person's own is an error. Returns whether anything changed.
fn place(paths: &Paths, extra: Extra, files: Vec<(PathBuf, Vec<u8>)>) -> Result<bool> {
    let placed = replace_files(paths, extra, files)?;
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
    if !changed && timer::is_running() || timer::set_running(paths, true) {
        return Ok(changed);
    }
    // A unit that was never started would be a standing warning in doctor.
    if changed {
        place(paths, Extra::Timer, Vec::new())?;
    }
    Err(declined(format!("`{manager}` would not start it")))
}

/// Changes the editor's settings and records the choice, so that no update takes it back. One `undo` takes back both.
pub fn rewire(store: &Store, plan: SettingsPlan) -> Result<SettingsPlan> {
    if plan.agent.id != claude::AGENT.id || !RECEIPT.file(&store.paths).path().exists() {
        return plan.commit(store, OperationKind::Wiring, Vec::new());
    }
    let _lock = Receipt::lock(&store.paths)?;
    let mut receipt = Receipt::load(&store.paths)?.unwrap_or_default();
    let before = receipt.clone();
    for (extra, part) in [(Extra::Hooks, SettingsPart::Hooks), (Extra::Statusline, SettingsPart::StatusLine)] {
        receipt.choose(extra, plan.added.contains(&part));
    }
    let record = (receipt != before).then(|| RECEIPT.file(&store.paths).record(Some(&receipt))).transpose()?;
    plan.commit(store, OperationKind::Wiring, Vec::from_iter(record))
}

/// `tend install` and `tend uninstall`: adds the briefs as subagents, or removes the unedited ones. It records the choice.
pub fn set_subagents(paths: &Paths, is_wanted: bool) -> Result<Placed> {
    let files = if is_wanted { briefs::subagents(paths) } else { Vec::new() };
    let placed = replace_files(paths, Extra::Agents, files)?;
    if RECEIPT.file(paths).path().exists() {
        Receipt::update(paths, |receipt| receipt.choose(Extra::Agents, is_wanted))?;
    }
    Ok(placed)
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
