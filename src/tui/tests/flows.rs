//! What keys do to the screen and to the files.

use std::sync::Arc;

use super::*;
use crate::tui::{command::Command, jobs::Lane};

#[test]
fn find_see_why_edit_and_undo() {
    let mut rig = Rig::new(|store| put(store, "pool.md", "The pool size is 8\r\nSecond line\n"));
    rig.keys("/pool siz")
        .shows("best passage")
        .keys("<enter>e<end>0<ctrl-s>")
        .shows("Saved pool.md")
        .shows("size is 80");
    assert_eq!(rig.read("pool.md"), "The pool size is 80\r\nSecond line\n");
    rig.keys("y<esc>").shows("Why ").keys("8").shows("+ The pool size is 80").keys("u");
    assert_eq!(rig.read("pool.md"), "The pool size is 8\r\nSecond line\n");
    assert_eq!(rig.console.host.copied, ["The pool size is 80\r\nSecond line\n"]);
}

#[test]
fn an_edit_in_place_that_races_an_outside_change_loses_neither() {
    let mut rig = Rig::new(|store| put(store, "a.md", "one\ntwo\n"));
    rig.keys("2jemine ");
    fs::write(rig.file("a.md"), "one\ntwo\nthree\n").unwrap();
    rig.notice_disk().keys("<ctrl-s>").shows("merged");
    assert_eq!(rig.read("a.md"), "mine one\ntwo\nthree\n");
    rig.keys("eagain ");
    fs::write(rig.file("a.md"), "theirs\n").unwrap();
    rig.keys("<ctrl-s>").shows("Your version is in a-my-edit.md");
    assert_eq!([rig.read("a.md"), rig.read("a-my-edit.md")], ["theirs\n", "again mine one\ntwo\nthree\n"]);
}

#[test]
fn a_proposal_is_applied_by_hunk_and_refreshed_when_stale() {
    let mut rig = Rig::new(|store| {
        put(store, "a.md", "b\nc\n");
        crate::ops::inbox::propose(
            store,
            r#"{"title": "Both ends", "changes": [{"path": "a.md", "content": "a\nb\nc\nd\n"}]}"#,
        )
        .unwrap();
    });
    rig.keys("<enter> a").shows("the rest still waits");
    assert_eq!(rig.read("a.md"), "b\nc\nd\n");
    fs::write(rig.file("a.md"), "b\nc\nd\ne\n").unwrap();
    rig.notice_disk().keys("a").shows("Press r to refresh").keys("reA<ctrl-s>a");
    assert_eq!(rig.read("a.md"), "Aa\nb\nc\nd\ne\n");
}

#[test]
fn an_outside_change_is_kept_by_hunk() {
    let mut rig = Rig::new(|store| put(store, "a.md", "rule\nmiddle\n"));
    fs::write(rig.file("a.md"), "middle\nuseful\n").unwrap();
    rig.notice_disk().keys("4<enter>j q").shows("drop the hunks").keys("na").shows("Nothing is waiting");
    assert_eq!(rig.read("a.md"), "rule\nmiddle\nuseful\n");
}

#[test]
fn links_are_followed_by_key_and_mouse_and_esc_leads_back() {
    let mut rig = Rig::demo();
    rig.click("Notes").click("  overview").keys("fworkers<enter>").shows("The pool size is 12");
    rig.keys("<esc>").shows("small tea importer").click("→ payment-rules").shows("Refunds over");
    rig.keys("m<ctrl-u>rules.md<enter>").shows("Moved to rules.md");
    assert!(rig.read("projects/demo-shop/overview.md").contains("[[rules]]"));
}

#[test]
fn code_is_highlighted() {
    let mut rig = Rig::new(|store| put(store, "a.md", "```rust\nlet x = \"text\";\n```\n"));
    rig.keys("2j");
    let (buffer, theme) = (rig.console.terminal.backend().buffer(), rig.console.shell.context.theme());
    let coloured = buffer.content.iter().filter(|cell| Some(cell.fg) == theme.string.fg).map(|cell| cell.symbol());
    assert_eq!(coloured.collect::<String>(), "\"text\"");
}

