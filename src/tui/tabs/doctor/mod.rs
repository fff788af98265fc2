//! Doctor: the checks and the daily review, as the groups and `rows` of two lists. `actions` has the keys.

mod actions;
mod draw;
mod rows;

use std::collections::BTreeSet;

use self::{
    draw::Excerpt,
    rows::{DoctorRow, RowGroup},
};
use crate::{
    ops::{
        doctor::coherence::{Extent, Pair},
        today::agenda::Place,
    },
    sys::ids::{DoctorFindingId, PairId},
    text::note::NoteId,
    tui::{prelude::*, view::SideBySide},
};

#[derive(Default)]
pub struct DoctorTab {
    groups: Vec<RowGroup>,
    group_list: List,
    rows: List,
    is_in_rows: bool,
    /// The findings that are ticked for a brief.
    ticked: BTreeSet<DoctorFindingId>,
    sides: SideBySide,
    /// For the selected pair of whole notes: its id, and both bodies.
    bodies: (PairId, [String; 2]),
    excerpt: Excerpt,
    /// The selected row's detail, unless it is a pair.
    detail: Pager,
}

impl DoctorTab {
    fn group(&self) -> Option<RowGroup> {
        self.groups.get(self.group_list.selected()?).copied()
    }

    fn row<'a>(&self, context: &'a Context) -> Option<DoctorRow<'a>> {
        self.group()?.rows(context.review.as_ref()?).nth(self.rows.selected()?)
    }

    fn pair<'a>(&self, context: &'a Context) -> Option<&'a Pair> {
        if let DoctorRow::Pair(pair) = self.row(context)? { Some(pair) } else { None }
    }

    /// Lists the review's groups, with `wanted` selected if it is among them.
    fn set_groups(&mut self, wanted: Option<RowGroup>, context: &Context) {
        self.groups = context.review.as_deref().map(RowGroup::all).unwrap_or_default();
        self.group_list.resize(self.groups.len());
        if let Some(at) = self.groups.iter().position(|group| Some(*group) == wanted) {
            self.group_list.select(at);
        }
    }

    fn row_count(&self, context: &Context) -> usize {
        self.group().zip(context.review.as_ref()).map_or(0, |(group, review)| group.rows(review).len())
    }

    /// Fits the rows to the selected group, and reads the notes of the selected row.
    fn load(&mut self, context: &Context) -> Command {
        let rows = self.row_count(context);
        self.rows.resize(rows);
        self.is_in_rows &= rows > 0;
        self.detail = Pager::new(draw::detail(self, context));
        if let Some(DoctorRow::Finding(finding)) = self.row(context) {
            let finding = finding.clone();
            return Command::read(Lane::Detail, move |snapshot| {
                let excerpt = Excerpt::read(snapshot, &finding);
                Ok(Command::update(move |tab: &mut Self, context| {
                    tab.excerpt = excerpt;
                    tab.detail.replace(draw::detail(tab, context));
                }))
            });
        }
        let unread = self.pair(context).filter(|pair| pair.extent == Extent::Note && pair.id != self.bodies.0);
        let Some(pair) = unread.cloned() else { return Command::None };
        Command::read(Lane::Detail, move |snapshot| {
            let bodies = [&pair.first.note, &pair.second.note].map(|note| match snapshot.store.open_note(note) {
                Ok(note) => note.body().trim().to_owned(),
                Err(error) => error.to_string(),
            });
            Ok(Command::update(move |tab: &mut Self, _| tab.bodies = (pair.id, bodies)))
        })
    }

    fn open_selected(&mut self, context: &Context) -> Command {
        match self.row(context) {
            _ if !self.is_in_rows => self.navigate(Navigation::Right, context),
            Some(DoctorRow::Island(island)) => Command::Open(Destination::Map(island.notes[0].clone())),
            _ => self.at_place(context, |note, line| Command::open_note(note, Some(line))),
        }
    }

    /// Acts on the note and line that the selected row is about.
    fn at_place(&self, context: &Context, act: fn(NoteId, usize) -> Command) -> Command {
        match self
            .row(context)
            .and_then(DoctorRow::place)
            .filter(|(note, _)| context.snapshot.catalog.get(note).is_some())
        {
            Some((note, line)) => act(note, line),
            None => Command::error("That is no note, so it cannot be opened here. Press y to copy the finding."),
        }
    }
}

