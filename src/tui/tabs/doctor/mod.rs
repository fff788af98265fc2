//! Doctor: the checks and the daily review, in groups, each row with what can be done about it.

mod draw;
mod rows;

use std::sync::Arc;

use ratatui::{Frame, layout::Rect};

use self::rows::Entry;
pub use self::rows::Group;
use super::Screen;
use crate::{
    ops::{
        coherence::{
            Extent, Pair,
            settle::{Settlement, settle},
        },
        doctor,
        notes::relocate,
        today::{review::Review, stale},
    },
    sys::error::Result,
    text::note::{NoteId, Source},
    tui::{
        app::{App, Pointer},
        dialog::Dialog,
        editing::{Subject, Target},
        jobs::Lane,
        keymap::{Action, Motion, Tab},
        view::{List, Sides},
        world::World,
    },
};

#[derive(Default)]
pub struct Doctor {
    groups: Vec<Group>,
    group_list: List,
    rows: List,
    is_in_rows: bool,
    sides: Sides,
    /// For the selected pair of whole notes: its id, and both bodies.
    bodies: (String, [String; 2]),
}

impl Doctor {
    fn group(&self) -> Option<Group> {
        self.groups.get(self.group_list.selected()?).copied()
    }
}

fn entry(app: &App) -> Option<Entry<'_>> {
    app.doctor.group()?.get(app.daily.review.as_ref()?, app.doctor.rows.selected()?)
}

fn pair(app: &App) -> Option<&Pair> {
    if let Entry::Pair(pair) = entry(app)? { Some(pair) } else { None }
}

/// Fits the rows to the selected group, and reads the notes of a selected pair.
fn load(app: &mut App) {
    let rows = app.doctor.group().zip(app.daily.review.as_ref()).map_or(0, |(group, review)| group.len(review));
    app.doctor.rows.resize(rows);
    app.doctor.is_in_rows &= rows > 0;
    if let Some(pair) = pair(app).filter(|pair| pair.extent == Extent::Note && pair.id != app.doctor.bodies.0).cloned()
    {
        let world = app.world.clone();
        let body = move |note: &NoteId| {
            world.store.open_note(note).map_or_else(|error| error.to_string(), |note| note.body().trim().to_owned())
        };
        app.spawn(
            Lane::Detail,
            move |_| (pair.id, [body(&pair.first.note), body(&pair.second.note)]),
            |app, bodies| app.doctor.bodies = bodies,
        );
    }
}

impl App {
    pub fn open_group(&mut self, group: Group) {
        self.tab = Tab::Doctor;
        DoctorTab.sync(self);
        let doctor = &mut self.doctor;
        doctor.group_list.select(doctor.groups.iter().position(|other| *other == group).unwrap_or(0));
        doctor.rows.select(0);
        doctor.is_in_rows = true;
        load(self);
    }

    /// Checks afresh, since a repair names places in the files, and opens the proposal.
    fn preview_repairs(&mut self, only: Vec<String>) {
        let propose = move |World { store, catalog, .. }: &World| {
            let catalog = catalog.reload(store);
            doctor::fix(store, &catalog, &doctor::examine(store, &catalog, &|_, _| {}), &only)
        };
        self.write_then(propose, |app, outcome| match outcome {
            Ok(fixed) if fixed.submitted.proposal.is_none() && !fixed.repaired.is_empty() => {
                app.say(fixed.repaired.join(" "))
            }
            outcome => app.present(outcome.map(|fixed| fixed.submitted)),
        });
    }

    /// Settles the selected row, and takes it off the list without waiting for the checks to run again.
    fn settle_row(
        &mut self,
        work: impl FnOnce(&World) -> Result<String> + Send + 'static,
        remove: impl FnOnce(&mut Review) + Send + 'static,
    ) {
        self.write_then(work, |app, outcome| {
            if let (Ok(_), Some(review)) = (&outcome, &mut app.daily.review) {
                remove(Arc::make_mut(review));
            }
            app.rank();
            app.screen().sync(app);
            app.announce(outcome.map(|sentence| sentence + " Press u to undo."));
        });
    }

