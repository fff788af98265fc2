//! Asks about the effects for which a direct write was refused, whichever tab or flow made it.

use super::event::Message;
use crate::{
    store::reach::Unapproved,
    sys::error::Error,
    tui::{
        command::Command,
        snapshot::Touches,
        theme::Theme,
        view::{Dialog, Row, text},
    },
};

/// `None` if the error is no such refusal, or if no approval can lift it.
pub fn ask(error: &Error, theme: &Theme) -> Option<Command<Message>> {
    let Unapproved { effects, if_approved } = Unapproved::behind(error)?;
    let transaction = if_approved.clone()?;
    let open = effects.iter().filter(|effect| !effect.approved);
    let rows = open.map(|effect| Row::plain(format!("{}.", effect.message)).after(text("✗ ", theme.bad))).collect();
    let question = format!("{}, although this would follow?", transaction.title);
    let commit = Command::write_and_say(Touches::Notes, move |snapshot| {
        snapshot.store.commit(transaction)?;
        Ok("Done. Press u to undo.".into())
    });
    Some(Dialog::confirm_after(question, rows, commit).into())
}
