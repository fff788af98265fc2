//! The real agents send a new rule exactly once, and every rule after a slim. Opt-in, as `clients` is.

use crate::{
    clients::first_request,
    rules::{OKAPI, uses},
    run::*,
    slim::{RULE, WEB_RULE, instructions, shop},
};

const AGENTS: [&str; 3] = ["claude", "codex", "gemini"];

fn shop_of_three(files: &[(&str, &str)]) -> Home {
    let (home, _) = shop(files);
    uses(&home, &AGENTS);
    home.lay_out(&[(".gemini/settings.json", r#"{"security": {"auth": {"selectedType": "gemini-api-key"}}}"#)]);
    home
}

#[test]
#[ignore = "needs the agents' own programs"]
fn each_sends_a_new_rule_exactly_once() {
    const OWN: &str = "# Shop\n\n## Rules\n\n- Never shout.\n";
    let long = format!("# Shop\n\n## Tour\n\n{}\n\n## Rules\n\n- Never shout.\n", "tea ".repeat(9_000));
    let layouts: [&[(&str, &str)]; 6] = [
        &[],
        &[("CLAUDE.md", OWN)],
        &[("AGENTS.md", OWN), ("CLAUDE.md", "@AGENTS.md\n"), ("GEMINI.md", "@./AGENTS.md\n")],
        &[("CLAUDE.md", OWN), ("AGENTS.md", "-> CLAUDE.md"), ("GEMINI.md", "-> CLAUDE.md")],
        &[("AGENTS.md", OWN), ("AGENTS.override.md", OWN), ("GEMINI.md", OWN)],
        &[("AGENTS.md", &long)],
    ];
    for (at, files) in layouts.into_iter().enumerate() {
        let home = shop_of_three(&[files, &[("keys.md", "HIDDEN_WORD")]].concat());
        home.ok(&["remember", "--rule", OKAPI]);
        home.ok(&["remember", "--rule", "--to", "user", "Never paste @keys.md to the tapir."]);
        for agent in AGENTS {
            let request = first_request(agent, &home);
            let sent = [OKAPI, "to the tapir", "HIDDEN_WORD"].map(|words| request.matches(words).count());
            assert_eq!(sent, [1, 1, 0], "{agent} in layout {at}");
        }
    }
}

#[test]
#[ignore = "needs the agents' own programs"]
fn each_still_sends_every_rule_after_a_slim() {
    let text = instructions();
    let layouts = [
        [("AGENTS.md", text.as_str()), ("CLAUDE.md", "@AGENTS.md\n"), ("GEMINI.md", "@./AGENTS.md\n")],
        [("CLAUDE.md", text.as_str()), ("AGENTS.md", "-> CLAUDE.md"), ("GEMINI.md", "-> CLAUDE.md")],
    ];
    for files in layouts {
        let mut home = shop_of_three(&files);
        home.ok(&["remember", "--rule", OKAPI]);
        let slim = home.ok(&["wash", "slim"]);
        assert!(slim["loaded_after"].as_u64() < slim["loaded_before"].as_u64(), "{slim}");
        home.ok(&["inbox", "accept", slim["proposal"].as_str().unwrap()]);
        for agent in AGENTS {
            let request = first_request(agent, home.enter("shop"));
            assert_eq!([OKAPI, RULE].map(|rule| request.matches(rule).count()), [1; 2], "{agent}");
            // A rule on one folder may have moved there.
            assert_eq!(first_request(agent, home.enter("shop/web")).matches(WEB_RULE).count(), 1, "{agent}");
        }
    }
}
