//! `recall`, `embed` and `eval`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::{
    notes::Filter,
    output::{self, Output, Page, Tone::*},
    read_input,
};
use crate::{
    ops::conversations::search::{Origin, Past},
    ops::search::recall::{
        self, Request,
        eval::{self, RankingFile},
    },
    search::{
        DEFAULT_BUDGET, Hit, Part, Query, Snippet,
        eval::{FORMAT_HINT, GOLDEN_FILE, Scores},
        semantic::model,
    },
    store::Store,
    sys::{
        display::{clip, count, grouped, one_line},
        error::{Error, Exit, Result},
    },
};

#[derive(Debug, Args)]
pub struct Recall {
    /// Any words; put `--` before a query that opens with a dash
    #[arg(required = true)]
    pub query: Vec<String>,
    /// How many results
    #[arg(short = 'k', value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    pub limit: u32,
    /// Break each score into its parts
    #[arg(long)]
    pub explain: bool,
    /// Say why this note ranks where it does, or is left out
    #[arg(long, value_name = "NOTE")]
    pub why_not: Option<String>,
    /// Return the best passages, with their line numbers
    #[arg(long)]
    pub lines: bool,
    /// The most that those passages may cost
    #[arg(long, value_name = "TOKENS", requires = "lines", default_value_t = DEFAULT_BUDGET, value_parser = clap::value_parser!(u32).range(1..))]
    pub budget: u32,
    /// Also rank by meaning; `embed` sets that up
    #[arg(long)]
    pub semantic: bool,
    /// Search your own past prompts and the archived excerpts, in place of notes
    #[arg(long, conflicts_with_all = ["explain", "why_not", "lines", "semantic", "kind"])]
    pub conversations: bool,
    #[command(flatten)]
    pub filter: Filter,
}

pub fn recall(store: &Store, out: Output, args: Recall) -> Result<Exit> {
    if args.conversations {
        return in_conversations(store, out, &args);
    }
    let Filter { project, kind } = args.filter;
    let is_filtered = project.is_some() || kind.is_some();
    let query = Query {
        text: args.query.join(" "),
        limit: args.limit as usize,
        project,
        kind,
        lines: args.lines.then_some(args.budget as usize),
        explain: args.explain,
        has_syntax: true,
        ..Query::default()
    };
    let request = Request { query, by_meaning: args.semantic, why_not: args.why_not };
    let recalled = output::with_progress("Indexing", |progress| recall::recall(store, request, progress))?;
    out.show(&recalled, |page| {
        for warning in &recalled.warnings {
            output::warn(warning);
        }
        if !recalled.guessed.is_empty() {
            page.line(Muted, format!("Taken as: {}", recalled.guessed.join(", ")));
        }
        for hit in &recalled.results {
            print_hit(page, store, hit);
        }
        if recalled.results.is_empty() {
            let filters = if is_filtered || !recalled.filters.is_empty() { " with that filter" } else { "" };
            page.say(format!("Nothing matches in {}{filters}.", count(recalled.searched, "note")));
        } else if args.explain && recalled.unmatched.len() > recalled.guessed.len() {
            page.put(Warn, "In no note: ").say(recalled.unmatched.join(", "));
        }
        if let Some(why_not) = &recalled.why_not {
            page.say("").line(Strong, store.label(&why_not.note)).say(format!("        {}", why_not.reason));
            print_parts(page, &why_not.explain.parts);
        }
    })?;
    Ok(if recalled.results.is_empty() { Exit::NothingFound } else { Exit::Done })
}

fn in_conversations(store: &Store, out: Output, args: &Recall) -> Result<Exit> {
    let past = output::with_progress(super::utility::READING, |progress| Past::read(store, progress))?;
    let typed = args.filter.project.as_deref();
    let project =
        typed.map(|typed| store.projects.named(typed)).transpose()?.flatten().map(|project| project.id.as_str());
    let found = past.search(&args.query.join(" "), project.or(typed), args.limit as usize);
    out.show(&found, |page| {
        for hit in &found.results {
            let source = match hit.source {
                Origin::Prompt => "",
                Origin::Refusal => "  on refusing a call",
                Origin::Archive => "  archived",
            };
            page.put(Accent, format!("{:>6.2}  ", hit.score)).put(Strong, store.clock.date(hit.time));
            page.line(Muted, format!("  {}  {}{source}", hit.agent, hit.project.as_deref().unwrap_or_default()));
            print_snippet(page, &hit.snippet);
            page.lines(Plain, hit.resume.iter().map(|command| format!("        {command}")));
        }
        if found.results.is_empty() {
            page.say(format!("Nothing matches in {}.", count(found.searched, "conversation")));
        }
    })?;
    Ok(if found.results.is_empty() { Exit::NothingFound } else { Exit::Done })
}

