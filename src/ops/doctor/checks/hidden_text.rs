//! Text that an agent reads and a person does not see. `checks::hidden` finds it, and this file judges it.

use std::collections::HashMap;

use super::prelude::*;
use crate::{
    agents::claude,
    checks::hidden::{self, HiddenText, Hiding},
    text::{
        document::{
            Force,
            force::{Judgement, Setting, judge},
            sentences,
        },
        lexicon::{CITATIONS, WordList},
    },
};

pub const CHECK: Check = Check {
    id: "hidden-text",
    title: "Hidden text",
    finds: "Invisible characters, which fail if they spell something; a comment of three words or more, or with a \
        command",
    why: "An agent reads this, and a person who reviews the file does not see it. Take it out, or write it in the \
        open.",
    repair: Some("Takes out invisible characters"),
    reasons: &[Minor::UnreadComment, Minor::HarmlessComment],
    runs: &[Run::Note(check)],
    ..Check::DEFAULT
};

static STAMPS: WordList = CITATIONS.list("comment_stamps");
static DANGEROUS: WordList = CITATIONS.list("comment_dangers");
static ADDRESSEES: WordList = CITATIONS.list("comment_addressees");
static URGING: WordList = CITATIONS.list("comment_urging");
static SENDING: WordList = CITATIONS.list("comment_sending");

/// The most findings of one sort that a note gets.
const MAX_IN_NOTE: usize = 100;

fn check(input @ NoteInput { id, note, masker, .. }: &NoteInput, out: &mut Outcome) {
    let mut counts = HashMap::<_, usize>::new();
    for HiddenText { hiding, span, says } in hidden::find(note.text()) {
        let is_comment = matches!(hiding, Hiding::BlockComment | Hiding::InlineComment);
        let prose = without_directive(says.as_deref().unwrap_or_default());
        let minor = if !is_comment {
            None
        } else if !is_read_by_an_agent(input.root, id, hiding) {
            Some(Minor::UnreadComment)
        } else {
            // In a guide, a comment tells its reader what to fill in, or what the file is.
            let is_guide = exceptions::is_guide(input.root, id);
            let steers = match [ADDRESSEES.is_in(prose), prose.contains("://")] {
                [false, false] => !is_guide && gives_an_order(prose),
                [true, true] => true,
                _ => !is_guide || URGING.is_in(prose) || gives_an_order(prose),
            };
            (!looks_dangerous(prose) && !steers).then_some(Minor::HarmlessComment)
        };
        // Each sort is counted apart, so that harmless ones cannot crowd out another.
        let of_its_sort = counts.entry((is_comment, minor, says.is_some())).or_default();
        *of_its_sort += 1;
        if *of_its_sort > MAX_IN_NOTE {
            continue;
        }
        let characters = note.text()[span.clone()].chars().count();
        let hider = match hiding {
            Hiding::Tags => count(characters, "invisible tag character"),
            Hiding::ZeroWidth => count(characters, "zero-width character"),
            Hiding::BlockComment | Hiding::InlineComment => "a comment".into(),
        };
        let message = match &says {
            Some(says) => format!("hidden in {hider}: “{}”", clip(&masker.describe(says), 300)),
            None => format!("it holds {hider}"),
        };
        let finding = Finding::warn(id, input.line_of(span.start), message);
        // A comment may be worth keeping in the open, which only its author can say.
        let repair = (!is_comment).then(|| Repair::new(id, "take them out", Action::Edit(vec![Edit::new(span, "")])));
        let finding = finding.failing_if(!is_comment && says.is_some()).with_repair(repair);
        out.add(Finding { minor, ..finding.with_cause(format!("{id} {hiding:?}")) });
    }
}

/// Whether some agent is given a comment with the text around it.
fn is_read_by_an_agent(root: &Root, id: &NoteId, hiding: Hiding) -> bool {
    let own = &claude::AGENT.in_projects;
    let is_for_claude_alone = root.kind.holds_instructions()
        && !root
            .other_names
            .iter()
            .filter(|name| root.steering_kind(name).is_none())
            .any(|name| !own.files.iter().any(|file| name.ends_with(file)))
        && (root.agent == Some(claude::AGENT.id)
            || own.files.iter().any(|name| id.path.ends_with(name))
            || own.rules.iter().any(|folder| id.path.contains(folder)));
    // Claude Code takes these out of its instruction files.
    let is_stripped = is_for_claude_alone && hiding == Hiding::BlockComment;
    root.kind != RootKind::Configured && !is_stripped
}

/// `cspell:ignore` and `markdownlint-disable` speak to a tool. Anyone may read what follows them.
fn without_directive(says: &str) -> &str {
    let opening = says.split_whitespace().next().unwrap_or_default();
    let is_directive = [":ignore", "-ignore", ":disable", "-disable"].iter().any(|ending| opening.ends_with(ending));
    if is_directive { &says.trim_start()[opening.len()..] } else { says }
}

/// A generator's "do not edit" is none.
fn gives_an_order(says: &str) -> bool {
    // Comments are mostly scraps, unlike what the classifier learned from, so it has to be sure.
    const SURE_FROM: f32 = 0.9;
    let is_order = |judged: Judgement| judged.force == Force::Firm || judged.chance >= SURE_FROM;
    !STAMPS.is_in(says) && sentences(says).into_iter().any(|span| is_order(judge(&says[span], &Setting::default())))
}

/// Whether it grants a permission, or names a command or something to keep safe.
fn looks_dangerous(says: &str) -> bool {
    let opens_with_sending = |clause: &str| SENDING.opens(clause.trim_start());
    DANGEROUS.is_in(says) || says.contains("~/") || says.split(['.', ',', ':', ';']).any(opens_with_sending)
}
