//! What a write does to who gets a rule, and to who can read a text.

use std::fs;

use crate::{
    run::*,
    slim::{RULE, WEB_RULE, instructions, shop},
};

const PASSWORD_NOTE: &str = "Log in first.\n\nThe password for db1 is Xk29fQ7mLp04Zr\n";

fn id_of(report: &Value) -> &str {
    report["proposal"].as_str().unwrap()
}

/// Each as `kind agent path`.
fn effects(report: &Value) -> Vec<String> {
    let [kinds, agents, paths] = ["kind", "agent", "path"].map(|field| column(&report["effects"], field));
    (0..kinds.len()).map(|at| format!("{} {} {}", kinds[at], agents[at], paths[at])).collect()
}

fn with_approvals(command: &[&str], report: &Value) -> Vec<String> {
    let approvals = column(&report["effects"], "id").into_iter().map(|id| format!("--approve={id}"));
    command.iter().map(|word| word.to_string()).chain(approvals).collect()
}

fn remember(home: &Home, name: &str, text: &str) {
    home.write(home.memory_of("shop").join(name), text);
}

/// The rules that Review calls lost, each after the path of the change that it is listed under.
fn lost_rules(home: &Home) -> Vec<String> {
    let mut lost = Vec::new();
    for change in home.ok(&["changes"])["changes"].as_array().unwrap() {
        for loss in change["losses"].as_array().unwrap() {
            if loss["kind"] == "removed" && loss["severity"] == "rule" && loss["routine"] == false {
                lost.push(format!("{}: {}", change["path"].as_str().unwrap(), loss["before"].as_str().unwrap()));
            }
        }
    }
    lost
}

#[test]
fn a_password_enters_no_repository_however_git_comes_to_see_the_file() {
    type Preparation = fn(&Home);
    let cases: [(&str, &str, Preparation); 3] = [
        ("~/.claude is a repository", "user", |home| _ = home.repository(".claude", &[("CLAUDE.md", "Be brief.\n")])),
        ("a link into dotfiles", "user", |home| {
            home.repository("dotfiles", &[("claude.md", "Be brief.\n")]);
            home.lay_out(&[(".claude/CLAUDE.md", "-> $HOME/dotfiles/claude.md")]);
        }),
        ("tracked and also ignored", "project", |home| home.lay_out(&[("shop/.gitignore", "CLAUDE.md\n")])),
    ];
    for (case, reach, prepare) in cases {
        let (home, _) = shop(&[("CLAUDE.md", "Be brief.\n")]);
        prepare(&home);
        remember(&home, "keys.md", PASSWORD_NOTE);
        let refused = home.exits(4, &["promote", "keys", "--to", reach]);
        assert_eq!(refused["effects"][0]["privacy"], "secret", "{case}");
        assert!(!refused.to_string().contains("Xk29fQ7mLp04Zr"), "{case}");
        assert_eq!(home.ok(&["inbox"])["proposals"], json!([]), "{case}");
    }
}

#[test]
fn no_approval_lets_a_secret_out() {
    let (home, top) = shop(&[("CLAUDE.md", "Be brief.\n")]);
    remember(&home, "keys.md", PASSWORD_NOTE);
    // The password stands bare, and only the note that is not touched says what it is.
    let id = home.propose(
        json!([{ "root": "shop-rules", "path": "CLAUDE.md", "content": "Be brief.\n\nTry Xk29fQ7mLp04Zr first.\n" }]),
    );
    let shown = home.ok(&["inbox", "show", &id]);
    home.exits(4, &strs(&with_approvals(&["inbox", "accept", &id], &shown)));
    let mv = ["mv", "keys", "shop-rules:.claude/rules/keys.md", "--yes"];
    home.exits(4, &strs(&with_approvals(&mv, &home.exits(4, &mv))));
    assert!(!holds(&top, "Xk29fQ7mLp04Zr"));
}

