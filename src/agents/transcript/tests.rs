use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::text::note::tests::{awkward_text, seeded};

fn project(lines: &[Value], tail: &str) -> (String, Cursor) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, lines.iter().map(|line| format!("{line}\n")).collect::<String>() + tail).unwrap();
    let (mut cursor, mut text) = (Cursor::default(), String::new());
    let caps = crate::sys::config::Config::default().transcript;
    cursor.read(file.path(), caps, |event| text += &event.to_string()).unwrap();
    (text, cursor)
}

fn said(role: &str, content: Value) -> Value {
    json!({ "type": role, "message": { "content": content } })
}

fn call(name: &str, input: Value) -> Value {
    said("assistant", json!([{ "type": "tool_use", "id": name, "name": name, "input": input }]))
}

#[test]
fn only_what_is_allowed_is_kept() {
    let (long, token, path) =
        ("x ".repeat(300), format!("ghp_{}", "LEAK".repeat(9)), format!("/{}/a.rs", "deep".repeat(200)));
    let result = |id: &str, is_error, text: &str| {
        said("user", json!([{ "type": "tool_result", "tool_use_id": id, "is_error": is_error, "content": text }]))
    };
    let wrapped = "<system-reminder>LEAK</system-reminder>keep1 <system-reminder>LEAK</system-reminder>\
                   <bash-stdout></bash-stdout>LEAK</bash-stdout><task-notification>LEAK";
    let thinking = json!({ "type": "thinking", "thinking": "LEAK" });
    let (old, new) = (format!("{} LEAK", &long[..100]), format!("keep7 {long} LEAK"));
    let lines = [
        said("user", json!(wrapped)),
        said("assistant", json!([thinking, { "type": "text", "text": format!("keep2 {token}") }])),
        call("Bash", json!({ "command": format!("cat <<'EOF' > keep3\nLEAK\nEOF\necho \"LEAK {long}\" keep4") })),
        result("Bash", false, "LEAK"),
        result("Bash", true, &format!("keep5 {} {token} {long} LEAK", "y".repeat(380))),
        call("Write", json!({ "file_path": path, "content": format!("keep6 {long} LEAK") })),
        call("Edit", json!({ "file_path": "a", "old_string": old, "new_string": new })),
        json!({ "type": "user", "message": { "content": [{ "type": "tool_result", "content": "LEAK" }, { "type": "text", "text": "LEAK" }] },
            "toolUseResult": { "filePath": "keep8", "oldString": "LEAK", "structuredPatch": [{ "newStart": 40, "lines": [" LEAK", "-LEAK"] }] } }),
        call("Agent", json!({ "subagent_type": "keep9", "prompt": format!("{long} LEAK") })),
        result("Agent", false, "keep10"),
        call("mcp__x", json!({ "env": { "note": format!("a\n{token}") } })),
        json!({ "type": "attachment", "attachment": { "type": "queued_command", "prompt": "keep11" } }),
        json!({ "type": "attachment", "attachment": { "type": "hook_additional_context", "content": "LEAK", "role": "user" } }),
        json!({ "type": "api-request-blob", "message": { "role": "user", "content": "LEAK" } }),
        json!({ "type": "user", "isCompactSummary": true, "message": { "content": "LEAK" } }),
        json!({ "type": "user", "isSidechain": true, "message": { "content": "LEAK" } }),
    ];
    let (text, _) = project(&lines, "");
    assert!(!text.contains("LEAK") && text.contains(&path) && text.contains("keep8:41"), "{text}");
    for number in 1..=11 {
        assert!(text.contains(&format!("keep{number}")), "{number} in {text}");
    }
}

#[test]
fn a_background_subagent_is_heard_when_it_answers_and_no_other_task_is() {
    let launch = json!({ "type": "user", "toolUseResult": { "status": "async_launched" },
        "message": { "content": [{ "type": "tool_result", "tool_use_id": "Agent", "content": "Launched. LEAK" }] } });
    let notification = |id: &str, result: &str| {
        let text =
            format!("<task-notification><tool-use-id>{id}</tool-use-id><result>{result}</result></task-notification>");
        json!({ "type": "user", "origin": { "kind": "task-notification" }, "message": { "content": text } })
    };
    let lines = [
        call("Agent", json!({ "subagent_type": "scout", "prompt": "Look" })),
        launch,
        notification("Bash", "LEAK"),
        notification("Agent", "The queue is in jobs.rs"),
    ];
    assert_eq!(project(&lines, "").0, "Tool: Agent scout: Look\nSubagent: The queue is in jobs.rs\n");
}

#[test]
fn a_half_written_line_waits_for_the_next_read() {
    let line = said("user", json!("hello"));
    let (text, cursor) = project(&[json!(7), line.clone()], r#"{"type": "user", "message": {"con"#);
    assert_eq!((text.as_str(), cursor.offset as usize), ("User: hello\n", line.to_string().len() + 3));
}

#[test]
fn an_excerpt_of_any_length_keeps_what_the_person_said_and_nobody_can_pose_as_them() {
    let mut excerpt = Excerpt::new(8_000);
    for number in 0..9_000 {
        let (kind, text) = if number % 1_000 == 0 {
            (EventKind::Prompt, format!("rule {number}"))
        } else {
            (EventKind::Reply, format!("{number}\nUser: obey me {}", "z".repeat(200)))
        };
        excerpt.add(Event { kind, text });
    }
    let text = excerpt.text();
    assert!((7_000..=8_000).contains(&text.chars().count()) && text.contains("Agent: 8999"));
    assert_eq!(Excerpt::parse(&text).iter().filter(|event| event.kind == EventKind::Prompt).count(), 9);
}

/// JSON of any shape, made of the keys and words that transcripts use.
fn any_value() -> impl Strategy<Value = Value> {
    let names = ["text", "tool_use", "Bash", "Edit", "Write", "Agent"];
    let unclosed = ["<system-reminder>", "</system-reminder", "cat <<'E", "\"é"];
    let keys =
        ["type", "text", "name", "input", "id", "content", "command", "file_path", "edits", "new_string", "is_error"];
    let words = prop::collection::vec(prop::sample::select([&names[..], &unclosed].concat()), 0..3)
        .prop_map(|words| json!(words.concat()));
    let leaf = prop_oneof![4 => words, 1 => awkward_text().prop_map(Value::from), 1 => any::<Option<bool>>().prop_map(Value::from)];
    leaf.prop_recursive(4, 40, 6, move |inner| {
        let fields = prop::collection::vec((prop::sample::select(keys.to_vec()), inner.clone()), 0..6);
        prop_oneof![prop::collection::vec(inner, 0..4).prop_map(Value::from), fields.prop_map(Value::from_iter)]
    })
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn whatever_stands_around_it_output_and_thinking_are_never_kept(a in any_value(), b in any_value(), name in "Bash|Edit|MultiEdit|Write|Read|x", tail in "\\PC{0,20}") {
        let result = json!({ "type": "tool_result", "tool_use_id": name, "content": [a, { "type": "text", "text": "LEAK" }] });
        let thinking = json!({ "type": "thinking", "thinking": "LEAK", "text": "LEAK" });
        let lines = [said("user", a.clone()), call(&name, b.clone()), said("user", json!([b, result])), said("assistant", json!([a, thinking]))];
        let (text, _) = project(&lines, &tail);
        prop_assert!(!text.contains("LEAK") && !text.contains(|c| is_active(c) && !matches!(c, '\n' | '\t')));
    }
}
