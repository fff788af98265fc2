//! `wash slim` and `extract`: less is loaded, and nothing is lost.

use std::path::{Path, PathBuf};

use crate::run::*;

pub const RULE: &str = "Never retry a charge twice.";
pub const WEB_RULE: &str = "Always wrap a form in `web/forms/guard.ts`.";

fn tour(subject: &str, lines: usize) -> String {
    (0..lines)
        .map(|line| format!("- The {subject} stage number {line} hands its parcel to the following one.\n"))
        .collect()
}

pub fn instructions() -> String {
    format!(
        "# Shop\n\nA shop that sells tea.\n\n## Commands\n\n```sh\nnpm test\nnpm run lint\n```\n\n\
         ## Architecture\n\n{}- {RULE}\n- The [schema](db/schema.sql) and [commands](#commands) say more.\n\n\
         ## Web client\n\n- {WEB_RULE}\n{}- Pages are in `web/pages/`, and share `web/app.ts`.\n\n\
         ## Conventions\n\n{}",
        tour("order", 14),
        tour("page", 6),
        tour("review", 10)
    )
}

pub fn shop(files: &[(&str, &str)]) -> (Home, PathBuf) {
    let mut home = Home::new();
    let code = [("web/app.ts", "x"), ("web/forms/guard.ts", ""), ("web/pages/a.ts", ""), ("db/schema.sql", "")];
    let top = home.repository("shop", &[&code, files].concat());
    home.enter("shop");
    (home, top)
}

fn loaded(home: &Home, agent: &str) -> String {
    home.run(&["context", "--agent", agent, "--text"]).stdout
}

fn markdown(dir: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let files = tree(dir).into_iter().filter(|(path, _)| path.extension().is_some_and(|ending| ending == "md"));
    files.map(|(path, (_, bytes))| (path, bytes)).collect()
}

/// Applies it with no approval.
fn apply(home: &Home, report: &Value, flags: &[&str]) {
    home.ok(&[&["inbox", "accept", report["proposal"].as_str().unwrap()], flags].concat());
}

#[test]
fn rules_and_commands_stay_the_rest_moves_word_for_word_and_a_second_run_finds_nothing() {
    for text in [instructions(), format!("\u{feff}{}", instructions().replace('\n', "\r\n"))] {
        let (home, top) = shop(&[("CLAUDE.md", &text)]);
        home.ok(&["changes"]);
        let (before, report) = (markdown(&top), home.ok(&["wash", "slim"]));
        assert_eq!(column(&report["moves"], "kind"), ["scope", "reference"]);
        assert_eq!(markdown(&top), before);
        apply(&home, &report, &[]);

        assert_eq!(home.ok(&["context"])["tokens"], report["loaded_after"]);
        assert!(report["loaded_after"].as_u64() < report["loaded_before"].as_u64().map(|tokens| tokens * 2 / 3));
        let now = loaded(&home, "claude");
        assert!(
            [RULE, "npm test", "review stage number 9", "(docs/agents/architecture.md)"]
                .iter()
                .all(|part| now.contains(part)),
            "{now}"
        );
        assert!(!now.contains("order stage"));
        assert!(!now.contains(WEB_RULE));
        let rule = home.read(top.join(".claude/rules/web-client.md")).replace('\r', "");
        assert!(rule.starts_with("---\npaths:\n  - \"web/**\"\n---\n"));
        assert!(rule.contains(WEB_RULE));
        let reference = home.read(top.join("docs/agents/architecture.md"));
        assert!(reference.contains("[schema](../../db/schema.sql) and [commands](../../CLAUDE.md#commands)"));
        for line in instructions().lines().filter(|line| line.starts_with("- ") && !line.contains("](")) {
            let holders = markdown(&top).into_iter().filter(|(_, bytes)| String::from_utf8_lossy(bytes).contains(line));
            assert_eq!(holders.count(), 1, "{line}");
        }
        assert!(home.ok(&["wash", "slim"])["proposal"].is_null());
        assert!(home.waiting().is_empty());
        assert!(home.ok(&["check"])["checks"].is_array());
        home.ok(&["undo"]);
        assert_eq!(markdown(&top), before);
    }
}

