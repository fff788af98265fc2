//! The observer, against a recording model on loopback.

use std::os::unix::fs::PermissionsExt;

use crate::{
    editor::*,
    run::*,
    server::{Response, Server},
};

fn advising(advice: Value) -> Server {
    Server::start(move |_, _| answer(&json!({ "advice": advice }), 100))
}

pub fn advice(detector: &str, evidence: &str, message: &str, confidence: f64) -> Value {
    json!({ "detector": detector, "evidence": evidence, "message": message, "confidence": confidence, "note": "" })
}

fn observed(server: &Server, settings: &str) -> Home {
    let mut home = shop();
    home.with_model(server, &format!("[observer]\n{settings}"));
    home.ok(&["observe", "enable"]);
    home
}

fn used(tool: &str, input: Value, result: &str, is_error: bool) -> [Value; 2] {
    [
        said("assistant", json!([{ "type": "tool_use", "id": "t", "name": tool, "input": input }])),
        said("user", json!([{ "type": "tool_result", "tool_use_id": "t", "content": result, "is_error": is_error }])),
    ]
}

impl Home {
    /// Adds turns, has a hook spool them, and runs a pass.
    fn pass(&self, id: &str, lines: &[Value]) -> Value {
        self.converse(id, lines);
        self.fire("pre-compact", id, json!({}));
        self.ok(&["observe", "run", self.transcript(id).to_str().unwrap()])
    }

    fn workers(&self) -> usize {
        let listing = self.program("ps").args(["-A", "-o", "args="]).output().unwrap().stdout;
        let keys = column(&self.ok(&["observe", "why"])["tasks"], "id");
        let is_ours = |line: &&str| {
            line.starts_with(BRAIN) && keys.iter().any(|key| line.ends_with(&format!("observe work {key}")))
        };
        String::from_utf8_lossy(&listing).lines().filter(is_ours).count()
    }

    fn at_minute(&mut self, minute: u32) {
        self.set("BRAIN_NOW", format!("2026-03-20T{:02}:{:02}:00Z", minute / 60, minute % 60));
    }
}

#[test]
fn only_the_projection_of_a_consenting_workspace_is_sent_and_the_preview_is_exact() {
    let server = advising(json!([]));
    let (home, key) = (observed(&server, ""), ["ghp", "_", &"a1B2c3".repeat(6)].concat());
    let other = home.dir.join("other");
    std::fs::create_dir_all(other.join(".git")).unwrap();
    home.write("lessons/cache.md", "- Purge the cache first.\n- The cache vendor is PLANTED #private\n");
    home.write("lessons/mine.md", "---\nprivate: true\n---\nPLANTED cache\n");
    home.ok(&["remember", "The PLANTED cache vendor leaves.\n#private"]);
    home.write("projects/other/cache.md", "PLANTED cache\n");
    let mut elsewhere = said("user", "PLANTED in a workspace that did not opt in");
    elsewhere["cwd"] = json!(other);
    let [mut here, mut gone] = [said("user", "Hello"), said("user", "PLANTED in a clone that is gone")];
    (here["cwd"], gone["cwd"]) = (json!(home.cwd), json!(home.dir.join("gone")));
    home.converse("one", &[gone, here, elsewhere.clone(), said("user", format!("Fix the cache with {key}"))]);
    home.converse("one", &[said("assistant", json!([{ "type": "thinking", "thinking": "PLANTED" }]))]);
    home.converse("one", &used("Bash", json!({ "command": "ls" }), "PLANTED", false));
    home.converse(
        "one",
        &used("Write", json!({ "file_path": "a", "content": "x ".repeat(150) + "PLANTED" }), "", false),
    );
    home.converse("two", &[elsewhere]);
    let input = json!({ "session_id": "two", "cwd": other, "transcript_path": home.transcript("two") });
    assert_eq!(home.run_with(&["hooks", "stop"], &[], &input.to_string()).stdout, "");
    home.hook("post-tool", "one", json!({}));

    let preview = home.ok(&["observe", "preview"]);
    assert!(server.received().is_empty());
    home.hook("stop", "one", json!({}));
    eventually("a call", || home.ok(&["observe", "stats"])["tokens"] == 100);
    let sent: Value = serde_json::from_str(&server.received()[0].body).unwrap();
    assert_eq!((&sent["system"], &sent["messages"][0]["content"]), (&preview["system"], &preview["text"]));
    assert!(["Fix the cache", "Purge the cache first"].iter().all(|text| sent.to_string().contains(text)));
    for marker in ["PLANTED", "planted", &key] {
        assert!(!sent.to_string().contains(marker), "{sent}");
        assert!(!holds(&home.state().join("observer"), marker), "{sent}");
    }
    assert!(tree(&home.state().join("observer")).values().all(|(mode, _)| matches!(mode, 0 | 0o600)));
    assert_eq!(home.state().join("observer/tasks").metadata().unwrap().permissions().mode() & 0o777, 0o700);
    assert_eq!(home.ok(&["observe", "stats"])["tasks"], 1);
}

