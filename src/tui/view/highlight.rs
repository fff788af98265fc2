//! Colours code by role. Loading the grammars is slow, so this runs only on a worker.

use std::sync::LazyLock;

use ratatui::{style::Style, text::Span};
use syntect::{
    easy::ScopeRegionIterator,
    parsing::{ParseState, Scope, ScopeStack, SyntaxSet},
};

use super::spans::text;
use crate::tui::theme::Theme;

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
