//! The actions of the Context tab, and their keys.

use crate::tui::keys::{Binding, bind};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    ShowText,
    NextAgent,
    Extract,
    Wash,
    Promote,
    Open,
    Edit,
    EditOutside,
}

pub const KEYS: &[Binding<Action>] = &[
    bind("enter", Action::ShowText, "text", "Show the text as it arrives, or go back to the list"),
    bind("a", Action::NextAgent, "agent", "Switch to the next agent"),
    bind("x", Action::Extract, "extract", "Move the section to a file of its own, or to a rule for some files"),
    bind("w", Action::Wash, "slim", "Propose to slim or tidy what is loaded"),
    bind("p", Action::Promote, "", "Promote the note, or one of its facts, to instructions"),
    bind("o", Action::Open, "open", "Open the file in Notes"),
    bind("e", Action::Edit, "edit", "Edit the file here"),
    bind("E", Action::EditOutside, "", "Edit the file in your editor"),
];
