//! Pairs: repeats, contradictions and drift, and what settling one does.

use crate::{daily::with, doctor::note, run::*};

fn pairs(home: &Home) -> Vec<Value> {
    home.ok(&["coherence"])["pairs"].as_array().unwrap().clone()
}

#[test]
fn duplicates_and_contradictions_are_told_apart() {
    const FILLER: [&str; 2] = [
        "\n\nOur mascot wears a green hat to every launch party.",
        "\n\nInvoices are printed on recycled paper each quarter.",
    ];
    for (first, second, expected) in [
        ("- The pool size is 12.", "- The pool size is 16.", "contradiction"),
        ("- Always squash commits before merging.", "- Never squash commits before merging.", "contradiction"),
        ("We use Postgres for the order database.", "We use MySQL for the order database.", "contradiction"),
        (
            "- Response caching is enabled on the gateway.",
            "- Response caching is disabled on the gateway.",
            "contradiction",
        ),
        ("- Deploys go out on Tuesdays.", "- Deploys go out on Thursdays.", "contradiction"),
        ("- Prices are stored as integer cents", "* prices are stored as integer cents.", "duplicate"),
        ("- Prices are stored as integer cents", "- We store prices in cents as integers", "duplicate"),
        ("## Staging\n- The pool size is 12.", "## Production\n- The pool size is 16.", ""),
        ("- The API port is 8080.", "- The database port is 5432.", ""),
        ("- 2026-01-02: released version 1.2.0", "- 2026-02-03: released version 1.3.0", ""),
        ("- Use pnpm to install the packages.", "- Use yarn to install the packages.", "contradiction"),
        (
            "- The mailer sends to each list; one failed list does not stop the batch.",
            "- The mailer sends to each list. One failed list does not stop the batch.",
            "",
        ),
        (
            "- The store layer uses Flow for its reactive data",
            "- The store layer uses `Flow` for its reactive data",
            "",
        ),
        ("FIXED in toast.tsx (verified 2026-05-29).", "FIXED in basket.tsx (verified 2026-05-29).", ""),
        (
            "- Mailer: queue, retries, templates and bounce tracking",
            "- Unit tests for mailer queue, retries and templates",
            "",
        ),
        (
            "- Mailer queue, retries, throttle and templates",
            "- Mailer queue, retries, throttle and templates (with bounce tracking)",
            "duplicate",
        ),
        ("Never use tabs. Use spaces.", "Use tabs. Never use spaces.", "contradiction"),
        ("Built assets always go in git.", "Built assets never go in git.", "contradiction"),
        ("Load tests run from the ops repo, not here.", "Load tests now run from the ops repo.", ""),
        (
            "## NEVER\n- Change a rule after one failure",
            "## Never and always\n- Never change a rule after one failure",
            "",
        ),
        ("- engine: fast, gpu_ids: 3, threads: 1", "- engine: fast, gpu_ids: 2, threads: 1", ""),
        ("All 202 tests pass.", "The suite (196 tests) runs in a minute.", "contradiction"),
        ("**Never** retry a failed card charge.", "Never **retry a failed** card charge.", "duplicate"),
        (
            "- Strip debug logs and temporary scaffolding before calling a task done.",
            "- Before a task is done, remove temporary scaffolding and any debug logs that you added.",
            "duplicate",
        ),
        ("- Save API key: `shop set-key`", "- Create API key: `shop create-key`", ""),
        ("Related: [[cache]], [[pool]]", "Related: [[cache]], [[queue]]", ""),
        ("## Do\n- Mock the payment gateway", "## Don't\n- Mock the order database", ""),
        ("**Status**: done", "**Status**: open", ""),
        ("- Conduct the final security review", "- Conduct the final system review", ""),
        ("- Wired `load_cart()` to pass the token along", "- Wired `save_order()` to pass the token along", ""),
        ("- Offline baskets thanks to Workbox", "- Offline baskets thanks to Dexie", ""),
        ("Refunds are in. 40 tests green.", "The basket was rewritten. 44 tests green.", ""),
        ("Refunds are in. Always squash merges.", "The basket is new. Never squash merges.", "contradiction"),
        ("The billing core must never import `axios`.", "The billing core must never import `express`.", ""),
        ("The admin site runs on Next.js 16+ in Dublin.", "The admin site runs on Next.js 16.1.4 in Dublin.", ""),
        (
            "The admin site runs on Next.js 15 in Dublin.",
            "The admin site runs on Next.js 16.1.4 in Dublin.",
            "contradiction",
        ),
        ("Always run the linter in this package.", "Never run the linter in this package.", "contradiction"),
        ("The admin site reads orders through Prisma 7.", "The admin site reads orders through Prisma 7.6.", ""),
        (
            "A failed charge is retried after 2 seconds.",
            "A failed charge is retried after 2.5 seconds.",
            "contradiction",
        ),
        ("- 310 tests passing", "All 340 tests pass.", "contradiction"),
        (
            "The nightly job copies open orders to the PG replica in Dublin.",
            "The nightly job copies open orders to the PostgreSQL replica in Dublin.",
            "",
        ),
        ("- Config: `shop/settings.toml`", "The configuration is the contract.", ""),
        ("Last generated for the shop: 2026-01-02T10:00:01Z", "Last generated for the shop: 2026-01-02T10:00:02Z", ""),
        ("See `man git-log` for more details.", "See `man git-diff` for more details.", ""),
    ] {
        let home = with(&[
            ("lessons/one", &format!("{first}{}", FILLER[0])),
            ("lessons/two", &format!("{second}{}", FILLER[1])),
        ]);
        assert_eq!(column(&json!(pairs(&home)), "kind").join(" "), expected, "{first} / {second}");
    }
    let pointer = "Read the guide in this folder before any change.";
    let notes = FILLER.map(|filler| format!("{pointer}{filler}"));
    assert!(pairs(&with(&[("lessons/a/one", &notes[0]), ("lessons/b/two", &notes[1])])).is_empty());
    assert!(
        pairs(&with(&[("projects/a/x", "The pool size is 12."), ("projects/b/x", "The pool size is 16.")])).is_empty()
    );
}

