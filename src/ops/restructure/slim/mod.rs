//! `wash slim`: lowers what is loaded at every start, with no model, as one proposal of separate moves.
//!
//! `staying` says which parts of a file must stay loaded, and `passages` what can leave in one piece. The moves are then found by `scoped`, `reference`, `index`
//! and `surplus`, and [`placing`](super::placing) finds their new files.

mod index;
mod passages;
mod pointer;
mod reference;
mod scoped;
mod staying;
mod surplus;

use itertools::Itertools;
use serde::Serialize;

pub use self::surplus::StaleLine;
use self::surplus::Surplus;
use crate::{
    agents::{AGENTS, Agent, claude, is_agents_file},
    ops::{
        context::{self, load_change},
        inbox::{self, Move, MoveKind, MoveReport, Proposal, ProposalKind, Refused, Submitted},
        restructure::{
            placing::{Homes, Origin},
            wash::{
                self,
                scope::{self, Candidate},
            },
        },
    },
    store::{
        Catalog, Store,
        past::WorkingCopy,
        reach::{Effect, Intent},
    },
    sys::{
        display::count,
        error::{Code, Result},
        order::{OrderBy, Ordered},
    },
    text::{
        document::Document,
        note::{MAIN_INDEX, NoteId, file_name, is_index},
    },
};

#[derive(Debug, Default)]
pub struct SlimRequest {
    /// Names, paths or folders. By default, what any agent loads when it starts in the working directory.
    pub notes: Vec<String>,
    /// No more is moved once so few tokens are loaded.
    pub target: Option<usize>,
}

/// A proposal of moves, with what it does to the load of the first agent that it concerns.
#[derive(Debug, Default, Serialize)]
pub struct Slimmed {
    #[serde(flatten)]
    pub submitted: Submitted,
    pub agent: &'static str,
    pub loaded_before: usize,
    pub loaded_after: usize,
    /// The same for each agent in use.
    pub loads: Vec<load_change::LoadChange>,
    /// If the unticked moves were made too.
    pub loaded_after_all: usize,
    pub moves: Vec<MoveReport>,
}

impl Slimmed {
    /// Measures a draft, before it is submitted.
    pub fn of(store: &Store, draft: &Proposal) -> Self {
        let results: Vec<_> = draft.changes.iter().map(|change| change.content.clone()).collect();
        let load = load_change::or_unchanged(store, &draft.changes, &results);
        Self {
            submitted: Submitted::default(),
            agent: load.agent.id,
            loaded_before: load.before,
            loaded_after: load.after,
            loads: load_change::of_each(store, &draft.changes, &results),
            loaded_after_all: load.after,
            moves: draft.moves.iter().map(Move::report).collect(),
        }
    }
}

/// Finds the stale lines of some notes. Doctor does that, and its repairs build on this group, so the caller passes it in.
pub type FindStale = fn(&Store, &Catalog, &[&NoteId]) -> Vec<StaleLine>;

