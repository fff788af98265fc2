//! Cuts a line into the words that could be a secret, each without the marks around it.

use std::ops::Range;

use super::value::is_placeholder;
use crate::text::lexicon::is_unspaced;

/// A clause is read no further than this, which keeps the scan linear. A longer value is cut, unless its shape is known.
const MAX_BYTES: usize = 4_096;
/// No word starts further than this from the keyword.
const MAX_DISTANCE: usize = 240;

const QUOTES: [(char, char); 8] =
    [('"', '"'), ('\'', '\''), ('`', '`'), ('“', '”'), ('„', '“'), ('‘', '’'), ('«', '»'), ('「', '」')];

#[derive(Debug)]
pub struct Word<'a> {
    pub text: &'a str,
    pub span: Range<usize>,
    /// What stands between it and the word before: spaces, marks, and text in unspaced scripts.
    pub gap: &'a str,
    pub is_quoted: bool,
    pub is_in_brackets: bool,
}

impl Word<'_> {
    pub fn opens_sentence(&self) -> bool {
        [". ", "; ", "? ", "! ", ".** ", "。", "！", "？"].iter().any(|end| self.gap.contains(end))
    }

    /// After `:`, `=`, an arrow, a cell's bar, an XML tag, or the comma of `define('NAME', 'value')`.
    pub fn follows_assignment(&self) -> bool {
        let is_argument = self.is_quoted && self.gap.starts_with(['"', '\'']) && self.gap.contains(',');
        self.gap.contains([':', '：', '=', '＝', '|', '>', '→']) && !self.gap.contains("==") || is_argument
    }
}

/// The words from a place in a text to the end of its line.
pub struct Words<'a> {
    text: &'a str,
    origin: usize,
    at: usize,
    /// Where the last word ended.
    gap_start: usize,
    open_brackets: usize,
}

/// Whether a character can be inside a value that has no quotes around it.
fn is_inside(c: char) -> bool {
    if c.is_ascii() { c.is_ascii_graphic() && !"\"'`|".contains(c) } else { c.is_alphanumeric() && !is_unspaced(c) }
}

fn can_start(rest: &str) -> bool {
    let is_marked = |c: char| "*()[]{}<>:=,;._-".contains(c);
    let stands_alone = || !rest.chars().nth(1).is_some_and(is_inside);
    let is_path = rest.starts_with("./") || rest.starts_with("../");
    let is_flag = rest.starts_with("--") && rest[2..].starts_with(char::is_alphabetic);
    is_path
        || is_flag
        || rest.starts_with(|c: char| is_inside(c) && !is_marked(c) && (c.is_alphanumeric() || !stands_alone()))
}

impl<'a> Words<'a> {
    pub fn new(text: &'a str, from: usize) -> Self {
        let text = &text[..text.floor_char_boundary(from + MAX_BYTES)];
        Self { text, origin: from, at: from, gap_start: from, open_brackets: 0 }
    }

    /// The end of the line, once every word has been taken.
    pub fn position(&self) -> usize {
        self.at
    }

    /// Goes on to the next line if the sentence does, as it does in wrapped prose.
    pub fn follow_wrapped_line(&mut self, expects_value: bool) -> bool {
        let Some(next) = self.text[self.at..].strip_prefix('\n') else { return false };
        let is_open = self.text[self.gap_start..self.at].trim().is_empty() && self.at > self.origin + 1;
        let next = next.trim_start_matches([' ', '>']);
        let is_a_field = next.split([' ', '\n']).next().is_some_and(|word| word.ends_with(':'));
        let continues =
            is_open && !is_a_field && (next.starts_with(|c: char| c.is_lowercase() || c == '`') || expects_value);
        if continues {
            self.at += 1;
        }
        continues
    }

    /// The length of the text between the quote that was just passed and its closing one, if that is one word.
    fn quoted_length(&self) -> Option<usize> {
        let opening = self.text[self.gap_start..self.at].chars().next_back()?;
        let (_, closing) = QUOTES.iter().find(|(open, _)| *open == opening)?;
        let rest = &self.text[self.at..];
        let length = rest.find(|c: char| c == *closing || c.is_whitespace())?;
        let inner = &rest[..length];
        let is_closed = rest[length..].starts_with(*closing);
        let is_between_two = inner.starts_with([':', '=', ',', '/', ')', ']']) && self.at == self.gap_start + 1;
        (is_closed && inner.contains(char::is_alphanumeric) && !is_between_two && label_length(inner).is_none())
            .then_some(length)
    }

