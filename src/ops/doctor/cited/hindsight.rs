//! Tells rot from hindsight. Text that was written after its subject had gone is mostly a warning, an example, or about
//! something else of that name.

use std::path::Path;

use super::{CitingNote, Code, Stale};
use crate::{
    sys::encoding,
    text::citations::{Citation, Cited, Setting},
};

/// Whether the repository shows that the citation came after the removal. It cannot for a note that is not committed
/// there, and what the last commit added is still worth a look.
pub fn knew(code: &Code, citing: &CitingNote, citation: &Citation, stale: &Stale) -> bool {
    let Some(removal) = stale.removal.as_ref().and_then(|removal| removal.commit.as_deref()) else { return false };
    if !matches!(citation.cited, Cited::Path | Cited::Symbol) {
        return false;
    }
    let written = &citing.note.text()[citation.span.clone()];
    let name = crate::text::note::file_name(&citing.id.path);
    citing.bases.iter().map(|base| Path::new(base).join(name)).any(|path| {
        let cited_before = |commit| Some(encoding::decode(&code.copy.file_before(commit, &path)?).contains(written));
        // A file that is newer than the removal may have been moved, or made from an older one.
        cited_before(None) == Some(true) && cited_before(Some(removal)).map_or(is_vague(citation, written), |was| !was)
    })
}

/// An example in a fence, a variable that any tool may read, or a folder's bare name.
fn is_vague(citation: &Citation, written: &str) -> bool {
    let is_symbol = citation.cited == Cited::Symbol;
    is_symbol && (citation.setting == Setting::Fence || !written.contains(char::is_lowercase))
        || written.strip_suffix('/').is_some_and(|name| !name.contains('/'))
}
