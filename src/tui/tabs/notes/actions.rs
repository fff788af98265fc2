//! The actions of the Notes tab, their keys, and when each applies.

use super::{NotesTab, commands};
use crate::{
    text::note::NoteId,
    tui::{
        flows::{propose, versions},
        prelude::*,
    },
};

impl TabKeys for NotesTab {
    fn keys() -> Vec<Key<Self>> {
        vec![
            Self::key("/", "find", "Find a note by name")
                .needs(|tab, _| !tab.is_reading, "Go back to the list to find a note.")
                .does(|tab, _| {
                    tab.finder = Some(Field::default());
                    tab.find(None)
                })
                .in_footer_if_enabled()
                .waits_for(WaitsFor::Nothing),
            Self::key("/", "search", "While reading, search within the note")
                .needs(|tab, _| tab.is_reading, "Open a note with Enter first.")
                .does(|tab, _| tab.search = Some(Field::default()))
                .in_footer_if_enabled(),
            Self::key("n", "next", "Go to the next match").steps_through_matches(1),
            Self::key("N", "previous", "Go to the previous match").steps_through_matches(-1),
            Self::key("s", "sort", "Sort by name, type, age, tokens, loading or changes")
                .does(|_, _| commands::ask_for_order())
                .in_footer_if(|tab, _| !tab.is_reading),
            Self::key("enter", "", "Read the note, or fold the folder").does(Self::open_selected),
            Self::key("e", "edit", "Edit the note here").edits(EditorChoice::BuiltIn),
            Self::key("E", "", "Edit the note in your editor").edits(EditorChoice::External),
            Self::key("f", "links", "Follow a link or backlink")
                .on_note(|tab, _| commands::choose_link(tab.links.clone()))
                .needs(|tab, _| !tab.links.is_empty(), "This note has no links or backlinks."),
            Self::key("space", "mark", "Mark the note or folder, to act on several at once")
                .needs(|tab, _| !tab.is_reading, "Go back to the list to mark notes.")
                .does(Self::toggle_mark)
                .in_footer_if_enabled(),
            Self::key("m", "move", "Rename or move the note, rewriting links to it")
                .on_chosen(commands::ask_where_to_move),
            Self::key("p", "promote", "Promote the note, or one of its facts, to instructions")
                .on_chosen(propose::promote),
            Self::key("X", "", "Move a section to a file of its own, or to a rule for some files")
                .on_note(|_, note| propose::extract(note)),
            Self::key("J", "merge", "Merge the marked notes into one of them")
                .needs(|tab, _| tab.marked.len() >= 2, "Mark two or more notes with space first.")
                .does(|tab, context| commands::ask_which_to_keep(tab.chosen(), context))
                .in_footer_if_enabled(),
            Self::key("t", "", "Add tags, or with a leading - remove them")
                .on_chosen(commands::ask_for_tags)
                .labelled(|tab, _| (!tab.marked.is_empty()).then_some("tag")),
            Self::key("T", "", "Set the type").on_chosen(commands::ask_for_type),
            Self::key("x", "archive", "Archive the note")
                .on_chosen(commands::archive)
                .decides_if(|tab, _| tab.marked.is_empty()),
            Self::key("y", "copy", "Copy the note").on_note(|_, note| commands::copy(note)),
            Self::key("w", "wash", "Propose to slim or tidy the note").on_chosen(propose::wash),
            Self::key("W", "", "Have the model tighten the note").on_note(|_, note| propose::tighten(note)),
            Self::key("M", "", "Show the note on the map").acts_on(
                Self::selected_note,
                "No note is selected.",
                |note, _| Command::Open(Destination::Map(note)),
            ),
            Self::key("H", "", "List the note's versions, and restore one").on_note(|_, note| versions::history(note)),
            Self::key("B", "", "Show who wrote each line").on_note(|_, note| versions::blame(note)),
            Self::key("", "", "Forget the note's old versions").acts_on(
                Self::selected_note,
                NO_NOTE,
                commands::ask_to_forget,
            ),
        ]
    }
}

const NO_NOTE: &str = "Select a note first.";

impl Key<NotesTab> {
    /// Acts on the selected note alone, and so leaves the footer while notes are marked.
    fn on_note(self, act: impl Fn(&NotesTab, NoteId) -> Command + 'static) -> Self {
        self.needs(|tab, _| tab.note().is_some(), NO_NOTE)
            .does(move |tab, _| tab.note().map_or(Command::None, |note| act(tab, note)))
            .in_footer_if(|tab, _| tab.marked.is_empty())
    }

    /// Acts on the marked notes or, with none, on the selected one.
    fn on_chosen(self, act: fn(Vec<NoteId>) -> Command) -> Self {
        self.needs(|tab, _| !tab.marked.is_empty() || tab.note().is_some(), NO_NOTE)
            .does(move |tab, _| act(tab.chosen()))
    }

    fn edits(self, editor: EditorChoice) -> Self {
        self.on_note(move |tab, note| Command::edit_note(note, tab.reading.pager.top_source(), editor))
    }

    fn steps_through_matches(self, step: isize) -> Self {
        self.needs(|tab, _| tab.reading.has_matches(), "Nothing is marked in this note.")
            .needs(|tab, _| tab.note().is_some(), NO_NOTE)
            .does(move |tab, _| tab.reading.step(step))
            .in_footer_if(|tab, _| tab.reading.has_matches())
    }
}