    fn take(&mut self, length: usize, is_quoted: bool) -> Word<'a> {
        let span = self.at..self.at + length;
        let gap = &self.text[self.gap_start..span.start];
        self.at = span.end;
        self.gap_start = span.end;
        Word { text: &self.text[span.clone()], span, gap, is_quoted, is_in_brackets: self.open_brackets > 0 }
    }
}

impl<'a> Iterator for Words<'a> {
    type Item = Word<'a>;

    fn next(&mut self) -> Option<Word<'a>> {
        loop {
            let rest = &self.text[self.at..];
            let c = rest.chars().next().filter(|c| *c != '\n' && self.at - self.origin < MAX_DISTANCE)?;
            if let Some(length) = self.quoted_length() {
                return Some(self.take(length, true));
            }
            if let Some(length) = placeholder_length(rest) {
                return Some(self.take(length, false));
            }
            // The slash of `admin/X` belongs to neither word.
            let follows_label = c == '/' && self.at == self.gap_start;
            if can_start(rest) && !follows_label {
                return Some(self.take(unquoted_length(rest), false));
            }
            match c {
                '(' | '[' | '（' => self.open_brackets += 1,
                ')' | ']' | '）' => self.open_brackets = self.open_brackets.saturating_sub(1),
                _ => {}
            }
            self.at += c.len_utf8();
        }
    }
}

/// `<your key>` or `{{ key2 }}`, which is one word however it is spelled. An XML tag's name is a word of its own.
fn placeholder_length(rest: &str) -> Option<usize> {
    let closing = match rest.as_bytes() {
        [b'{', b'{', ..] | [b'$', b'{', ..] => '}',
        [b'<', ..] => '>',
        _ => return None,
    };
    let (length, _) = rest.char_indices().take(60).take_while(|(_, c)| *c != '\n').find(|(_, c)| *c == closing)?;
    let is_tag = rest[length + 1..].starts_with(is_inside) && closing == '>';
    (!is_tag && is_placeholder(&rest[..=length])).then_some(length + 1)
}

/// The length of the plain name that opens `user=X`, `prod:X` or `admin/X`.
fn label_length(word: &str) -> Option<usize> {
    let length = word.find(|c: char| !c.is_alphabetic() && c != '_' && c != '-')?;
    let (label, rest) = word.split_at(length);
    let tail = label.get(1..)?;
    let is_plain = !tail.contains(char::is_uppercase) || !label.contains(char::is_lowercase);
    let is_separated = match rest.as_bytes() {
        [b':', b'/', b'/', ..] | [b':', b':', ..] | [b'=', b'=', ..] | [b'='] => false,
        [b':' | b'=' | b'>', ..] => true,
        [b'/', value @ ..] => !value.contains(&b'/') && !value.contains(&b'.') && value.len() < 24,
        _ => false,
    };
    (label.len() >= 2 && is_plain && is_separated).then_some(length)
}

fn unquoted_length(rest: &str) -> usize {
    let word = &rest[..rest.find(|c| !is_inside(c)).unwrap_or(rest.len())];
    if let Some(length) = label_length(word) {
        return length;
    }
    // What follows may be a closing tag, a link's target, or the next parameter of an address or a list.
    let starts_next = |(at, _): &(usize, &str)| {
        let name = word[at + 1..].split(['=', ':']).next().unwrap_or_default();
        at + 1 + name.len() < word.len()
            && !name.is_empty()
            && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_')
    };
    let next_parameter = word.match_indices(['&', ',', ';']).take(8).find(starts_next).map(|(at, _)| at);
    let end = ["**", "</", "](", "\\n"].iter().filter_map(|mark| word.find(mark)).chain(next_parameter).min();
    let mut word = &word[..end.unwrap_or(word.len())];
    loop {
        let unmatched = [('(', ')'), ('[', ']'), ('{', '}'), ('<', '>')];
        let closes_nothing = unmatched.iter().any(|(open, close)| word.ends_with(*close) && !word.contains(*open));
        let is_mark = word.ends_with(['.', ',', ';', ':', '*', '_', '?']) && !word.ends_with("...");
        if word.len() <= 1 || !closes_nothing && !is_mark {
            return word.len().max(rest.ceil_char_boundary(1));
        }
        word = &word[..word.len() - 1];
    }
}
