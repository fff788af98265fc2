//! What a sync must neither drop nor leak.

use super::*;

#[test]
fn a_password_that_holds_one_note_back_holds_back_any_that_repeats_it() {
    let server = server();
    let laptop = first_machine(&server);
    laptop.write("db.md", "The password is Tr0ub4dor-horse9\n");
    laptop.write("MEMORY.md", "- [Db](db.md): Tr0ub4dor-horse9\n");
    laptop.write("mail.md", "- Emails go through Mailgun\n");
    assert!(laptop.sync()["notices"].to_string().contains("MEMORY.md"));
    laptop.home.write("lessons/db.md", "Try Tr0ub4dor-horse9 first.\n");
    assert_eq!(laptop.home.run(&["--json", "sync"]).json(4)["error"]["code"], "blocked");
    assert!(on_remote(&server).contains("Mailgun"));
    assert!(!on_remote(&server).contains("Tr0ub4dor"));
}

#[test]
fn a_field_that_both_machines_changed_is_a_question() {
    for (keep, description) in [("theirs", "Laptop's"), ("mine", "Desk's"), ("both", "Desk's / Laptop's")] {
        let server = server();
        let (laptop, desk) = (first_machine(&server), Machine::new(&server, "desk").with_clone(&server));
        let note =
            |name: &str, about: &str| format!("---\nname: {name}\ndescription: {about}\n---\n\n- Mail is slow\n");
        laptop.write("mail.md", &note("mail", "Old"));
        laptop.sync();
        desk.sync();
        laptop.write("mail.md", &note("post", "Laptop's"));
        desk.write("mail.md", &note("mail", "Desk's"));
        laptop.sync();
        let id = desk.sync()["proposal"].as_str().unwrap().to_owned();
        assert_eq!(column(&desk.home.ok(&["knit", "review"])["conflicts"], "theirs"), ["description: Laptop's"]);
        desk.home.ok(&["knit", "resolve", "all", "--keep", keep]);
        desk.home.accept(&id);
        desk.sync();
        laptop.sync();
        assert_eq!(laptop.memory()["mail.md"].replace('"', ""), note("post", description));
    }
}

#[test]
fn a_sync_keeps_one_line_under_each_of_two_lead_ins() {
    let server = server();
    let (laptop, desk) = (first_machine(&server), Machine::new(&server, "desk").with_clone(&server));
    let note = |first: &str, second: &str| format!("## One\n\nText.\n{first}\n## Two\n\nMore.\n{second}");
    laptop.write("db.md", &note("", ""));
    laptop.sync();
    desk.sync();
    let [may, never] = ["You may:", "Here, never:"].map(|lead| format!("\n{lead}\n\n- Run `make reset-db`\n"));
    laptop.write("db.md", &note("", &never));
    desk.write("db.md", &note(&may, ""));
    laptop.sync();
    desk.sync();
    assert_eq!(desk.memory()["db.md"], note(&may, &never));
}

#[test]
fn the_last_note_of_a_synced_folder_stays_archived() {
    let server = server();
    let (laptop, desk) = (first_machine(&server), Machine::new(&server, "desk").with_clone(&server));
    desk.sync();
    laptop.home.ok(&["archive", "shop-memory:MEMORY.md", "mail.md", "old.md"]);
    for machine in [&laptop, &desk, &laptop, &desk] {
        machine.sync();
        assert!(NOTES.iter().all(|(name, _)| !machine.note(name).exists()), "{:?}", machine.memory());
    }
}

#[test]
fn global_instructions_are_carried_with_what_they_name_whatever_git_ignores() {
    let server = server();
    let [laptop, desk] = ["a", "b"].map(|folder| Machine::new(&server, folder));
    for machine in [&laptop, &desk] {
        machine.home.lay_out(&[(".config/git/ignore", "CLAUDE.md\ndocs/\n")]);
    }
    let files = [(".claude/CLAUDE.md", "- Be brief\n\n@docs/style.md\n"), (".claude/docs/style.md", "Use tabs.\n")];
    laptop.home.lay_out(&files);
    laptop.home.lay_out(&[(".claude/docs/diary.md", "A private okapi.\n")]);
    laptop.home.ok(&["sync", "add", "--global", "--yes"]);
    laptop.sync();
    desk.sync();
    for (path, text) in files {
        assert_eq!(desk.home.read(desk.home.dir.join(path)), text);
    }
    assert!(!on_remote(&server).contains("okapi"));
}

