//! Wording helpers, and the one place that makes users' text harmless in a terminal.

use std::borrow::Cow;

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// Whether a terminal would act on the character, or reorder text because of it.
pub fn is_active(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{2028}' | '\u{2029}')
}

/// One line of text with a visible stand-in for every active character.
pub fn safe(text: &str) -> Cow<'_, str> {
    if !text.chars().any(is_active) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\t' => shown.push_str("    "),
            '\0'..='\x1f' => shown.extend(char::from_u32(0x2400 + u32::from(c))),
            '\x7f' => shown.push('␡'),
            _ if is_active(c) => shown.push_str(&format!("<U+{:04X}>", u32::from(c))),
            _ => shown.push(c),
        }
    }
    shown.into()
}

/// Shortens text to `width` terminal cells, ending in `…` if anything was cut.
pub fn clip(text: &str, width: usize) -> Cow<'_, str> {
    let (mut used, mut fits) = (0, 0);
    for (at, grapheme) in text.grapheme_indices(true) {
        if used < width {
            fits = at;
        }
        used += grapheme.width();
        if used > width {
            return if width == 0 { "".into() } else { format!("{}…", &text[..fits]).into() };
        }
    }
    text.into()
}

/// The text on one line, with runs of white space folded.
pub fn one_line(text: &str) -> String {
    let is_one_line = text.bytes().all(|byte| (b' '..=b'~').contains(&byte)) && !text.contains("  ");
    if is_one_line {
        return text.trim().into();
    }
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The text with its first letter as a capital.
pub fn capitalised(text: &str) -> String {
    let (first, rest) = text.split_at(text.ceil_char_boundary(1));
    first.to_uppercase() + rest
}

/// A name as one word of a printed command, so that pasting the command into a shell runs nothing else.
pub fn shell_word(name: &str) -> Cow<'_, str> {
    let is_plain = |c: char| c.is_alphanumeric() || "-_./:@+,".contains(c);
    if !name.is_empty() && name.strip_prefix("~/").unwrap_or(name).chars().all(is_plain) {
        return name.into();
    }
    let (home, rest) = name.strip_prefix("~/").map_or(("", name), |rest| ("~/", rest));
    format!("{home}'{}'", safe(rest).replace('\'', r"'\''")).into()
}

/// `1234567` as `1,234,567`.
pub fn grouped(number: usize) -> String {
    let mut digits = number.to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    digits
}

/// `1 note`, `1,200 notes`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// Cuts text at the edges of some byte ranges, sorted by start, and says which pieces lie in one.
pub fn marked<'a>(text: &'a str, ranges: &[std::ops::Range<usize>]) -> Vec<(&'a str, bool)> {
    let (mut pieces, mut at) = (Vec::new(), 0);
    for range in ranges {
        let (start, end) = (range.start.clamp(at, text.len()), range.end.clamp(at, text.len()));
        pieces.extend([(&text[at..start], false), (&text[start..end], true)]);
        at = end;
    }
    pieces.push((&text[at..], false));
    pieces.retain(|(piece, _)| !piece.is_empty());
    pieces
}

/// The one word that `typed` is most likely a slip for.
pub fn likeliest<'a>(typed: &str, words: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let distances = words.map(|word| (strsim::osa_distance(&typed, word), word));
    distances.filter(|(distance, word)| *distance <= (word.len() / 4).clamp(1, 2)).min().map(|(_, word)| word)
}

/// One bar for each value, from the least of them to the greatest.
pub fn sparkline(values: &[usize]) -> String {
    const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let (least, most) = (values.iter().min().copied().unwrap_or(0), values.iter().max().copied().unwrap_or(0));
    values.iter().map(|value| BARS[(value - least) * 7 / (most - least).max(1)]).collect()
}

/// The first `limit` characters, ending in `…` if there were more.
pub fn head(text: &str, limit: usize) -> Cow<'_, str> {
    text.char_indices().nth(limit).map_or(text.into(), |(at, _)| format!("{}…", &text[..at]).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escape_sequences_become_visible() {
        assert_eq!(safe("a\x1b[2J\u{9b}\u{202e}\n"), "a␛[2J<U+009B><U+202E>␊");
    }

    #[test]
    fn clips_by_cell_and_grapheme() {
        assert_eq!(clip("日本語です", 6), "日本…");
        assert_eq!(clip("cafe\u{301}s!", 5), "cafe\u{301}…");
        assert_eq!(clip("fits", 4), "fits");
        assert_eq!(clip("abc", 0), "");
    }

    #[test]
    fn groups_digits() {
        assert_eq!([0, 999, 1000, 123_456, 1_234_567].map(grouped), ["0", "999", "1,000", "123,456", "1,234,567"]);
    }
}
