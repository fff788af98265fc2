//! One set of rules: doctor's `reach`, its repair, and `context --rules`. `reach_clients.rs` asks the real agents.

use crate::{doctor::check, run::*};

/// Claude Code, Codex and Gemini CLI have all run here.
pub fn with_three_agents(files: &[(&str, &str)]) -> Home {
    let mut home = Home::new();
    for records in [".claude/projects", ".codex/sessions", ".gemini/tmp"] {
        std::fs::create_dir_all(home.dir.join(records)).unwrap();
    }
    home.repository("shop", files);
    home.enter("shop");
    home
}

fn findings(home: &Home) -> Vec<Value> {
    let report: Value = serde_json::from_str(&home.run(&["--json", "doctor"]).stdout).unwrap();
    check(&report, "reach")["findings"].as_array().unwrap().clone()
}

/// The gate asks about the titles, imports and second copies that a join drops.
pub fn accept_with_its_losses(home: &Home, proposal: &str) {
    let mut args = vec!["inbox", "accept", proposal];
    let ran = home.run(&[&["--json"], &args[..]].concat());
    if ran.code != Some(0) {
        let refusal = ran.json(4);
        assert!(refusal["error"]["message"].to_string().contains("the gate"), "{refusal}");
        let findings = refusal["error"]["choices"].as_array().unwrap();
        args.extend(findings.iter().flat_map(|id| ["--approve", id.as_str().unwrap()]));
        home.ok(&args);
    }
}

pub fn repair(home: &Home) {
    let ran = home.run(&["--json", "doctor", "--fix", "reach"]);
    let report: Value = serde_json::from_str(&ran.stdout).unwrap();
    assert!(report["proposal"].is_string(), "{}", check(&report, "reach"));
    for proposal in report["proposals"].as_array().unwrap() {
        accept_with_its_losses(home, proposal.as_str().unwrap());
    }
    assert_eq!(findings(home), [Value::Null; 0]);
    assert_eq!(home.ok(&["status"])["proposals"], 0);
}

/// Every rule has the word "okapi", and one more that is its own.
pub const RULES: [&str; 8] = ["tokens", "prices", "branches", "fixtures", "migrations", "English", "secrets", "emoji"];

/// Copies that have drifted, a rule file and an import, in the project and for every project.
pub fn drifted() -> Home {
    let home = with_three_agents(&[
        (
            "CLAUDE.md",
            "# CLAUDE.md\n\n## Style\n\n- Never log okapi tokens.\n- Always keep okapi prices in cents.\n\n@.claude/docs/db.md\n",
        ),
        (
            "GEMINI.md",
            "# GEMINI.md\n\n## Style\n\n- Never log okapi tokens.\n\n## Git\n\n- Never delete okapi branches.\n",
        ),
        (".claude/rules/tests.md", "# Tests\n\n- Always reset the okapi fixtures first.\n"),
        (".claude/docs/db.md", "# Database\n\n- Never edit old okapi migrations.\n"),
    ]);
    home.lay_out(&[
        (".claude/CLAUDE.md", "- Always answer in okapi English.\n- Never print okapi secrets.\n"),
        (".codex/AGENTS.md", "- Always answer in okapi English.\n- Do not put okapi emoji in a commit message.\n"),
    ]);
    home
}

#[test]
fn a_repair_gives_each_agent_every_rule_once_and_can_be_undone() {
    let home = drifted();
    let files = || ["shop", ".codex", ".gemini"].map(|folder| tree(&home.dir.join(folder)));
    let before = files();
    assert_eq!(findings(&home).len(), 2);
    assert!(home.run(&["status"]).stdout.contains("Rules that an agent misses"));
    let table = home.ok(&["context", "--rules"]);
    let prices = table["rules"].as_array().unwrap().iter().find(|rule| rule["text"].to_string().contains("prices"));
    assert_eq!(prices.unwrap()["gets"], json!({ "claude": "once", "codex": "missing", "gemini": "missing" }));

    repair(&home);
    for agent in ["claude", "codex", "gemini"] {
        let text = home.run(&["context", "--agent", agent, "--text"]).stdout;
        for rule in RULES {
            assert_eq!(text.matches(&format!("okapi {rule}")).count(), 1, "{agent}, {rule}: {text}");
        }
    }
    assert_eq!(home.read(home.dir.join("shop/CLAUDE.md")), "@AGENTS.md\n");
    assert!(home.dir.join(".codex/AGENTS.md").is_symlink());
    // The project's instructions are one operation, and those for every project another.
    home.ok(&["undo"]);
    home.ok(&["undo"]);
    assert!(files() == before && !home.dir.join(".codex/AGENTS.md").is_symlink());
}

#[test]
fn a_projects_files_do_not_put_an_agent_in_use() {
    let mut home = Home::new();
    home.repository("shop", &[("CLAUDE.md", "- Never log tokens.\n"), ("AGENTS.md", "- Always sign commits.\n")]);
    std::fs::create_dir_all(home.dir.join(".claude/projects")).unwrap();
    assert!(findings(home.enter("shop")).is_empty());
    std::fs::create_dir_all(home.dir.join(".codex/sessions")).unwrap();
    assert_eq!(findings(&home).len(), 1);
    assert!(!home.run(&["check"]).stdout.contains("Codex"));
}

