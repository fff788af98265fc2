//! `config.toml`: its keys, their defaults, and edits that keep the person's comments.
//!
//! [`Config`] and its sections give each setting's type and default. `keys` lists the settings by name with their help,
//! for the commands and screens that show or set them.

mod keys;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use toml_edit::{DocumentMut, Item};

pub use self::keys::{KEYS, Key};
use crate::sys::{
    error::{Code, Error, Result},
    files,
    files::Durability,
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
    pub gate: Gate,
    pub transcript: Transcript,
    pub worker: Worker,
    pub update: Update,
    pub observer: Observer,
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

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Gate {
    pub meaning: bool,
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
    pub other_projects: bool,
    pub life: bool,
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
            gate: Gate::default(),
            transcript: Transcript::default(),
            worker: Worker::default(),
            update: Update::default(),
            observer: Observer::default(),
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

/// How many characters of each part of a conversation are kept.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(default)]
pub struct Transcript {
    pub text: usize,
    pub subagent: usize,
    pub failure: usize,
    pub command: usize,
    pub new_text: usize,
    pub old_text: usize,
    pub other: usize,
    pub excerpt: usize,
}

impl Default for Transcript {
    fn default() -> Self {
        Self {
            text: 4_000,
            subagent: 1_500,
            failure: 400,
            command: 400,
            new_text: 200,
            old_text: 100,
            other: 400,
            excerpt: 8_000,
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct Worker {
    pub deadline_seconds: u32,
}

impl Default for Worker {
    fn default() -> Self {
        Self { deadline_seconds: 300 }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct Update {
    pub check: bool,
}

impl Default for Update {
    fn default() -> Self {
        Self { check: true }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct Observer {
    pub pass_characters: usize,
    pub pass_seconds: u32,
    pub task_tokens: usize,
    pub hour_tokens: usize,
    pub deadline_seconds: u32,
    pub finish_gate: bool,
    pub debug: bool,
    pub off: Vec<String>,
}

impl Default for Observer {
    fn default() -> Self {
        Self {
            pass_characters: 6_000,
            pass_seconds: 90,
            task_tokens: 100_000,
            hour_tokens: 60_000,
            deadline_seconds: 60,
            finish_gate: true,
            debug: false,
            off: Vec::new(),
        }
    }
}

impl Config {
    pub fn load(paths: &Paths) -> Result<Self> {
        Self::parse(&files::read_text(&paths.config_file())?.unwrap_or_default(), paths)
    }

    fn parse(text: &str, paths: &Paths) -> Result<Self> {
        toml::from_str(text).map_err(|cause| broken(text, cause.span(), cause.message(), paths).with_source(cause))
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

    /// What `typed` would be as the value of `key`.
    pub fn value(paths: &Paths, key: &Key, typed: &str) -> Result<Value> {
        Ok(Self::parse(&format!("{} = {}", key.name, value_for(key, typed)?), paths)?.get(key))
    }

    /// Stores `typed` under `key`, read as the type of that key's default.
    pub fn set(paths: &Paths, key: &Key, typed: &str) -> Result<Self> {
        let text = files::read_text(&paths.config_file())?.unwrap_or_default();
        let mut document: DocumentMut = text.parse().map_err(|cause: toml_edit::TomlError| {
            broken(&text, cause.span(), cause.message(), paths).with_source(cause)
        })?;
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
        Value::Bool(_) => typed.parse::<bool>().map_err(|cause| expected("true or false").with_source(cause))?.into(),
        Value::Number(_) => {
            i64::from(typed.parse::<u32>().map_err(|cause| expected("a whole number").with_source(cause))?).into()
        }
        Value::Array(_) if typed.starts_with('[') => typed
            .parse::<toml_edit::Value>()
            .map_err(|cause| expected(r#"a list like ["a", "b"]"#).with_source(cause))?,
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
