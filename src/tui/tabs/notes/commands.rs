//! The commands that act on the selected note, or on the marked ones.

use super::{NotesTab, Opening, reader::Neighbour, tree::Order};
use crate::{
    ops::{
        restructure::organise::{
            describe,
            label::{self, Labels},
            merge,
            relocate::MovePlan,
        },
        share::forget,
    },
    sys::display::count,
    text::note::{NoteId, NoteType},
    tui::prelude::*,
};

pub fn copy(note: NoteId) -> Command {
    Command::read(Lane::Read, move |snapshot| {
        Ok(Command::copy("the note", snapshot.store.open_note(&note)?.source.into_text()))
    })
}

pub fn follow(link: &Neighbour) -> Command {
    match &link.note {
        Some(note) => Command::open_note(note.clone(), link.line),
        None => Command::error(format!("There is no note called `{}` yet.", link.name)),
    }
}

pub fn choose_link(links: Vec<Neighbour>) -> Command {
    let choices = links.into_iter().map(|link| (format!("{} {}", link.arrow(), link.name), link.remark, link));
    Dialog::picker("Links and backlinks", choices, |link| follow(&link)).into()
}

pub fn ask_for_order() -> Command {
    let sort = |order| {
        Command::update(move |tab: &mut NotesTab, context| {
            tab.order = order;
            tab.refresh(context)
        })
    };
    Dialog::picker("Sort by", Order::ALL.map(|(order, name, about)| (name, about, order)), sort).into()
}

/// Ends a change to the chosen notes: clears the marks, goes to the note that is `shown`, and says what was done.
fn finish(shown: Option<NoteId>, sentence: String) -> Command {
    let update = Command::update(|tab: &mut NotesTab, context| {
        tab.marked.clear();
        shown.map_or(Command::None, |note| tab.reveal(&note, Opening::default(), context))
    });
    update.and(Command::say(sentence))
}

pub fn ask_where_to_move(notes: Vec<NoteId>) -> Command {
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
            Ok(confirm_move(MovePlan::new(store, &catalog.reload(store), &notes, &to)?))
        })
    };
    Dialog::prompt(&title, &typed, plan).into()
}

fn confirm_move(plan: MovePlan) -> Command {
    let question = plan.question.clone();
    let commit = Command::write(Touches::Notes, move |Snapshot { store, .. }| {
        let moved = plan.commit(store)?;
        let what = match moved.moved.len() {
            1 => format!("to {}", moved.written.note.path),
            several => count(several, "note"),
        };
        let sentence = format!("Moved {what}, and relinked {}.", count(moved.linked_from.len(), "note"));
        Ok(finish(Some(moved.written.note), sentence))
    });
    match question {
        Some(question) => Dialog::confirm(question, commit).into(),
        None => commit,
    }
}

pub fn archive(notes: Vec<NoteId>) -> Command {
    Command::write(Touches::Notes, move |Snapshot { store, catalog, .. }| {
        MovePlan::archiving(store, &catalog.reload(store), &notes)?.commit(store)?;
        Ok(finish(None, format!("Archived {}. Press u to undo.", describe(store, &notes))))
    })
}

pub fn ask_which_to_keep(mut notes: Vec<NoteId>, context: &Context) -> Command {
    let choices: Vec<_> = notes.iter().zip(0..).map(|(note, at)| (context.store().label(note), "", at)).collect();
    let pick = move |at| {
        let into = notes.remove(at);
        Command::write(Touches::Notes, move |Snapshot { store, catalog, .. }| {
            merge::merge(store, &catalog.reload(store), &into, &notes)?;
            let sentence = format!("Merged {} into {}. Press u to undo.", describe(store, &notes), store.label(&into));
            Ok(finish(Some(into), sentence))
        })
    };
    Dialog::picker("Merge into which?", choices, pick).into()
}

pub fn ask_for_tags(notes: Vec<NoteId>) -> Command {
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

pub fn ask_for_type(notes: Vec<NoteId>) -> Command {
    let choices = NoteType::names().map(|name| (name, "", NoteType::parse(name)));
    Dialog::picker("Type", choices, |kind| set_labels(notes, Labels { kind, ..Labels::default() })).into()
}

fn set_labels(notes: Vec<NoteId>, labels: Labels) -> Command {
    Command::write(Touches::Notes, move |Snapshot { store, .. }| {
        let sentence = match label::set(store, &notes, &labels)?.operation {
            Some(_) => format!("Labelled {}. Press u to undo.", describe(store, &notes)),
            None => "There is nothing to change.".into(),
        };
        Ok(finish(None, sentence))
    })
}

pub fn ask_to_forget(note: NoteId, context: &Context) -> Command {
    let question = forget::question(context.store(), &note);
    let forget = Command::write_and_say(Touches::Notes, move |store| {
        Ok(forget::purge(store, &note)?.sentences(store).join(" "))
    });
    Dialog::confirm(question, forget).into()
}
