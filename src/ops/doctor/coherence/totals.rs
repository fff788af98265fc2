//! Finds two totals of one thing, such as "all 202 tests pass" and "the suite (196 tests)". They share too few words
//! to be matched as sentences.

use std::{collections::BTreeMap, sync::LazyLock};

use regex::Regex;

use super::{contradictions::are_about_two_tasks, matching::Match, pair::PairKind, parse::Located};

/// Smaller numbers count parts, such as the tests of one change.
static TOTAL: LazyLock<Regex> = LazyLock::new(|| {
    let count = r"(?<number>[1-9][0-9,]{0,6}[0-9]) (?<things>[a-z]{3,}s)\b";
    Regex::new(&format!(
        r"(?<opening>\b[Aa]ll |\btotal of |\(|^[-*✅ ]*){count}(?<closing>\)| in total| total| pass\b| passing| in | of | for | from )?"
    ))
    .expect("the pattern is valid")
});
const UNITS: [&str; 12] =
    ["seconds", "minutes", "hours", "days", "weeks", "months", "years", "bytes", "chars", "tokens", "lines", "times"];

struct Total<'a> {
    at: Located<'a>,
    number: u32,
    /// It says "all", "total" or that they pass, and is not only a number in brackets.
    is_stated: bool,
}

pub fn find<'a>(passages: &[Located<'a>]) -> Vec<Match<'a>> {
    let mut by_things = BTreeMap::<_, Vec<Total>>::new();
    for &at in passages.iter().filter(|at| may_have_count(&at.passage.text)) {
        for found in TOTAL.captures_iter(&at.passage.text) {
            let closing = found.name("closing").map_or("", |closing| closing.as_str());
            let is_stated = found["opening"].contains(char::is_alphabetic)
                || ["total", "pass"].iter().any(|word| closing.contains(word));
            // "All 12 tests in this file" counts a part.
            let is_whole = if is_stated { !closing.ends_with(' ') } else { closing == ")" && &found["opening"] == "(" };
            let Ok(number) = found["number"].replace(',', "").parse() else { continue };
            if is_whole && !UNITS.contains(&&found["things"]) {
                let totals = by_things.entry((at.note.project, found["things"].to_owned())).or_default();
                // A sentence comes before the whole that holds it.
                if totals.iter().all(|other| (other.at.place(), other.number) != (at.place(), number)) {
                    totals.push(Total { at, number, is_stated });
                }
            }
        }
    }
    by_things.values().filter_map(|totals| disagreement(totals)).collect()
}

/// Whether a number of two digits or more stands before a word. The pattern is slow to build and to run.
fn may_have_count(text: &str) -> bool {
    text.as_bytes().windows(4).any(|bytes| matches!(bytes, [b'0'..=b'9' | b',', b'0'..=b'9', b' ', b'a'..=b'z']))
}

/// Three or more numbers are a log of how it grew, or count different parts, as numbers far apart do.
fn disagreement<'a>(totals: &[Total<'a>]) -> Option<Match<'a>> {
    let first = totals.first()?;
    let second = totals.iter().find(|other| other.number != first.number)?;
    let is_two_numbers = totals.iter().all(|total| [first.number, second.number].contains(&total.number));
    let is_near = 2 * first.number.max(second.number) < 3 * first.number.min(second.number);
    let are_comparable = first.at.place() != second.at.place()
        && first.at.note.can_meet(second.at.note)
        && !are_about_two_tasks(first.at, second.at);
    (is_two_numbers && is_near && are_comparable && (first.is_stated || second.is_stated)).then_some(Match {
        kind: PairKind::Contradiction,
        first: first.at,
        second: second.at,
    })
}
