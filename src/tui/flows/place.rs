//! Extracts a section, or promotes notes: asks what and where, and goes to the proposal.

use super::wash::show_proposal;
use crate::{
    agents::{AGENTS, Agent, claude},
    ops::{
        inbox::Submitted,
        restructure::{
            extract::{self, Heading, Target},
            promote::{self, PromoteRequest, Reach},
        },
    },
    sys::display::{count, one_line},
    text::{
        document::{Document, markdown::strip_bullet},
        note::{NoteId, estimate_tokens},
    },
    tui::{
        command::Command,
        context::Context,
        jobs::Lane,
        snapshot::{Snapshot, Touches},
        view::Dialog,
    },
};

/// A heading or fact to pick, by its line.
pub struct Part {
    line: usize,
    words: String,
    remark: String,
}

pub enum Message {
    Headings(NoteId, Vec<Part>),
    Facts(NoteId, Vec<Part>),
    /// With what to read before accepting it.
    Proposed(Submitted, Vec<String>),
}

pub fn extract(note: NoteId, line: Option<usize>) -> Command<Message> {
    if let Some(line) = line {
        return ask_where_to_extract(note, line);
    }
    Command::read(Lane::Read, move |snapshot| {
        let opened = snapshot.store.open_note(&note)?;
        let document = Document::of(opened.text());
        let parts = document.headings.iter().map(|heading| {
            let under = document.facts.iter().filter(|fact| fact.headings.starts_with(&heading.path));
            let remark = count(under.map(|fact| estimate_tokens(fact.text)).sum(), "token");
            Part {
                line: heading.line,
                words: format!("{}{}", "  ".repeat(heading.path.len() - 1), heading.title),
                remark,
            }
        });
        Ok(Message::Headings(note, parts.collect()))
    })
}

pub fn promote(notes: Vec<NoteId>) -> Command<Message> {
    let [note] = &notes[..] else { return ask_where_to_promote(notes, None) };
    let note = note.clone();
    Command::read(Lane::Read, move |snapshot| {
        let opened = snapshot.store.open_note(&note)?;
        let facts = Document::of(opened.text()).facts.into_iter();
        let parts = facts.map(|fact| Part {
            line: fact.line,
            words: one_line(strip_bullet(fact.text)),
            remark: format!("line {}", fact.line),
        });
        Ok(Message::Facts(note, parts.collect()))
    })
}

pub fn receive(message: Message, context: &Context) -> Command<Message> {
    let choices = |parts: &[Part]| Vec::from_iter(parts.iter().map(|part| (part.words.clone(), part.remark.clone())));
    match message {
        Message::Headings(_, parts) if parts.is_empty() => Command::error("This note has no headings."),
        Message::Headings(note, parts) => Dialog::picker("Extract which section?", choices(&parts), move |at| {
            ask_where_to_extract(note, parts[at].line)
        })
        .into(),
        Message::Facts(note, parts) if parts.len() < 2 => ask_where_to_promote(vec![note], None),
        Message::Facts(note, parts) => {
            let all = [vec![("The whole note".into(), String::new())], choices(&parts)].concat();
            let pick = move |at: usize| ask_where_to_promote(vec![note], at.checked_sub(1).map(|at| parts[at].line));
            Dialog::picker("Promote what?", all, pick).into()
        }
        Message::Proposed(submitted, warnings) if warnings.is_empty() => show_proposal(&submitted, context),
        Message::Proposed(submitted, warnings) => {
            show_proposal(&submitted, context).and(Command::error(warnings.join(" ")))
        }
    }
}

fn ask_where_to_extract(note: NoteId, line: usize) -> Command<Message> {
    let propose = move |target: Target| {
        Command::write(Touches::Inbox, move |Snapshot { store, .. }| {
            Ok(Message::Proposed(
                extract::extract(store, &note, &Heading::AtLine(line), &target)?.submitted,
                Vec::new(),
            ))
        })
    };
    let choices = [
        ("A new file", "read when it is needed"),
        ("A file that you name", "new, or added to"),
        ("A rule for some files", "loads for those alone"),
    ];
    let pick = move |at| match at {
        0 => propose(Target::Usual),
        1 => Dialog::prompt("To which file?", "", |path| propose(Target::File(path))).into(),
        _ => ask_for_pattern(|pattern| propose(Target::Pattern(pattern))),
    };
    Dialog::picker("Extract to", choices.map(|(name, remark)| (name.into(), remark.into())).into(), pick).into()
}

fn ask_for_pattern(then: impl FnOnce(String) -> Command<Message> + 'static) -> Command<Message> {
    Dialog::prompt("For which files? Such as web/**", "", |pattern| then(pattern.trim().to_owned())).into()
}

fn ask_where_to_promote(notes: Vec<NoteId>, line: Option<usize>) -> Command<Message> {
    const PLACES: [(&str, Reach, bool); 3] = [
        ("Your rules for every project", Reach::User, false),
        ("The project's instructions", Reach::Project, false),
        ("A rule for some of the project's files", Reach::Project, true),
    ];
    let agents =
        || [&claude::AGENT].into_iter().chain(AGENTS.iter().copied().filter(|agent| agent.id != claude::AGENT.id));
    let all: Vec<(&'static Agent, _)> = agents().flat_map(|agent| PLACES.map(|place| (agent, place))).collect();
    let choices = all.iter().map(|(agent, (name, ..))| (format!("{}: {name}", agent.name), String::new())).collect();
    let pick = move |at: usize| {
        let (agent, (_, reach, is_scoped)) = all[at];
        let propose = move |pattern| {
            let request = PromoteRequest { notes, fact: line.map(|line| line.to_string()), reach, pattern, agent };
            Command::write(Touches::Inbox, move |Snapshot { store, catalog, .. }| {
                let promoted = promote::promote(store, &catalog.reload(store), &request)?;
                Ok(Message::Proposed(promoted.proposed.submitted, promoted.remarks))
            })
        };
        if is_scoped { ask_for_pattern(|pattern| propose(Some(pattern))) } else { propose(None) }
    };
    Dialog::picker("Promote to", choices, pick).into()
}
