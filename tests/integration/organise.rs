//! `promote`, and `mv`, `archive`, `merge` and `set` on several notes.

use std::path::PathBuf;

use crate::{
    doctor::{findings, note},
    run::*,
    slim::shop,
};

const FEEDBACK: &str = "---\nname: feedback_no_mocks\ndescription: Never mock the database in tests\nmetadata:\n  type: feedback\n---\n\
    A mock once hid a broken migration, as [[deploy]] tells.\n\n## How to apply\n\n- Start a real Postgres\n- Seed it once\n";

fn with_feedback(home: &Home, project: &str) -> PathBuf {
    let memory = home.memory_of(project);
    home.write(memory.join("feedback_no_mocks.md"), FEEDBACK);
    home.write(memory.join("deploy.md"), note("deploy", "See [[feedback_no_mocks|the rule]] first."));
    home.write(memory.join("MEMORY.md"), "- [No mocks](feedback_no_mocks.md) — never mock\n- [Deploy](deploy.md)\n");
    memory
}

fn accept(home: &Home, report: &Value) {
    home.ok(&["inbox", "accept", report["proposal"].as_str().unwrap()]);
}

#[test]
fn a_promoted_note_becomes_a_section_and_leaves_with_its_pointer_and_links() {
    let (home, top) = shop(&[("AGENTS.md", "# Shop\n\nBe brief.")]);
    let memory = with_feedback(&home, "shop");
    let before = tree(&memory);
    home.as_agent(4, &["promote", "feedback_no_mocks", "--to", "project"]);
    let report = home.ok(&["promote", "feedback_no_mocks", "--to", "project"]);
    assert!(report["warnings"][0].as_str().unwrap().contains("tracked by git"));
    accept(&home, &report);
    assert_eq!(
        home.read(top.join("AGENTS.md")),
        "# Shop\n\nBe brief.\n\n## No mocks\n\nNever mock the database in tests\n\n\
         A mock once hid a broken migration, as deploy tells.\n\n### How to apply\n\n- Start a real Postgres\n- Seed it once\n"
    );
    assert!(!memory.join("feedback_no_mocks.md").exists());
    assert!(!top.join("CLAUDE.md").exists());
    assert_eq!(home.read(memory.join("MEMORY.md")), "- [Deploy](deploy.md)\n");
    assert_eq!(home.read(memory.join("deploy.md")), note("deploy", "See the rule first."));
    home.ok(&["undo"]);
    assert_eq!(tree(&memory), before);
}

#[test]
fn one_fact_becomes_a_scoped_rule_and_a_secret_enters_no_repository() {
    let (home, top) = shop(&[]);
    let memory = with_feedback(&home, "shop");
    accept(
        &home,
        &home.ok(&["promote", "feedback_no_mocks", "--to", "project", "--fact", "real postgres", "--paths", "db/**"]),
    );
    assert_eq!(
        home.read(top.join(".claude/rules/feedback-no-mocks.md")),
        "---\npaths:\n  - \"db/**\"\n---\n\n## How to apply\n\n- Start a real Postgres\n"
    );
    assert_eq!(home.read(memory.join("feedback_no_mocks.md")), FEEDBACK.replace("- Start a real Postgres\n", ""));
    accept(&home, &home.ok(&["promote", "deploy", "--to", "project", "--agent", "codex", "--paths", "web/**"]));
    assert!(home.read(top.join("web/AGENTS.md")).contains("See the rule first."));

    home.write(memory.join("keys.md"), format!("Push with ghp_{}", "a1B2".repeat(9)));
    home.exits(4, &["promote", "keys", "--to", "project"]);
    home.exits(3, &["promote", "keys", "--to", "user", "--agent", "codex"]);
}

#[test]
fn the_same_feedback_in_two_projects_is_suggested_and_promoted_once() {
    let (home, _) = shop(&[]);
    home.repository("blog", &[("a.txt", "")]);
    home.ok(&["projects", "add", home.dir.join("blog").to_str().unwrap()]);
    let memories = ["shop", "blog"].map(|project| with_feedback(&home, project));
    let suggested =
        || home.ok(&["status"])["items"].as_array().unwrap().iter().find(|item| item["kind"] == "promote").cloned();
    let command = suggested().unwrap()["command"].as_str().unwrap().replace('\'', "");
    let report = home.ok(&Vec::from_iter(command.split(' ').skip(1)));
    assert_eq!(report["warnings"], json!([]));
    accept(&home, &report);
    assert_eq!(home.read(home.dir.join(".claude/CLAUDE.md")).matches("Never mock the database").count(), 1);
    assert!(suggested().is_none());
    assert!(memories.iter().all(|memory| !holds(memory, "Postgres")));
}

