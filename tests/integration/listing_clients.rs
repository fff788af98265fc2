//! The listings of skills, subagents and commands against what the real agents send. Opt-in, as `clients.rs` is.

use crate::{
    clients::{agrees, first_request, markers},
    listings::skill,
    run::*,
};

/// Enough to pass every budget.
const SKILLS: usize = 70;

const SERVER: &str = r#"
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const tools = [...Array(20).keys()].map((n) => ({ name: `tool${n}`, inputSchema: { type: "object" } }));
  const instructions = "ZZserver " + "Ask the tracker first. ".repeat(60);
  const serverInfo = { name: "tracker", version: "1" };
  const hello = { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo, instructions };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: method == "initialize" ? hello : { tools } }));
});"#;

/// The characters of all the texts in a request.
fn size(value: &Value) -> usize {
    match value {
        Value::String(text) => text.len(),
        Value::Array(items) => items.iter().map(size).sum(),
        Value::Object(fields) => fields.values().map(size).sum(),
        _ => 0,
    }
}

/// `own` and `shared` are the agent's folders in the home and in the project.
fn counts_what_is_sent(agent: &str, own: &str, shared: &str, more: &[(&str, &str)]) {
    let mut home = Home::new();
    home.repository("shop", &[]);
    home.lay_out(&[(".gemini/settings.json", r#"{"security": {"auth": {"selectedType": "gemini-api-key"}}}"#)]);
    let bare = first_request(agent, home.enter("shop"));

    let write = |path: String, text: &str| home.lay_out(&[(&path, text)]);
    for name in ["CLAUDE.md", "AGENTS.md", "GEMINI.md"] {
        write(format!("shop/{name}"), &format!("ZZ{}\n{}", name[..6].to_lowercase(), "- Keep it small.\n".repeat(150)));
    }
    for number in 0..SKILLS {
        let name = format!("task-{number:02}");
        let description = "Use it when a release is due. ".repeat(if number % 9 == 0 { 2 } else { 14 });
        write(format!("{own}/skills/{name}/SKILL.md"), &skill(&name, description.trim()));
    }
    // Each has its marker in both its name and its description, since Codex lists only names.
    for (name, fields) in [
        ("ZZplain", "name: ZZplain\ndescription: ZZplain"),
        ("ZZcolon", "name: ZZcolon\ndescription: Use when: ZZcolon"),
        ("ZZhint", "name: ZZhint\ndescription: ZZhint\nargument-hint: [a] [b]"),
        ("ZZbroken", "name: ZZbroken\ndescription: ZZbroken\nx: \"open\n  - ["),
        ("ZZnameless", "description: ZZnameless"),
        ("ZZsilent", "name: ZZsilent"),
        ("ZZmanual", "name: ZZmanual\ndescription: ZZmanual\ndisable-model-invocation: true"),
        ("ZZscoped", "name: ZZscoped\ndescription: ZZscoped\npaths: src/**"),
        ("ZZlong", &format!("name: ZZlong\ndescription: ZZlong {}", "word ".repeat(220))),
        ("group/ZZnested", "name: ZZnested\ndescription: ZZnested"),
    ] {
        write(format!("{own}/skills/{name}/SKILL.md"), &format!("---\n{fields}\n---\nSteps.\n"));
    }
    write(format!("shop/{shared}/skills/ours/SKILL.md"), &skill("ours", "Ours alone."));
    write(format!("{own}/agents/reviewer.md"), &skill("reviewer", "ZZreviewer reads each change."));
    home.lay_out(more);

    let sent = first_request(agent, &home);
    let report = home.ok(&["context", "--agent", agent]);
    assert_eq!(markers(report["text"].as_str().unwrap()), markers(&sent), "{agent}");
    let [bare, sent] = [bare, sent].map(|request| size(&serde_json::from_str(&request).unwrap()));
    let (counted, added) = (report["tokens"].as_u64().unwrap() as usize, (sent - bare) / 4);
    println!("{agent}: {counted} tokens counted, {added} added");
    assert!(counted.abs_diff(added) * 10 <= added, "{agent}: {counted} tokens counted, {added} added");
}

#[test]
#[ignore = "needs the agents' own programs"]
fn claude_code_is_counted_with_commands_a_style_a_plugin_and_a_server() {
    let plugin = ".claude/plugins/cache/market/kit/1.0.0";
    let market = r#"{"name": "market", "owner": {"name": "m"}, "plugins": [{"name": "kit", "source": "./kit"}]}"#;
    let known = r#"{"market": {"source": {"source": "directory", "path": "$HOME/market"},
        "installLocation": "$HOME/market", "lastUpdated": "2027-01-01T00:00:00Z"}}"#;
    let installed = json!({ "version": 2, "plugins": { "kit@market": [{ "scope": "user", "installPath": format!("$HOME/{plugin}"), "version": "1.0.0" }] } });
    let more = [
        (".claude/settings.json", r#"{"outputStyle": "Terse", "enabledPlugins": {"kit@market": true}}"#),
        (".claude/output-styles/terse.md", "---\nname: Terse\n---\nZZstyle\n"),
        (".claude/output-styles/other.md", "---\nname: Other\n---\nZZnever\n"),
        ("shop/.claude/commands/git/ZZpush.md", "Push it.\n"),
        ("shop/.claude/agents/silent.md", "---\nname: ZZnever\n---\n"),
        ("shop/.claude/skills/ZZplain/SKILL.md", &skill("ZZplain", "ZZnever")),
        ("market/.claude-plugin/marketplace.json", market),
        ("market/kit/.claude-plugin/plugin.json", r#"{"name": "kit", "version": "1.0.0"}"#),
        ("market/kit/skills/ZZkit/SKILL.md", &skill("ZZkit", "Of a plugin.")),
        (".claude/plugins/known_marketplaces.json", known),
        (".claude/plugins/installed_plugins.json", &installed.to_string()),
        (&format!("{plugin}/.claude-plugin/plugin.json"), r#"{"name": "kit", "version": "1.0.0"}"#),
        (&format!("{plugin}/skills/ZZkit/SKILL.md"), &skill("ZZkit", "Of a plugin.")),
        ("server.js", SERVER),
        (".claude.json", r#"{"mcpServers": {"tracker": {"command": "node", "args": ["$HOME/server.js"]}}}"#),
    ];
    counts_what_is_sent("claude", ".claude", ".claude", &more);
}

#[test]
#[ignore = "needs the agents' own programs"]
fn codex_is_counted() {
    let role = "name = \"tester\"\ndescription = \"ZZtester\"\ndeveloper_instructions = \"ZZnever\"\n";
    let policy = "policy:\n  allow_implicit_invocation: false\n";
    let more = [(".codex/agents/tester.toml", role), (".codex/skills/ZZmanual/agents/openai.yaml", policy)];
    counts_what_is_sent("codex", ".codex", ".agents", &more);
}

#[test]
#[ignore = "needs the agents' own programs"]
fn gemini_is_counted() {
    counts_what_is_sent("gemini", ".gemini", ".agents", &[]);
}

#[test]
#[ignore = "needs the agents' own programs"]
fn copilot_is_counted() {
    counts_what_is_sent("copilot", ".copilot", ".github", &[("shop/.claude/commands/ZZpush.md", "Push it.\n")]);
}

#[test]
#[ignore = "needs the agents' own programs"]
fn opencode_is_counted() {
    counts_what_is_sent("opencode", ".config/opencode", ".claude", &[]);
}

#[test]
#[ignore = "needs the agents' own programs"]
fn odd_imports_rules_accounts_and_untrusted_projects_load_as_context_says() {
    let mut home = crate::listings::odd_home();
    agrees("claude", &mut home, &["shop"]);
    agrees("codex", &mut home, &["shop"]);
}
