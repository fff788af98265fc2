//! What the real agents send after a repair of `reach`. Opt-in, as `clients.rs` is.

use crate::{
    clients::first_request,
    reach::{RULES, drifted, repair},
};

#[test]
#[ignore = "needs the agents' own programs"]
fn each_agent_sends_every_rule_exactly_once_after_a_repair() {
    let home = drifted();
    home.lay_out(&[(".gemini/settings.json", r#"{"security": {"auth": {"selectedType": "gemini-api-key"}}}"#)]);
    assert!(!first_request("codex", &home).contains("okapi tokens"));
    repair(&home);
    for agent in ["claude", "codex", "gemini"] {
        let sent = first_request(agent, &home);
        assert_eq!(RULES.map(|rule| sent.matches(&format!("okapi {rule}")).count()), [1; 8], "{agent}");
    }
}
