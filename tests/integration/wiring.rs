//! Connecting Codex, Gemini CLI and Copilot: their settings, and what is kept of their transcripts.

use crate::{editor::*, run::*};

const CODEX_CONFIG: &str = "# Mine\r\nmodel = \"x\"\r\n\r\n[mcp_servers.other]\r\ncommand = \"other\" # keep\r\n";
const GEMINI_SETTINGS: &str = "{\n\t// Mine\n\t\"theme\": \"x\",\n\t\"hooks\": { \"enabled\": true }\n}\n";

#[test]
fn an_install_keeps_what_is_there_and_an_uninstall_gives_back_the_very_bytes() {
    let home = Home::new();
    home.lay_out(&[(".codex/config.toml", CODEX_CONFIG), (".gemini/settings.json", GEMINI_SETTINGS)]);
    let read = |file: &str| home.read(home.dir.join(file));
    for tool in ["codex", "gemini", "copilot"] {
        home.exits(4, &["hooks", "install", "--tool", tool]);
        let done = home.ok(&["hooks", "install", "--tool", tool, "--yes"]);
        assert_eq!(done["next_step"].as_str().is_some_and(|step| step.contains("trust")), tool == "codex");
        let again = home.ok(&["hooks", "install", "--tool", tool]);
        assert_eq!(again["changed"], false);
    }
    let config = read(".codex/config.toml");
    assert!(config.starts_with(CODEX_CONFIG), "{config}");
    assert!(config.contains("XDG_STATE_HOME"), "{config}");
    assert!(read(".gemini/settings.json").contains("// Mine"));
    assert!(read(".gemini/settings.json").contains("5000"));
    assert!(!home.dir.join(".claude").exists());

    for tool in ["codex", "gemini", "copilot"] {
        home.ok(&["hooks", "uninstall", "--tool", tool, "--yes"]);
    }
    assert_eq!([read(".codex/config.toml"), read(".gemini/settings.json")], [CODEX_CONFIG, GEMINI_SETTINGS]);
    assert!(!home.dir.join(".codex/hooks.json").exists());
    assert!(!home.dir.join(".copilot/hooks/brain.json").exists());
}

#[test]
fn after_the_persons_own_edit_an_uninstall_takes_out_only_ours() {
    let home = Home::new();
    home.ok(&["hooks", "install", "--tool", "codex", "--yes"]);
    let config = home.dir.join(".codex/config.toml");
    home.write(&config, format!("# Mine\n{}", home.read(&config)) + "\n[features]\nmemories = true\n");
    home.ok(&["hooks", "uninstall", "--tool", "codex", "--yes"]);
    assert_eq!(home.read(&config).trim(), "[features]\nmemories = true\n# Mine");
}

#[test]
fn a_broken_file_or_a_strangers_server_stops_the_whole_install() {
    for config in
        ["model = ", "mcp_servers = 3\n", "[mcp_servers.brain]\ncommand = \"/opt/brain\"\nargs = [\"serve\"]\n"]
    {
        let home = Home::new();
        let file = home.write(home.dir.join(".codex/config.toml"), config);
        let error = home.exits(3, &["hooks", "install", "--tool", "codex", "--yes"]);
        assert!(error["error"]["message"].as_str().unwrap().contains("config.toml"));
        assert_eq!(home.read(file), config);
        assert!(!home.dir.join(".codex/hooks.json").exists());
        home.ok(&["hooks", "install", "--tool", "codex", "--no-mcp", "--yes"]);
        home.ok(&["hooks", "uninstall", "--tool", "codex", "--yes"]);
        assert_eq!(home.read(home.dir.join(".codex/config.toml")), config);
    }
}

#[test]
fn doctor_says_that_codex_needs_trust_until_a_hook_has_fired() {
    let home = shop();
    home.ok(&["hooks", "install", "--tool", "codex", "--yes"]);
    let mentions_trust = || home.run(&["doctor"]).stdout.contains("trust them");
    assert!(mentions_trust());
    home.run_with(&["hooks", "prompt", "--tool", "codex"], &[], "{}");
    assert!(!mentions_trust());
}

#[test]
fn the_status_line_can_be_declined() {
    let home = Home::new();
    home.ok(&["hooks", "install", "--no-statusline", "--yes"]);
    let settings = home.read(home.dir.join(".claude/settings.json"));
    assert!(settings.contains("SessionStart"));
    assert!(!settings.contains("statusLine"));
}

