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
        "提交之前必须运行测试.",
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

    home.ok(&["undo"]);
    assert_eq!(typist.row("draft")["saved_in"], Value::Null);
}

#[test]
fn a_dismissal_outlasts_new_wordings_and_keeps_no_words() {
    let typist = Typist::new(&[]);
    let home = &typist.home;
    typist.types("shop", "2026-02", &DRAFTS);
    home.ok(&["learn", "dismiss", &typist.id("draft")]);
    typist.types("shop", "2026-03", &["launch the draft PR against staging"; 5]);
    std::fs::remove_dir_all(home.dir.join(".cache")).unwrap();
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
