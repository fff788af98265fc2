//! Doctor: the checks and the daily review, as the groups and `rows` of two lists. An action on a row picks the
//! `remedy` that fits it.

mod actions;
mod draw;
mod finding;
mod remedy;
mod rows;

use self::{
    actions::Action,
    finding::Excerpt,
    remedy::Remedy,
    rows::{DoctorRow, RowGroup},
};
use crate::{
    ops::{
        doctor::{
            Finding,
            coherence::{Extent, Pair, PairKind, settle::Settlement},
            dismiss::Dismissal,
        },
        today::agenda::Place,
    },
    sys::ids::PairId,
    text::note::{NoteId, Source},
    tui::{
        edit::{Subject, Target},
        prelude::*,
        view::SideBySide,
    },
};

#[derive(Default)]
pub struct DoctorTab {
    groups: Vec<RowGroup>,
    group_list: List,
    rows: List,
    is_in_rows: bool,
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
        self.group()?.get(context.review.as_ref()?, self.rows.selected()?)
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
        self.group().zip(context.review.as_ref()).map_or(0, |(group, review)| group.len(review))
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
}

fn act_on_row(action: Action, row: DoctorRow, context: &Context) -> Command {
    match (action, row) {
        (Action::KeepFirst, DoctorRow::Pair(pair)) => settle(pair, Settlement::Merge { keeps_first: true }),
        (Action::KeepSecond, DoctorRow::Pair(pair)) => settle(pair, Settlement::Merge { keeps_first: false }),
        (Action::KeepBoth, DoctorRow::Pair(pair)) => settle(pair, Settlement::KeepBoth),
        (Action::FirstReplaces, DoctorRow::Pair(pair)) => {
            replace(pair, &pair.second.note, Settlement::Replace { keeps_first: true }, context)
        }
        (Action::SecondReplaces, DoctorRow::Pair(pair)) => {
            replace(pair, &pair.first.note, Settlement::Replace { keeps_first: false }, context)
        }
        (Action::Edit, DoctorRow::Pair(pair)) if pair.extent == Extent::Fact && pair.kind != PairKind::Drift => {
            let base = Source::new(pair.first.text.clone().into());
            let subject = Subject { note: pair.first.note.clone(), base, target: Target::Pair(Box::new(pair.clone())) };
            Command::edit_text(subject, 1, EditorChoice::BuiltIn)
        }
        (Action::Repair, DoctorRow::Finding(finding)) => remedy::propose_repairs(vec![finding.id.to_string()]),
        (Action::DismissFinding, DoctorRow::Finding(finding)) => {
            Remedy::Findings(Dismissal::Dismiss, vec![finding.clone()]).command()
        }
        (Action::DismissInFile, DoctorRow::Finding(finding)) => {
            let all = context.review.iter().flat_map(|review| review.doctor.findings_with_minor());
            let is_alike = |other: &&Finding| {
                (&other.check, &other.root, &other.path) == (&finding.check, &finding.root, &finding.path)
            };
            let alike = all.flat_map(Finding::each_place).filter(is_alike);
            Remedy::Findings(Dismissal::Dismiss, alike.cloned().collect()).command()
        }
        (Action::RestoreFinding, DoctorRow::Finding(finding)) => {
            Remedy::Findings(Dismissal::Restore, vec![finding.clone()]).command()
        }
        (Action::ConfirmNote, DoctorRow::Stale(stale)) => Remedy::ConfirmNote(stale.note.clone()).command(),
        (Action::AddLink, DoctorRow::Link(link)) => Remedy::AddLink(link.clone()).command(),
        (Action::ArchiveNote, DoctorRow::Stale(stale)) => Remedy::ArchiveNote(stale.note.clone()).command(),
        (Action::DismissLink, DoctorRow::Link(link)) => Remedy::DismissLink(link.clone()).command(),
        (Action::Open, DoctorRow::Island(island)) => Command::Open(Destination::Map(island.notes[0].clone())),
        (Action::Open | Action::Edit, _) => {
            match row.place().filter(|(note, _)| context.snapshot.catalog.get(note).is_some()) {
                Some((note, line)) if action == Action::Open => Command::open_note(note, Some(line)),
                Some((note, line)) => Command::edit_note(note, line, EditorChoice::BuiltIn),
                None => Command::error("That is no note, so it cannot be opened here. Press y to copy the finding."),
            }
        }
        _ => Command::None,
    }
}

fn settle(pair: &Pair, settlement: Settlement) -> Command {
    Remedy::SettlePair(Box::new(pair.clone()), settlement).command()
}

