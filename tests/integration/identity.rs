//! Which repositories are one project, and what follows a note or a project when it moves.

use std::{fs, path::Path};

use crate::{carried::*, pair::*, projects::seen_by_agent, run::*};

const ACME: &str = "https://example.test/acme/api.git";
const GLOBEX: &str = "https://example.test/globex/api.git";

fn on_remote(server: &Home) -> String {
    server.git(&["--git-dir=remote", "log", "-p", "--all"])
}

fn questions(home: &Home) -> Vec<String> {
    column(&home.ok(&["projects"])["questions"], "id")
}

/// Clones the server's starter, and gives it a remote of its own or none.
fn from_starter(server: &Home, home: &Home, folder: &str, remote: Option<&str>) {
    server.git_in(&home.dir, &["clone", "-q", server.dir.join("shop").to_str().unwrap(), folder]);
    let change = remote.map_or(vec!["remote", "remove", "origin"], |url| vec!["remote", "set-url", "origin", url]);
    home.git_in(&home.dir.join(folder), &change);
}

/// A machine that works in `code/api`.
fn with_api(server: &Home, remote: Option<&str>) -> Machine {
    let mut machine = Machine::new(server, "code/api");
    from_starter(server, &machine.home, "code/api", remote);
    machine.home.enter("code/api");
    machine
}

#[test]
fn two_clones_of_a_starter_keep_their_own_memory() {
    for remote in [Some(ACME), None] {
        let server = server();
        let mut laptop = with_api(&server, remote);
        from_starter(&server, &laptop.home, "code/blog", None);
        laptop.home.enter("code/blog").ok(&["status"]);
        laptop.write("a.md", "- The zebra is acme's\n");
        laptop.home.enter("code/api").ok(&["sync", "add", "--yes"]);
        laptop.sync();
        assert!(laptop.sync()["notices"].to_string().contains("brain projects same"));
        let blog = laptop.home.memory_of("code/blog");
        assert!(!blog.exists());

        laptop.home.write(blog.join("b.md"), "- The okapi is the blog's\n");
        laptop.home.ok(&["sync", "add", "blog", "--yes"]);
        laptop.sync();
        laptop.sync();
        assert!(on_remote(&server).contains("okapi"));
        assert!(!holds(&blog, "zebra"));
        assert!(!holds(&laptop.note(""), "okapi"));
        assert_eq!(questions(&laptop.home), [""; 0]);
    }
}

#[test]
fn two_clones_part_when_one_gets_a_remote_of_its_own() {
    let server = server();
    let mut laptop = first_machine(&server);
    laptop.home.git_in(&laptop.home.dir, &["clone", "-q", server.dir.join("shop").to_str().unwrap(), "client/shop"]);
    laptop.home.enter("client/shop").ok(&["sync"]);
    laptop.home.git_in(&laptop.home.cwd, &["remote", "set-url", "origin", GLOBEX]);
    laptop.home.write(laptop.home.memory_of("client/shop").join("deal.md"), "- The okapi deal\n");
    laptop.home.write("projects/shop/plan.md", "The zebra plan.\n");
    laptop.sync();
    assert!(!on_remote(&server).contains("okapi"));
    assert!(!seen_by_agent(&laptop.home, "zebra").contains("zebra plan"));
}

#[test]
fn only_the_person_makes_two_repositories_with_one_first_commit_one_project() {
    let server = server();
    let (laptop, desk) = (with_api(&server, None), with_api(&server, None));
    laptop.write("a.md", "- The zebra memory\n");
    laptop.home.write("projects/api/plan.md", "The zebra plan.\n");
    laptop.home.ok(&["sync", "add", "--yes"]);
    laptop.sync();
    desk.sync();
    assert!(!seen_by_agent(&desk.home, "zebra").contains("zebra"));
    let [id] = &questions(&desk.home)[..] else { panic!("{}", desk.home.ok(&["projects"])) };
    assert!(desk.home.run(&["status"]).stdout.contains("the same project"));
    assert_eq!(desk.home.as_agent(0, &["projects"])["questions"], json!([]));
    desk.home.as_agent(4, &["projects", "same", id]);

    desk.home.ok(&["projects", "apart", id]);
    assert_eq!(questions(&desk.home), [""; 0]);
    desk.home.ok(&["undo"]);
    desk.write("b.md", "- From the desk\n");
    desk.home.ok(&["sync", "add", "--yes"]);
    desk.sync();
    assert_eq!(desk.memory().len(), 1);

    desk.home.ok(&["projects", "same", id]);
    desk.sync();
    laptop.sync();
    assert_eq!((desk.memory().len(), laptop.memory()), (2, desk.memory()));
    assert!(seen_by_agent(&desk.home, "zebra").contains("zebra plan"));
    assert_eq!([questions(&laptop.home), questions(&desk.home)].concat(), [""; 0]);
}

