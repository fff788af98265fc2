//! Text within one line: made safe, cut to fit, spread out, drawn as a bar, or matched loosely.

use nucleo_matcher::{
    Config, Matcher, Utf32Str,
    pattern::{CaseMatching, Normalization, Pattern},
};
use ratatui::{
    style::Style,
    text::{Line, Span},
};

use crate::{
    sys::display::{clip, safe},
    tui::theme::Theme,
};

/// Any text, made safe to show.
pub fn text(content: impl AsRef<str>, style: Style) -> Span<'static> {
    Span::styled(safe(content.as_ref()).into_owned(), style)
}

/// As [`text`], with no style.
pub fn raw(content: impl AsRef<str>) -> Span<'static> {
    text(content, Style::new())
}

/// The line cut to `width` cells, ending in `…` if it was longer.
pub fn fit(line: Line<'static>, width: usize) -> Line<'static> {
    if line.width() <= width {
        return line;
    }
    let (mut spans, mut left) = (Vec::new(), width);
    for span in line.spans {
        if span.width() >= left {
            spans.push(Span::styled(clip(&format!("{}  ", span.content), left).into_owned(), span.style));
            break;
        }
        left -= span.width();
        spans.push(span);
    }
    Line::from(spans)
}

/// `left`, with `right` at the far end. When space is short, `right` gets at most half.
pub fn spread(left: impl Into<Line<'static>>, right: Span<'static>, width: usize) -> Line<'static> {
    let left = left.into();
    let right = fit(right.into(), width.saturating_sub(left.width() + 1).max(width / 2));
    let mut line = fit(left, width.saturating_sub(right.width() + usize::from(right.width() > 0)));
    line.push_span(" ".repeat(width.saturating_sub(line.width() + right.width())));
    line.extend(right.spans);
    line
}

/// The tick box of a row that stands for `all` things, of which some are `ticked`.
pub fn tick_box(theme: &Theme, ticked: usize, all: usize) -> Span<'static> {
    match ticked {
        0 => text("[ ] ", theme.muted),
        _ => text(if ticked == all { "[x] " } else { "[-] " }, theme.good),
    }
}

/// A bar that fills `share` of `width` cells, to an eighth of a cell.
pub fn bar(share: f64, width: usize) -> String {
    let eighths = ((share.clamp(0.0, 1.0) * width as f64 * 8.0).round() as usize).max(usize::from(width > 0));
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▍", "▋", "▊", "▉"][eighths % 8]
}

/// The positions of the candidates that match, best first.
pub fn fuzzy(typed: &str, candidates: impl Iterator<Item = impl AsRef<str>>) -> Vec<usize> {
    let pattern = Pattern::parse(typed, CaseMatching::Ignore, Normalization::Smart);
    let (mut matcher, mut buffer) = (Matcher::new(Config::DEFAULT.match_paths()), Vec::new());
    let scored = candidates.enumerate().filter_map(|(at, candidate)| {
        let score = pattern.score(Utf32Str::new(candidate.as_ref(), &mut buffer), &mut matcher)?;
        Some((std::cmp::Reverse(score), if typed.is_empty() { 0 } else { candidate.as_ref().len() }, at))
    });
    let mut scored: Vec<_> = scored.collect();
    scored.sort_unstable();
    scored.into_iter().map(|(.., at)| at).collect()
}
