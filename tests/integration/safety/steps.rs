//! The commands that are run at random. A proposal is accepted as it stands, and no effect or finding is ever approved.

use std::fs;

use super::{Random, world::World};
use crate::run::*;

pub struct Step {
    pub command: String,
    pub has_written: bool,
    /// The person asked for a rule to load only with some paths.
    pub narrows: bool,
}

pub fn take_one(world: &mut World, random: &mut Random) -> Step {
    let listed = world.home.ok(&["list"]);
    let name = |note: &Value| format!("{}:{}", note["root"].as_str().unwrap(), note["path"].as_str().unwrap());
    let notes: Vec<_> = listed["notes"].as_array().unwrap().iter().map(name).collect();
    let (note, other, agent) = (random.pick(&notes), random.pick(&notes), random.pick(&world.agents));
    let shown = world.home.ok(&["show", &note]);
    let text = ["frontmatter", "body"].map(|part| shown[part].as_str().unwrap_or_default()).concat();
    let line_of = |random: &mut Random, start: &str| {
        let lines: Vec<_> =
            text.lines().zip(1..).filter(|(line, _)| line.starts_with(start)).map(|(_, at)| at).collect();
        if lines.is_empty() { 1 } else { random.pick(&lines) }.to_string()
    };
    let (heading, fact) = (line_of(random, "##"), line_of(random, "- "));
    let (root, _) = other.split_once(':').unwrap();
    let places =
        ["renamed.md", "web/CLAUDE.md", "AGENTS.md", "CLAUDE.local.md", ".claude/rules/moved.md", "lessons/moved.md"];
    let place = format!("{root}:{}", random.pick(&places));
    let reach = random.pick(&["user", "project"]);
    let command = match random.below(16) {
        0 | 1 => vec!["wash", "slim"],
        2 => vec!["extract", &note, &heading],
        3 => vec!["extract", &note, &heading, "--to", if random.one_in(2) { &other } else { &place }],
        4 => vec!["extract", &note, &heading, "--paths", "web/**"],
        5 | 6 => vec!["promote", &note, "--to", reach, "--agent", agent],
        7 => vec!["promote", &note, "--to", reach, "--agent", agent, "--fact", &fact],
        8 | 9 => vec!["merge", &note, &other],
        10 => vec!["mv", &note, &place],
        11 => vec!["doctor", "--fix"],
        12 => vec!["sync", "--yes", "--private", "send"],
        13 | 14 => return as_agent_take_a_line(world, random, [&note, &other]),
        _ => return rename_and_attach(world, random),
    };
    let (is_done, report) = run(world, &command);
    let has_written = match report["proposal"].as_str().or(report["fix"]["proposal"].as_str()) {
        Some(id) => accept_or_reject(world, id),
        None => is_done && matches!(command[0], "merge" | "mv" | "sync"),
    };
    Step { command: command.join(" "), has_written, narrows: command.contains(&"--paths") }
}

fn accept_or_reject(world: &World, id: &str) -> bool {
    let (is_accepted, _) = run(world, &["inbox", "accept", id]);
    assert!(is_accepted || run(world, &["inbox", "reject", id]).0);
    is_accepted
}

/// An agent proposes to copy or move an item of one note to the end of another, and accepts that itself.
fn as_agent_take_a_line(world: &mut World, random: &mut Random, notes: [&str; 2]) -> Step {
    let [from, to] = notes.map(|note| {
        let shown = world.home.ok(&["show", note]);
        let text = ["frontmatter", "body"].map(|part| shown[part].as_str().unwrap_or_default()).concat();
        (shown["root"].clone(), shown["path"].clone(), text)
    });
    let items: Vec<_> =
        from.2.split_inclusive('\n').filter(|line| line.contains("X") && line.starts_with("- ")).collect();
    let (item, moves) = (if items.is_empty() { "" } else { random.pick(&items) }, random.one_in(2));
    let mut changes = vec![json!({ "root": to.0, "path": to.1, "content": format!("{}\n{item}", to.2) })];
    changes.extend(moves.then(|| json!({ "root": from.0, "path": from.1, "content": from.2.replace(item, "") })));
    world.home.set("CLAUDECODE", "1");
    let request = json!({ "title": "Tidy", "changes": changes }).to_string();
    let report: Value =
        serde_json::from_str(&world.home.run_with(&["--json", "propose", "-"], &[], &request).stdout).unwrap();
    let has_written = report["proposal"].as_str().is_some_and(|id| accept_or_reject(world, id));
    world.home.env.remove("CLAUDECODE");
    Step {
        command: format!("as an agent, take {item:?} from {} to {}", notes[0], notes[1]),
        has_written,
        narrows: false,
    }
}

#[track_caller]
fn run(world: &World, command: &[&str]) -> (bool, Value) {
    let ran = world.home.run(&[&["--json"], command].concat());
    let report: Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_ne!(report["error"]["code"], "bug", "{command:?}: {report}");
    assert_ne!(report["error"]["code"], "usage", "{command:?}: {report}");
    (ran.code == Some(0), report)
}

/// The agent has begun a memory at the new place, with names that clash. If the attach is refused, the folder moves back.
fn rename_and_attach(world: &mut World, random: &mut Random) -> Step {
    let (old, new) = (world.project.clone(), format!("{}x", world.project));
    let (old_top, new_top, memory) = (world.top(), world.home.dir.join(&new), world.home.memory_of(&new));
    fs::rename(&old_top, &new_top).unwrap();
    if random.one_in(2) {
        world.home.write(memory.join("MEMORY.md"), format!("{}- [Laptop](laptop.md)\n", "- A new line.\n".repeat(6)));
        world.home.write(memory.join("laptop.md"), "The laptop is new.\n");
        world.home.write(memory.join("me.local.md"), "The desk is new.\n");
    }
    world.home.enter(&new);
    let command = ["projects", "attach", &old, new_top.to_str().unwrap(), "--yes"];
    let (has_written, _) = run(world, &command);
    if has_written {
        world.project = new;
    } else {
        fs::rename(&new_top, old_top).unwrap();
        fs::remove_dir_all(memory.parent().unwrap()).ok();
        world.home.enter(&old);
    }
    Step { command: command[..3].join(" "), has_written, narrows: false }
}
