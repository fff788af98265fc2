//! The trunk's git history.

use crate::run::*;

#[test]
fn save_makes_one_commit_a_zone_with_no_identity_set() {
    let home = Home::new();
    home.ok(&["init"]);
    for path in ["lessons/café.md", "config/extra.json", "config/denylist.txt", "sessions/talk.md", "picture.png"] {
        home.write(path, "x\n");
    }
    std::fs::remove_file(home.trunk().join("MEMORY.md")).unwrap();
    std::fs::remove_file(home.trunk().join(".gitignore")).unwrap();
    assert_eq!(column(&home.ok(&["save"])["commits"], "zone"), ["knowledge", "configuration", "other"]);
    assert_eq!(
        home.git(&["ls-tree", "-r", "--name-only", "HEAD"]),
        "config/extra.json\nconfig/ranking.json\nlessons/café.md\npicture.png\n"
    );
    assert_eq!(home.git(&["show", "--format=", "--name-only", "HEAD~2"]), "MEMORY.md\nlessons/café.md\n");
    assert_eq!(home.ok(&["save"])["commits"], json!([]));
    home.ok(&["config", "set", "git.sessions", "true"]);
    assert_eq!(home.ok(&["save"])["commits"][0]["files"], json!(["sessions/talk.md"]));
}

#[test]
fn someone_elses_repository_is_used_only_once_adopted() {
    let home = Home::with(&[("a.md", "x\n"), ("MEMORY.md", "mine\n")]);
    home.git(&["init", "-q"]);
    home.ok(&["init"]);
    assert_eq!(home.ok(&["save"]), json!({ "history": "not_adopted", "commits": [] }));
    assert_eq!((home.git(&["rev-list", "--all"]), home.read("MEMORY.md")), (String::new(), "mine\n".into()));
    home.ok(&["init", "--adopt"]);
    home.ok(&["save"]);
    assert_eq!(home.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_note_that_git_ignores_is_not_moved_into_its_sight() {
    let home = Home::with(&[("life/secret.md", "x\n"), (".gitignore", "/life/\n")]);
    home.ok(&["init"]);
    home.exits(4, &["archive", "secret"]);
    home.exits(4, &["mv", "secret", "lessons/"]);
    home.ok(&["mv", "secret", "renamed"]);
}
