//! Secrets that a keyword announces: a value in the same clause, in the block below, or in the same name.
//!
//! The further a value stands from its keyword, the more it must look like a secret by itself.

use std::ops::Range;

use super::{
    Secret,
    clause::{Word, Words},
    keywords::{Keyword, KeywordClass},
    value::{Look, is_among, is_listed, look},
};
use crate::text::{
    document::markdown::line_spans,
    lexicon::{SECRETS, WordList, is_unspaced},
};

/// How many words of a clause, and lines of a block, are looked at.
const MAX_WORDS: usize = 16;
const MAX_LINES: usize = 12;

static LINKING_WORDS: WordList = SECRETS.list("linking_words");
/// Linking words in scripts that put no spaces around them.
const UNSPACED_LINKS: [char; 11] = ['是', '为', '為', '成', 'は', 'を', '는', '은', '를', 'ค', '→'];

/// How a value is tied to its keyword.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tie {
    /// It merely stands in the same clause.
    Nearby,
    /// Other words come between, and then a colon or a linking word: `password for staging is X`.
    Linked,
    /// It is the next word: `password X`, `password is X`.
    Next,
    /// `password: X`, `password = X`
    Assigned,
}

/// Whether a value is a secret, given what announces it.
pub fn is_secret(class: KeywordClass, tie: Tie, value: &str) -> bool {
    let length = value.chars().count();
    if length < 4 {
        return false;
    }
    let is_commit = length == 40 || length < 16;
    match (class, look(value)) {
        (_, Look::Harmless | Look::Word) => false,
        (KeywordClass::Password, Look::Random) => true,
        (KeywordClass::Password, Look::Chosen) => {
            tie == Tie::Assigned || tie == Tie::Next && length >= 6 || tie == Tie::Linked && length >= 8
        }
        (KeywordClass::Password, Look::Hex) => tie >= Tie::Next || tie == Tie::Linked && !is_commit,
        (KeywordClass::Password, Look::Digits) => tie >= Tie::Next && length >= 6,
        (KeywordClass::Password, Look::Joined) => {
            let has_number = value.contains(|c: char| c.is_ascii_digit());
            tie >= Tie::Next && has_number && length >= 8 || tie == Tie::Assigned && value.matches('-').count() >= 3
        }
        (KeywordClass::MaybePassword, Look::Random) => tie >= Tie::Linked,
        (KeywordClass::MaybePassword, Look::Chosen) => tie == Tie::Assigned && length >= 8,
        (KeywordClass::Key, Look::Random) => tie >= Tie::Next || tie == Tie::Linked && length >= 10 || length >= 16,
        (KeywordClass::Key, Look::Chosen) => tie == Tie::Assigned && length >= 8,
        (KeywordClass::Key, Look::Hex) => match tie {
            Tie::Assigned => length >= 8,
            Tie::Next | Tie::Linked => length >= 16,
            Tie::Nearby => length >= 32 && !is_commit && !value.contains('-'),
        },
        (KeywordClass::MaybeKey, Look::Random) => {
            tie >= Tie::Next && length >= 12 || tie == Tie::Linked && length >= 20
        }
        (KeywordClass::MaybeKey, Look::Hex) => tie >= Tie::Next && length >= 24 && !is_commit && !value.contains('-'),
        _ => false,
    }
}

pub fn find(text: &str, keywords: &[Keyword]) -> Vec<Secret> {
    let mut found: Vec<Secret> = Vec::new();
    for keyword in keywords {
        if found.last().is_some_and(|last| last.span.contains(&keyword.span.start)) {
            continue;
        }
        let name_end = end_of_name(text, keyword.span.end);
        let mut spans = in_name(text, keyword, name_end);
        spans.extend(before_keyword(text, keyword));
        spans.extend(after_keyword(text, keyword.class, name_end));
        found.extend(spans.into_iter().map(|span| Secret::likely(keyword.class.kind(), span)));
    }
    found
}

/// Where the name ends that a keyword is part of, as in `PASSWORD_STAGING`.
fn end_of_name(text: &str, from: usize) -> usize {
    let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-".contains(byte);
    let rest = &text[from..];
    // After a keyword in an unspaced script, a value follows at once.
    let length = if text[..from].ends_with(is_unspaced) && !rest.starts_with(['-', '_']) {
        0
    } else {
        rest.bytes().take(160).take_while(is_part).count()
    };
    from + rest[..length].trim_end_matches(['-', '_']).len()
}

/// A file name that was made from a sentence: `the-password-is-hunter2xyz9`.
fn in_name(text: &str, keyword: &Keyword, name_end: usize) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut start = keyword.span.end;
    let mut tie = Tie::Next;
    for part in text[start..name_end].split(['-', '_']) {
        let span = start..start + part.len();
        start = span.end + 1;
        if span.start == keyword.span.end {
            continue;
        }
        let least = if keyword.class == KeywordClass::Password { 8 } else { 12 };
        if part.len() >= least && !part.bytes().all(|byte| byte.is_ascii_digit()) && is_secret(keyword.class, tie, part)
        {
            found.push(span);
        }
        tie = if is_listed(&LINKING_WORDS, part) { tie.max(Tie::Linked) } else { Tie::Nearby };
    }
    found
}

