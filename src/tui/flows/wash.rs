//! Proposes a clean-up, by rules or by the model, and goes to the proposal.

use crate::ops::restructure::wash::semantic::Purpose;
use crate::{
    ops::{
        doctor,
        inbox::Submitted,
        restructure::{
            slim::{self, SlimRequest},
            wash::{plan, semantic::RewriteRequest},
        },
    },
    store::Store,
    sys::display::count,
    text::note::NoteId,
    tui::{
        command::{Command, Destination},
        context::Context,
        snapshot::{Snapshot, Touches},
        view::{Dialog, Row},
    },
};

pub enum Message {
    Proposed(Submitted),
    RewritePrepared(RewriteRequest),
}

/// Asks which kind of wash.
pub fn choose(notes: Vec<NoteId>) -> Command<Message> {
    let choices = [("Slim", "move text to where it loads when needed"), ("Tidy", "repeats, blank space and pointers")];
    let typed: Vec<_> = notes.iter().map(NoteId::to_string).collect();
    let propose = move |choice| {
        Command::write(Touches::Inbox, move |Snapshot { store, catalog, .. }| {
            Ok(Message::Proposed(match choice {
                0 => {
                    slim::slim(store, catalog, &SlimRequest { notes: typed, target: None }, doctor::stale_lines)?
                        .submitted
                }
                _ => plan::plan(store, catalog, &typed)?.submitted,
            }))
        })
    };
    Dialog::picker("Wash", choices.map(|(name, remark)| (name.into(), remark.into())).into(), propose).into()
}

/// Shows what would go to the model, and sends it on a yes.
pub fn tighten(note: NoteId) -> Command<Message> {
    Command::write(Touches::Status, move |Snapshot { store, catalog, .. }| {
        RewriteRequest::prepare(store, catalog, &[note.to_string()], Purpose::Send).map(Message::RewritePrepared)
    })
}

pub fn receive(message: Message, context: &Context) -> Command<Message> {
    match message {
        Message::Proposed(submitted) => show_proposal(&submitted, context),
        Message::RewritePrepared(request) if request.files.is_empty() => {
            show_proposal(&Submitted { refused: request.refused, ..Submitted::default() }, context)
        }
        Message::RewritePrepared(request) => {
            let rows = request.files.iter().flat_map(|file| file.text.lines()).map(Row::plain).collect();
            let question = request.question();
            let send =
                Command::call_and_say(Touches::Inbox, |store| Ok(describe(store, &request.send(store, &|_, _| {})?)));
            let yes = Command::say("Asking the model. The proposal will appear in Review.").and(send);
            Dialog::confirm_after(question, rows, yes).into()
        }
    }
}

/// Goes to a proposal that was just made, or says why there is none.
pub fn show_proposal<M: 'static>(submitted: &Submitted, context: &Context) -> Command<M> {
    let announce = Command::say(describe(context.store(), submitted));
    match &submitted.proposal {
        Some(id) => Command::open(Destination::Proposal(id.clone())).and(announce),
        None => announce,
    }
}

fn describe(store: &Store, submitted: &Submitted) -> String {
    let left_out = match &submitted.refused[..] {
        [] => String::new(),
        [only] => format!(" Left out {}: {}.", store.label(&only.note), only.reason),
        [first, ..] => format!(
            " Left out {}, such as {}: {}.",
            count(submitted.refused.len(), "note"),
            store.label(&first.note),
            first.reason
        ),
    };
    format!(
        "{}{left_out}",
        if submitted.proposal.is_some() { "It waits for your review." } else { "There is nothing to change." }
    )
}
