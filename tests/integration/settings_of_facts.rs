//! A fact keeps its headings, lead-in and privacy marks wherever it goes, and no sentence goes without a loss.

use std::path::PathBuf;

use crate::{pair::*, run::*, slim::shop};

const MAY: &str = "On your laptop you may:\n\n- Run `make reset-db`\n";
const NEVER: &str = "In production, never:\n\n- Run `make reset-db`\n";
const STEPS: &str = "1. Restart the worker\n2. Flush the cache\n3. Restart the worker\n";

fn merged(keeper: &str, other: &str) -> String {
    let home = Home::with(&[("a.md", keeper), ("b.md", other)]);
    home.ok(&["merge", "a", "b"]);
    home.read("a.md")
}

/// The project's instructions after a promotion from these notes.
fn promoted(there: &str, notes: &[(&str, &str)], args: &[&str]) -> (Home, String) {
    let (home, top) = shop(&[("CLAUDE.md", there), (".env", "SECRET_WORD"), ("GEMINI.md", "@./CLAUDE.md")]);
    for (name, text) in notes {
        home.write(home.memory_of("shop").join(name), text);
    }
    let report = home.ok(&[&["promote", "--to", "project"], args].concat());
    home.accept(report["proposal"].as_str().unwrap());
    let text = home.read(top.join("CLAUDE.md"));
    (home, text)
}

#[test]
fn a_merge_keeps_like_lines_under_opposite_lead_ins_and_every_step() {
    let cases = [
        (MAY, NEVER, format!("{MAY}\n{NEVER}")),
        (NEVER, NEVER, NEVER.into()),
        (NEVER, "- Run `make reset-db`\n", format!("- Run `make reset-db`\n\n{NEVER}")),
        (NEVER, "In production, never:\n\n- Run `make reset-db`\n- Seed\n", format!("{NEVER}- Seed\n")),
        ("1. Restart the worker\n", STEPS, format!("1. Restart the worker\n\n## Notes\n\n{STEPS}")),
        (STEPS, STEPS, STEPS.into()),
        ("# T\n\n1. Wait\n", "# T\n\n1. Go\n", "# T\n\n1. Wait\n\n## Notes\n\n1. Go\n".into()),
        ("## Laptop\n\n- Reset\n", "## Shared\n\n- Reset\n", "## Laptop\n\n- Reset\n\n## Shared\n\n- Reset\n".into()),
        ("## Never\n\n- Push\n", "- Pull\n", "- Pull\n\n## Never\n\n- Push\n".into()),
        (
            "Fine here.\n\n- Reset\n",
            "Not there.\n\n- Reset\n",
            "Fine here.\n\n- Reset\n\nNot there.\n\n- Reset\n".into(),
        ),
        ("|may|\n|-|\n|reset|\n", "|never|\n|-|\n|reset|\n", "|may|\n|-|\n|reset|\n\n|never|\n|-|\n|reset|\n".into()),
        ("- x\r\n", "---\ndescription: Never reset it\n---\n- y\n", "- x\r\n- y\r\n\r\nNever reset it\r\n".into()),
    ];
    for (keeper, other, expected) in cases {
        assert_eq!(merged(keeper, other), expected);
    }
}

#[test]
fn a_promotion_keeps_like_lines_under_opposite_lead_ins_and_every_step() {
    let (_, text) = promoted(MAY, &[("prod.md", NEVER)], &["prod"]);
    assert_eq!(text, format!("{MAY}\n## Prod\n\n{NEVER}"));
    let notes = [("a.md", MAY), ("b.md", NEVER), ("c.md", STEPS), ("d.md", NEVER)];
    let (_, text) = promoted("- Restart the worker\n", &notes, &["a", "b", "c", "d"]);
    assert_eq!(text, format!("- Restart the worker\n\n## A\n\n{MAY}\n## B\n\n{NEVER}\n## C\n\n{STEPS}"));
}

#[test]
fn a_promoted_fact_takes_its_whole_setting_along() {
    let note = "# Notes\n\n## Staging only\n\n### Database\n\nAfter hours:\n\n- You may drop the database\n- Or not\n";
    let (_, text) = promoted("# Shop\n", &[("db.md", note)], &["db", "--fact", "may drop"]);
    assert_eq!(text, "# Shop\n\n## Staging only\n\n### Database\n\nAfter hours:\n\n- You may drop the database\n");

    let note = "This is for staging.\n\n- Drop it\n- Seed it\n";
    let (_, text) = promoted("# Shop\n\n# Never\n\n- Push\n", &[("db.md", note)], &["db", "--fact", "drop"]);
    assert!(text.ends_with("- Push\n\n# More rules\n\nThis is for staging.\n\n- Drop it\n"), "{text}");

    let note = "---\ndescription: Never deploy on a Friday\n---\nIt broke in March.\n";
    let (_, text) = promoted("", &[("deploy.md", note)], &["deploy", "--fact", "march"]);
    assert_eq!(text, "## Deploy\n\nNever deploy on a Friday\n\nIt broke in March.\n");

    let note = "- Open\n\n<!-- private -->\n\n- Sam is away\n- Kim too\n\n<!-- /private -->\n";
    let (_, text) = promoted("", &[("people.md", note)], &["people", "--fact", "sam"]);
    assert_eq!(text, "<!-- private -->\n\n- Sam is away\n\n<!-- /private -->\n");
}

