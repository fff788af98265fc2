//! The queue of conversations and what the model costs, and turning tending on or off.

use super::{MAX_LISTED, Page};
use crate::{
    llm::Client,
    ops::background::tend::{
        self,
        audit::{AuditReport, ConversationStatus},
        credit::Credit,
        worker,
    },
    store::activity::workspace::{self, Workspace},
    tui::prelude::*,
};

pub fn toggle() -> Command {
    Command::read(Lane::Read, |Snapshot { store, .. }| {
        if Workspace::at(&store.paths, &store.paths.cwd).tend {
            return Ok(Command::write_and_say(Touches::Status, |store| Ok(tend::set_tending(store, false)?.sentence)));
        }
        // As with the command, tending can be allowed before there is a model; the answer then says what is missing.
        let model = Client::new(store).map_or("the model that you set up".into(), |client| client.destination());
        let question =
            format!("Send excerpts of this workspace's conversations, and its notes, to {model} in the background?");
        let enable = Command::write_and_say(Touches::Status, |store| Ok(tend::set_tending(store, true)?.sentence));
        Ok(Dialog::confirm(question, enable).into())
    })
}

pub fn tend_now() -> Command {
    Command::write_and_say(Touches::Status, |store| {
        worker::wake(store)?;
        Ok("The worker has started. What it proposes will appear in Review.".into())
    })
}

pub fn check_credit() -> Command {
    Command::call(Touches::Status, |store| {
        let credit = Credit::probe(store);
        Ok(if credit.reason.is_some() { Command::error(credit.standing()) } else { Command::say(credit.standing()) })
    })
}

pub fn describe(snapshot: &Snapshot, page: &mut Page) -> String {
    let (store, theme) = (&snapshot.store, page.theme);
    let (credit, audit, here) =
        (Credit::read(store), AuditReport::of(store), Workspace::at(&store.paths, &store.paths.cwd));
    page.field("Model", credit.standing(), "");
    let spent =
        if credit.spent > 0 { bar(credit.spent as f64 / credit.daily_tokens.max(1) as f64, 12) } else { String::new() };
    page.field("Spend", credit.spend(), spent);
    let state = match (here.muted, here.tend) {
        (true, _) => "muted",
        (false, true) => "on",
        (false, false) => "off",
    };
    page.field("Tending", state, format!("in {}", store.paths.tilde(&workspace::top(&store.paths.cwd))));
    page.heading(format!("Conversations: {}", audit.summary()));
    for audited in audit.conversations.iter().take(MAX_LISTED) {
        let remark =
            [store.clock.ago(audited.at)].into_iter().chain(audited.reason.clone()).collect::<Vec<_>>().join("; ");
        let style = if audited.status == ConversationStatus::Missed { theme.warn } else { theme.accent };
        page.entry(&format!("{:<9}", audited.status), style, &audited.project, remark);
    }
    page.hint(
        "A conversation is archived when it ends. Only where tending is on does the model distil it into proposals.",
    );
    format!("{} queued", audit.queued)
}
