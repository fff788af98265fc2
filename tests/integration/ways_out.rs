//! The ways to be done with a finding of doctor's, and the brief for an agent.

use crate::{
    doctor::{check, note},
    reach::with_three_agents,
    run::*,
};

/// A repository with these instructions, which once had `src/old.py`.
fn shop(instructions: &str) -> Home {
    let mut home = Home::new();
    let top = home.repository("shop", &[("CLAUDE.md", instructions), ("src/old.py", "a"), ("src/app.py", "b")]);
    home.git_in(&top, &["rm", "-q", "src/old.py"]);
    home.git_in(&top, &["commit", "-qm", "Drop the importer"]);
    home.enter("shop");
    home
}

fn found(home: &Home, name: &str) -> Vec<Value> {
    let report: Value = serde_json::from_str(&home.run(&["--json", "doctor", "--all"]).stdout).unwrap();
    check(&report, name)["findings"].as_array().unwrap().clone()
}

fn instructions(home: &Home) -> String {
    home.read(home.dir.join("shop/CLAUDE.md"))
}

fn id_of(finding: &Value) -> &str {
    finding["id"].as_str().unwrap()
}

#[test]
fn deleting_a_line_leaves_its_list_table_and_paragraph_whole() {
    let table = "| File | Is |\n|---|---|\n";
    for (before, after) in [
        ("- One\n- `src/old.py` is the\n  importer\n- Two\n", "- One\n- Two\n"),
        ("1. One\n2. `src/old.py` is next\n3. Two\n   1. Sub\n4. Three\n", "1. One\n2. Two\n   1. Sub\n3. Three\n"),
        ("It is a shop. The importer\nis `src/old.py`. It sells\ntea.\n", "It is a shop. It sells\ntea.\n"),
        ("It is a shop. The importer is `src/old.py`.\r\n\r\nEnd.\r\n", "It is a shop.\r\n\r\nEnd.\r\n"),
        (&format!("{table}| `src/old.py` | a |\n| b | c |\n"), &format!("{table}| b | c |\n")),
        (&format!("Top.\n\nThe files:\n\n{table}| `src/old.py` | a |\n\nEnd.\n"), "Top.\n\nEnd.\n"),
        ("Top.\n\nThe files:\n- `src/old.py` reads\n- `src/old.py` writes\n\nEnd.\n", "Top.\n\nEnd.\n"),
    ] {
        let home = shop(before);
        let proposal = home.ok(&["doctor", "--delete", id_of(&found(&home, "cited-paths")[0])]);
        assert_eq!(instructions(&home), before);
        home.accept(proposal["proposal"].as_str().unwrap());
        assert_eq!(instructions(&home), after);
        home.ok(&["undo"]);
        assert_eq!(instructions(&home), before);
    }
    for torn in [
        "- `src/old.py` is the importer\n  - It is slow\n",
        "- It has two parts (the app\n  + `src/old.py`)\n",
        "## `src/old.py`\n\nIt is slow.\n",
        "It is a shop. These are its files:\n- `src/old.py`\n",
        "**It is a shop. The importer is `src/old.py`.** It is slow.\n",
        "**Importer**: `src/old.py`\n**Owner**: Sam\n",
        "- See `src/old.py`\n  Production is eu-west-1\n  Owner is Dana\n",
        "region eu\nsee `src/old.py`.\nowner: Dana\n",
        "1. Read `src/old.py`.\n2. Build it.\n3. If step 2 fails, retry.\n",
    ] {
        let home = shop(torn);
        let finding = &found(&home, "cited-paths")[0];
        assert_eq!(finding["ways_out"], json!(["edit", "dismiss"]), "{torn}");
        assert_ne!(home.run(&["doctor", "--delete", id_of(finding)]).code, Some(0));
    }
}

