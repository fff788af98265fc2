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
