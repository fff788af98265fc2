//! Slims an index: finished work leaves, and a long pointer leaves its detail in its note. The top and current work stay.

use std::collections::BTreeSet;

use jiff::SignedDuration;

use super::{
    layout::Layout,
    staying::{Stay, has_word, rule_lines},
};
use crate::{
    ops::{
        inbox::{Move, MoveEdit, MoveKind},
        restructure::{
            placing::{Addition, Homes, Origin},
            wash::index::is_current,
        },
    },
    store::{Catalog, Store},
    sys::{
        display::{clip, count},
        error::Result,
        log::OrLog,
    },
    text::{
        claims::rules::is_firm,
        dates::date_in,
        note::{self, Imports, Link, elements::ElementKind, links},
    },
};

const FINISHED: &str =
    "done completed complete finished shipped merged resolved released archived archive history changelog";
const UNFINISHED: &str = "not todo pending wip blocked until when once if before awaiting";
/// An entry that opens with a date is history after this long.
const DATED_AFTER: SignedDuration = SignedDuration::from_hours(30 * 24);
const MIN_FINISHED_TOKENS: usize = 50;
/// Claude Code asks for lines of about this many characters.
const MAX_POINTER: usize = 150;
/// A pointer is cut at the first pause after this much of its description.
const MIN_HOOK: usize = 24;

pub fn moves(
    store: &Store,
    catalog: &Catalog,
    origin: &Origin,
    layout: &Layout,
    stays: &mut [Stay],
    homes: &mut Homes,
) -> Result<Vec<Move>> {
    let all_links = origin.note.links(Imports::Ignored);
    let content = || (0..stays.len()).filter(|at| layout.elements[*at].is_prose());
    let top = content().next().map(|first| layout.elements[first].section);
    let has_others = content().any(|at| Some(layout.elements[at].section) != top);
    let is_kept =
        |at: usize| layout.titles_above(at).any(is_current) || has_others && Some(layout.elements[at].section) == top;

    let (rule_lines, mut finished) = (rule_lines(origin.text()), BTreeSet::new());
    for at in (0..stays.len()).filter(|at| !is_kept(*at) && layout.level(*at).is_none()) {
        let group = || (layout.top_of(at)..stays.len()).take_while(|other| layout.top_of(*other) == layout.top_of(at));
        let may_leave = |other: usize| {
            let element = &layout.elements[other];
            stays[other] != Stay::Fixed && !is_firm(element.text) && !rule_lines.contains(&element.line)
        };
        if is_finished(store, layout, layout.top_of(at)) && group().all(may_leave) {
            finished.insert(at);
        }
    }
    let mut moves = Vec::new();
    if layout.tokens(finished.iter().copied()) >= MIN_FINISHED_TOKENS {
        moves.push(retire(origin, layout, &finished, homes)?);
    } else {
        finished.clear();
    }
    for (at, element) in layout.elements.iter().enumerate() {
        let is_pointer =
            element.kind == ElementKind::Item && (links::is_pointer(element.text) || element.words().starts_with("[["));
        let mut is_taken = finished.contains(&at);
        if is_pointer && !is_taken && !layout.titles_above(at).any(is_current) && stays[at] != Stay::Fixed {
            let link = links::within(&all_links, &element.span).first();
            let found =
                link.and_then(|link| shorten(store, catalog, origin, link, element.span.start, element.text, homes));
            is_taken = found.is_some();
            moves.extend(found);
        }
        if is_taken {
            stays[at] = Stay::Taken;
        } else if is_pointer || is_kept(at) && !element.is_heading() {
            stays[at] = Stay::Fixed;
        }
    }
    Ok(moves)
}

fn is_finished(store: &Store, layout: &Layout, at: usize) -> bool {
    let words = layout.elements[at].words();
    let is_old = |text: &str| date_in(text).is_some_and(|date| store.clock.now().duration_since(date) > DATED_AFTER);
    let under = layout.titles_above(at).next().unwrap_or_default();
    let is_marked = words.starts_with("[x]")
        || words.contains('✅')
        || words
            .split(|c: char| !c.is_alphabetic())
            .any(|word| word.len() > 3 && word == word.to_uppercase() && has_word(word, FINISHED))
        || words
            .split(['(', '—', ':'])
            .skip(1)
            .any(|part| has_word(part.split_whitespace().next().unwrap_or_default(), FINISHED))
        || words.contains("已完成");
    let is_dated = is_old(&words[..words.floor_char_boundary(16)]) || is_old(under);
    let is_open = words.starts_with("[ ]") || has_word(under, UNFINISHED) || is_marked && has_word(words, UNFINISHED);
    !is_open && (is_marked || is_dated || has_word(under, FINISHED))
}

