//! What a tab is to the shell: a [`Tab`] that draws and navigates, with [`TabActions`] for its own keys.

use std::any::Any;

use crossterm::event::Event as Input;
use ratatui::layout::Rect;

use super::{
    command::{Command, Destination, TabId},
    context::Context,
    keys::{Binding, Navigation, Pointer},
};
use crate::{sys::hash::Hash, text::note::NoteId, tui::view::Screen};

/// What a key that was typed ahead has to wait for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WaitsFor {
    Nothing,
    /// Whatever the tab is still loading.
    Screen,
    /// The tab's loading, and the agenda's first item.
    Agenda,
}

/// Identifies a row and its content, so that the shell can tell when a reload has replaced or changed it.
pub struct RowMark {
    pub id: String,
    /// The hashes of the texts that a decision about the row would settle.
    pub version: Vec<Option<Hash>>,
}

impl RowMark {
    /// Marks a row whose content never changes while it keeps this id.
    pub fn new(id: &impl ToString) -> Self {
        Self { id: id.to_string(), version: Vec::new() }
    }
}

/// A tab's state, and the keys that all tabs share. No method may touch the disk: that is what jobs are for.
pub trait Tab: Any {
    /// Brings the tab up to date with the snapshot. Called after each reload while it shows.
    fn refresh(&mut self, context: &Context) -> Command;

    /// Called when the person switches to the tab.
    fn enter(&mut self, context: &Context) -> Command {
        self.refresh(context)
    }

    /// Called when the daily review changes while the tab shows.
    fn review_changed(&mut self, _context: &Context) -> Command {
        Command::None
    }

    /// Goes to a destination, or returns `None` if it belongs to another tab. `from` is the tab that was showing,
    /// unless this one was.
    fn open(&mut self, _to: &Destination, _from: Option<TabId>, _context: &Context) -> Option<Command> {
        None
    }

    fn navigate(&mut self, navigation: Navigation, context: &Context) -> Command;

    fn point(&mut self, pointer: Pointer, context: &Context) -> Command;

    /// Takes a key or a paste while [`Tab::is_typing`].
    fn type_in(&mut self, _input: &Input, _context: &Context) -> Command {
        Command::None
    }

    fn draw(&self, context: &Context, screen: &mut Screen, area: Rect);

    fn selected_note(&self, _context: &Context) -> Option<NoteId> {
        None
    }

    /// The row that an action would settle. Needed only if some action [decides](TabActions::decides).
    fn selected_row(&self, _context: &Context) -> Option<RowMark> {
        None
    }

    /// A name for what is selected, and its text, if there is more to copy than the note's path.
    fn text_to_copy(&self, _context: &Context) -> Option<(&'static str, String)> {
        None
    }

    /// The number beside its name in the header.
    fn badge(&self, _context: &Context) -> usize {
        0
    }

    /// Whether the footer has room for the global search and remember keys.
    fn has_room_in_footer(&self, _context: &Context) -> bool {
        true
    }

    /// Whether what it lists has yet to be read for the first time.
    fn is_loading(&self, _context: &Context) -> bool {
        false
    }

    /// Whether the keys move within text that a worker prepares, and not within a list.
    fn is_in_detail(&self) -> bool {
        false
    }

    fn is_typing(&self) -> bool {
        false
    }

    /// Whether a key keeps its meaning while the tab [`Self::is_typing`], besides those that every field passes on.
    fn passes_on(&self, _key: &str) -> bool {
        false
    }

    /// The footer while it [`Self::is_typing`].
    fn typing_keys(&self) -> &'static [(&'static str, &'static str)] {
        &[("↑↓", "choose"), ("enter", "open"), ("esc", "stop typing"), ("tab", "next tab")]
    }

    /// The question to ask before quitting, if that would lose something.
    fn quit_question(&self) -> Option<&'static str> {
        None
    }
}

/// A tab's own actions, and when each applies.
pub trait TabActions: Tab {
    type Action: Copy + 'static;

    /// A key here takes the place of the global binding of that key. Actions that never apply at once may share one.
    const KEYS: &'static [Binding<Self::Action>];

    fn perform(&mut self, action: Self::Action, context: &Context) -> Command;

    /// Why an action cannot be done just now. While there is a reason, the shell does not perform it.
    fn disabled_reason(&self, _action: Self::Action, _context: &Context) -> Option<String> {
        None
    }

    /// The action's word in the footer, or `None` while it is not worth showing.
    fn footer_label(&self, _action: Self::Action, usual: &'static str, _context: &Context) -> Option<&'static str> {
        Some(usual)
    }

    fn waits_for(_action: Self::Action) -> WaitsFor {
        WaitsFor::Screen
    }

    /// Whether an action settles the [`Tab::selected_row`] without asking. The person must have chosen that row.
    fn decides(&self, _action: Self::Action) -> bool {
        false
    }

    /// Whether a decision is known to close its row, so that the person expects the next one, and looks at it.
    fn closes_row(&self, _action: Self::Action) -> bool {
        true
    }
}

/// Some tab's action, as its position in [`TabActions::KEYS`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TabAction(usize);

/// [`TabActions`] without the type of the actions, so that the shell can hold all tabs in one list.
pub trait AnyTab: Tab {
    fn bindings(&self) -> Vec<Binding<TabAction>>;
    fn perform(&mut self, action: TabAction, context: &Context) -> Command;
    fn disabled_reason(&self, action: TabAction, context: &Context) -> Option<String>;
    fn footer_label(&self, action: TabAction, context: &Context) -> Option<&'static str>;
    fn waits_for(&self, action: TabAction) -> WaitsFor;
    fn decides(&self, action: TabAction) -> bool;
    fn closes_row(&self, action: TabAction) -> bool;
}

impl<T: TabActions> AnyTab for T {
    fn bindings(&self) -> Vec<Binding<TabAction>> {
        T::KEYS.iter().enumerate().map(|(at, binding)| binding.with_action(TabAction(at))).collect()
    }

    fn perform(&mut self, action: TabAction, context: &Context) -> Command {
        TabActions::perform(self, T::KEYS[action.0].action, context)
    }

    fn disabled_reason(&self, action: TabAction, context: &Context) -> Option<String> {
        TabActions::disabled_reason(self, T::KEYS[action.0].action, context)
    }

    fn footer_label(&self, action: TabAction, context: &Context) -> Option<&'static str> {
        let binding = &T::KEYS[action.0];
        TabActions::footer_label(self, binding.action, binding.label, context)
    }

    fn waits_for(&self, action: TabAction) -> WaitsFor {
        <T as TabActions>::waits_for(T::KEYS[action.0].action)
    }

    fn decides(&self, action: TabAction) -> bool {
        TabActions::decides(self, T::KEYS[action.0].action)
    }

    fn closes_row(&self, action: TabAction) -> bool {
        TabActions::closes_row(self, T::KEYS[action.0].action)
    }
}
