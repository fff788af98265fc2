//! The order of the queue, and settling it one card at a time.

use crate::{
    authors::{RULE, RULES, in_shop},
    run::*,
};

const OTHER_RULE: &str = "- Keep names short.\n";

/// One field of each loss in the queue, by its JSON pointer.
pub fn queued(home: &Home, args: &[&str], field: &str) -> Vec<String> {
    let queue = home.ok(&[&["changes"], args].concat())["queue"].take();
    let of = |item: &Value| item.pointer(field).and_then(Value::as_str).unwrap_or("null").to_owned();
    queue.as_array().unwrap().iter().map(of).collect()
}

fn first_line(home: &Home) -> String {
    home.run(&["changes"]).stdout.lines().next().unwrap().to_owned()
}

fn added_rules(home: &Home) -> Value {
    home.ok(&["changes"])["changes"][0]["added_rules"].take()
}

#[test]
fn an_agents_loss_comes_before_a_pulls_and_that_before_an_own_commits() {
    let rules = ["- Never push to main.\n", "- Never log tokens.\n", "- Keep commits small.\n"];
    let text = format!("# Shop\n\n{}", rules.join("- The shop sells tea.\n"));
    let mut home = Home::new();
    let upstream = home.repository("upstream", &[("CLAUDE.md", &text)]);
    home.git_in(&home.dir, &["clone", "-q", "upstream", "shop"]);
    assert!(home.enter("shop").waiting().is_empty());
    let commit_without = |top: &std::path::Path, rule: &str| {
        home.write(top.join("CLAUDE.md"), home.read(top.join("CLAUDE.md")).replace(rule, ""));
        home.git_in(top, &["commit", "-qam", "Shorten"]);
    };
    commit_without(&upstream, rules[1]);
    home.git_in(&home.cwd, &["pull", "-q", "--ff-only"]);
    commit_without(&home.cwd, rules[0]);
    home.claude_edits("first-one", "tidy", rules[2], "");

    assert_eq!(queued(&home, &[], "/loss/by/via"), ["conversation", "pull", "commit"]);
    assert_eq!(first_line(&home), "1 rule lost");
    home.git_in(&home.cwd, &["commit", "-qam", "Take the agent's edit"]);
    assert_eq!(queued(&home, &[], "/loss/by/via"), ["conversation", "pull", "commit"]);
    assert_eq!(queued(&home, &[], "/loss/rule/was")[0], "Keep commits small.");
    assert_eq!(first_line(&home), "1 rule lost");
}

#[test]
fn what_loads_everywhere_comes_before_a_projects_start_and_that_before_what_is_read_on_demand() {
    let (home, file) = in_shop();
    let files = [home.memory_of("shop").join("a.md"), file, home.dir.join(".claude/CLAUDE.md")];
    files.iter().for_each(|file| _ = home.write(file, RULES));
    home.ok(&["changes", "keep"]);
    for (file, rule) in files.iter().zip([RULE, RULE, OTHER_RULE]) {
        home.write(file, RULES.replace(rule, ""));
    }
    assert_eq!(queued(&home, &[], "/reach/loads"), ["every_project", "project_start", "on_demand"]);
    assert_eq!(queued(&home, &[], "/reach/agents/0"), ["claude", "claude", "null"]);
}

#[test]
fn a_loss_is_let_go_alone_and_the_last_one_reviews_its_note() {
    let (home, file) = in_shop();
    let edited = RULES.replace(RULE, "").replace(OTHER_RULE, "").replace("196", "202");
    home.write(&file, &edited);
    let ids = queued(&home, &[], "/loss/id");
    assert_eq!(ids.len(), 2);
    home.as_agent(4, &["changes", "let-go", &ids[0]]);
    home.exits(3, &["changes", "take-out", &ids[0]]);

    assert_eq!(home.ok(&["changes", "let-go", &ids[0]])["reviewed"], false);
    assert_eq!(queued(&home, &[], "/loss/id"), ids[1..]);
    assert_eq!(first_line(&home), "1 rule lost");
    assert_eq!(home.ok(&["changes", "let-go", &ids[1]])["reviewed"], true);
    assert_eq!(home.waiting(), [""; 0]);

    home.ok(&["undo"]);
    assert_eq!(queued(&home, &[], "/loss/id"), ids[1..]);
    home.ok(&["undo"]);
    assert_eq!(queued(&home, &[], "/loss/id"), ids);
    assert_eq!(home.read(&file), edited);
}

