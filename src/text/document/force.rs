//! Tells a rule, which says what to do, from a fact, which says how things are.

use super::markdown::strip_bullet;
use crate::text::lexicon::{RULES, WordList};

static IMPERATIVES: WordList = RULES.list("imperatives");
static DEMANDS: WordList = RULES.list("demands");
static POSSIBLE_DEMANDS: WordList = RULES.list("possible_demands");
static AFTER_NOUN: WordList = RULES.list("after_noun");
static CONDITION_OPENERS: WordList = RULES.list("condition_openers");

/// From the weakest to the strongest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Force {
    Fact,
    /// It may be a rule. Nobody is told that it is one, and nothing stops loading it.
    Unsure,
    Rule,
    /// A rule in the strongest words, such as "never", "must" or "do not".
    Firm,
}

impl Force {
    /// Of words that stand in no document, such as a description. Otherwise the [`Document`](super::Document) knows better.
    pub fn of(text: &str) -> Self {
        match is_rule(text) {
            true if is_firm(text) => Self::Firm,
            true => Self::Rule,
            false if may_be_rule(text) => Self::Unsure,
            false => Self::Fact,
        }
    }

    pub fn is_rule(self) -> bool {
        self >= Self::Rule
    }
}

fn may_be_rule(text: &str) -> bool {
    let lower = strip_bullet(text).to_lowercase();
    let is_opened_as_one = match words_of(&lower)[..] {
        // "When you add a route, register it" commands with any verb.
        ["when" | "before" | "after" | "if", next, ..] if next == "you" || next.ends_with("ing") => true,
        ["no" | "only", ..] | [_, "no" | "only", ..] => true,
        _ => false,
    };
    is_opened_as_one || POSSIBLE_DEMANDS.is_in(text)
}

/// Whether some clause of the text commands, forbids or demands something.
pub fn is_rule(text: &str) -> bool {
    let prose = without_code(strip_bullet(text)).to_lowercase().replace(['\'', '’'], "");
    if DEMANDS.has_fragment_in(&prose) {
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
    let prose = without_code(text).to_lowercase().replace(['\'', '’'], "");
    let words = words_of(&prose);
    DEMANDS.has_fragment_in(&prose)
        || words.windows(2).any(|pair| pair == ["do", "not"])
        || words.iter().any(|word| {
            matches!(*word, "never" | "always" | "dont") || !word.starts_with("should") && DEMANDS.contains(word)
        })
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
    let has_opener = words_of(sentence).first().is_some_and(|word| CONDITION_OPENERS.contains(word));
    let mut clauses = vec![sentence];
    if has_opener {
        clauses.extend(sentence.match_indices(", ").map(|(at, _)| &sentence[at..]).take(4));
    }
    clauses
}

fn is_command(words: &[&str]) -> bool {
    match words {
        ["do", "not", _, ..] | ["dont" | "avoid" | "prefer" | "please", _, ..] => true,
        ["only" | "first" | "then" | "also" | "just" | "instead", rest @ ..] => is_command(rest),
        // "No force pushes to main" forbids, and "No tests are run" describes.
        ["no", rest @ ..] => rest.len() > 1 && !rest.iter().any(|word| AFTER_NOUN.contains(word)),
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
            "dont" => matches!(before, "and" | "but" | "so"),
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
            "No force pushes to main.",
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
