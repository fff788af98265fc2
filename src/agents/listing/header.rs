//! What a skill, subagent, command or output style says of itself, which is all that a listing is made from.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::{
    sys::display::one_line,
    text::document::{
        Frontmatter,
        frontmatter::{is_block_scalar, split_key, yaml_error},
    },
};

/// So many characters of the body stand in for a description.
const MAX_OPENING: usize = 100;

/// How near the frontmatter is to YAML. Clients differ in how much they forgive.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default, Serialize, Deserialize)]
pub enum Form {
    #[default]
    Sound,
    /// Its only fault is a value with `: ` that is not quoted.
    Colon,
    /// Some other value needs quotes, as `argument-hint: [a] [b]` does.
    Unquoted,
    Broken,
    Missing,
}

impl Form {
    pub fn of(text: &str, fields: &Frontmatter) -> Self {
        let block = &text[fields.inner.clone()];
        let quoting = |needs_it: fn(&str) -> bool| {
            let quoted = |line: &str| {
                let (_, colon) = split_key(line).filter(|_| line.starts_with(char::is_alphabetic))?;
                let value = line[colon..].trim();
                let is_plain = !value.is_empty() && !value.starts_with(['"', '\'']) && !is_block_scalar(value);
                (is_plain && needs_it(value)).then(|| format!("{} \"\"", &line[..colon]))
            };
            yaml_error(&block.lines().map(|line| quoted(line).unwrap_or_else(|| line.into())).join("\n"))
        };
        match () {
            () if fields.end == 0 => Self::Missing,
            () if yaml_error(block).is_none() => Self::Sound,
            () if quoting(|value| value.contains(':')).is_none() => Self::Colon,
            () if quoting(|value| value.contains(|c| ":{}[]*&#!|>%@`".contains(c))).is_none() => Self::Unquoted,
            () => Self::Broken,
        }
    }

    /// Why a client that forgives no more than `worst` refuses it.
    pub fn refusal(self, worst: Self) -> Option<&'static str> {
        let why = if self == Self::Missing { "it has no frontmatter" } else { "its frontmatter is not valid YAML" };
        (self > worst).then_some(why)
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Header {
    pub form: Form,
    pub name: Option<String>,
    pub description: Option<String>,
    pub when_to_use: Option<String>,
    pub tools: Vec<String>,
    pub paths: Vec<String>,
    /// Only the person may start it.
    pub is_manual: bool,
    /// OpenCode's agents of this mode are no subagents.
    pub is_primary: bool,
    pub first_line: String,
    /// The start of the body, without its headings.
    pub opening: String,
}

impl Header {
    pub fn of(text: &str, is_toml: bool) -> Self {
        if is_toml {
            let Ok(table) = toml::from_str::<serde_json::Value>(text) else {
                return Self { form: Form::Broken, ..Self::default() };
            };
            let value = |key: &str| table[key].as_str().map(str::to_owned);
            return Self { name: value("name"), description: value("description"), ..Self::default() };
        }
        let fields = Frontmatter::parse(text);
        let field = |key: &str| fields.entries.iter().find(|entry| entry.key == key);
        let list = |key| field(key).iter().flat_map(|field| &field.values).map(|it| it.text.clone()).collect_vec();
        let value = |key| Some(list(key).join(", ")).filter(|text| !text.is_empty());
        let lines = || text[fields.end..].lines().map(str::trim).filter(|line| !line.is_empty());
        let short = |text: &str| one_line(text).chars().take(MAX_OPENING).collect();
        Self {
            form: Form::of(text, &fields),
            name: value("name"),
            description: value("description"),
            when_to_use: value("when_to_use"),
            tools: list("tools"),
            paths: list("paths"),
            is_manual: value("disable-model-invocation").as_deref() == Some("true"),
            is_primary: value("mode").as_deref() == Some("primary"),
            first_line: short(lines().next().unwrap_or_default().trim_start_matches('#')),
            opening: short(&lines().filter(|line| !line.starts_with('#')).take(3).join(" ")),
        }
    }
}