#[test]
fn namesakes_on_two_machines_keep_their_own_notes_in_one_trunk() {
    let server = server();
    let machines = [(ACME, "zebra"), (GLOBEX, "okapi")].map(|(remote, word)| {
        let machine = with_api(&server, Some(remote));
        machine.home.write("projects/api/plan.md", format!("The animal plan is {word}.\n"));
        machine.write("MEMORY.md", &format!("- The animal is a {word}\n"));
        machine.home.ok(&["sync", "add", "--yes"]);
        machine.sync();
        machine
    });
    let [laptop, desk] = &machines;
    let third = with_api(&server, Some(GLOBEX));
    for (machine, own, other) in [(laptop, "zebra", "okapi"), (desk, "okapi", "zebra"), (&third, "okapi", "zebra")] {
        assert_eq!(machine.sync()["proposal"], Value::Null);
        let seen = seen_by_agent(&machine.home, "animal");
        assert!(seen.contains(&format!("plan is {own}")), "{seen}");
        assert!(!seen.contains(other), "{seen}");
        assert_eq!(machine.memory()["MEMORY.md"], format!("- The animal is a {own}\n"));
        let shared = machine.home.ok(&["knit", "share", "api", "--dry-run"])["included"].to_string();
        assert!(shared.contains(&format!("plan is {own}")), "{shared}");
        assert!(!shared.contains(other), "{shared}");
    }
    assert_eq!(laptop.home.read("projects/globex-api/plan.md"), "The animal plan is okapi.\n");
    let saved = desk.home.ok(&["remember", "--project", "api", "Ours alone"]);
    assert!(saved["path"].as_str().unwrap().starts_with("projects/globex-api/"));
}

/// A home in which acme's `code/api` has notes, a memory and the person's trust.
fn with_acme(server: &Home) -> Machine {
    let machine = with_api(server, Some(ACME));
    machine.home.write("projects/api/plan.md", "The zebra plan.\n");
    machine.home.write(machine.home.cwd.join("CLAUDE.md"), "- Never feed the zebra.\n");
    machine.write("MEMORY.md", "- The zebra memory\n- Never ride it.\n");
    machine.home.ok(&["trust"]);
    machine.home.ok(&["status"]);
    machine
}

#[test]
fn a_strangers_repository_at_an_old_path_gets_nothing_of_the_old_project() {
    for is_from_starter in [true, false] {
        let server = server();
        let mut home = with_acme(&server).home;
        fs::rename(home.dir.join("code/api"), home.dir.join("code/kept")).unwrap();
        if is_from_starter {
            from_starter(&server, &home, "code/api", Some(GLOBEX));
        } else {
            home.repository("code/api", &[]);
        }
        let settings = r#"{"autoMemoryDirectory":"~/vault"}"#;
        home.lay_out(&[("vault/MEMORY.md", "A zebra vault.\n"), ("code/api/.claude/settings.json", settings)]);
        assert!(!seen_by_agent(&home, "zebra").contains("zebra"));
        assert!(!home.as_agent(0, &["changes"]).to_string().contains("zebra"));

        let [id] = &questions(&home)[..] else { panic!("{}", home.ok(&["projects"])) };
        home.ok(&["projects", "apart", id]);
        assert!(!holds(&home.memory_of("code/api"), "zebra"), "Claude Code itself would load it");
        assert!(!seen_by_agent(&home, "zebra").contains("zebra"));
        home.ok(&["projects", "attach", "api", "../kept", "--yes"]);
        assert!(!seen_by_agent(&home, "zebra").contains("zebra"));
        let seen = seen_by_agent(home.enter("code/kept"), "zebra");
        assert!(seen.contains("zebra plan"), "{seen}");
        assert!(holds(&home.memory_of("code/kept"), "zebra memory"), "{seen}");
    }
}

