//! The observer in the console: what it advises and sends, as it happens.

use super::pages::Page;
use crate::{
    ops::observe::{
        Advice, Status, consent, pass, report,
        report::{Ledger, Standing, Stats},
    },
    sys::display::count,
    tui::{
        app::App,
        dialog::Dialog,
        view::{Row, text},
        world::World,
    },
};

const MAX_ADVICE: usize = 20;
const MAX_PASSES: usize = 5;

/// The latest first.
fn advice(ledgers: &[Ledger]) -> Vec<&Advice> {
    let mut all: Vec<_> = ledgers.iter().flat_map(|ledger| ledger.advice.iter().rev()).collect();
    all.sort_by_key(|advice| std::cmp::Reverse(advice.at));
    all
}

pub fn describe(world: &World, page: &mut Page) -> String {
    let (store, theme) = (&world.store, page.theme);
    let (standing, ledgers) = (Standing::of(store), Ledger::all(store));
    page.say(format!(
        "It is {} in {}. {}",
        standing.word(),
        store.paths.tilde(&standing.workspace),
        standing.consequence()
    ));
    standing.warnings.iter().for_each(|warning| page.entry("!", theme.warn, warning, ""));
    if ledgers.is_empty() {
        page.heading("What it watches for");
        standing
            .detectors
            .iter()
            .filter(|listed| listed.on)
            .for_each(|listed| page.entry("·", theme.muted, &listed.detector.about, ""));
        page.hint("It speaks up rarely, within a budget. `brain observe preview` prints exactly what it would send.");
        return standing.word().into();
    }
    let stats = Stats::of(store, &ledgers);
    page.say("");
    page.entry("Work ", theme.muted, stats.work(), "");
    page.entry("Spend", theme.muted, stats.spend(&standing.settings), "");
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
        ledger
            .passes
            .iter()
            .rev()
            .take(MAX_PASSES)
            .for_each(|pass| page.entry("·", theme.muted, pass.words(), store.clock.ago(pass.at)));
        if let Some(sent) = &ledger.last_sent {
            page.heading("What was last sent");
            page.rows
                .extend(sent.lines().map(|line| Row::new([text(line, theme.muted)]).after(text("│ ", theme.border))));
        }
    }
    let waiting = stats.advice.get(Status::Waiting.label()).copied().unwrap_or(0);
    page.needs_care = waiting > 0;
    format!(
        "{}, {}",
        standing.word(),
        if waiting > 0 { format!("{waiting} waiting") } else { count(stats.calls, "call") }
    )
}

impl App {
    pub(super) fn toggle_observing(&mut self) {
        let standing = Standing::of(&self.world.store);
        if standing.enabled {
            return self
                .write(|world| consent::enable(&world.store, false).map(|_| "The observer is off here.".into()));
        }
        let question = format!("Observe this workspace? {}", Standing { enabled: true, ..standing }.consequence());
        self.dialog = Some(Dialog::confirm(question, |app| {
            app.write(|world| consent::enable(&world.store, true).map(|_| "The observer is on here.".into()))
        }));
    }

    pub(super) fn toggle_mute(&mut self) {
        self.write(|world| {
            let is_muted = consent::mute(&world.store, !Standing::of(&world.store).muted)?.muted;
            Ok(if is_muted { "Muted: no background model call is made here." } else { "Unmuted." }.into())
        });
    }

    pub(super) fn observe_now(&mut self) {
        self.in_background(
            |store| pass::run(store, None),
            |app, task| app.say(task.passes.last().map(|pass| pass.words()).unwrap_or_default()),
        );
    }

    pub(super) fn keep_advice(&mut self) {
        let ledgers = Ledger::all(&self.world.store);
        let kept: Vec<Advice> =
            advice(&ledgers).into_iter().filter(|advice| advice.status != Status::Dropped).cloned().collect();
        let choices =
            kept.iter().map(|advice| (advice.finding.message.clone(), self.world.store.clock.ago(advice.at))).collect();
        let (number, keep) = (kept.len(), move |app: &mut App, at: usize| {
            let id = kept[at].id.clone();
            app.write(move |world| {
                report::keep(&world.store, &id).map(|written| format!("Remembered as {}.", written.note.path))
            });
        });
        match number {
            0 => self.say("There is no advice yet."),
            1 => keep(self, 0),
            _ => self.dialog = Some(Dialog::picker("Turn advice into a note", choices, keep)),
        }
    }
}
