//! One trunk on two machines.

use crate::{pair::*, run::*};

/// Two machines that are in step, and the home that holds their remote.
pub fn machines(facts: &str) -> (Home, Home, Home) {
    let (server, laptop, desk) =
        (Home::with(&[("x", "")]), Home::with(&[(FACTS, facts), ("old.md", "x\n")]), Home::new());
    server.git(&["init", "-q", "--bare", "remote"]);
    for home in [&laptop, &desk] {
        home.ok(&["init"]);
        home.git(&["remote", "add", "origin", server.trunk().join("remote").to_str().unwrap()]);
    }
    assert!(laptop.exits(4, &["push"])["error"]["choices"].as_array().unwrap().contains(&json!(FACTS)));
    laptop.ok(&["push", "--yes"]);
    desk.ok(&["sync"]);
    laptop.ok(&["sync"]);
    (laptop, desk, server)
}

#[test]
fn both_sides_edits_and_deletions_are_merged_by_fact() {
    let (laptop, desk, _server) = machines("- The pool size is 8\n- Logs are kept for 14 days\n- Old fact\n");
    laptop.write(FACTS, "- The pool size is 8\n- Logs are kept for 30 days\n- From the laptop\n");
    std::fs::remove_file(laptop.trunk().join("old.md")).unwrap();
    desk.write(FACTS, "- The pool size is 12\n- Logs are kept for 14 days.\n- Old fact\n- Desk says hello\n");
    laptop.ok(&["sync"]);
    desk.exits(4, &["push"]);
    assert_eq!(desk.ok(&["sync"])["proposal"], Value::Null);
    laptop.ok(&["sync"]);
    assert_eq!(
        desk.read(FACTS),
        "- The pool size is 12\n- Logs are kept for 30 days\n- Desk says hello\n- From the laptop\n"
    );
    assert_eq!(laptop.read(FACTS), desk.read(FACTS));
    assert!(!desk.has("old.md"));
    assert!(desk.git(&["status", "--porcelain"]).is_empty());
    assert_eq!(desk.git(&["log", "-1", "--format=%p"]).split_whitespace().count(), 2);
    desk.ok(&["undo"]);
    assert!(desk.has("old.md"));
}

#[test]
fn true_conflicts_wait_in_the_inbox_and_hold_back_the_push() {
    let (laptop, desk, _server) = machines("- The pool size is 8\n- Middle\n- The cache holds 100 pages\n");
    laptop.write(FACTS, "- The pool size is 16\n- Middle\n");
    desk.write(FACTS, "- The pool size is 12\n- Middle\n- The cache holds 500 pages\n");
    laptop.ok(&["sync"]);
    let id = desk.ok(&["sync"])["proposal"].as_str().unwrap().to_owned();
    let conflicts = &desk.ok(&["inbox", "show", &id])["conflicts"];
    assert_eq!(column(conflicts, "theirs"), ["- The pool size is 16", "null"]);
    assert_eq!(desk.exits(4, &["push"])["error"]["code"], "unsettled");
    column(conflicts, "id").iter().for_each(|conflict| _ = desk.ok(&["knit", "resolve", conflict, "--keep", "theirs"]));
    desk.ok(&["inbox", "accept", &id]);
    desk.ok(&["sync"]);
    laptop.ok(&["sync"]);
    assert_eq!([laptop.read(FACTS), desk.read(FACTS)], ["- The pool size is 16\n- Middle\n"; 2]);
}

#[test]
fn a_secret_in_any_unpushed_commit_stops_the_push() {
    let (laptop, _desk, server) = machines("- A fact\n");
    laptop.write("a.md", "DB_PASSWORD=opensesame99\n");
    laptop.ok(&["save"]);
    laptop.write("a.md", "clean\n");
    let error = laptop.exits(4, &["push", "--yes"]).to_string();
    assert!(error.contains("a.md:1"));
    assert!(!error.contains("opensesame"));
    assert!(!server.git(&["--git-dir=remote", "log", "-p", "--all"]).contains("a.md"));
    laptop.as_agent(4, &["sync"]);
}