#[test]
fn a_fresh_clone_or_a_new_remote_is_still_the_project_and_a_fork_is_if_the_person_says_so() {
    let server = server();
    let home = with_acme(&server).home;
    let clone_anew = |remote| {
        fs::remove_dir_all(&home.cwd).unwrap();
        from_starter(&server, &home, "code/api", Some(remote));
    };
    let is_known = || ["zebra plan", "zebra memory"].map(|words| seen_by_agent(&home, "zebra").contains(words));
    clone_anew("git@example.test:acme/api");
    assert_eq!(is_known(), [true; 2]);
    home.git_in(&home.cwd, &["remote", "set-url", "origin", "https://example.test/acme/renamed"]);
    assert_eq!((is_known(), questions(&home).len()), ([true; 2], 0));
    clone_anew(GLOBEX);
    assert_eq!(is_known(), [false; 2]);
    home.ok(&["projects", "same", &questions(&home)[0]]);
    assert_eq!((is_known(), questions(&home).len()), ([true; 2], 0));
}

#[test]
fn a_repository_in_any_layout_is_recognised() {
    for layout in ["--ref-format=reftable", "--object-format=sha256"] {
        let mut home = Home::new();
        if !home.use_newer_git() && layout.contains("reftable") {
            continue;
        }
        home.git_in(&home.dir, &["init", "-q", layout, "api"]);
        home.git_in(&home.dir.join("api"), &["remote", "add", "origin", ACME]);
        assert_eq!(home.enter("api").ok(&["projects"])["projects"][0]["remote"], ACME);
    }
}

