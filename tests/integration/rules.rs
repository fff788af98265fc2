//! `remember --rule`, and `promote` for every agent in use.

use std::path::PathBuf;

use crate::{run::*, slim::shop};

pub const OKAPI: &str = "Never run the okapi migration on a Friday.";

/// Leaves the records that each of these agents has once it has run.
pub fn uses(home: &Home, agents: &[&str]) {
    for agent in agents {
        home.lay_out(&[match *agent {
            "claude" => (".claude/projects/-elsewhere/a.jsonl", "{}\n"),
            "codex" => (".codex/sessions/2026/01/01/rollout-a.jsonl", "{}\n"),
            "gemini" => (".gemini/tmp/elsewhere/chats/session-a.jsonl", "{}\n"),
            "copilot" => (".copilot/session-state/a/events.jsonl", "{}\n"),
            _ => (".local/share/opencode/opencode.db", ""),
        }]);
    }
}

fn shop_of(agents: &[&str], files: &[(&str, &str)]) -> (Home, PathBuf) {
    let (home, top) = shop(files);
    uses(&home, agents);
    (home, top)
}

fn copies(home: &Home, agent: &str, words: &str) -> usize {
    home.run(&["context", "--agent", agent, "--text"]).stdout.matches(words).count()
}

fn written(report: &Value) -> String {
    let mut paths = column(&report["places"], "path");
    paths.sort();
    paths.join(" ")
}

