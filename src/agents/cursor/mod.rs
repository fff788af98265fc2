//! Cursor, which is briefed by a hook at the start, and uses the rest of memory on demand.

use serde_json::json;

use super::{
    Agent,
    agent::{OwnFolder, ProjectFiles, ScopedRules, Visit, VisitCache},
    claude,
    context::{ContextFile, Evidence},
    hook::HookProtocol,
    listing::{Lister, Search, every_plugin},
    loader::{Loader, patterns_in},
    setup::{Connection, Program, RULES},
    steering::Kind,
};
use crate::{
    sys::{checkout::folder_name, files, paths::Paths},
    text::document::Frontmatter,
};

const RULES_FOLDER: &str = ".cursor/rules";
const OLD_RULES_FILE: &str = ".cursorrules";

pub const AGENT: Agent = Agent {
    id: "cursor",
    name: "Cursor",
    variables: &["CURSOR_AGENT", "CURSOR_VERSION"],
    own_folders: |paths| vec![OwnFolder::instructions("cursor", paths.home.join(".cursor"), &[], &[])],
    in_projects: ProjectFiles { files: &[OLD_RULES_FILE], rules: &[RULES_FOLDER], ..ProjectFiles::NONE },
    // Cursor reads quotes as part of the pattern.
    scoped_rules: Some(ScopedRules {
        ending: ".mdc",
        fields: |pattern| format!("globs: {}\nalwaysApply: false\n", pattern.trim_matches('"').replace(r"\\", r"\")),
    }),
    records: |paths| vec![paths.home.join(".cursor/projects")],
    visits,
    load,
    list,
    setup: Some(setup),
    hooks: Some(HookProtocol {
        agent: "cursor",
        reply: |_, reply| Some(json!({ "additional_context": reply.for_agent? })),
        loads_memory: false,
        is_observable: false,
        ..claude::PROTOCOL
    }),
    home: |paths| paths.home.join(".cursor"),
    shelves: super::steering::CURSOR,
    ..Agent::BLANK
};

/// It names a project's folder as Claude Code does, without the first dash.
fn visits(paths: &Paths, cache: &mut VisitCache) -> Vec<Visit> {
    let projects = files::paths_in(&paths.home.join(".cursor/projects"));
    cache.visits(projects, |project| claude::slug::folders(&format!("-{}", folder_name(project))))
}

fn setup(_: &Paths, program: &Program) -> Connection {
    let command = program.command("hooks session-start --tool cursor");
    let settings = json!({ "version": 1, "hooks": { "sessionStart": [{ "command": command }] } });
    let rule = format!("---\ndescription: Use the user's memory\nalwaysApply: true\n---\n{RULES}");
    let files = [
        ("~/.cursor/hooks.json", &*format!("{settings:#}")),
        ("~/.cursor/mcp.json", &format!("{:#}", program.mcp_servers())),
        (".cursor/rules/brain.mdc", &rule),
    ];
    let automatic = "Cursor gets the briefing at the start, and the rest on demand. \
                     With \"Third-party skills\" switched on in its settings, it runs Claude Code's hooks instead; \
                     leave out hooks.json then.";
    Connection::new(settings, &files, automatic)
}

/// Cursor has no client that can be run offline, so all of this is from its documentation. The user's and the team's
/// rules are in its settings, and cannot be seen.
fn load(loader: &mut Loader) {
    let place = loader.place;
    for dir in loader.folders_from(&place.checkout.top) {
        for path in loader.files_below(&dir.join(RULES_FOLDER), ".mdc") {
            loader.add_as(&path, |rule| by_its_frontmatter(rule).documented());
        }
        for path in loader.files_below(&dir.join(RULES_FOLDER), ".md") {
            loader.add_as(&path, |rule| rule.never("a rule must end in .mdc").documented());
        }
        for name in ["AGENTS.md", OLD_RULES_FILE] {
            loader.add_as(&dir.join(name), |file| file.at_start("the project's instructions").documented());
        }
    }
    for below in &place.folders_below {
        let reason = format!("when it works in {}/", place.name(below));
        let rules = loader.files_below(&below.join(RULES_FOLDER), ".mdc");
        for path in rules.into_iter().chain([below.join("AGENTS.md")]) {
            loader.add_as(&path, |file| file.in_folder(&place.name(below), &reason).documented());
        }
    }
}

fn by_its_frontmatter(mut rule: ContextFile) -> ContextFile {
    let (fields, globs) = (Frontmatter::parse(&rule.text), patterns_in(&rule.text, "globs"));
    rule.leave_out(&(0..fields.end));
    if fields.text("alwaysApply") == Some("true") {
        rule.at_start("a rule with alwaysApply")
    } else if !globs.is_empty() {
        rule.with_paths(globs.clone(), format!("when a file that matches {} is in use", globs.join(", ")))
    } else if fields.text("description").is_some_and(|description| !description.is_empty()) {
        rule.on_demand("when the agent picks it by its description")
    } else {
        rule.on_demand("only when you mention it with @")
    }
}

/// The form of its listings is not known, so each counts as its name and description.
fn list(lister: &mut Lister) {
    let top = &lister.place.checkout.top;
    let search = Search { top, plugin: &every_plugin };
    for mut item in [Kind::Skill, Kind::Subagent].map(|kind| lister.find(kind, search)).concat() {
        item.text = format!("- {}: {}", item.name, item.description());
        lister.listing.items.push(item);
    }
    lister.add_typed(Kind::Command, search);
    for dir in [lister.home.clone(), top.join(".cursor")] {
        lister.add_servers(&dir.join("mcp.json"), "mcpServers");
        lister.add_hooks(&dir.join("hooks.json"));
    }
    lister.listing.evidence = Evidence::Documented;
}
