//! Who made a change, and settling one conversation at a time.

use std::{fs, path::PathBuf};

use crate::run::*;

pub const RULES: &str =
    "# Shop\n\n- Never retry a charge twice.\n- Keep names short.\n\n## Tests\n\n- The suite has 196 tests.\n";
pub const RULE: &str = "- Never retry a charge twice.\n";

pub fn now() -> String {
    jiff::Timestamp::now().to_string()
}

/// In a repository whose CLAUDE.md is committed and reviewed.
pub fn in_shop() -> (Home, PathBuf) {
    let mut home = Home::new();
    let file = home.repository("shop", &[("CLAUDE.md", RULES)]).join("CLAUDE.md");
    assert!(home.enter("shop").waiting().is_empty());
    (home, file)
}

fn lines(values: &[Value]) -> String {
    values.iter().map(|value| format!("{value}\n")).collect()
}

impl Home {
    /// Makes an edit of CLAUDE.md, and records it as Claude Code would.
    pub fn claude_edits(&self, conversation: &str, prompt: &str, old: &str, new: &str) {
        let file = self.cwd.join("CLAUDE.md");
        let original = self.read(&file);
        self.write(&file, original.replacen(old, new, 1));
        let line = |kind: &str, content: Value| json!({ "type": kind, "sessionId": conversation, "cwd": self.cwd, "timestamp": now(), "message": { "content": content } });
        let input = json!({ "file_path": file, "old_string": old, "new_string": new });
        let mut result = line("user", json!([{ "type": "tool_result", "tool_use_id": "t" }]));
        result["toolUseResult"] = json!({ "originalFile": original });
        let call = line("assistant", json!([{ "type": "tool_use", "id": "t", "name": "Edit", "input": input }]));
        let transcript = self.memory_of("shop").with_file_name(format!("{conversation}.jsonl"));
        self.write(transcript, lines(&[line("user", json!(prompt)), call, result]));
    }

    fn only_change(&self) -> Value {
        let changes = self.ok(&["changes"])["changes"].clone();
        assert_eq!(changes.as_array().unwrap().len(), 1, "{changes}");
        changes[0].clone()
    }
}

#[test]
fn a_conversation_is_reverted_or_kept_and_later_edits_stay() {
    let (home, file) = in_shop();
    home.claude_edits("first-one", "slim the rules, key ghp_a1B2a1B2a1B2a1B2a1B2a1B2", RULE, "");
    home.claude_edits("second-one", "count tests", "196", "202");
    home.write(&file, home.read(&file) + "- By hand.\n");
    let change = home.only_change();
    assert_eq!(column(&change["by"], "conversation"), ["first-one", "second-one"]);
    assert_eq!((&change["by"][0]["agent"], &change["by_unknown"]), (&json!("claude"), &json!(true)));
    assert_eq!(change["by"][0]["resume"], "claude --resume first-one");
    assert!(change["by"][0]["prompt"].as_str().unwrap().starts_with("slim the rules"));
    assert!(!change.to_string().contains("ghp_"));
    assert_eq!(change["losses"][0]["by"]["conversation"], "first-one");
    assert!(!home.as_agent(0, &["changes"]).to_string().contains("slim the rules"));

    home.as_agent(4, &["changes", "revert", "--conversation", "first-one"]);
    home.exits(3, &["changes", "revert", "--conversation", "nobody"]);
    let edited = home.read(&file);
    home.ok(&["changes", "revert", "--conversation", "first-one"]);
    assert_eq!(home.read(&file), RULES.replace("196", "202") + "- By hand.\n");
    assert_eq!(column(&home.only_change()["by"], "conversation"), ["second-one"]);
    home.ok(&["changes", "keep", "--conversation", "second"]);
    let change = home.only_change();
    assert_eq!(change["by"], json!([]), "{change}");
    assert!(!change["diff"].as_str().unwrap().contains("196"), "{change}");
    home.ok(&["undo"]);
    home.ok(&["undo"]);
    assert_eq!(home.read(&file), edited);
    assert!(home.only_change()["diff"].as_str().unwrap().contains("196"));
}

#[test]
fn an_edit_that_a_later_one_built_on_is_not_reverted() {
    let (home, file) = in_shop();
    home.claude_edits("first-one", "a", "196", "202");
    home.claude_edits("second-one", "b", "202", "203");
    let ran = home.run(&["changes", "revert", "--conversation", "first-one", "--json"]);
    assert!(ran.stdout.contains("overlap"), "{}", ran.stdout);
    assert!(home.read(&file).contains("203"), "{}", ran.stdout);
}

