//! Which files are notes, and which are private, by what git tracks and ignores.

use super::*;

#[test]
fn an_ignored_note_stays_out_of_sight_in_every_layout() {
    in_each_layout(|home| {
        home.commit_file(".gitignore", "/.brain/mine/\n");
        home.put(".brain/mine/plans.md", "The plans.\n");
        home.exits(4, &["mv", "--yes", "plans", "shop-brain:open/"]);
        home.ok(&["mv", "plans", "shop-brain:mine/other.md"]);
    });
}

#[test]
fn what_git_tracks_or_takes_back_from_the_global_rules_is_not_private() {
    let home = plain_shop();
    home.commit_file(".gitignore", "/.brain/mine/\n!shared.md\n");
    home.commit_file(".brain/team.md", "For the team.\n");
    home.lay_out(&[(".gitconfig", "[core]\nexcludesFile = ~/ignored\n"), ("ignored", "*.md\n")]);
    home.put(".brain/mine/plans.md", "The plans.\n");
    assert_eq!(home.here(&["status", "--porcelain"]), "");
    home.exits(4, &["mv", "--yes", "plans", "shop-brain:shared.md"]);
    home.exits(4, &["merge", "team", "plans"]);
    home.ok(&["mv", "plans", "shop-brain:other.md"]);
    assert_eq!(home.here(&["status", "--porcelain"]), "");
}

#[test]
fn a_nested_file_that_git_does_not_track_is_a_note() {
    let home = plain_shop();
    home.commit_file(".gitignore", "build/\n");
    for path in ["api/v2/AGENTS.md", "build/x/AGENTS.md"] {
        home.put(path, &whole());
    }
    assert_eq!(home.waiting(), [""; 0]);
    home.put("api/v2/AGENTS.md", KEPT);
    home.put("build/x/AGENTS.md", KEPT);
    home.put("web/node_modules/y/AGENTS.md", KEPT);
    assert_eq!(home.lost_rules(), ["api/v2/AGENTS.md: Never push to main."]);
    home.revert_all();
    home.put("src/deep/er/.claude/rules/style.md", OWN_RULE);
    fs::remove_dir_all(home.cwd.join("api")).unwrap();
    assert_eq!(
        home.waiting(),
        ["deleted shop-rules:api/v2/AGENTS.md", "added shop-rules:src/deep/er/.claude/rules/style.md"]
    );
    home.put(".gitignore", "");
    assert!(home.waiting().contains(&"added shop-rules:build/x/AGENTS.md".into()));
}

#[test]
fn ignore_rules_that_libgit2_misses_or_that_cannot_be_read_keep_a_note_private() {
    let move_out = ["mv", "--yes", "plans", "shop-brain:open/"];
    let mut home = plain_shop();
    home.play("remote add origin https://example.invalid/acme/shop");
    home.lay_out(&[
        (".gitconfig", "[includeIf \"hasconfig:remote.*.url:https://example.invalid/**\"]\npath = ~/work\n"),
        ("work", "[core]\nexcludesFile = ~/ignored\n"),
        ("ignored", "mine/\n"),
        ("shop/.brain/mine/plans.md", "The plans.\n"),
    ]);
    assert_eq!(home.here(&["status", "--porcelain"]), "");
    home.exits(4, &move_out);
    home.set("PATH", "/nowhere");
    assert!(home.exits(4, &move_out).to_string().contains("needs `git`"));

    for file in ["shop/.gitignore", "shop/.brain/.gitignore", "shop/.git/info/exclude", ".config/git/ignore"] {
        let home = plain_shop();
        home.put(".brain/mine/plans.md", "The plans.\n");
        home.write(home.dir.join(file), format!("mine/\n#{}\n", "x".repeat(17 << 20)));
        assert!(home.exits(4, &move_out).to_string().contains("may be private"), "{file}");
    }
}

#[test]
fn a_hook_knows_the_last_search_and_the_file_that_its_tool_touched() {
    let home = plain_shop();
    home.commit_file(".gitignore", "build/\n");
    home.put("known/AGENTS.md", &whole());
    home.ok(&["changes"]);
    let listed = || {
        let tables = tree(&home.dir.join(".cache/brain/summaries")).into_iter();
        Vec::from_iter(tables.filter(|(file, _)| format!("{file:?}").contains("folders-")))
    };
    let listings = listed();
    assert!(!listings.is_empty());
    for (path, is_note) in [("new/deep/AGENTS.md", true), ("build/AGENTS.md", false)] {
        home.put(path, KEPT);
        let (input, response) = (json!({ "file_path": home.cwd.join(path) }), json!({ "originalFile": whole() }));
        let call = json!({ "cwd": home.cwd, "tool_name": "Write", "tool_input": input, "tool_response": response });
        assert_eq!(home.hook("post-tool", "s", call).contains("Never push"), is_note, "{path}");
    }
    home.put("known/AGENTS.md", KEPT);
    let call = json!({ "cwd": home.cwd, "tool_name": "Bash", "tool_input": { "command": "./tidy memory" } });
    assert!(home.hook("post-tool", "s", call).contains("known/AGENTS.md"));
    assert!(listed() == listings, "a hook searched the checkout");
}
