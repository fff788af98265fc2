//! Judges a cited file or folder: by its whole path, the end of one, or its bare name.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use super::prelude::*;
use crate::{
    agents::is_agents_file,
    store::past::{Removal, last_removal},
    text::{
        code::extension,
        note::{
            MAIN_INDEX,
            links::{encode_import, encode_path},
            resolve::{join, relative},
        },
    },
};

pub const CHECK: Check = Check {
    id: "cited-paths",
    title: "Paths that are gone",
    finds: "A file or folder that the repository once had, and has no longer",
    why: "A note that names a file which is gone sends an agent looking for it.",
    repair: Some("The new path"),
    reasons: &[Minor::History, Minor::Borrowed, Minor::Namesake, Minor::EmptiedFolder, Minor::WrittenAfterRemoval],
    needs: Some(Need::History),
    tended_from: Some(Status::Warn),
    runs: &[Run::Citation(judge)],
    ways_out: &[WayOut::Delete, WayOut::Archive],
    ..Check::DEFAULT
};

/// A path that the repository no longer has.
struct Gone<'a> {
    path: String,
    removal: &'a Removal,
    /// Where it is today.
    moved_to: Option<String>,
}

fn judge(code: &Code, citing: &CitingNote, citation: &Citation) -> Option<Stale> {
    let text = citing.text();
    let (written, is_link) = match &citation.cited {
        Cited::Link(target) => (target.as_str(), true),
        Cited::Path => (citing.written(citation), false),
        _ => return None,
    };
    let (prefix, path) = split_prefix(code, written)?;
    let is_from_top = prefix.starts_with(['/', '~']);
    let bases = if is_from_top { &[String::new()][..] } else { &citing.bases };
    let wholes: Vec<_> = bases.iter().filter_map(|base| Some((base, join(base, path)?))).collect();
    if wholes.iter().any(|(_, whole)| code.has(whole)) || names_a_kind_of_file(path) && !is_link {
        return None;
    }
    let whole = wholes.iter().find_map(|(base, whole)| Some((base.as_str(), gone(code, whole)?)));
    let is_bare = !path.contains('/');
    let is_elsewhere = code.present.ending_in(path).chain(code.present.imported_as(path)).next().is_some();
    // A program's own files, such as its settings, are named in its code whether or not one was ever committed.
    let is_made_at_run_time = code.past.mentioned_files.contains(file_name(path));

    let is_cited_whole = whole.is_some();
    let (gone, replacement) = match whole {
        Some((base, gone)) => {
            let may_mean_another = is_elsewhere && !moved_under_unnamed_folder(&gone, path, text);
            if !is_link && (may_mean_another || is_bare && is_made_at_run_time) {
                return None;
            }
            let new = gone.moved_to.as_ref().map(|new| {
                let is_near = is_link || path.starts_with("..") || Path::new(new).starts_with(base);
                if is_near { relative(base, new) } else { new.clone() }
            });
            (gone, new)
        }
        None if is_elsewhere || is_from_top || is_link || is_bare && is_made_at_run_time => return None,
        None => by_ending(code, path)?,
    };
    if code.ignores(&gone.path) || wholes.iter().any(|(_, whole)| code.ignores(whole)) {
        return None;
    }
    let slash = if written.ends_with('/') { "/" } else { "" };
    let message = match &gone.moved_to {
        Some(new) if is_bare && folder(new) == folder(&gone.path) => {
            format!("`{written}` is now `{}{slash}`", file_name(new))
        }
        Some(new) => format!("`{written}` moved to `{new}{slash}`"),
        None => format!("`{written}` was removed"),
    };
    let replacement = replacement.map(|new| format!("{prefix}{}{slash}", escaped_like(citation, text, new)));
    let stale = Stale::new(citation.span.clone(), written, message).proven_by(Some(gone.removal));
    // `sync/` may be any folder of that name, on any machine.
    let is_any_folder = is_bare && slash == "/" && wholes.iter().all(|(_, whole)| *whole != gone.path);
    let is_emptied = gone.moved_to.is_none() && is_only_empty(code, &gone);
    let minor = is_any_folder.then_some(Minor::Namesake).or(is_emptied.then_some(Minor::EmptiedFolder));
    let cause = Some(cause(code, &gone, is_cited_whole));
    // A bare name is no proof: "Create `plan.md`" may well name a file that somebody once committed.
    Some(Stale { replacement, minor, cause, file: Some(gone.path), is_proven: !is_bare, ..stale })
}

/// A path as it must be written in the citation's place.
fn escaped_like(citation: &Citation, text: &str, path: String) -> String {
    match citation.cited {
        Cited::Link(_) if text[..citation.span.start].ends_with('@') => encode_import(&path),
        Cited::Link(_) => encode_path(&path),
        _ => path,
    }
}

/// Git forgets a folder with its last file, so one whose files come and go, such as drafts, may be filled again.
fn is_only_empty(code: &Code, gone: &Gone) -> bool {
    let removals: Vec<_> = code.past.files_in(&gone.path).map(|(_, removal)| &removal.commit).collect();
    let by_the_last = removals.iter().filter(|commit| ***commit == gone.removal.commit).count();
    BTreeSet::from_iter(&removals).len() >= 8 && 5 * by_the_last < removals.len()
}

