//! Reports, hooks and the installer leak nothing, and do all of a job or none of it.

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    process::Stdio,
};

use crate::{
    authors::{RULE, RULES, in_shop, now},
    run::*,
};

const TOKEN: &str = "ghp_k9Xw2LmQ7vRt4NzB8cYd1HfJ6sPa3GeU5oTi";
const PASSWORD: &str = "wK7rq2zzPlum";

fn in_clone(files: &[(&str, &str)]) -> (Home, PathBuf) {
    let mut home = Home::new();
    let top = home.repository("clone", files);
    home.enter("clone");
    (home, top)
}

#[test]
fn no_output_of_check_holds_a_secret() {
    let far = "a-long-folder-name/".repeat(3);
    let instructions = format!(
        "# Shop\n\n- See [one](docs/{TOKEN}.md).\n- See [two](ci.example.com/hook?token={TOKEN}).\n\
         - See [three]({far}{TOKEN}.md).\n- See [four](docs/{PASSWORD}.md).\n- See [five](docs/plain.md).\n\n\
         @docs/{TOKEN}.md\n@~/{TOKEN}.md\n"
    );
    let named = format!(".claude/rules/{TOKEN}.md");
    let (home, top) = in_clone(&[
        ("CLAUDE.md", &instructions),
        ("AGENTS.md", &format!("The database password is `{PASSWORD}`.\n")),
        (&named, "See [six](gone.md).\n"),
    ]);
    let mut outputs = Vec::new();
    for format in [&["--format", "sarif"][..], &["--format", "github"], &["--format", "text"], &["--json"]] {
        let ran = home.run(&[&["check", "--all"], format].concat());
        assert_eq!(ran.code, Some(1), "{}", ran.stderr);
        assert!(ran.stdout.contains("docs/plain.md"), "{}", ran.stdout);
        outputs.push(ran.stdout + &ran.stderr);
    }
    home.ok(&["check", "--baseline", "known.json", "--write-baseline"]);
    home.ok(&["check", "--baseline", "known.json"]);
    outputs.push(home.read(top.join("known.json")));
    for output in outputs {
        assert!(!output.contains(&TOKEN[4..10]), "{output}");
        assert!(!output.contains(PASSWORD), "{output}");
    }
}

#[test]
fn a_baseline_is_not_written_through_a_clones_link() {
    let (mut home, top) = in_clone(&[
        ("CLAUDE.md", "See [it](gone.md).\n"),
        ("new.json", "-> $HOME/outside/new.json"),
        ("empty.json", "-> ../outside/empty"),
        ("chain.json", "-> empty.json"),
        ("ci", "-> ../outside"),
        ("hooks", "-> .git/hooks"),
        ("real/keep", ""),
        ("inside", "-> real"),
    ]);
    home.lay_out(&[("outside/empty", ""), ("code", "-> clone")]);
    fs::create_dir_all(top.join(".git/hooks")).unwrap();
    let before = tree(&home.dir.join("outside"));
    for name in ["new.json", "empty.json", "chain.json", "ci/a.json", "real/../ci/a.json", "hooks/pre-commit"] {
        for name in [name, top.join(name).to_str().unwrap()] {
            let ran = home.run(&["check", "--baseline", name, "--write-baseline"]);
            assert_ne!(ran.code, Some(0), "{name}: {}", ran.stderr);
            assert!(ran.stderr.contains("is a link"), "{name}: {}", ran.stderr);
        }
    }
    assert!(!top.join(".git/hooks/pre-commit").exists());
    for name in ["inside/a.json", "../mine.json", home.dir.join("code/b.json").to_str().unwrap()] {
        home.ok(&["check", "--baseline", name, "--write-baseline"]);
    }
    fs::remove_dir_all(top.join(".git")).unwrap();
    let ran = home.enter("clone").run(&["check", "--baseline", "ci/a.json", "--write-baseline"]);
    assert_ne!(ran.code, Some(0));
    assert_eq!(tree(&home.dir.join("outside")), before);
}

