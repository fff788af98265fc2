//! The names in code of any language: which stand in a line, which it defines, and which took another's place.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{
    sys::display::capitalised,
    text::lexicon::{CITATIONS, WordList},
};

/// Shorter names stand in any code by chance, and longer ones are data.
const LENGTHS: Range<usize> = 4..80;

static DEFINING: WordList = CITATIONS.list("defining_keywords");
static USING: WordList = CITATIONS.list("using_keywords");

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// The runs of letters, digits and underscores, which these marks may join. None starts or ends with a mark.
fn runs<'a>(text: &'a [u8], marks: &'static [u8]) -> impl Iterator<Item = Range<usize>> + 'a {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + text[at..].iter().position(|byte| is_name_byte(*byte))?;
        at = start;
        while at < text.len()
            && (is_name_byte(text[at])
                || marks.contains(&text[at]) && text.get(at + 1).is_some_and(|next| is_name_byte(*next)))
        {
            at += 1;
        }
        Some(start..at)
    })
}

/// Where each name is. `retry-limit` is one name, and `config.retry` is two.
pub fn spans(text: &[u8]) -> impl Iterator<Item = Range<usize>> + '_ {
    runs(text, b"-").filter(|span| LENGTHS.contains(&span.len()) && !text[span.start].is_ascii_digit())
}

/// Calls `found` with all that a text could be said to mention: `a.b-c`, and also `a`, `b-c`, `b` and `c`.
pub fn for_each_mention(text: &[u8], found: &mut impl FnMut(&[u8])) {
    for whole in runs(text, b"-.").map(|span| &text[span]).filter(|whole| whole.len() >= LENGTHS.start) {
        found(whole);
        if whole.iter().all(|byte| is_name_byte(*byte)) {
            continue;
        }
        for part in whole.split(|byte| *byte == b'.') {
            found(part);
            for word in part.split(|byte| *byte == b'-').filter(|word| word.len() < part.len()) {
                found(word);
            }
        }
    }
}

/// Whether it is made of several words, as no word of a sentence is: `oldHelper`, `MAX_RETRIES`, `dry-run`.
pub fn is_compound(name: &str) -> bool {
    let has_hump = name.as_bytes().windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    has_hump || name.trim_matches('_').contains(['_', '-'])
}

/// The other ways in which code spells a flag or key such as `dry-run`.
pub fn other_spellings(name: &str) -> Vec<String> {
    let Some((first, rest)) = name.split_once('-') else { return Vec::new() };
    let rest: String = rest.split('-').map(capitalised).collect();
    vec![name.replace('-', "_"), format!("{first}{rest}"), capitalised(first) + &rest]
}

/// How a line gives a name its meaning, from the weakest sign that the name is the project's own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Definition {
    /// It is a whole string, as a library's option, a class of style and a package's name are too.
    Quoted,
    /// A variable, field, key or flag.
    Assigned,
    /// A function, a type, or a variable that other files can use.
    Declared,
}

/// `None` if the line only uses the name at this place.
pub fn definition(line: &str, span: Range<usize>) -> Option<Definition> {
    let (before, name, after) = (&line[..span.start], &line[span.clone()], &line[span.end..]);
    let opening = line.trim_start();
    const COMMENTS_AND_IMPORTS: [&str; 10] =
        ["//", "# ", "#if", "#elif", "* ", "/*", "import ", "use ", "using ", "from "];
    if COMMENTS_AND_IMPORTS.iter().any(|start| opening.starts_with(start)) {
        return None;
    }
    let previous = before.trim_end_matches([' ', '!', '*']).rsplit([' ', '\t', '(', '#']).next().unwrap_or_default();
    if before.ends_with([' ', '*']) && DEFINING.contains(&previous.to_ascii_lowercase()) {
        let is_variable = ["const", "let", "var", "val"].contains(&previous) && !after.contains("=>");
        let is_shared = ["export ", "pub ", "public "].iter().any(|start| opening.starts_with(start));
        return Some(if is_variable && !is_shared { Definition::Assigned } else { Definition::Declared });
    }
    if !is_compound(name) {
        return None;
    }
    let is_quoted = before.trim_end_matches('-').ends_with(['"', '\'']) && after.starts_with(['"', '\'']);
    let is_upper_case = !name.contains(|c: char| c.is_ascii_lowercase());
    let next = after.trim_start_matches(['?', '!', ' ']);
    // `mask.showGraphic = false` sets a field of someone else's type.
    let is_anothers_field =
        before.ends_with('.') && !["self.", "this.", "exports."].iter().any(|own| before.ends_with(own));
    let is_assigned =
        next.starts_with([':', '=']) && !next.starts_with("::") && !next.starts_with("==") && !is_anothers_field;
    let stands_first = before.trim().is_empty();
    let follows_type = before.ends_with(' ')
        && previous.ends_with(|c: char| c.is_alphanumeric() || ">])?".contains(c))
        && !USING.contains(previous);
    let opens_body = next.starts_with(['(', '<', '{']) && line.trim_end().ends_with(['{', '(']);
    let is_key_or_flag =
        is_quoted && (after[1..].starts_with([':', ']']) || before.ends_with('-') || name.contains('_'));
    let is_member = stands_first && matches!(next.trim_end(), "" | ",") || follows_type && next.starts_with(';');
    if stands_first && opens_body || follows_type && next.starts_with(['(', '{']) {
        Some(Definition::Declared)
    } else if is_upper_case || is_assigned || is_key_or_flag || is_member || before.ends_with(" :") {
        Some(Definition::Assigned)
    } else {
        is_quoted.then_some(Definition::Quoted)
    }
}

/// The name that stands in one of the `added` lines where this one stood, if all else in the line is the same.
pub fn replacement<'a>(line: &str, span: Range<usize>, added: &[&'a str]) -> Option<&'a str> {
    let (before, after) = (line[..span.start].trim_start(), line[span.end..].trim_end());
    let between = |other: &&'a str| other.trim().strip_prefix(before)?.strip_suffix(after);
    let is_one_name = |name: &&str| spans(name.as_bytes()).next() == Some(0..name.len());
    let mut candidates = added.iter().filter_map(between).filter(is_one_name);
    let only = candidates.next()?;
    candidates.all(|other| other == only).then_some(only)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn defines(line: &str, name: &str) -> bool {
        let start = line.find(name).unwrap();
        definition(line, start..start + name.len()).is_some()
    }

    #[test]
    fn a_declaration_is_told_from_a_use() {
        for line in [
            "export async function oldName(id) {",
            "    public void oldName(int id)",
            "  oldName(id: string): void {",
            "  \"oldName\": true,",
            "func (s *Shop) oldName() error {",
            "    oldName = 3",
        ] {
            assert!(defines(line, "oldName"), "{line}");
        }
        for line in ["import { oldName } from 'lib';", "  return oldName(id);", "  x.oldName();", "// oldName: gone"] {
            assert!(!defines(line, "oldName"), "{line}");
        }
    }
}