#[test]
fn a_line_that_may_say_more_is_not_deleted_with_its_check() {
    for text in [
        "| Part | File | Note |\n|---|---|---|\n| Billing | `src/old.py` | In cents |\n| a | b | c |\n",
        "- `src/old.py` is the importer and all its amounts are in cents\n",
        "1. `src/old.py` is first\n2. Tea\n",
        "- See `src/old.py`.\n- It takes an hour.\n",
        "## Importer\n\nSee `src/old.py`.\n\n## Shop\n\nTea.\n",
    ] {
        let home = shop(text);
        let said = home.run(&["--json", "doctor", "--delete", "cited-paths"]).stdout;
        assert!(said.contains("to delete it, name"), "{text}: {said}");
        assert_eq!(home.ok(&["status"])["proposals"], 0, "{text}");
    }
}

#[test]
fn a_minor_finding_offers_no_deletion() {
    let home = shop("It is a shop.\n");
    home.write(home.memory_of("shop").join("tea.md"), note("tea", "See [[oolong]]."));
    let finding = &found(&home, "links")[0];
    assert!(finding["reason"].is_string() && !finding["ways_out"].to_string().contains("delete"), "{finding}");
}

#[test]
fn a_dead_import_goes_without_its_neighbours() {
    let home = shop("@src/app.py\n@docs/gone.md\n");
    let proposal = home.ok(&["doctor", "--delete", "imports"]);
    home.ok(&["inbox", "accept", proposal["proposal"].as_str().unwrap()]);
    assert_eq!(instructions(&home), "@src/app.py\n");
}

#[test]
fn a_rule_is_deleted_only_when_it_is_named_and_its_loss_approved() {
    let rule = "- You must always run `src/old.py` before a release.\n";
    let home = shop(&format!("- It is a shop.\n{rule}- `src/old.py` is the importer.\n"));
    let by_check = home.ok(&["doctor", "--delete", "cited-paths"]);
    assert!(by_check["refused"].to_string().contains("line 2 holds a rule"), "{by_check}");
    home.ok(&["inbox", "accept", by_check["proposal"].as_str().unwrap()]);
    assert_eq!(instructions(&home), format!("- It is a shop.\n{rule}"));

    let by_id = home.ok(&["doctor", "--delete", id_of(&found(&home, "cited-paths")[0])]);
    let proposal = by_id["proposal"].as_str().unwrap();
    home.exits(4, &["inbox", "accept", proposal]);
    home.accept(proposal);
    assert_eq!(instructions(&home), "- It is a shop.\n");
}

#[test]
fn a_note_of_memory_can_be_archived_and_instructions_cannot() {
    let home = shop("It is a shop.\n");
    let file = home.write(home.memory_of("shop").join("importer.md"), note("importer", "It is in `src/old.py`."));
    let finding = &found(&home, "cited-paths")[0];
    assert_eq!(finding["ways_out"], json!(["delete", "archive", "edit", "dismiss"]));
    home.ok(&["doctor", "--archive", id_of(finding)]);
    assert!(!file.exists());
    home.ok(&["undo"]);
    assert!(file.exists());

    let home = shop("It is in `src/old.py`.\n");
    assert_ne!(home.run(&["doctor", "--archive", id_of(&found(&home, "cited-paths")[0])]).code, Some(0));
    assert_eq!(instructions(&home), "It is in `src/old.py`.\n");
}

#[test]
fn an_index_past_its_limit_can_be_slimmed() {
    let home = shop("It is a shop.\n");
    let section = |at| format!("## Part {at}\n\n{}\n", format!("- The shelf {at} holds tea.\n").repeat(30));
    home.write(home.memory_of("shop").join("MEMORY.md"), (0..9).map(section).collect::<String>());
    let finding = &found(&home, "load-limit")[0];
    assert!(finding["ways_out"].to_string().contains("slim"));
    assert!(home.ok(&["doctor", "--slim", id_of(finding)])["proposal"].is_string());
}

