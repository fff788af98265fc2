//! The actions of the Notes tab, their keys, and when each applies.

use super::{NotesTab, commands};
use crate::tui::{
    flows::{propose, versions},
    prelude::*,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Find,
    SearchWithin,
    NextMatch,
    PreviousMatch,
    Sort,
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

impl TabActions for NotesTab {
    type Action = Action;

    const KEYS: &[Binding<Action>] = &[
        bind("/", Action::Find, "find", "Find a note by name"),
        bind("/", Action::SearchWithin, "search", "While reading, search within the note"),
        bind("n", Action::NextMatch, "next", "Go to the next match"),
        bind("N", Action::PreviousMatch, "previous", "Go to the previous match"),
        bind("s", Action::Sort, "sort", "Sort by name, type, age, tokens, loading or changes"),
        bind("enter", Action::Open, "", "Read the note, or fold the folder"),
        bind("e", Action::Edit, "edit", "Edit the note here"),
        bind("E", Action::EditOutside, "", "Edit the note in your editor"),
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

    fn perform(&mut self, action: Action, context: &Context) -> Command {
        match (action, self.note()) {
            (Action::Find, _) => {
                self.finder = Some(Field::default());
                self.is_reading = false;
                self.find(None)
            }
            (Action::SearchWithin, _) => {
                self.search = Some(Field::default());
                Command::None
            }
            (Action::NextMatch, _) => {
                self.reading.next();
                Command::None
            }
            (Action::PreviousMatch, _) => {
                self.reading.previous();
                Command::None
            }
            (Action::Sort, _) => commands::ask_for_order(),
            (Action::Open, _) => self.open_selected(context),
            (Action::Mark, _) => self.toggle_mark(context),
            (Action::Rename, _) => commands::ask_where_to_move(self.chosen()),
            (Action::Archive, _) => commands::archive(self.chosen()),
            (Action::Merge, _) => commands::ask_which_to_keep(self.chosen(), context),
            (Action::SetTags, _) => commands::ask_for_tags(self.chosen()),
            (Action::SetType, _) => commands::ask_for_type(self.chosen()),
            (Action::Wash, _) => propose::wash(self.chosen()),
            (Action::Promote, _) => propose::promote(self.chosen()),
            (_, None) => Command::None,
            (Action::Extract, Some(note)) => propose::extract(note),
            (Action::Edit, Some(note)) => self.edit(note, EditorChoice::BuiltIn),
            (Action::EditOutside, Some(note)) => self.edit(note, EditorChoice::External),
            (Action::FollowLink, Some(_)) => commands::choose_link(self.links.clone()),
            (Action::Copy, Some(note)) => commands::copy(note),
            (Action::Tighten, Some(note)) => propose::tighten(note),
            (Action::ShowOnMap, Some(note)) => Command::Open(Destination::Map(note)),
            (Action::Versions, Some(note)) => versions::history(note, context),
            (Action::Blame, Some(note)) => versions::blame(note, context),
            (Action::Forget, Some(note)) => commands::ask_to_forget(note, context),
        }
    }

    fn disabled_reason(&self, action: Action, _: &Context) -> Option<String> {
        use Action::*;
        let reason = match action {
            Find if self.is_reading => "Go back to the list to find a note.",
            SearchWithin if !self.is_reading => "Open a note with Enter first.",
            NextMatch | PreviousMatch if !self.reading.has_matches() => "Nothing is marked in this note.",
            Find | Open | Sort => return None,
            Mark if self.is_reading => "Go back to the list to mark notes.",
            Mark => return None,
            Merge if self.marked.len() < 2 => "Mark two or more notes with space first.",
            Rename | Archive | Merge | SetTags | SetType | Wash | Promote if !self.marked.is_empty() => {
                return None;
            }
            ShowOnMap if self.note().is_none() => "No note is selected.",
            _ if self.note().is_none() => "Select a note first.",
            FollowLink if self.links.is_empty() => "This note has no links or backlinks.",
            _ => return None,
        };
        Some(reason.into())
    }

    fn footer_label(&self, action: Action, usual: &'static str, _: &Context) -> Option<&'static str> {
        match action {
            Action::Edit | Action::EditOutside | Action::FollowLink | Action::Copy if !self.marked.is_empty() => None,
            Action::SetTags if !self.marked.is_empty() => Some("tag"),
            Action::Merge if self.marked.len() < 2 => None,
            Action::Mark | Action::Find | Action::Sort if self.is_reading => None,
            Action::SearchWithin if !self.is_reading => None,
            Action::NextMatch | Action::PreviousMatch if !self.reading.has_matches() => None,
            _ => Some(usual),
        }
    }

    fn waits_for(action: Action) -> WaitsFor {
        if action == Action::Find { WaitsFor::Nothing } else { WaitsFor::Screen }
    }

    fn decides(&self, action: Action) -> bool {
        action == Action::Archive && self.marked.is_empty()
    }
}