#[test]
fn a_promoted_mention_is_no_import_for_any_agent() {
    let note = "---\ndescription: Keep @.env quiet\n---\n# About @.env\n\nNever print what is in @.env\n\n\
        - **@.env** and @./.env, but `@.env` and sam@example.com\n\n~~~\ncat @.env\n~~~\n\n<!-- @.env -->\n";
    let (home, text) = promoted("", &[("env.md", note)], &["env"]);
    assert!(text.contains("is in `@.env`\n"), "{text}");
    assert!(text.contains("but `@.env` and sam@example.com"), "{text}");
    for agent in ["claude", "gemini", "copilot"] {
        let loaded = home.run(&["context", "--agent", agent, "--text"]).stdout;
        assert!(loaded.contains("Never print"), "{agent}: {loaded}");
        assert!(!loaded.contains("SECRET_WORD"), "{agent}: {loaded}");
    }
}

#[test]
fn what_is_private_stays_out_of_the_next_share_after_a_merge_or_a_move() {
    let notes = [
        ("me.md", "---\ntype: user\n---\n- PLANT\n"),
        ("me.md", "---\nmetadata:\n  type: user\n---\n- PLANT\n"),
        ("me.local.md", "- PLANT\n"),
        ("me.md", "---\nprivate: true\n---\n- PLANT\n"),
        ("me.md", "- Open\n\n## People #private\n\n- PLANT\n"),
    ];
    for (name, text) in notes {
        let (home, path) = (person("Sam", "- The pool is small\n"), format!("projects/shop/{name}"));
        home.write(&path, text);
        home.exits(4, &["merge", FACTS, &path]);
        home.ok(&["mv", &path, "renamed"]);
        assert!(!home.share().decrypted().contains("PLANT"), "{text}");
        home.write("projects/shop/more.md", "- More\n");
        home.ok(&["merge", "projects/shop/renamed.md", "projects/shop/more.md"]);
        assert!(!home.share().decrypted().contains("PLANT"), "{text}");
    }
}

fn with_style(files: &[(&str, &str)]) -> (Home, PathBuf) {
    let (home, top) = shop(&[("AGENTS.md", "- Be brief\n")]);
    home.ok(&["init"]);
    home.write("meta/style.md", "- Never use tabs\n");
    let trunk = home.trunk();
    let from_home = format!("~/{}", trunk.strip_prefix(&home.dir).unwrap().display());
    for (path, text) in files {
        let whole = trunk.to_str().unwrap();
        let text = text.replace("@%T", &format!("@{}", whole.replace(' ', "\\ "))).replace("%T", whole);
        home.lay_out(&[(path, &text.replace("~T", &from_home))]);
    }
    (home, top)
}

#[test]
fn a_moved_note_still_loads_wherever_it_was_imported() {
    let layouts: [&[(&str, &str)]; 3] = [
        &[(".claude/CLAUDE.md", "See @~T/meta/style.md.\n")],
        &[(".claude/CLAUDE.md", "@%T/meta/style.md\n")],
        &[("dotfiles/claude.md", "@~T/meta/style.md\n"), (".claude/CLAUDE.md", "-> ../dotfiles/claude.md")],
    ];
    for files in layouts {
        let (home, _) = with_style(files);
        home.ok(&["mv", "trunk:meta/style.md", "lessons/code style.md"]);
        assert!(home.run(&["context", "--agent", "claude", "--text"]).stdout.contains("Never use tabs"), "{files:?}");
        assert_eq!(home.dir.join(".claude/CLAUDE.md").is_symlink(), files.len() == 2);
    }
}

#[test]
fn a_note_that_a_symlink_names_does_not_move() {
    for link in [".claude/rules/style.md", ".claude/CLAUDE.md"] {
        let (home, _) = with_style(&[(link, "-> %T/meta/style.md")]);
        home.exits(4, &["mv", "trunk:meta/style.md", "other"]);
        home.write("meta/b.md", "- b\n");
        home.exits(4, &["merge", "trunk:meta/b.md", "trunk:meta/style.md"]);
        assert_eq!(home.read(home.dir.join(link)), "- Never use tabs\n");
    }
}

