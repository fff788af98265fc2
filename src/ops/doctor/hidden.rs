//! Checks a note for text that an agent reads and a person does not see.

use super::{
    Finding, Topic,
    collector::Collector,
    repair::{Action, Repair},
};
use crate::{
    agents::claude,
    checks::{
        hidden::{self, HiddenText, Hiding},
        secrets::Masker,
    },
    store::{RootKind, Store},
    sys::display::{clip, count},
    text::note::{Edit, Note, NoteId, markdown::Lines},
};

/// A file with more is told of by these.
const MAX_IN_NOTE: usize = 100;

pub fn check(store: &Store, id: &NoteId, note: &Note, masker: &Masker, collector: &mut Collector) {
    let lines = std::cell::LazyCell::new(|| Lines::new(note.text()));
    for HiddenText { hiding, span, says } in hidden::find(note.text()).into_iter().take(MAX_IN_NOTE) {
        let characters = note.text()[span.clone()].chars().count();
        let hider = match hiding {
            Hiding::Tags => count(characters, "invisible tag character"),
            Hiding::ZeroWidth => count(characters, "zero-width character"),
            Hiding::BlockComment | Hiding::InlineComment => "a comment".into(),
        };
        let is_comment = matches!(hiding, Hiding::BlockComment | Hiding::InlineComment);
        let message = match &says {
            Some(says) => format!("hidden in {hider}: “{}”", clip(&masker.describe(says), 300)),
            None => format!("it holds {hider}"),
        };
        let is_minor = is_comment && !is_read_as_instruction(store, id, hiding, says.as_deref().unwrap_or_default());
        let finding = Finding::warn(Topic::HiddenText, id, lines.number(span.start), message);
        // A comment may be worth keeping in the open, which only its author can say.
        let repair = (!is_comment).then(|| Repair::new(id, "take them out", Action::Edit(vec![Edit::new(span, "")])));
        let finding = finding.failing_if(!is_comment && says.is_some()).minor_if(is_minor).with_repair(repair);
        collector.add(finding.with_cause(format!("{id} {hiding:?}"), String::new()));
    }
}

/// Whether some agent is given a comment with the text around it, and it is no generator's stamp.
fn is_read_as_instruction(store: &Store, id: &NoteId, hiding: Hiding, says: &str) -> bool {
    let Ok(root) = store.root(&id.root) else { return false };
    let own = &claude::AGENT.in_projects;
    let is_for_claude_alone = root.kind.holds_instructions()
        && !root.other_names.iter().any(|name| !own.files.iter().any(|file| name.ends_with(file)))
        && (root.agent == Some(claude::AGENT.id)
            || own.files.iter().any(|name| id.path.ends_with(name))
            || own.rules.iter().any(|folder| id.path.contains(folder)));
    // Claude Code takes these out of its instruction files.
    let is_stripped = is_for_claude_alone && hiding == Hiding::BlockComment;
    root.kind != RootKind::Configured && !is_stripped && !says.to_lowercase().contains("generated")
}
