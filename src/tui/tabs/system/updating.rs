//! Updates from the console: the release, the steps as they run, and the way back.

use std::collections::VecDeque;

use strum::VariantArray;

use super::{Page, SystemTab};
use crate::{
    checks::secrets::mask,
    ops::setup::install::{
        Layout,
        release::{Signature, UpdateCheck},
        update::{
            self, PendingUpdate, UpdateMode, UpdateOutcome, UpdatePlan, UpdateProgress, UpdateReport, UpdateStep,
        },
    },
    store::Store,
    sys::{display::clip, error::Result, panics},
    tui::{command::Job, prelude::*},
};

const MAX_LOG: usize = 200;

pub struct RunningUpdate {
    step: UpdateStep,
    log: VecDeque<String>,
}

impl RunningUpdate {
    fn follow(&mut self, progress: UpdateProgress) {
        match progress {
            UpdateProgress::Step(step) => self.step = step,
            UpdateProgress::Log(line) => {
                self.log.push_back(line);
                self.log.drain(..self.log.len().saturating_sub(MAX_LOG));
            }
        }
    }

    pub fn draw(&self, screen: &mut Screen, area: Rect) {
        let theme = screen.theme;
        let steps = UpdateStep::VARIANTS.iter().copied().map(|step| {
            let (mark, style) = match step.cmp(&self.step) {
                std::cmp::Ordering::Less => ("✓ ", theme.good),
                std::cmp::Ordering::Equal => ("◐ ", theme.accent),
                std::cmp::Ordering::Greater => ("○ ", theme.muted),
            };
            Row::plain(step.to_string()).after(text(mark, style))
        });
        let room = usize::from(area.height).saturating_sub(UpdateStep::VARIANTS.len() + 1);
        let tail = self.log.iter().skip(self.log.len().saturating_sub(room));
        let tail = tail.map(|line| Row::styled(clip(line, usize::from(area.width).saturating_sub(2)), theme.muted));
        Pager::new(steps.chain([Row::default()]).chain(tail).collect()).draw(screen, area);
    }
}

pub fn describe(snapshot: &Snapshot, page: &mut Page) -> String {
    let (store, theme, layout) = (&snapshot.store, page.theme, Layout::of(&snapshot.store.paths));
    let Some((receipt, version)) = update::managed(&store.paths).ok().flatten().zip(layout.version()) else {
        page.say(update::UNMANAGED);
        return format!("version {}", env!("CARGO_PKG_VERSION"));
    };
    let last_check = UpdateCheck::load(&store.paths);
    let previous = receipt.previous(&layout).map(|name| format!("a rollback goes to {name}"));
    page.field("Version", version.to_string(), previous.unwrap_or_default());
    let signer = if receipt.signers.is_some() { "with a pinned signer" } else { "with no signer pinned" };
    page.field("Source", mask(receipt.source.as_deref().unwrap_or("none")), signer);
    match &last_check {
        Some(seen) => page.field("Looked", store.clock.ago(seen.at), seen.error.as_deref().unwrap_or_default()),
        None => page.field("Looked", "never", ""),
    }
    page.field("Updates", if receipt.auto { "are silent" } else { "ask first" }, "");
    let Some(release) = last_check.and_then(|seen| seen.release) else { return format!("version {version}") };
    page.heading(format!("Version {}", release.version));
    let (mark, style) = match release.signature {
        Signature::Verified(_) => ("✓", theme.good),
        Signature::Unpinned => ("!", theme.warn),
        Signature::Refused(_) => ("✗", theme.bad),
    };
    page.entry(mark, style, release.signature.to_string(), "");
    page.say("");
    for line in release.notes.lines() {
        page.say(line);
    }
    page.needs_attention = true;
    format!("{} is available", release.version)
}

/// Goes to the section about updates, and runs work that may wait for the release server.
fn call_on_page(work: fn(&Store) -> Result<Command>) -> Command {
    Command::update(|tab: &mut SystemTab, _| tab.show_updates()).and(Command::call(Touches::Status, work))
}

pub fn check() -> Command {
    call_on_page(|store| Ok(finish(Ok(update::check(store)?))))
}

pub fn plan() -> Command {
    call_on_page(|store| match update::plan(store, UpdateMode::Attended)? {
        UpdatePlan::NothingToInstall(report) => Ok(finish(Ok(report))),
        UpdatePlan::Ready(pending) => {
            let question = format!("{} {}", pending.question(), pending.release.signature);
            Ok(Command::Recheck.and(Dialog::confirm(question, install(pending)).into()))
        }
    })
}

pub fn ask_to_roll_back() -> Command {
    let roll_back = Command::call(Touches::Status, |store| Ok(finish(Ok(update::rollback(store)?))));
    Dialog::confirm("Go back to the version before?", roll_back).into()
}

fn install(pending: PendingUpdate) -> Command {
    let running = RunningUpdate { step: UpdateStep::Verify, log: VecDeque::new() };
    let follow = |progress| {
        Command::update(|tab: &mut SystemTab, _| {
            if let Some(running) = &mut tab.running_update {
                running.follow(progress);
            }
        })
    };
    let job = Job::new(Lane::Network, Some(Touches::Notes), move |snapshot, report| {
        // The steps stay on screen until `finish` removes them, so even a panic has to reach it.
        Ok(finish(
            panics::contain(|| pending.commit(&snapshot.store, &mut |progress| report(follow(progress)))).flatten(),
        ))
    });
    Command::update(|tab: &mut SystemTab, _| tab.running_update = Some(running)).and(Command::Run(job))
}

/// Announces how a check, an update or a rollback ended. The checks run again, since the agenda lists a waiting release.
fn finish(outcome: Result<UpdateReport>) -> Command {
    let announce = outcome.map_or_else(Command::error, |report| Command::say(sentence(&report)));
    Command::update(|tab: &mut SystemTab, _| tab.running_update = None).and(Command::Recheck).and(announce)
}

fn sentence(report: &UpdateReport) -> String {
    match &report.outcome {
        UpdateOutcome::Checked { release: None, .. } => "You have the newest version.".into(),
        UpdateOutcome::Checked { release: Some(release), .. } => format!("Version {} is available.", release.version),
        UpdateOutcome::Updated { current, .. } => format!("Updated to {current}. Start the console again to use it."),
        UpdateOutcome::RolledBack { current, .. } => {
            format!("Went back to {current}. Start the console again to use it.")
        }
        UpdateOutcome::Unmanaged { .. } | UpdateOutcome::AutoSet { .. } => report.text(),
    }
}
