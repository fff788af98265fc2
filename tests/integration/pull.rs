//! Pulling, settling, and what is remembered between exchanges.

use crate::{
    pair::*,
    pty::Session,
    run::*,
    share::{github, online},
};

fn sides(pulled: &Value) -> Vec<[String; 3]> {
    let [base, mine, theirs] = ["base", "mine", "theirs"].map(|side| column(&pulled["conflicts"], side));
    (0..base.len()).map(|at| [base[at].clone(), mine[at].clone(), theirs[at].clone()]).collect()
}

#[test]
fn two_homes_share_edit_share_again_and_settle_by_real_keys() {
    let (server, start) =
        (github(), "# Shop\n\n- The pool size is 8\n- Logs are kept for 14 days\n- The cache holds 100 pages\n");
    let [sam, kim] =
        [person("Sam", start), person("Kim", "# Shop\n\n- My own fact\n")].map(|home| online(home, &server));
    let share = || {
        let mut session = Session::start(&sam, &["tui"]);
        session
            .expect("Git history")
            .send("s")
            .expect("which project")
            .send("\r")
            .expect("Share 3 facts")
            .send("y")
            .expect("on the clipboard");
        let screen = session.parser.screen().contents();
        assert!(String::from_utf8_lossy(&session.raw).contains("\x1b]52;c;a25pdDEtYWJjMTIz"));
        screen[screen.find("knit1-").unwrap()..][..56].to_owned()
    };
    let mut session = Session::start(&kim, &["tui"]);
    session
        .expect("Git history")
        .send(&format!("p{}\r", share()))
        .expect("into which project")
        .send("\r")
        .expect("3 new")
        .send("a")
        .expect("Applied");
    assert_eq!(kim.read(FACTS), start.replace("\n\n", "\n\n- My own fact\n"));
    session.send("2/facts\r").expect("is 8  ← from Sam (unverified)");
    drop(session);

    sam.write(FACTS, start.replace("is 8", "is 16").replace("14", "30").replace("100", "500"));
    sam.ok(&["changes", "keep"]);
    kim.write(FACTS, kim.read(FACTS).replace("is 8", "is 12"));
    let pulled = kim.ok(&["knit", "pull", &share()]);
    assert_eq!(sides(&pulled)[0], ["- The pool size is 8", "- The pool size is 12", "- The pool size is 16"]);
    let mut session = Session::start(&kim, &["knit", "review"]);
    session.expect("╭ Base").send("tpmtba").expect("Applied");
    let settled = "# Shop\n\n- My own fact\n- The pool size is 12\n- Logs are kept for 30 days\n- The cache holds 100 pages\n- The cache holds 500 pages\n";
    assert_eq!(kim.read(FACTS), settled);
    Session::start(&sam, &["tui"]).send(":revoke\r").expect("which share").send("\ry").expect("stays pulled");
}

#[test]
fn the_base_keeps_old_news_from_coming_back() {
    let start = "- The pool size is 8\n- The importer runs on Sundays\n- Assets come from the CDN\n- Tabs are better than spaces\n";
    let (sam, kim) = (person("Sam", start), person("Kim", ""));
    let first = sam.share();
    let pulled = kim.pull(&first);
    assert_eq!(kim.read(FACTS), "");
    kim.ok(&["knit", "resolve", &column(&pulled["add"], "id")[3], "--keep", "mine"]);
    kim.ok(&["inbox", "accept", pulled["proposal"].as_str().unwrap()]);

    kim.write(FACTS, "- The pool size is 12\n- Assets come from the CDN\n");
    sam.write(FACTS, start.replace("- Assets come from the CDN\n", ""));
    let second = sam.share();
    assert_eq!(
        [&kim.pull(&second)["proposal"], &kim.pull(&second)["proposal"], &kim.pull(&first)["proposal"]],
        [&Value::Null; 3]
    );

    sam.write(FACTS, "- The pool size is 16\n- The importer runs on Mondays\n");
    let pulled = kim.absorb(&sam.share(), &["theirs", "mine"]);
    assert_eq!(sides(&pulled)[1], ["- The importer runs on Sundays", "null", "- The importer runs on Mondays"]);
    // Going back to an old value is a change like any other.
    sam.write(FACTS, "- The pool size is 8\n");
    kim.absorb(&sam.share(), &["theirs"]);
    assert_eq!(kim.read(FACTS), "- The pool size is 8\n- Assets come from the CDN\n");
}

