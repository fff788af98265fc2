//! Words the line that stays in the place of moved text: for which paths, commands or task to read it, and what it holds.

use std::{collections::BTreeSet, ops::Range};

use itertools::Itertools;

use super::scoped::CitedPath;
use crate::{
    sys::order::Ordered,
    text::{
        document::Document,
        lexicon::{STRUCTURE, WordList},
    },
};

static DETERMINERS: WordList = STRUCTURE.list("determiners");
static TASK_RUNNERS: WordList = STRUCTURE.list("task_runners");

const MAX_TOPICS: usize = 4;
const MAX_CITED: usize = 3;
const MAX_NAME: usize = 44;

/// What several sections can be about together.
pub struct Subject {
    headings: WordList,
    /// For the file that they share.
    pub name: &'static str,
    task: &'static str,
}

/// The first that a heading names is its subject.
static SUBJECTS: [Subject; 6] = [
    Subject { headings: STRUCTURE.list("testing_headings"), name: "Testing", task: "write or debug tests" },
    Subject { headings: STRUCTURE.list("release_headings"), name: "Deployment", task: "release, deploy or change CI" },
    Subject {
        headings: STRUCTURE.list("setup_headings"),
        name: "Configuration",
        task: "set up the project or change its settings",
    },
    Subject { headings: STRUCTURE.list("trouble_headings"), name: "Troubleshooting", task: "debug a failure" },
    Subject { headings: STRUCTURE.list("stack_headings"), name: "Tech stack", task: "add or upgrade a dependency" },
    Subject { headings: STRUCTURE.list("layout_headings"), name: "Architecture", task: "add or move code" },
];

impl Subject {
    pub fn of(title: &str) -> Option<&'static Self> {
        SUBJECTS.iter().find(|subject| subject.headings.is_in(title))
    }
}

/// When to read some moved text, and what it holds.
pub struct Occasion {
    /// It follows "Before you".
    pub task: String,
    pub topics: Option<String>,
}

pub fn occasion(
    document: &Document,
    sections: &[Range<usize>],
    leaving: &BTreeSet<usize>,
    cited: &[CitedPath],
) -> Occasion {
    let title = document.blocks[sections[0].start].words();
    let is_leaving = |path: &&CitedPath| document.block_at(path.offset).is_some_and(|at| leaving.contains(&at));
    let folders = cited.iter().filter(is_leaving).map(|path| path.folder.as_str()).filter(|dir| !dir.is_empty());
    // A tour is of the whole tree, whichever corners of it are cited.
    let depths: &[usize] = if Subject::of(title).is_some() { &[] } else { &[3, 2] };
    let (places, commands) = (places(&folders.collect_vec(), depths), commands(document, leaving));
    let task = match (Subject::of(title), places, commands) {
        (Some(subject), Some(places), _) if subject.name == "Architecture" => format!("{} in {places}", subject.task),
        (Some(subject), _, Some(commands)) => format!("{}, or run {commands}", subject.task),
        (Some(subject), Some(places), _) => format!("{}, or work in {places}", subject.task),
        (Some(subject), ..) => subject.task.to_owned(),
        (None, Some(places), _) => format!("work on {} in {places}", in_a_sentence(title)),
        (None, None, Some(commands)) => format!("run {commands}"),
        (None, None, None) => format!("work on {}", in_a_sentence(title)),
    };
    let headings = leaving.iter().filter_map(|at| document.blocks[*at].section);
    let own = headings.filter(|at| sections.len() > 1 || *at != sections[0].start);
    let names = own.map(|at| short(document.blocks[at].words())).filter(|name| (2..=MAX_NAME).contains(&name.len()));
    let names = names.unique().collect_vec();
    let more = if names.len() > MAX_TOPICS { " and more" } else { "" };
    Occasion { task, topics: (!names.is_empty()).then(|| names.iter().take(MAX_TOPICS).join(", ") + more) }
}

/// The deepest few folders that hold all the cited ones, or else the most cited at the top.
fn places(folders: &[&str], depths: &[usize]) -> Option<String> {
    let at_depth = |depth: usize| {
        let cut = folders.iter().map(|dir| dir.split('/').take(depth).join("/")).collect_vec();
        let counts = cut.iter().counts();
        let is_inside = |dir: &String| counts.keys().any(|other| dir.starts_with(&format!("{other}/")));
        let outer = cut.iter().unique().filter(|dir| !is_inside(dir));
        outer.ordered_by_key(|dir| std::cmp::Reverse(counts[dir])).cloned().collect_vec()
    };
    let found = depths.iter().copied().map(at_depth).find(|all| all.len() <= MAX_CITED).unwrap_or_else(|| at_depth(1));
    either(found.into_iter().map(|dir| dir + "/"))
}

fn commands(document: &Document, leaving: &BTreeSet<usize>) -> Option<String> {
    let code = leaving.iter().flat_map(|at| document.blocks[*at].text.split(['`', '\n']));
    let command = |code: &str| {
        let is_plain = |word: &&str| word.starts_with(|c: char| c.is_ascii_lowercase()) && !word.contains(['.', ',']);
        let words = code.split_whitespace().take_while(is_plain).take(3).collect_vec();
        let length = if words.get(1) == Some(&"run") { 3 } else { 2 };
        let is_command = !code.starts_with(' ') && words.len() >= length && TASK_RUNNERS.contains(words[0]);
        is_command.then(|| words[..length].join(" "))
    };
    either(code.filter_map(command).unique())
}

/// The first few, as code: "`a`, `b` or `c`".
fn either(names: impl Iterator<Item = String>) -> Option<String> {
    let mut names =
        names.filter(|name| !name.contains('`')).take(MAX_CITED).map(|name| format!("`{name}`")).collect_vec();
    let last = names.pop()?;
    Some(if names.is_empty() { last } else { format!("{} or {last}", names.join(", ")) })
}

/// A heading without its number, symbols and remarks.
pub fn short(title: &str) -> String {
    let is_number = |word: &&str| !word.contains(char::is_alphabetic);
    let title = title.split_whitespace().skip_while(is_number).join(" ").replace(['`', '[', ']', '@', '*'], "");
    let mut parts = title.split(['(', ')', '（', '—', ':']).map(str::trim);
    parts.find(|part| !part.is_empty() && !DETERMINERS.contains(&part.to_lowercase())).unwrap_or(&title).to_owned()
}

/// Capitals that only mark a heading are dropped, and those of `API` or `GraphQL` stay.
fn in_a_sentence(title: &str) -> String {
    let word =
        |word: &str| if word.chars().skip(1).any(char::is_uppercase) { word.into() } else { word.to_lowercase() };
    let words: String = short(title).split(' ').map(word).join(" ");
    match words.split(' ').next().unwrap_or_default() {
        "" => "this".into(),
        first if first.ends_with("ing") || DETERMINERS.contains(first) => words,
        _ => format!("the {words}"),
    }
}
