//! Turns text into comparable terms: folded, stemmed, with identifiers split and unspaced scripts cut into pairs.

use std::ops::Range;

use foldhash::HashMap;
use frostem::{Algorithm, Stemmer};
use itertools::Itertools;
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use super::language::Language;
use crate::text::lexicon::{SEARCH, WordList, is_unspaced};

/// A longer word is a blob; its start is enough to find it by.
const MAX_TERM: usize = 64;
/// Bounds the memory that a text of endless distinct words can take.
const MAX_REMEMBERED: usize = 100_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// A word, or one part of an identifier.
    Word,
    /// A whole identifier without its separators, so that `load_tile` and `loadTile` meet.
    Compound,
    /// Two neighbouring characters of a script without spaces.
    Pair,
    /// One such character.
    Character,
}

pub struct AnalysedTerm<'a> {
    pub text: &'a str,
    pub span: Range<usize>,
    pub form: Form,
}

/// By default it stems English words, and leaves the others as they are.
#[derive(Default)]
pub struct Analyser {
    language: Option<Language>,
    stems: HashMap<String, String>,
    parts: Vec<Range<usize>>,
    joined: String,
}

/// An analyser for each language. These also stem Arabic, Greek, Hindi and Russian words wherever they stand.
#[derive(Default)]
pub struct Analysers([Analyser; Language::COUNT]);

impl Analysers {
    pub fn of(&mut self, language: Language) -> &mut Analyser {
        let analyser = &mut self.0[language.number()];
        analyser.language = Some(language);
        analyser
    }
}

fn is_letter(c: char) -> bool {
    c.is_ascii_alphanumeric() || (!c.is_ascii() && (c.is_alphanumeric() || is_combining_mark(c)) && !is_unspaced(c))
}

/// The runs of characters that pass a test, in a part of a text.
pub fn runs_of(text: &str, within: Range<usize>, is_inside: impl Fn(char) -> bool) -> Vec<Range<usize>> {
    let inside = text[within.clone()].char_indices().filter(|(_, c)| is_inside(*c));
    let spans = inside.map(|(at, c)| within.start + at..within.start + at + c.len_utf8());
    spans.coalesce(|run, next| if run.end == next.start { Ok(run.start..next.end) } else { Err((run, next)) }).collect()
}

/// English words that say little about a subject.
pub fn is_common(word: &str) -> bool {
    static COMMON: WordList = SEARCH.list("common");
    COMMON.contains(word)
}

/// Lower case, without accents or apostrophes.
pub fn fold(word: &str) -> String {
    let word = ["'s", "’s", "'S"].iter().find_map(|ending| word.strip_suffix(ending)).unwrap_or(word);
    if word.is_ascii() {
        return word.chars().filter(|c| *c != '\'').map(|c| c.to_ascii_lowercase()).collect();
    }
    let mut folded = String::with_capacity(word.len());
    for c in word.nfkd().flat_map(char::to_lowercase) {
        match c {
            '\u{300}'..='\u{36f}' | '\u{591}'..='\u{5c7}' | '\u{64b}'..='\u{652}' | '\'' | '’' => {}
            'ß' => folded.push_str("ss"),
            'æ' => folded.push_str("ae"),
            'œ' => folded.push_str("oe"),
            'ø' => folded.push('o'),
            'đ' => folded.push('d'),
            'ł' => folded.push('l'),
            'ı' => folded.push('i'),
            'ς' => folded.push('σ'),
            _ => folded.push(c),
        }
    }
    folded
}

impl Analyser {
    pub fn terms(&mut self, text: &str, emit: &mut impl FnMut(AnalysedTerm)) {
        let mut at = 0;
        while let Some(c) = text[at..].chars().next() {
            at = if is_letter(c) {
                self.identifier(text, at, emit)
            } else if is_unspaced(c) {
                unspaced(text, at, emit)
            } else {
                at + c.len_utf8()
            };
        }
    }

    /// The term for one word.
    pub fn stem(&self, word: &str) -> String {
        let word = &word[..word.floor_char_boundary(MAX_TERM)];
        let algorithm = self.language.map_or(Algorithm::English, |language| language.algorithm(word));
        let stemmer = Stemmer::new(algorithm);
        if algorithm == Algorithm::English {
            let folded = fold(word);
            return if folded.bytes().all(|byte| byte.is_ascii_lowercase()) {
                stemmer.stem(&folded).into_owned()
            } else {
                folded
            };
        }
        // These stemmers go by accents, so folding comes last.
        let lower: String = word.nfc().flat_map(char::to_lowercase).collect();
        let elides = matches!(algorithm, Algorithm::French | Algorithm::Italian);
        let elided =
            lower.split_once(['\'', '’']).filter(|(article, rest)| elides && article.len() <= 6 && rest.len() > 2);
        fold(&stemmer.stem(elided.map_or(&lower, |(_, rest)| rest)))
    }

