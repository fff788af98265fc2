//! `config.toml`: its keys, and edits that keep the person's comments.
//!
//! [`KEYS`] gives each setting's default and help, and [`Config`] and its sections give its type.

use std::path::PathBuf;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use toml::de::{DeTable, DeValue};
use toml_edit::{DocumentMut, Item, TomlError};

use super::{
    error::{Code, Error, Result},
    files::{self, Durability},
    paths::{Paths, real},
};

pub struct Key {
    pub name: &'static str,
    /// As TOML.
    default: &'static str,
    /// Setting it grants something or gives up a safeguard, so an agent may not.
    pub is_consent: bool,
    pub about: &'static str,
}

/// A setting that an agent may change too.
const fn anyone(name: &'static str, default: &'static str, about: &'static str) -> Key {
    Key { name, default, is_consent: false, about }
}

const fn person(name: &'static str, default: &'static str, about: &'static str) -> Key {
    Key { name, default, is_consent: true, about }
}

#[rustfmt::skip]
pub const KEYS: &[Key] = &[
    anyone("theme", "'default'", "Console colours: default, dark, light, high-contrast, or a theme of your own"),
    anyone("ascii", "false", "Draw the console with ASCII symbols only"),
    anyone("mouse", "true", "Let the console take clicks and the wheel"),
    anyone("review.stale_days", "180", "How long a note may go unchanged and unconfirmed before the review asks about it"),
    person("gate.meaning", "false", "Have the local model read reworded sentences in changes and proposals"),
    person("discover", "true", "Open the memory and instruction files of your agents and projects"),
    person("roots", "[]", "More folders or files of memory to open"),
    person("accounts.claude", "[]", "More values of CLAUDE_CONFIG_DIR, whose folders are watched"),
    person("accounts.codex", "[]", "More values of CODEX_HOME, whose folders are watched"),
    person("accounts.gemini", "[]", "More values of GEMINI_CLI_HOME, whose folders are watched"),
    person("accounts.copilot", "[]", "More values of COPILOT_HOME, whose folders are watched"),
    person("conversations.read", "true", "Keep what you type to agents and what they use, for learn, utility and recall"),
    person("conversations.keep_days", "365", "How long a typed prompt is kept"),
    person("history.keep_days", "90", "How long operations and old versions are kept"),
    person("agents.trusted", "false", "Let agents approve findings, mark changes as reviewed and give consent"),
    person("agents.other_projects", "false", "Let hooks and MCP see every project, and not just the current one"),
    person("agents.life", "false", "Let hooks and MCP see life/"),
    person("git.sessions", "false", "Let `save` commit sessions/"),
    person("git.denylist", "false", "Let `save` commit config/denylist.txt"),
    person("model.provider", "'none'", "none, anthropic, openai (or any compatible server), or claude (your own `claude -p`)"),
    person("model.name", "''", "The model; by default Haiku, for anthropic and claude"),
    person("model.base_url", "''", "The server's address, if it is not the provider's own"),
    person("model.key_env", "''", "The variable that holds the key, if it is not the provider's usual one"),
    person("model.timeout_seconds", "120", "The deadline for one call, retries included"),
    person("model.daily_tokens", "200_000", "The most that all calls of a day may take"),
    person("update.check", "true", "Look for a release once a day, when a conversation starts"),
    person("worker.deadline_seconds", "300", "When a background worker is ended, whatever it is doing"),
    person("observer.pass_characters", "6_000", "New characters of a conversation after which the observer runs a pass"),
    person("observer.pass_seconds", "90", "The least time between two such passes"),
    person("observer.task_tokens", "100_000", "The most that the observer may spend on one conversation"),
    person("observer.hour_tokens", "60_000", "The most that it may spend in an hour, on all of them"),
    person("observer.deadline_seconds", "60", "When its worker is ended, whatever it is doing"),
    person("observer.finish_gate", "true", "Let sure advice continue a stopped turn"),
    person("observer.debug", "false", "Keep each request and answer in the state folder"),
    person("observer.off", "[]", "The detectors that do not run"),
    person("transcript.text", "4_000", "Characters kept of each prompt and reply"),
    person("transcript.subagent", "1_500", "Characters kept of a subagent's final message"),
    person("transcript.failure", "400", "Characters kept of a failed tool's output"),
    person("transcript.command", "400", "Characters kept of a shell command"),
    person("transcript.new_text", "200", "Characters kept of what an edit or write puts in"),
    person("transcript.old_text", "100", "Characters kept of what an edit takes out"),
    person("transcript.other", "400", "Characters kept of any other tool's input"),
    person("transcript.excerpt", "8_000", "Characters in an archived conversation"),
];

impl Key {
    pub fn named(name: &str) -> Result<&'static Key> {
        KEYS.iter().find(|key| key.name == name).ok_or_else(|| {
            Error::new(Code::NotFound, format!("there is no setting called `{name}`"), "Use one of these keys.")
                .with_choices(KEYS.iter().map(|key| key.name.to_owned()).collect())
        })
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Config {
    pub theme: String,
    pub ascii: bool,
    pub mouse: bool,
    pub discover: bool,
    pub roots: Vec<PathBuf>,
    /// By the agent's id.
    pub accounts: std::collections::BTreeMap<String, Vec<PathBuf>>,
    pub conversations: Conversations,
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
pub struct Review {
    pub stale_days: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Gate {
    pub meaning: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Conversations {
    pub read: bool,
    pub keep_days: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct History {
    pub keep_days: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Agents {
    pub trusted: bool,
    pub other_projects: bool,
    pub life: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Git {
    pub sessions: bool,
    pub denylist: bool,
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
pub struct Model {
    pub provider: Provider,
    pub name: String,
    pub base_url: String,
    pub key_env: String,
    pub timeout_seconds: u32,
    pub daily_tokens: u32,
}

/// How many characters of each part of a conversation are kept.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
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

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Worker {
    pub deadline_seconds: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Update {
    pub check: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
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

impl Default for Config {
    fn default() -> Self {
        with_defaults("").expect("every setting has a default of its type")
    }
}

fn with_defaults(text: &str) -> Result<Config, toml::de::Error> {
    fn fill_in<'a>(table: &mut DeTable<'a>, defaults: DeTable<'a>) {
        for (key, default) in defaults {
            match (table.get_mut(&key).map(|own| own.get_mut()), default.get_ref()) {
                (Some(DeValue::Table(section)), DeValue::Table(defaults)) => fill_in(section, defaults.clone()),
                (Some(_), _) => {}
                (None, _) => _ = table.insert(key, default),
            }
        }
    }
    let defaults = KEYS.iter().map(|key| format!("{} = {}", key.name, key.default)).join("\n");
    // The parsed table keeps its spans, so an error names its line in `text`.
    let mut table = DeTable::parse(text)?;
    fill_in(table.get_mut(), DeTable::parse(&defaults)?.into_inner());
    Config::deserialize(toml::de::Deserializer::from(table))
}

impl Config {
    pub fn load(paths: &Paths) -> Result<Self> {
        Self::parse(&files::read_text(&paths.config_file())?.unwrap_or_default(), paths)
    }

    fn parse(text: &str, paths: &Paths) -> Result<Self> {
        with_defaults(text).map_err(|cause| broken(text, cause.span(), cause.message(), paths).with_source(cause))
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
        let unparsed = |cause: TomlError| broken(&text, cause.span(), cause.message(), paths).with_source(cause);
        let mut document: DocumentMut = text.parse().map_err(unparsed)?;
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
