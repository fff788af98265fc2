//! Secrets in a table, which only their column's header gives away. Cells are set apart by bars, tabs or commas.

use std::ops::Range;

use super::{
    Secret,
    context::{Tie, is_secret},
    keywords::{Keyword, KeywordClass},
};
use crate::text::document::markdown::line_spans;

/// A longer cell is a sentence, and no column's name.
const MAX_HEADER: usize = 40;

pub fn find(text: &str, keywords: &[Keyword]) -> Vec<Secret> {
    let mut found = Vec::new();
    let mut read_to = 0;
    for (at, keyword) in keywords.iter().enumerate() {
        if keyword.span.start < read_to {
            continue;
        }
        let start = text[..keyword.span.start].rfind('\n').map_or(0, |at| at + 1);
        let mut lines = line_spans(text, start..text.len());
        let Some(header) = lines.next() else { break };
        read_to = header.end;
        let Some(separator) = ['|', '\t', ',', ';'].into_iter().find(|c| text[header.clone()].contains(*c)) else {
            continue;
        };
        let own = &keywords[at..at + keywords[at..].partition_point(|keyword| keyword.span.start < header.end)];
        let is_prose = cells(text, header.clone(), separator).any(|cell| cell.len() > MAX_HEADER / 2);
        let columns: Vec<_> = cells(text, header, separator).map(|cell| announced(own, &cell)).collect();
        let mut rows = lines.take_while(|line| text[line.clone()].contains(separator)).peekable();
        let has_rule = rows.peek().is_some_and(|row| text[row.clone()].chars().all(|c| "|-:+= \t\r\n".contains(c)));
        let above = text[..start.saturating_sub(1)].rsplit('\n').next().unwrap_or_default();
        let is_first = !above.contains(separator);
        if columns.iter().all(Option::is_none) || !has_rule && (!is_first || is_prose) {
            continue;
        }
        // With no rule under it, the first line may be a row like any other.
        let tie = if has_rule { Tie::Assigned } else { Tie::Linked };
        for row in rows {
            read_to = row.end;
            for (cell, class) in cells(text, row, separator).zip(&columns) {
                let value = &text[cell.clone()];
                if class.is_some_and(|class| !value.contains(char::is_whitespace) && is_secret(class, tie, value)) {
                    found.push(Secret::likely("password in a table", cell));
                }
            }
        }
    }
    found
}

/// What a header cell says that its column holds.
fn announced(keywords: &[Keyword], cell: &Range<usize>) -> Option<KeywordClass> {
    let first = keywords.partition_point(|keyword| keyword.span.start < cell.start);
    let keyword = keywords.get(first).filter(|keyword| keyword.span.end <= cell.end && cell.len() <= MAX_HEADER)?;
    Some(keyword.class)
}

/// The cells of a line, without their padding and marks.
fn cells(text: &str, line: Range<usize>, separator: char) -> impl Iterator<Item = Range<usize>> {
    let is_mark = |c: char| c.is_whitespace() || "`*\"".contains(c);
    text[line.clone()].split(separator).scan(line.start, move |start, cell| {
        let from = *start + cell.len() - cell.trim_start_matches(is_mark).len();
        *start += cell.len() + 1;
        Some(from..from + cell.trim_matches(is_mark).len())
    })
}
