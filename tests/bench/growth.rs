//! Measures how the time of a command grows with ten times the input. Linear work grows at most about ten times.

use std::{fs, io::Write};

use serde_json::json;

use crate::{
    daily::{Editor, memory_of},
    home::Home,
    timing::{medians, report, report_ratio, time, verdict},
};

const FACTS: &str = "projects/shop/facts.md";

/// Given the size, it returns the time taken.
type Case = fn(usize) -> f64;

pub fn measure(_: &Home, _: &[String]) {
    let cases: [(&str, usize, Case); 11] = [
        ("slim, sections", 150, |count| slim(count, &[])),
        ("slim --target, sections", 150, |count| slim(count, &["--target", "500"])),
        ("archive, notes of one index", 200, archive),
        ("merge, facts", 500, merge),
        ("check, citations on one line", 1_000, citations),
        ("changes, MB of a new transcript", 30, |megabytes| with_long_transcript(megabytes).0.time(&["changes"])),
        ("changes, MB of a transcript that grew", 30, grown_transcript),
        ("changes, subagents", 30, subagents),
        ("MCP show, secrets in a note", 3_000, show_secrets),
        ("share, reference links", 1_500, share_links),
        ("sync, facts edited on both sides", 6_000, sync_facts),
    ];
    for (what, size, run) in cases {
        let [small, large] = medians(3, || [size, size * 10].map(run));
        report_ratio(&format!("{what}: {} to {size}", size * 10), large, small, 15.0);
    }
    for (what, edited) in [("a file that is no note", "draft.md"), ("the note", "CLAUDE.md")] {
        let (home, _) = in_project("- Keep names short.\n");
        append_edits(&home, "talk.jsonl", edited, 300 * EDITS_PER_MEGABYTE);
        let peak = home.peak_memory(&["changes"]);
        let peak = peak.map_or("needs GNU time".into(), |peak| format!("{peak:.0} MB; {}", verdict(peak, 100.0)));
        report(&format!("memory, 300 MB of edits to {what}"), peak);
    }
}

/// A home with one repository, whose `CLAUDE.md` has this text and a change that waits.
fn in_project(instructions: &str) -> (Home, Editor) {
    let mut home = Home::new();
    let editor = Editor::of(home.write(home.dir.join("shop/CLAUDE.md"), instructions));
    home.cwd = home.write(home.dir.join("shop/src/main.ts"), "").ancestors().nth(2).unwrap().into();
    let identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com"];
    for args in [&["init", "-q"][..], &["add", "-A"], &["commit", "-qm", "Start"]] {
        time(home.program("git").args(identity).args(args));
    }
    home.time(&["changes"]);
    editor.edit();
    (home, editor)
}

fn slim(count: usize, options: &[&str]) -> f64 {
    let section = |at| {
        let row = |part| {
            format!("| `svc{at}.part{part}` | Holds the records of stage {part} for service {at} | {at}{part} |\n")
        };
        let rows: String = (0..24).map(row).collect();
        format!("## Reference for service {at}\n\n| Name | Purpose | Port |\n|---|---|---|\n{rows}\n")
    };
    let (home, _) =
        in_project(&format!("# Shop\n\n- Never push to main.\n\n{}", String::from_iter((0..count).map(section))));
    let taken = home.time(&[&["wash", "slim"], options].concat());
    assert_eq!(home.json(&["status"])["proposals"], 1, "slim {options:?} proposed nothing");
    taken
}

fn archive(count: usize) -> f64 {
    let home = Home::new();
    let paths: Vec<_> = (0..count).map(|at| format!("lessons/note-{at}.md")).collect();
    for (at, path) in paths.iter().enumerate() {
        home.write(path, format!("Service {at} keeps its jobs in a queue. See [[note-{}]].\n", (at + 1) % count));
    }
    home.write("MEMORY.md", String::from_iter(paths.iter().map(|path| format!("- [A note]({path}): on a queue\n"))));
    home.time(&Vec::from_iter(["archive"].into_iter().chain(paths.iter().map(String::as_str))))
}

