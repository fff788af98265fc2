//! Git in every layout: what it cannot answer is unknown, and a waiting change belongs to its branch.

use std::{
    fs,
    os::unix::fs::{MetadataExt, symlink},
    path::Path,
};

use crate::{doctor::check, run::*};

const KEPT: &str = "# Rules\n\n- Always run the tests before you commit.\n";
const RULE: &str = "- Never push to main.\n";
const OWN_RULE: &str = "- Never edit the generated client by hand.\n";

fn whole() -> String {
    format!("{KEPT}{RULE}")
}

impl Home {
    #[track_caller]
    fn here(&self, args: &[&str]) -> String {
        self.git_in(&self.cwd, args)
    }

    fn put(&self, path: &str, text: &str) {
        self.write(self.cwd.join(path), text);
    }

    fn text_of(&self, path: &str) -> String {
        fs::read_to_string(self.cwd.join(path)).unwrap()
    }

    fn commit_file(&self, path: &str, text: &str) -> String {
        self.put(path, text);
        self.here(&["add", "-A"]);
        self.here(&["commit", "-qm", "Edit"]);
        self.here(&["rev-parse", "HEAD"]).trim().to_owned()
    }

    #[track_caller]
    fn revert_all(&self) {
        for change in self.waiting() {
            self.ok(&["changes", "revert", change.split_once(' ').unwrap().1]);
        }
    }

    /// Each rule that is reported lost, as `path: text`.
    fn lost_rules(&self) -> Vec<String> {
        let mut lost = Vec::new();
        for change in self.ok(&["changes"])["changes"].as_array().unwrap() {
            let removed = change["losses"].as_array().unwrap().iter().filter(|loss| loss["kind"] == "removed");
            let path = change["path"].as_str().unwrap();
            lost.extend(
                removed
                    .map(|loss| format!("{path}: {}", loss["before"].as_str().unwrap().trim_matches(['-', ' ', '\n']))),
            );
        }
        lost
    }
}

/// A repository on `main`, whose second commit removed `src/old.rs`.
fn shop(layout: &str) -> Option<Home> {
    let mut home = Home::new();
    if layout == "reftable" && !home.use_newer_git() {
        eprintln!("no git here has reftable");
        return None;
    }
    let format = match layout {
        "reftable" => "--ref-format=reftable",
        "sha256" => "--object-format=sha256",
        _ => "--quiet",
    };
    home.here(&["init", "-q", "-b", "main", format, "shop"]);
    home.enter("shop");
    for path in ["CLAUDE.md", "web/AGENTS.md", "far/AGENTS.md", "far/guide.md"] {
        home.put(path, &whole().replace("the tests", &format!("the tests of {}", path.replace(['/', '.'], " "))));
    }
    home.put("CLAUDE.md", &whole());
    home.commit_file("src/old.rs", "fn old_helper() {}\n");
    home.here(&["rm", "-q", "src/old.rs"]);
    home.commit_file("src/new.rs", "const LIMIT: u8 = 3;\n");
    match layout {
        "split" => {
            home.here(&["config", "core.splitIndex", "true"]);
            home.here(&["update-index", "--split-index"]);
        }
        "sparse" => _ = home.here(&["sparse-checkout", "set", "web", "src"]),
        "sparse-index" => _ = home.here(&["sparse-checkout", "set", "--sparse-index", "web", "src"]),
        "partial" => clone_partly(&mut home),
        _ => {}
    }
    Some(home)
}

fn clone_partly(home: &mut Home) {
    home.here(&["config", "uploadpack.allowFilter", "true"]);
    let source = format!("file://{}", home.cwd.display());
    home.git_in(&home.dir, &["clone", "-q", "--filter=blob:none", &source, "clone/shop"]);
    home.enter("clone/shop");
}

fn plain_shop() -> Home {
    shop("plain").unwrap()
}

fn in_each_layout(test: impl Fn(Home)) {
    for layout in ["plain", "reftable", "sha256", "split", "sparse", "sparse-index", "partial"] {
        eprintln!("layout: {layout}");
        shop(layout).map(&test);
    }
}