fn retire(origin: &Origin, layout: &Layout, finished: &BTreeSet<usize>, homes: &mut Homes) -> Result<Move> {
    let home = homes.reference(origin, "Finished work")?;
    let (mut edits, mut moved, mut meant_lines) = (Vec::new(), String::new(), BTreeSet::new());
    let leaving: Vec<_> = finished.iter().copied().collect();
    // Each run is cut on its own, so that other moves can take the lines between.
    for run in leaving.chunk_by(|a, b| a + 1 == *b) {
        let heading = layout.elements[run[0]].section;
        let whole = heading.map(|at| layout.section_at(at)).filter(|section| section.len() == run.len() + 1);
        if let Some(section) = whole {
            let cut = layout.cut(origin, section, &run.iter().copied().collect(), None);
            moved += &format!("{}\n\n", cut.moved.trim_end());
            edits.extend(cut.edits);
            meant_lines.extend(cut.linking_lines);
            continue;
        }
        let span = layout.elements[run[0]].span.start..layout.elements[run[run.len() - 1]].span.end;
        let title =
            heading.map(|at| format!("{}\n\n", layout.elements[at].text)).filter(|title| !moved.contains(title));
        moved += &format!("{}{}\n\n", title.unwrap_or_default(), origin.text()[span.clone()].trim_end());
        edits.push(MoveEdit { note: origin.id.clone(), span, text: String::new() });
    }
    let pointer = links::pointer(
        note::stem(&home.note.path),
        note::file_name(&home.note.path),
        "read for work that is done or past",
    );
    let first = &mut edits[0];
    let is_section = origin.text()[first.span.clone()].starts_with('#');
    first.text = format!("{pointer}\n{}{}", if is_section { "\n" } else { "" }, first.text);
    edits.extend(homes.carry(origin, &home, &moved)?);
    let title = format!("Move {} to {}", count(finished.len(), "finished or dated line"), home.note.path);
    Ok(Move {
        meant_lines,
        ..Move::new(MoveKind::Finished, title, "It is done, or over a month old".into(), origin.text(), edits)
    })
}

/// The whole description goes to the end of the note, and the index keeps its start.
fn shorten(
    store: &Store,
    catalog: &Catalog,
    origin: &Origin,
    link: &Link,
    start: usize,
    line: &str,
    homes: &mut Homes,
) -> Option<Move> {
    let target =
        catalog.target(&origin.id, link).filter(|target| target.id.root == origin.id.root && target.id != origin.id)?;
    let after_link = link.span.end - start;
    let hook_start = line.len()
        - line[after_link..].split_once([')', ']'])?.1.trim_start_matches([']', ' ', '—', '–', '-', ':']).len();
    let hook = &line[hook_start..];
    let is_pause = |at: &usize| {
        let is_closed = ["`", "**"].iter().all(|mark| hook[..*at].matches(mark).count().is_multiple_of(2))
            && hook[..*at].matches(['(', '[']).count() == hook[..*at].matches([')', ']']).count();
        is_closed
            && ["; ", ". ", " — ", " (", ": ", "；", "。", "，"].iter().any(|pause| hook[*at..].starts_with(pause))
    };
    let end = hook.char_indices().map(|(at, _)| at).skip(MIN_HOOK).find(is_pause)?;
    let detail = &hook[end..];
    if line.chars().count() <= MAX_POINTER
        || detail.len() < 2 * MIN_HOOK
        || is_firm(detail)
        || crate::text::claims::rules::is_rule(detail)
    {
        return None;
    }
    store.require_as_private(&origin.id, &target.id).ok()?;
    let span = start + hook_start + end..start + line.len();
    let mut edits = vec![MoveEdit { note: origin.id.clone(), span, text: String::new() }];
    let home = Addition { note: target.id.clone(), head: String::new() };
    if !store.open_note(&target.id).ok()?.text().contains(hook) {
        edits.extend(homes.carry(origin, &home, hook).or_log("add a pointer's detail to its note")?);
    }
    let title = format!("Shorten the line for {}", clip(&target.id.path, 48));
    let found = Move::new(MoveKind::Shorten, title, "Its whole text stands in the note".into(), origin.text(), edits);
    Some(Move { meant_lines: (link.line..link.line + line.lines().count()).collect(), ..found })
}
