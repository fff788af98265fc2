//! The actions of the Context tab, and their keys.

use crate::tui::keys::{Binding, bind};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    ShowText,
    NextAgent,
    Open,
    Edit,
    EditOutside,
}

pub const KEYS: &[Binding<Action>] = &[
    bind("enter", Action::ShowText, "text", "Show the text as it arrives, or go back to the list"),
    bind("a", Action::NextAgent, "agent", "Switch to the next agent"),
    bind("o", Action::Open, "open", "Open the file in Notes"),
    bind("e", Action::Edit, "edit", "Edit the file here"),
    bind("E", Action::EditOutside, "", "Edit the file in your editor"),
];
