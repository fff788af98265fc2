//! `wash slim`: lowers what is loaded at every start, with no model, as one proposal of separate moves.
//!
//! `staying` says which parts of a file must stay loaded. The moves are then
//! found by `imports`, `scoped`, `reference`, `index` and `surplus`, and [`crate::ops::restructure::placing`] finds their new files.
//! `safe` unticks any move that would have an effect.

mod imports;
mod index;
mod reference;
mod safe;
mod scoped;
mod staying;
mod surplus;

use serde::Serialize;

pub use self::surplus::StaleLine;
use crate::{
    agents::{AGENTS, Agent, claude, is_agents_file},
    ops::{
        context::{self, load_change},
        inbox::{self, Move, MoveKind, MoveReport, Proposal, Refused, Submitted},
        restructure::{
            placing::{Homes, Origin},
            wash::{
                self, DECLINED,
                scope::{self, Candidate},
            },
        },
    },
    store::{Catalog, Store, reach::Intent},
    sys::{
        display::count,
        error::{Code, Result},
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
    let declined = DECLINED.file(&store.paths).load()?.unwrap_or_default().declined;

    let (mut homes, mut moves, mut refused) = (Homes::new(store), Vec::new(), Vec::new());
    let stale = stale_lines(store, catalog, &Vec::from_iter(candidates.iter().map(|one| &one.id)));
    let surplus = surplus::Surplus::new(store, &loaded, &stale);
    // An importer comes before what it imports, which is left alone once it no longer loads.
    candidates.sort_by_key(|candidate| loaded.iter().position(|(id, _)| *id == candidate.id));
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
        match store.isolate(&origin.id, || moves_of(store, catalog, &origin, &surplus, &mut homes, &mut unloaded)) {
            Some(Err(error)) if error.code == Code::Declined => {
                refused.push(Refused { note: origin.id.clone(), reason: error.message });
            }
            Some(found) => moves.extend(found?),
            None => {}
        }
        homes.bases.push((origin.id, origin.note.source));
    }
    let mut seen = std::collections::HashSet::new();
    moves.retain(|one| !declined.contains(&*one.id) && seen.insert(one.id.clone()));
    moves = without_clashes(moves);
    if let Some(target) = request.target {
        moves = within_target(store, moves, &homes, &loaded, target)?;
    }
    // What a move scopes is about those paths alone, and so is an import that moves among its code.
    let scoped = moves.iter().filter(|one| one.kind == MoveKind::Scope);
    let homes_of_scoped =
        scoped.flat_map(|one| one.edits.iter().map(|edit| &edit.note).filter(|note| *note != one.source()));
    let intent = Intent { narrowed: homes_of_scoped.cloned().chain(unloaded).collect(), ..Intent::default() };
    safe::untick_those_with_effects(store, &mut moves, &homes.bases, &intent)?;
    moves.sort_by_key(|one| one.skipped);

    let mut sources: Vec<_> = moves.iter().map(Move::source).collect();
    sources.sort();
    sources.dedup();
    let title = match sources[..] {
        [only] => format!("Slim {}", store.label(only)),
        _ => format!("Slim {}", count(sources.len(), "file")),
    };
    let draft = Proposal { account: wash::account(), intent, ..Proposal::of_moves(store, title, moves, &homes.bases)? };
    let slimmed = Slimmed::of(store, &draft);
    Ok(Slimmed { submitted: Submitted { refused, ..inbox::supersede_moves(store, draft)? }, ..slimmed })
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
    let mut seen = std::collections::HashSet::new();
    found.retain(|(id, _)| catalog.get(id).is_some() && seen.insert(id.clone()));
    found
}

fn refusal(store: &Store, candidate: &Candidate) -> Option<String> {
    let path = &candidate.id.path;
    let is_instruction = store.root(&candidate.id.root).is_ok_and(|root| root.kind.holds_instructions())
        || is_agents_file(file_name(path));
    let is_loaded = is_instruction || is_index(path);
    candidate.refusal.clone().or_else(|| (!is_loaded).then(|| "it is read only when it is needed".into()))
}

fn moves_of(
    store: &Store,
    catalog: &Catalog,
    origin: &Origin,
    surplus: &surplus::Surplus,
    homes: &mut Homes,
    unloaded: &mut Vec<NoteId>,
) -> Result<Vec<Move>> {
    origin.require_merged(store)?;
    let document = Document::of(origin.text());
    let mut stays = staying::of(&document);
    let mut moves = if is_index(&origin.id.path) {
        index::moves(store, catalog, origin, &document, &mut stays, homes)?
    } else {
        let (mut moves, files): (Vec<_>, Vec<_>) =
            imports::moves(store, catalog, origin, &document, &mut stays, homes).into_iter().unzip();
        unloaded.extend(files);
        moves.extend(scoped::moves(store, origin, &document, &mut stays, homes));
        moves
    };
    moves.extend(reference::moves(store, origin, &document, &stays, homes)?);
    let deletions = surplus.moves(origin, &document, &moves);
    moves.extend(deletions);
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

/// Finished work first, and then the largest, until each agent's load is within the target.
fn within_target(
    store: &Store,
    mut moves: Vec<Move>,
    homes: &Homes,
    loaded: &[(NoteId, &Agent)],
    target: usize,
) -> Result<Vec<Move>> {
    moves.sort_by_key(|one| (one.skipped, one.kind != MoveKind::Finished, std::cmp::Reverse(one.saving)));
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
            if load_change::after(store, &inbox::changes_of(&so_far, &homes.bases)?, agent) > target {
                too_few = count + 1;
            } else {
                enough = count;
            }
        }
        taken.extend_from_slice(&own[..enough]);
    }
    Ok(taken)
}
