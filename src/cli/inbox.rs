//! `propose` and `inbox`.

use std::path::Path;

use serde_json::json;

use super::{
    args::Inbox,
    output::{Output, Page, Tone::*},
    read_input,
};
use crate::{
    checks::gate::Finding,
    ops::{
        inbox,
        inbox::{Answer, Assessed, ChangeReport, QuestionReport, Shown, Submitted, Summary},
    },
    store::Store,
    sys::{
        display::count,
        error::{Exit, Result},
    },
    text::note::Resolver,
};

pub fn propose(store: &Store, out: Output, file: &Path) -> Result<Exit> {
    let submitted = inbox::propose(store, read_input(file)?.text())?;
    out.show(&submitted, |page| print_submitted(page, store, &submitted))
}

pub fn print_submitted(page: &mut Page, store: &Store, submitted: &Submitted) {
    for refused in &submitted.refused {
        page.put(Warn, "left out ").say(format!("{}: {}", store.label(&refused.note), refused.reason));
    }
    match &submitted.proposal {
        Some(id) => {
            page.say(format!("Proposal {id} is waiting. Review it in the console, or with `brain inbox show {id}`."))
        }
        None => page.say("There is nothing to change."),
    };
}

pub fn inbox(store: &Store, out: Output, action: Option<Inbox>) -> Result<Exit> {
    let show = |assessed: Assessed| {
        let shown = assessed.shown(store);
        out.show(&shown, |page| print_proposal(page, store, &shown))
    };
    match action {
        None => list(store, out),
        Some(Inbox::Show { id }) => show(Assessed::new(store, inbox::open(store, &id)?)?),
        Some(Inbox::Accept { id, approve, skip }) => {
            let skips = skip.into_iter().map(|hunk| Answer::Skip { hunk, skip: true });
            let approvals = approve.into_iter().map(|finding| Answer::Approve { finding, approve: true });
            let settled = inbox::accept(store, &id, skips.chain(approvals).collect(), None)?;
            out.show(&settled, |page| _ = page.say(format!("{} `brain undo` takes it back.", settled.sentence())))
        }
        Some(Inbox::Edit { id, note, file }) => {
            let notes = Resolver::of_paths(inbox::open(store, &id)?.notes());
            let note = notes.ids()[store.select(&notes, &note)?.ok_or_else(|| store.no_such_note(&note))?].clone();
            show(inbox::answer(store, &id, vec![Answer::Edit { note, content: read_input(&file)?.bytes().to_vec() }])?)
        }
        Some(Inbox::Refresh { id, drop_overlaps }) => {
            match inbox::refresh(store, &id, drop_overlaps)?.map(|now| now.shown(store)) {
                Some(shown) => {
                    let mut report = json!(shown);
                    report["proposal"] = json!(id);
                    out.show(&report, |page| print_proposal(page, store, &shown))
                }
                None => out.show(&json!({ "proposal": null }), |page| {
                    _ = page.say("Nothing of it is left to do, so it is withdrawn.")
                }),
            }
        }
        Some(Inbox::Reject { id }) => {
            out.show(&inbox::reject(store, &id)?, |page| _ = page.say(format!("Rejected {id}.")))
        }
    }
}

fn list(store: &Store, out: Output) -> Result<Exit> {
    let (waiting, elsewhere) = inbox::waiting(store)?;
    let proposals: Vec<_> = waiting.iter().map(Assessed::summary).collect();
    out.show(&json!({ "proposals": proposals, "elsewhere": elsewhere }), |page| {
        proposals.iter().for_each(|summary| print_summary(page, store, summary));
        if proposals.is_empty() {
            page.say("Nothing is waiting.");
        }
        if elsewhere > 0 {
            page.line(Muted, format!("Not shown: {} for roots that are not open here.", count(elsewhere, "proposal")));
        }
    })
}

fn print_summary(page: &mut Page, store: &Store, summary: &Summary) {
    page.put(Accent, &summary.id).put(Plain, format!("  {:<9} ", summary.kind.label())).put(Strong, &summary.title);
    page.line(Muted, format!("  {}; from {}, {}", summary.status(), summary.origin, store.clock.ago(summary.created)));
}

fn print_proposal(page: &mut Page, store: &Store, shown: &Shown) {
    print_summary(page, store, &shown.summary);
    shown.conflicts.iter().for_each(|conflict| print_conflict(page.say(""), store, conflict));
    for change in &shown.changes {
        print_change(page.say(""), store, change);
        for found in shown.findings.iter().filter(|found| found.note == change.note) {
            print_finding(page, &found.finding, found.approved);
        }
    }
    shown.recall_warnings.iter().for_each(|warning| _ = page.put(Warn, "  recall  ").say(&warning.message));
}

pub fn print_conflict(page: &mut Page, store: &Store, conflict: &QuestionReport) {
    let place = [store.label(&conflict.note)]
        .into_iter()
        .chain(conflict.headings.iter().cloned())
        .collect::<Vec<_>>()
        .join(" › ");
    page.put(Warn, format!("conflict {}  ", conflict.id)).put(Strong, place);
    page.line(Good, conflict.answer.map(|answer| format!("  keep {answer}")).unwrap_or_default());
    for (side, text) in [("base", &conflict.base), ("mine", &conflict.mine), ("theirs", &conflict.theirs)] {
        if text.is_some() || side != "base" {
            for (at, line) in text.as_deref().unwrap_or("(deleted)").lines().enumerate() {
                page.put(Muted, format!("  {:<8}", if at == 0 { side } else { "" })).say(line);
            }
        }
    }
}

pub fn print_change(page: &mut Page, store: &Store, change: &ChangeReport) {
    page.put(Muted, format!("{} ", change.kind.label())).line(Strong, store.label(&change.note)).diff(&change.diff);
    for hunk in change.hunks.iter().filter(|hunk| change.hunks.len() > 1 || hunk.skipped) {
        page.line(
            Muted,
            format!("hunk {} at line {}{}", hunk.id, hunk.line, if hunk.skipped { ", skipped" } else { "" }),
        );
    }
}

pub fn print_finding(page: &mut Page, finding: &Finding, approved: bool) {
    page.put(if approved { Good } else { Bad }, format!("  {} ", finding.id))
        .put(Muted, format!("line {}  ", finding.line));
    page.put(Plain, &finding.message).line(Good, if approved { " (approved)" } else { "" });
}