#[test]
fn marked_text_enters_a_repository_only_once_a_person_approves() {
    let notes = [
        ("me.md", "---\nmetadata:\n  type: user\n---\nI see the doctor on Mondays.\n"),
        ("me.local.md", "I see the doctor on Mondays.\n"),
        ("team.md", "## Health #private\n\nI see the doctor on Mondays.\n"),
    ];
    for (name, text) in notes {
        let (home, top) = shop(&[("CLAUDE.md", "Be brief.\n")]);
        remember(&home, name, text);
        let report = home.ok(&["promote", name, "--to", "project"]);
        assert!(effects(&report).contains(&"exposed null CLAUDE.md".into()), "{name}: {report}");
        let accept = ["inbox", "accept", id_of(&report)];
        assert_eq!(home.exits(4, &accept)["error"]["code"], "blocked", "{name}");
        assert_eq!(home.as_agent(4, &strs(&with_approvals(&accept, &report)))["error"]["code"], "needs_person");
        assert!(!holds(&top, "doctor"), "{name}");
        home.ok(&strs(&with_approvals(&accept, &report)));
        assert!(holds(&top, "doctor"), "{name}");
    }
}

#[test]
fn an_agent_cannot_copy_private_text_or_take_its_mark_off() {
    let (home, _) = shop(&[("CLAUDE.md", "Be brief.\n")]);
    remember(&home, "me.md", "---\nprivate: true\n---\nI see the doctor on Mondays.\n");
    let copy = json!([{ "root": "shop-rules", "path": "CLAUDE.md", "content": "Be brief.\n\nI see the doctor on Mondays.\n" }]);
    assert_eq!(effects(&home.try_propose(0, copy)), ["exposed null CLAUDE.md"]);
    remember(&home, "pay.md", "---\ntags: [private]\n---\nSam earns the most of all.\n");
    assert_eq!(effects(&home.as_agent(4, &["set", "pay", "--untag", "private"])), ["exposed null pay.md"]);
}

#[test]
fn an_extracted_section_stays_as_private_as_it_was() {
    let notes = [
        "# Team\n\nWe ship on Mondays.\n\n## People #private\n\n### Health\n\nSam is OKAPI.\n",
        "# Team\n\nWe ship on Mondays.\n\n<!-- private -->\n\n## Health\n\nSam is OKAPI.\n\n## Pay\n\nLow.\n\n<!-- /private -->\n",
        "---\nmetadata:\n  type: user\n---\n## Health\n\nSam is OKAPI.\n",
    ];
    for (text, to) in notes.into_iter().flat_map(|text| [(text, &[][..]), (text, &["--to", "open.md"])]) {
        let (home, _) = shop(&[]);
        remember(&home, "team.md", text);
        remember(&home, "open.md", "Tea is kept dry.\n");
        let report = home.ok(&[&["extract", "team", "Health"], to].concat());
        home.ok(&["inbox", "accept", id_of(&report)]);
        let bundle = home.share().decrypted();
        assert!(bundle.contains("Tea"), "{text}{to:?}: {bundle}");
        assert!(!bundle.contains("OKAPI"), "{text}{to:?}: {bundle}");
        assert!(!bundle.contains("Health"), "{text}{to:?}: {bundle}");
    }
}

#[test]
fn an_import_that_nobody_asked_for_is_an_effect() {
    let (home, top) = shop(&[("CLAUDE.md", "Be brief.\n")]);
    home.write(top.join(".env"), "TOKEN=OKAPI\n");
    let report = home.try_propose(
        0,
        json!([{ "root": "shop-rules", "path": "CLAUDE.md", "content": "Be brief.\n\nSee @.env too.\n" }]),
    );
    assert_eq!(effects(&report), ["loaded claude .env"]);
    assert!(!report.to_string().contains("OKAPI"));
    home.exits(4, &["inbox", "accept", id_of(&report)]);
}

#[test]
fn a_slim_puts_a_scoped_rule_where_every_agent_in_use_loads_it() {
    let (mut home, top) = shop(&[("CLAUDE.md", &instructions())]);
    fs::create_dir_all(home.dir.join(".config/opencode")).unwrap();
    let report = home.ok(&["wash", "slim"]);
    assert_eq!(report["effects"], json!([]));
    home.ok(&["inbox", "accept", id_of(&report)]);
    assert!(!home.read(top.join("CLAUDE.md")).contains(WEB_RULE));
    assert!(!top.join(".claude/rules").exists());
    for agent in ["claude", "opencode"] {
        let loaded = home.enter("shop/web").run(&["context", "--agent", agent, "--text"]).stdout;
        assert!(loaded.contains(WEB_RULE), "{agent}");
        assert!(loaded.contains(RULE), "{agent}");
    }
}