#[test]
fn my_share_is_the_base_once_they_have_absorbed_it() {
    let (sam, kim) = (
        person("Sam", "- The pool size is 8\n- Logs are kept for 14 days\n"),
        person("Kim", "- The pool size is 8\n- Logs are kept for 14 days\n"),
    );
    assert_eq!(kim.pull(&sam.share())["proposal"], Value::Null);
    sam.write(FACTS, "- The pool size is 12\n- Logs are kept for 14 days\n");
    kim.write(FACTS, "- The pool size is 8\n- Logs are kept for 30 days\n");
    let pulled = sam.pull(&kim.share());
    assert_eq!((sides(&pulled).len(), &pulled["conflicts"][0]["suggested"]), (1, &json!("theirs")));
    assert_eq!(column(&pulled["skip"], "text"), ["- The pool size is 8"]);
}

#[test]
fn a_teammates_fact_is_not_passed_on_unless_edited_and_ticked() {
    let (sam, kim) = (
        person("Sam", "- Both knew this\n- The pool size is 8\n- Emails go through Postmark\n"),
        person("Kim", "- Both knew this\n"),
    );
    kim.absorb(&sam.share(), &[]);
    assert!(!kim.read(FACTS).contains("Sam"));
    kim.write(FACTS, kim.read(FACTS).replace("is 8", "is 12"));
    let report = kim.share().report;
    assert_eq!(column(&report["included"], "text"), ["- Both knew this\n"]);
    let ticked = kim.share_with(&["--include", report["stripped"][0]["id"].as_str().unwrap()]).report;
    assert_eq!(column(&ticked["included"], "text"), ["- Both knew this\n- The pool size is 12\n"]);
}

#[test]
fn applying_settles_what_was_answered_and_undo_restores_the_ledger() {
    let (sam, kim) = (
        person("Sam", "- Port is 81\n- Retries: 5\n- A new fact\n"),
        person("Kim", "- Port is 80\r\n- Retries: 3\r\n"),
    );
    let pulled = kim.pull(&sam.share());
    let (id, conflicts) = (pulled["proposal"].as_str().unwrap(), column(&pulled["conflicts"], "id"));
    kim.as_agent(4, &["knit", "resolve", &conflicts[0], "--keep", "theirs"]);
    kim.ok(&["knit", "resolve", &conflicts[0], "--text", "- Port is 80 or 81"]);
    kim.write(FACTS, "- Added meanwhile\r\n- Port is 80\r\n- Retries: 4\r\n");
    kim.exits(4, &["inbox", "accept", id]);
    kim.ok(&["inbox", "refresh", id]);
    assert_eq!(kim.ok(&["inbox", "accept", id])["remaining"], id);
    assert_eq!(kim.read(FACTS), "- Added meanwhile\r\n- Port is 80 or 81\r\n- Retries: 4\r\n- A new fact\r\n");
    assert_eq!(column(&kim.ok(&["inbox", "show", id])["conflicts"], "mine"), ["- Retries: 4"]);
    assert_eq!(kim.ok(&["show", "facts"])["origins"].as_array().unwrap().len(), 2);
    kim.ok(&["undo"]);
    kim.write(FACTS, "- A new fact\n");
    assert_eq!(kim.ok(&["show", "facts"])["origins"], json!([]));
}