impl Tab for DoctorTab {
    fn refresh(&mut self, context: &Context) -> Command {
        // A group that was just emptied leaves the selection at its place, and so on the next one.
        let was_emptied = self.row_count(context) == 0 && self.rows.selected().is_some();
        self.set_groups(if was_emptied { None } else { self.group() }, context);
        self.load(context)
    }

    fn enter(&mut self, context: &Context) -> Command {
        self.refresh(context).and(Command::Recheck)
    }

    fn open(&mut self, to: &Destination, _: Option<TabId>, context: &Context) -> Option<Command> {
        let group = match to {
            Destination::Waiting(Place::Check(id)) => RowGroup::Check(id),
            Destination::Waiting(Place::Pairs(kind)) => RowGroup::Pairs(*kind),
            Destination::Waiting(Place::Stale) => RowGroup::Stale,
            _ => return None,
        };
        self.group_list.select(0);
        self.set_groups(Some(group), context);
        self.rows.select(0);
        self.is_in_rows = true;
        Some(self.load(context))
    }

    fn status(&self, context: &Context) -> TabStatus {
        let badge = context.review.as_ref().map_or(0, |review| review.doctor.findings().count());
        let is_loading = context.review.is_none();
        TabStatus { badge, is_footer_full: true, is_loading, shows_review: true, ..TabStatus::default() }
    }

    fn navigate(&mut self, navigation: Navigation, context: &Context) -> Command {
        let is_in_pair = self.is_in_rows && matches!(self.group(), Some(RowGroup::Pairs(_)));
        match navigation {
            Navigation::Move(motion @ (Motion::PageUp | Motion::PageDown)) if is_in_pair => self.sides.go(motion),
            Navigation::Move(motion @ (Motion::PageUp | Motion::PageDown)) if self.is_in_rows => {
                self.detail.go(motion);
                return Command::None;
            }
            Navigation::Move(motion) if self.is_in_rows => self.rows.go(motion),
            Navigation::Move(motion) => {
                self.group_list.go(motion);
                self.rows.select(0);
            }
            Navigation::Right => self.is_in_rows = true,
            Navigation::Back if !self.is_in_rows => return Command::go_home(),
            Navigation::Left | Navigation::Back => self.is_in_rows = false,
        }
        self.load(context)
    }

    fn point(&mut self, pointer: Pointer, context: &Context) -> Command {
        if self.group_list.point(pointer).is_some() {
            self.is_in_rows = false;
            self.rows.select(0);
        } else if let Some(was_selected) = self.rows.point(pointer) {
            if was_selected && self.is_in_rows {
                return self.open_selected(context);
            }
            self.is_in_rows = true;
        }
        self.load(context)
    }

    fn selected_row(&self, context: &Context) -> Option<RowMark> {
        Some(match self.row(context)? {
            DoctorRow::Finding(finding) => RowMark::new(&finding.id),
            DoctorRow::Pair(pair) => RowMark::new(&pair.id),
            DoctorRow::Stale(stale) => RowMark::new(&stale.note),
            DoctorRow::Link(link) => RowMark::new(&link.id),
            DoctorRow::Island(island) => RowMark::new(island.notes.first()?),
        })
    }

    fn selected_note(&self, context: &Context) -> Option<NoteId> {
        Some(self.row(context)?.place()?.0)
    }

    fn text_to_copy(&self, context: &Context) -> Option<(&'static str, String)> {
        let DoctorRow::Finding(finding) = self.row(context)? else { return None };
        Some(("the finding", format!("{}: {}", finding.place(context.store()), finding.message)))
    }
}
