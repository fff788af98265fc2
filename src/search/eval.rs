//! Scores a ranking against a golden set: queries, each with the notes that should come first.

use std::{collections::BTreeSet, sync::Arc};

use itertools::Itertools;
use serde::Serialize;
use serde_json::Value;

use super::{Index, Query, Ranking, Search, semantic::Semantic};
use crate::{
    store::Store,
    sys::{
        error::{Code, Error, Result},
        files,
        order::OrderBy,
        parallel::InParallel,
    },
    text::note::{NoteId, resolve::fold, stem},
};

/// In the trunk. Review checks proposals against it.
pub const GOLDEN_FILE: &str = "config/golden.jsonl";
pub const FORMAT_HINT: &str =
    r#"Write one object a line, like {"query": "stale cache", "relevant": ["lessons/cdn.md"]}."#;
const MAX_QUERIES: usize = 100_000;
/// A note further down than this counts as not found.
const DEPTH: usize = 100;

#[derive(Debug, Clone)]
pub struct Case {
    pub line: usize,
    pub query: String,
    pub relevant: BTreeSet<NoteId>,
    /// Relevant notes that do not exist, or are never ranked. They count as not found.
    pub missing: BTreeSet<String>,
}

/// Reads a golden set. A note is named by its path, as `ROOT:path`, or by a file name that only one note has.
pub fn cases(store: &Store, index: &Index, text: &str) -> Result<Vec<Case>> {
    let mut known = foldhash::HashMap::<String, Vec<NoteId>>::default();
    for id in index.documents.iter().map(|document| document.id(store)) {
        let names = [id.to_string(), id.path.clone(), stem(&id.path).to_owned()];
        for name in BTreeSet::from(names.map(|name| fold(&name))) {
            known.entry(name).or_default().push(id.clone());
        }
    }
    let find = |name: &str| {
        let name = name.trim().replace('\\', "/");
        let (name, all) = (name.trim_start_matches("./"), known.get(&fold(name.trim_start_matches("./")))?);
        all.iter().find(|id| id.path == name || all.len() == 1).cloned()
    };
    let hint = FORMAT_HINT;
    let case = |(written, line): (&str, usize)| {
        let invalid = |cause: String| Error::new(Code::Invalid, format!("line {line} of the golden set {cause}"), hint);
        let value = files::parse_typed_json(written.trim_end_matches(','))
            .map_err(|cause| invalid(format!("is not JSON, at column {}", cause.column())))?;
        let query = value["query"].as_str().filter(|query| !query.trim().is_empty());
        let query = query.ok_or_else(|| invalid("has no `query`".into()))?;
        let listed = value["relevant"].as_array().map_or(std::slice::from_ref(&value["relevant"]), Vec::as_slice);
        let names = listed.iter().map(Value::as_str).collect::<Option<Vec<_>>>().filter(|names| !names.is_empty());
        let names = names.ok_or_else(|| invalid("has no list of paths under `relevant`".into()))?;
        let missing = names.iter().filter(|name| find(name).is_none()).map(|name| (*name).to_owned()).collect();
        Ok(Case { line, query: query.into(), relevant: names.into_iter().filter_map(find).collect(), missing })
    };
    // A list is read as if its items were the lines.
    let listed = text.trim_start().starts_with('[').then(|| files::parse_typed_json(text).ok()).flatten();
    let listed = listed.and_then(|list| Some(list.as_array()?.iter().join("\n")));
    let is_padding = |c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{1a}');
    let is_query = |line: &str| !line.is_empty() && !["#", "//", "```"].iter().any(|mark| line.starts_with(mark));
    let lines = listed.as_deref().unwrap_or(text).lines().map(|line| line.trim_matches(is_padding)).zip(1..);
    let lines: Vec<_> = lines.filter(|(line, _)| is_query(line)).take(MAX_QUERIES + 1).collect();
    match lines.len() {
        0 => Err(Error::new(Code::Invalid, "the golden set has no queries", hint)),
        1..=MAX_QUERIES => lines.into_iter().map(case).collect(),
        _ => Err(Error::new(Code::TooLarge, "the golden set has more than 100,000 queries", "Use a part of it.")),
    }
}

#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Scores {
    pub ndcg_at_10: f64,
    pub recall_at_5: f64,
    pub mrr: f64,
}

#[derive(Debug, Clone, Serialize)]
pub struct QueryResult {
    pub line: usize,
    pub query: String,
    #[serde(flatten)]
    pub scores: Scores,
    /// Of the first relevant note.
    pub rank: Option<usize>,
    pub relevant: BTreeSet<NoteId>,
    /// What came first.
    pub top: Option<NoteId>,
}

