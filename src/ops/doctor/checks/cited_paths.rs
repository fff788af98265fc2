//! Judges a cited file or folder: by its whole path, the end of one, or its bare name.

use std::{collections::BTreeMap, path::Path};

use super::prelude::*;
use crate::{
    agents::is_agents_file,
    store::past::{Removal, last_removal},
    text::{
        citations::Markup,
        code::{extension, is_own_code, is_vendored, versions::package_key},
        note::{
            MAIN_INDEX, is_in_archive, is_markdown,
            links::{encode_import, encode_path},
            resolve::{join, relative},
        },
        pattern,
    },
};

pub const CHECK: Check = Check {
    id: "cited-paths",
    title: "Paths that are gone",
    finds: "A file or folder that the repository once had, and has no longer",
    why: "A note that names a file which is gone sends an agent looking for it.",
    repair: Some("The new path of a whole path that moved. A file's new name, or the new end of a path, is suggested."),
    reasons: &[
        Minor::History,
        Minor::Borrowed,
        Minor::Example,
        Minor::OpenedOnDemand,
        Minor::Namesake,
        Minor::EmptiedFolder,
        Minor::WrittenAfterRemoval,
    ],
    needs: Some(Need::History),
    tended_from: Some(Status::Warn),
    ways_out: &[WayOut::Delete, WayOut::Archive],
    runs: &[Run::Citation(judge), Run::Citation(judge_pattern)],
    ..Check::DEFAULT
};

/// A path that the repository no longer has.
struct Gone<'a> {
    path: String,
    removal: &'a Removal,
    /// Where it is today.
    moved_to: Option<String>,
    /// What is there may be something else, or only a part of it.
    is_guess: bool,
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
        None if prefix.is_empty() && is_in_a_package(code, path) => return None,
        // The value in `ONLY=Tests/Net` is no import.
        None => by_ending(code, path, !text[..citation.span.start].ends_with('='))?,
    };
    if code.ignores(&gone.path) || wholes.iter().any(|(_, whole)| code.ignores(whole)) {
        return None;
    }
    let is_split = gone.moved_to.as_deref().is_some_and(|new| Some(new) == package_of(&gone.path));
    // A folder cannot be run, and has no lines.
    let is_used_as_a_file = citation.markup == Markup::Fence
        || citation.markup == Markup::CodeSpan && !text[..citation.span.start].ends_with('`')
        || text[citation.span.end..].starts_with([':', '#']);
    // `./steps/a.md` that was found by its ending starts in some folder that is not known.
    let is_guess = gone.is_guess || is_split && is_used_as_a_file || !is_cited_whole && prefix == "./";
    let slash = if written.ends_with('/') || is_split { "/" } else { "" };
    let message = match &gone.moved_to {
        Some(new) if gone.is_guess => format!("`{written}` is gone, and may now be `{new}{slash}`"),
        Some(new) if is_split => format!("`{written}` was split into `{new}/`"),
        Some(new) if is_bare && folder(new) == folder(&gone.path) => {
            format!("`{written}` is now `{}{slash}`", file_name(new))
        }
        Some(new) => format!("`{written}` moved to `{new}{slash}`"),
        None => format!("`{written}` was removed"),
    };
    let replacement = replacement.map(|new| format!("{prefix}{}{slash}", escaped_like(citation, text, new)));
    let stale = Stale::new(citation.span.clone(), written, message).proven_by(Some(gone.removal));
    // `sync/` may be any folder of that name, on any machine.
    let is_folder = !code.past.files.contains_key(&gone.path);
    let is_any_folder =
        is_bare && (is_folder || !path.contains('.')) && wholes.iter().all(|(_, whole)| *whole != gone.path);
    let is_emptied = gone.moved_to.is_none() && is_folder && holds_output(code, &gone);
    let minor = is_any_folder.then_some(Minor::Namesake).or(is_emptied.then_some(Minor::EmptiedFolder));
    let cause = Some(cause(code, &gone, is_cited_whole));
    // A bare name is no proof: "Create `plan.md`" may well name a file that somebody once committed.
    let (is_proven, is_partial) = (!is_bare, !is_cited_whole);
    let keeps_its_name = gone.moved_to.as_deref().is_some_and(|new| stem(new) == stem(&gone.path));
    let is_sure = is_link || is_cited_whole && (keeps_its_name || is_folder) && !is_split;
    Some(Stale { replacement, is_guess, is_sure, minor, cause, file: Some(gone.path), is_proven, is_partial, ..stale })
}