#[test]
fn a_move_is_skipped_whole_by_its_id_or_by_any_of_its_hunks() {
    for by_hunk in [false, true] {
        let (home, top) = shop(&[("CLAUDE.md", &instructions())]);
        let report = home.ok(&["wash", "slim"]);
        let shown = home.ok(&["inbox", "show", report["proposal"].as_str().unwrap()]);
        let new_rule =
            shown["changes"].as_array().unwrap().iter().find(|change| change["path"] == ".claude/rules/web-client.md");
        let id = if by_hunk { &new_rule.unwrap()["hunks"][0]["id"] } else { &shown["moves"][0]["id"] };
        apply(&home, &report, &["--skip", id.as_str().unwrap()]);
        assert!(loaded(&home, "claude").contains(WEB_RULE));
        assert!(!top.join(".claude").exists());
        assert!(top.join("docs/agents/architecture.md").exists());
        assert!(home.ok(&["wash", "slim"])["proposal"].is_null());
    }
}

#[test]
fn a_target_stops_at_the_budget() {
    let (home, _) = shop(&[("CLAUDE.md", &instructions())]);
    let all = home.ok(&["wash", "slim"])["loaded_before"].as_u64().unwrap();
    let some = home.ok(&["wash", "slim", "--target", &(all - 50).to_string()]);
    assert_eq!(column(&some["moves"], "kind"), ["reference"]);
    assert_eq!(home.ok(&["inbox"])["proposals"].as_array().unwrap().len(), 1);
    assert!(home.ok(&["wash", "slim", "--target", &all.to_string()])["proposal"].is_null());
}

#[test]
fn a_file_for_several_agents_gets_nested_files_that_each_of_them_finds() {
    let (home, top) = shop(&[("AGENTS.md", &instructions()), ("CLAUDE.md", "-> AGENTS.md")]);
    apply(&home, &home.ok(&["wash", "slim"]), &[]);
    assert!(loaded(&home, "codex").contains("Before you work in `web/`, read [AGENTS.md](web/AGENTS.md)."));
    for agent in ["codex", "claude"] {
        assert!(home.run(&["context", "web", "--agent", agent, "--text"]).stdout.contains(WEB_RULE), "{agent}");
    }
    assert!(top.join("CLAUDE.md").is_symlink());
}

#[test]
fn private_text_goes_nowhere_that_git_sees_and_shared_text_nowhere_that_it_ignores() {
    let (home, top) = shop(&[(".gitignore", "CLAUDE.local.md\n")]);
    home.write(top.join("CLAUDE.local.md"), instructions());
    assert!(home.ok(&["wash", "slim"])["refused"][0]["reason"].as_str().unwrap().contains("as private"));
    home.exits(4, &["extract", "CLAUDE.local.md", "Architecture", "--to", "docs/a.md"]);
    home.write(home.memory_of("shop").join("MEMORY.md"), "");
    apply(&home, &home.ok(&["wash", "slim"]), &[]);
    assert!(!loaded(&home, "claude").contains("order stage"));
    assert!(holds(&home.memory_of("shop"), "order stage"));
    assert_eq!(home.git_in(&top, &["status", "--porcelain"]), "");

    let (home, top) = shop(&[(".gitignore", ".claude/\n"), ("CLAUDE.md", &instructions())]);
    apply(&home, &home.ok(&["wash", "slim"]), &[]);
    assert!(!top.join(".claude").exists());
    assert!(home.read(top.join("web/CLAUDE.md")).contains(WEB_RULE));
}

