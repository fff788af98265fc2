//! Measures a home with many repositories and memory folders, beside one with a single project.

use std::{fs, path::Path, process::Stdio};

use crate::{
    console,
    home::{BRAIN, Home},
    milliseconds, percentile, report, time,
};

const REPOSITORIES: usize = 50;
const FILES: usize = 5_000;
const MEMORY_FOLDERS: usize = 300;
const NOTES: usize = 8;
const ROUNDS: usize = 21;

fn git(home: &Home, top: &Path, args: &[&str]) {
    let identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com"];
    assert!(home.program("git").arg("-C").arg(top).args(identity).args(args).status().unwrap().success());
}

/// Lays out the projects, with the text of the trunk's notes as their instructions and memory.
fn lay_out(home: &Home, source: &Home, repositories: usize, memory_folders: usize) {
    let text = |number: usize| {
        let note = fs::read_to_string(source.trunk().join(crate::corpus::path(number % 1_000))).unwrap();
        note.split_once("]].\n").unwrap().1.to_owned()
    };
    for project in 0..memory_folders {
        let top = home.dir.join(format!("code/project-{project}"));
        fs::create_dir_all(&top).unwrap();
        if project < repositories {
            for file in 0..FILES {
                home.write(top.join(format!("src/m{}/f{file}.rs", file / 50)), "");
            }
            home.write(
                top.join("CLAUDE.md"),
                (0..5).map(|part| text(project * 5 + part)).collect::<String>() + "\n\n@AGENTS.md\n",
            );
            for (number, path) in ["AGENTS.md", "src/m1/CLAUDE.md", ".claude/rules/style.md"].iter().enumerate() {
                home.write(top.join(path), text(500 + project * 3 + number));
            }
            git(home, &top, &["init", "-q"]);
            git(home, &top, &["add", "-A"]);
            git(home, &top, &["commit", "-qm", &project.to_string()]);
        }
        let slug = top.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let memory = home.dir.join(".claude/projects").join(slug).join("memory");
        let mut index = String::new();
        for note in 0..NOTES {
            let body = text(project * NOTES + note);
            let header = format!("---\nname: n{note}\ndescription: Note {note}\ntype: project\n---\n");
            home.write(memory.join(format!("n{note}.md")), header + &body[..body.floor_char_boundary(1_000)]);
            index += &format!("- [n{note}](n{note}.md): Note {note}\n");
        }
        home.write(memory.join("MEMORY.md"), index);
    }
}

pub fn measure(source: &Home, words: &[String]) {
    let homes = [(REPOSITORIES, MEMORY_FOLDERS), (1, 1)].map(|(repositories, memory_folders)| {
        let mut home = Home::new();
        lay_out(&home, source, repositories, memory_folders);
        home.cwd = home.dir.join("code/project-0");
        home
    });
    let brain = |home: &Home, args: &[&str]| time(home.program(BRAIN).arg("--json").args(args)).unwrap();
    let recall = ["recall", words[0].as_str()];
    println!("{REPOSITORIES} repositories of {FILES} files, and {MEMORY_FOLDERS} memory folders of {NOTES} notes");
    report("the first status", format!("{:.0} ms", brain(&homes[0], &["status"])));
    report("the first recall", format!("{:.0} ms", brain(&homes[0], &recall)));
    brain(&homes[1], &["status"]);
    brain(&homes[1], &recall);
    for args in [&["status"][..], &["context"], &["changes"], &["projects"], &recall] {
        let taken = percentile((0..ROUNDS).map(|_| brain(&homes[0], args)).collect(), 0.5);
        report(args[0], format!("{taken:.1} ms"));
    }
    report(
        "first frame",
        format!("{:.1} ms", percentile((0..5).map(|_| console::first_frame(&homes[0])).collect(), 0.5)),
    );

    for hook in ["prompt", "post-tool", "session-start"] {
        let run = |home: &Home| {
            let edited = serde_json::json!({ "file_path": home.cwd.join("CLAUDE.md") });
            let input = serde_json::json!({ "session_id": "bench", "cwd": home.cwd, "prompt": words.join(" "), "tool_name": "Edit", "tool_input": edited });
            let input = fs::File::open(home.write(home.dir.join("input"), input.to_string())).unwrap();
            let mut command = home.program(BRAIN);
            command.args(["hooks", hook]).stdin(input).stdout(Stdio::null());
            let taken = milliseconds(|| assert!(command.status().unwrap().success()));
            // The worker that a start wakes must not run during the next round.
            if hook == "session-start" {
                std::thread::sleep(std::time::Duration::from_millis(700));
            }
            taken
        };
        let rounds: Vec<_> = (0..ROUNDS).map(|_| [run(&homes[0]), run(&homes[1])]).collect();
        let [many, one] = [0, 1].map(|at| percentile(rounds.iter().map(|round| round[at]).collect(), 0.5));
        report(&format!("hooks {hook}"), format!("{many:.1} ms ({:.2} times one project's)", many / one));
    }
}
