//! Finding and reading notes.

use super::*;

fn shelf() -> Rig {
    Rig::new(|store| {
        let long = format!("# Long\n\nA walrus.\n\n{}The last **walrus** sleeps.\n", "Filler.\n\n".repeat(60));
        let notes = [
            ("a.md", "---\nname: Apples\nmetadata:\n  type: feedback\n---\nSee [[long]].\n"),
            ("long.md", &long),
            ("v.md", "We pin v4.8.1.\n"),
        ];
        for (path, text) in notes {
            put(store, path, text);
        }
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
fn a_link_is_followed_on_the_map() {
    shelf().keys("6").shows("╭ a.md").keys("f").shows("╭ long.md");
}
