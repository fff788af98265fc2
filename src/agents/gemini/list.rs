//! How Gemini CLI lists skills and subagents, and which servers and hooks it has.

use crate::{
    agents::{
        context::When,
        listing::{Form, IN_SUBFOLDER, Lister, Search, every_plugin, hide_namesakes, nearest_first},
        steering::{Base, Kind},
    },
    sys::{files, order::OrderBy},
};

pub(super) fn list(lister: &mut Lister) {
    let place = lister.place;
    let search = Search { top: place.dir, plugin: &every_plugin };
    let layers = [lister.home.join("settings.json"), place.dir.join(".gemini/settings.json")];
    let off = layers.each_ref().map(|file| files::strings_in(&lister.settings(file)["skills"]["disabled"])).concat();

    let mut skills = lister.find(Kind::Skill, search);
    skills.order_by_key(|skill| (nearest_first(skill), !skill.shelf.folder.starts_with(".agents")));
    for skill in &mut skills {
        if off.contains(&skill.name) {
            skill.hold(When::Never, "switched off by skills.disabled");
        }
        skill.refuse(skill.entry.slot.contains('/').then_some(IN_SUBFOLDER));
        skill.refuse(skill.header().form.refusal(Form::Broken));
        skill.refuse_if_unlabelled();
        skill.text = skill.as_xml();
    }
    hide_namesakes(&mut skills);
    lister.listing.items.extend(skills);

    for mut agent in lister.find(Kind::Subagent, search) {
        agent.refuse(agent.header().form.refusal(Form::Broken));
        agent.refuse_if_unlabelled();
        if agent.shelf.base == Base::Project {
            agent.hold(When::OnDemand, "a project's subagent is not listed in a headless run");
        }
        agent.text = format!("- {} -> {}", agent.name, agent.description());
        lister.listing.items.push(agent);
    }
    lister.add_typed(Kind::Command, search);
    for extension in files::paths_in(&lister.home.join("extensions")) {
        lister.add_servers(&extension.join("gemini-extension.json"), "mcpServers");
        lister.add_hooks(&extension.join("hooks/hooks.json"));
    }
    for file in layers {
        lister.add_servers(&file, "mcpServers");
        lister.add_hooks(&file);
    }
}
