//! Finds the secrets that a regular expression describes. An expression is compiled only once a text has its cue.

#[rustfmt::skip]
mod table;

use std::sync::{LazyLock, OnceLock};

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use regex::bytes::{Regex, RegexBuilder};

use self::table::{AFTER_LONG_WORD, Pattern, SHAPES, SLOTS};
use super::{
    Secret,
    value::{Look, is_placeholder, look},
};

struct PatternRule {
    kind: &'static str,
    cues: &'static str,
    expression: &'static str,
    /// It describes a token itself, and not a place where one may stand.
    is_shape: bool,
    compiled: OnceLock<Regex>,
}

impl PatternRule {
    fn new(&(kind, cues, expression): &Pattern, is_shape: bool) -> Self {
        Self { kind, cues, expression, is_shape, compiled: OnceLock::new() }
    }

    fn regex(&self) -> &Regex {
        // ASCII classes are quicker, and let a token be found right after a Chinese or Thai letter.
        self.compiled.get_or_init(|| {
            let regex = RegexBuilder::new(self.expression).unicode(false).multi_line(true).build();
            regex.expect("a built-in pattern is valid")
        })
    }

    fn accepts(&self, value: &str) -> bool {
        if self.is_shape {
            self.kind == "private key" || !value.to_lowercase().contains("xxxxxxxx")
        } else if self.kind == "auth header" {
            // Manuals show these with a made-up name, such as `alice-token`.
            !is_placeholder(value) && !matches!(look(value), Look::Word | Look::Joined)
        } else {
            !is_placeholder(value)
        }
    }
}

struct PatternRules {
    all: Vec<PatternRule>,
    cues: AhoCorasick,
    /// The rule of each cue.
    owners: Vec<usize>,
}

static RULES: LazyLock<PatternRules> = LazyLock::new(|| {
    let shapes = SHAPES.iter().map(|pattern| PatternRule::new(pattern, true));
    let all: Vec<_> = shapes.chain(SLOTS.iter().map(|pattern| PatternRule::new(pattern, false))).collect();
    let cues = all.iter().enumerate().flat_map(|(at, rule)| rule.cues.split_terminator(',').map(move |cue| (at, cue)));
    let (owners, cues): (Vec<_>, Vec<_>) = cues.unzip();
    let cues = AhoCorasick::builder().ascii_case_insensitive(true).kind(Some(AhoCorasickKind::DFA)).build(cues);
    PatternRules { all, cues: cues.expect("the cues are few"), owners }
});

impl PatternRules {
    fn cued_by(&self, text: &str) -> impl Iterator<Item = &PatternRule> {
        let follows_long_word = |dot: usize| {
            let word = text.as_bytes()[..dot].last_chunk::<24>();
            word.is_some_and(|word| word.iter().rev().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(byte)))
        };
        let has_long_word = memchr::memchr_iter(b'.', text.as_bytes()).any(follows_long_word);
        let mut is_cued: Vec<_> = self.all.iter().map(|rule| has_long_word && rule.cues == AFTER_LONG_WORD).collect();
        for cue in self.cues.find_overlapping_iter(text) {
            is_cued[self.owners[cue.pattern()]] = true;
        }
        self.all.iter().zip(is_cued).filter(|(_, is_cued)| *is_cued).map(|(rule, _)| rule)
    }
}

pub fn find(text: &str) -> Vec<Secret> {
    let mut found = Vec::new();
    for rule in RULES.cued_by(text) {
        for groups in rule.regex().captures_iter(text.as_bytes()) {
            let matched = groups.get(1).unwrap_or(groups.get_match());
            let start = text.floor_char_boundary(matched.start());
            let value =
                text[start..text.ceil_char_boundary(matched.end())].trim_end_matches(['.', ',', ';', '\r', '\n']);
            if rule.accepts(value) {
                found.push(Secret { kind: rule.kind, span: start..start + value.len(), is_certain: rule.is_shape });
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use proptest::{
        strategy::{Strategy, ValueTree},
        test_runner::TestRunner,
    };

    use super::RULES;

    #[test]
    fn whatever_a_pattern_matches_holds_one_of_its_cues() {
        let mut runner = TestRunner::deterministic();
        let anchors = regex::Regex::new(r"\\b|\\z|\$|([^\[])\^").unwrap();
        for rule in &RULES.all {
            let unanchored = anchors.replace_all(rule.expression, "$1");
            let texts = proptest::string::bytes_regex(&format!("(?-u){}", unanchored.trim_start_matches('^'))).unwrap();
            for _ in 0..150 {
                let text = String::from_utf8_lossy(&texts.new_tree(&mut runner).unwrap().current()).into_owned();
                let is_cued = RULES.cued_by(&text).any(|cued| cued.expression == rule.expression);
                assert!(is_cued, "{} misses {text:?}", rule.expression);
            }
        }
    }
}
