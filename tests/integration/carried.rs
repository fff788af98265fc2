//! An agent's own memory on several machines.

use std::{collections::BTreeMap, fs, path::PathBuf};

use crate::run::*;

/// A home with the remote, and perhaps a clone of the project in a folder of its own.
pub struct Machine {
    pub home: Home,
    pub folder: &'static str,
}

pub fn server() -> Home {
    let server = Home::with(&[("x", "")]);
    server.git(&["init", "-q", "--bare", "remote"]);
    server.repository("shop", &[("README.md", "A shop\n")]);
    server
}

impl Machine {
    pub fn new(server: &Home, folder: &'static str) -> Self {
        let home = Home::new();
        home.ok(&["init"]);
        home.git(&["remote", "add", "origin", server.trunk().join("remote").to_str().unwrap()]);
        fs::create_dir(home.dir.join(".claude")).unwrap();
        Self { home, folder }
    }

    pub fn with_clone(mut self, server: &Home) -> Self {
        let origin = server.dir.join("shop");
        self.home.git_in(&self.home.dir, &["clone", "-q", origin.to_str().unwrap(), self.folder]);
        self.home.enter(self.folder);
        self
    }

    pub fn note(&self, name: &str) -> PathBuf {
        self.home.memory_of(self.folder).join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        self.home.write(self.note(name), text);
    }

    #[track_caller]
    pub fn sync(&self) -> Value {
        self.home.ok(&["sync", "--yes"])
    }

    pub fn memory(&self) -> BTreeMap<String, String> {
        let files = tree(&self.home.memory_of(self.folder)).into_iter();
        files.map(|(path, (_, bytes))| (path.display().to_string(), String::from_utf8(bytes).unwrap())).collect()
    }
}

pub const NOTES: [(&str, &str); 3] = [
    ("MEMORY.md", "- The pool size is 8\n- Logs are kept for 14 days\n"),
    ("mail.md", "- Emails go through Postmark\n"),
    ("old.md", "- The old host was Heroku\n"),
];

pub fn first_machine(server: &Home) -> Machine {
    let laptop = Machine::new(server, "code/shop").with_clone(server);
    for (name, text) in NOTES {
        laptop.write(name, text);
    }
    laptop.home.ok(&["sync", "add", "--yes"]);
    laptop.sync();
    laptop
}

pub fn as_map(notes: &[(&str, &str)]) -> BTreeMap<String, String> {
    notes.iter().map(|(name, text)| (name.to_string(), text.to_string())).collect()
}

#[test]
fn three_homes_converge_through_edits_deletions_conflicts_a_kill_and_an_undo() {
    let server = server();
    let laptop = first_machine(&server);
    let desk = Machine::new(&server, "work/the shop").with_clone(&server);
    desk.sync();
    assert_eq!(desk.memory(), as_map(&NOTES));
    assert_eq!(desk.home.waiting().len(), 3, "what arrived waits in Review");

    // The third has no clone yet. Its memory waits, and its syncs take nothing away.
    let spare = Machine::new(&server, "s");
    spare.sync();
    assert_eq!(column(&spare.home.ok(&["sync", "list"])["memory"], "standing"), ["waiting"]);

    laptop.write("MEMORY.md", "- The pool size is 16\n- Logs are kept for 14 days\n- From the laptop\n");
    fs::remove_file(laptop.note("old.md")).unwrap();
    laptop.sync();
    desk.write("MEMORY.md", "- The pool size is 12\n- Logs are kept for 30 days\n");
    desk.write("desk.md", "- Written at the desk\n");
    let id = desk.sync()["proposal"].as_str().unwrap().to_owned();
    desk.home.ok(&["undo"]);
    assert!(desk.note("old.md").exists());
    assert_eq!(desk.sync()["proposal"], id.as_str());
    desk.home.ok(&["knit", "resolve", "all", "--keep", "mine"]);
    desk.home.ok(&["inbox", "accept", &id]);
    desk.sync();

    // With a clone and memory of its own, it is asked before that leaves.
    let spare = spare.with_clone(&server);
    spare.write("mail.md", "- Bounces are logged\n");
    assert!(spare.sync()["notices"][0].as_str().unwrap().contains("brain sync add"));
    assert!(!server.git(&["--git-dir=remote", "log", "-p", "--all"]).contains("Bounces"));
    spare.home.ok(&["sync", "add", "--yes"]);
    for step in 0.. {
        if spare.home.run_with(&["sync", "--yes"], &[("BRAIN_FAULT", &format!("kill:{step}"))], "").code == Some(0) {
            assert!(step > 1);
            break;
        }
    }

    for machine in [&spare, &laptop, &desk] {
        assert_eq!(machine.sync()["proposal"], Value::Null);
    }
    let expected = as_map(&[
        ("MEMORY.md", "- The pool size is 12\n- Logs are kept for 30 days\n- From the laptop\n"),
        ("desk.md", "- Written at the desk\n"),
        ("mail.md", "- Bounces are logged\n- Emails go through Postmark\n"),
    ]);
    for machine in [&spare, &laptop, &desk] {
        assert_eq!(machine.memory(), expected, "{}", machine.folder);
    }
}

