//! Highlights markdown as it is written, with every mark left in its place.

use std::ops::Range;

use pulldown_cmark::{Event, Tag};
use ratatui::style::Style;

use crate::{
    text::document::{Frontmatter, markdown},
    tui::theme::Theme,
};

/// A text with more bytes than this is left plain.
const MAX_BYTES: usize = 512 << 10;

/// The styled spans of a text, in order. They do not overlap.
pub struct Marks(Vec<(Range<usize>, Style)>);

impl Marks {
    pub fn of(theme: &Theme, text: &str) -> Self {
        let start = Frontmatter::parse(text).end;
        let mut marks = vec![(0..start, theme.muted)];
        for (event, span) in markdown::events(if text.len() > MAX_BYTES { &text[..start] } else { text }, start) {
            let style = match event {
                Event::Start(Tag::Heading { .. }) => theme.heading,
                Event::Start(Tag::Strong) => Style::new().bold(),
                Event::Start(Tag::Emphasis) => Style::new().italic(),
                Event::Start(Tag::Link { .. }) => theme.link,
                Event::Code(_) | Event::Start(Tag::CodeBlock(_)) => theme.code,
                Event::Html(_) => theme.comment,
                _ => continue,
            };
            if marks.last().is_none_or(|(last, _)| last.end <= span.start) {
                marks.push((span, style));
            }
        }
        Self(marks)
    }

    /// Cuts a span of the text where its style changes.
    pub fn within(&self, span: Range<usize>) -> Vec<(Range<usize>, Style)> {
        let (mut pieces, mut at) = (Vec::new(), span.start);
        let later = &self.0[self.0.partition_point(|(mark, _)| mark.end <= span.start)..];
        for (mark, style) in later.iter().take_while(|(mark, _)| mark.start < span.end) {
            let (start, end) = (mark.start.max(at), mark.end.min(span.end));
            pieces.extend([(at..start, Style::new()), (start..end, *style)]);
            at = end;
        }
        pieces.push((at..span.end, Style::new()));
        pieces.retain(|(piece, _)| !piece.is_empty());
        pieces
    }
}
