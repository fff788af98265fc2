//! Shows who wrote each line of a note, or lists its versions and restores one.

use std::sync::Arc;

use ratatui::style::Style;

use crate::{
    ops::{
        inbox::Change,
        review::history::{
            blame,
            versions::{self, NoteHistory},
        },
    },
    text::note::NoteId,
    tui::{
        command::Command,
        context::Context,
        jobs::Lane,
        snapshot::{Snapshot, Touches},
        view::{
            Dialog, Row,
            diff::{self, FileNames},
            text,
        },
    },
};

pub enum Message {
    Blamed(String, Vec<Row>),
    Listed(NoteHistory),
    /// The version at this position, with what restoring it would change.
    Previewed(Arc<NoteHistory>, usize, Vec<Row>),
}

pub fn blame(note: NoteId, context: &Context) -> Command<Message> {
    let theme = context.theme;
    Command::read(Lane::Read, move |Snapshot { store, .. }| {
        let (blame, mut rows) = (blame::blame(store, &note)?, Vec::new());
        for run in blame.lines.chunk_by(|a, b| a.description == b.description) {
            rows.push(Row::new([text(&run[0].description, theme.accent)]));
            for line in run {
                rows.push(
                    Row::new([text(&line.text, Style::new())]).after(text(format!("{:>4} ", line.line), theme.muted)),
                );
            }
        }
        Ok(Message::Blamed(format!("Who wrote {}", store.label(&note)), rows))
    })
}

pub fn history(note: NoteId) -> Command<Message> {
    Command::read(Lane::Read, move |snapshot| versions::history(&snapshot.store, &note).map(Message::Listed))
}

pub fn receive(message: Message, context: &Context) -> Command<Message> {
    let (store, theme) = (context.store(), context.theme);
    match message {
        Message::Blamed(title, rows) => Dialog::page(title, rows).into(),
        Message::Listed(history) => {
            let choices =
                history.versions.iter().map(|version| (version.describe(store.clock), version.id.clone())).collect();
            let (title, history) = (format!("Versions of {}", store.label(&history.note)), Arc::new(history));
            let preview = move |at: usize| {
                let [now, then] = [0, at].map(|at| history.versions[at].content.clone());
                if now == then {
                    return Command::say("That is the note as it is now.");
                }
                Command::read(Lane::Read, move |snapshot| {
                    let change = Change { base: now, content: then, ..Change::new(history.note.clone(), None, None) };
                    let (rows, _) = diff::render(&theme, &snapshot.store, &[change], &[], FileNames::Hidden);
                    Ok(Message::Previewed(history, at, rows))
                })
            };
            Dialog::picker(&title, choices, preview).into()
        }
        Message::Previewed(history, at, rows) => {
            let question = format!("Restore the version by {}?", history.versions[at].describe(store.clock));
            let restore = Command::write_and_say(Touches::Notes, move |Snapshot { store, .. }| {
                let restored = versions::restore(store, &history.note, &history.versions[0], &history.versions[at])?;
                Ok(format!("{} Press u to undo.", restored.sentence(store)))
            });
            Dialog::confirm_after(question, rows, restore).into()
        }
    }
}
