//! Tells whether a text quotes what a note once said, and no longer does.

use foldhash::HashSet;

use crate::{
    checks::secrets::Masker,
    store::summaries::fingerprint,
    text::lexicon::{is_unspaced, words},
};

/// This many words in a row are a quotation. So is the whole of a shorter line that is no heading.
const RUN: usize = 5;
/// A quotation has at least so many words with spaces between them, so a name, a path or a date is none.
const SHORTEST: usize = 3;

#[derive(Default)]
pub struct Quotes {
    runs: HashSet<u64>,
    secrets: Masker,
    has_secrets: bool,
}

impl Quotes {
    pub fn of<'a>(versions: impl Iterator<Item = &'a str>, present: &str) -> Self {
        let mut quotes = Self::default();
        for version in versions.filter(|version| *version != present) {
            quotes.has_secrets |= !quotes.secrets.learn(version).is_empty();
            for line in version.lines() {
                let words = line.split_whitespace().flat_map(|word| word.split_inclusive(is_unspaced));
                let numbered = words.map(units).filter(|parts| !parts.is_empty()).zip(0_usize..);
                let (parts, word_of): (Vec<String>, Vec<usize>) =
                    numbered.flat_map(|(parts, word)| parts.into_iter().map(move |part| (part, word))).unzip();
                let length = if line.starts_with('#') { RUN } else { parts.len().clamp(SHORTEST, RUN) };
                let runs = parts.windows(length).zip(word_of.windows(length));
                let quotations = runs.filter(|(_, words)| words[length - 1] - words[0] + 1 >= SHORTEST);
                quotes.runs.extend(quotations.map(|(run, _)| fingerprint(run)));
            }
        }
        runs_in(&units(present)).for_each(|run| _ = quotes.runs.remove(&run));
        quotes
    }

    pub fn is_empty(&self) -> bool {
        self.runs.is_empty() && !self.has_secrets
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
    (SHORTEST..=RUN).flat_map(|length| units.windows(length)).map(fingerprint)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_in_common_is_no_quotation() {
        let old = "## How to deploy\nRun python3 on x86_64.\n- `src/ops/share/sync/push.rs`\nvalidated: 2026-01-02\n\
            Kim is on sick leave until May.\nDB_PASSWORD=opensesame99\n数据库每天晚上备份\n";
        let quotes = Quotes::of([old].into_iter(), "");
        for other in ["use python3", "x86_64", "fix src/ops/share/sync/push.rs", "how to deploy?", "by 2026-01-02"] {
            assert!(!quotes.are_in(other), "{other}");
        }
        for quoting in ["so Kim is on sick leave?", "run python3 on x86_64", "try opensesame99", "请问数据库每天晚上"]
        {
            assert!(quotes.are_in(quoting), "{quoting}");
        }
        assert!(!Quotes::of(["DB_PASSWORD=opensesame99"].into_iter(), "").is_empty());
    }
}
