//! The keys of the Notes tab, and what each does to the selected note or to the marked ones.

use super::{NotesTab, reader::Neighbour, tree::Order};
use crate::{
    ops::{
        restructure::organise::{
            describe,
            label::{self, Labels},
            merge,
            relocate::MovePlan,
        },
        share::forget,
    },
    sys::display::count,
    text::note::{NoteId, NoteType},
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
                .does(|_, _| ask_for_order())
                .in_footer_if(|tab, _| !tab.is_reading),
            Self::key("enter", "", "Read the note, or fold the folder").does(Self::open_selected),
            Self::key("e", "edit", "Edit the note here").edits(EditorChoice::BuiltIn),
            Self::key("E", "", "Edit the note in your editor").edits(EditorChoice::External),
            Self::key("f", "links", "Follow a link or backlink")
                .on_note(|tab, _| choose_link(tab.links.clone()))
                .needs(|tab, _| !tab.links.is_empty(), "This note has no links or backlinks."),
            Self::key("space", "mark", "Mark the note or folder, to act on several at once")
                .needs(|tab, _| !tab.is_reading, "Go back to the list to mark notes.")
                .does(Self::toggle_mark)
                .in_footer_if_enabled(),
            Self::key("m", "move", "Rename or move the note, rewriting links to it").on_chosen(ask_where_to_move),
            Self::key("p", "promote", "Promote the note, or one of its facts, to instructions")
                .on_chosen(propose::promote),
            Self::key("X", "", "Move a section to a file of its own, or to a rule for some files")
                .on_note(|_, note| propose::extract(note)),
            Self::key("J", "merge", "Merge the marked notes into one of them")
                .needs(|tab, _| tab.marked.len() >= 2, "Mark two or more notes with space first.")
                .does(|tab, context| ask_which_to_keep(tab.chosen(), context))
                .in_footer_if_enabled(),
            Self::key("t", "", "Add tags, or with a leading - remove them")
                .on_chosen(ask_for_tags)
                .labelled(|tab, _| (!tab.marked.is_empty()).then_some("tag")),
            Self::key("T", "", "Set the type").on_chosen(ask_for_type),
            Self::key("x", "archive", "Archive the note").on_chosen(archive).decides_if(|tab, _| tab.marked.is_empty()),
            Self::key("y", "copy", "Copy the note").on_note(|_, note| copy(note)),
            Self::key("w", "wash", "Propose to slim or tidy the note").on_chosen(propose::wash),
            Self::key("W", "", "Have the model tighten the note").on_note(|_, note| propose::tighten(note)),
            Self::key("M", "", "Show the note on the map").on_note(|_, note| Command::Open(Destination::Map(note))),
            Self::key("H", "", "List the note's versions, and restore one").on_note(|_, note| versions::history(note)),
            Self::key("B", "", "Show who wrote each line").on_note(|_, note| versions::blame(note)),
            Self::key("", "", "Forget the note's old versions").acts_on(Self::selected_note, NO_NOTE, ask_to_forget),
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

fn copy(note: NoteId) -> Command {
    Command::read(Lane::Read, move |snapshot| {
        Ok(Command::copy("the note", snapshot.store.open_note(&note)?.source.into_text()))
    })
}

pub fn follow(link: &Neighbour) -> Command {
    match &link.note {
        Some(note) => Command::open_note(note.clone(), link.line),
        None => Command::error(format!("There is no note called `{}` yet.", link.name)),
    }
}

fn choose_link(links: Vec<Neighbour>) -> Command {
    let choices = links.into_iter().map(|link| (format!("{} {}", link.arrow(), link.name), link.remark, link));
    Dialog::picker("Links and backlinks", choices, |link| follow(&link)).into()
}

fn ask_for_order() -> Command {
    let sort = |order| {
        Command::update(move |tab: &mut NotesTab, context| {
            tab.order = order;
            tab.refresh(context)
        })
    };
    Dialog::picker("Sort by", Order::ALL.map(|(order, name, about)| (name, about, order)), sort).into()
}

/// Ends a change to the chosen notes: clears the marks, goes to the note that is `shown`, and says what was done.
fn finish(shown: Option<NoteId>, sentence: String) -> Command {
    let update = Command::update(|tab: &mut NotesTab, context| {
        tab.marked.clear();
        shown.map_or(Command::None, |note| tab.reveal(&note, Opening::default(), context))
    });
    update.and(Command::say(sentence))
}

fn ask_where_to_move(notes: Vec<NoteId>) -> Command {
    let (title, typed) = match &notes[..] {
        [only] => ("Move to a path, or to PROJECT:path".into(), only.path.clone()),
        _ => (format!("Move {} to a folder, or to PROJECT:folder", count(notes.len(), "note")), String::new()),
    };
    let beside = Completion::Notes(notes.first().map(|note| note.root.clone()).unwrap_or_default());
    let plan = |to: String| {
        Command::write(Touches::Status, move |Snapshot { store, catalog, .. }| {
            let to = match &notes[..] {
                // The prompt showed the whole path, so what is typed is one too.
                [only] if store.split_place(to.trim()).0.is_none() => format!("{}:{to}", only.root),
                _ => to,
            };
            Ok(confirm_move(MovePlan::new(store, &catalog.reload(store), &notes, &to)?))
        })
    };
    Dialog::prompt(&title, &typed, plan).completing(beside).into()
}

fn confirm_move(plan: MovePlan) -> Command {
    let question = plan.question.clone();
    let commit = Command::write(Touches::Notes, move |Snapshot { store, .. }| {
        let moved = plan.commit(store)?;
        let what = match moved.moved.len() {
            1 => format!("to {}", moved.written.note.path),
            several => count(several, "note"),
        };
        let sentence = format!("Moved {what}, and relinked {}.", count(moved.linked_from.len(), "note"));
        Ok(finish(Some(moved.written.note), sentence))
    });
    match question {
        Some(question) => Dialog::confirm(question, commit).into(),
        None => commit,
    }
}

fn archive(notes: Vec<NoteId>) -> Command {
    Command::write(Touches::Notes, move |Snapshot { store, catalog, .. }| {
        MovePlan::archiving(store, &catalog.reload(store), &notes)?.commit(store)?;
        Ok(finish(None, format!("Archived {}. Press u to undo.", describe(store, &notes))))
    })
}

fn ask_which_to_keep(mut notes: Vec<NoteId>, context: &Context) -> Command {
    let choices: Vec<_> = notes.iter().zip(0..).map(|(note, at)| (context.store().label(note), "", at)).collect();
    let pick = move |at| {
        let into = notes.remove(at);
        Command::write(Touches::Notes, move |Snapshot { store, catalog, .. }| {
            merge::merge(store, &catalog.reload(store), &into, &notes)?;
            let sentence = format!("Merged {} into {}. Press u to undo.", describe(store, &notes), store.label(&into));
            Ok(finish(Some(into), sentence))
        })
    };
    Dialog::picker("Merge into which?", choices, pick).into()
}

fn ask_for_tags(notes: Vec<NoteId>) -> Command {
    let submit = |typed: String| {
        let mut labels = Labels::default();
        for tag in typed.split([' ', ',']).filter(|tag| !tag.is_empty()) {
            match tag.strip_prefix('-') {
                Some(tag) => labels.removed_tags.push(tag.into()),
                None => labels.added_tags.push(tag.into()),
            }
        }
        set_labels(notes, labels)
    };
    Dialog::prompt("Tags to add, or -tag to remove", "", submit).into()
}

fn ask_for_type(notes: Vec<NoteId>) -> Command {
    let choices = NoteType::names().map(|name| (name, "", NoteType::parse(name)));
    Dialog::picker("Type", choices, |kind| set_labels(notes, Labels { kind, ..Labels::default() })).into()
}

fn set_labels(notes: Vec<NoteId>, labels: Labels) -> Command {
    Command::write(Touches::Notes, move |Snapshot { store, .. }| {
        let sentence = match label::set(store, &notes, &labels)?.operation {
            Some(_) => format!("Labelled {}. Press u to undo.", describe(store, &notes)),
            None => "There is nothing to change.".into(),
        };
        Ok(finish(None, sentence))
    })
}

fn ask_to_forget(note: NoteId, context: &Context) -> Command {
    let question = forget::question(context.store(), &note);
    let forget = Command::write_and_say(Touches::Notes, move |store| {
        Ok(forget::purge(store, &note)?.sentences(store).join(" "))
    });
    Dialog::confirm(question, forget).into()
}
