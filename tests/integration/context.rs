//! `context`, and what else takes its idea of what is loaded from it. `clients` checks it against the real agents.

use crate::run::*;

/// Each file as `when name`.
fn files(report: &Value) -> Vec<String> {
    let (when, names) = (column(&report["files"], "when"), column(&report["files"], "name"));
    when.iter().zip(names).map(|(when, name)| format!("{when} {name}")).collect()
}

fn shop(files: &[(&str, &str)]) -> Home {
    let mut home = Home::new();
    home.repository("code/shop", files);
    home.enter("code/shop");
    home
}

#[test]
fn files_come_in_load_order_with_what_waits_and_what_never_loads() {
    let home = shop(&[
        ("CLAUDE.md", "@docs/rules.md\n"),
        (
            "docs/rules.md",
            "# Rules\n\n## Style\n\n- Never use tabs.\n- Use short names.\n\n## Tour\n\nThe API is in api/.\n",
        ),
        ("AGENTS.md", "For others.\n"),
        ("GEMINI.md", "For Gemini.\n"),
        (".claude/rules/ts.md", "---\npaths: [\"**/*.ts\"]\n---\nTypes.\n"),
        ("web/CLAUDE.md", "Web.\n"),
    ]);
    home.lay_out(&[(".claude/CLAUDE.md", "Mine.\n\n<!-- unsent -->\n")]);
    home.write(home.memory_of("code/shop").join("MEMORY.md"), "- a fact\n".repeat(205));
    home.write(home.memory_of("code/shop").join("db.md"), "x\n");
    let report = home.ok(&["context"]);
    assert_eq!(
        files(&report),
        [
            "start ~/.claude/CLAUDE.md",
            "start CLAUDE.md",
            "start docs/rules.md",
            "start memory/MEMORY.md",
            "on_demand .claude/rules/ts.md",
            "on_demand memory/db.md",
            "on_demand web/CLAUDE.md",
            "never AGENTS.md",
            "never GEMINI.md",
        ]
    );
    let listed = report["files"].as_array().unwrap();
    assert_eq!(column(&listed[2]["sections"], "title"), ["Rules", "Style", "Tour"]);
    assert_eq!([&listed[2]["depth"], &report["rules"], &listed[3]["cut_at_line"]], [1, 2, 201]);
    assert!(listed[7]["reason"].as_str().unwrap().contains("hidden by CLAUDE.md"));
    assert_eq!(report["tokens"], listed[..4].iter().map(|file| file["tokens"].as_u64().unwrap()).sum::<u64>());
    let text = home.run(&["context", "--text"]).stdout;
    assert_eq!(report["text"], text);
    assert_eq!((text.matches("a fact").count(), text.contains("unsent")), (200, false));
    home.exits(3, &["context", "nowhere"]);
}

#[test]
fn copilot_opencode_and_cursor_each_read_their_own() {
    let home = shop(&[
        ("AGENTS.md", "a @more.md\n"),
        ("more.md", "x\n"),
        ("CLAUDE.md", "b\n"),
        ("opencode.json", r#"{"instructions": ["docs/*.md"]}"#),
        ("docs/a.md", "x\n"),
        (".github/instructions/ts.instructions.md", "---\napplyTo: \"**/*.ts\"\n---\nx\n"),
        (".cursor/rules/all.mdc", "---\nalwaysApply: true\n---\nx\n"),
        (".cursor/rules/ts.mdc", "---\nglobs: *.ts\nalwaysApply: false\n---\nx\n"),
    ]);
    let loaded = |agent| {
        let mut all = files(&home.ok(&["context", "--agent", agent]));
        all.retain(|file| !file.starts_with("never"));
        all
    };
    assert_eq!(
        loaded("copilot"),
        ["start AGENTS.md", "start more.md", "start CLAUDE.md", "on_demand .github/instructions/ts.instructions.md"]
    );
    assert_eq!(loaded("opencode"), ["start AGENTS.md", "start docs/a.md"]);
    assert_eq!(loaded("cursor"), ["start .cursor/rules/all.mdc", "start AGENTS.md", "on_demand .cursor/rules/ts.mdc"]);
    assert!(home.run(&["context", "--agent", "cursor"]).stdout.contains("documentation only"));
}

#[test]
fn each_limit_is_the_agents_own() {
    let home = shop(&[("AGENTS.md", &"- A line of forty-two bytes, to the dot.\n".repeat(1_000))]);
    let russian: String = (0..150).map(|number| format!("- {number:03} {}\n", "слово ".repeat(17))).collect();
    assert!(russian.len() > 25_000);
    home.write(home.memory_of("code/shop").join("MEMORY.md"), &russian);
    let cuts = |agent| {
        home.ok(&["context", "--agent", agent])["files"]
            .as_array()
            .unwrap()
            .iter()
            .filter_map(|file| file["cut_at_line"].as_u64())
            .collect::<Vec<_>>()
    };
    assert_eq!((cuts("claude"), cuts("codex")), (vec![], vec![800]));
    home.lay_out(&[(".codex/history.jsonl", "")]);
    let doctor = home.run(&["--json", "doctor"]).stdout;
    let report: Value = serde_json::from_str(&doctor).unwrap();
    let check = report["checks"].as_array().unwrap().iter().find(|check| check["name"] == "load-limit").unwrap();
    assert_eq!(column(&check["findings"], "path"), ["AGENTS.md"]);
}

#[test]
fn the_gauge_and_the_metrics_count_one_projects_load() {
    let home = shop(&[("CLAUDE.md", "@AGENTS.md\n"), ("AGENTS.md", &"word ".repeat(800))]);
    home.repository("code/blog", &[]);
    for folder in ["code/shop", "code/blog"] {
        home.write(home.memory_of(folder).join("MEMORY.md"), "word ".repeat(80));
    }
    assert_eq!([&home.ok(&["context"])["tokens"], &home.ok(&["metrics"])["loaded_tokens"]], [1_103, 1_103]);
    let gauge = home.ok(&["wash", "gauge"]);
    assert_eq!([&gauge["projects"][0]["loaded_tokens"], &gauge["projects"][1]["loaded_tokens"]], [100, 1_103]);
}

#[test]
fn a_link_out_of_a_clone_is_listed_and_not_read() {
    let home = shop(&[("AGENTS.md", "-> $HOME/diary.md")]);
    home.lay_out(&[("diary.md", "A private zebra.\n")]);
    for agent in ["claude", "codex", "copilot", "opencode", "cursor"] {
        let report = home.ok(&["context", "--agent", agent]);
        assert_eq!((&report["files"][0]["when"], &report["files"][0]["unread"]), (&json!("start"), &json!(true)));
        assert!(!report.to_string().contains("zebra"));
    }
    home.ok(&["trust"]);
    assert_eq!(home.ok(&["context"])["text"], "A private zebra.\n");
}