fn removed_rules(report: &Value) -> Vec<String> {
    let findings = check(report, "removed-rules")["findings"].clone();
    column(&findings, "path")
        .iter()
        .zip(column(&findings, "message"))
        .map(|(path, why)| format!("{path}: {why}"))
        .collect()
}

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

/// On `main`, with a branch `feature` that has a rule and a file of its own.
fn with_feature(home: &Home) {
    home.here(&["switch", "-qc", "feature"]);
    home.put(".claude/rules/own.md", "- Always use the new client.\n");
    home.commit_file("CLAUDE.md", &format!("{}{OWN_RULE}", whole()));
    home.here(&["switch", "-q", "main"]);
}

#[test]
fn a_waiting_change_belongs_to_its_branch() {
    for (layout, is_seen_first) in [("plain", true), ("plain", false), ("reftable", true), ("sha256", false)] {
        let Some(home) = shop(layout) else { continue };
        with_feature(&home);
        home.ok(&["changes"]);
        home.commit_file("CLAUDE.md", KEPT);
        if is_seen_first {
            assert_eq!(home.lost_rules(), ["CLAUDE.md: Never push to main."]);
        }
        home.here(&["switch", "-q", "feature"]);
        home.exits(3, &["changes", "revert", "shop-rules:CLAUDE.md"]);
        assert_eq!((home.waiting(), home.here(&["status", "--porcelain"])), (vec![], String::new()));

        home.commit_file("CLAUDE.md", &whole());
        home.here(&["switch", "-q", "main"]);
        assert_eq!(home.lost_rules(), ["CLAUDE.md: Never push to main."]);
        home.revert_all();
        assert_eq!(home.text_of("CLAUDE.md"), whole());
        home.here(&["commit", "-qam", "Put it back"]);
        home.here(&["switch", "-q", "feature"]);
        assert_eq!(home.lost_rules(), ["CLAUDE.md: Never edit the generated client by hand."]);
    }
}

#[test]
fn a_change_follows_its_work_to_a_new_or_renamed_branch() {
    let home = plain_shop();
    home.ok(&["changes"]);
    home.here(&["switch", "-qc", "agent"]);
    home.commit_file("CLAUDE.md", KEPT);
    assert_eq!(home.waiting().len(), 1);
    home.here(&["branch", "-m", "renamed"]);
    assert_eq!(home.waiting().len(), 1);
    home.here(&["switch", "-q", "main"]);
    assert_eq!(home.waiting().len(), 0);
    home.put("web/AGENTS.md", KEPT);
    home.here(&["switch", "-q", "--detach"]);
    assert_eq!(home.waiting(), ["edited shop-rules:web/AGENTS.md"]);
    home.here(&["switch", "-q", "main"]);
    home.here(&["merge", "-q", "renamed"]);
    assert_eq!(home.waiting().len(), 2);
}

#[test]
fn an_edit_on_one_branch_leaves_what_waits_on_another() {
    let home = plain_shop();
    with_feature(&home);
    home.ok(&["changes"]);
    home.commit_file("CLAUDE.md", KEPT);
    home.here(&["switch", "-q", "feature"]);
    let draft = home.write(home.dir.join("draft"), format!("{}- Be brief.\n", home.text_of("CLAUDE.md")));
    home.ok(&["edit", "shop-rules:CLAUDE.md", "--file", draft.to_str().unwrap()]);
    assert_eq!(home.waiting(), [""; 0]);
    home.here(&["commit", "-qam", "Be brief"]);
    // Neither pruning nor forgetting may delete the version that main was reviewed at.
    home.run_with(&["changes"], &[("BRAIN_NOW", "2099-01-01T00:00:00Z")], "");
    home.ok(&["forget", "shop-rules:web/AGENTS.md"]);
    home.here(&["switch", "-q", "main"]);
    home.revert_all();
    assert_eq!(home.text_of("CLAUDE.md"), whole());
}

