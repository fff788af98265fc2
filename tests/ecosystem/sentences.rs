//! "Is it a rule?": deletes a labelled sentence from its file, and asks the gate what was lost.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use crate::{
    Result,
    brain::Brain,
    clone::GitClone,
    corpus::{Repository, Sentence, SentenceLabel},
    difference::Row,
    fates::pattern,
    home::Home,
    report::Observation,
    score::Verdict,
};

static ONLY_MARKUP: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[\s>]*((?:[-*+]|\d+[.)])\s+(?:\[[ xX]\]\s+)?)?$"));
static NEW_BLOCK: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*($|([-*+]|\d+[.)])\s|#|\||<|```|~~~|---)"));

#[derive(Deserialize)]
struct Gate {
    losses: Vec<GateLoss>,
}

#[derive(Deserialize)]
struct GateLoss {
    severity: String,
}

pub fn observe(brain: &Brain, repository: &Repository, clone: &GitClone) -> Result<Observation> {
    let home = Home::new(repository)?;
    let mut observation = Observation::default();
    for sentence in &repository.sentences {
        let Sentence { commit, file, line, start, end, label } = sentence;
        let is_true = match label {
            SentenceLabel::Rule => true,
            SentenceLabel::Fact => false,
            SentenceLabel::Step | SentenceLabel::Unsure => continue,
        };
        let gate: Gate =
            brain.cached(&format!("{} {commit}:{file} without {start}..{end}", repository.name), || {
                let text = clone.text(&format!("{commit}:{file}"))?;
                sentence.text_in(&text)?;
                // The file keeps its name, which the gate may go by.
                let (before, after) = (format!("before/{file}"), format!("after/{file}"));
                home.write(&before, &text)?;
                home.write(&after, &without(&text[..*start], &text[*end..]))?;
                brain.ask(&home, &["wash", "gate", &before, &after])
            })?;
        let is_reported = gate.losses.iter().any(|loss| loss.severity == "rule");
        let says = match (is_reported, gate.losses.is_empty()) {
            (true, _) => "a rule",
            (false, false) => "no rule",
            (false, true) => "no loss at all",
        };
        observation.rows.push(Row::new("sentences", format!("{file}:{line} at byte {start} ({label:?})"), says));
        observation.verdicts.push(Verdict { question: "is it a rule".into(), is_true, is_reported });
    }
    Ok(observation)
}

/// Joins the text before a sentence to the text after it. An item that held nothing else goes too; its sub-items stay.
fn without(before: &str, after: &str) -> String {
    let (earlier_lines, start_of_line) = before.split_at(before.rfind('\n').map_or(0, |at| at + 1));
    let (rest_of_line, later_lines) = after.split_once('\n').unwrap_or((after, ""));
    if !rest_of_line.trim().is_empty() {
        return [before, after.trim_start_matches([' ', '\t'])].concat();
    }
    let Some(markup) = ONLY_MARKUP.captures(start_of_line) else {
        return [before.trim_end_matches([' ', '\t']), after].concat();
    };
    let item_goes_on = markup.get(1).is_some() && !NEW_BLOCK.is_match(later_lines.lines().next().unwrap_or_default());
    if item_goes_on { [before, later_lines.trim_start()].concat() } else { [earlier_lines, later_lines].concat() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_deleted_sentence_leaves_well_formed_markdown() {
        for (text, expected) in [
            ("- Gone. Stays.\n", "- Stays.\n"),
            ("- Stays. Gone.\n", "- Stays.\n"),
            ("- One.\n- [x] Gone.\n  - Sub-item.\n", "- One.\n  - Sub-item.\n"),
            ("1. Gone.\n   Stays.\n", "1. Stays.\n"),
            ("# Title\nGone.", "# Title\n"),
        ] {
            let (before, after) = text.split_once("Gone.").unwrap();
            assert_eq!(without(before, after), expected, "{text:?}");
        }
    }
}
