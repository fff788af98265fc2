//! What can be done in Review, and with which key.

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
    /// Switches between a move's diff and its file as that will read.
    SwitchView,
    KeepDoubts,
    Next,
    Previous,
    Edit(EditorChoice),
    AnswerAll,
    KeepAll,
    ShowRoutine,
    /// Undoes what a card is about, and so closes it.
    TakeBack,
    ByAuthor,
    Undo,
    AskModel,
    BringBack,
    FullScreen,
    CopyResume,
    Versions,
    Blame,
    EnterDiff,
}

pub const KEYS: &[Binding<Action>] = &[
    bind("b", Action::BringBack, "bring back", "In a diff, bring back the selected loss, and leave the rest"),
    bind("b", Action::TakeBack, "bring back", "On a card, bring back what was lost, or take out what was added"),
    bind("m", Action::KeepMine, "mine", "In a conflict, keep mine"),
    bind("t", Action::KeepTheirs, "theirs", "In a conflict, keep theirs"),
    bind("b", Action::KeepBoth, "both", "In a conflict, keep both"),
    bind("a", Action::Accept, "apply", "Let the card go, apply the proposal, or keep the row, note or conversation"),
    bind("x", Action::Decline, "reject", "Reject the proposal, or revert the note, commit or conversation"),
    bind("r", Action::Rebase, "refresh", "Rebase a stale proposal"),
    bind("o", Action::Approve, "approve", "Approve the loss, or take that back"),
    bind("space", Action::Toggle, "skip hunk", "Keep or skip the hunk or move, or tick a new fact"),
    bind("w", Action::SwitchView, "diff", "Show the move's diff, or the whole file as it will read"),
    bind("d", Action::KeepDoubts, "keep doubts", "Take a doubtful move, but leave its doubtful sentences loaded"),
    bind("n", Action::Next, "next hunk", "Go to the next hunk or move, or leave a conflict for later"),
    bind("p", Action::Previous, "", "Go to the previous hunk or conflict"),
    bind("e", Action::Edit(EditorChoice::BuiltIn), "edit", "Edit the result here"),
    bind("E", Action::Edit(EditorChoice::External), "", "Edit the result in your editor"),
    bind("A", Action::AnswerAll, "all", "Answer every open conflict of the note, or of the proposal"),
    bind("enter", Action::EnterDiff, "whole diff", "Open the whole diff, or unfold the row"),
    bind("A", Action::KeepAll, "keep all", "Keep every outside change, after seeing what that lets go"),
    bind("M", Action::AskModel, "ask model", "Have your model read the rules to compare, after a preview"),
    bind("u", Action::Undo, "undo", "Undo your last operation, and go back to its row"),
    bind(
        "C",
        Action::ByAuthor,
        "by author",
        "Show all that a conversation or commit in this note did, to keep or revert it",
    ),
    bind("v", Action::ShowRoutine, "", "List the updates and moves too, or fold them"),
    bind("f", Action::FullScreen, "", "Give the diff the whole screen, or take that back"),
    bind("c", Action::CopyResume, "", "Copy the command that resumes the conversation"),
    bind("H", Action::Versions, "", "List the note's versions, and restore one"),
    bind("B", Action::Blame, "", "Show who wrote each line of the note"),
];
