//! `init`, `demo`, `roots`, `trust` and `config`.

use std::path::{Path, PathBuf};

use clap::Subcommand;
use serde_json::Value;

use super::output::{Output, Page, Tone::*};
use crate::{
    ops::{
        notes::{demo, roots, trunk},
        setup::config,
    },
    store::{ExistingRepository, Setup, Store, UnreadImport},
    sys::{
        config::KEYS,
        display::count,
        error::{Exit, Result},
    },
    tui,
};

#[derive(Debug, Subcommand)]
pub enum Trunk {
    /// Create the trunk
    Init {
        /// Let brain commit in a git repository that is already there
        #[arg(long)]
        adopt: bool,
    },
    /// Add a few sample notes to look around with
    Demo {
        /// Take them out again, except any that you edited
        #[arg(long)]
        remove: bool,
    },
    /// List the folders of memory that are open
    Roots {
        /// Stop watching the account in this config folder. Nothing in it is deleted
        #[arg(long, value_name = "DIR")]
        unwatch: Option<PathBuf>,
    },
    /// Let a repository's instruction files import from outside it
    Trust {
        #[arg(default_value = ".")]
        dir: PathBuf,
        /// Stop trusting it
        #[arg(long)]
        revoke: bool,
    },
}

#[derive(Debug, Subcommand)]
pub enum Config {
    /// Print one setting
    Get { key: String },
    /// Change one setting
    Set { key: String, value: String },
    /// Print every setting
    List,
}

pub fn run(store: &Store, out: Output, command: Trunk) -> Result<Exit> {
    match command {
        Trunk::Init { adopt } => {
            let existing = if adopt { ExistingRepository::Adopt } else { ExistingRepository::LeaveAlone };
            out.print(store, &trunk::init(store, existing)?, print_initialised)
        }
        Trunk::Demo { remove } => {
            let report = if remove { demo::remove(store) } else { demo::install(store) }?;
            out.show(&report, |page| {
                page.say(report.sentence());
                if remove {
                    page.lines(Plain, report.kept.iter().map(|path| format!("Kept {path}, which you edited.")));
                } else if !report.added.is_empty() {
                    page.say("Open them with `brain tui`, and take them out with `brain demo --remove`.");
                }
            })
        }
        Trunk::Roots { unwatch: Some(dir) } => {
            let report = roots::unwatch(store, &dir)?;
            let folder = store.paths.tilde(Path::new(&report.unwatched));
            out.say(
                &report,
                format!("{folder} is not watched any more, until brain or one of its hooks runs under it."),
            )
        }
        Trunk::Roots { unwatch: None } => out.print(store, &roots::list_roots(store), print_roots),
        Trunk::Trust { dir, revoke } => {
            let report = roots::trust(store, &dir, !revoke)?;
            let repository = store.paths.tilde(Path::new(&report.repository));
            out.say(&report, format!("{repository} is {} trusted.", if report.trusted { "now" } else { "not" }))
        }
    }
}

fn print_initialised(page: &mut Page, store: &Store, report: &trunk::Initialised) {
    let verb = if report.created.is_empty() { "The trunk is already set up in" } else { "Set up the trunk in" };
    page.say(format!("{verb} {}.", store.paths.tilde(&store.trunk().dir))).say(report.history.explanation());
}

fn print_roots(page: &mut Page, store: &Store, list: &roots::RootList) {
    let width = list.roots.iter().map(|root| root.id.chars().count()).max().unwrap_or(0);
    for root in &list.roots {
        page.put(Strong, format!("{:<width$}  ", root.id))
            .put(Plain, format!("{:<16}{:<21}", root.status(), root.kind.label()));
        page.put(Muted, store.paths.tilde(root.location.as_ref()));
        page.line(Warn, root.read_only.map(|why| format!("  read-only: {why}")).unwrap_or_default());
    }
    for UnreadImport { target, from, line, repository, .. } in &list.unread_imports {
        page.put(Warn, "not read: ").say(format!("@{target} in {from} line {line} leaves {repository}"));
    }
    if !list.unread_imports.is_empty() {
        page.say(format!("Allow {} with `brain trust DIR`.", count(list.unread_imports.len(), "import")));
    }
}

pub fn config(setup: &Setup, out: Output, action: Option<Config>) -> Result<Exit> {
    let setting = match action {
        Some(Config::Get { key }) => config::get(&setup.paths, &key)?,
        Some(Config::Set { key, value }) => config::set(&setup.paths, setup.actor, &key, &value, tui::check_theme)?,
        None | Some(Config::List) => return list_settings(setup, out),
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
