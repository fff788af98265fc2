//! `config.toml`: its keys, their defaults, and edits that keep the person's comments.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use toml_edit::{DocumentMut, Item};

use crate::{
    error::{Code, Error, Result},
    files::{self, Durability},
    paths::{Paths, real},
};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct Config {
    pub theme: String,
    pub ascii: bool,
    pub mouse: bool,
    pub discover: bool,
    pub roots: Vec<PathBuf>,
    pub history: History,
    pub agents: Agents,
    pub git: Git,
    pub model: Model,
    pub review: Review,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct Review {
    pub stale_days: u32,
}

impl Default for Review {
    fn default() -> Self {
        Self { stale_days: 180 }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct History {
    pub keep_days: u32,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Agents {
    pub trusted: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Git {
    pub sessions: bool,
    pub denylist: bool,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            theme: "default".into(),
            ascii: false,
            mouse: true,
            discover: true,
            roots: Vec::new(),
            history: History::default(),
            agents: Agents::default(),
            git: Git::default(),
            model: Model::default(),
            review: Review::default(),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    None,
    Anthropic,
    Openai,
    Claude,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct Model {
    pub provider: Provider,
    pub name: String,
    pub base_url: String,
    pub key_env: String,
    pub timeout_seconds: u32,
    pub daily_tokens: u32,
}

impl Default for Model {
    fn default() -> Self {
        let [name, base_url, key_env] = Default::default();
        Self { provider: Provider::None, name, base_url, key_env, timeout_seconds: 120, daily_tokens: 200_000 }
    }
}

impl Default for History {
    fn default() -> Self {
        Self { keep_days: 90 }
    }
}

pub struct Key {
    pub name: &'static str,
    /// Setting it grants something or gives up a safeguard, so an agent may not.
    pub is_consent: bool,
    pub about: &'static str,
}

const fn taste(name: &'static str, about: &'static str) -> Key {
    Key { name, is_consent: false, about }
}

const fn consent(name: &'static str, about: &'static str) -> Key {
    Key { name, is_consent: true, about }
}

pub const KEYS: &[Key] = &[
    taste("theme", "Console colours: default, dark, light, high-contrast, or a theme of your own"),
    taste("ascii", "Draw the console with ASCII symbols only"),
    taste("mouse", "Let the console take clicks and the wheel"),
    taste("review.stale_days", "How long a note may go unchanged and unconfirmed before the review asks about it"),
    consent("discover", "Open Claude Code's memory and the working directory's instruction files"),
    consent("roots", "More folders or files of memory to open"),
    consent("history.keep_days", "How long operations and old versions are kept"),
    consent("agents.trusted", "Let agents approve findings, mark changes as reviewed and give consent"),
    consent("git.sessions", "Let `save` commit sessions/"),
    consent("git.denylist", "Let `save` commit config/denylist.txt"),
    consent("model.provider", "none, anthropic, openai (or any compatible server), or claude (your own `claude -p`)"),
    consent("model.name", "The model; by default Haiku, for anthropic and claude"),
    consent("model.base_url", "The server's address, if it is not the provider's own"),
    consent("model.key_env", "The variable that holds the key, if it is not the provider's usual one"),
    consent("model.timeout_seconds", "The deadline for one call, retries included"),
    consent("model.daily_tokens", "The most that all calls of a day may take"),
];

impl Key {
    pub fn named(name: &str) -> Result<&'static Key> {
        KEYS.iter().find(|key| key.name == name).ok_or_else(|| {
            Error::new(Code::NotFound, format!("there is no setting called `{name}`"), "Use one of these keys.")
                .with_choices(KEYS.iter().map(|key| key.name.to_owned()).collect())
        })
    }
}

impl Config {
    pub fn load(paths: &Paths) -> Result<Self> {
        Self::parse(&files::read_text(&paths.config_file())?.unwrap_or_default(), paths)
    }

    fn parse(text: &str, paths: &Paths) -> Result<Self> {
        toml::from_str(text).map_err(|cause| broken(text, cause.span(), cause.message(), paths))
    }

    /// The keys in the file that are no setting, each with its line.
    pub fn unknown_keys(paths: &Paths) -> Vec<(String, usize)> {
        let text = files::read_text(&paths.config_file()).ok().flatten().unwrap_or_default();
        let Ok(document) = toml_edit::Document::parse(text.as_str()) else { return Vec::new() };
        let (mut tables, mut unknown) =
            (vec![(String::new(), document.as_table() as &dyn toml_edit::TableLike)], Vec::new());
        while let Some((prefix, table)) = tables.pop() {
            for (key, item) in table.iter() {
                let name = format!("{prefix}{key}");
                match item.as_table_like() {
                    Some(inner) => tables.push((name + ".", inner)),
                    None if Key::named(&name).is_err() => unknown.push((name, line_of(&text, item.span()))),
                    None => {}
                }
            }
        }
        unknown
    }

    pub fn get(&self, key: &Key) -> Value {
        let all = serde_json::to_value(self).unwrap_or_default();
        key.name.split('.').fold(&all, |table, part| &table[part]).clone()
    }

    /// Stores `typed` under `key`, read as the type of that key's default.
    pub fn set(paths: &Paths, key: &Key, typed: &str) -> Result<Self> {
        let text = files::read_text(&paths.config_file())?.unwrap_or_default();
        let mut document: DocumentMut =
            text.parse().map_err(|cause: toml_edit::TomlError| broken(&text, cause.span(), cause.message(), paths))?;
        let mut item = document.as_item_mut();
        for part in key.name.split('.') {
            if item.is_none() {
                *item = toml_edit::table();
            }
            let table = item.as_table_like_mut().ok_or_else(|| broken(&text, None, "expected a table", paths))?;
            item = table.entry(part).or_insert(Item::None);
        }
        let mut value = value_for(key, typed)?;
        if let Some(old) = item.as_value() {
            *value.decor_mut() = old.decor().clone();
        }
        *item = Item::Value(value);
        let text = document.to_string();
        let config = Self::parse(&text, paths)?;
        files::write_private(&real(&paths.config_file()), text.as_bytes(), Durability::Synced)?;
        Ok(config)
    }
}

fn value_for(key: &Key, typed: &str) -> Result<toml_edit::Value> {
    let expected = |what: &str| {
        Error::new(Code::Invalid, format!("`{typed}` is no value for `{}`", key.name), format!("Give {what}."))
    };
    Ok(match Config::default().get(key) {
        Value::Bool(_) => typed.parse::<bool>().map_err(|_| expected("true or false"))?.into(),
        Value::Number(_) => i64::from(typed.parse::<u32>().map_err(|_| expected("a whole number"))?).into(),
        Value::Array(_) if typed.starts_with('[') => {
            typed.parse().map_err(|_| expected(r#"a list like ["a", "b"]"#))?
        }
        Value::Array(_) => typed.split(',').map(str::trim).filter(|part| !part.is_empty()).collect(),
        _ => typed.into(),
    })
}

fn line_of(text: &str, span: Option<std::ops::Range<usize>>) -> usize {
    span.and_then(|span| text.get(..span.start)).map_or(1, |head| head.matches('\n').count() + 1)
}

fn broken(text: &str, span: Option<std::ops::Range<usize>>, cause: &str, paths: &Paths) -> Error {
    let line = line_of(text, span);
    let message = format!("{} line {line}: {}", paths.tilde(&paths.config_file()), cause.trim());
    Error::new(Code::Config, message, "Correct that line, or delete it to use the default.")
}
