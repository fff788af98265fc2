//! Cuts some blocks out of a section, and leaves the rest as it was written.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use super::{Origin, links};
use crate::{
    ops::inbox::{Move, MoveEdit, MoveKind},
    sys::display::clip,
    text::{
        document::{Document, setting::may_limit},
        note::{NoteId, estimate_tokens, line_edits, links::definitions_for},
    },
};

/// What leaves a section.
#[derive(Default)]
pub struct Leaving {
    pub blocks: BTreeSet<usize>,
    /// For some of those, the sentences that stay behind as well.
    pub gists: BTreeMap<usize, String>,
}

impl FromIterator<usize> for Leaving {
    fn from_iter<T: IntoIterator<Item = usize>>(positions: T) -> Self {
        Self { blocks: positions.into_iter().collect(), gists: BTreeMap::new() }
    }
}

/// What taking some blocks out of a section does.
pub struct Cut {
    pub edits: Vec<MoveEdit>,
    /// The blocks as they were written, under the headings and lead-ins that they had.
    pub moved: String,
    pub linking_lines: BTreeSet<usize>,
}

impl Cut {
    /// The move of the section with this title, once the edits that write it at `home` are among the others.
    pub fn into_move(self, origin: &Origin, kind: MoveKind, title: &str, home: &NoteId, reason: String) -> Move {
        let title = format!("Move “{}” to {}", clip(title, 48), home.path);
        Move { meant_lines: self.linking_lines, ..Move::new(kind, title, reason, origin.text(), self.edits) }
    }
}

impl Leaving {
    /// How many tokens would no longer be loaded.
    pub fn saving(&self, document: &Document) -> usize {
        tokens(document, self.blocks.iter().copied())
            - self.gists.values().map(|gist| estimate_tokens(gist)).sum::<usize>()
    }
}

pub fn tokens(document: &Document, positions: impl Iterator<Item = usize>) -> usize {
    positions.map(|at| estimate_tokens(document.blocks[at].text)).sum()
}

/// The blocks at these positions as one text. Where some between them are left out, the wider gap stays.
fn joined(document: &Document, positions: &[usize], gists: &BTreeMap<usize, String>) -> String {
    let mut text = String::new();
    for (next, &at) in (1..).zip(positions) {
        let (whole, own) = (&document.text[document.extent(at..at + 1)], document.blocks[at].text);
        text.extend([gists.get(&at).map_or(own, String::as_str), &whole[own.len()..]]);
        if !text.ends_with('\n') {
            text.push('\n');
        }
        let Some(&following) = positions.get(next) else { break };
        let has_gap = |at: usize| document.extent(at..at + 1).end > document.blocks[at].span.end;
        if !has_gap(at) && (at..following).any(has_gap) {
            text.push('\n');
        }
    }
    text
}

/// Takes the blocks at `leaving` out of a section. A heading or lead-in stays if something under it does, and
/// goes along if something under it leaves. `line`, which points to the new place, ends the section's own text.
pub fn cut(document: &Document, origin: &Origin, section: Range<usize>, leaving: &Leaving, line: Option<&str>) -> Cut {
    let Leaving { blocks: leaving, gists } = leaving;
    let with_context = |chosen: Vec<usize>| {
        let mut all = BTreeSet::from_iter(chosen);
        for at in section.clone().rev() {
            if all.contains(&at) {
                let above = document.blocks[at].parent.into_iter().chain(document.blocks[at].section);
                all.extend(above.filter(|at| section.contains(at)));
            }
        }
        all
    };
    let has_content = |heading: usize| document.section_at(heading).len() > 1;
    let is_staying = |at: &usize| match document.blocks[*at].level {
        Some(_) => !has_content(*at) || origin.links_to_heading(document.blocks[*at].words()),
        None => !leaving.contains(at) || gists.contains_key(at),
    };
    let mut staying = with_context(section.clone().filter(is_staying).collect());
    staying.extend(line.map(|_| section.start));
    let going = Vec::from_iter(with_context(leaving.iter().copied().collect()));
    let moved = limiting_headings(document, section.start) + &joined(document, &going, &BTreeMap::new());

    let span = document.extent(section.clone());
    let staying = Vec::from_iter(staying);
    let mut left = match line {
        Some(line) => {
            let own = staying[1..].iter().take_while(|at| !document.blocks[**at].is_heading()).count();
            let [own, below] = [&staying[..=own], &staying[own + 1..]].map(|part| joined(document, part, gists));
            format!("{}\n\n{line}\n\n{below}", without_rule(&own))
        }
        None => joined(document, &staying, gists),
    };
    // The line that parts the section from the next stays at its end.
    let old = document.text[span.clone()].trim_end();
    if !left.is_empty() {
        left = without_rule(&left).to_owned() + &old[without_rule(old).len()..];
    }
    // What stays may use a link that the section defines.
    left = left.trim_end().to_owned() + "\n";
    if document.text[span.clone()].contains("]:") {
        let remaining = [&document.text[..span.start], &left, &document.text[span.end..]].concat();
        left += &definitions_for(&remaining, origin.definitions());
    }
    left = left.trim_start_matches('\n').to_owned();
    if !left.is_empty() {
        left = format!("{}\n{}", left.trim_end(), if span.end < document.text.len() { "\n" } else { "" });
    }
    let linking = leaving.iter().flat_map(|at| links::linking_lines(&document.blocks[*at]));
    // Only the lines that change, so that another move can take one that stays.
    let edits = line_edits(&origin.text()[span.clone()], &left).into_iter();
    let edits = edits.map(|edit| origin.edit(span.start + edit.span.start..span.start + edit.span.end, edit.text));
    Cut { edits: edits.collect(), moved, linking_lines: linking.collect() }
}

/// The headings above a section that may say where its text holds, such as "Staging only", each with a blank line.
fn limiting_headings(document: &Document, section: usize) -> String {
    let title = document.title_block();
    let is_limiting = |at: &usize| Some(*at) != title && may_limit(document.blocks[*at].words());
    let limiting: Vec<_> = document.headings_above(section).filter(is_limiting).collect();
    limiting.iter().rev().map(|at| format!("{}\n\n", document.blocks[*at].text)).collect()
}

/// Without the horizontal rule and the space that it ends in.
fn without_rule(text: &str) -> &str {
    let text = text.trim_end();
    let before = text.strip_suffix("---").filter(|before| before.ends_with("\n\n") || before.ends_with("\n\r\n"));
    before.map_or(text, str::trim_end)
}
