//! The command contract: JSON shapes, exit codes, safe output, and the generated reference.

use crate::run::*;

/// Compares with a file of the repository, or rewrites it when snapshots are being updated.
pub fn assert_generated(path: &str, text: &str) {
    let file = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        std::fs::write(&file, text).unwrap();
    }
    assert!(
        std::fs::read_to_string(file).unwrap() == text,
        "{path} is out of date: run INSTA_UPDATE=always cargo test"
    );
}

/// A value's fields and their types, which is what a program relies on.
fn shape(value: &Value, path: &str, lines: &mut std::collections::BTreeSet<String>) {
    let kind = match value {
        Value::Object(fields) => {
            return fields.iter().for_each(|(key, field)| shape(field, &format!("{path}.{key}"), lines));
        }
        Value::Array(items) if !items.is_empty() => {
            return items.iter().for_each(|item| shape(item, &format!("{path}[]"), lines));
        }
        Value::Array(_) => "list",
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
    };
    lines.insert(format!("  {path}: {kind}\n"));
}

#[test]
fn every_command_keeps_its_json() {
    let (home, mut text) = (Home::new(), String::new());
    let proposal =
        json!({ "title": "T", "changes": [{ "path": "new.md", "content": "x" }, { "path": "x.txt", "content": "x" }] });
    home.write(home.dir.join("p.json"), proposal.to_string());
    let failure =
        crate::editor::said("user", json!([{ "type": "tool_result", "is_error": true, "content": "it broke down" }]));
    home.write(home.dir.join("t.jsonl"), format!("{failure}\n").repeat(3));
    home.write(home.dir.join("g.jsonl"), json!({ "query": "cache", "relevant": ["workers"] }).to_string());
    home.write(home.dir.join("r.json"), "{}");
    // Loads are reported only for an agent in use.
    home.write(home.dir.join(".claude.json"), "{}");
    home.git_in(&home.dir, &["init", "-q", "--bare", "remote.git"]);
    let script = include_str!("../fixtures/commands.txt");
    let (mut id, mut code, mut last) = (String::new(), String::new(), Value::Null);
    for line in script.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if line == "learn" {
            let habits = [["always sign the tags"; 3], ["keep prices in cents"; 3]].concat();
            // Whatever was typed before the script's `forget` is never read.
            crate::learn::write_conversations(&home, "", "2099-02", 0, &habits);
        }
        if line == "projects add blog" {
            home.repository("blog", &[("CLAUDE.md", "A root that has no baseline yet.\n")]);
        }
        let typed = line.replace("ID", &id).replace("CODE", &code);
        let words = typed
            .split(' ')
            .map(|word| word.strip_prefix('@').map_or(word, |at| last.pointer(at).expect(line).as_str().unwrap()));
        let ran = home.run(&words.chain(["--json"]).collect::<Vec<_>>());
        let (value, mut lines) = (ran.json(ran.code.unwrap()), Default::default());
        id = value["proposal"].as_str().or(value["proposals"][0]["id"].as_str()).unwrap_or(&id).to_owned();
        code = value["code"].as_str().unwrap_or(&code).to_owned();
        shape(&value, "", &mut lines);
        text += &format!("brain {line} -> {}\n{}", ran.code.unwrap(), String::from_iter(lines));
        last = value;
    }
    insta::with_settings!({ snapshot_path => "../../snapshots", prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!("json", text);
    });
}

#[test]
fn escape_sequences_are_shown_and_never_obeyed() {
    let home = Home::with(&[("a.md", "x\n")]);
    home.ok(&["changes"]);
    let (name, text) = ("bad\x1b[2J.md", "# \x1b]0;title\x07 trap\n\u{9b}31m \u{202e} trap\r over\n");
    home.write(name, text);
    home.accept(&home.propose(json!([{ "path": name, "content": format!("{text}\x1b[1m\n") }])));
    for command in [
        &["list"][..],
        &["show", name],
        &["recall", "trap"],
        &["changes", "--diff"],
        &["log", "--all"],
        &["show", "no\x1bsuch"],
    ] {
        for flags in [&[][..], &["--json"]] {
            let ran = home.run(&[command, flags].concat());
            let printed = ran.stdout + &ran.stderr;
            assert!(!printed.is_empty(), "{command:?}: {printed:?}");
            assert!(!printed.contains(['\x1b', '\x07', '\r', '\u{9b}', '\u{202e}']), "{command:?}: {printed:?}");
        }
    }
    assert!(home.ok(&["show", name])["body"].as_str().unwrap().starts_with(text));
}

#[test]
fn help_fits_one_screen_and_leads_to_the_rest() {
    let help = Home::new().run(&["--help"]).stdout;
    assert!(help.lines().count() <= 23, "{help}");
    assert!(help.lines().all(|line| line.chars().count() <= 80), "{help}");
    assert!(help.contains("`brain commands`"));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let (home, (reader, writer)) = (Home::with(&[("a.md", "x\n")]), std::io::pipe().unwrap());
    drop(reader);
    let output = home.program(BRAIN).arg("list").stdout(writer).output().unwrap();
    assert!(output.status.success());
    assert!(output.stderr.is_empty());
}

#[test]
fn the_command_reference_is_current() {
    fn section(home: &Home, path: &[&str], text: &mut String) {
        let help = home.run(&[path, &["--help"]].concat()).stdout;
        let is_global = |line: &&str| {
            !path.is_empty()
                && ["--trunk <", "BRAIN_TRUNK", "--json ", "-h, --help"].iter().any(|flag| line.contains(flag))
        };
        let own: Vec<_> = help.lines().filter(|line| !is_global(line)).collect();
        *text += &format!(
            "\n## {}\n\n```text\n{}\n```\n",
            [&["brain"], path].concat().join(" "),
            own.join("\n").trim_end().trim_end_matches("Options:").trim_end()
        );
        // The first screen of help names only the daily commands.
        let help = if path.is_empty() { format!("\n\n\n\n{}", home.run(&["commands"]).stdout) } else { help };
        if path.is_empty() {
            *text += &format!("\n```text\n{}\n```\n", help.trim());
        }
        let listings =
            help.split("\n\n").skip(2).filter(|block| !block.starts_with("Options") && !block.starts_with("Arguments"));
        for name in listings
            .flat_map(|block| block.lines().skip(1))
            .filter(|line| !line.starts_with("   "))
            .filter_map(|line| line.split_whitespace().next())
        {
            section(home, &[path, &[name]].concat(), text);
        }
    }
    let mut text = String::from(
        "# Commands\n\nGenerated from the command tree. [Scripting](scripting.md) covers JSON and exit codes.\n",
    );
    section(&Home::new(), &[], &mut text);
    assert_generated("docs/commands.md", &text);
}
