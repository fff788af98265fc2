//! Reads inline markdown into claims. Every search ahead is bounded, so unclosed marks cost linear time.

use std::ops::Range;

use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

use super::{Bound, Claim, Negation, Role, Token, ValueKind, values, values::Found, vocabulary::VOCABULARY};
use crate::{
    sys::display::one_line,
    text::{
        document::sentences,
        lexicon::is_unspaced,
        note::words::{self, Analyser},
        similarity::Term,
    },
};

/// How far a closing mark is looked for.
const REACH: usize = 1_000;
/// A sentence that never ends is cut after this many tokens, which keeps work on each claim bounded.
const MAX_TOKENS: usize = 80;

#[derive(Clone, Copy)]
struct Known {
    term: Term,
    role: Role,
    phrases: &'static [(Vec<&'static str>, Role)],
    number: Option<u32>,
}

/// Remembers the words that it has seen, so one scanner should read a whole note.
#[derive(Default)]
pub struct Scanner {
    analyser: Analyser,
    known: HashMap<String, Known>,
}

struct Reading<'a> {
    text: &'a str,
    /// Where each later sentence starts, in order, counted from the end of the text. One in a quotation is passed over.
    breaks: &'a [usize],
    tokens: Vec<Token>,
    clause: u16,
    /// Inside code or a quotation, where words are not the note's own.
    is_quoted: bool,
}

impl Reading<'_> {
    fn push(&mut self, role: Role, term: Term, span: Range<usize>) -> Option<&mut Token> {
        let role = if self.is_quoted && !matches!(role, Role::Value(_)) { Role::Word } else { role };
        self.clause +=
            u16::from(matches!(role, Role::Break | Role::Then | Role::And | Role::Condition | Role::Exception));
        let token = Token { role, term, span, clause: self.clause, is_quoted: self.is_quoted, unit: None };
        (role != Role::Filler).then(|| self.tokens.push_mut(token))
    }

    fn value(&mut self, at: usize, found: Found) -> usize {
        if let Some(token) = self.push(Role::Value(found.kind), Term::of(&found.key), at..at + found.length) {
            token.unit = found.unit;
        }
        at + found.length
    }

    /// The text from `start` up to the closing mark, if that is near.
    fn enclosed(&self, start: usize, closer: &str) -> Option<Range<usize>> {
        let window = &self.text.as_bytes()[start..self.text.len().min(start + REACH)];
        let mut candidates = memchr::memchr_iter(*closer.as_bytes().last()?, window).map(|at| start + at + 1);
        let is_closer = |end: &usize| {
            let (before, after) = (self.text.get(start..*end), self.text.get(*end..).unwrap_or_default());
            before.and_then(|before| before.strip_suffix(closer)).is_some_and(|inner| match closer {
                "'" | "’" => !after.starts_with(char::is_alphanumeric),
                _ => !closer.starts_with('`') || !(inner.ends_with('`') || after.starts_with('`')),
            })
        };
        candidates.find(is_closer).map(|end| start..end - closer.len())
    }
}

impl Scanner {
    /// The sentences of a paragraph, list item or table row that starts on `line`.
    pub fn claims(&mut self, text: &str, mut line: usize) -> Vec<Claim> {
        let normal: Option<String> = (!text.is_ascii()).then(|| text.nfkc().collect());
        let text = normal.as_deref().unwrap_or(text);
        let (mut claims, mut start) = (Vec::new(), 0);
        let breaks = Vec::from_iter(sentences(text).iter().skip(1).map(|span| text.len() - span.start));
        while start < text.len() {
            let (text_left, tokens) = (&text[start..], Vec::with_capacity(16));
            let mut reading = Reading { text: text_left, breaks: &breaks, tokens, clause: 0, is_quoted: false };
            let length = self.read(&mut reading, 0..text.len() - start);
            let sentence = &text[start..start + length];
            if !reading.tokens.is_empty() {
                // In unspaced text each token is two characters and overlaps the next, so a cut may fall inside the last.
                let end = reading.tokens.iter().map(|token| token.span.end).fold(length, usize::max);
                claims.push(Claim::new(&text[start..start + end], line, reading.tokens));
            }
            (start, line) = (start + length, line + sentence.matches('\n').count());
        }
        claims
    }

