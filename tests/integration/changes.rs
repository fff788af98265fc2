//! Changes since the last review, and what history keeps of them.

use std::fs;

use crate::run::*;

fn listed(home: &Home) -> Vec<String> {
    let changes = &home.ok(&["changes"])["changes"];
    column(changes, "kind").iter().zip(column(changes, "path")).map(|(kind, path)| format!("{kind} {path}")).collect()
}

#[test]
fn outside_changes_are_listed_and_each_can_be_reverted() {
    let home = Home::with(&[("edited.md", "before\n"), ("dir/café.md", "precious\r\n")]);
    chmod(&home.trunk().join("dir/café.md"), 0o640);
    let start = tree(&home.trunk());
    assert!(listed(&home).is_empty());
    home.write("edited.md", "after!\n");
    home.write("added.md", "new\n");
    fs::remove_dir_all(home.trunk().join("dir")).unwrap();
    let all = ["added added.md", "deleted dir/café.md", "edited edited.md"];
    assert_eq!(listed(&home), all);
    home.ok(&["changes", "revert", "added.md", "café", "trunk:edited.md"]);
    assert_eq!((tree(&home.trunk()), listed(&home)), (start, vec![]));
    home.ok(&["undo"]);
    assert_eq!(listed(&home), all);
    home.ok(&["changes", "keep", "added"]);
    assert_eq!(listed(&home), all[1..]);
    home.ok(&["changes", "keep"]);
    assert!(listed(&home).is_empty());
    home.ok(&["undo"]);
    assert_eq!(listed(&home), all[1..]);
}

#[test]
fn a_persons_own_edit_needs_no_review_but_hides_nobody_elses() {
    let home = Home::with(&[("a.md", "- one\n- two\n- three\n")]);
    listed(&home);
    home.ok(&["remember", "mine"]);
    assert!(listed(&home).is_empty());
    home.write("a.md", "- two\n- three\n");
    home.run_with(&["--json", "edit", "a", "--file", "-"], &[], "- two\n- three\n- four\n").json(0);
    home.ok(&["mv", "a", "b"]);
    assert_eq!(listed(&home), ["edited b.md"]);
    home.ok(&["changes", "revert", "b"]);
    assert_eq!(home.read("b.md"), "- one\n- two\n- three\n- four\n");
}

#[test]
fn an_agent_is_reviewed_and_cannot_review() {
    let home = Home::with(&[("a.md", "x\n")]);
    home.as_agent(0, &["remember", "from the agent"]);
    assert_eq!(listed(&home), ["added lessons/from-the-agent.md"]);
    for command in
        [&["changes", "keep"][..], &["forget", "a"], &["trust"], &["config", "set", "agents.trusted", "true"]]
    {
        assert_eq!(home.as_agent(4, command)["error"]["code"], "needs_person");
    }
    home.exits(4, &["undo"]);
    home.ok(&["config", "set", "agents.trusted", "true"]);
    home.as_agent(0, &["changes", "keep"]);
}

#[test]
fn an_unreachable_root_is_offline_and_an_ignored_note_is_not_deleted() {
    let home = Home::with(&[("a.md", "x\n")]);
    let memory = home.dir.join(".claude/projects/-srv-shop/memory");
    home.write(memory.join("m.md"), "x\n");
    listed(&home);
    fs::rename(&memory, home.dir.join("away")).unwrap();
    home.write(".brainignore", "a.md\n");
    let report = home.ok(&["changes"]);
    assert_eq!((&report["changes"], &report["offline"]), (&json!([]), &json!(["shop-memory"])));
    home.write(home.dir.join(".claude/projects/-srv-blog/memory/new.md"), "x\n");
    assert_eq!(listed(&home), ["added new.md"]);
}

#[test]
fn a_note_that_came_and_went_between_reviews_can_be_had_back() {
    let home = Home::with(&[("a.md", "x\n")]);
    listed(&home);
    let file = home.write("brief.md", "short-lived\n");
    listed(&home);
    fs::remove_file(file).unwrap();
    assert!(listed(&home).is_empty());
    home.ok(&["undo", &column(&home.ok(&["log", "--all"])["operations"], "id")[0]]);
    assert_eq!(home.read("brief.md"), "short-lived\n");
}

#[test]
fn forget_purges_every_old_version_and_says_what_git_holds() {
    let home = Home::with(&[("a.md", "swordfish\n"), ("b.md", "other\n")]);
    // With only a few notes, recall keeps its index in memory.
    for number in 0..20 {
        home.write(format!("filler-{number}.md"), "filler\n");
    }
    home.ok(&["init"]);
    listed(&home);
    home.ok(&["mv", "a", "renamed"]);
    home.ok(&["recall", "swordfish"]);
    home.accept(&home.propose(json!([{ "path": "renamed.md", "content": "clean\n" }])));
    assert!(holds(&home.state(), "swordfish"));
    assert!(holds(&home.dir.join(".cache"), "renamed"));
    assert_eq!(home.ok(&["forget", "renamed"])["in_git"], true);
    assert!(!holds(&home.state(), "swordfish"));
    assert!(!holds(&home.dir.join(".cache"), "renamed"));
    assert!(listed(&home).is_empty());
    home.exits(4, &["undo"]);
    fs::remove_file(home.trunk().join("b.md")).unwrap();
    home.ok(&["changes", "revert", "b"]);
}

