//! The agents' hooks: whether each fires, and adding or removing them.

use super::Page;
use crate::{
    agents::{self, Agent},
    ops::setup::{
        connect::{probe, settings::SettingsPlan},
        install,
    },
    store::Store,
    sys::error::Result,
    tui::prelude::*,
};

pub fn connect() -> Command {
    choose_agent("Connect which agent?", |store, agent| SettingsPlan::install(store, agent, &[]))
}

pub fn disconnect() -> Command {
    choose_agent("Disconnect which agent?", |store, agent| SettingsPlan::uninstall(&store.paths, agent))
}

fn choose_agent(question: &str, plan: fn(&Store, &'static Agent) -> Result<SettingsPlan>) -> Command {
    let pick = move |agent| {
        Command::read(Lane::Read, move |Snapshot { store, theme, .. }| Ok(confirm(store, theme, plan(store, agent)?)))
    };
    Dialog::picker(question, agents::wirable().map(|agent| (agent.name, "", agent)), pick).into()
}

fn confirm(store: &Store, theme: &Theme, plan: SettingsPlan) -> Command {
    if !plan.changes_anything() {
        return Command::say("The settings need no change.");
    }
    let style = |line: &str| match line.chars().next() {
        Some('+') => theme.added,
        Some('-') => theme.removed,
        _ => theme.muted,
    };
    let rows =
        plan.changes().flat_map(|change| change.diff.lines()).map(|line| Row::styled(line, style(line))).collect();
    let question = format!("Make this change to {}? The old version is backed up.", plan.files(&store.paths));
    let apply = Command::write_and_say(Touches::Status, |store| {
        let done = install::extras::rewire(store, plan)?;
        Ok(format!("Changed. {}", done.next_step.unwrap_or("It applies from the next conversation.")))
    });
    Dialog::confirm_after(question, rows, apply).into()
}

pub fn describe(snapshot: &Snapshot, page: &mut Page) -> String {
    let connected = agents::wirable().filter(|agent| describe_agent(snapshot, agent, page)).count();
    if connected == 0 {
        page.say("No agent is connected. Each still loads its own files, but is not pointed to other notes, and its conversations are not archived.");
        page.hint("Press i to connect Claude Code, Codex, Gemini CLI or Copilot. For Cursor, run `brain hooks --tool cursor`.");
        return "not connected".into();
    }
    page.hint("Each command was run just now. Press i to connect another agent. `brain hooks` prints the rules for its instructions.");
    if page.needs_attention { "a hook fails" } else { "connected" }.into()
}

/// Lists an agent's hooks, and returns whether it has any.
fn describe_agent(snapshot: &Snapshot, agent: &'static Agent, page: &mut Page) -> bool {
    let theme = page.theme;
    let wires =
        probe::wires(&snapshot.store, agent).inspect_err(|error| page.say(error.to_string())).unwrap_or_default();
    if wires.is_empty() {
        return false;
    }
    page.heading(format!("{}'s hooks", agent.name));
    for wire in &wires {
        let fault = wire.fault.clone().or_else(|| wire.last.as_ref()?.error.clone());
        let fired = wire.last.as_ref().map_or("has not fired yet".into(), |last| {
            format!("{}, in {} ms", snapshot.store.clock.ago(last.at), last.milliseconds)
        });
        page.needs_attention |= fault.is_some();
        let (mark, style) = if fault.is_some() { ("✗", theme.bad) } else { ("✓", theme.good) };
        page.entry(mark, style, format!("{:<19}", wire.event), fault.unwrap_or(fired));
    }
    if let Some(step) = probe::next_step(&snapshot.store.paths, agent, &wires) {
        page.say(step);
    }
    true
}
