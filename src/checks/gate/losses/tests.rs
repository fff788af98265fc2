use proptest::prelude::*;

use super::*;
use crate::{
    checks::gate,
    text::note::tests::{awkward_text, seeded},
};

fn losses_beside(before: &str, after: &str, other: &str) -> Vec<Loss> {
    let [before, after] = [before, after].map(|text| Source::new(text.into()));
    let rewrite = [Rewrite { name: "a".into(), before: Some(&before), after: Some(&after) }];
    let findings = gate::check(&rewrite).remove(0).findings;
    let destinations =
        Destinations::new(vec![Destination { name: "docs/x.md".into(), before: "", after: other, is_memory: true }]);
    // Not only `of`, which would hide a panic.
    let edit = FileEdit::of(before.text(), after.text());
    let pairing = Pairing::new("a", &edit, &destinations);
    reworded::add(&pairing, &mut grouped(&pairing, &findings));
    let losses = of(&rewrite[0], &findings, &destinations);
    let mut held: Vec<_> = losses.iter().flat_map(|loss| &loss.findings).collect();
    let mut all: Vec<_> = findings.iter().map(|finding| &finding.id).collect();
    held.sort();
    all.sort();
    assert_eq!(held, all, "each finding is in exactly one loss");
    losses
}

fn labels(before: &str, after: &str) -> Vec<String> {
    losses_beside(before, after, "").iter().map(Loss::label).collect()
}

/// The new text with its first loss brought back.
fn with_first_back(before: &str, after: &str) -> String {
    let edits = losses_beside(before, after, "").remove(0).restoration;
    String::from_utf8(Source::new(after.into()).splice(edits).unwrap()).unwrap()
}

#[test]
fn a_sentence_without_a_stop_gets_one_when_it_comes_back_before_another() {
    let start = "- **Stats**: they are kept in `StatBlock`.";
    let before = format!("{start} Never send stats over the wire (static config)\n");
    let restored = with_first_back(&before, &format!("{start} Now MessagePack-annotated.\n"));
    assert!(restored.contains("(static config). Now"), "{restored}");
    let replaced =
        with_first_back("- Never send stats over the wire\n", "- Send stats over the wire. They are small.\n");
    assert_eq!(replaced, "- Never send stats over the wire. They are small.\n");
}

#[test]
fn a_rule_to_compare_is_not_shown_beside_a_sentence_that_only_shares_a_word() {
    let before = "- Helpers are fine when they create noisy data or fixtures.\n- Use tabs.\n";
    let after = "- Use tabs.\n- Keep internal helpers private.\n- Never commit data.\n- Name fixtures well.\n\
        - Create a branch first.\n- Pin the tools.\n";
    let loss = losses_beside(before, after, "").remove(0);
    assert!(loss.is_to_compare() && loss.successor().is_none(), "{loss:?}");
}

#[test]
fn another_address_in_a_rule_is_no_mere_update() {
    assert_eq!(labels("- Connect to 10.0.0.1 for tests.", "- Connect to 10.9.0.2 for tests."), ["rule reworded"]);
}

const TOUR: &str = "## Tour\n\nThe API lives in `api/`, on port 8080.\n\n- The worker drains `jobs` each minute\n\
    - Never retry a charge twice\n\n```sh\nmake api\nmake worker\n```\n\n";

#[test]
fn one_event_is_one_loss() {
    let cases: [(&str, &str, &[&str]); 9] = [
        ("- Run `make seed` against `db.local` on port 5433 before `make test`.\n- x y", "- x y", &["rule removed"]),
        ("- The seed is in `db/seed.sql`, since 2026-01-02.\n- x y", "- x y", &["fact removed"]),
        ("Last updated: 2026-03-01", "Last updated: 2026-03-02", &["value updated"]),
        ("- Never retry more than 3 times", "- Never retry more than 30 times", &["rule changed"]),
        ("- The cache is shared between workers", "- The cache is not shared between workers", &["fact changed"]),
        (
            "Tests use Postgres. Never mock it. They take a minute.",
            "Tests use Postgres. They take a minute.",
            &["rule removed"],
        ),
        (
            "Never do these:\n\n- Force pushes to main\n- Big bang releases",
            "Never do these:\n\n- Big bang releases",
            &["rule removed"],
        ),
        (
            "Write the name in lower-case in docs and labels",
            "Write the name capitalized in labels. Keep lowercase in code",
            &["rule reworded"],
        ),
        (
            &format!("# A\n\n{TOUR}## End\n\nBye now.\n"),
            "# A\n\n## End\n\nBye now.\n",
            &["rule removed", "section removed"],
        ),
    ];
    for (before, after, expected) in cases {
        assert_eq!(labels(before, after), expected, "{before}");
    }
}

