//! Which parts of a section can leave it without tearing anything: whole subsections, lists, tables and examples.

use std::ops::Range;

use itertools::Itertools;

use super::staying::{Stay, doubts_in, gist, is_doubtful, is_under_rules, opens_as_a_remark};
use crate::{
    ops::{
        inbox::Doubt,
        restructure::placing::cut::{Leaving, tokens},
    },
    text::{
        document::{BlockKind, Document, Force, markdown::ends_in_colon},
        lexicon::{STRUCTURE, WordList},
    },
};

static COUNTS: WordList = STRUCTURE.list("counts");
static BACK_REFERENCES: WordList = STRUCTURE.list("back_references");
static OVERVIEW_HEADINGS: WordList = STRUCTURE.list("overview_headings");

/// A shorter passage stays with its neighbours, whose reason or example it mostly is.
const MIN_PASSAGE: usize = 100;
/// From so many items on, a list without a lead-in is a collection, and a rule in it stands by itself.
const MIN_COLLECTION: usize = 8;

/// How much a move dares.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Daring {
    /// Only what is surely no rule leaves.
    Sure,
    /// What may be a rule leaves too. What is one is repeated in its place.
    Doubtful,
}

/// What leaves a section.
pub fn leaving(document: &Document, section: &Range<usize>, stays: &[Stay], daring: Daring) -> Leaving {
    let mut leaving = Leaving::default();
    let mut at = section.start;
    while at < section.end {
        let (whole, own) = (document.section_at(at), own_blocks(document, at));
        let is_one_piece = promises(document, at);
        let content = own.start..if is_one_piece { whole.end } else { own.end };
        at = content.end;
        let mut parts = if is_one_piece { vec![content] } else { passages(document, content) };
        // Every task needs to know what the project is.
        let is_overview = OVERVIEW_HEADINGS.is_in(document.blocks[whole.start].words())
            || document.blocks[..whole.start].iter().filter(|block| !block.is_heading()).nth(1).is_none();
        let opens_with_prose = !own.is_empty() && document.blocks[own.start].kind == BlockKind::Paragraph;
        if whole == *section && is_overview && opens_with_prose {
            parts.remove(0);
        }
        let found: Vec<_> = parts.iter().map(|part| of_passage(document, part, stays, daring)).collect();
        let is_whole = found.iter().all(Option::is_some);
        for passage in found.into_iter().flatten() {
            if is_whole || passage.saving(document) >= MIN_PASSAGE {
                leaving.blocks.extend(passage.blocks);
                leaving.gists.extend(passage.gists);
            }
        }
    }
    // What stays is still introduced.
    let is_staying = |at: usize| !document.blocks[at].is_heading() && !leaving.blocks.contains(&at);
    if let Some(opening) = passages(document, own_blocks(document, section.start)).first()
        && opening.len() == 1
        && document.blocks[opening.start].kind == BlockKind::Paragraph
        && tokens(document, opening.clone()) < MIN_PASSAGE
        && section.clone().any(is_staying)
    {
        leaving.blocks.remove(&opening.start);
        leaving.gists.remove(&opening.start);
    }
    leaving
}

/// All of a section, but for the passages in which some block is held.
pub fn all_but(document: &Document, section: &Range<usize>, is_held: impl Fn(usize) -> bool) -> Leaving {
    let headings = section.clone().filter(|at| document.blocks[*at].is_heading());
    let all = headings.flat_map(|heading| passages(document, own_blocks(document, heading)));
    all.filter(|passage| !passage.clone().any(&is_held)).flatten().collect()
}

/// The blocks between a heading and the next.
fn own_blocks(document: &Document, heading: usize) -> Range<usize> {
    let blocks = &document.blocks;
    heading + 1..(heading + 1..blocks.len()).find(|at| blocks[*at].is_heading()).unwrap_or(blocks.len())
}

/// Whether a heading or its lead-in announces what follows, or its subsections are numbered steps.
fn promises(document: &Document, heading: usize) -> bool {
    let (whole, own) = (document.section_at(heading), own_blocks(document, heading));
    let is_step = |part: &Range<usize>| {
        document.blocks[part.start].words().split_whitespace().take(2).any(|word| word.starts_with(char::is_numeric))
    };
    let parts = document.sections_in(own.end..whole.end);
    let last = &document.blocks[own.end - 1];
    let leads_in = last.kind == BlockKind::Paragraph && ends_in_colon(last.text);
    COUNTS.is_in(document.blocks[heading].words()) || !parts.is_empty() && (leads_in || parts.iter().all(is_step))
}

