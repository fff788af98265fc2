//! The semantic wash, against a model on loopback.

use crate::{
    run::*,
    server::{Response, Server, reply},
};

const NOTE: &str = "---\r\nname: pay\r\n---\r\n- It is worth noting that we never retry a charge.\r\n- Basically, use DB_PASSWORD=opensesame99 locally.\r\n";
const GOOD: &str = "- Never retry a charge.\n- Use DB_PASSWORD=MASKED_SECRET_1_END locally.";
const PLAN: [&str; 5] = ["wash", "plan", "pay", "--semantic", "--yes"];

fn message(text: &str, stop: &str) -> Response {
    let content = json!([{ "type": "text", "text": text }]);
    reply(
        200,
        json!({ "content": content, "stop_reason": stop, "usage": { "input_tokens": 700, "output_tokens": 300, "cache_read_input_tokens": 500 } }),
    )
}

fn rewrite(text: &str) -> Response {
    message(&json!({ "text": text }).to_string(), "end_turn")
}

fn home(provider: &str, server: &Server, more: &str) -> Home {
    let mut home = Home::with(&[("pay.md", NOTE)]);
    home.write(
        home.dir.join(".config/brain/config.toml"),
        format!("[model]\nprovider = \"{provider}\"\nname = \"m\"\nbase_url = \"{}\"\n{more}", server.url),
    );
    home.set("ANTHROPIC_API_KEY", "test-key");
    home.set("OPENAI_API_KEY", "other-key");
    home
}

#[test]
fn secrets_stay_home_and_findings_go_back_once() {
    let server = Server::start(|_, earlier| {
        rewrite(&if earlier == 0 { GOOD.replace("Never retry", "Retry") } else { GOOD.into() })
    });
    let home = home("anthropic", &server, "");
    home.ok(&["inbox", "accept", home.ok(&PLAN)["proposal"].as_str().unwrap()]);
    assert_eq!(
        home.read("pay.md"),
        "---\r\nname: pay\r\n---\r\n- Never retry a charge.\r\n- Use DB_PASSWORD=opensesame99 locally.\r\n"
    );
    let sent = server.received();
    assert_eq!(sent.len(), 2);
    assert!(sent[1].body.contains("negation lost"));
    assert!(sent[0].head.contains("x-api-key: test-key"));
    assert!(sent.iter().all(|request| !request.body.contains("opensesame")));
}

#[test]
fn what_the_model_still_loses_goes_to_the_person() {
    let server = Server::start(|_, _| rewrite(&GOOD.replace("Never retry", "Retry")));
    let home = home("anthropic", &server, "");
    assert_eq!(
        home.exits(4, &["inbox", "accept", home.ok(&PLAN)["proposal"].as_str().unwrap()])["error"]["code"],
        "blocked"
    );
    assert_eq!(server.received().len(), 2);
}

#[test]
fn nothing_is_sent_without_a_provider_and_a_persons_yes() {
    let server = Server::start(|_, _| rewrite(GOOD));
    let home = home("anthropic", &server, "");
    home.exits(4, &PLAN[..4]);
    home.as_agent(4, &PLAN);
    assert!(
        home.ok(&["wash", "plan", "pay", "--semantic", "--dry-run"])["files"][0]["text"]
            .as_str()
            .unwrap()
            .contains("MASKED_SECRET_1_END")
    );
    home.ok(&["config", "set", "model.provider", "none"]);
    home.exits(3, &PLAN);
    assert!(server.received().is_empty());
}

#[test]
fn every_failure_leaves_the_notes_alone_and_says_what_happened() {
    type Answer = fn() -> Response;
    let failures: [(Answer, &str, usize); 11] = [
        (
            || reply(401, json!({ "error": { "message": "bad test-key" } })),
            "refused the key (HTTP 401): bad (the key)",
            1,
        ),
        (|| Response::Whole(429, "retry-after: 0\r\n", String::new()), "rate limiting", 3),
        (
            || reply(429, json!({ "error": { "details": { "error_code": "enforced_spend_limit_reached" } } })),
            "out of credit",
            1,
        ),
        (|| reply(402, json!({ "error": { "type": "billing_error" } })), "out of credit", 1),
        (|| reply(400, json!({ "error": { "message": "Your credit balance is too low" } })), "out of credit", 1),
        (|| Response::Whole(529, "retry-after: 0\r\n", String::new()), "overloaded", 3),
        (|| message("{\"text\": \"- Ne", "max_tokens"), "truncated", 1),
        (|| message("{\"other\": 1}", "end_turn"), "malformed", 1),
        (|| reply(200, "<html>"), "malformed", 1),
        (|| Response::Cut, "failed", 1),
        (|| Response::Hang, "did not answer", 1),
    ];
    for (answer, said, calls) in failures {
        let server = Server::start(move |_, _| answer());
        let home = home("anthropic", &server, if said == "did not answer" { "timeout_seconds = 1" } else { "" });
        let error = &home.exits(1, &PLAN)["error"];
        assert!(error["message"].as_str().unwrap().contains(said), "{error}");
        assert_eq!(
            (server.received().len(), home.read("pay.md"), &home.ok(&["inbox"])["proposals"]),
            (calls, NOTE.into(), &json!([])),
            "{said}"
        );
    }
}

