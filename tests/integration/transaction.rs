//! The transaction and undo, under kills, failures and other writers.

use std::{fs, os::unix::fs::symlink, process::Stdio};

use rustix::process::{Pid, Signal, WaitOptions, kill_process, waitpid};

use crate::run::*;

/// A proposal that rewrites, creates in a new folder, and deletes; and the command that applies it.
fn waiting() -> (Home, Vec<String>) {
    let home = Home::with(&[("a.md", "one\r\n"), ("b.md", "two\n"), ("gone.md", "three\n")]);
    chmod(&home.trunk().join("a.md"), 0o640);
    let id = home.propose(json!([
        { "path": "gone.md", "delete": true },
        { "path": "a.md", "content": "one\r\nmore\r\n" },
        { "path": "new/deep/c.md", "content": "four\n" },
        { "path": "b.md", "content": "two\nmore\n" },
    ]));
    let accept = home.acceptance(&id);
    (home, accept)
}

/// Runs with a fault at each step in turn, until a run has no step left to interrupt.
fn at_every_step(fault: &str, undoing: bool) {
    let (reference, accept) = waiting();
    let mut states = [tree(&reference.trunk()), Default::default()];
    reference.ok(&strs(&accept));
    states[1] = tree(&reference.trunk());
    let files = |mut tree: std::collections::BTreeMap<_, (u32, _)>| {
        tree.retain(|_, (mode, _)| *mode != 0 || !undoing);
        tree
    };
    let mut interrupted = 0;
    for step in 0.. {
        let (home, accept) = waiting();
        if undoing {
            home.ok(&strs(&accept));
        }
        let command = if undoing { vec!["undo"] } else { strs(&accept) };
        if home.run_with(&command, &[("BRAIN_FAULT", &format!("{fault}:{step}"))], "").code == Some(0) {
            break;
        }
        interrupted += 1;
        let is_applied = home.ok(&["inbox"])["proposals"] == json!([]);
        assert_eq!(
            files(tree(&home.trunk())),
            files(states[usize::from(is_applied)].clone()),
            "{fault} at step {step}"
        );
        let logged = home.ok(&["log"])["operations"].as_array().unwrap().len();
        assert_eq!(logged % 2 == 1, is_applied, "the log must agree with the files at step {step}");
        if is_applied == undoing {
            home.ok(&command);
        }
    }
    assert!(interrupted > 15, "only {interrupted} steps were interrupted");
}

#[test]
fn a_kill_at_any_step_leaves_all_old_or_all_new() {
    at_every_step("kill", false);
}

#[test]
fn a_kill_at_any_step_of_an_undo_leaves_all_old_or_all_new() {
    at_every_step("kill", true);
}

#[test]
fn a_full_disk_at_any_step_changes_nothing() {
    at_every_step("fail", false);
}

/// A home whose transaction was killed after its first two notes were replaced.
fn half_applied() -> Home {
    let interrupt = |step| {
        let (home, accept) = waiting();
        assert_eq!(home.run_with(&strs(&accept), &[("BRAIN_FAULT", &format!("kill:{step}"))], "").code, None);
        home.has("new/deep/c.md").then_some(home)
    };
    (0..).find_map(interrupt).unwrap()
}

#[test]
fn a_rollback_that_is_killed_is_finished_by_the_next_start() {
    let (old, home) = (tree(&waiting().0.trunk()), half_applied());
    for step in 0..5 {
        assert_eq!(home.run_with(&["list"], &[("BRAIN_FAULT", &format!("kill:{step}"))], "").code, None);
    }
    assert!(home.run(&["list"]).stderr.contains("has been rolled back"));
    assert_eq!(tree(&home.trunk()), old);
}

#[test]
fn a_rollback_needs_none_of_the_new_versions_that_a_power_cut_may_lose() {
    let (old, home) = (tree(&waiting().0.trunk()), half_applied());
    let objects = home.state().join("objects");
    let mut emptied = 0;
    for (path, (_, bytes)) in tree(&objects) {
        if ["one\r\nmore\r\n", "two\nmore\n", "four\n"].iter().any(|new| new.as_bytes() == bytes) {
            fs::write(objects.join(path), "").unwrap();
            emptied += 1;
        }
    }
    assert_eq!(emptied, 3);
    let said = home.run(&["list"]).stderr;
    assert!(said.contains("has been rolled back"), "{said}");
    assert_eq!(tree(&home.trunk()), old);
}

#[test]
fn a_rollback_keeps_both_when_someone_wrote_after_the_crash() {
    let home = half_applied();
    home.write("a.md", "written after the crash\n");
    let said = home.run(&["list"]).stderr;
    assert!(said.contains("a.md holds another program's edit"), "{said}");
    assert_eq!(home.read("a.md"), "written after the crash\n");
    assert!(holds(&home.state().join("kept"), "one\r\n"));
    assert!(!home.has("new"));
}

#[test]
fn an_outside_edit_at_any_step_is_never_overwritten() {
    for step in 0..12 {
        let (home, accept) = waiting();
        let mut command = home.program(BRAIN);
        command.args(accept).env("BRAIN_FAULT", format!("stop:{step}")).stdout(Stdio::null()).stderr(Stdio::null());
        let mut child = command.spawn().unwrap();
        waitpid(Some(Pid::from_child(&child)), WaitOptions::UNTRACED).unwrap();
        home.write("b.md", "an agent's edit\n");
        // Readers do not wait for the lock, and do not roll back a live transaction.
        home.ok(&["recall", "edit"]);
        kill_process(Pid::from_child(&child), Signal::CONT).unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(4), "step {step}");
        assert_eq!(
            [home.read("a.md"), home.read("b.md"), home.read("gone.md")],
            ["one\r\n", "an agent's edit\n", "three\n"]
        );
    }
}