    fn settle_pair(&mut self, pair: Pair, settlement: Settlement) {
        let id = pair.id.clone();
        self.settle_row(
            move |world| Ok(settle(&world.store, &world.catalog, &pair, &settlement)?.message),
            move |review| review.pairs.retain(|pair| pair.id != id),
        );
    }
}

fn decide(app: &mut App, entry: Entry, action: Action) -> bool {
    use Action::*;
    match (action, entry) {
        (KeepMine | KeepTheirs, Entry::Pair(pair)) => {
            app.settle_pair(pair.clone(), Settlement::Merge { keeps_first: action == KeepMine })
        }
        (FirstReplaces | SecondReplaces, Entry::Pair(pair)) => {
            let (pair, keeps_first) = (pair.clone(), action == FirstReplaces);
            let hidden = app.world.store.label(if keeps_first { &pair.second.note } else { &pair.first.note });
            let is_of_facts = pair.extent == Extent::Fact;
            let replace = move |app: &mut App| app.settle_pair(pair, Settlement::Replace { keeps_first });
            match is_of_facts {
                true => {
                    app.dialog = Some(Dialog::confirm(
                        format!("All of {hidden} leaves recall, and not just this fact. Mark it as replaced?"),
                        replace,
                    ))
                }
                false => replace(app),
            }
        }
        (KeepBoth, Entry::Pair(pair)) => app.settle_pair(pair.clone(), Settlement::KeepBoth),
        (Edit, Entry::Pair(pair)) if pair.extent == Extent::Fact => {
            let base = Source::new(pair.first.text.clone().into());
            app.edit(
                Subject { note: pair.first.note.clone(), base, target: Target::Pair(Box::new(pair.clone())) },
                1,
                false,
            );
        }
        (Apply, Entry::Finding(finding)) => app.preview_repairs(vec![finding.id.clone()]),
        (Apply | Reject, Entry::Stale(old)) => {
            let (note, settled) = (old.note.clone(), old.note.clone());
            let work = move |World { store, catalog, .. }: &World| match action {
                Apply => Ok(stale::confirm(store, &note)?.message),
                _ => relocate::archive(store, catalog, &note).map(|_| format!("Archived {}.", store.label(&note))),
            };
            app.settle_row(work, move |review| review.stale.retain(|old| old.note != settled));
        }
        (Apply | Reject, Entry::Link(link)) => {
            let (link, id) = (link.clone(), link.id.clone());
            let work = move |world: &World| {
                Ok(if action == Apply { link.link(&world.store, &world.catalog) } else { link.dismiss(&world.store) }?
                    .message)
            };
            app.settle_row(work, move |review| review.missing_links.retain(|link| link.id != id));
        }
        (Open, Entry::Island(island)) => app.show_on_map(island.notes[0].clone()),
        (Open | Edit, _) => match entry.place().filter(|(note, _)| app.world.catalog.get(note).is_some()) {
            Some((note, line)) if action == Open => app.open_note(note, Some(line)),
            Some((note, line)) => match app.world.store.open_note(&note) {
                Ok(opened) => app.edit(Subject { note, base: opened.source, target: Target::Note }, line, false),
                Err(error) => app.show_error(error.to_string()),
            },
            None => app.show_error("That is no note, so it cannot be opened here. Press y to copy the finding."),
        },
        (Copy, Entry::Finding(finding)) => {
            app.copy("the finding", format!("{}: {}", finding.place(&app.world.store), finding.message))
        }
        _ => return false,
    }
    true
}

pub struct DoctorTab;

impl Screen for DoctorTab {
    fn sync(&self, app: &mut App) {
        let (doctor, review) = (&mut app.doctor, app.daily.review.clone().unwrap_or_default());
        // A group that was just emptied leaves the selection at its place, and so on the next one.
        let kept = doctor.group().filter(|group| group.len(&review) > 0 || doctor.rows.selected().is_none());
        doctor.groups = Group::all(&review);
        doctor.group_list.resize(doctor.groups.len());
        doctor
            .groups
            .iter()
            .position(|group| Some(*group) == kept)
            .into_iter()
            .for_each(|at| doctor.group_list.select(at));
        load(app);
    }

