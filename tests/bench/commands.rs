//! Times each command that needs no network or model, each MCP tool and each hook right after an edit, the slowest first.

use serde_json::json;

use crate::{
    corpus,
    daily::Editor,
    home::Home,
    recall::PROMPT,
    timing::{median, medians, report},
};

const ROUNDS: usize = 5;
const READING: [&str; 29] = [
    "version",
    "status",
    "changes",
    "inbox",
    "doctor",
    "review",
    "coherence",
    "next",
    "metrics",
    "map",
    "list",
    "show note-7",
    "roots",
    "projects",
    "context",
    "log",
    "blame note-0",
    "history note-0",
    "leakcheck",
    "wash gauge",
    "wash plan",
    "knit share p000 --dry-run",
    "knit list",
    "sync list",
    "audit",
    "credit",
    "utility",
    "observe",
    "config list",
];
/// Each is followed by an `undo`.
const WRITING: [&str; 7] = [
    "remember Prices are kept in cents",
    "mv note-7 seven",
    "set note-7 --tag money",
    "archive note-7",
    "merge note-7 note-8",
    "changes keep",
    "changes revert note-0",
];
const HOOKS: [&str; 6] =
    ["hooks session-start", "hooks prompt", "hooks post-tool", "hooks stop", "statusline", "capsule"];

fn words_of(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

pub fn measure(home: &Home, words: &[String]) {
    let (editor, query) = (Editor::of(home.trunk().join(corpus::path(0))), words.join(" "));
    // Sampled text may end inside a code block, and such notes are not merged.
    for number in [7, 8] {
        home.write(home.trunk().join(corpus::path(number)), format!("- Queue {number} is emptied at night.\n"));
    }
    home.time(&["status"]);
    let mut rows = Vec::new();
    for line in READING.into_iter().chain([&*format!("recall {query}")]) {
        rows.push((line.to_owned(), median(ROUNDS, || editor.after_edit(|| home.time(&words_of(line))))));
    }
    for line in WRITING {
        let [done, undone] =
            medians(ROUNDS, || [editor.after_edit(|| home.time(&words_of(line))), home.time(&["undo"])]);
        rows.extend([(line.to_owned(), done), (format!("undo of {line}"), undone)]);
    }
    for (tool, arguments) in [
        ("recall", json!({ "query": query })),
        ("show", json!({ "note": "lesson" })),
        ("remember", json!({ "text": "Refunds take five days" })),
        ("next", json!({})),
        ("status", json!({})),
    ] {
        home.write("lessons/lesson.md", "Prices are kept in cents.\n");
        rows.push((format!("MCP {tool}"), median(ROUNDS, || editor.after_edit(|| home.time_tool(tool, &arguments).0))));
    }
    for line in HOOKS {
        rows.push((line.to_owned(), median(ROUNDS, || editor.after_edit(|| home.time_hook(&words_of(line), PROMPT)))));
    }
    let walk = median(ROUNDS, || home.time_bare_walk());
    rows.sort_by(|a, b| b.1.total_cmp(&a.1));
    for (what, taken) in rows {
        report(&what, format!("{taken:.0} ms, {:.1} times the bare walk", taken / walk));
    }
}
