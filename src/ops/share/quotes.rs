//! Tells whether a text quotes what a note once said, and no longer does.

use foldhash::HashSet;

use crate::{
    checks::secrets::Masker,
    store::summaries::fingerprint,
    text::lexicon::{is_unspaced, words},
};

/// This many words in a row are a quotation. So is the whole of a shorter line, down to the second number.
const RUN: usize = 5;
const SHORTEST_LINE: usize = 3;
/// A word of this length with a digit, such as an account's number, is one by itself.
const SHORTEST_CODE: usize = 6;

#[derive(Default)]
pub struct Quotes {
    runs: HashSet<u64>,
    secrets: Masker,
}

impl Quotes {
    pub fn of<'a>(versions: impl Iterator<Item = &'a str>, present: &str) -> Self {
        let mut quotes = Self::default();
        for version in versions.filter(|version| *version != present) {
            quotes.secrets.learn(version);
            for line in version.lines().map(units) {
                let is_code =
                    |word: &[String]| word[0].len() >= SHORTEST_CODE && word[0].contains(|c: char| c.is_ascii_digit());
                let runs = line.windows(line.len().clamp(SHORTEST_LINE, RUN));
                quotes.runs.extend(runs.chain(line.windows(1).filter(|word| is_code(word))).map(fingerprint));
            }
        }
        runs_in(&units(present)).for_each(|run| _ = quotes.runs.remove(&run));
        quotes
    }

    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    pub fn are_in(&self, text: &str) -> bool {
        self.secrets.recognises(text) || !self.is_empty() && runs_in(&units(text)).any(|run| self.runs.contains(&run))
    }
}

/// The words or, in a script without spaces, the characters.
fn units(text: &str) -> Vec<String> {
    words(text).iter().flat_map(|word| word.split_inclusive(is_unspaced)).map(str::to_owned).collect()
}

fn runs_in(units: &[String]) -> impl Iterator<Item = u64> {
    [1].into_iter().chain(SHORTEST_LINE..=RUN).flat_map(|length| units.windows(length)).map(fingerprint)
}
