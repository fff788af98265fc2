//! A note's body with only some of its facts. It is built up from those, so nothing else can slip in, and where
//! nothing is left out it is as it was written.

use std::ops::Range;

use crate::{
    sys::order::OrderBy,
    text::document::{BlockKind, Document, Fact, Frontmatter, markdown::strip_bullet},
};

/// `texts` has, for each fact of the document, what stands for it, or `None` to leave it out. `keeps_empty` is asked
/// about each heading that never had a fact under it.
pub fn body(document: &Document, texts: &[Option<&str>], keeps_empty: impl Fn(usize) -> bool) -> String {
    let (mut has_any, mut is_needed) = (vec![false; document.headings.len()], vec![false; document.headings.len()]);
    let text = document.text;
    for (fact, own) in document.facts.iter().zip(texts) {
        for at in document.headings_from(fact.section) {
            (has_any[at], is_needed[at]) = (true, is_needed[at] || own.is_some());
        }
    }
    for (at, heading) in document.headings.iter().enumerate() {
        is_needed[at] |= !has_any[at] && heading.parent.is_none_or(|parent| is_needed[parent]) && keeps_empty(at);
    }
    let mut pieces: Vec<(Range<usize>, &str, Option<&Fact>)> = Vec::new();
    let headings = document.headings.iter().zip(is_needed).filter(|(_, is_needed)| *is_needed);
    pieces.extend(headings.map(|(heading, _)| (heading.span.clone(), text[heading.span.clone()].trim_end(), None)));
    pieces.extend(
        document.facts.iter().zip(texts).filter_map(|(fact, own)| Some((fact.span.clone(), (*own)?, Some(fact)))),
    );
    pieces.order_by_key(|(span, ..)| span.start);

    let (mut result, mut end, mut previous) = (String::new(), Frontmatter::parse(text).end, None);
    for (span, words, fact) in pieces {
        let is_next = previous.zip(fact).is_some_and(|(previous, fact)| continues_block(previous, fact));
        let head = fact.and_then(|fact| fact.table_head).filter(|_| !is_next);
        let gap = &text[end.min(span.start)..span.start];
        let gap = head.and_then(|head| gap.trim_end().strip_suffix(head)).unwrap_or(gap);
        if is_spacing(gap) {
            result += gap;
        } else if !is_next && !result.is_empty() {
            result += if gap.trim_end().lines().last().is_some_and(is_horizontal_rule) { "\n---\n\n" } else { "\n" };
        }
        result.extend(head.into_iter().flat_map(|head| [head, "\n"]).chain([words, "\n"]));
        (end, previous) = (span.end, fact);
    }
    result.extend(Some(&text[end..]).filter(|rest| is_spacing(rest)));
    result.replace("\r\n", "\n")
}

fn is_horizontal_rule(line: &str) -> bool {
    let marks = line.trim().replace(' ', "");
    marks.len() >= 3 && ['-', '*', '_'].iter().any(|mark| marks.chars().all(|c| c == *mark))
}

/// Only blank lines and horizontal rules.
fn is_spacing(text: &str) -> bool {
    text.lines().all(|line| line.trim().is_empty() || is_horizontal_rule(line))
}

/// Whether a fact is the next item of the same list, or the next row of the same table.
pub(super) fn continues_block(previous: &Fact, fact: &Fact) -> bool {
    let indent = fact.text.len() - fact.text.trim_start().len();
    let previous_bullet = previous.text.len() - strip_bullet(previous.text).len();
    previous.kind == fact.kind
        && matches!(fact.kind, BlockKind::Item | BlockKind::Row)
        && previous.section == fact.section
        && previous.table_head.map(str::as_ptr) == fact.table_head.map(str::as_ptr)
        // An item indented past the one before would become its child.
        && indent < previous_bullet.max(1)
}
