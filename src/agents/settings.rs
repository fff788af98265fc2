//! Our entries in an agent's settings. They are edited in the syntax tree, so all else keeps its bytes and order.
//!
//! Four agents lay out their hooks alike: an event, its groups, and each group's commands.

use std::path::PathBuf;

use jsonc_parser::{
    ParseOptions,
    cst::{CstInputValue, CstObject, CstRootNode},
};
use serde_json::{Map, Value, json};

use super::{
    hook::{Hook, TIMEOUT_SECONDS},
    setup::{Program, is_our_command, is_our_server},
};
use crate::sys::paths::Paths;

const STATUS_LINE: &str = "statusLine";
const SERVERS: &str = "mcpServers";
pub(super) const OTHER_SERVER: &str = "has another MCP server called brain (--no-mcp leaves ours out)";

/// Fill in what applies, and end with `..Wiring::BLANK`.
#[derive(Debug)]
pub struct Wiring {
    /// What its hooks are told with `--tool`.
    pub tool: Option<&'static str>,
    /// The JSON file that holds its hooks.
    pub file: fn(&Paths) -> PathBuf,
    pub allows_comments: bool,
    /// What that file has to state as its `version`.
    pub version: Option<u32>,
    /// The agent's name for each event that we want, with the hook that it runs.
    pub events: &'static [(&'static str, Hook)],
    /// In the agent's own unit.
    pub timeout: fn(Hook) -> u64,
    /// Which starts of a conversation get a briefing.
    pub start_matcher: Option<&'static str>,
    pub has_status_line: bool,
    pub server: Option<ServerEntry>,
    /// What the person has to do before the hooks run.
    pub next_step: Option<&'static str>,
}

/// Where an agent keeps its MCP servers, if we may edit that.
#[derive(Debug)]
pub struct ServerEntry {
    pub file: fn(&Paths) -> PathBuf,
    /// The file's text with our server or, given no program, without. An error says what is wrong with the file.
    pub edit: fn(&str, Option<&Program>) -> Result<String, String>,
}

impl Wiring {
    pub(super) const BLANK: Self = Self {
        tool: None,
        file: |_| PathBuf::new(),
        allows_comments: false,
        version: None,
        events: &[],
        timeout: |_| TIMEOUT_SECONDS,
        start_matcher: None,
        has_status_line: false,
        server: None,
        next_step: None,
    };

    /// The settings in a text. An error says what is wrong with the file.
    pub fn parse(&self, text: &str) -> Result<Value, String> {
        let settings: Value = match text.trim() {
            "" => json!({}),
            _ if self.allows_comments => tree(text)?.to_serde_value().unwrap_or_default(),
            _ => serde_json::from_str(text).map_err(|cause| format!("is not valid JSON: {cause}"))?,
        };
        let has_lists = |hooks: &Value| {
            hooks.is_object() && self.events.iter().all(|(event, _)| hooks.get(event).is_none_or(Value::is_array))
        };
        if !settings.is_object() || !settings.get("hooks").is_none_or(has_lists) {
            return Err("is not laid out as settings are: `hooks` should map events to lists".into());
        }
        Ok(settings)
    }
}

fn tree(text: &str) -> Result<CstRootNode, String> {
    // Comments are all that an agent allows beyond JSON.
    let options = ParseOptions {
        allow_comments: true,
        allow_loose_object_property_names: false,
        allow_trailing_commas: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    };
    CstRootNode::parse(text, &options).map_err(|cause| format!("is not valid JSON: {cause}"))
}

/// The text of a JSON file after a change to its object. A blank file that nothing is added to stays blank.
pub fn edited(text: &str, change: impl FnOnce(&CstObject) -> Result<(), String>) -> Result<String, String> {
    let start = if text.trim().is_empty() { "{}\n" } else { text };
    let tree = tree(start)?;
    let root = tree.object_value().ok_or("is not a JSON object")?;
    let keys: Vec<_> = root.properties().iter().filter_map(|field| field.name()?.decoded_value().ok()).collect();
    // Of two equal keys the agent reads the last, and we would edit the first.
    if let Some(twice) = ["hooks", SERVERS].iter().find(|key| keys.iter().filter(|other| other == key).count() > 1) {
        return Err(format!("has `{twice}` twice"));
    }
    change(&root)?;
    Ok(Some(tree.to_string()).filter(|changed| changed != start).unwrap_or(text.to_owned()))
}

