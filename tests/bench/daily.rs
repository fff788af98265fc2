//! Measures the daily commands right after an edit: among many notes, and in real repositories.

use std::{
    cell::Cell,
    fs,
    path::{Path, PathBuf},
};

use crate::{
    OPTIONS, corpus,
    home::Home,
    timing::{medians, report, report_ratio, time},
};

pub const COMMANDS: [&str; 3] = ["status", "changes", "doctor"];
const ROUNDS: usize = 15;
const SKILLS: usize = 200;

/// Changes one value in a note again and again, so that the gate always has a change to judge.
pub struct Editor {
    file: PathBuf,
    original: String,
    edits: Cell<usize>,
}

impl Editor {
    /// It makes a first edit, so make it before the baseline is set.
    pub fn of(file: PathBuf) -> Self {
        let editor = Self { original: fs::read_to_string(&file).unwrap(), file, edits: Cell::new(10) };
        editor.edit();
        editor
    }

    pub fn edit(&self) {
        let jobs = self.edits.replace(self.edits.get() + 1);
        fs::write(&self.file, format!("{}\n\n- The worker keeps {jobs} jobs in its queue.\n", self.original)).unwrap();
    }

    pub fn after_edit(&self, run: impl FnOnce() -> f64) -> f64 {
        self.edit();
        run()
    }
}

pub fn among_many_notes(home: &Home, _: &[String]) {
    let editor = Editor::of(home.trunk().join(corpus::path(0)));
    report("the first status", format!("{:.0} ms", home.time(&["status"])));
    for command in COMMANDS {
        let [walk, taken] = medians(ROUNDS, || [home.time_bare_walk(), editor.after_edit(|| home.time(&[command]))]);
        report_ratio(&format!("{command} after an edit, to the bare walk"), taken, walk, 4.0);
    }
}

/// Where Claude Code keeps its memory of a folder.
pub fn memory_of(home: &Home, top: &Path) -> PathBuf {
    let slug = top.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    home.dir.join(".claude/projects").join(slug).join("memory")
}

/// Checks a repository out with its whole history, and makes any memory that it commits Claude Code's.
fn check_out(home: &Home, source: &Path, top: &Path) {
    time(home.program("git").args(["clone", "-q", "--shared", "--no-checkout"]).arg(source).arg(top));
    // A mirror may lack its largest files, which would make a plain checkout fail.
    for args in [&["read-tree", "HEAD"][..], &["checkout-index", "-afu"]] {
        home.program("git").arg("-C").arg(top).args(args).output().unwrap();
    }
    let memory = memory_of(home, top);
    fs::create_dir_all(&memory).unwrap();
    for note in fs::read_dir(top.join(".claude/memory")).into_iter().flatten().flatten() {
        drop(fs::copy(note.path(), memory.join(note.file_name())));
    }
}

pub fn in_real_repositories(_: &Home, _: &[String]) {
    let mut home = Home::new();
    let mut tops = Vec::new();
    for (number, source) in OPTIONS.repositories.iter().enumerate() {
        tops.push(home.dir.join(format!("code/project-{number}")));
        check_out(&home, &source.canonicalize().unwrap(), &tops[number]);
    }
    let instructions = tops.iter().flat_map(|top| ["AGENTS.md", "CLAUDE.md"].map(|name| top.join(name)));
    let mut instructions: Vec<_> = instructions.filter(|file| file.is_file()).collect();
    instructions.sort_by_key(|file| file.metadata().unwrap().len());
    let Some(middling) = instructions.get(instructions.len() / 2) else {
        return report("real repositories", "need --repositories".into());
    };
    home.cwd = middling.with_file_name("");
    let editor = Editor::of(middling.clone());
    let git_status =
        || tops.iter().map(|top| time(home.program("git").arg("-C").arg(top).arg("status")).unwrap()).sum();
    // Until the index is older than a second, git reads every file again.
    std::thread::sleep(std::time::Duration::from_secs(1));
    report("the first doctor, which reads the histories", format!("{:.0} ms", home.time(&["doctor"])));
    let notes = home.json(&["status"])["notes"].clone();
    println!("{} repositories with {notes} notes; the edited one has {} bytes", tops.len(), editor.original.len());
    for command in COMMANDS {
        let [git, taken] = medians(ROUNDS, || [git_status(), editor.after_edit(|| home.time(&[command]))]);
        report_ratio(&format!("{command} after an edit, to git status in each"), taken, git, 1.0);
    }
    for number in 0..SKILLS {
        let header = format!("---\nname: task-{number}\ndescription: Use when service {number} is released\n---\n");
        let steps = format!("\n- Run the checks of service {number} before you tag it.\n").repeat(40);
        home.write(home.dir.join(format!(".claude/skills/task-{number}/SKILL.md")), header + &steps);
    }
    home.time(&["changes", "keep"]);
    for command in COMMANDS {
        let [git, taken] = medians(ROUNDS, || [git_status(), editor.after_edit(|| home.time(&[command]))]);
        report_ratio(&format!("{command} after an edit, with {SKILLS} skills"), taken, git, 1.0);
    }
    let slims = tops.iter().map(|top| time(home.program(&OPTIONS.program).args(["wash", "slim"]).current_dir(top)));
    report("wash slim in each", format!("{:.0} ms in all", slims.flatten().sum::<f64>()));
    let waiting = home.json(&["status"])["proposals"].clone();
    for command in ["status", "inbox"] {
        let [git, taken] = medians(ROUNDS, || [git_status(), editor.after_edit(|| home.time(&[command]))]);
        report_ratio(&format!("{command} with {waiting} slims waiting"), taken, git, 1.0);
    }
}