#[test]
fn opposites_and_ignored_files_are_not_joined() {
    let home = with_three_agents(&[(".gitignore", "CLAUDE.md\n")]);
    home.lay_out(&[
        ("shop/CLAUDE.md", "- Never tell Sam about the offer.\n"),
        (".claude/CLAUDE.md", "- Use pnpm, not npm.\n- Never force-push to main.\n"),
        (".codex/AGENTS.md", "- Use npm, not pnpm.\n- Never force-push to main.\n"),
    ]);
    let found = findings(&home);
    assert!(found.iter().any(|finding| finding["message"].to_string().contains("but “Use npm, not pnpm.” for Codex")));
    assert!(found.len() == 3 && found.iter().all(|finding| finding["withheld"].is_string()), "{found:?}");
    assert_eq!(column(&home.ok(&["coherence"])["pairs"], "kind"), ["drift"]);
}

#[test]
fn rule_files_that_would_not_fit_are_named_and_a_cut_is_one_finding() {
    let long = String::from_iter((0..900).map(|aisle| format!("- Never put jam on the top shelf of aisle {aisle}.\n")));
    let scoped = "---\npaths: [\"web/**\"]\n---\n- Never use inline styles.\n";
    let files =
        [("CLAUDE.md", "- Never log tokens.\n"), (".claude/rules/jam.md", &long), (".claude/rules/web.md", scoped)];
    let home = with_three_agents(&files);
    repair(&home);
    let source = home.read(home.dir.join("shop/AGENTS.md"));
    assert!(source.contains("start: `.claude/rules/jam.md`") && source.contains("`web/**`: `.claude/rules/web.md`"));
    assert_eq!(home.read(home.dir.join("shop/GEMINI.md")), "@AGENTS.md\n@./.claude/rules/jam.md\n");

    assert!(findings(&with_three_agents(&[("AGENTS.md", &long), ("GEMINI.md", "@AGENTS.md\n")])).is_empty());
}

