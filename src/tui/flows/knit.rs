//! Shares a project after showing all that would leave, revokes a share, and pulls a teammate's.

use super::propose;
use crate::{
    ops::share::knit::{
        Bundle, Verdict, pull,
        share::{self, DEFAULT_DAYS, SharePlan, ShareRequest, ShareStatus},
    },
    store::{Store, sharing::ProjectNotes},
    sys::{
        error::{IoContext, Result},
        files,
    },
    text::note::Source,
    tui::{
        prelude::*,
        view::checklist::{Checklist, Entry},
    },
};

pub fn share() -> Command {
    Command::read(Lane::Read, |snapshot| {
        let names = ProjectNotes::names(&snapshot.store);
        if names.is_empty() {
            return Ok(Command::error("There is no project to share. Notes in the trunk's projects/NAME/ make one."));
        }
        Ok(Dialog::picker("Share which project?", names.iter().map(|name| (name, "", name.clone())), prepare).into())
    })
}

fn prepare(project: String) -> Command {
    Command::write(Touches::Status, |Snapshot { store, .. }| {
        Ok(choose(store, SharePlan::prepare(store, &ShareRequest { project, ..ShareRequest::default() })?))
    })
}

/// Unticking one fact may hold back another that points to it, so after a change the tree is shown once more.
fn choose(store: &Store, plan: SharePlan) -> Command {
    let entries = plan.facts.iter().map(|one| {
        let reason = one
            .reason
            .as_deref()
            .filter(|_| one.verdict != Verdict::Unticked)
            .and_then(|reason| reason.split(';').next());
        Entry {
            group: store.label(&one.note),
            text: if one.text.is_empty() { "The whole note".into() } else { one.text.clone() },
            is_ticked: (one.verdict != Verdict::Stripped).then_some(one.verdict == Verdict::Goes),
            remark: reason.or(one.caution.as_deref()).unwrap_or_default().to_owned(),
            is_new: one.is_new,
        }
    });
    let checklist = Checklist::new(plan.question(None), entries.collect());
    Dialog::checklist(checklist, move |ticks| {
        if plan.facts.iter().zip(&ticks).all(|(one, is_ticked)| *is_ticked == (one.verdict == Verdict::Goes)) {
            return send(plan);
        }
        let choose_again = Command::write(Touches::Status, move |Snapshot { store, .. }| {
            Ok(choose(store, plan.with_ticks(store, |at| ticks[at])?))
        });
        choose_again.and(Command::say("This is what would go now. Press y to share it."))
    })
    .into()
}

fn send(plan: SharePlan) -> Command {
    Command::call(Touches::Notes, |store| {
        let sent = plan.send(store, None, DEFAULT_DAYS)?;
        let rows = sent.instructions().lines().flat_map(|line| [Row::plain(line), Row::default()]).collect();
        let page = Dialog::page("Shared. The code is on the clipboard", rows);
        Ok(Command::Copy(sent.code.unwrap_or_default()).and(page.into()))
    })
}

pub fn revoke() -> Command {
    Command::read(Lane::Read, |Snapshot { store, .. }| {
        let mut shares = share::list(store);
        shares.retain(|share| share.status != ShareStatus::Revoked);
        if shares.is_empty() {
            return Ok(Command::error("Nothing is shared."));
        }
        let choices = shares.into_iter().map(|share| {
            (format!("{}, {}", share.project, store.clock.ago(share.created)), share.describe(store), share)
        });
        let picker = Dialog::picker("Revoke which share?", choices, |share| {
            let question = format!("Revoke this share of {}? Its code will stop working.", share.project);
            let revoke =
                Command::call_and_say(Touches::Status, move |store| Ok(share::revoke(store, &share.id)?.message));
            Dialog::confirm(question, revoke).into()
        });
        Ok(picker.into())
    })
}

pub fn pull() -> Command {
    Dialog::prompt("Paste the share code", "", |code| {
        if code.contains("-file-") {
            Dialog::prompt("Where is the bundle file?", "", |file| fetch(code, Some(file)))
                .completing(Completion::Files)
                .into()
        } else {
            fetch(code, None)
        }
    })
    .into()
}

fn fetch(code: String, file: Option<String>) -> Command {
    Command::call(Touches::Status, move |store| {
        let sealed = file.map(|typed| read_bundle(store, &typed)).transpose()?;
        let bundle = pull::fetch(store, &code, sealed)?;
        Ok(Dialog::prompt("Pull into which project?", &bundle.project.clone(), |project| pull_into(project, bundle))
            .completing(Completion::Projects)
            .into())
    })
}

/// A terminal quotes the path of a file that is dropped on it.
fn read_bundle(store: &Store, typed: &str) -> Result<String> {
    let file = store.paths.expand(typed.trim().trim_matches(['\'', '"']).as_ref(), &store.paths.cwd);
    Ok(Source::new(files::read(&file, files::MAX_INPUT).during("read", &file)?).into_text())
}

fn pull_into(project: String, bundle: Bundle) -> Command {
    Command::write(Touches::Notes, move |Snapshot { store, .. }| {
        let pulled = pull::pull(store, &bundle, Some(project.trim()))?;
        let announce =
            if pulled.submitted.refused.is_empty() { Command::say(pulled.sentence()) } else { Command::None };
        Ok(propose::show(store, &pulled.submitted).and(announce))
    })
}