fn print_snippet(page: &mut Page, snippet: &Snippet) {
    page.put(Plain, "        ");
    for (text, is_match) in snippet.pieces() {
        page.put(if is_match { Strong } else { Muted }, text);
    }
    page.say("");
}

fn print_hit(page: &mut Page, store: &Store, hit: &Hit) {
    // The budget ran out before any passage of this note.
    if hit.passages.as_ref().is_some_and(Vec::is_empty) {
        return;
    }
    let score = if hit.score > 0.0 { format!("{:.2}", hit.score) } else { String::new() };
    page.put(Accent, format!("{score:>6}  ")).put(Strong, store.label(&hit.note));
    if hit.passages.is_none() {
        let section = hit.snippet.section.as_ref().map(|section| format!(" › {section}"));
        page.put(Muted, format!(":{}", hit.snippet.line)).put(Plain, section.unwrap_or_default());
    }
    if let Some(kind) = hit.kind {
        page.put(Muted, format!("  {}", kind.name()));
    }
    page.line(Muted, format!("  {}", hit.usage.words()));
    if let Some(pointer) = &hit.pointer {
        page.put(Muted, format!("        {}:{}  ", pointer.path, pointer.line)).say(&pointer.text);
    }
    if let Some(passages) = &hit.passages {
        for passage in passages {
            for (line, number) in passage.text.lines().zip(passage.start_line..) {
                page.put(Muted, format!("{number:>6}  ")).say(line);
            }
            page.say("");
        }
    } else {
        print_snippet(page, &hit.snippet);
    }
    if let Some(explanation) = &hit.explain {
        print_parts(page, &explanation.parts);
    }
}

fn print_parts(page: &mut Page, parts: &[Part]) {
    for part in parts {
        page.put(Plain, format!("        {:>5.2}  {:<16} ", part.score, part.label));
        page.line(Muted, part.details().join("; "));
    }
}

pub fn embed(store: &Store, out: Output, folder: Option<&Path>) -> Result<Exit> {
    let report = output::with_progress("Fetching the model, in KB", |downloading| {
        output::with_progress("Embedding", |embedding| recall::embed(store, folder, downloading, embedding))
    })?;
    let done = &report.embedding;
    out.show(&report, |page| {
        if report.downloaded {
            page.say(format!("Fetched {}.", model::NAME));
        }
        let (passages, notes) = (count(done.passages, "passage"), count(done.embedded, "note"));
        page.say(match done.embedded {
            0 => format!("Nothing is new among {}.", count(done.notes, "note")),
            _ => format!("Embedded {passages} of {notes}. Use them with `brain recall --semantic`."),
        });
    })
}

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

fn read_request(store: &Store, args: &Eval) -> Result<eval::Request> {
    let golden_set = match &args.queries {
        Some(file) => read_input(file)?,
        None => read_input(&store.trunk().dir.join(GOLDEN_FILE))
            .map_err(|error| Error { hint: format!("Name a golden set, or make one there. {FORMAT_HINT}"), ..error })?,
    };
    let first = if args.compare.len() > 1 { args.compare.first() } else { args.ranking.as_ref() };
    Ok(eval::Request {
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
    let query = |text: &str| clip(&one_line(text), 100).into_owned();
    out.show(&report, |page| {
        let noun = if report.queries == 1 { "query" } else { "queries" };
        page.line(Muted, format!("nDCG@10  recall@5  MRR    over {} {noun}", grouped(report.queries)));
        print_scores(page, report.scores, request.ranking.as_ref().map_or("current", |file| &file.name));
        if let (Some(compared), Some(file)) = (&report.compared, &request.compared_with) {
            print_scores(page, compared.scores, &file.name);
            let change = compared.scores.ndcg_at_10 - report.scores.ndcg_at_10;
            let verdict = if change.abs() <= compared.margin { ", which may be chance" } else { "" };
            let (margin, better, worse) = (compared.margin, compared.better, compared.worse);
            page.say("").say(format!("{change:+.3} ± {margin:.3}{verdict}: {better} better, {worse} worse."));
            for shift in &compared.most_changed {
                let ranks = format!("{:>6} → {:<5}", rank(shift.rank_before), rank(shift.rank_after));
                page.put(if shift.ndcg_change > 0.0 { Good } else { Bad }, ranks).say(query(&shift.query));
            }
        } else if !report.worst.is_empty() {
            page.say("").line(Strong, "The worst, by the rank of their first relevant note");
            for outcome in &report.worst {
                let wanted =
                    outcome.relevant.first().map(|note| format!("  wants {}", store.label(note))).unwrap_or_default();
                page.put(Accent, format!("{:>6}  ", rank(outcome.rank)))
                    .put(Plain, query(&outcome.query))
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
