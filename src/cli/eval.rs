//! `eval`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::{
    output::{self, Output, Page, Tone::*},
    read_input,
};
use crate::{
    ops::search::recall::eval::{self, RankingFile, Request},
    search::eval::{FORMAT_HINT, GOLDEN_FILE, Scores},
    store::Store,
    sys::{
        display::{clip, grouped, one_line},
        error::{Error, Exit, Result},
    },
};

#[derive(Debug, Args)]
pub struct Eval {
    /// JSON lines of `query` and `relevant`; by default the trunk's config/golden.jsonl
    pub queries: Option<PathBuf>,
    /// Use these weights in place of the trunk's
    #[arg(long, value_name = "FILE")]
    pub ranking: Option<PathBuf>,
    /// Compare with this ranking file or, given two, the first with the second
    #[arg(long, value_name = "FILE", num_args = 1..=2)]
    pub compare: Vec<PathBuf>,
    /// Only every other query: tune on one half, and check on the other
    #[arg(long)]
    pub half: Option<Half>,
    /// How many of the worst queries to list
    #[arg(long, value_name = "N", default_value_t = 10)]
    pub worst: usize,
    /// Also rank by meaning
    #[arg(long)]
    pub semantic: bool,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub enum Half {
    Tune,
    Check,
}

fn read_ranking(file: &Path) -> Result<RankingFile> {
    Ok(RankingFile { name: file.display().to_string(), text: read_input(file)?.into_text() })
}

fn read_request(store: &Store, args: &Eval) -> Result<Request> {
    let golden_set = match &args.queries {
        Some(file) => read_input(file)?,
        None => read_input(&store.trunk().dir.join(GOLDEN_FILE))
            .map_err(|error| Error { hint: format!("Name a golden set, or make one there. {FORMAT_HINT}"), ..error })?,
    };
    let first = if args.compare.len() > 1 { args.compare.first() } else { args.ranking.as_ref() };
    Ok(Request {
        golden_set: golden_set.into_text(),
        ranking: first.map(|file| read_ranking(file)).transpose()?,
        compared_with: args.compare.last().map(|file| read_ranking(file)).transpose()?,
        by_meaning: args.semantic,
        half: args.half.map(|half| half as usize),
        worst: args.worst,
    })
}

pub fn eval(store: &Store, out: Output, args: &Eval) -> Result<Exit> {
    let request = read_request(store, args)?;
    let report = output::with_progress("Indexing", |progress| eval::eval(store, &request, progress))?;
    let rank = |rank: Option<usize>| rank.map_or("none".into(), |rank| rank.to_string());
    out.show(&report, |page| {
        let noun = if report.queries == 1 { "query" } else { "queries" };
        page.line(Muted, format!("nDCG@10  recall@5  MRR    over {} {noun}", grouped(report.queries)));
        print_scores(page, report.scores, request.ranking.as_ref().map_or("current", |file| &file.name));
        if let (Some(compared), Some(file)) = (&report.compared, &request.compared_with) {
            print_scores(page, compared.scores, &file.name);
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