#[test]
fn the_plugin_runs_nothing_from_the_working_folder() {
    let plugin = Path::new(env!("CARGO_MANIFEST_DIR")).join("agents");
    let read = |name: &str| serde_json::from_slice::<Value>(&fs::read(plugin.join(name)).unwrap()).unwrap();
    let (hooks, server) = (read("hooks/hooks.json"), read(".mcp.json")["mcpServers"]["brain"].clone());
    let mut commands = vec![[&[server["command"].clone()], &server["args"].as_array().unwrap()[..]].concat()];
    for groups in hooks["hooks"].as_object().unwrap().values() {
        commands.push(vec![json!("/bin/sh"), json!("-c"), groups[0]["hooks"][0]["command"].clone()]);
    }
    let (mut home, top) = in_clone(&[]);
    home.stand_in("planted", ": > \"$MARK\"");
    for folder in ["", "bin", "data/brain/engine"] {
        fs::create_dir_all(top.join(folder)).unwrap();
        for name in ["brain", "sh", "mkdir", "touch"] {
            std::os::unix::fs::symlink(home.dir.join("bin/planted"), top.join(folder).join(name)).unwrap();
        }
    }
    let mark = home.dir.join("ran");
    let run = |command: &[Value], path: &str| {
        let words: Vec<_> = command.iter().map(|word| word.as_str().unwrap()).collect();
        let mut program = home.program(words[0]);
        program.args(&words[1..]).env("PATH", path).env("MARK", &mark).env("XDG_DATA_HOME", "data");
        program.env("CLAUDE_PLUGIN_ROOT", &plugin).stdin(Stdio::null()).output().unwrap();
        fs::remove_file(&mark).is_ok()
    };
    for command in &commands {
        for path in ["", ":", ".", "bin", ":/usr/bin:/bin", "/usr/bin:/bin:", "/usr/bin::/bin", "./bin:/bin", "*"] {
            assert!(!run(command, path), "PATH={path} {command:?}");
        }
        assert!(run(command, &format!(".:{}/bin", top.display())), "a folder that is named in full counts");
    }
}

