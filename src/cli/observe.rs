//! `observe`.

use std::{path::PathBuf, time::Duration};

use clap::Subcommand;

use super::output::{self, Output, Page, Tone::*};
use crate::{
    ops::{
        background::tend::worker,
        conversations::observe::{
            self, Advice, AdviceStatus, consent, pass,
            report::{self, ObserverStatus},
        },
    },
    store::Store,
    sys::{
        display::{count, shell_word},
        error::{Exit, Result},
    },
};

/// Passes of one conversation that are shown to a person; JSON has them all.
const MAX_PASSES: usize = 10;

#[derive(Debug, Subcommand)]
pub enum Observe {
    /// Observe this workspace's conversations
    Enable {
        #[arg(long, short, hide = true)]
        yes: bool,
    },
    /// Stop observing them
    Disable,
    /// Stop every background model call and all advice here, and go on observing locally
    Mute,
    /// Let calls and advice go on; the next pass covers the gap
    Unmute,
    /// Print exactly what would be sent, and send nothing
    Preview {
        /// By default, this workspace's latest conversation
        transcript: Option<PathBuf>,
    },
    /// Run a pass now
    Run {
        /// By default, this workspace's latest conversation
        transcript: Option<PathBuf>,
    },
    /// Explain every pass, and what became of each piece of advice
    Why,
    /// Count passes, tokens and advice
    Stats,
    /// Turn a piece of advice into a note
    Keep {
        /// Its id, from `observe why`
        advice: String,
    },
    /// Change one of the observer's settings for this workspace alone
    Set {
        key: String,
        /// Without one, the global setting applies again
        value: Option<String>,
    },
    /// Let a detector read the files and run the commands that it names, in this workspace
    Grant {
        detector: String,
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
    /// Take that back
    Revoke { detector: String },
    /// Delete this workspace's ledgers, or all of them
    Forget {
        #[arg(value_parser = ["all"])]
        all: Option<String>,
        #[arg(long, short, hide = true)]
        yes: bool,
    },
    #[command(hide = true)]
    Work { task: String },
}

pub fn run(store: &Store, out: Output, action: Option<Observe>) -> Result<Exit> {
    let Some(action) = action else { return out.print(store, &ObserverStatus::of(store), print_in_full) };
    let show = |status| out.print(store, &status, print_status);
    let show_in_full = |status| out.print(store, &status, print_in_full);
    match action {
        Observe::Enable { .. } => show(consent::enable(store)?),
        Observe::Disable => show(consent::disable(store)?),
        Observe::Mute => show(consent::set_muted(store, true)?),
        Observe::Unmute => show(consent::set_muted(store, false)?),
        Observe::Set { key, value } => show_in_full(consent::set(store, &key, value.as_deref())?),
        Observe::Revoke { detector } => show_in_full(consent::revoke(store, &detector)?),
        Observe::Grant { detector, yes } => {
            let plan = consent::GrantPlan::prepare(store, &detector)?;
            if let Some(question) = plan.question() {
                out.confirm(yes, &question)?;
            }
            show_in_full(plan.commit(store)?)
        }
        Observe::Preview { transcript } => {
            out.print(store, &observe::preview(store, transcript.as_deref())?, print_preview)
        }
        Observe::Run { transcript } => out.print(store, &observe::run_pass(store, transcript.as_deref())?, print_pass),
        Observe::Work { task } => {
            let time_limit = pass::time_limit(store);
            worker::leave_session(time_limit + Duration::from_secs(1));
            pass::work(store, &task, time_limit)?;
            Ok(Exit::Done)
        }
        Observe::Why => out.print(store, &report::why(store)?, print_ledgers),
        Observe::Stats => out.print(store, &report::stats(store)?, print_stats),
        Observe::Keep { advice } => {
            let written = report::keep(store, &advice)?;
            out.say(&written, format!("Remembered as {}.", store.label(&written.note)))
        }
        Observe::Forget { all, .. } => {
            let report = observe::forget(store, all.is_some())?;
            out.say(&report, format!("Deleted {}.", count(report.forgotten, "ledger")))
        }
    }
}

fn print_status(page: &mut Page, store: &Store, status: &ObserverStatus) {
    for warning in &status.warnings {
        output::warn(warning);
    }
    let workspace = store.paths.tilde(&status.workspace);
    page.say(format!("The observer is {} in {workspace}. {}", status.word(), status.consequence()));
}

fn print_in_full(page: &mut Page, store: &Store, status: &ObserverStatus) {
    print_status(page, store, status);
    page.say("");
    for listed in &status.detectors {
        let detector = &listed.detector;
        let remark = if !listed.on {
            "off".into()
        } else if !listed.granted {
            format!("asks for more: `brain observe grant {}`", shell_word(&detector.name))
        } else if detector.question.is_none() {
            "needs no model".into()
        } else {
            String::new()
        };
        page.put(Accent, format!("{:<20}", detector.name))
            .put(Plain, &detector.about)
            .line(Muted, format!("  {remark}"));
    }
    page.say("");
    if let Ok(serde_json::Value::Object(settings)) = serde_json::to_value(&status.settings) {
        page.lines(Muted, settings.iter().map(|(key, value)| format!("{key} = {value}")));
    }
}

fn print_preview(page: &mut Page, _: &Store, preview: &pass::PassPreview) {
    if let (Some(system), Some(text)) = (&preview.system, &preview.text) {
        page.verbatim(&format!("{system}\n\n{text}"));
        let most = count(preview.most_tokens, "token");
        output::warn(&format!("Nothing was sent. This would take at most {most}."));
    } else {
        page.say("There is nothing new to send.");
    }
}

fn print_pass(page: &mut Page, _: &Store, report: &pass::PassReport) {
    page.lines(Plain, report.pass.as_ref().map(|pass| pass.words()));
    print_advice(page, &report.advice);
}

fn print_stats(page: &mut Page, store: &Store, stats: &report::Stats) {
    let spend = stats.spend(&ObserverStatus::of(store).settings);
    for (label, words) in [("Work", stats.work()), ("Spend", spend), ("Advice", stats.outcomes())] {
        page.put(Accent, format!("{label:<8}")).say(words);
    }
}

fn print_ledgers(page: &mut Page, store: &Store, ledgers: &report::Ledgers) {
    for ledger in ledgers.tasks.iter().rev() {
        let state = if ledger.live { "live" } else { "ended" };
        page.put(Strong, &ledger.project).line(Muted, format!("  {state}, {}", store.clock.ago(ledger.seen)));
        for pass in &ledger.passes[ledger.passes.len().saturating_sub(MAX_PASSES)..] {
            page.put(Muted, format!("  {:<12}", store.clock.ago(pass.at))).say(pass.words());
        }
        if ledger.passes.is_empty() {
            page.say("  No pass was due yet.");
        }
        print_advice(page, &ledger.advice);
    }
    if ledgers.tasks.is_empty() {
        let state = ObserverStatus::of(store).word();
        page.say(format!("No conversation has been observed. The observer is {state} here."));
    }
}

fn print_advice(page: &mut Page, all: &[Advice]) {
    for advice in all {
        let finding = &advice.finding;
        let tone = if advice.status == AdviceStatus::Dropped { Muted } else { Plain };
        page.put(Accent, format!("  {:<12}", advice.id)).line(tone, &finding.message);
        let source = finding.note.as_ref().map(|note| format!(", against {note}")).unwrap_or_default();
        let basis = format!("{} at {:.2}{source}: \"{}\"", finding.detector, finding.confidence, finding.evidence);
        page.lines(Muted, std::iter::once(&basis).chain(&advice.why).map(|line| format!("{:14}{line}", "")));
    }
}