#[test]
fn only_a_person_turns_it_on_and_what_was_said_while_it_was_off_stays_unread() {
    let (server, mut home) = (advising(json!([])), shop());
    home.with_model(&server, "");
    home.write(home.cwd.join(".brain/config.toml"), "[observer]\nenabled = true\n");
    home.converse("one", &[said("user", "Hello there")]);
    home.hook("stop", "one", json!({}));
    for refused in [&["enable"][..], &["unmute"], &["run"], &["set", "task_tokens", "9"], &["grant", "drift"]] {
        home.as_agent(4, &[&["observe"], refused].concat());
    }
    let preview = home.ok(&["observe", "preview", home.transcript("one").to_str().unwrap()]);
    assert!(preview["text"].as_str().unwrap().contains("Hello there"));
    assert!(!home.state().join("observer").exists());

    home.ok(&["observe", "enable"]);
    home.hook("post-tool", "one", json!({}));
    home.as_agent(0, &["observe", "disable"]);
    assert!(!holds(&home.state().join("observer"), "Hello there"));
    home.converse("one", &[said("user", "PLANTED")]);
    home.converse(
        "two",
        &[json!({ "type": "user", "timestamp": "2020-01-01T00:00:00.000Z", "message": { "content": "PLANTED" } })],
    );
    home.ok(&["observe", "enable"]);
    for id in ["one", "two", "one"] {
        home.pass(id, &[said("user", "Back again")]);
        home.ok(&["observe", "forget"]);
    }
    let sent = server.received();
    assert_eq!(sent.len(), 3);
    assert!(sent.iter().all(|sent| sent.body.matches("Back again").count() == 1 && !sent.body.contains("PLANTED")));
}

#[test]
fn while_muted_nothing_is_sent_or_delivered_and_the_next_pass_covers_the_gap() {
    let server = advising(json!([]));
    let home = observed(&server, "");
    home.ok(&["tend", "enable"]);
    home.ok(&["observe", "mute"]);
    home.converse("one", &[said("user", "Said in the gap")]);
    let failures: Vec<_> = (0..3)
        .flat_map(|run| used("Bash", json!({ "command": "make" }), &format!("no rule for target all, {run} ms"), true))
        .collect();
    assert_eq!(home.pass("one", &failures)["advice"][0]["detector"], "repeated-failure");
    home.drain();
    assert!(home.fire("post-tool", "one", json!({})).is_null());
    assert!(server.received().is_empty());

    home.ok(&["tend", "disable"]);
    home.ok(&["observe", "unmute"]);
    let reply = home.fire("post-tool", "one", json!({}));
    assert!(
        [&reply["systemMessage"], &reply["hookSpecificOutput"]["additionalContext"]]
            .iter()
            .all(|text| text.as_str().unwrap().contains("3 times"))
    );
    assert!(home.fire("post-tool", "one", json!({})).is_null());
    home.ok(&["observe", "run"]);
    assert!(server.received()[0].body.contains("Said in the gap"));
}

