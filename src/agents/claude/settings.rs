//! Our entries in Claude Code's `settings.json`. They are edited in its syntax tree, so all else keeps its bytes and order.

use jsonc_parser::cst::{CstInputValue, CstObject};
use serde_json::{Map, Value, json};

use super::hooks::events;
use crate::agents::{
    hook::{Hook, TIMEOUT_SECONDS},
    setup::{Program, is_our_command},
};

const STATUS_LINE: &str = "statusLine";

/// All that we add, as settings of their own.
pub(super) fn block(program: &Program) -> Value {
    let mut hooks = Map::new();
    for hook in Hook::ALL {
        for event in events(hook) {
            hooks.insert((*event).to_owned(), json!([hook_group(program, hook)]));
        }
    }
    json!({ "hooks": hooks, STATUS_LINE: status_line(program) })
}

fn hook_command(program: &Program, hook: Hook) -> String {
    program.command(&format!("hooks {}", hook.name()))
}

fn hook_group(program: &Program, hook: Hook) -> Value {
    let hooks = json!([{ "type": "command", "command": hook_command(program, hook), "timeout": TIMEOUT_SECONDS }]);
    match hook {
        Hook::SessionStart => json!({ "matcher": "startup|clear|compact", "hooks": hooks }),
        _ => json!({ "hooks": hooks }),
    }
}

fn status_line(program: &Program) -> Value {
    json!({ "type": "command", "command": program.command("statusline") })
}

/// Whether it is an object whose `hooks`, if it has any, map events to lists.
pub fn is_well_formed(settings: &Value) -> bool {
    let maps_to_lists = |hooks: &Value| hooks.as_object().is_some_and(|events| events.values().all(Value::is_array));
    settings.is_object() && settings.get("hooks").is_none_or(maps_to_lists)
}

pub fn disables_hooks(settings: &Value) -> bool {
    settings["disableAllHooks"] == true
}

/// Each of our hooks in some settings: the event that it is under, and its command.
pub fn our_hooks(settings: &Value) -> Vec<(&str, &str)> {
    let mut found = Vec::new();
    for (event, groups) in settings["hooks"].as_object().into_iter().flatten() {
        for group in groups.as_array().into_iter().flatten() {
            for hook in group["hooks"].as_array().into_iter().flatten() {
                if let Some(command) = hook["command"].as_str()
                    && is_our_command(command)
                {
                    found.push((event.as_str(), command));
                }
            }
        }
    }
    found
}

pub fn has_our_status_line(settings: &Value) -> bool {
    settings[STATUS_LINE]["command"].as_str().is_some_and(is_our_command)
}

/// Leaves each of our hooks that is right where it stands, takes out the rest of ours, and appends what is missing.
pub fn add_hooks(root: &CstObject, program: &Program) {
    let mut missing = Vec::new();
    for hook in Hook::ALL {
        missing.extend(events(hook).iter().map(|event| (*event, hook)));
    }
    retain_our_hooks(root, |event, command| {
        let position =
            missing.iter().position(|(wanted, hook)| *wanted == event && hook_command(program, *hook) == command);
        if let Some(position) = position {
            missing.remove(position);
        }
        position.is_some()
    });
    for (event, hook) in missing {
        root.object_value_or_set("hooks").array_value_or_set(event).append(to_syntax(&hook_group(program, hook)));
    }
}

pub fn remove_hooks(root: &CstObject) {
    retain_our_hooks(root, |_, _| false);
}

/// It is set only where there is none, or ours.
pub fn add_status_line(root: &CstObject, program: &Program) {
    let wanted = status_line(program);
    if root.get(STATUS_LINE).is_none() {
        root.append(STATUS_LINE, to_syntax(&wanted));
    } else if let Some(line) = root.object_value(STATUS_LINE)
        && our_command(&line).is_some_and(|command| wanted["command"] != command)
        && let Some(field) = line.get("command")
    {
        field.set_value(to_syntax(&wanted["command"]));
    }
}

pub fn remove_status_line(root: &CstObject) {
    if root.object_value(STATUS_LINE).is_some_and(|line| our_command(&line).is_some())
        && let Some(field) = root.get(STATUS_LINE)
    {
        field.remove();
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
        if groups.elements().is_empty() {
            event.remove();
        }
    }
    if events.properties().is_empty()
        && let Some(field) = root.get("hooks")
    {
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
