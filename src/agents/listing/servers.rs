//! The MCP servers and hooks that settings name. Nothing is started, and only names are taken from the settings: their
//! variables, headers, arguments and addresses may hold secrets.

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::Value;

use crate::{
    agents::{
        context::{ContextFile, FileKind, When},
        loader::StartingPlace,
    },
    checks::secrets::mask,
    text::note::file_name,
};

#[derive(Debug)]
pub struct Server {
    pub name: String,
    pub file: PathBuf,
    pub is_on: bool,
    /// What a transcript shows that it added to the first request.
    pub sent: Option<String>,
}

impl Server {
    /// Adds those of a table of servers. One replaces an earlier one of its name.
    pub fn add_all(servers: &mut Vec<Self>, file: &Path, table: &Value) {
        for (name, entry) in table.as_object().into_iter().flatten().filter(|(_, entry)| entry.is_object()) {
            let is_on = entry["enabled"] != false && entry["disabled"] != true;
            servers.retain(|server| server.name != *name);
            servers.push(Self { name: name.clone(), file: file.to_owned(), is_on, sent: None });
        }
    }

    pub(super) fn into_file(self, place: &StartingPlace) -> ContextFile {
        let state = if self.is_on { "" } else { ", and switched off" };
        let reason = format!("an MCP server, named in {}{state}", place.name(&self.file));
        let is_unknown = self.is_on && self.sent.is_none();
        ContextFile {
            kind: FileKind::Mcp,
            when: if self.is_on { When::Start } else { When::Never },
            listed_as: Some(mask(&self.name)),
            shortfall: is_unknown.then(|| "not counted: no conversation here shows its size".into()),
            ..ContextFile::whole(&self.file, mask(&self.sent.unwrap_or_default()), reason)
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct NamedHook {
    pub event: String,
    /// The tools or occasions that it is limited to.
    pub matcher: Option<String>,
    /// The name of the program that it runs, if its command starts with one.
    pub program: Option<String>,
    pub file: PathBuf,
}

impl NamedHook {
    /// Those under `hooks` in a file of settings, whether or not they are in groups.
    pub fn all_in(file: &Path, settings: &Value) -> Vec<Self> {
        let mut found = Vec::new();
        for (event, groups) in settings["hooks"].as_object().into_iter().flatten() {
            for group in groups.as_array().into_iter().flatten().filter(|group| group.is_object()) {
                for hook in group["hooks"].as_array().map_or(std::slice::from_ref(group), Vec::as_slice) {
                    let program = hook["command"].as_str().or(hook["bash"].as_str()).and_then(program_of);
                    let matcher = group["matcher"].as_str().filter(|matcher| !matcher.is_empty()).map(mask);
                    found.push(Self { event: mask(event), matcher, program, file: file.to_owned() });
                }
            }
        }
        found
    }

    /// A row for each, with its file. Neighbours that would read alike share one.
    pub fn rows(hooks: &[Self]) -> impl Iterator<Item = (String, &Path)> {
        hooks.chunk_by(|a, b| a == b).map(|alike| {
            let Self { event, matcher, program, file } = &alike[0];
            let matcher = matcher.as_ref().map(|matcher| format!(" ({matcher})")).unwrap_or_default();
            let program = program.as_ref().map(|program| format!("  {program}")).unwrap_or_default();
            let times = if alike.len() > 1 { format!(", {} hooks", alike.len()) } else { String::new() };
            (format!("{event}{matcher}{program}{times}"), file.as_path())
        })
    }
}

/// A command that starts with one of these runs its program later.
const SHELL_WORDS: [&str; 8] = ["export", "cd", "set", "if", "for", "test", "source", "."];

fn program_of(command: &str) -> Option<String> {
    let first = shlex::Shlex::new(command).next().filter(|word| !word.contains(['=', ':']))?;
    let name = Some(file_name(&first)).filter(|name| !SHELL_WORDS.contains(name))?;
    name.chars().all(|c| c.is_alphanumeric() || "._-".contains(c)).then(|| mask(name))
}
