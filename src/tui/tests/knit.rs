//! Settling a teammate's facts, and choosing what to share.

use super::*;

const LIMITS: &str = "projects/demo-shop/limits.md";

#[test]
fn the_conflicts_that_are_left_are_answered_at_once_and_an_earlier_answer_stands() {
    let mut rig = Rig::demo();
    let before = rig.read(LIMITS);
    rig.keys("4jlm").keys("A").shows("All that is left: keep theirs").shows("1 conflict").keys("<enter>");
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
