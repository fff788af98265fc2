//! The real binary in a pseudo-terminal: its manners, and following the disk.

use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::{pty::Session, run::*};

fn assert_restored(session: &mut Session) {
    session.until("the normal screen", |screen| !screen.alternate_screen() && !screen.hide_cursor());
    assert!(session.child.wait().unwrap().success());
    while session.read(Duration::from_millis(200)) {}
    let screen = session.parser.screen();
    assert!(!screen.bracketed_paste() && screen.mouse_protocol_mode() == vt100::MouseProtocolMode::None);
}

#[test]
fn a_note_deleted_from_outside_shows_at_once_and_can_be_restored() {
    let home = Home::with(&[("a.md", "x\n"), ("git/precious.md", "keep me\n")]);
    let mut session = Session::start(&home, &[]);
    session.expect("Git history");
    std::fs::remove_file(home.trunk().join("git/precious.md")).unwrap();
    session.expect("deleted   git/precious.md").send("\rx").expect("back as it was");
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
        assert!(holds(&home.state().join("drafts"), "unsaved x") && home.read("a.md") == "x\n");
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
    assert!(
        session.parser.screen().alternate_screen()
            && String::from_utf8_lossy(&session.raw).contains("\x1b]52;c;eApxdWl0ZSB0eXBlZAo=")
    );
}

#[test]
fn no_color_is_honoured_and_a_dumb_terminal_is_told_why_not() {
    let mut home = Home::with(&[("a\x1b]0;name\x07.md", "# \x1b]0;body\x07\n")]);
    home.set("NO_COLOR", "1");
    let mut session = Session::start(&home, &["tui"]);
    session.send("2j").expect("␛]0;body␇");
    let raw = String::from_utf8_lossy(&session.raw).into_owned();
    assert!(!raw.contains("38;") && !raw.contains("\x1b]0;"));
    home.set("TERM", "dumb");
    assert_eq!(
        Session::start(&home, &["tui"]).expect("needs an interactive terminal").child.wait().unwrap().code(),
        Some(3)
    );
}
