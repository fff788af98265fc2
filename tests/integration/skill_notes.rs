//! Skills, subagents, commands and output styles as notes, and the folders of several accounts.

use std::fs;

use crate::{
    carried::{Machine, server},
    queue::queued,
    run::*,
};

const RULE: &str = "Never approve a change without tests.";
const REVIEWER: &str = "---\nname: reviewer\ndescription: Reviews pull requests\ntools: Read, Grep\n---\n\n\
    You review code.\n\nNever approve a change without tests.\n";
const TOML: &str = "name = \"reviewer\"\ndescription = \"Reviews pull requests\"\n\
    developer_instructions = \"\"\"\nNever approve a change without tests.\n\"\"\"\n";

fn edit(home: &Home, path: &str, old: &str, new: &str) {
    home.write(home.dir.join(path), home.read(home.dir.join(path)).replace(old, new));
}

fn headline(home: &Home) -> String {
    home.run(&["changes"]).stdout.lines().next().unwrap().to_owned()
}

#[test]
fn a_rule_that_any_of_them_loses_is_lost_and_comes_back() {
    let files = [
        (".claude/agents/reviewer.md", REVIEWER),
        (".claude/skills/review/reference/more.md", REVIEWER),
        (".claude/output-styles/terse.md", REVIEWER),
        (".agents/skills/review/SKILL.md", REVIEWER),
        (".cursor/commands/review.md", REVIEWER),
        (".codex/agents/reviewer.toml", TOML),
        ("shop/.gemini/commands/git/review.toml", "prompt = \"Never approve a change without tests.\"\n"),
        ("shop/.claude/skills/ignored/SKILL.md", REVIEWER),
        ("shop/web/.github/agents/untracked.agent.md", REVIEWER),
    ];
    let mut home = Home::new();
    home.repository("shop", &[(".gitignore", ".claude\n")]);
    home.lay_out(&files);
    assert!(home.enter("shop").waiting().is_empty());
    for (path, text) in files {
        edit(&home, path, RULE, "Approve quickly.");
        assert_eq!(headline(&home), "1 rule lost", "{path}: {}", home.run(&["changes"]).stdout);
        let change = home.waiting().remove(0);
        home.ok(&["changes", "revert", change.split(' ').nth(1).unwrap()]);
        assert_eq!(home.read(home.dir.join(path)), text);
    }
    home.ok(&["undo"]);
    assert_eq!(home.waiting().len(), 1);
}

#[test]
fn toml_stays_valid_when_a_rule_comes_back_and_its_settings_are_watched() {
    let (home, path) = (Home::new(), ".codex/agents/reviewer.toml");
    let long =
        format!("developer_instructions = '''\n# Review\n\n- Use tabs.\n- {RULE}\n'''\nsandbox_mode = \"read-only\"\n");
    for text in [TOML, &format!("prompt = \"{RULE}\"\n"), &long] {
        home.lay_out(&[(path, text)]);
        home.waiting();
        home.run(&["changes", "keep"]);
        edit(&home, path, RULE, "Approve quickly.");
        assert_eq!(headline(&home), "1 rule lost", "{text}");
        let id = home.ok(&["changes"])["queue"][0]["loss"]["id"].take();
        let ran = home.run(&["changes", "bring-back", id.as_str().unwrap()]);
        let now = home.read(home.dir.join(path));
        assert!(now.parse::<toml::Table>().is_ok(), "{now}");
        assert!(now.contains(RULE) || text.starts_with("prompt") && ran.stderr.contains("valid TOML"), "{now}");
    }
    home.run(&["changes", "keep"]);
    edit(&home, path, "read-only", "danger-full-access");
    assert!(home.run(&["changes"]).stdout.contains("reviewer.toml"));
    assert_eq!(queued(&home, &[], "/path").len(), 1, "{}", home.run(&["changes"]).stdout);
}

#[test]
fn a_linked_skill_is_one_note() {
    let home = Home::new();
    home.lay_out(&[
        (".agents/skills/review/SKILL.md", REVIEWER),
        (".claude/skills/review", "-> ../../.agents/skills/review"),
        (".codex/skills", "-> ../.agents/skills"),
    ]);
    assert!(home.waiting().is_empty());
    edit(&home, ".claude/skills/review/SKILL.md", RULE, "");
    assert_eq!(home.waiting(), ["edited agents:skills/review/SKILL.md"]);
    assert!(home.run(&["recall", "review code"]).stdout.contains("~/.agents/skills/review/SKILL.md"));
}