#[test]
fn absorbed_facts_stay_unshareable_on_the_second_machine() {
    let (laptop, desk, server) = machines("- My own\n");
    laptop.absorb(&person("Samantha", "- Emails go through Postmark\n").share(), &[]);
    laptop.ok(&["sync"]);
    desk.ok(&["sync"]);
    assert!(desk.read(FACTS).contains("Postmark"));
    assert!(!desk.share().decrypted().contains("Postmark"));
    assert!(!server.git(&["--git-dir=remote", "log", "-p", "--all"]).contains("Samantha"));
}

#[test]
fn a_merge_neither_doubles_a_fact_nor_drops_a_personal_mark() {
    let (laptop, desk, _server) = machines("- One\n- Two\n\n## Health\n- Takes insulin\n");
    laptop.write(FACTS, "- Both added\n- One\n- Two\n\n## Health #personal\n- Takes insulin\n");
    desk.write(FACTS, "- One\n- Two\n- Both added\n\n## Health notes\n- Takes insulin\n");
    laptop.ok(&["sync", "--private", "send"]);
    assert!(desk.ok(&["sync", "--private", "send"])["notices"][0].as_str().unwrap().contains("personal mark"));
    assert_eq!(desk.read(FACTS).matches("Both added").count(), 1);
    assert_eq!(desk.ok(&["knit", "share", "shop", "--dry-run"])["included"], json!([]));
}

#[test]
fn what_a_sync_changed_waits_in_review_and_undoing_it_takes_nothing_from_the_other_machine() {
    let (laptop, desk, _server) = machines("- One\n");
    desk.ok(&["changes", "keep"]);
    let path = laptop.ok(&["remember", "Ship on Tuesdays"])["path"].as_str().unwrap().to_owned();
    laptop.write(FACTS, "- One\n- From the laptop\n");
    laptop.ok(&["sync"]);
    desk.ok(&["sync"]);
    assert_eq!(column(&desk.ok(&["changes"])["changes"], "path"), ["MEMORY.md", &path, FACTS]);

    desk.ok(&["undo"]);
    assert_eq!(desk.ok(&["changes"])["changes"], json!([]));
    desk.write(FACTS, "- From the desk\n- One\n");
    desk.ok(&["save"]);
    assert_eq!(desk.exits(4, &["push"])["error"]["code"], "unsettled");
    desk.ok(&["sync"]);
    // The sync that brought them back can be undone in turn.
    desk.ok(&["undo"]);
    desk.ok(&["sync"]);
    laptop.ok(&["sync"]);
    for home in [&laptop, &desk] {
        assert!(home.has(&path));
        assert_eq!(home.read(FACTS), "- From the desk\n- One\n- From the laptop\n");
    }
    desk.ok(&["push"]);
}

#[test]
fn undoing_a_sync_answers_none_of_its_questions() {
    let (laptop, desk, _server) = machines("- The pool size is 8\n");
    laptop.write(FACTS, "- The pool size is 16\n");
    desk.write(FACTS, "- The pool size is 12\n");
    laptop.ok(&["sync"]);
    desk.ok(&["sync"]);
    desk.ok(&["undo"]);
    assert!(desk.ok(&["sync"])["proposal"].is_string());
    laptop.ok(&["sync"]);
    assert_eq!(laptop.read(FACTS), "- The pool size is 16\n");
}

#[test]
fn a_heading_that_both_machines_renamed_is_one_question() {
    let (laptop, desk, _server) = machines("## Staging\n- Wiped nightly\n\n## Production\n- Backed up\n");
    laptop.write(FACTS, "## Local only\n- Wiped nightly\n- Has fake cards\n\n## Production\n- Backed up\n");
    desk.write(FACTS, "## Staging and QA\n- Wiped nightly\n\n## Production\n- Backed up\n");
    laptop.ok(&["sync"]);
    let id = desk.ok(&["sync"])["proposal"].as_str().unwrap().to_owned();
    let conflicts = &desk.ok(&["inbox", "show", &id])["conflicts"];
    assert_eq!(column(conflicts, "theirs"), ["## Local only"]);
    assert_eq!(
        desk.read(FACTS),
        "## Staging and QA\n- Wiped nightly\n- Has fake cards\n\n## Production\n- Backed up\n"
    );
    desk.ok(&["knit", "resolve", &column(conflicts, "id")[0], "--keep", "theirs"]);
    desk.ok(&["inbox", "accept", &id]);
    assert_eq!(desk.read(FACTS), laptop.read(FACTS));
}

