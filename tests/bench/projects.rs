//! Measures a home with many repositories and memory folders, beside one with a single project.

use std::{fs, path::Path};

use crate::{
    OPTIONS, console,
    daily::{COMMANDS, Editor, memory_of},
    home::Home,
    timing::{median, medians, report, report_ratio, time},
};

const REPOSITORIES: usize = 50;
const FILES: usize = 5_000;
const MEMORY_FOLDERS: usize = 300;
const NOTES: usize = 8;
const ROUNDS: usize = 11;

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
        let memory = memory_of(home, &top);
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
    let [many, one] = &homes;
    let editor = Editor::of(many.cwd.join("CLAUDE.md"));
    let recall = ["recall", words[0].as_str()];
    println!("{REPOSITORIES} repositories of {FILES} files, and {MEMORY_FOLDERS} memory folders of {NOTES} notes");
    for args in [&["status"][..], &recall] {
        report(&format!("the first {}", args[0]), format!("{:.0} ms", many.time(args)));
        one.time(args);
    }
    for command in COMMANDS {
        let own = || editor.after_edit(|| many.time(&[command]));
        let what = format!("{command} after an edit");
        if let Some(earlier) = &OPTIONS.earlier {
            let folders = ["XDG_STATE_HOME", "XDG_CACHE_HOME"].map(|name| (name, many.dir.join("earlier").join(name)));
            let earlier = || time(many.program(earlier).envs(folders.clone()).args(["--json", command])).unwrap();
            let [taken, before] = medians(ROUNDS, || [own(), editor.after_edit(earlier)]);
            report_ratio(&format!("{what}, to the earlier build"), taken, before, 0.2);
        } else {
            report(&what, format!("{:.1} ms", median(ROUNDS, own)));
        }
    }
    for args in [&["context"][..], &["projects"], &recall] {
        report(args[0], format!("{:.1} ms", median(ROUNDS, || editor.after_edit(|| many.time(args)))));
    }
    report("console: first frame", format!("{:.1} ms", median(5, || console::start(many, "Today").0)));

    for hook in ["prompt", "post-tool", "session-start"] {
        let [many, one] =
            medians(ROUNDS, || [many, one].map(|home| home.time_hook(&["hooks", hook], &words.join(" "))));
        report(&format!("hooks {hook}"), format!("{many:.1} ms ({:.2} times one project's)", many / one));
    }
}
