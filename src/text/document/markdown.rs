//! The markdown dialect that every part reads, what a single line is, and positions in a text.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser};

pub fn parser(text: &str) -> Parser<'_> {
    Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS)
}

/// The events of `text[start..]`, with spans counted from the start of `text`.
pub fn events(text: &str, start: usize) -> impl Iterator<Item = (Event<'_>, Range<usize>)> {
    parser(&text[start..]).into_offset_iter().map(move |(event, span)| (event, span.start + start..span.end + start))
}

/// The line without its indent and bullet or ordinal.
pub fn strip_bullet(line: &str) -> &str {
    let line = line.trim_start();
    let digits = line.len() - line.trim_start_matches(|c: char| c.is_ascii_digit()).len();
    let rest = match digits {
        0 => line.strip_prefix(['-', '*', '+']),
        1..=9 => line[digits..].strip_prefix(['.', ')']),
        _ => None,
    };
    rest.filter(|rest| rest.is_empty() || rest.starts_with([' ', '\t'])).map_or(line, str::trim_start)
}

/// Whether the line opens or closes a fenced block of code.
pub fn is_fence(line: &str) -> bool {
    let line = line.trim_start();
    line.starts_with("~~~") || line.starts_with("```") && !line.trim_start_matches('`').contains('`')
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LineKind {
    Prose,
    Fence,
    Code,
}

/// Each line with its ending, for a piece that cannot be parsed alone. Only a fence of the same marks, and no shorter, closes one.
pub fn classify_lines(text: &str) -> impl Iterator<Item = (&str, LineKind)> {
    let mut opener = None::<&str>;
    text.split_inclusive('\n').map(move |line| {
        let words = line.trim();
        let marks = &words[..words.len() - words.trim_start_matches(['`', '~']).len()];
        let kind = match opener {
            Some(open) if marks == words && marks.starts_with(open) => {
                opener = None;
                LineKind::Fence
            }
            Some(_) => LineKind::Code,
            None if is_fence(line) => {
                opener = Some(marks);
                LineKind::Fence
            }
            None => LineKind::Prose,
        };
        (line, kind)
    })
}

/// Whether a line is an item that opens with a link to a note.
pub fn is_pointer(line: &str) -> bool {
    let item = line.strip_prefix("- [").or_else(|| line.strip_prefix("* ["));
    item.and_then(|item| item.split_once(']')).is_some_and(|(_, rest)| rest.starts_with('(') && rest.contains(".md"))
}

pub fn ends_in_colon(text: &str) -> bool {
    text.trim_end().trim_end_matches(['*', '_', ' ']).ends_with([':', '：'])
}

/// Turns byte offsets into line numbers.
pub struct Lines(Vec<usize>);

impl Lines {
    pub fn new(text: &str) -> Self {
        Self(memchr::memchr_iter(b'\n', text.as_bytes()).collect())
    }

    /// Counted from 1.
    pub fn number(&self, offset: usize) -> usize {
        self.0.partition_point(|newline| *newline < offset) + 1
    }
}

/// The span of each line in a part of a text, with its ending.
pub fn line_spans(text: &str, within: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    text[within.clone()].split_inclusive('\n').scan(within.start, |end, line| {
        *end += line.len();
        Some(*end - line.len()..*end)
    })
}

/// Widens a span to whole lines, leaving out blank lines at its end.
pub fn whole_lines(text: &str, span: Range<usize>) -> Range<usize> {
    let start = text[..span.start].rfind('\n').map_or(0, |at| at + 1);
    let last = span.start + text[span].trim_end().len();
    start..text[last..].find('\n').map_or(text.len(), |at| last + at + 1)
}

/// The span to delete to take out these whole lines, with a blank line that would otherwise be left doubled.
pub fn block_removal(text: &str, lines: Range<usize>) -> Range<usize> {
    let blank_before = ["\n\n", "\n\r\n"]
        .iter()
        .find(|blank| text[..lines.start].ends_with(**blank))
        .map_or(0, |blank| blank.len() - 1);
    let is_blank_after = text[lines.end..].lines().next().is_none_or(|line| line.trim().is_empty());
    lines.start - if is_blank_after { blank_before } else { 0 }..lines.end
}

/// Where each conflict of an unfinished merge starts. One that a code block holds whole is an example.
pub fn conflicts(text: &str) -> Vec<usize> {
    let marks = |mark: &'static str| {
        memchr::memmem::find_iter(text.as_bytes(), mark).filter(|at| *at == 0 || text.as_bytes()[at - 1] == b'\n')
    };
    let mut starts: Vec<_> = marks("<<<<<<< ").take(1_000).collect();
    if !starts.is_empty() {
        let is_code = |(event, _): &(_, _)| matches!(event, Event::Start(pulldown_cmark::Tag::CodeBlock(_)));
        let (blocks, ends): (Vec<_>, Vec<_>) = (events(text, 0).filter(is_code).collect(), marks(">>>>>>> ").collect());
        starts.retain(|start| {
            let end = ends.get(ends.partition_point(|end| end < start)).unwrap_or(start);
            !blocks.iter().any(|(_, block)| block.contains(start) && block.contains(end))
        });
    }
    starts
}
