//! Moves what only informs, such as a tour of the architecture, to a file that is read when it is needed.

use std::{collections::BTreeSet, ops::Range};

use super::{
    layout::Layout,
    staying::{Stay, has_word},
};
use crate::{
    ops::{
        inbox::{Move, MoveKind},
        placing::{Homes, Origin, links},
    },
    store::Store,
    sys::{
        display::{clip, count},
        error::Result,
    },
    text::note::{self, elements::ElementKind, is_index},
};

/// Less than this is not worth a file, and the line that points to it.
const MIN_TOKENS: usize = 130;
/// So much of what says what the project is stays, since every task needs it.
const MAX_OVERVIEW: usize = 250;
const OVERVIEW_HEADINGS: &str = "overview about goal goals purpose summary introduction stack";
const MAX_TOPICS: usize = 4;

pub fn moves(store: &Store, origin: &Origin, layout: &Layout, stays: &[Stay], homes: &mut Homes) -> Result<Vec<Move>> {
    let mut moves = Vec::new();
    for section in untaken(layout, layout.main_sections(), stays) {
        let (title, leaving) = (layout.title(&section), free_in(layout, &section, stays));
        let tokens = layout.tokens(leaving.iter().copied());
        let is_overview = has_word(title, OVERVIEW_HEADINGS) || layout.main_sections().first() == Some(&section);
        if tokens < if is_overview { MAX_OVERVIEW } else { MIN_TOKENS } {
            continue;
        }
        let home = homes.reference(origin, title)?;
        let topics = topics(layout, &section, &leaving);
        let pointer = if is_index(&origin.id.path) {
            let hook =
                format!("read before work on this{}", topics.map(|topics| format!(": {topics}")).unwrap_or_default());
            note::links::pointer(note::stem(&home.note.path), note::file_name(&home.note.path), &hook)
        } else {
            let link = links::link_to(store, &origin.id, &home.note);
            format!(
                "When your work touches this, first read {link}{}.",
                topics.map(|topics| format!(" ({topics})")).unwrap_or_default()
            )
        };
        let rules = section.clone().filter(|at| stays[*at] != Stay::Free).count();
        let reason = match rules {
            0 => "Reference matter, with no rule or command in it".into(),
            _ => format!("Reference matter; {} with rules or commands stay", count(rules, "passage"))
                .replace("passage with rules or commands stay", "rule or command stays"),
        };
        let mut cut = layout.cut(origin, section.clone(), &leaving, Some(&pointer));
        cut.edits.extend(homes.carry(origin, &home, &cut.moved)?);
        let title = format!("Move “{}” to {}", clip(title, 48), home.note.path);
        moves.push(Move {
            meant_lines: cut.linking_lines,
            ..Move::new(MoveKind::Reference, title, reason, origin.text(), cut.edits)
        });
    }
    Ok(moves)
}

/// The sections that no other move has touched or, where one has, their subsections.
fn untaken(layout: &Layout, sections: Vec<Range<usize>>, stays: &[Stay]) -> Vec<Range<usize>> {
    let split = |section: Range<usize>| match stays[section.clone()].contains(&Stay::Taken) {
        true => untaken(layout, layout.sections_in(section.start + 1..section.end), stays),
        false => vec![section],
    };
    sections.into_iter().flat_map(split).collect()
}

/// Under a heading that is mostly rules, the rest gives their reasons, and stays with them.
fn free_in(layout: &Layout, section: &Range<usize>, stays: &[Stay]) -> BTreeSet<usize> {
    let content: Vec<_> = section.clone().filter(|at| layout.level(*at).is_none()).collect();
    let mut leaving = BTreeSet::new();
    for part in content.chunk_by(|a, b| layout.elements[*a].section == layout.elements[*b].section) {
        let free = || part.iter().copied().filter(|at| stays[*at] == Stay::Free);
        let (own, all) = (layout.tokens(free()), layout.tokens(part.iter().copied()));
        if own == all || 3 * own >= all && own >= MIN_TOKENS / 2 || own >= 3 * MIN_TOKENS {
            leaving.extend(free());
        }
    }
    leaving
}

/// What an agent can tell by whether to read it: its subheadings, or else its labels.
fn topics(layout: &Layout, section: &Range<usize>, leaving: &BTreeSet<usize>) -> Option<String> {
    let elements = || leaving.iter().map(|at| &layout.elements[*at]);
    let headings = elements().filter_map(|element| element.section.filter(|at| *at != section.start));
    let mut names: Vec<_> = headings.map(|at| layout.elements[at].words()).collect();
    if names.is_empty() {
        let items = elements().filter(|element| element.kind == ElementKind::Item);
        names.extend(items.filter_map(|item| item.words().strip_prefix("**")?.split("**").next()));
    }
    names.dedup();
    let short = |name: &str| {
        name.split(['(', '（', '—', ':']).next().unwrap_or_default().trim().replace(['`', '[', ']', '@'], "")
    };
    let all: Vec<_> = names.into_iter().map(short).filter(|name| (2..=36).contains(&name.chars().count())).collect();
    let more = if all.len() > MAX_TOPICS { ", and more" } else { "" };
    (all.len() > 1).then(|| all[..all.len().min(MAX_TOPICS)].join(", ") + more)
}