    /// The words and values of some text, as if it were quoted.
    pub fn tokens(&mut self, text: &str) -> Vec<Token> {
        let mut reading = Reading { text, breaks: &[], tokens: Vec::new(), clause: 0, is_quoted: true };
        self.read(&mut reading, 0..text.len());
        reading.tokens
    }

    /// Reads up to the end of a sentence, and returns where that is.
    fn read(&mut self, reading: &mut Reading, within: Range<usize>) -> usize {
        let (text, mut at) = (&reading.text[..within.end], within.start);
        while let Some(c) = text[at..].chars().next() {
            let (next, follows_word) = (at + c.len_utf8(), text[..at].ends_with(char::is_alphanumeric));
            let opens_sentence = at > 0 && reading.breaks.binary_search_by(|left| (text.len() - at).cmp(left)).is_ok();
            // What is left of a word would read as something else, such as the flag `-FTS` in `server-FTS`.
            let may_cut = !follows_word || c == ' ' || is_unspaced(c) || reading.tokens.len() >= 2 * MAX_TOKENS;
            if !reading.is_quoted && (opens_sentence || may_cut && reading.tokens.len() >= MAX_TOKENS) {
                return at;
            }
            at = match c {
                ' ' | '\n' => next,
                '`' | '"' | '\'' | '“' | '‘' | '「' | '『' | '«' | '„' if !reading.is_quoted => {
                    self.quoted(reading, at, c, follows_word)
                }
                '[' if text[next..].starts_with('[') => wikilink(reading, text, at).unwrap_or(next),
                ']' if text[next..].starts_with('(') || (text[next..].starts_with(':') && text.starts_with('[')) => {
                    destination(reading, text, next)
                }
                '<' | '>' | '≤' | '≥' => comparison(reading, text, at, c),
                '+' if follows_word && text[..at].ends_with(|c: char| c.is_ascii_digit()) => {
                    reading.push(Role::TrailingBound(Bound::AtLeast), Term::of("+"), at..next);
                    next
                }
                ',' | ';' | '(' | ')' | '|' | '—' | '、' => {
                    reading.clause += u16::from(!reading.is_quoted);
                    next
                }
                _ if is_unspaced(c) => unspaced(reading, text, at),
                '-' | '−' | '–' | '/' | '.' | '#' | '$' if follows_word => next,
                _ if c.is_alphanumeric() || "-−$€£/~.#@_".contains(c) => self.chunk(reading, text, at).max(next),
                _ => next,
            };
        }
        at
    }

    fn quoted(&mut self, reading: &mut Reading, at: usize, mark: char, follows_word: bool) -> usize {
        let text = reading.text;
        let start =
            if mark == '`' { text.len() - text[at..].trim_start_matches('`').len() } else { at + mark.len_utf8() };
        let closer = match mark {
            '“' => "”",
            '„' => "“",
            '‘' => "’",
            '「' => "」",
            '『' => "』",
            '«' => "»",
            _ => &text[at..start],
        };
        let is_inch_or_apostrophe = matches!(mark, '"' | '\'')
            && (text[start..].starts_with(' ') || follows_word && !text[..at].ends_with(is_unspaced));
        let inner = if is_inch_or_apostrophe { None } else { reading.enclosed(start, closer) };
        let Some(inner) = inner else { return start };
        let (content, end) = (one_line(&text[inner.clone()]), inner.end + closer.len());
        let (kind, key) = match mark {
            '`' => (ValueKind::Code, content),
            _ => (ValueKind::Quote, quotation_key(&content)),
        };
        reading.value(at, Found::new(kind, key, end - at));
        reading.is_quoted = true;
        self.read(reading, inner);
        reading.is_quoted = false;
        end
    }

