//! Which language a text is in, as far as stemming needs to know.
//!
//! It counts common words. Detectors that go by letter sequences are slower, and take English that is full of code and
//! paths for another language, which then gets the wrong stemmer.

use std::sync::LazyLock;

use foldhash::HashMap;
use frostem::Algorithm;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::text::lexicon::{SEARCH, WordList};

static COMMONEST: WordList = SEARCH.list("commonest");

/// How much of a text is looked at.
const SAMPLE: usize = 1_200;

/// The languages in Latin script, each with its code in the lexicon. Other scripts are told apart word by word.
const LANGUAGES: [(Algorithm, &str); 13] = [
    (Algorithm::English, "en"),
    (Algorithm::German, "de"),
    (Algorithm::French, "fr"),
    (Algorithm::Spanish, "es"),
    (Algorithm::Italian, "it"),
    (Algorithm::Portuguese, "pt"),
    (Algorithm::Dutch, "nl"),
    (Algorithm::Swedish, "sv"),
    (Algorithm::Danish, "da"),
    (Algorithm::Finnish, "fi"),
    (Algorithm::Hungarian, "hu"),
    (Algorithm::Polish, "pl"),
    (Algorithm::Turkish, "tr"),
];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Language(u8);

impl Language {
    pub const ENGLISH: Self = Self(0);
    pub const COUNT: usize = LANGUAGES.len();

    pub fn all() -> impl Iterator<Item = Self> {
        (0..Self::COUNT as u8).map(Self)
    }

    pub fn number(self) -> usize {
        usize::from(self.0) % Self::COUNT
    }

    /// English, unless the text has more of another language's commonest words, and at least two different ones.
    pub fn of<'a>(texts: impl Iterator<Item = &'a str>) -> Self {
        let words =
            texts.flat_map(|text| text[..text.floor_char_boundary(SAMPLE)].split_whitespace()).take(SAMPLE / 10);
        let mut used: [Vec<&str>; Self::COUNT] = Default::default();
        let mut lower = String::new();
        for word in words.filter(|word| word.len() <= 8) {
            lower.clear();
            lower.extend(word.trim_end_matches([',', '.', '?', '!', ':']).chars().flat_map(char::to_lowercase));
            let Some((word, languages)) = LANGUAGES_BY_WORD.get_key_value(lower.as_str()) else { continue };
            for language in languages {
                used[language.number()].push(word);
            }
        }
        let used_of = |language: &Self| &used[language.number()];
        let candidates =
            Self::all().filter(|language| *language == Self::ENGLISH || !used_of(language).iter().all_equal());
        // Of several with as many words, the first wins.
        candidates.min_by_key(|language| std::cmp::Reverse(used_of(language).len())).unwrap_or_default()
    }

    /// Whether a word in lower case is one of its commonest.
    pub fn is_common(self, word: &str) -> bool {
        LANGUAGES_BY_WORD.get(word).is_some_and(|languages| languages.contains(&self))
    }

    /// The stemmer for a word in a text of this language.
    pub fn algorithm(self, word: &str) -> Algorithm {
        match word.chars().next().map_or(0, u32::from) {
            0x370..=0x3ff => Algorithm::Greek,
            0x400..=0x4ff => Algorithm::Russian,
            0x600..=0x6ff => Algorithm::Arabic,
            0x900..=0x97f => Algorithm::Hindi,
            _ => LANGUAGES[self.number()].0,
        }
    }
}

static LANGUAGES_BY_WORD: LazyLock<HashMap<&str, Vec<Language>>> = LazyLock::new(|| {
    let mut by_word = HashMap::<_, Vec<_>>::default();
    for language in Language::all() {
        let own = COMMONEST.languages().filter(|(code, _)| *code == LANGUAGES[language.number()].1);
        for word in own.flat_map(|(_, words)| words.split_whitespace()) {
            by_word.entry(word).or_default().push(language);
        }
    }
    by_word
});
