//! What a tab is to the shell. Tabs implement [`Tab`]; the shell holds them as [`AnyTab`], which hides their types.

use std::any::Any;

use crossterm::event::Event as Input;
use ratatui::{Frame, layout::Rect};

use super::{
    command::{Command, Destination, TabId},
    context::Context,
    keys::{Binding, Navigation, Pointer},
};
use crate::{sys::hash::Hash, text::note::NoteId};

/// What a key that was typed ahead has to wait for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WaitsFor {
    Nothing,
    /// Whatever the tab is still loading.
    Screen,
    /// That, and something on the agenda.
    Agenda,
}

/// Tells a row from the others, and from what it was, across reloads.
pub struct RowMark {
    pub id: String,
    /// Of the texts that a decision about it would settle.
    pub version: Vec<Option<Hash>>,
}

impl RowMark {
    /// For a row that shows the same for as long as it has this id.
    pub fn new(id: &impl ToString) -> Self {
        Self { id: id.to_string(), version: Vec::new() }
    }
}

/// The part of a tab that changes it. No method may touch the disk: that is what jobs are for.
pub trait Tab: TabView + Default + 'static {
    type Action: Copy + 'static;
    /// The answers of its jobs and dialogs.
    type Message: Send + 'static;

    const NAME: &'static str;
    /// The number key that goes to it. People's fingers know these, so a new tab takes a new one.
    const DIGIT: &'static str;
    /// A key here takes the place of the global binding of that key. Actions that never apply at once may share one.
    const KEYS: &'static [Binding<Self::Action>];

    /// Brings the tab up to date with the snapshot. Called after each reload while it shows.
    fn refresh(&mut self, context: &Context) -> Command<Self::Message>;

    /// Called when the person switches to the tab.
    fn enter(&mut self, context: &Context) -> Command<Self::Message> {
        self.refresh(context)
    }

    /// Called when the daily review changes while the tab shows.
    fn review_changed(&mut self, _context: &Context) -> Command<Self::Message> {
        Command::None
    }

    /// Goes to a destination, or returns `None` if it belongs to another tab. `from` is the tab that was showing,
    /// unless this one was.
    fn open(&mut self, _to: &Destination, _from: Option<TabId>, _context: &Context) -> Option<Command<Self::Message>> {
        None
    }

    fn perform(&mut self, action: Self::Action, context: &Context) -> Command<Self::Message>;

    fn navigate(&mut self, navigation: Navigation, context: &Context) -> Command<Self::Message>;

    fn point(&mut self, pointer: Pointer, context: &Context) -> Command<Self::Message>;

    /// Takes a key or a paste while [`TabView::is_typing`].
    fn type_in(&mut self, _input: &Input, _context: &Context) -> Command<Self::Message> {
        Command::None
    }

    fn receive(&mut self, message: Self::Message, context: &Context) -> Command<Self::Message>;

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

    /// Whether an action settles the [`TabView::selected_row`] without asking. The person must have chosen that row.
    fn decides(&self, _action: Self::Action) -> bool {
        false
    }

    /// Whether a decision is known to close its row, so that the person expects the next one, and looks at it.
    fn closes_row(&self, _action: Self::Action) -> bool {
        true
    }
}

/// The part of a tab that only looks at it.
pub trait TabView {
    fn draw(&self, context: &Context, frame: &mut Frame, area: Rect);

    fn selected_note(&self, _context: &Context) -> Option<NoteId> {
        None
    }

    /// For a tab with actions that [decide](Tab::decides).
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

/// Some tab's [`Tab::Message`].
pub type TabMessage = Box<dyn Any + Send>;

/// Some tab's action, as its position in [`Tab::KEYS`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TabAction(usize);

/// Each of these is a call of the [`Tab`] method of the same name.
pub enum TabEvent<'a> {
    Refresh,
    Enter,
    ReviewChanged,
    Perform(TabAction),
    Navigate(Navigation),
    Point(Pointer),
    TypeIn(&'a Input),
    Receive(TabMessage),
}

pub trait AnyTab: TabView {
    fn name(&self) -> &'static str;
    fn digit(&self) -> &'static str;
    fn bindings(&self) -> Vec<Binding<TabAction>>;
    fn handle(&mut self, event: TabEvent, context: &Context) -> Command<TabMessage>;
    fn try_open(&mut self, to: &Destination, from: Option<TabId>, context: &Context) -> Option<Command<TabMessage>>;
    fn why_disabled(&self, action: TabAction, context: &Context) -> Option<String>;
    fn label_of(&self, action: TabAction, context: &Context) -> Option<&'static str>;
    fn wait_of(&self, action: TabAction) -> WaitsFor;
    fn is_decision(&self, action: TabAction) -> bool;
    fn is_closing(&self, action: TabAction) -> bool;
}

impl<T: Tab> AnyTab for T {
    fn name(&self) -> &'static str {
        T::NAME
    }

    fn digit(&self) -> &'static str {
        T::DIGIT
    }

    fn bindings(&self) -> Vec<Binding<TabAction>> {
        T::KEYS.iter().enumerate().map(|(at, binding)| binding.with_action(TabAction(at))).collect()
    }

    fn handle(&mut self, event: TabEvent, context: &Context) -> Command<TabMessage> {
        let command = match event {
            TabEvent::Refresh => self.refresh(context),
            TabEvent::Enter => self.enter(context),
            TabEvent::ReviewChanged => self.review_changed(context),
            TabEvent::Perform(action) => self.perform(T::KEYS[action.0].action, context),
            TabEvent::Navigate(navigation) => self.navigate(navigation, context),
            TabEvent::Point(pointer) => self.point(pointer, context),
            TabEvent::TypeIn(input) => self.type_in(input, context),
            TabEvent::Receive(message) => {
                let message = message.downcast().expect("a message goes back to the tab that asked for it");
                self.receive(*message, context)
            }
        };
        command.map(hide_type)
    }

    fn try_open(&mut self, to: &Destination, from: Option<TabId>, context: &Context) -> Option<Command<TabMessage>> {
        Some(self.open(to, from, context)?.map(hide_type))
    }

    fn why_disabled(&self, action: TabAction, context: &Context) -> Option<String> {
        self.disabled_reason(T::KEYS[action.0].action, context)
    }

    fn label_of(&self, action: TabAction, context: &Context) -> Option<&'static str> {
        let binding = &T::KEYS[action.0];
        self.footer_label(binding.action, binding.label, context)
    }

    fn wait_of(&self, action: TabAction) -> WaitsFor {
        T::waits_for(T::KEYS[action.0].action)
    }

    fn is_decision(&self, action: TabAction) -> bool {
        self.decides(T::KEYS[action.0].action)
    }

    fn is_closing(&self, action: TabAction) -> bool {
        self.closes_row(T::KEYS[action.0].action)
    }
}

fn hide_type(message: impl Any + Send) -> TabMessage {
    Box::new(message)
}
