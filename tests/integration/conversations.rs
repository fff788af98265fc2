//! The record of conversations: whose words it holds, what it counts, and how it is cleared.

use std::{fs, io::Write, path::PathBuf, time::SystemTime};

use serde_json::{Value, json};

use crate::{
    home::Home,
    run::{column, holds},
};

const REFUSED: &str =
    "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n";

fn shop(files: &[(&str, &str)]) -> Home {
    let mut home = Home::new();
    let top =
        home.repository("my shop", &[&[("CLAUDE.md", "Use pnpm. Ask the auditor about taxes.\n")], files].concat());
    for (path, _) in files {
        made_long_ago(top.join(path));
    }
    home.enter("my shop");
    home
}

fn made_long_ago(file: PathBuf) {
    fs::File::options().write(true).open(file).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
}

/// Adds lines to a file under HOME. They are ten seconds apart, and each `step` is ten minutes later.
fn append(home: &Home, path: impl Into<PathBuf>, step: usize, lines: &[Value]) -> PathBuf {
    let file = home.dir.join(path.into());
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    let mut opened = fs::File::options().create(true).append(true).open(&file).unwrap();
    for (at, line) in lines.iter().enumerate() {
        let time = jiff::Timestamp::from_second(1_767_250_800 + (step * 600 + at * 10) as i64).unwrap();
        let mut whole = json!({ "timestamp": time, "cwd": home.cwd });
        whole.as_object_mut().unwrap().extend(line.as_object().unwrap().clone());
        writeln!(opened, "{whole}").unwrap();
    }
    file
}

fn claude(home: &Home, id: &str, step: usize, lines: &[Value]) -> PathBuf {
    append(home, home.memory_of("my shop").with_file_name(format!("{id}.jsonl")), step, lines)
}

fn user(content: impl Into<Value>) -> Value {
    json!({ "type": "user", "message": { "content": content.into() } })
}

fn with(mut line: Value, key: &str, value: impl Into<Value>) -> Value {
    line[key] = value.into();
    line
}

fn call(name: &str, input: Value) -> Value {
    json!({ "type": "assistant", "message": { "content": [{ "type": "tool_use", "id": "t", "name": name, "input": input }] } })
}

fn result(is_error: bool, text: &str) -> Value {
    user(json!([{ "type": "tool_result", "tool_use_id": "t", "is_error": is_error, "content": text }]))
}

fn item(item: Value) -> Value {
    json!({ "type": "event_msg", "payload": { "type": "item_completed", "item": item } })
}

/// The kept texts that have the word "okapi", sorted.
fn typed(home: &Home) -> Vec<String> {
    let ran = home.run(&["--json", "recall", "--conversations", "okapi", "-k", "99"]);
    let mut texts = column(&ran.json(if ran.code == Some(0) { 0 } else { 2 })["results"], "text");
    texts.sort();
    texts
}