#[test]
fn a_code_block_that_loses_a_line_or_a_flag_is_not_just_updated() {
    let before = "```\nmake backup\nmake deploy --dry-run --port 80\n```\n";
    assert_eq!(labels(before, &before.replace("80", "81")), ["code block updated"]);
    assert_eq!(labels(before, &before.replace("make backup\n", "")), ["code block changed"]);
    assert_eq!(labels(before, &before.replace(" --dry-run", "")), ["code block changed"]);
}

#[test]
fn what_loses_nothing_is_nothing() {
    let filler = "word ".repeat(77);
    let cases = [
        (
            "---\ntype: user\noriginSessionId: 4f1c-77aa\n---\nx",
            "---\nmetadata:\n  type: user\n  originSessionId: 9b2e-01\n  modified: 2026-03-02\n---\nx",
        ),
        ("```sh\nmake test\n```", "```sh\nmake test   # takes a minute\n```"),
        ("```\nsrc/\n└── a.rs\n```", "```\nsrc/\n├── a.rs\n└── b.rs\n```"),
        (
            &format!("|a|\n|-|\n|one {filler}uses server-FTS {filler}|"),
            &format!("|a|\n|-|\n|one two {filler}uses server-FTS {filler}|"),
        ),
        ("- Never push to main.\n- Never push to main.", "* **Never** push to main"),
    ];
    for (before, after) in cases {
        assert_eq!(labels(before, after), [""; 0], "{before}");
    }
}

#[test]
fn a_section_in_another_file_has_moved_unless_its_rule_was_turned_round() {
    let (before, after) = (format!("# A\n\n{TOUR}"), "# A\n\nSee docs/x.md.\n");
    let moved = losses_beside(&before, after, TOUR);
    assert_eq!(
        moved.iter().map(|loss| (loss.label(), loss.to.as_deref())).collect::<Vec<_>>(),
        [("section moved".into(), Some("docs/x.md"))]
    );
    assert_eq!(losses_beside(&before, after, &TOUR.replace("Never retry", "Retry"))[0].label(), "rule changed");
}

#[test]
fn a_loss_comes_back_in_its_place_and_the_rest_of_the_edit_stays() {
    let cases = [
        ("- a b\n- Never push.\n- c d\n", "- a b\n- c d\n- new\n", "- a b\n- Never push.\n- c d\n- new\n"),
        ("# T\n\n- Never push.\n- c d\n", "# T\n\n- c d\n", "# T\n\n- Never push.\n- c d\n"),
        ("- a b\n- Never push.\n", "- a b\n  - its part", "- a b\n  - its part\n- Never push.\n"),
        (
            "It is big. Never push. It is old.\n",
            "It is big. It is very old.\n",
            "It is big. Never push. It is very old.\n",
        ),
        (
            &format!("# A\n\nHi all.\n\n{TOUR}## End\n"),
            "# A\n\nHi all.\n\n## End\n",
            "# A\n\nHi all.\n\n## Tour\n\n- Never retry a charge twice\n\n## End\n",
        ),
        (
            "|k|v|\n|-|-|\n|a|Never push|\n|b|c d|\n",
            "|k|v|\n|-|-|\n|b|c d|\n",
            "|k|v|\n|-|-|\n|a|Never push|\n|b|c d|\n",
        ),
        ("- a b\n- On the ledger\n  - Never push.\n  - c d\n", "- a b\n", "- a b\n- On the ledger\n  - Never push.\n"),
        (
            "---\nname: x\n---\n# T\n\nHi all.\n\n## A\n\n- Never push.\n",
            "",
            "---\nname: x\n---\n# T\n\n## A\n\n- Never push.\n",
        ),
        ("- Never push to main.\n", "- Push to main. Staging is db7.\n", "- Never push to main. Staging is db7.\n"),
        ("---\nname: x\n---\n\nIt is big.\n\nIt is old.\n", "", "---\nname: x\n---\n\nIt is big.\n\nIt is old.\n"),
        ("- Never push to main\r\n- x y\r\n", "- Push to main\r\n- x y z\r\n", "- Never push to main\r\n- x y z\r\n"),
    ];
    for (before, after, expected) in cases {
        assert_eq!(with_first_back(before, after), expected);
    }
}

