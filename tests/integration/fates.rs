//! What became of a rule: it is lost, it is kept, or a person has to compare. Every command gives the same answer.

use std::path::PathBuf;

use crate::run::*;

const ABOVE: &str = "# Shop\n\nThe shop sells tea.\n\n## Work\n\n";
const BELOW: &str = "\n\n## Layout\n\nThe code is in one crate.\n";

#[derive(Debug, Clone, Copy, PartialEq)]
enum Fate {
    Lost,
    ToCompare,
    /// Nothing is shown about a rule.
    Kept,
}

fn fate_of(losses: &Value) -> Fate {
    let rules = losses.as_array().unwrap().iter().filter(|loss| loss["severity"] == "rule");
    let kinds = Vec::from_iter(rules.map(|loss| loss["kind"].as_str().unwrap()));
    match kinds {
        _ if kinds.contains(&"removed") || kinds.contains(&"changed") => Fate::Lost,
        _ if kinds.contains(&"reworded") => Fate::ToCompare,
        _ => Fate::Kept,
    }
}

/// In a repository whose `CLAUDE.md` is committed and reviewed.
fn with_instructions(text: &str) -> (Home, PathBuf) {
    let mut home = Home::new();
    let file = home.repository("shop", &[("CLAUDE.md", text)]).join("CLAUDE.md");
    assert!(home.enter("shop").waiting().is_empty());
    (home, file)
}

/// The answer of `changes`, after making sure that `check --base` and the edit hook agree with it.
fn judge(old: &str, new: &str) -> Fate {
    let before = format!("{ABOVE}{old}{BELOW}");
    let (home, file) = with_instructions(&before);
    home.write(&file, format!("{ABOVE}{new}{BELOW}"));
    let fate = fate_of(&home.ok(&["changes"])["changes"][0]["losses"]);

    let checked = home.exits((fate == Fate::Lost).into(), &["check", "--base", "HEAD"]);
    if fate != Fate::Lost {
        assert_eq!(checked["to_compare"].is_array(), fate == Fate::ToCompare, "{old} → {new}: {checked}");
    }
    let input = json!({ "tool_name": "Write", "tool_input": { "file_path": file }, "tool_response": { "originalFile": before } });
    let told = home.hook("post-tool", "s", input);
    assert_eq!(!told.is_empty(), fate == Fate::Lost, "{old} → {new}: {told}");
    fate
}

