//! Times processes, and prints the results beside their targets.

use std::{
    fs::File,
    io::{BufRead, BufReader, Write},
    process::{Command, Stdio},
    time::Instant,
};

use serde_json::{Value, json};

use crate::{OPTIONS, home::Home};

pub fn milliseconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e3
}

pub fn percentile(mut samples: Vec<f64>, share: f64) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[((samples.len() - 1) as f64 * share) as usize]
}

pub fn median(rounds: usize, mut run: impl FnMut() -> f64) -> f64 {
    percentile((0..rounds).map(|_| run()).collect(), 0.5)
}

/// The median of each of several times. Taking them in turns spreads any drift of the machine evenly.
pub fn medians<const N: usize>(rounds: usize, mut run: impl FnMut() -> [f64; N]) -> [f64; N] {
    let rounds: Vec<_> = (0..rounds).map(|_| run()).collect();
    std::array::from_fn(|at| percentile(rounds.iter().map(|round| round[at]).collect(), 0.5))
}

/// The time of one whole process, or `None` if the program is not installed.
pub fn time(command: &mut Command) -> Option<f64> {
    let mut status = None;
    let taken = milliseconds(|| status = command.stdin(Stdio::null()).stdout(Stdio::null()).status().ok());
    assert!(matches!(status?.code(), Some(0 | 1)), "{command:?} failed");
    Some(taken)
}

pub fn report(what: &str, value: String) {
    println!("{what:<52}{value}");
}

/// How a figure stands to the most that it may be.
pub fn verdict(figure: f64, target: f64) -> String {
    format!("target {target}: {}", if figure <= target { "met" } else { "MISSED" })
}

pub fn report_ratio(what: &str, taken: f64, yardstick: f64, target: f64) {
    let ratio = taken / yardstick;
    report(what, format!("{taken:.1} ms, {ratio:.2} times {yardstick:.1} ms; {}", verdict(ratio, target)));
}

impl Home {
    pub fn time(&self, args: &[&str]) -> f64 {
        time(self.program(&OPTIONS.program).arg("--json").args(args)).unwrap()
    }

    pub fn json(&self, args: &[&str]) -> Value {
        serde_json::from_slice(&self.program(&OPTIONS.program).arg("--json").args(args).output().unwrap().stdout)
            .unwrap()
    }

    /// The least that a fresh answer can cost: `find`, with a `stat` of each note of the trunk.
    pub fn time_bare_walk(&self) -> f64 {
        time(self.program("find").arg(self.trunk()).args(["-name", "*.md", "-size", "+0"])).unwrap()
    }

    /// In MB, if GNU time is installed.
    pub fn peak_memory(&self, args: &[&str]) -> Option<f64> {
        let output = self.program("time").args(["-qf", "%M"]).arg(&OPTIONS.program).arg("--json").args(args).output();
        Some(String::from_utf8_lossy(&output.ok()?.stderr).lines().last()?.parse::<f64>().ok()? / 1024.0)
    }

    /// Times a hook or the status line, as an agent calls it after a prompt and an edit of `CLAUDE.md`.
    pub fn time_hook(&self, args: &[&str], prompt: &str) -> f64 {
        let edited = json!({ "file_path": self.cwd.join("CLAUDE.md") });
        let input = json!({ "session_id": "bench", "cwd": self.cwd, "prompt": prompt, "tool_name": "Edit", "tool_input": edited });
        let input = File::open(self.write(self.dir.join("input"), input.to_string())).unwrap();
        let mut command = self.program(&OPTIONS.program);
        command.args(args).stdin(input).stdout(Stdio::null());
        let taken = milliseconds(|| assert!(command.status().unwrap().success(), "{args:?} failed"));
        // The worker that a start wakes must not run during the next round.
        if args.contains(&"session-start") {
            std::thread::sleep(std::time::Duration::from_millis(700));
        }
        taken
    }

    /// Starts the MCP server and calls one tool. Returns the time until the reply, and the reply.
    pub fn time_tool(&self, name: &str, arguments: &Value) -> (f64, String) {
        let client = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "b", "version": "1" } });
        let messages = [
            json!({ "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": client }),
            json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }),
            json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": name, "arguments": arguments } }),
        ];
        let start = Instant::now();
        let mut server =
            self.program(&OPTIONS.program).arg("mcp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        for message in messages {
            writeln!(server.stdin.as_ref().unwrap(), "{message}").unwrap();
        }
        let reply = BufReader::new(server.stdout.take().unwrap()).lines().nth(1).unwrap().unwrap();
        let taken = start.elapsed().as_secs_f64() * 1e3;
        server.wait().unwrap();
        assert!(reply.contains("\"result\"") && !reply.contains("\"isError\":true"), "{name}: {reply}");
        (taken, reply)
    }
}
