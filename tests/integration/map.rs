//! The map's tree of how an agent gets to each note, and the load of each agent that a slim reports.

use crate::{run::*, slim};

/// Each node as `part edge name`, indented by its depth.
fn drawn(report: &Value) -> Vec<String> {
    let line = |node: &Value| {
        let word = |field: &str| node[field].as_str().unwrap_or("-").to_owned();
        let indent = " ".repeat(node["depth"].as_u64().unwrap() as usize);
        format!("{indent}{} {} {}", word("part"), word("edge"), word("name"))
    };
    report["tree"]["nodes"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|node| node["note"]["root"] != "trunk")
        .map(line)
        .collect()
}

#[test]
fn each_note_stands_once_by_its_shortest_way() {
    let (home, _) = slim::shop(&[
        ("CLAUDE.md", "@docs/style.md\n\nBefore a release, read `docs/release.md`.\n"),
        ("docs/style.md", "Use tabs.\n"),
        ("docs/release.md", "Tag it. See [style](style.md).\n"),
        (".claude/rules/web.md", "---\npaths: [\"web/**\"]\n---\nUse hooks.\n"),
        (".cursor/rules/a.mdc", "---\nalwaysApply: true\n---\nBe brief.\n"),
    ]);
    let memory = home.memory_of("shop");
    let index = format!("- [A](a.md)\n- [B](b.md)\n{}- [Late](late.md)\n", "- Filler\n".repeat(200));
    let notes = [("MEMORY", &*index), ("a", "[[b]] [[c]]"), ("b", "[[a]]"), ("c", "C"), ("late", "L"), ("lost", "L")];
    for (name, text) in notes {
        home.write(memory.join(format!("{name}.md")), text);
    }
    let report = home.ok(&["map", "--agent", "claude"]);
    let expected = [
        "start - CLAUDE.md",
        " start import docs/style.md",
        " start pointer docs/release.md",
        "start - memory/MEMORY.md",
        " start index memory/a.md",
        "  start link memory/c.md",
        " start index memory/b.md",
        "scoped - .claude/rules/web.md",
        "other_agents - .cursor/rules/a.mdc",
        "unreached - memory/late.md",
        "unreached - memory/lost.md",
    ];
    assert_eq!(drawn(&report), expected);
    assert_eq!(report["tree"]["tokens"], home.ok(&["context"])["tokens"]);
    assert!(
        home.run(&["map", "--agent", "claude"]).stdout.contains("memory/late.md  past the cut in memory/MEMORY.md")
    );
    let around = home.ok(&["map", "c", "--depth", "0", "--agent", "claude"]);
    assert_eq!(drawn(&around), ["start - memory/MEMORY.md", " start index memory/a.md", "  start link memory/c.md"]);
    assert!(drawn(&home.ok(&["map", "--agent", "cursor"])).contains(&"start - .cursor/rules/a.mdc".into()));
}

#[test]
fn a_slim_reports_the_load_of_the_agents_that_read_the_file() {
    let rule = format!("---\nalwaysApply: true\n---\n{}", slim::instructions());
    let (home, _) = slim::shop(&[(".cursor/rules/shop.mdc", &rule)]);
    let report = home.ok(&["wash", "slim"]);
    assert_eq!(column(&report["loads"], "agent"), ["cursor"]);
    assert_eq!(report["loads"][0]["before"], home.ok(&["context", "--agent", "cursor"])["tokens"]);
    let id = report["proposal"].as_str().unwrap();
    assert_eq!(home.ok(&["inbox", "show", id])["loads"], report["loads"]);
    let shown = home.run(&["inbox", "show", id, "--result"]).stdout;
    assert!(shown.contains("Cursor loads"), "{shown}");
    assert!(shown.contains("\nA shop that sells tea.\n"), "{shown}");
}

#[test]
fn a_slim_reports_what_a_limit_cuts() {
    let (home, _) = slim::shop(&[("AGENTS.md", &(slim::instructions() + &"- Always use tabs.\n".repeat(2_000)))]);
    home.lay_out(&[(".codex/config.toml", "")]);
    let report = home.ok(&["wash", "slim"]);
    let codex = report["loads"].as_array().unwrap().iter().find(|load| load["agent"] == "codex").unwrap();
    assert!(codex["cut_after"].as_u64() < codex["cut_before"].as_u64(), "{codex}");
}
