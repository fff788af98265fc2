//! How Codex lists skills and subagents, and which servers and hooks it has.

use std::path::Path;

use itertools::Itertools;

use crate::{
    agents::{
        context::When,
        listing::{Fault, Form, Lister, NO_DESCRIPTION, Search, cached_plugin},
        loader::project_root,
        steering::Kind,
    },
    sys::files,
};

/// These two hold only if `omit_skill_descriptions` is switched off.
const MAX_DESCRIPTION: usize = 1_024;
const BUDGET: usize = 22_000;
/// The tokens in which it describes its own subagents, which it does only if the person has one.
const OWN_ROLES: usize = 570;

pub(super) fn list(lister: &mut Lister) {
    let place = lister.place;
    let config = lister.settings(&lister.home.join("config.toml"));
    let plugin = |dir: &Path| {
        let (name, market) = cached_plugin(dir)?;
        let is_newest = files::paths_in(dir.parent()?).last().is_some_and(|last| last == dir);
        let entry = &config["plugins"][format!("{name}@{market}")];
        (is_newest && entry.is_object() && entry["enabled"] != false).then_some(name)
    };
    let search = Search { top: project_root(place.dir, config.get("project_root_markers")), plugin: &plugin };

    let switches = config["skills"]["config"].as_array().into_iter().flatten();
    let off = switches.filter(|it| it["enabled"] == false).filter_map(|it| it["path"].as_str()).collect_vec();
    let mut skills = lister.find(Kind::Skill, search);
    for skill in &mut skills {
        if off.iter().any(|path| skill.entry.file.starts_with(path) || skill.entry.real.starts_with(path)) {
            skill.hold(When::Never, "switched off in config.toml");
        }
        skill.refuse(skill.header().form.refusal(Form::Unquoted));
        skill.refuse(skill.header().description.is_none().then_some(NO_DESCRIPTION));
        if !skill.entry.is_unread && is_only_typed(&skill.entry.file) {
            skill.hold(When::OnDemand, "when you type it");
        }
        if let Some(plugin) = &skill.plugin {
            skill.name = format!("{plugin}:{}", skill.name);
        }
        // It gives each folder of skills a short name, such as `r0`.
        skill.text = format!("- {}: (file: r0/{}/SKILL.md)", skill.name, skill.entry.slot);
    }
    if config["features"]["omit_skill_descriptions"] == false {
        let listed = || skills.iter().filter(|skill| skill.is_listed());
        let room = BUDGET.saturating_sub(listed().map(|skill| skill.text.len()).sum());
        let lengths = listed().map(|skill| skill.description().chars().count()).collect_vec();
        let fits = |limit: &usize| lengths.iter().map(|length| length.min(limit)).sum::<usize>() <= room;
        let limit = Vec::from_iter(1..=MAX_DESCRIPTION).partition_point(fits);
        for skill in skills.iter_mut().filter(|skill| skill.is_listed()) {
            let shown: String = skill.description().chars().take(limit).collect();
            skill.fault = (shown.len() < skill.description().len()).then_some(Fault::Cut(limit));
            skill.text = skill.text.replacen(": (file: ", &format!(": {shown} (file: "), 1);
        }
    }
    lister.listing.items.extend(skills);

    let mut roles = lister.find(Kind::Subagent, search);
    for role in &mut roles {
        role.refuse_if_broken_toml();
        role.refuse_if_unlabelled();
        role.text = format!("{}: {{\n{}\n}}", role.name, role.description());
    }
    if let Some(first) = roles.iter_mut().find(|role| role.is_listed()) {
        (first.overhead, first.reason) = (OWN_ROLES, Some("a subagent, with which Codex lists its own too".into()));
    }
    lister.listing.items.extend(roles);
    lister.add_typed(Kind::Command, search);

    let is_trusted = config["projects"][&*place.checkout.main.to_string_lossy()]["trust_level"] == "trusted";
    for folder in [lister.home.clone()].into_iter().chain(is_trusted.then(|| search.top.join(".codex"))) {
        lister.add_servers(&folder.join("config.toml"), "mcp_servers");
        lister.add_hooks(&folder.join("config.toml"));
        lister.add_hooks(&folder.join("hooks.json"));
    }
}

fn is_only_typed(skill: &Path) -> bool {
    let policy = files::read_text(&skill.with_file_name("agents/openai.yaml")).ok().flatten().unwrap_or_default();
    policy.lines().any(|line| line.split_whitespace().take(2).eq(["allow_implicit_invocation:", "false"]))
}
