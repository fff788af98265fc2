//! Review by conversation, bringing a loss back, a note's versions, and a teammate's facts and shares.

use serde_json::json;

use super::*;
use crate::ops::restructure::extract::{Heading, Target, extract};

const RULES: &str = "# Shop\n\n- Never retry a charge twice.\n- Keep names short.\n\n## Tests\n\n- The suite has 196 tests.\n\n\
    ## Layout\n\nThe web app calls the API, which queues each charge.\n";
const RULE: &str = "- Never retry a charge twice.\n";

impl Rig {
    /// One conversation has dropped a rule, and a later one has updated a number.
    pub(super) fn after_a_night() -> Self {
        Self::new(|store| {
            put(store, "rules.md", RULES);
            store.snapshot().unwrap();
            put(store, "rules.md", &RULES.replace(RULE, "").replace("196", "202"));
            let file = store.trunk().dir.join("rules.md");
            record_edit(store, ("one", "slim the rules"), &file, [RULE, ""], 3);
            record_edit(store, ("two", "add refunds"), &file, ["196", "202"], 2);
        })
    }
}

/// Writes the transcript of a conversation of Claude Code's, which made one edit some hours ago.
pub fn record_edit(
    store: &Store,
    (id, prompt): (&str, &str),
    file: &std::path::Path,
    [old, new]: [&str; 2],
    hours: i64,
) {
    let input = json!({ "file_path": file, "old_string": old, "new_string": new });
    let at = store.clock.now() - jiff::SignedDuration::from_hours(hours);
    let contents = [
        json!(prompt),
        json!([{ "type": "tool_use", "id": "t", "name": "Edit", "input": input }]),
        json!([{ "type": "tool_result", "tool_use_id": "t" }]),
    ];
    let lines = contents
        .map(|content| json!({ "type": "user", "timestamp": at, "message": { "content": content } }).to_string());
    write(store.paths.home.join(format!(".claude/projects/x/{id}.jsonl")), &lines.join("\n"));
}

#[test]
fn one_screen_names_the_lost_rule_and_its_conversation_and_two_keys_bring_it_back() {
    let mut rig = Rig::after_a_night();
    rig.resize(80, 24)
        .keys("4")
        .shows("slim the rules")
        .shows("Never retry a charge twice")
        .shows("claude --resume one");
    rig.keys("b").shows("Brought back").shows("Nothing is waiting");
    assert_eq!(rig.read("rules.md"), RULES.replace("196", "202"));
}

#[test]
fn a_conversation_is_kept_or_reverted_from_the_whole_diff() {
    let mut rig = Rig::after_a_night();
    rig.keys("4<enter>C").shows("claude --resume one").keys("C").shows("claude --resume two").keys("x");
    assert_eq!(rig.read("rules.md"), RULES.replace(RULE, ""));
    rig.keys("u");
    assert_eq!(rig.read("rules.md"), RULES.replace(RULE, "").replace("196", "202"));
    rig.keys("C").shows("slim the rules").keys("a").shows("1 update");
    rig.keys("<enter>j<enter>").shows("Claude Code, 2 h ago").keys("x");
    assert_eq!(rig.read("rules.md"), RULES.replace(RULE, ""));
}

#[test]
fn the_diff_has_two_columns_when_wide_and_can_take_the_whole_screen() {
    let mut rig = Rig::after_a_night();
    let is_beside =
        |screen: String| screen.lines().any(|line| line.contains("196") && line.contains("202") && !line.contains('→'));
    assert!(is_beside(rig.keys("4<enter>").screen()));
    assert!(!is_beside(rig.resize(80, 24).screen()));
    assert!(!rig.keys("f").screen().contains("rule removed"));
    rig.keys("<esc>").shows("rule removed").keys("<esc>").shows("Waiting");
}

#[test]
fn a_notes_versions_are_listed_blamed_and_restored_and_history_is_filtered() {
    let mut rig = Rig::after_a_night();
    rig.keys("4B").shows("Who wrote rules.md").shows("add refunds").keys("<esc>");
    rig.keys("H").shows("Versions of rules.md").keys("<down><enter>").shows("+ - Never retry").keys("y");
    assert_eq!(rig.read("rules.md"), RULES);
    rig.keys("8").shows("rules.md was edited").keys("/restore<enter>").shows("Restore version");
    assert!(!rig.screen().contains("was edited"));
    rig.keys("<esc>").shows("rules.md was edited");
}

const REFUSED: &str = "not the row that you chose";

