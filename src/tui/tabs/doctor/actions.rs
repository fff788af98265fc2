//! The keys of the Doctor tab, and what each does about the selected row.

use std::collections::BTreeSet;

use super::{
    DoctorTab,
    rows::{DoctorRow, RowGroup},
};
use crate::{
    ops::{
        doctor::{
            self, DoctorRequest, Finding, Listing, Patience, WayOut, brief,
            coherence::{
                Extent, Pair, PairKind,
                settle::{Settlement, settle},
            },
            dismiss::{self, Dismissal},
            ways_out,
        },
        restructure::organise::relocate::MovePlan,
        today::{link_suggestions::Suggestion, review::Review, stale},
    },
    sys::{display::count, error::Result, ids::DoctorFindingId},
    text::note::{NoteId, Source},
    tui::{
        edit::{Subject, Target},
        flows::propose,
        prelude::*,
    },
};

const NO_FINDING: &str = "Select a finding first.";
const NOTHING_TO_DISMISS: &str = "Select a finding, a stale note or a missing link first.";

impl TabKeys for DoctorTab {
    fn keys() -> Vec<Key<Self>> {
        let keys = [
            Self::key("enter", "open", "Go to the line, or look at the pair")
                .does(Self::open_selected)
                .in_footer_if(|tab, context| tab.pair(context).is_none()),
            Self::key("a", "repair", "On a finding, preview its repair")
                .on_finding("There is nothing to repair here.", |finding, _| propose_repairs(Some(&finding)))
                .disabled_by(why_no_repair),
            Self::key("a", "confirm", "On a stale note, confirm that it is still true")
                .acts_on(stale_note, "Select a stale note first.", confirm)
                .decides(),
            Self::key("a", "link", "On a missing link, add it")
                .acts_on(missing_link, "Select a missing link first.", add_link)
                .decides(),
            Self::key("d", "delete", "On a finding, preview its note without that sentence, item or row").way_out(
                WayOut::Delete,
                "This line cannot go by itself. Press e to edit it.",
                delete_line,
            ),
            Self::key("D", "", "On a finding, archive its note").way_out(
                WayOut::Archive,
                "Archiving a note would not settle this finding.",
                archive_its_note,
            ),
            Self::key("w", "slim", "On a file that a limit cuts, preview a slimmer one").way_out(
                WayOut::Slim,
                "Slimming a file would not settle this finding.",
                slim,
            ),
            Self::key("c", "brief", "Copy a brief for your agent: of the ticked findings, or else of what is selected")
                .acts_on(to_brief, NO_FINDING, copy_brief),
            Self::key("C", "", "Copy a brief of every finding").acts_on(
                every_finding,
                "There is no finding.",
                copy_brief,
            ),
            Self::key("space", "", "Tick a finding for a brief")
                .needs(|tab, context| finding(tab, context).is_some(), NO_FINDING)
                .does(tick),
            Self::key("A", "repair all", "Preview every sure repair")
                .needs(has_repairs, "No finding has a sure repair.")
                .does(|_, _| propose_repairs(None))
                .in_footer_if(|tab, context| tab.pair(context).is_none()),
            Self::key("m", "first", "In a pair, keep the first and merge the second into it")
                .settles(Settlement::Merge { keeps_first: true }),
            Self::key("t", "second", "In a pair, keep the second and merge the first into it")
                .settles(Settlement::Merge { keeps_first: false }),
            Self::key("b", "both", "In a pair, keep both").settles(Settlement::KeepBoth),
            Self::key("M", "first replaces", "In a pair, mark the second note as replaced by the first")
                .settles(Settlement::Replace { keeps_first: true })
                .in_footer_if(|tab, context| tab.pair(context).is_some_and(|pair| pair.extent != Extent::Fact)),
            Self::key("T", "", "In a pair, mark the first note as replaced by the second")
                .settles(Settlement::Replace { keeps_first: false }),
            Self::key("e", "edit", "Edit the note, or write one fact for a pair")
                .needs(|tab, context| tab.row(context).is_some(), NO_FINDING)
                .does(edit)
                .in_footer_if(|tab, context| match tab.row(context) {
                    Some(DoctorRow::Pair(pair)) => pair.kind != PairKind::Drift,
                    Some(DoctorRow::Finding(finding)) => finding.root.is_some(),
                    _ => true,
                }),
            Self::key("x", "dismiss", "On a finding, hide it until its line changes")
                .on_finding(NOTHING_TO_DISMISS, |finding, _| record(Dismissal::Dismiss, vec![finding]))
                .decides(),
            Self::key("X", "", "On a finding, dismiss all of its check in its file")
                .on_finding(NO_FINDING, dismiss_in_file)
                .decides(),
            Self::key("x", "restore", "On a dismissed finding, show it again")
                .needs(|tab, _| tab.group() == Some(RowGroup::Dismissed), "Select a dismissed finding first.")
                .acts_on(finding, NO_FINDING, |finding, _| record(Dismissal::Restore, vec![finding]))
                .decides(),
            Self::key("x", "archive", "On a stale note, archive it")
                .acts_on(stale_note, NOTHING_TO_DISMISS, archive)
                .decides(),
            Self::key("x", "dismiss", "On a missing link, dismiss it")
                .acts_on(missing_link, NOTHING_TO_DISMISS, dismiss_link)
                .decides(),
            Self::key("r", "recheck", "Run the checks again").does(|_, _| Command::Recheck),
        ];
        keys.map(Key::in_footer_if_enabled).into()
    }
}

