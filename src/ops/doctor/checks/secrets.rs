//! Secrets in a note's text or name. `checks::secrets` is the scanner.

use std::{cell::LazyCell, collections::HashSet};

use super::prelude::*;
use crate::{
    checks::secrets::{Masker, is_sample},
    sys::hash::Hash,
    text::document::Document,
};

pub const CHECK: Check = Check {
    id: "secrets",
    title: "Secrets",
    finds: "A known token, or a secret in a file's name, fails. A likely secret warns.",
    why: "A secret in a note reaches every model that recalls it. Revoke it, take it out, and run `brain forget \
        NOTE`.",
    repair: Some("Renames a file whose name holds one, unless it is a weak value from the text"),
    reasons: &[Minor::SampleSecret, Minor::ValueInGuide, Minor::Borrowed],
    counts_minor_as: Some("doubtful value"),
    runs: &[Run::Note(check)],
    ..Check::DEFAULT
};

fn check(input @ NoteInput { id, note, .. }: &NoteInput, out: &mut Outcome) {
    let document = LazyCell::new(|| Document::of(note.text()));
    let mut reported = HashSet::new();
    for secret in &input.secrets {
        // Only a token's own shape is proof. A password after "password:" may be a tutorial's.
        let message =
            if secret.is_certain { secret.kind.into() } else { format!("what looks like a secret: {}", secret.kind) };
        let line = input.line_of(secret.span.start);
        let is_minor = is_sample(secret, note.text(), &document);
        if reported.insert((line, message.clone(), is_minor)) {
            let value = Hash::of_parts(&[&id.to_string(), &note.text()[secret.span.clone()]]).short(32);
            let finding = Finding { marks_secret: true, ..Finding::warn(id, line, message).with_cause(value) };
            let finding = finding.failing_if(secret.is_certain && !is_minor).minor_if(is_minor, Minor::SampleSecret);
            out.add(finding.minor_if(!secret.is_certain && exceptions::is_guide(input.root, id), Minor::ValueInGuide));
        }
    }
    if !input.masker.find_in_name(&id.path).is_empty() {
        // Otherwise the name only shares some letters with a weak value in the text.
        let is_sure =
            reported.iter().any(|(.., is_minor)| !is_minor) || !Masker::default().find_in_name(&id.path).is_empty();
        let finding =
            Finding { marks_secret: true, ..Finding::fail(id, 1, "its name holds a secret, which blocks a push") };
        out.add(if is_sure {
            finding.with_repair(Repair::new(id, "rename it, and mend its links", Action::Rename))
        } else {
            Finding { withheld: Some("it may be plain words; rename it with `brain mv`".into()), ..finding }
        });
    }
}
