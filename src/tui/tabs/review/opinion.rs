//! Has the person's language model read the rules to compare, after showing what it would be sent.

use crate::{llm::Purpose, ops::review::changes::opinion::Plan, sys::config::Provider, tui::prelude::*};

pub fn disabled_reason(context: &Context) -> Option<&'static str> {
    let mut losses = context.snapshot.changes.changes.iter().flat_map(|outside| outside.to_read());
    if context.store().config.model.provider == Provider::None {
        return Some("No model is set. Choose one with `brain config set model.provider`.");
    }
    (!losses.any(|lost| lost.loss.is_to_compare() && lost.opinion.is_none()))
        .then_some("There is nothing new for the model to compare.")
}

pub fn ask() -> Command {
    Command::read(Lane::Read, |Snapshot { store, changes, .. }| {
        let plan = Plan::prepare(store, &changes.changes, Purpose::Send)?;
        let Some(question) = plan.question() else {
            return Ok(Command::say("The rules that are left to compare are private, and are not sent."));
        };
        let rows = plan.lines().map(Row::plain).collect();
        let send = Command::call_and_say(Touches::Notes, |store| Ok(plan.send(store, &|_, _| {})?.sentence()));
        Ok(Dialog::confirm_after(question, rows, Command::say("Asking the model.").and(send)).into())
    })
}