/// The [`ServerEntry::edit`] of a JSON file. Whatever else the person has set for our server stays.
pub(super) fn with_server(text: &str, program: Option<&Program>) -> Result<String, String> {
    edited(text, |root| {
        let servers = root.object_value(SERVERS);
        let present = servers.as_ref().and_then(|servers| servers.get("brain"));
        let entry = present.as_ref().and_then(|present| present.object_value());
        let ours = entry.filter(|entry| {
            let entry = entry.to_serde_value().unwrap_or_default();
            let args: Vec<_> = entry["args"].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
            is_our_server(entry["command"].as_str(), &args)
        });
        match (program.map(Program::mcp_server), present, ours) {
            (Some(_), None, _) if servers.is_none() && root.get(SERVERS).is_some() => {
                return Err(format!("is not laid out as settings are: `{SERVERS}` should be an object"));
            }
            (Some(wanted), None, _) => _ = root.object_value_or_set(SERVERS).append("brain", to_syntax(&wanted)),
            (Some(_), Some(_), None) => return Err(OTHER_SERVER.into()),
            (Some(wanted), Some(_), Some(entry)) => {
                let now = entry.to_serde_value().unwrap_or_default();
                for key in ["command", "args"].into_iter().filter(|key| now[key] != wanted[key]) {
                    match entry.get(key) {
                        Some(field) => field.set_value(to_syntax(&wanted[key])),
                        None => _ = entry.append(key, to_syntax(&wanted[key])),
                    }
                }
            }
            (None, Some(present), Some(_)) => {
                present.remove();
                remove_if_bare(root, SERVERS);
            }
            (None, ..) => {}
        }
        Ok(())
    })
}

/// All the hooks that we add, and the status line, as settings of their own.
pub(super) fn block(wiring: &Wiring, program: &Program) -> Value {
    let group = |&(event, hook): &(&str, Hook)| (event.into(), json!([hook_group(wiring, program, hook)]));
    let hooks: Map<_, _> = wiring.events.iter().map(group).collect();
    let mut settings = json!({ "hooks": hooks });
    if wiring.has_status_line {
        settings[STATUS_LINE] = status_line(program);
    }
    if let Some(version) = wiring.version {
        settings["version"] = version.into();
    }
    settings
}

fn hook_command(wiring: &Wiring, program: &Program, hook: Hook) -> String {
    let tool = wiring.tool.map(|tool| format!(" --tool {tool}")).unwrap_or_default();
    program.command(&format!("hooks {hook}{tool}"))
}

fn hook_group(wiring: &Wiring, program: &Program, hook: Hook) -> Value {
    let command = hook_command(wiring, program, hook);
    let hooks = json!([{ "type": "command", "command": command, "timeout": (wiring.timeout)(hook) }]);
    match wiring.start_matcher.filter(|_| hook == Hook::SessionStart) {
        Some(matcher) => json!({ "matcher": matcher, "hooks": hooks }),
        None => json!({ "hooks": hooks }),
    }
}

fn status_line(program: &Program) -> Value {
    json!({ "type": "command", "command": program.command("statusline") })
}

pub fn disables_hooks(settings: &Value) -> bool {
    settings["disableAllHooks"] == true || settings["hooksConfig"]["enabled"] == false
}

/// Each of our hooks in some settings: the event that it is under, and its command.
pub fn our_hooks(settings: &Value) -> Vec<(&str, &str)> {
    let mut found = Vec::new();
    for (event, groups) in settings["hooks"].as_object().into_iter().flatten() {
        let hooks = groups.as_array().into_iter().flatten().filter_map(|group| group["hooks"].as_array()).flatten();
        let commands = hooks.filter_map(|hook| hook["command"].as_str()).filter(|command| is_our_command(command));
        found.extend(commands.map(|command| (event.as_str(), command)));
    }
    found
}

