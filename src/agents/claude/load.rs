//! How much of `MEMORY.md` an agent really loads.

use pulldown_cmark::{Event, Tag};
use serde::Serialize;

use crate::text::note::{Frontmatter, estimate_tokens, markdown};

pub const MAX_LINES: usize = 200;
pub const MAX_BYTES: usize = 25_000;
/// This many bytes cost as much of the limit as one line does.
pub const LINE_BYTES: usize = MAX_BYTES / MAX_LINES;

/// Frontmatter and block comments do not count.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Load {
    pub lines: usize,
    pub bytes: usize,
    /// The line of the file from which nothing is loaded.
    pub first_unloaded: Option<usize>,
    pub unloaded_lines: usize,
    #[serde(skip)]
    pub loaded_tokens: usize,
}

impl Load {
    pub fn of(text: &str) -> Self {
        let (start, mut load, mut at) = (Frontmatter::parse(text).end, Self::default(), 0);
        let is_comment = |(event, span): &(Event, std::ops::Range<usize>)| {
            matches!(event, Event::Start(Tag::HtmlBlock))
                && text[span.clone()].trim_start().starts_with("<!--")
                && text[span.clone()].trim_end().ends_with("-->")
        };
        let mut comments = markdown::events(text, start).filter(is_comment).map(|(_, span)| span).peekable();
        for (line, number) in text.trim_end().split_inclusive('\n').zip(1..) {
            while comments.next_if(|comment| comment.end <= at).is_some() {}
            let is_free = at < start || comments.peek().is_some_and(|comment| comment.start < at + line.len());
            at += line.len();
            if is_free {
                continue;
            }
            (load.lines, load.bytes) = (load.lines + 1, load.bytes + line.len());
            if load.lines > MAX_LINES || load.bytes > MAX_BYTES {
                load.first_unloaded.get_or_insert(number);
                load.unloaded_lines += 1;
            } else {
                load.loaded_tokens += estimate_tokens(line);
            }
        }
        load
    }

    /// How far past the nearer limit it is, in lines' worth.
    pub fn excess(&self) -> usize {
        self.lines.saturating_sub(MAX_LINES).max(self.bytes.saturating_sub(MAX_BYTES).div_ceil(LINE_BYTES))
    }

    /// The share of the nearer limit that is used.
    pub fn fullness(&self) -> f64 {
        (self.lines as f64 / MAX_LINES as f64).max(self.bytes as f64 / MAX_BYTES as f64)
    }
}
