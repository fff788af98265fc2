//! Types and relations in frontmatter that no tool knows.

use std::ops::Range;

use strum::VariantNames;

use super::{frontmatter, prelude::*};
use crate::{
    sys::display::likeliest,
    text::note::{NoteType, Relation},
};

pub const CHECK: Check = Check {
    id: "vocabulary",
    title: "Types and relations",
    finds: "An unknown type or relation",
    why: "A type or relation that no tool knows is ignored by filters and by recall.",
    repair: Some("The likely word"),
    reasons: &[Minor::AgentsOwnForm],
    needs: Some(Need::MemoryLayout),
    tended_from: Some(Status::Warn),
    runs: &[Run::Note(check)],
    ..Check::DEFAULT
};

fn check(input @ NoteInput { id, note, .. }: &NoteInput, out: &mut Outcome) {
    let mut unknown = |what: &str, typed: &str, span: Range<usize>, known: &[&str]| {
        // The fields of broken frontmatter may have been misread.
        if !frontmatter::has_conventions(input) || frontmatter::syntax(id, note).is_some() {
            return;
        }
        let message = format!("`{}` is no {what}; use {}", clip(typed, 40), known.join(", "));
        let finding = Finding::warn(id, input.line_of(span.start), message);
        let repair = likeliest(&typed.replace(['-', ' '], "_"), known.iter().copied())
            .map(|word| Repair::new(id, format!("write `{word}`"), Action::Edit(vec![Edit::new(span, word)])));
        out.add(finding.with_repair(repair).minor_if(is_kept_by_agent(input.root), Minor::AgentsOwnForm));
    };
    for value in note.frontmatter.get("type").into_iter().flat_map(|field| &field.values) {
        if NoteType::parse(&value.text).is_none() {
            unknown("type", &value.text, value.span.clone(), NoteType::VARIANTS);
        }
    }
    for field in note.frontmatter.all("relations").flat_map(|field| &field.children) {
        if Relation::parse(&field.key).is_none()
            && let Some(start) = note.text()[field.span.clone()].find(&field.key).map(|at| field.span.start + at)
        {
            unknown("relation", &field.key, start..start + field.key.len(), Relation::VARIANTS);
        }
    }
}
