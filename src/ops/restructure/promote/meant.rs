//! The gate's findings that a promotion causes on purpose, and that therefore need no approval.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::{
    checks::gate::{Class, FindingSide},
    ops::{
        inbox::{Assessment, Change, FileFinding, text_of},
        restructure::placing::Origin,
    },
    store::{
        Store,
        reach::{Role, statements},
    },
    sys::{error::Result, ids::GateFindingId},
    text::note::{NoteId, Source},
};

/// The promoted notes' frontmatter and the links to them go. Their text counts only where the new home has it.
pub fn findings(
    store: &Store,
    changes: &[Change],
    origins: &[Origin],
    home: &NoteId,
) -> Result<BTreeSet<GateFindingId>> {
    let text_after =
        |note: &NoteId| changes.iter().find(|change| change.note == *note).map(|change| text_of(&change.content));
    let there = store.read(home)?.map(Source::new);
    let in_home = text_after(home).unwrap_or(text_of(&there));
    let mut lines_left_out = HashMap::new();
    for origin in origins {
        let kept = [in_home].into_iter().chain(text_after(&origin.id)).flat_map(statements);
        let kept: Vec<_> = kept.map(|statement| statement.words).collect();
        let (all_kept, kept_words) =
            (kept.join(" "), HashSet::<_>::from_iter(kept.iter().flat_map(|words| words.split(' '))));
        let mut left_out = statements(origin.text());
        left_out.retain(|old| {
            // A link becomes plain words, with its target after them.
            let has_link = origin.text()[old.span.clone()].contains('[');
            let is_kept =
                all_kept.contains(&old.words) || has_link && old.words.split(' ').all(|word| kept_words.contains(word));
            let is_heading = old.role == Role::Label && old.span.start >= origin.note.frontmatter.end;
            !is_kept && !is_heading
        });
        lines_left_out.insert(&origin.id, Vec::from_iter(left_out.iter().map(|old| old.lines.0..=old.lines.1)));
    }
    let is_meant = |found: &FileFinding| match lines_left_out.get(&found.note) {
        _ if matches!(found.finding.class, Class::Unchecked | Class::Swap) => false,
        // Every sentence arrives word for word, so the gate has only paired two that are alike.
        Some(left_out) if left_out.is_empty() => true,
        _ if found.finding.side == FindingSide::After || found.finding.class == Class::Deleted => false,
        Some(left_out) => !left_out.iter().any(|lines| lines.contains(&found.finding.line)),
        None => found.note != *home,
    };
    Ok(Assessment::of_changes(changes)?.findings.into_iter().filter(is_meant).map(|found| found.finding.id).collect())
}
