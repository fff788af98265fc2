//! A result's second line.

use crate::{search::Snippet, tui::prelude::*};

pub fn snippet_line(theme: &Theme, snippet: &Snippet, width: usize) -> Line<'static> {
    let pieces = snippet.pieces().enumerate().map(|(at, (piece, is_match))| match is_match {
        true => text(piece, theme.found),
        false if at == 0 && snippet.pieces().count() > 1 => text(last_words(piece, width / 4), theme.muted),
        false => text(piece, theme.muted),
    });
    [text("  ", theme.muted)].into_iter().chain(pieces).collect()
}

/// Shortens the text before the first match to about `most` bytes, so that the match shows in a narrow list.
fn last_words(lead: &str, most: usize) -> String {
    let end = &lead[lead.ceil_char_boundary(lead.len().saturating_sub(most))..];
    if end == lead { lead.into() } else { format!("…{}", end.split_once(' ').map_or(end, |(_, words)| words)) }
}
