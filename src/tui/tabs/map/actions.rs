//! The actions of the Map tab, and their keys.

use crate::tui::keys::{Binding, bind};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Open,
    Follow,
    Centre,
    Find,
    Regroup,
}

pub const KEYS: &[Binding<Action>] = &[
    bind("enter", Action::Open, "open", "Open the note or group"),
    bind("f", Action::Follow, "follow", "Follow one of the note's links or backlinks"),
    bind("space", Action::Centre, "centre", "Show the note's neighbourhood"),
    bind("/", Action::Find, "find", "Find a note on the map"),
    bind("c", Action::Regroup, "regroup", "Group by project, or by cluster of links"),
];
