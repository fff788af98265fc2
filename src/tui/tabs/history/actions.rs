//! The actions of the History tab, and their keys.

use crate::tui::keys::{Binding, bind};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Filter,
    EnterDiff,
    UndoSelected,
}

pub const KEYS: &[Binding<Action>] = &[
    bind("/", Action::Filter, "filter", "Show only the operations that have some words"),
    bind("enter", Action::EnterDiff, "diff", "Move into the diff"),
    bind("x", Action::UndoSelected, "undo this", "Undo the selected operation"),
];
