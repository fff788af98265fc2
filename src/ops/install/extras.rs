//! Puts each of the installer's offers in place, takes it away, and says whether it still stands.

use std::{path::PathBuf, process::Command, time::Duration};

use serde::Serialize;

use super::{Extra, Layout, Receipt, timer};
use crate::{
    ops::{
        connect,
        connect::{briefs, owned, settings, settings::Plan},
    },
    store::Store,
    sys::{
        display::{clip, one_line},
        error::{Code, Error, Result},
        files,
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

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ExtraStatus {
    Added,
    Present,
    Removed,
    Declined,
    Skipped,
}

impl ExtraStatus {
    pub fn label(self) -> &'static str {
        ["added", "present", "removed", "declined", "skipped"][self as usize]
    }

    pub fn is_in_place(self) -> bool {
        matches!(self, Self::Added | Self::Present)
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct ExtraReport {
    pub name: &'static str,
    pub status: ExtraStatus,
    pub detail: Option<String>,
}

/// One that cannot be done is skipped with its reason, and does not stop the others.
pub fn settle(store: &Store, extra: Extra, is_wanted: bool, manuals: &Manuals) -> ExtraReport {
    let (status, detail) = match (apply(store, extra, is_wanted, manuals), is_wanted) {
        (Err(error), _) => (ExtraStatus::Skipped, Some(error.to_string())),
        (Ok(true), true) => (ExtraStatus::Added, None),
        (Ok(false), true) => (ExtraStatus::Present, None),
        (Ok(true), false) => (ExtraStatus::Removed, None),
        (Ok(false), false) => (ExtraStatus::Declined, None),
    };
    ExtraReport { name: extra.name(), status, detail }
}

fn left(what: impl Into<String>, hint: impl Into<String>) -> Error {
    Error::new(Code::Declined, what, hint)
}

/// Returns whether anything changed.
fn apply(store: &Store, extra: Extra, is_wanted: bool, manuals: &Manuals) -> Result<bool> {
    let (paths, share) = (&store.paths, |path: &str| store.paths.data.with_file_name(path));
    let place = |files: Vec<(PathBuf, Vec<u8>)>| {
        let placed = owned::place(paths, extra.name(), if is_wanted { files } else { Vec::new() })?;
        placed.kept.first().map_or(Ok(!placed.changed.is_empty()), |own| {
            Err(left(format!("{} is not ours", paths.tilde(own)), "It was left as it is."))
        })
    };
    match extra {
        Extra::Hooks | Extra::Statusline => {
            let plan = if is_wanted {
                Plan::install(store, extra == Extra::Hooks, extra == Extra::Statusline)
            } else {
                Plan::remove(paths, extra == Extra::Hooks, extra == Extra::Statusline)
            };
            let has_changed = plan?.apply(store)?.changed;
            let is_taken = is_wanted
                && extra == Extra::Statusline
                && settings::installed(&settings::read(paths)?.2).iter().all(|(event, _)| *event != "statusLine");
            if is_taken { Err(left("you have a status line", "It was left as it is.")) } else { Ok(has_changed) }
        }
        Extra::Agents => place(briefs::subagents(paths)),
        Extra::Mcp => mcp(store, is_wanted),
        Extra::Completions => place(vec![
            (share("bash-completion/completions/brain"), manuals.bash.clone()),
            (share("zsh/site-functions/_brain"), manuals.zsh.clone()),
            (share("fish/vendor_completions.d/brain.fish"), manuals.fish.clone()),
        ]),
        Extra::Man => place(vec![(share("man/man1/brain.1"), manuals.man.clone())]),
        Extra::Timer if !is_wanted => {
            if timer::files(paths)[0].0.exists() {
                timer::set_running(paths, false);
            }
            place(Vec::new())
        }
        Extra::Timer => {
            let unneeded = "Hooks still start the worker.";
            process::find(timer::manager())
                .ok_or_else(|| left(format!("there is no `{}` here", timer::manager()), unneeded))?;
            let has_changed = place(timer::files(paths))?;
            let is_running = !has_changed && timer::is_running() || timer::set_running(paths, true);
            if is_running {
                return Ok(has_changed);
            }
            // A unit that was never started would be a standing warning in doctor.
            has_changed.then(|| place(Vec::new())).transpose()?;
            Err(left(format!("`{}` would not start it", timer::manager()), unneeded))
        }
    }
}

/// Claude Code rewrites its own file all the time, so that is changed only through `claude mcp`.
fn mcp(store: &Store, is_wanted: bool) -> Result<bool> {
    let (paths, words) = (&store.paths, connect::words(store, "mcp"));
    let file =
        if paths.claude == paths.home.join(".claude") { &paths.home } else { &paths.claude }.join(".claude.json");
    let servers = files::read_text(&file).ok().flatten().unwrap_or_default();
    let servers: serde_json::Value = serde_json::from_str(&servers).unwrap_or_default();
    let args: Vec<_> =
        match (servers["mcpServers"]["brain"]["command"].as_str().map(|command| command == words[0]), is_wanted) {
            (Some(true), true) | (None | Some(false), false) => return Ok(false),
            (Some(false), true) => {
                return Err(left("Claude Code has another server called brain", "It was left as it is."));
            }
            (None, true) => {
                ["add", "--scope", "user", "brain", "--"].into_iter().chain(words.iter().map(String::as_str)).collect()
            }
            (Some(true), false) => vec!["remove", "--scope", "user", "brain"],
        };
    let by_hand = format!("Run `claude mcp {}` yourself.", shlex::try_join(args.iter().copied()).unwrap_or_default());
    let finished = process::run(
        Command::new("claude").arg("mcp").args(args).env_remove("CLAUDECODE"),
        "",
        Duration::from_secs(30),
    )
    .map_err(|error| left(error.message, &by_hand))?;
    if finished.succeeded { Ok(true) } else { Err(left(clip(&one_line(&finished.stderr), 120), by_hand)) }
}

/// What is wrong with the installation, each with its file and whether it stops `brain` from running.
pub fn faults(paths: &Paths, receipt: &Receipt) -> Vec<(PathBuf, String, bool)> {
    let (layout, mut faults) = (Layout::of(paths), Vec::new());
    if !layout.program().is_file() {
        faults.push((layout.engine.clone(), "it leads to no version; run ./install.sh again".into(), true));
    }
    match process::find("brain") {
        Some(found) if real(&found) == real(&layout.program()) => {}
        Some(other) => faults.push((
            other,
            format!("`brain` on your PATH is this other program, and not {}", paths.tilde(&layout.program())),
            false,
        )),
        None => {
            let dir = receipt
                .link
                .as_ref()
                .filter(|link| link.exists())
                .and_then(|link| link.parent())
                .unwrap_or(&layout.engine);
            faults.push((dir.to_owned(), "`brain` is not on your PATH; add this folder to it".into(), false));
        }
    }
    let missing = briefs::subagents(paths)
        .into_iter()
        .filter(|(file, _)| receipt.choice(Extra::Agents) == Some(true) && !file.exists());
    faults.extend(
        missing.map(|(file, _)| (file, "this subagent is gone; `brain tend install` puts it back".into(), false)),
    );
    if receipt.choice(Extra::Timer) == Some(true) && timer::files(paths)[0].0.exists() && !timer::is_running() {
        faults.push((
            timer::files(paths).remove(0).0,
            "the timer is not running; `brain install --yes` starts it, and --without timer drops it".into(),
            false,
        ));
    }
    faults
}
