//! The actions of the Today tab, and their keys.

use crate::tui::keys::{Binding, bind};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Open,
    Walk,
    Snooze,
    Wake,
    AddDemo,
    Wash,
    Share,
    Pull,
}

pub const KEYS: &[Binding<Action>] = &[
    bind("enter", Action::Open, "open", "Open the selected item"),
    bind("n", Action::Walk, "next", "Go to the next thing that waits"),
    bind("z", Action::Snooze, "snooze", "Hide the item for a week, or until it grows"),
    bind("Z", Action::Wake, "", "Show the snoozed items again"),
    bind("d", Action::AddDemo, "demo", "Add the demo notes"),
    bind("w", Action::Wash, "wash", "Propose a clean-up of every note"),
    bind("s", Action::Share, "share", "Share a project with a teammate"),
    bind("p", Action::Pull, "pull", "Pull a teammate's share"),
];
