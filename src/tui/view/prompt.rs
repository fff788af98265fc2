//! A line to type in a dialog, with the candidates that Tab found for it.

use crossterm::event::Event as Input;
use ratatui::layout::Rect;

use super::{
    completion::{Completion, common_start},
    field::Field,
    list::List,
    screen::{Emphasis, Screen, cut_top},
    spans::{fit, raw, text},
};
use crate::tui::keys::Motion;

#[derive(Default)]
pub struct Prompt {
    pub title: String,
    pub field: Field,
    pub completion: Option<Completion>,
    /// What is typed is the person's own writing.
    pub is_kept: bool,
    /// What the last Tab found, if that was not exactly one, and nothing was typed since.
    candidates: Option<Vec<String>>,
    list: List,
    /// The field holds the selected candidate.
    is_choosing: bool,
}

impl Prompt {
    pub fn new(title: &str, typed: &str) -> Self {
        Self { title: title.into(), field: Field::new(typed), ..Self::default() }
    }

    /// What a Tab would have to look up. While candidates show, it steps through those instead.
    pub fn lookup(&self) -> Option<(Completion, String)> {
        Some((self.completion.clone().filter(|_| self.candidates.is_none())?, self.field.text().to_owned()))
    }

    /// Types what the candidates have in common, and lists them if there is a choice.
    pub fn offer(&mut self, candidates: Vec<String>) {
        if !candidates.is_empty() {
            self.field = Field::new(common_start(&candidates));
        }
        self.list.restart(candidates.len());
        (self.candidates, self.is_choosing) = (Some(candidates).filter(|all| all.len() != 1), false);
    }

    pub fn input(&mut self, input: &Input, name: &str) {
        let candidates = self.candidates.as_deref().unwrap_or_default();
        if candidates.is_empty() || !matches!(name, "tab" | "down" | "shift-tab" | "up") {
            if self.field.input(input) {
                self.candidates = None;
            }
            return;
        }
        match name {
            _ if !self.is_choosing => {}
            "shift-tab" | "up" => self.list.go(Motion::Up),
            _ => self.list.select(self.list.selected().map_or(0, |at| (at + 1) % candidates.len())),
        }
        (self.field, self.is_choosing) = (Field::new(&candidates[self.list.selected().unwrap_or(0)]), true);
    }

    pub fn height(&self) -> usize {
        1 + self.candidates.as_ref().map_or(0, |all| all.len().max(1))
    }

    pub fn draw(&self, screen: &mut Screen, area: Rect) {
        let [top, below] = cut_top(area, 1);
        self.field.draw(screen, top, "", true);
        match self.candidates.as_deref() {
            None => {}
            Some([]) => screen.put(below, text("   Nothing begins like that.", screen.theme.muted)),
            Some(all) => self.list.draw(screen, below, Emphasis::when(self.is_choosing), |at, width| {
                let last_step = all[at].trim_end_matches(['/', ':']).rfind('/').map_or(0, |slash| slash + 1);
                [fit(vec![raw("  "), raw(&all[at][last_step..])].into(), width)]
            }),
        }
    }
}