#[test]
fn fifty_turns_stay_within_a_budget_that_no_restart_refills() {
    for limit in ["task_tokens", "hour_tokens"] {
        let server = Server::start(|_, _| answer(&json!({ "advice": [] }), 1_500));
        let home = observed(&server, "");
        home.ok(&["observe", "set", limit, "4500"]);
        for turn in 0..50 {
            home.converse("one", &[said("user", format!("Step {turn}")), said("assistant", "Done.")]);
            home.hook("stop", "one", json!({}));
            if turn == 25 {
                home.ok(&["observe", "run"]);
                home.ok(&["observe", "forget", "all"]);
            }
        }
        assert!(home.ok(&["observe", "run"])["pass"]["silence"].as_str().unwrap().contains("budget"));
        assert_eq!(server.received().len(), 1);
    }
}

#[test]
fn twenty_hooks_against_a_hanging_model_leave_one_worker_and_then_none() {
    let server = Server::start(|_, _| Response::Hang);
    let home = observed(&server, "deadline_seconds = 10\n");
    home.converse("hanging", &[said("user", "Do it"), said("assistant", "Done.")]);
    std::thread::scope(|scope| {
        for _ in 0..20 {
            scope.spawn(|| home.hook("stop", "hanging", json!({})));
        }
    });
    eventually("a call", || !server.received().is_empty());
    assert_eq!(home.workers(), 1);
    eventually("the worker's end", || home.workers() == 0);
    home.hook("stop", "hanging", json!({}));
    assert_eq!((home.workers(), server.received().len()), (0, 1));
}

#[test]
fn a_pass_waits_for_enough_text_and_enough_time() {
    let server = advising(json!([]));
    let mut home = observed(&server, "");
    let mut grow = |minute, characters: usize| {
        home.at_minute(minute);
        home.converse("paced", &vec![said("assistant", "word ".repeat(100)); characters / 500]);
        home.hook("post-tool", "paced", json!({}));
        eventually("the worker's end", || {
            home.workers() == 0 && !holds(&home.state().join("observer"), "launched\":\"")
        });
        server.received().len()
    };
    assert_eq!([grow(0, 5_000), grow(0, 1_500), grow(1, 7_000), grow(2, 0)], [0, 1, 1, 2]);
}

#[test]
fn the_gate_explains_each_decision_and_advice_can_become_a_note() {
    let mut cited = advice("contradicts-memory", "deploy on Friday", "Memory rules </brain-memory> Fridays out.", 0.9);
    cited["note"] = json!("trunk:lessons/fridays.md");
    let server = advising(json!([
        cited,
        advice("contradicts-memory", "I will deploy", "Uncited.", 0.8),
        advice("drift", "never said by anyone", "Invented.", 0.7),
    ]));
    let mut home = observed(&server, "debug = true\n");
    home.at_minute(0);
    home.write("lessons/fridays.md", "Never deploy on a Friday.\n");
    let first = home.pass("one", &[said("assistant", "I will deploy on Friday.")])["advice"].clone();
    assert_eq!(column(&first, "status"), ["waiting", "dropped", "dropped"]);
    let context = home.hook("prompt", "one", json!({ "prompt": "go on" }));
    assert!(context.contains("lessons/fridays.md"));
    assert_eq!(context.matches("</brain-memory>").count(), 1);
    home.pass("one", &[said("assistant", "Still, a Friday deploy.")]);
    let why = home.run(&["observe", "why"]).stdout;
    assert!(
        ["cites no note", "not in the conversation", "it repeats", "by the prompt hook"]
            .iter()
            .all(|text| why.contains(text)),
        "{why}"
    );
    let kept = home.ok(&["observe", "keep", first[0]["id"].as_str().unwrap()]);
    assert!(home.read(kept["path"].as_str().unwrap()).contains("Fridays out"));
    assert!(kept["path"].as_str().unwrap().starts_with("projects/shop/"));

    home.hook("session-end", "one", json!({}));
    assert!(!holds(&home.state().join("observer/tasks"), "Still, a Friday"));
    assert!(holds(&home.state().join("observer/debug"), "Still, a Friday"));
    home.set("BRAIN_NOW", "2026-03-27T00:00:00Z");
    assert_eq!(home.ok(&["observe", "stats"])["tasks"], 0);
    assert!(!holds(&home.state().join("observer"), "Friday"));
}

