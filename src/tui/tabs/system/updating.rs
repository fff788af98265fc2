//! Updates from the console: the release, the steps as they run, and the way back.

use std::collections::VecDeque;

use ratatui::{Frame, layout::Rect, style::Style};

use super::page::Page;
use crate::{
    ops::setup::install::{
        Layout,
        release::{Signature, UpdateCheck},
        update::{
            self, PendingUpdate, UpdateMode, UpdateOutcome, UpdatePlan, UpdateProgress, UpdateReport, UpdateStep,
        },
    },
    sys::{display::clip, error::Result, panics},
    tui::{
        command::{Command, ShellRequest},
        jobs::{Job, Lane, Reply},
        snapshot::{Snapshot, Touches},
        theme::Theme,
        view::{Dialog, Pager, Row, text},
    },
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

    pub fn draw(&self, frame: &mut Frame, theme: &Theme, area: Rect) {
        let steps = UpdateStep::ALL.into_iter().map(|step| {
            let (mark, style) = match step.cmp(&self.step) {
                std::cmp::Ordering::Less => ("✓ ", theme.good),
                std::cmp::Ordering::Equal => ("◐ ", theme.accent),
                std::cmp::Ordering::Greater => ("○ ", theme.muted),
            };
            Row::new([text(step.label(), Style::new())]).after(text(mark, style))
        });
        let tail = self
            .log
            .iter()
            .skip(self.log.len().saturating_sub(usize::from(area.height).saturating_sub(UpdateStep::ALL.len() + 1)));
        let tail =
            tail.map(|line| Row::new([text(clip(line, usize::from(area.width).saturating_sub(2)), theme.muted)]));
        Pager::new(steps.chain([Row::default()]).chain(tail).collect()).draw(frame, theme, area, 0..0);
    }
}

pub fn describe(snapshot: &Snapshot, page: &mut Page) -> String {
    let (store, theme, layout) = (&snapshot.store, page.theme, Layout::of(&snapshot.store.paths));
    let Some((receipt, version)) = update::managed(&store.paths).ok().flatten().zip(layout.version()) else {
        page.say(update::UNMANAGED);
        return format!("version {}", env!("CARGO_PKG_VERSION"));
    };
    let last_check = UpdateCheck::load(&store.paths);
    page.entry(
        "Version",
        theme.muted,
        version.to_string(),
        receipt.previous(&layout).map(|name| format!("a rollback goes to {name}")).unwrap_or_default(),
    );
    page.entry(
        "Source ",
        theme.muted,
        crate::checks::secrets::mask(receipt.source.as_deref().unwrap_or("none")),
        if receipt.signers.is_some() { "with a pinned signer" } else { "with no signer pinned" },
    );
    page.entry(
        "Looked ",
        theme.muted,
        last_check.as_ref().map_or("never".into(), |seen| store.clock.ago(seen.at)),
        last_check.as_ref().and_then(|seen| seen.error.clone()).unwrap_or_default(),
    );
    page.entry("Updates", theme.muted, if receipt.auto { "are silent" } else { "ask first" }, "");
    let Some(release) = last_check.and_then(|seen| seen.release) else { return format!("version {version}") };
    page.heading(format!("Version {}", release.version));
    let (mark, style) = match release.signature {
        Signature::Verified(_) => ("✓", theme.good),
        Signature::Unpinned => ("!", theme.warn),
        Signature::Refused(_) => ("✗", theme.bad),
    };
    page.entry(mark, style, release.signature.words(), "");
    page.say("");
    for line in release.notes.lines() {
        page.say(line);
    }
    page.needs_care = true;
    format!("{} is available", release.version)
}

pub enum Message {
    Offered(Box<PendingUpdate>),
    Confirmed(Box<PendingUpdate>),
    Progress(UpdateProgress),
    /// Of a check, an update or a rollback.
    Finished(Box<Result<UpdateReport>>),
}

fn finished(report: UpdateReport) -> Message {
    Message::Finished(Box::new(Ok(report)))
}

pub fn check() -> Command<Message> {
    Command::call(Touches::Status, |store| update::check(store).map(finished))
}

pub fn plan() -> Command<Message> {
    Command::call(Touches::Status, |store| {
        Ok(match update::plan(store, UpdateMode::Attended)? {
            UpdatePlan::NothingToInstall(report) => finished(report),
            UpdatePlan::Ready(pending) => Message::Offered(Box::new(pending)),
        })
    })
}

pub fn ask_to_roll_back() -> Command<Message> {
    let roll_back = Command::call(Touches::Status, |store| update::rollback(store).map(finished));
    Dialog::confirm("Go back to the version before?", roll_back).into()
}

fn install(pending: PendingUpdate) -> Command<Message> {
    Command::Run(Job::new(Lane::Network, Some(Touches::Notes), |snapshot, report| {
        // The steps stay on screen until a message ends them, so even a panic has to become one.
        let outcome =
            panics::contain(|| pending.commit(&snapshot.store, &mut |progress| report(Message::Progress(progress))));
        Ok(Reply::Message(Message::Finished(Box::new(outcome.flatten()))))
    }))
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

pub fn receive(message: Message, running: &mut Option<RunningUpdate>) -> Command<Message> {
    // The agenda lists a waiting release.
    let recheck = Command::from(ShellRequest::Recheck);
    match message {
        Message::Offered(pending) => {
            let question = format!("{} {}", pending.question(), pending.release.signature.words());
            recheck.and(Dialog::confirm(question, Command::Send(Message::Confirmed(pending))).into())
        }
        Message::Confirmed(pending) => {
            *running = Some(RunningUpdate { step: UpdateStep::Verify, log: VecDeque::new() });
            install(*pending)
        }
        Message::Progress(progress) => {
            if let Some(running) = running {
                running.follow(progress);
            }
            Command::None
        }
        Message::Finished(outcome) => {
            *running = None;
            recheck.and(match *outcome {
                Ok(report) => Command::say(sentence(&report)),
                Err(error) => Command::error(error),
            })
        }
    }
}
