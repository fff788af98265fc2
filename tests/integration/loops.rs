//! The whole loop with the real Codex, Gemini and Copilot CLIs, against a scripted model. Opt-in: `BRAIN_TEST_CLIENTS`
//! names their folder.

use std::{
    collections::VecDeque,
    process::{Command, Stdio},
};

use crate::{
    editor::*,
    run::*,
    server::{Received, Response, Server},
};

/// A tool's name and its arguments.
pub type Call = (&'static str, Value);

const RULES: &str = "- Never retry a charge twice.\n- Use tabs.\n";
const PROMPT: &str = "Why does the zebra edge serve quokka builds?";

fn stream(events: &[Value], end: &str) -> Response {
    let event = |event: &Value| {
        let name = event["type"].as_str().map(|name| format!("event: {name}\n"));
        format!("{}data: {event}\n\n", name.unwrap_or_default())
    };
    Response::Whole(200, "content-type: text/event-stream\r\n", events.iter().map(event).collect::<String>() + end)
}

/// The next call of the script, or else the last word, in the API that the request is for.
fn play(script: &mut VecDeque<Call>, request: &Received, number: usize) -> Response {
    let (call, id) = (script.pop_front_if(|_| request.body.contains("\"tools\"")), format!("call_{number}"));
    if request.head.contains("/responses") {
        let item = match call {
            Some((name, Value::String(input))) => {
                json!({ "type": "custom_tool_call", "name": name, "input": input, "call_id": id })
            }
            Some((name, args)) => {
                let (namespace, name) =
                    name.rsplit_once("__").map_or((None, name), |(server, tool)| (Some(server), tool));
                json!({ "type": "function_call", "namespace": namespace, "name": name, "arguments": args.to_string(), "call_id": id })
            }
            None => {
                json!({ "type": "message", "role": "assistant", "id": id, "content": [{ "type": "output_text", "text": "All done." }] })
            }
        };
        let [created, completed] =
            ["response.created", "response.completed"].map(|kind| json!({ "type": kind, "response": { "id": id } }));
        stream(&[created, json!({ "type": "response.output_item.done", "item": item }), completed], "")
    } else if request.head.contains("/chat/completions") {
        let (delta, finish) = match call {
            Some((name, args)) => {
                let function = json!({ "name": name, "arguments": args.to_string() });
                (
                    json!({ "role": "assistant", "tool_calls": [{ "index": 0, "id": id, "type": "function", "function": function }] }),
                    "tool_calls",
                )
            }
            None => (json!({ "role": "assistant", "content": "All done." }), "stop"),
        };
        let choice = json!({ "index": 0, "delta": delta, "finish_reason": finish });
        stream(
            &[json!({ "id": id, "created": 1, "model": "m", "object": "chat.completion.chunk", "choices": [choice] })],
            "data: [DONE]\n\n",
        )
    } else {
        let part = call.map_or(
            json!({ "text": "All done." }),
            |(name, args)| json!({ "functionCall": { "name": name, "args": args } }),
        );
        stream(
            &[json!({ "candidates": [{ "content": { "role": "model", "parts": [part] }, "finishReason": "STOP" }] })],
            "",
        )
    }
}

pub fn client(home: &Home, name: &str) -> Command {
    let mut command = home.program(std::env::var("BRAIN_TEST_CLIENTS").expect("set BRAIN_TEST_CLIENTS") + "/" + name);
    // They are scripts, which need to find node.
    command.env("PATH", std::env::var_os("PATH").unwrap()).env("COPILOT_OFFLINE", "true").stdin(Stdio::null());
    command
}

/// Runs one conversation, and returns the body of every request that the agent made.
pub fn converse(home: &Home, agent: &str, prompt: &str, script: Vec<Call>) -> Vec<String> {
    let mut script = VecDeque::from(script);
    let server = Server::start(move |request, number| play(&mut script, request, number));
    let (mut command, url) = (client(home, agent), &server.url);
    match agent {
        "codex" => command
            .args(["exec", "--dangerously-bypass-hook-trust", "--dangerously-bypass-approvals-and-sandbox"])
            .args(["--skip-git-repo-check", "-c", "model_provider=\"mock\"", "-c"])
            .arg(format!(r#"model_providers.mock={{name="mock",base_url="{url}/v1",wire_api="responses"}}"#)),
        "gemini" => command
            .envs([
                ("GOOGLE_GEMINI_BASE_URL", url.as_str()),
                ("GEMINI_API_KEY", "test"),
                ("GEMINI_CLI_TRUST_WORKSPACE", "true"),
            ])
            .args(["-m", "gemini-2.5-flash", "--yolo", "-p"]),
        _ => command
            .envs([("COPILOT_PROVIDER_BASE_URL", format!("{url}/v1")), ("COPILOT_MODEL", "m".into())])
            .args(["--allow-all-tools", "-p"]),
    };
    let output = command.arg(prompt).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    server.received().into_iter().map(|request| request.body).collect()
}

/// `script` runs a command that succeeds and one that fails, takes a rule out of `file`, and may search over MCP.
fn the_loop_closes(agent: &str, file: &str, script: impl Fn(&str) -> Vec<Call>) -> String {
    let mut home = Home::new();
    // Codex keeps this from an MCP server unless it is told.
    home.set("XDG_DATA_HOME", home.dir.join("data"));
    home.lay_out(&[
        ("data/brain/trunk/meta/style.md", &typed("feedback", "Prefers tiny commits")),
        (".gemini/settings.json", r#"{"security": {"auth": {"selectedType": "gemini-api-key"}}}"#),
    ]);
    for number in 0..8 {
        home.lay_out(&[(
            &format!("data/brain/trunk/meta/{number}.md"),
            &typed("feedback", &format!("Habit {number}")),
        )]);
    }
    let lesson = typed("reference", "The zebra edge serves quokka builds") + "Purge the walrus cache first.\n";
    home.lay_out(&[("data/brain/trunk/lessons/edge.md", &lesson)]);
    let rules = home.repository("shop", &[(file, RULES)]).join(file);
    home.enter("shop").ok(&["hooks", "install", "--tool", agent, "--yes"]);

    let requests = converse(&home, agent, PROMPT, script(rules.to_str().unwrap()));
    let (first, last) = (requests.iter().find(|body| body.contains(PROMPT)).unwrap(), requests.last().unwrap());
    assert!(first.contains("the most authoritative first"), "the briefing: {first}");
    assert!(first.contains("lessons/edge.md"), "the pointer: {first}");
    assert!(last.contains("SUCCESS42"), "the warning: {last}");
    assert!(last.contains("lost the following"), "the warning: {last}");

    eventually("an archive", || home.ok(&["audit"])["archived"] == 1);
    let path = home.ok(&["audit"])["conversations"][0]["path"].take();
    let archive = home.read(home.dir.join("data/brain/trunk").join(path.as_str().unwrap()));
    for kept in [PROMPT, "echo SUCCESS", "Failed: FAILURE42", "Agent: All done."] {
        assert!(archive.contains(kept), "{kept}: {archive}");
    }
    for dropped in ["SUCCESS42", "walrus", "authoritative", "lost the following"] {
        assert!(!archive.contains(dropped), "{dropped}: {archive}");
    }
    let changes = home.ok(&["changes"]);
    assert_eq!(changes["changes"][0]["by"][0]["agent"], agent, "{changes}");
    home.drain();
    last.clone()
}

const SUCCEEDS: &str = "echo SUCCESS$((40 + 2))";
const FAILS: &str = "echo FAILURE$((40 + 2)); exit 3";

#[test]
#[ignore = "needs the agents' own programs"]
fn codex_gets_the_whole_loop() {
    let sent = the_loop_closes("codex", "AGENTS.md", |_| {
        let patch = "*** Begin Patch\n*** Update File: AGENTS.md\n@@\n-- Never retry a charge twice.\n - Use tabs.\n*** End Patch\n";
        vec![
            ("exec_command", json!({ "cmd": SUCCEEDS })),
            ("exec_command", json!({ "cmd": FAILS })),
            ("apply_patch", patch.into()),
            ("mcp__brain__recall", json!({ "query": "purge" })),
        ]
    });
    assert!(sent.contains("walrus cache"), "{sent}");
}

#[test]
#[ignore = "needs the agents' own programs"]
fn gemini_gets_the_whole_loop() {
    let sent = the_loop_closes("gemini", "GEMINI.md", |file| {
        vec![
            ("run_shell_command", json!({ "command": "echo SUCCESS4''2" })),
            ("run_shell_command", json!({ "command": "echo FAILURE4''2; exit 3" })),
            ("write_file", json!({ "file_path": file, "content": "- Use tabs.\n" })),
            ("mcp_brain_recall", json!({ "query": "purge" })),
        ]
    });
    assert!(sent.contains("walrus cache"), "{sent}");
}

#[test]
#[ignore = "needs the agents' own programs"]
fn copilot_gets_the_whole_loop() {
    let sent = the_loop_closes("copilot", "AGENTS.md", |file| {
        vec![
            ("bash", json!({ "command": SUCCEEDS, "description": "d" })),
            ("bash", json!({ "command": FAILS, "description": "d" })),
            ("edit", json!({ "path": file, "old_str": "- Never retry a charge twice.\n", "new_str": "" })),
            ("brain-recall", json!({ "query": "purge" })),
        ]
    });
    assert!(sent.contains("walrus cache"), "{sent}");
}
