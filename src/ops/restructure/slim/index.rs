//! Slims an index: finished work leaves, and a long pointer leaves its detail in its note. The top and current work stay.

use std::collections::BTreeSet;

use jiff::SignedDuration;

use super::{LoadedFile, staying::Stay};
use crate::{
    ops::{
        inbox::{Doubt, Move, MoveKind},
        restructure::{
            placing::{
                Addition, Homes, Origin,
                cut::{cut, tokens},
            },
            wash::index::is_current,
        },
    },
    store::Store,
    sys::{
        display::{capitalised, clip, count},
        error::Result,
        log::OrLog,
    },
    text::{
        dates::date_in,
        document::{
            Block, BlockKind, Document, Force,
            force::{is_firm, is_rule},
            markdown,
        },
        lexicon::{STRUCTURE, WordList},
        note::{Imports, Link, links, plain::is_closed},
    },
};

static FINISHED: WordList = STRUCTURE.list("finished");
static UNFINISHED: WordList = STRUCTURE.list("unfinished");

/// An entry that opens with a date is history after this long.
const DATED_AFTER: SignedDuration = SignedDuration::from_hours(30 * 24);
const MIN_FINISHED_TOKENS: usize = 50;
/// Claude Code asks for lines of about this many characters.
const MAX_POINTER: usize = 150;
/// A pointer is cut at the first pause after this much of its description.
const MIN_HOOK: usize = 24;

pub fn moves(file: LoadedFile, stays: &mut [Stay], homes: &mut Homes) -> Result<Vec<Move>> {
    let LoadedFile { store, origin, document, .. } = file;
    let all_links = origin.note.links(Imports::Ignored);
    let content = || (0..stays.len()).filter(|at| document.blocks[*at].is_prose());
    let top = content().next().map(|first| document.blocks[first].section);
    let has_others = content().any(|at| Some(document.blocks[at].section) != top);
    let is_kept =
        |at: usize| document.titles_above(at).any(is_current) || has_others && Some(document.blocks[at].section) == top;

    let mut finished = BTreeSet::new();
    for group in document.groups_in(0..stays.len()) {
        let may_leave = |at: usize| stays[at] < Stay::Rule && only_reports(document.blocks[at].words());
        let is_entry = !is_kept(group.start) && !document.blocks[group.start].is_heading();
        if is_entry && is_finished(store, document, group.start) && group.clone().all(may_leave) {
            finished.extend(group);
        }
    }
    let mut moves = Vec::new();
    if tokens(document, finished.iter().copied()) >= MIN_FINISHED_TOKENS {
        moves.push(retire(origin, document, &finished, homes)?);
    } else {
        finished.clear();
    }
    for (at, block) in document.blocks.iter().enumerate() {
        let is_pointer =
            block.kind == BlockKind::Item && (markdown::is_pointer(block.text) || block.words().starts_with("[["));
        let mut is_taken = finished.contains(&at);
        if is_pointer && !is_taken && !document.titles_above(at).any(is_current) && stays[at] != Stay::Fixed {
            let link = links::within(&all_links, &block.span).first();
            let found = link.and_then(|link| shorten(file, link, block, homes));
            is_taken = found.is_some();
            moves.extend(found);
        }
        if is_taken {
            stays[at] = Stay::Taken;
        } else if is_pointer || is_kept(at) && !block.is_heading() {
            stays[at] = Stay::Fixed;
        }
    }
    Ok(moves)
}

fn is_finished(store: &Store, document: &Document, at: usize) -> bool {
    let words = document.blocks[at].words();
    let is_old = |text: &str| date_in(text).is_some_and(|date| store.clock.now().duration_since(date) > DATED_AFTER);
    let under = document.titles_above(at).next().unwrap_or_default();
    let is_stamp = |word: &str| word.len() > 3 && word == word.to_uppercase() && FINISHED.is_in(word);
    let is_status = |part: &str| FINISHED.is_in(part.split_whitespace().next().unwrap_or_default());
    let is_marked = words.starts_with("[x]")
        || words.contains('✅')
        || words.split(|c: char| !c.is_alphabetic()).any(is_stamp)
        || words.split(['(', '—', ':']).skip(1).any(is_status)
        || FINISHED.has_fragment_in(words);
    let is_dated = is_old(&words[..words.floor_char_boundary(16)]) || is_old(under);
    let is_open = words.starts_with("[ ]") || UNFINISHED.is_in(under) || is_marked && UNFINISHED.is_in(words);
    !is_open && (is_marked || is_dated || FINISHED.is_in(under))
}