/// Asks first if the pair is of single facts, since the whole of the `hidden` note leaves recall.
fn replace(pair: &Pair, hidden: &NoteId, settlement: Settlement, context: &Context) -> Command {
    let command = settle(pair, settlement);
    if pair.extent != Extent::Fact {
        return command;
    }
    let hidden = context.store().label(hidden);
    Dialog::confirm(format!("All of {hidden} leaves recall, and not just this fact. Mark it as replaced?"), command)
        .into()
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

    fn review_changed(&mut self, context: &Context) -> Command {
        self.refresh(context)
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
                return self.perform(Action::Open, context);
            }
            self.is_in_rows = true;
        }
        self.load(context)
    }

    fn draw(&self, context: &Context, screen: &mut Screen, area: Rect) {
        draw::draw(self, context, screen, area);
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

    fn badge(&self, context: &Context) -> usize {
        context.review.as_ref().map_or(0, |review| review.doctor.findings().count())
    }

    fn has_room_in_footer(&self, _: &Context) -> bool {
        false
    }

    fn is_loading(&self, context: &Context) -> bool {
        context.review.is_none()
    }
}

impl TabActions for DoctorTab {
    type Action = Action;

    const KEYS: &[Binding<Action>] = actions::KEYS;

    fn perform(&mut self, action: Action, context: &Context) -> Command {
        match action {
            Action::Open if !self.is_in_rows => self.navigate(Navigation::Right, context),
            Action::Recheck => Command::Recheck,
            Action::RepairAll => remedy::propose_repairs(Vec::new()),
            _ => self.row(context).map_or(Command::None, |row| act_on_row(action, row, context)),
        }
    }

    fn disabled_reason(&self, action: Action, context: &Context) -> Option<String> {
        let needs_pair = matches!(
            action,
            Action::KeepFirst | Action::KeepSecond | Action::KeepBoth | Action::FirstReplaces | Action::SecondReplaces
        );
        let is_dismissed = self.group() == Some(RowGroup::Dismissed);
        let reason = match (action, self.row(context)) {
            (Action::Repair | Action::DismissFinding | Action::DismissInFile, _) if is_dismissed => {
                "This finding is dismissed. Press x to restore it."
            }
            (Action::RestoreFinding, _) if !is_dismissed => "Select a dismissed finding first.",
            _ if needs_pair && self.pair(context).is_none() => "Select a pair first.",
            (Action::RepairAll, _) if context.review.as_ref().is_none_or(|review| review.doctor.repairable() == 0) => {
                "No finding has a repair."
            }
            (Action::Repair, Some(DoctorRow::Finding(finding))) if finding.repair.is_none() => {
                match &finding.withheld {
                    Some(why) => return Some(format!("There is no repair, because {why}.")),
                    None => "No repair is safe here. Press e to edit it.",
                }
            }
            (Action::Repair | Action::DismissFinding | Action::DismissInFile, Some(DoctorRow::Finding(_)))
            | (Action::ConfirmNote | Action::ArchiveNote, Some(DoctorRow::Stale(_)))
            | (Action::AddLink | Action::DismissLink, Some(DoctorRow::Link(_))) => return None,
            (Action::Repair, _) => "There is nothing to repair here.",
            (Action::ConfirmNote, _) => "Select a stale note first.",
            (Action::AddLink, _) => "Select a missing link first.",
            (Action::DismissFinding | Action::ArchiveNote | Action::DismissLink, _) => {
                "Select a finding, a stale note or a missing link first."
            }
            (Action::Edit, None) | (Action::DismissInFile, _) => "Select a finding first.",
            _ => return None,
        };
        Some(reason.into())
    }

    fn footer_label(&self, action: Action, usual: &'static str, context: &Context) -> Option<&'static str> {
        match (action, self.row(context)) {
            (Action::FirstReplaces, Some(DoctorRow::Pair(pair))) if pair.extent == Extent::Fact => None,
            (Action::Edit, Some(DoctorRow::Pair(pair))) if pair.kind == PairKind::Drift => None,
            (Action::Edit, Some(DoctorRow::Finding(finding))) if finding.root.is_none() => None,
            (Action::RepairAll | Action::Open, Some(DoctorRow::Pair(_))) => None,
            _ if self.disabled_reason(action, context).is_some() => None,
            _ => Some(usual),
        }
    }

    fn decides(&self, action: Action) -> bool {
        !matches!(action, Action::Open | Action::Edit | Action::Repair | Action::RepairAll | Action::Recheck)
    }
}