    /// Reads what starts with a letter, digit or sign: a value, or else a word.
    fn chunk(&mut self, reading: &mut Reading, text: &str, at: usize) -> usize {
        let rest = &text[at..];
        let is_letter =
            |c: char| c.is_alphabetic() && !is_unspaced(c) || ('\u{300}'..='\u{dff}').contains(&c) && !c.is_numeric();
        let mut word = &rest[..rest.find(|c| !is_letter(c)).unwrap_or(rest.len())];
        let after = &rest[word.len()..];
        let is_plain =
            !word.is_empty() && (after.is_empty() || after.starts_with([' ', ',', '\n']) || after.starts_with(". "));
        let is_lower = !word.bytes().skip(1).any(|byte| byte.is_ascii_uppercase());
        let may_be_date = !is_plain || after.bytes().take(3).any(|byte| byte.is_ascii_digit());
        if may_be_date && let Some(found) = values::date(rest) {
            return reading.value(at, found);
        }
        if !is_plain || !is_lower {
            let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || b"_./~$#@-".contains(byte);
            let length = rest.bytes().take(255).take_while(is_part).count();
            let whole = rest[..length].trim_end_matches(['.', '-']);
            let bare = || Some(Found::new(values::bare(whole)?, whole.trim_start_matches('$'), whole.len()));
            if let Some(found) =
                values::address(rest).or_else(|| values::version(rest)).or_else(bare).or_else(|| values::number(rest))
            {
                return reading.value(at, found);
            }
        }
        if word.is_empty() {
            let repeats = rest.bytes().take(REACH).take_while(|byte| *byte == rest.as_bytes()[0]).count();
            return at + if rest.is_char_boundary(1) { repeats } else { 0 };
        }
        if let Some(ending) = after.strip_prefix(['\'', '’']).filter(|ending| ending.starts_with(char::is_alphabetic))
        {
            word = &rest[..rest.len() - ending.trim_start_matches(char::is_alphabetic).len()];
        }
        self.word(reading, text, at, word)
    }

    fn word(&mut self, reading: &mut Reading, text: &str, at: usize, word: &str) -> usize {
        let (known, end) = (self.know(word), at + word.len());
        let follow = |rest: &[&str]| {
            rest.iter().try_fold(&text[end..], |left, expected| {
                let left = left.trim_start_matches([' ', '\n', '-', '*']);
                let length = left.find(|c: char| !c.is_ascii_alphabetic() && c != '\'').unwrap_or(left.len());
                let letters = left[..length].bytes().filter(|byte| *byte != b'\'');
                letters.map(|byte| byte.to_ascii_lowercase()).eq(expected.bytes()).then(|| &left[length..])
            })
        };
        let phrase = known.phrases.iter().find_map(|(rest, role)| Some((text.len() - follow(rest)?.len(), *role)));
        let (end, role) = match phrase {
            Some(phrase) if !reading.is_quoted => phrase,
            _ => (end, known.role),
        };
        let unit =
            || VOCABULARY.unit(text[end..].trim_start_matches([' ', '-']).split(|c: char| !c.is_alphabetic()).next()?);
        if let Some(number) = known.number.filter(|number| *number > 1 || unit().is_some()) {
            let spelled = Found::new(ValueKind::Spelled, number.to_string(), end - at);
            return reading.value(at, Found { unit: unit(), ..spelled });
        }
        let is_name = role == Role::Word
            && word.starts_with(char::is_uppercase)
            && text[..at].trim_end().ends_with(|c: char| c.is_alphanumeric() || matches!(c, ',' | ':' | '|'));
        reading.push(if is_name { Role::Name } else { role }, known.term, at..end);
        end
    }

