//! `eval`.

use std::{path::PathBuf, sync::Arc};

use super::{
    args, output,
    output::{Output, Page, Tone::*},
    read_input,
};
use crate::{
    search::{
        Index, RANKING_FILE, Ranking, eval,
        eval::{GOLDEN_FILE, Report, Scores},
        semantic::Semantic,
    },
    store::Store,
    sys::{
        display::{clip, count, grouped, one_line},
        error::{Code, Error, Exit, Result},
    },
};

/// A file that is being measured must say what it seems to, so any fault in it is an error.
fn ranking(store: &Store, file: Option<&PathBuf>) -> Result<(String, Ranking)> {
    let Some(file) = file else { return Ok(("current".into(), Ranking::load(store))) };
    let (name, ranking) = (file.display().to_string(), Ranking::parse(read_input(file)?.text()));
    let unknown = ranking.unknown.first().map(|key| format!("{name}: `{key}` is no weight"));
    let fault = ranking
        .faults
        .first()
        .and_then(|fault| fault.split(", so ").next())
        .map(|fault| fault.replacen(RANKING_FILE, &name, 1));
    match fault.or(unknown) {
        Some(fault) => {
            Err(Error::new(Code::Invalid, fault, format!("Correct it; the trunk's {RANKING_FILE} shows the keys.")))
        }
        None => Ok((name, ranking)),
    }
}

pub fn eval(store: &Store, out: Output, args: &args::Eval) -> Result<Exit> {
    let own = store.trunk().dir.join(GOLDEN_FILE);
    let text = read_input(args.queries.as_ref().unwrap_or(&own)).map_err(|error| match args.queries {
        None => Error { hint: format!("Name a golden set, or make one there. {}", eval::FORMAT_HINT), ..error },
        Some(_) => error,
    })?;
    let first = ranking(store, args.compare.first().filter(|_| args.compare.len() > 1).or(args.ranking.as_ref()))?;
    let second = args.compare.last().map(|file| ranking(store, Some(file))).transpose()?;
    let index = output::with_progress("Indexing", |progress| Index::open(store, progress))?;
    let semantic = args.semantic.then(|| Semantic::open(store).map(Arc::new)).transpose()?;
    let cases = eval::cases(store, &index, text.text())?.into_iter();
    let cases: Vec<_> =
        cases.skip(args.half.map_or(0, |half| half as usize)).step_by(1 + usize::from(args.half.is_some())).collect();
    if cases.is_empty() {
        return Err(Error::new(
            Code::Invalid,
            "that half of the golden set has no query",
            "Add queries, or leave out --half.",
        ));
    }
    let run = |ranking| eval::run(store, &index, ranking, semantic.as_ref(), &cases);
    let report =
        Report::of(&cases, run(&first.1)?, second.as_ref().map(|(_, ranking)| run(ranking)).transpose()?, args.worst);
    first
        .1
        .faults
        .iter()
        .cloned()
        .chain(semantic.and_then(|semantic| semantic.gap(&index)))
        .for_each(|fault| store.notify(fault));
    if let Some(example) = report.missing.first() {
        store.notify(format!(
            "Not among the ranked notes, and so counted as not found: {}, such as {example}.",
            count(report.missing.len(), "path")
        ));
    }
    let rank = |rank: Option<usize>| rank.map_or("none".into(), |rank| rank.to_string());
    out.show(&report, |page| {
        page.line(
            Muted,
            format!(
                "nDCG@10  recall@5  MRR    over {} {}",
                grouped(report.queries),
                if report.queries == 1 { "query" } else { "queries" }
            ),
        );
        print_scores(page, report.scores, &first.0);
        if let Some((compared, (name, _))) = report.compared.as_ref().zip(second.as_ref()) {
            print_scores(page, compared.scores, name);
            let change = compared.scores.ndcg_at_10 - report.scores.ndcg_at_10;
            let verdict = if change.abs() <= compared.margin { ", which may be chance" } else { "" };
            page.say("").say(format!(
                "{change:+.3} ± {:.3}{verdict}: {} better, {} worse.",
                compared.margin, compared.better, compared.worse
            ));
            for shift in &compared.most_changed {
                let ranks = format!("{:>6} → {:<5}", rank(shift.rank_before), rank(shift.rank_after));
                page.put(if shift.ndcg_change > 0.0 { Good } else { Bad }, ranks)
                    .say(clip(&one_line(&shift.query), 100));
            }
        } else if !report.worst.is_empty() {
            page.say("").line(Strong, "The worst, by the rank of their first relevant note");
            for outcome in &report.worst {
                let wanted =
                    outcome.relevant.first().map(|note| format!("  wants {}", store.label(note))).unwrap_or_default();
                page.put(Accent, format!("{:>6}  ", rank(outcome.rank)))
                    .put(Plain, clip(&one_line(&outcome.query), 100))
                    .line(Muted, wanted);
            }
        }
    })
}

fn print_scores(page: &mut Page, Scores { ndcg_at_10, recall_at_5, mrr }: Scores, name: &str) {
    page.put(Strong, format!("{ndcg_at_10:<9.3}"))
        .put(Plain, format!("{recall_at_5:<10.3}{mrr:<7.3}"))
        .line(Muted, name);
}