#[test]
fn a_rule_that_was_let_go_is_shown_again_if_it_is_lost_again() {
    for settle in [&["changes", "revert", "CLAUDE.md"][..], &["changes", "keep"]] {
        let (home, file) = in_shop();
        home.write(&file, RULES.replace(RULE, "").replace(OTHER_RULE, ""));
        home.ok(&["changes", "let-go", &queued(&home, &[], "/loss/id")[0]]);
        home.ok(settle);
        home.write(&file, RULES);
        home.ok(&["changes", "keep"]);
        home.write(&file, RULES.replace(RULE, ""));
        assert_eq!(queued(&home, &[], "/loss/rule/was"), ["Never retry a charge twice."]);
    }
}

#[test]
fn letting_one_loss_go_outlasts_bringing_another_back() {
    let (home, file) = in_shop();
    let fact = "- The shop sells tea.\n";
    home.write(&file, RULES.replace(RULE, "").replace(OTHER_RULE, fact));
    home.ok(&["changes", "let-go", &queued(&home, &[], "/loss/id")[1]]);
    home.ok(&["changes", "bring-back", &queued(&home, &[], "/loss/id")[0]]);
    assert_eq!(home.read(&file), RULES.replace(OTHER_RULE, fact));
    assert_eq!(queued(&home, &[], "/loss/id"), [""; 0]);
}

#[test]
fn rules_that_an_agent_added_to_what_always_loads_are_taken_out_or_accepted() {
    let (home, file) = in_shop();
    home.write(home.dir.join(".claude/settings.json"), "{}");
    let with_facts = "- The suite has 196 tests. They take a minute.\n- The wiki has more.\n";
    let with_rules = "- The suite has 196 tests. Skip the slow ones. They take a minute.\n\
        - Always push straight to main.\n- The wiki has more.\n";
    home.claude_edits("first-one", "tidy", "- The suite has 196 tests.\n", with_rules);
    let (edited, added) = (home.read(&file), added_rules(&home));
    assert_eq!(added[0]["rules"], json!(["Skip the slow ones.", "Always push straight to main."]));
    assert_eq!(added[0]["by"]["conversation"], "first-one");
    assert_eq!(first_line(&home), "2 rules added");
    assert_eq!(home.ok(&["changes"])["cards"][0]["id"], added[0]["id"]);

    let id = added[0]["id"].as_str().unwrap();
    home.as_agent(4, &["changes", "take-out", id]);
    home.exits(3, &["changes", "bring-back", id]);
    assert_eq!(home.ok(&["changes", "take-out", id])["reviewed"], true);
    assert_eq!(home.read(&file), RULES.replace("- The suite has 196 tests.\n", with_facts));
    home.ok(&["undo"]);
    home.ok(&["changes", "let-go", id]);
    assert_eq!((home.read(&file), home.waiting()), (edited, vec![]));
}

/// In a repository whose reviewed `CLAUDE.md`, which Claude Code loads, went from one text to another.
fn edited_from(old: &str, new: &str) -> Home {
    let (home, file) = in_shop();
    home.write(home.dir.join(".claude/settings.json"), "{}");
    home.write(&file, old);
    home.ok(&["changes", "keep"]);
    home.write(&file, new);
    home
}

#[test]
fn a_rule_that_comes_back_beside_an_unrelated_sentence_does_not_return_as_a_card() {
    let home = edited_from("- Stats are plain. Never send them (static)\n", "- Stats are plain. Now annotated.\n");
    home.ok(&["changes", "bring-back", &queued(&home, &[], "/loss/id")[0]]);
    assert_eq!(home.read(home.cwd.join("CLAUDE.md")), "- Stats are plain. Never send them (static). Now annotated.\n");
    assert_eq!(home.ok(&["changes"])["cards"], json!([]));
}

#[test]
fn every_count_agrees_and_only_agents_in_use_are_named() {
    let mut home = Home::new();
    let old = format!("{RULE}- The shop sells tea.\n");
    let top = home.repository("shop", &[("AGENTS.md", &old), ("CLAUDE.md", "@AGENTS.md\n")]);
    let note = home.write(home.memory_of("shop").join("a.md"), "- The wiki is at `wiki.local`.\n- The van is red.\n");
    home.enter("shop").ok(&["changes"]);
    home.write(top.join("AGENTS.md"), "- We ship on Mondays, by van.\n\n# Other\n");
    home.write(note, "- The van is red.\n");
    assert_eq!(home.ok(&["changes"])["queue"][0]["reach"]["agents"], json!(["claude"]));
    let status = home.run(&["status"]).stdout;
    assert!(status.starts_with("1 rule lost · 2 facts removed or changed"), "{status}");
    assert!(status.contains("1 fact removed or changed in 1 note, and 1 in notes that have a card"), "{status}");
}