    fn know(&mut self, word: &str) -> Known {
        if let Some(known) = self.known.get(word) {
            return *known;
        }
        let folded = words::fold(word);
        let is_filler = words::is_common(&folded) && word != "US" || folded.len() == 1 && word != word.to_uppercase();
        let acronym = word.strip_suffix('s').filter(|one| one.len() > 1 && *one == one.to_uppercase());
        let known = Known {
            term: VOCABULARY.term(&self.analyser.stem(acronym.unwrap_or(word))),
            role: if is_filler { Role::Filler } else { Role::Word },
            phrases: VOCABULARY.phrases.get(folded.as_str()).map_or(&[], Vec::as_slice),
            number: VOCABULARY.numbers.get(folded.as_str()).copied(),
        };
        *self.known.entry(word.to_owned()).or_insert(known)
    }
}

pub fn quotation_key(quoted: &str) -> String {
    quoted.trim_end_matches(['.', ',']).replace('’', "'")
}

fn wikilink(reading: &mut Reading, text: &str, at: usize) -> Option<usize> {
    let end =
        at + 2 + text[at + 2..].find(['[', ']', '\n']).filter(|length| text[at + 2 + length..].starts_with("]]"))?;
    let target = text[at + 2..end].split('|').next()?.trim_end_matches('\\');
    let key = target.split('#').map(|part| crate::text::note::resolve::fold(part.trim())).collect::<Vec<_>>().join("#");
    Some(reading.value(at, Found::new(ValueKind::Wikilink, format!("[[{key}]]"), end + 2 - at)))
}

/// Reads what follows `](` or `]:`.
fn destination(reading: &mut Reading, text: &str, opener: usize) -> usize {
    let rest = text[opener + 1..].trim_start();
    let (start, mut depth) = (text.len() - rest.len(), 0);
    let is_end = |c: char| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth < 0 || c == ']' || if rest.starts_with('<') { c == '>' } else { c.is_whitespace() }
    };
    let length = rest.find(is_end).unwrap_or(rest.len());
    let key = rest[..length].trim_start_matches('<');
    if key.is_empty() || (text[opener..].starts_with(':') && !key.contains(['.', '/', '#'])) {
        return opener + 1;
    }
    reading.value(start, Found::new(ValueKind::Link, key, length)) + usize::from(rest[length..].starts_with('>'))
}

fn comparison(reading: &mut Reading, text: &str, at: usize, sign: char) -> usize {
    let next = at + sign.len_utf8();
    let end = next + usize::from(text[next..].starts_with('='));
    let opens_line =
        text[..at].bytes().rev().take(16).find(|byte| !b" >".contains(byte)).map_or(at < 16, |byte| byte == b'\n');
    let is_markup = text[..at].ends_with(['-', '=']) || sign == '>' && opens_line;
    let is_spaced = text[..at].ends_with(' ') && text[end..].starts_with(' ');
    if !is_markup && (is_spaced || text[end..].trim_start().starts_with(|c: char| c.is_ascii_digit() || c == '$')) {
        let bound = match (sign, end > next) {
            ('≥', _) | ('>', true) => Bound::AtLeast,
            ('≤', _) | ('<', true) => Bound::AtMost,
            ('>', _) => Bound::Above,
            _ => Bound::Below,
        };
        reading.push(Role::Bound(bound), Term::of(&text[at..end]), at..end);
    }
    end
}

/// Without spaces there are no words, so each pair of characters stands in for one.
fn unspaced(reading: &mut Reading, text: &str, at: usize) -> usize {
    if let Some(word) = VOCABULARY.unspaced_negations.iter().find(|word| text[at..].starts_with(**word)) {
        reading.push(Role::Negation(Negation::Plain), Term::of(word), at..at + word.len());
        return at + word.len();
    }
    let mut lengths = text[at..].chars().take(2).take_while(|c| is_unspaced(*c)).map(char::len_utf8);
    let first = at + lengths.next().unwrap_or(1);
    if let Some(second) = lengths.next() {
        reading.push(Role::Word, Term::of(&text[at..first + second]), at..first + second);
    }
    first
}
