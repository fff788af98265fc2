//! A waiting change belongs to its branch.

use super::*;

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
