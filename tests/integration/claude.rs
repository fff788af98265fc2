//! The whole loop with the real Claude Code CLI, against a scripted model. Opt-in: `BRAIN_TEST_CLIENTS` names its folder.

use crate::{
    editor::*,
    loops::client,
    pty::Session,
    run::*,
    server::{Received, Response, Server},
};

pub fn tool(name: &str, input: Value) -> Value {
    json!({ "type": "tool_use", "name": name, "input": input })
}

fn text(words: &str) -> Value {
    json!({ "type": "text", "text": words })
}

/// The step of the script that follows the assistant's turns so far, as a stream.
fn play(script: &[Value], request: &Received) -> Response {
    let body: Value = serde_json::from_str(&request.body).unwrap_or_default();
    let step =
        body["messages"].as_array().into_iter().flatten().filter(|message| message["role"] == "assistant").count();
    let block =
        script.get(step).filter(|_| request.body.contains("\"name\":\"Bash\"")).cloned().unwrap_or(text("All done."));
    let (start, delta, stop) = match block["type"].as_str() {
        Some("text") => (text(""), json!({ "type": "text_delta", "text": block["text"] }), "end_turn"),
        _ => (
            json!({ "type": "tool_use", "id": format!("toolu_{step}"), "name": block["name"], "input": {} }),
            json!({ "type": "input_json_delta", "partial_json": block["input"].to_string() }),
            "tool_use",
        ),
    };
    let message = json!({ "id": format!("msg_{step}"), "type": "message", "role": "assistant", "model": body["model"], "content": [], "usage": { "input_tokens": 1, "output_tokens": 1 } });
    let events = [
        json!({ "type": "message_start", "message": message }),
        json!({ "type": "content_block_start", "index": 0, "content_block": start }),
        json!({ "type": "content_block_delta", "index": 0, "delta": delta }),
        json!({ "type": "content_block_stop", "index": 0 }),
        json!({ "type": "message_delta", "delta": { "stop_reason": stop }, "usage": { "output_tokens": 1 } }),
        json!({ "type": "message_stop" }),
    ];
    Response::Whole(
        200,
        "content-type: text/event-stream\r\n",
        events.iter().map(|event| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap())).collect(),
    )
}

/// Runs one conversation, and returns every request that the agent made.
fn converse(home: &mut Home, prompt: &str, script: Vec<Value>) -> String {
    requests_of(home, prompt, script).concat()
}

fn requests_of(home: &mut Home, prompt: &str, script: Vec<Value>) -> Vec<String> {
    home.ok(&["hooks", "install", "--yes"]);
    if !home.dir.join(".claude.json").exists() {
        let output =
            client(home, "claude").args(["mcp", "add", "--scope", "user", "brain", "--", BRAIN, "mcp"]).output();
        assert!(output.unwrap().status.success());
    }
    ask(home, prompt, script)
}

/// Starts the scripted model, and points Claude Code at it.
fn serve(home: &mut Home, script: Vec<Value>) -> Server {
    let agent = Server::start(move |request, _| play(&script, request));
    for (name, value) in [
        ("ANTHROPIC_BASE_URL", agent.url.as_str()),
        ("ANTHROPIC_API_KEY", "test"),
        ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
        ("DISABLE_AUTOUPDATER", "1"),
    ] {
        home.set(name, value);
    }
    agent
}

/// Runs one conversation with the settings as they are.
pub fn ask(home: &mut Home, prompt: &str, script: Vec<Value>) -> Vec<String> {
    let agent = serve(home, script);
    let output = client(home, "claude")
        .args(["-p", prompt, "--allowedTools", "Bash,Read,Write,mcp__brain__recall"])
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    agent.received().into_iter().map(|request| request.body).collect()
}

#[test]
#[ignore = "needs the Claude Code CLI"]
fn memory_reaches_the_model_and_the_conversation_reaches_the_inbox() {
    let fact = json!({ "facts": [{ "kind": "constraint", "name": "no-fridays", "fact": "Never deploy on Fridays.", "quote": "never deploy on Fridays" }] });
    let (model, mut home) = (Server::start(move |_, _| answer(&fact, 100)), shop());
    home.with_model(&model, "");
    home.write("meta/style.md", typed("feedback", "Prefers tiny commits"));
    home.write("lessons/cdn.md", typed("lesson", "A lesson") + "Purge the zebra edge first.\n");
    home.ok(&["tend", "enable"]);
    let script = vec![
        tool("Bash", json!({ "command": "echo SUCCESS$((40 + 2))" })),
        tool("Bash", json!({ "command": "echo FAILURE$((40 + 2)) >&2; exit 3" })),
        tool("Write", json!({ "file_path": home.cwd.join("a.txt"), "content": "one\ntwo\n" })),
        tool("mcp__brain__recall", json!({ "query": "zebra" })),
    ];
    let sent = converse(&mut home, "Please never deploy on Fridays.", script);
    assert!(["Prefers tiny commits", "Purge the zebra edge", "SUCCESS42"].iter().all(|text| sent.contains(text)));
    eventually("a proposal", || home.ok(&["audit"])["distilled"] == 1);
    let conversation = &home.ok(&["audit"])["conversations"][0];
    assert!(
        home.ok(&["inbox", "show", conversation["proposal"].as_str().unwrap()])
            .to_string()
            .contains("projects/shop/no-fridays.md")
    );
    assert!(
        home.run_with(&["statusline"], &[], &json!({ "session_id": conversation["id"] }).to_string())
            .stdout
            .contains("inbox 1 · +2 −0")
    );
    home.drain();
    let distilled = &model.received()[0].body;
    assert!(distilled.contains("FAILURE42"), "{distilled}");
    assert!(["SUCCESS42", "zebra edge", "brain-memory"].iter().all(|text| !distilled.contains(text)), "{distilled}");
    assert!(!holds(&home.dir.join(".local"), "SUCCESS42"));
    assert!(!holds(&home.dir.join(".cache"), "SUCCESS42"));
}

