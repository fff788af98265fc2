//! Distilling and the other missions, against a model on loopback.

use crate::{
    editor::*,
    run::*,
    server::{Server, reply},
};

fn end_a_conversation(home: &Home, id: &str) {
    home.converse(
        id,
        &[
            said("user", "Please never deploy on Fridays, it always goes wrong."),
            said("assistant", "The queue is drained by a nightly cron job."),
        ],
    );
    home.hook("session-end", id, json!({}));
    home.drain();
}

fn facts() -> Value {
    let fact = |kind, name, fact, quote| json!({ "kind": kind, "name": name, "fact": fact, "quote": quote });
    json!({ "facts": [
        fact("constraint", "../no-friday", "Never deploy on Fridays.", "never deploy on Fridays"),
        fact("deploy", "odd-kind", "Deploys go wrong.", "it always goes wrong"),
        fact("lesson", "invented", "Tabs beat spaces.", "tabs are better than spaces"),
        fact("constraint", "not-the-users", "Always use cron for queues.", "drained by a nightly cron job"),
        fact("fact", "known", "A nightly cron job drains the queue.", "drained by a nightly cron job"),
    ] })
}

#[test]
fn nothing_is_sent_until_the_person_enables_it_and_only_checked_facts_are_proposed() {
    let (server, mut home) = (Server::start(|_, _| answer(&facts(), 100)), shop());
    home.with_model(&server, "");
    home.write("projects/shop/queue.md", typed("reference", "The queue is drained by a nightly cron job."));
    home.write("projects/other/queue.md", typed("reference", "HIDDEN queue cron job"));
    end_a_conversation(&home, "one");
    home.as_agent(4, &["tend", "enable"]);
    home.as_agent(4, &["tend", "distil", "--yes"]);
    home.exits(4, &["tend", "distil"]);
    assert!(server.received().is_empty());
    home.ok(&["tend", "enable"]);
    home.drain();
    let (audit, before) = (home.ok(&["audit"]), tree(&home.trunk()));
    let id = audit["conversations"][0]["proposal"].as_str().unwrap();
    assert_eq!(
        column(&home.ok(&["inbox", "show", id])["changes"], "path"),
        ["projects/shop/no-friday.md", "MEMORY.md"]
    );
    assert_eq!(server.received().len(), 1);
    assert!(!server.received()[0].body.contains("HIDDEN"));
    assert_eq!(audit["distilled"], 1);
    assert!(!before.contains_key(std::path::Path::new("projects/shop/no-friday.md")));
    home.ok(&["inbox", "reject", id]);
    end_a_conversation(&home, "two");
    assert_eq!((server.received().len(), &home.ok(&["inbox"])["proposals"]), (2, &json!([])));
}

#[test]
fn without_credit_work_stays_queued() {
    let spent = || reply(429, json!({ "error": { "details": { "error_code": "enforced_spend_limit_reached" } } }));
    let (server, mut home) = (Server::start(move |_, _| spent()), shop());
    home.with_model(&server, "");
    home.ok(&["tend", "enable"]);
    end_a_conversation(&home, "one");
    let (credit, audit) = (home.exits(1, &["credit"]), home.ok(&["audit"]));
    assert_eq!((&credit["available"], &audit["queued"], &audit["distilled"]), (&json!(false), &json!(1), &json!(0)));
    let server = Server::start(|_, _| answer(&facts(), 100));
    home.with_model(&server, "");
    home.drain();
    assert_eq!((&home.ok(&["audit"])["distilled"], &home.ok(&["credit"])["spent"]), (&json!(1), &json!(200)));
}

#[test]
fn a_mission_runs_on_cause_rests_and_only_proposes_within_what_it_was_shown() {
    let change = |note, content| json!({ "note": note, "action": "write", "content": content });
    let changes = json!({ "title": "Settle", "changes": [change("trunk:lessons/a.md", "- The pool size is 16.\n- DB_PASSWORD=MASKED_SECRET_1_END\n"), change("trunk:life/x.md", "x")] });
    let (server, mut home) = (Server::start(move |_, _| answer(&changes, 100)), shop());
    home.with_model(&server, "");
    home.ok(&["tend", "enable"]);
    home.drain();
    assert!(server.received().is_empty());
    home.write("lessons/a.md", "- The pool size is 12.\n- DB_PASSWORD=opensesame99\n");
    home.write("lessons/b.md", "- The pool size is 16.\n");
    home.write("lessons/c.md", "---\nprivate: true\n---\n- The pool size is 99.\n");
    home.drain();
    let id = home.ok(&["inbox"])["proposals"][0]["id"].as_str().unwrap().to_owned();
    let shown = home.ok(&["inbox", "show", &id]);
    assert_eq!(column(&shown["changes"], "path"), ["lessons/a.md"]);
    assert_eq!(shown["blocking"], 1);
    assert!(!shown.to_string().contains("MASKED"));
    assert!(home.read("lessons/a.md").contains("12"));
    home.ok(&["inbox", "reject", &id]);
    home.drain();
    let sent = server.received();
    assert_eq!(sent.len(), 1);
    assert!(!sent[0].body.contains("opensesame"));
    assert!(!sent[0].body.contains("99."));
}

#[test]
fn the_briefs_install_as_subagents_and_an_edited_one_is_left() {
    let home = Home::new();
    let changed = home.ok(&["tend", "install"])["changed"].clone();
    let edited = home.write(changed[0].as_str().unwrap(), "mine");
    assert_eq!((changed.as_array().unwrap().len(), &home.ok(&["tend", "uninstall"])["kept"]), (4, &json!([edited])));
    assert_eq!(tree(&home.dir.join(".claude/agents")).len(), 1);
}
