//! A tree of two levels to tick and untick, with search, and the selected row in full beside it.

use std::collections::BTreeSet;

use crossterm::event::Event as Input;
use ratatui::{
    layout::{Constraint, Layout, Rect},
    text::Line,
};

use super::{
    field::Field,
    list::List,
    pager::{Pager, Row},
    screen::{Emphasis, Screen, cut_bottom, cut_top},
    spans::{raw, spread, text, tick_box},
};
use crate::{
    sys::display::clip,
    text::note::plain,
    tui::{
        keys::{KeyHints, Motion, Pointer},
        theme::Theme,
    },
};

pub struct Entry {
    /// Entries of one group come together.
    pub group: String,
    pub text: String,
    /// `None` if it cannot be ticked.
    pub is_ticked: Option<bool>,
    /// A warning: why the entry cannot be ticked, or what to look at.
    pub remark: String,
    pub is_new: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shown {
    /// A group's heading, by the position of its first entry.
    Group(usize),
    Entry(usize),
}

pub struct Checklist {
    question: String,
    entries: Vec<Entry>,
    /// The unfolded groups, each by the position of its first entry.
    opened: BTreeSet<usize>,
    search: Field,
    is_searching: bool,
    rows: Vec<Shown>,
    list: List,
}

impl Checklist {
    pub fn new(question: String, entries: Vec<Entry>) -> Self {
        let (opened, search, rows, list) = Default::default();
        let mut checklist = Self { question, entries, opened, search, is_searching: false, rows, list };
        checklist.lay_out();
        if let [Shown::Group(only)] = checklist.rows[..] {
            checklist.opened.insert(only);
            checklist.lay_out();
        }
        checklist
    }

    /// Whether each entry is ticked.
    pub fn ticks(&self) -> Vec<bool> {
        self.entries.iter().map(|entry| entry.is_ticked == Some(true)).collect()
    }

    pub fn keys(&self) -> KeyHints {
        match self.is_searching {
            true => &[("enter", "done"), ("esc", "clear")],
            false => &[
                ("space", "tick"),
                ("enter", "fold"),
                ("a", "all"),
                ("/", "search"),
                ("y", "go on"),
                ("esc", "cancel"),
            ],
        }
    }

    /// The positions of a group's entries that match the search. The word "new" also matches new entries.
    fn members(&self, first: usize) -> impl Iterator<Item = usize> {
        let wanted = self.search.text().trim().to_lowercase();
        let own =
            (first..self.entries.len()).take_while(move |at| self.entries[*at].group == self.entries[first].group);
        own.filter(move |at| {
            let Entry { group, text, remark, is_new, .. } = &self.entries[*at];
            wanted.is_empty()
                || *is_new && wanted == "new"
                || [group, text, remark].iter().any(|part| part.to_lowercase().contains(&wanted))
        })
    }

    fn lay_out(&mut self) {
        let firsts =
            (0..self.entries.len()).filter(|at| *at == 0 || self.entries[at - 1].group != self.entries[*at].group);
        let mut rows = Vec::new();
        for first in firsts.filter(|first| self.members(*first).next().is_some()) {
            rows.push(Shown::Group(first));
            if self.opened.contains(&first) || !self.search.text().is_empty() {
                rows.extend(self.members(first).map(Shown::Entry));
            }
        }
        self.list.resize(rows.len());
        self.rows = rows;
    }

    fn selected(&self) -> Option<Shown> {
        self.rows.get(self.list.selected()?).copied()
    }

    fn entries_of(&self, row: Shown) -> Vec<usize> {
        match row {
            Shown::Group(first) => self.members(first).collect(),
            Shown::Entry(at) => vec![at],
        }
    }

    /// Ticks these entries or, if any is ticked already, unticks them all.
    fn toggle(&mut self, positions: Vec<usize>) {
        let is_ticked = !positions.iter().any(|at| self.entries[*at].is_ticked == Some(true));
        for at in positions {
            self.entries[at].is_ticked = self.entries[at].is_ticked.map(|_| is_ticked);
        }
    }

    /// Folds or unfolds the selected group, or the one that the selected entry is in.
    fn fold(&mut self, is_open: Option<bool>) {
        let Some(selected) = self.list.selected() else { return };
        let above = self.rows[..=selected].iter().rposition(|row| matches!(row, Shown::Group(_)));
        let Some((at, Shown::Group(first))) = above.map(|at| (at, self.rows[at])) else { return };
        if is_open.unwrap_or(!self.opened.contains(&first)) {
            self.opened.insert(first);
        } else {
            self.opened.remove(&first);
            self.list.select(at);
        }
        self.lay_out();
    }

