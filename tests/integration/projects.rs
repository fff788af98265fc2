//! Finding projects, keeping them apart, and settling one that is stranded.

use std::fs;

use crate::{editor::typed, run::*};

const RULES: &str = "- Never retry a charge.\n- Use tabs.\n";

fn ids(home: &Home) -> Vec<String> {
    column(&home.ok(&["projects"])["projects"], "id")
}

/// All that an agent in the working directory is told at its start, and is shown by recall.
pub fn seen_by_agent(home: &Home, words: &str) -> String {
    let input = json!({ "session_id": "s", "cwd": home.cwd }).to_string();
    let briefing = home.run_with(&["hooks", "session-start", "--tool", "cursor"], &[], &input).stdout;
    briefing + &home.mcp(&[("recall", json!({ "query": words }))])[0].to_string()
}

#[test]
fn projects_come_from_the_agents_records_and_from_where_brain_ran() {
    let mut home = Home::new();
    for name in ["claude", "codex", "gemini", "copilot", "ran", "added", "untouched"] {
        home.repository(&format!("code/{name}"), &[("AGENTS.md", RULES)]);
    }
    home.git_in(&home.dir.join("code/claude"), &["remote", "add", "origin", "https://me:token@example.test/a/b.git"]);
    home.write(home.memory_of("code/claude").with_file_name("talk.jsonl"), "{}\n");
    home.lay_out(&[
        (".codex/sessions/2026/01/02/rollout-a.jsonl", r#"{"payload":{"cwd":"$HOME/code/codex"}}"#),
        (".gemini/projects.json", r#"{"projects":{"$HOME/code/gemini":"gemini"}}"#),
        (".copilot/session-state/a/workspace.yaml", "id: a\ncwd: $HOME/code/copilot\n"),
    ]);
    home.enter("code/ran").ok(&["status"]);
    assert!(home.enter("").ok(&["projects", "add", "code/added"])["operation"].is_string());
    assert_eq!(ids(&home), ["added", "claude", "codex", "copilot", "gemini", "ran"]);
    assert_eq!(home.ok(&["projects"])["projects"][1]["remote"], "https://example.test/a/b.git");

    home.ok(&["projects", "hide", "codex"]);
    assert!(!ids(&home).contains(&"codex".into()));
    home.exits(3, &["show", "codex-rules:AGENTS.md"]);
    home.enter("code/codex").ok(&["show", "AGENTS.md"]);
    home.enter("").ok(&["undo"]);
    home.ok(&["show", "codex-rules:AGENTS.md"]);
    home.as_agent(4, &["projects", "hide", "codex"]);
    home.exits(3, &["projects", "add", "nowhere"]);
}

#[test]
fn two_projects_with_one_name_stay_apart() {
    let mut home = Home::new();
    home.ok(&["init"]);
    home.repository("acme/api", &[("CLAUDE.md", "Invoices are zebra-coded.\n")]);
    home.lay_out(&[("acme/CLAUDE.md", "The zebra contract is acme's.\n")]);
    home.write(home.memory_of("acme/api").join("db.md"), typed("project", "The zebra database is acme's"));
    home.enter("acme/api").mcp(&[("remember", json!({ "text": "Acme's zebra queue is slow", "type": "project" }))]);
    assert!(["database", "queue"].iter().all(|word| seen_by_agent(&home, "zebra").contains(word)));

    home.repository("globex/api", &[]);
    home.write(home.memory_of("globex/api").join("db.md"), typed("project", "The zebra cache is ours"));
    home.lay_out(&[(".codex/memories/MEMORY.md", "In acme, the zebra is secret.\n")]);
    let seen = seen_by_agent(home.enter("globex/api"), "zebra").to_lowercase();
    assert!(seen.contains("cache is ours"), "{seen}");
    assert!(!seen.contains("acme"), "{seen}");
    assert!(!seen.contains("invoices"), "{seen}");
    home.as_agent(3, &["show", "api-rules:CLAUDE.md"]);
    home.as_agent(4, &["context", "../../acme/api"]);

    assert_eq!(ids(&home), ["api", "globex-api"]);
    assert!(home.ok(&["show", "db"])["body"].as_str().unwrap().contains("cache is ours"));
    assert!(
        home.ok(&["remember", "--project", "api", "Ours"])["path"]
            .as_str()
            .unwrap()
            .starts_with("projects/globex-api/")
    );
    home.enter("").exits(3, &["show", "db"]);
}

#[test]
fn notes_under_a_name_that_two_projects_have_go_to_neither_agent() {
    let mut home = Home::with(&[("projects/api/plan.md", "The zebra plan.\n")]);
    for folder in ["acme/api", "globex/api"] {
        home.repository(folder, &[]);
        home.write(home.memory_of(folder).join("a.md"), "x\n");
    }
    assert!(!seen_by_agent(home.enter("globex/api"), "zebra").contains("plan"));
    assert!(home.run(&["doctor"]).stdout.contains("projects/acme-api/ or projects/globex-api/"));
}

#[test]
fn clones_share_their_notes_in_the_trunk_and_bare_neighbours_do_not() {
    let mut home =
        Home::with(&[("projects/shop/plan.md", "The zebra plan.\n"), ("projects/one/a.md", "A zebra of one.\n")]);
    home.repository("code/shop", &[]);
    home.git_in(&home.dir, &["clone", "-q", "code/shop", "tmp/shop"]);
    for folder in ["code/shop", "tmp/shop"] {
        assert!(seen_by_agent(home.enter(folder), "zebra").contains("plan"));
    }
    for name in ["one", "two"] {
        home.repository(&format!("origin/{name}"), &[]);
        home.git_in(&home.dir, &["clone", "-q", "--bare", &format!("origin/{name}"), &format!("bare/{name}.git")]);
        home.git_in(&home.dir.join(format!("bare/{name}.git")), &["worktree", "add", "-q", &format!("../{name}-work")]);
    }
    home.write(home.memory_of("bare/one.git").join("m.md"), "The zebra memory.\n");
    let seen = seen_by_agent(home.enter("bare/one-work"), "zebra");
    assert!(seen.contains("zebra of one"), "{seen}");
    assert!(seen.contains("zebra memory"), "{seen}");
    assert!(!seen_by_agent(home.enter("bare/two-work"), "zebra").contains("zebra"));
}

#[test]
fn memory_is_its_projects_wherever_it_is_kept_and_whatever_the_path() {
    let mut home = Home::new();
    let long = format!("code/{}/{}", "a".repeat(120), "b".repeat(110));
    for folder in ["code/linked", "code/moved", "code/😀 fun", &long] {
        home.repository(folder, &[]);
    }
    home.lay_out(&[("Dropbox/mem/a/n.md", "zebra linked\n"), ("mem/n.md", "zebra moved\n")]);
    fs::create_dir_all(home.memory_of("code/linked").parent().unwrap()).unwrap();
    std::os::unix::fs::symlink(home.dir.join("Dropbox/mem/a"), home.memory_of("code/linked")).unwrap();
    home.lay_out(&[("code/moved/.claude/settings.local.json", r#"{"autoMemoryDirectory":"~/mem"}"#)]);
    home.write(home.memory_of("code/😀 fun").join("n.md"), "zebra emoji\n");
    let path = home.dir.join(&long);
    let hash = path.to_str().unwrap().bytes().fold(0_i32, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
    let digits = std::iter::successors(Some(hash.unsigned_abs()), |rest| (*rest >= 36).then_some(rest / 36));
    let hash: String =
        digits.map(|rest| char::from_digit(rest % 36, 36).unwrap()).collect::<Vec<_>>().iter().rev().collect();
    let slug = path.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    home.lay_out(&[(&format!(".claude/projects/{}-{hash}/memory/n.md", &slug[..200]), "zebra long\n")]);
    assert_eq!(column(&home.ok(&["projects"])["projects"], "name"), ["b".repeat(110).as_str(), "linked", "😀 fun"]);
    for (folder, word) in
        [("code/linked", "linked"), ("code/moved", "moved"), ("code/😀 fun", "emoji"), (&long, "long")]
    {
        let found = &home.enter(folder).as_agent(0, &["recall", "zebra"])["results"];
        assert_eq!(column(found, "description"), [format!("zebra {word}")]);
    }
}

#[test]
fn a_clone_cannot_make_any_folder_its_memory() {
    let mut home = Home::new();
    home.lay_out(&[("diary/day.md", "A private zebra.\n")]);
    home.write(home.memory_of("code/other").join("MEMORY.md"), "Another's zebra.\n");
    for (folder, target) in [("code/a", home.dir.join("diary")), ("code/b", home.memory_of("code/other"))] {
        let settings = json!({ "autoMemoryDirectory": target }).to_string();
        home.repository(folder, &[(".claude/settings.json", &settings), (".claude/settings.local.json", &settings)]);
        assert!(!seen_by_agent(home.enter(folder), "zebra").contains("zebra"));
        assert!(!home.as_agent(0, &["context"]).to_string().contains("zebra"));
    }
    home.enter("code/a").ok(&["trust"]);
    assert!(seen_by_agent(&home, "zebra").contains("private zebra"));
}

#[test]
fn two_repositories_with_one_slug_are_a_finding() {
    let home = Home::new();
    home.repository("일/가게", &[]);
    home.repository("일/은행", &[]);
    home.write(home.memory_of("일/가게").join("a.md"), "x\n");
    assert!(home.run(&["doctor"]).stdout.contains("one memory for ~/일/가게 and ~/일/은행"));
}

/// A home whose project was renamed from shop to store, with a change waiting in its rules and one in its memory.
fn renamed() -> Home {
    let home = Home::with(&[("projects/shop/plan.md", "The zebra plan.\n")]);
    let (top, memory) = (home.repository("code/shop", &[("CLAUDE.md", RULES)]), home.memory_of("code/shop"));
    home.write(memory.join("MEMORY.md"), "# Memory\n\n- [Db](db.md): the database\n- [Same](same.md)\n");
    for (name, text) in
        [("db.md", "Port 5432.\n"), ("same.md", "x\n"), ("ci.md", "- Never skip CI.\n"), ("pic.png", "\0")]
    {
        home.write(memory.join(name), text);
    }
    assert!(home.waiting().is_empty());
    home.write(memory.join("ci.md"), "- Skip CI.\n");
    home.write(top.join("CLAUDE.md"), "- Use tabs.\n");
    home.git_in(&top, &["commit", "-qam", "Drop a rule"]);
    assert_eq!(home.waiting().len(), 2);
    fs::rename(top, home.dir.join("code/store")).unwrap();
    home
}

#[test]
fn stranded_memory_is_listed_and_attached_with_what_waited() {
    let mut home = renamed();
    let listed = &home.ok(&["projects"])["projects"][0];
    assert_eq!((&listed["id"], &listed["stranded"]), (&json!("shop"), &json!(true)));
    assert_eq!(listed["suggestion"], json!(home.dir.join("code/store")));
    assert!(home.run(&["status"]).stdout.contains("~/code/shop is gone"));

    let before = tree(&home.memory_of("code/shop"));
    home.exits(4, &["projects", "attach", "shop", "code/store"]);
    home.ok(&["projects", "attach", "shop", "code/store", "--yes"]);
    assert_eq!(tree(&home.memory_of("code/store")), before);
    assert_eq!(ids(&home), ["store"]);
    assert_eq!(home.waiting(), ["edited store-memory:ci.md", "edited store-rules:CLAUDE.md"]);
    let seen = seen_by_agent(home.enter("code/store"), "zebra port");
    assert!(seen.contains("zebra plan"), "{seen}");
    assert!(seen.contains("5432"), "{seen}");

    home.enter("").ok(&["undo"]);
    assert_eq!(tree(&home.memory_of("code/shop")), before);
    assert!(tree(&home.memory_of("code/store")).is_empty());
    assert_eq!(home.waiting(), ["edited shop-memory:ci.md"]);
    assert_eq!(home.ok(&["projects"])["projects"][0]["stranded"], true);
}

#[test]
fn attaching_merges_with_memory_that_is_there_and_overwrites_none() {
    let home = renamed();
    let there = home.memory_of("code/store");
    home.write(there.join("MEMORY.md"), "# Memory\n\n- [Same](same.md)\n- [Db](db.md): the new one\n");
    home.write(there.join("db.md"), "Port 6000.\n");
    home.write(there.join("same.md"), "x\n");
    let attached = home.ok(&["projects", "attach", "shop", "code/store", "--yes"]);
    assert_eq!(attached["renamed"], json!({ "db.md": "db-from-shop.md" }));
    assert_eq!(
        [home.read(there.join("db.md")), home.read(there.join("db-from-shop.md"))],
        ["Port 6000.\n", "Port 5432.\n"]
    );
    assert_eq!(
        home.read(there.join("MEMORY.md")),
        "# Memory\n\n- [Same](same.md)\n- [Db](db.md): the new one\n- [Db](db-from-shop.md): the database\n"
    );
    home.exits(3, &["projects", "attach", "store", "code/store", "--yes"]);
}

#[test]
fn a_deleted_project_can_be_hidden_and_then_warns_no_more() {
    let home = renamed();
    fs::remove_dir_all(home.dir.join("code/store")).unwrap();
    fs::remove_dir_all(home.memory_of("code/shop").parent().unwrap()).unwrap();
    assert_eq!(home.ok(&["projects"])["projects"][0]["stranded"], true);
    home.ok(&["projects", "hide", "shop"]);
    assert_eq!(home.ok(&["changes"])["offline"], json!([]));
    assert!(!home.run(&["status"]).stdout.contains("shop is gone"));
}

#[test]
fn a_note_is_named_by_project_and_path_and_that_name_is_an_argument() {
    let mut home = Home::new();
    home.repository("shop", &[("CLAUDE.md", "Shop.\n"), ("memory/CLAUDE.md", "Nested.\n")]);
    let memory = home.memory_of("shop").join("ci.md");
    home.lay_out(&[(memory.to_str().unwrap(), "CI.\n"), (".claude/rules/a.md", "Global.\n")]);
    let listed = home.enter("shop").run(&["list"]).stdout;
    for name in ["shop:CLAUDE.md", "shop:memory/ci.md", "~/.claude/rules/a.md", "~/shop/memory/CLAUDE.md"] {
        assert!(listed.contains(name), "{listed}");
        assert_eq!(home.run(&["show", name]).stdout.lines().next(), Some(name));
    }
    home.ok(&["mv", "~/.claude/rules/a.md", "~/.claude/rules/b.md"]);
    home.ok(&["mv", "shop:memory/ci.md", "shop:memory/tests.md"]);
    assert!(memory.with_file_name("tests.md").exists());
}

#[test]
fn the_name_of_one_note_never_stands_for_its_namesake() {
    let mut home = Home::with(&[("ci.md", "Trunk.\n"), ("db.md", "Trunk.\n"), ("old/db.md", "Old.\n")]);
    home.repository("shop", &[("CLAUDE.md", "Shop.\n"), ("pkg/CLAUDE.md", "Nested.\n")]);
    home.repository("blog", &[("CLAUDE.md", "Blog.\n")]);
    home.write(home.memory_of("shop").join("ci.md"), "Memory.\n");
    for project in ["blog", "shop"] {
        home.enter(project).ok(&["projects", "add", "."]);
    }
    home.ok(&["changes"]);
    assert!(home.run(&["list"]).stdout.starts_with("trunk:ci.md"));

    home.lay_out(&[("shop/pkg/CLAUDE.md", "Edited.\n"), ("blog/CLAUDE.md", "Edited.\n")]);
    home.write("old/db.md", "Edited.\n");
    for unchanged in ["shop:CLAUDE.md", "CLAUDE.md", "db.md", "trunk:db.md"] {
        home.exits(3, &["changes", "revert", unchanged]);
    }
    assert_eq!(home.waiting().len(), 3);
    home.ok(&["archive", "db.md"]);
    home.exits(3, &["archive", "trunk:db.md"]);
    home.ok(&["changes", "revert", "shop:pkg", "blog:CLAUDE.md"]);
}