/// A tick or a date also stands before rules, so the words after it are judged by themselves.
fn only_reports(entry: &str) -> bool {
    let words = entry.trim_start_matches("[x]").trim_start_matches(|c: char| !c.is_alphabetic() && c != '`');
    !is_firm(entry) && Force::of(&capitalised(words)) == Force::Fact
}

fn retire(origin: &Origin, document: &Document, finished: &BTreeSet<usize>, homes: &mut Homes) -> Result<Move> {
    let home = homes.reference(origin, "Finished work", false)?;
    let (mut edits, mut moved, mut meant_lines) = (Vec::new(), String::new(), BTreeSet::new());
    let leaving: Vec<_> = finished.iter().copied().collect();
    // Each run is cut on its own, so that other moves can take the lines between.
    for run in leaving.chunk_by(|a, b| a + 1 == *b) {
        let heading = document.blocks[run[0]].section;
        let whole = heading.map(|at| document.section_at(at)).filter(|section| section.len() == run.len() + 1);
        if let Some(section) = whole {
            let cut = cut(document, origin, section, &run.iter().copied().collect(), None);
            moved += &format!("{}\n\n", cut.moved.trim_end());
            edits.extend(cut.edits);
            meant_lines.extend(cut.linking_lines);
            continue;
        }
        let span = document.blocks[run[0]].span.start..document.blocks[run[run.len() - 1]].span.end;
        let title =
            heading.map(|at| format!("{}\n\n", document.blocks[at].text)).filter(|title| !moved.contains(title));
        moved += &format!("{}{}\n\n", title.unwrap_or_default(), origin.text()[span.clone()].trim_end());
        edits.push(origin.edit(span, ""));
    }
    let pointer = origin.index_line(&home.note, "read for work that is done or past")?;
    let first = &mut edits[0];
    let is_section = origin.text()[first.span.clone()].starts_with('#');
    first.text = format!("{pointer}\n{}{}", if is_section { "\n" } else { "" }, first.text);
    edits.extend(homes.carry(origin, &home, &moved)?);
    let title = format!("Move {} to {}", count(finished.len(), "finished or dated line"), home.note.path);
    let reason = "It is done, or over a month old".into();
    Ok(Move { meant_lines, ..Move::new(MoveKind::Finished, title, reason, origin.text(), edits) })
}

/// The whole description goes to the end of the note, and the index keeps its start.
fn shorten(file: LoadedFile, link: &Link, pointer: &Block, homes: &mut Homes) -> Option<Move> {
    let (LoadedFile { store, catalog, origin, .. }, start, line) = (file, pointer.span.start, pointer.text);
    let target =
        catalog.target(&origin.id, link).filter(|target| target.id.root == origin.id.root && target.id != origin.id)?;
    let after_link = link.span.end - start;
    let hook_start = line.len()
        - line[after_link..].split_once([')', ']'])?.1.trim_start_matches([']', ' ', '—', '–', '-', ':']).len();
    let hook = &line[hook_start..];
    let is_pause = |at: &usize| {
        is_closed(&hook[..*at])
            && hook[..*at].matches(['(', '[']).count() == hook[..*at].matches([')', ']']).count()
            && ["; ", ". ", " — ", " (", ": ", "；", "。", "，"].iter().any(|pause| hook[*at..].starts_with(pause))
    };
    let end = hook.char_indices().map(|(at, _)| at).skip(MIN_HOOK).find(is_pause)?;
    let detail = &hook[end..];
    if line.chars().count() <= MAX_POINTER || detail.len() < 2 * MIN_HOOK || is_firm(detail) || is_rule(detail) {
        return None;
    }
    store.require_as_private(&origin.id, &target.id).ok()?;
    let span = start + hook_start + end..start + line.len();
    let mut edits = vec![origin.edit(span, "")];
    let home = Addition { note: target.id.clone(), head: String::new() };
    if !store.open_note(&target.id).ok()?.text().contains(hook) {
        edits.extend(homes.carry(origin, &home, hook).or_log("add a pointer's detail to its note")?);
    }
    let title = format!("Shorten the line for {}", clip(&target.id.path, 48));
    let found = Move::new(MoveKind::Shorten, title, "Its whole text stands in the note".into(), origin.text(), edits);
    let doubt = Doubt { line: link.line, text: detail.trim_start_matches([';', '.', ':', '—', ' ']).to_owned() };
    let found = if Force::of(&doubt.text) == Force::Fact { found } else { found.doubted(vec![doubt], None) };
    Some(Move { meant_lines: (link.line..link.line + line.lines().count()).collect(), ..found })
}
