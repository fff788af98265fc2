//! The actions of the Review tab, and their keys.

use crate::tui::keys::{Binding, bind};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    KeepMine,
    KeepTheirs,
    KeepBoth,
    /// Says yes to the selected item.
    Accept,
    /// Says no to it.
    Decline,
    Rebase,
    Approve,
    /// Takes the selected hunk or fact in or out.
    Toggle,
    Next,
    Previous,
    Edit,
    EditOutside,
    KeepAll,
    EnterDiff,
}

pub const KEYS: &[Binding<Action>] = &[
    bind("m", Action::KeepMine, "mine", "In a conflict, keep mine"),
    bind("t", Action::KeepTheirs, "theirs", "In a conflict, keep theirs"),
    bind("b", Action::KeepBoth, "both", "In a conflict, keep both"),
    bind("a", Action::Accept, "apply", "Apply the proposal, or keep the change"),
    bind("x", Action::Decline, "reject", "Reject the proposal, or revert the change"),
    bind("r", Action::Rebase, "refresh", "Rebase a stale proposal"),
    bind("o", Action::Approve, "approve", "Approve the finding, or take that back"),
    bind("space", Action::Toggle, "skip hunk", "Keep or skip the hunk, or tick a new fact"),
    bind("n", Action::Next, "next hunk", "Go to the next hunk, or leave a conflict for later"),
    bind("p", Action::Previous, "", "Go to the previous hunk or conflict"),
    bind("e", Action::Edit, "edit", "Edit the result here"),
    bind("E", Action::EditOutside, "", "Edit the result in your editor"),
    bind("A", Action::KeepAll, "", "Mark every outside change as reviewed"),
    bind("enter", Action::EnterDiff, "", "Move into the diff"),
];
