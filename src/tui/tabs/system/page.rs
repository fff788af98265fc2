//! The sections of the System tab, and the text of one as it is built.

use ratatui::style::Style;

use super::actions::Action;
use crate::tui::{
    theme::Theme,
    view::{Row, text},
};

/// Rows of one list.
pub const MAX_LISTED: usize = 20;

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
    pub theme: Theme,
}

impl Page {
    pub fn new(section: Section, theme: Theme) -> Self {
        Self { section, summary: String::new(), needs_care: false, rows: Vec::new(), theme }
    }

    pub fn say(&mut self, words: impl AsRef<str>) {
        self.rows.push(Row::new([text(words, Style::new())]));
    }

    pub fn hint(&mut self, words: &str) {
        self.rows.extend([Row::default(), Row::new([text(words, self.theme.muted)])]);
    }

    pub fn heading(&mut self, words: impl AsRef<str>) {
        if !self.rows.is_empty() {
            self.rows.push(Row::default());
        }
        self.rows.push(Row::new([text(words, self.theme.heading)]));
    }

    pub fn entry(&mut self, label: &str, style: Style, words: impl AsRef<str>, remark: impl AsRef<str>) {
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
            Self::Wiring => &[Action::InstallHooks],
            Self::Queue => &[Action::ToggleTending, Action::TendNow, Action::CheckCredit],
            Self::Observer => &[Action::ToggleObserver, Action::ToggleMute, Action::KeepAdvice, Action::ObserveNow],
            Self::Usage => &[],
            Self::Update => &[Action::LookForUpdate, Action::Update, Action::RollBack],
        }
    }
}