#[test]
fn a_sync_killed_at_any_step_loses_nothing() {
    let server = server();
    let (laptop, desk) = (first_machine(&server), Machine::new(&server, "desk").with_clone(&server));
    desk.sync();
    for step in 0.. {
        laptop.write(&format!("laptop-{step}.md"), "- From the laptop\n");
        laptop.sync();
        desk.write(&format!("desk-{step}.md"), "- From the desk\n");
        let killed = desk.home.run_with(&["sync"], &[("BRAIN_FAULT", &format!("kill:{step}"))], "");
        desk.sync();
        assert_eq!(desk.memory().len(), NOTES.len() + 2 * (step + 1), "killed at step {step}");
        if killed.code == Some(0) {
            break;
        }
    }
    laptop.sync();
    assert_eq!(laptop.memory(), desk.memory());
}

#[test]
fn a_folder_that_is_gone_or_empty_deletes_nothing_elsewhere() {
    let server = server();
    let (laptop, desk) = (first_machine(&server), Machine::new(&server, "desk").with_clone(&server));
    desk.sync();
    let empty = || NOTES.map(|(name, _)| fs::remove_file(desk.note(name)).unwrap());
    empty();
    desk.sync();
    assert_eq!(desk.memory(), as_map(&NOTES));

    // The agent starts again, with an index of one line.
    empty();
    desk.write("MEMORY.md", "- A new start\n");
    desk.sync();
    fs::remove_dir_all(desk.home.dir.join(".claude")).unwrap();
    desk.sync();
    laptop.sync();
    assert_eq!(laptop.memory().len(), NOTES.len());
    assert_eq!(laptop.memory()["MEMORY.md"], format!("- A new start\n{}", NOTES[0].1));
}

#[test]
fn nothing_leaves_before_it_is_listed_and_agreed_and_a_secret_never_does() {
    let server = server();
    let laptop = Machine::new(&server, "shop").with_clone(&server);
    laptop.write("a.md", "- Ship on Tuesdays\n");
    laptop.write("keys.md", "DB_PASSWORD=opensesame99\n");
    let remote = || server.git(&["--git-dir=remote", "log", "-p", "--all"]);
    laptop.sync();
    let asked = laptop.home.exits(4, &["sync", "add"]);
    assert!(asked["error"]["choices"][0].as_str().unwrap().ends_with(":a.md"));
    laptop.home.as_agent(4, &["sync", "add", "--yes"]);
    laptop.sync();
    assert!(!remote().contains("Tuesdays"));

    laptop.home.ok(&["sync", "add", "--yes"]);
    assert!(laptop.sync()["notices"][0].as_str().unwrap().contains("secret"));
    assert!(remote().contains("Tuesdays"));
    assert!(!remote().contains("opensesame"));
    assert!(!remote().contains(laptop.home.dir.to_str().unwrap()), "no path of this machine travels");

    laptop.home.ok(&["sync", "remove"]);
    laptop.write("a.md", "- Ship on Mondays\n");
    laptop.sync();
    assert!(!remote().contains("Mondays"));
}

