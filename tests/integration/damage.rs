//! Damaged state, abandoned locks and panics: reading goes on, nothing is overwritten, and no guard opens.

use std::{fs, path::PathBuf};

use crate::{compatibility, editor::*, pair::*, pty::Session, run::*, server::Server};

const READING: [&[&str]; 9] = [
    &["status"],
    &["changes"],
    &["log"],
    &["inbox"],
    &["show", "facts"],
    &["knit", "list"],
    &["audit"],
    &["observe", "why"],
    &["save"],
];
/// What may be overwritten, since it is made again.
const DERIVED: [&str; 6] = ["format", "pruned", "hooks/", "worker/", "conversations/", "observer/touched"];

/// A home with a state file of nearly every kind, and a teammate's fact in its project.
fn lived_in(server: &Server) -> Home {
    let mut home = shop();
    home.with_model(server, "");
    home.write(FACTS, "- My own fact\n");
    home.ok(&["demo"]);
    home.absorb(&person("Sam", "- Emails go through Postmark\n").share(), &[]);
    home.share();
    home.ok(&["observe", "enable"]);
    home.ok(&["tend", "enable"]);
    home.converse("s", &[said("user", "Please never deploy on Fridays.")]);
    home.fire("prompt", "s", json!({ "prompt": "?brain fact" }));
    home.ok(&["observe", "run"]);
    home.fire("session-end", "s", json!({}));
    home.drain();
    home.ok(&["tend", "disable"]);
    home.ok(&["hooks", "install", "--yes"]);
    home.ok(&["hooks", "uninstall", "--yes"]);
    home.ok(&["snooze", &column(&home.ok(&["status"])["items"], "id")[0]]);
    home.run(&["review"]);
    home
}

fn state_findings(home: &Home) -> Vec<Value> {
    let report: Value = serde_json::from_str(&home.run(&["--json", "doctor"]).stdout).unwrap();
    let state = report["checks"].as_array().unwrap().iter().find(|check| check["name"] == "state").unwrap();
    state["findings"].as_array().unwrap().clone()
}

fn shares_a_teammates_fact(home: &Home) -> bool {
    home.run(&["knit", "share", "shop", "--dry-run"]).stdout.contains("Postmark")
}

#[test]
fn each_state_file_can_be_damaged_in_turn() {
    let server = Server::start(|_, _| answer(&json!({ "advice": [], "facts": [] }), 10));
    let home = lived_in(&server);
    assert_eq!(state_findings(&home), [Value::Null; 0]);
    let sound = tree(&home.state());
    let mut files: Vec<_> = sound.iter().filter(|(_, (_, bytes))| bytes.len() > 1).map(|(path, _)| path).collect();
    files.retain(|path| {
        !path.to_str().unwrap().ends_with(".spare") && !path.to_str().unwrap().starts_with("wiring/settings-")
    });
    // One of each folder stands for the rest: its last, which in the history is the newest.
    let folder = |path: &PathBuf| if path.starts_with("objects") { "objects".into() } else { path.with_file_name("") };
    files.reverse();
    files.dedup_by(|a, b| {
        folder(a) == folder(b) && ["history", "objects", "inbox"].iter().any(|name| a.starts_with(name))
    });
    assert!(files.len() >= 20, "{files:?}");

    for path in files {
        let (name, bytes) = (path.to_str().unwrap(), &sound[path].1);
        let damaged = [&bytes[..bytes.len() / 2], b"\0DAMAGED"].concat();
        fs::write(home.state().join(path), &damaged).unwrap();
        for command in READING {
            let ran = home.run(command);
            assert_eq!(ran.code, Some(0), "{name}, {command:?}: {}", ran.stderr);
        }
        assert!(!shares_a_teammates_fact(&home), "{name}");
        if !DERIVED.iter().any(|derived| name.starts_with(derived))
            && fs::read(home.state().join(path)).ok().as_ref() != Some(bytes)
        {
            let findings = state_findings(&home);
            assert_eq!(findings.len(), 1, "{name}: {findings:?}");
            assert!(findings[0]["repair"].is_string(), "{name}: {findings:?}");
            home.run(&["doctor", "--fix", "state"]);
            assert_eq!(state_findings(&home), [Value::Null; 0], "{name}");
            assert!(tree(&home.state()).values().any(|(_, kept)| *kept == damaged), "{name} was not kept");
            assert!(!shares_a_teammates_fact(&home), "{name}, repaired");
            home.ok(&["knit", "share", "shop", "--dry-run"]);
        }
        fs::write(home.state().join(path), bytes).unwrap();
        chmod(&home.state().join(path), 0o600);
    }
}

#[test]
fn the_console_opens_with_every_state_file_damaged() {
    let server = Server::start(|_, _| answer(&json!({ "advice": [], "facts": [] }), 10));
    let home = lived_in(&server);
    for (path, _) in tree(&home.state()).iter().filter(|(_, (_, bytes))| !bytes.is_empty()) {
        fs::write(home.state().join(path), "{\"a").unwrap();
    }
    Session::start(&home, &["tui"]).send("/own fact").expect("My own fact");
    for command in READING {
        assert_eq!(home.run(command).code, Some(0), "{command:?}");
    }
    home.exits(1, &["knit", "share", "shop", "--dry-run"]);
    home.run(&["doctor", "--fix"]);
    assert!(!shares_a_teammates_fact(&home), "only a finding's own id gives up a ledger");
    home.ok(&["remember", "Writing works again"]);
}

