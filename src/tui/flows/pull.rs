//! Pulls a teammate's share: the code, the bundle, the project, and then the proposal.

use crate::{
    ops::share::knit::{
        Bundle,
        pull::{self, Pulled},
    },
    store::Store,
    sys::{
        error::{IoContext, Result},
        files,
    },
    text::note::Source,
    tui::{
        command::{Command, Flow},
        snapshot::Touches,
        view::Dialog,
    },
};

pub enum Message {
    Fetched(Bundle),
    Pulled(Pulled),
}

pub fn ask_for_code() -> Command<Message> {
    Dialog::prompt("Paste the share code", "", |code| {
        if code.contains("-file-") {
            Dialog::prompt("Where is the bundle file?", "", |file| fetch(code, Some(file))).into()
        } else {
            fetch(code, None)
        }
    })
    .into()
}

fn fetch(code: String, file: Option<String>) -> Command<Message> {
    Command::call(Touches::Status, move |store| {
        let sealed = file.map(|typed| read_bundle(store, &typed)).transpose()?;
        pull::fetch(store, &code, sealed).map(Message::Fetched)
    })
}

/// A terminal quotes the path of a file that is dropped on it.
fn read_bundle(store: &Store, typed: &str) -> Result<String> {
    let file = store.paths.expand(typed.trim().trim_matches(['\'', '"']).as_ref(), &store.paths.cwd);
    Ok(Source::new(files::read(&file, files::MAX_INPUT).during("read", &file)?).into_text())
}

pub fn receive(message: Message) -> Command<Message> {
    match message {
        Message::Fetched(bundle) => Dialog::prompt("Pull into which project?", &bundle.project.clone(), |project| {
            Command::write(Touches::Notes, move |snapshot| {
                pull::pull(&snapshot.store, &bundle, Some(project.trim())).map(Message::Pulled)
            })
        })
        .into(),
        Message::Pulled(pulled) => {
            let announce =
                if pulled.submitted.refused.is_empty() { Command::say(pulled.sentence()) } else { Command::None };
            Command::start(Flow::ShowProposal(pulled.submitted)).and(announce)
        }
    }
}
