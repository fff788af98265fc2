//! Clones, forks, copies and namesakes: which are the same project.

use super::*;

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
fn a_clone_under_another_name_gets_the_projects_notes_unless_it_has_a_twin() {
    let server = server();
    let laptop = with_api(&server, Some(ACME));
    laptop.home.write("projects/api/plan.md", "The animal plan is zebra.\n");
    laptop.sync();
    let mut desk = Machine::new(&server, "code/backend");
    from_starter(&server, &desk.home, "code/backend", Some(ACME));
    desk.home.enter("code/backend").ok(&["projects", "add", "."]);
    desk.sync();
    assert!(seen_by_agent(&desk.home, "animal").contains("zebra"));
    from_starter(&server, &desk.home, "code/blog", Some(ACME));
    desk.home.enter("code/blog").ok(&["projects", "add", "."]);
    assert!(!seen_by_agent(&desk.home, "animal").contains("zebra"));
}