/// `Use X as the admin password`
fn before_keyword(text: &str, keyword: &Keyword) -> Option<Range<usize>> {
    if !matches!(keyword.class, KeywordClass::Password | KeywordClass::Key) {
        return None;
    }
    let from = text.ceil_char_boundary(keyword.span.start.saturating_sub(120));
    let from = text[from..keyword.span.start].rfind('\n').map_or(from, |at| from + at + 1);
    let before = &text[..keyword.span.start];
    if !before[from..].contains(" is ") && !before[from..].contains(" as ") {
        return None;
    }
    let words: Vec<_> = Words::new(before, from).collect();
    let link = words.iter().rposition(|word| is_among("is as", word.text)).filter(|at| words.len() - at <= 4)?;
    let value = &words[link.checked_sub(1)?];
    is_secret(keyword.class, Tie::Nearby, value.text).then(|| value.span.clone())
}

fn after_keyword(text: &str, class: KeywordClass, from: usize) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut words = Words::new(text, from);
    // The tie that the next word has if nothing but a sign comes before it.
    let mut tie = Tie::Next;
    let mut previous_tie = tie;
    let mut has_assigned = false;
    let mut count = 0;
    while count < MAX_WORDS {
        let Some(word) = words.next() else {
            if !has_assigned && words.follow_wrapped_line(count > 0 && tie >= Tie::Linked) {
                continue;
            }
            break;
        };
        count += 1;
        if word.opens_sentence() {
            return found;
        }
        let is_assignment = word.follows_assignment() && !has_assigned;
        let own_tie = if is_assignment && tie >= Tie::Next {
            Tie::Assigned
        } else if is_assignment || !has_assigned && word.gap.contains(UNSPACED_LINKS) {
            tie.max(Tie::Linked)
        } else if word.gap.trim() == "/" && count > 1 {
            // `login: admin / X`
            previous_tie
        } else if word.gap.contains(',') || word.gap.chars().filter(|c| c.is_alphabetic()).count() > 2 {
            Tie::Nearby
        } else {
            tie
        };
        has_assigned |= is_assignment;
        previous_tie = own_tie;
        if is_secret(class, own_tie, word.text) || own_tie == Tie::Assigned && is_plain_password(class, &word) {
            found.push(word.span.clone());
        }
        tie = match word.text {
            _ if has_assigned => Tie::Nearby,
            link if is_listed(&LINKING_WORDS, link) => tie.max(Tie::Linked),
            // `Password (staging): X`
            _ if word.is_in_brackets => tie,
            _ => Tie::Nearby,
        };
    }
    if count < MAX_WORDS && found.is_empty() {
        found = in_block(text, class, from, words.position(), count);
    }
    found
}

/// An ordinary word is a password where it is written as a literal: `"password": "opensesame"`, `password=opensesame`.
fn is_plain_password(class: KeywordClass, word: &Word) -> bool {
    let is_literal = word.gap == "=" || word.gap.ends_with(['"', '\'']) && word.is_quoted || word.gap == ">";
    class == KeywordClass::Password && is_literal && word.text.len() >= 4 && look(word.text) == Look::Word
}

/// The values below a line that ends at `line_end`, and has `words_after` words after its keyword.
fn in_block(
    text: &str,
    class: KeywordClass,
    keyword_end: usize,
    line_end: usize,
    words_after: usize,
) -> Vec<Range<usize>> {
    let from = text.ceil_char_boundary(keyword_end.saturating_sub(100));
    let line = text[from..line_end].rsplit('\n').next().unwrap_or_default().trim();
    let is_heading = line.starts_with('#') || line.starts_with("**") && line.ends_with("**");
    let ends_open = line.trim_end_matches(['*', '|', '>', '-', ' ', '\\']).ends_with([':', '：', '=']);
    let introduces = ends_open || is_heading && words_after <= 3;
    if !introduces && words_after > 1 {
        return Vec::new();
    }
    let mut found = Vec::new();
    let mut seen = 0;
    for span in line_spans(text, line_end..text.floor_char_boundary(line_end + 2_000)).take(MAX_LINES) {
        let words: Vec<_> = Words::new(text, span.start).take(MAX_WORDS).collect();
        let (is_first_of_all, line) = (span.start == line_end, &text[span]);
        let is_filler = line.trim().is_empty() || line.trim_start().starts_with("```");
        if is_filler && (seen > 0 || !introduces && !is_first_of_all) || line.starts_with('#') && seen > 0 {
            break;
        }
        if is_filler {
            continue;
        }
        seen += 1;
        let value = match &words[..] {
            // `name: DB_PASSWORD`, then `value: X`
            [label, value, ..] if seen == 1 && is_among("value default string", label.text) => {
                Some((value, Tie::Assigned))
            }
            [only] if introduces && seen == 1 && words_after == 0 => Some((only, Tie::Next)),
            [only] if introduces => Some((only, Tie::Linked)),
            [_, .., last] if introduces && last.follows_assignment() && words.len() <= 5 => Some((last, Tie::Linked)),
            _ => None,
        };
        if let Some((word, tie)) = value
            && (is_secret(class, tie, word.text)
                || tie == Tie::Assigned && class == KeywordClass::Password && look(word.text) == Look::Word)
        {
            found.push(word.span.clone());
        }
        if !introduces {
            break;
        }
    }
    found
}
