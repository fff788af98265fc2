//! Cuts the hunks of a diff into what a person compares: each old sentence with the new one that it became, however
//! either is wrapped. What is not running text, such as code or a table, is compared by lines.

use std::ops::Range;

use foldhash::HashSet;

use super::{
    diff,
    document::{BlockKind, Document},
};

/// A longer text is compared by lines alone.
const MAX_PARSED_BYTES: usize = 512 << 10;
/// In bytes. A longer sentence is compared by lines, and no more is joined to a longer passage.
const MAX_PASSAGE: usize = 4_000;
/// The shortest text that can count as moved. A shorter one may be in two places by chance.
const MIN_MOVED: usize = 20;

/// A sentence, several that share a fate, or a line.
#[derive(Debug, Clone, Default)]
pub struct Passage {
    /// Its bytes in the text, with the space after it.
    pub span: Range<usize>,
    /// If it goes on with a paragraph or item, how far the words of that are indented.
    pub continues: Option<usize>,
    /// It has no partner in its hunk, but the other text has it in another place.
    pub has_moved: bool,
}

/// An old passage and the new one that it became. One of them may be missing.
pub type Pair = [Option<Passage>; 2];

impl Passage {
    /// Its bytes on each of its lines, without the wrapping, and what joins each part to the one before.
    pub fn parts(&self, text: &str) -> Vec<(&'static str, Range<usize>)> {
        let (mut parts, mut at) = (Vec::<(_, Range<usize>)>::new(), self.span.start);
        for line in text[self.span.clone()].split_inclusive('\n') {
            let is_opening = at == self.span.start && self.continues.is_none();
            let rest = if is_opening { line } else { line.trim_start_matches([' ', '\t', '>']) };
            let start = at + line.len() - rest.len();
            at += line.len();
            // Chinese and Japanese are wrapped in the middle of a run of letters.
            let is_spaced = |(_, last): &(_, Range<usize>)| {
                !text[last.clone()].ends_with(|c| ('\u{2e80}'..'\u{a000}').contains(&c))
            };
            let joint = if parts.last().is_some_and(is_spaced) { " " } else { "" };
            parts.extend((!rest.trim_end().is_empty()).then(|| (joint, start..start + rest.trim_end().len())));
        }
        parts
    }

    /// Its words on one line.
    pub fn unwrapped(&self, text: &str) -> String {
        self.parts(text).into_iter().flat_map(|(joint, part)| [joint, &text[part]]).collect()
    }
}

/// The pairs of each hunk, in reading order. A hunk is given as whole lines, by its bytes in the old and the new text.
pub fn of_hunks(texts: [&str; 2], hunks: &[[Range<usize>; 2]]) -> Vec<Vec<Pair>> {
    let sentences = [0, 1].map(|side| sentences_in(texts[side], Vec::from_iter(hunks.iter().map(|hunk| &hunk[side]))));
    let pair = |hunk: &[Range<usize>; 2]| {
        let [old, new] = [0, 1].map(|side| cut(texts[side], &sentences[side], hunk[side].clone()));
        let words = [(&old, texts[0]), (&new, texts[1])]
            .map(|(passages, text)| Vec::from_iter(passages.iter().map(|passage| passage.unwrapped(text))));
        let [old_words, new_words] = words.each_ref().map(|words| Vec::from_iter(words.iter().map(String::as_str)));
        let pairs = diff::paired_lines(&old_words, &new_words).into_iter();
        pairs.map(|(from, to)| [from.map(|at| old[at].clone()), to.map(|at| new[at].clone())]).collect()
    };
    let mut all: Vec<Vec<Pair>> = hunks.iter().map(pair).collect();
    mark_moves(texts, &mut all);
    all.into_iter().map(|pairs| join_alike(texts, pairs)).collect()
}

/// The sentences of the paragraphs and items that touch some ordered spans. Each starts where the last one ends.
fn sentences_in(text: &str, spans: Vec<&Range<usize>>) -> Vec<Passage> {
    let (document, mut all) = (Document::of(if text.len() > MAX_PARSED_BYTES { "" } else { text }), Vec::new());
    for (at, block) in document.blocks.iter().enumerate() {
        let next = spans.get(spans.partition_point(|span| span.end <= block.span.start));
        if !matches!(block.kind, BlockKind::Item | BlockKind::Paragraph)
            || next.is_none_or(|span| block.span.end <= span.start)
        {
            continue;
        }
        let (indent, last_word) = (block.text.len() - block.words().len(), block.span.start + block.text.len());
        let end = text[last_word..].find('\n').map_or(text.len(), |at| last_word + at + 1);
        let mut start = block.span.start;
        for next in document.sentences_of(at).iter().skip(1).map(|sentence| sentence.span.start).chain([end]) {
            all.push(Passage {
                span: start..next,
                continues: (start > block.span.start).then_some(indent),
                has_moved: false,
            });
            start = next;
        }
    }
    all.retain(|sentence| sentence.span.len() <= MAX_PASSAGE);
    all
}