#[test]
fn the_budget_holds_across_processes_until_the_next_day() {
    let server = Server::start(|_, _| rewrite(GOOD));
    let mut home = home("anthropic", &server, "daily_tokens = 4000");
    home.set("BRAIN_NOW", "2026-05-01T10:00:00Z");
    home.ok(&PLAN);
    assert_eq!((&home.exits(4, &PLAN)["error"]["code"], server.received().len()), (&json!("budget"), 1));
    home.set("BRAIN_NOW", "2026-05-02T10:00:00Z");
    home.ok(&PLAN);
}

#[test]
fn a_local_server_gets_the_older_form_if_it_must_and_no_key() {
    let server = Server::start(|request, _| match request.body.contains("max_completion_tokens") {
        true => reply(400, "{}"),
        false => reply(
            200,
            json!({ "choices": [{ "finish_reason": "stop", "message": { "content": format!("```json\n{}\n```", json!({ "text": GOOD })) } }] }),
        ),
    });
    assert!(home("openai", &server, "").ok(&PLAN)["proposal"].is_string());
    assert!(
        server
            .received()
            .iter()
            .all(|request| request.head.starts_with("post /chat/completions") && !request.head.contains("other-key"))
    );
}

#[test]
fn a_refusal_that_is_not_about_the_dialect_keeps_its_own_words() {
    let coded = json!({ "error": { "message": "Too many tokens", "code": "context_length_exceeded" } });
    for (first, said, calls) in [(coded, "too long", 1), (json!({ "detail": "No such adapter" }), "No such adapter", 2)]
    {
        let older = json!({ "error": { "message": "Use max_completion_tokens", "param": "max_tokens" } });
        let server = Server::start(move |_, earlier| reply(400, if earlier == 0 { &first } else { &older }));
        let error = home("openai", &server, "").exits(1, &PLAN).to_string();
        assert!(error.contains(said), "{error}");
        assert_eq!(server.received().len(), calls);
    }
}

#[test]
fn a_dropped_connection_is_tried_again_and_the_default_model_has_room_to_think() {
    let server = Server::start(|_, earlier| if earlier == 0 { Response::Close } else { rewrite(GOOD) });
    let home = home("anthropic", &server, "");
    home.ok(&["config", "set", "model.name", ""]);
    assert!(home.ok(&PLAN)["proposal"].is_string());
    let sent: Value = serde_json::from_str(&server.received()[1].body).unwrap();
    assert_eq!((&sent["model"], &sent["output_config"]["effort"]), (&json!("claude-haiku-5-5"), &json!("low")));
    assert!(sent["max_tokens"].as_u64().unwrap() > 2_000);
}

#[test]
fn the_users_own_claude_runs_without_tools_and_within_a_deadline() {
    let mut home = Home::with(&[("pay.md", NOTE)]);
    home.ok(&["config", "set", "model.provider", "claude"]);
    let answer = json!({ "type": "result", "is_error": false, "structured_output": { "text": GOOD } });
    home.stand_in("claude", &format!("{{ echo \"$@\"; cat; }} > \"$HOME/seen\"\ncat <<'END'\n{answer}\nEND"));
    assert!(home.ok(&PLAN)["proposal"].is_string());
    let seen = home.read(home.dir.join("seen"));
    assert!(seen.contains("--safe-mode --tools  --strict-mcp-config"));
    assert!(seen.contains("MASKED"));
    assert!(!seen.contains("opensesame"));
    home.stand_in("claude", r#"echo '{"subtype": "success", "is_error": true, "result": "Not logged in"}'"#);
    assert!(home.exits(1, &PLAN).to_string().contains("Not logged in"));
    home.stand_in("claude", "sleep 600");
    home.ok(&["config", "set", "model.timeout_seconds", "1"]);
    assert_eq!(home.exits(1, &PLAN)["error"]["code"], "timeout");
}
