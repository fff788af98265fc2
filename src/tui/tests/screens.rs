//! Every screen and dialog: a snapshot at two sizes, and no panic at any.

use super::*;
use crate::tui::{check_theme, shell::actions, tabs, theme};

const SCREENS: &[(&str, &str)] = &[
    ("today", ""),
    ("notes-folder", "2j"),
    ("notes", "2/overview<enter>"),
    ("find", "2/re"),
    ("editor", "2/workers<enter>e"),
    ("discard", "2/workers<enter>ex<esc>"),
    ("links", "2/checklist<enter>f"),
    ("move", "2/workers<enter>m"),
    ("recall", "/stale cache unicorn deplo"),
    ("why-not", "/stale cache<esc>wchecklist<enter>"),
    ("review-proposal", "4jjj"),
    ("review-change", "4<enter>"),
    ("review-conflict", "4jjjjl"),
    ("wash", "w"),
    ("doctor", "6"),
    ("map", "7"),
    ("map-around", "7/payment<enter>"),
    ("history", "8"),
    ("system", "9j"),
    ("learn", "0"),
    ("help", "4?"),
    ("palette", ":und"),
];

/// These start in one of several projects.
const PROJECT_SCREENS: &[(&str, &str)] = &[
    ("today-project", ""),
    ("projects", "P"),
    ("context", "5l"),
    ("context-text", "5lhjj<enter>"),
    ("context-rules", "5b"),
];

#[test]
fn every_screen_at_every_size() {
    let screens = SCREENS.iter().map(|(name, keys)| (*name, Rig::demo(), *keys));
    let of_projects = PROJECT_SCREENS.iter().map(|(name, keys)| (*name, Rig::in_project(), *keys));
    let others = [
        ("first-run", Rig::new(|_| {}), ""),
        ("review-conversations", Rig::after_a_night(), "4C"),
        ("review-card", Rig::after_a_week(), "4"),
        ("review-unfolded", Rig::after_a_week(), "4Gkk<enter>jj"),
        ("review-keep-all", Rig::after_a_week(), "4A"),
    ];
    for (name, mut rig, keys) in screens.chain(of_projects).chain(others) {
        rig.keys(keys);
        let both = rig.screen() + "\n" + &rig.resize(80, 24).screen();
        insta::with_settings!({ snapshot_path => "../../../snapshots", prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(name, both);
        });
        for (width, height) in
            [1, 2, 3, 5, 9, 20, 69, 100].into_iter().flat_map(|width| [1, 2, 3, 4, 6, 13].map(|height| (width, height)))
        {
            rig.resize(width, height).keys("<down>");
        }
    }
}

#[test]
fn every_built_in_theme_loads_and_ascii_means_ascii() {
    let mut rig = Rig::demo();
    for name in theme::names(&rig.setup.paths) {
        check_theme(&rig.setup.paths, &name).unwrap();
    }
    write(rig.setup.paths.config.join("themes/mine.toml"), "accent = \"bold #010203\"");
    fs::write(rig.setup.paths.config_file(), "ascii = true").unwrap();
    rig.keys(":theme<enter>mine<enter>");
    assert_eq!(rig.console.shell.context.theme().accent.fg, Some(ratatui::style::Color::Rgb(1, 2, 3)));
    for keys in ["1", "2/overview<enter>", "3cache<esc>", "4", "6", "7", "8", "5", "?"] {
        assert!(rig.keys(keys).screen().is_ascii(), "{}", rig.screen());
    }
}

#[test]
fn the_key_reference_is_current() {
    let mut text = String::from(
        "# Keys\n\nGenerated from the console's key table. An action with no key is in the palette (`:`).\n",
    );
    let tabs = tabs::all();
    let mut sections =
        vec![("Everywhere", Vec::from_iter(actions::global(&tabs).iter().map(|binding| binding.with_action(()))))];
    for tab in &tabs {
        sections.push((tab.name, tab.keys.iter().map(|binding| binding.with_action(())).collect()));
    }
    for (name, bindings) in sections {
        text += &format!("\n## {name}\n\n| Keys | Action |\n|---|---|\n");
        for binding in bindings {
            let keys: Vec<_> = binding.keys.split_whitespace().map(|key| format!("`{key}`")).collect();
            text += &format!("| {} | {} |\n", keys.join(" "), binding.about);
        }
    }
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/keys.md");
    if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        fs::write(file, &text).unwrap();
    }
    assert!(
        fs::read_to_string(file).unwrap() == text,
        "docs/keys.md is out of date: run INSTA_UPDATE=always cargo test"
    );
}

#[test]
fn history_does_not_claim_to_be_empty_while_it_loads() {
    let mut rig = Rig::demo();
    rig.keys("8");
    let store = Store::open(&rig.setup).unwrap();
    let context = &mut rig.console.shell.context;
    (context.snapshot, context.is_loaded) = (crate::tui::snapshot::Snapshot::empty(store, false).into(), false);
    rig.resize(80, 24).shows("Reading…");
}

#[test]
fn a_long_rule_leaves_room_for_what_it_became() {
    let rule =
        |verb: &str| format!("- {verb} deploy on a Friday{}.\n", ", nor before the long winter holidays".repeat(40));
    let mut rig = Rig::new(|store| put(store, "lessons/a.md", &rule("Never")));
    write(rig.file("lessons/a.md"), &rule("Always"));
    rig.notice_disk().resize(80, 24).shows("│ was ").shows("│ now ");
    rig.keys("4").shows("│ was ").shows("│ now ");
    write(rig.file("lessons/a.md"), &rule("Never").replace(".\n", ", unless Kim agrees.\n"));
    rig.notice_disk().shows("agrees.");
}

#[test]
fn the_map_says_that_life_is_kept_from_agents() {
    let mut rig = Rig::new(|store| put(store, "life/diary.md", "A quiet day\n"));
    rig.keys("7").shows("Kept from agents");
}
