//! Syncs with the trunk's git remote, and pushes to it. A first push lists its files and asks.

use crate::{
    ops::share::sync::{PushPlan, SyncPlan},
    tui::{
        command::Command,
        snapshot::Touches,
        view::{Dialog, Row},
    },
};

pub enum Message {
    SyncPlanned(SyncPlan),
    PushPlanned(PushPlan),
}

pub fn sync() -> Command<Message> {
    Command::say("Syncing…")
        .and(Command::call(Touches::Notes, |store| SyncPlan::prepare(store).map(Message::SyncPlanned)))
}

pub fn push() -> Command<Message> {
    Command::call(Touches::Notes, |store| PushPlan::prepare(store).map(Message::PushPlanned))
}

pub fn receive(message: Message) -> Command<Message> {
    let (question, commit) = match message {
        Message::SyncPlanned(plan) if plan.push.is_none() => {
            return Command::error(plan.received.sentences().join(" "));
        }
        Message::SyncPlanned(plan) => (
            plan.push.as_ref().and_then(question_before),
            Command::call_and_say(Touches::Notes, |store| Ok(plan.commit(store)?.sentences().join(" "))),
        ),
        Message::PushPlanned(plan) => {
            (question_before(&plan), Command::call_and_say(Touches::Notes, |store| Ok(plan.commit(store)?.sentence())))
        }
    };
    match question {
        Some((question, files)) => Dialog::confirm_after(question, files, commit).into(),
        None => commit,
    }
}

/// What to ask, and the files to list, if the person has to agree to this push.
fn question_before(push: &PushPlan) -> Option<(String, Vec<Row>)> {
    push.first.then(|| (push.question(), push.files.iter().map(Row::plain).collect()))
}