#[test]
fn a_ledger_that_is_moved_aside_keeps_sharing_closed_even_in_state_from_the_first_release() {
    let fresh = person("Kim", "- My own fact\n");
    fresh.absorb(&person("Sam", "- Emails go through Postmark\n").share(), &[]);
    for home in [fresh, compatibility::stored()] {
        let folder = home.state().join("knit/ledgers");
        let (name, (_, whole)) = tree(&folder).into_iter().next_back().unwrap();
        fs::rename(folder.join(&name), home.dir.join("aside")).unwrap();
        assert_eq!(home.exits(1, &["knit", "share", "shop", "--dry-run"])["error"]["code"], "damaged");
        home.as_agent(4, &["doctor", "--fix", "state"]);
        home.run(&["doctor", "--fix", "state"]);
        assert_eq!(fs::read(folder.join(&name)).unwrap(), whole);
    }
}

#[test]
fn two_roots_of_one_name_never_trade_baselines() {
    let mut home = Home::new();
    for (folder, rule) in [("work/api", "- Work rule\n"), ("oss/api", "- Open rule\n")] {
        home.cwd = home.dir.join(folder);
        home.write(home.cwd.join("CLAUDE.md"), rule);
        home.write(home.cwd.join("AGENTS.md"), "- Untouched\n");
        std::thread::sleep(std::time::Duration::from_millis(30));
        home.ok(&["changes"]);
    }
    home.write(home.cwd.join("CLAUDE.md"), "- Edited\n");
    fs::write(home.state().join("roots.json"), "{\"roo").unwrap();
    assert_eq!(column(&home.ok(&["changes"])["changes"], "root"), ["api-rules-2"]);

    fs::remove_file(home.state().join("roots.json")).unwrap();
    fs::remove_file(home.state().join(".roots.json.spare")).unwrap();
    home.ok(&["changes", "revert", "CLAUDE.md"]);
    assert_eq!(home.read(home.cwd.join("CLAUDE.md")), "- Open rule\n");
    home.cwd = home.dir.join("work/api");
    assert_eq!(home.ok(&["changes"])["changes"], json!([]));
}

#[test]
fn a_baseline_with_no_spare_is_rebuilt_with_what_was_waiting() {
    let home = compatibility::stored();
    home.write("lessons/cache.md", "Edited.\n");
    home.ok(&["changes"]);
    fs::write(home.state().join("baselines/trunk.json"), "").unwrap();
    fs::remove_file(home.state().join("baselines/.trunk.json.spare")).unwrap();
    let waiting = column(&home.ok(&["changes"])["changes"], "path");
    assert_eq!(waiting, ["lessons/cache.md", "lessons/gone.md"]);
}

#[test]
fn undo_never_passes_over_an_operation_that_it_cannot_read() {
    let home = shop();
    let first = home.ok(&["remember", "First"])["operation"].as_str().unwrap().to_owned();
    home.ok(&["remember", "Second"]);
    let newest = tree(&home.state().join("history")).into_keys().next_back().unwrap();
    fs::write(home.state().join("history").join(newest), "{").unwrap();
    assert!(home.exits(1, &["undo"])["error"]["hint"].as_str().unwrap().contains("doctor --fix state"));
    home.run(&["doctor", "--fix", "state"]);
    assert_eq!(home.ok(&["undo"])["undid"], first);
}

#[test]
fn a_note_that_is_overwritten_with_too_much_can_be_reverted() {
    let home = Home::with(&[("a.md", "- Never skip the backup\n")]);
    home.ok(&["changes"]);
    home.write("a.md", "x".repeat(17 << 20));
    assert_eq!(column(&home.ok(&["changes"])["changes"], "kind"), ["edited"]);
    home.ok(&["changes", "revert", "a.md"]);
    assert_eq!(home.read("a.md"), "- Never skip the backup\n");
}

#[test]
#[cfg(target_os = "linux")]
fn a_lock_that_a_killed_commit_left_is_named_and_then_removed() {
    let home = shop();
    home.write("lessons/a.md", "x\n");
    home.write(".git/index.lock", "");
    assert!(home.run(&["doctor"]).stdout.contains("index.lock"));
    assert_eq!(home.ok(&["save"])["commits"][0]["files"], json!(["lessons/a.md"]));
}

#[test]
fn a_panic_on_one_note_is_a_message_about_that_note() {
    let mut home = Home::with(&[("bad.md", "- POISON one\n"), ("good.md", "- Never skip the backup\n")]);
    home.ok(&["changes"]);
    home.write("bad.md", "- POISON two\n");
    home.write("good.md", "- Skip the backup\n");
    home.set("BRAIN_FAULT", "panic:POISON");
    let changes = &home.ok(&["changes"])["changes"];
    assert_eq!(column(&changes[0]["findings"], "class"), ["unchecked"]);
    assert_eq!(column(&changes[1]["findings"], "class"), ["negation"]);
    assert!(home.run(&["doctor"]).stdout.contains("bad.md: it was not checked"));
    let status = home.run(&["status"]);
    assert_eq!(status.code, Some(0));
    assert!(status.stderr.contains("bad.md was passed over"), "{}", status.stderr);
    assert!(!status.stderr.contains("POISON"), "{}", status.stderr);
}
