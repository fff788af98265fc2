//! The note in the right pane, and the matches that are marked in it.

use std::ops::Range;

use crate::tui::{prelude::*, view::Highlighter};

#[derive(Default)]
pub struct Reading {
    pub pager: Pager,
    unmarked: Vec<Row>,
    highlighter: Option<Highlighter>,
    /// The rows that have a match, and the position among them of the current one.
    matches: Vec<usize>,
    at: usize,
}

impl Reading {
    /// Shows the rows at the same position, with the same words marked.
    pub fn replace(&mut self, theme: &Theme, rows: Vec<Row>) {
        self.unmarked = rows;
        self.mark(theme, self.highlighter.clone());
    }

    pub fn mark(&mut self, theme: &Theme, highlighter: Option<Highlighter>) {
        let mut rows = self.unmarked.clone();
        self.matches =
            highlighter.as_ref().map(|highlighter| highlighter.mark(&mut rows, theme.found)).unwrap_or_default();
        self.at = self.at.min(self.matches.len().saturating_sub(1));
        self.highlighter = highlighter;
        self.pager.replace(rows);
    }

    pub fn is_marked(&self) -> bool {
        self.highlighter.is_some()
    }

    pub fn has_matches(&self) -> bool {
        !self.matches.is_empty()
    }

    /// Makes the first match from this row on the current one, or else the first of all.
    pub fn go_from(&mut self, row: usize) {
        self.at = self.matches.iter().position(|other| *other >= row).unwrap_or(0);
        self.reveal();
    }

    /// Goes to a later or an earlier match, and round at the ends.
    pub fn step(&mut self, by: isize) {
        self.at = (self.at as isize + by).rem_euclid(self.matches.len().max(1) as isize) as usize;
        self.reveal();
    }

    fn reveal(&self) {
        if self.has_matches() {
            self.pager.reveal(self.current());
        }
    }

    pub fn current(&self) -> Range<usize> {
        self.matches.get(self.at).map_or(0..0, |row| *row..row + 1)
    }

    /// `match 2 of 5`, for the pane's title.
    pub fn progress(&self) -> Option<String> {
        self.highlighter.as_ref().map(|_| match self.matches.len() {
            0 => "no match".into(),
            all => format!("match {} of {all}", self.at + 1),
        })
    }
}
