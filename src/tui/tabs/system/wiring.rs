//! Claude Code's hooks: whether each fires, and adding or removing them.

use super::page::Page;
use crate::{
    ops::{
        connect::{
            probe,
            settings::{SettingsPart, SettingsPlan},
        },
        install,
    },
    tui::{
        command::Command,
        context::Context,
        jobs::Lane,
        snapshot::{Snapshot, Touches},
        view::{Dialog, Row, text},
    },
};

pub enum Message {
    Planned(Box<SettingsPlan>),
}

pub fn plan_install() -> Command<Message> {
    Command::read(Lane::Read, |snapshot| {
        Ok(Message::Planned(Box::new(SettingsPlan::add(&snapshot.store, SettingsPart::ALL)?)))
    })
}

pub fn plan_removal() -> Command<Message> {
    Command::read(Lane::Read, |snapshot| {
        Ok(Message::Planned(Box::new(SettingsPlan::uninstall(&snapshot.store.paths)?)))
    })
}

pub fn receive(Message::Planned(plan): Message, context: &Context) -> Command<Message> {
    if !plan.changed {
        return Command::say("The settings need no change.");
    }
    let style = |line: &str| match line.chars().next() {
        Some('+') => context.theme.added,
        Some('-') => context.theme.removed,
        _ => context.theme.muted,
    };
    let rows = plan.diff.lines().map(|line| Row::new([text(line, style(line))])).collect();
    let question =
        format!("Make this change to {}? The old version is backed up.", context.store().paths.tilde(&plan.file));
    let apply = Command::write_and_say(Touches::Status, |snapshot| {
        install::rewire(&snapshot.store, *plan)?;
        Ok("Changed. It applies from the next conversation.".into())
    });
    Dialog::confirm_after(question, rows, apply).into()
}

pub fn describe(snapshot: &Snapshot, page: &mut Page) -> String {
    let (wires, theme) = (
        probe::wires(&snapshot.store).inspect_err(|error| page.say(error.to_string())).unwrap_or_default(),
        page.theme,
    );
    if wires.is_empty() {
        page.say("Claude Code is not connected, so its conversations start without memory and are not archived.");
        page.hint("Press i to see the change to its settings. For Cursor, Codex or Gemini, run `brain hooks --tool cursor` and so on.");
        return "not connected".into();
    }
    page.heading("Claude Code's hooks");
    for wire in &wires {
        let fault = wire.fault.clone().or_else(|| wire.last.as_ref()?.error.clone());
        let fired = wire.last.as_ref().map_or("has not fired yet".into(), |last| {
            format!("{}, in {} ms", snapshot.store.clock.ago(last.at), last.milliseconds)
        });
        page.needs_care |= fault.is_some();
        page.entry(
            if fault.is_some() { "✗" } else { "✓" },
            if fault.is_some() { theme.bad } else { theme.good },
            format!("{:<19}", wire.event),
            fault.unwrap_or(fired),
        );
    }
    page.hint("Each command was run just now. `brain hooks` prints the rules for CLAUDE.md, and the line that adds the MCP tools.");
    if page.needs_care { "a hook fails" } else { "connected" }.into()
}
