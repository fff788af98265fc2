//! The secret scanner. It finds and masks; it never edits a note.

#[rustfmt::skip]
mod patterns;
pub mod personal;
mod tables;
#[cfg(test)]
mod tests;

use std::{
    ops::Range,
    sync::{LazyLock, OnceLock},
};

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use regex::bytes::{Regex, RegexBuilder};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Secret {
    pub kind: &'static str,
    pub span: Range<usize>,
    /// Its shape gives it away, and not just its place.
    pub is_certain: bool,
}

/// Whether what stands in a pattern's place is a secret, given its kind, itself and the text before it.
type Judge = fn(&str, &str, &str) -> bool;

struct Rule {
    pattern: patterns::Pattern,
    judge: Judge,
    compiled: OnceLock<Regex>,
}

impl Rule {
    fn regex(&self) -> &Regex {
        // ASCII classes are quicker, and let a token be found right after a Chinese or Thai letter.
        self.compiled.get_or_init(|| {
            RegexBuilder::new(self.pattern.2)
                .unicode(false)
                .multi_line(true)
                .build()
                .expect("a built-in pattern is valid")
        })
    }
}

struct Scanner {
    rules: Vec<Rule>,
    cues: AhoCorasick,
    /// The rule of each cue.
    owners: Vec<usize>,
}

static SCANNER: LazyLock<Scanner> = LazyLock::new(|| {
    let groups: [(_, Judge); 3] = [
        (patterns::SHAPES, |kind, value, _| kind == "private key" || !value.to_lowercase().contains("xxxxxxxx")),
        (patterns::SLOTS, |_, value, _| !is_placeholder(value)),
        (patterns::HINTS, |kind, value, before| !is_placeholder(value) && looks_chosen(kind, value, before)),
    ];
    let rules = groups.into_iter().flat_map(|(group, judge)| {
        group.iter().map(move |&pattern| Rule { pattern, judge, compiled: OnceLock::new() })
    });
    let rules: Vec<_> = rules.collect();
    let cues =
        rules.iter().enumerate().flat_map(|(at, rule)| rule.pattern.1.split_terminator(',').map(move |cue| (at, cue)));
    let (owners, cues): (Vec<_>, Vec<_>) = cues.unzip();
    let cues = AhoCorasick::builder()
        .ascii_case_insensitive(true)
        .kind(Some(AhoCorasickKind::DFA))
        .build(cues)
        .expect("the cues are few");
    Scanner { rules, cues, owners }
});

impl Scanner {
    fn rules_for(&self, text: &str) -> impl Iterator<Item = &Rule> {
        let is_long = |dot: usize| {
            text.as_bytes()[..dot]
                .last_chunk::<24>()
                .is_some_and(|word| word.iter().rev().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(byte)))
        };
        let has_long_word = memchr::memchr_iter(b'.', text.as_bytes()).any(is_long);
        let mut is_cued = vec![false; self.rules.len()];
        self.cues.find_overlapping_iter(text).for_each(|cue| is_cued[self.owners[cue.pattern()]] = true);
        self.rules
            .iter()
            .zip(is_cued)
            .filter(move |(rule, is_cued)| *is_cued || has_long_word && rule.pattern.1.is_empty())
            .map(|(rule, _)| rule)
    }
}