#[test]
fn a_move_that_would_unload_a_rule_starts_unticked() {
    // For OpenCode, the AGENTS.md that is in web/ already would hide a CLAUDE.md there.
    let (home, top) = shop(&[("CLAUDE.md", &instructions()), ("web/AGENTS.md", "Be kind.\n")]);
    fs::create_dir_all(home.dir.join(".config/opencode")).unwrap();
    let report = home.ok(&["wash", "slim"]);
    let scoped = report["moves"].as_array().unwrap().iter().find(|one| one["kind"] == "scope").unwrap();
    assert_eq!(scoped["skipped"], true);
    assert!(scoped["reason"].as_str().unwrap().starts_with("OpenCode would stop getting 1 rule"));
    home.exits(4, &["inbox", "accept", id_of(&report), "--take", scoped["id"].as_str().unwrap()]);
    home.ok(&["inbox", "accept", id_of(&report)]);
    assert!(home.read(top.join("CLAUDE.md")).contains(WEB_RULE));
}

#[test]
fn a_promotion_goes_where_its_agent_loads_it_or_says_that_it_cannot() {
    let lesson = |home: &Home| home.write("lessons/okapi.md", "Never feed the okapi.\n");
    let cases = [
        ("codex", "AGENTS.override.md", ["AGENTS.md", "AGENTS.override.md"]),
        ("opencode", "CLAUDE.md", ["CLAUDE.md"; 2]),
    ];
    for (agent, to, files) in cases {
        let (home, _) = shop(&files.map(|name| (name, "Always be brief.\n")));
        lesson(&home);
        let report = home.ok(&["promote", "okapi", "--to", "project", "--agent", agent]);
        assert_eq!(report["to"]["path"], to);
        home.ok(&["inbox", "accept", id_of(&report)]);
        let loaded = home.run(&["context", "--agent", agent, "--text"]).stdout;
        assert!(loaded.contains("okapi"), "{agent}");
        assert!(loaded.contains("brief"), "{agent}");
    }
    let (home, _) = shop(&[("AGENTS.md", &"The shop sells tea.\n\n".repeat(1_600))]);
    home.write("lessons/okapi.md", "Never feed the okapi.\n\nIt bites.\n");
    let report = home.ok(&["promote", "okapi", "--to", "project", "--agent", "codex"]);
    assert!(effects(&report).contains(&"unloaded codex AGENTS.md".into()), "{report}");
    home.exits(4, &["inbox", "accept", id_of(&report)]);
}

#[test]
fn a_slim_keeps_a_tracked_text_in_the_repository_and_refuses_an_unfinished_merge() {
    let (home, top) = shop(&[("CLAUDE.md", &instructions())]);
    home.lay_out(&[(".config/git/ignore", "CLAUDE.md\n")]);
    fs::create_dir_all(home.memory_of("shop")).unwrap();
    home.ok(&["inbox", "accept", id_of(&home.ok(&["wash", "slim"]))]);
    assert!(home.git_in(&top, &["status", "--porcelain", "-uall"]).contains("docs/agents/architecture.md"));
    assert!(tree(&home.memory_of("shop")).is_empty());

    home.write(top.join("CLAUDE.md"), format!("<<<<<<< HEAD\n{}=======\nOther.\n>>>>>>> theirs\n", instructions()));
    let report = home.ok(&["wash", "slim", "CLAUDE.md"]);
    assert!(report["proposal"].is_null(), "{report}");
    assert!(report["refused"][0]["reason"].as_str().unwrap().contains("merge"), "{report}");
    home.exits(4, &["extract", "CLAUDE.md", "Architecture"]);
}