#[test]
fn each_agent_gets_a_rule_once_from_the_fewest_files() {
    const OWN: &str = "- Be brief.\n";
    let three = ["claude", "codex", "gemini"];
    type Case<'a> = (&'a [&'a str], &'a [(&'a str, &'a str)], &'a str);
    let cases: [Case; 12] = [
        (&["claude"], &[(".claude/rules/security.md", OWN)], "CLAUDE.md"),
        (&["claude"], &[("CLAUDE.md", OWN), (".claude/rules/migrations.md", OWN)], ".claude/rules/migrations.md"),
        (&["claude"], &[], "CLAUDE.md"),
        (&["claude", "codex"], &[], "AGENTS.md"),
        (&["claude"], &[("AGENTS.md", OWN), ("CLAUDE.md", "@AGENTS.md\n")], "AGENTS.md"),
        (&three, &[("CLAUDE.md", OWN)], "AGENTS.md CLAUDE.md GEMINI.md"),
        (&three, &[("AGENTS.md", OWN)], "AGENTS.md GEMINI.md"),
        (&three, &[("AGENTS.md", OWN), ("CLAUDE.md", "@AGENTS.md\n"), ("GEMINI.md", "-> AGENTS.md")], "AGENTS.md"),
        (&["codex"], &[("AGENTS.md", OWN), ("AGENTS.override.md", OWN)], "AGENTS.override.md"),
        (&["claude", "opencode"], &[("CLAUDE.md", OWN)], "CLAUDE.md"),
        (&["claude", "gemini"], &[("CLAUDE.md", "@a.md\n"), ("GEMINI.md", "@a.md\n"), ("a.md", OWN)], "a.md"),
        (&["claude", "codex", "copilot"], &[("CLAUDE.md", OWN), ("AGENTS.md", OWN)], ".claude/CLAUDE.md AGENTS.md"),
    ];
    for (agents, files, expected) in cases {
        let (home, top) = shop_of(agents, files);
        let report = home.ok(&["remember", "--rule", OKAPI]);
        assert_eq!(written(&report), expected, "{files:?}");
        for agent in agents {
            assert_eq!(copies(&home, agent, "okapi"), 1, "{agent} {files:?}");
        }
        let again = home.ok(&["remember", "--rule", "do not run the **okapi** migration on a Friday"]);
        assert_eq!((&again["operation"], &again["known"][0]["relation"]), (&Value::Null, &json!("same")), "{again}");
        home.ok(&["undo"]);
        assert_eq!(home.git_in(&top, &["status", "--porcelain"]).trim(), "");
    }
}

#[test]
fn a_new_file_never_hides_another_and_the_agent_left_out_is_named() {
    let (home, top) = shop_of(&["codex", "opencode"], &[("CLAUDE.md", "- Be brief.\n")]);
    let report = home.ok(&["remember", "--rule", OKAPI]);
    assert!(!top.join("AGENTS.md").exists());
    assert!(report["warnings"].to_string().contains("Codex will not get it"), "{report}");
}

#[test]
fn a_rule_for_every_project_goes_to_each_global_file_once() {
    let (home, top) = shop_of(&["claude", "codex", "gemini"], &[]);
    home.lay_out(&[(".codex/AGENTS.md", "- Be brief.\n"), (".claude/CLAUDE.md", "-> ../.codex/AGENTS.md")]);
    let report = home.ok(&["remember", "--rule", "--to", "user", OKAPI]);
    assert_eq!(report["places"].as_array().unwrap().len(), 2, "{report}");
    for agent in ["claude", "codex", "gemini"] {
        assert_eq!(copies(&home, agent, "okapi"), 1, "{agent}");
    }
    assert_eq!(written(&home.ok(&["remember", "--rule", OKAPI])), "");
    assert!(!holds(&top, "okapi"));
}

#[test]
fn a_rule_stands_above_the_cut_of_codex() {
    let long = format!("# Shop\n\n## Tour\n\n{}\n\n## Rules\n\n- Never shout.\n", "tea ".repeat(9_000));
    let (home, _) = shop_of(&["codex"], &[("AGENTS.md", &long)]);
    home.ok(&["remember", "--rule", OKAPI]);
    assert_eq!(copies(&home, "codex", "okapi"), 1);
}

#[test]
fn the_bullet_joins_the_list_that_fits_in_its_style() {
    let mock = "Never mock the clock.";
    let cases = [
        (
            "## Testing\n\n* Always seed.\n\n## Rules\n\n* Never shout.\n",
            mock,
            "* Always seed.\n* Never mock the clock.\n\n## R",
        ),
        ("## Testing\n\n- Always seed.\n\n## Rules\n\n- Never shout.", OKAPI, "- Never shout.\n- Never run the okapi"),
        (
            "# A\r\n\r\n## Rules\r\n\r\n1. Never shout.\r\n\r\n2. Never lie.\r\n",
            mock,
            "lie.\r\n\r\n3. Never mock the clock.\r\n",
        ),
        (
            "# A\n\n## Tests\n\nThey are slow.\n\n## Layout\n\n- `src`\n",
            mock,
            "slow.\n\n- Never mock the clock.\n\n## Layout",
        ),
        ("# A\n\n## Staging only\n\n- Always reset.\n", mock, "reset.\n\n## Rules\n\n- Never mock"),
        ("# A\n\n## Never\n\n- Push to main\n", "Use tabs.", "main\n\n## Rules\n\n- Use tabs.\n"),
        ("In production, never:\n\n- Reset\n", "Use tabs.", "Reset\n\n## Rules\n\n- Use tabs.\n"),
        (
            "<!-- BEGIN x -->\n## Rules\n\n- Never lie.\n<!-- END x -->\n",
            "Use tabs.",
            "END x -->\n\n## General rules\n\n- Use",
        ),
        (
            "- Be brief.\n",
            "# Keys\n\n- Never read @.env\n- run:\n```sh\nmake\n```",
            "\n- Keys; Never read `@.env`; run: `make`\n",
        ),
    ];
    for (before, rule, expected) in cases {
        let (home, top) = shop_of(&["claude"], &[("CLAUDE.md", before)]);
        home.ok(&["remember", "--rule", rule]);
        let after = home.read(top.join("CLAUDE.md"));
        assert!(after.contains(expected), "{after}");
    }
}

#[test]
fn it_says_what_memory_has_and_writes_only_where_it_is_missing() {
    let rules = "- Use pnpm, not npm.\n- Always squash commits.\n\n## Never\n\n- Push to main\n\n## Staging only\n\n- Reset the database.\n";
    let cases = [
        ("Use `pnpm`, not npm", "same", "AGENTS.md"),
        ("Never push to main.", "same", "AGENTS.md"),
        ("Use npm, not pnpm.", "opposite", "AGENTS.md CLAUDE.md"),
        ("Never squash commits.", "opposite", "AGENTS.md CLAUDE.md"),
        ("Push to main.", "opposite", "AGENTS.md CLAUDE.md"),
        ("Reset the database.", "similar", "AGENTS.md CLAUDE.md"),
    ];
    for (rule, relation, files) in cases {
        let (home, _) = shop_of(&["claude", "codex"], &[("CLAUDE.md", rules), ("AGENTS.md", "- Be brief.\n")]);
        let report = home.ok(&["remember", "--rule", rule]);
        assert_eq!(column(&report["known"], "relation"), [relation], "{rule}");
        assert_eq!(report["known"][0]["agents"], json!(["claude"]), "{rule}");
        assert_eq!(written(&report), files, "{rule}");
    }
}

#[test]
fn secrets_and_private_text_stay_out_of_git_and_an_agent_only_proposes() {
    let (home, top) = shop_of(&["claude"], &[("CLAUDE.md", "- Be brief.\n")]);
    home.write(home.memory_of("shop").join("me.md"), "---\nprivate: true\n---\nNever book my doctor on Mondays.\n");
    let secret = format!("Always push with ghp_{}", "a1B2".repeat(9));
    for rule in [&secret, "Never call Sam #private", "Never book my doctor on Mondays."] {
        assert!(!home.exits(4, &["remember", "--rule", rule]).to_string().contains("a1B2"));
    }
    home.as_agent(4, &["remember", "--rule", &secret]);
    for rule in ["***", "Never \u{1b}[2J"] {
        assert_eq!(home.run(&["remember", "--rule", rule]).stdout, "");
    }
    let report = home.as_agent(0, &["remember", "--rule", OKAPI]);
    assert_eq!(home.read(top.join("CLAUDE.md")), "- Be brief.\n");
    home.ok(&["inbox", "accept", report["proposal"].as_str().unwrap()]);
    assert_eq!(home.read(top.join("CLAUDE.md")), format!("- Be brief.\n- {OKAPI}\n"));
}

#[test]
fn a_promoted_sentence_is_one_bullet_for_each_agent_unless_one_is_named() {
    for (flags, expected) in [(&[][..], "AGENTS.md CLAUDE.md"), (&["--agent", "codex"], "AGENTS.md")] {
        let rules = "# Shop\n\n## Rules\n\n- Never shout.\n";
        let (home, top) = shop_of(&["claude", "codex"], &[("CLAUDE.md", rules), ("AGENTS.md", rules)]);
        home.ok(&["remember", "--name", "okapi", OKAPI]);
        let report = home.ok(&[&["promote", "okapi", "--to", "project"], flags].concat());
        assert_eq!(written(&report), expected);
        home.ok(&["inbox", "accept", report["proposal"].as_str().unwrap()]);
        assert_eq!(home.read(top.join("AGENTS.md")), format!("{rules}- {OKAPI}\n"));
    }
}

#[test]
fn a_rule_that_differs_by_a_sign_or_holds_more_widely_is_written() {
    let cases = [
        ("- Write new modules in C++.", "Write new modules in C#."),
        ("- Always use `==` to compare.", "Always use `===` to compare."),
        ("- Always use git branch -d.", "Always use git branch -D."),
        ("- Always merge from main.", "Always merge to main."),
        ("- Never edit `gen/`.", "Never edit `gen/**`."),
        ("## What you must never do here\n\n- Push to main.", "Push to main."),
        ("## Frontend\n\n- Never use default exports.", "Never use default exports."),
        ("- Frontend: Never use default exports.", "Never use default exports."),
        ("- This is only for the legacy folder. Never add tests.", "Never add tests."),
        ("This is only for the legacy folder.\n\nNever add tests.", "Never add tests."),
        ("- Never add tests.\n  - Except for bugs.", "Never add tests."),
    ];
    for (old, rule) in cases {
        let (home, _) = shop_of(&["claude"], &[("CLAUDE.md", &format!("# Shop\n\n{old}\n"))]);
        assert_eq!(written(&home.ok(&["remember", "--rule", rule])), "CLAUDE.md", "{old}");
        assert_eq!(written(&home.ok(&["remember", "--rule", rule])), "", "{old}");
    }
}

#[test]
fn a_promoted_note_goes_only_if_its_rule_is_written() {
    let (home, top) = shop_of(&["claude"], &[("CLAUDE.md", "- Always use `==` to compare.\n")]);
    home.ok(&["remember", "--name", "loose", "Always use `==` to compare."]);
    let refused = home.run(&["--json", "promote", "loose", "--to", "project"]).stdout;
    assert!(refused.contains("already gives it") && !refused.contains("\"proposal\""), "{refused}");
    home.ok(&["remember", "--name", "strict", "Always use `===` to compare."]);
    let report = home.ok(&["promote", "strict", "--to", "project"]);
    home.ok(&["inbox", "accept", report["proposal"].as_str().unwrap()]);
    assert!(home.read(top.join("CLAUDE.md")).contains("`===`"));
    home.ok(&["remember", "--name", "story", "Always use `==` to compare.\n\n**Why:** It is shorter."]);
    let report = home.ok(&["promote", "story", "--to", "project"]);
    assert!(report["warnings"].to_string().contains("already gives it"), "{report}");
}

#[test]
fn a_file_of_a_subfolder_or_that_git_ignores_is_no_home_for_a_rule_of_the_project() {
    let testing = "## Testing\n\n- Never mock the clock.\n";
    let files = [
        ("CLAUDE.md", "@legacy/CLAUDE.md\n\n- Be brief.\n"),
        ("legacy/CLAUDE.md", testing),
        (".gitignore", ".claude/\n"),
        (".claude/rules/testing.md", "## Testing\n\n- Always seed.\n"),
    ];
    for rule in ["Always run the tests.", "Never mock the clock."] {
        let (home, _) = shop_of(&["claude"], &files);
        assert_eq!(written(&home.ok(&["remember", "--rule", rule])), "CLAUDE.md", "{rule}");
    }
}

#[test]
fn a_rule_keeps_its_first_sign() {
    let (home, top) = shop_of(&["claude", "gemini"], &[("CLAUDE.md", "- Be brief.\n")]);
    let report = home.ok(&["remember", "--rule", "> 80% coverage"]);
    assert!(report["warnings"].to_string().contains("Gemini CLI gets nothing of"), "{report}");
    for rule in ["# opens a comment", "+ is banned", "404. is no answer", "* Use tabs"] {
        home.ok(&["remember", "--rule", rule]);
    }
    let after = home.read(top.join("CLAUDE.md"));
    for line in
        ["- \\> 80% coverage", "- \\# opens a comment", "- \\+ is banned", "- 404\\. is no answer", "- Use tabs"]
    {
        assert!(after.lines().any(|other| other == line), "{after}");
    }
}