    /// Returns whether the list took the input. It leaves the keys that end the dialog, unless they are for its search.
    pub fn input(&mut self, input: &Input, name: &str, motion: Option<Motion>) -> bool {
        let pointer = input.as_mouse_event().and_then(Pointer::of);
        match name {
            "esc" if !self.search.text().is_empty() || self.is_searching => {
                (self.search, self.is_searching) = (Field::default(), false);
                self.lay_out();
            }
            "enter" | "down" if self.is_searching => self.is_searching = false,
            _ if self.is_searching && pointer.is_none() => {
                self.search.input(input);
                self.list.select(0);
                self.lay_out();
            }
            "esc" | "q" | "n" | "y" => return false,
            "/" => self.is_searching = true,
            "space" => self.toggle(self.selected().map(|row| self.entries_of(row)).unwrap_or_default()),
            "a" => {
                let groups = self.rows.iter().filter(|row| matches!(row, Shown::Group(_)));
                self.toggle(groups.flat_map(|row| self.entries_of(*row)).collect());
            }
            "enter" => self.fold(None),
            "right" | "l" => self.fold(Some(true)),
            "left" | "h" => self.fold(Some(false)),
            _ => {
                motion.into_iter().for_each(|motion| self.list.go(motion));
                if pointer.and_then(|pointer| self.list.point(pointer)) == Some(true) {
                    self.fold(None);
                }
            }
        }
        true
    }

    pub fn draw(&self, screen: &mut Screen, area: Rect) {
        let theme = screen.theme;
        screen.clear(area);
        let question = Pager::new(vec![Row::styled(&self.question, theme.base.bold())]);
        let [top, rest] = cut_top(area, question.height(area.width.saturating_sub(2)) as u16);
        question.draw(screen, top);
        let [tree, detail] = match area.width {
            120.. => Layout::horizontal([Constraint::Fill(3), Constraint::Fill(2)]).areas(rest),
            _ => cut_bottom(rest, 7),
        };
        let tickable = || self.entries.iter().filter_map(|entry| entry.is_ticked);
        let title = format!("{} of {} ticked", tickable().filter(|is_ticked| *is_ticked).count(), tickable().count());
        let mut inner = screen.panel(tree, &title, Emphasis::On);
        if self.is_searching || !self.search.text().is_empty() {
            let [line, below] = cut_top(inner, 1);
            self.search.draw(screen, line, "words, a reason, or “new”", self.is_searching);
            inner = below;
        }
        self.list.draw(screen, inner, Emphasis::On, |at, width| [self.row(theme, self.rows[at], width)]);
        let Some(row) = self.selected() else { return };
        let entries: Vec<_> = self.entries_of(row).into_iter().map(|at| &self.entries[at]).collect();
        let inner = screen.panel(detail, &entries[0].group, Emphasis::Off);
        // If some entries of a group have remarks, only those are shown.
        let has_remarks = entries.iter().any(|entry| !entry.remark.is_empty());
        let mut rows = Vec::new();
        for entry in entries.iter().filter(|entry| !has_remarks || !entry.remark.is_empty()).take(40) {
            rows.extend((!entry.remark.is_empty()).then(|| Row::styled(&entry.remark, theme.warn)));
            rows.extend(entry.text.lines().map(Row::plain));
        }
        Pager::new(rows).draw(screen, inner);
    }

    fn row(&self, theme: &Theme, row: Shown, width: usize) -> Line<'static> {
        let entries: Vec<_> = self.entries_of(row).into_iter().map(|at| &self.entries[at]).collect();
        let tally = |test: fn(&Entry) -> bool| entries.iter().filter(|entry| test(entry)).count();
        let tick = match tally(|entry| entry.is_ticked.is_some()) {
            0 => text(" ✗  ", theme.warn),
            tickable => tick_box(theme, tally(|entry| entry.is_ticked == Some(true)), tickable),
        };
        let (new, remarks) = (tally(|entry| entry.is_new), tally(|entry| !entry.remark.is_empty()));
        let (left, right) = match row {
            Shown::Group(first) => {
                let is_open = self.opened.contains(&first) || !self.search.text().is_empty();
                let counts = [(remarks, " to look at"), (new, " new"), (entries.len(), "")];
                let counts =
                    counts.iter().filter(|(number, _)| *number > 0).map(|(number, what)| format!("{number}{what}"));
                let fold = text(if is_open { "▾ " } else { "▸ " }, theme.muted);
                let name = text(&entries[0].group, theme.accent);
                (vec![fold, tick, name], Vec::from_iter(counts).join(" · "))
            }
            Shown::Entry(_) => {
                let words = plain::line(&entries[0].text[..entries[0].text.floor_char_boundary(400)]);
                let remark = if new > 0 && remarks == 0 { "new" } else { &entries[0].remark };
                (vec![raw("    "), tick, raw(words)], clip(remark, width / 2).into_owned())
            }
        };
        spread(left, text(right, if remarks > 0 { theme.warn } else { theme.muted }), width)
    }
}
