//! Checks a note's text and its name for secrets.

use std::collections::HashSet;

use super::{
    Finding, Topic,
    collector::Collector,
    repair::{Action, Repair},
};
use crate::{
    checks::secrets::Masker,
    text::note::{Note, NoteId, markdown::Lines},
};

/// Returns what was found, for the checks whose repairs copy text out of the note.
pub fn check(id: &NoteId, note: &Note, collector: &mut Collector) -> Masker {
    let mut masker = Masker::default();
    let lines = std::cell::LazyCell::new(|| Lines::new(note.text()));
    let mut told = HashSet::new();
    for secret in masker.learn(note.text()) {
        // Only a token's own shape is proof. A password after "password:" may be a tutorial's.
        let message =
            if secret.is_certain { secret.kind.into() } else { format!("what looks like a secret: {}", secret.kind) };
        let line = lines.number(secret.span.start);
        if told.insert((line, message.clone())) {
            collector.add(Finding::warn(Topic::Secrets, id, line, message).failing_if(secret.is_certain));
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