#[test]
fn converted_line_endings_and_a_large_attachment_do_not_stop_a_sync() {
    let (laptop, desk, _server) = machines("- One\n");
    desk.git(&["config", "core.autocrlf", "input"]);
    desk.write("windows.md", "- A\r\n- B\r\n");
    desk.ok(&["sync"]);
    laptop.ok(&["sync"]);
    laptop.write("windows.md", "- A\n- B\n- C\n");
    laptop.write("manual.pdf", [&b"%PDF-1.7\n"[..], &vec![0; 17 << 20]].concat());
    laptop.git(&["add", "-A"]);
    laptop.git(&["commit", "-qm", "More"]);
    laptop.git(&["push", "-q", "origin", "main"]);
    desk.ok(&["sync"]);
    assert_eq!(desk.read("windows.md"), "- A\r\n- B\r\n- C\r\n");
    assert!(desk.has("manual.pdf"));
}

#[test]
fn a_fact_that_both_machines_moved_stands_under_one_heading() {
    let note = |[a, b, c]: [&str; 3]| format!("## Now\n- One\n{a}\n## Next\n- Two\n{b}\n## Later\n- Three\n{c}");
    let fact = "- Gift cards need a ledger\n";
    let (laptop, desk, _server) = machines(&note([fact, "", ""]));
    laptop.write(FACTS, note(["", fact, ""]));
    desk.write(FACTS, note(["", "", fact]));
    laptop.ok(&["sync"]);
    desk.ok(&["sync"]);
    assert_eq!(desk.read(FACTS).matches(fact).count(), 1);
}

#[test]
fn a_teammates_fact_stays_theirs_when_it_is_edited_on_the_second_machine() {
    let (laptop, desk, _server) = machines("- My own\n");
    laptop.absorb(&person("Samantha", "- The worker pool size is 8\n").share(), &[]);
    laptop.ok(&["sync"]);
    desk.ok(&["sync"]);
    desk.write(FACTS, desk.read(FACTS).replace("is 8", "is 12"));
    assert!(!desk.share().decrypted().contains("pool"));
    desk.ok(&["sync"]);
    laptop.ok(&["sync"]);
    assert!(!laptop.share().decrypted().contains("pool"));
}

#[test]
fn setup_asks_first_joins_a_second_machine_and_leaves_nothing_when_it_fails() {
    let server = Home::with(&[("x", "")]);
    let (laptop, desk) = (Home::with(&[(FACTS, "- The pool size is 8\n")]), Home::with(&[("own.md", "Mine.\n")]));
    desk.write(FACTS, "- The pool size is 12\n");
    let token = format!("ghp_{}", "Zq8xK2mVt9Lw4RbN7cYd".repeat(2));
    laptop.lay_out(&[(".claude/CLAUDE.md", "Use tabs.\n"), (".claude/rules/ci.md", &token[..40])]);
    server.git(&["init", "-q", "--bare", "remote"]);
    let code = server.repository("code", &[("main.c", "")]).join(".git");
    let remote = server.trunk().join("remote");
    let setup = ["sync", "setup", remote.to_str().unwrap(), "--global", "--yes"];

    laptop.exits(1, &["sync", "setup", "nowhere", "--yes"]);
    laptop.exits(3, &["sync", "setup", code.to_str().unwrap(), "--yes"]);
    laptop.as_agent(4, &setup);
    assert!(!laptop.has(".git"));
    let asked = laptop.exits(4, &setup[..4])["error"]["choices"].to_string();
    assert!(asked.contains(FACTS) && asked.contains("~/.claude/CLAUDE.md") && !asked.contains("ci.md"), "{asked}");
    let hook = remote.join("hooks/pre-receive");
    server.write(&hook, "#!/bin/sh\nexit 1\n");
    chmod(&hook, 0o755);
    laptop.exits(1, &setup);
    assert_eq!(laptop.git(&["remote"]), "");
    std::fs::remove_file(hook).unwrap();

    assert_eq!(laptop.ok(&setup)["added"][0]["held_back"].as_array().unwrap().len(), 1);
    let stuck = laptop.exits(4, &["undo"]);
    assert!(stuck["error"]["hint"].as_str().unwrap().starts_with("First run `brain undo "), "{stuck}");
    assert_eq!(laptop.ok(&setup[..4])["sync"]["pushed"]["commits"], 0, "a repeat asks nothing");
    let pushed = server.git_in(&remote, &["log", "--all", "-p"]);
    assert!(pushed.contains("Use tabs.") && !pushed.contains(&token[..40]));
    laptop.exits(4, &["sync", "setup", code.to_str().unwrap(), "--yes"]);

    desk.write("life/diary.md", "A quiet day\n");
    let join = |flags: &[&str]| desk.exits(4, &[&setup[..3], flags].concat())["error"].clone();
    assert!(join(&[])["choices"].to_string().contains("diary"));
    assert!(!join(&["--private", "keep"])["choices"].to_string().contains("diary"));
    let stopped = join(&["--yes"]);
    assert!(stopped["hint"].as_str().unwrap().contains("nothing was pushed"), "{stopped}");
    assert_eq!(desk.git(&["remote"]).trim(), "origin");
    assert_eq!([desk.read(FACTS), desk.read("own.md")], ["- The pool size is 12\n", "Mine.\n"]);
}

