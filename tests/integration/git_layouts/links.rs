//! Symbolic and hard links among the notes, and names that a shell would misread.

use super::*;

fn replace_link(link: &Path, text: &str) {
    fs::remove_file(link).unwrap();
    fs::write(link, text).unwrap();
}

#[test]
fn a_link_that_gives_way_to_a_file_is_an_edit_and_is_restored() {
    let names = [".claude/CLAUDE.md", ".codex/AGENTS.md", "shop/GEMINI.md"];
    for name in names {
        let home = plain_shop();
        let dotfiles = home.repository("dotfiles", &[("CLAUDE.md", &whole())]);
        home.ok(&["projects", "add", dotfiles.to_str().unwrap()]);
        home.lay_out(&[
            (names[0], "-> ../dotfiles/CLAUDE.md"),
            (names[1], "-> $HOME/dotfiles/CLAUDE.md"),
            (names[2], "-> CLAUDE.md"),
        ]);
        home.run(&["changes", "keep"]);
        let (link, target) = (home.dir.join(name), home.dir.join(name).read_link().unwrap());
        for _ in 0..2 {
            replace_link(&link, KEPT);
            assert_eq!(home.waiting().len(), 1, "{name}: {:?}", home.waiting());
            assert_eq!(home.lost_rules(), [format!("{}: Never push to main.", name.split_once('/').unwrap().1)]);
            home.revert_all();
            assert_eq!(link.read_link().unwrap(), target);
            assert_eq!(home.waiting(), [""; 0], "{name}");
            assert_eq!(home.git_in(&dotfiles, &["status", "--porcelain"]), "");
        }
        home.ok(&["undo"]);
        assert_eq!((link.is_symlink(), fs::read_to_string(&link).unwrap()), (false, KEPT.into()));
    }
}

#[test]
fn a_revert_does_not_write_through_a_new_link() {
    let home = Home::new();
    home.lay_out(&[(".claude/CLAUDE.md", &whole()), ("other.md", OWN_RULE)]);
    home.ok(&["changes"]);
    let file = home.dir.join(".claude/CLAUDE.md");
    fs::remove_file(&file).unwrap();
    symlink("../other.md", &file).unwrap();
    home.revert_all();
    assert_eq!([home.text_of(".claude/CLAUDE.md"), home.text_of("other.md")], [whole(), OWN_RULE.into()]);

    // A link that the person has kept stays one.
    fs::remove_file(&file).unwrap();
    symlink("../other.md", &file).unwrap();
    home.ok(&["changes", "keep"]);
    home.put("other.md", KEPT);
    home.revert_all();
    assert_eq!((file.is_symlink(), home.text_of("other.md")), (true, OWN_RULE.into()));
}

#[test]
fn hard_links_are_never_parted() {
    let home = Home::with(&[("lessons/one.md", "First.\n")]);
    let draft = home.write(home.dir.join("draft"), "Second.\n");
    let edit = ["edit", "one", "--file", draft.to_str().unwrap()];
    home.ok(&edit);
    let (one, two) = (home.trunk().join("lessons/one.md"), home.dir.join("two.md"));
    fs::hard_link(&one, &two).unwrap();
    fs::write(&draft, "Third.\n").unwrap();
    for args in [&edit[..], &["undo"], &["mv", "one", "three"], &["archive", "one"]] {
        assert!(home.exits(4, args).to_string().contains("hard links"), "{args:?}");
        assert_eq!((one.metadata().unwrap().nlink(), home.read("lessons/one.md")), (2, "Second.\n".into()));
    }
}

#[test]
fn a_printed_command_takes_a_name_as_one_word() {
    let mut home = Home::with(&[("a;id;b.md", "x\n"), ("it's $(id).md", "y\n")]);
    home.stand_in("brain", "printf '%s\\n' \"$2\"");
    for name in ["a;id;b.md", "it's $(id).md"] {
        for printed in [home.run(&["history", name]).stdout, home.run(&["restore", name, "ffff"]).stderr] {
            let command = printed.split('`').find(|part| part.starts_with("brain ")).unwrap();
            let output = home.program("sh").args(["-c", command]).output().unwrap();
            assert_eq!(String::from_utf8_lossy(&output.stdout), format!("{name}\n"));
        }
    }
}