fn linked_trunk() -> Home {
    let home = Home::new();
    home.ok(&["init"]);
    home.write("lessons/a.md", note("a", "- Only a knows this\n- Both know that"));
    home.write("lessons/b.md", note("b", "- Both know that\n- Only b knows [[a]]"));
    let related = note("c", "Read [[a]], [about b](b.md#x) and `[[a]]`.")
        .replace("metadata", "relations:\n  refines: [a, \"b\", d]\n  based_on:\n    - a\nmetadata");
    home.write("lessons/c.md", related);
    home.write("lessons/d.md", note("d", "[[c]]"));
    home.write("MEMORY.md", ["a", "b", "c", "d"].map(|name| format!("- [{name}](lessons/{name}.md)\n")).concat());
    home
}

#[test]
fn archiving_mends_pointers_links_and_relations_in_one_operation() {
    let home = linked_trunk();
    let before = (home.read("MEMORY.md"), home.read("lessons/c.md"));
    home.ok(&["archive", "a", "b"]);
    assert_eq!(home.read("MEMORY.md"), "- [c](lessons/c.md)\n- [d](lessons/d.md)\n");
    assert_eq!(
        home.read("lessons/c.md"),
        note("c", "Read a, about b and `[[a]]`.")
            .replace("metadata", "relations:\n  refines: [d]\n  based_on:\nmetadata")
    );
    assert_eq!(findings(&home.ok(&["doctor"])), [""; 0]);
    home.ok(&["undo"]);
    assert_eq!((home.read("MEMORY.md"), home.read("lessons/c.md")), before);
}

#[test]
fn a_merge_keeps_every_fact_once_and_links_lead_to_what_stays() {
    let home = linked_trunk();
    home.exits(3, &["merge", "a", "a"]);
    home.ok(&["merge", "a", "b"]);
    assert_eq!(home.read("lessons/a.md"), note("a", "- Only a knows this\n- Both know that\n- Only b knows [[a]]"));
    assert!(home.read("lessons/c.md").contains("[about b](a.md#x)"));
    assert!(home.has(".archive/lessons/b.md"));
    assert_eq!(findings(&home.ok(&["doctor"])), [""; 0]);
}

#[test]
fn several_notes_move_and_are_labelled_together() {
    let home = linked_trunk();
    home.exits(3, &["mv", "a", "b", "one.md"]);
    home.ok(&["mv", "a", "b", "meta"]);
    assert!(home.read("lessons/c.md").contains("(../meta/b.md#x)"));
    assert!(home.read("MEMORY.md").contains("(meta/a.md)"));
    home.write("meta/bare.md", "Text\r\n");
    home.ok(&["set", "a", "bare", "--type", "feedback", "--tag", "db,#slow"]);
    home.ok(&["set", "a", "--untag", "DB"]);
    assert!(home.read("meta/a.md").contains("  type: feedback\ntags: [slow]\n---"));
    assert_eq!(
        home.read("meta/bare.md"),
        "---\r\nmetadata:\r\n  type: feedback\r\ntags: [db, slow]\r\n---\r\n\r\nText\r\n"
    );
    assert!(home.ok(&["set", "a", "--tag", "slow"])["operation"].is_null());
}

#[test]
fn a_note_moves_across_roots_with_its_pointer_and_asks_before_it_enters_a_repository() {
    let (home, top) = shop(&[(".brain/team.md", "Ours.")]);
    home.ok(&["init"]);
    home.write("MEMORY.md", "# Memory\n");
    let memory = with_feedback(&home, "shop");
    home.ok(&["mv", "feedback_no_mocks", "trunk:lessons/"]);
    assert_eq!(
        (home.read("lessons/feedback_no_mocks.md"), home.read(memory.join("MEMORY.md"))),
        (FEEDBACK.into(), "- [Deploy](deploy.md)\n".into())
    );
    assert!(home.read("MEMORY.md").contains("(lessons/feedback_no_mocks.md): Never mock"));
    home.exits(4, &["mv", "deploy", "shop-brain:"]);
    home.as_agent(4, &["mv", "deploy", "shop-brain:", "--yes"]);
    home.ok(&["mv", "deploy", "shop-brain:", "--yes"]);
    assert!(top.join(".brain/deploy.md").exists());
    assert!(!memory.join("deploy.md").exists());
}

#[test]
fn a_merge_keeps_each_rule_where_it_applies() {
    let scoped = "---\npaths: [\"web/**\"]\n---\n- Use tabs\n";
    let (home, _) = shop(&[(".claude/rules/web.md", scoped), (".claude/rules/all.md", "- Never force-push\n")]);
    home.exits(4, &["merge", ".claude/rules/web.md", ".claude/rules/all.md"]);
    let home = Home::with(&[
        ("prod.md", "# Prod\n\nNever reset.\n"),
        ("laptop.md", "# Laptop\n\nReset daily.\n"),
        ("c.md", "See [it][x].\n\n[x]: prod.md\n"),
    ]);
    home.ok(&["merge", "prod", "laptop"]);
    assert_eq!(home.read("prod.md"), "# Prod\n\nNever reset.\n\n## Laptop\n\nReset daily.\n");
    home.ok(&["archive", "prod"]);
    assert_eq!(home.read("c.md"), "See it.\n");
}
