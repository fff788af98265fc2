//! Discovery, the corpus, and other tools' folders.

use std::{fs, os::unix::fs::symlink};

use crate::run::*;

fn ids(home: &Home, args: &[&str]) -> Vec<String> {
    let notes = &home.ok(&[&["list"], args].concat())["notes"];
    column(notes, "root").iter().zip(column(notes, "path")).map(|(root, path)| format!("{root}:{path}")).collect()
}

#[test]
fn existing_memory_is_found_in_place_and_left_untouched() {
    let mut home = Home::new();
    let repo = home.dir.join("code/my-shop");
    let slug = repo.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let files = [
        (format!(".claude/projects/{slug}/memory/db.md"), "---\ntype: project\n---\nx\n"),
        (".claude/CLAUDE.md".into(), "@~/shared/style.md\n"),
        (".claude/rules/rust.md".into(), "x\n"),
        (".claude/agents/brief.md".into(), "x\n"),
        ("shared/style.md".into(), "x\n"),
        ("diary.md".into(), "private\n"),
        ("code/my-shop/.git/HEAD".into(), ""),
        ("code/my-shop/README.md".into(), "x\n"),
        ("code/my-shop/CLAUDE.md".into(), "See @docs/api.md and @~/diary.md, not `@README.md`.\n"),
        ("code/my-shop/docs/api.md".into(), "x\n"),
        ("code/my-shop/.brain/facts/port.md".into(), "x\n"),
        ("code/my-shop/web/AGENTS.md".into(), "x\n"),
    ];
    files.iter().for_each(|(path, text)| _ = home.write(home.dir.join(path), text));
    symlink(home.dir.join("diary.md"), repo.join("AGENTS.md")).unwrap();
    home.cwd = repo.join("web");
    let before = (tree(&repo), tree(&home.dir.join(".claude")));
    let project = [
        "my-shop-memory:db.md",
        "my-shop-rules:CLAUDE.md",
        "my-shop-rules:docs/api.md",
        "web-rules:AGENTS.md",
        "my-shop-brain:facts/port.md",
    ];
    assert_eq!(ids(&home, &["--project", "my-shop"]), project);
    let others: Vec<_> = ids(&home, &[]).into_iter().filter(|id| !project.contains(&id.as_str())).collect();
    assert_eq!(others, ["claude:CLAUDE.md", "claude:agents/brief.md", "claude:rules/rust.md", "style-import:style.md"]);

    assert_eq!(column(&home.ok(&["roots"])["unread_imports"], "target"), ["~/diary.md"]);
    home.exits(2, &["recall", "private"]);
    home.ok(&["changes"]);
    assert!(!holds(&home.state(), "private\n"));
    home.ok(&["trust"]);
    home.ok(&["recall", "private"]);
    assert_eq!((tree(&repo), tree(&home.dir.join(".claude"))), before);
    assert!(!home.trunk().exists());
}

#[test]
fn the_corpus_leaves_out_only_what_it_says() {
    let (kept, home) = (["a.md", "deep/config/b.md", "upper.MD"], Home::new());
    let left_out =
        [".obsidian/x.md", "x/node_modules/x.md", "sessions/x.md", "config/x.md", "drafts/x.md", "._a.md", "x.txt"];
    kept.iter().chain(&left_out).for_each(|path| _ = home.write(path, "word\n"));
    home.write(".brainignore", "\u{feff}drafts/\r\n");
    symlink(home.trunk(), home.trunk().join("loop")).unwrap();
    assert!(home.program("mkfifo").arg(home.trunk().join("pipe.md")).status().unwrap().success());
    fs::File::create(home.trunk().join("huge.md")).unwrap().set_len(50 << 20).unwrap();
    assert_eq!(column(&home.ok(&["list"])["notes"], "path"), kept);
    for (path, reason) in
        [("drafts/x.md", ".brainignore"), ("pipe.md", "regular file"), ("huge.md", "16 MB"), ("loop/a.md", "linked")]
    {
        let why_not = &home.ok(&["recall", "word", "--why-not", path])["why_not"];
        assert!(why_not["reason"].as_str().unwrap().contains(reason), "{why_not}");
    }
}

#[test]
fn other_tools_folders_open_as_they_are() {
    let home = Home::new();
    let files = [
        (
            "Daily Note.md",
            "---\naliases:\n- Today\ntags: [one, \"#two\"]\n---\n[[today]] [[sub/DEEP#h|l]] ![[pic.png]] [d](Deep.md)\n",
        ),
        ("sub/Deep.md", "---\ndescription: >-\n  folded\n  text\nmetadata: {type: feedback}\nbad: [unclosed\n---\n"),
        ("corrections/tabs.md", "---\nlayer: correction\ndomain: style\n---\nUse tabs.\n"),
        ("effectiveness/e.md", "---\nlayer: effectiveness\npersona: reviewer\ndomain: style\n---\n## Notes\n"),
        ("vault.md", "---\n{\"content\": \"the zebra crossing\"}\n---\n"),
    ];
    files.iter().for_each(|(path, text)| _ = home.write(home.dir.join("vault").join(path), text));
    home.write(home.dir.join(".claude/CLAUDE.md"), "not discovered under --trunk\n");
    let notes = &home.ok(&["list", "--trunk", "vault"])["notes"];
    assert_eq!(
        column(notes, "description")[1..],
        ["Use tabs.", "reviewer on style", "folded text", "the zebra crossing"]
    );
    assert_eq!(column(notes, "type"), ["null", "feedback", "null", "feedback", "null"]);
    let shown = home.ok(&["--trunk", "vault", "show", "today"]);
    assert_eq!(column(&shown["links"], "path"), ["Daily Note.md", "sub/Deep.md", "null", "sub/Deep.md"]);
    assert_eq!(shown["tags"], json!(["one", "two"]));
    assert_eq!(home.ok(&["--trunk", "vault", "recall", "zebra"])["results"][0]["path"], "vault.md");
    home.exits(3, &["--trunk", "missing", "list"]);
}

#[test]
fn config_edits_keep_comments_and_name_a_broken_line() {
    let home = Home::new();
    let file = home.write(home.dir.join(".config/brain/config.toml"), "# mine\ntheme = \"dark\" # at night\n");
    home.write(home.dir.join("more/x.md"), "x\n");
    home.ok(&["config", "set", "theme", "light"]);
    home.ok(&["config", "set", "roots", "~/more"]);
    home.exits(3, &["config", "set", "theme", "none"]);
    home.exits(3, &["config", "set", "history.keep_days", "soon"]);
    assert_eq!(home.read(&file), "# mine\ntheme = \"light\" # at night\nroots = [\"~/more\"]\n");
    assert_eq!(ids(&home, &[]), ["more:x.md"]);
    home.write(&file, "\nmouse = maybe\n");
    assert!(home.exits(3, &["list"])["error"]["message"].as_str().unwrap().contains("line 2"));
}