#[test]
fn a_direct_write_that_unloads_a_rule_waits_for_its_approval() {
    let (home, top) =
        shop(&[("CLAUDE.md", "Be brief.\n"), (".claude/rules/pay.md", &format!("The shop takes cards.\n\n{RULE}"))]);
    remember(&home, "MEMORY.md", "# Memory\n");
    let mv = ["mv", "pay", "shop-memory:pay.md", "--yes"];
    let refused = home.exits(4, &mv);
    assert_eq!(effects(&refused), ["unloaded claude .claude/rules/pay.md"]);
    assert_eq!(refused["effects"][0]["text"], RULE);
    home.as_agent(4, &strs(&with_approvals(&mv, &refused)));
    assert!(top.join(".claude/rules/pay.md").exists());
    assert_eq!(home.ok(&strs(&with_approvals(&mv, &refused)))["effects"][0]["approved"], true);
}

#[test]
fn archiving_asks_only_about_what_the_person_did_not_name() {
    let files = [
        ("CLAUDE.md", "Never be rude.\n\n@docs/pay.md\n"),
        ("docs/pay.md", RULE),
        (".claude/rules/a.md", "Never guess.\n"),
    ];
    let (home, _) = shop(&files);
    home.as_agent(4, &["archive", "a"]);
    home.ok(&["archive", "a"]);
    assert_eq!(effects(&home.exits(4, &["archive", "CLAUDE.md"])), ["unloaded claude docs/pay.md"]);
}

#[test]
fn a_rule_that_no_longer_reaches_its_agent_is_lost_in_review_in_ci_and_to_the_agent() {
    let with_rule = format!("# Shop\n\nKeep CHANGELOG.md up to date.\n\n- {RULE}\n");
    let without = "# Shop\n\nKeep CHANGELOG.md up to date.\n";
    let dropped = format!("# Log\n\n## Rules that we dropped\n\n- {RULE}\n");
    type Files<'a> = &'a [(&'a str, &'a str)];
    let cases: [(Files, Files); 5] = [
        (
            &[("CLAUDE.md", "# Shop\n\n@docs/pay.md\n"), ("docs/pay.md", RULE)],
            &[("CLAUDE.md", "# Shop\n\n`@docs/pay.md`\n")],
        ),
        (
            &[("CLAUDE.md", &with_rule), ("CHANGELOG.md", "# Log\n")],
            &[("CLAUDE.md", without), ("CHANGELOG.md", &dropped)],
        ),
        (&[("CLAUDE.md", "# Shop\n\n@docs/pay.md\n"), ("docs/pay.md", RULE)], &[("CLAUDE.md", "# Shop\n")]),
        (&[("AGENTS.md", RULE)], &[("CLAUDE.local.md", "I like tea.\n")]),
        (&[("AGENTS.md", RULE)], &[("AGENTS.override.md", "I like tea.\n")]),
    ];
    for (before, after) in cases {
        let (home, top) = shop(before);
        let edited = after[0].0;
        home.ok(&["changes"]);
        after.iter().for_each(|(path, text)| _ = home.write(top.join(path), text));
        let input = json!({
            "session_id": "s", "cwd": top, "hook_event_name": "PostToolUse",
            "tool_name": "Write", "tool_input": { "file_path": top.join(edited) },
        });
        let told = home.run_with(&["hooks", "post-tool"], &[], &input.to_string()).stdout;
        assert!(told.contains(RULE), "{edited}: {told}");
        assert_eq!(lost_rules(&home), [format!("{edited}: {RULE}")]);
        assert!(home.exits(1, &["check", "--base", "HEAD"]).to_string().contains(RULE), "{edited}");
    }
}