pub fn run(
    store: &Store,
    index: &Index,
    ranking: &Ranking,
    semantic: Option<&Arc<Semantic>>,
    cases: &[Case],
) -> Result<Vec<QueryResult>> {
    let judge = |case: &Case| {
        let query = Query { text: case.query.clone(), limit: DEPTH, semantic: semantic.cloned(), ..Query::default() };
        let found = Search::run(store, index, ranking, &query)?.best_notes();
        let ranks: Vec<usize> =
            found.iter().zip(1..).filter(|(id, _)| case.relevant.contains(id)).map(|(_, rank)| rank).collect();
        let (wanted, gain) =
            (case.relevant.len() + case.missing.len(), |sum: f64, rank: usize| sum + 1.0 / (rank as f64 + 1.0).log2());
        let within = |depth: usize| ranks.iter().copied().filter(move |rank| *rank <= depth);
        let scores = Scores {
            ndcg_at_10: within(10).fold(0.0, gain) / (1..=wanted.min(10)).fold(0.0, gain),
            recall_at_5: within(5).count() as f64 / wanted as f64,
            mrr: ranks.first().map_or(0.0, |rank| 1.0 / *rank as f64),
        };
        let (rank, top) = (ranks.first().copied(), found.into_iter().next());
        Ok(QueryResult { line: case.line, query: query.text, scores, rank, relevant: case.relevant.clone(), top })
    };
    cases.iter().par_map(judge).into_iter().collect()
}

#[derive(Debug, Serialize)]
pub struct EvalReport {
    #[serde(flatten)]
    pub scores: Scores,
    pub queries: usize,
    pub worst: Vec<QueryResult>,
    pub missing: BTreeSet<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compared: Option<Comparison>,
}

/// How a second ranking does on the same queries.
#[derive(Debug, Serialize)]
pub struct Comparison {
    #[serde(flatten)]
    pub scores: Scores,
    pub better: usize,
    pub worse: usize,
    /// Twice the standard error of the difference in nDCG. A smaller difference may well be chance.
    pub margin: f64,
    pub most_changed: Vec<Shift>,
}

#[derive(Debug, Serialize)]
pub struct Shift {
    pub query: String,
    pub ndcg_change: f64,
    pub rank_before: Option<usize>,
    pub rank_after: Option<usize>,
}

fn mean(outcomes: &[QueryResult]) -> Scores {
    let number = outcomes.len().max(1) as f64;
    let of = |pick: fn(Scores) -> f64| outcomes.iter().map(|outcome| pick(outcome.scores)).sum::<f64>() / number;
    Scores { ndcg_at_10: of(|one| one.ndcg_at_10), recall_at_5: of(|one| one.recall_at_5), mrr: of(|one| one.mrr) }
}

impl EvalReport {
    /// It lists at most `listed` of the worst queries, and of those that changed most.
    pub fn of(cases: &[Case], first: Vec<QueryResult>, second: Option<Vec<QueryResult>>, listed: usize) -> Self {
        let compared = second.map(|second| {
            let shift = |(before, after): (&QueryResult, &QueryResult)| Shift {
                query: before.query.clone(),
                ndcg_change: after.scores.ndcg_at_10 - before.scores.ndcg_at_10,
                rank_before: before.rank,
                rank_after: after.rank,
            };
            let mut shifts: Vec<_> = first.iter().zip(&second).map(shift).collect();
            let (scores, number) = (mean(&second), shifts.len() as f64);
            let change = scores.ndcg_at_10 - mean(&first).ndcg_at_10;
            let variance =
                shifts.iter().map(|shift| (shift.ndcg_change - change).powi(2)).sum::<f64>() / (number - 1.0).max(1.0);
            shifts.retain(|shift| shift.ndcg_change != 0.0);
            shifts.order_by(|a, b| b.ndcg_change.abs().total_cmp(&a.ndcg_change.abs()));
            let better = shifts.iter().filter(|shift| shift.ndcg_change > 0.0).count();
            let (worse, margin) = (shifts.len() - better, 2.0 * (variance / number.max(1.0)).sqrt());
            Comparison { scores, better, worse, margin, most_changed: shifts.into_iter().take(listed).collect() }
        });
        let (scores, mut worst) = (mean(&first), first);
        worst.retain(|outcome| outcome.scores.ndcg_at_10 < 1.0 - 1e-9);
        worst.order_by(|a, b| {
            a.scores.ndcg_at_10.total_cmp(&b.scores.ndcg_at_10).then(a.scores.mrr.total_cmp(&b.scores.mrr))
        });
        worst.truncate(listed);
        let missing = cases.iter().flat_map(|case| case.missing.clone()).collect();
        Self { scores, queries: cases.len(), worst, missing, compared }
    }
}
