//! The work in the background: the queue that tending distils and what it costs, and what the observer advises and
//! sends.

use super::{MAX_LISTED, Page};
use crate::{
    llm::Client,
    ops::{
        background::tend::{
            self,
            audit::{AuditReport, ConversationStatus},
            credit::Credit,
            worker,
        },
        conversations::observe::{
            self, Advice, AdviceStatus, consent,
            report::{self, ObserverStatus, Stats, TaskLedger},
        },
    },
    store::activity::workspace::{self, Workspace},
    sys::{display::count, order::OrderBy},
    tui::prelude::*,
};

const MAX_ADVICE: usize = 20;
const MAX_PASSES: usize = 5;

/// All advice, the latest first.
fn advice(ledgers: &[TaskLedger]) -> Vec<&Advice> {
    let mut all: Vec<_> = ledgers.iter().flat_map(|ledger| ledger.advice.iter().rev()).collect();
    all.order_by_key(|advice| std::cmp::Reverse(advice.at));
    all
}

pub fn describe_observer(snapshot: &Snapshot, page: &mut Page) -> String {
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
        page.entry(&format!("{:<9}", advice.status), style, &advice.finding.message, "");
        let (finding, last_reason) = (&advice.finding, advice.why.last().map_or("", String::as_str));
        let why =
            format!("{} {:.2}, {}. {last_reason}", finding.detector, finding.confidence, store.clock.ago(advice.at));
        page.rows.push(Row::styled(why, theme.muted).after(text(" ".repeat(10), theme.muted)));
    }
    for ledger in ledgers.iter().filter(|ledger| ledger.live) {
        page.heading(format!("Live in {}", ledger.project));
        for pass in ledger.passes.iter().rev().take(MAX_PASSES) {
            page.entry("·", theme.muted, pass.words(), store.clock.ago(pass.at));
        }
        if let Some(sent) = &ledger.last_sent {
            page.heading("What was last sent");
            page.rows.extend(sent.lines().map(|line| Row::styled(line, theme.muted).after(text("│ ", theme.border))));
        }
    }
    let waiting = stats.advice.get(&AdviceStatus::Waiting.to_string()).copied().unwrap_or(0);
    page.needs_attention = waiting > 0;
    let summary = if waiting > 0 { format!("{waiting} waiting") } else { count(stats.calls, "call") };
    format!("{}, {summary}", status.word())
}

pub fn toggle_observer() -> Command {
    Command::read(Lane::Read, |snapshot| {
        let status = ObserverStatus::of(&snapshot.store);
        if status.enabled {
            return Ok(switch(false));
        }
        let question = format!("Observe this workspace? {}", ObserverStatus { enabled: true, ..status }.consequence());
        Ok(Dialog::confirm(question, switch(true)).into())
    })
}

fn switch(is_on: bool) -> Command {
    Command::write_and_say(Touches::Status, move |store| {
        if is_on { consent::enable(store) } else { consent::disable(store) }?;
        Ok(format!("The observer is {} here.", if is_on { "on" } else { "off" }))
    })
}

pub fn toggle_mute() -> Command {
    Command::write_and_say(Touches::Status, |store| {
        let is_muted = consent::set_muted(store, !ObserverStatus::of(store).muted)?.muted;
        Ok(if is_muted { "Muted: no background model call is made here." } else { "Unmuted." }.into())
    })
}

pub fn observe_now() -> Command {
    Command::call_and_say(Touches::Status, |store| {
        Ok(observe::run_pass(store, None)?.pass.map(|pass| pass.words()).unwrap_or_default())
    })
}

pub fn choose_advice() -> Command {
    Command::read(Lane::Read, |Snapshot { store, .. }| {
        let ledgers = TaskLedger::all(store);
        let mut all = advice(&ledgers);
        all.retain(|advice| advice.status != AdviceStatus::Dropped);
        let choices = all.iter().map(|advice| (&advice.finding.message, store.clock.ago(advice.at), keep(advice)));
        Ok(match all[..] {
            [] => Command::say("There is no advice yet."),
            [only] => keep(only),
            _ => Dialog::picker("Turn advice into a note", choices, |command| command).into(),
        })
    })
}

fn keep(advice: &Advice) -> Command {
    let id = advice.id.clone();
    Command::write_and_say(Touches::Notes, move |store| {
        Ok(format!("Remembered as {}.", report::keep(store, &id)?.note.path))
    })
}

pub fn toggle_tending() -> Command {
    Command::read(Lane::Read, |Snapshot { store, .. }| {
        if Workspace::at(&store.paths, &store.paths.cwd).tend {
            return Ok(Command::write_and_say(Touches::Status, |store| Ok(tend::set_tending(store, false)?.sentence)));
        }
        // As with the command, tending can be allowed before there is a model; the answer then says what is missing.
        let model = Client::new(store).map_or("the model that you set up".into(), |client| client.destination());
        let question =
            format!("Send excerpts of this workspace's conversations, and its notes, to {model} in the background?");
        let enable = Command::write_and_say(Touches::Status, |store| Ok(tend::set_tending(store, true)?.sentence));
        Ok(Dialog::confirm(question, enable).into())
    })
}

pub fn tend_now() -> Command {
    Command::write_and_say(Touches::Status, |store| {
        worker::wake(store)?;
        Ok("The worker has started. What it proposes will appear in Review.".into())
    })
}

pub fn check_credit() -> Command {
    Command::call(Touches::Status, |store| {
        let credit = Credit::probe(store);
        Ok(if credit.reason.is_some() { Command::error(credit.standing()) } else { Command::say(credit.standing()) })
    })
}

pub fn describe_tending(snapshot: &Snapshot, page: &mut Page) -> String {
    let (store, theme) = (&snapshot.store, page.theme);
    let (credit, audit, here) =
        (Credit::read(store), AuditReport::of(store), Workspace::at(&store.paths, &store.paths.cwd));
    page.field("Model", credit.standing(), "");
    let spent =
        if credit.spent > 0 { bar(credit.spent as f64 / credit.daily_tokens.max(1) as f64, 12) } else { String::new() };
    page.field("Spend", credit.spend(), spent);
    let state = match (here.muted, here.tend) {
        (true, _) => "muted",
        (false, true) => "on",
        (false, false) => "off",
    };
    page.field("Tending", state, format!("in {}", store.paths.tilde(&workspace::top(&store.paths.cwd))));
    page.heading(format!("Conversations: {}", audit.summary()));
    for audited in audit.conversations.iter().take(MAX_LISTED) {
        let remark =
            [store.clock.ago(audited.at)].into_iter().chain(audited.reason.clone()).collect::<Vec<_>>().join("; ");
        let style = if audited.status == ConversationStatus::Missed { theme.warn } else { theme.accent };
        page.entry(&format!("{:<9}", audited.status), style, &audited.project, remark);
    }
    page.hint(
        "A conversation is archived when it ends. Only where tending is on does the model distil it into proposals.",
    );
    format!("{} queued", audit.queued)
}