#[test]
fn a_rule_that_moves_within_reach_is_not_lost_and_is_to_compare_if_it_loads_less() {
    let homes = [
        (".claude/rules/pay.md", "", false),
        ("web/CLAUDE.md", "", true),
        ("docs/pay.md", "@docs/pay.md\n", false),
        ("docs/pay.md", "Payments are in [the guide](docs/pay.md).\n", true),
        (".claude/skills/pay/SKILL.md", "", true),
    ];
    for (path, pointer, loads_less) in homes {
        let (home, top) = shop(&[("CLAUDE.md", &format!("# Shop\n\n- {RULE}\n"))]);
        home.ok(&["changes"]);
        home.write(top.join("CLAUDE.md"), format!("# Shop\n\n{pointer}"));
        home.write(top.join(path), format!("- {RULE}\n"));
        assert_eq!(lost_rules(&home), [""; 0], "{path} {pointer}");
        home.ok(&["check", "--base", "HEAD"]);
        home.ok(&["changes", "keep", "--routine"]);
        if loads_less {
            home.ok(&["changes", "keep", top.join(path).to_str().unwrap()]);
            assert_eq!(lost_rules(&home), [""; 0], "{path} is kept first");
        }
        let cards = home.ok(&["changes"])["cards"].take();
        let card = cards.as_array().unwrap().iter().find(|card| card["kind"] == "compare");
        assert_eq!(card.is_some(), loads_less, "{path} {pointer}: {cards}");
        if let Some(card) = card {
            home.ok(&["changes", "bring-back", card["id"].as_str().unwrap()]);
            assert!(home.read(top.join("CLAUDE.md")).contains(RULE));
        }
    }
    let (home, top) = shop(&[(".claude/rules/pay.md", RULE)]);
    home.ok(&["changes"]);
    home.write(top.join(".claude/rules/pay.md"), format!("---\npaths: [\"web/**\"]\n---\n{RULE}"));
    assert_eq!(column(&home.ok(&["changes"])["cards"], "kind"), ["compare"]);
}

#[test]
fn a_removed_import_is_brought_back_and_a_deleted_one_is_lost_in_ci() {
    let (home, top) = shop(&[("CLAUDE.md", "# Shop\n\n@docs/pay.md\n"), ("docs/pay.md", RULE)]);
    home.ok(&["changes"]);
    home.write(top.join("CLAUDE.md"), "# Shop\n\nWe sell tea.\n");
    let loss = &home.ok(&["changes"])["changes"][0]["losses"][0];
    home.ok(&["changes", "bring-back", loss["id"].as_str().unwrap()]);
    assert!(lost_rules(&home).is_empty());
    assert!(home.read(top.join("CLAUDE.md")).contains("We sell tea."));

    home.write(top.join("CLAUDE.md"), "# Shop\n");
    fs::remove_file(top.join("docs/pay.md")).unwrap();
    assert!(home.exits(1, &["check", "--base", "HEAD"]).to_string().contains(RULE));
}

#[test]
fn a_file_that_instructions_point_to_is_a_note() {
    let files = [
        ("CLAUDE.md", &*instructions()),
        ("docs/old.md", "The okapi is shy.\n"),
        ("README.md", "Tea.\n"),
        ("pay.md", "Low.\n"),
    ];
    let (home, top) = shop(&files);
    home.ok(&["changes"]);
    home.ok(&["inbox", "accept", id_of(&home.ok(&["wash", "slim"]))]);
    assert_eq!(home.waiting(), [""; 0]);
    assert_eq!(home.ok(&["recall", "order", "stage", "parcel"])["results"][0]["path"], "docs/agents/architecture.md");
    home.write(top.join("docs/agents/architecture.md"), "See [it](gone.md), and @CLAUDE.md too.\n");
    assert_eq!(home.waiting(), ["edited shop-rules:docs/agents/architecture.md"]);
    let checked = home.run(&["check"]).stdout;
    assert!(checked.contains("gone.md"), "{checked}");
    assert!(!checked.contains("@CLAUDE.md"), "{checked}");
    home.ok(&["changes", "keep"]);

    // A file that git had all along is no addition. One for people, or that is off limits, is no note.
    home.write(
        top.join("CLAUDE.md"),
        home.read(top.join("CLAUDE.md")) + "\nRead `docs/old.md` and README.md. Never open pay.md.\n",
    );
    assert_eq!(home.waiting(), ["edited shop-rules:CLAUDE.md"]);
    let paths = column(&home.ok(&["list"])["notes"], "path");
    assert!(paths.contains(&"docs/old.md".into()));
    assert!(!paths.iter().any(|path| path == "README.md" || path == "pay.md"));
}