#[test]
fn an_empty_home_offers_the_demo() {
    let mut rig = Rig::new(|_| {});
    rig.shows("Add a demo")
        .keys("d")
        .shows("Tighten the payment rules")
        .keys(":remove the demo<enter>")
        .shows("Welcome");
}

#[test]
fn apply_stays_disabled_until_each_finding_is_settled() {
    let rules = "projects/demo-shop/payment-rules.md";
    let mut rig = Rig::demo();
    rig.keys("4jjja").shows("The gate blocks this with 1 finding").keys("ll").shows("hunk 2 of 3");
    rig.keys(" ").shows("2 facts reworded").keys(" ").shows("1 to settle").keys("o").shows("Approved").keys("a");
    assert!(rig.read(rules).contains("- Retry a charge"));
    rig.keys("u").shows("Tighten the payment rules");
    assert!(rig.read(rules).contains("- Never retry a charge"));
}

#[test]
fn a_wash_and_its_choices_run_from_today() {
    let facts = "- one\n- one\n- Prices are stored as integer cents\n- We store prices in cents as integers\n";
    let mut rig = Rig::new(|store| put(store, "a.md", facts));
    rig.keys("w").keys("<down><enter>").shows("Tidy a.md").keys("a").shows("Second").keys("r").keys("<enter>ta");
    assert_eq!(rig.read("a.md"), "- one\n- We store prices in cents as integers\n");
}

#[test]
fn one_key_walks_through_a_repair_and_a_contradiction_to_nothing_left() {
    let mut rig = Rig::new(|store| {
        let note = |name: &str, body: &str| {
            put(store, &format!("{name}.md"), &format!("---\nname: {name}\ndescription: About {name}\n---\n{body}\n"))
        };
        note("workers", "- The worker pool size is 12.\n\nSee [[capacty]].");
        note("capacity", "- The worker pool size is 16.\n\nSee [[workers]].");
    });
    rig.shows("Dead links")
        .keys(".")
        .shows("likely means capacity.md")
        .keys("<enter>")
        .shows("pool size is 12")
        .keys("<esc>a");
    rig.shows("+ See [[capacity]]").keys("a").keys(".").shows("These facts disagree").keys("m");
    assert!(rig.read("workers.md").ends_with("See [[capacity]].\n"));
    assert!(!rig.read("workers.md").contains("12"));
    assert!(rig.read("capacity.md").contains("16"));
    rig.keys(".")
        .shows("Git history")
        .keys(".")
        .shows("Nothing left but 1 item")
        .keys("z")
        .keys("n")
        .shows("Nothing left.")
        .shows("1 snoozed");
}

#[test]
fn five_hundred_findings_are_a_short_list_and_the_map_finds_a_note() {
    let mut rig = Rig::new(|store| {
        for number in 0..500 {
            let links = format!("[[n{}]] [[missing]]\n", (number + 5) % 500);
            put(store, &format!("projects/p{}/n{number}.md", number % 5), &links);
        }
    });
    assert!((1..=4).contains(&rig.console.shell.context.agenda.items.len()));
    rig.keys("7").shows("500 unreached").keys("/n77.md<enter>").shows("╭ projects/p2/n77.md").shows("n82");
    rig.keys("<enter>").shows("projects/p2/n77.md").keys("<esc>").shows("500 unreached");
}

#[test]
fn a_note_moves_to_another_root() {
    let mut rig = Rig::new(|store| {
        put(store, "a.md", "x\n");
        fs::create_dir_all(store.paths.home.join(".claude")).unwrap();
    });
    rig.keys("2jm<ctrl-u>claude:rules/x.md<enter>").shows("Moved to rules/x.md");
    assert!(!rig.file("a.md").exists());
    assert!(rig.setup.paths.home.join(".claude/rules/x.md").exists());
    assert!(!rig.file("claude:rules").exists());
}