impl Key<DoctorTab> {
    /// Acts on a finding that is not dismissed.
    fn on_finding(self, missing: &'static str, act: fn(Finding, &Context) -> Command) -> Self {
        let is_dismissed = "This finding is dismissed. Press x to restore it.";
        self.needs(|tab, _| tab.group() != Some(RowGroup::Dismissed), is_dismissed).acts_on(finding, missing, act)
    }

    /// Acts on a finding that offers this way out.
    fn way_out(self, way: WayOut, unfit: &'static str, act: fn(Finding, &Context) -> Command) -> Self {
        let fits = move |tab: &DoctorTab, context: &Context| {
            finding(tab, context).is_some_and(|it| it.ways_out().contains(&way))
        };
        self.on_finding(NO_FINDING, act).needs(fits, unfit)
    }

    fn settles(self, settlement: Settlement) -> Self {
        let act = move |pair, context: &Context| settle_pair(pair, settlement.clone(), context);
        self.acts_on(|tab, context| tab.pair(context).cloned(), "Select a pair first.", act).decides()
    }
}

fn finding(tab: &DoctorTab, context: &Context) -> Option<Finding> {
    if let DoctorRow::Finding(finding) = tab.row(context)? { Some(finding.clone()) } else { None }
}

fn stale_note(tab: &DoctorTab, context: &Context) -> Option<NoteId> {
    if let DoctorRow::Stale(stale) = tab.row(context)? { Some(stale.note.clone()) } else { None }
}

fn missing_link(tab: &DoctorTab, context: &Context) -> Option<Suggestion> {
    if let DoctorRow::Link(link) = tab.row(context)? { Some(link.clone()) } else { None }
}

fn has_repairs(_: &DoctorTab, context: &Context) -> bool {
    context.review.as_ref().is_some_and(|review| review.doctor.repairable() > 0)
}

fn why_no_repair(tab: &DoctorTab, context: &Context) -> Option<String> {
    Some(match finding(tab, context).filter(|finding| finding.repair.is_none())?.withheld {
        Some(why) => format!("There is no repair, because {why}."),
        None => "No repair is safe here. Press e to edit it, or c to brief your agent.".into(),
    })
}

fn edit(tab: &mut DoctorTab, context: &Context) -> Command {
    let Some(pair) = tab.pair(context).filter(|pair| pair.extent == Extent::Fact && pair.kind != PairKind::Drift)
    else {
        return tab.at_place(context, |note, line| Command::edit_note(note, line, EditorChoice::BuiltIn));
    };
    let (base, target) = (Source::new(pair.first.text.clone().into()), Target::Pair(Box::new(pair.clone())));
    Command::edit_text(Subject { note: pair.first.note.clone(), base, target }, 1, EditorChoice::BuiltIn)
}

