//! `changes ask`: a model on loopback reads the rules to compare.

use crate::{
    run::*,
    server::{Response, Server, reply},
};

const ASK: [&str; 3] = ["changes", "ask", "--yes"];
const MIGRATIONS: [&str; 2] =
    ["- Always run the migrations before the tests.\n", "- Always run the seeds and the linter before the tests.\n"];
const STAGING: [&str; 2] = [
    "- Always log in to staging with opensesame99 before a deploy.\n",
    "- Always log in to the preview cluster with opensesame99 after a deploy.\n",
];

fn says(text: impl ToString) -> Response {
    reply(200, json!({ "content": [{ "type": "text", "text": text.to_string() }], "stop_reason": "end_turn" }))
}

/// A home in which each note was reviewed as its first text, and is now its second.
fn edited(server: &Server, notes: &[(&str, [String; 2])]) -> Home {
    let mut home = Home::with(&Vec::from_iter(notes.iter().map(|(path, [was, _])| (*path, was.as_str()))));
    let config = format!("[model]\nprovider = \"anthropic\"\nbase_url = \"{}\"\n", server.url);
    home.write(home.dir.join(".config/brain/config.toml"), config);
    home.set("ANTHROPIC_API_KEY", "test-key");
    home.ok(&["changes"]);
    for (path, [_, now]) in notes {
        home.write(path, now);
    }
    home
}

fn two_pairs(server: &Server) -> Home {
    let staging = STAGING.map(|rule| format!("DB_PASSWORD=opensesame99\n\n{rule}"));
    edited(server, &[("a.md", MIGRATIONS.map(String::from)), ("b.md", staging)])
}

fn losses(home: &Home) -> Vec<Value> {
    home.ok(&["changes"])["queue"].as_array().unwrap().iter().map(|queued| queued["loss"].clone()).collect()
}

#[test]
fn opinions_order_the_pairs_are_remembered_and_settle_nothing() {
    let server = Server::start(|_, _| {
        let reason = format!("It drops\na step. \x1b[2J{}", "x".repeat(9_000));
        says(json!({ "pairs": [
            { "number": 1, "verdict": "same", "reason": "Only reworded." },
            { "number": 2, "verdict": "weaker", "reason": reason },
        ] }))
    });
    let home = two_pairs(&server);
    let before = losses(&home);
    assert_eq!(column(&json!(before), "kind"), ["reworded", "reworded"]);
    let asked = home.ok(&ASK);
    assert_eq!([&asked["weaker"], &asked["same"], &asked["remaining"]], [1, 1, 0]);

    let after = losses(&home);
    assert_eq!([&after[0]["id"], &after[1]["id"]], [&before[1]["id"], &before[0]["id"]]);
    assert_eq!([&after[0]["opinion"]["verdict"], &after[0]["kind"]], ["weaker", "reworded"]);
    assert!(after[0]["opinion"]["reason"].as_str().unwrap().len() < 200);
    let printed = home.run(&["changes"]).stdout;
    assert!(printed.starts_with("2 to compare\n"), "{printed}");
    assert!(printed.contains("the model says weaker or different: It drops a step."), "{printed}");
    assert!(!printed.contains('\x1b'));

    home.ok(&["changes", "ask"]);
    assert_eq!(server.received().len(), 1);
    home.write("a.md", MIGRATIONS[1].replace("linter", "formatter"));
    assert_eq!(home.ok(&["changes", "ask", "--dry-run"])["pairs"], 1);
}

#[test]
fn what_is_sent_is_the_preview_with_no_secret_and_nothing_private() {
    let server = Server::start(|_, _| says(json!({ "pairs": [] })));
    let with = |who: &str, head: &str| MIGRATIONS.map(|rule| format!("{head}{}", rule.replace("tests", who)));
    let [was, _] = with("marked later", "");
    let [_, now] = with("marked later", "---\nprivate: true\n---\n");
    let notes = [
        ("b.md", STAGING.map(|rule| format!("DB_PASSWORD=opensesame99\n\n{rule}"))),
        ("life/c.md", with("diary", "")),
        ("d.md", with("hidden", "# Mine #private\n\n")),
        ("e.md", [was, now]),
    ];
    let home = edited(&server, &notes);
    let plan = home.ok(&["changes", "ask", "--dry-run"]);
    assert_eq!([&plan["pairs"], &plan["left_out"]], [1, 3]);
    assert!(server.received().is_empty());
    home.ok(&ASK);
    let body = &server.received()[0].body;
    assert_eq!(serde_json::from_str::<Value>(body).unwrap()["messages"][0]["content"], plan["requests"][0]["user"]);
    assert!(body.contains("MASKED_SECRET_1_END"), "{body}");
    assert!(!body.contains("opensesame") && !body.contains("migrations"), "{body}");
}

#[test]
fn nothing_is_sent_without_a_persons_yes_a_budget_and_a_model() {
    let server = Server::start(|_, _| says("{}"));
    let home = two_pairs(&server);
    assert_eq!(home.exits(4, &ASK[..2])["error"]["code"], "declined");
    assert_eq!(home.as_agent(4, &ASK)["error"]["code"], "needs_person");
    home.ok(&["config", "set", "model.daily_tokens", "100"]);
    assert!(home.run(&ASK).stderr.contains("today's budget"));
    home.ok(&["config", "set", "model.provider", "none"]);
    home.exits(3, &ASK);
    assert!(server.received().is_empty());
}

#[test]
fn a_garbled_reply_leaves_the_pairs_to_be_asked_again() {
    let answer = |number: u64, verdict: &str| json!({ "number": number, "verdict": verdict, "reason": "" });
    let server = Server::start(move |_, earlier| match earlier {
        0 => says("{\"pairs\": [{\"numb"),
        1 => says(json!({ "pairs": [answer(1, "lost")] })),
        _ => says(json!({ "pairs": [answer(0, "same"), answer(2, "unsure"), answer(2, "same"), answer(3, "same")] })),
    });
    let home = two_pairs(&server);
    for _ in 0..2 {
        assert!(home.exits(1, &ASK)["error"]["message"].as_str().unwrap().contains("malformed"));
        assert!(losses(&home).iter().all(|loss| loss["opinion"].is_null()));
    }
    let asked = home.ok(&ASK);
    assert_eq!([&asked["unsure"], &asked["same"], &asked["remaining"]], [1, 0, 1]);
}
