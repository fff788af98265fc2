//! `init`, `demo`, `roots`, `trust`, `config`, `completions` and `version`.

use std::path::Path;

use serde::Serialize;
use serde_json::Value;

use super::{
    args,
    output::{Output, Tone::*},
};
use crate::{
    ops::{
        notes::{
            demo,
            roots::{self, TrustRequest},
            trunk,
        },
        setup::config,
    },
    store::{ExistingRepository, Setup, Store},
    sys::{
        config::KEYS,
        display::count,
        error::{Exit, Result},
        state,
    },
    tui,
};

pub fn init(store: &Store, out: Output, adopt: bool) -> Result<Exit> {
    let existing = if adopt { ExistingRepository::Adopt } else { ExistingRepository::LeaveAlone };
    let report = trunk::init(store, existing)?;
    out.show(&report, |page| {
        let verb = if report.created.is_empty() { "The trunk is already set up in" } else { "Set up the trunk in" };
        page.say(format!("{verb} {}.", store.paths.tilde(&store.trunk().dir))).say(report.history.explanation());
    })
}

pub fn install_demo(store: &Store, out: Output) -> Result<Exit> {
    let report = demo::install(store)?;
    out.show(&report, |page| {
        page.say(report.sentence());
        if !report.added.is_empty() {
            page.say("Open them with `brain tui`, and take them out with `brain demo --remove`.");
        }
    })
}

pub fn remove_demo(store: &Store, out: Output) -> Result<Exit> {
    let report = demo::remove(store)?;
    out.show(&report, |page| {
        page.say(report.sentence());
        for path in &report.kept {
            page.say(format!("Kept {path}, which you edited."));
        }
    })
}

pub fn roots(store: &Store, out: Output) -> Result<Exit> {
    let list = roots::list(store);
    out.show(&list, |page| {
        let width = list.roots.iter().map(|root| root.id.chars().count()).max().unwrap_or(0);
        for root in &list.roots {
            page.put(Strong, format!("{:<width$}  ", root.id))
                .put(Plain, format!("{:<16}{:<21}", root.status(), root.kind.label()));
            page.put(Muted, store.paths.tilde(root.location.as_ref()));
            page.line(Warn, root.read_only.map(|why| format!("  read-only: {why}")).unwrap_or_default());
        }
        for import in &list.unread_imports {
            page.put(Warn, "not read: ").say(format!(
                "@{} in {} line {} leaves {}",
                import.target, import.from, import.line, import.repository
            ));
        }
        if !list.unread_imports.is_empty() {
            page.say(format!("Allow {} with `brain trust DIR`.", count(list.unread_imports.len(), "import")));
        }
    })
}

pub fn trust(store: &Store, out: Output, request: TrustRequest) -> Result<Exit> {
    let report = roots::trust(store, request)?;
    let repository = store.paths.tilde(Path::new(&report.repository));
    out.say(&report, format!("{repository} is {} trusted.", if report.trusted { "now" } else { "not" }))
}

pub fn config(setup: &Setup, out: Output, action: Option<args::Config>) -> Result<Exit> {
    let setting = match action {
        Some(args::Config::Get { key }) => config::get(&setup.paths, &key)?,
        Some(args::Config::Set { key, value }) => {
            config::set(&setup.paths, setup.actor, &key, &value, tui::check_theme)?
        }
        None | Some(args::Config::List) => return list_settings(setup, out),
    };
    match &setting.value {
        Value::String(text) => out.say(&setting, text),
        other => out.say(&setting, other.to_string()),
    }
}

fn list_settings(setup: &Setup, out: Output) -> Result<Exit> {
    let list = config::list(&setup.paths)?;
    out.show(&list, |page| {
        for (key, value) in KEYS.iter().zip(list.settings.values()) {
            let assignment = format!("{} = {value}", key.name);
            page.put(Plain, format!("{assignment:<34} ")).line(Muted, format!("# {}", key.about));
        }
    })
}

pub fn completion_script(shell: clap_complete::Shell) -> Vec<u8> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut args::command(), "brain", &mut script);
    script
}

#[derive(Serialize)]
struct CompletionsReport {
    shell: String,
    script: String,
}

pub fn completions(out: Output, shell: clap_complete::Shell) -> Result<Exit> {
    let script = String::from_utf8_lossy(&completion_script(shell)).into_owned();
    let report = CompletionsReport { shell: shell.to_string(), script };
    out.show(&report, |page| page.verbatim(&report.script))
}

#[derive(Serialize)]
struct VersionReport {
    version: &'static str,
    state_format: u32,
}

#[derive(Serialize)]
struct CommandList {
    commands: Vec<args::ListedCommand>,
}

pub fn commands(out: Output) -> Result<Exit> {
    let list = CommandList { commands: args::listed() };
    out.show(&list, |page| page.verbatim(&args::listing(&list.commands)))
}

pub fn version(out: Output) -> Result<Exit> {
    let report = VersionReport { version: env!("CARGO_PKG_VERSION"), state_format: state::FORMAT };
    out.say(&report, format!("brain {}", report.version))
}
