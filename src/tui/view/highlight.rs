//! Highlights words in rendered rows, and code by role. Loading the grammars is slow, so code is coloured only on a
//! worker.

use std::sync::LazyLock;

use ratatui::{style::Style, text::Span};
use regex::{Regex, RegexBuilder};
use syntect::{
    easy::ScopeRegionIterator,
    parsing::{ParseState, Scope, ScopeStack, SyntaxSet},
};

use super::{pager::Row, spans::text};
use crate::{sys::order::OrderBy, tui::theme::Theme};

/// The grammars backtrack, so long lines and long blocks are left plain.
const MAX_LINE: usize = 400;
const MAX_BLOCK: usize = 20_000;

static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(SyntaxSet::load_defaults_newlines);

/// The spans of each line, or `None` if the language is not known.
pub fn lines(theme: &Theme, language: &str, code: &str) -> Option<Vec<Vec<Span<'static>>>> {
    if code.len() > MAX_BLOCK || code.lines().any(|line| line.len() > MAX_LINE) {
        return None;
    }
    let token = match language {
        "ts" | "tsx" | "jsx" | "typescript" | "mjs" => "js",
        "shell" | "console" | "zsh" => "sh",
        "elixir" => "rb",
        "psql" | "postgresql" | "mysql" | "sqlite" => "sql",
        "jsonc" => "json",
        other => other,
    };
    let roles = [
        ("comment", theme.comment),
        ("string", theme.string),
        ("constant", theme.number),
        ("keyword.operator", Style::new()),
        ("keyword", theme.keyword),
        ("storage", theme.keyword),
        ("entity.name", theme.accent),
        ("support.function", theme.accent),
        ("variable.function", theme.accent),
        ("markup.inserted", theme.added),
        ("markup.deleted", theme.removed),
    ];
    let roles: Vec<_> = roles.into_iter().filter_map(|(name, style)| Some((Scope::new(name).ok()?, style))).collect();
    let (mut state, mut stack) = (ParseState::new(SYNTAXES.find_syntax_by_token(token)?), ScopeStack::new());
    let line_spans = |line: &str| {
        let (line, mut spans) = (format!("{line}\n"), Vec::new());
        for (piece, change) in ScopeRegionIterator::new(&state.parse_line(&line, &SYNTAXES).ok()?, &line) {
            stack.apply(change).ok()?;
            let role =
                |scope: &Scope| roles.iter().find(|(prefix, _)| prefix.is_prefix_of(*scope)).map(|(_, style)| *style);
            let style = stack.as_slice().iter().rev().find_map(role).unwrap_or_default();
            spans.push(text(piece.trim_end_matches('\n'), style));
        }
        spans.retain(|span| !span.content.is_empty());
        Some(spans)
    };
    code.lines().map(line_spans).collect()
}

#[derive(Clone)]
pub struct Highlighter {
    pattern: Regex,
    is_whole_word: bool,
}

impl Highlighter {
    /// The words that a search matched. A part of an identifier counts as a word.
    pub fn words(words: &[String]) -> Option<Self> {
        let mut words: Vec<_> = words.iter().filter(|word| !word.is_empty()).map(|word| regex::escape(word)).collect();
        words.order_by_key(|word| std::cmp::Reverse(word.len()));
        let pattern = Regex::new(&words.join("|")).ok().filter(|_| !words.is_empty())?;
        Some(Self { pattern, is_whole_word: true })
    }

    /// Matches typed text anywhere, even within a word. Case matters only if the text has a capital.
    pub fn typed(text: &str) -> Option<Self> {
        let pattern =
            RegexBuilder::new(&regex::escape(text)).case_insensitive(!text.contains(char::is_uppercase)).build();
        Some(Self { pattern: pattern.ok().filter(|_| !text.is_empty())?, is_whole_word: false })
    }

    /// Returns the positions of the rows that have a match.
    pub fn mark(&self, rows: &mut [Row], style: Style) -> Vec<usize> {
        let mut found = Vec::new();
        for (at, row) in rows.iter_mut().enumerate() {
            let whole: String = row.spans.iter().map(|span| &*span.content).collect();
            let is_word = |found: &regex::Match| {
                let (before, after) = (&whole[..found.start()], &whole[found.end()..]);
                let is_lower = |c: char| c.is_lowercase();
                !(before.ends_with(char::is_alphabetic) && found.as_str().starts_with(is_lower)
                    || after.starts_with(is_lower))
            };
            let matches = self.pattern.find_iter(&whole).filter(|found| !self.is_whole_word || is_word(found));
            let edges: Vec<_> = matches.flat_map(|found| [found.start(), found.end()]).collect();
            if !edges.is_empty() {
                row.spans = restyled(&row.spans, &edges, style);
                found.push(at);
            }
        }
        found
    }
}

/// `edges` are where the style begins and ends, in turn, as offsets into the text of all the spans.
fn restyled(spans: &[Span<'static>], edges: &[usize], style: Style) -> Vec<Span<'static>> {
    let (mut pieces, mut offset, mut passed) = (Vec::new(), 0, 0);
    for span in spans {
        let mut rest = &*span.content;
        while !rest.is_empty() {
            passed += edges[passed..].iter().take_while(|edge| **edge <= offset).count();
            let (piece, after) =
                rest.split_at(edges.get(passed).map_or(rest.len(), |edge| rest.len().min(edge - offset)));
            let style = if passed % 2 == 1 { span.style.patch(style) } else { span.style };
            pieces.push(Span::styled(piece.to_owned(), style));
            (rest, offset) = (after, offset + piece.len());
        }
    }
    pieces
}
