//! `eval`: scores a ranking against a golden set, or compares two.

use std::sync::Arc;

use crate::{
    search::{
        Index, Progress, RANKING_FILE, Ranking,
        eval::{self, Case, EvalReport},
        semantic::Semantic,
    },
    store::Store,
    sys::{
        display::count,
        error::{Code, Error, Result},
    },
};

/// A ranking file that was named on the command line.
pub struct RankingFile {
    pub name: String,
    pub text: String,
}

pub struct Request {
    pub golden_set: String,
    /// Without one, the trunk's own ranking is measured.
    pub ranking: Option<RankingFile>,
    pub compared_with: Option<RankingFile>,
    pub by_meaning: bool,
    /// Use every second query, starting at this one, so that weights tuned on one half can be tried on the other.
    pub half: Option<usize>,
    /// How many of the worst queries to list.
    pub worst: usize,
}

pub fn eval(store: &Store, request: &Request, progress: Progress) -> Result<EvalReport> {
    let ranking = request.ranking.as_ref().map_or_else(|| Ok(Ranking::load(store)), parse_strictly)?;
    let other = request.compared_with.as_ref().map(parse_strictly).transpose()?;
    let index = Index::open(store, progress)?;
    let semantic = if request.by_meaning { Some(Arc::new(Semantic::open(store, &index)?)) } else { None };
    let cases = select_half(eval::cases(store, &index, &request.golden_set)?, request.half)?;

    let run = |ranking: &Ranking| eval::run(store, &index, ranking, semantic.as_ref(), &cases);
    let report = EvalReport::of(&cases, run(&ranking)?, other.as_ref().map(run).transpose()?, request.worst);
    for fault in &ranking.faults {
        store.notify(fault.to_string());
    }
    if let Some(gap) = semantic.and_then(|semantic| semantic.gap(&index)) {
        store.notify(gap);
    }
    if let Some(example) = report.missing.first() {
        let paths = count(report.missing.len(), "path");
        store.notify(format!("Not among the ranked notes, and so counted as not found: {paths}, such as {example}."));
    }
    Ok(report)
}

/// A file that is being measured must say what it seems to, so any fault in it is an error.
fn parse_strictly(file: &RankingFile) -> Result<Ranking> {
    let ranking = Ranking::parse(&file.name, &file.text);
    let message = if let Some(fault) = ranking.faults.first() {
        fault.cause.clone()
    } else if let Some(key) = ranking.unknown.first() {
        format!("{}: `{key}` is no weight", file.name)
    } else {
        return Ok(ranking);
    };
    Err(Error::new(Code::Invalid, message, format!("Correct it; the trunk's {RANKING_FILE} shows the keys.")))
}

fn select_half(cases: Vec<Case>, half: Option<usize>) -> Result<Vec<Case>> {
    let Some(first) = half else { return Ok(cases) };
    let cases: Vec<_> = cases.into_iter().skip(first).step_by(2).collect();
    if cases.is_empty() {
        let hint = "Add queries, or leave out --half.";
        return Err(Error::new(Code::Invalid, "that half of the golden set has no query", hint));
    }
    Ok(cases)
}
