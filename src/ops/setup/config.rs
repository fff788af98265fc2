//! `config`: reads and changes settings. It needs no store, so that a config which keeps the store from opening can
//! still be corrected.

use serde::Serialize;
use serde_json::{Map, Value};

use crate::{
    store::history::Actor,
    sys::{
        config::{Config, KEYS, Key},
        error::Result,
        paths::Paths,
    },
};

#[derive(Debug, Serialize)]
pub struct Setting {
    pub key: &'static str,
    /// A string, number, boolean or list, depending on the key.
    pub value: Value,
}

#[derive(Debug, Serialize)]
pub struct SettingList {
    pub file: String,
    /// In the order of [`KEYS`].
    pub settings: Map<String, Value>,
}

pub fn list(paths: &Paths) -> Result<SettingList> {
    let config = Config::load(paths)?;
    Ok(SettingList {
        file: paths.config_file().to_string_lossy().into_owned(),
        settings: KEYS.iter().map(|key| (key.name.to_owned(), config.get(key))).collect(),
    })
}

pub fn get(paths: &Paths, key: &str) -> Result<Setting> {
    let key = Key::named(key)?;
    Ok(Setting { key: key.name, value: Config::load(paths)?.get(key) })
}

/// The caller supplies `check_theme`, because only the console, which is above this layer, can read a theme.
pub fn set(
    paths: &Paths,
    actor: Actor,
    key: &str,
    value: &str,
    check_theme: fn(&Paths, &str) -> Result<()>,
) -> Result<Setting> {
    let key = Key::named(key)?;
    if key.is_consent {
        // If the config cannot be read, the defaults apply, and they trust no agent.
        let config = Config::load(paths).unwrap_or_default();
        actor.require_person(&config, &format!("change `{}`", key.name))?;
    }
    if key.name == "theme" {
        check_theme(paths, value)?;
    }
    let config = Config::set(paths, key, value)?;
    if !config.conversations.read {
        crate::store::conversations::clear(paths)?;
    }
    tracing::debug!(key = key.name, "changed a setting");
    Ok(Setting { key: key.name, value: config.get(key) })
}