/// A pattern such as `app/prompt*.md`, whose folder is still there and whose files have all left it, some for another.
fn judge_pattern(code: &Code, citing: &CitingNote, citation: &Citation) -> Option<Stale> {
    let (dir, after) = (citing.written(citation), &citing.text()[citation.span.end..]);
    let name = after.split(|c: char| !c.is_alphanumeric() && !"._-*/".contains(c)).next()?.trim_end_matches('.');
    let is_pattern = name.contains('*') && !name.contains('/') && !name.ends_with('*');
    if citation.cited != Cited::Path || !dir.ends_with('/') || !is_pattern {
        return None;
    }
    let whole = citing.bases.iter().filter_map(|base| join(base, dir)).find(|whole| code.has(whole))?;
    let globs = pattern::compile(name)?;
    let is_match = |file: &str| folder(file) == whole && globs.is_match(file_name(file));
    if code.copy.files_in(&whole).iter().any(|file| is_match(file)) {
        return None;
    }
    let matched = code.past.files_in(&whole).filter(|(file, _)| is_match(file) && !code.ignores(file));
    let moved = matched.filter_map(|(file, _)| gone(code, file)).filter_map(|one| Some((one.moved_to?, one.removal)));
    let (new, removal) = moved.filter(|(new, _)| !is_in_archive(new)).max_by_key(|(_, removal)| removal.at)?;
    let written = format!("{dir}{name}");
    let message = format!("`{written}` matches no file any more; one of them is now `{new}`");
    Some(Stale::new(citation.span.start..citation.span.end + name.len(), &written, message).proven_by(Some(removal)))
}

/// Whether it starts with a package's name, as `react-dom/client` does. The package says what it exports.
fn is_in_a_package(code: &Code, path: &str) -> bool {
    let name_end = path.match_indices('/').nth(usize::from(path.starts_with('@')));
    let Some(name) = name_end.map(|(at, _)| &path[..at]) else { return false };
    let is_own = || code.present.ending_in(file_name(name)).any(|dir| code.has(&format!("{dir}/package.json")));
    code.manifests().versions.contains_key(&package_key(name)) || extension(path).is_empty() && is_own()
}

/// The folder that a file of code becomes if it is split: `src/tool` for `src/tool.py`.
fn package_of(file: &str) -> Option<&str> {
    file.strip_suffix(extension(file))?.strip_suffix('.')
}

/// A path as it must be written in the citation's place.
fn escaped_like(citation: &Citation, text: &str, path: String) -> String {
    match citation.cited {
        Cited::Link(_) if text[..citation.span.start].ends_with('@') => encode_import(&path),
        Cited::Link(_) => encode_path(&path),
        _ => path,
    }
}

/// Whether a folder's files come and go: it last held no code, or only files that git ignores, or `.gitignore` names
/// something in it.
fn holds_output(code: &Code, gone: &Gone) -> bool {
    const MAX_ASKED: usize = 20;
    let last = code.past.files_in(&gone.path).filter(|(_, removal)| removal.commit == gone.removal.commit);
    let last = last.map(|(file, _)| file).filter(|file| !file_name(file).starts_with('.') && is_own_code(file));
    let is_inside = |rule: &str| Path::new(rule.trim_start_matches(['!', '/'])).starts_with(&gone.path);
    last.take(MAX_ASKED).all(|file| code.ignores(file))
        || code.copy.read(".gitignore").is_some_and(|rules| String::from_utf8_lossy(&rules).lines().any(is_inside))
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
fn by_ending<'a>(code: &Code<'a>, cited: &str, may_be_import: bool) -> Option<(Gone<'a>, Option<String>)> {
    let is_import = may_be_import && cited.contains('/') && extension(cited).is_empty();
    let candidates = code.gone.ending_in(cited).chain(code.gone.imported_as(cited).filter(|_| is_import));
    // A library is still there to import when its copy is deleted, and a test's data may look like any path.
    let is_test_data =
        |path: &str| ["fixtures/", "testdata/"].iter().any(|dir| path.contains(dir) && !cited.contains(dir));
    let candidates = candidates.filter(|path| !(extension(cited).is_empty() && is_test_data(path)));
    let all: Vec<_> = candidates.filter(|path| !is_vendored(path)).filter_map(|path| gone(code, path)).collect();
    let is_one_thing = all.windows(2).all(|pair| pair[0].moved_to == pair[1].moved_to);
    let mut gone = all.into_iter().max_by_key(|gone| gone.removal.at)?;
    gone.is_guess |= !is_one_thing;
    let start = gone.path.strip_suffix(cited);
    let replacement = gone.moved_to.as_deref().zip(start).map(|(new, start)| match new.strip_prefix(start) {
        _ if !cited.contains('/') => file_name(new).to_owned(),
        Some(rest) => rest.to_owned(),
        None => new.to_owned(),
    });
    Some((gone, replacement))
}