    fn perform(&self, app: &mut App, action: Action) -> bool {
        let doctor = &mut app.doctor;
        match (action, doctor.is_in_rows) {
            (Action::Move(motion @ (Motion::PageUp | Motion::PageDown)), true)
                if matches!(doctor.group(), Some(Group::Pairs(_))) =>
            {
                doctor.sides.go(motion)
            }
            (Action::Move(motion), true) => doctor.rows.go(motion),
            (Action::Move(motion), false) => {
                doctor.group_list.go(motion);
                doctor.rows.select(0);
            }
            (Action::Open | Action::Right, false) => doctor.is_in_rows = true,
            (Action::Left | Action::Back, true) => doctor.is_in_rows = false,
            (Action::Refresh, _) => app.recheck(),
            (Action::RepairAll, _) => app.preview_repairs(Vec::new()),
            _ => {
                let (review, group, at) =
                    (app.daily.review.clone().unwrap_or_default(), doctor.group(), doctor.rows.selected());
                return group
                    .zip(at)
                    .and_then(|(group, at)| group.get(&review, at))
                    .is_some_and(|entry| decide(app, entry, action));
            }
        }
        load(app);
        true
    }

    fn point(&self, app: &mut App, pointer: Pointer) {
        let doctor = &mut app.doctor;
        if doctor.group_list.point(pointer).is_some() {
            doctor.is_in_rows = false;
            doctor.rows.select(0);
        } else if let Some(again) = doctor.rows.point(pointer)
            && std::mem::replace(&mut doctor.is_in_rows, true)
            && again
        {
            self.perform(app, Action::Open);
        }
        load(app);
    }

    fn disabled_reason(&self, app: &App, action: Action) -> Option<String> {
        use Action::*;
        Some(match (action, entry(app)) {
            (KeepMine | KeepTheirs | KeepBoth | FirstReplaces | SecondReplaces, _) if pair(app).is_none() => {
                "Select a pair first.".into()
            }
            (RepairAll, _) if app.daily.review.as_ref().is_none_or(|review| review.doctor.repairable() == 0) => {
                "No finding has a repair.".into()
            }
            (Apply, Some(Entry::Finding(finding))) if finding.repair.is_none() => {
                finding.withheld.as_ref().map_or("No repair is safe here. Press e to edit it.".into(), |why| {
                    format!("There is no repair, because {why}.")
                })
            }
            (Apply, None | Some(Entry::Pair(_) | Entry::Island(_))) => "There is nothing to repair here.".into(),
            (Reject, None | Some(Entry::Finding(_) | Entry::Pair(_) | Entry::Island(_))) => {
                "Select a stale note or a missing link first.".into()
            }
            (Edit, None) => "Select a finding first.".into(),
            _ => return None,
        })
    }

    fn label(&self, app: &App, action: Action, usual: &'static str) -> Option<&'static str> {
        Some(match (action, entry(app)) {
            (Action::Apply, Some(Entry::Stale(_))) => "confirm",
            (Action::Apply, Some(Entry::Link(_))) => "link",
            (Action::Reject, Some(Entry::Link(_))) => "dismiss",
            (Action::FirstReplaces, Some(Entry::Pair(pair))) if pair.extent == Extent::Fact => return None,
            (Action::Edit, Some(Entry::Finding(finding))) if finding.root.is_none() => return None,
            (Action::RepairAll | Action::Open, Some(Entry::Pair(_))) | (Action::Search | Action::Remember, _) => {
                return None;
            }
            _ if self.disabled_reason(app, action).is_some() => return None,
            _ => usual,
        })
    }

    fn selected_note(&self, app: &App) -> Option<NoteId> {
        Some(entry(app)?.place()?.0)
    }

    fn draw(&self, app: &App, frame: &mut Frame, area: Rect) {
        draw::draw(app, frame, area);
    }
}