#[test]
#[ignore = "needs the Claude Code CLI"]
fn the_observers_advice_reaches_the_agent() {
    let advice = crate::observer::advice("drift", "Only touch the docs", "The user asked for docs only.", 0.9);
    let (model, mut home) = (Server::start(move |_, _| answer(&json!({ "advice": [advice] }), 100)), shop());
    home.with_model(&model, "[observer]\npass_characters = 10\n");
    home.ok(&["observe", "enable"]);
    let wait = format!("until '{BRAIN}' observe why | grep -q 'docs only'; do sleep 0.1; done");
    let script =
        ["echo SUCCESS$((40 + 2))", "sleep 1", &wait].map(|command| tool("Bash", json!({ "command": command })));
    let sent = converse(&mut home, "Only touch the docs.", script.into());
    assert!(sent.contains("second opinion"));
    assert!(sent.contains("The user asked for docs only."));
    assert!(model.received().iter().all(|request| !request.body.contains("SUCCESS42")));
    assert_eq!(home.ok(&["observe", "stats"])["advice"]["delivered"], 1);
}

#[test]
#[ignore = "needs the Claude Code CLI"]
fn after_a_slim_the_first_request_is_smaller_and_a_scoped_rule_comes_with_its_file() {
    use crate::slim::{RULE, WEB_RULE, instructions};
    // The second layout has the rule go to a nested `AGENTS.md`, which a nested `CLAUDE.md` imports.
    for files in
        [&[("CLAUDE.md", &*instructions())][..], &[("AGENTS.md", &instructions()), ("CLAUDE.md", "@AGENTS.md\n")]]
    {
        let (mut home, top) = crate::slim::shop(files);
        let work = |home: &mut Home| {
            let mut requests =
                requests_of(home, "the-one-prompt", vec![tool("Read", json!({ "file_path": top.join("web/app.ts") }))]);
            requests.retain(|body| body.contains("the-one-prompt") && body.contains("\"name\":\"Bash\""));
            requests
        };
        let before = work(&mut home);
        home.ok(&["inbox", "accept", home.ok(&["wash", "slim"])["proposal"].as_str().unwrap()]);
        home.git_in(&top, &["add", "-A"]);
        home.git_in(&top, &["commit", "-qm", "Slim"]);
        let after = work(&mut home);
        assert!(before[0].contains(WEB_RULE));
        assert!(after[0].len() + 500 < before[0].len());
        assert!([RULE, "npm test", "review stage number 9"].iter().all(|rule| after[0].contains(rule)));
        assert!(!after[0].contains(WEB_RULE));
        assert!(after[1].contains(WEB_RULE));
    }
}

/// Types one prompt into the client's own screen, since a headless prompt is not the person's. Returns the requests.
fn type_in(home: &mut Home, prompt: &str) -> String {
    let agent = serve(home, Vec::new());
    let mut session = Session::start_program(client(home, "claude").get_program().as_ref(), home, &[]);
    session.expect("❯").send(prompt).expect(prompt).send("\r").expect("All done.");
    eventually("the transcript", || holds(&home.dir.join(".claude/projects"), prompt));
    agent.received().into_iter().map(|request| request.body).collect()
}

#[test]
#[ignore = "needs the Claude Code CLI"]
fn an_instruction_typed_three_times_is_offered_saved_and_arrives_in_the_fourth() {
    let mut home = Home::new();
    let top = home.repository("shop", &[("CLAUDE.md", "# Shop\n")]);
    home.enter("shop").set("PATH", std::env::var_os("PATH").unwrap());
    let settings = json!({ "hasCompletedOnboarding": true, "customApiKeyResponses": { "approved": ["test"] },
        "projects": { top.to_str().unwrap(): { "hasTrustDialogAccepted": true } } });
    home.lay_out(&[(".claude.json", &settings.to_string())]);
    for task in ["fix the cart total", "rename the coupon flag", "speed up the search"] {
        assert_eq!(home.ok(&["learn"])["suggestions"], json!([]));
        type_in(&mut home, &format!("{task}, and open the pull request as a draft"));
    }
    let offered = &home.ok(&["learn"])["suggestions"][0];
    assert_eq!((&offered["text"], &offered["conversations"]), (&json!("Open the pull request as a draft."), &json!(3)));
    home.ok(&["learn", "save", offered["id"].as_str().unwrap()]);
    assert!(type_in(&mut home, "add a wish list").contains("- Open the pull request as a draft."));
    let saved = &home.ok(&["learn", "--all"])["suggestions"][0];
    assert_eq!((&saved["typed_since"], &saved["conversations_since"]), (&json!(0), &json!(1)));
}
