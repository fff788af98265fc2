//! A piece of markdown as one line of plain words, for lists and snippets.

use pulldown_cmark::Event;

use crate::{
    sys::display::one_line,
    text::document::markdown::{self, LineKind, classify_lines, strip_bullet},
};

/// Each line is read on its own, since a piece may begin in the middle of a table or list.
pub fn line(piece: &str) -> String {
    let mut words = Vec::new();
    for (line, kind) in classify_lines(piece).filter(|(_, kind)| *kind != LineKind::Fence) {
        let line = line.trim();
        if kind == LineKind::Code {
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

/// Whether a piece could be taken out of its line, and leave no bold text or code span open.
pub fn is_closed(piece: &str) -> bool {
    ["**", "`"].iter().all(|mark| piece.matches(mark).count().is_multiple_of(2))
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
