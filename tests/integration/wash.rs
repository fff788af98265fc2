//! The wash that needs no model, and the gauge.

use crate::run::*;

fn plan(home: &Home) -> Value {
    home.ok(&["wash", "plan"])
}

/// Applies the plan with no approval, and checks that a second finds nothing.
fn wash(home: &Home) -> Value {
    let planned = plan(home);
    home.ok(&["inbox", "accept", planned["proposal"].as_str().unwrap()]);
    assert_eq!(plan(home)["proposal"], Value::Null);
    planned
}

#[test]
fn trims_repeats_and_blank_space_and_nothing_else() {
    let kept = "hard break  \nnext\n\n```\ncode  \n\n\n\n```\n\n## Staging\n- Keep logs\n\n## Production\n- Keep logs\n\nOn Linux:\n- use apt\n\nOn Mac:\n- use apt\n\n1. Restart\n2. Restart\n\n## Empty\n";
    let home =
        Home::with(&[("a.md", &format!("- Use UTC. \n* use  UTC\n- Other\n\n\n\n{kept}\n\n").replace('\n', "\r\n"))]);
    assert_eq!(column(&wash(&home)["flags"], "message"), ["the heading \"Empty\" has nothing under it"]);
    assert_eq!(home.read("a.md"), format!("- Use UTC.\n- Other\n\n{kept}").replace('\n', "\r\n"));
}

#[test]
fn leaves_alone_what_is_not_its_to_wash_and_says_so() {
    let fat = "- one\n- one\n";
    let (pinned, brief) = (format!("---\npinned: true\n---\n{fat}"), format!("---\ntools: Read\n---\n{fat}"));
    let home = Home::with(&[
        ("brief.md", &brief),
        ("json.md", "{\"a\": 1}\n\n\n"),
        ("ok.md", fat),
        ("pinned.md", &pinned),
        ("skills/x.md", fat),
        ("config/x.md", fat),
    ]);
    assert_eq!(column(&wash(&home)["refused"], "path"), ["brief.md", "json.md", "pinned.md", "skills/x.md"]);
    assert_eq!([home.read("ok.md"), home.read("pinned.md"), home.read("config/x.md")], ["- one\n", &pinned, fat]);
}

#[test]
fn repairs_an_index_without_nagging() {
    let index = "- [A](a.md): first\n- [Gone](gone.md): was here in 2025\n- [A again](a.md)\n- Never deploy on Fridays, see [[later]]\n";
    let home = Home::with(&[
        ("MEMORY.md", index),
        ("a.md", "x\n"),
        ("b c.md", "About b\n"),
        ("quiet.md", "---\nmap: excluded\n---\n"),
    ]);
    wash(&home);
    assert_eq!(
        home.read("MEMORY.md"),
        "- [A](a.md): first\n- [b c](b%20c.md): About b\n- Never deploy on Fridays, see [[later]]\n"
    );
}

#[test]
fn an_overfull_index_is_brought_within_the_limit_with_nothing_lost() {
    let facts = |topic: &str, count: usize| {
        (0..count).map(|n| format!("- The {topic} rule r{n} allows {} tries\n", n + 300)).collect::<String>()
    };
    let pointers: String = (0..230).map(|n| format!("- [n{n}](n{n}.md): note\n")).collect();
    let long: String = (0..60).map(|n| format!("- Fact f{n} {}\n", format!("w{n}x ").repeat(100).trim())).collect();
    let sections = format!(
        "# Memory\n\n## Deploys\n\n{}\n## Tests\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n{}",
        facts("deploy", 110),
        facts("test", 120)
    );
    for index in [sections, facts("flat", 260), long, pointers] {
        let home = Home::with(&[("MEMORY.md", &index)]);
        (0..230).filter(|_| index.contains("(n0.md)")).for_each(|n| _ = home.write(format!("n{n}.md"), "x\n"));
        let unloaded = || home.ok(&["wash", "gauge"])["files"][0]["index"]["first_unloaded"].clone();
        assert!(unloaded().is_number());
        wash(&home);
        let all: String =
            tree(&home.trunk()).into_values().map(|(_, bytes)| String::from_utf8(bytes).unwrap()).collect();
        assert!(unloaded().is_null(), "{}", home.read("MEMORY.md"));
        assert!(index.lines().all(|line| all.contains(line)), "{}", home.read("MEMORY.md"));
    }
}

#[test]
fn a_rejected_hunk_is_not_offered_again() {
    let home = Home::with(&[("a.md", "- one\n- one\n- two\n")]);
    home.ok(&["inbox", "reject", plan(&home)["proposal"].as_str().unwrap()]);
    assert_eq!(plan(&home)["proposal"], Value::Null);
    home.write("a.md", "- zero\n- one\n- one\n- two\n- three\n- three\n");
    wash(&home);
    assert_eq!(home.read("a.md"), "- zero\n- one\n- one\n- two\n- three\n");
}

#[test]
fn near_duplicates_are_a_choice_and_different_values_are_not_offered() {
    let text =
        "- Prices are stored as integer cents\n- Port is 80\n- Port is 81\n- We store prices in cents as integers\n";
    let home = Home::with(&[("a.md", text)]);
    let id = plan(&home)["choices"].as_str().unwrap().to_owned();
    assert_eq!(
        column(&home.ok(&["inbox", "show", &id])["conflicts"], "theirs"),
        ["- We store prices in cents as integers"]
    );
    assert_eq!(home.exits(4, &["inbox", "accept", &id])["error"]["code"], "unsettled");
    home.ok(&["inbox", "reject", &id]);
    assert_eq!((&plan(&home)["proposal"], home.read("a.md")), (&Value::Null, text.into()));
}

#[test]
fn the_gauge_counts_only_what_is_loaded() {
    let home = Home::new();
    let memory = home.dir.join(".claude/projects/-srv-shop/memory");
    home.write(memory.join("MEMORY.md"), format!("---\na: b\n---\n<!--\nfree\n-->\n{}", "- same\n".repeat(203)));
    home.write(memory.join("topic.md"), "text\n");
    home.write(home.dir.join(".claude/rules/always.md"), "always on\n");
    home.write(home.dir.join(".claude/rules/some.md"), "---\npaths: [src]\n---\nx\n");
    let gauge = home.ok(&["wash", "gauge"]);
    let loaded: Vec<_> = gauge["files"].as_array().unwrap().iter().filter(|file| file["loaded"] == true).collect();
    assert_eq!(column(&json!(loaded), "path"), ["MEMORY.md", "rules/always.md"]);
    assert_eq!(
        [&loaded[0]["index"]["first_unloaded"], &loaded[0]["index"]["unloaded_lines"], &loaded[0]["fat_tokens"]],
        [207, 3, 353]
    );
    assert_eq!(gauge["projects"][1]["project"], "shop");
}

#[test]
fn a_repeat_that_says_something_of_its_own_is_kept() {
    let index =
        "- [A](a.md): deploy on Friday\n- [A](a.md): never deploy on Friday\n- [[Sam]] must approve every migration\n";
    let note = "**Staging**\n\n- Back up first\n\n**Production**\n\n- Back up first\n\nSteps:\n- Restart\n- Migrate\n- Restart\n\n## More\n\n- Link is 10 MB\n- Link is 10 Mb\n";
    let home = Home::with(&[("MEMORY.md", index), ("a.md", note), ("life/health.md", "x\n")]);
    let planned = plan(&home);
    assert_eq!(planned["proposal"], planned["choices"]);
}