#[test]
fn what_was_reverted_is_not_blamed_for_the_same_edit_by_hand() {
    let (home, file) = in_shop();
    home.claude_edits("first-one", "a", RULE, "");
    home.ok(&["changes", "revert", "CLAUDE.md"]);
    home.write(&file, RULES.replace(RULE, ""));
    assert_eq!(home.only_change()["by"], json!([]));
}

#[test]
fn each_agents_transcript_names_it_and_a_failed_edit_does_not() {
    for (agent, succeeds) in
        ["claude", "codex", "gemini", "copilot"].into_iter().flat_map(|agent| [(agent, true), (agent, false)])
    {
        let (home, file) = in_shop();
        home.write(&file, RULES.replace(RULE, ""));
        let (at, replacement) = (now(), json!({ "file_path": file, "old_string": RULE, "new_string": "" }));
        let (path, transcript) = match agent {
            "claude" => {
                home.write(
                    home.dir.join(".claude/projects/x/one.jsonl"),
                    lines(&[json!({ "type": "user", "message": { "content": "tidy" } })]),
                );
                (
                    ".claude/projects/x/one/subagents/agent-1.jsonl",
                    vec![
                        json!({ "type": "user", "sessionId": "one", "message": { "content": "the subagent's task" } }),
                        json!({ "type": "assistant", "message": { "content": [{ "type": "tool_use", "id": "t", "name": "Edit", "input": replacement }] } }),
                        json!({ "type": "user", "timestamp": at, "message": { "content": [{ "type": "tool_result", "tool_use_id": "t", "is_error": !succeeds }] } }),
                    ],
                )
            }
            "codex" => {
                let changes = json!({ file.to_str().unwrap(): { "type": "update", "unified_diff": format!("@@ -2,2 +2,1 @@\n \n-{RULE}") } });
                (
                    ".codex/sessions/2026/01/01/rollout-one.jsonl",
                    vec![
                        json!({ "type": "session_meta", "payload": { "id": "one", "cwd": home.cwd } }),
                        json!({ "payload": { "item": { "type": "UserMessage", "content": [{ "text": "tidy" }] } } }),
                        json!({ "timestamp": at, "payload": { "item": { "type": "FileChange", "changes": changes, "status": if succeeds { "completed" } else { "failed" } } } }),
                    ],
                )
            }
            "gemini" => {
                home.lay_out(&[(".gemini/projects.json", r#"{"projects":{"$HOME/shop":"shop"}}"#)]);
                let call = json!({ "id": "t", "name": "replace", "args": replacement, "status": if succeeds { "success" } else { "error" } });
                (
                    ".gemini/tmp/shop/chats/session-one.jsonl",
                    vec![
                        json!({ "sessionId": "one" }),
                        json!({ "type": "user", "content": [{ "text": "<session_context>x</session_context>" }] }),
                        json!({ "type": "user", "content": [{ "text": "tidy" }] }),
                        json!({ "type": "gemini", "timestamp": at, "toolCalls": [call] }),
                    ],
                )
            }
            _ => (
                ".copilot/session-state/one/events.jsonl",
                vec![
                    json!({ "type": "user.message", "data": { "content": "tidy" } }),
                    json!({ "type": "tool.execution_start", "data": { "toolCallId": "t", "toolName": "edit", "arguments": { "path": file, "old_str": RULE, "new_str": "" } } }),
                    json!({ "type": "tool.execution_complete", "timestamp": at, "data": { "toolCallId": "t", "success": succeeds } }),
                ],
            ),
        };
        home.write(home.dir.join(path), lines(&transcript) + "{\"cut off");
        let by = home.only_change()["by"].clone();
        let named = [column(&by, "agent"), column(&by, "conversation"), column(&by, "prompt")].concat();
        assert_eq!(named, if succeeds { vec![agent, "one", "tidy"] } else { Vec::new() }, "{agent}");
    }
}

#[test]
fn a_hook_names_the_conversation_with_no_transcript() {
    let (home, file) = in_shop();
    let shell = |id: &str, command: &str| {
        home.hook("post-tool", id, json!({ "tool_name": "Bash", "tool_input": { "command": command } }))
    };
    home.write(&file, RULES.replace("196", "202"));
    assert_eq!(shell("reader", "sed -n 1,9p CLAUDE.md > copy.md"), "");
    assert_eq!(home.only_change()["by"], json!([]));
    home.write(&file, home.read(&file).replace(RULE, ""));
    assert!(shell("writer", "sed -i /Never/d CLAUDE.md").contains("rule removed: Never retry"));
    assert_eq!(column(&home.only_change()["by"], "conversation"), ["writer"]);
    assert!(!holds(&home.state().join("edits"), "Never"));
}

#[test]
fn a_pull_and_a_reset_are_told_from_an_agents_work() {
    let (home, file) = in_shop();
    let git = |args: &[&str]| home.git_in(&home.cwd, args).trim().to_owned();
    let theirs = home.dir.join("theirs");
    git(&["clone", "-q", ".", theirs.to_str().unwrap()]);
    fs::write(theirs.join("CLAUDE.md"), RULES.replace(RULE, "")).unwrap();
    home.git_in(&theirs, &["commit", "-qam", "Drop a rule"]);
    git(&["pull", "-q", "--ff-only", theirs.to_str().unwrap()]);
    home.claude_edits("mine", "count tests", "196", "202");
    let change = home.only_change();
    let by = &change["losses"][0]["by"];
    assert_eq!(
        (&by["via"], &by["commit"], &by["agent"]),
        (&json!("pull"), &json!(git(&["rev-parse", "HEAD"])), &Value::Null)
    );
    git(&["commit", "-qam", "Count"]);
    let mut ways = column(&home.only_change()["by"], "via");
    ways.sort();
    assert_eq!(ways, ["conversation", "pull"]);

    home.ok(&["changes", "keep"]);
    git(&["reset", "-q", "--hard", "HEAD~2"]);
    assert_eq!((home.read(&file), column(&home.only_change()["by"], "via")), (RULES.into(), vec!["checkout".into()]));
}

#[test]
fn reverting_a_conversation_never_takes_the_persons_own_edit() {
    let (home, file) = in_shop();
    home.claude_edits("first-one", "a", "196", "202");
    let mine = home.write(home.dir.join("mine"), home.read(&file).replace("202", "203"));
    home.ok(&["edit", "CLAUDE.md", "--file", mine.to_str().unwrap()]);
    assert_ne!(home.run(&["changes", "revert", "--conversation", "first-one"]).code, Some(0));
    assert!(home.read(&file).contains("203"));
}

#[test]
fn a_transcript_is_followed_as_it_grows_or_is_replaced_and_none_of_its_text_is_cached() {
    let (home, _) = in_shop();
    home.claude_edits("one", "Tidy the okapi rules", RULE, "");
    let transcript = home.memory_of("shop").with_file_name("one.jsonl");
    let whole = home.read(&transcript);
    let prompts = || column(&home.only_change()["by"], "prompt");
    for (case, text, expected) in [
        ("the result is half written", &whole[..whole.len() - 20], &[][..]),
        ("the result is complete", &whole, &["Tidy the okapi rules"]),
        ("a longer transcript is in its place", &whole.replace("okapi", "old zebra"), &["Tidy the old zebra rules"]),
        ("it is cut before the result", &whole[..whole.len() / 2], &[]),
    ] {
        home.write(&transcript, text);
        assert_eq!(prompts(), expected, "{case}");
        assert!(!holds(&home.dir.join(".cache"), "Tidy the"), "{case}");
    }
    let subagent = transcript.with_extension("").join("subagents/agent-1.jsonl");
    home.write(subagent, whole.replace("Tidy the okapi rules", "You are a helper"));
    assert_eq!(prompts(), ["Tidy the okapi rules"], "a subagent's edit is its conversation's");
}

#[test]
fn a_commit_that_renames_a_note_and_leaves_a_link_answers_for_its_losses() {
    let (home, file) = in_shop();
    fs::remove_file(&file).unwrap();
    home.write(home.cwd.join("AGENTS.md"), RULES.replace(RULE, ""));
    std::os::unix::fs::symlink("AGENTS.md", &file).unwrap();
    home.git_in(&home.cwd, &["add", "-A"]);
    home.git_in(&home.cwd, &["commit", "-qm", "Use one file for all agents"]);
    let queue = home.ok(&["changes"])["queue"].clone();
    let ways = Vec::from_iter(queue.as_array().unwrap().iter().map(|queued| queued["loss"]["by"]["via"].clone()));
    assert!(!ways.is_empty() && ways.iter().all(|via| via == "commit"), "{queue}");
}
