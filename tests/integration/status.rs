//! `status`: the order of what waits, the line of each project, and `--project` there and in `doctor`.

use crate::{doctor::note, run::*};

const RULES: &str = "- Never force-push to main.\n- Always run the tests before a commit.\n";

/// Two repositories that have been seen once, on a machine with Codex.
fn two_projects(shop: &[(&str, &str)], kiln: &[(&str, &str)]) -> Home {
    let mut home = Home::new();
    std::fs::create_dir_all(home.dir.join(".codex")).unwrap();
    for (folder, files) in [("code/shop", shop), ("code/kiln", kiln)] {
        home.repository(folder, files);
        home.enter(folder).ok(&["changes"]);
    }
    home
}

fn with<'a>(list: &'a Value, field: &str, value: &str) -> &'a Value {
    list.as_array().unwrap().iter().find(|one| one[field] == value).unwrap_or_else(|| panic!("no {value} in {list}"))
}

#[test]
fn an_unwatched_loss_leads_and_a_commit_of_the_persons_is_a_low_row() {
    let home = two_projects(&[("AGENTS.md", RULES)], &[("AGENTS.md", RULES)]);
    let kiln = home.dir.join("code/kiln");
    std::fs::write(kiln.join("AGENTS.md"), "- Never force-push to main.\n").unwrap();
    home.git_in(&kiln, &["commit", "-qam", "Shorten"]);
    std::fs::write(home.dir.join("code/shop/AGENTS.md"), "- Always run the tests before a commit.\n").unwrap();

    let status = home.ok(&["status"]);
    assert_eq!(status["items"][0]["title"], "Lost: \"Never force-push to main.\"");
    assert_eq!(status["lost_rules"], 1);
    assert_eq!(with(&status["items"], "id", "commits")["urgency"], "low");
    assert_eq!(column(&status["projects"], "id"), ["shop", "kiln"]);
    assert_eq!([0, 1].map(|at| &status["projects"][at]["lost_rules"]), [1, 0]);

    let of_kiln = home.ok(&["status", "--project", "kiln"]);
    assert_eq!([&of_kiln["lost_rules"], &of_kiln["changes"]], [0, 1]);
    assert_eq!(column(&of_kiln["projects"], "id"), ["kiln"]);
}

#[test]
fn a_cut_leads_until_it_is_dismissed_and_each_agents_load_is_listed() {
    let long: String = (0..3_000).map(|part| format!("Part {part} of the kiln is lined.\n\n")).collect();
    let home = two_projects(&[("CLAUDE.md", RULES)], &[("AGENTS.md", &long)]);
    home.lay_out(&[(".codex/history.jsonl", "")]);
    let status = home.ok(&["status"]);
    assert_eq!([&status["items"][0]["kind"], &status["items"][0]["urgency"]], ["cut", "high"]);
    assert_eq!(status["items"][0]["command"], "brain wash slim kiln:AGENTS.md");
    let codex_in = |project| with(&with(&status["projects"], "id", project)["agents"], "agent", "codex");
    assert_eq!(codex_in("kiln")["tokens"], 8_192);
    assert_eq!(codex_in("kiln")["cut_tokens"], (long.len() - 32_768).div_ceil(4));
    assert_eq!(["shop", "kiln"].map(|project| &codex_in(project)["misses_instructions"]), [true, false]);

    let has_cut = |args: &[&str]| column(&home.ok(args)["items"], "kind").contains(&"cut".into());
    assert!(!has_cut(&["status", "--project", "shop"]));
    home.ok(&["doctor", "dismiss", "--check", "load-limit"]);
    assert!(!has_cut(&["status"]));
}

#[test]
fn duplicates_do_not_wait() {
    let fact = "- Prices are stored as integer cents in the orders table.\n";
    let home = Home::with(&[("a.md", fact), ("b.md", fact)]);
    assert_eq!(column(&home.ok(&["coherence"])["pairs"], "kind"), ["duplicate"]);
    assert!(!column(&home.ok(&["status"])["items"], "kind").contains(&"pair".into()));
}

#[test]
fn doctor_lists_and_repairs_one_project_even_where_a_cause_is_shared() {
    let key = ["ghp_", "R7kq2Zx9LmB4vTn8WcY3hJd6FsG1pAe5UoXi"].concat();
    let files = [("AGENTS.md", &*format!("The token is {key}\n"))];
    let home = two_projects(&files, &files);
    home.write("capacity.md", note("capacity", "Twelve workers."));
    for project in ["shop", "kiln"] {
        home.write(format!("projects/{project}/plan.md"), note("plan", "See [[capacty]]."));
    }
    for (project, other) in [("shop", "kiln"), ("kiln", "shop")] {
        let report = home.exits(1, &["doctor", "--project", project, "--fix", "links"]);
        assert_eq!(
            column(&with(&report["checks"], "name", "secrets")["findings"], "root"),
            [format!("{project}-rules")]
        );
        let repairs = home.ok(&["inbox", "show", report["proposal"].as_str().unwrap()]).to_string();
        assert!(repairs.contains(&format!("projects/{project}/plan.md")), "{repairs}");
        assert!(!repairs.contains(&format!("projects/{other}/")), "{repairs}");
    }
    for command in ["status", "doctor"] {
        assert!(home.run(&[command, "--project", "nope"]).stderr.contains("there is no project `nope`"));
    }
}