#[test]
fn new_facts_land_under_the_matching_note_and_heading() {
    let theirs = "# Sam's notes\n\n## Workers\n\n- Jobs time out\n\n### Retry\n\nBack off first.\n\n## Sizes\n\n| env | size |\n|---|---|\n| qa | 5 |\n\n## Mail\n\n- Uses Postmark\n- Bounces are logged\n\n```\n<<<<<<< HEAD\n```\n";
    let (sam, kim) = (
        person("Sam", theirs),
        person(
            "Kim",
            "# Shop\n\n## Workers\n\n- There are twelve\n\nSee the runbook.\n\n## Sizes\n\n|env|size|\n|-|-|\n|dev|10|",
        ),
    );
    sam.write(
        "projects/shop/deep/new.md",
        "---\ndescription: Fresh\npinned: true\nrelations:\n  replaces: [facts]\n---\n# New\n\nA paragraph.\n",
    );
    sam.write("projects/shop/held.md", "- Theirs\n");
    kim.write("projects/shop/held.md", "---\npinned: true\n---\n");
    assert_eq!(column(&kim.absorb(&sam.share(), &[])["refused"], "reason"), ["it is pinned"]);
    let expected = "# Shop\n\n## Workers\n\n- There are twelve\n- Jobs time out\n\nSee the runbook.\n\n### Retry\n\nBack off first.\n\n## Sizes\n\n|env|size|\n|-|-|\n|dev|10|\n| qa | 5 |\n\n## Mail\n\n- Uses Postmark\n- Bounces are logged\n";
    assert_eq!(kim.read(FACTS), expected);
    assert_eq!(kim.read("projects/shop/deep/new.md"), "---\ndescription: Fresh\n---\n# New\n\nA paragraph.\n");
}

#[test]
fn a_newer_bundle_takes_the_waiting_ones_place_and_keeps_its_answers() {
    let (sam, kim) = (person("Sam", "- Port is 81\n"), person("Kim", "- Port is 80\n"));
    kim.ok(&["knit", "resolve", &column(&kim.pull(&sam.share())["conflicts"], "id")[0], "--keep", "theirs"]);
    sam.write(FACTS, "- Port is 81\n- A new fact\n");
    kim.pull(&sam.share());
    let waiting = column(&kim.ok(&["inbox"])["proposals"], "id");
    kim.ok(&["inbox", "accept", &waiting[0]]);
    assert_eq!((waiting.len(), kim.read(FACTS)), (1, "- Port is 81\n- A new fact\n".into()));
}

#[test]
fn an_added_fact_comes_between_no_fact_and_its_mark_or_lead_in() {
    let theirs = "- Queue is RabbitMQ\n\n## Ops\n\n- Migrate after a deploy\n\nSafe to run:\n\n- make lint\n";
    let (sam, kim) = (
        person("Sam", theirs),
        person("Kim", "- My salary is 90k\n<!-- private -->\n\n## Ops\n\nNever run:\n\n- db:reset\n"),
    );
    kim.absorb(&sam.share(), &[]);
    let expected = "- My salary is 90k\n<!-- private -->\n\n- Queue is RabbitMQ\n\n## Ops\n\n- Migrate after a deploy\n\nNever run:\n\n- db:reset\n\nSafe to run:\n\n- make lint\n";
    assert_eq!(kim.read(FACTS), expected);
    assert!(!kim.share().decrypted().contains("salary"));
}

#[test]
fn a_pull_adds_no_dead_or_doubled_pointer_and_an_agent_cannot_reject_it() {
    let (sam, kim) = (person("Sam", "- Add React With Webpacker To A New Rails App\n"), person("Kim", "- Other\n"));
    sam.write("projects/shop/MEMORY.md", "- [Facts](facts.md)\n- [Gone](gone.md)\n- Ship on Tuesdays\n");
    kim.write("projects/shop/MEMORY.md", "- [All we know](facts.md) — read first\n");
    kim.write("projects/shop/me.md", "Senior backend engineer, new to React.\n");
    let pulled = kim.pull(&sam.share());
    let id = pulled["proposal"].as_str().unwrap();
    kim.as_agent(4, &["inbox", "reject", id]);
    kim.ok(&["inbox", "accept", id]);
    assert_eq!(kim.read("projects/shop/MEMORY.md"), "- [All we know](facts.md) — read first\n- Ship on Tuesdays\n");
    assert!(kim.read(FACTS).contains("Webpacker"));
}

#[test]
fn the_same_label_or_row_key_under_one_heading_is_one_subject() {
    let note = |stats: &str, row: &str, other: &str| {
        format!(
            "## Model\n\n- **Stats**: {stats}\n- **{other}**: kept in memory\n\n| Key | Use |\n|---|---|\n| `ttl` | {row} |\n"
        )
    };
    let sam = person("Sam", &note("now packed for the wire", "ignored since the rewrite", "Queue"));
    let kim = person("Kim", &note("a plain class, never sent", "seconds before a page expires", "Roster"));
    let pulled = kim.pull(&sam.share());
    let theirs = column(&pulled["conflicts"], "theirs");
    assert!(theirs.contains(&"- **Stats**: now packed for the wire".into()), "{pulled}");
    assert!(theirs.contains(&"| `ttl` | ignored since the rewrite |".into()), "{pulled}");
}

