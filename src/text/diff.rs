//! Differences between two texts: hunks of lines, changed words, and three-way merges.

use std::{
    collections::HashMap,
    ops::Range,
    time::{Duration, Instant},
};

use similar::{Algorithm, DiffOp, DiffTag};
use unicode_segmentation::UnicodeSegmentation;

use super::{
    matching::{Link, Matching},
    similarity::{Pool, literal_terms, similarity},
};
use crate::sys::{hash::Hash, ids::HunkId, order::OrderBy};

/// Past this a diff is coarser, but still correct.
const DIFF_TIMEOUT: Duration = Duration::from_secs(2);

/// A run of changed lines.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hunk {
    /// Depends on the changed text and not its position, so an answer about it survives edits elsewhere.
    pub id: HunkId,
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// Lines with their endings.
pub fn lines(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}

/// The changed runs between two sequences, as index ranges into each.
pub fn changed_runs(old: &[&str], new: &[&str]) -> Vec<(Range<usize>, Range<usize>)> {
    runs_by(Algorithm::Myers, old, new)
}

/// As [`changed_runs`], but anchored on the entries that stand once on each side, which suits whole passages.
pub fn anchored_runs(old: &[String], new: &[String]) -> Vec<(Range<usize>, Range<usize>)> {
    let [old, new] = [old, new].map(|entries| Vec::from_iter(entries.iter().map(String::as_str)));
    runs_by(Algorithm::Patience, &old, &new)
}

/// Every diff is made here, since the algorithms are large and are compiled anew for each type of input.
pub fn operations(algorithm: Algorithm, old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    similar::capture_diff_slices_deadline(algorithm, old, new, Some(Instant::now() + DIFF_TIMEOUT))
}

fn runs_by(algorithm: Algorithm, old: &[&str], new: &[&str]) -> Vec<(Range<usize>, Range<usize>)> {
    let mut runs: Vec<(Range<usize>, Range<usize>)> = Vec::new();
    let (mut old_at, mut new_at) = (0, 0);
    for operation in operations(algorithm, old, new) {
        let (from, to) = (old_at..old_at + operation.old_range().len(), new_at..new_at + operation.new_range().len());
        (old_at, new_at) = (from.end, to.end);
        match runs.last_mut() {
            _ if operation.tag() == DiffTag::Equal => {}
            Some((a, b)) if a.end == from.start && b.end == to.start => (a.end, b.end) = (from.end, to.end),
            _ => runs.push((from, to)),
        }
    }
    runs
}

pub fn hunks(old: &[&str], new: &[&str]) -> Vec<Hunk> {
    let mut repeats = HashMap::new();
    let identify = |(from, to): (Range<usize>, Range<usize>)| {
        let hash = Hash::of_parts(&[&old[from.clone()].concat(), &new[to.clone()].concat()]);
        let repeat = repeats.entry(hash).and_modify(|seen| *seen += 1).or_insert(1);
        let id = if *repeat == 1 { hash.short(8) } else { format!("{}-{repeat}", hash.short(8)) };
        Hunk { id: id.into(), old: from, new: to }
    };
    // Waiting proposals and ledgers store these ids, so the runs must stay the same.
    changed_runs(old, new).into_iter().map(identify).collect()
}

/// The byte ranges of the words that differ, in each text. Texts with little in common get none.
pub fn changed_words(old: &str, new: &str) -> [Vec<Range<usize>>; 2] {
    const MAX_BYTES: usize = 20_000;
    if old.len() + new.len() > MAX_BYTES {
        return Default::default();
    }
    let words = [old, new].map(|text| text.split_word_bounds().collect::<Vec<_>>());
    let starts = words.each_ref().map(|words| offsets(words));
    let mut spans: [Vec<Range<usize>>; 2] = Default::default();
    for (from, to) in changed_runs(&words[0], &words[1]) {
        for (side, (run, text)) in [(from, old), (to, new)].into_iter().enumerate() {
            let span = starts[side][run.start]..starts[side][run.end];
            match spans[side].last_mut() {
                _ if span.is_empty() => {}
                Some(last) if &text[last.end..span.start] == " " => last.end = span.end,
                _ => spans[side].push(span),
            }
        }
    }
    let common = old.len() - spans[0].iter().map(Range::len).sum::<usize>();
    if common == 0 || common * 4 < old.len().min(new.len()) { Default::default() } else { spans }
}

