//! The words that announce a secret, in the common languages.

use std::{ops::Range, sync::LazyLock};

use aho_corasick::{AhoCorasick, MatchKind};

use super::value::{is_listed, is_random};
use crate::{
    sys::display::capitalised,
    text::lexicon::{SECRETS, WordList},
};

/// What a keyword announces. People choose passwords, so those may be short and wordy; keys are generated.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum KeywordClass {
    Password,
    Key,
    /// A word that usually means something else, as `pass` does.
    MaybePassword,
    /// The same for keys: most are a table's or a map's.
    MaybeKey,
}

impl KeywordClass {
    pub fn kind(self) -> &'static str {
        match self {
            Self::Password | Self::MaybePassword => "password",
            Self::Key | Self::MaybeKey => "credential",
        }
    }
}

static KEYWORDS: [(KeywordClass, WordList); 4] = [
    (KeywordClass::Password, SECRETS.list("password_keywords")),
    (KeywordClass::Key, SECRETS.list("key_keywords")),
    (KeywordClass::MaybePassword, SECRETS.list("possible_password_keywords")),
    (KeywordClass::MaybeKey, SECRETS.list("possible_key_keywords")),
];

static SECRET_KEY_PREFIXES: WordList = SECRETS.list("secret_key_prefixes");

static METADATA_SUFFIXES: WordList = SECRETS.list("metadata_suffixes");

#[derive(Debug, Clone)]
pub struct Keyword {
    pub class: KeywordClass,
    /// With its inflection.
    pub span: Range<usize>,
}

struct Spelling {
    class: KeywordClass,
    may_end_compound: bool,
    may_be_inflected: bool,
}

static SEARCHER: LazyLock<(AhoCorasick, Vec<Spelling>)> = LazyLock::new(|| {
    let (mut words, mut spellings) = (Vec::new(), Vec::new());
    for (class, list) in &KEYWORDS {
        for entry in list.iter() {
            let (may_end_compound, may_be_inflected) = (entry.starts_with('*'), entry.ends_with('*'));
            // The searcher ignores the case of ASCII letters only.
            for word in cases_of(&entry.trim_matches('*').replace('_', " ")) {
                words.push(word);
                spellings.push(Spelling { class: *class, may_end_compound, may_be_inflected });
            }
        }
    }
    let searcher =
        AhoCorasick::builder().ascii_case_insensitive(true).match_kind(MatchKind::LeftmostLongest).build(words);
    (searcher.expect("the keywords are few"), spellings)
});

fn cases_of(word: &str) -> Vec<String> {
    let mut cases = vec![word.to_owned(), capitalised(word), word.to_uppercase()];
    cases.dedup_by(|a, b| a.eq_ignore_ascii_case(b));
    cases
}

/// A letter of a script that has capitals, and so sets its words apart.
fn is_cased(c: char) -> bool {
    c.is_lowercase() || c.is_uppercase()
}

/// Whether two neighbouring characters belong to one word. `dbPassword` is two.
fn is_one_word(left: Option<char>, right: Option<char>) -> bool {
    let (Some(left), Some(right)) = (left, right) else { return false };
    is_cased(left) && is_cased(right) && !(left.is_lowercase() && right.is_uppercase())
}

/// The keywords of a text, in order.
pub fn find(text: &str) -> Vec<Keyword> {
    let (searcher, spellings) = &*SEARCHER;
    let splits_word = |at: usize| is_one_word(text[..at].chars().next_back(), text[at..].chars().next());
    let mut found = Vec::new();
    for hit in searcher.find_iter(text) {
        let spelling = &spellings[hit.pattern()];
        let is_capitalised = matches!(text[hit.range()].as_bytes(), [b'A'..=b'Z', b'a'..=b'z', ..]);
        if splits_word(hit.start()) && !spelling.may_end_compound && !is_capitalised {
            continue;
        }
        let mut end = hit.end();
        if spelling.may_be_inflected {
            end += text[end..].chars().take(4).take_while(|c| is_cased(*c)).map(char::len_utf8).sum::<usize>();
        } else if text[end..].starts_with(['s', 'S']) && splits_word(end) {
            end += 1;
        }
        // `$(pwd)` is the working folder.
        let is_a_command = text[..hit.start()].ends_with("$(") && text[end..].starts_with(')');
        let is_part_of_a_name = || has_metadata_suffix(&text[end..]) || is_in_random_id(text, hit.range());
        if !splits_word(end) && !is_a_command && !is_part_of_a_name() {
            found.push(Keyword { class: class_after(spelling.class, &text[..hit.start()]), span: hit.start()..end });
        }
    }
    found
}

/// Whether a short keyword is only a few letters of a generated id.
fn is_in_random_id(text: &str, span: Range<usize>) -> bool {
    let before = text[..span.start].bytes().rev().take(20).take_while(u8::is_ascii_alphanumeric).count();
    let after = text[span.end..].bytes().take(20).take_while(u8::is_ascii_alphanumeric).count();
    span.len() <= 4 && is_random(&text[span.start - before..span.end + after])
}

fn has_metadata_suffix(after: &str) -> bool {
    let rest = after.strip_prefix(['_', '-']).unwrap_or(after);
    let length = rest.bytes().take(12).take_while(u8::is_ascii_alphabetic).count();
    is_listed(&METADATA_SUFFIXES, &rest[..length])
}

/// A keyword's class, given the text before it: `API key` and `DB_PASS` announce a secret, where `key` and `pass` may not.
fn class_after(class: KeywordClass, before: &str) -> KeywordClass {
    match class {
        KeywordClass::MaybePassword if before.ends_with(['_', '/']) || before.ends_with("--") => KeywordClass::Password,
        KeywordClass::MaybeKey => {
            let head = before.strip_suffix([' ', '_', '-', '.']).unwrap_or(before);
            let length = head.bytes().rev().take(16).take_while(u8::is_ascii_alphabetic).count();
            let previous = &head[head.len() - length..];
            let last_hump = previous.rfind(char::is_uppercase).map_or(previous, |at| &previous[at..]);
            let is_announced = [previous, last_hump].iter().any(|word| is_listed(&SECRET_KEY_PREFIXES, word));
            if is_announced { KeywordClass::Key } else { class }
        }
        _ => class,
    }
}
