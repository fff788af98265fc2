//! The short flows about the trunk: undo, save, the demo, the theme, and syncing with its git remote.

use crate::{
    ops::{
        notes::demo,
        setup::config,
        share::sync::{PushPlan, SyncPlan, leaks, private, setup::SetupPlan},
    },
    store::{Store, knit::provenance, sharing::holding::PrivateNotes},
    sys::{display::count, error::Result},
    tui::{
        prelude::*,
        theme,
        view::checklist::{Checklist, Entry},
    },
};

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

/// Asks for a remote, for the memory that is to go along, and then about all that would leave.
pub fn set_up_sync() -> Command {
    let look = |url: String| {
        Command::say("Looking at the remote…").and(Command::call(Touches::Notes, move |store| {
            Ok(Command::say("").and(choose_memory(store, SetupPlan::prepare(store, &url, &[])?)))
        }))
    };
    Dialog::prompt("Sync through which private git repository? Its URL or folder", "", look)
        .completing(Completion::Folders)
        .into()
}

fn choose_memory(store: &Store, mut plan: SetupPlan) -> Command {
    let offers = plan.offers(store);
    if offers.is_empty() {
        return confirm_setup(plan);
    }
    let entries = offers.iter().map(|memory| Entry {
        group: "The agents' own memory".into(),
        text: format!("{} ({})", memory.name, count(memory.files.len(), "file")),
        is_ticked: Some(false),
        remark: match memory.held_back.len() {
            0 => String::new(),
            held => format!("{} with a secret will stay here", count(held, "file")),
        },
        is_new: false,
    });
    let checklist =
        Checklist::new("The trunk will be synced. Tick what is to go along with it.".into(), entries.collect());
    let confirm = move |ticks: Vec<bool>| {
        offers.into_iter().zip(ticks).filter(|(_, is_ticked)| *is_ticked).for_each(|(memory, _)| plan.add(memory));
        confirm_setup(plan)
    };
    Dialog::checklist(checklist, confirm).into()
}

fn confirm_setup(plan: SetupPlan) -> Command {
    let (must_ask, question) = (plan.needs_consent(), plan.question());
    let rows = plan.held_back().into_iter().chain(plan.listing()).map(Row::plain).collect();
    let commit = pushing(sync_now, |store| Ok(Command::say(plan.commit(store)?.sentences().join(" "))));
    let commit = Command::say("Syncing…").and(commit);
    if must_ask { Dialog::confirm_after(question, rows, commit).into() } else { commit }
}

/// Sets the sync up if there is no remote yet.
pub fn sync() -> Command {
    Command::read(Lane::Read, |snapshot| Ok(if snapshot.store.remote().is_ok() { sync_now() } else { set_up_sync() }))
}

fn sync_now() -> Command {
    Command::say("Syncing…").and(pushing(sync_now, |store| {
        let plan = SyncPlan::prepare(store)?;
        let Some(push) = &plan.push else { return Ok(Command::error(plan.received.sentences().join(" "))) };
        let confirm = confirm_if_first(push);
        Ok(confirm(Command::call_and_say(Touches::Notes, |store| Ok(plan.commit(store)?.sentences().join(" ")))))
    }))
}

pub fn push() -> Command {
    pushing(push, |store| {
        let plan = PushPlan::prepare(store)?;
        let confirm = confirm_if_first(&plan);
        Ok(confirm(Command::call_and_say(Touches::Notes, |store| Ok(plan.commit(store)?.sentence()))))
    })
}

/// Does work that prepares a push. If that stops at private notes, it lists them, asks, and runs `again`.
fn pushing(again: fn() -> Command, work: impl FnOnce(&Store) -> Result<Command> + Send + 'static) -> Command {
    let answer =
        move |choice| Command::call(Touches::Status, move |store| store.set_private_notes(choice).map(|()| again()));
    Command::call(Touches::Notes, move |store| match work(store) {
        Err(error) if !private::undecided(&error).is_empty() => {
            let choices = [
                ("Keep them on this machine", "and sync the rest", PrivateNotes::Keep),
                ("Send them", "unencrypted", PrivateNotes::Send),
            ];
            let why = Row::plain(format!("Nothing was pushed, since {}:", error.message));
            let rows = [why].into_iter().chain(private::undecided(&error).iter().map(Row::plain)).collect();
            Ok(Dialog::picker("Private notes, at this remote from now on", choices, answer).above(rows).into())
        }
        outcome => outcome,
    })
}

/// A first push needs the person's agreement, and lists its files. Returns what wraps the push in that question.
fn confirm_if_first(push: &PushPlan) -> impl FnOnce(Command) -> Command + use<> {
    let (is_first, question, files) = (push.first, push.question(), push.labels.iter().map(Row::plain).collect());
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
