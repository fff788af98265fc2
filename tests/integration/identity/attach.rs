//! Attaching a stranded project's memory to its new folder.

use super::*;

/// Attaches the memory of shop, which is gone, to that of store. Returns the home and the joined folder.
fn attached(old: &[(&str, &str)], there: &[(&str, &str)]) -> (Home, std::path::PathBuf) {
    let home = Home::new();
    home.repository("code/store", &[]);
    for (folder, files) in [("code/shop", old), ("code/store", there)] {
        for (path, text) in files {
            home.lay_out(&[(home.memory_of(folder).join(path).to_str().unwrap(), text)]);
        }
    }
    home.lay_out(&[("notes/outside.md", "- From outside\n")]);
    let before = tree(&home.dir.join(".claude/projects"));
    let attach = || home.ok(&["projects", "attach", "shop", "code/store", "--yes"]);
    attach();
    home.ok(&["undo"]);
    assert_eq!(tree(&home.dir.join(".claude/projects")), before);
    attach();
    assert!(tree(&home.memory_of("code/shop")).values().all(|(mode, _)| *mode == 0), "something was left behind");
    assert_eq!(home.waiting(), [""; 0]);
    let joined = home.memory_of("code/store");
    (home, joined)
}

#[test]
fn after_an_attach_every_link_leads_where_it_did() {
    let hub = ("hub.md", "See [[db]].\n");
    let (home, dir) = attached(
        &[
            ("MEMORY.md", "- [Db](./db.md#port)\n- [[db|The database]]\n- [Hub](hub.md)\n"),
            ("db.md", "Port 5432.\n"),
            hub,
            ("ops/run.md", "See [db](../db.md) and ![it](../pic.png), not `](../db.md)`.\n"),
            ("pic.png", "old"),
            ("alias.md", "-> db.md"),
            ("outside.md", "-> $HOME/notes/outside.md"),
            ("me.local.md", "- My okapi\n"),
        ],
        &[
            ("MEMORY.md", "- [Hub](hub.md)\n"),
            ("db.md", "Port 6000.\n"),
            hub,
            ("pic.png", "new"),
            ("me.local.md", "x\n"),
        ],
    );
    let read = |path: &str| home.read(dir.join(path));
    assert_eq!(
        read("MEMORY.md"),
        "- [Hub](hub.md)\n- [Db](db-from-shop.md#port)\n- [[db-from-shop|The database]]\n- [Hub](hub-from-shop.md)\n"
    );
    assert_eq!([read("hub.md"), read("hub-from-shop.md")], ["See [[db]].\n", "See [[db-from-shop]].\n"]);
    assert_eq!(
        read("ops/run.md"),
        "See [db](../db-from-shop.md) and ![it](../pic-from-shop.png), not `](../db.md)`.\n"
    );
    assert_eq!(fs::read_link(dir.join("alias.md")).unwrap(), Path::new("db-from-shop.md"));
    assert_eq!(fs::read_link(dir.join("outside.md")).unwrap(), home.dir.join("notes/outside.md"));
    assert_eq!(read("me-from-shop.local.md"), "- My okapi\n");
    assert!(!bundle_of(&home, "store").contains("okapi"));
}

#[test]
fn joined_indexes_keep_each_line_in_its_setting() {
    let (never, may) =
        ("In production, never:\n\n- Run `make reset-db`\n", "On your laptop you may:\n\n- Run `make reset-db`\n");
    let (home, dir) = attached(&[("MEMORY.md", never)], &[("MEMORY.md", may)]);
    let index = home.read(dir.join("MEMORY.md"));
    assert!(index.contains(never), "{index}");
    assert!(index.contains(may), "{index}");

    let (home, _) = attached(&[("MEMORY.md", "---\nprivate: true\n---\n- My okapi\n")], &[("MEMORY.md", "- Plain\n")]);
    let sent = bundle_of(&home, "store");
    assert!(sent.contains("Plain"), "{sent}");
    assert!(!sent.contains("okapi"), "{sent}");
}

#[test]
fn a_joined_index_that_is_too_long_keeps_its_rules_loaded_and_its_notes_listed() {
    let index = |name: &str| {
        let pointers: String = (0..130).map(|at| format!("- [{name} {at}]({name}-{at}.md): a note\n")).collect();
        format!("# Memory\n\n{pointers}\n## Habits of {name}\n\n- Never deploy {name} on a Friday.\n")
    };
    let (home, dir) = attached(&[("MEMORY.md", &index("old"))], &[("MEMORY.md", &index("new"))]);
    let (loaded, rest) = (home.read(dir.join("MEMORY.md")), home.read(dir.join("index-continued.md")));
    assert!(loaded.lines().count() <= 200, "{loaded}");
    assert!(loaded.contains("(index-continued.md)"), "{loaded}");
    for name in ["old", "new"] {
        assert!(loaded.contains(&format!("Never deploy {name}")));
        for pointer in (0..130).map(|at| format!("({name}-{at}.md)")) {
            assert!(loaded.contains(&pointer) != rest.contains(&pointer), "{pointer}");
        }
    }
}

#[test]
fn undoing_an_attach_deletes_nothing_on_any_machine() {
    for has_own_note in [false, true] {
        let server = server();
        let (mut laptop, desk) = (first_machine(&server), Machine::new(&server, "desk").with_clone(&server));
        fs::rename(&laptop.home.cwd, laptop.home.dir.join("code/store")).unwrap();
        laptop.folder = "code/store";
        laptop.home.enter("code/store");
        if has_own_note {
            laptop.write("own.md", "- Written after the move\n");
        }
        let attach = || laptop.home.ok(&["projects", "attach", "shop", ".", "--yes"])["operation"].take();
        let attached = attach();
        laptop.sync();
        laptop.home.ok(&["undo", attached.as_str().unwrap()]);
        for _ in 0..2 {
            laptop.sync();
            desk.sync();
            assert!(NOTES.iter().all(|(name, text)| desk.memory()[*name] == *text), "{:?}", desk.memory());
            if holds(&laptop.home.memory_of("code/shop"), "Postmark") {
                attach();
            }
        }
    }
}

#[test]
fn a_synced_checkout_that_was_renamed_is_attached_with_no_approval() {
    for is_synced_first in [true, false] {
        let server = server();
        let mut laptop = first_machine(&server);
        laptop.write("rules.md", "- Never deploy on Friday.\n");
        laptop.write("MEMORY.md", "- Never push to main.\n- [Rules](rules.md)\n");
        laptop.sync();
        let before = laptop.memory();
        fs::rename(&laptop.home.cwd, laptop.home.dir.join("code/store")).unwrap();
        laptop.folder = "code/store";
        laptop.home.enter("code/store");
        if is_synced_first {
            laptop.sync();
        }
        laptop.home.ok(&["projects", "attach", "shop", ".", "--yes"]);
        laptop.sync();
        assert_eq!(laptop.memory(), before);
    }
}
