//! How Claude Code lists skills, commands and subagents, and which output style and servers it has.

use std::{
    borrow::Cow,
    path::{Path, PathBuf},
};

use itertools::Itertools;
use serde_json::Value;

use super::{folders, load::characters, slug::slug};
use crate::{
    agents::{
        context::When,
        edits::transcripts_in,
        listing::{
            Fault, Form, IN_SUBFOLDER, Listed, Lister, NO_DESCRIPTION, Search, Server, cached_plugin, hide_namesakes,
            nearest_first,
        },
        steering::{Base, Kind},
        transcript::lines,
    },
    sys::{display::one_line, files, order::OrderBy},
    text::document::Frontmatter,
};

/// The listing's characters, at the usual hundredth of the model's window, and for a window of 200,000 tokens.
const BUDGET: f64 = 30_000.0;
const SMALL_BUDGET: f64 = 8_000.0;
const USUAL_FRACTION: f64 = 0.01;
/// What its own skills take of that.
const BUILT_IN: usize = 6_450;
const MAX_DESCRIPTION: u64 = 1_536;

struct Settings(Vec<(PathBuf, Value)>);

impl Settings {
    fn get(&self, keys: &[&str]) -> &Value {
        let values = self.0.iter().rev().map(|(_, layer)| keys.iter().fold(layer, |value, key| &value[*key]));
        values.into_iter().find(|value| !value.is_null()).unwrap_or(&Value::Null)
    }

    fn budget(&self) -> usize {
        let model = self.get(&["model"]).as_str().unwrap_or_default();
        let generation = model.split('-').find_map(|part| part.parse::<u8>().ok());
        let is_small = generation.is_some_and(|number| number < 5) && !model.ends_with("[1m]");
        let fraction = self.get(&["skillListingBudgetFraction"]).as_f64().unwrap_or(USUAL_FRACTION);
        (if is_small { SMALL_BUDGET } else { BUDGET } * fraction / USUAL_FRACTION).round() as usize
    }
}

pub(super) fn list(lister: &mut Lister) {
    let place = lister.place;
    let settings = Settings(folders::settings_in(place.paths, place.dir));
    let installed = lister.settings(&lister.home.join("plugins/installed_plugins.json"));
    let plugin = |dir: &Path| {
        let (name, market) = cached_plugin(dir)?;
        let id = format!("{name}@{market}");
        // The versions that it has replaced stay in its cache for a while.
        let is_current = match installed["plugins"][&id].as_array() {
            Some(copies) => {
                let mut paths = copies.iter().filter_map(|copy| copy["installPath"].as_str());
                paths.any(|path| Path::new(path).file_name() == dir.file_name())
            }
            None => files::paths_in(dir.parent()?).last().is_some_and(|last| last == dir),
        };
        (is_current && *settings.get(&["enabledPlugins", &id]) == true).then_some(name)
    };
    let search = Search { top: &place.checkout.top, plugin: &plugin };
    add_skills(lister, search, &settings);
    add_subagents(lister, search);
    add_styles(lister, search, settings.get(&["outputStyle"]).as_str());

    let cached = files::grandchildren(&lister.home.join("plugins/cache"));
    let versions = cached.iter().flat_map(|dir| files::paths_in(dir));
    let plugins = versions.filter_map(|dir| Some((plugin(&dir)?, dir))).collect_vec();
    add_servers(lister, &settings, &plugins);
    if *settings.get(&["disableAllHooks"]) != true {
        let of_plugins = plugins.iter().map(|(_, dir)| dir.join("hooks/hooks.json"));
        for file in settings.0.iter().map(|(file, _)| file.clone()).chain(of_plugins) {
            lister.add_hooks(&file);
        }
    }
}

fn with_plugin(item: &Listed, name: &str) -> String {
    item.plugin.as_ref().map_or_else(|| name.into(), |plugin| format!("{plugin}:{name}"))
}

/// Commands are listed as skills are, after them.
fn add_skills(lister: &mut Lister, search: Search, settings: &Settings) {
    let mut items = lister.find(Kind::Skill, search);
    items.extend(lister.find(Kind::Command, search));
    items.order_by_key(|item| (item.plugin.is_some(), item.shelf.kind, item.shelf.base == Base::Project));
    let limit = settings.get(&["skillListingMaxDescChars"]).as_u64().unwrap_or(MAX_DESCRIPTION) as usize;
    for item in &mut items {
        let entry = item.entry.clone();
        let (header, is_skill) = (&entry.header, item.shelf.kind == Kind::Skill);
        item.name = with_plugin(item, &entry.slot.replace('/', ":"));
        item.refuse((is_skill && entry.slot.contains('/')).then_some(IN_SUBFOLDER));
        let unreadable = header.form.refusal(Form::Unquoted);
        let lack = unreadable.or(header.description.is_none().then_some(NO_DESCRIPTION));
        let own = if lack.is_some() { header.first_line.as_str() } else { item.description() };
        let when_to_use = header.when_to_use.as_deref().filter(|_| unreadable.is_none());
        let whole = one_line(&[own].into_iter().chain(when_to_use).join(" - "));
        let shown = if whole.len() > limit { whole.chars().take(limit).collect() } else { Cow::from(&whole) };
        if item.is_listed() && !entry.is_unread {
            // A command is typed by its name, so most have no frontmatter.
            let lack = lack.filter(|_| is_skill || header.form == Form::Broken);
            item.fault = lack.map(Fault::Undescribed).or((shown.len() < whole.len()).then_some(Fault::Cut(limit)));
        }
        item.text = format!("- {}: {}", item.name, shown.replace('<', "&lt;").replace('>', "&gt;"));
        match settings.get(&["skillOverrides", &item.name]).as_str() {
            Some("off") => item.hold(When::Never, "switched off by skillOverrides"),
            Some("user-invocable-only") => item.hold(When::OnDemand, "when you type it"),
            Some("name-only") if item.is_listed() => (item.text, item.fault) = (format!("- {}", item.name), None),
            _ if unreadable.is_some() => {}
            _ if header.is_manual => item.hold(When::OnDemand, "when you type it"),
            _ if is_skill && header.paths.iter().any(|pattern| pattern != "**") => {
                item.hold(
                    When::OnDemand,
                    format!("listed when a file that matches {} is read", header.paths.join(", ")),
                );
            }
            _ => {}
        }
    }
    hide_namesakes(&mut items);
    fit(&mut items, settings.budget());
    lister.listing.items.extend(items);
}