#[test]
fn a_form_and_a_journal_contradict_nothing() {
    let size = |number: u32| format!("- The pool size is {number}.");
    assert!(pairs(&with(&[("lessons/one", &size(12)), ("lessons/2026_01_05_launch", &size(16))])).is_empty());
    let form =
        "## Web\n\n- Main production build tool version: 5\n\n## Mail\n\n- Main production build tool version: 3";
    assert!(pairs(&with(&[("lessons/one", form)])).is_empty());
    let limit =
        |heading: &str, rule: &str| format!("## {heading}\n\n- The shown value text {rule} a number below 100\n\n");
    let twice = |second: String| pairs(&with(&[("lessons/one", &(limit("Clock", "must be") + &second))])).len();
    assert_eq!(twice(limit("Dial", "must be").replace("100", "999")), 0);
    assert_eq!(twice(limit("Dial", "must not be")), 1);
}

#[test]
fn a_field_is_a_claim_in_a_short_note_and_not_in_a_long_report() {
    let steps: String = (0..40).map(|number| format!("\n\n## Part {number}\n\nDone{number}.")).collect();
    for (rest, expected) in [("", 1), (steps.as_str(), 0)] {
        let other = format!("- Package manager: `yarn`{rest}\n\nOur mascot wears a green hat to every launch party.");
        assert_eq!(
            pairs(&with(&[("lessons/one", "- Package manager: `pnpm`"), ("lessons/two", &other)])).len(),
            expected
        );
    }
}

