//! The observer in the console: what it advises and sends, as it happens.

use super::page::Page;
use crate::{
    ops::conversations::observe::{
        self, Advice, AdviceStatus, ObserverChange,
        report::{self, ObserverStatus, Stats, TaskLedger},
    },
    sys::display::count,
    tui::{
        command::Command,
        context::Context,
        jobs::Lane,
        snapshot::{Snapshot, Touches},
        view::{Dialog, Row, text},
    },
};

const MAX_ADVICE: usize = 20;
const MAX_PASSES: usize = 5;

/// The latest first.
fn advice(ledgers: &[TaskLedger]) -> Vec<&Advice> {
    let mut all: Vec<_> = ledgers.iter().flat_map(|ledger| ledger.advice.iter().rev()).collect();
    all.sort_by_key(|advice| std::cmp::Reverse(advice.at));
    all
}

pub fn describe(snapshot: &Snapshot, page: &mut Page) -> String {
    let (store, theme) = (&snapshot.store, page.theme);
    let (status, ledgers) = (ObserverStatus::of(store), TaskLedger::all(store));
    page.say(format!("It is {} in {}. {}", status.word(), store.paths.tilde(&status.workspace), status.consequence()));
    for warning in &status.warnings {
        page.entry("!", theme.warn, warning, "");
    }
    if ledgers.is_empty() {
        page.heading("What it watches for");
        for listed in status.detectors.iter().filter(|listed| listed.on) {
            page.entry("·", theme.muted, &listed.detector.about, "");
        }
        page.hint("It speaks up rarely, within a budget. `brain observe preview` prints exactly what it would send.");
        return status.word().into();
    }
    let stats = Stats::of(store, &ledgers);
    page.say("");
    page.entry("Work ", theme.muted, stats.work(), "");
    page.entry("Spend", theme.muted, stats.spend(&status.settings), "");
    page.heading(format!("Advice: {}", stats.outcomes()));
    for advice in advice(&ledgers).into_iter().take(MAX_ADVICE) {
        let style = [theme.muted, theme.warn, theme.good, theme.muted][advice.status as usize];
        page.entry(&format!("{:<9}", advice.status.label()), style, &advice.finding.message, "");
        let why = format!(
            "{} {:.2}, {}. {}",
            advice.finding.detector,
            advice.finding.confidence,
            store.clock.ago(advice.at),
            advice.why.last().map_or("", String::as_str)
        );
        page.rows.push(Row::new([text(why, theme.muted)]).after(text(" ".repeat(10), theme.muted)));
    }
    for ledger in ledgers.iter().filter(|ledger| ledger.live) {
        page.heading(format!("Live in {}", ledger.project));
        for pass in ledger.passes.iter().rev().take(MAX_PASSES) {
            page.entry("·", theme.muted, pass.words(), store.clock.ago(pass.at));
        }
        if let Some(sent) = &ledger.last_sent {
            page.heading("What was last sent");
            page.rows
                .extend(sent.lines().map(|line| Row::new([text(line, theme.muted)]).after(text("│ ", theme.border))));
        }
    }
    let waiting = stats.advice.get(AdviceStatus::Waiting.label()).copied().unwrap_or(0);
    page.needs_care = waiting > 0;
    format!(
        "{}, {}",
        status.word(),
        if waiting > 0 { format!("{waiting} waiting") } else { count(stats.calls, "call") }
    )
}

pub enum Message {
    ReadToToggle(Box<ObserverStatus>),
    /// What could become a note, the latest first.
    Advice(Vec<Advice>),
}

pub fn toggle() -> Command<Message> {
    Command::read(Lane::Read, |snapshot| Ok(Message::ReadToToggle(Box::new(ObserverStatus::of(&snapshot.store)))))
}

fn configure(change: ObserverChange, sentence: &'static str) -> Command<Message> {
    Command::write_and_say(Touches::Status, move |snapshot| {
        observe::configure(&snapshot.store, change)?;
        Ok(sentence.into())
    })
}

pub fn toggle_mute() -> Command<Message> {
    Command::write_and_say(Touches::Status, |Snapshot { store, .. }| {
        let change = if ObserverStatus::of(store).muted { ObserverChange::Unmute } else { ObserverChange::Mute };
        let is_muted = observe::configure(store, change)?.muted;
        Ok(if is_muted { "Muted: no background model call is made here." } else { "Unmuted." }.into())
    })
}

pub fn observe_now() -> Command<Message> {
    Command::call_and_say(Touches::Status, |store| {
        Ok(observe::run_pass(store, None)?.pass.map(|pass| pass.words()).unwrap_or_default())
    })
}

pub fn choose_advice() -> Command<Message> {
    Command::read(Lane::Read, |snapshot| {
        let ledgers = TaskLedger::all(&snapshot.store);
        Ok(Message::Advice(
            advice(&ledgers).into_iter().filter(|advice| advice.status != AdviceStatus::Dropped).cloned().collect(),
        ))
    })
}

fn keep(advice: &Advice) -> Command<Message> {
    let id = advice.id.clone();
    Command::write_and_say(Touches::Notes, move |snapshot| {
        Ok(format!("Remembered as {}.", report::keep(&snapshot.store, &id)?.note.path))
    })
}

pub fn receive(message: Message, context: &Context) -> Command<Message> {
    match message {
        Message::ReadToToggle(status) if status.enabled => {
            configure(ObserverChange::Disable, "The observer is off here.")
        }
        Message::ReadToToggle(status) => {
            let question =
                format!("Observe this workspace? {}", ObserverStatus { enabled: true, ..*status }.consequence());
            Dialog::confirm(question, configure(ObserverChange::Enable, "The observer is on here.")).into()
        }
        Message::Advice(all) if all.is_empty() => Command::say("There is no advice yet."),
        Message::Advice(all) if all.len() == 1 => keep(&all[0]),
        Message::Advice(all) => {
            let clock = context.store().clock;
            let choices = all.iter().map(|advice| (advice.finding.message.clone(), clock.ago(advice.at))).collect();
            Dialog::picker("Turn advice into a note", choices, move |at| keep(&all[at])).into()
        }
    }
}