/// Carries out one operation about a row, and then takes that row out of the review.
fn remedy<R: Send + 'static>(
    row: R,
    remove: fn(&mut Review, &R),
    apply: impl FnOnce(&Snapshot, &R) -> Result<String> + Send + 'static,
) -> Command {
    Command::write(Touches::Notes, move |snapshot| {
        let sentence = apply(snapshot, &row)? + " Press u to undo.";
        Ok(Command::UpdateReview(Box::new(move |review| remove(review, &row))).and(Command::say(sentence)))
    })
}

fn remove_stale(review: &mut Review, note: &NoteId) {
    review.stale.retain(|stale| stale.note != *note);
}

fn confirm(note: NoteId, _: &Context) -> Command {
    remedy(note, remove_stale, |snapshot, note| Ok(stale::confirm(&snapshot.store, note)?.message))
}

fn archive(note: NoteId, _: &Context) -> Command {
    remedy(note, remove_stale, |Snapshot { store, catalog, .. }, note| {
        MovePlan::archiving(store, catalog, std::slice::from_ref(note))?.commit(store)?;
        Ok(format!("Archived {}.", store.label(note)))
    })
}

fn archive_its_note(finding: Finding, context: &Context) -> Command {
    let label = finding.note().map(|note| context.store().label(&note)).unwrap_or_default();
    let question = format!("Archive all of {label}? It will no longer be listed or recalled.");
    let remove =
        |review: &mut Review, finding: &Finding| review.doctor.retain(|note| Some(note) != finding.note().as_ref());
    let archive = remedy(finding, remove, move |Snapshot { store, catalog, .. }, finding| {
        ways_out::archive(store, catalog, &[finding])?;
        Ok(format!("Archived {label}."))
    });
    Dialog::confirm(question, archive).into()
}

/// It checks afresh, since the line may have moved.
fn delete_line(finding: Finding, _: &Context) -> Command {
    Command::write(Touches::Inbox, move |snapshot| {
        let (store, named) = (&snapshot.store, [finding.id.to_string()]);
        let (_, report) = doctor::list(store, &request(snapshot, None), &|_, _| {});
        Ok(propose::show(store, &ways_out::delete(store, &report.with_ids(&named)?, &named)?))
    })
}

fn slim(finding: Finding, _: &Context) -> Command {
    Command::write(Touches::Inbox, move |Snapshot { store, catalog, .. }| {
        Ok(propose::show(store, &ways_out::slim(store, catalog, &[&finding], doctor::stale_lines)?.submitted))
    })
}

fn tick(tab: &mut DoctorTab, context: &Context) -> Command {
    if let Some(Finding { id, .. }) = finding(tab, context)
        && !tab.ticked.remove(&id)
    {
        tab.ticked.insert(id);
    }
    tab.is_in_rows = true;
    tab.navigate(Navigation::Move(Motion::Down), context)
}

/// The ticked findings; with none, the selected one or, in the list of groups, all of the selected group.
fn to_brief(tab: &DoctorTab, context: &Context) -> Option<Vec<DoctorFindingId>> {
    let review = context.review.as_ref()?;
    let all = review.doctor.findings_with_minor().chain(&review.doctor.dismissed).map(|finding| &finding.id);
    let mut ids: Vec<_> = all.filter(|id| tab.ticked.contains(*id)).cloned().collect();
    if ids.is_empty() {
        let rows = if tab.is_in_rows { Vec::from_iter(tab.row(context)) } else { tab.group()?.rows(review).collect() };
        ids.extend(
            rows.into_iter()
                .filter_map(|row| if let DoctorRow::Finding(it) = row { Some(it.id.clone()) } else { None }),
        );
    }
    (!ids.is_empty()).then_some(ids)
}

fn every_finding(_: &DoctorTab, context: &Context) -> Option<Vec<DoctorFindingId>> {
    let ids: Vec<_> = context.review.as_ref()?.doctor.findings().map(|finding| finding.id.clone()).collect();
    (!ids.is_empty()).then_some(ids)
}