#[test]
fn a_removed_link_is_a_loss_to_the_agent_that_came_by_it() {
    let home = plain_shop();
    let (top, link) = (home.dir.join("shop"), home.dir.join("shop/GEMINI.md"));
    let git = |args: &[&str]| home.git_in(&top, args);
    home.lay_out(&[("shop/GEMINI.md", "-> CLAUDE.md"), (".gemini/settings.json", "{}")]);
    git(&["add", "-A"]);
    git(&["commit", "-m", "Link"]);
    home.ok(&["changes", "keep"]);
    let is_missed = || home.ok(&["changes"]).to_string().contains("Gemini CLI no longer gets");

    fs::remove_file(&link).unwrap();
    assert!(is_missed(), "{}", home.ok(&["changes"]));
    home.revert_all();
    assert_eq!((link.read_link().unwrap(), home.waiting().len()), ("CLAUDE.md".into(), 0));
    home.ok(&["undo"]);
    assert!(is_missed());
    home.ok(&["changes", "bring-back", home.ok(&["changes"])["changes"][0]["losses"][0]["id"].as_str().unwrap()]);
    assert_eq!((link.read_link().unwrap(), home.waiting().len()), ("CLAUDE.md".into(), 0));

    fs::remove_file(&link).unwrap();
    assert!(is_missed());
    symlink("CLAUDE.md", &link).unwrap();
    assert_eq!(home.waiting(), [""; 0]);

    git(&["switch", "-c", "tidy"]);
    git(&["rm", "GEMINI.md"]);
    git(&["commit", "-m", "Tidy"]);
    for _ in 0..2 {
        assert!(is_missed());
        git(&["switch", "-"]);
        assert_eq!(home.waiting(), [""; 0]);
        git(&["switch", "-"]);
    }
    home.ok(&["changes", "keep"]);
    for _ in 0..2 {
        git(&["switch", "-"]);
        assert_eq!(home.waiting(), [""; 0]);
    }
}

#[test]
fn a_removed_link_that_no_agent_needs_loses_nothing() {
    let home = Home::new();
    let top = home.repository("shop", &[("AGENTS.md", &whole())]);
    home.lay_out(&[("shop/CLAUDE.md", "-> AGENTS.md")]);
    home.ok(&["projects", "add", top.to_str().unwrap()]);
    home.ok(&["changes", "keep"]);
    fs::remove_file(top.join("CLAUDE.md")).unwrap();
    assert_eq!((home.waiting().len(), home.lost_rules()), (1, Vec::new()));
}

/// A repository whose `AGENTS.md` is a reviewed link to its `CLAUDE.md`.
fn linked_shop() -> Home {
    let mut home = Home::new();
    let top = home.repository("shop", &[("CLAUDE.md", &whole())]);
    symlink("CLAUDE.md", top.join("AGENTS.md")).unwrap();
    commit_all(&home, "Link");
    home.enter("shop").ok(&["changes", "keep"]);
    home
}

fn commit_all(home: &Home, subject: &str) {
    home.git_in(&home.dir.join("shop"), &["add", "-A"]);
    home.git_in(&home.dir.join("shop"), &["commit", "-qm", subject]);
}

fn trade_places(home: &Home, text: &str) {
    replace_link(&home.cwd.join("AGENTS.md"), text);
    fs::remove_file(home.cwd.join("CLAUDE.md")).unwrap();
    symlink("AGENTS.md", home.cwd.join("CLAUDE.md")).unwrap();
}

#[test]
fn a_file_that_trades_places_with_its_link_loses_nothing() {
    let home = linked_shop();
    trade_places(&home, &whole());
    assert_eq!(home.waiting(), [""; 0]);
    home.put("AGENTS.md", KEPT);
    assert_eq!(home.lost_rules(), ["AGENTS.md: Never push to main."]);
}

#[test]
fn a_change_that_waits_outlasts_a_trade_of_places_and_its_revert_makes_no_loop() {
    for is_seen_before in [true, false] {
        let home = linked_shop();
        if is_seen_before {
            home.put("CLAUDE.md", KEPT);
            assert_eq!(home.waiting().len(), 1);
        }
        trade_places(&home, KEPT);
        assert_eq!(home.lost_rules(), ["AGENTS.md: Never push to main."]);
        home.revert_all();
        assert_eq!([home.text_of("CLAUDE.md"), home.text_of("AGENTS.md")], [whole(), whole()]);
        assert_eq!(home.waiting(), [""; 0]);
    }
}

#[test]
fn a_loss_around_a_trade_of_places_is_its_commits_and_stays_with_its_branch() {
    for loser in ["Before", "Trade", "After"] {
        let home = linked_shop();
        home.git_in(&home.cwd, &["switch", "-c", "trade"]);
        let mut text = whole();
        for subject in ["Before", "Trade", "After"] {
            text = if subject == loser { KEPT.into() } else { format!("{text}\n{subject} is a word.\n") };
            match subject {
                "Trade" => trade_places(&home, &text),
                _ => fs::write(home.cwd.join("CLAUDE.md"), &text).unwrap(),
            }
            commit_all(&home, subject);
        }
        let is_blamed = || {
            let by = crate::queue::queued(&home, &[], "/loss/by/summary");
            assert!(by.len() == 1 && by[0].ends_with(loser), "{loser}: {by:?}");
        };
        is_blamed();
        home.git_in(&home.cwd, &["switch", "-"]);
        assert_eq!(home.waiting(), [""; 0], "{loser}");
        home.git_in(&home.cwd, &["switch", "-"]);
        assert_eq!(home.lost_rules(), ["AGENTS.md: Never push to main."], "{loser}");
    }
}
