//! The commands of one or two steps: undo, save, the demo, the theme, the leak check, and copying a path.

use std::path::PathBuf;

use crate::{
    ops::{
        notes::demo,
        review::history,
        setup::config,
        share::sync::leaks::{self, Leak},
    },
    sys::display::count,
    text::note::NoteId,
    tui::{command::Command, context::Context, jobs::Lane, snapshot::Touches, theme, view::Dialog},
};

pub enum Message {
    Themes(Vec<String>),
    Leaks(Vec<Leak>),
    Path(PathBuf),
}

pub fn undo<M: 'static>() -> Command<M> {
    Command::write_and_say(Touches::Notes, |snapshot| {
        Ok(format!("Undid \"{}\".", history::undo(&snapshot.store, None)?.title))
    })
}

pub fn save<M: 'static>() -> Command<M> {
    Command::write_and_say(Touches::Notes, |snapshot| Ok(history::save(&snapshot.store)?.sentence()))
}

pub fn add_demo<M: 'static>() -> Command<M> {
    Command::write_and_say(Touches::Notes, |snapshot| {
        Ok(format!("{} The palette (:) can remove them again.", demo::install(&snapshot.store)?.sentence()))
    })
}

pub fn remove_demo<M: 'static>() -> Command<M> {
    Command::write_and_say(Touches::Notes, |snapshot| {
        let removed = demo::remove(&snapshot.store)?;
        let mut sentence = removed.sentence();
        if !removed.kept.is_empty() {
            sentence += &format!(" Kept {} that you edited.", count(removed.kept.len(), "note"));
        }
        Ok(sentence)
    })
}

pub fn choose_theme() -> Command<Message> {
    Command::read(Lane::Read, |snapshot| Ok(Message::Themes(theme::names(&snapshot.store.paths))))
}

fn set_theme(name: String) -> Command<Message> {
    Command::write_and_say(Touches::Notes, move |snapshot| {
        let store = &snapshot.store;
        config::set(&store.paths, store.actor, "theme", &name, theme::check_theme)?;
        Ok(format!("The theme is now {name}."))
    })
}

pub fn check_for_leaks() -> Command<Message> {
    Command::call(Touches::Status, |store| Ok(Message::Leaks(leaks::check(store, leaks::LeakScope::Notes)?.findings)))
}

pub fn copy_path(note: NoteId) -> Command<Message> {
    Command::read(Lane::Read, move |snapshot| snapshot.store.file(&note).map(Message::Path))
}

pub fn receive(message: Message, context: &Context) -> Command<Message> {
    match message {
        Message::Themes(names) => {
            let choices = names.iter().map(|name| (name.clone(), String::new())).collect();
            Dialog::picker("Theme", choices, move |at| set_theme(names[at].clone())).into()
        }
        Message::Leaks(found) if found.is_empty() => Command::say("No secret was found in the notes."),
        Message::Leaks(found) => {
            let choices = found.iter().map(|leak| (leak.describe(context.store()), String::new())).collect();
            let title = count(found.len(), "secret");
            Dialog::picker(&title, choices, move |at| Command::open_note(found[at].note.clone(), Some(found[at].line)))
                .into()
        }
        Message::Path(file) => Command::copy("the path", file.to_string_lossy().into_owned()),
    }
}
