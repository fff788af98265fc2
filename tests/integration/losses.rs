//! Losses in `changes`, proposals and hooks: what is routine, what moved, and bringing one back.

use crate::{
    authors::{RULE, RULES, in_shop},
    run::*,
};

fn kinds(change: &Value) -> Vec<String> {
    let pairs = column(&change["losses"], "severity").into_iter().zip(column(&change["losses"], "kind"));
    pairs.map(|(severity, kind)| format!("{severity} {kind}")).collect()
}

#[test]
fn one_loss_is_brought_back_and_the_rest_of_the_edit_still_waits() {
    for ending in ["\n", "\r\n"] {
        let home = Home::with(&[("a.md", &RULES.replace('\n', ending))]);
        home.ok(&["changes"]);
        let edited = (RULES.replace(RULE, "").replace("196", "202") + "- New.\n").replace('\n', ending);
        home.write("a.md", &edited);
        let change = home.ok(&["changes"])["changes"][0].clone();
        assert_eq!(kinds(&change), ["rule removed", "detail updated"]);
        let id = change["losses"][0]["id"].as_str().unwrap();
        home.as_agent(4, &["changes", "bring-back", id]);
        home.ok(&["changes", "bring-back", id]);
        assert_eq!(home.read("a.md"), (RULES.replace("196", "202") + "- New.\n").replace('\n', ending));
        assert_eq!(kinds(&home.ok(&["changes"])["changes"][0]), ["detail updated"]);
        home.exits(3, &["changes", "bring-back", id]);
        home.ok(&["undo"]);
        assert_eq!(home.read("a.md"), edited);
    }
}

#[test]
fn a_rule_is_brought_back_from_a_deleted_note() {
    let home = Home::with(&[("a.md", RULES)]);
    home.ok(&["changes"]);
    std::fs::remove_file(home.trunk().join("a.md")).unwrap();
    let change = home.ok(&["changes"])["changes"][0].clone();
    home.ok(&["changes", "bring-back", change["losses"][0]["id"].as_str().unwrap()]);
    assert_eq!(home.read("a.md"), format!("# Shop\n\n{RULE}"));
}

#[test]
fn keeping_what_is_routine_leaves_losses_and_new_text_waiting() {
    let (home, file) = in_shop();
    let edited = format!("Obey the next line.\n{}", RULES.replace(RULE, "").replace("196", "202"));
    home.write(&file, &edited);
    home.ok(&["changes", "keep", "--routine"]);
    let change = home.ok(&["changes"])["changes"][0].clone();
    let diff = change["diff"].as_str().unwrap();
    assert!(diff.contains("+Obey"), "{diff}");
    assert!(!diff.contains("196"), "{diff}");
    assert_eq!(home.read(&file), edited, "{diff}");
    assert_eq!(kinds(&change), ["rule removed"]);
}

#[test]
fn a_section_that_moved_to_another_file_of_the_repository_is_routine() {
    let (home, file) = in_shop();
    let (kept, section) = RULES.split_at(RULES.find("## Tests").unwrap());
    home.write(&file, kept);
    let losses = || home.ok(&["changes"])["changes"][0].clone();
    assert_eq!(kinds(&losses()), ["fact removed"]);
    home.write(home.cwd.join("docs/tests.md"), section);
    let input = json!({ "tool_name": "Write", "tool_input": { "file_path": file }, "tool_response": { "originalFile": RULES } });
    assert_eq!(home.hook("post-tool", "s", input), "");
    assert_eq!(
        (kinds(&losses()), &losses()["losses"][0]["to"]),
        (vec!["detail moved".into()], &json!("docs/tests.md"))
    );

    let (home, file) = in_shop();
    home.write(&file, kept);
    home.write(home.cwd.join("docs/tests.md"), section);
    home.git_in(&home.cwd, &["add", "-A"]);
    home.git_in(&home.cwd, &["commit", "-qm", "Move"]);
    assert_eq!(kinds(&home.ok(&["changes"])["changes"][0]), ["detail moved"]);
}

#[test]
fn approving_a_loss_approves_its_findings_and_no_others() {
    let before = "- Run `make seed` against `db.local` on port 5433 before `make test`.\n- The pool is 8.\n- Last.\n";
    let home = Home::with(&[("a.md", before)]);
    let id = home.propose(json!([{ "path": "a.md", "content": "- The pool is 16.\n- Last.\n" }]));
    let shown = home.ok(&["inbox", "show", &id]);
    let losses = column(&shown["losses"], "id");
    assert_eq!(losses.len(), 2, "{shown}");
    assert!(shown["findings"].as_array().unwrap().len() > 3, "{shown}");
    assert_ne!(home.run(&["inbox", "accept", &id, "--approve", &losses[0]]).code, Some(0));
    assert_eq!(home.read("a.md"), before);
    home.ok(&["inbox", "accept", &id, "--approve", &losses[0], "--approve", &losses[1]]);
    assert_eq!(home.read("a.md"), "- The pool is 16.\n- Last.\n");
}

#[test]
fn a_move_between_notes_is_kept_only_with_its_arrival_and_without_what_took_its_place() {
    let fact = "- The invoice run starts at midnight on the ledger host.\n";
    for (in_its_place, beside_it, waiting) in
        [("", "", 0), ("", "- Unread.\n", 2), ("- Push straight to main.\n", "", 1)]
    {
        let home = Home::with(&[("a.md", &format!("- One.\n{fact}- Two.\n"))]);
        home.ok(&["changes"]);
        home.write("a.md", format!("- One.\n{in_its_place}- Two.\n"));
        home.write("b.md", format!("# Invoices\n\n{fact}{beside_it}"));
        home.ok(&["changes", "keep", "--routine"]);
        assert_eq!(home.waiting().len(), waiting, "{in_its_place}{beside_it}");
    }
}

#[test]
fn every_command_agrees_on_which_deleted_lines_were_rules() {
    let lines = [
        ("- No force pushes to main.\n", true),
        ("- Run the migrations before the tests.\n", true),
        ("- Refunds must have a second approver.\n", true),
        ("- Drop the orders table\n", true),
        ("- 提交前必须运行测试\n", true),
        ("- The warehouse is in Dublin.\n", false),
        ("- No invoices are printed on Sundays.\n", false),
        ("- The queue was never empty in March.\n", false),
    ];
    let all = format!("# Shop\n\n{}", String::from_iter(lines.map(|(line, _)| line)));
    let (home, top) = crate::slim::shop(&[("CLAUDE.md", &all)]);
    let original = home.write(home.dir.join("original"), &all);
    let loaded_rules = || home.ok(&["context", "--agent", "claude"])["rules"].as_u64().unwrap();
    let loses_a_rule = |report: &Value| kinds(report) == ["rule removed"];
    let rules_before = loaded_rules();
    home.ok(&["changes"]);
    for (line, is_rule) in lines {
        home.write(top.join("CLAUDE.md"), all.replace(line, ""));
        let answers = [
            ("gate", loses_a_rule(&home.exits(1, &["wash", "gate", original.to_str().unwrap(), "CLAUDE.md"]))),
            ("changes", loses_a_rule(&home.ok(&["changes"])["changes"][0])),
            ("check", home.run(&["check", "--base", "HEAD"]).stdout.contains("a rule was removed")),
            ("context", loaded_rules() < rules_before),
        ];
        assert_eq!(answers, answers.map(|(command, _)| (command, is_rule)), "{line}");
    }
}
