//! A selection in a list of any length. Only the rows on screen are ever built.

use std::cell::Cell;

use ratatui::{layout::Rect, text::Line};

use super::{
    pager::Pager,
    screen::{Emphasis, Screen},
    spans::{fit, text},
};
use crate::tui::keys::{Motion, Navigation, Pointer};

#[derive(Debug, Default)]
pub struct List {
    len: usize,
    at: usize,
    /// As last drawn: the first item shown, the area, and the height of an item.
    drawn: Cell<(usize, Rect, u16)>,
}

impl List {
    pub fn selected(&self) -> Option<usize> {
        (self.at < self.len).then_some(self.at)
    }

    pub fn select(&mut self, at: usize) {
        self.at = at.min(self.len.saturating_sub(1));
    }

    /// Scrolls so that the selected item is near the top, and what follows it shows.
    pub fn scroll_to_selected(&self) {
        let (_, area, height) = self.drawn.get();
        self.drawn.set((self.at.saturating_sub(2), area, height));
    }

    pub fn resize(&mut self, len: usize) {
        self.len = len;
        self.select(self.at);
    }

    pub fn restart(&mut self, len: usize) {
        (self.len, self.at) = (len, 0);
    }

    pub fn go(&mut self, motion: Motion) {
        let (_, area, height) = self.drawn.get();
        self.select(motion.apply(self.at, usize::from(area.height / height.max(1))));
    }

    /// Selects by a click or the wheel. If the pointer was on the list, says whether it clicked the selected item.
    pub fn point(&mut self, pointer: Pointer) -> Option<bool> {
        let (first, area, height) = self.drawn.get();
        let clicked = first + usize::from(pointer.at.y.checked_sub(area.y)? / height.max(1));
        if !area.contains(pointer.at) || (pointer.is_click() && clicked >= self.len) {
            return None;
        }
        let before = self.at;
        self.select(if pointer.is_click() { clicked } else { before.saturating_add_signed(pointer.wheel.signum()) });
        Some(pointer.is_click() && clicked == before)
    }

    /// Marks the list as not on screen, so that clicks do not find it.
    pub fn hide(&self) {
        self.drawn.set((0, Rect::ZERO, 1));
    }

    /// Draws items of `HEIGHT` lines each; `item` is given a position and the width that it may use.
    pub fn draw<const HEIGHT: usize>(
        &self,
        screen: &mut Screen,
        area: Rect,
        emphasis: Emphasis,
        item: impl Fn(usize, usize) -> [Line<'static>; HEIGHT],
    ) {
        let (theme, height) = (screen.theme, HEIGHT as u16);
        let room = usize::from(area.height / height).max(1);
        let first =
            self.drawn.get().0.clamp((self.at + 1).saturating_sub(room), self.at).min(self.len.saturating_sub(room));
        self.drawn.set((first, area, height));
        let width = usize::from(area.width).saturating_sub(2);
        let lines = (first..self.len.min(first + room)).flat_map(|at| item(at, width).map(move |line| (at, line)));
        for ((at, line), row) in lines.zip(area.rows()) {
            let is_selected = emphasis == Emphasis::On && at == self.at;
            let mut line = fit(line, width);
            line.spans.insert(0, text(if is_selected { "▌" } else { " " }, theme.accent));
            screen.put(row, line);
            if is_selected {
                screen.buffer.set_style(row, theme.selection);
            }
        }
        screen.scroll_bar(area, first * HEIGHT, self.len * HEIGHT);
    }
}

/// A list, and a text about its selected item. The keys move in one of the two.
#[derive(Default)]
pub struct Panes {
    pub list: List,
    pub pager: Pager,
    pub is_reading: bool,
}

impl Panes {
    /// Returns whether the move was in the list, so that the text may be out of date.
    pub fn navigate(&mut self, navigation: Navigation) -> bool {
        match navigation {
            Navigation::Move(motion) if self.is_reading => self.pager.go(motion),
            Navigation::Move(motion) => self.list.go(motion),
            Navigation::Right => self.is_reading = self.list.selected().is_some(),
            Navigation::Left | Navigation::Back => self.is_reading = false,
        }
        matches!(navigation, Navigation::Move(_)) && !self.is_reading
    }

    /// Returns what [`List::point`] does.
    pub fn point(&mut self, pointer: Pointer) -> Option<bool> {
        let on_list = self.list.point(pointer);
        let is_click_on_text = self.pager.point(pointer).is_some() && pointer.is_click();
        self.is_reading = on_list.is_none() && (self.is_reading || is_click_on_text);
        on_list
    }

    pub fn draw_pager(&self, screen: &mut Screen, area: Rect, title: &str) {
        self.pager.draw_panel(screen, area, title, Emphasis::when(self.is_reading));
    }
}