/// Another program has taken a rule out of each of three notes.
fn with_three_losses() -> Rig {
    Rig::new(|store| {
        let rest = |name: &str| format!("# {name}\n\n- Keep {name} short.\n");
        let notes = [("a", RULE), ("b", "- Never push to main.\n"), ("c", "- Never log a token.\n")];
        notes.iter().for_each(|(name, rule)| put(store, &format!("{name}.md"), &(rest(name) + rule)));
        store.snapshot().unwrap();
        notes.iter().for_each(|(name, _)| put(store, &format!("{name}.md"), &rest(name)));
    })
}

fn waiting(rig: &Rig) -> usize {
    rig.console.shell.context.snapshot.changes.changes.len()
}

#[test]
fn after_a_key_closes_its_row_the_next_row_takes_no_decision_until_it_is_chosen() {
    for closing in ["b", "a", "<enter>x", "<enter>b"] {
        for next in ["a", "b", "aa", "ja", "<enter>a", "<enter>x"] {
            let mut rig = with_three_losses();
            rig.keys(&format!(".{closing}{next}")).shows(REFUSED);
            assert_eq!(waiting(&rig), 2, "{closing}{next}");
        }
    }
    let mut rig = with_three_losses();
    rig.keys(".<enter>").keys("b").keys("a").keys("a").shows(REFUSED);
    assert_eq!(waiting(&rig), 2);
    assert_eq!(waiting(rig.keys("<enter>a")), 1);
    // Accepting always closes its row, so the next one is expected, and takes a key once it has been drawn.
    assert_eq!(waiting(rig.keys("b")), 0);
    assert_eq!(waiting(rig.keys("ua").shows(REFUSED)), 1);
}

#[test]
fn an_effect_is_shown_in_words_and_holds_the_proposal_until_it_is_approved() {
    let mut rig = with_global_rules(&format!("# Shop\n\n## Payments\n\n{RULE}"));
    let store = rig.console.shell.context.store();
    let (note, heading) = (store.root("claude").unwrap().note("CLAUDE.md"), Heading::Named("Payments".into()));
    extract(store, &note, &heading, &Target::File("pay.md".into())).unwrap();
    let rig_home = rig.setup.paths.home.clone();
    let global = || fs::read_to_string(rig_home.join(".claude/CLAUDE.md")).unwrap();
    rig.notice_disk().keys("4").shows("Claude Code would stop getting 1 rule").keys("<enter>a").shows("Approve that");
    assert!(global().contains(RULE));
    rig.keys("o").shows("Approved: unloaded").keys("a").shows("Applied");
    assert!(!global().contains(RULE));
}

#[test]
fn a_direct_write_asks_about_its_effects() {
    let mut rig = with_global_rules("@rules.md\n");
    let file = rig.setup.paths.home.join(".claude/CLAUDE.md");
    rig.keys("2").keys("x").shows("would stop getting 1 rule");
    assert!(file.exists());
    rig.keys("y").shows("Done");
    assert!(!file.exists());
}

fn with_global_rules(text: &str) -> Rig {
    Rig::new(|store| {
        write(store.paths.home.join(".claude/CLAUDE.md"), text);
        write(store.paths.home.join(".claude/rules.md"), RULE);
    })
}

const LIMITS: &str = "projects/demo-shop/limits.md";

#[test]
fn the_conflicts_that_are_left_are_answered_at_once_and_an_earlier_answer_stands() {
    let mut rig = Rig::demo();
    let before = rig.read(LIMITS);
    rig.keys("4jjjjlm").keys("A").shows("All that is left: keep theirs").shows("1 conflict").keys("<enter>");
    assert_eq!(rig.read(LIMITS), before);
    rig.keys("a");
    assert_eq!(rig.read(LIMITS), before.replace("5 MB", "8 MB") + "- Gift cards expire after 2 years.\n");
    rig.keys("u");
    assert_eq!(rig.read(LIMITS), before);
}

#[test]
fn a_fact_is_found_and_unticked_and_the_tree_is_shown_again_before_anything_leaves() {
    let mut rig = Rig::new(|store| {
        put(store, "projects/shop/limits.md", "# Limits\n\n- A basket holds 40 items.\n- Photos are capped at 5 MB.\n");
        put(store, "projects/shop/queue.md", "# Queue\n\n- A failed job is tried three times.\n");
    });
    rig.keys("1s").shows("Share which project?").keys("<enter>").shows("3 of 3 ticked");
    rig.keys("/photos<enter>").shows("[x] Photos are capped");
    assert!(!rig.screen().contains("queue.md"));
    rig.keys("j ").shows("[ ] Photos are capped").shows("2 of 3 ticked");
    rig.keys("y").shows("This is what would go now").shows("2 of 3 ticked").keys("<esc>");
    rig.keys(":revoke<enter>").shows("Nothing is shared.");
}