#[test]
fn a_clone_makes_a_folder_with_an_index_its_memory_only_after_trust() {
    let mut home = Home::new();
    home.lay_out(&[("vault/MEMORY.md", "- [Day](day.md)\n"), ("vault/day.md", "A private zebra.\n")]);
    home.repository("clone", &[(".claude/settings.json", r#"{"autoMemoryDirectory":"~/vault"}"#)]);
    assert!(!seen_by_agent(home.enter("clone"), "zebra").contains("zebra"));
    home.ok(&["trust"]);
    assert!(seen_by_agent(&home, "zebra").contains("private zebra"));
}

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

const PLANS: &str = "- We may sell\n- A buyer calls\n";

/// A home that has shared shop without `plans`, which is in the trunk or in Claude Code's memory.
fn shared_without_plans(is_in_trunk: bool) -> Home {
    let home = person("Sam", "- The pool has 8 workers\n");
    home.repository("code/shop", &[]);
    home.write(home.memory_of("code/shop").join("mail.md"), "- Emails go through Postmark\n");
    let folder = if is_in_trunk { home.trunk().join("projects/shop") } else { home.memory_of("code/shop") };
    home.write(folder.join("plans.md"), PLANS);
    assert!(!home.share_with(&["--except", "plans"]).decrypted().contains("sell"));
    home
}

fn bundle_of(home: &Home, project: &str) -> String {
    let file = home.dir.join("bundle").to_str().unwrap().to_owned();
    let report = home.ok(&["knit", "share", project, "--yes", "--file", &file]);
    Sent { code: report["code"].as_str().unwrap().into(), file, report }.decrypted()
}

#[test]
fn what_was_left_out_of_a_share_stays_out_when_its_project_is_attached() {
    for is_in_trunk in [true, false] {
        let home = shared_without_plans(is_in_trunk);
        fs::rename(home.dir.join("code/shop"), home.dir.join("code/store")).unwrap();
        home.ok(&["projects", "attach", "shop", "code/store", "--yes"]);
        let sent = bundle_of(&home, "store");
        assert!(sent.contains("Postmark"), "{sent}");
        assert!(sent.contains("8 workers"), "{sent}");
        assert!(!sent.contains("sell"), "{sent}");
    }
}

#[test]
fn what_was_left_out_of_a_share_stays_out_when_it_moves_and_changes() {
    let reword =
        |home: &Home, path: &str| home.write(path, home.read(path).replace("may sell", "will sell") + "- A deal\n");
    for path in ["projects/shop/roadmap.md", "projects/blog/next.md"] {
        let home = shared_without_plans(true);
        home.write("projects/blog/about.md", "- A blog\n");
        home.ok(&["mv", "plans", "lessons/on-the-way.md"]);
        home.ok(&["mv", "on-the-way", path]);
        reword(&home, path);
        let sent = bundle_of(&home, path.split('/').nth(1).unwrap());
        assert!(!sent.contains("sell"), "{sent}");
        assert!(!sent.contains("deal"), "{sent}");
        assert!(!sent.contains("buyer"), "{sent}");
    }

    let home = shared_without_plans(true);
    fs::rename(home.trunk().join("projects/shop/plans.md"), home.trunk().join("projects/shop/by-hand.md")).unwrap();
    reword(&home, "projects/shop/by-hand.md");
    assert!(!bundle_of(&home, "shop").contains("sell"));

    let home = shared_without_plans(true);
    home.ok(&["merge", "facts", "plans"]);
    home.write(FACTS, home.read(FACTS).replace("A buyer calls", "A buyer rings"));
    let sent = bundle_of(&home, "shop");
    assert!(sent.contains("8 workers"), "{sent}");
    assert!(!sent.contains("sell"), "{sent}");
    assert!(!sent.contains("buyer"), "{sent}");
}

#[test]
fn a_move_can_be_undone_after_a_share_and_a_private_name_is_not_lost_in_one() {
    let home = shared_without_plans(true);
    home.ok(&["mv", "plans", "roadmap"]);
    home.share_with(&["--except", "mail"]);
    home.ok(&["undo"]);
    home.write("projects/shop/me.local.md", "- My okapi\n");
    home.ok(&["mv", "me.local.md", "me"]);
    let sent = bundle_of(&home, "shop");
    assert!(!sent.contains("sell"), "{sent}");
    assert!(!sent.contains("okapi"), "{sent}");
}

#[test]
fn a_dismissal_follows_a_move_and_an_attach() {
    let home = Home::with(&[("lessons/a.md", "See [[unwritten]].\n")]);
    home.repository("code/shop", &[("CLAUDE.md", "See [the guide](missing.md).\n")]);
    home.write(home.memory_of("code/shop").join("b.md"), "See [it](nothing.md).\n");
    let dead_links = || {
        let checks = home.run(&["--json", "doctor"]).stdout.parse::<Value>().unwrap()["checks"].take();
        let links = checks.as_array().unwrap().iter().find(|check| check["name"] == "links").unwrap().to_string();
        ["unwritten", "missing.md", "nothing.md"].map(|word| links.contains(word))
    };
    assert_eq!(dead_links(), [true; 3]);
    home.ok(&["doctor", "dismiss", "--check", "links"]);
    home.ok(&["mv", "lessons/a.md", "meta/c.md"]);
    fs::rename(home.dir.join("code/shop"), home.dir.join("code/store")).unwrap();
    home.ok(&["projects", "attach", "shop", "code/store", "--yes"]);
    assert_eq!(dead_links(), [false; 3]);
    home.ok(&["doctor", "restore", "--check", "links"]);
    assert_eq!(dead_links(), [true; 3]);
}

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

/// The state as the release wrote it: no clone is on record, attachments are by path, and ties have only a first commit.
#[test]
fn what_the_release_stored_keeps_its_owner() {
    let server = server();
    let mut laptop = with_api(&server, None);
    let home = &laptop.home;
    from_starter(&server, home, "tmp/api", None);
    let first = home.git_in(&home.cwd, &["rev-parse", "HEAD"]).trim().to_owned();
    let project = |id: &str, folder: &str, also_owns: &[&str]| {
        json!({ "id": id, "name": folder.rsplit('/').next(), "path": home.dir.join(folder), "remote": null,
                "first_commit": first, "config_changed": 1, "also_owns": also_owns })
    };
    let known =
        [project("old", "code/old", &[]), project("api", "code/api", &[]), project("tmp-api", "tmp/api", &["api"])];
    let owner = json!({ "agent": "claude", "project": "api", "remote": null, "first_commit": first });
    let tie = json!({ "owner": owner, "copy": "claude-0123456789ab", "agreed": {}, "made": null });
    let text = |path: std::path::PathBuf| path.to_str().unwrap().to_owned();
    for (file, value) in [
        ("projects/known.json", json!(known)),
        ("projects/choices.json", json!({ "attached": { text(home.dir.join("code/old")): home.cwd } })),
        ("carried/trunk.json", json!({ "ties": { text(home.memory_of("code/api")): tie }, "stopped": [] })),
        // The name is the start of the SHA-256 of `old`.
        ("knit/choices/cba06b5736faf67e.json", json!({ "notes": ["plans.md"], "facts": [], "only": [], "ticked": [] })),
    ] {
        home.write(home.state().join(file), value.to_string());
    }
    home.write("config/agent-memory/claude-0123456789ab/about.json", owner.to_string());
    home.write("config/agent-memory/claude-0123456789ab/notes/there.md", "- From the other machine\n");
    home.write("projects/api/now.md", "The zebra of now.\n");
    home.write("projects/old/then.md", "The zebra of then.\n");
    laptop.write("plans.md", PLANS);

    for _ in 0..2 {
        laptop.sync();
        let seen = seen_by_agent(&laptop.home, "zebra");
        assert!(seen.contains("of now"), "{seen}");
        assert!(seen.contains("of then"), "{seen}");
    }
    assert_eq!(laptop.memory().len(), 2);
    assert!(on_remote(&server).contains("claude-0123456789ab/notes/plans.md"));
    assert!(!bundle_of(&laptop.home, "api").contains("sell"));
    assert_eq!(column(&laptop.home.ok(&["projects"])["projects"], "id"), ["api", "tmp-api"]);
    assert!(seen_by_agent(laptop.home.enter("tmp/api"), "zebra").contains("of now"));

    laptop.home.repository("code/old", &[]);
    assert!(!seen_by_agent(laptop.home.enter("code/old"), "zebra").contains("zebra"));
    assert!(seen_by_agent(laptop.home.enter("code/api"), "zebra").contains("of then"));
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

/// Syncs as the first release did, which made no claims.
fn sync_unclaimed(machine: &Machine) {
    machine.home.ok(&["save"]);
    if !machine.home.git(&["ls-remote", "origin"]).is_empty() {
        machine.home.git(&["pull", "-q", "--no-rebase", "--no-edit", "--allow-unrelated-histories", "origin", "main"]);
    }
    machine.home.git(&["push", "-q", "origin", "main"]);
}

/// Two machines with an `api` each, and a note about it that is named after a word or else `name`.
fn two_apis(server: &Home, second: &str, name: Option<&str>) -> [Machine; 2] {
    [(ACME, "zebra"), (second, "okapi")].map(|(remote, word)| {
        let machine = with_api(server, Some(remote));
        if remote == GLOBEX {
            fs::remove_dir_all(&machine.home.cwd).unwrap();
            machine.home.git_in(&machine.home.repository("code/api", &[]), &["remote", "add", "origin", remote]);
        }
        machine.home.write(format!("projects/api/{}.md", name.unwrap_or(word)), format!("The animal is {word}.\n"));
        machine
    })
}

fn animals_seen(machine: &Machine) -> [bool; 2] {
    let shared = machine.home.run(&["--json", "knit", "share", "api", "--dry-run"]).stdout;
    let (seen, shared) =
        (seen_by_agent(&machine.home, "animal"), shared.parse::<Value>().unwrap()["included"].to_string());
    let both = [seen, shared].map(|text| ["is zebra", "is okapi"].map(|words| text.contains(words)));
    assert_eq!(both[0], both[1], "an agent and a share get the same");
    both[0]
}

#[test]
fn notes_that_arrive_unclaimed_are_not_a_namesakes_and_their_writer_keeps_them() {
    let sibling = "https://example.test/initech/api.git";
    for (second, name, is_claim_fetched) in
        [(GLOBEX, None, false), (GLOBEX, Some("plan"), true), (sibling, None, false)]
    {
        let server = server();
        let [laptop, desk] = two_apis(&server, second, name);
        sync_unclaimed(&laptop);
        desk.sync();
        assert_eq!((animals_seen(&desk), questions(&desk.home).len()), ([false, true], 1));
        if is_claim_fetched {
            sync_unclaimed(&laptop);
        }
        for (machine, seen) in [(&laptop, [true, false]), (&desk, [false, true]), (&laptop, [true, false])] {
            machine.sync();
            assert_eq!(animals_seen(machine), seen, "{second} {name:?}");
        }
        assert_eq!(questions(&desk.home), [""; 0]);
    }
}

#[test]
fn a_note_that_arrives_unclaimed_is_the_projects_once_its_writer_or_the_person_says_so() {
    for is_answered in [true, false] {
        let server = server();
        let (laptop, desk) = (with_api(&server, Some(ACME)), with_api(&server, Some(ACME)));
        laptop.home.write("projects/api/plan.md", "The animal is zebra.\n");
        sync_unclaimed(&laptop);
        desk.sync();
        assert!(!seen_by_agent(&desk.home, "animal").contains("zebra"));
        if is_answered {
            desk.home.ok(&["projects", "same", &questions(&desk.home)[0]]);
        } else {
            laptop.sync();
            desk.sync();
        }
        assert_eq!((animals_seen(&desk), questions(&desk.home).len()), ([true, false], 0));
    }
}

#[test]
fn two_addresses_that_shared_a_folder_before_any_claim_both_keep_it() {
    for (is_in_step, is_claim_fetched) in [(true, false), (false, false), (true, true)] {
        let server = server();
        let [laptop, desk] = two_apis(&server, "git@work-alias:acme/api.git", None);
        sync_unclaimed(&laptop);
        sync_unclaimed(&desk);
        if is_in_step {
            sync_unclaimed(&laptop);
        }
        laptop.sync();
        if is_claim_fetched {
            sync_unclaimed(&desk);
        }
        for machine in [&desk, &laptop] {
            machine.sync();
            assert_eq!((animals_seen(machine), questions(&machine.home).len()), ([true; 2], 0));
            assert_eq!(column(&machine.home.ok(&["projects"])["projects"], "id"), ["api"]);
        }
    }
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
fn a_copy_of_a_repository_with_no_remote_is_still_the_project() {
    let server = server();
    let laptop = with_api(&server, None);
    let home = &laptop.home;
    home.write("projects/api/plan.md", "The zebra plan.\n");
    laptop.write("a.md", "- The zebra memory\n");
    home.ok(&["sync", "add", "--yes"]);
    laptop.sync();
    home.git_in(&home.cwd, &["commit", "-q", "--allow-empty", "-m", "Work"]);
    home.ok(&["status"]);
    fs::rename(&home.cwd, home.dir.join("old")).unwrap();
    let copied = home.program("cp").current_dir(&home.dir).args(["-a", "old", "code/api"]).status().unwrap();
    assert!(copied.success());
    laptop.write("b.md", "- After the copy\n");
    laptop.sync();
    let seen = seen_by_agent(home, "zebra");
    assert!(seen.contains("zebra plan"), "{seen}");
    assert!(seen.contains("zebra memory"), "{seen}");
    assert!(on_remote(&server).contains("After the copy"));
    assert!(questions(home).is_empty());

    fs::remove_dir_all(&home.cwd).unwrap();
    from_starter(&server, home, "code/api", None);
    assert!(!seen_by_agent(home, "zebra").contains("zebra"));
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

#[test]
fn a_strangers_repository_gets_no_trust_even_if_the_projects_cannot_be_saved() {
    for locks in [&["projects.lock"][..], &["projects.lock", "roots.lock"]] {
        let server = server();
        let home = with_acme(&server).home;
        for lock in locks.iter().map(|name| home.state().join(name)) {
            fs::remove_file(&lock).unwrap();
            fs::create_dir(&lock).unwrap();
        }
        fs::remove_dir_all(&home.cwd).unwrap();
        home.lay_out(&[("vault/MEMORY.md", "A zebra vault.\n")]);
        home.repository("code/api", &[(".claude/settings.json", r#"{"autoMemoryDirectory":"~/vault"}"#)]);
        assert!(!seen_by_agent(&home, "zebra").contains("zebra"));
    }
}

#[test]
fn what_either_of_two_joined_projects_left_out_with_only_stays_out() {
    let home = Home::new();
    for name in ["shop", "store"] {
        home.repository(&format!("code/{name}"), &[]);
        for note in ["both", name, if name == "shop" { "store-plans" } else { "shop-plans" }] {
            home.write(
                home.memory_of(&format!("code/{name}")).join(format!("{note}.md")),
                format!("- {note} of {name}\n"),
            );
        }
        let file = home.dir.join(name).to_str().unwrap().to_owned();
        home.ok(&["knit", "share", name, "--yes", "--file", &file, "--only", "both*", "--only", &format!("{name}*")]);
        home.write(
            home.memory_of(&format!("code/{name}")).join(format!("store-later-{name}.md")),
            format!("- Later in {name}\n"),
        );
    }
    fs::remove_dir_all(home.dir.join("code/shop")).unwrap();
    home.ok(&["projects", "attach", "shop", "code/store", "--yes"]);
    home.write(home.memory_of("code/store").join("store-new.md"), "- A new okapi\n");
    let sent = bundle_of(&home, "store");
    assert!(sent.contains("both of store"), "{sent}");
    assert!(sent.contains("both of shop"), "{sent}");
    assert!(!["plans", "Later in shop", "okapi"].iter().any(|word| sent.contains(word)), "{sent}");
}
