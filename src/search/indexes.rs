//! What an index such as `MEMORY.md` gives to a search: its facts count for itself, and each pointer for its note.

use serde::Serialize;

use crate::text::{
    document::{Frontmatter, markdown},
    note::{Imports, LinkKind, Note, folder, is_markdown, links, resolve::join},
};

/// Opens the term that holds a pointer's word, and parts that from the path of its note.
const MARK: char = '\u{2}';
/// A longer line says more than where a note is, so it counts for the index too.
const MAX_MERE_POINTER: usize = 240;
/// What a new trunk's index says is nobody's fact.
const BLANK_INDEX: &str = include_str!("../../skeleton/trunk/MEMORY.md");

fn is_pointer(line: &str) -> bool {
    markdown::is_pointer(line) || line.starts_with("- [[") || line.starts_with("* [[")
}

/// The index with its mere pointers blanked, so that every fact keeps its line. With no fact, its headings go too.
pub fn facts(index: &Note) -> Note {
    let is_kept = |line: &str| {
        !(is_pointer(line) && line.len() <= MAX_MERE_POINTER || BLANK_INDEX.lines().any(|blank| blank == line))
    };
    let is_fact = |line| is_kept(line) && !line.starts_with('#') && line.contains(char::is_alphanumeric);
    let has_facts = index.body().lines().any(is_fact);
    let header_lines = index.text()[..index.frontmatter.end].matches('\n').count();
    let body = index.body().lines().map(|line| if has_facts && is_kept(line) { line } else { "" });
    Note::parse(Vec::from_iter(std::iter::repeat_n("", header_lines).chain(body)).join("\n").into_bytes())
}

#[derive(Debug, Clone, Serialize)]
pub struct Pointer {
    /// Of the index, in the note's root.
    pub path: String,
    pub line: usize,
    pub text: String,
    /// The path of its note.
    #[serde(skip)]
    pub target: String,
}

pub fn pointers(path: &str, index: &Note) -> Vec<Pointer> {
    let read = |(line, number): (&str, usize)| {
        let link = links::find(line, &Frontmatter::default(), Imports::Ignored).into_iter().next()?;
        let ending = if link.kind == LinkKind::Wiki && !is_markdown(&link.target) { ".md" } else { "" };
        let target = join(folder(path), &link.target)? + ending;
        let pointer = Pointer { path: path.into(), line: number, text: line.into(), target };
        // No term may hold a control character.
        Some(pointer).filter(|pointer| !pointer.target.contains(char::is_control))
    };
    index.text().lines().zip(1..).filter(|(line, _)| is_pointer(line)).filter_map(read).collect()
}

/// The term under which an index holds one word of a pointer.
pub fn term(word: &str, target: &str) -> String {
    format!("{MARK}{word}{MARK}{target}")
}
