//! Shows who wrote each line of a note, or lists its versions and restores one.

use crate::{
    ops::{
        inbox::Change,
        review::history::{
            blame,
            versions::{self, NoteHistory},
        },
    },
    text::note::NoteId,
    tui::{
        prelude::*,
        view::diff::{self, FileNames},
    },
};

pub fn blame(note: NoteId) -> Command {
    Command::read(Lane::Read, move |Snapshot { store, theme, .. }| {
        let (blame, mut rows) = (blame::blame(store, &note)?, Vec::new());
        for run in blame.lines.chunk_by(|a, b| a.description == b.description) {
            rows.push(Row::styled(&run[0].description, theme.accent));
            for line in run {
                rows.push(Row::plain(&line.text).after(text(format!("{:>4} ", line.line), theme.muted)));
            }
        }
        Ok(Dialog::page(format!("Who wrote {}", store.label(&note)), rows).into())
    })
}

pub fn history(note: NoteId) -> Command {
    Command::read(Lane::Read, move |Snapshot { store, .. }| {
        let history = versions::history(store, &note)?;
        let title = format!("Versions of {}", store.label(&history.note));
        let listed = history.versions.iter().zip(0..);
        let choices: Vec<_> =
            listed.map(|(version, at)| (version.describe(store.clock), version.id.clone(), at)).collect();
        Ok(Dialog::picker(&title, choices, move |at| ask_to_restore(history, at)).into())
    })
}

/// Shows what restoring the version at position `at` would change, and restores it on a yes.
fn ask_to_restore(history: NoteHistory, at: usize) -> Command {
    let [now, then] = [0, at].map(|at| history.versions[at].content.clone());
    if now == then {
        return Command::say("That is the note as it is now.");
    }
    Command::read(Lane::Read, move |Snapshot { store, theme, .. }| {
        let change = Change { base: now, content: then, ..Change::new(history.note.clone(), None, None) };
        let (rows, _) = diff::render(theme, store, &[change], &[], FileNames::Hidden);
        let question = format!("Restore the version by {}?", history.versions[at].describe(store.clock));
        let restore = Command::write_undoably(move |store| {
            Ok(versions::restore(store, &history.note, &history.versions[0], &history.versions[at])?.sentence(store))
        });
        Ok(Dialog::confirm_after(question, rows, restore).into())
    })
}
