//! The MCP server, spoken to as a client does.

use std::{
    io::{BufRead, BufReader, Write},
    process::Stdio,
};

use crate::{editor::*, run::*};

/// The schemas are derived, so a change to a type or to the library could alter them unnoticed.
fn assert_schemas(tools: &Value) {
    let object = |properties: Value, required: &[&str]| json!({ "type": "object", "properties": properties, "required": required });
    let text = |about: &str| json!({ "type": "string", "description": about });
    let kinds = json!({ "type": "string", "enum": ["user", "feedback", "project", "reference", "lesson"] });
    let recall = json!({
        "query": text("Words or a question"),
        "limit": { "type": "integer", "minimum": 1, "maximum": 25 },
        "type": kinds,
        "lines": { "type": "boolean", "description": "Also return the best passages, with line numbers" },
    });
    let remember = json!({
        "text": text("One fact that stands alone"),
        "name": text("In kebab case"),
        "type": kinds,
        "project": text("The current project's name, to file it there"),
    });
    let change = json!({
        "path": text("Within its root"),
        "root": text("By default the trunk"),
        "content": text("The whole new text"),
        "delete": { "type": "boolean" },
        "expect_sha256": text("From show"),
    });
    let propose = json!({
        "title": text("What it does, in a line"),
        "changes": { "type": "array", "items": object(change, &["path"]) },
    });
    let expected = [
        object(recall, &["query"]),
        object(
            json!({ "note": text("A name, a path or ROOT:path"), "from_line": { "type": "integer", "minimum": 0, "description": "For a long note: the `next_line` of the last result" } }),
            &["note"],
        ),
        object(remember, &["text"]),
        object(propose, &["title", "changes"]),
        object(json!({}), &[]),
        object(json!({}), &[]),
    ];
    for (position, schema) in expected.iter().enumerate() {
        assert_eq!(&tools[position]["inputSchema"], schema);
    }
}

#[test]
fn an_agent_sees_its_project_and_can_only_remember_and_propose() {
    let home = shop();
    home.write(
        "projects/shop/db.md",
        typed("project", "The database") + "DB_PASSWORD=opensesame99 [[diary]]\n\nNext: migrate\n",
    );
    home.write("life/diary.md", typed("user", "HIDDEN database") + "[[db]]\n");
    let mut child = home.program(BRAIN).arg("mcp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut lines) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    let mut ask = |method: &str, params: Value| {
        writeln!(input, "{}", json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params })).unwrap();
        let reply = lines.next().unwrap().unwrap();
        if method == "initialize" {
            writeln!(input, "{}", json!({ "jsonrpc": "2.0", "method": "notifications/initialized" })).unwrap();
        }
        assert!(!reply.contains("HIDDEN"), "{reply}");
        assert!(!reply.contains("opensesame"), "{reply}");
        serde_json::from_str::<Value>(&reply).unwrap()["result"].clone()
    };
    ask(
        "initialize",
        json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "test", "version": "1" } }),
    );
    let tools = ask("tools/list", json!({}))["tools"].clone();
    assert_eq!(column(&tools, "name"), ["recall", "show", "remember", "propose", "next", "status"]);
    assert_schemas(&tools);
    let mut call = |name: &str, arguments: Value| {
        serde_json::from_str::<Value>(
            ask("tools/call", json!({ "name": name, "arguments": arguments }))["content"][0]["text"].as_str().unwrap(),
        )
        .unwrap()
    };
    assert_eq!(column(&call("recall", json!({ "query": "database" }))["results"], "path"), ["projects/shop/db.md"]);
    assert_eq!(call("show", json!({ "note": "diary" }))["error"]["code"], "not_found");
    assert_eq!(
        call("propose", json!({ "title": "T", "changes": [{ "path": "life/diary.md", "delete": true }] }))["error"]["code"],
        "outside_root"
    );
    assert_eq!(call("next", json!({}))["points"][0]["steps"], json!(["migrate"]));
    let shown = call("show", json!({ "note": "db" }));
    let content = format!("{}{}More\n", shown["frontmatter"].as_str().unwrap(), shown["body"].as_str().unwrap());
    let proposed =
        call("propose", json!({ "title": "T", "changes": [{ "path": "projects/shop/db.md", "content": content }] }));
    call("status", json!({}));
    assert_eq!(
        call("remember", json!({ "text": "Ship on Tuesdays", "type": "project" }))["path"],
        "projects/shop/ship-on-tuesdays.md"
    );
    drop(input);
    assert!(child.wait().unwrap().success());
    assert_eq!(shown["backlinks"], json!([]));
    home.ok(&["inbox", "accept", proposed["proposal"].as_str().unwrap()]);
    assert!(home.read("projects/shop/db.md").contains("opensesame99"));
    assert!(column(&home.ok(&["changes"])["changes"], "path").contains(&"projects/shop/ship-on-tuesdays.md".into()));
}
