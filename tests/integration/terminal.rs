//! The real binary in a pseudo-terminal: its manners, following the disk, and the keys that need git, cargo or a model.

use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::{
    editor::{answer, said, shop},
    engine::Site,
    observer::advice,
    pair::FACTS,
    pty::Session,
    run::*,
    server::Server,
    sync::machines,
};

fn assert_restored(session: &mut Session) {
    session.until("the normal screen", |screen| !screen.alternate_screen() && !screen.hide_cursor());
    assert!(session.child.wait().unwrap().success());
    while session.read(Duration::from_millis(200)) {}
    let screen = session.parser.screen();
    assert!(!screen.bracketed_paste());
    assert_eq!(screen.mouse_protocol_mode(), vt100::MouseProtocolMode::None);
}

#[test]
fn a_note_deleted_from_outside_shows_at_once_and_can_be_restored() {
    let home = Home::with(&[("a.md", "x\n"), ("git/precious.md", "keep me\n")]);
    let mut session = Session::start(&home, &[]);
    session.expect("Git history");
    std::fs::remove_file(home.trunk().join("git/precious.md")).unwrap();
    session.expect("Lost: \"keep me\"").send("\r").expect("1 left").send("b").expect("Brought back");
    assert_eq!(home.read("git/precious.md"), "keep me\n");
    session.send("u").expect("Undid");
    assert!(!home.has("git/precious.md"));
    assert_restored(session.send("q"));
}

#[test]
fn it_falls_silent_when_idle() {
    let home = Home::with(&[("a.md", "x\n"), ("b.md", "x\n")]);
    let mut session = Session::start(&home, &["tui"]);
    session.expect("Git history");
    assert!((0..60).any(|_| !session.read(Duration::from_millis(1_500))), "it never stopped drawing");
}

#[test]
fn a_signal_restores_the_terminal_and_keeps_unsaved_text() {
    for signal in [Signal::TERM, Signal::HUP] {
        let home = Home::with(&[("a.md", "x\n")]);
        let mut session = Session::start(&home, &["tui"]);
        session.send("2jeunsaved ").expect("unsaved x");
        kill_process(Pid::from_child(&session.child), signal).unwrap();
        assert_restored(&mut session);
        assert!(holds(&home.state().join("drafts"), "unsaved x"));
        assert_eq!(home.read("a.md"), "x\n");
    }
}

#[test]
fn a_hang_up_keeps_what_was_being_remembered() {
    let home = Home::with(&[("a.md", "x\n")]);
    let mut session = Session::start(&home, &["tui"]);
    session.expect("Today").send("+half a thought").expect("half a thought");
    kill_process(Pid::from_child(&session.child), Signal::HUP).unwrap();
    assert_restored(&mut session);
    assert!(holds(&home.state().join("drafts"), "half a thought"));
}