fn stem(path: &str) -> &str {
    file_name(package_of(path).unwrap_or(path))
}

fn gone<'a>(code: &Code<'a>, path: &str) -> Option<Gone<'a>> {
    if code.has(path) {
        return None;
    }
    let Some(first) = code.past.files.get(path) else { return gone_folder(code, path) };
    let (last, moved_to) = follow(code, first);
    let is_split_into = |package: &&str| {
        let has_its_text = moved_to.as_ref().is_some_and(|new| Path::new(new).starts_with(package));
        has_its_text && code.copy.files_in(package).len() > 1
    };
    if let Some(package) = package_of(path).filter(is_split_into) {
        return Some(Gone { path: path.into(), removal: first, moved_to: Some(package.into()), is_guess: false });
    }
    // Files are paired by their lines, so with another name in another folder it may just have taken some of them.
    let is_unlike = |new: &str| stem(new) != stem(path) && folder(new) != folder(path);
    // Files such as `__init__.py` are alike wherever they are, and only their folders tell them apart.
    let is_one_of_many = |new: &str| {
        file_name(folder(new)) != file_name(folder(path)) && code.present.ending_in(file_name(new)).nth(2).is_some()
    };
    let is_guess = moved_to.as_deref().is_some_and(|new| is_unlike(new) || is_one_of_many(new) || is_in_archive(new));
    Some(Gone { path: path.into(), removal: if moved_to.is_some() { first } else { last }, moved_to, is_guess })
}

/// The last removal of a file under any of its names, and its name today.
fn follow<'a>(code: &Code<'a>, first: &'a Removal) -> (&'a Removal, Option<String>) {
    let last = last_removal(first, |path| code.past.files.get(path));
    (last, last.became.clone().filter(|new| code.has(new)))
}

/// A folder has moved if most of its last files that still exist are in one other folder. Hidden files have no say,
/// since one `.gitkeep` is like any other.
fn gone_folder<'a>(code: &Code<'a>, path: &str) -> Option<Gone<'a>> {
    let (_, removal) = code.past.files_in(path).max_by_key(|(_, removal)| removal.at)?;
    let (mut votes, mut files, mut survivors) = (BTreeMap::<_, usize>::new(), 0, 0);
    let last = code.past.files_in(path).filter(|(_, other)| other.commit == removal.commit);
    for (file, first) in last.filter(|(file, _)| !file_name(file).starts_with('.')) {
        files += 1;
        let Some(new) = follow(code, first).1 else { continue };
        survivors += 1;
        if let Some(new_folder) = new.strip_suffix(&file[path.len()..]) {
            *votes.entry(new_folder.to_owned()).or_default() += 1;
        }
    }
    let moved_to = votes.into_iter().find(|(_, votes)| 2 * votes > survivors && 4 * votes >= files);
    // Documents that are filed away leave their folder for the next ones.
    let holds_documents = code.past.files_in(path).all(|(file, _)| is_markdown(file));
    let is_guess = moved_to.as_ref().is_some_and(|(new, votes)| {
        // Under another name, a folder that is mostly other files has only taken these in.
        let is_merged = file_name(new) != file_name(path) && code.copy.files_in(new).len() > 3 * votes;
        let is_filed_away = is_in_archive(new) || holds_documents && folder(new) != folder(path);
        *votes < survivors || 2 * votes <= files || is_merged || is_filed_away
    });
    Some(Gone { path: path.into(), removal, moved_to: moved_to.map(|(folder, _)| folder), is_guess })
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
    if gone.is_guess {
        return Cause::guessed_together(gone.removal);
    }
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
