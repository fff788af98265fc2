//! What can be done to the selected note.

use crate::{
    ops::notes::{forget, relocate},
    sys::display::count,
    text::note::NoteId,
    tui::{
        app::App,
        dialog::Dialog,
        editing::{Subject, Target},
        keymap::Action,
    },
};

pub fn perform(app: &mut App, note: NoteId, action: Action) -> bool {
    match action {
        Action::Edit | Action::EditOutside | Action::Copy => match app.world.store.open_note(&note) {
            Ok(opened) if action == Action::Copy => app.copy("the note", opened.source.into_text()),
            Ok(opened) => {
                let subject = Subject { note, base: opened.source, target: Target::Note };
                app.edit(subject, app.notes.pager.top_source(), action == Action::EditOutside);
            }
            Err(error) => app.show_error(error.to_string()),
        },
        Action::Wash => app.wash(Some(note)),
        Action::Tighten => app.tighten(note),
        Action::Follow => {
            let arrow = |line: Option<usize>| if line.is_some() { "←" } else { "→" };
            let links = app.notes.links.clone();
            let choices = links
                .iter()
                .map(|link| (format!("{} {}", arrow(link.line), link.name), link.remark.to_owned()))
                .collect();
            app.dialog = Some(Dialog::picker("Links and backlinks", choices, move |app, at| links[at].follow(app)));
        }
        Action::Rename => {
            app.dialog = Some(Dialog::prompt("Move to", &note.path.clone(), move |app, to| rename(app, note, to)))
        }
        Action::Archive => app.write(move |world| {
            relocate::archive(&world.store, &world.catalog, &note)?;
            Ok(format!("Archived {}. Press u to undo.", world.store.label(&note)))
        }),
        Action::Forget => {
            let question =
                format!("Purge the old versions of {}? This cannot be undone.", app.world.store.label(&note));
            app.dialog = Some(Dialog::confirm(question, |app| {
                app.write(move |world| Ok(forget::forget(&world.store, &note)?.sentences(&world.store).join(" ")))
            }));
        }
        _ => return false,
    }
    true
}

fn rename(app: &mut App, note: NoteId, to: String) {
    // The prompt showed the whole path, so what is typed is one too.
    let to = if app.world.store.split_root(to.trim()).0.is_some() { to } else { format!("{}:{to}", note.root) };
    app.write_then(
        move |world| relocate::rename(&world.store, &world.catalog.reload(&world.store), &note, &to),
        |app, outcome| {
            if let Ok(moved) = &outcome {
                app.reveal_note(moved.written.note.clone(), None);
            }
            app.announce(outcome.map(|moved| {
                format!(
                    "Moved to {}, and relinked {}.",
                    moved.written.note.path,
                    count(moved.linked_from.len(), "note")
                )
            }));
        },
    );
}
