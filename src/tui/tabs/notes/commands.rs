//! The commands that act on the selected note, or on the marked ones.

use super::{message::Message, reader::Neighbour};
use crate::{
    ops::{
        restructure::organise::{
            describe,
            label::{self, Labels},
            merge,
            relocate::MovePlan,
        },
        share::forget::ForgetPlan,
    },
    sys::display::count,
    text::note::{NoteId, NoteType},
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

pub fn ask_where_to_move(notes: Vec<NoteId>) -> Command<Message> {
    let (title, typed) = match &notes[..] {
        [only] => ("Move to a path, or to ROOT:path".into(), only.path.clone()),
        _ => (format!("Move {} to a folder, or to ROOT:folder", count(notes.len(), "note")), String::new()),
    };
    let plan = |to: String| {
        Command::write(Touches::Status, move |Snapshot { store, catalog, .. }| {
            let to = match &notes[..] {
                // The prompt showed the whole path, so what is typed is one too.
                [only] if store.split_root(to.trim()).0.is_none() => format!("{}:{to}", only.root),
                _ => to,
            };
            Ok(Message::MovePlanned(Box::new(MovePlan::new(store, &catalog.reload(store), &notes, &to)?)))
        })
    };
    Dialog::prompt(&title, &typed, plan).into()
}

pub fn confirm_move(plan: MovePlan) -> Command<Message> {
    let question = plan.question.clone();
    let commit = Command::write(Touches::Notes, move |Snapshot { store, .. }| {
        let moved = plan.commit(store)?;
        let what = match moved.moved.len() {
            1 => format!("to {}", moved.written.note.path),
            several => count(several, "note"),
        };
        let sentence = format!("Moved {what}, and relinked {}.", count(moved.linked_from.len(), "note"));
        Ok(Message::Organised(Some(moved.written.note), sentence))
    });
    match question {
        Some(question) => Dialog::confirm(question, commit).into(),
        None => commit,
    }
}

pub fn archive(notes: Vec<NoteId>) -> Command<Message> {
    Command::write(Touches::Notes, move |Snapshot { store, catalog, .. }| {
        MovePlan::archiving(store, &catalog.reload(store), &notes)?.commit(store)?;
        Ok(Message::Organised(None, format!("Archived {}. Press u to undo.", describe(store, &notes))))
    })
}

pub fn ask_which_to_keep(mut notes: Vec<NoteId>, context: &Context) -> Command<Message> {
    let choices = notes.iter().map(|note| (context.store().label(note), String::new())).collect();
    let pick = move |at| {
        let into = notes.remove(at);
        Command::write(Touches::Notes, move |Snapshot { store, catalog, .. }| {
            merge::merge(store, &catalog.reload(store), &into, &notes)?;
            let sentence = format!("Merged {} into {}. Press u to undo.", describe(store, &notes), store.label(&into));
            Ok(Message::Organised(Some(into), sentence))
        })
    };
    Dialog::picker("Merge into which?", choices, pick).into()
}

pub fn ask_for_tags(notes: Vec<NoteId>) -> Command<Message> {
    let submit = |typed: String| {
        let mut labels = Labels::default();
        for tag in typed.split([' ', ',']).filter(|tag| !tag.is_empty()) {
            match tag.strip_prefix('-') {
                Some(tag) => labels.removed_tags.push(tag.into()),
                None => labels.added_tags.push(tag.into()),
            }
        }
        set_labels(notes, labels)
    };
    Dialog::prompt("Tags to add, or -tag to remove", "", submit).into()
}

pub fn ask_for_type(notes: Vec<NoteId>) -> Command<Message> {
    let choices = NoteType::names().map(|name| (name.to_owned(), String::new())).collect();
    let pick = |at| {
        set_labels(notes, Labels { kind: NoteType::names().nth(at).and_then(NoteType::parse), ..Labels::default() })
    };
    Dialog::picker("Type", choices, pick).into()
}

fn set_labels(notes: Vec<NoteId>, labels: Labels) -> Command<Message> {
    Command::write(Touches::Notes, move |Snapshot { store, .. }| {
        let sentence = match label::set(store, &notes, &labels)?.operation {
            Some(_) => format!("Labelled {}. Press u to undo.", describe(store, &notes)),
            None => "There is nothing to change.".into(),
        };
        Ok(Message::Organised(None, sentence))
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
