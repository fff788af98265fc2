//! `recall`.

use super::{
    args,
    output::{self, Output, Page, Tone::*},
};
use crate::{
    error::{Code, Error, Exit, Result},
    recall::{Index, Part, Query, Ranking, Search},
    store::{Catalog, Store},
};

pub fn recall(store: &Store, out: Output, args: args::Recall) -> Result<Exit> {
    let args::Filter { project, kind } = args.filter;
    let (text, limit) = (args.query.join(" "), args.limit as usize);
    if text.trim().is_empty() {
        return Err(Error::new(Code::Usage, "the query is empty", "Give some words to look for."));
    }
    let query = Query { text, limit, project, kind, explain: args.explain, ..Query::default() };
    let (index, ranking) =
        (output::with_progress("Indexing", |progress| Index::open(store, progress))?, Ranking::load(store));
    let search = Search::run(store, &index, &ranking, &query)?;
    let mut recalled = search.report();
    recalled.why_not = args.why_not.map(|typed| search.why_not(&Catalog::load(store), &typed)).transpose()?;
    out.show(&recalled, |page| {
        recalled.warnings.iter().for_each(|warning| output::warn(warning));
        for hit in &recalled.results {
            page.put(Accent, format!("{:>6.2}  ", hit.score)).put(Strong, store.label(&hit.note));
            page.put(Muted, hit.kind.map(|kind| format!("  {}", kind.name())).unwrap_or_default())
                .line(Muted, format!("  {}", hit.usage.words()));
            page.put(Plain, "        ");
            hit.snippet.pieces().for_each(|(text, is_match)| _ = page.put(if is_match { Strong } else { Muted }, text));
            page.say("");
            hit.explain.iter().for_each(|explanation| parts(page, &explanation.parts));
        }
        if recalled.results.is_empty() {
            let is_filtered = query.project.is_some() || query.kind.is_some();
            let filters = if is_filtered { " with that --project or --type" } else { "" };
            page.say(format!("Nothing matches in {}{filters}.", crate::display::count(recalled.searched, "note")));
        } else if args.explain && !recalled.unmatched.is_empty() {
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
        let detail = part.term.as_ref().map(|term| format!("{}; {}", term.places(), term.spread()));
        page.line(Muted, detail.unwrap_or_default());
    }
}
