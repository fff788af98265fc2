//! Tells a rule, which says what to do, from a fact, which says how things are.

use std::sync::LazyLock;

use foldhash::HashSet;

use super::lexicon;
use crate::text::note::facts::{Fact, FactKind, strip_bullet};

static IMPERATIVES: LazyLock<HashSet<&str>> = LazyLock::new(|| lexicon::IMPERATIVES.split_whitespace().collect());
static DEMANDS: LazyLock<HashSet<&str>> = LazyLock::new(|| lexicon::DEMANDS.split_whitespace().collect());

/// Words after which the one before is a noun: "Build is slow", "Use of the cache".
const AFTER_NOUN: [&str; 8] = ["is", "are", "was", "were", "has", "have", "of", "can"];

/// Whether some clause of the text commands, forbids or demands something.
pub fn is_rule(text: &str) -> bool {
    let prose = without_code(strip_bullet(text)).to_lowercase().replace('’', "'");
    if lexicon::UNSPACED_DEMANDS.iter().any(|demand| prose.contains(demand)) {
        return true;
    }
    let sentences = prose.split(['!', '?', ';', '|', '—', '→']).flat_map(|part| part.split(". "));
    sentences.flat_map(|sentence| sentence.split(": ")).flat_map(|part| part.split(":**")).any(|sentence| {
        has_demand(&words_of(sentence))
            || main_clauses(sentence).into_iter().any(|clause| is_command(&words_of(clause)))
    })
}

/// Whether it says so in the strongest words, such as "never", "must" or "do not".
pub fn is_firm(text: &str) -> bool {
    let prose = without_code(text).to_lowercase().replace('’', "'");
    let words = words_of(&prose);
    lexicon::UNSPACED_DEMANDS.iter().any(|demand| prose.contains(demand))
        || words.windows(2).any(|pair| pair == ["do", "not"])
        || words.iter().any(|word| {
            matches!(*word, "never" | "always" | "don't") || !word.starts_with("should") && DEMANDS.contains(word)
        })
}

/// How many rules a fact holds: one for each item or sub-item that is a rule, and one for such a paragraph or row.
pub fn count_rules(fact: &Fact) -> usize {
    match fact.kind {
        FactKind::Item => items_of(fact.text).iter().filter(|item| is_rule(item)).count(),
        FactKind::Paragraph | FactKind::Row => usize::from(is_rule(fact.text)),
        FactKind::Code | FactKind::Other | FactKind::Heading => 0,
    }
}

/// An item and its sub-items, each on one line, without the code blocks in them.
fn items_of(text: &str) -> Vec<String> {
    let mut items: Vec<String> = Vec::new();
    let mut is_fenced = false;
    for line in text.lines().map(str::trim) {
        let is_fence = line.starts_with("```") || line.starts_with("~~~");
        is_fenced ^= is_fence;
        match items.last_mut() {
            _ if is_fenced || is_fence => {}
            Some(item) if strip_bullet(line) == line => item.extend([" ", line]),
            _ => items.push(line.to_owned()),
        }
    }
    items
}

/// Each code span becomes one neutral word.
fn without_code(text: &str) -> String {
    let pieces = text.split('`').enumerate().map(|(at, piece)| if at % 2 == 1 { "x" } else { piece });
    pieces.collect::<String>().replace('\n', " ")
}

fn words_of(text: &str) -> Vec<&str> {
    let words = text.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
    words.filter(|word| !word.is_empty()).collect()
}

/// The sentence and, if it opens with a condition, each clause that may follow that.
fn main_clauses(sentence: &str) -> Vec<&str> {
    const OPENERS: [&str; 11] =
        ["if", "when", "whenever", "before", "after", "for", "to", "in", "on", "while", "unless"];
    let has_opener = words_of(sentence).first().is_some_and(|word| OPENERS.contains(word));
    let mut clauses = vec![sentence];
    if has_opener {
        clauses.extend(sentence.match_indices(", ").map(|(at, _)| &sentence[at..]).take(4));
    }
    clauses
}

fn is_command(words: &[&str]) -> bool {
    match words {
        ["do", "not", _, ..] | ["don't" | "dont" | "avoid" | "prefer" | "please", _, ..] => true,
        ["only" | "first" | "then" | "also" | "just" | "instead", rest @ ..] => is_command(rest),
        [verb, next, _, ..] => IMPERATIVES.contains(verb) && !AFTER_NOUN.contains(next),
        [verb, "x"] => IMPERATIVES.contains(verb),
        _ => false,
    }
}

fn has_demand(words: &[&str]) -> bool {
    (0..words.len()).any(|at| {
        let before = at.checked_sub(1).map_or("", |before| words[before]);
        let after = words.get(at + 1).copied().unwrap_or_default();
        match words[at] {
            "never" | "always" => !after.is_empty() && !matches!(before, "was" | "were" | "had"),
            "don't" => matches!(before, "and" | "but" | "so"),
            "not" => before == "do" && at >= 2 && matches!(words[at - 2], "and" | "but" | "so"),
            word => DEMANDS.contains(word),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_and_demands_are_rules_and_descriptions_are_not() {
        let rules = [
            "- Never retry a charge",
            "- **Style**: use two spaces in YAML",
            "When a test fails, run it alone first.",
            "Migrations must be reversible.",
            "- Run `make seed`",
            "提交前必须运行测试",
            "Никогда не удаляй кэш",
        ];
        let facts = [
            "The pool was never empty.",
            "- Build is cached for a day",
            "- `must_exist` checks the path",
            "Tests: 196",
        ];
        for text in rules {
            assert!(is_rule(text), "{text}");
        }
        for text in facts {
            assert!(!is_rule(text), "{text}");
        }
    }
}