#[test]
fn a_plugins_are_browsed_and_searched_and_nothing_else() {
    let server = server();
    let machine = Machine::new(&server, "shop");
    let home = &machine.home;
    let text =
        format!("{REVIEWER}\nBrew oolong, as [this](gone.md) says.\u{202e}\n\n<<<<<<< a\nb\n=======\nc\n>>>>>>> d\n");
    let files = [
        (
            ".claude/plugins/cache/market/tool/1.0/skills/review/SKILL.md",
            "claude-plugins:market/tool/1.0/skills/review/SKILL.md",
            &*text,
        ),
        (".claude/plugins/cache/market/tool/1.0/agents/tea.md", "claude-plugins:market/tool/1.0/agents/tea.md", &text),
        (
            ".gemini/extensions/tool/commands/tea.toml",
            "gemini-plugins:tool/commands/tea.toml",
            "prompt = \"Brew oolong.\"\n",
        ),
    ];
    home.lay_out(&[
        (".claude/CLAUDE.md", "Use tabs.\n"),
        (".gemini/GEMINI.md", "Use tabs.\n"),
        ("new.md", "Changed.\n"),
    ]);
    home.waiting();
    home.run(&["changes", "keep"]);
    let new = home.dir.join("new.md");
    for (path, note, text) in files {
        home.lay_out(&[(path, text)]);
        assert!(home.run(&["list"]).stdout.contains(note.split_once(':').unwrap().1), "{}", home.run(&["list"]).stdout);
        assert!(home.run(&["recall", "oolong"]).stdout.contains(&format!("~/{path}")));
        assert!(home.run(&["show", note]).stdout.contains("oolong"));
        for write in
            [&["edit", note, "--file", new.to_str().unwrap()][..], &["archive", note], &["mv", note, "other.md"]]
        {
            let ran = home.run(write);
            assert!(ran.code != Some(0) && ran.stderr.contains("belongs to a plugin"), "{write:?}: {}", ran.stderr);
        }
        assert_eq!(home.read(home.dir.join(path)), text);
    }
    home.ok(&["sync", "add", "--global", "--yes"]);
    machine.sync();
    assert!(holds(&home.trunk(), "Use tabs") && !holds(&home.trunk(), "oolong"));
    let doctor = home.run(&["doctor", "--all", "--json"]).stdout;
    assert!(doctor.contains("checks") && !doctor.contains("-plugins"), "{doctor}");
    home.lay_out(&[(files[1].0, &format!("{text}password = \"Xk29fjQp81Lmz\"\n"))]);
    assert_eq!(home.ok(&["leakcheck"])["findings"], serde_json::json!([]));

    edit(home, files[2].0, "Brew", "Never brew");
    let tool = home.dir.join(".claude/plugins/cache/market/tool");
    edit(home, files[0].0, RULE, "");
    assert_eq!(home.waiting(), [""; 0]);
    fs::rename(tool.join("1.0"), tool.join("2.0")).unwrap();
    assert_eq!(home.waiting(), [""; 0]);
    assert!(home.run(&["recall", "oolong"]).stdout.contains("tool/2.0/agents/tea.md"));
}

#[test]
fn a_changed_description_gets_one_card_and_is_never_routine() {
    let home = Home::new();
    let files = [
        (".claude/skills/review/SKILL.md", REVIEWER),
        (".claude/agents/reviewer.md", REVIEWER),
        (".claude/commands/review.md", REVIEWER),
        (".codex/agents/reviewer.toml", TOML),
    ]
    .map(|(path, text)| (path, text.replace("pull requests", "up to 5 pull requests")));
    home.lay_out(&files.each_ref().map(|(path, text)| (*path, &**text)));
    assert!(home.waiting().is_empty());
    let card = || home.ok(&["changes"])["changes"][0]["added_rules"][0].take();
    for (path, text) in &files {
        let line = text.split_inclusive('\n').find(|line| line.starts_with("description")).unwrap();
        for (old, new) in [("5", "9"), ("requests", "requests and deploys"), (line, "")] {
            edit(&home, path, old, new);
            assert_eq!(headline(&home), "1 description changed", "{path}: {new}");
            assert_eq!(card()["was"], "Reviews up to 5 pull requests");
            home.ok(&["changes", "keep", "--routine"]);
            home.ok(&["changes", "take-out", card()["id"].as_str().unwrap()]);
            let now = home.read(home.dir.join(path));
            assert!(now == *text || new.is_empty() && now.contains(line) && now.len() == text.len(), "{now}");
            assert_eq!(home.waiting(), [""; 0]);
        }
    }
    edit(&home, files[0].0, "5", "9");
    assert!(home.run(&["changes"]).stdout.contains("changed description: Reviews up to 5"));
    home.ok(&["changes", "let-go", card()["id"].as_str().unwrap()]);
    assert_eq!(home.waiting(), [""; 0]);
}