#[test]
fn both_machines_additions_to_the_denylist_stay() {
    let (laptop, desk, _server) = machines("- A fact\n");
    laptop.write("letter.txt", "Dear all\n");
    laptop.ok(&["sync"]);
    desk.ok(&["sync"]);
    laptop.write("letter.txt", "Dear Sam\n");
    desk.write("letter.txt", "Dear Noor\n");
    laptop.write("config/denylist.txt", "Project Heron\n");
    desk.write("config/denylist.txt", "Project Otter\n");
    for home in [&laptop, &desk] {
        home.ok(&["config", "set", "git.denylist", "true"]);
        home.ok(&["sync", "--yes"]);
    }
    assert_eq!(desk.read("config/denylist.txt"), "Project Otter\nProject Heron\n");
    assert_eq!(desk.read("letter.txt"), "Dear Noor\n", "only lists are joined");
}

#[test]
fn my_edit_of_several_values_is_my_side_of_the_conflict() {
    let fact = |day: &str, size: u8| format!("Deploys go out on {day}. The cache holds {size} GB.\n");
    let (laptop, desk, _server) = machines(&fact("Tuesdays", 5));
    laptop.write(FACTS, fact("Mondays", 5));
    desk.write(FACTS, fact("Fridays", 9));
    laptop.ok(&["sync"]);
    let id = desk.ok(&["sync"])["proposal"].as_str().unwrap().to_owned();
    assert_eq!(column(&desk.ok(&["inbox", "show", &id])["conflicts"], "mine"), [fact("Fridays", 9).trim_end()]);
    desk.ok(&["knit", "resolve", "all", "--keep", "theirs"]);
    desk.ok(&["inbox", "accept", &id]);
    assert_eq!(desk.read(FACTS), fact("Mondays", 5));
}

