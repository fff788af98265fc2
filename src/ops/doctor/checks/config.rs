//! Faults in the config file.

use super::prelude::*;
use crate::sys::{
    config::{Config, KEYS},
    display::likeliest,
};

pub const CHECK: Check = Check {
    id: "config",
    title: "Config",
    finds: "A config file that does not parse, a bad value, an unknown key",
    why: "A setting that cannot be read does nothing.",
    runs: &[Run::Setup(check)],
    ..Check::DEFAULT
};

fn check(SetupInput { store, .. }: &SetupInput, out: &mut Outcome) {
    let file = store.paths.config_file();
    if let Err(error) = Config::load(&store.paths) {
        let line =
            error.message.split(" line ").nth(1).and_then(|rest| rest.split(':').next()?.parse().ok()).unwrap_or(1);
        out.add(Finding { line, ..Finding::at(store, &file, error.to_string()).failing() });
    }
    for (key, line) in Config::unknown_keys(&store.paths) {
        let likely = likeliest(&key, KEYS.iter().map(|key| key.name)).map(|name| format!("; did you mean `{name}`?"));
        let message = format!("`{key}` is no setting{}", likely.unwrap_or_default());
        out.add(Finding { line, ..Finding::at(store, &file, message) });
    }
}