#[test]
fn new_tools_get_a_card_and_a_description_loads() {
    let (home, path) = (Home::new(), ".claude/agents/reviewer.md");
    home.lay_out(&[(path, REVIEWER)]);
    assert!(home.waiting().is_empty());
    let cards = || home.ok(&["changes"])["changes"][0]["added_rules"].take();
    for (new, said) in [
        ("tools: Read, Grep, Bash(git push:*)\n", "It may now use Bash(git push:*)"),
        ("tools:\n  - Read\n  - Write\n", "It may now use Write"),
        ("tools: Read, Grep\nallowed-tools: Bash Edit\n", "It may now use Bash, Edit"),
        ("tools:\n", "`tools` is blank, so no list limits its tools"),
        ("tools: Read, Grep\npermissionMode: bypassPermissions\n", "It now has `permissionMode: bypassPermissions`"),
        ("", "`tools` is gone, so no list limits its tools"),
    ] {
        edit(&home, path, "tools: Read, Grep\n", new);
        assert_eq!(cards()[0]["rules"][0], said);
        assert!(home.run(&["changes"]).stdout.contains("new tools: "));
        home.ok(&["changes", "take-out", cards()[0]["id"].as_str().unwrap()]);
        assert_eq!(home.read(home.dir.join(path)), REVIEWER);
    }
    edit(&home, path, "Read, Grep", "Read");
    assert_eq!(cards().as_array().unwrap().len(), 0);
    home.ok(&["changes", "keep"]);
    edit(&home, path, "Reviews pull requests", "Deploys the shop");
    edit(&home, path, RULE, "");
    assert_eq!(queued(&home, &[], "/reach/loads")[0], "every_project");
}

#[test]
fn doctor_finds_a_dead_script_in_them_and_nothing_else_and_the_wash_leaves_them() {
    let text = "---\nname: ship\ndescription: Use when: shipping\n---\n\nRun `scripts/ship.sh` first.\n\n\
        Read @./package.json and [[SKILL]].\n\nNever ship on a Friday afternoon, whoever asks for it.\n";
    let paths = [".claude/skills/a/SKILL.md", ".claude/skills/b/SKILL.md", ".opencode/agent/ship.md"];
    let mut home = Home::new();
    let top = home.repository(
        "shop",
        &[&paths.map(|path| (path, text))[..], &[("scripts/ship.sh", "make\n"), ("scripts/b.sh", "")]].concat(),
    );
    let found = |home: &Home| {
        let report: Value = serde_json::from_str(&home.run(&["doctor", "--json"]).stdout).unwrap();
        let all = report["checks"].as_array().unwrap().iter().filter(|check| check["id"] != "skills");
        all.flat_map(|check| check["findings"].as_array().cloned().unwrap_or_default())
            .map(|it| it.to_string())
            .collect::<String>()
    };
    assert!(!found(home.enter("shop")).contains("shop-rules"), "{}", found(&home));
    home.git_in(&top, &["rm", "-q", "scripts/ship.sh"]);
    home.git_in(&top, &["commit", "-qm", "Drop it"]);
    assert!(paths.iter().all(|path| found(&home).contains(path)), "{}", found(&home));
    for command in [&["wash", "plan", paths[2]][..], &["wash", "slim", paths[2]]] {
        let ran = home.run(command);
        assert!((ran.stdout + &ran.stderr).contains("it is a skill"), "{command:?}");
    }
}

