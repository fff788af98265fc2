//! The tabs. Each is a state, and one implementation of [`Screen`] that changes and draws it.

pub mod doctor;
pub mod history;
pub mod map;
pub mod notes;
pub mod recall;
pub mod review;
pub mod system;
pub mod today;

use crossterm::event::Event as Input;
use ratatui::{Frame, layout::Rect};

use super::{
    app::{App, Pointer},
    keymap::{Action, Tab},
};
use crate::text::note::NoteId;

pub trait Screen {
    /// Brings the tab up to date with the world. Called when it is entered, and after each reload while it shows.
    fn sync(&self, app: &mut App);

    /// Returns false for an action that it leaves to the console.
    fn perform(&self, app: &mut App, action: Action) -> bool;

    fn point(&self, app: &mut App, pointer: Pointer);

    fn draw(&self, app: &App, frame: &mut Frame, area: Rect);

    /// Why an action cannot be done just now.
    fn disabled_reason(&self, _app: &App, _action: Action) -> Option<String> {
        None
    }

    /// The action's word in the footer, or `None` while it is not worth showing.
    fn label(&self, _app: &App, _action: Action, usual: &'static str) -> Option<&'static str> {
        Some(usual)
    }

    fn selected_note(&self, _app: &App) -> Option<NoteId> {
        None
    }

    /// Whether the keys move within text that a worker prepares, and not within a list.
    fn is_in_detail(&self, _app: &App) -> bool {
        false
    }

    fn is_typing(&self, _app: &App) -> bool {
        false
    }

    fn type_in(&self, _app: &mut App, _input: &Input) {}
}

impl App {
    pub fn screen(&self) -> &'static dyn Screen {
        match self.tab {
            Tab::Today => &today::TodayTab,
            Tab::Notes => &notes::NotesTab,
            Tab::Recall => &recall::RecallTab,
            Tab::Review => &review::ReviewTab,
            Tab::Doctor => &doctor::DoctorTab,
            Tab::Map => &map::MapTab,
            Tab::System => &system::SystemTab,
            Tab::History => &history::HistoryTab,
        }
    }

    pub fn go(&mut self, tab: Tab) {
        self.tab = tab;
        if tab == Tab::Doctor {
            self.recheck();
        }
        self.recall.is_typing = tab == Tab::Recall && self.recall.is_blank();
        self.screen().sync(self);
    }
}