#[test]
fn a_job_that_panics_is_a_message_and_the_console_goes_on() {
    let mut rig = Rig::new(|store| put(store, "a.md", "still here\n"));
    rig.console.shell.execute(Command::read(Lane::Detail, |_| panic!("on purpose")));
    rig.send(Event::Resumed).shows("has a bug");
    rig.keys("2j").shows("still here");
}

#[test]
fn a_write_that_touches_no_note_reads_no_note_again() {
    let mut rig = Rig::demo();
    let before = rig.console.shell.context.snapshot.clone();
    rig.keys("z").shows("1 snoozed");
    assert!(Arc::ptr_eq(&before.proposals, &rig.console.shell.context.snapshot.proposals));
    rig.keys("4jjjx").shows("Rejected");
    let after = rig.console.shell.context.snapshot.clone();
    assert_eq!(after.proposals.len(), before.proposals.len() - 1);
    assert!(Arc::ptr_eq(&before.catalog, &after.catalog));
}

#[test]
fn a_small_write_during_a_reload_does_not_bring_old_notes_back() {
    let mut rig = Rig::demo();
    fs::write(rig.file("arrived.md"), "x\n").unwrap();
    rig.sender.send(Event::Watcher(Notification::Changed(DiskChange::now(Touches::Notes)))).unwrap();
    rig.keys("z").shows("Snoozed").keys("2/arrived").shows("Find: 1 note");
}

#[test]
fn a_finding_shows_its_line_and_repair_and_can_be_dismissed_and_restored() {
    let mut rig = Rig::new(|store| {
        let text = "Before it.\nSee [[cache-rulez]] first.\nAfter it.\n";
        put(store, "a.md", text);
        put(store, "cache-rules.md", "[[a]]\n");
    });
    rig.keys("6").shows("Dead links").keys("<enter>").shows("Before it.").shows("See [[cache-rules]] first.");
    rig.keys("x").shows("Dismissed");
    assert!(!rig.screen().contains("Dead links"), "{}", rig.screen());
    rig.keys("u").shows("Dead links");
}

#[test]
fn a_finding_is_handed_to_an_agent_or_its_line_is_deleted() {
    let mut rig = Rig::new(|store| {
        put(store, "a.md", "- Before it.\n- The cache is in [[cache-rulez]].\n- After it.\n");
        put(store, "cache-rules.md", "[[a]]\n");
    });
    rig.keys("6").shows("checks passed").keys("<enter>").shows("d delete line");
    rig.keys(" ").shows("✓ [[cache-rulez]]").keys("c").shows("Copied a brief of 1 finding");
    assert!(rig.console.host.copied[0].contains("2 | - The cache is in [[cache-rulez]]."));
    rig.keys("d").shows("Delete 1 line of a.md").keys("a");
    assert_eq!(rig.read("a.md"), "- Before it.\n- After it.\n");
}

fn shelf() -> Rig {
    Rig::new(|store| {
        let long = format!("# Long\n\nA walrus.\n\n{}The last **walrus** sleeps.\n", "Filler.\n\n".repeat(60));
        put(store, "a.md", "---\nname: Apples\nmetadata:\n  type: feedback\n---\nSee [[long]].\n");
        put(store, "long.md", &long);
        put(store, "v.md", "We pin v4.8.1.\n");
    })
}

#[test]
fn a_result_is_previewed_at_its_passage_and_opens_with_its_matches_marked() {
    let mut rig = shelf();
    rig.keys("/walrus sleeps").shows("The last walrus sleeps.").shows("best passage");
    rig.keys("<ctrl-x>").shows("once in the body; it is in 1 note");
    rig.keys("<esc><enter>").shows("match 2 of 2");
    rig.keys("n").shows("match 1 of 2").shows("A walrus.");
    rig.keys("/filler<enter>N").shows("match 60 of 60");
}

#[test]
fn a_digit_on_an_empty_recall_switches_tab_unless_a_search_was_asked_for() {
    let mut rig = shelf();
    rig.keys("32").shows("3 notes").shows("tokens");
    rig.keys("3/4.8.1").shows("We pin");
}