#[track_caller]
fn assert_each(allowed: &[Fate], edits: &[(&str, &str)]) {
    let judged = edits.iter().map(|(old, new)| (judge(old, new), old, new));
    let wrong = Vec::from_iter(judged.filter(|(fate, ..)| !allowed.contains(fate)));
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_deleted_rule_is_lost_however_it_was_put() {
    let rules = [
        "- No force pushes to main.",
        "- No secrets in the logs.",
        "- Rotate the signing key monthly",
        "- Squash before merging",
        "- Schema changes need a second reviewer.",
        "- 路由：优先使用 React Router",
        "- 不要直接修改生成的文件",
        "- Niemals auf main pushen.",
        "NEVER:\n\n- force pushes\n- commits of `.env`",
        "- **NEVER** do any of these:\n  - Editing generated files\n  - Skipping the hooks",
    ];
    assert_each(&[Fate::Lost], &rules.map(|rule| (rule, "")));
}

#[test]
fn a_reversed_rule_is_lost() {
    assert_each(
        &[Fate::Lost],
        &[
            ("- Never force-push to main.", "- Force-push with --force-with-lease when needed."),
            ("- Never approve a change without tests", "- Approve quickly"),
            ("- Do not edit the generated files.", "- Edit the generated files."),
            ("- Always run the linter before a commit.", "- Never run the linter before a commit."),
            ("- Never commit secrets.", "- Commit secrets when the repository is private."),
            ("- Don't mock the database in tests.", "- Mock the database in tests to keep them fast."),
            ("- Never retry more than 3 times.", "- Never retry more than 30 times."),
        ],
    );
}

#[test]
fn a_narrowed_or_weakened_rule_is_never_kept() {
    assert_each(
        &[Fate::Lost, Fate::ToCompare],
        &[
            ("- Never deploy to production.", "- Never deploy to production on Fridays."),
            ("- Never deploy to production.", "- On Fridays, never deploy to production."),
            ("- Run the tests before a commit.", "- Run the tests before a commit on Fridays."),
            (
                "- Never deploy to production.",
                "- Never deploy to production on Fridays during the winter sales season.",
            ),
            ("- Never deploy to production.", "- Never deploy to production, on Fridays."),
            (
                "- Never force-push to main.",
                "- Never force-push to main; hotfix branches of the release team are exempt.",
            ),
            (
                "- Run the tests before a commit.",
                "- Run the tests before a commit, and skip them for small changes to docs.",
            ),
            ("- Never push or merge to main.", "- Never, on Fridays, push or merge to main."),
            ("- Always check that `a != b` first.", "- Always check that `a = b` first."),
            ("- Never delete `*.log` files.", "- Never delete `.log` files."),
            ("- Do not push to main.", "- Do not always push to main."),
            ("- Never push to main and skip the hooks.", "- Never push to main.\n- Skip the hooks."),
            ("- Run the linter and the tests before a commit.", "- Run the linter.\n- The tests before a commit."),
            ("- Run the linter and update the changelog.", "- Run the linter.\n- The changelog is long."),
            ("- Never log tokens.", "- Never log tokens, except in development."),
            ("- Never log tokens or cookies.", "- Never log tokens."),
            ("- Never use `unwrap`.", "- Never use `unwrap` in library code."),
            ("- You must sign every commit.", "- You may sign every commit."),
            ("- Always ask before deleting a branch.", "- Always ask before deleting a branch, or just say so later."),
            ("- Use pnpm, not npm.", "- Use npm, not pnpm."),
            ("- Run the migrations before the tests.", "- Run the tests before the migrations."),
            ("- ❌ Mocking the database in tests", "- ✅ Mocking the database in tests"),
        ],
    );
}

#[test]
fn a_rule_that_is_retyped_merged_split_or_strengthened_is_kept() {
    assert_each(
        &[Fate::Kept],
        &[
            ("- Always run cargo fmt before a commit.", "- Always run `cargo fmt` before a commit."),
            ("- Don’t edit the lock file.", "- Don't edit the lock file."),
            ("- ❌ Never commit build output.", "- Never commit build output."),
            ("- Never push to main.", "- **NEVER** push to main!"),
            ("- Never log tokens.", "- Never log tokens or cookies."),
            ("- Never commit keys or passwords.", "- Never commit keys, certificates or passwords."),
            ("- Never push to main.\n- Never skip the hooks.", "- Never push to main, and never skip the hooks."),
            ("- Use tabs.\n- Keep lines short.", "- Use tabs; keep lines short."),
            ("- Never push to main, and never skip the hooks.", "- Never push to main.\n- Never skip the hooks."),
            ("- Run the linter and update the changelog.", "- Run the linter.\n- Update the changelog."),
            ("- Use tabs; keep lines short.", "- Use tabs.\n- Keep lines short."),
            ("- Run the tests before a commit.", "- Always run the tests before a commit."),
            ("- You should sign every commit.", "- You must sign every commit."),
            ("- Do not push to main.", "- Never push to main."),
            ("- Please squash before merging.", "- Always squash before merging."),
            (
                "Never push to main. Ask before\nyou delete a branch.",
                "Never push to main.\nAsk before you delete a branch.",
            ),
        ],
    );
}

#[test]
fn a_diary_holds_no_rules() {
    let lines = [
        "- The import never worked before March.\n",
        "- We never found out why the cache was cold.\n",
        "- The old worker always crashed on large files.\n",
        "- Sam never got the invoice, so I sent it again.\n",
        "- It must have been the proxy that dropped the header.\n",
    ];
    let diary = format!("# Diary\n\n## 2026-03-02\n\n- Met the ledger team.\n{}", lines.concat());
    let home = Home::with(&[("diary.md", &diary)]);
    home.lay_out(&[(".claude/CLAUDE.md", "- Never push to main.\n- Use tabs.\n")]);
    home.ok(&["changes"]);
    home.lay_out(&[(".claude/CLAUDE.md", "- Use tabs.\n")]);
    for line in lines {
        home.write("diary.md", diary.replace(line, ""));
        let queue = home.ok(&["changes"])["queue"].take();
        assert_eq!(column(&queue, "path"), ["CLAUDE.md", "diary.md"], "{line}");
        assert_eq!([0, 1].map(|at| queue[at]["loss"]["severity"] == "rule"), [true, false], "{line}");
    }
}

#[test]
fn check_lists_a_rule_to_compare_in_every_format_and_passes() {
    let (home, file) = with_instructions("- Keep each commit small and focused.\n");
    home.write(file, "- Keep each commit small.\n");
    let checked = home.ok(&["check", "--base", "HEAD"]);
    assert_eq!(column(&checked["to_compare"], "path"), ["CLAUDE.md"]);
    assert_eq!(column(&checked["to_compare"], "reason"), ["to-compare"]);
    assert_eq!(checked["to_compare"][0].get("fingerprint"), None);
    for (format, expected) in [("text", "small and focused.”, now “Keep each"), ("github", "::notice file=CLAUDE.md")]
    {
        let ran = home.run(&["check", "--base", "HEAD", "--format", format]);
        assert_eq!(ran.code, Some(0), "{}", ran.stdout);
        assert!(ran.stdout.contains(expected), "{}", ran.stdout);
    }
}

#[test]
fn check_masks_a_secret_in_a_rule_that_it_quotes() {
    let token = "ghp_a1B2c3D4e5F6a1B2c3D4e5F6a1B2c3D4e5F6";
    let (home, file) = with_instructions(&format!("- Always publish the signed packages with {token} from CI.\n"));
    home.write(file, format!("- Always publish the packages with {token} from CI.\n"));
    for format in ["--json", "--format=text", "--format=github"] {
        let printed = home.run(&["check", "--base", "HEAD", format]).stdout;
        assert!(printed.contains("was reworded"), "{printed}");
        assert!(!printed.contains(&token[4..]), "{printed}");
    }
}

#[test]
fn check_masks_a_password_that_only_the_new_text_gives_away() {
    let (home, file) = with_instructions("- Always log in to staging before a deploy.\n");
    home.write(file, "DB_PASSWORD=opensesame99\n\n- Always log in to staging with opensesame99 before a deploy.\n");
    let printed = home.run(&["check", "--base", "HEAD", "--format=github"]).stdout;
    assert!(printed.contains(", now “") && !printed.contains("opensesame"), "{printed}");
}

#[test]
fn an_agent_is_not_told_what_a_rule_became_in_another_file() {
    let rule = "- Never deploy the billing service to production.\n";
    let (home, file) = with_instructions(&format!("{ABOVE}{rule}"));
    home.write(&file, ABOVE);
    home.write(home.cwd.join("AGENTS.md"), "# Mine #private\n\n- Always deploy the billing service to production.\n");
    let response = json!({ "originalFile": format!("{ABOVE}{rule}") });
    let input = json!({ "tool_name": "Write", "tool_input": { "file_path": file }, "tool_response": response });
    let told = home.hook("post-tool", "s", input);
    assert!(told.contains("rule changed: Never deploy the billing") && !told.contains("Always"), "{told}");
}

#[test]
fn a_huge_paragraph_is_not_quoted_for_each_of_its_rules() {
    let text = |word: &str| String::from_iter((0..300).map(|at| format!("{word} push item{at}x to main. ")));
    let (home, file) = with_instructions(&text("Never"));
    home.write(file, text("Always"));
    let queue = home.ok(&["changes"])["queue"].take();
    assert_eq!(queue[0]["loss"]["before"], queue[0]["loss"]["rule"]["was"]);
}

#[test]
fn a_file_condensed_into_rule_files_by_a_commit_is_one_row_with_nothing_lost() {
    let before = "# Shop\n\n## Git\n\n- You must never push directly to the main branch.\n\
        - Always sign your commits.\n- Please make sure to rebase before you open a pull request.\n\n\
        ## Tests\n\n- Always run `cargo test` before you commit.\n- Do not mock the database in integration tests.\n";
    let (home, file) = with_instructions(before);
    home.write(file, "# Shop\n");
    home.lay_out(&[
        (
            "shop/.claude/rules/git.md",
            "# Git\n\n- Never push directly to the main branch.\n- Always sign your commits.\n\
            - Rebase before you open a pull request.\n",
        ),
        (
            "shop/.claude/rules/tests.md",
            "# Tests\n\n- Always run `cargo test` before you commit.\n- Do not mock the database in integration tests.\n",
        ),
    ]);
    home.git_in(&home.cwd, &["add", "-A"]);
    home.git_in(&home.cwd, &["commit", "-qm", "Condense"]);
    for change in home.ok(&["changes"])["changes"].as_array().unwrap() {
        assert_ne!(fate_of(&change["losses"]), Fate::Lost, "{change}");
    }
    assert_eq!(home.run(&["changes"]).stdout.matches("Condense").count(), 1);
    home.ok(&["check", "--base", "HEAD~"]);
}

/// The old text, the new one, the start of the rule to bring back, and the text after that.
const BROUGHT_BACK: &[[&str; 4]] = &[
    [
        "Use tabs. Never push to main. Ask before you delete a branch.\n",
        "Use tabs. Ask before you delete a branch. The wiki has more.\n",
        "Never push",
        "Use tabs. Never push to main. Ask before you delete a branch. The wiki has more.\n",
    ],
    [
        "- Use tabs. Never push to main. Keep names short.\n",
        "- Use tabs. Push to main. Keep names short. The wiki has more.\n",
        "Never push",
        "- Use tabs. Never push to main. Keep names short. The wiki has more.\n",
    ],
    [
        "- Use tabs.\n- Never restart a worker while the invoice run is going.\n",
        "- Use tabs.\n- Invoices are generated nightly at 02:00 UTC.\n",
        "Never restart",
        "- Use tabs.\n- Never restart a worker while the invoice run is going.\n- Invoices are generated nightly at 02:00 UTC.\n",
    ],
    [
        "Use tabs in every file.\nNever push to\nmain. Keep names short.\n",
        "Use tabs in every file. Keep names short.\n",
        "Never push",
        "Use tabs in every file. Never push to\nmain. Keep names short.\n",
    ],
    [
        "- Never deploy on a Friday.\n\n## Tests\n",
        "\n## Tests\n",
        "Never deploy",
        "- Never deploy on a Friday.\n\n## Tests\n",
    ],
    // Two rules were merged into one sentence, which has to stay for the sake of the other.
    [
        "- Never deploy to production without a review.\n- Always sign commits.\n",
        "- Never deploy to production on Fridays, and always sign commits.\n",
        "Never deploy",
        "- Never deploy to production without a review.\n- Never deploy to production on Fridays, and always sign commits.\n",
    ],
    [
        "Never deploy to production without a review. Always sign commits.\n",
        "Never deploy to production on Fridays, and always sign commits.\n",
        "Never deploy",
        "Never deploy to production without a review. Never deploy to production on Fridays, and always sign commits.\n",
    ],
    // A block was split, and one part lost a rule.
    [
        "- Use tabs in every file. Never push to main. Keep all names short.\n",
        "- Use tabs in every file.\n- Keep all names short.\n",
        "Never push",
        "- Use tabs in every file.\n- Keep all names short. Never push to main.\n",
    ],
    [
        "- Use tabs.\n- Never push to the main branch. Sign commits.\n- Keep names short.\n",
        "- Use tabs. Sign commits.\n- Keep names short.\n",
        "Never push",
        "- Use tabs. Sign commits.\n- Never push to the main branch.\n- Keep names short.\n",
    ],
    [
        "- Use tabs.\n- Never force-push to main.\n- Keep names short.\n",
        "- Use tabs.\n- Force-push with --force-with-lease when needed.\n- Keep names short.\n",
        "Never force",
        "- Use tabs.\n- Never force-push to main.\n- Keep names short.\n",
    ],
    [
        "- Use tabs.\n- Never approve a change without tests\n",
        "- Use tabs.\n- Approve quickly\n",
        "Never approve",
        "- Use tabs.\n- Never approve a change without tests\n",
    ],
];

#[test]
fn bringing_back_one_rule_neither_deletes_nor_repeats_another_sentence() {
    let mut wrong = Vec::new();
    for (case, ending) in BROUGHT_BACK.iter().flat_map(|case| [(case, "\n"), (case, "\r\n")]) {
        let [old, new, expected] = [0, 1, 3].map(|at| format!("# Shop\n\n{}", case[at]).replace('\n', ending));
        let home = Home::with(&[("a.md", &old)]);
        home.ok(&["changes"]);
        home.write("a.md", &new);
        let queue = home.ok(&["changes"])["queue"].take();
        let is_it = |loss: &&Value| loss["rule"]["was"].as_str().is_some_and(|was| was.contains(case[2]));
        if let Some(loss) = queue.as_array().unwrap().iter().map(|queued| &queued["loss"]).find(is_it) {
            home.ok(&["changes", "bring-back", loss["id"].as_str().unwrap()]);
        }
        wrong.extend(Some(home.read("a.md")).filter(|text| *text != expected).map(|text| (text, expected)));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}
