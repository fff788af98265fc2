//! How Copilot CLI lists skills, commands and subagents, and which servers and hooks it has.

use crate::{
    agents::{
        context::When,
        listing::{Fault, Form, Lister, NO_DESCRIPTION, Search, every_plugin, hide_namesakes, nearest_first},
        steering::Kind,
    },
    sys::{files, order::OrderBy},
};

/// In characters. The skills after the last that fits are only named.
const BUDGET: usize = 15_000;
const MAX_DESCRIPTION: usize = 1_024;

pub(super) fn list(lister: &mut Lister) {
    let top = &lister.place.checkout.top;
    let search = Search { top, plugin: &every_plugin };
    add_skills(lister, search);

    let mut agents = lister.find(Kind::Subagent, search);
    agents.order_by_key(nearest_first);
    agents.retain(|agent| !agent.entry.slot.contains('/'));
    for agent in &mut agents {
        agent.refuse(agent.header().form.refusal(Form::Sound));
        agent.refuse(agent.header().description.is_none().then_some(NO_DESCRIPTION));
        agent.name = agent.name.trim_end_matches(".agent").into();
        // Its name is also among the values that the tool takes.
        agent.text = format!("- **{0}**: {1}\n\n{0}", agent.name, agent.description());
    }
    hide_namesakes(&mut agents);
    lister.listing.items.extend(agents);

    for file in [lister.home.join("mcp-config.json"), top.join(".mcp.json"), top.join(".github/mcp.json")] {
        lister.add_servers(&file, "mcpServers");
    }
    let own = [lister.home.join("hooks"), top.join(".github/hooks")].map(|dir| files::paths_in(&dir)).concat();
    let own = own.into_iter().filter(|file| file.extension().is_some_and(|ending| ending == "json"));
    for file in own.chain([top.join(".claude/settings.json")]) {
        lister.add_hooks(&file);
    }
}

fn add_skills(lister: &mut Lister, search: Search) {
    let mut items = [Kind::Skill, Kind::Command].map(|kind| lister.find(kind, search)).concat();
    items.order_by_key(|item| (item.shelf.kind, nearest_first(item), item.shelf.folder.starts_with(".claude")));
    for item in &mut items {
        let entry = item.entry.clone();
        let (header, is_skill) = (&entry.header, item.shelf.kind == Kind::Skill);
        if !is_skill && entry.slot.contains('/') {
            item.hold(When::Never, "Copilot reads no commands in subfolders");
        }
        item.refuse(header.form.refusal(Form::Sound).filter(|_| is_skill || header.form != Form::Missing));
        let is_long = item.description().chars().count() > MAX_DESCRIPTION;
        item.refuse(is_long.then_some("its description is over 1,024 characters"));
        if item.is_listed() && is_skill && header.description.is_none() && !entry.is_unread {
            item.fault = Some(Fault::Undescribed(NO_DESCRIPTION));
        }
        if header.is_manual {
            item.hold(When::OnDemand, "when you type it");
        }
        item.name = item.name.replace(' ', "-");
        let description = header.description.as_ref().unwrap_or(&header.opening).replace('&', "&amp;");
        let description = description.replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;");
        let (name, location) = (&item.name, ["project", "user", "plugin"][usize::from(nearest_first(item))]);
        item.text = format!(
            "<skill>\n  <name>{name}</name>\n  <description>{description}</description>\n  \
             <location>{location}</location>\n</skill>"
        );
    }
    hide_namesakes(&mut items);
    let mut used = 0;
    for item in items.iter_mut().filter(|item| item.is_listed()) {
        used += item.text.chars().count() + 1;
        if used > BUDGET {
            (item.text, item.fault) = (format!("{}, ", item.name), Some(Fault::Crowded(BUDGET)));
        }
    }
    lister.listing.items.extend(items);
}
