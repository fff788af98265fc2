//! `learn`: what is offered, and what saving and dismissing do.

use std::cell::Cell;

use crate::{pty::Session, run::*};

/// Each prompt is a conversation with Claude Code, numbered from `first`, on a day of its own in a month such as `2026-02`.
pub fn write_conversations(home: &Home, project: &str, month: &str, first: usize, prompts: &[&str]) {
    for (number, prompt) in (first..).zip(prompts) {
        let (id, time) = (format!("talk-{number}"), format!("{month}-{:02}T10:00:{number:02}Z", number % 26 + 2));
        let record = json!({ "type": "user", "parentUuid": null, "uuid": format!("line-{number}"), "sessionId": id,
            "cwd": home.dir.join(project), "timestamp": time, "message": { "role": "user", "content": prompt } });
        let file = home.memory_of(project).with_file_name(format!("{id}.jsonl"));
        home.lay_out(&[(file.to_str().unwrap(), &format!("{record}\n"))]);
    }
}

struct Typist {
    home: Home,
    count: Cell<usize>,
}

impl Typist {
    /// In the repository `shop`, on the first of March.
    fn new(files: &[(&str, &str)]) -> Self {
        let mut home = Home::new();
        home.repository("shop", files);
        home.enter("shop").set("BRAIN_NOW", "2026-03-01T12:00:00Z");
        Self { home, count: Cell::new(0) }
    }

    fn types(&self, project: &str, month: &str, prompts: &[&str]) {
        write_conversations(&self.home, project, month, self.count.replace(self.count.get() + prompts.len()), prompts);
    }

    fn offered(&self) -> Vec<String> {
        column(&self.home.ok(&["learn"])["suggestions"], "text")
    }

    #[track_caller]
    fn row(&self, words: &str) -> Value {
        let all = self.home.ok(&["learn", "--all"])["suggestions"].clone();
        let row = all.as_array().unwrap().iter().find(|row| row["text"].as_str().unwrap().contains(words));
        row.unwrap_or_else(|| panic!("no row has `{words}`: {all:#}")).clone()
    }

    fn id(&self, words: &str) -> String {
        self.row(words)["id"].as_str().unwrap().to_owned()
    }
}

const DRAFTS: [&str; 3] = [
    "fix the cart total, then open a draft PR",
    "ok, can you open a draft PR please?",
    "rename the flag and open a draft PR",
];

#[test]
fn habits_and_requests_are_offered_and_talk_is_not() {
    let typist = Typist::new(&[]);
    let habits = [
        &DRAFTS[..],
        &["use tabs for indentation"; 3],
        &["use spaces for indentation"; 3],
        &["squash the fixups"; 3],
        &["don't squash the fixups"; 3],
        &["rebase the stack before merging", "rebase the stack before merging", "rebase the stack after merging"],
        &["Bitte die Migrationen immer zuerst ausführen"; 3],
        &["提交之前必须运行测试"; 3],
        &["From now on, keep prices in cents.", "add to CLAUDE.md: never log card numbers"],
        &["continue", "yes", "why does the checkout page flicker?", "commit the changes"].repeat(3),
        &["Create a release branch"; 8],
        &["run /review", "ok, run /review", "now run /review", "you can always ask the linter"],
    ];
    typist.types("shop", "2026-02", &habits.concat());
    let mut offered = typist.offered();
    offered.sort();
    let expected = [
        "Bitte die Migrationen immer zuerst ausführen.",
        "Don't squash the fixups.",
        "Keep prices in cents.",
        "Never log card numbers.",
        "Open a draft PR.",
        "Squash the fixups.",
        "Use spaces for indentation.",
        "Use tabs for indentation.",
        "提交之前必须运行测试",
    ];
    assert_eq!(offered, expected);
    assert_eq!(typist.row("tabs")["conversations"], 3);

    let home = &typist.home;
    let kinds = column(&home.ok(&["status"])["items"], "kind");
    assert_eq!(kinds.iter().rev().take_while(|kind| *kind == "typed").count(), 3);
    home.ok(&["config", "set", "agents.trusted", "true"]);
    assert!(!home.as_agent(0, &["status"]).to_string().contains("learn"));
    let refused = home.run_with(&["--json", "learn"], &[("CLAUDECODE", "1")], "").stdout;
    assert!(refused.contains("needs_person"), "{refused}");
}

#[test]
fn a_task_of_a_few_days_turns_weak_once_the_work_has_moved_on() {
    let typist = Typist::new(&[]);
    typist.types(
        "shop",
        "2026-01",
        &[["mark it done in the audit table"; 3], ["use tabs for indentation"; 3]].concat(),
    );
    assert_eq!(typist.offered().len(), 2);
    typist.types("shop", "2026-02", &["continue"; 5]);
    assert_eq!(typist.offered(), ["Use tabs for indentation."]);
    assert_eq!(typist.row("audit table")["weak"], true);
}

