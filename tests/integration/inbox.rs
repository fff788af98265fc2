//! Proposals: making, refreshing, applying in part, and refusing them.

use std::os::unix::fs::symlink;

use crate::run::*;

const LIST: &str = "- one\n- two\n- three\n- four\n";

#[test]
fn a_stale_proposal_is_refused_until_it_is_refreshed() {
    let home = Home::with(&[("a.md", LIST)]);
    let id = home.propose(json!([{ "path": "a.md", "content": format!("- zero\n{LIST}") }]));
    home.write("a.md", format!("{LIST}- five\n"));
    assert_eq!(home.exits(4, &["inbox", "accept", &id])["error"]["code"], "stale");
    home.ok(&["inbox", "refresh", &id]);
    home.ok(&["inbox", "accept", &id]);
    assert_eq!(home.read("a.md"), format!("- zero\n{LIST}- five\n"));
}

#[test]
fn a_refresh_that_overlaps_is_refused_unless_the_note_may_win() {
    let home = Home::with(&[("a.md", LIST)]);
    let id = home.propose(json!([{ "path": "a.md", "content": LIST.replace("one", "one, proposed") + "- five\n" }]));
    home.write("a.md", LIST.replace("one", "one, edited"));
    assert_eq!(home.exits(4, &["inbox", "refresh", &id])["error"]["code"], "overlap");
    home.ok(&["inbox", "refresh", &id, "--drop-overlaps"]);
    home.accept(&id);
    assert_eq!(home.read("a.md"), LIST.replace("one", "one, edited") + "- five\n");
}

#[test]
fn a_skipped_hunk_stays_waiting_and_a_rejection_can_be_undone() {
    let home = Home::with(&[("a.md", LIST)]);
    let id = home.propose(json!([{ "path": "a.md", "content": format!("- zero\n{LIST}- five\n") }]));
    let hunks = column(&home.ok(&["inbox", "show", &id])["changes"][0]["hunks"], "id");
    assert_eq!(home.ok(&["inbox", "accept", &id, "--skip", &hunks[0]])["remaining"], json!(id));
    assert_eq!(home.read("a.md"), format!("{LIST}- five\n"));
    home.ok(&["inbox", "reject", &id]);
    assert_eq!(home.ok(&["inbox"])["proposals"], json!([]));
    home.ok(&["undo"]);
    home.accept(&id);
    assert_eq!(home.read("a.md"), format!("- zero\n{LIST}- five\n"));
}

#[test]
fn a_path_that_leaves_its_root_is_always_refused() {
    let home = Home::with(&[("a.md", LIST)]);
    let outside = home.write(home.dir.join("outside/x.md"), "theirs\n");
    symlink(outside.parent().unwrap(), home.trunk().join("linked")).unwrap();
    symlink(&outside, home.trunk().join("link.md")).unwrap();
    symlink(home.dir.join("outside/new.md"), home.trunk().join("dangling.md")).unwrap();
    for path in
        ["../x.md", "a/../../x.md", outside.to_str().unwrap(), "linked/x.md", "linked/new.md", "link.md", "dangling.md"]
    {
        let changes = json!([{ "path": "fine.md", "content": "x" }, { "path": path, "content": "x" }]);
        assert_eq!(home.try_propose(4, changes)["error"]["code"], "outside_root", "{path}");
    }
    let id = home.propose(json!([{ "path": "later/y.md", "content": "x" }]));
    symlink(outside.parent().unwrap(), home.trunk().join("later")).unwrap();
    home.exits(4, &["inbox", "accept", &id]);
    home.exits(4, &["inbox", "refresh", &id]);
    assert_eq!((tree(outside.parent().unwrap()).len(), home.read(&outside)), (1, "theirs\n".into()));
}

#[test]
fn only_notes_can_be_proposed() {
    let home = Home::with(&[("a.md", LIST)]);
    let paths = [".git/hooks/pre-commit", ".git/x.md", "config/x.md", "run.sh"];
    let mut changes: Vec<_> = paths.iter().map(|path| json!({ "path": path, "content": "x" })).collect();
    changes.push(json!({ "path": "a.md", "content": LIST }));
    let report = home.try_propose(0, json!(changes));
    assert_eq!(
        (&report["proposal"], column(&report["refused"], "path")),
        (&Value::Null, paths.map(String::from).into())
    );
}

#[test]
fn a_malformed_or_outdated_proposal_is_turned_away() {
    let home = Home::with(&[("a.md", LIST)]);
    home.try_propose(3, json!([{ "path": "a.md" }]));
    home.try_propose(3, json!([{ "path": "a.md", "content": "x" }, { "path": "./a.md", "delete": true }]));
    home.try_propose(4, json!([{ "path": "a.md", "content": "x", "expect_sha256": "0".repeat(64) }]));
    home.run_with(&["--json", "propose", "-"], &[], "{").json(3);
    home.exits(3, &["inbox", "show", "../roots"]);
    let change = json!([{ "path": "a.md", "content": "x", "expect_sha256": home.ok(&["show", "a"])["sha256"] }]);
    assert_eq!(home.propose(change.clone()), home.propose(change));
}
