//! `history`, `blame` and `restore`.

use crate::{
    authors::{RULE, RULES, in_shop},
    run::*,
};

#[test]
fn a_notes_history_joins_commits_snapshots_and_conversations() {
    let (home, file) = in_shop();
    home.write(&file, format!("{RULES}- Committed.\n"));
    home.git_in(&home.cwd, &["commit", "-qam", "Add one"]);
    home.ok(&["changes"]);
    home.claude_edits("slimming", "slim", RULE, "- By an agent.\n");
    home.ok(&["changes"]);
    let mine = home.write(home.dir.join("mine"), home.read(&file) + "- By me.\n");
    home.ok(&["edit", "CLAUDE.md", "--file", mine.to_str().unwrap()]);
    home.write(&file, home.read(&file) + "- By nobody.\n");

    let versions = home.ok(&["history", "CLAUDE.md"])["versions"].clone();
    assert_eq!(column(&versions, "actor"), ["outside", "person", "agent", "git", "git"]);
    let lines = home.ok(&["blame", "CLAUDE.md"])["lines"].clone();
    let line = |text: &str| lines.as_array().unwrap().iter().find(|line| line["text"] == text).unwrap().clone();
    assert_eq!(line("- By an agent.")["conversation"], "slimming");
    assert_eq!(line("- Committed.")["commit"], home.git_in(&home.cwd, &["rev-parse", "HEAD"]).trim());
    assert_eq!(line("# Shop")["commit"], home.git_in(&home.cwd, &["rev-parse", "HEAD~"]).trim());
    assert_eq!((&line("- By me.")["actor"], &line("- By nobody.")["actor"]), (&json!("person"), &json!("outside")));

    let present = home.read(&file);
    home.exits(3, &["restore", "CLAUDE.md", "ffffffff"]);
    home.ok(&["restore", "CLAUDE.md", versions[4]["id"].as_str().unwrap()]);
    assert_eq!(home.read(&file), RULES);
    home.ok(&["undo"]);
    assert_eq!(home.read(&file), present);
}

#[test]
fn a_note_keeps_its_history_through_a_move_and_a_deletion_but_not_forget() {
    let home = Home::with(&[("a.md", "one\n")]);
    home.ok(&["changes"]);
    home.write("a.md", "one\ntwo\n");
    home.ok(&["changes", "keep"]);
    home.ok(&["mv", "a", "b"]);
    std::fs::remove_file(home.trunk().join("b.md")).unwrap();
    let versions = home.ok(&["history", "b.md"])["versions"].clone();
    assert_eq!(versions[0]["deleted"], true, "{versions}");
    assert_eq!(versions.as_array().unwrap().len(), 3, "{versions}");
    home.exits(3, &["blame", "b.md"]);
    home.ok(&["restore", "b.md", versions[2]["id"].as_str().unwrap()]);
    assert_eq!(home.read("b.md"), "one\n");
    home.ok(&["forget", "b.md"]);
    assert_eq!(home.ok(&["history", "b.md"])["versions"].as_array().unwrap().len(), 1);
}