fn copy_brief(ids: Vec<DoctorFindingId>, context: &Context) -> Command {
    let Some(review) = context.review.clone() else { return Command::None };
    Command::read(Lane::Read, move |snapshot| {
        // Only a finding that is copied on its own counts as named.
        let named = Vec::from_iter(ids.iter().filter(|_| ids.len() == 1).map(ToString::to_string));
        let (ids, all) =
            (BTreeSet::from_iter(ids), review.doctor.findings_with_minor().chain(&review.doctor.dismissed));
        let brief =
            brief::of(&snapshot.store, &Vec::from_iter(all.filter(|finding| ids.contains(&finding.id))), &named)?;
        let what = format!("a brief of {}, to paste to your agent", count(brief.findings, "finding"));
        Ok(Command::copy(&what, brief.prompt.clone()).and(Command::update(|tab: &mut DoctorTab, _| tab.ticked.clear())))
    })
}

fn remove_link(review: &mut Review, link: &Suggestion) {
    review.missing_links.retain(|other| other.id != link.id);
}

fn add_link(link: Suggestion, _: &Context) -> Command {
    remedy(link, remove_link, |Snapshot { store, catalog, .. }, link| Ok(link.link(store, catalog)?.message))
}

fn dismiss_link(link: Suggestion, _: &Context) -> Command {
    remedy(link, remove_link, |snapshot, link| Ok(link.dismiss(&snapshot.store)?.message))
}

/// Replacing one of two single facts asks first, since the whole of the replaced note leaves recall.
fn settle_pair(pair: Pair, settlement: Settlement, context: &Context) -> Command {
    let hidden = match settlement {
        Settlement::Replace { keeps_first } if pair.extent == Extent::Fact => {
            Some(context.store().label(if keeps_first { &pair.second.note } else { &pair.first.note }))
        }
        _ => None,
    };
    let remove = |review: &mut Review, pair: &Pair| review.pairs.retain(|other| other.id != pair.id);
    let command = remedy(pair, remove, move |Snapshot { store, catalog, .. }, pair| {
        Ok(settle(store, catalog, pair, &settlement)?.message)
    });
    let Some(hidden) = hidden else { return command };
    let question = format!("All of {hidden} leaves recall, and not just this fact. Mark it as replaced?");
    Dialog::confirm(question, command).into()
}

/// Dismisses or restores findings, each with all its places.
fn record(dismissal: Dismissal, findings: Vec<Finding>) -> Command {
    let remove = |review: &mut Review, findings: &Vec<Finding>| {
        review.doctor.retain_findings(|other| findings.iter().all(|finding| finding.id != other.id));
    };
    remedy(findings, remove, move |snapshot, findings| {
        let places: Vec<_> = findings.iter().flat_map(Finding::each_place).collect();
        Ok(dismiss::record(&snapshot.store, dismissal, &places)?.message)
    })
}

fn dismiss_in_file(finding: Finding, context: &Context) -> Command {
    let all = context.review.iter().flat_map(|review| review.doctor.findings_with_minor());
    let is_alike =
        |other: &&Finding| (&other.check, &other.root, &other.path) == (&finding.check, &finding.root, &finding.path);
    record(Dismissal::Dismiss, all.flat_map(Finding::each_place).filter(is_alike).cloned().collect())
}

fn request(snapshot: &Snapshot, fix: Option<Vec<String>>) -> DoctorRequest<'_> {
    DoctorRequest { project: snapshot.focus.project(), fix, listing: Listing::Usual, patience: Patience::Quick }
}

/// Proposes the repair of one finding, or all. It checks afresh, since a repair names places in the files.
fn propose_repairs(finding: Option<&Finding>) -> Command {
    let only = Vec::from_iter(finding.map(|finding| finding.id.to_string()));
    Command::write(Touches::Notes, move |snapshot| {
        let fixed = doctor::run(&snapshot.store, &request(snapshot, Some(only)), &|_, _| {})?.fixed;
        Ok(match fixed.submitted.proposal {
            None if !fixed.repaired.is_empty() => Command::say(fixed.repaired.join(" ")),
            Some(_) if fixed.proposals.len() > 1 => propose::show(&snapshot.store, &fixed.submitted)
                .and(Command::say(format!("{} wait for your review.", count(fixed.proposals.len(), "proposal")))),
            _ => propose::show(&snapshot.store, &fixed.submitted),
        })
    })
}