#[test]
fn another_number_or_direction_is_another_instruction() {
    let typist = Typist::new(&[("CLAUDE.md", "- Turn on verbose logging.\n- Always use node 18 for the build.\n")]);
    let habits = [
        ["turn off verbose logging"; 3],
        ["indent yaml with 2 spaces"; 3],
        ["indent yaml with 4 spaces"; 3],
        ["copy the config from staging to prod"; 3],
        ["copy the config from prod to staging"; 3],
        ["review the bot comments on PR 46", "review the bot comments on PR 47", "review the bot comments on PR 52"],
        ["from now on use node 22 for the build", "please always invoice the hours weekly", "yes"],
    ];
    typist.types("shop", "2026-02", &habits.concat());
    for words in ["Turn off", "2 spaces", "4 spaces", "from staging", "from prod", "node 22"] {
        let row = typist.row(words);
        assert!(
            row["saved_in"].is_null() && row["conversations"].as_u64() <= Some(3) && row["kind"] == "rule",
            "{row}"
        );
    }
    assert_eq!(typist.row("bot comments")["conversations"], 3);
}

#[test]
fn what_was_typed_under_another_account_is_saved_and_resumed_there() {
    let typist = Typist::new(&[]);
    let (home, work) = (&typist.home, typist.home.dir.join(".claude-work"));
    typist.types("shop", "2026-02", &["always sign the initech invoices"; 3]);
    std::fs::rename(home.dir.join(".claude"), &work).unwrap();
    home.lay_out(&[(".claude/CLAUDE.md", "- Be brief.\n")]);
    home.run_with(&["status"], &[("CLAUDE_CONFIG_DIR", work.to_str().unwrap())], "");

    let id = typist.id("initech");
    home.ok(&["learn", "save", &id, "--to", "user"]);
    assert!(home.read(work.join("CLAUDE.md")).contains("initech") && !holds(&home.dir.join(".claude"), "initech"));
    let row = typist.row("initech");
    assert!(row["saved_in"]["is_learned"] == true && row["obstacle"].is_null(), "{row}");
    assert!(home.run(&["learn", "save", &id, "--text", "Sign them."]).stderr.contains("saved already"));
    let resume = home.ok(&["recall", "--conversations", "initech"])["results"][0]["resume"].to_string();
    assert!(resume.contains("&& CLAUDE_CONFIG_DIR=") && resume.contains("-work' claude --resume"), "{resume}");

    std::fs::rename(work.join("CLAUDE.md"), home.dir.join(".claude/CLAUDE.md")).unwrap();
    assert_eq!(typist.row("initech")["obstacle"]["kind"], "not_reached");
}

#[test]
fn a_save_is_followed_up_and_can_be_undone() {
    let typist = Typist::new(&[("CLAUDE.md", "# Shop\n\n- Use pnpm.\n")]);
    let home = &typist.home;
    typist.types("shop", "2026-02", &DRAFTS);
    let id = typist.id("draft");
    home.ok(&["learn", "save", &id, "--text", "Pull requests start as drafts."]);
    assert!(home.read(home.cwd.join("CLAUDE.md")).contains("- Pull requests start as drafts.\n"));
    assert_eq!(typist.offered(), [""; 0]);

    typist.types("shop", "2026-03", &["add a coupon field"]);
    assert!(home.run(&["learn"]).stdout.contains("The typing stopped"));
    typist.types("shop", "2026-03", &["open a draft PR for the coupon work"]);
    let row = &home.ok(&["learn"])["suggestions"][0];
    assert_eq!((&row["id"], &row["typed_since"], &row["conversations_since"]), (&json!(id), &json!(1), &json!(2)));
    assert_eq!((&row["saved_in"]["path"], &row["saved_in"]["line"]), (&json!("CLAUDE.md"), &json!(4)));

    let status = || home.ok(&["status"])["items"].to_string();
    assert!(status().contains("still typed"));
    home.ok(&["undo"]);
    assert!(status().contains("save as a rule"));
    assert_eq!(typist.row("draft")["saved_in"], Value::Null);
    home.write(home.cwd.join("CLAUDE.md"), "# Shop\n\n- Use pnpm.\n- Open a draft PR.\n");
    assert!(!status().contains("save as a rule"));

    home.ok(&["forget", "CLAUDE.md"]);
    assert!(!holds(&home.state().join("typed"), "start as drafts"));
    typist.types("shop", "2026-01", &["open a draft PR now"]);
    std::fs::remove_dir_all(home.dir.join(".cache")).unwrap();
    assert_eq!(typist.id("draft"), id);
}

#[test]
fn a_dismissal_outlasts_new_wordings_and_keeps_no_words() {
    let typist = Typist::new(&[]);
    let home = &typist.home;
    typist.types("shop", "2026-02", &DRAFTS);
    home.ok(&["learn", "dismiss", &typist.id("draft")]);
    typist.types("shop", "2026-03", &["launch the draft PR against staging"; 5]);
    home.write("lessons/a.md", "A note.\n");
    home.ok(&["forget", "a"]);
    assert_eq!(home.ok(&["learn", "--all"])["suggestions"], json!([]));
    let decisions = home.state().join("typed/decisions");
    assert!(
        holds(&decisions, "clauses") && !holds(&decisions, "draft") && !holds(&home.state().join("history"), "draft")
    );
    home.ok(&["undo"]);
    assert_eq!(typist.row("draft")["conversations"], 8);

    home.ok(&["learn", "save", &typist.id("draft"), "--text", "Start as drafts"]);
    home.ok(&["config", "set", "conversations.read", "false"]);
    assert!(!decisions.exists() && !holds(&home.dir, "Launch the draft"));
    assert!(!home.ok(&["status"]).to_string().contains("learn"));
}