#[test]
fn an_editor_opens_at_the_line_of_a_finding() {
    let mut home = shop("It is a shop.\n\nSee `src/old.py`.\n");
    home.stand_in("nano", r#"echo "Opened at $1" > "$2""#);
    home.set("EDITOR", "nano");
    home.ok(&["doctor", "--edit", id_of(&found(&home, "cited-paths")[0])]);
    assert_eq!(instructions(&home), "Opened at +3\n");
}

#[test]
fn a_finding_keeps_its_id_when_its_line_moves() {
    let lines = "- See `src/old.py`.\n- See `src/old.py`.\n";
    let home = shop(lines);
    let ids = || {
        let finding = &found(&home, "cited-paths")[0];
        (id_of(finding).to_owned(), column(&finding["places"], "id"))
    };
    let before = ids();
    assert_ne!(before.1[0], before.1[1]);
    home.write(home.dir.join("shop/CLAUDE.md"), format!("# Shop\n\n{lines}"));
    assert_eq!(ids(), before);
}

#[test]
fn a_brief_has_the_evidence_in_a_fence_and_no_secret() {
    let token = format!("ghp_{}", "a1B2".repeat(9));
    let home = shop(&format!("- Log in with {token}\n- See `src/old.py`, and ````x```` \x1b[2J.\n\n@docs/gone.md\n"));
    let brief = home.run(&["doctor", "--format", "prompt"]).stdout;
    for part in ["Drop the importer", "shop/CLAUDE.md:2", "`````text\n", "    1 | - Log in with", "docs/gone.md"] {
        assert!(brief.contains(part), "no {part} in {brief}");
    }
    assert!(!brief.contains("a1B2") && !brief.contains('\x1b'), "{brief}");
    let one = home.ok(&["doctor", "--format", "prompt", id_of(&found(&home, "cited-paths")[0])]);
    assert_eq!(one["findings"], 1);
    assert!(!one.to_string().contains("a1B2"));
}

#[test]
fn the_repair_of_reach_is_a_proposal_for_each_project() {
    let files = [("CLAUDE.md", "- Never commit to main.\n")];
    let mut home = with_three_agents(&files);
    home.ok(&["projects", "add", "."]);
    home.repository("blog", &files);
    home.enter("blog");
    for _ in 0..2 {
        assert_eq!(home.ok(&["doctor", "--fix", "reach"])["proposals"].as_array().unwrap().len(), 2);
        assert_eq!(home.ok(&["status"])["proposals"], 2);
    }
}

#[test]
fn a_partial_clone_that_was_read_counts_the_same_for_one_who_cannot_wait() {
    let mut home = shop("See `src/old.py`.\n");
    let top = home.dir.join("shop");
    home.git_in(&top, &["config", "uploadpack.allowFilter", "true"]);
    for _ in 0..201 {
        home.git_in(&top, &["commit", "-q", "--allow-empty", "-m", "More"]);
    }
    home.git_in(&home.dir, &["clone", "-q", "--filter=blob:none", &format!("file://{}", top.display()), "part"]);
    home.enter("part");
    assert_eq!(found(&home, "cited-paths").len(), 1);
    assert_ne!(home.ok(&["status"])["unread_history"], true);
}

#[test]
fn a_skill_loses_a_dead_link_or_is_archived_whole_and_comes_back() {
    use std::{
        fs,
        os::unix::fs::{PermissionsExt, symlink},
    };
    let home = shop("Read [the steps](.claude/skills/ship/steps.md) first.\n");
    fs::create_dir_all(home.dir.join(".claude/projects")).unwrap();
    let (top, header) = (home.dir.join("shop"), "---\nname: ship\ndescription: Ships it.\n---\n");
    let (skill, archived) = (top.join(".claude/skills/ship"), top.join(".archive/.claude/skills/ship"));
    home.write(skill.join("SKILL.md"), format!("{header}- [Steps](steps.md)\n- [Old](old.md)\n"));
    home.write(skill.join("steps.md"), "Never push.\n");
    home.write(skill.join("scripts/run"), b"\0\xff");
    fs::set_permissions(skill.join("scripts/run"), fs::Permissions::from_mode(0o755)).unwrap();
    symlink("run", skill.join("scripts/go")).unwrap();
    let proposal = home.ok(&["doctor", "--delete", id_of(&found(&home, "skills")[0])]);
    home.accept(proposal["proposal"].as_str().unwrap());
    assert_eq!(home.read(skill.join("SKILL.md")), format!("{header}- [Steps](steps.md)\n"));

    // The person's own skill of that name hides it.
    home.write(home.dir.join(".claude/skills/ship/SKILL.md"), format!("{header}Another.\n"));
    home.ok(&["changes", "keep"]);
    let hidden = found(&home, "skills").into_iter().find(|it| it["path"] == ".claude/skills/ship/SKILL.md").unwrap();
    assert_eq!(hidden["ways_out"], serde_json::json!(["archive", "edit", "dismiss"]));
    let is_whole = |dir: &std::path::Path| {
        let mode = dir.join("scripts/run").metadata().unwrap().permissions().mode();
        assert_eq!((fs::read(dir.join("scripts/go")).unwrap(), mode & 0o777), (b"\0\xff".to_vec(), 0o755));
        assert!(dir.join("scripts/go").is_symlink() && home.read(dir.join("SKILL.md")).contains("(steps.md)"));
        assert_eq!(home.ok(&["changes"])["changes"], serde_json::json!([]));
    };
    home.ok(&["doctor", "--archive", id_of(&hidden)]);
    is_whole(&archived);
    assert!(!skill.exists() && found(&home, "skills").is_empty());
    assert_eq!(instructions(&home), "Read the steps first.\n");
    home.ok(&["undo"]);
    is_whole(&skill);
    assert!(!top.join(".archive").exists());

    // What git ignores must not come into its sight.
    home.write(top.join(".gitignore"), "/.claude/skills/ship/token\n");
    home.write(skill.join("token"), "private");
    assert!(home.run(&["doctor", "--archive", id_of(&hidden)]).stderr.contains("git ignores"));
    assert!(skill.join("steps.md").exists());
}

#[test]
fn reach_finds_a_signpost_and_a_subfolder_and_repairs_claim_no_loss() {
    let home = with_three_agents(&[("CLAUDE.md", "- Never log tokens.\n")]);
    let top = home.dir.join("shop");
    home.write(top.join("AGENTS.md"), "See CLAUDE.md\n");
    home.write(top.join("GEMINI.md"), "@CLAUDE.md\n");
    let signpost = &found(&home, "reach")[0];
    assert!(signpost["message"].as_str().unwrap().contains("only a pointer") && signpost["minor"].is_null());

    home.write(top.join("AGENTS.md"), "- Never log tokens.\n");
    home.write(top.join("web/CLAUDE.md"), "- Never use floats for money.\n- Always use pnpm.\n");
    home.write(top.join("web/AGENTS.md"), "- Always use pnpm.\n");
    home.write(top.join(".claude/skills/a/SKILL.md"), "\n---\nname: a\ndescription: Does it.\n---\nNever push.\n");
    home.git_in(&top, &["add", "-A"]);
    assert!(found(&home, "reach")[0]["message"].as_str().unwrap().contains("web/CLAUDE.md"));
    for name in ["reach", "skills"] {
        let proposal = home.ok(&["doctor", "--fix", name]);
        let id = proposal["proposal"].as_str().unwrap();
        let shown = home.run(&["inbox", "show", id]).stdout;
        assert!(!shown.contains("removed") && !shown.contains("to approve"), "{shown}");
        home.accept(id);
        assert_eq!(found(&home, name), Vec::<Value>::new());
    }
    assert!(home.read(top.join("web/AGENTS.md")).contains("floats"));
}
