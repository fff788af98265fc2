//! Invisible and damaged characters: new ones block, and inherited ones warn.

use std::collections::BTreeMap;

use super::{Class, Finding};
use crate::text::note::Source;

/// The lines on which each suspect character stands, once for each time.
pub type Suspects = BTreeMap<(char, &'static str), Vec<usize>>;

pub fn has_hidden_characters(text: &str) -> bool {
    text.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t'))
        || !text.is_ascii() && !suspects(&Source::new(text.into())).is_empty()
}

fn suspects(source: &Source) -> Suspects {
    let mut found = Suspects::new();
    if source.has_bom() {
        found.insert(('\u{feff}', "byte order mark"), vec![1]);
    }
    for (line, number) in source.text().lines().zip(1..).filter(|(line, _)| !line.is_ascii() || line.contains('\0')) {
        for (at, c) in line.char_indices() {
            let name = match c {
                '\u{feff}' => "byte order mark",
                '\u{200b}'..='\u{200d}'
                | '\u{2060}'..='\u{2064}'
                | '\u{ad}'
                | '\u{180e}'
                | '\u{e0000}'..='\u{e007f}' => "zero-width character",
                '\u{200e}' | '\u{200f}' | '\u{61c}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
                    "bidi control"
                }
                '\u{fffd}' => "replacement character",
                '\0' => "NUL",
                '\u{e4d}'
                    if line[at + c.len_utf8()..]
                        .trim_start_matches(|c| ('\u{e48}'..='\u{e4b}').contains(&c))
                        .starts_with('\u{e32}') =>
                {
                    "decomposed sara am"
                }
                _ => continue,
            };
            found.entry((c, name)).or_default().push(number);
        }
    }
    found
}

/// The findings and the warnings.
pub fn compare(before: &Source, after: &Source) -> (Vec<Finding>, Vec<Finding>) {
    let (old, mut findings, mut warnings) = (suspects(before), Vec::new(), Vec::new());
    let mut old_lines = None;
    for ((c, name), lines) in suspects(after) {
        let value = format!("U+{:04X}", u32::from(c));
        if lines.len() <= old.get(&(c, name)).map_or(0, Vec::len) {
            warnings.push(Finding::new(Class::Encoding, &format!("inherited {name}"), &value, lines[0], "").in_after());
            continue;
        }
        let old_lines = old_lines.get_or_insert_with(|| before.text().lines().collect::<foldhash::HashSet<_>>());
        let changed = after
            .text()
            .lines()
            .zip(1..)
            .find(|(line, number)| lines.binary_search(number).is_ok() && !old_lines.contains(line));
        let line = changed.map_or(lines[0], |(_, number)| number);
        findings.push(
            Finding::new(Class::Encoding, &format!("{name} introduced"), &value, line, &lines.len().to_string())
                .in_after(),
        );
    }
    (findings, warnings)
}