#[test]
fn a_move_is_no_conflict_and_a_sub_item_is_one_added_line() {
    let start = "## Now\n\n- Refunds take 5 days\n- Mail\n  - uses Postmark\n\n## Later\n\n- Gift cards\n";
    let (sam, kim) = (person("Sam", start), person("Kim", start));
    kim.pull(&sam.share());
    let moved = "## Now\n\n- Mail\n  - uses Postmark\n  - bounces are logged\n\n## Later\n\n- Gift cards\n- Refunds take 5 days\n";
    sam.write(FACTS, moved);
    let pulled = kim.absorb(&sam.share(), &[]);
    assert_eq!(column(&pulled["add"], "adds"), ["sub_items", "move"]);
    assert_eq!(kim.read(FACTS), moved);
}

#[test]
fn keeping_both_says_the_common_lines_once() {
    let sam = person("Sam", "- Mail\n  - The sender is Postmark\n  - Retries: 5\n");
    let kim = person("Kim", "- Mail\n  - The sender is Postmark\n  - Retries: 3\n");
    kim.absorb(&sam.share(), &["both"]);
    assert_eq!(kim.read(FACTS), "- Mail\n  - The sender is Postmark\n  - Retries: 5\n  - Retries: 3\n");
}

#[test]
fn a_new_note_arrives_as_it_was_written() {
    let note = "---\nname: Plan\n---\nPlan\n====\n\n* One\n\n* Two\n\n---\n\n## Empty\n\n***\n\n3. Third\n4. Fourth\n";
    let (sam, kim) = (person("Sam", "- Known\n"), person("Kim", "- Known\n"));
    sam.write("projects/shop/plan.md", note);
    kim.write("projects/shop/MEMORY.md", "- [Facts](facts.md)\n");
    kim.absorb(&sam.share(), &[]);
    assert_eq!(kim.read("projects/shop/plan.md"), note);
    assert_eq!(kim.read("projects/shop/MEMORY.md"), "- [Facts](facts.md)\n- [plan](plan.md)\n");
}

#[test]
fn a_whole_note_or_all_that_is_left_is_answered_at_once() {
    let (sam, kim) = (person("Sam", "- Port is 81\n- Retries: 5\n"), person("Kim", "- Port is 80\n- Retries: 3\n"));
    sam.write("projects/shop/mail.md", "- Sender: Postmark\n");
    kim.write("projects/shop/mail.md", "- Sender: Mailgun\n");
    let id = kim.pull(&sam.share())["proposal"].as_str().unwrap().to_owned();
    assert_eq!(kim.ok(&["knit", "resolve", "all", "--note", "mail", "--keep", "mine"])["open_conflicts"], 2);
    assert_eq!(kim.ok(&["knit", "resolve", "all", "--keep", "theirs"])["open_conflicts"], 0);
    kim.ok(&["inbox", "accept", &id]);
    assert_eq!(kim.read(FACTS), "- Port is 81\n- Retries: 5\n");
    assert_eq!(kim.read("projects/shop/mail.md"), "- Sender: Mailgun\n");
}

#[test]
fn forget_reaches_what_knit_keeps() {
    let (sam, kim) = (person("Sam", "- Sam's old plan was Zanzibar\n"), person("Kim", "- Our old name was Quokka\n"));
    kim.absorb(&sam.share(), &[]);
    kim.share();
    kim.write(FACTS, "- Nothing of the past\n");
    kim.ok(&["changes", "keep"]);
    assert!(holds(&kim.state(), "Zanzibar"));
    assert!(holds(&kim.state(), "Quokka"));
    kim.ok(&["forget", "facts"]);
    assert!(!holds(&kim.state(), "Zanzibar"));
    assert!(!holds(&kim.state(), "Quokka"));
    assert_eq!(kim.pull(&sam.share())["conflicts"], json!([]));
}
