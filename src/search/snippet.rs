//! The stretch of a note that best shows why it matched.

use std::{collections::BTreeSet, ops::Range};

use serde::Serialize;

use super::{syntax::Phrase, terms::QueryTerm};
use crate::{
    sys::{
        display::{marked, one_line},
        order::OrderBy,
    },
    text::{
        document::markdown::is_fence,
        note::{Note, language::Language, plain, words::Analyser},
    },
};

const WIDTH: usize = 200;
/// Context kept before the first matching word.
const LEAD: usize = 30;
/// How much of a huge note is searched.
const MAX_BYTES_READ: usize = 1 << 20;
/// How much markdown on each side of a match is made plain.
const AROUND: usize = 3 * WIDTH;
const MAX_WORDS: usize = 50;

#[derive(Debug, Clone, Default, Serialize)]
pub struct Snippet {
    #[serde(rename = "snippet")]
    pub text: String,
    /// Where in the file it starts.
    pub line: usize,
    /// The heading that it stands under, if that is not the note's title.
    pub section: Option<String>,
    /// What matches anywhere in the note, as it is written there.
    #[serde(skip)]
    pub words: Vec<String>,
    /// Byte ranges of the matching words.
    #[serde(skip)]
    highlights: Vec<Range<usize>>,
}

impl Snippet {
    /// Of a text that is no note. `marks` gives the matches in a text, in order.
    pub fn of_plain(text: &str, mut marks: impl FnMut(&str) -> Vec<Range<usize>>) -> Self {
        let flat = one_line(text);
        let found = marks(&flat);
        let word = |span: &Range<usize>| flat[span.clone()].to_lowercase();
        let variety = |from: &usize| {
            let near = found[*from..].iter().take_while(|span| span.end <= found[*from].start + WIDTH - LEAD);
            near.map(word).collect::<BTreeSet<_>>().len()
        };
        let shown = cut(&flat, (0..found.len()).rev().max_by_key(variety).map_or(0, |best| found[best].start), false);
        let words = found.iter().map(word).collect::<BTreeSet<_>>().into_iter().take(MAX_WORDS).collect();
        Self { line: 1, section: None, words, highlights: marks(&shown), text: shown }
    }

    /// The text in pieces, each with whether it is a match.
    pub fn pieces(&self) -> impl Iterator<Item = (&str, bool)> {
        marked(&self.text, &self.highlights).into_iter()
    }
}

/// Finds a query's telling terms in the text of one note.
pub struct Finder<'a> {
    pub analyser: &'a mut Analyser,
    pub language: Language,
    pub terms: &'a [QueryTerm],
    pub phrases: &'a [Phrase],
}

impl Finder<'_> {
    /// Each match in the text, with the position of its term.
    pub fn matches(&mut self, text: &str) -> Vec<(Range<usize>, usize)> {
        let telling = self.terms.iter().enumerate().rev().filter(|(_, term)| !term.is_minor);
        let stems: foldhash::HashMap<_, _> = telling.map(|(at, term)| (term.stem(self.language), at)).collect();
        let mut found = Vec::new();
        self.analyser.terms(text, &mut |word| found.extend(stems.get(word.text).map(|at| (word.span, *at))));
        found.order_by_key(|(span, _)| span.start);
        found
    }

    /// What to mark in a text, and where the best of it starts. A quoted phrase stands for all the words.
    fn marks(&mut self, text: &str) -> (Vec<Range<usize>>, usize) {
        let mut phrases: Vec<_> =
            self.phrases.iter().flat_map(|phrase| phrase.pattern.find_iter(text)).map(|found| found.range()).collect();
        phrases.order_by_key(|span| span.start);
        if let Some(first) = phrases.first().map(|span| span.start) {
            return (phrases, first);
        }
        let found = self.matches(text);
        let worth = |from: usize| {
            let window = found[from..].iter().take_while(|(span, _)| span.end <= found[from].0.start + WIDTH - LEAD);
            let present: BTreeSet<_> = window.map(|(_, term)| *term).collect();
            present.into_iter().map(|term| self.terms[term].rarity).sum::<f64>()
        };
        let best =
            (0..found.len()).rev().map(|from| (worth(from), found[from].0.start)).max_by(|a, b| a.0.total_cmp(&b.0));
        (found.into_iter().map(|(span, _)| span).collect(), best.map_or(0, |(_, start)| start))
    }
}

pub fn best(finder: &mut Finder, note: &Note) -> Snippet {
    // The title is shown beside the snippet anyway.
    let body = note.body().trim_start();
    let below_title = body.strip_prefix("# ").and_then(|rest| rest.split_once('\n')).map(|(_, rest)| rest.trim_start());
    let body = below_title.filter(|rest| !rest.is_empty()).unwrap_or(body);
    let offset = note.text().len() - body.len();
    let text =
        if body.is_empty() { &note.frontmatter.loose } else { &body[..body.floor_char_boundary(MAX_BYTES_READ)] };

    let (found, anchor) = finder.marks(text);
    let words: BTreeSet<_> = found.into_iter().map(|span| &text[span]).collect();
    let words = words.into_iter().take(MAX_WORDS).map(plain::line).collect();

    let line_start = text[..anchor].rfind('\n').map_or(0, |at| at + 1);
    let start = text.ceil_char_boundary(line_start.max(anchor.saturating_sub(AROUND)));
    let end = text.floor_char_boundary(anchor + AROUND);
    let (section, is_fenced) = heading_and_fence_at_end(&text[..line_start]);
    let piece = plain::line(&format!("{}{}", if is_fenced { "```\n" } else { "" }, &text[start..end]));
    let shown = cut(&piece, finder.marks(&piece).1, end < text.trim_end().len());
    let before = note.text().get(..offset + anchor).unwrap_or_default();
    let section = heading(text[line_start..].lines().next().unwrap_or_default()).filter(|_| !is_fenced).or(section);
    Snippet {
        line: before.matches('\n').count() + 1,
        section: section.map(plain::line),
        words,
        highlights: finder.marks(&shown).0,
        text: shown,
    }
}

fn heading(line: &str) -> Option<&str> {
    line.strip_prefix('#')?.trim_start_matches('#').strip_prefix(' ')
}

/// The last heading of a text, and whether it ends within a block of code.
fn heading_and_fence_at_end(text: &str) -> (Option<&str>, bool) {
    let (mut last, mut is_fenced) = (None, false);
    for line in text.lines() {
        is_fenced ^= is_fence(line);
        last = heading(line).filter(|_| !is_fenced).or(last);
    }
    (last, is_fenced)
}

/// About [`WIDTH`] bytes of one line, from a little before `anchor`, in whole words.
fn cut(text: &str, anchor: usize, goes_on: bool) -> String {
    let earliest = text.ceil_char_boundary(anchor.saturating_sub(LEAD));
    let start =
        if earliest == 0 { 0 } else { text[earliest..anchor].find(' ').map_or(earliest, |at| earliest + at + 1) };
    let mut end = text.floor_char_boundary(start + WIDTH);
    if end < text.len() {
        end = text[anchor..end].rfind(' ').filter(|at| *at > WIDTH / 2).map_or(end, |at| anchor + at);
    }
    let ellipsis = |is_cut| if is_cut { "…" } else { "" };
    format!("{}{}{}", ellipsis(start > 0), &text[start..end], ellipsis(goes_on || end < text.len()))
}