#[test]
fn old_history_is_pruned_but_never_a_baseline() {
    let mut home = Home::with(&[("a.md", "reviewed\n"), ("b.md", "first\n")]);
    home.set("BRAIN_NOW", "2026-01-01T00:00:00Z");
    listed(&home);
    home.run_with(&["--json", "edit", "b", "--file", "-"], &[], "second\n").json(0);
    home.write("a.md", "unreviewed\n");
    listed(&home);
    for path in tree(&home.state().join("objects")).keys() {
        fs::File::open(home.state().join("objects").join(path)).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    }
    home.set("BRAIN_NOW", "2026-12-01T00:00:00Z");
    home.write("c.md", "new\n");
    assert_eq!(listed(&home), ["edited a.md", "added c.md"]);
    assert_eq!(home.ok(&["log"])["operations"], json!([]));
    assert!(!holds(&home.state(), "first\n"));
    home.ok(&["changes", "revert", "a"]);
    assert_eq!(home.read("a.md"), "reviewed\n");
}

#[test]
fn forget_spares_a_later_note_of_the_same_name_and_reaches_old_pointers() {
    let home = Home::with(&[("a.md", "first\n"), ("MEMORY.md", "")]);
    listed(&home);
    home.ok(&["mv", "a", "b"]);
    let file = home.write("a.md", "another note\n");
    home.ok(&["changes", "keep"]);
    fs::remove_file(file).unwrap();
    home.ok(&["forget", "b"]);
    home.ok(&["changes", "revert", "a"]);
    assert_eq!(home.read("a.md"), "another note\n");

    home.ok(&["remember", "it is swordfish", "--name", "token"]);
    home.run_with(&["--json", "edit", "token", "--file", "-"], &[], "clean\n").json(0);
    let draft = home.write(home.state().join("drafts/1/token.md"), "it is swordfish\nUnsaved work\n");
    home.write(home.state().join("damaged/1-inbox+a.json"), "{\"lessons/token.md\":\n\"it is swordfish\"");
    home.write("sessions/archive/a.md", "user: Hello\nuser: so it is swordfish?\n");
    let others = [
        (home.state().join("drafts/2/token.md"), "Of another project\nAsk if it is swordfish season\nUnsaved\n"),
        (home.trunk().join("sessions/menu.md"), "On Fridays it is swordfish\n"),
    ];
    others.iter().for_each(|(file, text)| _ = home.write(file, text));
    assert_eq!(home.ok(&["forget", "token"])["in_files"].as_array().unwrap().len(), others.len());
    for (file, text) in &others {
        assert_eq!(home.read(file), *text);
        fs::remove_file(file).unwrap();
    }
    assert_eq!(home.read("MEMORY.md"), "- [token](lessons/token.md): clean\n");
    assert_eq!(home.read(draft), "(forgotten)\nUnsaved work\n");
    assert_eq!(home.read("sessions/archive/a.md"), "user: Hello\n(forgotten)\n");
    assert!(!holds(&home.state(), "swordfish"));
}

#[test]
fn nothing_put_in_a_deleted_notes_place_hides_the_loss() {
    let home = Home::with(&[("lessons/a.md", "one\n"), ("lessons/b.md", "two\n"), ("c.md", "x\n")]);
    listed(&home);
    ["a", "b"].iter().for_each(|name| fs::remove_file(home.trunk().join(format!("lessons/{name}.md"))).unwrap());
    std::os::unix::fs::symlink("../c.md", home.trunk().join("lessons/b.md")).unwrap();
    home.ok(&["remember", "new", "--name", "a"]);
    assert_eq!(listed(&home), ["edited lessons/a.md", "deleted lessons/b.md"]);
    home.as_agent(4, &["changes", "revert", "a"]);
    fs::remove_file(home.trunk().join("lessons/b.md")).unwrap();
    home.ok(&["changes", "revert", "lessons"]);
    assert_eq!([home.read("lessons/a.md"), home.read("lessons/b.md")], ["one\n", "two\n"]);
}

#[test]
fn a_revert_never_takes_my_later_edit_with_it() {
    let home = Home::with(&[("a.md", "The pool size is 8\n")]);
    listed(&home);
    for name in ["a", "new"] {
        home.write(format!("{name}.md"), "The pool size is 16\n");
        listed(&home);
        home.run_with(&["--json", "edit", name, "--file", "-"], &[], "The pool size is 16, at night\n").json(0);
        assert_eq!(home.exits(4, &["changes", "revert", name])["error"]["code"], "overlap");
        home.ok(&["undo"]);
        home.ok(&["changes", "revert", name]);
    }
    assert_eq!(home.read("a.md"), "The pool size is 8\n");
}