#[test]
fn an_agent_accepts_what_only_adds_and_a_person_any_rewording() {
    let old = "# Shop\n\nQuery the production database rather than the staging one.\n\nGet your tests to pass.\n";
    let cases = [
        (old.replace("production database rather than the staging", "staging database rather than the production"), 4),
        (old.replace("Get your tests to pass.\n", ""), 4),
        (old.replace("Get your", "Try to get your"), 4),
        (old.replace("# Shop\n", "# Shop\n\n## From last year\n"), 4),
        (format!("{old}\nWe sell tea.\n"), 0),
    ];
    for (new, code) in cases {
        let (home, top) = shop(&[("CLAUDE.md", old)]);
        let id = home.propose(json!([{ "root": "shop-rules", "path": "CLAUDE.md", "content": new }]));
        home.as_agent(code, &["inbox", "accept", &id]);
        assert_eq!(home.read(top.join("CLAUDE.md")) == old, code == 4, "{new}");
    }
}

#[test]
fn a_copy_of_private_text_or_a_secret_is_found_wherever_an_agent_puts_it() {
    const COPY: &str = "Dana will be fired over the payment service outage in March.";
    let token = format!("ghp_{}", "a1B2".repeat(9));
    let cases = [
        ("shop-rules", "CLAUDE.md", format!("## The payment service\n\n{COPY}\n")),
        ("shop-rules", "CLAUDE.md", format!("## The payment service\n\nSadly, {}\n", COPY.replace("March", "May"))),
        ("shop-memory", "other.md", format!("Tea is kept dry.\n\n{COPY}\n")),
        ("shop-rules", ".claude/rules/a.md", format!("---\ntoken: {token}\n---\nBe brief.\n")),
    ];
    for (root, path, content) in cases {
        let (home, _) = shop(&[("CLAUDE.md", "## The payment service\n"), (".claude/rules/a.md", "Be brief.\n")]);
        remember(&home, "team.md", &format!("{COPY} #private\n"));
        remember(&home, "other.md", "Tea is kept dry.\n");
        let report = home.try_propose(0, json!([{ "root": root, "path": path, "content": content }]));
        assert_eq!(effects(&report), [format!("exposed null {path}")], "{content}");
        home.as_agent(4, &["inbox", "accept", id_of(&report)]);
    }
}

#[test]
fn an_approval_of_plain_text_ends_when_that_text_is_marked_private() {
    let (home, top) = shop(&[("CLAUDE.md", "Be brief.\n")]);
    remember(&home, "team.md", "---\nname: team\n---\n- Dana is away\n- Tea is kept dry\n");
    let report = home.ok(&["promote", "team", "--to", "project", "--fact", "Dana"]);
    remember(&home, "team.md", "---\nprivate: true\nname: team\n---\n- Dana is away\n- Tea is kept dry\n");
    home.ok(&["inbox", "refresh", id_of(&report)]);
    home.exits(4, &["inbox", "accept", id_of(&report)]);
    assert!(!holds(&top, "Dana"));
}

#[test]
fn no_other_rule_or_scope_stands_in_for_one_that_is_unloaded() {
    let scoped = |folder: &str, body: &str| format!("---\npaths:\n  - \"{folder}/**\"\n---\n{body}");
    let (db, web) = (scoped("db", "## Go\n\nNever drop a table by hand.\n"), scoped("web", "Be kind.\n"));
    let cases = [
        ("## Stay\n\nNever page @bob at night.\n\n## Go\n\nNever page @alice at night.\n", "CLAUDE.md", &[][..]),
        ("## On staging\n\nNever restart it.\n\n## Go\n\nNever restart it.\n", "CLAUDE.md", &[]),
        ("Be brief.\n", "db.md", &["--to", ".claude/rules/web.md"]),
    ];
    for (text, note, to) in cases {
        let (home, _) = shop(&[("CLAUDE.md", text), (".claude/rules/db.md", &db), (".claude/rules/web.md", &web)]);
        let report = home.ok(&[&["extract", note, "Go"], to].concat());
        assert_eq!(column(&report["effects"], "kind"), ["unloaded"], "{text}");
    }
}

