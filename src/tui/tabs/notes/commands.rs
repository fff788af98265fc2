//! The commands that act on the selected note.

use super::{message::Message, reader::Neighbour};
use crate::{
    ops::notes::{forget::ForgetPlan, relocate},
    text::note::NoteId,
    tui::{
        command::Command,
        context::Context,
        jobs::Lane,
        snapshot::{Snapshot, Touches},
        view::Dialog,
    },
};

pub fn copy(note: NoteId) -> Command<Message> {
    Command::read(Lane::Read, move |snapshot| {
        Ok(Message::ReadToCopy(snapshot.store.open_note(&note)?.source.into_text()))
    })
}

pub fn follow(link: &Neighbour) -> Command<Message> {
    match &link.note {
        Some(note) => Command::open_note(note.clone(), link.line),
        None => Command::error(format!("There is no note called `{}` yet.", link.name)),
    }
}

pub fn choose_link(links: Vec<Neighbour>) -> Command<Message> {
    let choices = links.iter().map(|link| {
        let arrow = if link.line.is_some() { "←" } else { "→" };
        (format!("{arrow} {}", link.name), link.remark.to_owned())
    });
    Dialog::picker("Links and backlinks", choices.collect(), move |at| follow(&links[at])).into()
}

pub fn ask_where_to_move(note: NoteId) -> Command<Message> {
    Dialog::prompt("Move to", &note.path.clone(), |to| rename(note, to)).into()
}

fn rename(note: NoteId, to: String) -> Command<Message> {
    Command::write(Touches::Notes, move |Snapshot { store, catalog, .. }| {
        // The prompt showed the whole path, so what is typed is one too.
        let to = if store.split_root(to.trim()).0.is_some() { to } else { format!("{}:{to}", note.root) };
        let moved = relocate::rename(store, &catalog.reload(store), &note, &to)?;
        Ok(Message::Moved { relinked: moved.linked_from.len(), to: moved.written.note })
    })
}

pub fn archive(note: NoteId) -> Command<Message> {
    Command::write_and_say(Touches::Notes, move |Snapshot { store, catalog, .. }| {
        relocate::archive(store, catalog, &note)?;
        Ok(format!("Archived {}. Press u to undo.", store.label(&note)))
    })
}

pub fn ask_to_forget(note: NoteId, context: &Context) -> Command<Message> {
    let plan = ForgetPlan { note };
    let question = plan.question(context.store());
    let forget = Command::write_and_say(Touches::Notes, move |Snapshot { store, .. }| {
        Ok(plan.commit(store)?.sentences(store).join(" "))
    });
    Dialog::confirm(question, forget).into()
}
