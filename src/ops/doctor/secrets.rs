//! Checks a note's text and its name for secrets.

use std::collections::HashSet;

use super::{
    Finding, Topic,
    collector::Collector,
    repair::{Action, Repair},
};
use crate::{
    checks::secrets::{Masker, is_sample},
    sys::hash::Hash,
    text::note::{Note, NoteId, facts::Outline, markdown::Lines},
};

/// Returns what was found, for the checks whose repairs copy text out of the note.
pub fn check(id: &NoteId, note: &Note, collector: &mut Collector) -> Masker {
    let mut masker = Masker::default();
    let lines = std::cell::LazyCell::new(|| Lines::new(note.text()));
    let outline = std::cell::LazyCell::new(|| Outline::of(note.text()));
    let mut told = HashSet::new();
    for secret in masker.learn(note.text()) {
        // Only a token's own shape is proof. A password after "password:" may be a tutorial's.
        let message =
            if secret.is_certain { secret.kind.into() } else { format!("what looks like a secret: {}", secret.kind) };
        let line = lines.number(secret.span.start);
        let is_minor = is_sample(&secret, note.text(), &outline);
        if told.insert((line, message.clone(), is_minor)) {
            let value = Hash::of_parts(&[&id.to_string(), &note.text()[secret.span.clone()]]).short(32);
            let finding = Finding::warn(Topic::Secrets, id, line, message).with_cause(value, String::new());
            collector.add(finding.failing_if(secret.is_certain && !is_minor).minor_if(is_minor));
        }
    }
    if !masker.find_in_name(&id.path).is_empty() {
        let repair = Repair::new(id, "rename it, and mend its links", Action::Rename);
        collector.add(
            Finding::fail(Topic::Secrets, id, 1, "its name holds a secret, which blocks a push").with_repair(repair),
        );
    }
    masker
}
