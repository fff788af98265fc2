//! The ways to be done with a finding: which of them fit it, and those that are neither a repair nor a dismissal.

use std::{cell::LazyCell, collections::BTreeMap};

use itertools::Itertools;

use super::{
    checks,
    deletion::{self, Deletion, Stake},
    finding::{Finding, WayOut},
    fix::refusal_to_rewrite,
};
use crate::{
    agents::steering::{Kind, SKILL_FILE},
    ops::{
        inbox::{self, Assessment, Change, Proposal, ProposalKind, Refused, Submitted},
        restructure::{
            organise::relocate::{MovePlan, Relocated},
            slim::{self, FindStale, SlimRequest, Slimmed},
        },
    },
    store::{Catalog, RootKind, Store, Summaries, summaries::fingerprint},
    sys::{
        display::count,
        error::{Code, Error, Result},
        parallel::InParallel,
    },
    text::{
        document::Document,
        note::{NoteId, Source, file_name, is_index},
    },
};

/// Gives each finding the ways out that its check has, and that its note allows. A note is read only if it changed.
pub(super) fn offer(store: &Store, catalog: &Catalog, findings: &mut [Finding]) {
    let table = Summaries::<Vec<WayOut>>::open(&store.paths, "doctor-ways-out");
    let by_note = findings.iter_mut().into_group_map_by(|finding| finding.note());
    by_note.into_iter().par_for_each(|(id, mut findings)| {
        findings.iter_mut().for_each(|finding| finding.offered = vec![WayOut::Dismiss]);
        let Some(entry) = id.and_then(|id| catalog.get(&id)) else { return };
        let id = &entry.id;
        if store.require_writable(id).is_err() {
            return;
        }
        let note =
            LazyCell::new(|| store.open_note(id).ok().filter(|note| refusal_to_rewrite(id, note, false).is_none()));
        let document = LazyCell::new(|| note.as_ref().map(|note| Document::of(note.text())));
        let can_be_archived = is_memory(store, id) || is_on_a_shelf(store, id);
        for finding in findings {
            let fits = |way: &WayOut| match way {
                WayOut::Delete => document.as_ref().is_some_and(|document| deletion_of(document, finding).is_some()),
                WayOut::Archive => can_be_archived && note.is_some(),
                _ => note.is_some(),
            };
            let declared = checks::named(&finding.check).map_or(&[][..], |check| check.ways_out);
            let key = fingerprint((id, &finding.check, finding.line, &finding.subject));
            let fitting = table.get_or(key, (entry.revision, can_be_archived), || {
                store.isolate(id, || declared.iter().copied().filter(fits).collect()).unwrap_or_default()
            });
            // The line of a minor finding may well be right.
            let keeps_its_line = finding.minor.is_some() || finding.is_about_file;
            let fitting = fitting.into_iter().filter(|way| !keeps_its_line || *way != WayOut::Delete);
            finding.offered.extend(fitting.chain([WayOut::Edit]));
        }
    });
}

/// Whether a note is one among many, which no agent is given as its instructions or its index.
fn is_memory(store: &Store, id: &NoteId) -> bool {
    use RootKind::{AgentMemory, AutoMemory, Configured, Repository, Trunk};
    let holds_memory = |kind| matches!(kind, Trunk | AutoMemory | AgentMemory | Repository | Configured);
    !is_index(&id.path) && store.root(&id.root).is_ok_and(|root| holds_memory(root.kind))
}

/// Whether a note is a whole skill, subagent, command or style, and not just one of a skill's pages.
fn is_on_a_shelf(store: &Store, id: &NoteId) -> bool {
    store.steering_kind(id).is_some_and(|kind| kind != Kind::Skill || file_name(&id.path) == SKILL_FILE)
}

fn deletion_of(document: &Document, place: &Finding) -> Option<Deletion> {
    Deletion::of(document, place.line, place.subject.as_deref()?, is_index(&place.path))
}

