//! Syncs with the trunk's git remote, pushes to it, and looks for secrets beforehand.

use crate::{
    ops::share::sync::{PushPlan, SyncPlan, leaks},
    sys::display::count,
    tui::prelude::*,
};

pub fn sync() -> Command {
    Command::say("Syncing…").and(Command::call(Touches::Notes, |store| {
        let plan = SyncPlan::prepare(store)?;
        let Some(push) = &plan.push else { return Ok(Command::error(plan.received.sentences().join(" "))) };
        let question = first_push_question(push);
        Ok(confirm(
            question,
            Command::call_and_say(Touches::Notes, |store| Ok(plan.commit(store)?.sentences().join(" "))),
        ))
    }))
}

pub fn push() -> Command {
    Command::call(Touches::Notes, |store| {
        let plan = PushPlan::prepare(store)?;
        let question = first_push_question(&plan);
        Ok(confirm(question, Command::call_and_say(Touches::Notes, |store| Ok(plan.commit(store)?.sentence()))))
    })
}

/// A first push needs the person's agreement: this is what to ask, and the files to list.
fn first_push_question(push: &PushPlan) -> Option<(String, Vec<Row>)> {
    push.first.then(|| (push.question(), push.files.iter().map(Row::plain).collect()))
}

fn confirm(question: Option<(String, Vec<Row>)>, commit: Command) -> Command {
    match question {
        Some((question, files)) => Dialog::confirm_after(question, files, commit).into(),
        None => commit,
    }
}

pub fn check_for_leaks() -> Command {
    Command::call(Touches::Status, |store| {
        let found = leaks::in_notes(store);
        if found.is_empty() {
            return Ok(Command::say("No secret was found in the notes."));
        }
        let title = count(found.len(), "secret");
        let choices = found.into_iter().map(|leak| (leak.describe(store), "", leak));
        Ok(Dialog::picker(&title, choices, |leak| Command::open_note(leak.note, Some(leak.line))).into())
    })
}