#[test]
fn the_editor_gets_the_keyboard_and_the_screen_comes_back() {
    let mut home = Home::with(&[("a.md", "x\n")]);
    home.set("EDITOR", r#"f() { echo in the editor; read -r line; echo "$line" >> "$1"; }; f"#);
    let mut session = Session::start(&home, &["tui"]);
    session.send("2jE").expect("in the editor").send("quite typed\r").expect("Saved a.md").expect("x quite typed");
    assert_eq!(home.read("a.md"), "x\nquite typed\n");
    session.send("\x1a").send("y").expect("Copied");
    assert!(session.parser.screen().alternate_screen());
    assert!(String::from_utf8_lossy(&session.raw).contains("\x1b]52;c;eApxdWl0ZSB0eXBlZAo="));
}

#[test]
fn no_color_is_honoured_and_a_dumb_terminal_is_told_why_not() {
    let mut home = Home::with(&[("a\x1b]0;name\x07.md", "# \x1b]0;body\x07\n")]);
    home.set("NO_COLOR", "1");
    let mut session = Session::start(&home, &["tui"]);
    session.send("2j").expect("␛]0;body␇");
    let raw = String::from_utf8_lossy(&session.raw).into_owned();
    assert!(!raw.contains("38;"));
    assert!(!raw.contains("\x1b]0;"));
    home.set("TERM", "dumb");
    assert_eq!(
        Session::start(&home, &["tui"]).expect("needs an interactive terminal").child.wait().unwrap().code(),
        Some(3)
    );
}

#[test]
fn an_update_asks_first_and_can_be_rolled_back() {
    let site = Site::signed();
    let mut session = Session::start_program(&site.first, &site.home, &["tui"]);
    session.send("9r").expect("You have the newest version");

    site.release("90.0.0", "good", "nothing");
    session.send("U").expect("Install 90.0.0?").send("n").expect("What is new");
    assert_eq!(site.version(), "first");
    session.send("U").expect("Install 90.0.0?").send("y").expect("Updated to 90.0.0");
    assert_eq!(site.version(), "90.0.0");

    session.send("B").expect("Go back to the version before?").send("y").expect("Went back to");
    assert_eq!(site.version(), "first");
    assert!(holds(&site.home.trunk(), "Precious"));
}

#[test]
fn a_release_by_the_wrong_signer_is_never_offered() {
    let site = Site::signed();
    site.release("90.0.0", "evil", "nothing");
    let mut session = Session::start_program(&site.first, &site.home, &["tui"]);
    session.send("9U").expect("90.0.0 is refused");
    session.send("yB").expect("Go back to the version before?").send("y").expect("no earlier version");
    assert_eq!(site.version(), "first");
}

#[test]
fn a_first_push_lists_its_files_and_a_secret_stops_the_next() {
    let (server, home) = (Home::with(&[("x", "")]), Home::with(&[("fact.md", "- A fact\n")]));
    server.git(&["init", "-q", "--bare", "remote"]);
    home.ok(&["init"]);
    home.git(&["remote", "add", "origin", server.trunk().join("remote").to_str().unwrap()]);
    let pushed = || server.git(&["--git-dir=remote", "log", "-p", "--all"]);

    let mut session = Session::start(&home, &["tui"]);
    session.send(":Push the trunk\r").expect("They go unencrypted").expect("fact.md");
    assert_eq!(pushed(), "");
    session.send("y").expect("Pushed ");
    assert!(pushed().contains("- A fact"));

    home.write("leak.md", "DB_PASSWORD=opensesame99\n");
    session.send(":Push the trunk\r").expect("leak.md:1");
    assert!(!pushed().contains("leak.md"));
}

#[test]
fn a_sync_merges_and_pushes_and_leaves_a_conflict_for_review() {
    let (laptop, desk, _server) = machines("- The pool size is 8\n");
    laptop.write("laptop.md", "From the laptop\n");
    laptop.ok(&["sync"]);
    desk.write("desk.md", "From the desk\n");
    desk.write("life/diary.md", "A quiet day\n");
    let mut session = Session::start(&desk, &["tui"]);
    session.send(":Sync the trunk\r").expect("life/diary.md");
    session.expect("Keep them on this machine").send("\r").expect("Pushed ");
    assert_eq!(desk.read("laptop.md"), "From the laptop\n");

    laptop.write(FACTS, "- The pool size is 16\n");
    laptop.ok(&["sync"]);
    assert_eq!(laptop.read("desk.md"), "From the desk\n");
    assert!(!laptop.has("life/diary.md"));
    desk.write(FACTS, "- The pool size is 12\n");
    session.send(":Sync the trunk\r").expect("Conflicts wait");
    assert_eq!(desk.read(FACTS), "- The pool size is 12\n");
}

#[test]
fn the_observer_is_turned_on_run_muted_and_turned_off() {
    let found = advice("drift", "rewrite the billing", "The task was only the cache.", 0.9);
    let server = Server::start(move |_, _| answer(&json!({ "advice": [found] }), 100));
    let mut home = shop();
    home.with_model(&server, "");
    let mut session = Session::start(&home, &["tui"]);
    session.send("9jjo").expect("Observe this workspace?");
    assert_eq!(home.ok(&["observe"])["enabled"], false);
    session.send("y").expect("The observer is on here");
    assert_eq!(home.ok(&["observe"])["enabled"], true);

    home.converse("one", &[said("user", "Fix the cache"), said("assistant", "I will rewrite the billing.")]);
    home.fire("pre-compact", "one", json!({}));
    session.send("n").expect("The task was only the cache");
    session.send("a").expect("Remembered as");
    assert!(holds(&home.trunk(), "The task was only the cache"));

    session.send("m").expect("Muted: no background");
    assert_eq!(home.ok(&["observe"])["muted"], true);
    session.send("o").expect("The observer is off here");
    assert_eq!(home.ok(&["observe"])["enabled"], false);
}

#[test]
fn tending_can_be_allowed_before_there_is_a_model_as_with_the_command() {
    let home = shop();
    let mut session = Session::start(&home, &["tui"]);
    session.send("9je").expect("Send excerpts").send("y").expect("is on, but").expect("Tending on");
    session.send("e").expect("is off. Conversations").expect("Tending off");
}

#[test]
fn a_rule_is_added_beside_its_opposite_only_after_a_yes() {
    let (home, _) = crate::slim::shop(&[("CLAUDE.md", "- Always use pnpm.\n")]);
    for (answer, is_added) in [("\r", false), ("y\r", true)] {
        let mut session = Session::start(&home, &["remember", "--rule", "Never use pnpm."]);
        session.expect("beside its opposite?").send(answer);
        assert_eq!(session.child.wait().unwrap().success(), is_added);
        assert_eq!(std::fs::read_to_string(home.cwd.join("CLAUDE.md")).unwrap().contains("Never"), is_added);
    }
}
