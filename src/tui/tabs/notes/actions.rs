//! The actions of the Notes tab, and their keys.

use crate::tui::keys::{Binding, bind};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Find,
    Open,
    Edit,
    EditOutside,
    FollowLink,
    Mark,
    Promote,
    Extract,
    Merge,
    SetTags,
    SetType,
    Rename,
    Archive,
    Copy,
    Wash,
    Tighten,
    ShowOnMap,
    Versions,
    Blame,
    Forget,
}

pub const KEYS: &[Binding<Action>] = &[
    bind("/", Action::Find, "find", "Find a note by name"),
    bind("enter", Action::Open, "", "Read the note, or fold the folder"),
    bind("e", Action::Edit, "edit", "Edit the note here"),
    bind("E", Action::EditOutside, "$EDITOR", "Edit the note in your editor"),
    bind("f", Action::FollowLink, "links", "Follow a link or backlink"),
    bind("space", Action::Mark, "mark", "Mark the note or folder, to act on several at once"),
    bind("m", Action::Rename, "move", "Rename or move the note, rewriting links to it"),
    bind("p", Action::Promote, "promote", "Promote the note, or one of its facts, to instructions"),
    bind("X", Action::Extract, "", "Move a section to a file of its own, or to a rule for some files"),
    bind("J", Action::Merge, "merge", "Merge the marked notes into one of them"),
    bind("t", Action::SetTags, "", "Add tags, or with a leading - remove them"),
    bind("T", Action::SetType, "", "Set the type"),
    bind("x", Action::Archive, "archive", "Archive the note"),
    bind("y", Action::Copy, "copy", "Copy the note"),
    bind("w", Action::Wash, "wash", "Propose to slim or tidy the note"),
    bind("W", Action::Tighten, "", "Have the model tighten the note"),
    bind("M", Action::ShowOnMap, "", "Show the note on the map"),
    bind("H", Action::Versions, "", "List the note's versions, and restore one"),
    bind("B", Action::Blame, "", "Show who wrote each line"),
    bind("", Action::Forget, "", "Forget the note's old versions"),
];
