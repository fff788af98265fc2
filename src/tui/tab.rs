//! What a tab is to the shell: a [`Tab`] that draws and navigates, with [`TabKeys`] for its own keys.

use std::{any::Any, borrow::Cow, marker::PhantomData};

use crossterm::event::Event as Input;
use ratatui::layout::Rect;

use super::{
    command::{Command, Destination, TabId},
    keys::{Binding, KeyHints, Navigation, Pointer},
    snapshot::Context,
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

pub trait Draw {
    fn draw(&self, context: &Context, screen: &mut Screen, area: Rect);
}

/// A tab's state, and the keys that all tabs share. No method may touch the disk: that is what jobs are for.
pub trait Tab: Draw + Any {
    /// Brings the tab up to date with the snapshot. Called after each reload while it shows.
    fn refresh(&mut self, context: &Context) -> Command;

    /// Called when the person switches to the tab.
    fn enter(&mut self, context: &Context) -> Command {
        self.refresh(context)
    }

    /// Goes to a destination, or returns `None` if it belongs to another tab. `from` is the tab that was showing,
    /// unless this one was.
    fn open(&mut self, _to: &Destination, _from: Option<TabId>, _context: &Context) -> Option<Command> {
        None
    }

    fn navigate(&mut self, navigation: Navigation, context: &Context) -> Command;

    fn point(&mut self, pointer: Pointer, context: &Context) -> Command;

    /// Takes a key or a paste while the person is [typing](TabStatus::typing).
    fn type_in(&mut self, _input: &Input, _context: &Context) -> Command {
        Command::None
    }

    fn selected_note(&self, _context: &Context) -> Option<NoteId> {
        None
    }

    /// The row that an action would settle. Needed only if some action [decides](TabAction::decides).
    fn selected_row(&self, _context: &Context) -> Option<RowMark> {
        None
    }

    /// A name for what is selected, and its text, if there is more to copy than the note's path.
    fn text_to_copy(&self, _context: &Context) -> Option<(&'static str, String)> {
        None
    }

    fn status(&self, _context: &Context) -> TabStatus {
        TabStatus::default()
    }

    /// Whether a key keeps its meaning while the person types, besides those that every field passes on.
    fn passes_on(&self, _key: &str) -> bool {
        false
    }
}

/// What the shell has to know of a tab's state.
#[derive(Default)]
pub struct TabStatus {
    /// The number beside the tab's name in the header.
    pub badge: usize,
    /// The footer has no room for the global search and remember keys.
    pub is_footer_full: bool,
    /// What the tab lists has yet to be read for the first time.
    pub is_loading: bool,
    /// The tab lists what the daily review found, and so is refreshed when that changes.
    pub shows_review: bool,
    /// The keys move within text that a worker prepares, and not within a list.
    pub is_in_detail: bool,
    /// The keys for the footer while the person types in a field, and otherwise `None`.
    pub typing: Option<KeyHints>,
    /// The question to ask before quitting, if that would lose something.
    pub quit_question: Option<&'static str>,
}

/// A tab's own keys.
pub trait TabKeys: Tab + Sized {
    /// A key here takes the place of the global binding of that key. Actions that never apply at once may share one.
    fn keys() -> Vec<Key<Self>>;

    /// Starts to describe a key. The arguments are those of a [`Binding`].
    fn key(keys: &'static str, label: &'static str, about: impl Into<Cow<'static, str>>) -> Key<Self> {
        let action = TabAction {
            perform: Box::new(|_, _| Command::None),
            obstacles: Vec::new(),
            footer_label: Box::new(move |_, _| Some(label)),
            is_hidden_if_disabled: false,
            waits_for: WaitsFor::Screen,
            decides: Box::new(|_, _| false),
            closes_row: true,
            reopens_row: false,
        };
        Key { binding: Binding { keys, action, label, about: about.into() }, tab: PhantomData }
    }
}

type Perform = Box<dyn Fn(&mut dyn Any, &Context) -> Command>;
type Query<R> = Box<dyn Fn(&dyn Any, &Context) -> R>;

/// What a [`Key`] does and when, without the type of its tab, so that the shell can hold all tabs in one list.
pub struct TabAction {
    pub perform: Perform,
    /// Each may give a reason why the action cannot be done just now. The first reason is the one that is shown.
    pub obstacles: Vec<Query<Option<String>>>,
    /// The action's word in the footer, or `None` while it is not worth showing.
    pub footer_label: Query<Option<&'static str>>,
    pub is_hidden_if_disabled: bool,
    pub waits_for: WaitsFor,
    /// Whether the action settles the [`Tab::selected_row`] without asking. The person must have chosen that row.
    pub decides: Query<bool>,
    /// Whether a decision is known to close its row, so that the person expects the next one, and looks at it.
    pub closes_row: bool,
    /// Whether the action brings a row back under the cursor, which the person expects in the same way.
    pub reopens_row: bool,
}

/// Builds the [`TabAction`] of one key of the tab `T`.
pub struct Key<T> {
    pub binding: Binding<TabAction>,
    tab: PhantomData<T>,
}

const OWN_TAB: &str = "a key is given the tab that listed it";

impl<T: Tab> Key<T> {
    fn query<R>(ask: impl Fn(&T, &Context) -> R + 'static) -> Query<R> {
        Box::new(move |tab, context| ask(tab.downcast_ref().expect(OWN_TAB), context))
    }

    pub fn does<R: Into<Command>>(mut self, perform: impl Fn(&mut T, &Context) -> R + 'static) -> Self {
        self.binding.action.perform =
            Box::new(move |tab, context| perform(tab.downcast_mut().expect(OWN_TAB), context).into());
        self
    }

    /// Acts on what `select` finds. While it finds nothing, the key is disabled and says what is `missing`.
    pub fn acts_on<V: 'static>(
        self,
        select: fn(&T, &Context) -> Option<V>,
        missing: &'static str,
        act: impl Fn(V, &Context) -> Command + 'static,
    ) -> Self {
        self.needs(move |tab, context| select(tab, context).is_some(), missing)
            .does(move |tab, context| select(tab, context).map_or(Command::None, |found| act(found, context)))
    }

    pub fn disabled_by(mut self, reason: impl Fn(&T, &Context) -> Option<String> + 'static) -> Self {
        self.binding.action.obstacles.push(Self::query(reason));
        self
    }

    pub fn needs(self, condition: impl Fn(&T, &Context) -> bool + 'static, otherwise: &'static str) -> Self {
        self.disabled_by(move |tab, context| (!condition(tab, context)).then(|| otherwise.into()))
    }

    pub fn labelled(mut self, label: impl Fn(&T, &Context) -> Option<&'static str> + 'static) -> Self {
        self.binding.action.footer_label = Self::query(label);
        self
    }

    pub fn in_footer_if(self, condition: impl Fn(&T, &Context) -> bool + 'static) -> Self {
        let label = self.binding.label;
        self.labelled(move |tab, context| condition(tab, context).then_some(label))
    }

    pub fn in_footer_if_enabled(mut self) -> Self {
        self.binding.action.is_hidden_if_disabled = true;
        self
    }

    pub fn waits_for(mut self, waits_for: WaitsFor) -> Self {
        self.binding.action.waits_for = waits_for;
        self
    }

    pub fn decides(self) -> Self {
        self.decides_if(|_, _| true)
    }

    pub fn decides_if(mut self, condition: impl Fn(&T, &Context) -> bool + 'static) -> Self {
        self.binding.action.decides = Self::query(condition);
        self
    }
}
