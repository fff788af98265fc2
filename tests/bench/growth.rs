//! Measures how the time of a command grows with ten times the input. Linear work grows at most about ten times.

use std::{fs, io::Write, process::Stdio};

use serde_json::json;

use crate::{
    home::{BRAIN, Home},
    milliseconds, percentile, report, time,
};

const FACTS: &str = "projects/shop/facts.md";

/// Given the size, it returns the time taken.
type Case = fn(usize) -> f64;

pub fn measure(_: &Home, _: &[String]) {
    let cases: [(&str, usize, Case); 3] = [
        ("MCP show, secrets in a note", 3_000, show_secrets),
        ("share, reference links", 1_500, share_links),
        ("sync, facts edited on both sides", 6_000, sync_facts),
    ];
    for (what, size, run) in cases {
        let [small, large] = [size, size * 10].map(|size| percentile((0..3).map(|_| run(size)).collect(), 0.5));
        report(what, format!("{small:.0} ms for {size}, {large:.0} ms for {} ({:.1} times)", size * 10, large / small));
    }
}

fn brain(home: &Home, args: &[&str]) -> f64 {
    time(home.program(BRAIN).arg("--json").args(args)).unwrap()
}

fn show_secrets(count: usize) -> f64 {
    let home = Home::new();
    home.write("lessons/keys.md", (0..count).map(|at| format!("- DB_PASSWORD=Rq9x{at}Wv77aa\n")).collect::<String>());
    let client =
        json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "b", "version": "1" } });
    let messages = [
        json!({ "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": client }),
        json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }),
        json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": "show", "arguments": { "note": "keys" } } }),
    ];
    milliseconds(|| {
        let mut child = home.program(BRAIN).arg("mcp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        for message in messages {
            writeln!(child.stdin.as_ref().unwrap(), "{message}").unwrap();
        }
        let mut replies = std::io::BufRead::lines(std::io::BufReader::new(child.stdout.take().unwrap()));
        assert!(replies.nth(1).unwrap().unwrap().contains("MASKED_SECRET"));
        child.wait().unwrap();
    })
}

fn share_links(count: usize) -> f64 {
    let home = Home::new();
    let facts: String = (0..count).map(|at| format!("- Service {at} is in [its guide][g{at}]\n")).collect();
    let definitions: String = (0..count).map(|at| format!("[g{at}]: https://example.test/{at}\n")).collect();
    home.write(FACTS, format!("{facts}\n{definitions}"));
    brain(&home, &["knit", "share", "shop", "--yes", "--file", "bundle"])
}

fn sync_facts(count: usize) -> f64 {
    let (laptop, desk) = (Home::new(), Home::new());
    let remote = laptop.dir.join("remote");
    time(laptop.program("git").args(["init", "-q", "--bare"]).arg(&remote));
    let facts = |edited: usize, value: usize| -> String {
        let value_of = |at: usize| if at % 100 == edited || at == 50 { value } else { 10 };
        (0..count).map(|at| format!("- The svc{at} worker keeps {} jobs in its queue\n", value_of(at))).collect()
    };
    laptop.write(FACTS, facts(0, 10));
    for home in [&laptop, &desk] {
        brain(home, &["init"]);
        time(home.program("git").arg("-C").arg(home.trunk()).args(["remote", "add", "origin"]).arg(&remote));
        brain(home, &["sync", "--yes"]);
    }
    laptop.write(FACTS, facts(1, 20));
    brain(&laptop, &["sync"]);
    desk.write(FACTS, facts(7, 30));
    let taken = brain(&desk, &["sync"]);
    assert!(fs::read_to_string(desk.trunk().join(FACTS)).unwrap().contains("svc101 worker keeps 20"));
    taken
}
