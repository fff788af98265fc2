//! What each section of the System tab says.

use ratatui::style::Style;

use crate::{
    ops::{
        connect::probe,
        tend::{audit, audit::Standing, credit::Credit},
    },
    store::activity::{usage::Utility, workspace, workspace::Workspace},
    sys::display::count,
    tui::{
        keymap::Action,
        theme::Theme,
        view::{Row, bar, text},
        world::World,
    },
};

/// Rows of one list.
const MAX_LISTED: usize = 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Section {
    Wiring,
    Queue,
    Observer,
    Usage,
    Update,
}

pub struct Page {
    pub section: Section,
    pub summary: String,
    pub needs_care: bool,
    pub rows: Vec<Row>,
    pub(super) theme: Theme,
}

impl Page {
    pub(super) fn say(&mut self, words: impl AsRef<str>) {
        self.rows.push(Row::new([text(words, Style::new())]));
    }

    pub(super) fn hint(&mut self, words: &str) {
        self.rows.extend([Row::default(), Row::new([text(words, self.theme.muted)])]);
    }

    pub(super) fn heading(&mut self, words: impl AsRef<str>) {
        self.rows.extend((!self.rows.is_empty()).then(Row::default));
        self.rows.push(Row::new([text(words, self.theme.heading)]));
    }

    pub(super) fn entry(&mut self, label: &str, style: Style, words: impl AsRef<str>, remark: impl AsRef<str>) {
        self.rows.push(
            Row::new([text(words, Style::new()), text(format!("  {}", remark.as_ref()), self.theme.muted)])
                .after(text(format!("{label} "), style)),
        );
    }
}

impl Section {
    pub const ALL: [Self; 5] = [Self::Wiring, Self::Queue, Self::Observer, Self::Usage, Self::Update];

    pub fn title(self) -> &'static str {
        ["Wiring", "Queue and spend", "Observer", "Use of notes", "Updates"][self as usize]
    }

    /// The keys that the footer shows with it.
    pub fn actions(self) -> &'static [Action] {
        match self {
            Self::Wiring => &[Action::Wire],
            Self::Queue => &[Action::ToggleTend, Action::Tend, Action::Probe],
            Self::Observer => &[Action::ToggleObserve, Action::Mute, Action::KeepAdvice, Action::ObserveNow],
            Self::Usage => &[],
            Self::Update => &[Action::LookForUpdate, Action::Update, Action::RollBack],
        }
    }

    pub fn read(self, world: &World, theme: &Theme) -> Page {
        let mut page =
            Page { section: self, summary: String::new(), needs_care: false, rows: Vec::new(), theme: *theme };
        page.summary = match self {
            Self::Wiring => wiring(world, &mut page),
            Self::Queue => queue(world, &mut page),
            Self::Observer => super::observing::describe(world, &mut page),
            Self::Usage => usage(world, &mut page),
            Self::Update => super::updating::describe(world, &mut page),
        };
        page
    }
}

fn wiring(world: &World, page: &mut Page) -> String {
    let (wires, theme) =
        (probe::wires(&world.store).inspect_err(|error| page.say(error.to_string())).unwrap_or_default(), page.theme);
    if wires.is_empty() {
        page.say("Claude Code is not connected, so its conversations start without memory and are not archived.");
        page.hint("Press i to see the change to its settings. For Cursor, Codex or Gemini, run `brain hooks --tool cursor` and so on.");
        return "not connected".into();
    }
    page.heading("Claude Code's hooks");
    for wire in &wires {
        let fault = wire.fault.clone().or_else(|| wire.last.as_ref()?.error.clone());
        let fired = wire.last.as_ref().map_or("has not fired yet".into(), |last| {
            format!("{}, in {} ms", world.store.clock.ago(last.at), last.milliseconds)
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

fn queue(world: &World, page: &mut Page) -> String {
    let (store, theme) = (&world.store, page.theme);
    let (credit, all, here) =
        (Credit::of(store, false), audit::conversations(store), Workspace::at(&store.paths, &store.paths.cwd));
    page.entry("Model  ", theme.muted, credit.standing(), "");
    page.entry(
        "Spend  ",
        theme.muted,
        credit.spend(),
        if credit.spent > 0 { bar(credit.spent as f64 / credit.daily_tokens.max(1) as f64, 12) } else { String::new() },
    );
    page.entry(
        "Tending",
        theme.muted,
        if here.muted {
            "muted"
        } else if here.tend {
            "on"
        } else {
            "off"
        },
        format!("in {}", store.paths.tilde(&workspace::top(&store.paths.cwd))),
    );
    page.heading(format!(
        "Conversations: {}",
        Standing::ALL.map(|standing| format!("{} {}", audit::count(&all, standing), standing.label())).join(", ")
    ));
    for audited in all.iter().take(MAX_LISTED) {
        let remark =
            [store.clock.ago(audited.at)].into_iter().chain(audited.reason.clone()).collect::<Vec<_>>().join("; ");
        page.entry(
            &format!("{:<9}", audited.status.label()),
            if audited.status == Standing::Missed { theme.warn } else { theme.accent },
            &audited.project,
            remark,
        );
    }
    page.hint(
        "A conversation is archived when it ends. Only where tending is on does the model distil it into proposals.",
    );
    format!("{} queued", audit::count(&all, Standing::Queued))
}

fn usage(world: &World, page: &mut Page) -> String {
    let (utility, theme) = (Utility::of(&world.store.paths, &world.catalog), page.theme);
    for (title, list) in [
        ("Most used", &utility.most_used),
        ("Suggested, never opened", &utility.never_opened),
        ("Unused", &utility.unused),
    ] {
        page.heading(format!("{title}: {}", list.len()));
        list.iter()
            .take(MAX_LISTED)
            .for_each(|counted| page.entry("", theme.muted, world.store.label(&counted.note), counted.usage.words()));
    }
    format!("{} opened", count(utility.most_used.len(), "note"))
}
