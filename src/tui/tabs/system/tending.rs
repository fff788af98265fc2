//! The queue of conversations and what the model costs, and turning tending on or off.

use super::page::{MAX_LISTED, Page};
use crate::{
    llm::Client,
    ops::background::tend::{
        self,
        audit::{self, ConversationStatus},
        credit::Credit,
        worker,
    },
    store::activity::workspace::{self, Workspace},
    tui::{
        command::Command,
        jobs::Lane,
        snapshot::{Snapshot, Touches},
        view::{Dialog, bar},
    },
};

pub enum Message {
    IsOn,
    /// With where excerpts would go, if a model is set up.
    IsOff(Option<String>),
    Probed(Box<Credit>),
}

pub fn toggle() -> Command<Message> {
    Command::read(Lane::Read, |Snapshot { store, .. }| {
        if Workspace::at(&store.paths, &store.paths.cwd).tend {
            return Ok(Message::IsOn);
        }
        // As with the command, tending can be allowed before there is a model; the answer then says what is missing.
        Ok(Message::IsOff(Client::new(store).ok().map(|client| client.destination())))
    })
}

pub fn tend_now() -> Command<Message> {
    Command::write_and_say(Touches::Status, |snapshot| {
        worker::wake(&snapshot.store)?;
        Ok("The worker has started. What it proposes will appear in Review.".into())
    })
}

pub fn check_credit() -> Command<Message> {
    Command::call(Touches::Status, |store| Ok(Message::Probed(Box::new(Credit::probe(store)))))
}

pub fn receive(message: Message) -> Command<Message> {
    match message {
        Message::IsOn => {
            Command::write_and_say(Touches::Status, |snapshot| Ok(tend::disable(&snapshot.store)?.sentence))
        }
        Message::IsOff(destination) => {
            let destination = destination.as_deref().unwrap_or("the model that you set up");
            let question = format!(
                "Send excerpts of this workspace's conversations, and its notes, to {destination} in the background?"
            );
            let enable =
                Command::write_and_say(Touches::Status, |snapshot| Ok(tend::enable(&snapshot.store)?.sentence));
            Dialog::confirm(question, enable).into()
        }
        Message::Probed(credit) if credit.reason.is_some() => Command::error(credit.standing()),
        Message::Probed(credit) => Command::say(credit.standing()),
    }
}

pub fn describe(snapshot: &Snapshot, page: &mut Page) -> String {
    let (store, theme) = (&snapshot.store, page.theme);
    let (credit, all, here) =
        (Credit::read(store), audit::conversations(store), Workspace::at(&store.paths, &store.paths.cwd));
    page.entry("Model  ", theme.muted, credit.standing(), "");
    page.entry(
        "Spend  ",
        theme.muted,
        credit.spend(),
        if credit.spent > 0 { bar(credit.spent as f64 / credit.daily_tokens.max(1) as f64, 12) } else { String::new() },
    );
    page.entry(
        "Tending",
        theme.muted,
        if here.muted {
            "muted"
        } else if here.tend {
            "on"
        } else {
            "off"
        },
        format!("in {}", store.paths.tilde(&workspace::top(&store.paths.cwd))),
    );
    page.heading(format!(
        "Conversations: {}",
        ConversationStatus::ALL
            .map(|standing| format!("{} {}", audit::count(&all, standing), standing.label()))
            .join(", ")
    ));
    for audited in all.iter().take(MAX_LISTED) {
        let remark =
            [store.clock.ago(audited.at)].into_iter().chain(audited.reason.clone()).collect::<Vec<_>>().join("; ");
        page.entry(
            &format!("{:<9}", audited.status.label()),
            if audited.status == ConversationStatus::Missed { theme.warn } else { theme.accent },
            &audited.project,
            remark,
        );
    }
    page.hint(
        "A conversation is archived when it ends. Only where tending is on does the model distil it into proposals.",
    );
    format!("{} queued", audit::count(&all, ConversationStatus::Queued))
}
