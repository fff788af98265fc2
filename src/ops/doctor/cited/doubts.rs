//! What keeps any kind of stale citation from being reported, or makes it minor.

use std::{
    cell::LazyCell,
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use super::{CitingNote, Code, Stale};
use crate::{
    agents::AGENTS,
    ops::doctor::minor::Minor,
    store::Root,
    sys::encoding,
    text::{
        citations::{Citation, Cited, Setting, Stance},
        code::ending,
        dates::date_in,
        note::{NoteId, file_name, folder, is_in_archive, stem},
        phrases::{has_any, words},
    },
};

/// What is in one of these was brought from elsewhere, or is meant to be taken there.
const BORROWED_FOLDERS: [&str; 7] = ["skills", "examples", "example", "templates", "template", "samples", "fixtures"];

/// The citations that `judge` finds stale, less those that the note does not take to be there.
pub fn sift(code: &Code, citing: &CitingNote, judge: impl Fn(&Citation) -> Option<Stale>) -> Vec<Stale> {
    let is_record = LazyCell::new(|| is_record(citing.id));
    let tells_of_other_code = LazyCell::new(|| tells_of_other_code(code, citing));
    let names_another_project = LazyCell::new(|| names_another_project(citing));
    let sifted = |citation: &Citation| {
        let stale = judge(citation).filter(|stale| !names_the_successor(citing.text(), citation, stale))?;
        let was_beside_it =
            || stale.file.as_ref().is_some_and(|file| Path::new(file).starts_with(folder(&citing.id.path)));
        let minor = match citation.stance(citing.text(), citing.document()) {
            Stance::Absent => return None,
            Stance::Supposed | Stance::Recounted if !stale.is_proven => return None,
            Stance::Recounted => Some(Minor::Recounted),
            _ if *is_record => Some(Minor::Record),
            _ if is_borrowed(citing.root, citing.id) && !was_beside_it() => Some(Minor::Borrowed),
            _ if stale.minor.is_some() => stale.minor,
            _ if is_commonplace(citation, &stale) && *tells_of_other_code => Some(Minor::OtherCode),
            _ if stale.removal.is_none() && *names_another_project => Some(Minor::OtherProject),
            _ => cited_after_removal(code, citing, citation, &stale).then_some(Minor::WrittenAfterRemoval),
        };
        Some(Stale { minor, ..stale })
    };
    citing.citations.iter().filter_map(sifted).collect()
}

/// Whether the citation's sentence has the new name too, as "`old` is now `new`" does.
fn names_the_successor(text: &str, citation: &Citation, stale: &Stale) -> bool {
    let Some(new) = stale.replacement.as_deref() else { return false };
    let new_name = file_name(new.trim_end_matches('/'));
    let wanted = if stale.subject.contains(new_name) { new } else { new_name };
    let sentence = citation.sentence(text);
    wanted.contains(char::is_alphabetic)
        && [sentence.start..citation.span.start, citation.span.end..sentence.end]
            .into_iter()
            .any(|part| text.get(part).is_some_and(|part| part.contains(wanted)))
}

/// A note with a date in its name, or named like `phase-2-complete` or `review-log`, or in an archive, tells of its own time.
fn is_record(id: &NoteId) -> bool {
    date_in(&file_name(&id.path).replace('_', "-")).is_some()
        || is_in_archive(&id.path)
        || words(stem(&id.path)).last().is_some_and(|last| has_any(last, "complete completed log history archive"))
}

/// Whether a note is instructions that came with a skill or are a sample, which speak of any project.
pub fn is_borrowed(root: &Root, id: &NoteId) -> bool {
    root.kind.holds_instructions() && folder(&id.path).split('/').any(|name| BORROWED_FOLDERS.contains(&name))
}

/// An agent's notes range over a person's projects, so what this one never had may be another's.
fn names_another_project(citing: &CitingNote) -> bool {
    let words: foldhash::HashSet<_> =
        citing.text().split(|c: char| !c.is_alphanumeric() && !"-_".contains(c)).collect();
    !citing.root.kind.holds_instructions() && citing.other_projects.iter().any(|name| words.contains(name))
}

/// Whether the repository never had most of the files that the note names, as when it is a framework's own guide.
fn tells_of_other_code(code: &Code, citing: &CitingNote) -> bool {
    const MIN_FILES: usize = 5;
    let paths = citing.citations.iter().filter(|citation| citation.cited == Cited::Path);
    let paths = paths.map(|citation| citing.written(citation).trim_start_matches(['@', '/']));
    // `user.name` is no file, which shows in that nothing here ever had such an ending.
    let files: BTreeSet<_> = paths.filter(|path| code.has_had_ending(ending(path))).collect();
    let is_known = |path: &&&str| {
        let path = path.trim_start_matches("../").trim_start_matches("./");
        code.present.ending_in(path).chain(code.gone.ending_in(path)).next().is_some()
    };
    files.len() >= MIN_FILES && 3 * files.iter().filter(is_known).count() < files.len()
}

/// Whether any other code could have it too: a name, a path in an example, or a command that was never here.
fn is_commonplace(citation: &Citation, stale: &Stale) -> bool {
    match citation.cited {
        Cited::Symbol => true,
        Cited::Path => citation.setting == Setting::Fence,
        Cited::Command(_) => stale.removal.is_none(),
        _ => false,
    }
}

/// Whether the repository shows that the citation came after the removal. It cannot for a note that is not committed
/// there, and what the last commit added is still worth a look.
fn cited_after_removal(code: &Code, citing: &CitingNote, citation: &Citation, stale: &Stale) -> bool {
    let Some(removal) = stale.removal.as_ref().and_then(|removal| removal.commit.as_deref()) else { return false };
    if !matches!(citation.cited, Cited::Path | Cited::Symbol) {
        return false;
    }
    let written = citing.written(citation);
    let cited_before =
        |commit, path: &Path| Some(encoding::decode(&code.copy.file_before(commit, path)?).contains(written));
    let mut own = citing.bases.iter().map(|base| Path::new(base).join(file_name(&citing.id.path)));
    let Some(own) = own.find(|path| cited_before(None, path) == Some(true)) else { return false };
    let then: Vec<_> = sources_of(code, own).iter().filter_map(|path| cited_before(Some(removal), path)).collect();
    if then.is_empty() { is_vague(citation, written) } else { !then.contains(&true) }
}

/// A file, and those that its text may have come from: its earlier names, and the instruction files above it.
fn sources_of(code: &Code, file: PathBuf) -> Vec<PathBuf> {
    let earlier = code
        .past
        .files
        .iter()
        .filter(|(_, removal)| removal.became.as_deref().is_some_and(|new| file == Path::new(new)));
    let mut sources: Vec<_> = earlier.map(|(path, _)| PathBuf::from(path)).collect();
    for folder in file.ancestors().skip(1) {
        sources.extend(AGENTS.iter().flat_map(|agent| agent.in_projects.files).map(|name| folder.join(name)));
    }
    sources.push(file);
    sources.sort();
    sources.dedup();
    sources
}

/// An example in a fence, a variable that any tool may read, or a folder's bare name.
fn is_vague(citation: &Citation, written: &str) -> bool {
    let is_symbol = citation.cited == Cited::Symbol;
    is_symbol && (citation.setting == Setting::Fence || !written.contains(char::is_lowercase))
        || written.strip_suffix('/').is_some_and(|name| !name.contains('/'))
}