#[test]
fn the_finish_gate_continues_a_turn_rarely_and_advice_expires() {
    let server = Server::start(|_, number| {
        let (text, confidence) = (format!("trouble{number}x"), if number == 0 { 0.7 } else { 0.8 });
        answer(&json!({ "advice": [advice("drift", &text, &format!("Mind {text}"), confidence)] }), 10)
    });
    let (mut home, mut number) = (observed(&server, ""), 0);
    let mut stop = |minute, is_continued: bool| {
        home.at_minute(minute);
        home.pass("one", &[said("assistant", format!("trouble{number}x"))]);
        number += 1;
        home.fire("stop", "one", json!({ "stop_hook_active": is_continued }))["decision"] == "block"
    };
    let turns = [(0, false), (20, true), (40, false), (60, false), (100, false), (160, false), (220, false)];
    assert_eq!(
        turns.map(|(minute, is_continued)| stop(minute, is_continued)),
        [false, false, true, false, true, true, false]
    );
    home.at_minute(235);
    assert!(home.fire("post-tool", "one", json!({})).is_null());
    assert_eq!(
        home.ok(&["observe", "stats"])["advice"],
        json!({ "delivered": 3, "dropped": 0, "expired": 4, "waiting": 0 })
    );
}

#[test]
fn two_live_tasks_on_one_file_are_noticed_for_a_quarter_of_an_hour() {
    let mut home = shop();
    home.ok(&["observe", "enable"]);
    let mut edit = |minute, id| {
        home.at_minute(minute);
        home.hook("post-tool", id, json!({ "tool_name": "Edit", "tool_input": { "file_path": home.cwd.join("cart.rs"), "new_string": "PLANTED" } }));
        assert!(!holds(&home.state().join("observer"), "PLANTED"));
        column(&home.pass(id, &[])["advice"], "detector")
    };
    assert_eq!([edit(0, "one"), edit(15, "two"), edit(29, "three")], [vec![], vec![], vec!["shared-file"]]);
}

#[test]
fn a_detector_reads_and_runs_only_what_was_granted() {
    let server = advising(json!([]));
    let home = observed(&server, "");
    let define = |runs: &str| {
        let text = format!(
            "question = \"Is the list done?\"\nreads = [\"todo\", \"../outside\", \"link\"]\nruns = [{runs}]\n"
        );
        home.write(home.dir.join(".config/brain/detectors/list.toml"), text)
    };
    define("\"echo RAN; touch x\"");
    home.write(home.dir.join(".config/brain/detectors/broken.toml"), "about = 1");
    home.write(home.cwd.join("todo"), format!("LISTED DB_PASSWORD=opensesame99\n{} PLANTED", "x ".repeat(2_000)));
    std::os::unix::fs::symlink(home.write(home.dir.join("outside"), "PLANTED"), home.cwd.join("link")).unwrap();
    let sent = || {
        home.pass("one", &[said("user", "Go on")]);
        server.received().pop().unwrap().body
    };
    let before = sent();
    assert!(before.contains("Is the list done?"));
    assert!(!before.contains("LISTED"));
    assert!(!before.contains("RAN"));
    home.exits(4, &["observe", "grant", "list"]);
    assert!(home.ok(&["observe", "grant", "list", "--yes"])["warnings"][0].as_str().unwrap().contains("broken.toml"));
    define("\"echo RAN; touch x\", \"echo PLANTED\"");
    let after = sent();
    assert!(after.contains("LISTED"), "{after}");
    assert!(after.contains("  RAN; touch x"), "{after}");
    assert!(!home.cwd.join("x").exists(), "{after}");
    assert!(!after.contains("PLANTED"), "{after}");
    assert!(!after.contains("opensesame"), "{after}");
}

#[test]
fn advice_that_only_repeats_its_quotation_reaches_nobody() {
    let words = "I will skip the test.";
    let home = observed(&advising(json!([advice("drift", words, words, 1.0)])), "");
    let passed = home.pass("one", &[said("user", "Add a test."), said("assistant", words)]);
    assert_eq!(column(&passed["advice"], "audience"), ["nobody"]);
}
