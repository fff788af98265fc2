//! How much of a file Claude Code really loads: never its frontmatter or block comments, and of an index only the top.

use std::ops::Range;

use pulldown_cmark::{Event, Tag};
use serde::Serialize;

use crate::text::document::{Frontmatter, markdown};

pub const MAX_LINES: usize = 200;
/// In UTF-16 units, so that a Russian or Chinese letter counts as one.
pub const MAX_CHARACTERS: usize = 25_000;
/// This many characters cost as much of the limit as one line does.
pub const LINE_CHARACTERS: usize = MAX_CHARACTERS / MAX_LINES;

pub fn characters(text: &str) -> usize {
    text.encode_utf16().count()
}

/// The spans that are taken out of any file, in order. A comment in a list or a paragraph stays.
pub(super) fn removed_spans(text: &str) -> Vec<Range<usize>> {
    let frontmatter = 0..Frontmatter::parse(text).end;
    let mut removed = vec![frontmatter.clone()];
    if !text.contains("<!--") {
        return removed;
    }
    let mut depth = 0;
    for (event, span) in markdown::events(text, frontmatter.end) {
        match event {
            Event::Start(tag) => {
                if depth == 0 && tag == Tag::HtmlBlock && text[span.clone()].trim_start().starts_with("<!--") {
                    removed.extend(comments_in(text, span));
                }
                depth += 1;
            }
            Event::End(_) => depth -= 1,
            _ => {}
        }
    }
    removed
}

/// A block that holds nothing else goes whole, with the blank lines after it.
fn comments_in(text: &str, block: Range<usize>) -> Vec<Range<usize>> {
    let mut comments = Vec::new();
    let (mut from, mut has_more) = (block.start, false);
    while let Some(start) = text[from..block.end].find("<!--").map(|at| from + at)
        && let Some(end) = text[start..block.end].find("-->").map(|at| start + at + "-->".len())
    {
        has_more |= !text[from..start].trim().is_empty();
        comments.push(start..end);
        from = end;
    }
    if has_more || !text[from..block.end].trim().is_empty() {
        return comments;
    }
    let whole = block.start..text.len() - text[block.end..].trim_start_matches(['\r', '\n']).len();
    vec![whole]
}

/// How an index stands to the limits.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Load {
    pub lines: usize,
    pub bytes: usize,
    pub characters: usize,
    /// The line of the file from which nothing is loaded.
    pub first_unloaded: Option<usize>,
    pub unloaded_lines: usize,
    /// Where in the text the cut is.
    #[serde(skip)]
    pub cut_at: Option<usize>,
}

impl Load {
    pub fn of(text: &str) -> Self {
        let mut removed = removed_spans(text).into_iter().peekable();
        let (mut load, mut end) = (Self::default(), 0);
        for (line, number) in text.trim_end().split_inclusive('\n').zip(1..) {
            let start = end;
            end += line.len();
            while removed.next_if(|span| span.end <= start).is_some() {}
            let is_removed = removed.peek().is_some_and(|span| span.start <= start && span.end >= end);
            if is_removed || load.lines == 0 && line.trim().is_empty() {
                continue;
            }
            load.lines += 1;
            load.bytes += line.len();
            load.characters += characters(line);
            if load.lines > MAX_LINES || load.characters - usize::from(line.ends_with('\n')) > MAX_CHARACTERS {
                // Only a first line is cut in the middle.
                let kept = if load.lines == 1 { fitting_bytes(line) } else { 0 };
                load.cut_at.get_or_insert(start + kept);
                load.first_unloaded.get_or_insert(number);
                load.unloaded_lines += 1;
            }
        }
        load
    }

    /// How far past the nearer limit it is, in lines' worth.
    pub fn excess(&self) -> usize {
        let by_size = self.characters.saturating_sub(MAX_CHARACTERS).div_ceil(LINE_CHARACTERS);
        self.lines.saturating_sub(MAX_LINES).max(by_size)
    }

    /// The share of the nearer limit that is used.
    pub fn fullness(&self) -> f64 {
        (self.lines as f64 / MAX_LINES as f64).max(self.characters as f64 / MAX_CHARACTERS as f64)
    }
}

fn fitting_bytes(line: &str) -> usize {
    let mut used = 0;
    let is_over = |c: char| {
        used += c.len_utf16();
        used > MAX_CHARACTERS
    };
    line.find(is_over).unwrap_or(line.len())
}