#[test]
fn a_folder_names_its_own_things_and_a_tools_stamp_repeats_nothing() {
    let kinds = |top: &str, below: &str, folders: &[&str]| {
        let mut home = Home::new();
        let paths: Vec<_> = folders.iter().map(|folder| format!("{folder}/CLAUDE.md")).collect();
        let mut files = vec![("CLAUDE.md", top)];
        files.extend(paths.iter().map(|path| (path.as_str(), below)));
        home.repository("shop", &files);
        home.enter("shop");
        column(&json!(pairs(&home)), "kind").join(" ")
    };
    assert_eq!(kinds("- Use `shopLog` to write the logs.", "- Use `webLog` to write the logs.", &["web"]), "");
    assert_eq!(kinds("- Always squash long merges.", "- Never squash long merges.", &["web"]), "contradiction");
    assert_eq!(kinds("- Never put business logic here.", "- Put business logic here.", &["web"]), "");
    let stamp = "The memory plugin saw no recent activity.";
    assert_eq!(kinds("Be brief.", stamp, &["a", "a/b"]), "duplicate");
    assert_eq!(kinds("Be brief.", stamp, &["a", "a/b", "c", "d", "e", "f"]), "");
}

#[test]
fn two_subagents_never_meet_and_the_parts_of_a_step_contradict_nothing() {
    for (other, expected) in [("tester/pool.md", 1), ("writer/pool.md", 0)] {
        let home = crate::cited::shop(
            "1. Write the test first:\n   - Run it to confirm it fails\n   - Run it to confirm it passes\n",
        );
        let memory = home.cwd.join(".claude/agent-memory");
        home.write(memory.join("tester/MEMORY.md"), "- The pool size is 12.\n- Be brief.\n");
        home.write(memory.join(other), "- The pool size is 16.\n");
        assert_eq!(pairs(&home).len(), expected, "{other}");
    }
}

#[test]
fn a_subagents_notes_on_two_tasks_may_give_two_values() {
    let home = crate::cited::shop("Be brief.\n");
    let memory = home.cwd.join(".claude/agent-memory/tester");
    home.write(memory.join("cart.md"), "The whole suite has 440 passing tests.\n");
    home.write(memory.join("billing.md"), "The whole suite has 505 passing tests.\n");
    assert_eq!(pairs(&home), [serde_json::Value::Null; 0]);
}

#[test]
fn a_long_index_gives_each_module_its_own_names() {
    let modules: String = (0..40).map(|number| format!("\n\n## Module {number}\n\nDone{number}.")).collect();
    for (own, theirs, expected) in [("LogShop", "LogCart", 0), ("pnpm", "yarn", 1)] {
        let home = crate::cited::shop(&format!("- Main tool: `{own}`\n"));
        home.write(home.memory_of("shop").join("MEMORY.md"), format!("- Main tool: `{theirs}`{modules}"));
        assert_eq!(pairs(&home).len(), expected, "{own}");
    }
}

#[test]
fn a_stamp_or_a_text_of_its_own_is_no_drift() {
    let file = |own: &str, second: u32| {
        let shared: String = (0..60).map(|number| format!("- Shared rule number {number} of the house\n")).collect();
        format!("{}\n\n## House\n\n{shared}\n*Written 2026-01-02T10:00:0{second}Z*\n", own.repeat(40))
    };
    let mut home = Home::new();
    let (claude, agents) = (file("Tea is sold by the gram here. ", 1), file("Orders leave the depot at noon. ", 2));
    home.repository("shop", &[("CLAUDE.md", &claude), ("AGENTS.md", &agents)]);
    home.enter("shop");
    assert!(!column(&json!(pairs(&home)), "kind").contains(&"drift".into()));
}

