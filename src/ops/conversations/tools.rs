//! After a tool ran: records what was opened, and checks an edit of memory with the gate.

use std::path::Path;

use super::frame::Frame;
use crate::{
    agents::hook::{ToolCall, ToolKind},
    checks::{gate::losses::LossKind, secrets::Masker},
    ops::{
        inbox::{Assessment, Change, FileLoss, Timing, text_of},
        review::{authors::with_unix_endings, changes},
    },
    store::{
        AgentScope, Store, Transaction,
        activity::{
            conversation::{Conversation, ConversationEvent, HookedEdit},
            usage::{self, Use},
        },
        corpus,
        history::OperationKind,
    },
    sys::{error::Result, hash::Hash, log::OrLog, paths::real},
    text::note::{NoteId, Source, is_markdown_or_rule},
};

const MAX_CHANGES: usize = 50;
const MAX_LOSSES: usize = 8;

/// Whether a call may have touched a note. Most calls have not, and need no store.
pub fn may_concern_notes(call: &ToolCall) -> bool {
    let names_memory = || [".md", "memory", "brain/", "trunk"].iter().any(|word| call.command.contains(word));
    call.paths.iter().any(|path| is_markdown_or_rule(path)) || call.kind == ToolKind::Shell && names_memory()
}

/// Records the notes that the call opened or changed, and says what its changes lost.
pub fn follow(store: &Store, agent: &str, conversation: &str, transcript: &Path, call: &ToolCall) -> Result<Frame> {
    let notes: Vec<_> = call.paths.iter().filter_map(|path| note_at(store, path)).collect();
    let opened: Vec<_> = match call.kind {
        ToolKind::Read => notes.clone(),
        ToolKind::Shell => printed_files(call.command).iter().filter_map(|path| note_at(store, path)).collect(),
        ToolKind::Edit | ToolKind::Other => Vec::new(),
    };
    if !opened.is_empty() {
        usage::record(&store.paths, &opened, Use::OPENED)?;
        Conversation::record(&store.paths, conversation, ConversationEvent::Shown(opened))?;
    }
    if call.kind == ToolKind::Shell || call.kind == ToolKind::Edit && !notes.is_empty() {
        let changed = changes_made(store, &notes, call.original)?;
        for change in changed.iter().filter(|_| !conversation.is_empty()) {
            let is_guess = match call.kind {
                ToolKind::Edit => call.original.is_none() && !is_explained(call, change),
                _ => match writing_command(store, call, change) {
                    Some(command) => writes_whole_file(command),
                    None => continue,
                },
            };
            let hash = |source: &Option<Source>| source.as_ref().map(|source| Hash::of(source.bytes()));
            let edit = HookedEdit {
                agent: agent.into(),
                conversation: conversation.into(),
                transcript: transcript.into(),
                folder: store.paths.cwd.clone(),
                at: store.clock.exactly_now(),
                note: change.note.clone(),
                before: hash(&change.base),
                after: hash(&change.content),
                is_guess: is_guess && change.base.is_some() && change.content.is_some(),
            };
            edit.record(&store.paths).or_log("record who made an edit");
        }
        return report_losses(store, &changed);
    }
    tracing::debug!(kind = ?call.kind, "the tool changed no note");
    Ok(Frame::default())
}

/// Whether the call's replacements lead from the version that was last seen to the present one.
fn is_explained(call: &ToolCall, change: &Change) -> bool {
    let [before, after] = [&change.base, &change.content].map(|source| with_unix_endings(text_of(source)));
    let replaced = call.replacements.iter().fold(before, |text, replacement| replacement.apply(&text).unwrap_or(text));
    replaced.trim_end() == after.trim_end()
}

fn writes_whole_file(command: &str) -> bool {
    let copies = matches!(command.split_whitespace().next(), Some("cp" | "mv" | "tee"));
    copies || command.replace(">>", "").replace("2>", "").contains('>')
}

/// The part of a shell's command line that is seen to write a note, which may have changed for some other reason.
fn writing_command<'a>(store: &Store, call: &ToolCall<'a>, change: &Change) -> Option<&'a str> {
    let is_its = |word: &str| note_at(store, word).as_ref() == Some(&change.note);
    let writes_it = |command: &&str| {
        let words = shlex::split(&command.replace('>', " > ")).unwrap_or_default();
        let names_it = words.iter().any(|word| is_its(word));
        let changes_arguments = match words.first().map(String::as_str) {
            Some("rm" | "mv" | "tee") => names_it,
            Some("cp") => words.last().is_some_and(|word| is_its(word)),
            Some("sed" | "perl") => {
                names_it && words.iter().any(|word| word.starts_with("-i") || word.starts_with("-pi"))
            }
            _ => false,
        };
        changes_arguments || words.windows(2).any(|pair| pair[0] == ">" && is_its(&pair[1]))
    };
    call.command.split(['\n', ';', '|', '&']).find(writes_it)
}