pub fn slim(store: &Store, catalog: &Catalog, request: &SlimRequest, stale_lines: FindStale) -> Result<Slimmed> {
    let loaded = loaded_notes(store, catalog);
    let typed = if request.notes.is_empty() {
        loaded.iter().map(|(id, _)| id.to_string()).collect()
    } else {
        request.notes.clone()
    };
    let mut candidates = if typed.is_empty() { Vec::new() } else { scope::candidates(store, catalog, &typed)? };
    let declined = wash::declined(store)?;

    let (mut homes, mut moves, mut refused) = (Homes::new(store), Vec::new(), Vec::new());
    let stale = stale_lines(store, catalog, &Vec::from_iter(candidates.iter().map(|one| &one.id)));
    let surplus = Surplus::new(store, &loaded, &stale);
    // An importer comes before what it imports, which is left alone once it no longer loads.
    candidates.order_by_key(|candidate| loaded.iter().position(|(id, _)| *id == candidate.id));
    let mut unloaded = Vec::new();
    for candidate in &candidates {
        if unloaded.contains(&candidate.id) {
            continue;
        }
        if let Some(reason) = refusal(store, candidate) {
            refused.extend(candidate.is_named.then(|| Refused { note: candidate.id.clone(), reason }));
            continue;
        }
        let origin = Origin::open(store, &candidate.id)?;
        let find_moves = || {
            let file = LoadedFile { store, catalog, origin: &origin, document: &Document::of(origin.text()) };
            moves_of(file, &surplus, &mut homes, &mut unloaded)
        };
        match store.isolate(&origin.id, find_moves) {
            Some(Err(error)) if error.code == Code::Declined => {
                refused.push(Refused { note: origin.id.clone(), reason: error.message });
            }
            Some(found) => moves.extend(found?),
            None => {}
        }
        homes.bases.push((origin.id, origin.note.source));
    }
    moves.retain(|one| !declined.contains(&*one.id));
    moves = without_clashes(moves.into_iter().unique_by(|one| one.id.clone()).collect());
    if let Some(target) = request.target {
        moves = within_target(store, moves, &homes, &loaded, target)?;
    }
    // What a move scopes is about those paths alone, and so is an import that moves among its code.
    let scoped = moves.iter().filter(|one| one.kind == MoveKind::Scope);
    let homes_of_scoped =
        scoped.flat_map(|one| one.edits.iter().map(|edit| &edit.note).filter(|note| *note != one.source()));
    let intent = Intent { narrowed: homes_of_scoped.cloned().chain(unloaded).collect(), ..Intent::default() };
    for surplus in moves.iter_mut().filter(|one| one.kind == MoveKind::Reference && !one.skipped).skip(MAX_NEW_FILES) {
        (surplus.skipped, surplus.reason) = (true, format!("One slim points to at most {MAX_NEW_FILES} new files"));
    }
    untick_those_with_effects(store, &mut moves, &homes, &intent)?;
    moves.order_by_key(|one| one.skipped);

    let sources: Vec<_> = moves.iter().map(Move::source).unique().collect();
    let title = match sources[..] {
        [only] => format!("Slim {}", store.label(only)),
        _ => format!("Slim {}", count(sources.len(), "file")),
    };
    let draft = Proposal { account: wash::account(), intent, ..Proposal::of_moves(store, title, moves, &homes.bases)? };
    let all = inbox::changes_of(&all_taken(&draft.moves), &homes.bases)?;
    let results: Vec<_> = all.iter().map(|change| change.content.clone()).collect();
    let load = load_change::or_unchanged(store, &all, &results);
    let slimmed = Slimmed {
        agent: load.agent.id,
        loaded_before: load.before,
        loaded_after: load_change::after(store, &draft.changes, load.agent).tokens,
        loaded_after_all: load.after,
        ..Slimmed::of(store, &draft)
    };
    Ok(Slimmed { submitted: Submitted { refused, ..inbox::supersede_moves(store, draft)? }, ..slimmed })
}

/// For which task to read a section, in words that follow "Before you".
pub fn task_of(origin: &Origin, document: &Document, section: &std::ops::Range<usize>) -> String {
    let cited = scoped::cited_paths(origin, &checkout_of(origin));
    pointer::occasion(document, std::slice::from_ref(section), &section.clone().collect(), &cited).task
}

fn checkout_of(origin: &Origin) -> WorkingCopy {
    WorkingCopy::open(origin.root.applies_in.as_ref().unwrap_or(&origin.root.dir))
}

/// Every move ticked. Of those that take the same text, the one that saves most.
fn all_taken(moves: &[Move]) -> Vec<Move> {
    let largest_first = moves.iter().ordered_by_key(|one| std::cmp::Reverse(one.saving));
    without_clashes(largest_first.map(|one| Move { skipped: false, ..one.clone() }).collect())
}

/// Each with the first agent that loads it. A folder that is opened by itself has only its index.
fn loaded_notes(store: &Store, catalog: &Catalog) -> Vec<(NoteId, &'static Agent)> {
    let mut found = Vec::new();
    for agent in AGENTS.iter().copied().filter(|_| store.discovers) {
        let context = context::at_start(store, &store.paths.cwd, agent);
        found.extend(context.at_start().filter_map(|file| Some((store.note_at(&file.real)?, agent))));
    }
    if !store.discovers {
        found.extend(["CLAUDE.md", "AGENTS.md", MAIN_INDEX].map(|name| (store.trunk().note(name), &claude::AGENT)));
    }
    found.into_iter().filter(|(id, _)| catalog.get(id).is_some()).unique_by(|(id, _)| id.clone()).collect()
}

fn refusal(store: &Store, candidate: &Candidate) -> Option<String> {
    let path = &candidate.id.path;
    let is_instruction = store.root(&candidate.id.root).is_ok_and(|root| root.kind.holds_instructions())
        || is_agents_file(file_name(path));
    let is_loaded = is_instruction || is_index(path);
    candidate.refusal.clone().or_else(|| (!is_loaded).then(|| "it is read only when it is needed".into()))
}

