//! The short flows about the trunk: remember, undo, save, the demo, the theme, and syncing with its git remote.

use crate::{
    ops::{
        notes::{
            demo,
            remember::{self, Memory, Remembered},
        },
        setup::config,
        share::sync::{PushPlan, SyncPlan, leaks},
    },
    store::knit::provenance,
    sys::{display::count, panics},
    tui::{prelude::*, theme},
};

/// Writes a new note from one typed line. If that fails, even by a panic, the line is offered again.
pub fn remember(typed: &str) -> Command {
    let write = |typed: String| {
        Command::write(Touches::Notes, move |snapshot| {
            let memory = Memory { text: typed.clone(), ..Memory::default() };
            Ok(match panics::contain(|| remember::remember(&snapshot.store, &memory)).flatten() {
                Ok(remembered) => show_remembered(remembered),
                Err(error) => remember(&typed).and(Command::error(error)),
            })
        })
    };
    Dialog::prompt("Remember", typed, write).kept_as_draft().into()
}

fn show_remembered(Remembered { written, warnings }: Remembered) -> Command {
    let sentence = format!("Remembered in {}.", written.note.path);
    Command::open_note(written.note, None).and(match warnings.is_empty() {
        true => Command::say(sentence),
        false => Command::error(format!("{sentence} {}", warnings.join(" "))),
    })
}

/// Undoes the operation with this id, or else the person's last.
pub fn undo(id: Option<String>) -> Command {
    Command::write_and_say(Touches::Notes, move |store| Ok(format!("Undid \"{}\".", store.undo(id.as_deref())?.title)))
}

pub fn save() -> Command {
    Command::write_and_say(Touches::Notes, |store| Ok(provenance::save(store)?.sentence()))
}

pub fn add_demo() -> Command {
    Command::write_and_say(Touches::Notes, |store| {
        Ok(format!("{} The palette (:) can remove them again.", demo::install(store)?.sentence()))
    })
}

pub fn remove_demo() -> Command {
    Command::write_and_say(Touches::Notes, |store| {
        let removed = demo::remove(store)?;
        Ok(match removed.kept.len() {
            0 => removed.sentence(),
            kept => format!("{} Kept {} that you edited.", removed.sentence(), count(kept, "note")),
        })
    })
}

pub fn choose_theme() -> Command {
    Command::read(Lane::Read, |snapshot| {
        let choices = theme::names(&snapshot.store.paths).into_iter().map(|name| (name.clone(), "", name));
        Ok(Dialog::picker("Theme", choices, set_theme).into())
    })
}

fn set_theme(name: String) -> Command {
    Command::write_and_say(Touches::Notes, move |store| {
        config::set(&store.paths, store.actor, "theme", &name, theme::check_theme)?;
        Ok(format!("The theme is now {name}."))
    })
}

pub fn sync() -> Command {
    Command::say("Syncing…").and(Command::call(Touches::Notes, |store| {
        let plan = SyncPlan::prepare(store)?;
        let Some(push) = &plan.push else { return Ok(Command::error(plan.received.sentences().join(" "))) };
        let confirm = confirm_if_first(push);
        Ok(confirm(Command::call_and_say(Touches::Notes, |store| Ok(plan.commit(store)?.sentences().join(" ")))))
    }))
}

pub fn push() -> Command {
    Command::call(Touches::Notes, |store| {
        let plan = PushPlan::prepare(store)?;
        let confirm = confirm_if_first(&plan);
        Ok(confirm(Command::call_and_say(Touches::Notes, |store| Ok(plan.commit(store)?.sentence()))))
    })
}

/// A first push needs the person's agreement, and lists its files. Returns what wraps the push in that question.
fn confirm_if_first(push: &PushPlan) -> impl FnOnce(Command) -> Command + use<> {
    let (is_first, question, files) = (push.first, push.question(), push.files.iter().map(Row::plain).collect());
    move |commit| if is_first { Dialog::confirm_after(question, files, commit).into() } else { commit }
}

pub fn check_for_leaks() -> Command {
    Command::call(Touches::Status, |store| {
        let found = leaks::in_notes(store);
        if found.is_empty() {
            return Ok(Command::say("No secret was found in the notes."));
        }
        let title = count(found.len(), "secret");
        let choices = found.into_iter().map(|leak| (leak.describe(store), "", leak));
        Ok(Dialog::picker(&title, choices, |leak| Command::open_note(leak.note, Some(leak.line))).into())
    })
}