#[test]
fn what_is_saved_out_of_reach_says_why_and_is_mended() {
    let typist = Typist::new(&[("CLAUDE.md", "# Shop\n"), ("GEMINI.md", "- Always open a draft PR.\n")]);
    let (home, memory) = (&typist.home, typist.home.memory_of("shop"));
    let index = "- filler\n".repeat(200) + "- Keep prices in cents.\n";
    let path = |name: &str| memory.join(name).to_str().unwrap().to_owned();
    home.lay_out(&[(&path("MEMORY.md"), &index), (&path("logs.md"), "Never log card numbers.\n")]);
    typist.types("shop", "2026-02", &[DRAFTS, ["keep prices in cents"; 3], ["don't log card numbers"; 3]].concat());
    for (words, kind) in [("draft", "not_reached"), ("cents", "past_cut"), ("card", "only_in_note")] {
        assert_eq!(typist.row(words)["obstacle"]["kind"], kind);
        home.ok(&["learn", "save", &typist.id(words)]);
        assert_eq!(typist.row(words)["obstacle"], Value::Null);
    }
    assert!(home.read(home.cwd.join("CLAUDE.md")).contains("Always open a draft PR"));
}

#[test]
fn a_mend_that_is_refused_counts_as_no_save() {
    let rules = String::from_iter((0..1_200).map(|number| format!("- Never touch the file f{number}.\n")));
    let typist = Typist::new(&[("AGENTS.md", &(rules + "- Always sign the tarballs.\n"))]);
    let home = &typist.home;
    for day in 1..=3 {
        let meta = json!({ "type": "session_meta", "payload": { "id": format!("c{day}"), "cwd": home.cwd } });
        let said = json!({ "type": "event_msg", "timestamp": format!("2026-02-0{day}T10:00:00Z"),
            "payload": { "type": "user_message", "message": "always sign the tarballs" } });
        home.lay_out(&[(&format!(".codex/sessions/2026/02/0{day}/a.jsonl"), &format!("{meta}\n{said}\n"))]);
    }
    let before = typist.row("tarballs");
    assert_eq!(home.run(&["learn", "save", &typist.id("tarballs")]).code, Some(4));
    assert_eq!(typist.row("tarballs"), before);
}

#[test]
fn a_task_becomes_a_skill_and_a_habit_of_several_projects_is_for_all() {
    let typist = Typist::new(&[("CLAUDE.md", "# Shop\n")]);
    let home = &typist.home;
    home.lay_out(&[(".codex/sessions/2026/01/01/empty.jsonl", ""), (".codex/config.toml", "")]);
    typist.types("shop", "2026-02", &["review the bot comments on the PR"; 3]);
    for project in ["shop", "kiln", "till"] {
        home.repository(project, &[]);
        typist.types(project, "2026-02", &[&format!("tidy the {project} and sign every commit")]);
    }
    typist.types("shop", "2026-02", &["always deploy with DB_PASSWORD=opensesame99 exported"]);

    let saved = home.ok(&["learn", "save", &typist.id("bot comments")]);
    assert_eq!(saved["kind"], "command");
    for agent in ["claude", "codex"] {
        assert!(home.ok(&["context", "--agent", agent])["text"].to_string().contains("review-bot-comments"), "{saved}");
    }
    assert_eq!(typist.row("bot comments")["saved_in"]["kind"], "command");

    assert_eq!(typist.row("every commit")["project"], Value::Null);
    home.ok(&["learn", "save", &typist.id("every commit")]);
    assert!(home.read(home.dir.join(".claude/CLAUDE.md")).contains("Sign every commit"));

    assert!(!typist.row("deploy").to_string().contains("opensesame"));
    assert!(home.run(&["--json", "learn", "save", &typist.id("deploy")]).stdout.contains("hold a secret"));
    assert!(!holds(&home.cwd, "deploy with"));
}

#[test]
fn the_console_saves_after_an_edit_and_dismisses() {
    let typist = Typist::new(&[("CLAUDE.md", "# Shop\n")]);
    typist.types("shop", "2026-02", &[&DRAFTS[..], &["From now on, keep prices in cents."]].concat());
    let mut session = Session::start(&typist.home, &["tui"]);
    session.expect("in 3 conversations").send("0").expect("rename the flag");
    session.send("\r").expect("Save as a rule for shop").send(" Link its issue.\r").expect("Added to CLAUDE.md");
    assert!(typist.home.read(typist.home.cwd.join("CLAUDE.md")).contains("a draft PR. Link its issue."));
    session.expect("asked to be remembered").send("x").expect("Dismissed.");
    assert_eq!(typist.offered(), [""; 0]);
}
