//! Every file that steers an agent is a note: found from anywhere, reviewed, written through links, and undone.

use std::fs;

use crate::run::*;

const RULES: &str = "- Never retry a charge.\n- Use tabs.\n";
const FEWER: &str = "- Use tabs.\n";

#[test]
fn an_edit_of_any_agents_file_is_a_change_from_anywhere_and_can_be_reverted() {
    let mut home = Home::new();
    let in_project = [
        "CLAUDE.md",
        "GEMINI.md",
        "api/CLAUDE.md",
        "web/deep/AGENTS.md",
        "web/.cursor/rules/b.mdc",
        ".cursor/rules/a.mdc",
        ".cursorrules",
        ".github/copilot-instructions.md",
        ".github/instructions/a.instructions.md",
        ".claude/agent-memory/x/a.md",
        "memory-bank/progress.md",
        ".serena/memories/style.md",
    ];
    let at_home = [
        ".codex/AGENTS.md",
        ".gemini/GEMINI.md",
        ".gemini/tmp/shop/memory/MEMORY.md",
        ".copilot/copilot-instructions.md",
        ".config/opencode/AGENTS.md",
        ".claude/agent-memory/x/a.md",
        "dotfiles/rules/a.md",
        "dotfiles/CLAUDE.md",
    ];
    let top = home.repository("code/shop", &in_project.map(|path| (path, RULES)));
    home.lay_out(&at_home.map(|path| (path, RULES)));
    home.lay_out(&[
        (".claude/rules", "-> ../dotfiles/rules"),
        (".claude/CLAUDE.md", "-> ../dotfiles/CLAUDE.md"),
        (".gemini/projects.json", r#"{"projects":{"$HOME/code/shop":"shop"}}"#),
    ]);
    assert!(home.waiting().is_empty());
    let files: Vec<_> =
        in_project.iter().map(|path| top.join(path)).chain(at_home.map(|path| home.dir.join(path))).collect();
    for file in &files {
        home.write(file, FEWER);
    }
    assert_eq!(home.waiting().len(), files.len(), "{:?}", home.waiting());
    assert_eq!(home.ok(&["recall", "tabs", "-k", "50"])["results"].as_array().unwrap().len(), files.len());

    let all: Vec<_> = home.waiting().iter().map(|change| change.replace("edited ", "")).collect();
    home.enter("code/shop/api").ok(&[&["changes", "revert"], &strs(&all)[..]].concat());
    assert!(files.iter().all(|file| home.read(file) == RULES));
    home.ok(&["undo"]);
    assert!(files.iter().all(|file| home.read(file) == FEWER));
    assert!(home.dir.join(".claude/CLAUDE.md").is_symlink());
    assert_eq!(home.ok(&["show", "CLAUDE.md"])["path"], "api/CLAUDE.md");
}

#[test]
fn the_first_baseline_of_a_tracked_file_is_head() {
    let mut home = Home::new();
    let files = [("CLAUDE.md", RULES), ("api/AGENTS.md", RULES), (".claude/rules/a.md", RULES), ("GEMINI.md", RULES)];
    let top = home.repository("code/shop", &files);
    home.git_in(&top, &["config", "core.autocrlf", "true"]);
    home.write(top.join("GEMINI.md"), RULES.replace('\n', "\r\n"));
    home.write(top.join("CLAUDE.md"), FEWER);
    home.write(top.join("CLAUDE.local.md"), "Mine.\n");
    fs::remove_file(top.join("api/AGENTS.md")).unwrap();
    fs::remove_dir_all(top.join(".claude")).unwrap();
    assert_eq!(
        home.enter("code/shop").waiting(),
        ["deleted shop-rules:.claude/rules/a.md", "edited shop-rules:CLAUDE.md", "deleted shop-rules:api/AGENTS.md"]
    );
    home.ok(&["changes", "revert", "."]);
    assert_eq!([home.read(top.join("CLAUDE.md")), home.read(top.join(".claude/rules/a.md"))], [RULES, RULES]);
}

#[test]
fn a_file_with_several_names_is_one_note() {
    let mut home = Home::new();
    let top = home
        .repository("code/shop", &[("AGENTS.md", RULES), ("CLAUDE.md", "-> AGENTS.md"), ("GEMINI.md", "-> CLAUDE.md")]);
    home.lay_out(&[
        ("dotfiles/agents.md", "- Be brief.\n- Be brief.\n\n@style.md\n"),
        ("dotfiles/style.md", "Short names.\n"),
        (".claude/CLAUDE.md", "-> $HOME/dotfiles/agents.md"),
        (".codex/AGENTS.md", "-> ../dotfiles/agents.md"),
    ]);
    home.enter("code/shop");
    assert_eq!(column(&home.ok(&["list"])["notes"], "path"), ["CLAUDE.md", "AGENTS.md", "style.md"]);
    assert_eq!(home.ok(&["show", "CLAUDE.md"])["path"], "AGENTS.md");
    assert_eq!(home.ok(&["show", "codex:AGENTS.md"])["root"], "claude");
    assert!(!home.run(&["doctor"]).stdout.contains("style.md"));
    home.waiting();
    home.write(top.join("AGENTS.md"), FEWER);
    assert_eq!(home.waiting(), ["edited shop-rules:AGENTS.md"]);

    home.accept(home.ok(&["wash", "plan", "claude:CLAUDE.md"])["proposal"].as_str().unwrap());
    assert_eq!(home.read(home.dir.join("dotfiles/agents.md")), "- Be brief.\n\n@style.md\n");
    assert!(home.dir.join(".claude/CLAUDE.md").is_symlink());
}

#[test]
fn a_linked_folder_of_a_clone_leads_nowhere_outside_it() {
    let mut home = Home::new();
    home.lay_out(&[("diary/day.md", "A private zebra.\n")]);
    let links =
        [(".claude/rules", "-> $HOME/diary"), (".cursor/rules/up", "-> $HOME"), ("memory-bank", "-> ../../diary")];
    home.repository("code/shop", &links);
    home.enter("code/shop").exits(2, &["recall", "zebra"]);
    assert!(!home.run(&["context", "--json"]).stdout.contains("zebra"));
    home.try_propose(4, json!([{ "root": "shop-rules", "path": ".claude/rules/new.md", "content": "x\n" }]));
}

#[test]
fn what_a_tool_regenerates_and_managed_policy_are_read_only() {
    let home = Home::new();
    let policy = if cfg!(target_os = "macos") { "Library/Application Support/ClaudeCode" } else { "etc/claude-code" };
    home.lay_out(&[
        (".codex/memories/memory_summary.md", RULES),
        (".codex/memories/extensions/ad_hoc/notes/a.md", RULES),
        (&format!("../{policy}/CLAUDE.md"), RULES),
        ("new.md", FEWER),
    ]);
    for note in ["codex-memory:memory_summary.md", "claude-policy:CLAUDE.md"] {
        assert!(home.ok(&["show", note])["read_only"].is_string());
        let refusal = home.exits(4, &["edit", note, "--file", "new.md"]);
        assert!(refusal["error"]["message"].as_str().unwrap().contains("read-only"));
        home.exits(4, &["archive", note]);
    }
    home.ok(&["edit", "notes/a.md", "--file", "new.md"]);
    home.waiting();
    home.lay_out(&[(".codex/memories/memory_summary.md", FEWER)]);
    home.exits(4, &["changes", "revert", "memory_summary"]);
    home.ok(&["changes", "keep"]);
}