#[test]
fn notes_are_sorted_by_a_column_and_keys_work_in_russian() {
    let mut rig = shelf();
    assert!(!rig.keys("2").shows("Apples  feedback").screen().contains("metadata"));
    let screen = rig.keys("ыtok<enter>").shows("by tokens").screen();
    assert!(screen.find("  long ") < screen.find("  a "), "{screen}");
    rig.keys("о").shows("We pin");
}

#[test]
fn a_note_that_nothing_leads_to_is_listed_or_archived_from_the_map() {
    let index = "- [A](a.md)\n";
    let mut rig = Rig::new(|store| {
        for (path, text) in
            [("MEMORY.md", index), ("a.md", "See [[b]].\n"), ("b.md", "B.\n"), ("c.md", "C.\n"), ("d.md", "D.\n")]
        {
            put(store, path, text);
        }
    });
    rig.keys("7").shows("└─index─ a.md").shows("   └─link─ b.md").shows("2 unreached");
    rig.keys("<down><down>").keys("x").shows("Select a note that nothing leads to");
    rig.keys("n").keys("i").shows("Listed c.md in MEMORY.md").shows("└─index─ c.md").shows("1 unreached");
    rig.keys("x").shows("Archived d.md");
    assert!(!rig.file("d.md").exists());
    rig.keys("u").keys("u").shows("2 unreached");
    assert_eq!([rig.read("MEMORY.md"), rig.read("d.md")], [index, "D.\n"]);
    rig.keys("a").shows("Cursor in").keys("/b.md<enter>").shows("─link→ b.md").keys("<enter>").shows("B.");
}

#[test]
fn listing_the_first_note_starts_an_index() {
    let mut rig = shelf();
    rig.keys("7").keys("n").keys("i").shows("Listed a.md in MEMORY.md").shows("1 unreached");
    assert!(rig.read("MEMORY.md").contains("(a.md)"));
    rig.keys("u").shows("3 unreached");
    assert!(!rig.file("MEMORY.md").exists());
}

#[test]
fn conversations_are_searched_in_recall_and_counted_in_notes() {
    let mut rig = Rig::new(|store| {
        put(store, "lessons/a.md", "Apples.\n");
        let (note, at) = (store.trunk().dir.join("lessons/a.md"), "2026-03-20T10:00:00Z");
        let call = serde_json::json!([{ "type": "tool_use", "name": "Read", "input": { "file_path": note } }]);
        let line =
            |kind, content| serde_json::json!({ "type": kind, "timestamp": at, "message": { "content": content } });
        let lines = format!("{}\n{}\n", line("user", "open it as a draft".into()), line("assistant", call));
        write(store.paths.home.join(".claude/projects/shop/talk.jsonl"), &lines);
    });
    rig.keys("2").shows("Used 1× in 1 of 1 conversation");
    rig.keys("5i").shows("has gone unused");
    rig.keys("3<ctrl-t>drafts").shows("open it as a draft").shows("claude --resume talk");
    rig.keys("<ctrl-t>").shows("Nothing matches");
}

#[test]
fn tab_completes_notes_and_files_and_lists_the_candidates() {
    let mut rig = Rig::new(|store| {
        ["a.md", "lessons/cache.md", "legal/terms.md"].iter().for_each(|path| put(store, path, "Text.\n"));
        ["in/größe.knit", "in/grün.knit", "in/.hidden"].iter().for_each(|path| write(store.paths.home.join(path), ""));
    });
    rig.keys("2/a.md<enter>m<ctrl-u>l<tab>").shows("› le ").shows("legal/").shows("lessons/");
    rig.keys("<tab><tab>").shows("› lessons/ ").keys("b.md<enter>");
    assert_eq!(rig.read("lessons/b.md"), "Text.\n");
    rig.keys("1pknit1-file-x<enter>~<tab>i<tab><tab>").shows("› ~/in/gr ").shows("größe.knit");
    assert!(!rig.screen().contains(".hidden"));
    rig.keys("ü<tab>").shows("› ~/in/grün.knit").keys("x<tab>").shows("Nothing begins like that.");
}
