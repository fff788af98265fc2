//! Which facts of a note a person has marked as personal. Where a mark's reach is unclear, it reaches further.

use std::{collections::HashSet, sync::LazyLock};

use regex::Regex;

use super::{
    Note,
    facts::{Fact, FactKind, Outline},
};
use crate::sys::hash::Hash;

pub fn is_marked_personal(text: &str) -> bool {
    static MARK: LazyLock<Regex> = LazyLock::new(|| {
        let tag =
            r"(?:^|[^\p{Latin}0-9/&#.]|(?:^|[^s])\.|[^i]s\.)#(?:personal|private)(?:$|[^\p{Latin}0-9_-]|_(?:$|\W))";
        Regex::new(&format!(r"(?i){tag}|<!--\s*(?:private|personal)\b")).expect("the pattern is valid")
    });
    MARK.is_match(text)
}

pub fn is_private_note(note: &Note) -> bool {
    let (fields, tags) = (&note.frontmatter, note.meta("").tags);
    let mut tags = tags.iter().flat_map(|tag| tag.split([' ', '/', '#']));
    let is_tagged = tags.any(|tag| ["personal", "private"].iter().any(|word| word.eq_ignore_ascii_case(tag)));
    is_tagged || fields.is_set("private") || fields.is_set("personal") || is_marked_personal(&note.text()[..fields.end])
}

/// Whether the note is private, or any fact of it. Its name and description may have been made from that fact.
pub fn has_private_parts(note: &Note) -> bool {
    is_private_note(note) || !marked(note.text(), &Outline::of(note.text())).is_empty()
}

/// A mark on a line of its own: a comment, or nothing but tags.
fn is_bare_mark(fact: &Fact) -> bool {
    let is_only_tags =
        fact.kind == FactKind::Paragraph && fact.text.split_whitespace().all(|word| word.starts_with('#'));
    (fact.kind == FactKind::Other || is_only_tags) && is_marked_personal(fact.text)
}

/// Where the list, table or single block that starts at `from` ends.
fn block_end(facts: &[Fact], from: usize) -> usize {
    let Some(first) = facts.get(from) else { return facts.len() };
    let continues = |fact: &&Fact| {
        fact.section == first.section
            && (fact.lead == Some(first.text)
                || fact.kind == first.kind && matches!(first.kind, FactKind::Item | FactKind::Row))
    };
    from + 1 + facts[from + 1..].iter().take_while(continues).count()
}

/// The positions of the marked facts.
pub fn marked(text: &str, outline: &Outline) -> HashSet<usize> {
    let facts = &outline.facts;
    let is_closer = |fact: &Fact| {
        fact.text.contains("<!--")
            && ["/private", "endprivate", "end private", "/personal"]
                .iter()
                .any(|closer| fact.text.to_lowercase().contains(closer))
    };
    let closers: Vec<_> = (0..facts.len()).filter(|at| is_closer(&facts[*at])).collect();
    let mut marked = HashSet::from_iter(closers.iter().copied());
    let is_under_mark = |fact: &Fact| {
        let mut above = std::iter::successors(fact.section, |at| outline.headings[*at].parent);
        above.any(|at| is_marked_personal(&text[outline.headings[at].span.clone()]))
            || fact.lead.is_some_and(is_marked_personal)
    };
    for (at, fact) in facts.iter().enumerate().filter(|(_, fact)| is_marked_personal(fact.text) || is_under_mark(fact))
    {
        let is_attached = at > 0 && facts[at - 1].span.end == fact.span.start;
        let is_followed = facts.get(at + 1).is_some_and(|next| next.span.start == fact.span.end);
        if !is_bare_mark(fact) {
            marked.extend(
                at..if is_followed && fact.kind == FactKind::Paragraph { block_end(facts, at + 1) } else { at + 1 },
            );
            continue;
        }
        let section_end = |path: &[String]| {
            at + 1 + facts[at + 1..].iter().take_while(|other| other.headings.starts_with(path)).count()
        };
        let next_heading = outline.headings.iter().find(|heading| {
            heading.span.start >= fact.span.end && text[fact.span.end..heading.span.start].trim().is_empty()
        });
        let opens_section = at == 0 || facts[at - 1].section != fact.section;
        let end = match (closers.iter().find(|closer| **closer >= at), next_heading) {
            (Some(closer), _) => closer + 1,
            (None, _) if is_attached && !is_followed => at + 1,
            (None, _) if fact.kind == FactKind::Paragraph && !is_followed => return (0..facts.len()).collect(),
            (None, _)
                if opens_section
                    && (!is_followed
                        || fact.section.is_some()
                            && text[..fact.span.start].trim_end().len() + 2 >= fact.span.start) =>
            {
                section_end(&fact.headings)
            }
            (None, Some(heading)) => section_end(&heading.path),
            // Between two items of a list, it is about its neighbours.
            (None, None) if is_attached && facts[at - 1].kind == FactKind::Item => (at + 2).min(facts.len()),
            (None, None) => block_end(facts, at + 1),
        };
        marked.extend(at - usize::from(is_attached)..end);
    }
    marked
}

/// The keys of a note's facts, by whether they are personal.
#[derive(Default)]
pub struct FactKeys {
    pub marked: HashSet<Hash>,
    pub unmarked: HashSet<Hash>,
}

impl FactKeys {
    pub fn of(note: &Note) -> Self {
        let outline = Outline::of(note.text());
        let is_private = is_private_note(note);
        let marked = marked(note.text(), &outline);
        let mut keys = Self::default();
        for (at, fact) in outline.facts.iter().enumerate() {
            if is_private || marked.contains(&at) {
                keys.marked.insert(fact.key());
            } else {
                keys.unmarked.insert(fact.key());
            }
        }
        keys
    }
}