/// Every secret in the text, in order, with overlapping ones joined.
pub fn scan(text: &str) -> Vec<Secret> {
    let mut found = Vec::new();
    for rule @ Rule { pattern: (kind, ..), judge, .. } in SCANNER.rules_for(text) {
        for groups in rule.regex().captures_iter(text.as_bytes()) {
            let Some(matched) = groups.get(1).or(groups.get(0)) else { continue };
            let (start, end) = (text.floor_char_boundary(matched.start()), text.ceil_char_boundary(matched.end()));
            let value = text[start..end].trim_end_matches(['.', ',', ';', '\r', '\n']);
            // In an address, the next parameter is no part of it.
            let next = value.match_indices('&').find(|(at, _)| {
                value[at + 1..]
                    .split_once('=')
                    .is_some_and(|(name, _)| name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_'))
            });
            let value = next
                .filter(|_| text[..start].ends_with('=') && *kind == "credential")
                .map_or(value, |(at, _)| &value[..at]);
            if judge(kind, value, &text[..start]) {
                found.push(Secret {
                    kind,
                    span: start..start + value.len(),
                    is_certain: patterns::SHAPES.contains(&rule.pattern),
                });
            }
        }
    }
    let cells = tables::suspect_cells(text)
        .into_iter()
        .filter(|span| !is_placeholder(&text[span.clone()]) && looks_chosen("password", &text[span.clone()], ""));
    found.extend(cells.map(|span| Secret { kind: "password in a table", span, is_certain: false }));
    found.sort_by_key(|secret| secret.span.start);
    found.dedup_by(|next, kept| {
        let overlaps = next.span.start < kept.span.end;
        kept.is_certain |= overlaps && next.is_certain;
        kept.span.end = if overlaps { kept.span.end.max(next.span.end) } else { kept.span.end };
        overlaps
    });
    found
}

fn is_placeholder(value: &str) -> bool {
    const WORDS: &str = "password passwd pass pwd pw secret token changeme change-me redacted none null nil true false example \
        placeholder todo string mypassword apikey api_key required optional hashed encrypted unchanged unknown missing \
        hidden rotated expired disabled enabled generated mandatory protected";
    let lower = value.to_lowercase();
    let is_variable = |name: &str| {
        name.starts_with(['{', '('])
            || name
                .trim_end_matches([')', '}'])
                .bytes()
                .all(|byte| byte.is_ascii_uppercase() || byte == b'_' || byte.is_ascii_digit())
            || name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_')
    };
    value.strip_prefix('$').is_some_and(is_variable)
        || value.starts_with(['<', '{', '[', '('])
            && (value.ends_with(['>', '}', ']', ')'])
                || value.len() < 3
                || !value.contains(|c: char| c.is_ascii_digit()))
        || value.starts_with("#{")
        || value.starts_with('%') && (value.ends_with('%') || value.len() == 2)
        || value.chars().all(|c| "xX*.•…_-".contains(c))
        || value.contains('_') && value.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_')
        || value.starts_with(MASK)
        || WORDS.split_whitespace().any(|word| word == lower)
        || ["your_", "your-", "xxxx", "...", "_here", "-here"].iter().any(|part| lower.contains(part))
}

/// Whether a value looks made up to be secret, and not like a word, a name in code, or a place to look.
fn looks_chosen(kind: &str, value: &str, before: &str) -> bool {
    let has = |test: fn(char) -> bool| value.contains(test);
    let (has_digit, has_letter) = (has(|c| c.is_ascii_digit()), has(char::is_alphabetic));
    let is_name =
        value.split(['.', ':']).all(|part| part.chars().all(|c| c.is_ascii_alphabetic() || "_?@".contains(c)));
    let is_code = value.contains("(") && (value.ends_with([')', '(']) || !has_digit)
        || value.contains("[") && !has_digit
        || value.contains("://")
        || value.starts_with(['/', '~', '.', ':', '-']) && !has_digit;
    let is_term = ["argon2", "pbkdf2", "sha", "md5", "base64", "1password", "oauth2", "utf", "aes", "hs256", "rs256"]
        .iter()
        .any(|term| value.to_lowercase().starts_with(term) && value.len() < term.len() + 9);
    let is_quantity = value.starts_with(|c: char| c.is_ascii_digit())
        && value
            .trim_start_matches(|c: char| c.is_ascii_digit() || "-+".contains(c))
            .bytes()
            .all(|byte| byte.is_ascii_lowercase())
        && value.len() < 12
        && value.contains(['-', '+']);
    let is_quoted_literal =
        before.ends_with(['"', '\'']) && before[..before.len() - 1].trim_end().ends_with(['=', ':', '>']);
    let is_assigned = before.ends_with('=') && kind == "password";
    let case_changes =
        value.as_bytes().windows(2).filter(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase()).count();
    match () {
        () if is_code || is_term || is_quantity => false,
        () if has_digit => has_letter || value.len() >= 6 && !value.contains(['-', ':', ',']),
        () if is_name => case_changes >= 5 || (is_quoted_literal || is_assigned) && !value.contains(['_', '.']),
        () => {
            is_quoted_literal
                || is_assigned
                || value.trim_end_matches([')', '!', '?', ':']).contains(['!', '#', '$', '%', '^', '&', '+'])
                || value.matches('-').count() >= 3 && before.trim_end().ends_with([':', '='])
        }
    }
}

/// Whether the same text elsewhere is surely the same secret, as `postgres` would not be.
pub fn is_distinctive(secret: &str) -> bool {
    secret.len() >= 12 || secret.len() >= 6 && !secret.chars().all(char::is_alphabetic)
}

const MASK: &str = "MASKED_SECRET";

/// Text with a numbered stand-in for each secret, and the means to put them back.
#[derive(Debug)]
pub struct Masked {
    pub text: String,
    originals: Vec<(String, String)>,
}

impl Masked {
    pub fn new(text: &str) -> Self {
        let mut prefix = format!("{MASK}_");
        while text.contains(&prefix) {
            prefix.push('X');
        }
        let (mut masked, mut originals, mut copied) = (String::new(), Vec::<(String, String)>::new(), 0);
        for Secret { span, .. } in scan(text) {
            let secret = &text[span.clone()];
            let at = originals.iter().position(|(_, known)| known == secret).unwrap_or_else(|| {
                originals.push((format!("{prefix}{}_END", originals.len() + 1), secret.to_owned()));
                originals.len() - 1
            });
            masked.extend([&text[copied..span.start], &originals[at].0]);
            copied = span.end;
        }
        masked.push_str(&text[copied..]);
        // A password that was recognised once is the same secret where it stands with no hint.
        let repeated =
            originals.iter().filter(|(_, secret)| is_distinctive(secret) && !prefix.contains(secret.as_str()));
        Self { text: repeated.fold(masked, |text, (stand_in, secret)| text.replace(secret, stand_in)), originals }
    }

    /// The text with every line where it was, although a secret took several.
    pub fn on_the_same_lines(self) -> String {
        let padded = |text: String, (stand_in, secret): &(String, String)| {
            text.replace(stand_in, &(stand_in.clone() + &"\n".repeat(secret.matches('\n').count())))
        };
        self.originals.iter().filter(|(_, secret)| secret.contains('\n')).fold(self.text, padded)
    }

    pub fn count(&self) -> usize {
        self.originals.len()
    }

    /// A rewrite of the masked text with its secrets back, or `None` if it lost a stand-in.
    pub fn restore(&self, rewritten: &str) -> Option<String> {
        let put_back = |text: String, (stand_in, secret): &(String, String)| {
            text.contains(stand_in).then(|| text.replace(stand_in, secret))
        };
        self.originals.iter().try_fold(rewritten.to_owned(), put_back)
    }
}

/// A rewrite of `original`'s masked text, with whichever secrets it still stands for put back.
pub fn unmask(original: &str, rewritten: &str) -> String {
    Masked::new(original)
        .originals
        .iter()
        .fold(rewritten.to_owned(), |text, (stand_in, secret)| text.replace(stand_in, secret))
}