#[test]
fn only_the_persons_words_are_kept_and_each_once() {
    let home = shop(&[]);
    let queued = |text: &str| json!({ "type": "queue-operation", "operation": "enqueue", "content": text });
    let first = with(user("<system_instruction>okapi app</system_instruction>okapi a"), "uuid", "u1");
    let file = claude(
        &home,
        "one",
        0,
        &[
            first.clone(),
            user(
                "<command-message>go</command-message><command-name>/go</command-name><command-args>okapi b</command-args>",
            ),
            result(true, &format!("{REFUSED}okapi c")),
            queued("okapi d"),
            queued("okapi e"),
            user("okapi e"),
            queued("okapi timer"),
            with(user("okapi timer"), "isMeta", true),
            result(true, &format!("{REFUSED}The user wants to clarify the okapi questions.")),
            result(true, &format!("Exit code 1\n{REFUSED}okapi output")),
            user("<teammate-message id=\"x\">okapi mate</teammate-message>"),
            user("<task-notification>done</task-notification>\nokapi trailer"),
            user("<bash-input>echo okapi</bash-input>"),
            with(user("okapi plan"), "planContent", "okapi plan"),
            with(user("okapi channel"), "origin", json!({ "kind": "channel" })),
            json!({ "type": "hologram" }),
        ],
    );
    fs::File::options().append(true).open(file).unwrap().write_all(b"{\"type\":\"user\",\"mess\n{\"type\":").unwrap();
    claude(&home, "resumed", 0, &[first, user("okapi f")]);
    claude(&home, "headless", 1, &[queued("okapi script"), with(user("okapi script"), "promptSource", "sdk")]);
    claude(&home, "one/subagents/agent-1", 1, &[user("okapi subagent")]);
    for number in 0..3 {
        claude(
            &home,
            &format!("app{number}"),
            2 + number,
            &[queued("Push the okapi button now"), user("Push the okapi button now")],
        );
    }
    let past = |id: &str, text: &str| json!({ "display": text, "sessionId": id, "timestamp": 1_767_000_000_000_i64, "project": home.cwd });
    append(
        &home,
        ".claude/history.jsonl",
        0,
        &[past("one", "okapi a"), past("gone", "okapi g"), past("gone", "!ls okapi")],
    );

    let meta = |id: &str, originator: &str| json!({ "type": "session_meta", "payload": { "id": id, "cwd": home.cwd, "originator": originator } });
    let said = |text: &str| json!({ "type": "event_msg", "payload": { "type": "user_message", "message": text } });
    let repeated = json!({ "type": "response_item", "payload": { "type": "message", "role": "user", "content": [{ "text": "okapi h" }] } });
    home.write(
        home.dir.join(".codex/prompts/audit.md"),
        "Audit the okapi module, and mind this: $ARGUMENTS\nBe brief.\n",
    );
    let expanded = said("Audit the okapi module, and mind this: okapi i\nBe brief.");
    append(
        &home,
        ".codex/sessions/2026/01/01/a.jsonl",
        5,
        &[meta("c1", "codex-tui"), repeated, said("okapi h"), expanded],
    );
    append(&home, ".codex/sessions/2026/01/01/b.jsonl", 6, &[meta("c2", "codex_exec"), said("okapi exec")]);
    let mut fork = meta("c3", "codex-tui");
    fork["payload"]["forked_from_id"] = json!("c1");
    append(&home, ".codex/sessions/2026/01/01/c.jsonl", 7, &[fork, said("okapi h"), said("okapi j")]);

    home.write(
        home.dir.join(".gemini/projects.json"),
        json!({ "projects": { home.cwd.to_str().unwrap(): "shop" } }).to_string(),
    );
    let log = |id: &str, text: &str| json!({ "sessionId": id, "message": text, "timestamp": "2026-01-01T09:00:00Z" });
    home.write(
        home.dir.join(".gemini/tmp/shop/logs.json"),
        json!([log("g1", "okapi k"), log("g0", "okapi l")]).to_string(),
    );
    let message = |text: &str| json!({ "type": "user", "id": "m", "content": [{ "text": format!("{text}<hook_context>okapi</hook_context>") }] });
    append(
        &home,
        ".gemini/tmp/shop/chats/a.jsonl",
        8,
        &[json!({ "sessionId": "g1" }), message("okapi k"), message("okapi k")],
    );
    append(&home, ".gemini/tmp/shop/chats/b.jsonl", 9, &[json!({ "sessionId": "g2" }), message("okapi headless")]);

    let event = |data: Value| json!({ "type": "user.message", "data": data });
    let events =
        [event(json!({ "content": "okapi m" })), event(json!({ "content": "okapi skill", "source": "skill" }))];
    append(&home, ".copilot/session-state/p1/events.jsonl", 10, &events);
    home.write(home.dir.join(".copilot/command-history-state.json"), r#"{"commandHistory": ["okapi n", "okapi m"]}"#);

    assert_eq!(typed(&home), Vec::from_iter(('a'..='n').map(|letter| format!("okapi {letter}"))));
    let found = home.ok(&["recall", "--conversations", "okapi f"]);
    let resume = format!("cd '{}' && claude --resume resumed", home.cwd.display());
    assert_eq!(
        [&found["results"][0]["conversation"], &found["results"][0]["resume"]],
        [&json!("resumed"), &json!(resume)]
    );
    assert_eq!(found["skipped"], json!({ "huge": 0, "broken": 2, "unknown": 1, "files": 0 }));
}

#[test]
fn typed_text_is_masked_kept_from_agents_and_stays_forgotten() {
    let home = shop(&[]);
    let is_kept = |text: &str| holds(&home.state(), text) || holds(&home.dir.join(".cache"), text);
    claude(
        &home,
        "one",
        0,
        &[result(false, "DB_PASSWORD=Xk29fjq0Lm7\n"), user("okapi: try Xk29fjq0Lm7, then Zp83hdu1Qw5")],
    );
    assert!(typed(&home)[0].contains("MASKED_SECRET") && !is_kept("Xk29fjq0Lm7") && is_kept("Zp83hdu1Qw5"));
    claude(&home, "one", 1, &[result(false, "export API_TOKEN=\"Zp83hdu1Qw5\"\n")]);
    assert!(!typed(&home)[0].contains("Zp83hdu1Qw5") && !is_kept("Zp83hdu1Qw5"));

    home.ok(&["config", "set", "agents.trusted", "true"]);
    let as_agent = home.run_with(&["recall", "--conversations", "okapi"], &[("CLAUDECODE", "1")], "");
    assert!(as_agent.stderr.contains("may not") && as_agent.stdout.is_empty(), "{}", as_agent.stderr);

    home.write(home.dir.join(".config/brain/config.toml"), "[conversations]\nread = false\n");
    home.ok(&["status"]);
    assert!(!is_kept("okapi"));
    assert_eq!(home.ok(&["utility"])["conversations"], 0);
    assert!(!is_kept("okapi"));
    home.ok(&["config", "set", "conversations.read", "true"]);
    assert_eq!(typed(&home).len(), 1);

    home.write(home.dir.join(".copilot/command-history-state.json"), r#"{"commandHistory": ["okapi undated"]}"#);
    assert_eq!(home.ok(&["forget", "--conversations"])["prompts"], 1);
    claude(&home, "copy", 0, &[user("okapi from before")]);
    assert!(typed(&home).is_empty() && !is_kept("okapi"));
    assert_eq!(home.ok(&["utility"])["conversations"], 0);
    claude(&home, "one", 2, &[with(user("okapi afterwards"), "timestamp", "2099-01-01T00:00:00Z")]);
    assert_eq!(typed(&home), ["okapi afterwards"]);
}

#[test]
fn a_prompt_is_kept_for_a_year_from_when_it_was_typed_or_first_read() {
    let mut home = shop(&[]);
    let transcript = claude(&home, "one", 0, &[user("okapi from long ago")]);
    home.set("BRAIN_NOW", "2030-01-01T00:00:00Z");
    assert_eq!(typed(&home).len(), 1);
    claude(&home, "one", 1, &[with(user("okapi in June"), "timestamp", "2030-06-01T00:00:00Z")]);
    home.set("BRAIN_NOW", "2030-12-30T00:00:00Z");
    assert_eq!(typed(&home).len(), 2);
    fs::remove_file(transcript).unwrap();
    home.set("BRAIN_NOW", "2031-01-02T00:00:00Z");
    home.ok(&["drain"]);
    assert!(!holds(&home.state(), "long ago"));
    assert_eq!(typed(&home), ["okapi in June"]);
}

#[test]
fn forgetting_a_note_clears_only_the_prompts_that_quote_what_went() {
    let home = shop(&[]);
    let stays = "The okapi is fed at noon daily.\n";
    let note = home.write(
        "lessons/a.md",
        format!("{stays}Kim is on sick leave until May.\nHer badge: 7730412\nShe uses python3.\n"),
    );
    home.ok(&["status"]);
    home.write(note, stays);
    let quote = user("okapi: note that Kim is on sick leave, ok?");
    claude(&home, "one", 0, &[quote.clone(), user("the okapi is fed at noon daily")]);
    assert_eq!(typed(&home).len(), 2);
    claude(&home, "unread", 1, &[user("okapi, her badge 7730412"), user("ask Kim about the python3 okapi")]);

    assert_eq!(home.ok(&["forget", "a"])["prompts"], 2);
    assert!(!holds(&home.state(), "sick leave") && !holds(&home.dir.join(".cache"), "sick leave"));
    claude(&home, "fork", 2, &[quote]);
    fs::remove_dir_all(home.state().join("typed")).unwrap();
    assert_eq!(typed(&home), ["ask Kim about the python3 okapi", "the okapi is fed at noon daily"]);
}

#[test]
fn gemini_and_copilot_tell_of_refusals_scripts_and_use() {
    let skill = ".agents/skills/deploy/SKILL.md";
    let home = shop(&[(skill, "---\nname: deploy\ndescription: Ships it.\n---\nThe steps.\n")]);
    let projects = json!({ "projects": { home.cwd.to_str().unwrap(): "shop" } });
    home.write(home.dir.join(".gemini/projects.json"), projects.to_string());
    let message = |text: &str| json!({ "type": "user", "id": text, "content": [{ "text": text }] });
    let activation = |status: &str| {
        let call = json!({ "name": "activate_skill", "args": { "name": "deploy" }, "status": status });
        json!({ "type": "gemini", "id": status, "toolCalls": [call] })
    };
    let headless = [json!({ "sessionId": "g1" }), message("okapi script"), activation("success")];
    append(&home, ".gemini/tmp/shop/chats/a.jsonl", 0, &headless);
    let refusing = [json!({ "sessionId": "g2" }), message("okapi a"), activation("cancelled"), message("okapi b")];
    append(&home, ".gemini/tmp/shop/chats/b.jsonl", 1, &refusing);

    let event = |kind: &str, data: Value| json!({ "type": kind, "data": data });
    let opening = |prompt: &str, system: &str| {
        [
            event("session.start", json!({ "context": { "cwd": home.cwd } })),
            event("user.message", json!({ "content": prompt })),
            event("system.message", json!({ "content": system })),
        ]
    };
    let system = "You are a terminal assistant. You are running in non-interactive mode.";
    append(&home, ".copilot/session-state/p1/events.jsonl", 2, &opening("okapi job", system));
    let refusal = |text: &str| json!({ "success": false, "error": { "message": text } });
    let events = [
        event("skill.invoked", json!({ "name": "deploy" })),
        event(
            "permission.completed",
            json!({ "result": { "kind": "denied-interactively-by-user", "feedback": "okapi d" } }),
        ),
        event("tool.execution_complete", refusal("The user rejected this tool call. User feedback: okapi e")),
        event("tool.execution_complete", refusal("It printed: The user rejected this tool call. User feedback: okapi")),
    ];
    let typed_in = opening("okapi c", "You are a terminal assistant.\nAvoid running in non-interactive mode.");
    append(&home, ".copilot/session-state/p2/events.jsonl", 3, &[&typed_in[..], &events[..]].concat());

    assert_eq!(typed(&home), Vec::from_iter(('a'..='e').map(|letter| format!("okapi {letter}"))));
    let used = &home.ok(&["utility"])["most_used"][0];
    assert_eq!([&used["path"], &used["used_in"], &used["out_of"]], [&json!(skill), &json!(2), &json!(4)]);
}

#[test]
fn use_is_counted_without_hooks_and_what_is_idle_is_one_proposal() {
    let described = |name: &str| {
        let more = "Use it whenever an invoice, a refund or a payout is about to change, and before each release of the billing service.";
        format!("---\nname: {name}\ndescription: Knows about {name}. {more}\n---\nThe steps.\n")
    };
    let names = [
        ".claude/skills/deploy/SKILL.md",
        ".claude/skills/poems/SKILL.md",
        ".claude/agents/auditor.md",
        ".claude/agents/scout.md",
    ];
    let texts = ["deploy", "poems", "auditor", "scout"].map(described);
    let home = shop(&Vec::from_iter(names.into_iter().zip(texts.iter().map(String::as_str))));
    let memory = home.memory_of("my shop");
    let index =
        "- [Queue](queue.md) — the jobs\n- [Old](old.md) — the former host\n- [Push](push.md) — Never push to main.\n";
    for (name, text) in [
        ("MEMORY", index),
        ("queue", "It is in jobs.rs.\n"),
        ("old", "The host was in Oslo.\n"),
        ("push", "It broke once.\n"),
    ] {
        made_long_ago(home.write(memory.join(format!("{name}.md")), text));
    }
    assert!(home.run(&["utility"]).stdout.contains("no records"));

    for number in 0..30 {
        claude(&home, &format!("c{number}"), number, &[user("go on")]);
    }
    let uses = [
        user("ship"),
        call("Read", json!({ "file_path": memory.join("queue.md") })),
        call("Grep", json!({ "path": memory.join("queue.md") })),
        call("Skill", json!({ "skill": "deploy" })),
    ];
    let last = claude(&home, "last", 30, &uses);
    append(&home, ".claude/projects/other/far.jsonl", 31, &[with(user("elsewhere"), "cwd", "/other")]);
    home.write(home.cwd.join(".claude/skills/new/SKILL.md"), described("new"));
    home.ok(&["utility"]);
    fs::remove_file(last).unwrap();

    let utility = home.ok(&["utility"]);
    let counts = |list: &str, ending: &str| {
        let one = utility[list].as_array().unwrap().iter().find(|it| it["path"].as_str().unwrap().ends_with(ending));
        ["opened", "used_in", "out_of"]
            .map(|key| one.unwrap_or_else(|| panic!("{ending} in {utility:#}"))[key].as_u64().unwrap())
    };
    assert_eq!([counts("most_used", "queue.md"), counts("most_used", "deploy/SKILL.md")], [[2, 1, 31], [1, 1, 31]]);
    assert_eq!([counts("unused", "poems/SKILL.md"), counts("unused", "new/SKILL.md")], [[0, 0, 31], [0; 3]]);
    assert!(home.run(&["utility"]).stdout.contains("CLAUDE.md  loaded at every start"));
    assert!(!column(&utility["unused"], "path").contains(&"CLAUDE.md".into()));
    assert!(home.run(&["context"]).stdout.contains("used 1× in 1 of 31 conversations"));

    let (before, trimmed) = (home.ok(&["context"]), home.ok(&["utility", "--propose"]));
    let mut actions =
        Vec::from_iter(column(&trimmed["idle"], "path").into_iter().zip(column(&trimmed["idle"], "action")));
    actions.sort();
    let wanted =
        [(names[2], "shorten"), (names[3], "archive"), (names[1], "hide"), ("old.md", "archive"), ("push.md", "keep")];
    assert_eq!(actions, wanted.map(|(path, action)| (path.to_owned(), action.to_owned())));
    home.accept(trimmed["proposal"].as_str().unwrap());
    let after = home.ok(&["context"]);
    let text = after["text"].as_str().unwrap();
    assert!(["poems", "scout", "old.md"].iter().all(|gone| !text.contains(gone)), "{text}");
    assert!(text.contains("Knows about auditor. (Tools") && text.contains("Never push to main."), "{text}");
    assert!(fs::read_to_string(home.cwd.join(names[2])).unwrap().contains("before each release"));
    assert_eq!(home.read(memory.join(".archive/old.md")), "The host was in Oslo.\n\nthe former host\n");
    home.ok(&["undo"]);
    assert_eq!(home.ok(&["context"])["text"], before["text"]);
}

#[test]
fn the_archive_tells_refusals_and_shell_commands_for_what_they_were() {
    let home = shop(&[]);
    let command = |line: &str, key: &str, value: &str| {
        item(json!({ "type": "CommandExecution", "command": ["sh", "-c", line], key: value }))
    };
    let prompt = item(json!({ "type": "UserMessage", "content": [{ "type": "text", "text": "Fix it" }] }));
    let of_codex = append(
        &home,
        "codex.jsonl",
        0,
        &[prompt, command("npm i", "status", "declined"), command("ls", "source", "user_shell")],
    );
    let interruption = user("[Request interrupted by user for tool use]");
    let lines = [
        user("Fix it"),
        call("Bash", json!({ "command": "okapi i" })),
        result(true, &format!("{REFUSED}use pnpm")),
        interruption,
    ];
    let of_claude = append(&home, "claude.jsonl", 0, &lines);
    let archived = [("codex", of_codex), ("claude", of_claude)].map(|(agent, transcript)| {
        let input = json!({ "session_id": agent, "cwd": home.cwd, "transcript_path": transcript });
        home.run_with(&["hooks", "session-end", "--tool", agent], &[], &input.to_string());
        let mut notes = fs::read_dir(home.trunk().join("sessions/archive")).unwrap().map(|entry| entry.unwrap().path());
        let note =
            fs::read_to_string(notes.find(|note| note.to_str().unwrap().ends_with(&format!("{agent}.md"))).unwrap());
        note.unwrap().split("~~~~~~~~").nth(1).unwrap().to_owned()
    });
    assert_eq!(archived[0], "text\nUser: Fix it\nDeclined: Bash npm i\nUser: !ls\n");
    assert_eq!(archived[1], "text\nUser: Fix it\nTool: Bash okapi i\nDeclined: the call above\nUser: use pnpm\n");
    let hit = &home.ok(&["recall", "--conversations", "npm"])["results"][0];
    assert!(hit["source"] == "archive" && hit["resume"].as_str().unwrap().ends_with("codex resume codex"), "{hit}");
}

#[test]
fn a_secret_that_one_transcript_reveals_is_masked_in_a_history_too() {
    let home = shop(&[]);
    let login = call("Bash", json!({ "command": "mysql --password=Rt5yUi8oPl22" }));
    claude(&home, "one", 0, &[user("okapi: connect with Rt5yUi8oPl22 then"), login]);
    let history = json!({ "commandHistory": ["okapi: connect with Rt5yUi8oPl22 again"] });
    home.write(home.dir.join(".copilot/command-history-state.json"), history.to_string());
    assert_eq!(typed(&home).len(), 2);
    assert!(!holds(&home.state(), "Rt5yUi8oPl22"));
}
