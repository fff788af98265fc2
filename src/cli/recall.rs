//! `recall` and `embed`.

use std::{path::Path, sync::Arc};

use super::{
    args, output,
    output::{Output, Page, Tone::*},
};
use crate::{
    search::{
        Index, Part, Query, Ranking, Search, semantic,
        semantic::{Semantic, model},
    },
    store::{Catalog, Store},
    sys::{
        display::count,
        error::{Code, Error, Exit, Result},
    },
};

pub fn recall(store: &Store, out: Output, args: args::Recall) -> Result<Exit> {
    let args::Filter { project, kind } = args.filter;
    let (text, limit) = (args.query.join(" "), args.limit as usize);
    if text.trim().is_empty() {
        return Err(Error::new(Code::Usage, "the query is empty", "Give some words to look for."));
    }
    let (semantic, lack) = match args.semantic.then(|| Semantic::open(store)).transpose() {
        Err(error) if error.code == Code::NotInstalled => (None, Some(format!("Ranked by words alone, since {error}"))),
        opened => (opened?.map(Arc::new), None),
    };
    let lines = args.lines.then_some(args.budget as usize);
    let query = Query { text, limit, project, kind, lines, semantic, explain: args.explain, ..Query::default() };
    let (index, ranking) =
        (output::with_progress("Indexing", |progress| Index::open(store, progress))?, Ranking::load(store));
    let search = Search::run(store, &index, &ranking, &query)?;
    let mut recalled = search.report();
    recalled.warnings.extend(lack);
    recalled.why_not = args.why_not.map(|typed| search.why_not(&Catalog::load(store), &typed)).transpose()?;
    out.show(&recalled, |page| {
        recalled.warnings.iter().for_each(|warning| output::warn(warning));
        if !recalled.guessed.is_empty() {
            page.line(Muted, format!("Taken as: {}", recalled.guessed.join(", ")));
        }
        for hit in
            recalled.results.iter().filter(|hit| hit.passages.as_ref().is_none_or(|passages| !passages.is_empty()))
        {
            page.put(Accent, format!("{:>6.2}  ", hit.score)).put(Strong, store.label(&hit.note));
            page.put(Muted, hit.kind.map(|kind| format!("  {}", kind.name())).unwrap_or_default())
                .line(Muted, format!("  {}", hit.usage.words()));
            for passage in hit.passages.iter().flatten() {
                for (line, number) in passage.text.lines().zip(passage.start_line..) {
                    page.put(Muted, format!("{number:>6}  ")).say(line);
                }
                page.say("");
            }
            if hit.passages.is_none() {
                page.put(Plain, "        ");
                hit.snippet
                    .pieces()
                    .for_each(|(text, is_match)| _ = page.put(if is_match { Strong } else { Muted }, text));
                page.say("");
            }
            hit.explain.iter().for_each(|explanation| parts(page, &explanation.parts));
        }
        if recalled.results.is_empty() {
            let is_filtered = query.project.is_some() || query.kind.is_some();
            let filters = if is_filtered { " with that --project or --type" } else { "" };
            page.say(format!("Nothing matches in {}{filters}.", count(recalled.searched, "note")));
        } else if args.explain && recalled.unmatched.len() > recalled.guessed.len() {
            page.put(Warn, "In no note: ").say(recalled.unmatched.join(", "));
        }
        if let Some(why_not) = &recalled.why_not {
            page.say("").line(Strong, store.label(&why_not.note)).say(format!("        {}", why_not.reason));
            parts(page, &why_not.explain.parts);
        }
    })?;
    // The process is about to end, and freeing a large index one path at a time is measurable.
    std::mem::forget(index);
    Ok(if recalled.results.is_empty() { Exit::NothingFound } else { Exit::Done })
}

fn parts(page: &mut Page, parts: &[Part]) {
    for part in parts {
        page.put(Plain, format!("        {:>5.2}  {:<16} ", part.score, part.label));
        page.line(Muted, part.details().join("; "));
    }
}

pub fn embed(store: &Store, out: Output, folder: Option<&Path>) -> Result<Exit> {
    let downloads = folder.is_none() && model::installed(&store.paths).is_err();
    match folder {
        Some(dir) => model::adopt(&store.paths, &store.paths.expand(dir, &store.paths.cwd))?,
        None if downloads => {
            output::with_progress("Fetching the model, in KB", |progress| model::download(&store.paths, progress))?
        }
        None => {}
    }
    let done = output::with_progress("Embedding", |progress| semantic::embed(store, progress))?;
    let mut report = serde_json::json!(done);
    report["downloaded"] = downloads.into();
    out.show(&report, |page| {
        if downloads {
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
