//! Share choices and dismissals follow a note when it moves, or when its project is attached.

use super::*;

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
