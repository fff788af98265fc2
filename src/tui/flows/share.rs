//! Shares a project after showing all that would leave, and revokes a share.

use ratatui::style::Style;

use crate::{
    ops::knit::{
        ProjectNotes, share,
        share::{DEFAULT_DAYS, SharePlan, ShareStatus},
    },
    sys::{display::one_line, ids::ShareId},
    tui::{
        command::{Command, ShellRequest},
        context::Context,
        jobs::Lane,
        snapshot::Touches,
        view::{Dialog, Row, text},
    },
};

pub enum Message {
    Projects(Vec<String>),
    /// There are facts that stay out unless they are ticked.
    Undecided {
        selection: ShareSelection,
        plan: SharePlan,
    },
    Planned(SharePlan),
    Sent {
        code: String,
        instructions: String,
    },
    Revocable(Vec<RevocableShare>),
}

pub struct ShareSelection {
    project: String,
    ticked: Vec<String>,
    /// The person has said to go on without the facts that are still unticked.
    is_final: bool,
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
            let pick = move |at: usize| {
                prepare(ShareSelection { project: names[at].clone(), ticked: Vec::new(), is_final: false })
            };
            Dialog::picker("Share which project?", choices, pick).into()
        }
        Message::Undecided { selection, plan } => offer_unticked(selection, &plan),
        Message::Planned(plan) => confirm(plan, context),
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

fn prepare(selection: ShareSelection) -> Command<Message> {
    Command::write(Touches::Status, |snapshot| {
        let plan = SharePlan::prepare(&snapshot.store, &selection.project, &selection.ticked)?;
        if !selection.is_final && plan.stripped.iter().any(|stripped| stripped.id.is_some()) {
            return Ok(Message::Undecided { selection, plan });
        }
        Ok(Message::Planned(plan))
    })
}

fn offer_unticked(mut selection: ShareSelection, plan: &SharePlan) -> Command<Message> {
    let offered: Vec<_> =
        plan.stripped.iter().filter_map(|stripped| stripped.id.clone().zip(stripped.text.clone())).collect();
    let mut choices = vec![("Go on, leaving these out".to_owned(), format!("{} ticked", selection.ticked.len()))];
    choices.extend(offered.iter().map(|(_, fact)| (format!("[ ] {}", one_line(fact)), String::new())));
    Dialog::picker("A teammate's facts that you edited: pick any to share", choices, move |at| {
        match at {
            0 => selection.is_final = true,
            _ => selection.ticked.push(offered[at - 1].0.clone()),
        }
        prepare(selection)
    })
    .into()
}

fn confirm(plan: SharePlan, context: &Context) -> Command<Message> {
    let (theme, store) = (&context.theme, context.store());
    let mut rows = Vec::new();
    for stripped in &plan.stripped {
        let place = text(format!("{}:{} ", store.label(&stripped.note), stripped.line), theme.muted);
        let reason = text(stripped.reason.split(';').next().unwrap_or_default(), Style::new());
        rows.push(Row::new([place, reason]).after(text("✗ ", theme.warn)));
    }
    for included in &plan.included {
        rows.push(Row::default());
        rows.push(Row::new([text(store.label(&included.note), theme.heading)]).after(text("✓ ", theme.good)));
        rows.extend(included.text.lines().map(|line| Row::plain(line).after(text("  ", Style::new()))));
    }
    let question = plan.question(None);
    let send = Command::call(Touches::Notes, |store| {
        let sent = plan.send(store, None, DEFAULT_DAYS)?;
        Ok(Message::Sent { instructions: sent.instructions(), code: sent.code.unwrap_or_default() })
    });
    Dialog::confirm_after(question, rows, send).into()
}

fn confirm_revoke(RevocableShare { id, project, .. }: RevocableShare) -> Command<Message> {
    let revoke = Command::call_and_say(Touches::Status, move |store| Ok(share::revoke(store, &id)?.message));
    Dialog::confirm(format!("Revoke this share of {project}? Its code will stop working."), revoke).into()
}