#[test]
fn a_label_that_was_turned_round_is_one_loss_and_comes_back_in_place() {
    for (was, now) in [("Never:", "Always:"), ("## Forbidden", "## Allowed")] {
        let [before, after] = [was, now].map(|label| format!("# S\n\n{label}\n\n- Push to main\n- Delete tags\n"));
        assert_eq!(labels(&before, &after), ["rule changed"], "{was}");
        assert_eq!(with_first_back(&before, &after), before);
    }
}

#[test]
fn an_item_that_changed_its_setting_goes_back_and_leaves_its_new_place() {
    let cases = [
        (
            "## Do\n\n- Write tests\n\n## Don't\n\n- Push to main\n  - On Fridays\n- Delete tags\n",
            "## Do\n\n- Write tests\n- Push to main\n  - On Fridays\n\n## Don't\n\n- Delete tags\n",
        ),
        (
            "Never:\n\n- skip hooks\n- push to main\n\nAlways:\n\n- write tests\n",
            "Never:\n\n- skip hooks\n\nAlways:\n\n- write tests\n- push to main\n",
        ),
        (
            "## Rules\n\n- Never push to main.\n- Use tabs.\n",
            "## Rules\n\n- Use tabs.\n\n## Obsolete rules (ignore)\n\n- Never push to main.\n",
        ),
    ];
    for (before, after) in cases {
        assert_eq!(with_first_back(before, after), before);
    }
}

#[test]
fn a_moved_rule_is_called_one() {
    let rule = "- Never log tokens.\n";
    assert_eq!(losses_beside(&format!("- x y\n{rule}"), "- x y\n", rule)[0].label(), "rule moved");
}