fn archived(tool: &str, lines: &[Value]) -> String {
    let home = shop();
    let text: String = lines.iter().map(|line| format!("{line}\n")).collect();
    let transcript = home.write(home.dir.join(".copilot/session-state/s1/events.jsonl"), text);
    let input = json!({ "session_id": "s1", "transcript_path": transcript, "cwd": home.cwd });
    home.run_with(&["hooks", "session-end", "--tool", tool], &[], &input.to_string());
    home.drain();
    let archive = home.read(home.ok(&["audit"])["conversations"][0]["path"].as_str().unwrap());
    assert!(!archive.contains("HIDDEN"), "{archive}");
    assert!(!archive.contains("opensesame99"), "{archive}");
    archive
}

#[test]
fn of_a_codex_transcript_only_what_the_allowlist_names_is_kept() {
    let item = |item: Value| json!({ "type": "event_msg", "payload": { "type": "item_completed", "item": item } });
    let command = |status, output| json!({ "type": "CommandExecution", "command": ["sh", "-c", "make"], "status": status, "aggregated_output": output });
    let patch = "@@ -1 +1,2 @@\n - name: DB_PASSWORD\n+  value: HIDDEN7vbn2Rtz\n";
    let archive = archived(
        "codex",
        &[
            json!({ "type": "response_item", "payload": { "role": "user", "content": [{ "text": "HIDDEN rules" }] } }),
            item(
                json!({ "type": "UserMessage", "content": [{ "type": "text", "text": "Use DB_PASSWORD=opensesame99" }] }),
            ),
            item(json!({ "type": "Reasoning", "content": [{ "text": "HIDDEN thought" }] })),
            item(json!({ "type": "FileChange", "changes": { "/a.yml": { "type": "update", "unified_diff": patch } } })),
            item(command("completed", "HIDDEN output")),
            item(command("failed", "no rule to make")),
            item(
                json!({ "type": "McpToolCall", "server": "db", "tool": "ask", "arguments": {}, "result": "HIDDEN rows" }),
            ),
            item(json!({ "type": "AgentMessage", "content": [{ "type": "Text", "text": "Done." }] })),
        ],
    );
    assert!(
        archive.contains("Tool: Bash make\nFailed: no rule to make\nTool: mcp__db__ask\nAgent: Done."),
        "{archive}"
    );
}

#[test]
fn of_a_gemini_message_the_last_writing_is_kept_and_nothing_that_the_client_inserted() {
    let user = |id, parts: Value| json!({ "id": id, "type": "user", "content": parts });
    let call =
        json!({ "name": "read_file", "args": { "file_path": "a" }, "status": "success", "resultDisplay": "HIDDEN" });
    let archive = archived(
        "gemini",
        &[
            user("1", json!([{ "text": "<session_context>HIDDEN</session_context>" }])),
            user(
                "2",
                json!([{ "text": "Read @a" }, { "text": "--- Content from referenced files ---" }, { "text": "HIDDEN" }]),
            ),
            json!({ "id": "3", "type": "gemini", "content": "Let", "thoughts": ["HIDDEN"], "toolCalls": [call] }),
            json!({ "id": "3", "type": "gemini", "content": "Let me see.", "toolCalls": [call] }),
            user("4", json!([{ "functionResponse": { "response": { "output": "HIDDEN" } } }, { "text": "HIDDEN" }])),
        ],
    );
    assert!(archive.contains("User: Read @a\nAgent: Let me see.\nTool: Read file_path=a\n~~~"), "{archive}");
}

#[test]
fn of_a_copilot_transcript_a_failure_is_kept_and_a_success_is_not() {
    let event = |kind, data: Value| json!({ "type": kind, "data": data });
    let ended =
        |code, text| json!({ "success": true, "shellExecution": { "exitCode": code }, "result": { "content": text } });
    let archive = archived(
        "copilot",
        &[
            event("user.message", json!({ "content": "Build it", "transformedContent": "HIDDEN" })),
            event("tool.execution_complete", ended(0, "HIDDEN")),
            event("tool.execution_complete", ended(2, "no rule to make")),
        ],
    );
    assert!(archive.contains("User: Build it\nFailed: no rule to make\n"), "{archive}");
}

#[test]
fn a_long_note_comes_over_mcp_in_pages_that_a_client_shows_whole() {
    let body: String = (0..3_000).map(|line| format!("- Правило номер {line} \"в кавычках\"\n")).collect();
    let home = Home::with(&[("lessons/long.md", &body), ("lessons/line.md", &"word ".repeat(30_000))]);
    let (mut read, mut from) = (String::new(), json!(1));
    while !from.is_null() {
        let page = &home.mcp(&[("show", json!({ "note": "long", "from_line": from }))])[0];
        assert!(page.to_string().len() <= 20_480);
        read += page["body"].as_str().unwrap();
        from = page["next_line"].clone();
    }
    assert_eq!(read, body);
    let cut = &home.mcp(&[("show", json!({ "note": "line" }))])[0];
    assert!(cut.to_string().len() <= 20_480);
    assert_eq!(cut["truncated"], true);
}
