//! The actions of the Review tab, and their keys.

use crate::tui::prelude::*;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    KeepMine,
    KeepTheirs,
    KeepBoth,
    /// Says yes to the selected item.
    Accept,
    /// Says no to the selected item.
    Decline,
    Rebase,
    Approve,
    /// Takes the selected hunk or fact in or out.
    Toggle,
    Next,
    Previous,
    Edit,
    EditOutside,
    AnswerAll,
    KeepAll,
    KeepRoutine,
    ShowRoutine,
    BringBack,
    FullScreen,
    CopyResume,
    Versions,
    Blame,
    EnterDiff,
}

pub const KEYS: &[Binding<Action>] = &[
    bind("b", Action::BringBack, "bring back", "Bring back the selected loss, and leave the rest of the change"),
    bind("m", Action::KeepMine, "mine", "In a conflict, keep mine"),
    bind("t", Action::KeepTheirs, "theirs", "In a conflict, keep theirs"),
    bind("b", Action::KeepBoth, "both", "In a conflict, keep both"),
    bind("a", Action::Accept, "apply", "Apply the proposal, or keep the change or conversation"),
    bind("x", Action::Decline, "reject", "Reject the proposal, or revert the change or conversation"),
    bind("r", Action::Rebase, "refresh", "Rebase a stale proposal"),
    bind("o", Action::Approve, "approve", "Approve the loss, or take that back"),
    bind("space", Action::Toggle, "skip hunk", "Keep or skip the hunk or move, or tick a new fact"),
    bind("n", Action::Next, "next hunk", "Go to the next hunk or move, or leave a conflict for later"),
    bind("p", Action::Previous, "", "Go to the previous hunk or conflict"),
    bind("e", Action::Edit, "edit", "Edit the result here"),
    bind("E", Action::EditOutside, "", "Edit the result in your editor"),
    bind("A", Action::AnswerAll, "all", "Answer every open conflict of the note, or of the proposal"),
    bind("A", Action::KeepAll, "", "Mark every outside change as reviewed"),
    bind("R", Action::KeepRoutine, "keep routine", "Keep every updated value and all moved text"),
    bind("v", Action::ShowRoutine, "", "List the updates and moves too, or fold them"),
    bind("f", Action::FullScreen, "", "Give the diff the whole screen, or take that back"),
    bind("c", Action::CopyResume, "", "Copy the command that resumes the conversation"),
    bind("H", Action::Versions, "", "List the note's versions, and restore one"),
    bind("B", Action::Blame, "", "Show who wrote each line of the note"),
    bind("enter", Action::EnterDiff, "", "Move into the diff, or unfold a note's new facts"),
];
