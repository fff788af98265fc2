//! What format 1 stored must open whole for ever. Never change `tests/fixtures/format-1`: add a folder for a new format.

use std::path::Path;

use crate::run::*;

/// A home as it was left on 20 March 2026. Its files say `@HOME@` for where it is.
pub fn stored() -> Home {
    let (mut home, fixture) = (Home::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1"));
    let places = [
        ("trunk", home.trunk()),
        ("state", home.state()),
        ("config", home.dir.join(".config/brain")),
        ("knit", home.dir.clone()),
    ];
    for (folder, place) in places {
        for (path, (_, bytes)) in tree(&fixture.join(folder)).into_iter().filter(|(_, (mode, _))| *mode != 0) {
            let text = String::from_utf8(bytes).unwrap();
            home.write(place.join(path), text.replace("@HOME@", home.dir.to_str().unwrap()));
        }
    }
    home.set("BRAIN_NOW", "2026-03-21T12:00:00Z");
    home
}

#[test]
fn settings_consent_and_ledgers_are_read_before_and_after_migrating() {
    let home = stored();
    for _ in 0..2 {
        let (settings, observer) = (home.ok(&["config", "list"])["settings"].take(), home.ok(&["observe"]));
        assert_eq!((&settings["theme"], &settings["history.keep_days"]), (&json!("light"), &json!(30)));
        assert_eq!((&observer["enabled"], &observer["settings"]["task_tokens"]), (&json!(true), &json!(9000)));
        assert_eq!(home.ok(&["observe", "why"])["tasks"][0]["advice"][0]["detector"], "repeated-failure");
        assert_eq!(column(&home.ok(&["knit", "list"])["shares"], "project"), ["shop"]);
        assert_eq!(home.ok(&["audit"])["conversations"][0]["status"], "queued");
        assert!(home.ok(&["recall", "pool"])["warnings"].is_null());
        home.ok(&["migrate"]);
    }
}

#[test]
fn the_inbox_keeps_its_answers_and_history_can_be_undone() {
    let home = stored();
    assert_eq!(column(&home.ok(&["changes"])["changes"], "kind"), ["deleted"]);
    home.ok(&["changes", "revert", "lessons/gone.md"]);
    assert_eq!(home.read("lessons/gone.md"), "Never skip the backup.\n");
    home.ok(&["undo"]);
    let waiting = home.ok(&["inbox"])["proposals"].take();
    assert_eq!(waiting.as_array().unwrap().len(), 2);
    column(&waiting, "id").iter().for_each(|id| _ = home.accept(id));
    assert!(home.read("projects/shop/facts.md").contains("The pool size is 16"));
    assert_eq!(home.read("lessons/cache.md"), "Purge it.\n");
    for _ in 0..2 {
        home.ok(&["undo"]);
    }
    let remembered = home.ok(&["log"])["operations"]
        .as_array()
        .unwrap()
        .iter()
        .find(|operation| operation["kind"] == "remember")
        .unwrap()
        .clone();
    home.ok(&["undo", remembered["id"].as_str().unwrap()]);
    assert!(home.read("projects/shop/facts.md").contains("The pool size is 12"));
    assert!(!home.has("lessons/ship-on-tuesdays.md"));
}

#[test]
fn a_bundle_opens_and_the_ledger_knows_what_was_settled() {
    let (home, mut stranger) = (stored(), Home::new());
    let (code, bundle) = (home.read(home.dir.join("code")), home.dir.join("first.bundle"));
    let pull = ["knit", "pull", code.trim(), "--file", bundle.to_str().unwrap()];
    stranger.set("BRAIN_NOW", "2026-03-21T12:00:00Z");
    assert_eq!(column(&stranger.ok(&pull)["add"], "text"), ["- The pool size is 12", "- Refunds take 5 days"]);
    let again = home.ok(&pull);
    assert_eq!(again["add"], json!([]), "{again}");
    assert_eq!(again["conflicts"], json!([]), "{again}");
}

#[test]
fn a_baseline_of_only_the_primary_notes_is_migrated_once() {
    const RULES: &str = "- Never push to main.\n";
    let mut home = Home::with(&[("lessons/deploy.md", "x\n")]);
    let top = home.repository("code/shop", &[("CLAUDE.md", RULES), ("web/AGENTS.md", RULES)]);
    home.enter("code/shop/web").waiting();
    // The state as it was stored before other agents' files were opened, in a repository that has some.
    for file in ["shop-rules.json", ".shop-rules.json.spare"].map(|name| home.state().join("baselines").join(name)) {
        home.write(&file, home.read(&file).replace(r#""covers_every_agent":true"#, r#""other":0"#));
    }
    home.write(home.state().join("baselines/discovered"), "");
    home.lay_out(&[
        ("code/shop/GEMINI.md", RULES),
        ("code/shop/memory-bank/deploy.md", "y\n"),
        (".codex/AGENTS.md", RULES),
    ]);
    home.write(top.join(".claude/rules/new.md"), RULES);
    assert_eq!(home.enter("code/shop").waiting(), ["added shop-rules:.claude/rules/new.md"]);
    assert_eq!(home.ok(&["show", "deploy.md"])["root"], "trunk");
    home.enter("").ok(&["show", "web-rules:AGENTS.md"]);

    home.enter("code/shop").ok(&["changes", "keep"]);
    home.write(top.join(".cursorrules"), RULES);
    assert_eq!(home.waiting(), ["added shop-rules:.cursorrules"], "a file that appears after the migration is new");
}

#[test]
fn the_stored_roots_keep_their_ids_when_one_is_added() {
    let mut home = stored();
    home.repository("work/shop", &[("CLAUDE.md", "- Never push to main.\n")]);
    assert_eq!(column(&home.enter("work/shop").ok(&["roots"])["roots"], "id"), ["trunk", "shop-rules"]);
    assert_eq!(home.waiting(), ["deleted trunk:lessons/gone.md"]);
}

#[test]
fn migrating_deletes_the_old_cache_of_pairs() {
    let home = stored();
    let pairs = home.write(home.dir.join(".cache/brain/pairs.json"), "{}");
    home.ok(&["migrate"]);
    assert!(!pairs.exists());
}