#[test]
fn global_instructions_merge_by_fact_and_the_copies_are_no_notes() {
    let server = server();
    let [laptop, desk] = ["a", "b"].map(|folder| Machine::new(&server, folder));
    laptop.home.lay_out(&[(".claude/CLAUDE.md", "- Answer briefly\n"), (".claude/rules/git.md", "- Never force\n")]);
    laptop.home.lay_out(&[(".claude/settings.json", "{}")]);
    desk.home.lay_out(&[(".claude/CLAUDE.md", "- Use British spelling\n")]);
    for machine in [&laptop, &desk] {
        machine.home.ok(&["sync", "add", "--global", "--yes"]);
        machine.sync();
    }
    laptop.sync();
    for home in [&laptop.home, &desk.home] {
        assert_eq!(home.read(home.dir.join(".claude/CLAUDE.md")), "- Use British spelling\n- Answer briefly\n");
        assert_eq!(home.read(home.dir.join(".claude/rules/git.md")), "- Never force\n");
        assert_eq!(column(&home.ok(&["recall", "force"])["results"], "path"), ["rules/git.md"]);
    }
    assert!(!desk.home.dir.join(".claude/settings.json").exists());
}

#[test]
fn a_remote_cannot_write_outside_the_memory_of_a_copy() {
    let server = server();
    let laptop = first_machine(&server);
    laptop.home.lay_out(&[(".claude/CLAUDE.md", "- Mine\n")]);
    laptop.home.ok(&["sync", "add", "--global", "--yes"]);
    laptop.sync();
    let other = Machine::new(&server, "other");
    other.sync();
    let copy = fs::read_dir(other.home.trunk().join("config/agent-memory")).unwrap().flatten();
    for folder in copy.map(|entry| entry.path()) {
        other.home.write(folder.join("notes/settings.json"), "{}");
    }
    other.home.git(&["add", "-A"]);
    other.home.git(&["commit", "-qm", "More"]);
    other.home.git(&["push", "-q", "origin", "main"]);
    laptop.sync();
    assert!(!laptop.home.dir.join(".claude/settings.json").exists());
    assert!(!laptop.note("settings.json").exists());
}

#[test]
fn another_repository_in_a_checkouts_place_is_not_synced_as_the_first() {
    let server = server();
    let (laptop, desk) = (first_machine(&server), Machine::new(&server, "desk").with_clone(&server));
    desk.sync();
    fs::remove_dir_all(desk.home.dir.join("desk")).unwrap();
    desk.home.repository("desk", &[("README.md", "A client's\n")]);
    desk.write("client.md", "- The client is Globex\n");
    laptop.write("later.md", "- From the shop\n");
    laptop.sync();
    desk.sync();
    assert!(!server.git(&["--git-dir=remote", "log", "-p", "--all"]).contains("Globex"));
    assert!(!desk.note("later.md").exists());
}

#[test]
fn a_moved_checkout_goes_on_as_it_was_and_doubles_nothing() {
    let server = server();
    let (mut laptop, mut desk) = (first_machine(&server), Machine::new(&server, "desk").with_clone(&server));
    desk.sync();
    desk.home.ok(&["sync", "remove"]);
    for machine in [&mut laptop, &mut desk] {
        fs::rename(&machine.home.cwd, machine.home.dir.join("moved")).unwrap();
        machine.folder = "moved";
        machine.home.enter("moved");
        machine.sync();
    }
    assert!(!desk.note("").exists());
    laptop.home.ok(&["projects", "attach", "shop", ".", "--yes"]);
    laptop.sync();
    assert_eq!(laptop.memory(), as_map(&NOTES));
}

#[test]
fn two_indexes_that_began_apart_keep_one_title() {
    let server = server();
    let (laptop, desk) = (first_machine(&server), Machine::new(&server, "desk").with_clone(&server));
    laptop.write("MEMORY.md", "# Memory\n\n- The pool size is 8\n");
    laptop.sync();
    desk.write("MEMORY.md", "# Memory\n\n- Buttons are green\n");
    desk.home.ok(&["sync", "add", "--yes"]);
    desk.sync();
    assert_eq!(desk.memory()["MEMORY.md"], "# Memory\n\n- Buttons are green\n- The pool size is 8\n");
}
