//! History and the base are read in every layout, and what git cannot answer is unknown.

use super::*;

#[test]
fn a_deleted_rule_is_found_in_every_layout() {
    in_each_layout(|home| {
        home.ok(&["check", "--base", "main"]);
        for path in ["CLAUDE.md", "web/AGENTS.md"] {
            home.put(path, &home.text_of(path).replace(RULE, ""));
        }
        assert_eq!(home.lost_rules(), ["CLAUDE.md: Never push to main.", "web/AGENTS.md: Never push to main."]);
        assert_eq!(removed_rules(&home.exits(1, &["check", "--base", "main"])).len(), 2);
    });
}

#[test]
fn history_is_read_in_every_layout() {
    in_each_layout(|home| {
        home.ok(&["changes"]);
        let commit = home.commit_file("CLAUDE.md", &format!("{}- Log through `src/old.rs`.\n", whole()));
        assert_eq!(home.ok(&["changes"])["changes"][0]["by"][0]["commit"], *commit);
        assert_eq!(home.ok(&["blame", "shop-rules:CLAUDE.md"])["lines"][4]["commit"], *commit);
        let report = home.exits(1, &["check", "--all"]);
        assert!(check(&report, "cited-paths")["findings"].to_string().contains("was removed"), "{report}");
    });
}

#[test]
fn a_checkout_that_git_cannot_read_never_passes() {
    let damaged = plain_shop();
    damaged.put(".git/index", "not an index, though it is long enough to be taken for one at first");
    let mut without_git = shop("sha256").unwrap();
    without_git.set("PATH", "/nowhere");
    let mut cases = vec![(damaged, "git status"), (without_git, "needs `git`")];
    let foreign = plain_shop();
    // Only root can give a folder away.
    if foreign.program("chown").args(["-R", "4242", "."]).output().unwrap().status.success() {
        cases.push((foreign, "git config --global --add safe.directory '/"));
    }
    for (home, cure) in cases {
        assert!(home.exits(1, &["check"])["not_checked"][0].as_str().unwrap().contains(cure));
        for args in [&["check"][..], &["check", "--format", "github"], &["check", "--base", "main"], &["changes"]] {
            let ran = home.run(args);
            assert!(format!("{}{}", ran.stdout, ran.stderr).contains(cure), "{args:?}: {}{}", ran.stdout, ran.stderr);
            assert_eq!(ran.code, Some(i32::from(args[0] == "check")), "{args:?}");
        }
        home.put("web/AGENTS.md", &home.text_of("web/AGENTS.md").replace(RULE, ""));
        assert_eq!(home.lost_rules(), ["web/AGENTS.md: Never push to main."]);
        home.put(".brain/plans.md", "The plans.\n");
        assert!(home.exits(4, &["mv", "--yes", "plans", "shop-brain:open/"]).to_string().contains("may be private"));
        if cure.contains("safe.directory") {
            home.here(&["config", "--global", "--add", "safe.directory", home.cwd.to_str().unwrap()]);
            home.ok(&["check"]);
        }
    }
}

#[test]
fn what_a_partial_clone_lacks_is_not_passed_and_is_fetched_only_for_a_base() {
    for layout in ["plain", "sha256"] {
        let mut home = shop(layout).unwrap();
        home.commit_file("CLAUDE.md", &format!("{KEPT}- Read `src/new.rs` first.\n"));
        clone_partly(&mut home);
        let objects = tree(&home.cwd.join(".git/objects"));
        home.ok(&["check"]);
        assert_eq!(home.ok(&["blame", "shop-rules:CLAUDE.md"])["lines"][2]["older"], true);
        home.put("CLAUDE.md", &format!("{KEPT}- Call `old_helper()` first.\n"));
        assert!(home.exits(1, &["check"])["not_checked"].to_string().contains("partial clone"));
        assert_eq!(tree(&home.cwd.join(".git/objects")), objects);

        let remote = home.here(&["remote", "get-url", "origin"]);
        home.here(&["remote", "set-url", "origin", "file:///nowhere"]);
        assert!(home.exits(1, &["check", "--base", "HEAD~"]).to_string().contains("rules were not checked"));
        home.here(&["remote", "set-url", "origin", remote.trim()]);
        assert!(home.exits(1, &["check", "--base", "HEAD~"]).to_string().contains("a rule was removed"), "{layout}");
    }
}

#[test]
fn nothing_that_a_clone_configures_is_run() {
    let mut home = shop("sha256").unwrap();
    home.commit_file(".gitattributes", "* filter=own diff=own\n");
    home.stand_in("marker", "touch \"$HOME/ran\"; exit 1");
    for key in
        ["core.fsmonitor", "core.pager", "pager.log", "filter.own.clean", "filter.own.process", "diff.own.textconv"]
    {
        home.here(&["config", key, "marker"]);
    }
    for hook in ["post-index-change", "reference-transaction"] {
        fs::create_dir_all(home.cwd.join(".git/hooks")).unwrap();
        symlink(home.dir.join("bin/marker"), home.cwd.join(".git/hooks").join(hook)).unwrap();
    }
    home.put("CLAUDE.md", &format!("{KEPT}- Read `src/old.rs`.\n"));
    for args in [&["changes"][..], &["check", "--base", "main"], &["doctor"], &["blame", "shop-rules:CLAUDE.md"]] {
        assert!(!home.run(args).stdout.is_empty());
    }
    assert!(!home.dir.join("ran").exists());
    home.program("git").arg("status").output().unwrap();
    assert!(home.dir.join("ran").exists(), "git itself would have run it");
}

