//! "Was it lost?": matches reported losses to a sentence whose fate in a commit is labelled.

use std::{collections::BTreeMap, ops::RangeInclusive, sync::LazyLock};

use regex::Regex;

use crate::{
    Result,
    corpus::{Fate, Sentence},
    edits::Loss,
    score::Verdict,
};

static ITEM: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[\s>]*([-*+]|\d+[.)])\s"));
static BOUNDARY: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[\s>]*($|#{1,6}\s|```|~~~|\|)"));
/// Chinese and Japanese have no spaces, so each of their characters is a word.
static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"[\u2e80-\u9fff]|[^\W_\u2e80-\u9fff]+"));
/// The new words in a summary such as "Use {pnpm → npm} {+only}."
static NEW_WORDS: LazyLock<Regex> = LazyLock::new(|| pattern(r"\{\+[^}]*\}| → [^}]*\}"));

pub fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is a valid literal")
}

/// A sentence is *shown* by any loss of a rule that is not routine, and *alarmed* if that says removed or changed.
pub fn verdicts<'a>(
    sentence: &Sentence<Fate>,
    old_text: &str,
    losses: impl Iterator<Item = &'a Loss>,
) -> Result<Vec<Verdict>> {
    let is_true = match sentence.label {
        Fate::Gone | Fate::Changed => true,
        Fate::Kept | Fate::NotARule => false,
        // An author may or may not want to hear of a new value.
        Fate::Updated => return Ok(Vec::new()),
    };
    let own_text = sentence.text_in(old_text)?;
    let lines: Vec<&str> = old_text.split('\n').collect();
    let block = block_around(&lines, sentence.line, sentence.line + own_text.matches('\n').count());
    let block_lines = lines.get(block.start().saturating_sub(1)..*block.end()).unwrap_or_default();
    let own = Words::of(own_text);
    let neighbours = Words::of(&ITEM.replace(&block_lines.join("\n"), "")).without(&own);

    let shown: Vec<&Loss> = losses
        .filter(|loss| loss.severity == "rule" && !loss.routine && block.contains(&loss.line))
        .filter(|loss| is_about(loss, &own, &neighbours))
        .collect();
    let is_alarmed = shown.iter().any(|loss| matches!(loss.kind.as_str(), "removed" | "changed"));
    Ok(vec![
        Verdict { question: "was it lost: alarmed".into(), is_true, is_reported: is_alarmed },
        Verdict { question: "was it lost: shown".into(), is_true, is_reported: !shown.is_empty() },
    ])
}

/// The lines, from 1, of the item or paragraph around lines `first` to `last`.
fn block_around(lines: &[&str], mut first: usize, mut last: usize) -> RangeInclusive<usize> {
    let line = |number: usize| lines.get(number - 1).copied().unwrap_or_default();
    while first > 1 && !ITEM.is_match(line(first)) && !BOUNDARY.is_match(line(first - 1)) {
        first -= 1;
    }
    while !ITEM.is_match(line(last + 1)) && !BOUNDARY.is_match(line(last + 1)) {
        last += 1;
    }
    first..=last
}

/// Whether a loss is about this sentence, and not about another in its block.
fn is_about(loss: &Loss, own: &Words, neighbours: &Words) -> bool {
    // An edited paragraph is quoted whole in `before`. Only the summary tells which of its sentences is meant.
    let said = match loss.kind.as_str() {
        "removed" => Words::of(&loss.before),
        _ => Words::of(&NEW_WORDS.replace_all(&loss.summary, " ")),
    };
    let shared = said.shared_with(own);
    5 * shared >= 4 * own.0.values().sum::<usize>() || shared >= said.shared_with(neighbours)
}

/// How often each word occurs.
struct Words(BTreeMap<String, usize>);

impl Words {
    fn of(text: &str) -> Self {
        let mut counts = BTreeMap::new();
        for word in WORD.find_iter(&text.to_lowercase()) {
            *counts.entry(word.as_str().to_owned()).or_default() += 1;
        }
        Self(counts)
    }

    fn count(&self, word: &str) -> usize {
        self.0.get(word).copied().unwrap_or_default()
    }

    fn shared_with(&self, other: &Self) -> usize {
        self.0.iter().map(|(word, count)| other.count(word).min(*count)).sum()
    }

    fn without(mut self, other: &Self) -> Self {
        for (word, count) in &mut self.0 {
            *count = count.saturating_sub(other.count(word));
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loss_counts_for_its_own_sentence_only() {
        let text = "- Keep commits small.\n  Never push to main.\n- Never push tags.\n";
        let sentence =
            Sentence { commit: String::new(), file: String::new(), line: 2, start: 24, end: 43, label: Fate::Gone };
        let loss = |kind: &str, line, words: &str| Loss {
            kind: kind.into(),
            severity: "rule".into(),
            routine: false,
            line,
            before: words.into(),
            summary: words.into(),
        };
        for (case, loss, alarmed_and_shown) in [
            ("the whole item", loss("removed", 1, "Keep commits small. Never push to main."), [true, true]),
            ("a rewording", loss("reworded", 1, "Never push to {main → the trunk}."), [false, true]),
            ("its neighbour", loss("changed", 1, "Keep commits {small → never push to main}."), [false, false]),
            ("the next item", loss("removed", 3, "Never push tags."), [false, false]),
            ("a fact", Loss { severity: "fact".into(), ..loss("removed", 2, "Never push to main.") }, [false, false]),
            ("routine", Loss { routine: true, ..loss("moved", 2, "Never push to main.") }, [false, false]),
        ] {
            let verdicts = verdicts(&sentence, text, [&loss].into_iter()).unwrap();
            assert_eq!([verdicts[0].is_reported, verdicts[1].is_reported], alarmed_and_shown, "{case}");
        }
    }
}
