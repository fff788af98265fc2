//! Tells rot from hindsight. Text that was written after its subject had gone is mostly a warning, an example, or about
//! something else of that name.

use std::path::{Path, PathBuf};

use super::{CitingNote, Code, Stale};
use crate::{
    agents::AGENTS,
    sys::encoding,
    text::{
        citations::{Citation, Cited, Setting},
        note::file_name,
    },
};

/// Whether the repository shows that the citation came after the removal. It cannot for a note that is not committed
/// there, and what the last commit added is still worth a look.
pub fn knew(code: &Code, citing: &CitingNote, citation: &Citation, stale: &Stale) -> bool {
    let Some(removal) = stale.removal.as_ref().and_then(|removal| removal.commit.as_deref()) else { return false };
    if !matches!(citation.cited, Cited::Path | Cited::Symbol) {
        return false;
    }
    let written = &citing.note.text()[citation.span.clone()];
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
