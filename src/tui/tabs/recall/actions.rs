//! The actions of the Recall tab, and their keys.

use crate::tui::keys::{Binding, bind};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Type,
    Open,
    Explain,
    WhyNot,
    ToggleSemantic,
}

pub const KEYS: &[Binding<Action>] = &[
    bind("/ i", Action::Type, "search", "Type a query"),
    bind("enter", Action::Open, "open", "Open the note at its matches"),
    bind("x ctrl-x", Action::Explain, "explain", "Explain the score in full"),
    bind("w", Action::WhyNot, "why not", "Ask why a note ranks where it does"),
    bind("s", Action::ToggleSemantic, "semantic", "Also rank by meaning, or stop doing so"),
];
