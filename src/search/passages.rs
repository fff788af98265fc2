//! A note as passages of whole lines: what `--lines` returns, and what is embedded.

use std::ops::Range;

use serde::Serialize;

use super::{reading::in_passage, snippet::Finder};
use crate::{
    sys::order::OrderBy,
    text::{
        document::markdown::{Lines, is_fence},
        note::{Note, estimate_tokens},
    },
};

/// In bytes: a passage runs on past a blank line until it has the first size, and ends at any line past the second.
const MIN_BYTES: usize = 160;
const MAX_BYTES: usize = 600;
/// How much of a huge note is looked at.
const MAX_BYTES_READ: usize = 1 << 20;
/// A passage is left out if it is worth less than this share of its note's best.
const MIN_SHARE_OF_BEST: f64 = 0.5;

#[derive(Debug, Clone, Serialize)]
pub struct Passage {
    /// In the file, counted from 1, both included.
    pub start_line: usize,
    pub end_line: usize,
    pub text: String,
}

/// The body's passages, as spans of the note's text. A line that is far too long for one is cut between words.
pub fn split(note: &Note) -> Vec<Range<usize>> {
    let (text, mut at) = (&note.text()[..note.text().floor_char_boundary(MAX_BYTES_READ)], note.frontmatter.end);
    let (mut spans, mut is_after_blank, mut is_in_fence) = (Vec::<Range<usize>>::new(), false, false);
    while let Some(rest) = text.get(at..).filter(|rest| !rest.is_empty()) {
        let window = &rest[..rest.floor_char_boundary(2 * MAX_BYTES)];
        let cut = || window[..window.floor_char_boundary(MAX_BYTES)].rfind(' ').filter(|_| window.len() < rest.len());
        let line = &rest[..window.find('\n').or_else(cut).map_or(window.len(), |end| end + 1)];
        let (end, is_heading) = (at + line.trim_end().len(), line.starts_with('#') && !is_in_fence);
        let is_blank = line.trim().is_empty();
        if !is_blank {
            let starts_paragraph = is_after_blank && !is_in_fence;
            let continues = |last: &Range<usize>| {
                let fits = end - last.start <= MAX_BYTES.max(last.len() * 2).min(MAX_BYTES + MIN_BYTES);
                let is_break =
                    (starts_paragraph && last.len() >= MIN_BYTES) || (is_heading && last.len() > MIN_BYTES / 2);
                fits && !is_break
            };
            match spans.last_mut() {
                Some(last) if continues(last) => last.end = end,
                _ => spans.push(at..end),
            }
        }
        is_in_fence ^= is_fence(line);
        is_after_blank = is_blank;
        at += line.len();
    }
    spans
}

/// A result's passages that are worth showing, each with how much. One that matched by other means offers its first.
pub fn offer(finder: &mut Finder, note: &Note, score: f64) -> Vec<(f64, Passage)> {
    let (text, lines) = (note.text(), Lines::new(note.text()));
    let mut worth = |span: &Range<usize>| {
        let mut found: Vec<_> = finder.matches(&text[span.clone()]).into_iter().map(|(_, term)| term).collect();
        found.sort_unstable();
        found.chunk_by(|a, b| a == b).map(|same| in_passage(&finder.terms[same[0]], same.len() as f64)).sum::<f64>()
    };
    let all: Vec<_> = split(note).into_iter().map(|span| (worth(&span), span)).collect();
    let best = all.iter().map(|(worth, _)| *worth).fold(0.0, f64::max);
    let most = if best > 0.0 { usize::MAX } else { 1 };
    let good = all.into_iter().filter(|(worth, _)| *worth >= MIN_SHARE_OF_BEST * best).take(most);
    let passage = |span: Range<usize>| Passage {
        start_line: lines.number(span.start),
        end_line: lines.number(span.end - 1),
        text: text[span].to_owned(),
    };
    good.map(|(worth, span)| (score * if best > 0.0 { worth / best } else { 1.0 }, passage(span))).collect()
}

/// For each result, its passages among the best that fit the budget, in reading order. And what they cost.
pub fn choose(offers: Vec<Vec<(f64, Passage)>>, budget: usize) -> (Vec<Vec<Passage>>, usize) {
    let (mut chosen, mut spent) = (vec![Vec::new(); offers.len()], 0);
    let mut all: Vec<_> =
        offers.into_iter().enumerate().flat_map(|(at, own)| own.into_iter().map(move |offer| (at, offer))).collect();
    all.order_by(|a, b| b.1.0.total_cmp(&a.1.0));
    for (at, (_, mut passage)) in all {
        // The best of all is shortened to fit: by lines, and a single line by characters.
        while spent == 0 && estimate_tokens(&passage.text) > budget {
            let text = &mut passage.text;
            text.truncate(text.rfind('\n').unwrap_or(text.floor_char_boundary(text.len() - 1)));
            text.truncate(text.trim_end().len());
            passage.end_line = passage.start_line + text.matches('\n').count();
        }
        let cost = estimate_tokens(&passage.text);
        if cost > 0 && spent + cost <= budget {
            spent += cost;
            chosen[at].push(passage);
        }
    }
    for passages in &mut chosen {
        passages.order_by_key(|passage| passage.start_line);
    }
    (chosen, spent)
}