fn note_at(store: &Store, path: &str) -> Option<NoteId> {
    let note = store.note_at(&real(&store.paths.expand(Path::new(path), &store.paths.cwd)))?;
    store.root(&note.root).is_ok_and(|root| corpus::exclusion(root, &note.path).is_none()).then_some(note)
}

/// The arguments of a command that prints files.
fn printed_files(command: &str) -> Vec<String> {
    let mut words = shlex::split(command).unwrap_or_default().into_iter();
    match words.next().as_deref() {
        Some("cat" | "head" | "tail") => words.collect(),
        _ => Vec::new(),
    }
}

/// What changed in the edited notes or, after a shell command, in any note that the agent can see.
fn changes_made(store: &Store, edited: &[NoteId], original: Option<&str>) -> Result<Vec<Change>> {
    let snapshot = store.snapshot()?;
    if let ([note], Some(original)) = (edited, original) {
        if snapshot.baselined.contains(&note.root) && snapshot.changes.iter().all(|step| step.note != *note) {
            // This root was first seen after the edit, which must not become its baseline.
            let title = "Record a note's version from before an edit";
            let mut transaction = Transaction::new(OperationKind::Upkeep, title, Vec::new());
            transaction.reviewed = vec![(note.clone(), Some(store.version_of(original.as_bytes(), 0o600)?))];
            store.commit(transaction)?;
        }
        return Ok(vec![Change::new(note.clone(), Some(original.into()), store.read(note)?)]);
    }
    let scope = AgentScope::of(store);
    let own = snapshot.observed.iter().filter(|step| match edited {
        [] => scope.sees_note(store, &step.note),
        notes => notes.contains(&step.note),
    });
    own.take(MAX_CHANGES).map(|step| changes::load(store, step)).collect()
}

/// The agent is told only what is surely lost. A rule to compare is for the person to judge.
fn report_losses(store: &Store, changed: &[Change]) -> Result<Frame> {
    let mut frame = Frame::default();
    let changed = masked(changed, &mut frame.masker);
    let assessment = Assessment::of_changes(&changed)?;
    let others = changes::moves::other_files(
        store,
        assessment.findings.iter().map(|found| (&found.note, None)),
        &Vec::from_iter(&changed),
    );
    let mut losses = assessment.with_losses(store, &changed, Timing::Made { others: &others }).losses;
    losses.retain(|FileLoss { loss, .. }| {
        loss.is_lost_rule()
            || loss.kind == LossKind::Removed
            || loss.kind == LossKind::Changed && !loss.findings.is_empty()
    });
    tracing::debug!(changes = changed.len(), losses = losses.len(), "checked the changes to memory");
    if losses.is_empty() {
        return Ok(frame);
    }
    frame.say(
        "That change to memory lost the following. \
         The user will see it in their review; if it was not meant, it can still be put back.",
    );
    let has_lost = |change: &&Change| losses.iter().any(|found| found.note == change.note);
    for deleted in changed.iter().filter(|change| change.content.is_none()).filter(has_lost).take(MAX_LOSSES) {
        let path = frame.masker.describe_name(&deleted.note.path);
        frame.item(&format!("{path}: note deleted"));
    }
    for FileLoss { note, loss, .. } in losses.iter().take(MAX_LOSSES) {
        let path = frame.masker.describe_name(&note.path);
        // What a rule became in another file may be private, or hold a secret that was not masked.
        let summary = if loss.to.is_some() { loss.opening() } else { loss.summary.clone() };
        frame.item(&format!("{path}:{}: {}: {summary}", loss.line, loss.label()));
    }
    Ok(frame)
}

/// The changes with their secrets masked. A finding quotes a few words, which may be half of a secret and no hint.
fn masked(changes: &[Change], masker: &mut Masker) -> Vec<Change> {
    for source in changes.iter().flat_map(|change| [&change.base, &change.content]).flatten() {
        masker.learn(source.text());
    }
    let mut mask = |source: &Option<Source>| {
        let source = source.as_ref()?;
        let text = masker.mask_keeping_lines(source.text());
        // Its own bytes keep its encoding, which the gate checks too.
        let is_unchanged = text == source.text();
        Some(if is_unchanged { source.bytes().to_vec() } else { source.rewrite(&text).unwrap_or(text.into()) })
    };
    changes.iter().map(|change| Change::new(change.note.clone(), mask(&change.base), mask(&change.content))).collect()
}
