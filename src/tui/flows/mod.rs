//! Sequences of jobs and dialogs that belong to no tab. A flow keeps no state: each step's message carries what the
//! next one needs.

mod place;
pub mod projects;
mod pull;
pub mod remember;
pub mod share;
pub mod sync;
pub mod trunk;
mod versions;
mod wash;

use super::{
    command::{Command, Flow},
    context::Context,
};

pub enum Message {
    Place(place::Message),
    Projects(projects::Message),
    Pull(pull::Message),
    Remember(remember::Message),
    Share(share::Message),
    Sync(sync::Message),
    Trunk(trunk::Message),
    Versions(versions::Message),
    Wash(wash::Message),
}

pub fn start(flow: Flow, context: &Context) -> Command<Message> {
    match flow {
        Flow::AddDemo => trunk::add_demo(),
        Flow::SettleStranded(at) => projects::settle_stranded(at, context).map(Message::Projects),
        Flow::Blame(note) => versions::blame(note, context).map(Message::Versions),
        Flow::Versions(note) => versions::history(note).map(Message::Versions),
        Flow::Share => share::share().map(Message::Share),
        Flow::Pull => pull::ask_for_code().map(Message::Pull),
        Flow::Wash(notes) => wash::choose(notes).map(Message::Wash),
        Flow::Extract(note, line) => place::extract(note, line).map(Message::Place),
        Flow::Promote(notes) => place::promote(notes).map(Message::Place),
        Flow::Tighten(note) => wash::tighten(note).map(Message::Wash),
        Flow::ShowProposal(submitted) => wash::show_proposal(&submitted, context),
    }
}

pub fn receive(message: Message, context: &Context) -> Command<Message> {
    match message {
        Message::Place(message) => place::receive(message, context).map(Message::Place),
        Message::Projects(message) => projects::receive(message, context).map(Message::Projects),
        Message::Pull(message) => pull::receive(message).map(Message::Pull),
        Message::Remember(message) => remember::receive(message).map(Message::Remember),
        Message::Share(message) => share::receive(message, context).map(Message::Share),
        Message::Sync(message) => sync::receive(message).map(Message::Sync),
        Message::Trunk(message) => trunk::receive(message, context).map(Message::Trunk),
        Message::Versions(message) => versions::receive(message, context).map(Message::Versions),
        Message::Wash(message) => wash::receive(message, context).map(Message::Wash),
    }
}