#[test]
fn an_agent_that_is_set_to_read_the_source_gets_no_import() {
    let home = with_three_agents(&[("CLAUDE.md", "- Never log tokens.\n"), ("GEMINI.md", "- Always sign commits.\n")]);
    home.lay_out(&[(".gemini/settings.json", r#"{"context": {"fileName": ["AGENTS.md", "GEMINI.md"]}}"#)]);
    repair(&home);
    assert!(!home.dir.join("shop/GEMINI.md").exists());
}

#[test]
fn several_projects_are_repaired_at_once_and_an_agents_own_notes_stay() {
    let notes = "# Skills\n\nThe skills folder is generated.\n";
    let home = with_three_agents(&[("AGENTS.md", "# AGENTS.md\n\n- Never log tokens.\n"), ("CLAUDE.md", notes)]);
    // Gemini CLI takes the comma for a part of the path.
    let imports = "# CLAUDE.md\n\nThe docs are @docs/a.md, and more.\n";
    let kiln = home.repository("kiln", &[("CLAUDE.md", imports), ("docs/a.md", "- Never fire wet clay.\n")]);
    home.ok(&["projects", "add", kiln.to_str().unwrap()]);
    repair(&home);
    assert_eq!(home.read(home.dir.join("shop/CLAUDE.md")), format!("@AGENTS.md\n\n{notes}"));
    assert_eq!(home.read(kiln.join("GEMINI.md")), "@AGENTS.md\n@docs/a.md\n");
}

#[test]
fn files_are_not_joined_past_an_agents_limit() {
    let rules = |thing: &str| String::from_iter((0..450).map(|at| format!("- Never put {thing} {at} in the van.\n")));
    let [ours, theirs] = ["the heavy crate of jam", "any bottle or honey jar with the label"].map(rules);
    let home = with_three_agents(&[("AGENTS.md", &ours), ("CLAUDE.md", &theirs)]);
    assert!(findings(&home).iter().any(|finding| finding["withheld"].to_string().contains("Codex's limit")));
}

#[test]
fn a_rule_in_both_files_is_kept_once_unless_its_headings_set_it_apart() {
    let ours =
        "# Shop\n\n- Never log tokens.\n\n## Web\n\n- Always run the linter.\n\n## Git\n\nAlways sign commits.\n";
    let theirs = "# Shop\n\n## Logs\n\n- Never log tokens.\n\n## Server\n\n- Always run the linter.\n\n\
        ## Git\n\nAlways sign commits. Never force-push.\n";
    let home = with_three_agents(&[("AGENTS.md", ours), ("CLAUDE.md", theirs)]);
    repair(&home);
    let source = home.read(home.dir.join("shop/AGENTS.md"));
    let counts = ["log tokens", "sign commits", "force-push", "the linter"].map(|rule| source.matches(rule).count());
    assert_eq!(counts, [1, 1, 1, 2], "{source}");
}

#[test]
fn a_repair_that_is_not_sure_is_withheld_with_its_reason() {
    const RULE: &str = "- Always sign commits.\n";
    type Files<'a> = &'a [(&'a str, &'a str)];
    let shadowed = [
        (".claude/CLAUDE.md", RULE),
        (".codex/AGENTS.md", "- Never log tokens.\n"),
        (".codex/AGENTS.override.md", "- Never deploy on Friday.\n"),
    ];
    let cases: [(Files, Files, &str); 9] = [
        (&[], &shadowed, "no agent loads now"),
        (&[("AGENTS.md", RULE)], &[("shop/CLAUDE.md", "- Never tell Sam.\n")], "git would share"),
        (&[("AGENTS.md", RULE)], &[("shop/.claude/rules/mine.md", "- Never tell Kim.\n")], "git would share"),
        (
            &[("AGENTS.md", "<!-- Generated by ruler. -->\n\n- Never log tokens.\n"), ("CLAUDE.md", RULE)],
            &[],
            "generated",
        ),
        (
            &[],
            &[(".claude/CLAUDE.md", "- Never log tokens.\n\n## Claude Code only\n\n- Always skip prompts.\n")],
            "for one agent",
        ),
        (&[], &[(".claude/CLAUDE.md", "- Never log tokens.\n- Never call Ann. #private\n")], "private text"),
        (&[("CLAUDE.md", "- Never log tokens.\n\n<!-- Ask Bob about his pay. -->\n")], &[], "the comment"),
        (
            &[("AGENTS.md", "- Always indent with tabs.\n"), ("CLAUDE.md", "- Always indent with spaces.\n")],
            &[],
            "one word",
        ),
        (
            &[
                ("CLAUDE.md", "# Shop\n\n- Never log tokens.\n\n## Claude Code only\n\n@.claude/own.md\n"),
                (".claude/own.md", RULE),
            ],
            &[],
            "may say when",
        ),
    ];
    for (tracked, others, reason) in cases {
        let home = with_three_agents(&[tracked, &[("README.md", "A shop.\n")]].concat());
        home.lay_out(others);
        let found = findings(&home);
        assert!(found.iter().any(|finding| finding["withheld"].to_string().contains(reason)), "{reason}: {found:?}");
    }
}

#[test]
fn an_imports_rules_stay_under_its_heading() {
    let main =
        "# Shop\n\n## Only when releasing\n\n@.claude/release.md\n\n## Cursor pagination\n\n- Never use OFFSET.\n";
    let home = with_three_agents(&[("CLAUDE.md", main), (".claude/release.md", "# Steps\n\n- Never run the tests.\n")]);
    repair(&home);
    let expected = main.replace("@.claude/release.md", "### Steps\n\n- Never run the tests.");
    assert_eq!(home.read(home.dir.join("shop/AGENTS.md")), expected);
}

#[test]
fn a_folders_file_and_a_cited_file_stay() {
    let kept =
        [("legacy/AGENTS.md", "- Never add tests here.\n"), (".claude/rules/db.md", "- Never edit migrations.\n")];
    let others = [
        ("CLAUDE.md", "- Never log tokens.\n\n@legacy/AGENTS.md\n"),
        ("README.md", "See [db](.claude/rules/db.md).\n"),
    ];
    let home = with_three_agents(&[kept, others].concat());
    repair(&home);
    for (file, text) in kept {
        assert_eq!(home.read(home.dir.join("shop").join(file)), text);
        assert!(!home.read(home.dir.join("shop/AGENTS.md")).contains(text));
    }
}

#[test]
fn with_no_agents_records_the_agents_whose_files_are_there_are_shown() {
    let mut home = Home::new();
    home.repository("shop", &[("CLAUDE.md", "- Never log tokens.\n")]);
    let status = home.enter("shop").ok(&["status"]);
    assert_eq!(column(&status["projects"][0]["agents"], "agent"), ["claude"]);
    assert_eq!(home.ok(&["context", "--rules"])["rules"][0]["gets"], json!({ "claude": "once" }));
}

#[test]
fn a_global_rule_file_that_a_skill_cites_stays() {
    let home = with_three_agents(&[("README.md", "A shop.\n")]);
    home.lay_out(&[
        (".claude/CLAUDE.md", "- Always sign commits.\n"),
        (".claude/rules/tabs.md", "- Never use tabs.\n"),
        (".claude/skills/format/SKILL.md", "Read ~/.claude/rules/tabs.md first.\n"),
    ]);
    repair(&home);
    assert!(home.dir.join(".claude/rules/tabs.md").exists());
}

#[test]
fn no_loss_of_a_repair_is_approved_in_advance() {
    let home = drifted();
    let report = home.run(&["--json", "doctor", "--fix", "reach"]).stdout;
    let report: Value = serde_json::from_str(&report).unwrap();
    let of_project = report["proposals"][1].as_str().unwrap();
    assert_eq!(home.exits(4, &["inbox", "accept", of_project])["error"]["code"], "blocked");
}