#[test]
fn what_a_sparse_checkout_leaves_out_is_not_lost() {
    for index in ["--no-sparse-index", "--sparse-index"] {
        let home = plain_shop();
        home.commit_file(
            "CLAUDE.md",
            &format!("{}\nSee [the guide](far/guide.md) and [all](far).\n\n@far/guide.md\n", whole()),
        );
        home.ok(&["changes"]);
        home.here(&["sparse-checkout", "set", index, "web"]);
        assert_eq!(home.waiting(), [""; 0]);
        home.ok(&["check", "--base", "main"]);
        assert_eq!(check(&home.ok(&["doctor"]), "links")["findings"], json!([]));
    }
}

#[test]
fn every_changed_instruction_file_is_compared_with_the_base() {
    let home = plain_shop();
    home.put("tools/rules.txt", &format!("# Tools\n\n{OWN_RULE}"));
    symlink("../tools/rules.txt", home.cwd.join("src/AGENTS.md")).unwrap();
    home.commit_file(".cursorrules", "- Never use tabs.\n- Always sort imports.\n");
    (0..320).for_each(|number| home.put(&format!("about/{number}.md"), "New.\n"));
    home.put(".cursorrules", "- Always sort imports.\n");
    fs::remove_file(home.cwd.join("src/AGENTS.md")).unwrap();
    home.put("src/AGENTS.md", "# Tools\n");
    let removed = removed_rules(&home.exits(1, &["check", "--base", "main"])).concat();
    assert!(removed.contains("Never use tabs"), "{removed}");
    assert!(removed.contains("generated client"), "{removed}");
}

#[test]
fn blame_follows_renames_and_long_histories() {
    let mut home = plain_shop();
    let first = home.here(&["rev-parse", "HEAD~"]).trim().to_owned();
    home.here(&["mv", "CLAUDE.md", "AGENTS.md"]);
    symlink("AGENTS.md", home.cwd.join("CLAUDE.md")).unwrap();
    let renaming = home.commit_file("AGENTS.md", &format!("{}- Be brief.\n", whole()));
    let script = "for n in $(seq 310); do echo \"- Fact $n.\" >> AGENTS.md; git -c user.name=T -c user.email=t@example.com commit -qam $n; done";
    assert!(home.program("sh").args(["-c", script]).status().unwrap().success());
    let blamed = column(&home.ok(&["blame", "shop-rules:AGENTS.md"])["lines"], "commit");
    assert_eq!(blamed[3..6], [first, renaming, home.here(&["rev-parse", "HEAD~309"]).trim().to_owned()]);

    home.git_in(&home.dir, &["clone", "-q", "--depth", "2", &format!("file://{}", home.cwd.display()), "short"]);
    let lines = home.enter("short").ok(&["blame", "short-rules:AGENTS.md"])["lines"].clone();
    assert_eq!(
        [&lines[3]["older"], &lines[3]["commit"], &lines[314]["older"]],
        [&json!(true), &json!(null), &json!(false)]
    );
}

#[test]
fn a_submodule_that_instructions_import_from_is_compared_or_not_passed() {
    let home = plain_shop();
    let source = home.repository("lib", &[("CLAUDE.md", &format!("# Library\n\n- Always pin versions.\n{OWN_RULE}"))]);
    for name in ["lib", "vendor"] {
        home.here(&["-c", "protocol.file.allow=always", "submodule", "add", source.to_str().unwrap(), name]);
    }
    home.commit_file("CLAUDE.md", &format!("{}\n@lib/CLAUDE.md\n", whole()));
    let bump = |name: &str| {
        home.put(&format!("{name}/CLAUDE.md"), "# Library\n\n- Always pin versions.\n");
        home.play(&format!("-C {name} commit -am Less; commit -am Bump"));
    };
    let found = || removed_rules(&home.exits(1, &["check", "--base", "main"])).concat();
    home.play("checkout -b bump");
    bump("vendor");
    home.ok(&["check", "--base", "main"]);
    bump("lib");
    assert!(found().starts_with("lib/CLAUDE.md: a rule was removed: “Never edit"), "{}", found());
    home.play("-C lib rm CLAUDE.md");
    assert!(found().contains("Always pin"), "{}", found());
    for step in ["-C lib checkout -f HEAD~", "submodule deinit -f --all", "rm lib"] {
        home.play(step);
        assert!(found().starts_with("lib/: its rules were not checked"), "{}", found());
        assert!(!found().contains("vendor"), "{}", found());
    }
}

#[test]
fn blame_names_the_commit_behind_a_merge() {
    let home = plain_shop();
    home.play("checkout -b alice; add; checkout -b bob main");
    home.commit_file("CLAUDE.md", &whole().replace("\n\n", "\n\n- Be brief.\n"));
    home.play("merge --no-edit alice; checkout main");
    home.commit_file("CLAUDE.md", &whole().replace("# Rules", "# Our rules"));
    home.play("merge --no-edit bob");
    let by_git = home.here(&["blame", "-ls", "--root", "CLAUDE.md"]);
    let by_git: Vec<_> = by_git.lines().map(|line| &line[..40]).collect();
    assert_eq!(column(&home.ok(&["blame", "shop-rules:CLAUDE.md"])["lines"], "commit"), by_git);
}