#[test]
fn what_the_repository_says_is_deleted_only_when_a_person_ticks_it() {
    let about = "The shop sells loose tea by weight, and ships it in paper bags.";
    let text = format!("# Shop\n\n{about}\n\n{RULE}\n\n```\nweb/\n├── app.ts\n├── forms/\n└── pages/\n```\n");
    let (home, top) = shop(&[("CLAUDE.md", &text), ("README.md", about)]);
    let report = home.ok(&["wash", "slim"]);
    assert_eq!(json!([report["moves"][0]["skipped"], report["moves"][1]["skipped"]]), json!([true, true]));
    assert_eq!(report["loaded_after"], report["loaded_before"]);
    let (id, tree) = (report["proposal"].as_str().unwrap(), report["moves"][1]["id"].as_str().unwrap());
    home.as_agent(4, &["inbox", "accept", id, "--take", tree]);
    apply(&home, &report, &["--take", tree]);
    assert_eq!(home.read(top.join("CLAUDE.md")), format!("# Shop\n\n{about}\n\n{RULE}\n"));
    assert!(home.ok(&["wash", "slim"])["proposal"].is_null());
}

#[test]
fn an_import_that_lies_among_code_loads_only_there() {
    let (home, _) = shop(&[("CLAUDE.md", "Be brief.\n\n- The client: @web/NOTES.md\n"), ("web/NOTES.md", WEB_RULE)]);
    apply(&home, &home.ok(&["wash", "slim"]), &[]);
    assert_eq!(loaded(&home, "claude"), "Be brief.\n\n- The client: `web/NOTES.md`\n");
    assert!(home.run(&["context", "web", "--text"]).stdout.contains(WEB_RULE));
}

#[test]
fn an_imported_index_points_to_the_folder_that_its_text_went_to() {
    let done: String =
        (1..9).map(|day| format!("- 2020-01-0{day}: shipped the coupon screen number {day}\n")).collect();
    let index = format!("# Index\n\n## Start\n\nTea.\n\n## Orders\n\n{}\n## Screens\n\n{done}", tour("order", 14));
    let (home, top) = shop(&[("CLAUDE.md", "@INDEX.md\n"), ("INDEX.md", &index)]);
    apply(&home, &home.ok(&["wash", "slim"]), &[]);
    let now = home.read(top.join("INDEX.md"));
    for link in ["(docs/agents/orders.md)", "(docs/agents/finished-work.md)"] {
        assert!(now.contains(link), "{link} is missing from {now}");
    }
}

#[test]
fn an_index_keeps_its_top_and_current_work_and_sheds_the_finished_and_the_long() {
    let (home, _) = shop(&[]);
    let detail = "the pool has twelve workers behind one queue, each with a heartbeat that the monitor collects every five seconds of the day";
    let done: String =
        (1..9).map(|day| format!("- 2020-01-0{day}: shipped the coupon screen number {day}\n")).collect();
    let index = format!(
        "# Memory\n\n## Start here\n{}\n## Notes\n- [Pool](pool.md) — How the workers share their load; {detail}\n{done}\n## In progress\n{}",
        tour("top", 12),
        tour("current", 12)
    );
    let memory = home.memory_of("shop");
    home.write(memory.join("MEMORY.md"), index);
    home.write(memory.join("pool.md"), "Workers.");
    let report = home.ok(&["wash", "slim"]);
    apply(&home, &report, &["--take", report["moves"][1]["id"].as_str().unwrap()]);
    let now = loaded(&home, "claude");
    assert!(now.contains(&tour("top", 12)), "{now}");
    assert!(now.contains(&tour("current", 12)), "{now}");
    assert!(!now.contains("coupon"), "{now}");
    assert!(now.contains("- [Pool](pool.md) — How the workers share their load\n"));
    assert_eq!(home.read(memory.join("pool.md")), format!("Workers.\n\nHow the workers share their load; {detail}\n"));
    assert!(home.read(memory.join("finished-work.md")).contains(&done));
    assert!(home.ok(&["wash", "slim"])["proposal"].is_null());
}

#[test]
fn the_plan_adds_only_the_pointers_that_fit_and_keeps_one_to_a_file_of_the_checkout() {
    let (home, _) = shop(&[("GUIDE.md", "A guide.")]);
    let memory = home.memory_of("shop");
    let pointers: String = (0..140).map(|note| format!("- [n{note}](n{note}.md)\n")).collect();
    let index = format!("## Read first\n{}\n## Notes\n- [Guide](GUIDE.md)\n{pointers}", tour("first", 40));
    home.write(memory.join("MEMORY.md"), &index);
    (0..170).for_each(|note| _ = home.write(memory.join(format!("n{note}.md")), format!("Fact {note}.")));
    apply(&home, &home.ok(&["wash", "plan"]), &[]);
    let now = home.read(memory.join("MEMORY.md"));
    assert!(now.starts_with(&index), "{now}");
    assert_eq!(now.lines().count(), 200, "{now}");
    assert!(home.ok(&["wash", "plan"])["proposal"].is_null());
}

