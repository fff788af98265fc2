//! `propose` and `inbox`.

use std::path::Path;

use super::{
    args::Inbox,
    output,
    output::{Output, Page, Tone::*},
    read_input,
};
use crate::{
    checks::gate::losses::{Loss, LossKind},
    ops::{
        inbox,
        inbox::{
            ChangeReport, MoveReport, ProposalAnswer, ProposalList, ProposalReport, QuestionReport, RefreshRequest,
            Submitted, Summary,
        },
    },
    store::Store,
    sys::{
        display::{count, grouped},
        error::{Exit, Result},
    },
};

pub fn propose(store: &Store, out: Output, file: &Path) -> Result<Exit> {
    let submitted = inbox::propose(store, read_input(file)?.text())?;
    out.show(&submitted, |page| print_submitted(page, store, &submitted))
}

pub fn print_submitted(page: &mut Page, store: &Store, submitted: &Submitted) {
    for refused in &submitted.refused {
        page.put(Warn, "left out ").say(format!("{}: {}", store.label(&refused.note), refused.reason));
    }
    page.effects(&submitted.effects);
    match &submitted.proposal {
        Some(id) => {
            page.say(format!("Proposal {id} is waiting. Review it in the console, or with `brain inbox show {id}`."))
        }
        None => page.say("There is nothing to change."),
    };
}

pub fn inbox(store: &Store, out: Output, action: Option<Inbox>) -> Result<Exit> {
    match action {
        None => {
            let list = inbox::list(store)?;
            out.show(&list, |page| print_list(page, store, &list))
        }
        Some(Inbox::Show { id }) => {
            let report = output::with_progress("Reading sentences", |progress| inbox::show(store, &id, progress))?;
            out.show(&report, |page| print_proposal(page, store, &report))
        }
        Some(Inbox::Accept { id, approve, skip, take }) => {
            let takes = take.into_iter().map(|id| ProposalAnswer::Skip { hunk: id.into(), skip: false });
            let skips = skip.into_iter().map(|hunk| ProposalAnswer::Skip { hunk: hunk.into(), skip: true });
            let approvals =
                approve.into_iter().map(|finding| ProposalAnswer::Approve { finding: finding.into(), approve: true });
            let settled = inbox::accept(store, &id, takes.chain(skips).chain(approvals).collect(), None)?;
            out.say(&settled, format!("{} `brain undo` takes it back.", settled.sentence()))
        }
        Some(Inbox::Edit { id, note, file }) => {
            let report = inbox::edit(store, &id, &note, read_input(&file)?.bytes().to_vec())?;
            out.show(&report, |page| print_proposal(page, store, &report))
        }
        Some(Inbox::Refresh { id, drop_overlaps }) => {
            let refreshed = inbox::refresh_and_show(store, RefreshRequest { id: &id, drop_overlaps })?;
            match &refreshed.report {
                Some(report) => out.show(&refreshed, |page| print_proposal(page, store, report)),
                None => out.say(&refreshed, "Nothing of it is left to do, so it is withdrawn."),
            }
        }
        Some(Inbox::Reject { id }) => out.say(&inbox::reject(store, &id)?, format!("Rejected {id}.")),
    }
}

fn print_list(page: &mut Page, store: &Store, list: &ProposalList) {
    for summary in &list.proposals {
        print_summary(page, store, summary);
    }
    if list.proposals.is_empty() {
        page.say("Nothing is waiting.");
    }
    if list.elsewhere > 0 {
        page.line(Muted, format!("Not shown: {} for roots that are not open here.", count(list.elsewhere, "proposal")));
    }
}

fn print_summary(page: &mut Page, store: &Store, summary: &Summary) {
    page.put(Accent, &summary.id).put(Plain, format!("  {:<9} ", summary.kind.label())).put(Strong, &summary.title);
    page.line(Muted, format!("  {}; from {}, {}", summary.status(), summary.origin, store.clock.ago(summary.created)));
}

fn print_proposal(page: &mut Page, store: &Store, report: &ProposalReport) {
    print_summary(page, store, &report.summary);
    print_moves(page, &report.moves);
    page.effects(&report.effects);
    for conflict in &report.conflicts {
        print_conflict(page.say(""), store, conflict);
    }
    for change in &report.changes {
        print_change(page.say(""), store, change);
        for found in report.losses.iter().filter(|found| found.note == change.note) {
            print_loss(
                page,
                &found.loss,
                if found.approved && !found.loss.findings.is_empty() { " (approved)" } else { "" },
            );
        }
    }
    for warning in &report.recall_warnings {
        page.put(Warn, "  recall  ").say(&warning.message);
    }
}

pub fn print_moves(page: &mut Page, moves: &[MoveReport]) {
    for one in moves {
        page.put(Accent, &one.id).put(
            Plain,
            format!(
                "  [{}] {:>6}  ",
                if one.skipped { ' ' } else { 'x' },
                if one.saving > 0 { format!("−{}", grouped(one.saving)) } else { String::new() }
            ),
        );
        page.line(Strong, &one.title).line(Muted, format!("{:22}{}", "", one.reason));
    }
}

pub fn print_conflict(page: &mut Page, store: &Store, conflict: &QuestionReport) {
    let mut place = vec![store.label(&conflict.note)];
    place.extend_from_slice(&conflict.headings);
    page.put(Warn, format!("conflict {}  ", conflict.id)).put(Strong, place.join(" › "));
    let word = |side| match side {
        "mine" if conflict.is_repeat => "first",
        "theirs" if conflict.is_repeat => "second",
        other => other,
    };
    page.line(Good, conflict.answer.map(|answer| format!("  keep {}", word(answer))).unwrap_or_default());
    for (side, text) in [("base", &conflict.base), ("mine", &conflict.mine), ("theirs", &conflict.theirs)] {
        if text.is_some() || side != "base" {
            for (at, line) in text.as_deref().unwrap_or("(deleted)").lines().enumerate() {
                page.put(Muted, format!("  {:<8}", if at == 0 { word(side) } else { "" })).say(line);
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

pub fn print_loss(page: &mut Page, loss: &Loss, remark: &str) {
    let tone = match loss.kind {
        LossKind::Removed | LossKind::Changed => Bad,
        LossKind::Reworded => Warn,
        LossKind::Updated | LossKind::Moved => Muted,
    };
    page.put(Accent, format!("  {} ", loss.id)).put(Muted, format!("line {}  ", loss.line));
    page.put(tone, format!("{}: ", loss.label())).put(Plain, &loss.summary).line(Muted, remark);
}
