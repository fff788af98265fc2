//! The stretch of a note that best shows why it matched.

use std::ops::Range;

use serde::Serialize;

use super::terms::QueryTerm;
use crate::{
    sys::display::{marked, one_line},
    text::note::{Note, language::Language, words::Analyser},
};

const WIDTH: usize = 200;
/// Context kept before the first matching word.
const LEAD: usize = 30;
/// How much of a huge note is searched.
const MAX_BYTES_READ: usize = 1 << 20;

#[derive(Debug, Clone, Default, Serialize)]
pub struct Snippet {
    #[serde(rename = "snippet")]
    pub text: String,
    /// Where in the file it starts.
    pub line: usize,
    /// Byte ranges of the matching words.
    #[serde(skip)]
    highlights: Vec<Range<usize>>,
}

impl Snippet {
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
}

impl Finder<'_> {
    /// Each match in the text, with the position of its term.
    pub fn matches(&mut self, text: &str) -> Vec<(Range<usize>, usize)> {
        let telling = self.terms.iter().enumerate().rev().filter(|(_, term)| !term.is_minor);
        let stems: foldhash::HashMap<_, _> = telling.map(|(at, term)| (term.stem(self.language), at)).collect();
        let mut found = Vec::new();
        self.analyser.terms(text, &mut |word| found.extend(stems.get(word.text).map(|at| (word.span, *at))));
        found.sort_by_key(|(span, _)| span.start);
        found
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

    let found = finder.matches(text);
    let worth = |from: usize| {
        let window = found[from..].iter().take_while(|(span, _)| span.end <= found[from].0.start + WIDTH - LEAD);
        let mut present: Vec<_> = window.map(|(_, term)| *term).collect();
        present.sort_unstable();
        present.dedup();
        present.into_iter().map(|term| finder.terms[term].rarity).sum::<f64>()
    };
    let best = (0..found.len()).rev().map(|from| (worth(from), found[from].0.start)).max_by(|a, b| a.0.total_cmp(&b.0));
    let anchor = best.map_or(0, |(_, start)| start);

    let earliest = text.ceil_char_boundary(anchor.saturating_sub(LEAD));
    let lead = &text[earliest..anchor];
    let (start, is_cut) = match lead.rfind("\n\n") {
        Some(at) => (earliest + at + 2, false),
        None if earliest == 0 => (0, false),
        None => (lead.find([' ', '\n']).map_or(earliest, |at| earliest + at + 1), true),
    };
    let mut end = text.floor_char_boundary(start + WIDTH);
    if end < text.len() {
        end = text[anchor..end].rfind([' ', '\n']).filter(|at| *at > WIDTH / 2).map_or(end, |at| anchor + at);
    }
    let ellipsis = |is_cut| if is_cut { "…" } else { "" };
    let shown = format!("{}{}{}", ellipsis(is_cut), one_line(&text[start..end]), ellipsis(end < text.trim_end().len()));
    let before = note.text().get(..offset + anchor).unwrap_or_default();
    let highlights = finder.matches(&shown).into_iter().map(|(span, _)| span).collect();
    Snippet { text: shown, line: before.matches('\n').count() + 1, highlights }
}
