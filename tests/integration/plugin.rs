//! The plugin: its script by itself, and installed in the real agents.

use std::{io::Write, path::Path, process::Stdio};

use crate::{
    editor::*,
    loops::{client, converse},
    run::*,
};

const TOP: &str = env!("CARGO_MANIFEST_DIR");
const BRIEFING: &str = "the most authoritative first";

fn with_brain() -> Home {
    let home = shop();
    home.write("meta/style.md", typed("feedback", "Prefers tiny commits"));
    home.lay_out(&[(".local/bin/brain", &format!("-> {BRAIN}"))]);
    home
}

fn start_conversation(home: &Home) -> String {
    let mut script = home.program("sh");
    script
        .arg(Path::new(TOP).join("agents/hooks/run"))
        .arg("session-start")
        .env("CLAUDE_PLUGIN_DATA", home.dir.join("data"));
    let mut running = script.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    // Without brain, nothing reads it.
    drop(running.stdin.take().unwrap().write_all(b"{}"));
    let output = running.wait_with_output().unwrap();
    assert!(output.status.success());
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn it_says_once_that_brain_is_missing() {
    let home = Home::new();
    let told: Value = serde_json::from_str(&start_conversation(&home)).unwrap();
    assert!(told["systemMessage"].as_str().unwrap().contains("install"));
    assert_eq!(start_conversation(&home), "");
}

#[test]
fn it_leaves_the_work_to_installed_hooks() {
    let home = with_brain();
    assert!(start_conversation(&home).contains(BRIEFING));
    home.ok(&["hooks", "install", "--yes"]);
    assert_eq!(start_conversation(&home), "");
    home.drain();
}

#[test]
fn it_has_the_programs_version_and_every_brief() {
    let manifest: Value = serde_json::from_str(include_str!("../../agents/.claude-plugin/plugin.json")).unwrap();
    assert_eq!(manifest["version"], env!("CARGO_PKG_VERSION"));
    let briefs = Home::new().ok(&["tend", "install"]);
    assert_eq!(manifest["agents"].as_array().unwrap().len(), briefs["changed"].as_array().unwrap().len());
}

fn install_in(home: &Home, agent: &str, verb: &str) {
    for args in [&["plugin", "marketplace", "add", TOP][..], &["plugin", verb, "brain@brain"]] {
        let output = client(home, agent).args(args).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
}

#[test]
#[ignore = "needs the agents' own programs"]
fn in_claude_code_it_is_valid_and_briefs_once() {
    let mut home = with_brain();
    for folder in [TOP, &format!("{TOP}/agents")] {
        let output = client(&home, "claude").args(["plugin", "validate", folder]).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
    install_in(&home, "claude", "install");
    for is_also_installed in [false, true] {
        if is_also_installed {
            home.ok(&["hooks", "install", "--yes"]);
        }
        let sent = crate::claude::ask(&mut home, "Hello", Vec::new()).pop().unwrap();
        assert_eq!(sent.matches(BRIEFING).count(), 1);
        assert!(sent.contains("brain-gardener"));
        assert!(sent.contains("mcp__plugin_brain_brain__recall"));
    }
    home.drain();
}

#[test]
#[ignore = "needs the agents' own programs"]
fn in_codex_and_copilot_it_briefs_once_and_serves_memory() {
    for (agent, verb, recall) in [("codex", "add", "mcp__brain__recall"), ("copilot", "install", "brain-recall")] {
        let home = with_brain();
        home.write("lessons/edge.md", typed("reference", "An edge") + "Purge the walrus cache first.\n");
        install_in(&home, agent, verb);
        let sent = converse(&home, agent, "Hello", vec![(recall, json!({ "query": "purge" }))]).pop().unwrap();
        assert_eq!(sent.matches(BRIEFING).count(), 1, "{agent}: {sent}");
        assert!(sent.contains("walrus cache"), "{agent}: {sent}");
        home.ok(&["hooks", "install", "--tool", agent, "--yes"]);
        assert_eq!(converse(&home, agent, "Hello", Vec::new()).pop().unwrap().matches(BRIEFING).count(), 1, "{agent}");
        home.drain();
    }
}