impl Home {
    /// Runs git commands that `;` parts. `lose` commits the loss of a rule, and `brain` looks for changes.
    #[track_caller]
    fn play(&self, steps: &str) {
        for step in steps.split(';').map(str::trim) {
            match step {
                "lose" => _ = self.commit_file("CLAUDE.md", &self.text_of("CLAUDE.md").replace(RULE, "")),
                "add" => _ = self.commit_file("CLAUDE.md", &(self.text_of("CLAUDE.md") + OWN_RULE)),
                "work" => _ = self.commit_file("src/new.rs", &(self.text_of("src/new.rs") + "\n")),
                "brain" => _ = self.waiting(),
                "keep" => _ = self.ok(&["changes", "keep"]),
                "revert" => self.revert_all(),
                "no reflog" => {
                    self.here(&["config", "core.logAllRefUpdates", "false"]);
                    fs::remove_dir_all(self.cwd.join(".git/logs")).unwrap();
                }
                _ => _ = self.here(&step.split(' ').collect::<Vec<_>>()),
            }
        }
    }
}

#[test]
fn a_loss_on_a_branch_never_becomes_reviewed_by_itself() {
    let stories = [
        "checkout -b feat; lose; checkout main; work; checkout feat; rebase main",
        "checkout -b feat; lose; checkout -b feat2",
        "checkout -b feat; lose; branch -m better",
        "checkout -b feat; lose; checkout main; checkout feat",
        "checkout -b feat; lose; checkout feat",
        "no reflog; checkout -b feat; lose",
        "checkout -b feat; lose; brain; checkout main; brain; branch -m feat feat2; checkout feat2",
        "checkout -b feat; lose; brain; checkout main; brain; checkout -b feat2 feat",
        "checkout -b feat; lose; work; brain; checkout main; brain; checkout -b feat2 feat~",
        "checkout -b feat; lose; brain; tag t; checkout main; branch -D feat; brain; work; brain; checkout t",
        "checkout --detach; lose; switch -c save",
        "checkout --detach; lose; brain; tag t; checkout main; brain; checkout t",
        "checkout -b feat; lose; checkout main; add; keep; checkout feat",
        "lose; branch feat; revert --no-edit HEAD; brain; checkout feat",
        "branch feat; lose; revert; checkout -f feat; brain; checkout main",
        "checkout -b feat; lose; checkout -B main",
    ];
    let cases =
        stories.map(|story| ("plain", story)).into_iter().chain([("sha256", stories[0]), ("sha256", stories[8])]);
    for (layout, story) in cases {
        let home = shop(layout).unwrap();
        home.play(&format!("brain; {story}"));
        assert_eq!(home.lost_rules(), ["CLAUDE.md: Never push to main."], "{story}");
        home.revert_all();
        assert_eq!(home.text_of("CLAUDE.md"), whole(), "{story}");
    }
}

#[test]
fn a_rule_that_was_reviewed_later_is_missed_on_any_branch_that_had_it() {
    for story in [
        "add; work; keep; checkout -b feat HEAD~; commit --allow-empty -m Mine",
        "checkout -b feat; brain; checkout main; add; keep; checkout -B feat; commit --allow-empty -m Mine",
        "checkout -b feat; add; keep; checkout main; brain; checkout feat",
    ] {
        let home = plain_shop();
        home.play(&format!("brain; {story}"));
        home.put("CLAUDE.md", &whole());
        home.play("commit --amend --allow-empty -am Again");
        assert_eq!(home.lost_rules(), ["CLAUDE.md: Never edit the generated client by hand."], "{story}");
    }
}

#[test]
fn a_switch_alone_is_no_change() {
    for story in [
        "add; brain; checkout HEAD~",
        "brain; branch feat; add; keep; lose; brain; checkout feat",
        "brain; checkout -b feat; add; keep; checkout main; brain; branch -m feat feat2; checkout feat2",
        "brain; checkout -b feat; work; checkout main; add; keep; checkout feat",
        "brain; add; reset HEAD~; keep; checkout -b feat; commit -am Mine; brain; checkout main",
        "brain; branch feat; add; reset HEAD~; keep; commit -am Mine; checkout feat; brain; checkout main",
    ] {
        let home = plain_shop();
        home.play(story);
        assert_eq!(home.waiting(), [""; 0], "{story}");
    }
}