#[test]
fn passages_that_each_speak_to_their_own_agent_are_no_drift() {
    let shared: String = (0..20).map(|number| format!("- Shared rule number {number} of the house\n")).collect();
    let own_words =
        ["Claude must always check pages in its browser.", "Codex has no screen, so never claim to have looked."];
    let same_words = ["Claude must always run the linter first.", "Codex must never run the linter first."];
    let role =
        |name: &str| format!("You are {name}, a release engineer for the Orchard platform. Keep the images small.");
    let roles = [role("CLAUDE"), role("GEMINI")];
    let roles = [roles[0].as_str(), roles[1].as_str()];
    for (sides, is_drift) in [(own_words, false), (same_words, true), (roles, false)] {
        let [claude, agents] = sides.map(|own| format!("{shared}\n{own}\n"));
        let mut home = Home::new();
        home.repository("shop", &[("CLAUDE.md", &claude), ("AGENTS.md", &agents)]);
        home.enter("shop");
        assert_eq!(column(&json!(pairs(&home)), "kind").contains(&"drift".into()), is_drift, "{sides:?}");
    }
}

#[test]
fn a_dismissed_pair_stays_dismissed_until_its_text_changes() {
    let home = with(&[("lessons/one", "- The pool size is 12."), ("lessons/two", "- The pool size is 16.")]);
    let id = pairs(&home)[0]["id"].as_str().unwrap().to_owned();
    home.as_agent(4, &["coherence", "settle", &id, "--keep", "both"]);
    home.ok(&["coherence", "settle", &id, "--keep", "both"]);
    home.write("lessons/one.md", note("one", "Something new comes first here.\n\n- The pool size is 12."));
    home.ok(&["mv", "two", "three"]);
    assert!(pairs(&home).is_empty());
    home.write("lessons/three.md", note("three", "- The pool size is 20.\n- Other"));
    home.ok(&["coherence", "settle", pairs(&home)[0]["id"].as_str().unwrap(), "--text", "The pool size is 14."]);
    assert!(home.read("lessons/one.md").ends_with("\n- The pool size is 14.\n"));
    assert_eq!(home.read("lessons/three.md"), note("three", "- Other"));
}

#[test]
fn merging_twin_notes_loses_no_fact_and_a_pin_holds() {
    let shared = "- Prices are stored as integer cents\n- Every charge carries an idempotency key\n- Refunds need a second person";
    let home = with(&[("lessons/one", shared), ("lessons/two", &format!("{shared}\n- Webhooks come late"))]);
    let (found, original) = (pairs(&home), home.read("lessons/one.md"));
    assert_eq!((found.len(), &found[0]["extent"]), (1, &json!("note")));
    let settle = ["coherence", "settle", found[0]["id"].as_str().unwrap(), "--keep", "first"];
    home.write("lessons/one.md", original.replace("metadata", "pinned: true\nmetadata"));
    home.exits(4, &settle);
    home.write("lessons/one.md", &original);
    home.ok(&settle);
    assert!(pairs(&home).is_empty());
    assert!(home.has("lessons/two.md"));
    assert_eq!(column(&home.ok(&["recall", "webhooks"])["results"], "path"), ["lessons/one.md"]);
    home.ok(&["undo"]);
    assert_eq!(home.read("lessons/one.md"), original);
}

fn keep(home: &Home, pair: &Value, side: &str) {
    home.ok(&["coherence", "settle", pair["id"].as_str().unwrap(), "--keep", side]);
}

#[test]
fn settling_takes_out_one_sentence_and_leaves_its_paragraph() {
    let paragraph = "Invoices go to the printer on recycled paper. The pool size is 16. Our mascot wears a green hat.";
    let home = with(&[("lessons/one", "- The pool size is 12."), ("lessons/two", paragraph)]);
    keep(&home, &pairs(&home)[0], "first");
    assert_eq!(home.read("lessons/two.md"), note("two", &paragraph.replace("The pool size is 16. ", "")));
}