#[test]
fn extract_moves_a_whole_section_to_a_note_or_a_rule() {
    let (home, top) = shop(&[("CLAUDE.md", &instructions()), ("docs/design.md", "# Design")]);
    let report = home.ok(&["extract", "CLAUDE.md", "architec", "--to", "docs/design.md"]);
    assert!(report["loaded_after"].as_u64() < report["loaded_before"].as_u64());
    // The section holds a rule, which would no longer be loaded.
    assert_eq!(column(&report["effects"], "text"), [RULE]);
    home.exits(4, &["inbox", "accept", report["proposal"].as_str().unwrap()]);
    apply(&home, &report, &["--approve", &column(&report["effects"], "id")[0]]);
    assert!(
        home.read(top.join("docs/design.md"))
            .starts_with(&format!("# Design\n\n## Architecture\n\n{}- {RULE}", tour("order", 14)))
    );
    apply(&home, &home.ok(&["extract", "CLAUDE.md", "Conventions", "--paths", "**/*.sql"]), &[]);
    assert!(home.read(top.join(".claude/rules/conventions.md")).contains("\"**/*.sql\""));
    assert!(!loaded(&home, "claude").contains("review stage"));
    for bad in [&["Nothing"][..], &["Commands", "--paths", "../x"], &["Commands", "--to", "CLAUDE.md"]] {
        home.exits(3, &[&["extract", "CLAUDE.md"], bad].concat());
    }
    home.exits(4, &["extract", "CLAUDE.md", "Commands", "--to", "../out.md"]);
}

/// A file in which these sections follow an opening.
fn with_sections(sections: &str) -> (Home, PathBuf) {
    shop(&[("CLAUDE.md", &format!("# Shop\n\nA shop that sells tea.\n\nIt has one warehouse.\n\n{sections}"))])
}

#[test]
fn what_may_be_a_rule_stays_loaded_and_no_list_is_torn() {
    let long = tour("order", 14).replace("- ", "").replace('\n', " ");
    let cases = "- The first case is a card.\n- The second case is a voucher.\n- Never take cash.\n";
    for staying in [
        "## Data\n\nThe production database is read-only for agents.\n".to_owned(),
        "## Prices\n\nPrice changes require a second reviewer.\n".to_owned(),
        format!("## 安全\n\n{}", "- 本番の DB に直接書き込まない\n".repeat(20)),
        format!(
            "## Anti-patterns to avoid\n\nThese went wrong:\n\n```js\n{}```\n",
            "// Bad: a retry\nretry(charge);\n".repeat(20)
        ),
        format!(
            "## Areas\n\n| Area | File |\n|---|---|\n{}",
            "| The web client and its pages | `web/AGENTS.md` |\n".repeat(20)
        ),
        format!("## Flow\n\n{long}This is required.\n"),
        format!("## Payment\n\n{cases}- The last case is this. {long}\n"),
        format!(
            "## Three cases\n\n### Card\n\n{}\n### Voucher\n\n{}\n### Cash\n\n{RULE}\n",
            tour("card", 9),
            tour("gift", 9)
        ),
    ] {
        let (home, top) = with_sections(&format!("## Architecture\n\n{}\n{staying}", tour("page", 14)));
        apply(&home, &home.ok(&["wash", "slim"]), &[]);
        let now = home.read(top.join("CLAUDE.md"));
        assert!(now.ends_with(&staying) && !now.contains("page stage"), "{now}");
    }
}

