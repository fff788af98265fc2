//! What a proposal would do to recall: which notes it would push out of the top five.

use std::collections::BTreeSet;

use rayon::prelude::*;
use serde::Serialize;

use super::{Index, Query, Ranking, Search, eval, eval::GOLDEN_FILE};
use crate::{
    store::Store,
    sys::{display::clip, error::Result, files},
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
    let (before, ranking) = (Index::open(store, &|_, _| {})?, Ranking::load(store));
    let golden = files::read_text(&store.trunk().dir.join(GOLDEN_FILE)).and_then(|text| {
        text.filter(|text| !text.trim().is_empty()).map_or(Ok(Vec::new()), |text| eval::cases(store, &before, &text))
    });
    let golden =
        golden.inspect_err(|error| store.notify(format!("{GOLDEN_FILE} was not used: {error}"))).unwrap_or_default();
    let mut queries: Vec<_> = golden.into_iter().map(|case| (case.query, case.relevant, true)).collect();
    // That a deleted note is no longer found by its description needs no saying.
    let rewritten: BTreeSet<_> = drafts.iter().filter(|(_, note)| note.is_some()).map(|(id, _)| id).collect();
    let described =
        |id: &NoteId| Some((store.open_note(id).ok()?.meta(&id.path).description, BTreeSet::from([id.clone()]), false));
    queries.extend(rewritten.into_iter().take(MAX_QUERIES).filter_map(described));
    queries.sort_by_key(|(_, relevant, _)| !relevant.iter().any(|id| drafts.contains_key(id)));
    queries.truncate(MAX_QUERIES);

    let after = before.with_drafts(store, drafts);
    let displaced = queries.into_par_iter().flat_map_iter(|(text, relevant, golden)| {
        let query = Query { text, limit: 100, ..Query::default() };
        let ranked = |index| {
            let search = Search::run(store, index, &ranking, &query).into_iter();
            search
                .flat_map(|search| search.scored().take(query.limit).map(|(id, _)| id).collect::<Vec<_>>())
                .collect::<Vec<_>>()
        };
        let (old, new) = (ranked(&before), ranked(&after));
        let held = old.into_iter().zip(1..=TOP).filter(|(id, _)| relevant.contains(id));
        let lost = held.filter_map(|(note, rank_before)| {
            let rank_after = new.iter().position(|id| *id == note).map(|at| at + 1);
            let fall = rank_after.map_or("out of the results".into(), |rank| format!("to {rank}"));
            let what = if golden { format!("\"{}\"", clip(&query.text, 80)) } else { "its description".into() };
            let message = format!("For {what}, {} would fall from rank {rank_before} {fall}.", store.label(&note));
            rank_after.is_none_or(|rank| rank > TOP).then(|| Displaced {
                note,
                query: query.text.clone(),
                golden,
                rank_before,
                rank_after,
                message,
            })
        });
        lost.collect::<Vec<_>>()
    });
    Ok(displaced.collect())
}