/// The lines of a hunk in reading order, each old one with the new one that it became, if any.
pub fn paired_lines(old: &[&str], new: &[&str]) -> Vec<(Option<usize>, Option<usize>)> {
    const MIN_SIMILARITY: f32 = 0.4;
    let candidates = Pool::new(new.iter().map(|line| literal_terms(line)).enumerate());
    let mut links = Vec::new();
    for (from, terms) in old.iter().map(|line| literal_terms(line)).enumerate() {
        for (to, theirs) in candidates.candidates(&terms, from * new.len() / old.len(), 6) {
            links.push(Link { old: from, new: *to, score: similarity(&terms, theirs) });
        }
    }
    let mut matching = Matching::new(old.len(), new.len());
    matching.pair_in_order(links.into_iter().filter(|link| link.score >= MIN_SIMILARITY));
    let (mut pairs, mut listed) = (Vec::new(), 0);
    for (from, to) in matching.forward.into_iter().enumerate() {
        if let Some(to) = to {
            pairs.extend((listed..to).map(|added| (None, Some(added))));
            listed = to + 1;
        }
        pairs.push((Some(from), to));
    }
    pairs.extend((listed..new.len()).map(|added| (None, Some(added))));
    pairs
}

/// Where each piece starts when they are joined, and where the last ends.
pub fn offsets(pieces: &[&str]) -> Vec<usize> {
    let ends = pieces.iter().scan(0, |end, piece| {
        *end += piece.len();
        Some(*end)
    });
    std::iter::once(0).chain(ends).collect()
}

pub fn unified(old: &str, new: &str) -> String {
    let (old, new, mut text) = (lines(old), lines(new), String::new());
    for hunk in similar::group_diff_ops(operations(Algorithm::Patience, &old, &new), 2) {
        let (Some(first), Some(last)) = (hunk.first(), hunk.last()) else { continue };
        let [from, to] =
            [DiffOp::old_range, DiffOp::new_range].map(|side| hunk_range(side(first).start..side(last).end));
        text += &format!("@@ -{from} +{to} @@\n");
        for line in hunk.iter().flat_map(|operation| operation.iter_changes(&old, &new)) {
            let ending = if line.value().ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" };
            text += &format!("{}{}{ending}", line.tag(), line.value());
        }
    }
    text
}

/// As a hunk's header has it. An empty range is named by the line before it.
fn hunk_range(lines: Range<usize>) -> String {
    match lines.len() {
        0 => format!("{},0", lines.start),
        1 => lines.end.to_string(),
        count => format!("{},{count}", lines.start + 1),
    }
}

pub struct Merged {
    /// Both sides' changes, with ours standing wherever they overlap.
    pub text: String,
    /// The lines of ours, from 1, where an overlap starts.
    pub overlaps: Vec<usize>,
}