#[test]
fn a_change_that_waited_before_branches_were_followed_still_waits() {
    for reviewed_at in ["2001-01-01T00:00:00Z", "2099-01-01T00:00:00Z"] {
        let home = plain_shop();
        with_feature(&home);
        home.play("brain; lose; brain");
        // The release stored nothing of git.
        for file in tree(&home.state()).into_keys().map(|file| home.state().join(file)) {
            let Ok(mut baseline) = serde_json::from_slice::<Value>(&fs::read(&file).unwrap_or_default()) else {
                continue;
            };
            let Some(fields) = baseline.as_object_mut().filter(|fields| fields.contains_key("checked_out")) else {
                continue;
            };
            fields.retain(|name, _| {
                !["checked_out", "parked", "old_tips", "unreviewed_in_head"].contains(&name.as_str())
            });
            fields.insert("reviewed_at".into(), reviewed_at.into());
            fs::write(&file, baseline.to_string()).unwrap();
        }
        home.play("checkout feature");
        assert_eq!(home.waiting().len(), 2, "the baseline does not say which branch it is from");
        home.play("keep; checkout main");
        assert!(home.lost_rules().contains(&"CLAUDE.md: Never push to main.".into()), "{reviewed_at}");
        home.ok(&["changes", "revert", "shop-rules:CLAUDE.md"]);
        assert_eq!(home.text_of("CLAUDE.md"), whole());
    }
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

fn replace_link(link: &Path, text: &str) {
    fs::remove_file(link).unwrap();
    fs::write(link, text).unwrap();
}

#[test]
fn a_link_that_gives_way_to_a_file_is_an_edit_and_is_restored() {
    let names = [".claude/CLAUDE.md", ".codex/AGENTS.md", "shop/GEMINI.md"];
    for name in names {
        let home = plain_shop();
        let dotfiles = home.repository("dotfiles", &[("CLAUDE.md", &whole())]);
        home.ok(&["projects", "add", dotfiles.to_str().unwrap()]);
        home.lay_out(&[
            (names[0], "-> ../dotfiles/CLAUDE.md"),
            (names[1], "-> $HOME/dotfiles/CLAUDE.md"),
            (names[2], "-> CLAUDE.md"),
        ]);
        home.run(&["changes", "keep"]);
        let (link, target) = (home.dir.join(name), home.dir.join(name).read_link().unwrap());
        for _ in 0..2 {
            replace_link(&link, KEPT);
            assert_eq!(home.waiting().len(), 1, "{name}: {:?}", home.waiting());
            assert_eq!(home.lost_rules(), [format!("{}: Never push to main.", name.split_once('/').unwrap().1)]);
            home.revert_all();
            assert_eq!(link.read_link().unwrap(), target);
            assert_eq!(home.waiting(), [""; 0], "{name}");
            assert_eq!(home.git_in(&dotfiles, &["status", "--porcelain"]), "");
        }
        home.ok(&["undo"]);
        assert_eq!((link.is_symlink(), fs::read_to_string(&link).unwrap()), (false, KEPT.into()));
    }
}

#[test]
fn a_revert_does_not_write_through_a_new_link() {
    let home = Home::new();
    home.lay_out(&[(".claude/CLAUDE.md", &whole()), ("other.md", OWN_RULE)]);
    home.ok(&["changes"]);
    let file = home.dir.join(".claude/CLAUDE.md");
    fs::remove_file(&file).unwrap();
    symlink("../other.md", &file).unwrap();
    home.revert_all();
    assert_eq!([home.text_of(".claude/CLAUDE.md"), home.text_of("other.md")], [whole(), OWN_RULE.into()]);

    // A link that the person has kept stays one.
    fs::remove_file(&file).unwrap();
    symlink("../other.md", &file).unwrap();
    home.ok(&["changes", "keep"]);
    home.put("other.md", KEPT);
    home.revert_all();
    assert_eq!((file.is_symlink(), home.text_of("other.md")), (true, OWN_RULE.into()));
}

#[test]
fn hard_links_are_never_parted() {
    let home = Home::with(&[("lessons/one.md", "First.\n")]);
    let draft = home.write(home.dir.join("draft"), "Second.\n");
    let edit = ["edit", "one", "--file", draft.to_str().unwrap()];
    home.ok(&edit);
    let (one, two) = (home.trunk().join("lessons/one.md"), home.dir.join("two.md"));
    fs::hard_link(&one, &two).unwrap();
    fs::write(&draft, "Third.\n").unwrap();
    for args in [&edit[..], &["undo"], &["mv", "one", "three"], &["archive", "one"]] {
        assert!(home.exits(4, args).to_string().contains("hard links"), "{args:?}");
        assert_eq!((one.metadata().unwrap().nlink(), home.read("lessons/one.md")), (2, "Second.\n".into()));
    }
}

#[test]
fn a_printed_command_takes_a_name_as_one_word() {
    let mut home = Home::with(&[("a;id;b.md", "x\n"), ("it's $(id).md", "y\n")]);
    home.stand_in("brain", "printf '%s\\n' \"$2\"");
    for name in ["a;id;b.md", "it's $(id).md"] {
        for printed in [home.run(&["history", name]).stdout, home.run(&["restore", name, "ffff"]).stderr] {
            let command = printed.split('`').find(|part| part.starts_with("brain ")).unwrap();
            let output = home.program("sh").args(["-c", command]).output().unwrap();
            assert_eq!(String::from_utf8_lossy(&output.stdout), format!("{name}\n"));
        }
    }
}

#[test]
fn a_removed_link_is_a_loss_to_the_agent_that_came_by_it() {
    let home = plain_shop();
    let (top, link) = (home.dir.join("shop"), home.dir.join("shop/GEMINI.md"));
    let git = |args: &[&str]| home.git_in(&top, args);
    home.lay_out(&[("shop/GEMINI.md", "-> CLAUDE.md"), (".gemini/settings.json", "{}")]);
    git(&["add", "-A"]);
    git(&["commit", "-m", "Link"]);
    home.ok(&["changes", "keep"]);
    let is_missed = || home.ok(&["changes"]).to_string().contains("Gemini CLI no longer gets");

    fs::remove_file(&link).unwrap();
    assert!(is_missed(), "{}", home.ok(&["changes"]));
    home.revert_all();
    assert_eq!((link.read_link().unwrap(), home.waiting().len()), ("CLAUDE.md".into(), 0));
    home.ok(&["undo"]);
    assert!(is_missed());
    home.ok(&["changes", "bring-back", home.ok(&["changes"])["changes"][0]["losses"][0]["id"].as_str().unwrap()]);
    assert_eq!((link.read_link().unwrap(), home.waiting().len()), ("CLAUDE.md".into(), 0));

    fs::remove_file(&link).unwrap();
    assert!(is_missed());
    symlink("CLAUDE.md", &link).unwrap();
    assert_eq!(home.waiting(), [""; 0]);

    git(&["switch", "-c", "tidy"]);
    git(&["rm", "GEMINI.md"]);
    git(&["commit", "-m", "Tidy"]);
    for _ in 0..2 {
        assert!(is_missed());
        git(&["switch", "-"]);
        assert_eq!(home.waiting(), [""; 0]);
        git(&["switch", "-"]);
    }
    home.ok(&["changes", "keep"]);
    for _ in 0..2 {
        git(&["switch", "-"]);
        assert_eq!(home.waiting(), [""; 0]);
    }
}

#[test]
fn a_removed_link_that_no_agent_needs_loses_nothing() {
    let home = Home::new();
    let top = home.repository("shop", &[("AGENTS.md", &whole())]);
    home.lay_out(&[("shop/CLAUDE.md", "-> AGENTS.md")]);
    home.ok(&["projects", "add", top.to_str().unwrap()]);
    home.ok(&["changes", "keep"]);
    fs::remove_file(top.join("CLAUDE.md")).unwrap();
    assert_eq!((home.waiting().len(), home.lost_rules()), (1, Vec::new()));
}
