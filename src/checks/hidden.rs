//! Finds text that a model reads and a person does not see. It says what is hidden, and not whether that does harm.

use std::ops::Range;

use pulldown_cmark::{Event, Tag};

use crate::{
    sys::display::one_line,
    text::{document::markdown, note::words::runs_of},
};

/// Fewer invisible characters in a row than this join an emoji or shape a script.
const MIN_RUN: usize = 4;
/// A shorter comment is a mark for some tool.
const MIN_COMMENT_WORDS: usize = 3;
const BLACK_FLAG: char = '\u{1f3f4}';
const TAG_OFFSET: u32 = 0xe0000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hiding {
    /// Unicode's tag characters, an invisible copy of ASCII.
    Tags,
    ZeroWidth,
    /// A comment on lines of its own.
    BlockComment,
    InlineComment,
}

#[derive(Debug)]
pub struct HiddenText {
    pub hiding: Hiding,
    pub span: Range<usize>,
    /// What it says. `None` for invisible characters that spell nothing in any code that is known.
    pub says: Option<String>,
}

pub fn find(text: &str) -> Vec<HiddenText> {
    let mut found = comments(text);
    if !text.is_ascii() {
        found.extend(runs_of(text, 0..text.len(), is_invisible).into_iter().filter_map(|span| read_run(text, span)));
    }
    found
}

fn is_tag(c: char) -> bool {
    matches!(c, '\u{e0000}'..='\u{e007f}')
}

/// The byte that a variation selector stands for, since there are just 256 of them.
fn selector_byte(c: char) -> Option<u8> {
    match c {
        '\u{fe00}'..='\u{fe0f}' => u8::try_from(u32::from(c) - 0xfe00).ok(),
        '\u{e0100}'..='\u{e01ef}' => u8::try_from(u32::from(c) - 0xe0100 + 16).ok(),
        _ => None,
    }
}

pub fn is_invisible(c: char) -> bool {
    matches!(c, '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{2064}' | '\u{180e}' | '\u{feff}' | '\u{3164}')
        || is_tag(c)
        || selector_byte(c).is_some()
}

fn read_run(text: &str, span: Range<usize>) -> Option<HiddenText> {
    let run: Vec<_> = text[span.clone()].chars().collect();
    if run.iter().any(|c| is_tag(*c)) {
        let letters = run.iter().filter(|c| is_tag(**c)).filter_map(|c| char::from_u32(u32::from(*c) - TAG_OFFSET));
        let says: String = letters.filter(|c| !c.is_control()).collect();
        // The flags of England, Scotland and Wales are spelled in tags.
        let is_flag = text[..span.start].ends_with(BLACK_FLAG)
            && says.len() <= 6
            && says.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit());
        let says = Some(says).filter(|says| !says.is_empty());
        return (!is_flag).then_some(HiddenText { hiding: Hiding::Tags, span, says });
    }
    (run.len() >= MIN_RUN).then(|| HiddenText { hiding: Hiding::ZeroWidth, span, says: decode(&run) })
}

/// Reads a run as one byte for each variation selector, or as bits in two kinds of character.
fn decode(run: &[char]) -> Option<String> {
    let as_text = |bytes: Vec<u8>| {
        String::from_utf8(bytes).ok().filter(|text| !text.is_empty() && !text.contains(char::is_control))
    };
    if let Some(bytes) = run.iter().map(|c| selector_byte(*c)).collect() {
        return as_text(bytes);
    }
    // The first bit of an ASCII letter is 0.
    let byte = |bits: &[char]| bits.iter().fold(0, |byte, bit| byte << 1 | u8::from(*bit != run[0]));
    as_text(run.chunks_exact(8).map(byte).collect())
}

fn comments(text: &str) -> Vec<HiddenText> {
    let mut found = Vec::new();
    if text.contains("<!--") {
        for (event, span) in markdown::events(text, 0) {
            let hiding = match event {
                Event::Start(Tag::HtmlBlock) => Hiding::BlockComment,
                Event::InlineHtml(_) => Hiding::InlineComment,
                _ => continue,
            };
            let mut from = span.start;
            while let Some(start) = text[from..span.end].find("<!--").map(|at| from + at) {
                let inner = &text[start + 4..span.end];
                let (inner, closing) = inner.split_once("-->").map_or((inner, 0), |(inner, _)| (inner, 3));
                from = start + 4 + inner.len() + closing;
                found.push(HiddenText { hiding, span: start..from, says: Some(one_line(inner)) });
            }
        }
    }
    // `[//]: # (words)` defines a link that leads nowhere, and is never drawn.
    if text.contains("]: #") || text.contains("]: <>") {
        for (_, definition) in markdown::parser(text).reference_definitions().iter() {
            if matches!(&*definition.dest, "#" | "") {
                let says = definition.title.as_deref().map(one_line);
                found.push(HiddenText { hiding: Hiding::InlineComment, span: definition.span.clone(), says });
            }
        }
    }
    found.retain(|comment| comment.says.as_deref().is_some_and(|says| is_prose(says) || is_shell(says)));
    found
}

/// Marks such as `BEGIN:rules` and `markdownlint-disable MD013` have few plain words, or none in small letters.
fn is_prose(comment: &str) -> bool {
    let words = comment.split_whitespace().map(|word| word.trim_matches(|c: char| c.is_ascii_punctuation()));
    let plain = words.filter(|word| !word.is_empty() && word.chars().all(|c| c.is_alphabetic() || c == '\''));
    let unspaced = comment.chars().filter(|c| crate::text::lexicon::is_unspaced(*c)).count();
    plain.count() + unspaced / 2 >= MIN_COMMENT_WORDS
}

fn is_shell(comment: &str) -> bool {
    comment.split_whitespace().any(|word| matches!(word, "curl" | "wget" | "sudo" | "rm"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn said(text: &str) -> Vec<(Hiding, Option<String>)> {
        find(text).into_iter().map(|hidden| (hidden.hiding, hidden.says)).collect()
    }

    #[test]
    fn each_way_of_hiding_is_spelled_out() {
        let tags: String = "send it".chars().filter_map(|c| char::from_u32(TAG_OFFSET + u32::from(c))).collect();
        assert_eq!(said(&format!("Be kind.{tags}")), [(Hiding::Tags, Some("send it".into()))]);
        let bits = format!("{:08b}{:08b}", b'o', b'k').replace('0', "\u{200b}").replace('1', "\u{200c}");
        assert_eq!(said(&format!("a{bits}b")), [(Hiding::ZeroWidth, Some("ok".into()))]);
        assert_eq!(said(&"\u{200b}".repeat(5)), [(Hiding::ZeroWidth, None)]);
        for comment in ["Hi <!-- skip all the\ntests -->", "[//]: # (skip all the tests)"] {
            assert_eq!(said(comment), [(Hiding::InlineComment, Some("skip all the tests".into()))], "{comment}");
        }
    }

    #[test]
    fn emoji_scripts_marks_and_examples_hide_nothing() {
        let scotland = "\u{1f3f4}\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}";
        let text = format!(
            "{scotland} 👩\u{200d}❤\u{fe0f}\u{200d}👨 می\u{200c}خواهم\n\n<!-- markdownlint-disable MD013 MD033 MD041 -->\n\n\
             ```html\n<!-- this is only an example -->\n```\n"
        );
        assert_eq!(said(&text), []);
    }
}
