//! Memory against the code: what doctor and `check` find by asking a repository's history.

use std::fs;

use crate::{doctor::check, run::*};

const CITED: [&str; 5] = ["cited-paths", "cited-symbols", "cited-commands", "cited-versions", "rule-paths"];

/// A shop whose second commit moves a folder, and takes out a file, a function and a script.
pub fn shop(instructions: &str) -> Home {
    let mut home = Home::new();
    let manifest = |scripts: &str, react: &str| {
        format!(r#"{{"scripts": {{"test": "vitest"{scripts}}}, "dependencies": {{"react": "^{react}.0.0"}}}}"#)
    };
    let top = home.repository(
        "shop",
        &[
            ("CLAUDE.md", instructions),
            ("package.json", &manifest(r#", "pack": "zip -r out""#, "18")),
            ("Makefile", "lint:\n\teslint .\n"),
            ("src/logger.ts", "export const write = console.log;\n"),
            ("src/gone.js", "console.log('one-off');\n"),
            ("src/a.rs", "function oldHelper() {}\nfunction keptHelper() {}\nfunction loadCart(id) {\n}\n"),
            ("src/pay/card.ts", "export const card = 'visa';\n"),
            ("src/pay/bank.ts", "export const bank = 'iban';\n"),
        ],
    );
    home.git_in(&top, &["rm", "-q", "src/logger.ts", "src/gone.js"]);
    home.git_in(&top, &["mv", "src/pay", "src/billing"]);
    home.write(top.join("src/a.rs"), "function keptHelper() {}\nfunction loadBasketCart(id) {\n}\n");
    home.write(top.join("package.json"), manifest("", "19"));
    home.git_in(&top, &["commit", "-qam", "Tidy up"]);
    home.enter("shop");
    home
}

/// The messages, without the commit and date.
fn stale(report: &Value) -> Vec<String> {
    let messages = CITED.iter().flat_map(|name| column(&check(report, name)["findings"], "message"));
    messages.map(|message| message.split(" (").next().unwrap().to_owned()).collect()
}

fn commit(home: &Home, message: &str) {
    home.git_in(&home.cwd, &["add", "-A"]);
    home.git_in(&home.cwd, &["commit", "-q", "--allow-empty", "-m", message]);
}

#[test]
fn a_number_after_a_packages_name_is_not_always_its_version() {
    let mut home = Home::new();
    let manifest = r#"{"dependencies": {"react": "18.0.0", "redis": "4.0.0", "slack": "9.0.0"}}"#;
    let text = "Sam called on Slack (10 minutes).\n\nWe run Redis 8.\n\nWe are on React 16.\n";
    home.repository("shop", &[("CLAUDE.md", text), ("package.json", manifest)]);
    home.enter("shop");
    assert_eq!(stale(&home.ok(&["doctor"])), ["it says react 16, but package.json has 18.0.0"]);
    assert_eq!(stale(&home.ok(&["doctor", "--all"])).len(), 2);
}

#[test]
fn a_journal_entry_and_a_note_on_another_project_are_minor() {
    let home = shop("Be brief.\n");
    home.repository("warehouse", &[("CLAUDE.md", "Be kind.\n")]);
    home.write(home.memory_of("warehouse").join("MEMORY.md"), "Nothing yet.\n");
    let memory = home.memory_of("shop");
    home.write(memory.join("2026-01-05-launch.md"), "The import is in `src/gone.js`.\n");
    home.write(memory.join("stock.md"), "Stock belongs to warehouse. Count it with `npm run count`.\n");
    home.write(memory.join("mail.md"), "Send the letter with `npm run mail`.\n");
    assert_eq!(stale(&home.ok(&["doctor"])), ["`npm run mail`: package.json has no such script"]);
    assert_eq!(stale(&home.ok(&["doctor", "--all"])).len(), 3);
}

#[test]
fn each_kind_of_citation_is_found_with_its_commit() {
    let home = shop(
        "Run `npm run pack`, then `make ship`.\n\nLog through `logger.ts`.\n\nCall `oldHelper()` and `loadCart`.\n\n\
         ```sh\nnode src/gone.js\n```\n\nWe are on React 18.\n",
    );
    home.write(home.cwd.join(".claude/rules/db.md"), "---\npaths: [\"db/**\"]\n---\nName every index.\n");
    let report = home.ok(&["doctor"]);
    assert_eq!(
        stale(&report),
        [
            "`logger.ts` and `src/gone.js` were removed",
            "`oldHelper` was removed from src/a.rs",
            "`loadCart` is now `loadBasketCart`",
            "`npm run pack`: the script was removed from package.json",
            "`make ship`: Makefile has no such target",
            "it says react 18, but package.json has 19.0.0",
            "the rule is never loaded: `db/**` matches no file",
        ]
    );
    let evidence = &check(&report, "cited-paths")["findings"][0]["evidence"];
    assert_eq!(evidence["commit"], home.git_in(&home.cwd, &["rev-parse", "HEAD"]).trim());
    assert_eq!(evidence["subject"], "Tidy up");
}

#[test]
fn what_never_was_is_still_there_or_is_said_to_be_gone_is_no_finding() {
    let home = shop(
        "In the website repo, edit `docs/home.md`.\n\nRun `pytest tests/test_foo.py` and `npm test`.\n\n\
         Later, add `src/new.rs`.\n\nGo is at \"/c/Program Files/go/go.exe\".\n\nCall `keptHelper()` or `useState()`.\n\n\
         We removed `logger.ts`. Do not bring back `oldHelper()`.\n\n- 2026-01-05: wrote `src/gone.js`\n",
    );
    home.write(home.memory_of("shop").join("MEMORY.md"), "- [a.rs](src/a.rs#L3) has the helpers\n");
    let report = home.ok(&["doctor"]);
    assert_eq!(crate::doctor::findings(&report), [""; 0]);
    assert_eq!(stale(&home.ok(&["doctor", "--all"])), ["`src/gone.js` was removed"]);
}

#[test]
fn a_log_and_a_borrowed_file_are_minor() {
    for (text, is_minor) in [
        ("## Helpers\n\n```js\nconst cart = oldHelper();\n```", false),
        ("- Write modules as in, for example, `src/logger.ts`", true),
        ("# Work\n\n## March 2026\n\n- The import is in `src/gone.js`", true),
        ("# Notes of March 2026\n\n## Import\n\n- It is in `src/gone.js`", false),
        ("# Chat history\n\nThe store is `src/logger.ts`.", false),
        ("- Fixed timeouts live in `src/logger.ts`", false),
        ("## Conventions\n\nAll output goes through `logger.ts`.", false),
        ("If you do not have a token run `src/gone.js`.", false),
        ("## 删除用户\n\n入口在 `src/gone.js`", false),
        ("- ✅ Created `src/gone.js`", true),
        ("We are on React 19. The basket fails on React 18.", true),
    ] {
        let home = shop(text);
        let [listed, all] = [&["doctor"][..], &["doctor", "--all"]].map(|command| stale(&home.ok(command)).len());
        assert_eq!([listed, all], [usize::from(!is_minor), 1], "{text}");
    }
    let home = shop("Run `npm run X:append` for a task X.\n\nWrite React 17+ syntax.\n");
    home.write(home.cwd.join("examples/CLAUDE.md"), "Run `npm run dev`, and log through `src/logger.ts`.\n");
    commit(&home, "Add an example");
    assert_eq!((stale(&home.ok(&["doctor"])).len(), stale(&home.ok(&["doctor", "--all"])).len()), (0, 2));
}

#[test]
fn a_name_that_left_with_ignored_files_is_no_finding() {
    let mut home = Home::new();
    let code = "const retries = settings['max_retries'];\n";
    let text = "Set `max_retries`. We use `LibModule`.\n";
    let top =
        home.repository("shop", &[("CLAUDE.md", text), ("a.js", code), (".cache/lib.js", "class LibModule {}\n")]);
    home.git_in(&top, &["rm", "-q", "a.js", ".cache/lib.js"]);
    home.write(top.join(".gitignore"), ".cache/\n");
    home.enter("shop");
    commit(&home, "Tidy up");
    assert_eq!(stale(&home.ok(&["doctor", "--all"])), ["`max_retries` was removed from a.js"]);
}

#[test]
fn imports_written_from_the_top_are_one_finding_with_a_repair() {
    let home = shop("Be brief.\n");
    let imports = |start: &str| String::from_iter((0..6).map(|number| format!("@{start}docs/{number}.md\n")));
    for number in 0..6 {
        home.write(home.cwd.join(format!("docs/{number}.md")), "Be kind.\n");
    }
    let file = home.write(home.cwd.join(".claude/CLAUDE.md"), imports(""));
    let report = home.exits(1, &["doctor", "--fix"]);
    let messages = column(&check(&report, "imports")["findings"], "message");
    assert_eq!(messages.len(), 1, "{messages:?}");
    assert!(messages[0].starts_with("6 imports load nothing"), "{messages:?}");
    home.accept(report["proposal"].as_str().unwrap());
    assert_eq!(home.read(file), imports("../"));
    home.ok(&["doctor"]);
}

#[test]
fn an_imports_repair_takes_the_nearest_file_and_keeps_its_spaces() {
    let home = shop("See @docs/old.md\n");
    for file in ["docs/old.md", "docs/my file.md", "web/docs/my file.md"] {
        home.write(home.cwd.join(file), format!("This is {file}.\n"));
    }
    let nested = home.write(home.cwd.join("web/.claude/CLAUDE.md"), "See @docs/my\\ file.md\n");
    commit(&home, "Add docs");
    home.git_in(&home.cwd, &["mv", "docs/old.md", "docs/the new.md"]);
    commit(&home, "Rename one");
    home.accept(home.exits(1, &["doctor", "--fix", "imports"])["proposal"].as_str().unwrap());
    assert_eq!(home.read(nested), "See @../docs/my\\ file.md\n");
    assert_eq!(home.read(home.cwd.join("CLAUDE.md")), "See @docs/the\\ new.md\n");
    home.ok(&["doctor"]);
}

#[test]
fn an_import_of_a_moved_file_fails_once_with_its_commit_and_its_repair() {
    let home = shop("Be brief.\n");
    let file = home.write(home.cwd.join(".claude/CLAUDE.md"), "See @../src/pay/card.ts and @types/node\n");
    let report = home.exits(1, &["doctor", "--fix"]);
    assert_eq!(check(&report, "imports")["findings"][0]["evidence"]["subject"], "Tidy up");
    assert_eq!(stale(&report), [""; 0]);
    home.ok(&["inbox", "accept", report["proposal"].as_str().unwrap()]);
    assert_eq!(home.read(file), "See @../src/billing/card.ts and @types/node\n");
}

#[test]
fn every_target_of_a_make_line_is_checked_and_a_link_to_an_ignored_file_is_not() {
    let home = shop(
        "Run `make lint docs`, `make lint quickly`. See [these](local.json) and [those](shared.json), written as [text](url).\n",
    );
    home.write(home.cwd.join(".gitignore"), "local.json\n");
    for makefile in ["lint:\n\teslint .\ndocs:\n\tmkdocs build\n", "lint:\n\teslint .\n"] {
        home.write(home.cwd.join("Makefile"), makefile);
        commit(&home, "Change the targets");
    }
    let report = home.ok(&["doctor"]);
    assert_eq!(stale(&report), ["`make docs`: the target was removed from Makefile"]);
    assert_eq!(column(&check(&report, "links")["findings"], "message"), ["shared.json is no file"]);
}

#[test]
fn a_moved_folder_is_one_finding_whose_repair_mends_memory_outside_git_too() {
    let home = shop("Cards are in `src/pay/card.ts:3`.\n");
    let memory =
        home.write(home.memory_of("shop").join("MEMORY.md"), "- Banks: [here](src/pay/bank.ts), in `src/pay/`\r\n");
    let report = home.ok(&["doctor", "--fix"]);
    assert_eq!(stale(&report), ["`src/pay/` moved to `src/billing/`"]);
    home.accept(report["proposal"].as_str().unwrap());
    assert_eq!(fs::read_to_string(&memory).unwrap(), "- Banks: [here](src/billing/bank.ts), in `src/billing/`\r\n");
    assert_eq!(home.read(home.cwd.join("CLAUDE.md")), "Cards are in `src/billing/card.ts:3`.\n");
    assert_eq!(stale(&home.ok(&["doctor"])), [""; 0]);
}

#[test]
fn what_one_commit_renamed_is_one_finding_and_so_are_the_wrong_versions_of_a_package() {
    let text = "See `src/cart.ts` and `src/till.ts`. Start at `till.ts`.\n\nIcons are lucide-react 0.4, and the plan had lucide-react 0.2.\n\n\
        Keep lucide-react 0.4.1.\n";
    let mut home = Home::new();
    let manifest = r#"{"dependencies": {"lucide-react": "0.5.0"}}"#;
    let files =
        [("CLAUDE.md", text), ("package.json", manifest), ("src/cart.ts", "cart();\n"), ("src/till.ts", "till();\n")];
    home.repository("shop", &files);
    home.enter("shop");
    home.git_in(&home.cwd, &["mv", "src/cart.ts", "src/basket.ts"]);
    home.git_in(&home.cwd, &["mv", "src/till.ts", "src/checkout.ts"]);
    commit(&home, "Rename both");
    // A file's new name is only suggested.
    let unnamed = home.ok(&["doctor", "--fix"]);
    assert_eq!(
        [&unnamed["proposal"], &check(&unnamed, "cited-paths")["findings"][0]["suggestion"]],
        [&json!(null), &json!(true)]
    );
    assert!(!home.ok(&["status"]).to_string().contains("with a repair"));
    let report = home.ok(&["doctor", "--fix", "cited-paths"]);
    assert_eq!(
        stale(&report),
        [
            "`src/cart.ts` and `src/till.ts` were renamed",
            "it says `lucide-react 0.4` and `lucide-react 0.4.1`, but package.json has 0.5.0"
        ]
    );
    home.accept(report["proposal"].as_str().unwrap());
    assert!(home.read(home.cwd.join("CLAUDE.md")).starts_with("See `src/basket.ts` and `src/checkout.ts`."));
}

#[test]
fn of_files_made_from_one_pattern_each_is_followed_to_its_own_new_place() {
    let mut home = Home::new();
    let (old, new) = ("checkUser();\ndrawHeader();\ndrawFooter();\n", "drawHeader();\ndrawFooter();\n");
    let text = "See `app/cart/layout.ts` and `app/till/layout.ts`.\n";
    home.repository("shop", &[("CLAUDE.md", text), ("app/cart/layout.ts", old), ("app/till/layout.ts", old)]);
    home.enter("shop");
    home.git_in(&home.cwd, &["rm", "-qr", "app"]);
    for page in ["cart", "till"] {
        home.write(home.cwd.join(format!("app/private/{page}/layout.ts")), new);
    }
    commit(&home, "Guard the pages");
    home.accept(home.ok(&["doctor", "--fix"])["proposal"].as_str().unwrap());
    assert_eq!(home.read(home.cwd.join("CLAUDE.md")), text.replace("app/", "app/private/"));
}

#[test]
fn a_blank_or_a_list_of_what_was_removed_is_no_finding() {
    let home = shop(
        "Write React 17+ hook patterns.\n\nCall it `<thing>oldHelper`. Run any script with `npm run script-name`.\n\n\
         ## Removed\n\n- `src/gone.js`\n",
    );
    assert_eq!(stale(&home.ok(&["doctor", "--all"])), [""; 0]);
}

#[test]
fn the_answer_follows_new_commits_other_branches_and_the_working_copy() {
    let home = shop("Log through `logger.ts`, and call `keptHelper()`.\n");
    let found = || stale(&home.ok(&["doctor"]));
    assert_eq!(found(), ["`logger.ts` was removed"]);
    home.git_in(&home.cwd, &["checkout", "-qb", "other"]);
    home.write(home.cwd.join("src/logger.ts"), "export {};\n");
    home.write(home.cwd.join("src/a.rs"), "");
    assert_eq!(found(), ["`keptHelper` was removed from src/a.rs"]);
    commit(&home, "Swap");
    assert_eq!(found(), ["`keptHelper` was removed from src/a.rs"]);
    home.git_in(&home.cwd, &["checkout", "-q", "-"]);
    assert_eq!(found(), ["`logger.ts` was removed"]);
}

/// None of these changes touches the note, `HEAD` or the index, and the project is not the working one.
#[test]
fn remembered_findings_follow_the_files_of_the_checkout() {
    let mut home = shop("Log through `src/logger.ts`. Run `npm run pack`. See `src/pay/card.ts`.\n");
    let top = home.cwd.clone();
    home.ok(&["doctor"]);
    home.enter("");
    let (logger, card) = ("`src/logger.ts` was removed", "`src/pay/card.ts` moved to `src/billing/card.ts`");
    let pack = "`npm run pack`: the script was removed from package.json";
    for (file, text, expected) in [
        ("src/unrelated.ts", "", vec![logger, card, pack]),
        ("src/logger.ts", "", vec![card, pack]),
        ("package.json", r#"{"scripts": {"pack": "zip"}}"#, vec![card]),
        ("src/.gitignore", "pay/\n", vec![]),
        ("src/.gitignore", "", vec![card]),
        ("src/pay/card.ts", "", vec![]),
    ] {
        // Only what was written before the current clock tick is remembered.
        std::thread::sleep(std::time::Duration::from_millis(30));
        home.ok(&["doctor"]);
        home.write(top.join(file), text);
        assert_eq!(stale(&home.ok(&["doctor"])), expected, "after writing {file}");
    }
}

#[test]
fn a_line_written_after_the_removal_is_minor() {
    let home = shop("Be brief.\n");
    home.write(home.cwd.join("CLAUDE.md"), "Be brief.\n\nA shared `logger.ts` hides the caller.\n");
    commit(&home, "Warn");
    assert_eq!(stale(&home.ok(&["doctor"])).len(), 1);
    commit(&home, "Go on");
    assert_eq!((stale(&home.ok(&["doctor"])).len(), stale(&home.ok(&["doctor", "--all"])).len()), (0, 1));
}

#[test]
fn a_shallow_clone_and_a_plain_folder_say_what_was_not_checked() {
    let mut home = shop("Log through `src/logger.ts`.\n");
    let source = format!("file://{}", home.cwd.display());
    home.git_in(&home.dir, &["clone", "-q", "--depth", "1", &source, "shallow"]);
    home.lay_out(&[("plain/CLAUDE.md", "Log through `src/logger.ts`.\n")]);
    home.enter("");
    for (code, folder, why) in [(1, "shallow", "git fetch --unshallow"), (0, "plain", "no git history")] {
        let report = home.exits(code, &["check", folder]);
        assert!(check(&report, "cited-paths")["detail"].as_str().unwrap().contains(why), "{report}");
    }
    let annotations = home.run(&["check", "shallow", "--format", "github"]).stdout;
    let error = annotations.lines().find(|line| line.starts_with("::error title=Not checked")).unwrap();
    assert!(error.contains("CLAUDE.md:1") && error.contains("fetch-depth: 0"), "{error}");
    // History has nothing to say of what a build makes, or of a file outside the repository.
    home.lay_out(&[
        ("shallow/.gitignore", "dist/\n"),
        ("shallow/AGENTS.md", "Run `dist/app.js` with `~/.app/a.json`.\n"),
    ]);
    home.lay_out(&[("shallow/src/logger.ts", "")]);
    home.ok(&["check", "shallow"]);
    std::fs::remove_file(home.dir.join("shallow/src/logger.ts")).unwrap();
    home.git_in(&home.dir.join("shallow"), &["fetch", "-q", "--unshallow"]);
    home.exits(1, &["check", "shallow"]);
}

#[test]
fn check_speaks_to_ci_and_leaves_no_trunk_or_state() {
    let home = shop("Intro.\n\nLog through `logger.ts`.\n");
    let before = tree(&home.cwd);
    let github = home.run(&["check", "--format", "github"]);
    assert!(
        github.stdout.starts_with("::warning file=CLAUDE.md,line=3,title=Paths that are gone::`logger.ts` was removed")
    );
    let sarif = home.run(&["check", "--format", "sarif"]).json(1);
    let result = &sarif["runs"][0]["results"][0];
    let place = &result["locations"][0]["physicalLocation"];
    assert_eq!(
        json!([sarif["version"], result["ruleId"], place["artifactLocation"]["uri"], place["region"]["startLine"]]),
        json!(["2.1.0", "cited-paths", "CLAUDE.md", 3])
    );
    assert!(!home.trunk().exists());
    assert!(!home.state().exists());
    assert_eq!(tree(&home.cwd), before);
    home.exits(3, &["check", "nowhere"]);
}

#[test]
fn a_baseline_lets_only_new_findings_fail_and_overwrites_no_note() {
    let home = shop("Log through `logger.ts`.\n");
    home.exits(3, &["check", "--baseline", "known.json"]);
    home.exits(4, &["check", "--baseline", "CLAUDE.md", "--write-baseline"]);
    home.ok(&["check", "--baseline", "known.json", "--write-baseline"]);
    home.write(home.cwd.join("CLAUDE.md"), "Intro.\n\nLog through `logger.ts`.\n");
    home.ok(&["check", "--baseline", "known.json"]);
    home.write(home.cwd.join("CLAUDE.md"), "Log through `logger.ts`.\n\nCall `oldHelper()`.\n");
    assert_eq!(
        stale(&home.exits(1, &["check", "--baseline", "known.json"])),
        ["`oldHelper` was removed from src/a.rs"]
    );
}

#[test]
fn a_branch_is_told_of_the_rules_that_it_removed_and_not_of_those_that_it_moved() {
    let home = shop("- Never push to main.\n- Always run the linter first.\n- The shop opened in spring.\n");
    home.git_in(&home.cwd, &["branch", "base"]);
    home.write(home.cwd.join("CLAUDE.md"), "Be brief.\n");
    home.write(home.cwd.join(".claude/rules/lint.md"), "- Always run the linter first.\n");
    commit(&home, "Slim");
    home.ok(&["check"]);
    let messages = column(&check(&home.exits(1, &["check", "--base", "base"]), "removed-rules")["findings"], "message");
    assert_eq!(messages.len(), 1, "{messages:?}");
    assert!(messages[0].contains("Never push to main"), "{messages:?}");
    home.exits(3, &["check", "--base", "nowhere"]);
}

#[test]
fn a_skill_is_judged_on_what_it_cited_while_that_was_there() {
    let mut home = Home::new();
    let (own, installed) = (".claude/skills/ship/SKILL.md", ".claude/skills/lint/SKILL.md");
    let text = format!("Follow {own} and {installed}.\n\n@{own}\n@{installed}\n");
    let skill = "Run `scripts/ship.sh`, and then `npm run build`.\n";
    home.repository(
        "shop",
        &[("CLAUDE.md", &text), ("package.json", "{}"), ("scripts/ship.sh", "ship\n"), (own, skill)],
    );
    home.enter("shop");
    home.git_in(&home.cwd, &["rm", "-q", "scripts/ship.sh"]);
    commit(&home, "Tidy up");
    home.write(home.cwd.join(installed), skill);
    commit(&home, "Install a skill");
    let report = home.ok(&["doctor"]);
    assert_eq!(stale(&report), ["`scripts/ship.sh` was removed"]);
    let found = &check(&report, "cited-paths")["findings"][0];
    assert_eq!(json!([found["path"], found["places"]]), json!([own, null]));
}

#[test]
fn a_line_that_was_reworded_by_the_commit_that_removed_its_file_is_minor() {
    let home = shop("Cards: `src/billing/card.ts`\n\nBanks: `src/billing/bank.ts`\n");
    home.git_in(&home.cwd, &["rm", "-qr", "src/billing"]);
    home.write(home.cwd.join("CLAUDE.md"), "We outgrew `src/billing/card.ts`\n\nBanks: `src/billing/bank.ts`\n");
    commit(&home, "Pay elsewhere");
    commit(&home, "Go on");
    assert_eq!(stale(&home.ok(&["doctor"])), ["`src/billing/bank.ts` was removed"]);
}

#[test]
fn instructions_in_the_wrong_capitals_are_found_in_a_project_with_no_note() {
    let mut home = Home::new();
    home.repository("shop", &[("Claude.md", "Be brief.\n")]);
    home.enter("shop");
    let is_found =
        check(&home.ok(&["doctor"]), "corpus")["findings"].to_string().contains("git mv Claude.md CLAUDE.md");
    assert_eq!(is_found, !home.cwd.join("CLAUDE.md").exists());
}
