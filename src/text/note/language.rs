//! Which language a text is in, as far as stemming needs to know.
//!
//! It counts common words. Detectors that go by letter sequences are slower, and take English that is full of code and
//! paths for another language, which then gets the wrong stemmer.

use std::sync::LazyLock;

use foldhash::HashMap;
use frostem::Algorithm;
use serde::{Deserialize, Serialize};

/// How much of a text is looked at.
const SAMPLE: usize = 1_200;

/// The languages in Latin script, each with its commonest words. Other scripts are told apart word by word.
#[rustfmt::skip]
const LANGUAGES: [(Algorithm, &str); 13] = [
    (Algorithm::English, "the and of to is in that it for with this you are be on not can have was or if when a an as at by i we do so no my"),
    (Algorithm::German, "der die das und ist nicht ein eine einen mit von zu den dem auf für wird werden sich auch bei nach wie wenn im des wir ich oder sind was in"),
    (Algorithm::French, "le la les des est et une un du dans pour pas que qui sur avec au aux ce sont il nous de en comment ne à je"),
    (Algorithm::Spanish, "el la los las es y una un del en para que con por se no al como cómo pero está son de su lo qué a"),
    (Algorithm::Italian, "il la le gli di che è e una un per non con del della sono nel si come anche alla dei in i"),
    (Algorithm::Portuguese, "o os as de que é e uma um para não com do da dos das em no na são como ao se a"),
    (Algorithm::Dutch, "de het een en van is niet dat op voor met zijn wordt worden aan ook bij naar hoe te in die ik we"),
    (Algorithm::Swedish, "och att det är som en ett på av för med inte till den har vi jag från ska hur i om"),
    (Algorithm::Danish, "og at det er som en et på af av for med ikke til den har vi jeg fra skal hvordan i å"),
    (Algorithm::Finnish, "ja on ei että se kun tai myös ovat oli mutta jos miten kanssa ole tämä joka"),
    (Algorithm::Hungarian, "az és hogy nem egy van meg ha kell vagy csak után hogyan is a"),
    (Algorithm::Polish, "i w się na nie z jest że do jak po dla oraz są przez ale czy to"),
    (Algorithm::Turkish, "ve bir bu için ile değil olarak daha çok nasıl sonra ama gibi veya da de"),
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
        let mut tallies = [Tally::default(); Self::COUNT];
        let mut lower = String::new();
        for word in words.filter(|word| word.len() <= 8) {
            lower.clear();
            lower.extend(word.trim_end_matches([',', '.', '?', '!', ':']).chars().flat_map(char::to_lowercase));
            let Some((word, languages)) = LANGUAGES_BY_WORD.get_key_value(lower.as_str()) else { continue };
            for language in languages {
                tallies[language.number()].add(word);
            }
        }
        let mut best = Self::ENGLISH;
        for language in Self::all() {
            let tally = tallies[language.number()];
            if tally.has_different_words && tally.count > tallies[best.number()].count {
                best = language;
            }
        }
        best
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

/// How often a text uses the commonest words of one language.
#[derive(Clone, Copy, Default)]
struct Tally {
    count: usize,
    first_word: Option<&'static str>,
    has_different_words: bool,
}

impl Tally {
    fn add(&mut self, word: &'static str) {
        self.count += 1;
        self.has_different_words |= *self.first_word.get_or_insert(word) != word;
    }
}

static LANGUAGES_BY_WORD: LazyLock<HashMap<&str, Vec<Language>>> = LazyLock::new(|| {
    let mut by_word = HashMap::<_, Vec<_>>::default();
    for language in Language::all() {
        let (_, common_words) = LANGUAGES[language.number()];
        for word in common_words.split(' ') {
            by_word.entry(word).or_default().push(language);
        }
    }
    by_word
});