    fn word(&mut self, word: &str, span: Range<usize>, form: Form, emit: &mut impl FnMut(AnalysedTerm)) {
        let mut send = |stems: &str| {
            let (own, plain) = if word.is_ascii() { (stems, "") } else { stems.split_once(' ').unwrap_or((stems, "")) };
            for (text, form) in [(own, form), (plain, Form::Compound)].into_iter().filter(|(text, _)| !text.is_empty())
            {
                emit(AnalysedTerm { text, span: span.clone(), form });
            }
        };
        if let Some(stems) = self.stems.get(word) {
            return send(stems);
        }
        let mut stems = self.stem(word).replace(' ', "");
        // Typed without its accents, a word may have another stem, by which it must be found too.
        if !word.is_ascii() && self.language.is_some_and(|language| language != Language::ENGLISH) {
            let plain = self.stem(&fold(word)).replace(' ', "");
            if plain != stems {
                stems = format!("{stems} {plain}");
            }
        }
        send(&stems);
        if self.stems.len() < MAX_REMEMBERED && word.len() <= MAX_TERM {
            self.stems.insert(word.to_owned(), stems);
        }
    }

    /// Reads a word or an identifier such as `loadTileCache`, `OPS-7731` or `C++`. Returns where it ends.
    fn identifier(&mut self, text: &str, start: usize, emit: &mut impl FnMut(AnalysedTerm)) -> usize {
        let mut parts = std::mem::take(&mut self.parts);
        parts.clear();
        let (mut from, mut end, mut previous) = (start, start, ' ');
        while let Some(c) = text[end..].chars().next() {
            let rest = &text[end + c.len_utf8()..];
            if is_letter(c) {
                // `HTTPServer` breaks before its last capital, but `URLs` does not.
                let ends_acronym =
                    || previous.is_uppercase() && rest.chars().take(2).filter(|c| c.is_lowercase()).count() == 2;
                if c.is_uppercase()
                    && (previous.is_lowercase()
                        || ends_acronym()
                        || previous.is_ascii_digit() && rest.starts_with(char::is_lowercase))
                {
                    parts.push(from..end);
                    from = end;
                }
            } else if !rest.starts_with(is_letter) {
                break;
            } else if matches!(c, '_' | '-') {
                parts.push(from..end);
                from = end + 1;
            } else if !(matches!(c, '\'' | '’')
                || c == '.' && previous.is_ascii_digit() && rest.starts_with(|c: char| c.is_ascii_digit()))
            {
                break;
            }
            (previous, end) = (c, end + c.len_utf8());
        }
        if end - from == 1 && previous.is_ascii_alphabetic() {
            end += ["++", "#"].iter().find(|suffix| text[end..].starts_with(*suffix)).map_or(0, |suffix| suffix.len());
        }
        parts.push(from..end);
        for part in &parts {
            self.word(&text[part.clone()], part.clone(), Form::Word, emit);
            if self.language.is_some() {
                for version in looser_versions(&text[part.clone()]) {
                    emit(AnalysedTerm { text: version, span: part.clone(), form: Form::Compound });
                }
            }
        }
        if parts.len() > 1 {
            let mut joined = std::mem::take(&mut self.joined);
            joined.clear();
            joined.extend(parts.iter().map(|part| &text[part.clone()]));
            self.word(&joined, start..end, Form::Compound, emit);
            self.joined = joined;
        }
        self.parts = parts;
        end
    }
}

/// For `v4.8.1`: `4.8` and `4.8.1`. Most words have none.
fn looser_versions(word: &str) -> impl Iterator<Item = &str> {
    let is_version = word.ends_with(|c: char| c.is_ascii_digit()) && word.len() <= MAX_TERM && word.contains('.');
    let number = if is_version { word.trim_start_matches(char::is_alphabetic) } else { "" };
    let shorter = number.match_indices('.').skip(1).map(|(at, _)| &number[..at]);
    shorter.chain((is_version && number != word).then_some(number))
}

fn unspaced(text: &str, start: usize, emit: &mut impl FnMut(AnalysedTerm)) -> usize {
    use unicode_segmentation::UnicodeSegmentation;
    let end = text[start..].find(|c| !is_unspaced(c)).map_or(text.len(), |length| start + length);
    let (mut pair, mut previous) = (String::new(), None);
    for (offset, grapheme) in text[start..end].grapheme_indices(true) {
        let (at, first) = (start + offset, pair.len());
        pair.extend(grapheme.nfkc().take(8));
        emit(AnalysedTerm { text: &pair[first..], span: at..at + grapheme.len(), form: Form::Character });
        if let Some(from) = previous.replace(at) {
            emit(AnalysedTerm { text: &pair, span: from..at + grapheme.len(), form: Form::Pair });
        }
        pair.drain(..first);
    }
    end
}