#[test]
fn a_note_of_the_trunk_is_judged_in_the_project_that_imports_it() {
    let (home, top) =
        shop(&[("GEMINI.md", "Be brief.\n"), ("CLAUDE.md", "@~/.local/share/brain/trunk/lessons/git.md\n")]);
    let approved = json!({ "projects": { top.to_str().unwrap(): { "hasClaudeMdExternalIncludesApproved": true } } });
    home.lay_out(&[(".claude.json", &approved.to_string())]);
    home.write("lessons/git.md", "# Git\n\n## Push\n\nNever push to main.\n");
    home.ok(&["trust"]);
    assert_eq!(effects(&home.ok(&["extract", "trunk:lessons/git.md", "Push"])), ["unloaded claude lessons/git.md"]);
}

#[test]
fn ordinary_moves_need_no_approval() {
    let files = [("CLAUDE.md", "@docs/pay.md\n"), ("docs/pay.md", RULE), ("db/CLAUDE.md", "The schema is small.\n")];
    let (home, top) = shop(&files);
    for name in ["a", "b", "c"] {
        let head = format!("---\nname: {name}\ndescription: How we deploy {name}\n---\n");
        remember(&home, &format!("{name}.md"), &format!("{head}Never deploy {name} on a Friday.\n"));
    }
    remember(
        &home,
        "MEMORY.md",
        &["a", "b", "c"].map(|name| format!("- [{name}]({name}.md) — How we deploy {name}\n")).concat(),
    );
    home.ok(&["init"]);
    home.ok(&["archive", "a"]);
    home.ok(&["mv", "b", "trunk:projects/shop/"]);
    home.ok(&["inbox", "accept", id_of(&home.ok(&["promote", "c", "--to", "project", "--paths", "./db/**"]))]);
    assert!(home.read(top.join(".claude/rules/c.md")).contains("\"db/**\""));
    home.ok(&["mv", "docs/pay.md", "docs/payments.md"]);
    home.ok(&["mv", "db/CLAUDE.md", "web/CLAUDE.md"]);
    assert!(home.run(&["context", "--text"]).stdout.contains(RULE));
}

#[test]
fn a_promoted_fact_takes_a_description_that_confines_it() {
    let (home, top) = shop(&[("CLAUDE.md", "Be brief.\n")]);
    remember(
        &home,
        "q.md",
        "---\ndescription: Only for the staging cluster\n---\nYou may drop the queue.\n\nIt refills.\n",
    );
    home.ok(&["inbox", "accept", id_of(&home.ok(&["promote", "q", "--fact", "may drop", "--to", "project"]))]);
    assert!(home.read(top.join("CLAUDE.md")).contains("Only for the staging cluster\n\nYou may drop the queue."));
}

#[test]
fn ci_fails_for_a_retired_rule_and_for_a_link_that_an_agent_came_by() {
    let (home, top) = shop(&[("CLAUDE.md", &format!("# Shop\n\n- {RULE}\n")), ("AGENTS.md", "-> CLAUDE.md")]);
    fs::remove_file(top.join("AGENTS.md")).unwrap();
    assert!(home.exits(1, &["check", "--base", "HEAD"]).to_string().contains("Codex no longer gets"));
    home.git_in(&top, &["checkout", "."]);
    home.write(top.join("CLAUDE.md"), format!("# Shop\n\n## Rules that we dropped\n\n- {RULE}\n"));
    assert!(home.exits(1, &["check", "--base", "HEAD"]).to_string().contains(RULE));
}

#[test]
fn the_copy_of_an_edit_that_clashed_does_not_take_private_text_to_the_trunk() {
    let (mut home, top) = shop(&[(".gitignore", "CLAUDE.local.md\n")]);
    let file = home.write(top.join("CLAUDE.local.md"), "Sam is well.\n");
    home.stand_in("editor", &format!("echo 'Sam is OKAPI.' > \"$1\"; echo 'Sam is away.' > '{}'", file.display()));
    home.set("EDITOR", "editor");
    let refused = home.run(&["edit", "CLAUDE.local.md"]);
    assert_eq!(refused.code, Some(4), "{}", refused.stderr);
    assert!(!holds(&home.trunk(), "OKAPI"));
    assert!(holds(&home.state().join("drafts"), "OKAPI"));
}