/// Splits a path into a prefix such as `./`, `@/` or the checkout's own folder, and the rest. `None` for a path outside the checkout.
fn split_prefix<'a>(code: &Code, written: &'a str) -> Option<(&'a str, &'a str)> {
    let path = if written.starts_with(['/', '~']) {
        let absolute = code.paths.expand(Path::new(written), &code.copy.top);
        match absolute.strip_prefix(&code.copy.top).ok().and_then(Path::to_str) {
            Some(within) => written.get(written.rfind(within)?..)?,
            // `/src/main.rs` may start at the top, but `/api/users` is a route.
            None => written.strip_prefix('/').filter(|path| path.contains('/') && !extension(path).is_empty())?,
        }
    } else {
        written.strip_prefix("./").or_else(|| written.strip_prefix("@/")).unwrap_or(written)
    };
    let prefix = &written[..written.len() - path.len()];
    Some((prefix, path.trim_end_matches('/'))).filter(|(_, path)| !path.is_empty())
}

/// Notes speak of "a `CLAUDE.md`" as a kind of file.
fn names_a_kind_of_file(path: &str) -> bool {
    path == MAIN_INDEX || is_agents_file(path)
}

/// Whether a file such as `src/a.ts` became `apps/web/src/a.ts`, and the note nowhere mentions `apps/web`.
fn moved_under_unnamed_folder(gone: &Gone, cited: &str, text: &str) -> bool {
    let Some(new) = gone.moved_to.as_ref().filter(|_| cited.contains('/')) else { return false };
    new.strip_suffix(cited).is_some_and(|new_start| !text.contains(new_start.trim_end_matches('/')))
}

/// The most recently removed path that ends in `cited`, and the text to replace the citation with.
fn by_ending<'a>(code: &Code<'a>, cited: &str) -> Option<(Gone<'a>, Option<String>)> {
    let is_import = cited.contains('/') && extension(cited).is_empty();
    let candidates = code.gone.ending_in(cited).chain(code.gone.imported_as(cited).filter(|_| is_import));
    let gone = candidates.filter_map(|path| gone(code, path)).max_by_key(|gone| gone.removal.at)?;
    let start = gone.path.strip_suffix(cited);
    let replacement = gone.moved_to.as_deref().zip(start).map(|(new, start)| match new.strip_prefix(start) {
        _ if !cited.contains('/') => file_name(new).to_owned(),
        Some(rest) => rest.to_owned(),
        None => new.to_owned(),
    });
    Some((gone, replacement))
}

fn gone<'a>(code: &Code<'a>, path: &str) -> Option<Gone<'a>> {
    if code.has(path) {
        return None;
    }
    let Some(first) = code.past.files.get(path) else { return gone_folder(code, path) };
    let (last, moved_to) = follow(code, first);
    Some(Gone { path: path.into(), removal: if moved_to.is_some() { first } else { last }, moved_to })
}

/// The last removal of a file under any of its names, and its name today.
fn follow<'a>(code: &Code<'a>, first: &'a Removal) -> (&'a Removal, Option<String>) {
    let last = last_removal(first, |path| code.past.files.get(path));
    (last, last.became.clone().filter(|new| code.has(new)))
}

/// A folder has moved if most of its last files that still exist are in one other folder.
fn gone_folder<'a>(code: &Code<'a>, path: &str) -> Option<Gone<'a>> {
    let (_, removal) = code.past.files_in(path).max_by_key(|(_, removal)| removal.at)?;
    let (mut votes, mut files, mut survivors) = (BTreeMap::<_, usize>::new(), 0, 0);
    for (file, first) in code.past.files_in(path).filter(|(_, other)| other.commit == removal.commit) {
        files += 1;
        let Some(new) = follow(code, first).1 else { continue };
        survivors += 1;
        if let Some(new_folder) = new.strip_suffix(&file[path.len()..]) {
            *votes.entry(new_folder.to_owned()).or_default() += 1;
        }
    }
    let moved_to = votes.into_iter().find(|(_, votes)| 2 * votes > survivors && 4 * votes >= files);
    Some(Gone { path: path.into(), removal, moved_to: moved_to.map(|(folder, _)| folder) })
}

/// The move or removal of a folder that explains it, or else the path itself. The reader may not know a folder that the
/// citation leaves out, so then the summary names what is cited.
fn cause(code: &Code, gone: &Gone, is_cited_whole: bool) -> Cause {
    let Some(new) = &gone.moved_to else {
        let mut highest = gone.path.as_str();
        while !folder(highest).is_empty() && !code.has(folder(highest)) {
            highest = folder(highest);
        }
        if highest == gone.path && code.past.files.contains_key(highest) {
            return Cause::removed_together(gone.removal);
        }
        let summary = if is_cited_whole { format!("`{highest}/` is gone") } else { format!("{SUBJECTS} were removed") };
        return Cause { key: format!("{highest} {:?}", gone.removal.commit), summary };
    };
    let (mut from, mut to) = (gone.path.as_str(), new.as_str());
    while !from.is_empty() && file_name(from) == file_name(to) {
        (from, to) = (folder(from), folder(to));
    }
    let summary = match (from, to) {
        ("", _) => format!("files moved into `{to}/`"),
        (_, "") => format!("files moved out of `{from}/`"),
        _ if code.past.files.contains_key(from) => return Cause::renamed_together(gone.removal),
        _ if !is_cited_whole => format!("{SUBJECTS} moved into `{to}/`"),
        _ if code.has(from) => format!("files moved from `{from}/` to `{to}/`"),
        _ => format!("`{from}/` moved to `{to}/`"),
    };
    Cause { key: format!("{from} {to}"), summary }
}
