//! The diagnostic log: off by default, in the right place, and never holding what a person wrote.

use std::fs;

use crate::{editor::*, run::*, server::Server};

/// Stands in a note's name and text, a query, a prompt and a model's answer.
const MARKER: &str = "zanzibarite";

fn home_with_marked_note() -> Home {
    let home = shop();
    let description = format!("The {MARKER} gateway retries a refund twice");
    home.write(format!("projects/shop/{MARKER}.md"), typed("reference", &description));
    home
}

fn run_prompt_hook(home: &Home) {
    home.fire("prompt", "s", json!({ "prompt": format!("How does the {MARKER} gateway retry a refund?") }));
}

#[test]
fn nothing_is_logged_unless_asked_for() {
    let home = home_with_marked_note();
    assert_eq!(home.run(&["--json", "remember", "Refunds take five days"]).stderr, "");
    run_prompt_hook(&home);
    assert!(!home.state().join("brain.log").exists());
}

#[test]
fn a_command_logs_to_standard_error_without_any_text() {
    let server = Server::start(|_, _| answer(&json!({ "unexpected": MARKER }), 10));
    let mut home = home_with_marked_note();
    home.with_model(&server, "");
    home.set("BRAIN_LOG", "trace");
    let fact = format!("The {MARKER} account is billed monthly");
    let missing = format!("no/such/{MARKER}");
    let commands: [&[&str]; 4] = [
        &["remember", &fact],
        &["recall", MARKER],
        &["show", &missing],
        &["wash", "plan", &format!("projects/shop/{MARKER}.md"), "--semantic", "--yes"],
    ];
    let mut log = String::new();
    for command in commands {
        log += &home.run(&[&["--json"], command].concat()).stderr;
    }
    for event in ["committed a transaction", "called the model", "the command failed"] {
        assert!(log.contains(event), "no `{event}` in {log}");
    }
    assert!(!log.contains(MARKER), "{log}");
    assert!(!home.state().join("brain.log").exists());
}

#[test]
fn a_hook_logs_a_discarded_error_to_the_file_without_any_text() {
    let mut home = home_with_marked_note();
    home.set("BRAIN_LOG", "trace");
    // With a file in the place of this folder, the hook cannot record that it ran.
    home.write(home.state().join("hooks"), "");
    run_prompt_hook(&home);
    let log = fs::read_to_string(home.state().join("brain.log")).unwrap();
    assert!(log.contains("cannot record a hook's run"), "{log}");
    assert!(!log.contains(MARKER), "{log}");
    assert_eq!(tree(&home.state())[std::path::Path::new("brain.log")].0, 0o600);
}

#[test]
fn a_recovery_is_logged_without_the_operations_title() {
    let home = home_with_marked_note();
    let killed = home.run_with(&["remember", &format!("The {MARKER} is blue")], &[("BRAIN_FAULT", "kill:1")], "");
    assert_eq!(killed.code, None);
    let stderr = home.run_with(&["--json", "list"], &[("BRAIN_LOG", "warn")], "").stderr;
    let event = stderr.lines().find(|line| line.contains("recovering an interrupted transaction"));
    assert!(event.is_some_and(|line| !line.contains(MARKER)), "{stderr}");
}
