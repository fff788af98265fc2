//! Asks git whether a citation was written before or after the cited thing was removed. One that was written after is
//! mostly a warning, an example, or about something else of that name.

use std::path::{Path, PathBuf};

use aho_corasick::AhoCorasick;
use foldhash::{HashMap, HashSet};

use super::{CitingNote, Code, Stale};
use crate::{
    agents::AGENTS,
    sys::encoding,
    text::{
        citations::{Citation, Cited, Markup},
        note::file_name,
    },
};

/// Finds which of some citations were made after the removal. The repository cannot show that for a note that is not
/// committed there, and what the last commit added is still worth a look.
pub fn cited_after_removal(code: &Code, citing: &CitingNote, stale: &[(&Citation, Stale)]) -> Vec<bool> {
    if stale.is_empty() {
        return Vec::new();
    }
    let written = Vec::from_iter(HashSet::from_iter(stale.iter().map(|(citation, _)| citing.written(citation))));
    let Ok(finder) = AhoCorasick::new(&written) else { return vec![false; stale.len()] };
    // Each old text is searched once for all the citations. `None` stands for a file that did not exist then.
    let mut searched = HashMap::<_, Option<HashSet<&str>>>::default();
    let mut cited_before = |commit: Option<&str>, path: &Path, wanted: &str| {
        let search = || {
            let bytes = code.copy.file_before(commit, path)?;
            Some(
                finder
                    .find_overlapping_iter(&*encoding::decode(&bytes))
                    .map(|found| written[found.pattern()])
                    .collect(),
            )
        };
        Some(
            searched
                .entry((commit.map(str::to_owned), path.to_owned()))
                .or_insert_with(search)
                .as_ref()?
                .contains(wanted),
        )
    };
    let own: Vec<_> = citing.bases.iter().map(|base| Path::new(base).join(file_name(&citing.id.path))).collect();
    let mut sources = HashMap::default();
    let mut is_cited_late = |citation: &Citation, stale: &Stale| {
        let is_judged = matches!(citation.cited, Cited::Path | Cited::Symbol);
        let (removal, written) =
            (stale.removal.as_ref().filter(|_| is_judged)?.commit.as_deref()?, citing.written(citation));
        let own = own.iter().find(|path| cited_before(None, path, written) == Some(true))?;
        let sources = sources.entry(own).or_insert_with(|| sources_of(code, own.clone()));
        let then: Vec<_> = sources.iter().filter_map(|path| cited_before(Some(removal), path, written)).collect();
        Some(if then.is_empty() { is_vague(citation, written) } else { !then.contains(&true) })
    };
    stale.iter().map(|(citation, stale)| is_cited_late(citation, stale) == Some(true)).collect()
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
    is_symbol && (citation.markup == Markup::Fence || !written.contains(char::is_lowercase))
        || written.strip_suffix('/').is_some_and(|name| !name.contains('/'))
}
