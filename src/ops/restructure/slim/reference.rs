//! Moves what only informs, such as a tour of the architecture, to a file that is read when it is needed.

use std::{collections::BTreeSet, ops::Range};

use super::{
    LoadedFile,
    staying::{Stay, gist},
};
use crate::{
    ops::{
        inbox::{Move, MoveKind},
        restructure::placing::{
            Homes,
            cut::{Leaving, cut, tokens},
        },
    },
    sys::error::Result,
    text::{
        document::{BlockKind, Document},
        lexicon::{STRUCTURE, WordList},
    },
};

static OVERVIEW_HEADINGS: WordList = STRUCTURE.list("overview_headings");

/// Less than this is not worth a file, and the line that points to it.
const MIN_TOKENS: usize = 100;
/// So much of what says what the project is stays, since every task needs it.
const MAX_OVERVIEW: usize = 200;
const MAX_TOPICS: usize = 4;

pub fn moves(file: LoadedFile, stays: &[Stay], homes: &mut Homes) -> Result<Vec<Move>> {
    let LoadedFile { origin, document, .. } = file;
    let mut moves = Vec::new();
    for (number, section) in document.main_sections().into_iter().enumerate() {
        let (title, mut leaving) = (document.blocks[section.start].words(), free_in(document, &section, stays));
        let is_overview = OVERVIEW_HEADINGS.is_in(title) || number == 0;
        let opening = section.start + 1;
        if is_overview && document.blocks.get(opening).is_some_and(|first| first.kind == BlockKind::Paragraph) {
            leaving.blocks.remove(&opening);
            leaving.gists.remove(&opening);
        }
        if leaving.saving(document) < if is_overview { MAX_OVERVIEW } else { MIN_TOKENS } {
            continue;
        }
        let home = homes.reference(origin, &origin.qualified(title), false)?;
        let pointer = origin.pointer_to(&home.note, topics(document, &section, &leaving.blocks).as_deref())?;
        let has_rules = section.clone().any(|at| stays[at] != Stay::Free);
        let of_rules = if has_rules { "; its rules and commands stay" } else { ", with no rule in it" };
        let mut cut = cut(document, origin, section.clone(), &leaving, Some(&pointer));
        cut.edits.extend(homes.carry(origin, &home, &cut.moved)?);
        let reason = format!("Reference matter{of_rules}");
        moves.push(cut.into_move(origin, MoveKind::Reference, title, &home.note, reason));
    }
    Ok(moves)
}

/// Among many rules, a short statement is mostly one too, or gives their reason, and stays with them.
fn free_in(document: &Document, section: &Range<usize>, stays: &[Stay]) -> Leaving {
    let content: Vec<_> = section.clone().filter(|at| !document.blocks[*at].is_heading()).collect();
    let mut leaving = Leaving::default();
    for part in content.chunk_by(|a, b| document.blocks[*a].section == document.blocks[*b].section) {
        let free = || part.iter().copied().filter(|at| stays[*at] == Stay::Free);
        let (own, all) = (tokens(document, free()), tokens(document, part.iter().copied()));
        if own == all || 2 * own >= all && own >= MIN_TOKENS / 2 {
            leaving.blocks.extend(free());
        } else {
            for group in document.groups_in(part[0]..part[0] + part.len()) {
                let free = group.filter(|at| stays[*at] == Stay::Free);
                if tokens(document, free.clone()) >= MIN_TOKENS {
                    leaving.blocks.extend(free);
                }
            }
        }
        let rules = part.iter().filter(|at| stays[**at] == Stay::Rule);
        leaving.gists.extend(rules.filter_map(|at| Some((*at, gist(document, *at)?))));
    }
    leaving.blocks.extend(leaving.gists.keys());
    leaving
}

/// What an agent can tell by whether to read it: its subheadings, or else its labels.
fn topics(document: &Document, section: &Range<usize>, leaving: &BTreeSet<usize>) -> Option<String> {
    let blocks = || leaving.iter().map(|at| &document.blocks[*at]);
    let headings = blocks().filter_map(|block| block.section.filter(|at| *at != section.start));
    let mut names: Vec<_> = headings.map(|at| document.blocks[at].words()).collect();
    if names.is_empty() {
        let items = blocks().filter(|block| block.kind == BlockKind::Item);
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