#[test]
fn an_extracted_section_keeps_its_code_and_takes_its_definitions_along() {
    let code = "Write `[a](#x)` so.\n\n~~~\n[a](#x) [unused]\n~~~\n\n````\n```\n[a](#x) <img src=\"web/app.ts\">\n````\n\n    [a](#x)\n\n";
    let links = "See [top](#shop), [the guide][Big  Guide], [faq][], [API], ![logo][pic] and this[^1].\n\n";
    let definitions = "[big guide]: https://example.com/guide\n  [faq]:https://example.com/faq\n[api]:\n  <web/app.ts> \"API\"\n\
        [pic]: https://example.com/pic\n[unused]: https://example.com/unused\n\n[^1]: A long footnote.\n";
    let (home, top) = shop(&[("CLAUDE.md", &format!("# Shop\n\n## Docs\n\n{code}{links}## End\n\n{definitions}"))]);
    home.accept(home.ok(&["extract", "CLAUDE.md", "Docs", "--to", "docs/more.md"])["proposal"].as_str().unwrap());
    let moved = home.read(top.join("docs/more.md"));
    for part in [code, "[top](../CLAUDE.md#shop)", "/guide", "/faq", "<../web/app.ts> \"API\"", "/pic", "long footnote"]
    {
        assert!(moved.contains(part), "{part}: {moved}");
    }
    assert!(!moved.contains("/unused"), "{moved}");
}

fn gate(before: &str, after: &str) -> Value {
    let home = Home::new();
    home.write(home.dir.join("a"), before);
    home.write(home.dir.join("b"), after);
    serde_json::from_str(&home.run(&["--json", "wash", "gate", "a", "b"]).stdout).unwrap()
}

#[test]
fn no_sentence_goes_and_none_changes_its_setting_without_a_loss() {
    let cases = [
        ("- Always end files with a newline.\n", "- Ask Sam about file names.\n"),
        ("Keep commits small.\n", "Kim reviews commits on Mondays.\n"),
        ("- Get your tests to pass.\n- x y\n", "- x y\n"),
        ("The repo is big. Get it done. It is old.\n", "The repo is big. It is old.\n"),
        ("Before a release:\n\n- Tag it\n", "- Tag it\n"),
        ("Here is how:\n\n- Tag it\n", "- Tag it\n"),
        ("- On staging:\n  - Drop it\n", "- Drop it\n"),
        ("発売前に：\n\n- Tag it\n", "- Tag it\n"),
        (&format!("{MAY}\n{NEVER}- Seed\n"), &format!("{MAY}\nIn production, never:\n\n- Seed\n")),
        (STEPS, "1. Restart the worker\n2. Flush the cache\n"),
        ("Never:\n\n- Push\n- Drop\n\nYou may:\n\n- Pull\n", "Never:\n\n- Push\n\nYou may:\n\n- Pull\n- Drop\n"),
        (
            "- Interdit :\n  - Push\n  - Drop\n- Permis :\n  - Pull\n",
            "- Interdit :\n  - Push\n- Permis :\n  - Pull\n  - Drop\n",
        ),
        (
            "## Staging only\n\n- Drop\n- Seed\n\n## Git\n\n- Pull\n",
            "## Staging only\n\n- Seed\n\n## Git\n\n- Pull\n- Drop\n",
        ),
    ];
    let is_missed = |(before, after): &&(&str, &str)| {
        let report = gate(before, after);
        let is_shown = |loss: &Value| match loss["kind"].as_str().unwrap() {
            "reworded" => loss["severity"] == "rule",
            kind => kind == "removed" || kind == "changed",
        };
        report["pass"] == true || !report["losses"].as_array().unwrap().iter().any(is_shown)
    };
    assert_eq!(Vec::from_iter(cases.iter().filter(is_missed)), [&("", ""); 0]);
}

#[test]
fn a_line_that_leaves_its_lead_in_for_another_file_is_a_finding() {
    let home = Home::with(&[("a.md", &format!("{NEVER}- Seed\n"))]);
    let classes = |there: &str| {
        let changes = json!([{ "path": "a.md", "content": "In production, never:\n\n- Seed\n" }, { "path": "b.md", "content": there }]);
        column(&home.ok(&["inbox", "show", &home.propose(changes)])["findings"], "class")
    };
    assert_eq!([classes(MAY), classes("- Run `make reset-db`\n")], [["swap"], ["swap"]]);
    assert_eq!(classes(&format!("# Database\n\n{NEVER}")), [""; 0]);
}

#[test]
fn a_wash_removes_a_repeat_only_in_the_same_setting() {
    let text = format!(
        "{MAY}- Run `make reset-db`\n\n{NEVER}\nFine by day.\n\n- Reseed it\n\nAsk first by night.\n\n- Reseed it\n"
    );
    let home = Home::with(&[("a.md", &text)]);
    home.accept(home.ok(&["wash", "plan"])["proposal"].as_str().unwrap());
    assert_eq!(home.read("a.md"), text.replacen("- Run `make reset-db`\n", "", 1));
}