/// The notes of these findings. It fails if one of them does not offer this way out.
fn notes_offering(store: &Store, findings: &[&Finding], way: WayOut) -> Result<Vec<NoteId>> {
    if let Some(unfit) = findings.iter().find(|finding| !finding.ways_out().contains(&way)) {
        let message = format!("`{}` does not fit the finding at {}", way.label(), unfit.place(store));
        let others = unfit.ways_out().into_iter().map(WayOut::label).join(", ");
        return Err(Error::new(Code::Invalid, message, format!("Its ways out are: {others}.")));
    }
    Ok(findings.iter().flat_map(|finding| finding.each_place()).filter_map(Finding::note).unique().collect())
}

/// A finding's note and line.
pub fn place_to_edit(store: &Store, finding: &Finding) -> Result<(NoteId, usize)> {
    notes_offering(store, &[finding], WayOut::Edit)?;
    finding.note().zip(Some(finding.line)).ok_or_else(|| store.no_such_note(&finding.path))
}

pub fn archive(store: &Store, catalog: &Catalog, findings: &[&Finding]) -> Result<Relocated> {
    MovePlan::archiving(store, catalog, &notes_offering(store, findings, WayOut::Archive)?)?.commit(store)
}

pub fn slim(store: &Store, catalog: &Catalog, findings: &[&Finding], stale_lines: FindStale) -> Result<Slimmed> {
    let notes = notes_offering(store, findings, WayOut::Slim)?.iter().map(NoteId::to_string).collect();
    slim::slim(store, catalog, &SlimRequest { notes, target: None }, stale_lines)
}

/// Proposes to delete the lines of some findings. Of those that were not `named` by their ids, it leaves out each line
/// that holds a rule or may say more. The loss of such a line is never approved in advance.
pub fn delete(store: &Store, findings: &[&Finding], named: &[String]) -> Result<Submitted> {
    let is_named = |finding: &Finding| named.iter().any(|typed| finding.id == typed.as_str());
    notes_offering(store, &findings.iter().copied().filter(|finding| is_named(finding)).collect_vec(), WayOut::Delete)?;
    let mut by_note = BTreeMap::<NoteId, Vec<(&Finding, bool)>>::new();
    for finding in findings {
        for place in finding.each_place() {
            let Some(note) = place.note() else { continue };
            by_note.entry(note).or_default().push((place, is_named(finding)));
        }
    }
    let (mut changes, mut harmless, mut refused) = (Vec::new(), Vec::new(), Vec::new());
    let (mut lines, mut holds_rule) = (0, false);
    for (id, places) in by_note {
        let base = store.open_note(&id)?.source;
        let document = Document::of(base.text());
        let mut leave_out = |reason: String| refused.push(Refused { note: id.clone(), reason });
        let (mut deletions, mut numbers) = (Vec::new(), Vec::new());
        for &(place, is_named) in &places {
            let Finding { line, id: own, .. } = place;
            match deletion_of(&document, place).filter(|_| place.offered.contains(&WayOut::Delete)) {
                Some(deletion) if is_named || deletion.stake == Stake::Nothing => {
                    deletions.push(deletion);
                    numbers.push(line);
                }
                Some(Deletion { stake, .. }) => {
                    let why = if stake == Stake::Rule { "holds a rule" } else { "may say more than that" };
                    leave_out(format!("line {line} {why}; to delete it, name {own}"));
                }
                None => leave_out(format!("line {line} cannot go by itself; edit it")),
            }
        }
        if deletions.is_empty() {
            continue;
        }
        let Some((edits, stake)) = deletion::edits(&document, &deletions) else {
            leave_out("without these lines, what stands around them would make no sense; edit it".into());
            continue;
        };
        lines += numbers.into_iter().unique().count();
        holds_rule |= stake == Stake::Rule;
        let change = Change::rewrite(id, base.clone(), Source::new(base.splice(edits)?));
        harmless.extend((stake == Stake::Nothing).then(|| change.clone()));
        changes.push(change);
    }
    let place = match &changes[..] {
        [only] => store.label(&only.note),
        _ => count(changes.len(), "note"),
    };
    let title = format!("Delete {} of {place}{}", count(lines, "line"), if holds_rule { ", with a rule" } else { "" });
    let approved = Assessment::of_changes(&harmless)?.findings.into_iter().map(|found| found.finding.id).collect();
    let draft = Proposal { approved, ..Proposal::draft(store, ProposalKind::Doctor, title, changes) };
    let mut submitted = inbox::submit(store, draft)?;
    submitted.refused.extend(refused);
    Ok(submitted)
}
