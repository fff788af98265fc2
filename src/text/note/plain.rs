//! A piece of markdown as one line of plain words, for lists and snippets.

use pulldown_cmark::Event;

use super::{facts::strip_bullet, markdown};
use crate::sys::display::one_line;

/// Each line is read on its own, since a piece may begin in the middle of a table or list.
pub fn line(piece: &str) -> String {
    let mut words = Vec::new();
    let mut is_fenced = false;
    for line in piece.lines().map(str::trim) {
        if is_fence(line) {
            is_fenced = !is_fenced;
        } else if is_fenced {
            words.push(line.to_owned());
        } else if line.starts_with('|') {
            words.push(cells(line));
        } else if !words.is_empty() && (line.starts_with('#') || strip_bullet(line) != line) {
            words.push(format!("· {}", without_marks(line)));
        } else {
            words.push(without_marks(line));
        }
    }
    one_line(&words.join(" "))
}

pub fn is_fence(line: &str) -> bool {
    ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence))
}

fn cells(row: &str) -> String {
    if !row.contains(|c| !matches!(c, '|' | '-' | ':' | ' ')) {
        return String::new();
    }
    // An escaped bar belongs to its cell.
    let row = row.replace("\\|", "¦");
    let cells: Vec<_> = row.split('|').map(without_marks).filter(|cell| !cell.is_empty()).collect();
    cells.join(" · ").replace('¦', "|") + ";"
}

fn without_marks(line: &str) -> String {
    let mut words = String::new();
    for event in markdown::parser(line.trim()) {
        match event {
            // Bold or code that a line break cut in two leaves its marks behind.
            Event::Text(text) if matches!(&*text, "*" | "`") => {}
            Event::Text(text) => words += &text.replace('`', ""),
            Event::Code(text) | Event::InlineHtml(text) | Event::Html(text) => words += &text,
            _ => {}
        }
    }
    words
}

#[cfg(test)]
mod tests {
    #[test]
    fn marks_go_and_code_stays_as_written() {
        for (piece, expected) in [
            ("- **Run** `ls src/**/*.rs | wc` [now](a.md)", "Run ls src/**/*.rs | wc now"),
            ("| Key | Use |\n|---|:-:|\n| `ttl` | a \\| b |", "Key · Use; ttl · a | b;"),
            ("## Setup\n```py\n__init__\n```\n**cut in", "Setup __init__ cut in"),
        ] {
            assert_eq!(super::line(piece), expected);
        }
    }
}
