//! `init`, `demo`, `roots`, `trust`, `config`, `completions` and `version`.

use std::path::Path;

use serde_json::{Map, Value, json};

use super::{
    args,
    output::{Output, Tone::*},
};
use crate::{
    ops::notes::{demo, read, trunk},
    store::{Catalog, Setup, Store},
    sys::{
        config::{Config, KEYS, Key},
        display::count,
        error::{Exit, Result},
        state,
    },
};

pub fn init(store: &Store, out: Output, adopt: bool) -> Result<Exit> {
    let report = trunk::init(store, adopt)?;
    out.show(&report, |page| {
        let verb = if report.created.is_empty() { "The trunk is already set up in" } else { "Set up the trunk in" };
        page.say(format!("{verb} {}.", store.paths.tilde(&store.trunk().dir))).say(report.history.explanation());
    })
}

pub fn demo(store: &Store, out: Output, remove: bool) -> Result<Exit> {
    let report = if remove { demo::remove(store)? } else { demo::install(store)? };
    out.show(&report, |page| {
        page.say(report.sentence());
        report.kept.iter().filter(|_| remove).for_each(|path| _ = page.say(format!("Kept {path}, which you edited.")));
        if !report.added.is_empty() {
            page.say("Open them with `brain tui`, and take them out with `brain demo --remove`.");
        }
    })
}

pub fn roots(store: &Store, out: Output) -> Result<Exit> {
    let roots = read::roots(store, &Catalog::load(store));
    out.show(&json!({ "roots": roots, "unread_imports": store.unread_imports }), |page| {
        let width = roots.iter().map(|root| root.id.chars().count()).max().unwrap_or(0);
        for root in &roots {
            page.put(Strong, format!("{:<width$}  ", root.id))
                .put(Plain, format!("{:<16}{:<21}", root.status(), root.kind.label()));
            page.line(Muted, store.paths.tilde(root.location.as_ref()));
        }
        for import in &store.unread_imports {
            page.put(Warn, "not read: ").say(format!(
                "@{} in {} line {} leaves {}",
                import.target, import.from, import.line, import.repository
            ));
        }
        if !store.unread_imports.is_empty() {
            page.say(format!("Allow {} with `brain trust DIR`.", count(store.unread_imports.len(), "import")));
        }
    })
}

pub fn trust(store: &Store, out: Output, dir: &Path, revoke: bool) -> Result<Exit> {
    let top = store.set_trust(dir, !revoke)?;
    let sentence = format!("{} is {} trusted.", store.paths.tilde(&top), if revoke { "not" } else { "now" });
    out.show(&json!({ "repository": top.to_string_lossy(), "trusted": !revoke }), |page| _ = page.say(sentence))
}

pub fn config(setup: &Setup, out: Output, action: Option<args::Config>) -> Result<Exit> {
    let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let (key, config) = match action {
        Some(args::Config::Get { key }) => (Key::named(&key)?, Config::load(&setup.paths)?),
        Some(args::Config::Set { key, value }) => {
            let key = Key::named(&key)?;
            if key.is_consent {
                setup.actor.require_person(
                    &Config::load(&setup.paths).unwrap_or_default(),
                    &format!("change `{}`", key.name),
                )?;
            }
            if key.name == "theme" {
                crate::tui::check_theme(&setup.paths, &value)?;
            }
            (key, Config::set(&setup.paths, key, &value)?)
        }
        None | Some(args::Config::List) => {
            let config = Config::load(&setup.paths)?;
            let settings: Map<_, _> = KEYS.iter().map(|key| (key.name.to_owned(), config.get(key))).collect();
            return out.show(
                &json!({ "file": setup.paths.config_file().to_string_lossy(), "settings": settings }),
                |page| {
                    for key in KEYS {
                        page.put(Plain, format!("{:<34} ", format!("{} = {}", key.name, config.get(key))))
                            .line(Muted, format!("# {}", key.about));
                    }
                },
            );
        }
    };
    let value = config.get(key);
    out.show(&json!({ "key": key.name, "value": value }), |page| _ = page.say(plain(&value)))
}

pub fn completion_script(shell: clap_complete::Shell) -> Vec<u8> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut args::command(), "brain", &mut script);
    script
}

pub fn completions(out: Output, shell: clap_complete::Shell) -> Result<Exit> {
    let script = completion_script(shell);
    let script = String::from_utf8_lossy(&script);
    out.show(&json!({ "shell": shell.to_string(), "script": script }), |page| page.verbatim(&script))
}

pub fn version(out: Output) -> Result<Exit> {
    let version = env!("CARGO_PKG_VERSION");
    out.show(&json!({ "version": version, "state_format": state::FORMAT }), |page| {
        _ = page.say(format!("brain {version}"))
    })
}