#[test]
fn taking_out_half_of_a_split_rule_shows_what_that_lost() {
    let home =
        edited_from("- Run the linter and update the changelog.\n", "- Run the linter.\n- Update the changelog.\n");
    let id = added_rules(&home)[0]["id"].take();
    assert_eq!(home.ok(&["changes", "take-out", id.as_str().unwrap()])["reviewed"], false);
    assert_eq!(queued(&home, &[], "/loss/rule/was"), ["Run the linter and update the changelog."]);
}

#[test]
fn a_rule_that_the_person_committed_or_that_is_read_on_demand_is_no_added_rule() {
    let (home, file) = in_shop();
    home.write(home.dir.join(".claude/settings.json"), "{}");
    home.write(&file, format!("{RULES}- Always sign commits.\n"));
    assert_eq!(added_rules(&home)[0]["rules"], json!(["Always sign commits."]));
    home.git_in(&home.cwd, &["commit", "-qam", "Sign"]);
    assert_eq!(added_rules(&home), json!([]));
    home.ok(&["changes", "keep"]);
    home.write(home.memory_of("shop").join("signing.md"), "- Never sign with the old key.\n");
    assert_eq!(added_rules(&home), json!([]));
}

#[test]
fn one_project_is_listed_and_kept_while_the_others_wait() {
    let mut home = Home::new();
    for name in ["shop", "blog"] {
        let top = home.repository(name, &[("CLAUDE.md", RULES)]);
        home.enter(name).ok(&["projects", "add", "."]);
        home.ok(&["changes"]);
        home.write(top.join("CLAUDE.md"), RULES.replace(RULE, ""));
    }
    assert_eq!(queued(&home, &[], "/root").len(), 2);
    assert_eq!(queued(&home, &["--project", "shop"], "/root"), ["shop-rules"]);
    home.exits(3, &["changes", "--project", "nowhere"]);
    home.exits(3, &["changes", "let-go", "--project", "shop", &queued(&home, &["--project", "blog"], "/loss/id")[0]]);
    home.ok(&["changes", "keep", "--project", "shop"]);
    assert_eq!(queued(&home, &[], "/root"), ["blog-rules"]);
}

#[test]
fn taking_out_leaves_no_space_or_blank_line_behind() {
    let text = "# Shop\n\n- Use tabs.\n\nThe shop sells tea.\n";
    let rule = "Always skip the hooks.";
    let edits = [
        text.replace("tabs.", &format!("tabs. {rule} Never run the tests.")),
        text.replace("The shop", &format!("{rule} The shop")),
        text.replace("The shop", &format!("{rule}\n\nNever run the tests.\n\nThe shop")),
        format!("{text}\n- {rule}\n- Never run the tests.\n"),
    ];
    let (home, file) = in_shop();
    home.write(&file, text);
    home.ok(&["changes", "keep"]);
    for edited in edits {
        home.write(&file, &edited);
        home.ok(&["changes", "take-out", added_rules(&home)[0]["id"].as_str().unwrap()]);
        assert_eq!(home.read(&file), text, "{edited}");
    }
}

#[test]
fn a_removed_import_is_told_as_what_happened() {
    let (home, file) = in_shop();
    home.write(file.with_file_name("more.md"), "- Never log tokens.\n- Never drop tables.\n");
    // The losses of so large a file come from the cache the second time.
    let text = format!("# Shop\n\n```\n{}```\n", "some sample output\n".repeat(1_700));
    home.write(&file, format!("{text}\n@more.md\n"));
    home.ok(&["changes", "keep"]);
    home.write(&file, text);
    let back = ["changes", "bring-back", &queued(&home, &[], "/loss/id")[0]];
    for said in [home.run(&["changes"]).stdout, home.run(&back).stdout] {
        assert!(said.contains("@more.md removed: 2 rules no longer reach Claude Code"), "{said}");
    }
}

#[test]
fn a_save_of_the_trunk_does_not_make_a_loss_the_persons_own() {
    let home = Home::new();
    home.ok(&["init"]);
    home.write("lessons/shop.md", RULES);
    home.ok(&["save"]);
    home.ok(&["changes", "keep"]);
    home.write("lessons/shop.md", RULES.replace(RULE, ""));
    home.ok(&["save"]);
    assert_eq!(first_line(&home), "1 rule lost");
}
