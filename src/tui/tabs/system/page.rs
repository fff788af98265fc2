//! The sections of the System tab, and the text of one as it is built.

use crate::tui::prelude::*;

/// The most rows that one list shows.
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
    pub needs_attention: bool,
    pub rows: Vec<Row>,
    pub theme: Theme,
}

impl Page {
    pub fn new(section: Section, theme: Theme) -> Self {
        Self { section, summary: String::new(), needs_attention: false, rows: Vec::new(), theme }
    }

    pub fn say(&mut self, words: impl AsRef<str>) {
        self.rows.push(Row::plain(words));
    }

    pub fn hint(&mut self, words: &str) {
        self.rows.extend([Row::default(), Row::styled(words, self.theme.muted)]);
    }

    pub fn heading(&mut self, words: impl AsRef<str>) {
        if !self.rows.is_empty() {
            self.rows.push(Row::default());
        }
        self.rows.push(Row::styled(words, self.theme.heading));
    }

    /// A named value, in line with the others.
    pub fn field(&mut self, name: &str, value: impl AsRef<str>, remark: impl AsRef<str>) {
        self.entry(&format!("{name:<7}"), self.theme.muted, value, remark);
    }

    pub fn entry(&mut self, label: &str, style: Style, words: impl AsRef<str>, remark: impl AsRef<str>) {
        self.rows.push(
            Row::new([raw(words), text(format!("  {}", remark.as_ref()), self.theme.muted)])
                .after(text(format!("{label} "), style)),
        );
    }
}

impl Section {
    pub const ALL: [Self; 5] = [Self::Wiring, Self::Queue, Self::Observer, Self::Usage, Self::Update];

    pub fn title(self) -> &'static str {
        ["Wiring", "Queue and spend", "Observer", "Use of notes", "Updates"][self as usize]
    }
}