#[test]
fn repaired_frontmatter_says_what_was_meant() {
    let cases = [
        (r#"paths: "db/**/*.sql", "etl/**/*.py""#, r#"paths: ["db/**/*.sql", "etl/**/*.py"]"#),
        (r#"paths: 'db/*.{a,b}' "etl/*", web/** # ours"#, r#"paths: ["db/*.{a,b}", "etl/*", "web/**"] # ours"#),
        ("paths: \"db/**\",\n  \"etl/**\"", r#"paths: ["db/**", "etl/**"]"#),
        ("paths: **/*.sql, **/*.{py,pyi}", r#"paths: ["**/*.sql", "**/*.{py,pyi}"]"#),
        ("paths:\n  - **/*.sql\n  - \"db/**\", \"etl/**\"", r#"paths: ["**/*.sql", "db/**", "etl/**"]"#),
        ("paths: {db,etl}/**", r#"paths: "{db,etl}/**""#),
        (r#"paths: "app/\[lang\]/**""#, r"paths: app/\[lang\]/**"),
        (r#"applyTo: "db/**", "etl/**""#, "applyTo: db/**,etl/**"),
        ("tools: 'Read', 'Grep'", r#"tools: ["Read", "Grep"]"#),
        (r#"description: "Fast", "cheap""#, r#"description: "\"Fast\", \"cheap\"""#),
        (r#"why: "Fast" means "cached""#, r#"why: "\"Fast\" means \"cached\"""#),
        (r#"description: "Say "no" to it""#, r#"description: Say "no" to it"#),
        ("description: 'It's ours'", "description: It's ours"),
        ("description: Deploys: how, and when", r#"description: "Deploys: how, and when""#),
    ];
    let file = |at: usize| format!(".claude/rules/rule-{at}.md");
    let rule = |header: &str| format!("---\n{header}\n---\n\nNever drop a table.\n");
    let mut files: Vec<_> = cases.iter().enumerate().map(|(at, (broken, _))| (file(at), rule(broken))).collect();
    files.extend(["db/a.sql", "etl/a.py"].map(|name| (name.to_owned(), String::new())));
    let (home, top) = in_clone(&files.iter().map(|(path, text)| (&**path, &**text)).collect::<Vec<_>>());
    let ran = home.run(&["--json", "doctor", "--all", "--fix", "frontmatter"]);
    home.accept(serde_json::from_str::<Value>(&ran.stdout).unwrap()["proposal"].as_str().expect(&ran.stdout));
    let repaired: Vec<_> = (0..cases.len()).map(|at| home.read(top.join(file(at)))).collect();
    assert_eq!(repaired, cases.map(|(_, meant)| rule(meant)));
}

fn with_bracketed_folder(files: &[(&str, &str)]) -> (Home, PathBuf) {
    in_clone(&[&[("app/[lang]/page.tsx", "x"), ("app/l/page.tsx", "x")], files].concat())
}

fn rule_path_findings(home: &Home) -> Vec<String> {
    let report: Value = serde_json::from_str(&home.run(&["--json", "doctor"]).stdout).unwrap();
    let check = report["checks"].as_array().unwrap().iter().find(|check| check["name"] == "rule-paths").unwrap();
    column(&check["findings"], "path")
}

#[test]
fn a_folder_with_brackets_is_scoped_as_claude_code_reads_it() {
    let lines: String =
        (0..9).map(|at| format!("- Always pass locale number {at} to the page that renders it.\n")).collect();
    let instructions = format!("# Shop\n\nA shop that sells tea.\n\n## Pages in `app/[lang]/`\n\n{lines}");
    let extract = |pattern| vec!["extract", "CLAUDE.md", "Pages", "--paths", pattern];
    for command in [vec!["wash", "slim", "CLAUDE.md"], extract("app/[lang]/**"), extract(r"app/\[lang\]/**")] {
        let (home, top) = with_bracketed_folder(&[("CLAUDE.md", &instructions)]);
        home.accept(home.ok(&command)["proposal"].as_str().unwrap());
        let (_, rule) = tree(&top.join(".claude/rules")).into_values().next().unwrap();
        let rule = String::from_utf8(rule).unwrap();
        assert!(rule.starts_with("---\npaths:\n  - \"app/\\\\[lang\\\\]/**\"\n---\n"), "{command:?}: {rule}");
        assert_eq!(rule_path_findings(&home), [""; 0]);
    }
}

#[test]
fn doctor_mends_brackets_that_claude_code_does_not_match() {
    let rule = |paths: &str| format!("---\npaths: {paths}\n---\n\nAlways pass the locale.\n");
    let (home, top) = with_bracketed_folder(&[
        (".claude/rules/class.md", &rule(r#""app/[[]lang[]]/**""#)),
        (".claude/rules/bare.md", &rule(r#"["app/[lang]/**", "app/l/**"]"#)),
        (".claude/rules/right.md", &rule(r"'app/\[lang\]/**'")),
        (".claude/rules/either.md", &rule("app/[lm]/**")),
    ]);
    assert_eq!(rule_path_findings(&home).len(), 2);
    home.accept(home.ok(&["doctor", "--fix", "rule-paths"])["proposal"].as_str().unwrap());
    assert_eq!(home.read(top.join(".claude/rules/class.md")), rule(r#""app/\\[lang\\]/**""#));
    assert_eq!(home.read(top.join(".claude/rules/bare.md")), rule(r#"["app/\\[lang\\]/**", "app/l/**"]"#));
    assert_eq!(rule_path_findings(&home), [""; 0]);
}

const BY_HAND: &str = "- Ask Sam before a refund.\n";

fn write_lines(home: &Home, path: &str, lines: &[Value]) {
    home.write(home.dir.join(path), lines.iter().map(|line| format!("{line}\n")).collect::<String>());
}

fn copilot_calls(home: &Home, tool: &str, arguments: Value) {
    let start = json!({ "toolCallId": "t", "toolName": tool, "arguments": arguments });
    let lines = [
        json!({ "type": "session.start", "data": { "context": { "cwd": home.cwd } } }),
        json!({ "type": "tool.execution_start", "data": start }),
        json!({ "type": "tool.execution_complete", "timestamp": now(), "data": { "toolCallId": "t", "success": true } }),
    ];
    write_lines(home, ".copilot/session-state/one/events.jsonl", &lines);
}

/// Writes a whole file, and records that as an agent does, without the text that was there.
fn agent_writes(home: &Home, agent: &str, file: &Path, text: &str) {
    let kind = if file.exists() { "update" } else { "create" };
    home.write(file, text);
    let input = json!({ "file_path": file, "content": text });
    match agent {
        "claude" => {
            let call = json!([{ "type": "tool_use", "id": "t", "name": "Write", "input": input }]);
            let lines = [call, json!([{ "type": "tool_result", "tool_use_id": "t" }])].map(
                |content| json!({ "timestamp": now(), "message": { "content": content }, "toolUseResult": { "type": kind } }),
            );
            write_lines(home, ".claude/projects/x/one.jsonl", &lines);
        }
        "codex" => {
            let changes = json!({ file.to_str().unwrap(): { "type": "add", "content": text } });
            let lines = [
                json!({ "type": "session_meta", "payload": { "id": "one", "cwd": home.cwd } }),
                json!({ "timestamp": now(), "payload": { "item": { "type": "FileChange", "changes": changes } } }),
            ];
            write_lines(home, ".codex/sessions/2026/01/01/rollout-one.jsonl", &lines);
        }
        "gemini" => {
            home.lay_out(&[(".gemini/projects.json", r#"{"projects":{"$HOME/shop":"shop"}}"#)]);
            let shown = json!({ "newContent": text });
            let call = json!({ "name": "write_file", "args": input, "status": "success", "resultDisplay": shown });
            let lines = [json!({ "sessionId": "one" }), json!({ "timestamp": now(), "toolCalls": [call] })];
            write_lines(home, ".gemini/tmp/shop/chats/session-one.jsonl", &lines);
        }
        "copilot" => copilot_calls(home, "create", json!({ "path": file, "file_text": text })),
        "hook" => _ = home.hook("post-tool", "one", json!({ "tool_name": "Write", "tool_input": input })),
        _ => {
            let input = json!({ "command": format!("cat > '{}' <<EOF\n{text}EOF", file.display()) });
            home.hook("post-tool", "one", json!({ "tool_name": "Bash", "tool_input": input }));
        }
    }
}

#[test]
fn a_write_over_unknown_text_is_not_reverted_with_a_hand_edit_in_it() {
    for agent in ["claude", "codex", "gemini", "copilot", "hook", "shell"] {
        let (home, file) = in_shop();
        home.write(&file, format!("{RULES}{BY_HAND}"));
        let written = RULES.replace(RULE, "") + BY_HAND;
        agent_writes(&home, agent, &file, &written);
        let ran = home.run(&["changes", "revert", "--conversation", "one"]);
        assert_ne!(ran.code, Some(0), "{agent}: {}", ran.stderr);
        assert!(ran.stderr.contains("nobody recorded"), "{agent}: {}", ran.stderr);
        assert_eq!(home.read(&file), written, "{agent}");
    }
}

#[test]
fn a_file_that_a_conversation_made_is_reverted_but_not_one_that_it_wrote_over() {
    for agent in ["claude", "codex", "gemini", "copilot", "hook", "shell"] {
        let (home, file) = in_shop();
        let file = file.with_file_name("AGENTS.md");
        agent_writes(&home, agent, &file, RULE);
        home.ok(&["changes", "revert", "--conversation", "one"]);
        assert!(!file.exists(), "{agent}");
    }
    let (home, file) = in_shop();
    let file = home.write(file.with_file_name("AGENTS.md"), BY_HAND);
    agent_writes(&home, "claude", &file, &format!("{BY_HAND}{RULE}"));
    home.run(&["changes", "revert", "--conversation", "one"]);
    assert!(home.read(&file).contains(BY_HAND));
}

fn removing_patch() -> String {
    format!("*** Begin Patch\n*** Update File: CLAUDE.md\n@@\n # Shop\n \n-{RULE} - Keep names short.\n*** End Patch\n")
}

fn fire_patch(home: &Home, tool: &str) -> String {
    let (name, input) = match tool {
        "copilot" => ("Edit", json!(removing_patch())),
        _ => ("apply_patch", json!({ "command": removing_patch() })),
    };
    let event = json!({ "session_id": "one", "cwd": home.cwd, "tool_name": name, "tool_input": input });
    home.run_with(&["hooks", "post-tool", "--tool", tool], &[], &event.to_string()).stdout
}

#[test]
fn a_patch_that_removes_a_rule_is_told_and_credited() {
    for (agent, has_hook) in [("codex", true), ("copilot", true), ("copilot", false)] {
        let (home, file) = in_shop();
        home.write(&file, RULES.replace(RULE, ""));
        if has_hook {
            assert!(fire_patch(&home, agent).contains("rule removed: Never retry"), "{agent}");
        } else {
            copilot_calls(&home, "apply_patch", json!(removing_patch()));
        }
        assert_eq!(column(&home.ok(&["changes"])["changes"][0]["by"], "agent"), [agent]);
        home.ok(&["changes", "revert", "--conversation", "one"]);
        assert_eq!(home.read(&file), RULES);
    }
}

#[test]
fn a_hand_edit_just_before_a_patch_survives_a_revert() {
    let (home, file) = in_shop();
    home.write(&file, RULES.replace(RULE, "") + BY_HAND);
    fire_patch(&home, "copilot");
    home.run(&["changes", "revert", "--conversation", "one"]);
    assert!(home.read(&file).contains(BY_HAND));
}

#[test]
fn a_line_comes_back_with_its_own_ending() {
    for (own, first, last) in [("\r\n", "\n", "\n"), ("\n", "\r\n", "\r\n"), ("\r\n", "\n", "\r\n")] {
        let rule = format!("- Never retry a charge twice.{own}");
        let original = format!("# Shop{first}{first}- Keep names short.{first}{rule}- The suite has 196 tests.{last}");
        for is_by_loss in [true, false] {
            let (home, top) = in_clone(&[("CLAUDE.md", &original)]);
            let file = top.join("CLAUDE.md");
            assert!(home.waiting().is_empty());
            home.claude_edits("one", "tidy", &rule, "");
            home.write(&file, home.read(&file).replace("Shop", "Tea shop"));
            if is_by_loss {
                let losses = home.ok(&["changes"])["changes"][0]["losses"].clone();
                home.ok(&["changes", "bring-back", losses[0]["id"].as_str().unwrap()]);
            } else {
                home.ok(&["changes", "revert", "--conversation", "one"]);
            }
            assert_eq!(home.read(&file), original.replace("Shop", "Tea shop"));
        }
    }
}

fn with_codex_settings() -> (Home, PathBuf) {
    let home = Home::new();
    home.lay_out(&[(".codex/config.toml", "model = \"x\"\n")]);
    let folder = home.dir.join(".codex");
    chmod(&folder.join("config.toml"), 0o640);
    (home, folder)
}

#[test]
fn hooks_are_installed_and_uninstalled_whole_or_not_at_all() {
    for fault in ["fail", "kill"] {
        let (home, folder) = with_codex_settings();
        for verb in ["install", "uninstall"] {
            let before = tree(&folder);
            let is_done = |step: &usize| {
                let fault = format!("{fault}:{step}");
                let args = ["hooks", verb, "--tool", "codex", "--yes"];
                let ran = home.run_with(&args, &[("BRAIN_FAULT", &fault)], "");
                // The next start rolls back what a killed process left.
                home.ok(&["log"]);
                assert!(ran.code != Some(0) || tree(&folder) != before);
                tree(&folder) != before
            };
            assert!((0..99).find(is_done).unwrap() > 4, "each file is a step of its own");
            let has_ours = ["hooks.json", "config.toml"]
                .map(|name| fs::read_to_string(folder.join(name)).is_ok_and(|text| text.contains("brain")));
            assert_eq!(has_ours, [verb == "install"; 2]);
            assert_eq!(folder.join("config.toml").metadata().unwrap().permissions().mode() & 0o777, 0o640);
        }
    }
    let home = Home::new();
    home.run_with(&["hooks", "install", "--tool", "copilot", "--yes"], &[("BRAIN_FAULT", "fail:2")], "");
    assert!(!home.dir.join(".copilot").exists());
}

#[test]
fn undo_takes_back_the_hooks_and_not_what_came_before() {
    let (home, folder) = with_codex_settings();
    home.ok(&["remember", "The walrus cache is purged nightly."]);
    let before = tree(&folder);
    home.ok(&["hooks", "install", "--tool", "codex", "--yes"]);
    let installed = tree(&folder);
    assert_eq!(home.ok(&["log"])["operations"][0]["title"], "Connect Codex");
    home.ok(&["hooks", "uninstall", "--tool", "codex", "--yes"]);
    home.ok(&["undo"]);
    assert_eq!(tree(&folder), installed);
    home.ok(&["undo"]);
    assert_eq!(tree(&folder), before);

    home.ok(&["hooks", "install", "--tool", "codex", "--yes"]);
    let config = folder.join("config.toml");
    home.write(&config, format!("# Mine\n{}", home.read(&config)));
    assert!(home.run(&["undo"]).stderr.contains("config.toml changed afterwards"));
    assert!(home.read(&config).contains("# Mine"));
    assert!(holds(&home.trunk(), "walrus"));
}
