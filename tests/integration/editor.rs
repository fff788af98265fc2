//! What an editor does, for the tests of hooks and workers.

use std::{
    io::{BufRead, BufReader, Write},
    path::PathBuf,
    process::Stdio,
    time::{Duration, Instant},
};

use crate::{
    run::*,
    server::{Response, Server, reply},
};

/// A home whose working directory is the checkout of a project called shop.
pub fn shop() -> Home {
    let mut home = Home::new();
    home.cwd = home.dir.join("shop");
    std::fs::create_dir_all(home.cwd.join(".git")).unwrap();
    home.ok(&["init"]);
    home
}

pub fn typed(kind: &str, description: &str) -> String {
    format!("---\ndescription: {description}\ntype: {kind}\n---\n{description}\n")
}

pub fn said(role: &str, content: impl Into<Value>) -> Value {
    json!({ "type": role, "message": { "role": role, "content": content.into() } })
}

pub fn answer(value: &Value, tokens: usize) -> Response {
    reply(
        200,
        json!({ "content": [{ "type": "text", "text": value.to_string() }], "stop_reason": "end_turn", "usage": { "input_tokens": tokens, "output_tokens": 0 } }),
    )
}

#[track_caller]
pub fn eventually(what: &str, mut is_so: impl FnMut() -> bool) {
    let end = Instant::now() + Duration::from_secs(90);
    while !is_so() {
        assert!(Instant::now() < end, "never: {what}");
        std::thread::sleep(Duration::from_millis(30));
    }
}

impl Home {
    pub fn with_model(&mut self, server: &Server, more: &str) {
        self.write(
            self.dir.join(".config/brain/config.toml"),
            format!("[model]\nprovider = \"anthropic\"\nbase_url = \"{}\"\n{more}", server.url),
        );
        self.set("ANTHROPIC_API_KEY", "test");
    }

    pub fn transcript(&self, id: &str) -> PathBuf {
        self.dir.join(format!(".claude/projects/-shop/{id}.jsonl"))
    }

    pub fn converse(&self, id: &str, lines: &[Value]) {
        let before = std::fs::read_to_string(self.transcript(id)).unwrap_or_default();
        self.write(self.transcript(id), before + &lines.iter().map(|line| format!("{line}\n")).collect::<String>());
    }

    /// The hook's reply, or null.
    #[track_caller]
    pub fn fire(&self, name: &str, id: &str, mut input: Value) -> Value {
        (input["session_id"], input["cwd"], input["transcript_path"]) =
            (json!(id), json!(self.cwd), json!(self.transcript(id)));
        let ran = self.run_with(&["hooks", name], &[("CLAUDECODE", "1")], &input.to_string());
        assert_eq!((ran.code, ran.stderr.as_str()), (Some(0), ""));
        if ran.stdout.is_empty() { Value::Null } else { ran.json(0) }
    }

    /// What the hook adds to the model's context.
    #[track_caller]
    pub fn hook(&self, name: &str, id: &str, input: Value) -> String {
        self.fire(name, id, input)["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().to_owned()
    }

    /// Calls MCP tools in one session, and returns each one's result.
    pub fn mcp(&self, calls: &[(&str, Value)]) -> Vec<Value> {
        let client = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "t", "version": "1" } });
        let mut child = self.program(BRAIN).arg("mcp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut input = child.stdin.take().unwrap();
        let mut replies = BufReader::new(child.stdout.take().unwrap()).lines();
        writeln!(input, "{}", json!({ "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": client })).unwrap();
        replies.next();
        writeln!(input, "{}", json!({ "jsonrpc": "2.0", "method": "notifications/initialized" })).unwrap();
        let mut results = Vec::new();
        for (name, arguments) in calls {
            let params = json!({ "name": name, "arguments": arguments });
            writeln!(input, "{}", json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params }))
                .unwrap();
            let reply: Value = serde_json::from_str(&replies.next().unwrap().unwrap()).unwrap();
            results.push(serde_json::from_str(reply["result"]["content"][0]["text"].as_str().unwrap()).unwrap());
        }
        drop(input);
        assert!(child.wait().unwrap().success());
        results
    }

    /// Returns once a whole round has run that began after this call.
    pub fn drain(&self) {
        eventually("a round of the worker", || self.ok(&["drain"])["ran"] == true);
    }
}