#[test]
fn a_sync_drops_no_frontmatter_unasked() {
    let server = server();
    let (laptop, desk) = (first_machine(&server), Machine::new(&server, "desk").with_clone(&server));
    let note = |head: &str| format!("---\n{head}\n---\n\n- Mail is slow\n");
    // The base, theirs, ours, and what a merge makes of them.
    let cases = [
        ["a: 1\nb: 1", "a: 1\n# Why\nb: 1", "a: 1\nb: 2", "a: 1\n# Why\nb: 2"],
        ["a: 1\nb: 1\nc: 1", "# Why\na: 1\nb: 1\nc: 1", "a: 1\nb: 1\nc: 2", "# Why\na: 1\nb: 1\nc: 2"],
        ["a: 1", "a: 1\nprivate: true", "a: 1\nprivate: false", "a: 1\nprivate: true"],
        ["a: 1\nb: 1", "private: false\na: 1\nb: 1", "a: 1\nb: 1\nprivate: true", "a: 1\nb: 1\nprivate: true"],
        ["updated: 2026-01-01", "# Why\nupdated: 2026-04-02", "updated: 2026-04-01", "# Why\nupdated: 2026-04-02"],
        [
            "modified: 2026-01-01",
            "modified: 2026-04-02T10:00:00Z",
            "modified: 2026-04-01",
            "modified: 2026-04-02T10:00:00Z",
        ],
    ];
    let disputed =
        [("description", "2026-04-01 never rotate keys"), ("updated", "2026-04-01 by Sam"), ("due", "2026-04-01")];
    let write = |machine: &Machine, side: usize| {
        cases.iter().enumerate().for_each(|(at, case)| machine.write(&format!("{at}.md"), &note(case[side])));
        for (key, own) in disputed {
            machine.write(&format!("{key}.md"), &note(&format!("{key}: {}", ["old", "2026-04-02", own][side])));
        }
        machine.sync();
    };
    write(&laptop, 0);
    desk.sync();
    write(&laptop, 1);
    write(&desk, 2);
    for (at, case) in cases.iter().enumerate() {
        assert_eq!(desk.memory()[&format!("{at}.md")], note(case[3]));
    }
    assert_eq!(desk.home.ok(&["knit", "review"])["conflicts"].as_array().unwrap().len(), disputed.len());
}

#[test]
fn a_hard_link_holds_back_only_its_own_note() {
    let server = server();
    let (laptop, desk) = (first_machine(&server), Machine::new(&server, "desk").with_clone(&server));
    desk.sync();
    let twin = desk.home.dir.join("twin.md");
    fs::hard_link(desk.note("mail.md"), &twin).unwrap();
    laptop.write("mail.md", "- Emails go through Mailgun\n");
    laptop.write("later.md", "- From the laptop\n");
    laptop.sync();
    for _ in 0..2 {
        assert!(desk.sync()["notices"].to_string().contains("hard links"));
        assert!(desk.note("later.md").exists());
        assert!(desk.memory()["mail.md"].contains("Postmark"));
    }
    fs::remove_file(twin).unwrap();
    desk.sync();
    laptop.sync();
    assert_eq!(desk.memory(), laptop.memory());
    assert!(desk.memory()["mail.md"].contains("Mailgun"));
}

#[test]
fn leakcheck_lists_a_repeated_secret() {
    let home = Home::with(&[("lessons/db.md", "The password is Tr0ub4dor-horse9\n")]);
    home.write("lessons/tip.md", "Try Tr0ub4dor-horse9 first.\n");
    assert_eq!(column(&home.exits(1, &["leakcheck"])["findings"], "path"), ["lessons/db.md", "lessons/tip.md"]);
}
