//! Slimming move by move, and acting on several marked notes.

use super::*;

fn with_long_instructions() -> Rig {
    Rig::starting_in("code/shop", |store| {
        let tour = |name: &str| {
            let lines =
                (0..14).map(|line| format!("- The {name} stage number {line} hands its parcel to the next one.\n"));
            format!("## The {name} stages\n\n{}\n", lines.collect::<String>())
        };
        let text = format!("# Shop\n\n## About\n\nTea.\n\n{}{}", tour("order"), tour("refund"));
        fs::write(store.paths.cwd.join("CLAUDE.md"), text).unwrap();
    })
}

#[test]
fn the_load_follows_the_moves_that_are_ticked() {
    let mut rig = with_long_instructions();
    rig.keys("5")
        .keys("w")
        .shows("Tidy")
        .keys("<enter>")
        .shows("2 of 2 moves")
        .shows("Claude Code loads 450 → 67 tokens");
    rig.shows("CLAUDE.md as it will read").shows("Tea.");
    assert!(!rig.screen().contains("stage number 3"));
    rig.keys("n").keys("w").shows("refund stage number 3").keys("w").keys(" ").shows("1 of 2 moves");
    rig.shows("Claude Code loads 450 → 260 tokens").shows("as it will read").shows("refund stage number 3");
    rig.keys("a").shows("Applied");
    let text = fs::read_to_string(rig.setup.paths.cwd.join("CLAUDE.md")).unwrap();
    assert!(text.contains("refund stage number 3"));
    assert!(!text.contains("order stage number 3"));
}

#[test]
fn a_doubtful_move_is_taken_with_its_doubts_kept_loaded() {
    let mut rig = with_long_instructions();
    let file = rig.setup.paths.cwd.join("CLAUDE.md");
    fs::write(&file, fs::read_to_string(&file).unwrap().trim_end().to_owned() + "\n- All prices are in cents.\n")
        .unwrap();
    rig.notice_disk().keys("5").keys("w").keys("<enter>").shows("1 of 2 moves").keys("n");
    rig.shows("1 doubtful sentence · would no longer load").keys("d").shows("2 of 2 moves").shows("kept loaded");
    rig.keys("a").shows("Applied");
    let text = fs::read_to_string(&file).unwrap();
    assert!(text.contains("All prices are in cents.") && !text.contains("stage number 3"), "{text}");
}

#[test]
fn context_folds_a_listing_into_one_row() {
    let mut rig = Rig::starting_in("code/shop", |store| {
        for name in ["brew", "pour"] {
            let skill = format!("---\nname: {name}\ndescription: How to {name} tea\n---\nSlowly.\n");
            write(store.paths.home.join(format!(".claude/skills/{name}/SKILL.md")), &skill);
        }
    });
    rig.keys("5").shows("Skills (2)");
    let folded = rig.screen();
    assert!(!folded.contains("How to pour tea"), "{folded}");
    rig.keys("<enter>").keys("<down><down>").shows("How to pour tea");
    assert_eq!(rig.keys("g").keys("<enter>").screen(), folded);
}

#[test]
fn a_section_is_extracted_from_the_context_tab() {
    let mut rig = with_long_instructions();
    rig.keys("5")
        .keys("<down><down><down>")
        .keys("x")
        .shows("A rule for some files")
        .keys("<down><enter>")
        .keys("notes/a<enter>");
    rig.shows("to notes/a.md").keys("a");
    assert!(fs::read_to_string(rig.setup.paths.cwd.join("notes/a.md")).unwrap().contains("stage number 3"));
}

#[test]
fn marked_notes_are_tagged_moved_merged_and_archived_together() {
    let mut rig = Rig::new(|store| {
        for name in ["a", "b", "c"] {
            put(store, &format!("{name}.md"), &format!("- Fact {name}\n"));
        }
    });
    rig.keys("2").keys("  ").shows("2 notes marked").keys("t").keys("db<enter>").shows("Labelled 2 notes");
    assert!(rig.read("b.md").contains("tags: [db]"));
    assert!(!rig.read("c.md").contains("tags"));
    rig.keys("g").keys(" ").shows("3 notes marked").keys("m").keys("old<enter>").shows("Moved 3 notes");
    rig.keys("  ").keys("J").keys("<enter>").shows("Merged old/b.md into old/a.md");
    assert!(rig.read("old/a.md").contains("- Fact a\n- Fact b"));
    rig.keys("  ").keys("x").shows("Archived 2 notes").keys("u");
    assert_eq!(rig.read("old/c.md"), "- Fact c\n");
}

#[test]
fn in_a_project_plus_offers_a_rule_as_a_rule_and_a_fact_as_its_note() {
    const RULES: &str = "# Shop\n\n## Rules\n\n- Always squash commits.\n";
    let mut rig = Rig::starting_in("code/shop", |store| {
        write(store.paths.cwd.join("CLAUDE.md"), RULES);
        write(super::projects::memory_of(&store.paths.home, "code/shop").join("port.md"), "Port 5432.\n");
    });
    let file = rig.setup.paths.cwd.join("CLAUDE.md");
    rig.keys("+Never run the okapi migration<enter><esc>").shows("Never run the okapi migration");
    rig.keys(" on a Friday.<enter>").shows("A rule for shop");
    rig.keys("<enter>").shows("Added to CLAUDE.md:6");
    assert_eq!(fs::read_to_string(&file).unwrap(), format!("{RULES}- Never run the okapi migration on a Friday.\n"));
    rig.keys("u+Never squash commits.<enter><enter>").shows("says the opposite").keys("n");
    assert_eq!(fs::read_to_string(&file).unwrap(), RULES);
    rig.keys("+The pool has 8 workers<enter><enter>").shows("Remembered in projects/shop/");
}