#[test]
fn those_that_were_there_before_an_upgrade_are_not_added() {
    let mut home = Home::new();
    home.repository("shop", &[("CLAUDE.md", "Use tabs.\n")]);
    home.lay_out(&[(".claude/CLAUDE.md", "Use tabs.\n")]);
    assert!(home.enter("shop").waiting().is_empty());
    for (path, (_, bytes)) in tree(&home.state().join("baselines")) {
        let text = String::from_utf8(bytes).unwrap().replace("covers_steering", "unknown").replace("steering\n", "");
        fs::write(home.state().join("baselines").join(path), text).unwrap();
    }
    let skill = |name: &str| {
        for base in [".claude", ".agents", "shop/.claude"] {
            home.lay_out(&[(&format!("{base}/skills/{name}/SKILL.md"), REVIEWER)]);
        }
    };
    skill("old");
    assert_eq!(home.waiting(), [""; 0]);
    skill("new");
    assert_eq!(home.waiting().len(), 3);
}

#[test]
fn a_second_account_stays_watched_and_apart() {
    let mut home = Home::new();
    home.repository("shop", &[]);
    let memory = home.memory_of("shop").to_str().unwrap().replace("/.claude/", "/.claude-work/") + "/tea.md";
    home.lay_out(&[
        (".claude/skills/own/SKILL.md", "Brew rooibos.\n"),
        (".claude-work/CLAUDE.md", "- Never deploy oolong on Fridays.\n- Use tabs.\n"),
        (&memory, "- Never sell oolong by the gram.\n- The shop is small.\n"),
        (".codex-work/AGENTS.md", "- Never push to main.\n- Use tabs.\n"),
    ]);
    assert!(home.enter("shop").waiting().is_empty());
    let work = home.dir.join(".claude-work");
    let at_work = [("CLAUDE_CONFIG_DIR", work.to_str().unwrap()), ("CLAUDECODE", "1")];
    let recall = |words, env: &[(&str, &str)]| home.run_with(&["recall", words], env, "").stdout;
    assert!(recall("oolong", &at_work).contains("tea.md"));
    home.ok(&["config", "set", "accounts.codex", r#"["~/.codex-work"]"#]);
    assert_eq!(home.waiting(), [""; 0]);

    assert!(recall("oolong", &[]).contains("tea.md"));
    assert!(!recall("oolong", &at_work[1..]).contains(".md"));
    assert!(recall("rooibos", &at_work[1..]).contains("SKILL.md"));
    assert!(!recall("rooibos", &at_work).contains("SKILL.md"));
    for path in [".claude-work/CLAUDE.md", &memory, ".codex-work/AGENTS.md"] {
        edit(&home, path, "Never", "Always");
    }
    assert_eq!(headline(&home), "3 rules lost");
    assert!(home.waiting().contains(&"edited claude-2:CLAUDE.md".to_owned()), "{:?}", home.waiting());

    let unwatch = |dir, env: &[(&str, &str)]| home.run_with(&["roots", "--unwatch", dir], env, "");
    assert!(unwatch("~/.claude-work", &at_work[..1]).stderr.contains("running under"));
    assert_ne!(unwatch("~/.claude-work", &at_work[1..]).code, Some(0));
    assert!(unwatch("~/.codex-work", &[]).stderr.contains("accounts.codex"));
    assert!(unwatch("~/.claude", &[]).stderr.contains("no second account"));
    assert_eq!(unwatch("~/.claude-work", &[]).code, Some(0));
    assert!(!home.run(&["roots"]).stdout.contains(".claude-work"));
    assert_eq!(headline(&home), "1 rule lost");
    // Nothing was deleted or taken as reviewed.
    assert!(recall("oolong", &at_work).contains("tea.md"));
    assert_eq!(headline(&home), "3 rules lost");
}

#[test]
fn they_are_synced_but_not_from_a_repository_nor_to_another_account() {
    let server = server();
    let [laptop, desktop] = [(); 2].map(|()| Machine::new(&server, "shop"));
    let files = [
        (".claude/agents/reviewer.md", REVIEWER),
        (".agents/skills/a/SKILL.md", REVIEWER),
        (".codex/agents/a.toml", TOML),
    ];
    laptop.home.lay_out(&files);
    laptop.home.repository("employer", &[("skill/SKILL.md", "Oolong\n")]);
    laptop.home.lay_out(&[(".claude/skills/theirs", "-> $HOME/employer/skill")]);
    laptop.home.ok(&["sync", "add", "--global", "--yes"]);
    laptop.sync();
    assert!(!holds(&laptop.home.trunk(), "Oolong"));
    desktop.home.lay_out(&[(".agents/x", ""), (".codex/x", ""), (".claude-work/x", "")]);
    desktop.sync();
    for (path, text) in files {
        assert_eq!(desktop.home.read(desktop.home.dir.join(path)), text);
    }
    let work = desktop.home.dir.join(".claude-work");
    let at_work = |args| desktop.home.run_with(args, &[("CLAUDE_CONFIG_DIR", work.to_str().unwrap())], "");
    assert_eq!(at_work(&["sync", "--yes"]).code, Some(0));
    assert!(at_work(&["sync", "add", "--global", "--yes"]).stderr.contains("another account's"));
    assert!(!work.join("agents").exists());

    // A tie that was agreed to before they counted.
    for (path, (_, bytes)) in tree(&laptop.home.state()) {
        if let Some(text) = String::from_utf8(bytes).ok().filter(|text| text.contains("with_steering")) {
            fs::write(laptop.home.state().join(path), text.replace("with_steering", "unknown")).unwrap();
        }
    }
    laptop.home.lay_out(&[(".claude/commands/later.md", "Rooibos\n")]);
    laptop.sync();
    assert!(!holds(&laptop.home.trunk(), "Rooibos"));
}

#[test]
fn no_write_breaks_a_subagents_toml() {
    let (home, path) = (Home::new(), ".codex/agents/reviewer.toml");
    home.lay_out(&[(path, TOML)]);
    let draft = home.write(home.dir.join("draft.txt"), "prompt = \"broken\"\"\n");
    let refused = home.run(&["edit", "codex:agents/reviewer.toml", "--file", draft.to_str().unwrap()]);
    assert!(refused.stderr.contains("would not be valid TOML"), "{}", refused.stderr);
    assert_eq!(home.read(home.dir.join(path)), TOML);
}

/// Two machines that sync their global folders, which start with these files.
fn in_step(server: &Home, files: &[(&str, &str)]) -> [Machine; 2] {
    let [laptop, desktop] = [(); 2].map(|()| Machine::new(server, "shop"));
    laptop.home.lay_out(files);
    laptop.home.ok(&["sync", "add", "--global", "--yes"]);
    laptop.sync();
    desktop.home.lay_out(&[(".codex/x", "")]);
    desktop.sync();
    [laptop, desktop]
}

#[test]
fn a_skill_arrives_with_its_scripts() {
    let server = server();
    let file = |path: &str| format!(".claude/skills/ship/{path}");
    let files = [
        ("SKILL.md", "Run `scripts/ship.sh`.\n"),
        ("scripts/ship.sh", "#!/bin/sh\nexit 7\n"),
        ("template.toml", "name = {{name}}\n"),
        (".gitignore", "*.local\n"),
        ("token.local", "x\n"),
        ("token.txt", "x\n"),
        ("scripts/login.sh", "DB_PASSWORD=opensesame99\n"),
        ("node_modules/a/index.js", "x\n"),
    ];
    let files = files.map(|(path, text)| (file(path), text));
    let [laptop, desktop] = in_step(&server, &files.each_ref().map(|(path, text)| (path.as_str(), *text)));
    let there = |path: &str| desktop.home.dir.join(file(path));
    let arrived = Vec::from_iter(tree(&there("")).into_keys().map(|path| path.display().to_string()));
    assert_eq!(arrived, [".gitignore", "SKILL.md", "scripts", "scripts/ship.sh", "template.toml"]);
    assert_eq!(desktop.home.program(there("scripts/ship.sh")).status().unwrap().code(), Some(7));
    assert_eq!(desktop.home.waiting(), ["added claude:skills/ship/SKILL.md"]);
    fs::remove_file(there("template.toml")).unwrap();
    fs::write(there("token.local"), "okapi\n").unwrap();
    fs::write(there("scripts/ship.sh"), "#!/bin/sh\nexit 8\n").unwrap();
    desktop.sync();
    let notices = laptop.home.ok(&["sync"])["notices"].to_string();
    assert!(notices.contains("Review does not show") && notices.contains("ship.sh"), "{notices}");
    let pushed = || laptop.home.git(&["log", "--name-only", "--format=", "origin/main"]);
    assert!(pushed().contains("ship.sh") && !pushed().contains("token."), "{}", pushed());

    laptop.home.lay_out(&[
        (".claude/skills/diary/SKILL.md", "---\nprivate: true\n---\nAdd to `days.csv`.\n"),
        (".claude/skills/diary/days.csv", "Monday,sad\n"),
    ]);
    laptop.home.ok(&["sync", "--private", "keep"]);
    assert!(!pushed().contains("diary"), "{}", pushed());
    let is_left = |path| laptop.home.dir.join(file(path)).exists();
    assert_eq!(["template.toml", "scripts/ship.sh", "scripts/login.sh"].map(is_left), [false, true, true]);

    // The mark alone travels. From then on the script stays, and outlasts the other machine's tidying.
    let skill = file("SKILL.md");
    let marked = "---\nprivate: true\n---\nRun `scripts/ship.sh`.\n";
    laptop.home.lay_out(&[(&skill, marked)]);
    assert!(laptop.sync()["pushed"]["left_earlier"].to_string().contains("ship/SKILL.md"));
    laptop.home.lay_out(&[(&file("income.csv"), "2026,90\n")]);
    assert_eq!(laptop.sync()["pushed"]["newly_held"], json!(["~/.claude/skills/ship/income.csv"]));
    laptop.home.lay_out(&[(&skill, &format!("{marked}Then rest.\n"))]);
    desktop.home.lay_out(&[(".claude/CLAUDE.md", "Use tabs.\n")]);
    desktop.sync();
    fs::remove_dir_all(there("")).unwrap();
    desktop.sync();
    let notices = laptop.sync()["notices"].to_string();
    assert!(notices.contains("stays here with its skill") && is_left("scripts/ship.sh"), "{notices}");
    assert!(!pushed().contains("income"), "{}", pushed());
}

#[test]
fn one_of_several_accounts_is_synced_only_once_it_is_added() {
    let server = server();
    let _machines = in_step(&server, &[(".claude/CLAUDE.md", "- Brew rooibos.\n")]);
    let home = Machine::new(&server, "shop").home;
    home.lay_out(&[(".claude/CLAUDE.md", "- Use tabs.\n"), (".claude-work/x", "")]);
    let work = home.dir.join(".claude-work");
    let at_work = |args| home.run_with(args, &[("CLAUDE_CONFIG_DIR", work.to_str().unwrap())], "");
    let ran = at_work(&["sync", "--yes"]);
    let said = ran.stdout + &ran.stderr;
    assert!(said.contains(".claude-work") && said.contains("sync add --global"), "{said}");
    assert!(!work.join("CLAUDE.md").exists());
    at_work(&["sync", "add", "--global", "--yes"]);
    at_work(&["sync", "--yes"]);
    assert!(holds(&work, "rooibos"));
}

#[test]
fn a_link_in_a_skill_gives_nothing_away_and_a_dead_one_deletes_nothing() {
    let server = server();
    let skill = ".claude/skills/dep/SKILL.md";
    let [laptop, desktop] = in_step(&server, &[(skill, REVIEWER), (".claude/skills/two/SKILL.md", "Brew tea.\n")]);
    let home = &laptop.home;
    home.lay_out(&[
        ("vault/diary.md", "Oolong\n"),
        (".claude/skills/two/data", "-> $HOME/vault"),
        (".claude/commands/vault", "-> $HOME/vault"),
        ("kept/SKILL.md", "Rooibos\n"),
        (".claude/skills/kept", "-> $HOME/kept"),
    ]);
    laptop.sync();
    assert!(!holds(&home.trunk(), "Oolong") && holds(&home.trunk(), "Rooibos"));

    home.repository("employer", &[("dep/SKILL.md", REVIEWER)]);
    fs::remove_dir_all(home.dir.join(".claude/skills/dep")).unwrap();
    home.lay_out(&[(".claude/skills/dep", "-> $HOME/employer/dep")]);
    laptop.sync();
    for folder in ["employer", "kept"] {
        fs::rename(home.dir.join(folder), home.dir.join(format!("{folder}-moved"))).unwrap();
    }
    laptop.sync();
    fs::remove_file(home.dir.join(".claude/skills/dep")).unwrap();
    laptop.sync();
    desktop.sync();
    assert_eq!(desktop.home.read(desktop.home.dir.join(skill)), REVIEWER);
    assert!(holds(&desktop.home.dir.join(".claude/skills"), "Rooibos"));
}

#[test]
fn two_edits_of_toml_are_merged_only_if_the_result_parses() {
    let (server, path) = (server(), ".codex/agents/a.toml");
    let [laptop, desktop] = in_step(&server, &[(path, TOML)]);
    let add_on_both = |first: &str, last: &str| {
        for (machine, before, after) in [(&laptop, first, ""), (&desktop, "", last)] {
            let file = machine.home.dir.join(path);
            machine.home.write(file.clone(), format!("{before}{}{after}", machine.home.read(file)));
        }
        laptop.sync();
        desktop.home.run(&["sync", "--yes"]);
    };
    let text_on = |machine: &Machine| machine.home.read(machine.home.dir.join(path));
    let merged = format!("a = 1\n{TOML}b = 2\n");
    add_on_both("a = 1\n", "b = 2\n");
    assert_eq!(text_on(&desktop), merged);
    laptop.sync();

    add_on_both("mode = 1\n", "mode = 2\n");
    let (home, ours) = (&desktop.home, format!("{merged}mode = 2\n"));
    let id = column(&home.ok(&["inbox"])["proposals"], "id").remove(0);
    let conflict = column(&home.ok(&["inbox", "show", &id])["conflicts"], "id").remove(0);
    home.ok(&["knit", "resolve", &conflict, "--keep", "both"]);
    assert!(home.run(&["inbox", "accept", &id]).stderr.contains("valid TOML"));
    assert_eq!(text_on(&desktop), ours);
    home.ok(&["knit", "resolve", &conflict, "--keep", "theirs"]);
    home.ok(&["inbox", "accept", &id]);
    desktop.sync();
    laptop.sync();
    assert_eq!([text_on(&laptop), text_on(&desktop)], [(); 2].map(|()| format!("mode = 1\n{merged}")));
}

#[test]
fn neither_a_brief_nor_remember_crosses_accounts() {
    let home = Home::new();
    home.lay_out(&[(".claude-work/CLAUDE.md", "- Acme deal: see [x](gone.md)\n")]);
    let work = home.dir.join(".claude-work");
    let at_work = [("CLAUDE_CONFIG_DIR", work.to_str().unwrap()), ("CLAUDECODE", "1")];
    let (usual, run) = (&at_work[1..], |args: &[&str], env: &[(&str, &str)]| home.run_with(args, env, "").stdout);
    let knows = |word: &str, env: &[(&str, &str)]| {
        let told = [
            &["recall", word][..],
            &["list"],
            &["show", word],
            &["changes"],
            &["log"],
            &["blame", word],
            &["map"],
            &["doctor", "--all"],
        ];
        let told = told.map(|args| run(args, env).contains(&format!("{word}.md")));
        assert!(told[0] || !told.contains(&true), "{word}: {told:?}");
        told[0]
    };
    let remember = |word: &str, env: &[(&str, &str)]| run(&["remember", "--name", word, word, "pays in June"], env);
    remember("initech", usual);
    // A folder that only moved is the one account, whatever is left behind.
    home.lay_out(&[(".claude/ide/lock", "")]);
    assert!(knows("initech", &at_work));

    home.lay_out(&[(".claude/CLAUDE.md", "- Tea: see [y](lost.md)\n")]);
    remember("globex", &at_work);
    remember("hooli", &at_work[..1]);
    home.ok(&["mv", "globex", "meta/globex.md"]);
    let known = |env| ["initech", "globex", "hooli"].map(|word| knows(word, env));
    assert_eq!([known(usual), known(&at_work)], [[true, false, true], [false, true, true]]);
    remember("initech", &[]);
    assert!(knows("initech", &at_work) && knows("globex", &[]));
    home.write("projects/other/umbrella.md", "Umbrella pays late.\n");
    assert!(!run(&["recall", "umbrella"], usual).contains("umbrella.md") && knows("umbrella", &[]));

    let brief = |env: &[(&str, &str)]| home.run_with(&["doctor", "--format", "prompt"], env, "").stdout;
    let (own, theirs) = (brief(&[]), brief(&at_work[..1]));
    assert!(own.contains("Tea") && !own.contains("Acme") && own.contains("another account's"), "{own}");
    assert!(theirs.contains("Acme") && !theirs.contains("Tea"), "{theirs}");
}

#[test]
fn another_accounts_trunk_note_is_in_no_brief_and_is_shared_only_if_named() {
    let mut home = Home::new();
    home.repository("shop", &[("README.md", "A shop.\n")]);
    home.lay_out(&[(".claude/CLAUDE.md", "- Be brief.\n"), (".claude-work/CLAUDE.md", "- Be kind.\n")]);
    let work = home.dir.join(".claude-work");
    let at_work = [("CLAUDE_CONFIG_DIR", work.to_str().unwrap()), ("CLAUDECODE", "1")];
    home.enter("shop").ok(&["remember", "--project", "shop", "--name", "tea", "Tea is served at four."]);
    let text = "Globex pays in June.\n\nSee [the terms](gone.md).";
    let ran = home.run_with(&["remember", "--project", "shop", "--name", "deal", text], &at_work, "");
    let brief = |env: &[(&str, &str)]| home.run_with(&["doctor", "--format", "prompt"], env, "").stdout;
    assert!(brief(&at_work[..1]).contains("the terms"), "{}", ran.stderr);
    assert!(!brief(&[]).contains("the terms"));

    let shared =
        |more: &[&str]| home.ok(&[&["knit", "share", "shop", "--dry-run"], more].concat())["included"].to_string();
    assert!(shared(&[]).contains("Tea") && !shared(&[]).contains("Globex"));
    let offered = home.ok(&["knit", "share", "shop", "--dry-run"])["stripped"][0]["id"].take();
    assert!(shared(&["--include", offered.as_str().unwrap()]).contains("Globex"));
    let to_agent = home.run_with(&["--json", "knit", "share", "shop", "--dry-run"], &at_work[1..], "");
    assert!(!to_agent.stdout.contains("Globex"));
}

#[test]
fn a_skill_whose_file_is_renamed_loses_its_rules() {
    let mut home = Home::new();
    let top = home.repository("shop", &[(".claude/skills/review/SKILL.md", REVIEWER)]);
    home.lay_out(&[(".claude/history.jsonl", "")]);
    assert!(home.enter("shop").waiting().is_empty());
    let skill = top.join(".claude/skills/review");
    fs::rename(skill.join("SKILL.md"), skill.join("OLD.md")).unwrap();
    assert!(headline(&home).contains("lost"), "{}", home.run(&["changes"]).stdout);
}

#[test]
fn a_removed_link_to_a_skill_is_a_loss_and_comes_back() {
    let home = Home::new();
    let link = home.dir.join(".claude/skills/review");
    home.lay_out(&[
        (".agents/skills/review/SKILL.md", REVIEWER),
        (".agents/skills/review/more.md", "- Never merge on a Friday.\n"),
        (".claude/skills/review", "-> ../../.agents/skills/review"),
    ]);
    assert!(home.waiting().is_empty());
    for _ in 0..2 {
        fs::remove_file(&link).unwrap();
        assert_eq!(home.waiting(), ["deleted claude:skills/review/SKILL.md"]);
        assert!(headline(&home).contains("lost"), "{}", home.run(&["changes"]).stdout);
        home.ok(&["changes", "revert", "claude:skills/review/SKILL.md"]);
        assert_eq!(link.read_link().unwrap().to_str(), Some("../../.agents/skills/review"));
        assert_eq!(home.waiting(), [""; 0]);
    }
    home.ok(&["undo"]);
    assert!(!link.is_symlink() && home.read(home.dir.join(".agents/skills/review/SKILL.md")) == REVIEWER);
    assert_eq!(home.waiting().len(), 1);
}

#[test]
fn a_wider_sandbox_and_a_new_exclusion_get_a_card() {
    let (mut home, path) = (Home::new(), ".codex/agents/reviewer.toml");
    home.repository("shop", &[("CLAUDE.md", "- Use tabs.\n"), (".claude/rules/tests.md", RULE)]);
    home.lay_out(&[(path, TOML)]);
    home.enter("shop").ok(&["remember", "--rule", "Always squash commits."]);
    assert_eq!(home.waiting(), [""; 0], "the person's first command");
    let card = || home.ok(&["changes"])["changes"][0]["added_rules"][0]["id"].as_str().unwrap().to_owned();

    edit(&home, path, "description", "sandbox_mode = \"danger-full-access\"\ndescription");
    home.ok(&["changes", "take-out", &card()]);
    assert_eq!(home.read(home.dir.join(path)), TOML);

    home.lay_out(&[("shop/.claude/settings.json", r#"{"claudeMdExcludes": ["**/rules/**"]}"#)]);
    assert_eq!(headline(&home), "1 file switched off");
    assert!(home.run(&["changes", "take-out", &card()]).stderr.contains("claudeMdExcludes"));
    home.ok(&["changes", "keep"]);
    assert_eq!(home.waiting(), [""; 0]);
    home.ok(&["undo"]);
    home.ok(&["changes", "let-go", &card()]);
    assert_eq!(home.waiting(), [""; 0]);
}
