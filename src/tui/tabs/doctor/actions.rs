//! The actions of the Doctor tab, and their keys.

use crate::tui::prelude::*;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Open,
    Repair,
    ConfirmNote,
    AddLink,
    RepairAll,
    KeepFirst,
    KeepSecond,
    KeepBoth,
    FirstReplaces,
    SecondReplaces,
    Edit,
    ArchiveNote,
    DismissLink,
    DismissFinding,
    DismissInFile,
    RestoreFinding,
    Recheck,
}

pub const KEYS: &[Binding<Action>] = &[
    bind("enter", Action::Open, "open", "Go to the line, or look at the pair"),
    bind("a", Action::Repair, "repair", "On a finding, preview its repair"),
    bind("a", Action::ConfirmNote, "confirm", "On a stale note, confirm that it is still true"),
    bind("a", Action::AddLink, "link", "On a missing link, add it"),
    bind("A", Action::RepairAll, "repair all", "Preview every repair"),
    bind("m", Action::KeepFirst, "first", "In a pair, keep the first and merge the second into it"),
    bind("t", Action::KeepSecond, "second", "In a pair, keep the second and merge the first into it"),
    bind("b", Action::KeepBoth, "both", "In a pair, keep both"),
    bind("M", Action::FirstReplaces, "first replaces", "In a pair, mark the second note as replaced by the first"),
    bind("T", Action::SecondReplaces, "", "In a pair, mark the first note as replaced by the second"),
    bind("e", Action::Edit, "edit", "Edit the note, or write one fact for a pair"),
    bind("x", Action::DismissFinding, "dismiss", "On a finding, hide it until its line changes"),
    bind("X", Action::DismissInFile, "", "On a finding, dismiss all of its check in its file"),
    bind("x", Action::RestoreFinding, "restore", "On a dismissed finding, show it again"),
    bind("x", Action::ArchiveNote, "archive", "On a stale note, archive it"),
    bind("x", Action::DismissLink, "dismiss", "On a missing link, dismiss it"),
    bind("r", Action::Recheck, "recheck", "Run the checks again"),
];
