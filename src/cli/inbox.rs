//! `propose` and `inbox`.

use std::path::{Path, PathBuf};

use clap::Subcommand;

use super::{
    output::{self, Output, Page, Tone::*},
    proposals::{print_change, print_conflict, print_loads, print_loss, print_moves, print_submitted},
    read_input,
};
use crate::{
    ops::context::load_change::{self, MeasuredProposal},
    ops::inbox::{self, Overlaps, ProposalAnswer, ProposalList, ProposalReport, Summary},
    store::Store,
    sys::{
        display::count,
        error::{Exit, Result},
    },
};

#[derive(Debug, Subcommand)]
pub enum Inbox {
    /// Print a proposal's diff and findings
    Show {
        id: String,
        /// Print each file as it will read, in place of its diff
        #[arg(long)]
        result: bool,
    },
    /// Apply a proposal
    Accept {
        id: String,
        /// Approve one of the gate's findings, or an effect
        #[arg(long, value_name = "ID")]
        approve: Vec<String>,
        /// Leave out a hunk, which stays in the inbox, or a move
        #[arg(long, value_name = "HUNK")]
        skip: Vec<String>,
        /// Make a move that is skipped so far
        #[arg(long, value_name = "MOVE")]
        take: Vec<String>,
        /// Make a doubtful move, but leave its doubtful sentences loaded
        #[arg(long, value_name = "MOVE")]
        keep_doubts: Vec<String>,
    },
    /// Replace what a proposal would write to one note
    Edit {
        id: String,
        note: String,
        /// The new text; `-` is standard input
        #[arg(long, value_name = "FILE")]
        file: PathBuf,
    },
    /// Rebase a proposal onto notes that changed since it was made
    Refresh {
        id: String,
        /// Where both changed the same lines, let the note's version stand
        #[arg(long)]
        drop_overlaps: bool,
    },
    /// Turn a proposal down
    Reject { id: String },
}

pub fn propose(store: &Store, out: Output, file: &Path) -> Result<Exit> {
    out.print(store, &inbox::propose(store, read_input(file)?.text())?, print_submitted)
}

pub fn run(store: &Store, out: Output, action: Option<Inbox>) -> Result<Exit> {
    match action {
        None => out.print(store, &inbox::list(store)?, print_list),
        Some(Inbox::Show { id, result }) => {
            let assessed = output::with_progress("Reading sentences", |progress| inbox::show(store, &id, progress))?;
            out.print(store, &load_change::measure(store, &assessed, result), print_measured)
        }
        Some(Inbox::Accept { id, approve, skip, take, keep_doubts }) => {
            let keeps = keep_doubts.into_iter().map(|id| ProposalAnswer::KeepDoubts { id: id.into(), keep: true });
            let takes = take.into_iter().map(|id| ProposalAnswer::Skip { hunk: id.into(), skip: false });
            let skips = skip.into_iter().map(|hunk| ProposalAnswer::Skip { hunk: hunk.into(), skip: true });
            let approvals =
                approve.into_iter().map(|finding| ProposalAnswer::Approve { finding: finding.into(), approve: true });
            let settled = inbox::accept(store, &id, takes.chain(keeps).chain(skips).chain(approvals).collect(), None)?;
            out.say(&settled, format!("{} `brain undo` takes it back.", settled.sentence()))
        }
        Some(Inbox::Edit { id, note, file }) => {
            let report = inbox::edit(store, &id, &note, read_input(&file)?.bytes().to_vec())?;
            out.print(store, &report, print_proposal)
        }
        Some(Inbox::Refresh { id, drop_overlaps }) => {
            let overlaps = if drop_overlaps { Overlaps::Drop } else { Overlaps::Refuse };
            let refreshed = inbox::refresh_and_show(store, &id, overlaps)?;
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
    print_details(page, store, report);
}

fn print_measured(page: &mut Page, store: &Store, MeasuredProposal { report, loads, results }: &MeasuredProposal) {
    print_summary(page, store, &report.summary);
    print_moves(page, &report.moves);
    print_loads(page, loads);
    let Some(results) = results else { return print_details(page, store, report) };
    page.effects(&report.effects);
    for result in results {
        page.say("").line(Accent, format!("── {}", store.label(&result.note))).verbatim(&result.text);
    }
}

fn print_details(page: &mut Page, store: &Store, report: &ProposalReport) {
    page.effects(&report.effects);
    for conflict in &report.conflicts {
        print_conflict(page.say(""), store, conflict);
    }
    for change in &report.changes {
        print_change(page.say(""), store, change);
        for found in report.losses.iter().filter(|found| found.note == change.note) {
            let is_approved = found.approved && !found.loss.findings.is_empty();
            print_loss(page, &found.loss, if is_approved { " (approved)" } else { "" });
        }
    }
    for warning in &report.recall_warnings {
        page.put(Warn, "  recall  ").say(&warning.message);
    }
}