#[test]
fn undo_restores_bytes_and_mode_and_walks_back() {
    let (home, accept) = waiting();
    chmod(&home.trunk().join("gone.md"), 0o755);
    let start = tree(&home.trunk());
    home.ok(&strs(&accept));
    let applied = tree(&home.trunk());
    assert_eq!(applied[std::path::Path::new("a.md")].0, 0o640);
    home.ok(&["mv", "a", "elsewhere/z.md"]);
    home.ok(&["undo"]);
    assert_eq!(tree(&home.trunk()), applied);
    let undo = home.ok(&["undo"]);
    assert_eq!(tree(&home.trunk()), start);
    home.exits(4, &["undo"]);
    home.ok(&["undo", undo["operation"].as_str().unwrap()]);
    assert_eq!(tree(&home.trunk()), applied);
}

#[test]
fn undo_refuses_to_overwrite_a_later_edit() {
    let (home, accept) = waiting();
    home.ok(&strs(&accept));
    home.write("b.md", "later\n");
    let before = tree(&home.trunk());
    assert_eq!(home.exits(4, &["undo"])["error"]["code"], "stale");
    assert_eq!(tree(&home.trunk()), before);
}

#[test]
fn a_symlinked_note_is_written_at_its_target_and_comes_back_as_a_link() {
    let home = Home::with(&[("real.md", "text\n")]);
    symlink("real.md", home.trunk().join("link.md")).unwrap();
    let start = tree(&home.trunk());
    home.accept(&home.propose(json!([{ "path": "link.md", "content": "text\nmore\n" }])));
    assert!(home.trunk().join("link.md").is_symlink());
    assert_eq!(home.read("real.md"), "text\nmore\n");
    home.ok(&["archive", "link.md"]);
    assert!(!home.has("link.md"));
    assert!(home.has("real.md"));
    home.ok(&["undo"]);
    home.ok(&["undo"]);
    assert_eq!(tree(&home.trunk()), start);
}

#[test]
fn parallel_writers_all_land() {
    let home = Home::new();
    home.ok(&["init"]);
    std::thread::scope(|scope| {
        (0..10).for_each(|n| {
            _ = scope.spawn({
                let home = &home;
                move || home.ok(&["remember", &format!("fact {n}")])
            })
        })
    });
    assert_eq!(home.read("MEMORY.md").matches("- [fact-").count(), 10);
    assert_eq!(home.ok(&["log"])["operations"].as_array().unwrap().len(), 11);
}

#[test]
fn state_is_private_and_a_newer_format_is_left_alone() {
    let (home, accept) = waiting();
    home.ok(&["changes"]);
    home.ok(&strs(&accept));
    for path in tree(&home.state()).keys() {
        let mode = std::os::unix::fs::MetadataExt::mode(&fs::metadata(home.state().join(path)).unwrap());
        assert_eq!(mode & 0o077, 0, "{}", path.display());
    }
    fs::write(home.state().join("format"), "2\n").unwrap();
    let before = tree(&home.state());
    assert_eq!(home.exits(1, &["undo"])["error"]["code"], "too_new");
    assert_eq!(tree(&home.state()), before);
}

#[test]
fn a_line_that_is_appended_at_any_step_of_a_move_is_kept() {
    use std::io::Write;

    for step in 0.. {
        let home = Home::with(&[("a.md", "x\n"), ("log.md", "See [[a]]\n")]);
        // The writer opens the file before the move, and writes in the middle of it.
        let mut writer = fs::File::options().append(true).open(home.trunk().join("log.md")).unwrap();
        let mut command = home.program(BRAIN);
        command
            .args(["mv", "a", "b"])
            .env("BRAIN_FAULT", format!("stop:{step}"))
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let mut child = command.spawn().unwrap();
        let (_, status) = waitpid(Some(Pid::from_child(&child)), WaitOptions::UNTRACED).unwrap().unwrap();
        let is_over = !status.stopped() || std::os::unix::fs::MetadataExt::nlink(&writer.metadata().unwrap()) == 0;
        writeln!(writer, "appended").unwrap();
        _ = kill_process(Pid::from_child(&child), Signal::CONT);
        drop(child.wait());
        if is_over {
            assert!(step > 8, "only {step} steps");
            break;
        }
        let name = if home.has("b.md") { "b" } else { "a" };
        assert_eq!(home.read("log.md"), format!("See [[{name}]]\nappended\n"), "at step {step}");
        assert_eq!(tree(&home.trunk()).len(), 2, "at step {step}");
    }
}

#[test]
fn a_rewritten_note_keeps_its_extended_attributes() {
    let home = Home::with(&[("a.md", "One.\n")]);
    let file = home.trunk().join("a.md");
    // Some file systems have none.
    if rustix::fs::setxattr(&file, "user.tag", b"red", rustix::fs::XattrFlags::empty()).is_ok() {
        home.run_with(&["--json", "edit", "a", "--file", "-"], &[], "Two.\n").json(0);
        let mut value = [0; 3];
        rustix::fs::getxattr(&file, "user.tag", &mut value[..]).unwrap();
        assert_eq!((home.read("a.md").as_str(), &value), ("Two.\n", b"red"));
    }
}