/// A list, table or example is one passage with the paragraph before it, and with what goes on from it.
fn passages(document: &Document, content: Range<usize>) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    for group in document.groups_in(content) {
        let block = &document.blocks[group.start];
        let goes_on = |last: &Range<usize>| {
            let (before, top) = (&document.blocks[last.end - 1], &document.blocks[document.top_of(last.end - 1)]);
            let is_introduced = before.kind == BlockKind::Paragraph && before.indent() == 0;
            match block.kind {
                BlockKind::Paragraph => {
                    BACK_REFERENCES.opens(block.text)
                        || opens_as_a_remark(block)
                        || is_introduced && ends_in_colon(before.text)
                }
                BlockKind::Item if top.kind == BlockKind::Item || block.is_numbered() => true,
                BlockKind::Code => is_introduced || before.kind == BlockKind::Item,
                _ => is_introduced,
            }
        };
        match found.last_mut().filter(|last| goes_on(last)) {
            Some(last) => last.end = group.end,
            None => found.push(group),
        }
    }
    found
}

fn of_passage(document: &Document, passage: &Range<usize>, stays: &[Stay], daring: Daring) -> Option<Leaving> {
    let content = || passage.clone().filter(|at| !document.blocks[*at].is_heading());
    let firmest = passage.clone().map(|at| stays[at]).max()?;
    if firmest == Stay::Free || firmest == Stay::Doubtful && daring == Daring::Doubtful {
        return Some(content().collect());
    }
    let rules: Vec<_> = content().filter(|at| stays[*at] == Stay::Rule).collect();
    let stands_alone = |at: &usize| {
        let block = &document.blocks[*at];
        let leads_in = document.has_children(*at) || ends_in_colon(block.text);
        block.parent.is_none() && block.kind != BlockKind::Code && !block.is_numbered() && !leads_in
    };
    let has_headings = content().count() < passage.len();
    let is_promised =
        has_headings || document.titles_above(passage.start).next().is_some_and(|title| COUNTS.is_in(title));
    if firmest != Stay::Rule || is_promised {
        return None;
    }
    let is_collection = passage.len() >= MIN_COLLECTION
        && content().all(|at| document.blocks[at].kind == BlockKind::Item && stays[at] != Stay::Doubtful)
        && rules.iter().all(stands_alone)
        && 4 * tokens(document, rules.iter().copied()) <= tokens(document, content());
    if is_collection {
        return Some(content().filter(|at| stays[*at] == Stay::Free).collect());
    }
    // A row reads well under its table's head, and an item under a lead-in that does not count them.
    let reads_well = |at: &usize| {
        let block = &document.blocks[*at];
        let is_counted = document.leads(*at).any(|lead| COUNTS.is_in(document.blocks[lead].text));
        let leads_in = document.has_children(*at) || ends_in_colon(block.text);
        !is_counted && !leads_in && !block.is_numbered() && block.indent() == 0 && block.kind != BlockKind::Code
    };
    // Any other goes with its passage as one more doubt, unless it is put in the strongest words.
    let (repeated, entangled): (Vec<_>, Vec<_>) = rules.into_iter().partition(reads_well);
    let is_mostly_rules = 2 * tokens(document, entangled.iter().copied()) > tokens(document, content());
    if daring == Daring::Sure || is_mostly_rules || entangled.iter().any(|at| document.force(*at) == Force::Firm) {
        return None;
    }
    let gists = repeated.into_iter().map(|at| (at, gist(document, at, |sentence| sentence.force.is_rule())));
    let leaving = Leaving { blocks: content().collect(), gists: gists.collect() };
    (3 * leaving.saving(document) >= tokens(document, content())).then_some(leaving)
}

/// The sentences that may be rules, and would no longer be loaded.
pub fn doubts(document: &Document, leaving: &Leaving) -> Vec<Doubt> {
    let is_kept = |at: usize, doubt: &Doubt| leaving.gists.get(&at).is_some_and(|gist| gist.contains(&doubt.text));
    let of_block = |&at: &usize| doubts_in(document, at).into_iter().filter(move |doubt| !is_kept(at, doubt));
    leaving.blocks.iter().flat_map(of_block).collect()
}

/// The same, but its doubtful sentences stay behind as well. A lead-in keeps what it leads to, and a step its procedure.
pub fn keeping_doubts(document: &Document, leaving: &Leaving) -> Leaving {
    let mut gists = leaving.gists.clone();
    let blocks = Vec::from_iter(leaving.blocks.iter().copied());
    let runs = blocks.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..run[0] + run.len());
    for passage in runs.flat_map(|run| passages(document, run)) {
        let doubtful = passage.clone().filter(|at| !doubts_in(document, *at).is_empty()).collect_vec();
        let whole = |at: usize| (at, document.blocks[at].text.to_owned());
        let is_entangled = |at: &usize| {
            let mut with_leads = document.leads(*at).chain([*at]).map(|at| &document.blocks[at]);
            ends_in_colon(document.blocks[*at].text)
                || with_leads.any(|block| block.is_numbered() || ends_in_colon(block.text) && COUNTS.is_in(block.text))
        };
        if doubtful.iter().any(is_entangled) {
            gists.extend(passage.map(whole));
        } else {
            let kept =
                |at| if is_under_rules(document, at) { whole(at) } else { (at, gist(document, at, is_doubtful)) };
            gists.extend(doubtful.into_iter().map(kept));
        }
    }
    Leaving { blocks: leaving.blocks.clone(), gists }
}
