//! Where two agents' instruction files, kept as copies of each other, have come apart.

use std::{ops::Range, sync::LazyLock};

use foldhash::HashSet;
use regex::Regex;

use crate::{
    agents::AGENTS,
    text::{
        dates::MACHINE_TIME,
        diff::anchored_runs,
        document::{Block, BlockKind, Document, Force},
        similarity::{literal_terms, similarity},
    },
};

/// Files with less of the smaller one in common were written apart.
const MIN_SHARED: f32 = 0.5;
/// Two passages that are less alike than this were worded apart.
const MIN_SAME_WORDING: f32 = 2.0 / 3.0;
/// Where each has this many bytes of its own in one place, they are two texts, and neither is a stale copy.
const OWN_TEXT: usize = 1_000;

/// The first word of each agent's name, its files and its folder.
static AGENT_NAMES: LazyLock<Regex> = LazyLock::new(|| {
    let names = AGENTS.iter().flat_map(|agent| {
        let files = agent.in_projects.files.iter().copied();
        files.chain([agent.name]).chain(agent.name.split(' ').next()).map(regex::escape)
    });
    Regex::new(&format!(r"(?i)\b({})\b", Vec::from_iter(names).join("|"))).expect("the names are escaped")
});

/// A place where the two differ: in each, all that stands between the passages that they share.
pub struct Difference {
    pub spans: [Range<usize>; 2],
    pub lines: [usize; 2],
}

pub fn differ_only_in_the_agent(one: &str, other: &str) -> bool {
    AGENT_NAMES.replace_all(one, "agent") == AGENT_NAMES.replace_all(other, "agent")
}

/// Empty if the two are no copies. What names an agent is meant to differ, and what only moved is no difference.
pub fn differences(texts: [&str; 2]) -> Vec<Difference> {
    let documents = texts.map(Document::of);
    let fields = documents.each_ref().map(|all| all.blocks.partition_point(|block| block.kind == BlockKind::Field));
    let parts = [0, 1].map(|side| &documents[side].blocks[fields[side]..]);
    let key = |block: &Block| AGENT_NAMES.replace_all(&block.key(), "agent").into_owned();
    let keys = parts.each_ref().map(|parts| Vec::from_iter(parts.iter().map(key)));
    let known = keys.each_ref().map(HashSet::from_iter);
    let size = |keys: &HashSet<&String>| keys.iter().map(|key| key.len()).sum::<usize>() as f32;
    if size(&(&known[0] & &known[1])) < MIN_SHARED * size(&known[0]).min(size(&known[1])).max(1.0) {
        return Vec::new();
    }
    let mut found = Vec::new();
    for ranges in anchored_runs(&keys[0], &keys[1]).into_iter().map(<[_; 2]>::from) {
        let changed = || (0..2).flat_map(|side| ranges[side].clone().map(move |at| (side, at)));
        let about_an_agent = changed().filter(|&(side, at)| AGENT_NAMES.is_match(parts[side][at].text)).count();
        // "Claude must run it" and "Codex must never run it" differ in more than the name.
        let has_rule =
            |side: usize| ranges[side].clone().any(|at| documents[side].force(fields[side] + at) == Force::Firm);
        let is_about_an_agent = 3 * about_an_agent >= changed().count() && !(has_rule(0) && has_rule(1));
        // Two passages that each speak of an agent, in words of their own, were written for the one that reads them.
        let names_one = |side: usize| ranges[side].clone().any(|at| AGENT_NAMES.is_match(parts[side][at].text));
        let is_for_its_agent = names_one(0) && names_one(1) && {
            let [one, other] = [0, 1].map(|side| literal_terms(&keys[side][ranges[side].clone()].join(" ")));
            similarity(&one, &other) < MIN_SAME_WORDING
        };
        let has_moved = changed().any(|(side, at)| known[1 - side].contains(&keys[side][at]));
        let is_only_a_title = changed().all(|(side, at)| parts[side][at].is_heading());
        if has_moved || is_only_a_title || is_about_an_agent || is_for_its_agent {
            continue;
        }
        let spans = [0, 1].map(|side| between(texts[side], parts[side], ranges[side].clone()));
        let [one, other] = [0, 1].map(|side| MACHINE_TIME.replace_all(texts[side][spans[side].clone()].trim(), "time"));
        if one == other || one.len().min(other.len()) >= OWN_TEXT {
            continue;
        }
        let line = |side: usize| parts[side].get(ranges[side].start).or(parts[side].last()).map_or(1, |part| part.line);
        found.push(Difference { spans, lines: [line(0), line(1)] });
    }
    found
}

/// From the last word before these blocks to the line of the first one after them.
fn between(text: &str, parts: &[Block], range: Range<usize>) -> Range<usize> {
    let start = match range.start.checked_sub(1) {
        Some(before) => parts[before].span.start + parts[before].text.len(),
        None => parts.first().map_or(0, |first| first.span.start),
    };
    start..parts.get(range.end).map_or(text.len(), |after| after.span.start).max(start)
}

/// The text of some differences in one of the two files, as a pair shows it.
pub fn shown(text: &str, differences: &[Difference], side: usize) -> String {
    let pieces = differences.iter().map(|difference| text[difference.spans[side].clone()].trim());
    Vec::from_iter(pieces.filter(|piece| !piece.is_empty())).join("\n\n")
}

/// Each difference is a pair of its own, unless there are so many that the cause is one file that was not kept up.
pub fn grouped(differences: &[Difference]) -> impl Iterator<Item = &[Difference]> {
    const MAX_PAIRS: usize = 5;
    differences.chunks(if differences.len() > MAX_PAIRS { differences.len() } else { 1 })
}
