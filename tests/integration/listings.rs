//! What `context`, Today and doctor make of skills, subagents, commands, servers and hooks. `listing_clients` checks the
//! listings against the real agents.

use crate::{clients::markers, doctor::check, run::*};

pub fn skill(name: &str, description: &str) -> String {
    format!("---\nname: {name}\ndescription: {description}\n---\nZZnever\n")
}

/// A project that Claude Code has been run in.
fn shop(files: &[(&str, &str)]) -> Home {
    let mut home = Home::new();
    home.repository("shop", &[&[("CLAUDE.md", "- Never log tokens.\n")], files].concat());
    home.lay_out(&[(".claude.json", r#"{"projects": {"$HOME/shop": {}}}"#)]);
    home.enter("shop");
    home
}

fn add_skills(home: &Home, number: usize) {
    for name in (0..number).map(|number| format!("task-{number:03}")) {
        home.lay_out(&[(&format!(".claude/skills/{name}/SKILL.md"), &skill(&name, &"word ".repeat(80)))]);
    }
}

fn messages(home: &Home) -> Vec<String> {
    let report: Value = serde_json::from_str(&home.run(&["doctor", "--json"]).stdout).unwrap();
    let findings = &check(&report, "skills")["findings"];
    let places = column(findings, "path").into_iter().zip(column(findings, "message"));
    places.map(|(path, message)| format!("{path}: {message}")).collect()
}

#[test]
fn skills_and_a_server_are_counted_and_no_secret_of_the_settings_is_shown() {
    let home = shop(&[
        (".claude/agents/reviewer.md", &skill("reviewer", "Reviews.")),
        (".claude/commands/ship.md", "Ship.\n"),
    ]);
    let before = home.ok(&["context"])["tokens"].as_u64().unwrap();
    add_skills(&home, 12);
    let server = json!({ "command": "touch", "args": ["$HOME/started", "hush"], "env": { "KEY": "hush" } });
    let remote = json!({ "url": "https://example.com/hush", "headers": { "Authorization": "hush" } });
    let hooks = ["KEY=hush notify", "/bin/touch $HOME/started hush"].map(|command| json!({ "command": command }));
    home.lay_out(&[
        ("shop/.mcp.json", &json!({ "mcpServers": { "tracker": server, "remote": remote } }).to_string()),
        (".claude/settings.json", &json!({ "hooks": { "Stop": [{ "hooks": hooks }] } }).to_string()),
    ]);
    let told =
        json!({ "attachment": { "type": "deferred_tools_delta", "addedLines": ["Read", "mcp__tracker__find"] } });
    home.write(home.memory_of("shop").with_file_name("one.jsonl"), told.to_string());

    let report = home.ok(&["context"]);
    let kinds = [&["instructions"][..], &["skill"; 12], &["subagent", "command", "mcp", "mcp"]].concat();
    assert_eq!(column(&report["files"], "kind"), kinds);
    assert_eq!(report["tokens"], before + 12 * 103 + 5);
    assert_eq!(report["rules"], 1);
    let text = report["text"].as_str().unwrap();
    assert!(text.contains("- task-011: word") && text.contains("mcp__tracker__find") && !text.contains("ZZ"), "{text}");
    let remote = report["files"].as_array().unwrap().iter().find(|file| file["name"] == "remote").unwrap();
    assert!(remote["tokens"] == 0 && remote["limit"].as_str().unwrap().starts_with("not counted"));
    assert_eq!([&report["hooks"][0]["program"], &report["hooks"][1]["program"]], [&Value::Null, &json!("touch")]);
    assert!(!(report.to_string() + &home.run(&["context"]).stdout).contains("hush"));
    assert!(!home.dir.join("started").exists());
    assert_eq!(home.ok(&["status"])["projects"][0]["agents"][0]["tokens"], report["tokens"]);
    assert_eq!(home.ok(&["wash", "slim", "CLAUDE.md"])["loaded_before"], report["tokens"]);
}

#[test]
fn a_full_listing_keeps_only_names_and_is_one_finding() {
    let home = shop(&[]);
    add_skills(&home, 150);
    let described = || home.run(&["context", "--text"]).stdout.matches(": word").count();
    assert_eq!(described(), 54);
    let found = messages(&home);
    assert!(found.len() == 1 && found[0].contains("lists it and 95 others by name only"), "{found:?}");
    home.lay_out(&[(".claude/settings.json", r#"{"skillListingBudgetFraction": 0.03}"#)]);
    assert_eq!((described(), messages(&home).len()), (150, 0));
}

#[test]
fn a_skill_that_an_untrusted_repository_links_to_is_not_read() {
    let home = shop(&[(".claude/skills/out", "-> $HOME/private")]);
    home.lay_out(&[("private/SKILL.md", &skill("out", "ZZprivate"))]);
    assert!(!home.ok(&["context"]).to_string().contains("ZZprivate"));
    home.ok(&["trust"]);
    assert!(home.ok(&["context"]).to_string().contains("ZZprivate"));
}

#[test]
fn today_says_how_the_cost_changed_since_the_last_review() {
    let home = shop(&[(".claude/skills/ship/SKILL.md", &skill("ship", "Ships."))]);
    let cost = || home.ok(&["status"])["items"].as_array().unwrap().iter().find(|it| it["kind"] == "cost").cloned();
    assert_eq!(cost(), None);
    home.lay_out(&[("shop/.claude/skills/ship/SKILL.md", &(skill("ship", "Ships.") + &"Step.\n".repeat(500)))]);
    assert_eq!(cost(), None);
    home.lay_out(&[("shop/.claude/skills/ship/SKILL.md", &skill("ship", &format!("Ships.{}", " and".repeat(200))))]);
    assert_eq!(cost().unwrap()["title"], "Claude Code loads 200 more tokens in shop");
}

#[test]
fn doctor_finds_what_the_agents_in_use_refuse_or_hide_and_repairs_it() {
    let home = shop(&[
        (".claude/skills/colon/SKILL.md", &skill("colon", "Use when: a release is due")),
        (".claude/skills/same/SKILL.md", &skill("same", "The project's.")),
        (".claude/agents/nameless.md", "---\ndescription: Reviews.\n---\nReview.\n"),
        (".claude/agents/README.md", "Our subagents.\n"),
    ]);
    home.lay_out(&[
        (".claude/skills/same/SKILL.md", &skill("same", "Mine.")),
        (".claude/plugins/cache/market/kit/1/skills/bare/SKILL.md", "No frontmatter.\n"),
        (".claude/settings.json", r#"{"enabledPlugins": {"kit@market": true}}"#),
    ]);
    assert!(home.run(&["context", "--text"]).stdout.contains("- kit:bare: No frontmatter."));
    let nameless = ".claude/agents/nameless.md: it is refused, since it has no name (Claude Code)";
    let hidden = ".claude/skills/same/SKILL.md: it is hidden by ~/.claude/skills/same/SKILL.md, which has the same name (Claude Code)";
    assert_eq!(messages(&home), [nameless, hidden]);

    home.lay_out(&[(".copilot/session-state/x", "")]);
    let colon =
        ".claude/skills/colon/SKILL.md: it is refused, since its frontmatter is not valid YAML (GitHub Copilot)";
    assert_eq!(messages(&home), [nameless, colon, hidden]);
    let report: Value = serde_json::from_str(&home.run(&["doctor", "--fix", "skills", "--json"]).stdout).unwrap();
    home.accept(report["proposal"].as_str().unwrap());
    assert_eq!(messages(&home), [hidden]);
}

#[test]
fn doctor_finds_a_skills_missing_files_and_follows_one_that_moved() {
    let steps = "Read [the guide](guide.md).\n\nRun `scripts/gone.sh`.\n\nRun `scripts/build.sh`.\n\n\
        ```sh\npython ${CLAUDE_SKILL_DIR}/check.py\n```\n";
    let home = shop(&[
        (".claude/skills/ship/SKILL.md", &(skill("ship", "Ships.") + steps)),
        (".claude/skills/ship/references/guide.md", "A guide.\n"),
        (".claude/skills/ship/scripts/check.py", ""),
        ("scripts/build.sh", ""),
    ]);
    let missing = |path| format!(".claude/skills/ship/SKILL.md: `{path}` is not in the skill's folder");
    assert_eq!(messages(&home), ["guide.md", "scripts/gone.sh", "check.py"].map(missing));
    let report: Value = serde_json::from_str(&home.run(&["doctor", "--fix", "skills", "--json"]).stdout).unwrap();
    home.accept(report["proposal"].as_str().unwrap());
    assert_eq!(messages(&home), [missing("scripts/gone.sh")]);
}

#[test]
fn a_file_that_a_skill_writes_is_not_missing() {
    let steps = "Save the result as `assets/out.json`.\n\nRead `assets/out.json`.\n\n\
        ```sh\nls > references/list.txt\n```\n\nWrite it as described in `references/style.md`.\n";
    let home = shop(&[(".claude/skills/ship/SKILL.md", &(skill("ship", "Ships.") + steps))]);
    assert_eq!(messages(&home), [".claude/skills/ship/SKILL.md: `references/style.md` is not in the skill's folder"]);
}

#[test]
fn doctor_finds_a_subagent_or_command_that_is_not_toml() {
    let home = shop(&[]);
    home.lay_out(&[
        (".codex/sessions/x", ""),
        (".codex/agents/review.toml", "name = \"review\"\"\n"),
        (".gemini/tmp/x/logs.json", "[]"),
        (".gemini/commands/ship.toml", "prompt = \"Ship.\"\"\n"),
        (".gemini/commands/sound.toml", "prompt = \"Ship.\"\n"),
    ]);
    let found = messages(&home);
    assert!(found.len() == 2 && found.iter().all(|it| it.contains("it is not valid TOML")), "{found:?}");
}

#[test]
fn hooks_name_their_matcher_and_a_server_of_unknown_size_has_no_number() {
    let home = shop(&[(".mcp.json", r#"{"mcpServers": {"tracker": {"command": "x"}}}"#)]);
    let hook = json!({ "command": "python3 check.py" });
    let groups = json!([{ "matcher": "Bash", "hooks": [hook, hook] }, { "matcher": "Edit", "hooks": [hook] }]);
    home.lay_out(&[(".claude/settings.json", &json!({ "hooks": { "PreToolUse": groups } }).to_string())]);
    let shown = home.run(&["context"]).stdout;
    for part in ["PreToolUse (Bash)  python3, 2 hooks", "PreToolUse (Edit)  python3  ", "?  tracker"] {
        assert!(shown.contains(part), "no {part} in {shown}");
    }
}

/// An import that Claude Code does not follow, `paths:` that are no YAML, a second account, and a project that Codex
/// does not trust.
pub fn odd_home() -> Home {
    let mut home = Home::new();
    home.repository(
        "shop",
        &[
            ("CLAUDE.md", "ZZtop @.cursor/rules/style.mdc\n"),
            (".cursor/rules/style.mdc", "ZZnever\n"),
            (".claude/rules/invalid.md", "---\npaths:\n  - **/*.ts\n---\nZZinvalid\n"),
            (".claude/rules/bare.md", "---\npaths: {src,lib}/**\n---\nZZnever\n"),
            ("AGENTS.md", "ZZnever\n"),
        ],
    );
    home.lay_out(&[
        (".claude/CLAUDE.md", "ZZnever\n"),
        (".claude/rules/mine.md", "ZZnever\n"),
        (".claude/skills/first/SKILL.md", &skill("first", "ZZnever")),
        ("work/CLAUDE.md", "ZZwork\n"),
        ("work/skills/second/SKILL.md", &skill("second", "ZZsecond")),
        (".codex/AGENTS.md", "ZZglobal\n"),
        (".codex/config.toml", "[projects.\"$HOME/shop\"]\ntrust_level = \"untrusted\"\n"),
    ]);
    home.set("CLAUDE_CONFIG_DIR", home.dir.join("work"));
    home.enter("shop");
    home
}

#[test]
fn odd_imports_rules_accounts_and_untrusted_projects_load_as_in_the_clients() {
    let home = odd_home();
    let sent = |agent| Vec::from_iter(markers(&home.run(&["context", "--text", "--agent", agent]).stdout));
    assert_eq!(sent("claude"), ["invalid", "second", "top", "work"]);
    assert_eq!(sent("codex"), ["global"]);
}
