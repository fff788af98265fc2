//! A project whose remote changes, on one machine or on two.

use super::*;

#[test]
fn memory_is_still_carried_after_the_remote_is_renamed() {
    let server = server();
    let (laptop, desk) = (first_machine(&server), Machine::new(&server, "desk/shop").with_clone(&server));
    laptop.home.write("projects/shop/plan.md", "The zebra plan.\n");
    laptop.sync();
    desk.sync();
    laptop.home.git_in(&laptop.home.cwd, &["remote", "set-url", "origin", ACME]);
    laptop.write("later.md", "- After the rename\n");
    laptop.sync();
    let third = with_api(&server, Some(ACME));
    for machine in [&desk, &third] {
        machine.sync();
        assert_eq!(machine.memory(), laptop.memory());
    }
    for machine in [&laptop, &desk] {
        assert!(seen_by_agent(&machine.home, "zebra").contains("zebra plan"));
    }
}

fn set_origin(machine: &Machine, url: &str) {
    machine.home.git_in(&machine.home.cwd, &["remote", "set-url", "origin", url]);
}

#[test]
fn two_machines_that_give_one_starter_different_remotes_part() {
    for is_push_refused in [false, true] {
        let server = server();
        let (laptop, desk) = (first_machine(&server), Machine::new(&server, "code/shop").with_clone(&server));
        laptop.home.write("projects/shop/start.md", "The animal is not chosen.\n");
        laptop.sync();
        desk.sync();
        for (machine, remote, word) in [(&laptop, ACME, "zebra"), (&desk, GLOBEX, "okapi")] {
            machine.home.write(format!("projects/shop/{word}.md"), format!("The animal plan is {word}.\n"));
            set_origin(machine, remote);
            machine.write(&format!("{word}.md"), &format!("- The animal is a {word}\n"));
        }
        if is_push_refused {
            let hook = server.write("remote/hooks/pre-receive", "#!/bin/sh\nexit 1\n");
            chmod(&hook, 0o755);
            desk.home.exits(1, &["sync", "--yes"]);
            fs::remove_file(hook).unwrap();
        }
        for machine in [&laptop, &desk, &laptop, &desk] {
            machine.sync();
        }
        for (machine, own, other) in [(&laptop, "zebra", "okapi"), (&desk, "okapi", "zebra")] {
            let seen = seen_by_agent(&machine.home, "animal");
            assert!(seen.contains(&format!("plan is {own}")), "{seen}");
            assert!(!seen.contains(other), "{seen}");
            assert!(holds(&machine.note(""), own));
            assert!(!holds(&machine.note(""), other));
        }
        assert_eq!((questions(&laptop.home).len(), questions(&desk.home).len()), (0, 1));
    }
}

#[test]
fn two_machines_that_follow_one_rename_stay_one_project() {
    let server = server();
    let (laptop, desk) = (first_machine(&server), Machine::new(&server, "code/shop").with_clone(&server));
    laptop.home.write("projects/shop/plan.md", "The zebra plan.\n");
    laptop.sync();
    desk.sync();
    for (machine, name) in [(&laptop, "a.md"), (&desk, "b.md")] {
        set_origin(machine, ACME);
        machine.write(name, "- After the rename\n");
        machine.sync();
    }
    laptop.sync();
    assert_eq!((desk.memory().len(), laptop.memory()), (NOTES.len() + 2, desk.memory()));
    assert!(seen_by_agent(&desk.home, "zebra").contains("zebra plan"));
}

#[test]
fn a_remotes_query_is_neither_stored_nor_pushed() {
    let server = server();
    let laptop = with_api(&server, Some(&format!("{ACME}?key=okapi#okapi")));
    laptop.write("a.md", "- A note\n");
    laptop.home.write("projects/api/plan.md", "A plan.\n");
    laptop.home.ok(&["sync", "add", "--yes"]);
    laptop.sync();
    assert!(on_remote(&server).contains(ACME));
    assert!(!on_remote(&server).contains("okapi"));
    assert!(!holds(&laptop.home.state(), "okapi"));

    // The release kept it.
    let about = fs::read_dir(laptop.home.trunk().join("config/agent-memory")).unwrap().next().unwrap().unwrap().path();
    let stored = ["projects/known.json", "carried/trunk.json"].map(|name| laptop.home.state().join(name));
    let files = Vec::from_iter(stored.into_iter().chain([about.join("about.json")]));
    for file in &files {
        laptop.home.write(file, laptop.home.read(file).replace(ACME, &format!("{ACME}?key=okapi")));
    }
    laptop.write("b.md", "- A later note\n");
    laptop.sync();
    assert!(files.iter().all(|file| !laptop.home.read(file).contains("okapi")));
    assert!(holds(&about, "A later note"));
}