/// Merges line by line. Unlike git, it takes changes to neighbouring lines: in a list those are separate facts.
pub fn merge(base: &str, ours: &str, theirs: &str) -> Merged {
    // A missing last line ending would make any addition below look like a change to that line.
    let is_unended = |text: &str| !text.is_empty() && !text.ends_with('\n');
    let ends_bare = if is_unended(base) == is_unended(ours) { is_unended(theirs) } else { is_unended(ours) };
    let texts = [base, ours, theirs].map(|text| if is_unended(text) { format!("{text}\n") } else { text.to_owned() });
    let [base, ours, theirs] = texts.each_ref().map(|text| lines(text));
    let our_runs = changed_runs(&base, &ours);
    let mut edits: Vec<_> = our_runs.iter().map(|(from, to)| (from.clone(), &ours[to.clone()])).collect();
    let mut overlaps = Vec::new();
    for (from, to) in changed_runs(&base, &theirs) {
        let near = our_runs[our_runs.partition_point(|(other, _)| other.end < from.start)..].iter();
        let mut near = near.take_while(|(other, _)| other.start <= from.end);
        // Of two insertions at one place, where one holds the other, only the longer is needed.
        let holds = |long: &[&str], short: &[&str]| {
            !short.is_empty() && long.windows(short.len()).any(|window| window == short)
        };
        let twin = our_runs.binary_search_by_key(&(from.start, from.end), |(other, _)| (other.start, other.end)).ok();
        if from.is_empty()
            && let Some(at) =
                twin.filter(|at| holds(edits[*at].1, &theirs[to.clone()]) || holds(&theirs[to.clone()], edits[*at].1))
        {
            edits[at].1 = std::cmp::max_by_key(edits[at].1, &theirs[to], |lines| lines.len());
            continue;
        }
        let is_same = |(other, ours_to): &(Range<usize>, Range<usize>)| {
            *other == from && ours[ours_to.clone()] == theirs[to.clone()]
        };
        match near.find(|run| is_same(run) || (run.0.start < from.end && from.start < run.0.end)) {
            Some(run) if is_same(run) => {}
            Some((_, ours_to)) => overlaps.push(ours_to.start + 1),
            None => edits.push((from, &theirs[to])),
        }
    }
    edits.order_by_key(|(from, _)| (from.start, from.end));
    let (mut text, mut copied) = (String::new(), 0);
    for (from, replacement) in edits {
        text.extend(base[copied..from.start].iter().chain(replacement).copied());
        copied = from.end;
    }
    text.extend(base[copied..].iter().copied());
    if ends_bare {
        text.pop();
    }
    Merged { text, overlaps }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hunk_keeps_its_id_when_lines_above_it_change() {
        let first = hunks(&lines("a\nb\n"), &lines("a\nB\n"));
        let second = hunks(&lines("x\na\nb\n"), &lines("x\na\nB\n"));
        assert_eq!((&first[0].id, &second[0].old), (&second[0].id, &(2..3)));
    }

    #[test]
    fn marks_only_the_changed_words() {
        let [old, new] = changed_words("The pool size is 8", "The pool size is 16");
        assert_eq!((old.first(), new.first()), (Some(&(17..18)), Some(&(17..19))));
        assert!(changed_words("", "A wholly new line").iter().all(Vec::is_empty));
    }

    #[test]
    fn pairs_each_line_with_the_one_that_it_became() {
        let pairs =
            paired_lines(&["Lunch is at noon", "The pool size is 8"], &["Be brief", "The pool size is 16", "Bye"]);
        assert_eq!(pairs, [(Some(0), None), (None, Some(0)), (Some(1), Some(1)), (None, Some(2))]);
    }

    #[test]
    fn merges_edits_to_different_lines_and_names_overlapping_ones() {
        assert_eq!(merge("a\nb\nc\n", "A\nb\nc\n", "a\nB\nc\n").text, "A\nB\nc\n");
        assert_eq!(merge("a", "a\nmine", "a\ntheirs").text, "a\nmine\ntheirs");
        assert_eq!(merge("a\nb\n", "a\nX\n", "a\nX\n").text, "a\nX\n");
        assert_eq!(merge("a\n", "a\nnew\nmore\n", "a\nnew\n").text, "a\nnew\nmore\n");
        let clash = merge("a\nb\nc\nd\n", "a\nmine\nc\nd\n", "a\ntheirs\nc\nD\n");
        assert_eq!((clash.text.as_str(), clash.overlaps), ("a\nmine\nc\nD\n", vec![2]));
    }
}