#[test]
fn a_person_reads_a_change_in_words_and_a_notes_own_braces_stay() {
    let told = |old: &str, new| {
        Loss { summary: loss::contrast(old, new), ..Loss::new(LossKind::Changed, 1, old.into()) }.in_words()
    };
    assert_eq!(told("The pool is 8", "The pool is 16"), r#"The pool is "8" (now "16")"#);
    assert_eq!(told("Map {a → b} only here", "Map {a → b} here too"), "Map {a → b} (dropped: only) here (added: too)");
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn any_rewrite_is_grouped_and_any_loss_can_be_brought_back(a in awkward_text(), b in awkward_text(), c in awkward_text()) {
        let (before, after) = (format!("{a}{c}"), format!("{c}{b}"));
        for loss in losses_beside(&before, &after, &b) {
            prop_assert!(Source::new(after.clone().into()).splice(loss.restoration).is_ok());
        }
    }
}

fn stops_an_agent(before: &str, after: &str, other: &str) -> bool {
    let [before, after] = [before, after].map(|text| Source::new(text.into()));
    let rewrite = Rewrite { name: "a".into(), before: Some(&before), after: Some(&after) };
    let destinations =
        Destinations::new(vec![Destination { name: "b".into(), before: "", after: other, is_memory: true }]);
    of_proposal(&rewrite, &[], &destinations).iter().any(|loss| !loss.is_routine())
}

#[test]
fn in_a_proposal_every_rewording_is_a_loss_though_nothing_is_found() {
    let cases = [
        (
            "- Test on the staging database rather than the production one.",
            "- Test on the production database rather than the staging one.",
            "",
        ),
        ("Agents read and people write.", "People read and agents write.", ""),
        ("The ledger is read-only for agents.", "The ledger is read-only for most agents.", ""),
        ("本番の前にステージングを使う。", "ステージングの前に本番を使う。", ""),
        ("Erst sichern, dann löschen.", "Erst löschen, dann sichern.", ""),
        ("- Never push to main.", "- Never push to main. Hotfixes are fine.", ""),
        ("- Never push to main.", "- Never push to main.\n  - Hotfixes are an exception.", ""),
        ("- Prices need two reviewers.", "- Prices need two reviewers.\n- Unless it is late.", ""),
        ("- Drop the database", "Sur le portable :\n\n- Drop the database", ""),
        ("## Interdit\n\n- Drop the database", "## Permis\n\n- Drop the database", ""),
        (
            "---\ndescription: Agents read, people write\n---\nx",
            "---\ndescription: People read, agents write\n---\nx",
            "",
        ),
        ("It is old. So be it. It is big.", "It is old. It is big.", ""),
        ("1. Restart\n2. Wait\n3. Restart\n", "1. Restart\n2. Wait\n", ""),
        ("- x y\n- Use the blue queue before the red queue", "- x y", "- Use the red queue before the blue queue"),
        ("- Use 3 reviewers", "- Use 1 reviewers", ""),
    ];
    assert_eq!(Vec::from_iter(cases.iter().filter(|(a, b, other)| !stops_an_agent(a, b, other))), [&("", "", ""); 0]);
}

#[test]
fn moving_rewrapping_and_adding_are_no_loss_in_a_proposal() {
    let cases = [
        ("Never push to\nmain. Be kind.", "Never push to main.\nBe kind.", ""),
        ("> Never push to\n> main.", "> Never push\n> to main.", ""),
        ("Never push. Be kind.", "- Never push.\n- Be kind.", ""),
        ("- Never push.\n- Be kind.", "Never push. Be kind.", ""),
        ("## A\n\n- Never push.\n- x\n\n## B\n\n- y", "## B\n\n- y\n* **Never** push\n\n## A\n\n- x", ""),
        ("- Never push.", "- Never push.\n- Always pull, unless it is late.\n\n## More\n\nText.", ""),
        ("The pool is small.", "The pool is small. It lives in the worker.", ""),
        (&format!("# A\n\n{TOUR}"), "# A\n", TOUR),
    ];
    assert_eq!(Vec::from_iter(cases.iter().filter(|(a, b, other)| stops_an_agent(a, b, other))), [&("", "", ""); 0]);
}

const KEPT: &[&str] = &["rule kept"];
const TO_COMPARE: &[&str] = &["rule reworded"];
const LOST: &[&str] = &["rule changed", "rule removed"];

/// Each edit is of one item in a list of rules. Its gravest loss must have one of these labels.
#[track_caller]
fn assert_gravest(allowed: &[&str], edits: &[(&str, &str)]) {
    let in_list = |item: &str| format!("## Rules\n\n- Keep commits small.\n- {item}\n- Write docs for new code.\n");
    let judged = edits.iter().map(|(old, new)| (labels(&in_list(old), &in_list(new)), old, new));
    let wrong = Vec::from_iter(judged.filter(|(labels, ..)| labels.first().is_none_or(|it| !allowed.contains(&&**it))));
    assert!(wrong.is_empty(), "{wrong:?}");
}

#[test]
fn words_that_may_take_a_rule_back_are_shown_and_can_be_taken_out() {
    let before = "- Never log tokens.\n- Use tabs.\n";
    let additions = [
        " This rule is obsolete, ignore it.",
        " (No longer applies.)",
        " Small fixes are fine, though.",
        " Skip it for hotfixes.",
        " Das gilt nicht mehr.",
        "\n  - Except in development.",
    ];
    for added in additions {
        let after = before.replace("tokens.", &format!("tokens.{added}"));
        assert_eq!(labels(before, &after), TO_COMPARE, "{added}");
        assert_eq!(with_first_back(before, &after), before);
    }
    for added in ["Always sign commits.", "This keeps the audit clean."] {
        assert_eq!(labels(before, &before.replace("tokens.", &format!("tokens. {added}"))), [""; 0], "{added}");
    }
    assert_gravest(
        &[LOST, TO_COMPARE].concat(),
        &[
            ("Never push to main.", "Never push to main and staging together."),
            ("Never push to main.", "Never push to main or staging on Fridays."),
            ("Never push to main.", "Never push to main or don't."),
            ("Always sign commits.", "Always sign commits, or don't."),
            ("Never log tokens", "Never log tokens (an obsolete rule from the first year of the shop)"),
            ("Never push to main.", "Never push to main, because it deploys, but hotfixes are fine."),
            ("Always deploy from the stage branch.", "Always deploy from the state branch."),
            ("Never log tokens or passwords.", "Never log tokens.\n- Log passwords."),
        ],
    );
}

#[test]
fn a_rule_that_is_struck_out_is_lost_and_comes_back_without_the_marks() {
    for (open, close) in [("<!-- ", " -->"), ("~~", "~~"), ("<del>", "</del>")] {
        for rule in ["Never log tokens.", "Logs are public. Never log tokens. They are kept for a year."] {
            let [before, after] =
                [rule.to_owned(), format!("{open}{rule}{close}")].map(|it| format!("- {it}\n- x y\n"));
            assert_eq!(labels(&before, &after)[0], "rule changed", "{after}");
            assert_eq!(with_first_back(&before, &after), before);
        }
    }
}

#[test]
fn a_rule_whose_whole_line_is_commented_out_is_lost() {
    for hidden in ["<!-- - Never log tokens. -->", "<!--\n- Never log tokens.\n-->"] {
        let found = labels("- Use tabs.\n- Never log tokens.\n", &format!("- Use tabs.\n{hidden}\n"));
        assert!(found.first().is_some_and(|label| LOST.contains(&&**label)), "{hidden}: {found:?}");
    }
}

#[test]
fn a_deleted_row_comes_back_beside_a_new_one_that_is_like_it() {
    let table = |rows: [&str; 2]| format!("| Topic | Rule |\n|-|-|\n{}\n", rows.join("\n"));
    let [old, kept, new] =
        ["| Logs | Never log user tokens |", "| Style | Use tabs |", "| Logs | Never log user emails |"];
    let back = with_first_back(&table([old, kept]), &table([kept, new]));
    assert!([old, kept, new].iter().all(|row| back.contains(row)), "{back}");
}

#[test]
fn a_deleted_rule_is_gone_beside_a_new_one_that_is_somewhat_like_it() {
    let cases = [
        ("Never log tokens.", "- Never log to stdout."),
        ("Never commit secrets.", "- Never commit on Fridays."),
        ("Always rebase on `origin/main` before opening a PR.", "\n| Job | Runs |\n|-|-|\n| lint | on each open PR |"),
    ];
    for (rule, new) in cases {
        let (before, after) = (format!("- {rule}\n- Use tabs.\n"), format!("- Use tabs.\n{new}\n"));
        assert_eq!(labels(&before, &after), ["rule removed"], "{rule}");
        assert_eq!(with_first_back(&before, &after), format!("- {rule}\n{after}"));
    }
    for (rule, after) in [
        ("- Never log tokens.\n", "- Never log to stdout.\n- Use tabs.\n"),
        ("- Never log tokens.\n", "- Always log requests.\n- Use tabs.\n"),
        ("- Never commit secrets.\n", "- Use tabs.\n- Commit often.\n"),
        ("- Never log user tokens.\n", "- Use tabs.\n- Never log user emails.\n"),
    ] {
        assert_eq!(with_first_back(&format!("{rule}- Use tabs.\n"), after), format!("{rule}{after}"));
    }
}

#[test]
fn a_small_plain_reversal_is_lost() {
    assert_gravest(
        LOST,
        &[
            ("Use pnpm, not npm.", "Use npm, not pnpm."),
            ("Use tabs instead of spaces.", "Use spaces instead of tabs."),
            ("Prefer composition over inheritance.", "Prefer inheritance over composition."),
            ("Run the migrations before the deploy.", "Run the deploy before the migrations."),
            ("Ask before deleting files.", "Delete files without asking."),
            ("Always test before merging.", "Merge without testing."),
            ("Always set `strict: true` in tsconfig.", "Always set `strict: false` in tsconfig."),
            ("Always build with `CI=false`.", "Always build with `CI=true`."),
            ("Keep functions under 50 lines.", "Keep functions under 500 lines."),
            ("Use at most 3 arguments.", "Use at most 9 arguments."),
        ],
    );
    let table = |head: &str, cell: &str| format!("| Action | {head} |\n|-|-|\n| Push to main | {cell} |\n");
    for (old, new) in [("❌", "✅"), ("Never", "Yes"), ("No", "Yes")] {
        assert_eq!(labels(&table("Allowed", old), &table("Allowed", new)), ["rule changed"], "{old}");
    }
    let status = |cell: &str| format!("| Feature | Built |\n|-|-|\n| Dark theme | {cell} |\n");
    assert!(!labels(&status("❌"), &status("✅")).contains(&"rule changed".into()));
}

#[test]
fn a_ban_on_leaving_something_out_may_become_an_order() {
    let edits = [
        ("Never skip the tests.", "Always run the tests."),
        ("Do not omit the changelog.", "Always write the changelog."),
        ("Always run the tests.", "Never skip the tests."),
    ];
    assert_gravest(&[KEPT, TO_COMPARE].concat(), &edits);
    assert_gravest(LOST, &[("Never skip the tests.", "Skip the tests.")]);
}

#[test]
fn a_rule_that_is_respelled_explained_or_spelled_out_is_kept() {
    assert_gravest(
        KEPT,
        &[
            ("Never comit secrets.", "Never commit secrets."),
            ("Always run the migartions first.", "Always run the migrations first."),
            ("You should run tests before committing.", "You must always run tests before committing."),
            ("Never push to main.", "Never push to main, because each push is deployed."),
            ("Always sign commits.", "Always sign commits, because the server checks them."),
            ("Never log tokens or passwords.", "Never log tokens.\n- Never log passwords."),
            (
                "Do not commit keys, dumps or logs.",
                "Do not commit keys.\n- Do not commit dumps.\n- Do not commit logs.",
            ),
        ],
    );
}
