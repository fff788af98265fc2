//! Shares a project after showing all that would leave, and revokes a share.

use crate::{
    ops::share::knit::{
        Verdict,
        share::{self, DEFAULT_DAYS, SharePlan, ShareRequest, ShareStatus},
    },
    store::sharing::ProjectNotes,
    sys::ids::ShareId,
    tui::{
        command::{Command, ShellRequest},
        context::Context,
        jobs::Lane,
        snapshot::Touches,
        view::{
            Dialog, Row,
            checklist::{Checklist, Entry},
        },
    },
};

pub enum Message {
    Projects(Vec<String>),
    Planned(Box<SharePlan>),
    Sent { code: String, instructions: String },
    Revocable(Vec<RevocableShare>),
}

pub struct RevocableShare {
    id: ShareId,
    project: String,
    age: String,
    description: String,
}

pub fn share() -> Command<Message> {
    Command::read(Lane::Read, |snapshot| Ok(Message::Projects(ProjectNotes::names(&snapshot.store))))
}

pub fn revoke() -> Command<Message> {
    Command::read(Lane::Read, |snapshot| {
        let store = &snapshot.store;
        let shares = share::list(store).into_iter().filter(|share| share.status != ShareStatus::Revoked);
        let shares = shares.map(|share| RevocableShare {
            id: share.id.clone(),
            project: share.project.clone(),
            age: store.clock.ago(share.created),
            description: share.describe(store),
        });
        Ok(Message::Revocable(shares.collect()))
    })
}

pub fn receive(message: Message, context: &Context) -> Command<Message> {
    match message {
        Message::Projects(names) if names.is_empty() => {
            Command::error("There is no project to share. Notes in the trunk's projects/NAME/ make one.")
        }
        Message::Projects(names) => {
            let choices = names.iter().map(|name| (name.clone(), String::new())).collect();
            let pick = move |at: usize| prepare(names[at].clone());
            Dialog::picker("Share which project?", choices, pick).into()
        }
        Message::Planned(plan) => choose(*plan, context),
        Message::Sent { code, instructions } => {
            let rows = instructions.lines().flat_map(|line| [Row::plain(line), Row::default()]).collect();
            Command::from(ShellRequest::Copy(code))
                .and(Dialog::page("Shared. The code is on the clipboard", rows).into())
        }
        Message::Revocable(shares) if shares.is_empty() => Command::error("Nothing is shared."),
        Message::Revocable(mut shares) => {
            let choices = shares
                .iter()
                .map(|share| (format!("{}, {}", share.project, share.age), share.description.clone()))
                .collect();
            Dialog::picker("Revoke which share?", choices, move |at| confirm_revoke(shares.swap_remove(at))).into()
        }
    }
}

fn prepare(project: String) -> Command<Message> {
    Command::write(Touches::Status, |snapshot| {
        let plan = SharePlan::prepare(&snapshot.store, &ShareRequest { project, ..ShareRequest::default() })?;
        Ok(Message::Planned(Box::new(plan)))
    })
}

/// Unticking one fact may hold back another that points to it, so after a change the tree is shown once more.
fn choose(plan: SharePlan, context: &Context) -> Command<Message> {
    let entries = plan.facts.iter().map(|one| {
        let reason = one
            .reason
            .as_deref()
            .filter(|_| one.verdict != Verdict::Unticked)
            .and_then(|reason| reason.split(';').next());
        let is_in_trunk = one.note.root == context.store().trunk().id;
        Entry {
            group: if is_in_trunk { one.note.path.clone() } else { one.note.to_string() },
            text: if one.text.is_empty() { "The whole note".into() } else { one.text.clone() },
            is_ticked: (one.verdict != Verdict::Stripped).then_some(one.verdict == Verdict::Goes),
            remark: reason.or(one.caution.as_deref()).unwrap_or_default().to_owned(),
            is_new: one.is_new,
        }
    });
    let checklist = Checklist::new(plan.question(None), entries.collect());
    Dialog::checklist(checklist, move |ticks| {
        if plan.facts.iter().zip(&ticks).any(|(one, is_ticked)| *is_ticked != (one.verdict == Verdict::Goes)) {
            let anew = Command::write(Touches::Status, move |snapshot| {
                Ok(Message::Planned(Box::new(plan.with_ticks(&snapshot.store, |at| ticks[at])?)))
            });
            return anew.and(Command::say("This is what would go now. Press y to share it."));
        }
        Command::call(Touches::Notes, |store| {
            let sent = plan.send(store, None, DEFAULT_DAYS)?;
            Ok(Message::Sent { instructions: sent.instructions(), code: sent.code.unwrap_or_default() })
        })
    })
    .into()
}

fn confirm_revoke(RevocableShare { id, project, .. }: RevocableShare) -> Command<Message> {
    let revoke = Command::call_and_say(Touches::Status, move |store| Ok(share::revoke(store, &id)?.message));
    Dialog::confirm(format!("Revoke this share of {project}? Its code will stop working."), revoke).into()
}