/// The file that moves are looked for in.
#[derive(Clone, Copy)]
struct LoadedFile<'a> {
    store: &'a Store,
    catalog: &'a Catalog,
    origin: &'a Origin<'a>,
    document: &'a Document<'a>,
}

fn moves_of(file: LoadedFile, surplus: &Surplus, homes: &mut Homes, unloaded: &mut Vec<NoteId>) -> Result<Vec<Move>> {
    file.origin.require_merged()?;
    let mut stays = staying::of(file.document);
    let copy = checkout_of(file.origin);
    let cited = scoped::cited_paths(file.origin, &copy);
    let mut moves = Vec::new();
    if is_index(&file.origin.id.path) {
        moves = index::moves(file, &mut stays, homes)?;
    } else {
        moves.extend(scoped::import_moves(file, &mut stays, homes, unloaded));
        moves.extend(scoped::section_moves(file, &mut stays, &copy, &cited, homes));
    }
    moves.extend(reference::moves(file, &stays, &cited, homes)?);
    moves.extend(surplus.moves(file.origin, file.document, &moves));
    Ok(moves)
}

/// One file may be where a move takes text from, and where another adds some. Of two that meet, the first is made.
fn without_clashes(moves: Vec<Move>) -> Vec<Move> {
    let mut kept: Vec<Move> = Vec::new();
    for one in moves {
        if one.skipped || kept.iter().all(|other| other.skipped || !other.overlaps(&one)) {
            kept.push(one);
        }
    }
    kept
}

/// Finished work first, and then the largest, until each agent's load is within the target, and nothing is cut.
fn within_target(
    store: &Store,
    mut moves: Vec<Move>,
    homes: &Homes,
    loaded: &[(NoteId, &Agent)],
    target: usize,
) -> Result<Vec<Move>> {
    moves.order_by_key(|one| (one.skipped, one.kind != MoveKind::Finished, std::cmp::Reverse(one.saving)));
    let agent_of =
        |one: &Move| loaded.iter().find(|(id, _)| id == one.source()).map_or(claude::AGENT.id, |(_, agent)| agent.id);
    let mut taken: Vec<Move> = Vec::new();
    for agent in AGENTS {
        let own: Vec<_> = moves.iter().filter(|one| agent_of(one) == agent.id).cloned().collect();
        // Each move lowers the load, so the first number of them that is enough can be found by halving.
        let (mut too_few, mut enough) = (0, own.len());
        while too_few < enough {
            let count = too_few.midpoint(enough);
            let so_far = [&taken, &own[..count], &[Move { skipped: true, ..own[count].clone() }]].concat();
            let changes = inbox::changes_of(&so_far, &homes.bases)?;
            let load = load_change::after(store, &changes, agent);
            if load.tokens > target || load.cut > 0 {
                too_few = count + 1;
            } else {
                enough = count;
            }
        }
        taken.extend_from_slice(&own[..enough]);
    }
    Ok(taken)
}

/// Only so many pointers of a project are followed, so text behind further ones would be out of reach.
const MAX_NEW_FILES: usize = 400;
/// After so many trials, moves that are still in doubt are all unticked.
const MAX_TRIALS: usize = 64;

/// Unticks the moves that would unload a rule, load a file or expose private text, so that a slim needs no approval.
/// Nearly always one trial of all the moves is enough. Otherwise they are halved until each culprit stands alone.
fn untick_those_with_effects(store: &Store, moves: &mut [Move], homes: &Homes, intent: &Intent) -> Result<()> {
    let first_effect = |chosen: Vec<Move>| -> Result<Option<Effect>> {
        let draft = Proposal::draft(store, ProposalKind::Wash, "", inbox::changes_of(&chosen, &homes.bases)?);
        Ok(Proposal { intent: intent.clone(), ..draft }.effects(store)?.into_iter().next())
    };
    let ticked: Vec<_> = (0..moves.len()).filter(|at| !moves[*at].skipped).collect();
    let (mut safe, mut groups, mut trials) = (Vec::new(), vec![&ticked[..]], 0);
    while let Some(group) = groups.pop() {
        trials += 1;
        let mut chosen = [&safe[..], group].concat();
        chosen.sort_unstable();
        match first_effect(chosen.iter().map(|at| moves[*at].clone()).collect())? {
            None => safe = chosen,
            Some(_) if group.len() > 1 && trials < MAX_TRIALS => {
                let (first, second) = group.split_at(group.len() / 2);
                groups.extend([second, first]);
            }
            Some(effect) => {
                for at in group {
                    (moves[*at].skipped, moves[*at].reason) = (true, effect.message.clone());
                }
            }
        }
    }
    Ok(())
}
