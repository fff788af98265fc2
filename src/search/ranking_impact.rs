//! What a proposal would do to recall: which notes it would push out of the top five.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{Index, Query, Ranking, Search, eval, eval::GOLDEN_FILE};
use crate::{
    store::Store,
    sys::{display::clip, error::Result, files, log::OrLog, order::OrderBy, parallel::InParallel},
    text::note::{Note, NoteId, Source, is_index},
};

const TOP: usize = 5;
/// Queries that are tried for one proposal. Those about the notes that it changes come first.
const MAX_QUERIES: usize = 500;

#[derive(Debug, Clone, Serialize)]
pub struct Displaced {
    #[serde(flatten)]
    pub note: NoteId,
    pub query: String,
    /// The query is from the golden set, and not the note's description.
    pub golden: bool,
    pub rank_before: usize,
    /// `None` if it would not be among the first hundred.
    pub rank_after: Option<usize>,
    pub message: String,
}

/// `results` are the files as applying would leave them. A golden set that cannot be read is a notice.
pub fn ranking_impact<'a>(
    store: &Store,
    results: impl Iterator<Item = (&'a NoteId, Option<&'a Source>)>,
) -> Result<Vec<Displaced>> {
    let parse = |source: &Source| Note::parse(source.bytes().to_vec());
    let drafts: foldhash::HashMap<_, _> =
        results.filter(|(id, _)| !is_index(&id.path)).map(|(id, result)| (id.clone(), result.map(parse))).collect();
    if drafts.is_empty() {
        return Ok(Vec::new());
    }
    let ranking = Ranking::load(store);
    let before = Index::open(store, &|_, _| {})?;
    let mut probes = golden_probes(store, &before).unwrap_or_else(|error| {
        store.notify(format!("{GOLDEN_FILE} was not used: {error}"));
        Vec::new()
    });
    // That a deleted note is no longer found by its description needs no saying.
    let rewritten: BTreeSet<_> = drafts.iter().filter(|(_, note)| note.is_some()).map(|(id, _)| id).collect();
    for id in rewritten.into_iter().take(MAX_QUERIES) {
        // A note that the proposal creates cannot be opened, and has no rank to lose.
        if let Ok(note) = store.open_note(id) {
            let query = note.meta(&id.path).description;
            probes.push(Probe { query, relevant: BTreeSet::from([id.clone()]), is_golden: false });
        }
    }
    probes.order_by_key(|probe| !probe.relevant.iter().any(|id| drafts.contains_key(id)));
    probes.truncate(MAX_QUERIES);

    let after = before.with_drafts(store, drafts)?;
    Ok(probes.iter().par_flat_map(|probe| probe.displaced(store, &ranking, &before, &after)))
}

/// A query, and the notes that it should find.
struct Probe {
    query: String,
    relevant: BTreeSet<NoteId>,
    is_golden: bool,
}

fn golden_probes(store: &Store, index: &Index) -> Result<Vec<Probe>> {
    let text = files::read_text(&store.trunk().dir.join(GOLDEN_FILE))?.unwrap_or_default();
    if text.trim().is_empty() {
        return Ok(Vec::new());
    }
    let cases = eval::cases(store, index, &text)?.into_iter();
    Ok(cases.map(|case| Probe { query: case.query, relevant: case.relevant, is_golden: true }).collect())
}

impl Probe {
    fn displaced(&self, store: &Store, ranking: &Ranking, before: &Index, after: &Index) -> Vec<Displaced> {
        let query = Query { text: self.query.clone(), limit: 100, ..Query::default() };
        let ranked = |index| {
            let search = Search::run(store, index, ranking, &query).or_log("try a query on a proposal");
            search.map(|search| search.best_notes()).unwrap_or_default()
        };
        let in_top: Vec<_> =
            ranked(before).into_iter().zip(1..=TOP).filter(|(id, _)| self.relevant.contains(id)).collect();
        let mut displaced = Vec::new();
        if in_top.is_empty() {
            return displaced;
        }
        let ranked_after = ranked(after);
        for (note, rank_before) in in_top {
            let rank_after = ranked_after.iter().position(|id| *id == note).map(|at| at + 1);
            let fall = match rank_after {
                Some(..=TOP) => continue,
                Some(rank) => format!("to {rank}"),
                None => "out of the results".into(),
            };
            let what = if self.is_golden { format!("\"{}\"", clip(&self.query, 80)) } else { "its description".into() };
            let message = format!("For {what}, {} would fall from rank {rank_before} {fall}.", store.label(&note));
            let (query, golden) = (self.query.clone(), self.is_golden);
            displaced.push(Displaced { note, query, golden, rank_before, rank_after, message });
        }
        displaced
    }
}
