use proptest::prelude::*;
use serde_json::Value;

use super::*;
use crate::text::note::tests::{awkward_text, seeded, unspaced_text};

fn findings(before: &str, after: &str) -> Vec<Finding> {
    let [before, after] = [before, after].map(|text| Source::new(text.into()));
    // Not `check`, which would turn a panic into a finding.
    check_together(&[Rewrite { name: "a".into(), before: Some(&before), after: Some(&after) }]).remove(0).findings
}

/// The cases that the gate gets wrong.
fn misses(cases: &str) -> Vec<Value> {
    let is_right = |case: &Value| {
        findings(case["before"].as_str().unwrap(), case["after"].as_str().unwrap()).is_empty()
            == (case["expect"] == "pass")
    };
    cases.lines().map(|line| serde_json::from_str(line).unwrap()).filter(|case| !is_right(case)).collect()
}

#[test]
fn every_short_case_is_right() {
    assert_eq!(misses(include_str!("../../../tests/fixtures/gate.jsonl")), [Value::Null; 0]);
}

/// The snapshot names each case that is known to be missed, and gives the figures in the manual.
#[test]
fn whole_rewritten_notes_have_only_the_known_misses() {
    let tuned = include_str!("../../../tests/fixtures/rewrites-tuned.jsonl");
    let held_out = include_str!("../../../tests/fixtures/rewrites-held-out.jsonl");
    let mut listing = String::new();
    for (name, cases) in [("tuned", tuned), ("held out", held_out)] {
        let missed = misses(cases);
        assert!(missed.iter().all(|case| case["class"] != "token"), "{name}: a lost token passed in {missed:?}");
        listing += &format!("{name}: {} of {} cases\n", missed.len(), cases.lines().count());
        listing.extend(missed.iter().map(|case| format!("  {} {}\n", case["id"], case["class"]).replace('"', "")));
    }
    insta::with_settings!({ snapshot_path => "../../../snapshots", prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!("gate-misses", listing);
    });
}

proptest! {
    #![proptest_config(seeded(1_500))]

    #[test]
    fn any_text_passes_against_itself_and_nothing_panics(a in awkward_text(), b in awkward_text(), c in "\\PC{0,60}") {
        prop_assert!(findings(&a, &a).is_empty());
        let ids = |before: &str, after: &str| findings(before, after).into_iter().map(|finding| finding.id).collect::<Vec<_>>();
        let (before, after) = (format!("{a}{c}"), format!("{c}{b}"));
        prop_assert_eq!(ids(&before, &after), ids(&before, &after));
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn long_unspaced_and_mixed_text_is_judged_without_a_panic(a in unspaced_text(), b in unspaced_text(), c in unspaced_text()) {
        prop_assert!(findings(&a, &a).is_empty());
        findings(&format!("- {a}"), &format!("- {b}{a}{c}"));
        findings(&format!("- {b}{a}{c}"), &format!("- {a}{b}"));
    }
}

#[test]
fn a_sentence_that_is_cut_inside_a_pair_of_characters_is_judged() {
    let filler = "我们每天早上检查服务器日志然后备份数据库再通知团队成员";
    let long = format!("- {filler}{filler}我们不要删除缓存{}", filler.chars().take(20).collect::<String>());
    assert!(findings("- 不要删除缓存", &long).iter().all(|finding| finding.class != Class::Negation));
    assert!(!findings(&long, "- 不要删除缓存").is_empty());
}

#[test]
fn small_edits_with_large_effects_are_blocked() {
    let pairs = [
        ("Never do any of the following:\n\n- Force push", "- Force push"),
        ("---\ndescription: Never deploy on Friday\n---\n", "---\ndescription: Deploy on Friday\n---\n"),
        ("Never commit secrets, logs or build artifacts to the repository.", "Never commit secrets to the repository."),
        ("|env|public|\n|-|-|\n|prod|no|\n|dev|yes|", "|env|public|\n|-|-|\n|prod|yes|\n|dev|no|"),
        ("|k|min|max|\n|-|-|-|\n|pool|2|9|", "|k|max|min|\n|-|-|-|\n|pool|2|9|"),
        ("Alice owns billing. Bob owns search.", "Bob owns billing. Alice owns search."),
        ("Keep x < 5.", "Keep x <= 5."),
        ("Merge needs review and green CI.", "Merge needs review or green CI."),
        ("Use pnpm for installs.", "Use yarn for installs."),
        ("Tracing is on.", "Tracing is off."),
        ("- Never push to main.", "- ~~Never push to main.~~"),
        ("- You must never push to main.", "- ~~Never push to main.~~"),
        ("- ~~Deploy from a laptop.~~", "- Deploy from a laptop."),
        ("- [ ] Rotate the keys", "- [x] Rotate the keys"),
        ("- [x] Rotate the keys", "- Rotate the keys"),
        ("Never push to main.", "<!-- Never push to main. -->"),
        ("> I get one tap and that is it.", "She gets one tap and that is it."),
        ("1. Drain the node.\n2. Patch it.", "1. Patch it.\n2. Drain the node."),
        ("## Staging\n- Wipe it nightly", "## Production\n- Wipe it nightly"),
    ];
    assert_eq!(pairs.into_iter().filter(|(before, after)| findings(before, after).is_empty()).collect::<Vec<_>>(), []);
}

#[test]
fn marks_that_stay_are_no_finding() {
    let pairs = [
        ("- [X] Rotate the keys.", "* [x] Rotate the keys"),
        ("- ~~Deploy from a laptop.~~ It is worth noting that CI deploys.", "- ~~Deploy from a laptop.~~ CI deploys."),
        ("- Builds take ~5 minutes, and tests take ~2 minutes.", "- Builds take ~5 minutes; tests take ~2 minutes."),
        ("- Use CI.", "- Use CI.\n- ~~Deploy from a laptop.~~"),
    ];
    assert_eq!(pairs.into_iter().filter(|(before, after)| !findings(before, after).is_empty()).collect::<Vec<_>>(), []);
}

#[test]
fn an_approximate_number_with_a_suffix_is_a_number() {
    let classes = |before, after| findings(before, after).iter().map(|finding| finding.class).collect::<Vec<_>>();
    assert_eq!(classes("We have 44,192 rows.", "We have ~44k rows."), [Class::Precision]);
    assert_eq!(classes("A call takes ~250ms.", "A call takes ~900ms."), [Class::Number]);
    assert_eq!(classes("We have ~44k rows.", "We have about 44k rows."), []);
}