pub fn has_our_status_line(settings: &Value) -> bool {
    settings[STATUS_LINE]["command"].as_str().is_some_and(is_our_command)
}

/// Leaves each of our hooks that is right where it stands, takes out the rest of ours, and appends what is missing.
/// Given no program, it takes out all of ours.
pub fn set_hooks(root: &CstObject, wiring: &Wiring, program: Option<&Program>) {
    let Some(program) = program else { return retain_our_hooks(root, |_, _| false) };
    if let Some(version) = wiring.version.filter(|_| root.get("version").is_none()) {
        root.append("version", to_syntax(&version.into()));
    }
    let mut missing = wiring.events.to_vec();
    retain_our_hooks(root, |event, command| {
        let is_it = |&(wanted, hook): &(&str, Hook)| wanted == event && hook_command(wiring, program, hook) == command;
        missing.iter().position(is_it).map(|at| missing.remove(at)).is_some()
    });
    for (event, hook) in missing {
        let groups = root.object_value_or_set("hooks").array_value_or_set(event);
        groups.append(to_syntax(&hook_group(wiring, program, hook)));
    }
}

/// Sets our status line or, given no program, removes it. One of the person's own stays.
pub fn set_status_line(root: &CstObject, program: Option<&Program>) {
    let ours = root.object_value(STATUS_LINE).and_then(|line| Some((our_command(&line)?, line.get("command")?)));
    match (program.map(status_line), root.get(STATUS_LINE), ours) {
        (Some(wanted), None, _) => _ = root.append(STATUS_LINE, to_syntax(&wanted)),
        (Some(wanted), _, Some((now, field))) if wanted["command"] != now => {
            field.set_value(to_syntax(&wanted["command"]))
        }
        (None, Some(line), Some(_)) => line.remove(),
        _ => {}
    }
}

/// The command of a hook or status line, if it is ours.
fn our_command(entry: &CstObject) -> Option<String> {
    entry.to_serde_value()?["command"].as_str().filter(|command| is_our_command(command)).map(str::to_owned)
}

/// Takes out those of our hooks that `keep` refuses, given the event and the command, and whatever that leaves empty.
/// What was empty before is the person's, and stays.
fn retain_our_hooks(root: &CstObject, mut keep: impl FnMut(&str, &str) -> bool) {
    let Some(events) = root.object_value("hooks").filter(|events| !events.properties().is_empty()) else { return };
    for event in events.properties() {
        let Some(name) = event.name().and_then(|name| name.decoded_value().ok()) else { continue };
        let Some(groups) = event.array_value().filter(|groups| !groups.elements().is_empty()) else { continue };
        for group in groups.elements() {
            let hooks = group.as_object().and_then(|group| group.array_value("hooks"));
            let Some(hooks) = hooks.filter(|hooks| !hooks.elements().is_empty()) else { continue };
            for hook in hooks.elements() {
                if let Some(command) = hook.as_object().as_ref().and_then(our_command)
                    && !keep(&name, &command)
                {
                    hook.remove();
                }
            }
            if hooks.elements().is_empty() {
                group.remove();
            }
        }
        if is_bare(&groups) {
            event.remove();
        }
    }
    remove_if_bare(root, "hooks");
}

/// Whether an object or list has nothing in it, not even a comment.
fn is_bare(node: &impl ToString) -> bool {
    node.to_string().chars().all(|c| c.is_whitespace() || "{}[]".contains(c))
}

fn remove_if_bare(root: &CstObject, key: &str) {
    if let Some(field) = root.get(key).filter(|field| field.value().is_some_and(|value| is_bare(&value))) {
        field.remove();
    }
}

fn to_syntax(value: &Value) -> CstInputValue {
    match value {
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(key, value)| (key.clone(), to_syntax(value))).collect())
        }
        Value::Array(items) => CstInputValue::Array(items.iter().map(to_syntax).collect()),
        Value::String(text) => text.as_str().into(),
        other => CstInputValue::Number(other.to_string()),
    }
}
