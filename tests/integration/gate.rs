//! The gate and admission, at the places where they decide.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::run::*;

const RULES: &str = "- Never retry a charge.\n- The timeout is 250ms.\n";

#[test]
fn admission_cases_hold_for_rewrites_and_deletes() {
    for case in cases(include_str!("../fixtures/admission.jsonl")) {
        let home = Home::new();
        home.write("a.md", BASE64_STANDARD.decode(case["bytes_base64"].as_str().unwrap()).unwrap());
        for change in [json!({ "path": "a.md", "content": "new\n" }), json!({ "path": "a.md", "delete": true })] {
            let changes = json!([change, { "path": "other.md", "content": "x" }]);
            if case["expect"] == "abort-plan" {
                assert_eq!(home.try_propose(4, changes)["error"]["code"], "pinned", "{}", case["id"]);
            } else {
                let report = home.try_propose(0, changes);
                assert!(report["proposal"].is_string(), "{}: {report}", case["id"]);
                assert_eq!((report["refused"] == json!([])), (case["expect"] == "admit"), "{}: {report}", case["id"]);
            }
        }
    }
}

#[test]
fn pins_and_block_scalars_are_read_wherever_they_stand() {
    let home = Home::with(&[
        ("a.md", "---\nmetadata:\n  pinned: maybe\n---\n"),
        ("b.md", "---\nabout: |\n  any prose\n  pinned: true\n---\n"),
        ("c.md", RULES),
    ]);
    home.try_propose(4, json!([{ "path": "a.md", "delete": true }]));
    home.propose(json!([{ "path": "b.md", "delete": true }]));
    let id = home.propose(json!([{ "path": "c.md", "content": format!("{RULES}- More.\n") }]));
    home.write("c.md", format!("---\npinned: true\n---\n{RULES}"));
    assert_eq!(home.exits(4, &["inbox", "refresh", &id])["error"]["code"], "pinned");
}

#[test]
fn an_approval_covers_one_finding_in_one_file() {
    let home = Home::with(&[("a.md", RULES), ("b.md", RULES)]);
    let loose = RULES.replace("Never retry", "Retry");
    let id = home.propose(json!([{ "path": "a.md", "content": loose }, { "path": "b.md", "content": loose }]));
    let findings = &home.ok(&["inbox", "show", &id])["findings"];
    assert_eq!((column(findings, "class"), &findings[0]["line"]), (vec!["negation".into(); 2], &json!(1)));
    let ids = column(findings, "id");
    assert_eq!(home.exits(4, &["inbox", "accept", &id, "--approve", &ids[0]])["error"]["choices"], json!([ids[1]]));
    home.as_agent(4, &strs(&home.acceptance(&id)));
    assert_eq!(home.read("a.md"), RULES);
    home.accept(&id);
}

#[test]
fn moved_text_is_no_loss_and_a_deleted_file_is_one_finding() {
    let home = Home::with(&[("a.md", RULES)]);
    let classes = |changes| column(&home.ok(&["inbox", "show", &home.propose(changes)])["findings"], "class");
    assert_eq!(classes(json!([{ "path": "a.md", "delete": true }])), ["deleted"]);
    assert!(
        classes(
            json!([{ "path": "a.md", "delete": true }, { "path": "b.md", "content": format!("# Moved\n\n{RULES}") }])
        )
        .is_empty()
    );
    assert!(classes(json!([{ "path": "a.md", "content": "- Never retry a charge.\n" }, { "path": "b.md", "content": "Timeout: 250 ms\n" }])).is_empty());
    assert_eq!(
        classes(
            json!([{ "path": "a.md", "content": "- The timeout is 250ms.\n" }, { "path": "b.md", "content": "- Retry a charge.\n" }])
        ),
        ["negation"]
    );
}

#[test]
fn changes_say_what_an_outside_edit_lost() {
    let home = Home::with(&[("a.md", RULES)]);
    home.ok(&["changes"]);
    home.write("a.md", "- The timeout is 250ms.\n");
    assert_eq!(
        column(&home.ok(&["changes"])["changes"][0]["findings"], "message"),
        ["rule lost: Never retry a charge."]
    );
}

#[test]
fn the_command_exits_by_its_verdict() {
    let home = Home::new();
    home.write(home.dir.join("a"), format!("- Pasted\u{200b}.\n{RULES}"));
    home.write(home.dir.join("b"), format!("- Pasted\u{200b}.\n{}", RULES.replace("250", "900")));
    assert_eq!(column(&home.ok(&["wash", "gate", "a", "a"])["warnings"], "value"), ["U+200B"]);
    let finding = &home.exits(1, &["wash", "gate", "a", "b"])["findings"][0];
    assert_eq!(
        [&finding["class"], &finding["value"], &finding["line"]],
        [&json!("number"), &json!("250ms"), &json!(3)]
    );
    home.exits(3, &["wash", "gate", "a", "missing"]);
}
