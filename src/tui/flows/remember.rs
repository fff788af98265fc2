//! Writes a new note from one typed line.

use crate::{
    ops::notes::remember::{Memory, Remembered, remember},
    sys::{error::Error, panics},
    tui::{command::Command, snapshot::Touches, view::Dialog},
};

pub enum Message {
    Written(Remembered),
    Failed { typed: String, error: Error },
}

pub fn ask(typed: &str) -> Command<Message> {
    Dialog::prompt("Remember", typed, write).kept_as_draft().into()
}

fn write(typed: String) -> Command<Message> {
    Command::write(Touches::Notes, move |snapshot| {
        let memory = Memory { text: typed.clone(), ..Memory::default() };
        // Even a panic must hand the text back.
        Ok(match panics::contain(|| remember(&snapshot.store, &memory)).flatten() {
            Ok(remembered) => Message::Written(remembered),
            Err(error) => Message::Failed { typed, error },
        })
    })
}

pub fn receive(message: Message) -> Command<Message> {
    match message {
        Message::Written(Remembered { written, warnings }) => {
            let sentence = format!("Remembered in {}.", written.note.path);
            let announce = if warnings.is_empty() {
                Command::say(sentence)
            } else {
                Command::error(format!("{sentence} {}", warnings.join(" ")))
            };
            Command::open_note(written.note, None).and(announce)
        }
        Message::Failed { typed, error } => ask(&typed).and(Command::error(error)),
    }
}