#[test]
fn repeats_are_found_across_what_loads_together() {
    let mut home = Home::new();
    home.repository(
        "shop",
        &[("CLAUDE.md", "- Mock only external services such as mail, and never internal modules.\n- Be brief\n")],
    );
    home.lay_out(&[(".claude/CLAUDE.md", "Greet me by name.\n\n- Prices are stored as integer cents in every table.\n- Write short commit titles that say why\n")]);
    home.write(
        home.memory_of("shop").join("MEMORY.md"),
        "- Mock only external services (mail); never mock internal modules\n- Every table stores prices as integer cents\n",
    );
    home.enter("shop");
    assert_eq!(column(&json!(pairs(&home)), "kind"), ["duplicate"; 2]);
}

#[test]
fn two_agents_copies_are_brought_into_line_and_what_names_an_agent_may_differ() {
    let shared = "- Prices are stored as integer cents\n- Every charge carries an idempotency key\n";
    let claude = format!(
        "# CLAUDE.md\n\nAdvice for Claude Code.\n\n{shared}- Refunds need a second person\n\n## Tests\n\nRun `make test`.\n"
    );
    let agents =
        format!("# AGENTS.md\n\nAdvice for Codex.\n\n{shared}\n## Tests\n\nRun `make check`.").replace('\n', "\r\n");
    let mut home = Home::new();
    let top = home.repository("shop", &[("CLAUDE.md", &claude), ("AGENTS.md", &agents)]);
    home.enter("shop");
    let found = pairs(&home);
    assert_eq!(column(&json!(found), "kind"), ["drift"; 2]);
    assert_eq!([&found[0]["first"]["text"], &found[0]["second"]["text"]], ["", "- Refunds need a second person"]);
    keep(&home, &found[0], "second");
    keep(&home, &found[1], "first");
    assert_eq!(
        home.read(top.join("AGENTS.md")),
        agents.replace("key\r\n", "key\r\n- Refunds need a second person\r\n")
    );
    assert_eq!(home.read(top.join("CLAUDE.md")).trim_end(), claude.replace("make test", "make check").trim_end());
    assert!(pairs(&home).is_empty());
}

#[test]
fn a_conflicted_copy_is_a_pair_to_settle_and_gets_no_line_in_the_index() {
    let copy = "lessons/deploy (conflicted copy 2026-03-02 101500)";
    let home = with(&[("lessons/deploy", "- Ship from main"), (copy, "- Tag each release")]);
    home.write("MEMORY.md", "- [deploy](lessons/deploy.md)\n");
    assert!(home.ok(&["doctor", "--fix", "index"])["proposal"].is_null());
    keep(&home, &pairs(&home)[0], "first");
    assert!(home.read("lessons/deploy.md").contains("- Tag each release"));
    assert!(pairs(&home).is_empty());
}

#[test]
fn a_repeat_is_listed_if_it_is_a_rule_or_a_copy_and_both_sides_load() {
    let rule = [
        "- Strip debug logs and temporary scaffolding before calling a task done.",
        "- Before a task is done, remove temporary scaffolding and any debug logs that you added.",
    ];
    let fact = [
        "The nightly job copies open orders to the replica in Dublin.",
        "The nightly job copies open orders to the replica in Dublin, compressed, signed, chunked and with a checksum.",
    ];
    for ([one, other], file, reason) in [
        (rule, "MEMORY.md", None),
        (rule, "cards.md", Some("not-loaded-together")),
        ([fact[0]; 2], "MEMORY.md", None),
        (fact, "MEMORY.md", Some("restated")),
    ] {
        let home = crate::cited::shop(&format!("{one}\n\nOur mascot wears a green hat to every launch party.\n"));
        home.write(home.memory_of("shop").join(file), other);
        let all = home.ok(&["coherence", "--all"]);
        assert_eq!(all["pairs"][0]["reason"].as_str(), reason, "{other}");
        assert_eq!(pairs(&home).len(), usize::from(reason.is_none()), "{other}");
        keep(&home, &all["pairs"][0], "first");
    }
}