/// Cuts a span into the parts of sentences that it holds, and lines between them.
fn cut(text: &str, sentences: &[Passage], span: Range<usize>) -> Vec<Passage> {
    let (mut passages, mut at) = (Vec::new(), span.start);
    while at < span.end {
        let sentence = sentences.get(sentences.partition_point(|sentence| sentence.span.end <= at));
        let (end, continues) = match sentence.filter(|sentence| sentence.span.start <= at) {
            Some(sentence) => (sentence.span.end.min(span.end), sentence.continues),
            None => (text[at..span.end].find('\n').map_or(span.end, |length| at + length + 1), None),
        };
        // A hunk may open with the indent that stands between two sentences.
        if continues.is_none() && sentence.is_none_or(|sentence| sentence.span.start >= at)
            || !text[at..end].trim().is_empty()
        {
            passages.push(Passage { span: at..end, continues, has_moved: false });
        }
        at = end;
    }
    passages
}

/// The side of a pair that has only one.
fn lone_side(pair: &Pair) -> Option<usize> {
    pair.iter().position(Option::is_none).map(|missing| 1 - missing)
}

fn mark_moves(texts: [&str; 2], hunks: &mut [Vec<Pair>]) {
    let mut lone: [HashSet<String>; 2] = Default::default();
    for (side, pair) in hunks.iter().flatten().filter_map(|pair| Some((lone_side(pair)?, pair))) {
        lone[side].extend(pair[side].iter().map(|passage| passage.unwrapped(texts[side]).trim().to_owned()));
    }
    let mut follows_move = false;
    for pair in hunks.iter_mut().flatten() {
        let passage = lone_side(pair).and_then(|side| Some((side, pair[side].as_mut()?)));
        follows_move = passage.is_some_and(|(side, passage)| {
            let words = passage.unwrapped(texts[side]);
            let is_telling = words.trim().len() >= MIN_MOVED || follows_move && passage.continues.is_some();
            passage.has_moved = is_telling && lone[1 - side].contains(words.trim());
            passage.has_moved
        });
    }
}

/// Joins the sentences of a paragraph that are all unchanged, all removed or all new.
fn join_alike(texts: [&str; 2], pairs: Vec<Pair>) -> Vec<Pair> {
    let (mut joined, mut last_fate) = (Vec::<Pair>::new(), None);
    for pair in pairs {
        let fate = match &pair {
            [Some(old), Some(new)] => (old.unwrapped(texts[0]) == new.unwrapped(texts[1])).then_some((None, false)),
            _ => Some((lone_side(&pair), pair.iter().flatten().any(|passage| passage.has_moved))),
        };
        let goes_on =
            fate.is_some() && fate == last_fate && pair.iter().flatten().all(|passage| passage.continues.is_some());
        match joined.last_mut().filter(|last| goes_on && last.iter().flatten().all(|own| own.span.len() < MAX_PASSAGE))
        {
            Some(last) => last
                .iter_mut()
                .flatten()
                .zip(pair.iter().flatten())
                .for_each(|(last, next)| last.span.end = next.span.end),
            None => joined.push(pair),
        }
        last_fate = fate;
    }
    joined
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each pair as `old | new`, taking the whole of both texts as one hunk.
    fn shown(old: &str, new: &str) -> Vec<String> {
        let words = |passage: &Option<Passage>, text| {
            passage
                .iter()
                .map(|own| own.unwrapped(text) + if own.has_moved { " (moved)" } else { "" })
                .collect::<String>()
        };
        let pairs = of_hunks([old, new], &[[0..old.len(), 0..new.len()]]).concat();
        pairs.iter().map(|[from, to]| format!("{} | {}", words(from, old), words(to, new))).collect()
    }

    #[test]
    fn rewrapping_alone_changes_no_word() {
        for (old, new, words) in [
            (
                "- Run the\r\n  tests. Then\r\n  push.\r\n",
                "- Run the tests.\n  Then push.",
                "- Run the tests. Then push.",
            ),
            ("> Run the\n> tests.\n> Then push.\n", "> Run the tests. Then\n> push.\n", "> Run the tests. Then push."),
            ("本番に直接\n書き込まない\n", "本番に直接書き込まない\n", "本番に直接書き込まない"),
        ] {
            assert_eq!(shown(old, new), [format!("{words} | {words}")]);
        }
    }

    #[test]
    fn a_sentence_is_paired_across_lines_and_new_text_stands_alone() {
        let old = "Be brief. The pool\nsize is 8. Lunch comes\nat noon.\n";
        let new = "Be brief. The pool size\nis 16.\n\n- One. Two,\n  three.\n";
        let expected = [
            "Be brief. | Be brief.",
            "The pool size is 8. | The pool size is 16.",
            "Lunch comes at noon. | ",
            " | ",
            " | - One. Two, three.",
        ];
        assert_eq!(shown(old, new), expected);
    }

    #[test]
    fn code_is_compared_by_lines_and_a_moved_sentence_is_known() {
        assert_eq!(shown("```\nrun a. B\nstop\n", "```\nrun a. C\nstop\n")[2], "run a. B | run a. C");
        let (first, second) = ("Always run the linter first.", "Never push on a Friday night.");
        let pairs = shown(&format!("{first} {second}\n"), &format!("{second}\n{first}\n"));
        assert_eq!(pairs.iter().filter(|pair| pair.contains("(moved)")).count(), 2, "{pairs:?}");
    }

    #[test]
    fn every_sentence_of_one_huge_paragraph_is_paired() {
        let text = |word: &str| String::from_iter((0..12_000).map(|at| format!("Step {at} is {word} now. ")));
        assert_eq!(shown(&text("off"), &text("on")).len(), 12_000);
    }
}
