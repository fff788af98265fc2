//! `recall` and `embed`.

use std::path::Path;

use clap::Args;

use super::{
    notes::Filter,
    output::{self, Output, Page, Tone::*},
};
use crate::{
    ops::search::recall::{self, Request},
    search::{DEFAULT_BUDGET, Hit, Part, Query, semantic::model},
    store::Store,
    sys::{
        display::count,
        error::{Exit, Result},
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
    #[command(flatten)]
    pub filter: Filter,
}

pub fn recall(store: &Store, out: Output, args: Recall) -> Result<Exit> {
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
        page.put(Plain, "        ");
        for (text, is_match) in hit.snippet.pieces() {
            page.put(if is_match { Strong } else { Muted }, text);
        }
        page.say("");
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
        output::with_progress("Embedding", |embedding| recall::embed::embed(store, folder, downloading, embedding))
    })?;
    let done = &report.embedding;
    out.show(&report, |page| {
        if report.downloaded {
            page.say(format!("Fetched {}.", model::NAME));
        }
        page.say(match done.embedded {
            0 => format!("Nothing is new among {}.", count(done.notes, "note")),
            notes => format!(
                "Embedded {} of {}. Use them with `brain recall --semantic`.",
                count(done.passages, "passage"),
                count(notes, "note")
            ),
        });
    })
}