/// Every name is listed, and then each description for which there is still room.
fn fit(items: &mut [Listed], budget: usize) {
    let bare = |item: &Listed| "- ".len() + characters(&item.name);
    let names: usize = items.iter().filter(|item| item.is_listed()).map(|item| bare(item) + 1).sum();
    let mut room = budget.saturating_sub(BUILT_IN + names);
    for item in items.iter_mut().filter(|item| item.is_listed()) {
        match room.checked_sub(characters(&item.text) - bare(item)) {
            Some(left) => room = left,
            None => (item.text, item.fault) = (format!("- {}", item.name), Some(Fault::Crowded(budget))),
        }
    }
}

fn add_subagents(lister: &mut Lister, search: Search) {
    let mut items = lister.find(Kind::Subagent, search);
    items.order_by_key(nearest_first);
    for item in &mut items {
        if item.plugin.is_none() {
            item.refuse(item.header().form.refusal(Form::Unquoted));
            item.refuse_if_unlabelled();
        }
        item.name = with_plugin(item, &item.name);
        let tools = if item.header().tools.is_empty() { "All tools".into() } else { item.header().tools.join(", ") };
        item.text = format!("- {}: {} (Tools: {tools})", item.name, item.description());
    }
    hide_namesakes(&mut items);
    lister.listing.items.extend(items);
}

fn add_styles(lister: &mut Lister, search: Search, selected: Option<&str>) {
    let mut items = lister.find(Kind::Style, search);
    items.order_by_key(nearest_first);
    for item in &mut items {
        item.name = with_plugin(item, &item.name);
        if selected != Some(item.name.as_str()) {
            item.hold(When::OnDemand, "when outputStyle selects it");
        } else if let Some((_, text)) = lister.place.read(&item.entry.file, &item.entry.file) {
            item.text = format!("# Output Style: {}\n{}", item.name, text[Frontmatter::parse(&text).end..].trim());
        }
    }
    hide_namesakes(&mut items);
    lister.listing.items.extend(items);
}

fn add_servers(lister: &mut Lister, settings: &Settings, plugins: &[(String, PathBuf)]) {
    let (place, mut servers) = (lister.place, Vec::new());
    for (plugin, dir) in plugins {
        let (file, mut own) = (dir.join(".mcp.json"), Vec::new());
        let table = lister.settings(&file);
        Server::add_all(&mut own, &file, table.get("mcpServers").unwrap_or(&*table));
        servers.extend(own.into_iter().map(|it| Server { name: format!("plugin:{plugin}:{}", it.name), ..it }));
    }
    let state_file = folders::state_file(place.paths);
    let state = lister.settings(&state_file);
    let project = &state["projects"][&*place.checkout.main.to_string_lossy()];
    Server::add_all(&mut servers, &state_file, &state["mcpServers"]);
    for file in [place.checkout.top.as_path(), place.dir].map(|dir| dir.join(".mcp.json")) {
        Server::add_all(&mut servers, &file, &lister.settings(&file)["mcpServers"]);
    }
    Server::add_all(&mut servers, &state_file, &project["mcpServers"]);
    if servers.is_empty() {
        return;
    }
    let switches =
        [settings.get(&["disabledMcpjsonServers"]), &project["disabledMcpjsonServers"], &project["disabledMcpServers"]];
    let off = switches.map(files::strings_in).concat();
    let conversations = transcripts_in(&folders::projects(place.paths).join(slug(place.dir)));
    let told = conversations.into_iter().min_by_key(|file| files::age(file)).map(|file| told_of_servers(&file));
    for server in &mut servers {
        server.is_on &= !off.contains(&server.name);
        let in_tools = server.name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
        let starts = [format!("mcp__{in_tools}__"), format!("## {}\n", server.name)];
        let mut own = told.iter().flatten().filter(|part| starts.iter().any(|start| part.starts_with(start)));
        server.sent = Some(own.join("\n")).filter(|sent| !sent.is_empty());
    }
    lister.listing.servers = servers;
}

/// The names of tools, and the servers' instructions, that a conversation began with.
fn told_of_servers(transcript: &Path) -> Vec<String> {
    let marks = ["\"deferred_tools_delta\"", "\"mcp_instructions_delta\""];
    let parsed = lines::at_head(transcript).filter(|line| marks.iter().any(|mark| lines::has(line, mark)));
    let parsed = parsed.filter_map(|line| lines::parse(&line));
    let added = |line: Value| ["addedLines", "addedBlocks"].map(|key| files::strings_in(&line["attachment"][key]));
    parsed.flat_map(added).flatten().unique().collect()
}
