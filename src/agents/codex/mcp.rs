//! Our MCP server in Codex's `config.toml`, which keeps its comments and order.

use toml_edit::{Array, DocumentMut, Item, Table, value};

use crate::agents::{
    folder_variables,
    settings::OTHER_SERVER,
    setup::{Program, is_our_server},
};

const SERVERS: &str = "mcp_servers";
/// Codex gives a server only a few variables. Without these and the agents' own, it would open other memory than
/// the hooks do.
const VARIABLES: [&str; 5] = ["XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "BRAIN_TRUNK"];

/// Whatever else the person has set for our server stays.
pub fn with_server(text: &str, program: Option<&Program>) -> Result<String, String> {
    let mut config: DocumentMut =
        text.parse().map_err(|cause: toml_edit::TomlError| format!("is not valid TOML: {}", cause.message()))?;
    let present = config.get(SERVERS).and_then(|servers| servers.get("brain"));
    let is_ours =
        present.map(|entry| is_our_server(entry.get("command").and_then(Item::as_str), &strings(entry.get("args"))));
    let before = config.to_string();
    match (program, is_ours) {
        (Some(_), Some(false)) => return Err(OTHER_SERVER.into()),
        (Some(program), _) => add(&mut config, program).ok_or(format!("has a `{SERVERS}` that is no table"))?,
        (None, Some(true)) => remove(&mut config),
        (None, _) => {}
    }
    Ok(Some(config.to_string()).filter(|after| *after != before).unwrap_or(text.to_owned()))
}

fn strings(list: Option<&Item>) -> Vec<&str> {
    list.and_then(Item::as_array).into_iter().flatten().filter_map(|item| item.as_str()).collect()
}

/// The comments above our table are the person's, and move to the end of the file.
fn remove(config: &mut DocumentMut) {
    let removed = config[SERVERS].as_table_like_mut().and_then(|servers| servers.remove("brain"));
    let above = removed.as_ref().and_then(|entry| entry.as_table()?.decor().prefix()?.as_str());
    if let Some(comments) = above.filter(|above| above.contains('#')) {
        config.set_trailing(format!("{comments}{}", config.trailing().as_str().unwrap_or_default()));
    }
}

fn add(config: &mut DocumentMut, program: &Program) -> Option<()> {
    let mut unwritten = Table::new();
    unwritten.set_implicit(true);
    let servers = config.entry(SERVERS).or_insert(Item::Table(unwritten));
    let blank = if servers.is_inline_table() { value(toml_edit::InlineTable::new()) } else { toml_edit::table() };
    let entry = servers.as_table_like_mut()?.entry("brain").or_insert(blank).as_table_like_mut()?;
    if entry.get("command").and_then(Item::as_str) != Some(&program.path) {
        entry.insert("command", value(&program.path));
    }
    if strings(entry.get("args")) != program.args("mcp") {
        entry.insert("args", value(Array::from_iter(program.args("mcp"))));
    }
    let variables = entry.entry("env_vars").or_insert(value(Array::new())).as_array_mut()?;
    for name in VARIABLES.into_iter().chain(folder_variables()) {
        if !variables.iter().any(|listed| listed.as_str() == Some(name)) {
            variables.push(name);
        }
    }
    Some(())
}