#[test]
fn private_text_leaves_only_once_the_remote_may_have_it() {
    let (laptop, desk, server) = machines("- The pool size is 8\n");
    let pushed = || server.git(&["--git-dir=remote", "log", "-p", "--all"]);
    laptop.write("life/okapi.md", "The okapi has a cough.\n");
    laptop.write("gone.md", "An okapi bit me. #private\n");
    laptop.write("MEMORY.md", "- [Okapi](life/okapi.md): it coughs\n- [Open](open.md)\n");
    laptop.write("open.md", "Open to all.\n");
    laptop.ok(&["save"]);
    std::fs::remove_file(laptop.trunk().join("gone.md")).unwrap();
    for command in ["sync", "push"] {
        let refused = laptop.exits(4, &[command, "--yes"]);
        assert_eq!(refused["private"], json!(["gone.md", "life/okapi.md"]));
        assert_eq!(refused["error"]["choices"], json!(["keep", "send"]));
    }
    laptop.as_agent(4, &["sync", "--private", "send"]);
    assert!(!pushed().contains("Open to all"));

    assert_eq!(laptop.ok(&["sync", "--private", "keep"])["pushed"]["held_back"], json!(["life/okapi.md"]));
    desk.write("desk.md", "From the desk.\n");
    desk.ok(&["sync"]);
    assert_eq!([desk.read("open.md"), desk.read("MEMORY.md")], ["Open to all.\n", "- [Open](open.md)\n"]);

    // Notes that the other machine has get private text, and one of them a new name too.
    laptop.write(FACTS, "- The pool size is 8\n- The okapi swims #personal\n");
    std::fs::remove_file(laptop.trunk().join("open.md")).unwrap();
    laptop.write("closed.md", "---\nprivate: true\n---\nOpen to all.\n\nBut the okapi.\n");
    laptop.write("later.md", "Later.\n");
    laptop.write("MEMORY.md", laptop.read("MEMORY.md").replace("open.md", "closed.md"));
    let first = &laptop.ok(&["sync"])["pushed"];
    assert_eq!([&first["newly_held"], &first["left_earlier"]], [&json!(["closed.md", FACTS]); 2]);
    let again = &laptop.ok(&["sync"])["pushed"];
    assert_eq!([&again["commits"], &again["newly_held"], &again["left_earlier"]], [&json!(0), &json!([]), &json!([])]);
    desk.ok(&["sync"]);
    assert!(!pushed().to_lowercase().contains("okapi"), "{}", pushed());
    assert_eq!([desk.read(FACTS), desk.read("MEMORY.md")], ["- The pool size is 8\n", "- [Open](open.md)\n"]);
    let marked = desk.read("open.md");
    assert!(marked.starts_with("---\nprivate: true\n---\n") && marked.ends_with("\nOpen to all.\n"), "{marked}");
    for changes in [&laptop, &desk].map(|home| home.ok(&["changes"]).to_string()) {
        assert!(!changes.contains(r#""via":"commit""#) && !changes.contains(r#""via":"checkout""#), "{changes}");
    }
    assert!(desk.has("later.md") && laptop.has("desk.md"));
    assert_eq!(laptop.git(&["status", "--porcelain"]), "");
    assert!(laptop.git(&["log", "-p", "refs/brain/unsent"]).contains("bit me"));

    laptop.ok(&["sync", "--private", "send"]);
    desk.ok(&["sync"]);
    assert_eq!(desk.read("life/okapi.md"), "The okapi has a cough.\n");
    assert!(desk.read("MEMORY.md").contains("coughs"));
    // The answer holds for one machine and one address.
    desk.write("life/okapi.md", "The okapi is well.\n");
    desk.exits(4, &["sync"]);
    server.git(&["init", "-q", "--bare", "other"]);
    laptop.git(&["remote", "remove", "origin"]);
    let refused = laptop.exits(4, &["sync", "setup", server.trunk().join("other").to_str().unwrap(), "--yes"]);
    assert!(refused["error"]["hint"].as_str().unwrap().contains("--private keep"), "{refused}");
}

#[test]
fn what_a_private_note_leaves_behind_stays_here() {
    let (laptop, desk, server) = machines("- One\n");
    let pushed = || server.git(&["--git-dir=remote", "log", "-p", "--all"]);
    let private = |text: &str| format!("---\nprivate: true\n---\n{text}\n");
    laptop.write("life/okapi.md", "The okapi has a cough: ![](../scans/lung.txt), ![[map.txt]]\n");
    laptop.write("zoo.md", "See the [map](scans/map.txt).\n");
    laptop.write("scans/lung.txt", "A cough\n");
    laptop.write("scans/map.txt", "North gate\n");
    laptop.write("pay.md", private("The salary is 90 cowries."));
    laptop.write("plan.md", private("We move in May."));
    let index =
        "- [Okapi](life/okapi.md): it coughs\n- [Pay](pay.md): The salary is 90 cowries.\n- [Plan](plan.md): soon\n";
    laptop.write("MEMORY.md", index);
    let held = json!(["life/okapi.md", "pay.md", "plan.md", "scans/lung.txt"]);
    assert_eq!(laptop.ok(&["sync", "--private", "keep"])["pushed"]["held_back"], held);
    desk.ok(&["sync"]);
    std::fs::remove_file(desk.trunk().join("scans/map.txt")).unwrap();
    desk.ok(&["sync"]);

    std::fs::remove_file(laptop.trunk().join("life/okapi.md")).unwrap();
    laptop.write("pay.md", "The salary is paid monthly.\n");
    laptop.write("plan.md", "We move in May.\n");
    let synced = laptop.ok(&["sync"]);
    assert!(synced["notices"].to_string().contains("Review does not show: scans/map.txt"), "{synced}");
    assert_eq!(synced["pushed"]["held_lines"], json!(["MEMORY.md:1", "MEMORY.md:2"]));
    laptop.ok(&["mv", "pay", "wages"]);
    for name in ["first.md", "second.md"] {
        laptop.write(name, "Open to all.\n");
        laptop.ok(&["sync"]);
    }
    let all = pushed();
    assert!(["second.md", "monthly", "soon"].iter().all(|word| all.contains(word)), "{all}");
    assert!(!all.contains("cough") && !all.contains("cowries"), "{all}");
    laptop.write("MEMORY.md", "- [Wages](wages.md): paid monthly\n");
    laptop.ok(&["sync"]);
    assert!(pushed().contains("[Wages]") && !pushed().contains("cough"));
}

#[test]
fn private_text_that_has_left_is_asked_about_only_at_a_new_address() {
    let (laptop, desk, server) = machines("- One\n");
    for state in ["ill", "well"] {
        laptop.write("life/okapi.md", format!("The okapi is {state}.\n"));
        laptop.ok(&["sync", "--private", "send"]);
        desk.write("desk.md", format!("The printer is {state}.\n"));
        desk.ok(&["sync"]);
    }
    server.git(&["init", "-q", "--bare", "other"]);
    laptop.git(&["remote", "set-url", "origin", server.trunk().join("other").to_str().unwrap()]);
    laptop.write("later.md", "Later.\n");
    assert_eq!(laptop.exits(4, &["push", "--yes"])["private"], json!(["life/okapi.md"]));
}

#[test]
fn at_a_first_sync_mine_stands_until_i_answer_and_lists_stay_whole() {
    let note = |pool: u8, more: &str, row: &str| {
        format!(
            "# Shop\n\n## Limits\n- **Pool**: it holds {pool} workers\n{more}- Logs are kept for 14 days\n\n\
             Ask before changing these.\n\n## Hosts\n| Name | Use |\n|---|---|\n{row}| web | Pages |\n"
        )
    };
    let theirs = note(16, "- Emails go through Postmark\n", "| db | Orders |\n") + "\n## Later\n1. Gift cards\n";
    let (laptop, desk, _server) = machines("- One\n");
    laptop.write("shop.md", &theirs);
    laptop.ok(&["sync"]);
    desk.write("shop.md", note(8, "", ""));
    desk.ok(&["changes", "keep"]);
    let id = desk.ok(&["sync"])["proposal"].as_str().unwrap().to_owned();
    assert_eq!(desk.read("shop.md"), theirs.replace("16 workers", "8 workers"));
    assert!(desk.run(&["knit", "review"]).stdout.contains("mine "));
    desk.ok(&["knit", "resolve", "all", "--keep", "theirs"]);
    desk.ok(&["inbox", "accept", &id]);
    assert_eq!(desk.read("shop.md"), theirs);
    assert_eq!(desk.ok(&["changes"])["changes"][0]["losses"], json!([]));
}

#[test]
fn what_one_accounts_agent_remembered_stays_its_own_on_another_machine() {
    let (laptop, desk, _server) = machines("- One\n");
    let agent = |home: &Home, is_at_work: bool, args: &[&str]| {
        home.lay_out(&[(".claude/CLAUDE.md", "Use tabs.\n"), (".claude-work/CLAUDE.md", "Use tabs.\n")]);
        let work = home.dir.join(".claude-work");
        let env = [("CLAUDECODE", "1"), ("CLAUDE_CONFIG_DIR", work.to_str().unwrap())];
        home.run_with(args, &env[..1 + usize::from(is_at_work)], "").stdout
    };
    agent(&laptop, true, &["remember", "The okapi merger closes in May", "--name", "merger"]);
    laptop.ok(&["sync"]);
    desk.ok(&["sync"]);
    let sees = |is_at_work| agent(&desk, is_at_work, &["recall", "okapi"]).contains("closes in May");
    assert_eq!([sees(true), sees(false)], [true, false]);
    desk.ok(&["mv", "merger", "deal"]);
    assert_eq!([sees(true), sees(false)], [true, false]);
}