fn merge(count: usize) -> f64 {
    let home = Home::new();
    for (name, first) in [("one", 0), ("other", count / 2)] {
        let facts = (first..first + count).map(|at| format!("- The svc{at} worker keeps {at} jobs in its queue\n"));
        home.write(format!("lessons/{name}.md"), String::from_iter(facts));
    }
    home.time(&["merge", "one", "other"])
}

fn citations(count: usize) -> f64 {
    let cited = (0..count).map(|at| format!("`src/part{at}.ts` with `step{at}()`, "));
    in_project(&format!("The parts are {}and no more.\n", String::from_iter(cited))).0.time(&["check"])
}

const EDITS_PER_MEGABYTE: usize = 20;

/// Adds edits of one file to a transcript of Claude Code's, which is named by its path among the project's.
fn append_edits(home: &Home, transcript: &str, edited: &str, count: usize) {
    let transcript = memory_of(home, &home.cwd).with_file_name(transcript);
    fs::create_dir_all(transcript.with_file_name("")).unwrap();
    let mut file = fs::File::options().create(true).append(true).open(transcript).unwrap();
    let line = |kind: &str, content| {
        let time = jiff::Timestamp::now().to_string();
        json!({ "type": kind, "sessionId": "talk", "cwd": home.cwd, "timestamp": time, "message": { "content": content } })
    };
    let text = "A line of a draft.\n".repeat((1 << 20) / EDITS_PER_MEGABYTE / 20);
    let input = json!({ "file_path": home.cwd.join(edited), "content": text });
    let call = line("assistant", json!([{ "type": "tool_use", "id": "call", "name": "Write", "input": input }]));
    let edit = format!("{call}\n{}\n", line("user", json!([{ "type": "tool_result", "tool_use_id": "call" }])));
    writeln!(file, "{}", line("user", json!("Tidy up"))).unwrap();
    (0..count).for_each(|_| file.write_all(edit.as_bytes()).unwrap());
}

/// The transcript edited the waiting note once, and then a file that is no note.
fn with_long_transcript(megabytes: usize) -> (Home, Editor) {
    let (home, editor) = in_project("- Keep names short.\n");
    append_edits(&home, "talk.jsonl", "CLAUDE.md", 1);
    append_edits(&home, "talk.jsonl", "draft.md", megabytes * EDITS_PER_MEGABYTE);
    (home, editor)
}

fn grown_transcript(megabytes: usize) -> f64 {
    let (home, editor) = with_long_transcript(megabytes);
    home.time(&["changes"]);
    append_edits(&home, "talk.jsonl", "CLAUDE.md", 1);
    editor.after_edit(|| home.time(&["changes"]))
}

/// Each edited the waiting note, and their conversation grows with their number.
fn subagents(count: usize) -> f64 {
    let (home, _) = with_long_transcript(count / 10);
    (0..count).for_each(|at| append_edits(&home, &format!("talk/subagents/agent-{at}.jsonl"), "CLAUDE.md", 1));
    home.time(&["changes"])
}

fn show_secrets(count: usize) -> f64 {
    let home = Home::new();
    home.write("lessons/keys.md", (0..count).map(|at| format!("- DB_PASSWORD=Rq9x{at}Wv77aa\n")).collect::<String>());
    let (taken, reply) = home.time_tool("show", &json!({ "note": "keys" }));
    assert!(reply.contains("MASKED_SECRET"));
    taken
}

fn share_links(count: usize) -> f64 {
    let home = Home::new();
    let facts: String = (0..count).map(|at| format!("- Service {at} is in [its guide][g{at}]\n")).collect();
    let definitions: String = (0..count).map(|at| format!("[g{at}]: https://example.test/{at}\n")).collect();
    home.write(FACTS, format!("{facts}\n{definitions}"));
    home.time(&["knit", "share", "shop", "--yes", "--file", "bundle"])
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
        home.time(&["init"]);
        time(home.program("git").arg("-C").arg(home.trunk()).args(["remote", "add", "origin"]).arg(&remote));
        home.time(&["sync", "--yes"]);
    }
    laptop.write(FACTS, facts(1, 20));
    laptop.time(&["sync"]);
    desk.write(FACTS, facts(7, 30));
    let taken = desk.time(&["sync"]);
    assert!(fs::read_to_string(desk.trunk().join(FACTS)).unwrap().contains("svc101 worker keeps 20"));
    taken
}