#[test]
fn a_doubtful_move_is_for_a_person_who_can_keep_just_its_doubtful_sentences() {
    let doubt = "All prices are in cents.";
    for (flag, is_kept) in [("--keep-doubts", true), ("--take", false)] {
        let (home, top) = with_sections(&format!("## Data\n\n{}- {doubt}\n", tour("order", 14)));
        let report = home.ok(&["wash", "slim"]);
        let (one, id) = (&report["moves"][0], report["moves"][0]["id"].as_str().unwrap());
        assert_eq!(one["skipped"], true);
        assert_eq!(column(&one["doubts"], "text"), [doubt]);
        assert!(report["loaded_after_all"].as_u64() < report["loaded_after"].as_u64());
        home.as_agent(4, &["inbox", "accept", report["proposal"].as_str().unwrap(), "--take", id]);
        apply(&home, &report, &[flag, id]);
        let now = loaded(&home, "claude");
        assert!(now.contains(doubt) == is_kept && !now.contains("order stage"), "{now}");
        assert!(home.read(top.join("docs/agents/data.md")).contains(doubt));
    }
}

#[test]
fn small_sections_share_a_file_whose_pointer_names_their_paths_and_a_crumb_stays() {
    let (layout, flow, crumb) = (tour("page", 6), tour("order", 6), tour("tea", 4));
    let (home, top) = with_sections(&format!(
        "## Layout\n\n{layout}- The pages are in `web/pages/`.\n\n## Teas\n\n{crumb}\n## Data flow\n\n{flow}- The tables are in `db/schema.sql`.\n"
    ));
    home.write(top.join("docs/agents/architecture.md"), "Taken.");
    apply(&home, &home.ok(&["wash", "slim"]), &[]);
    let now = home.read(top.join("CLAUDE.md"));
    assert!(now.contains("Before you add or move code in `web/` or `db/`, read [architecture-reference.md]"), "{now}");
    assert!(now.contains(&crumb), "{now}");
    let moved = home.read(top.join("docs/agents/architecture-reference.md"));
    assert!(moved.contains(&layout) && moved.contains(&flow), "{moved}");
}

#[test]
fn a_long_how_to_becomes_a_skill() {
    let steps: String = (1..20)
        .map(|step| format!("{step}. Add the tea to the shelf number {step}, and then open its page.\n"))
        .collect();
    let (home, top) = with_sections(&format!("## Adding a tea\n\n{steps}"));
    let report = home.ok(&["wash", "slim"]);
    apply(&home, &report, &["--take", report["moves"][0]["id"].as_str().unwrap()]);
    let skill = home.read(top.join(".claude/skills/adding-a-tea/SKILL.md"));
    assert!(skill.contains("adding-a-tea") && skill.contains("\ndescription: \"Adding a tea. Use before"), "{skill}");
    assert!(skill.contains(&steps) && !loaded(&home, "claude").contains("shelf"));
}

#[test]
fn a_rule_behind_a_tick_or_a_date_is_not_finished_work() {
    let (home, _) = shop(&[]);
    let rules = "- ✅ Use pnpm for every install\n- 2020-04-11: ask before running any migration\n";
    let done: String =
        (1..9).map(|day| format!("- 2020-01-0{day}: shipped the coupon screen number {day}\n")).collect();
    home.write(home.memory_of("shop").join("MEMORY.md"), format!("## Start\n\nTea.\n\n## Log\n\n{rules}{done}"));
    apply(&home, &home.ok(&["wash", "slim"]), &[]);
    let now = loaded(&home, "claude");
    assert!(now.contains(rules) && !now.contains("coupon"), "{now}");
}

#[test]
fn a_slim_says_how_far_over_a_limit_the_file_stays() {
    let text = |rules: usize| format!("{}\n## Rules\n\n{}", instructions(), format!("- {RULE}\n").repeat(rules));
    for (rules, is_over) in [(1_030, false), (1_300, true)] {
        let (home, _) = shop(&[("AGENTS.md", &text(rules))]);
        let report = home.ok(&["wash", "slim"]);
        let codex = report["loads"].as_array().unwrap().iter().find(|load| load["agent"] == "codex").unwrap();
        assert_eq!(codex["cut_after"] != 0, is_over, "{report}");
    }
}
