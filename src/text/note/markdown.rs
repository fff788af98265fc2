//! The markdown dialect that every part reads, and positions in a text.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser};

pub fn parser(text: &str) -> Parser<'_> {
    Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS)
}

/// The events of `text[start..]`, with spans counted from the start of `text`.
pub fn events(text: &str, start: usize) -> impl Iterator<Item = (Event<'_>, Range<usize>)> {
    parser(&text[start..]).into_offset_iter().map(move |(event, span)| (event, span.start + start..span.end + start))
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
