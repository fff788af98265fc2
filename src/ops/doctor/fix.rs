//! `doctor --fix`: repairs the state at once, and turns the repairs of notes into one proposal. Joining
//! instruction files is a proposal for each project.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::{
    finding::Finding,
    repair::{Action, DECLINED, NoteRepair, Repair, Target},
    report::Report,
};
use crate::{
    checks::{
        gate::{
            admission::{Admission, admit, readable},
            losses::LossKind,
        },
        secrets::Masker,
    },
    ops::{
        context::by_agent::Instructions,
        inbox::{self, Account, Assessment, Change, Proposal, ProposalKind, Refused, Submitted},
        notes::free_name_except,
        restructure::{
            one_source::{self, Plan},
            organise::{Drafts, Renaming},
            wash::index::{Indexes, pointer_to},
        },
    },
    store::{Catalog, Store, reach::Intent},
    sys::{display::count, error::Result, ids::ProposalId, order::OrderBy, parallel::InParallel},
    text::{
        document::markdown::is_pointer,
        note::{MAIN_INDEX, Note, NoteId, Source, file_name, is_index, links, slug, stem},
    },
};

#[derive(Debug, Default, Serialize)]
pub struct Fixed {
    /// The repairs of notes, which wait as a proposal.
    #[serde(flatten)]
    pub submitted: Submitted,
    /// All that wait. `submitted` names the first.
    pub proposals: Vec<ProposalId>,
    /// The repairs of the state, which are made already.
    pub repaired: Vec<String>,
}

/// Takes away the repairs that no proposal could make, and says why.
pub(super) fn withhold_unsafe_repairs(store: &Store, findings: &mut [Finding]) {
    let mut by_file = BTreeMap::<NoteId, Vec<&mut Finding>>::new();
    for finding in findings {
        if let Some(repair) = finding.note_repair() {
            by_file.entry(repair.file.clone()).or_default().push(finding);
        }
    }
    by_file.into_iter().par_for_each(|(file, findings)| {
        let note = store.write_target(&file).and_then(|_| store.open_note(&file));
        let is_mended = findings.iter().any(|finding| finding.note_repair().is_some_and(NoteRepair::is_mend));
        let (refusal, generated) = match note {
            Ok(note) => (refusal_to_rewrite(&file, &note, is_mended), super::generated::in_note(store, &file, &note)),
            Err(error) => (Some(error.message), None),
        };
        for finding in findings {
            // Damage and hidden characters are worth taking out of a generated file too, unlike a path or a name.
            if let Some(reason) = refusal.as_ref().or(generated.as_ref().filter(|_| finding.subject.is_some())) {
                finding.repair = None;
                finding.withheld = Some(reason.clone());
            }
        }
    });
}

/// Why no proposal may change a note. `is_mended` says that the proposal would make it readable.
pub(super) fn refusal_to_rewrite(file: &NoteId, note: &Note, is_mended: bool) -> Option<String> {
    match admit(&note.source) {
        Admission::Pinned => Some(format!("{} is pinned", file.path)),
        _ if note.frontmatter.is_set("immutable") => Some(format!("{} is marked immutable", file.path)),
        Admission::Refused(reason) if !is_mended => Some(reason),
        _ => None,
    }
}

/// Repairs the findings that have these ids, or of the checks that have these names; with none, all whose repair is sure.
/// The report must be fresh, since repairs name places in the files.
pub fn fix(store: &Store, catalog: &Catalog, report: &Report, only: &[String]) -> Result<Fixed> {
    let mut chosen = report.choose(only)?;
    chosen.retain(|finding| !only.is_empty() || !finding.has_suggestion());
    let mut repaired = Vec::new();
    for finding in &chosen {
        let Some(repair) = finding.state_repair() else { continue };
        match store.require_person("repair the state") {
            Ok(()) if repair.is_last_resort() && !only.iter().any(|typed| finding.id == typed.as_str()) => {
                store.notify(format!(
                    "{} has no copy to be restored from. To go on without it: brain doctor --fix {}",
                    finding.path, finding.id
                ));
            }
            Ok(()) => repaired.push(repair.apply(store)?),
            Err(error) if only.is_empty() => store.notify(error.to_string()),
            Err(error) => return Err(error),
        }
    }
    // With nothing to propose, an earlier proposal of repairs is not superseded.
    let repairs_state = chosen.iter().any(|finding| finding.state_repair().is_some());
    if repairs_state && chosen.iter().all(|finding| finding.root.is_none()) {
        return Ok(Fixed { repaired, ..Fixed::default() });
    }
    let (joins, others): (Vec<&Finding>, Vec<&Finding>) = chosen
        .into_iter()
        .partition(|finding| matches!(finding.repair, Some(Repair { target: Target::OneSource(_), .. })));
    let mut all = Vec::new();
    if joins.is_empty() || !others.is_empty() {
        all.push(propose(store, catalog, report, &others)?);
    }
    for finding in joins {
        all.extend(propose_join(store, finding, &all)?);
    }
    let proposals: Vec<_> = all.iter().filter_map(|one| one.proposal.clone()).collect();
    let mut submitted = Submitted { proposal: proposals.first().cloned(), ..Submitted::default() };
    for one in all {
        submitted.refused.extend(one.refused);
        submitted.effects.extend(one.effects);
    }
    Ok(Fixed { submitted, proposals, repaired })
}

/// Proposes to make one file the source of one project's instructions, unless an `earlier` proposal changes its files.
fn propose_join(store: &Store, finding: &Finding, earlier: &[Submitted]) -> Result<Option<Submitted>> {
    let (Some(plan), Some(repair), place) = (plan_of(store, finding), &finding.repair, finding.place(store)) else {
        return Ok(None);
    };
    let Ok(plan) = plan.inspect_err(|error| store.notify(format!("{place} is not repaired: {}.", error.message)))
    else {
        return Ok(None);
    };
    let draft = Proposal::draft(store, ProposalKind::Doctor, format!("{place}: {}", repair.about), plan.changes);
    for id in earlier.iter().filter_map(|one| one.proposal.as_ref()) {
        if Proposal::load(store, id)?.shares_a_note_with(&draft) {
            store.notify(format!("After these repairs, run `brain doctor --fix reach` for {place}."));
            return Ok(None);
        }
    }
    let intent = Intent { mends_loading: true, joined_in: Some(plan.note), ..Intent::default() };
    let draft = Proposal { intent, links: Vec::from_iter(plan.links), ..draft };
    // The plan has shown that each agent still gets these, from the source.
    let moved = Assessment::of(store, &draft)?.losses.into_iter().filter(|found| found.loss.kind == LossKind::Moved);
    let approved = moved.flat_map(|found| found.loss.findings).collect();
    inbox::supersede_in_notes(store, Proposal { approved, ..draft }).map(Some)
}

fn repairs_by_file<'a>(findings: &[&'a Finding]) -> BTreeMap<&'a NoteId, Vec<&'a NoteRepair>> {
    let mut by_file = BTreeMap::<_, Vec<&NoteRepair>>::new();
    for repair in findings.iter().flat_map(|finding| finding.each_place()).filter_map(Finding::note_repair) {
        by_file.entry(&repair.file).or_default().push(repair);
    }
    by_file
}

/// The plan of a finding whose repair is to make one file the source.
fn plan_of(store: &Store, finding: &Finding) -> Option<Result<Plan>> {
    let Target::OneSource(top) = &finding.repair.as_ref()?.target else { return None };
    let instructions = Instructions::load(store, top.as_deref());
    Some(one_source::plan(&instructions, &instructions.lines(&instructions.given)))
}

/// What a finding's repair would do to the text of its notes. Nothing is proposed.
pub fn preview(store: &Store, catalog: &Catalog, finding: &Finding) -> Result<Vec<Change>> {
    let mut changes = plan_of(store, finding).transpose()?.map(|plan| plan.changes).unwrap_or_default();
    changes.retain(|change| change.base != change.content);
    for (file, repairs) in repairs_by_file(&[finding]) {
        let base = store.open_note(file)?.source;
        let content = apply(store, catalog, &base, &repairs)?;
        if content.text() != base.text() {
            changes.push(Change::rewrite(file.clone(), base, content));
        }
    }
    Ok(changes)
}

fn propose(store: &Store, catalog: &Catalog, report: &Report, chosen: &[&Finding]) -> Result<Submitted> {
    let mut by_file = repairs_by_file(chosen);
    let repaired = chosen.iter().filter(|finding| finding.note_repair().is_some()).count();
    // No other repair can be made to a file before it is mended.
    let all = report.findings_with_minor().chain(&report.dismissed).filter_map(Finding::note_repair);
    for mend in all.filter(|repair| repair.is_mend()) {
        if let Some(repairs) = by_file.get_mut(&mend.file)
            && !repairs.iter().any(|other| std::ptr::eq(*other, mend))
        {
            repairs.push(mend);
        }
    }
    let indexes = std::cell::LazyCell::new(|| Indexes::new(store, catalog));
    let mut changes = Vec::new();
    let mut mends = BTreeSet::new();
    // The changes before any text moves out of an index. Only what these lose is approved in advance.
    let mut intended = Vec::new();
    for (&file, repairs) in &by_file {
        let base = store.open_note(file)?.source;
        let mut content = apply(store, catalog, &base, repairs)?;
        intended.push(Change::rewrite(file.clone(), base.clone(), content.clone()));
        let grows = repairs.iter().any(|repair| matches!(repair.action, Action::ShortenIndex | Action::AddToIndex(_)));
        if grows && file_name(&file.path) == MAIN_INDEX {
            let (shortened, topics) = indexes.relieve(file, content)?;
            content = shortened;
            changes.extend(topics);
        }
        if readable(base.bytes()).is_err() && repairs.iter().any(|repair| repair.is_mend()) {
            mends.insert(file.clone());
        }
        changes.push(Change::rewrite(file.clone(), base, content));
    }
    let is_renamed = |repairs: &[&NoteRepair]| repairs.iter().any(|repair| matches!(repair.action, Action::Rename));
    let renamed: Vec<_> = by_file.iter().filter(|(_, repairs)| is_renamed(repairs)).map(|(file, _)| *file).collect();
    if !renamed.is_empty() {
        changes = rename(store, catalog, &renamed, changes)?;
        intended.clone_from(&changes);
    }
    let mut title = match (chosen, by_file.keys().next()) {
        ([finding @ Finding { repair: Some(repair), .. }], None) => {
            format!("{}: {}", finding.place(store), repair.about)
        }
        _ if !renamed.is_empty() && renamed.len() == repaired => {
            format!("Take the secret out of the name of {}", count(repaired, "note"))
        }
        ([Finding { repair: Some(_), message, .. }], _) if by_file.len() > 1 => format!("Repair: {message}"),
        ([Finding { repair: Some(repair), .. }], Some(file)) => format!("{}: {}", store.label(file), repair.about),
        _ => format!("Repair {}", count(repaired, "finding")),
    };
    if !mends.is_empty() {
        title += &format!(" (rewrites {} that admission refuses)", count(mends.len(), "file"));
    }
    // A mechanical repair declares the losses that it intends: the dead target, or the broken syntax.
    let approved = Assessment::of_changes(&intended)?.findings.into_iter().map(|found| found.finding.id).collect();
    let account = Some(Account { ledger: DECLINED.kind.name(""), sequence: 0 });
    // A repaired pattern or import makes a note load as its author meant it to.
    let narrowed = by_file.keys().map(|file| (*file).clone()).collect();
    let intent = Intent { narrowed, mends_loading: true, ..Intent::default() };
    let draft = Proposal::draft(store, ProposalKind::Doctor, title, changes);
    let mut submitted = inbox::supersede(store, Proposal { approved, intent, mends, account, ..draft })?;
    let places = chosen.iter().flat_map(|finding| finding.each_place());
    let withheld: BTreeMap<_, _> = places.filter_map(|place| place.note().zip(place.withheld.clone())).collect();
    submitted.refused.extend(withheld.into_iter().map(|(note, reason)| Refused { note, reason }));
    Ok(submitted)
}

fn apply(store: &Store, catalog: &Catalog, base: &Source, repairs: &[&NoteRepair]) -> Result<Source> {
    let text = base.text();
    let mut edits = Vec::new();
    let mut pointers = Vec::new();
    let mut is_recoded = false;
    for repair in repairs {
        match &repair.action {
            Action::Edit(own) | Action::Mend(own) => edits.extend(own.iter().cloned()),
            Action::Relink { old, edit } => {
                let Some(written) = text.get(edit.span.clone()) else { continue };
                if written == old
                    || written == links::encode_import(old)
                    || links::local_path(written).as_ref() == Some(old)
                {
                    edits.push(edit.clone());
                }
            }
            Action::AddToIndex(note) => {
                pointers.extend(catalog.get(note).and_then(|entry| pointer_to(store, &repair.file, entry, &note.path)));
            }
            Action::Recode => is_recoded = true,
            Action::ShortenIndex | Action::Rename => {}
        }
    }
    edits.extend(links::append_pointers(text, &pointers));
    // Of two repairs to one place, the second waits for the next round.
    edits.retain(|edit| text.get(edit.span.clone()).is_some());
    edits.order_by_key(|edit| (edit.span.start, edit.span.end));
    edits.dedup_by(|next, kept| next.span.start < kept.span.end);
    let plain = is_recoded.then(|| Source::new(text.into()));
    Ok(Source::new(plain.as_ref().unwrap_or(base).splice(edits)?))
}

/// The repair for a secret in a file's name, on top of the other changes: a new name, and no copy of the old one.
fn rename(store: &Store, catalog: &Catalog, notes: &[&NoteId], changes: Vec<Change>) -> Result<Vec<Change>> {
    let mut masker = Masker::default();
    let mut moves = BTreeMap::new();
    for from in notes {
        let wanted = clean_name(from, &store.secrets_of([*from]));
        if let Some(to) = free_name_except(store, &wanted, |to| moves.values().any(|other| other == to)) {
            store.require_as_private(from, &to)?;
            store.teach(&mut masker, [*from]);
            moves.insert((*from).clone(), to);
        }
    }
    let renaming = Renaming::new(store, catalog, &moves);
    let mut drafts = Drafts::on_top_of(store, changes);
    for id in renaming.affected() {
        let relinked = Note::parse(renaming.rewrite(id, &drafts.open(id)?)?);
        drafts.set(id, Some(without_copies(id, &relinked, &moves, &masker)?))?;
    }
    moves.iter().try_for_each(|(from, to)| drafts.move_to(from, to))?;
    Ok(drafts.into_changes())
}

fn clean_name(note: &NoteId, masker: &Masker) -> NoteId {
    let clean = |part: &str| match masker.strip(part) {
        stripped if stripped == part => stripped,
        stripped => Some(slug(&stripped)).filter(|name| !name.is_empty()).unwrap_or("note".into()),
    };
    let folders = note.path.split('/').take(note.path.matches('/').count());
    let parts: Vec<_> = folders.chain([stem(&note.path)]).map(clean).collect();
    NoteId::new(&note.root, parts.join("/") + ".md")
}

/// The note without the old names, and without the secret in its description or its pointers. Its body keeps it.
fn without_copies(id: &NoteId, note: &Note, moves: &BTreeMap<NoteId, NoteId>, masker: &Masker) -> Result<Vec<u8>> {
    let mut text = String::new();
    let mut start = 0;
    for line in note.text().split_inclusive('\n') {
        let is_own_summary = start < note.frontmatter.end && moves.contains_key(id) && line.starts_with("description:");
        start += line.len();
        let mut line = line.to_owned();
        for (from, to) in moves.iter().filter(|(from, _)| is_index(&id.path) || stem(&from.path).contains('-')) {
            line = line.replace(stem(&from.path), stem(&to.path));
        }
        let points_there = is_pointer(&line) && moves.values().any(|to| line.contains(stem(&to.path)));
        // With no copy in the body, the description is the only one, and stays.
        let is_copy = is_own_summary && !masker.find(note.body()).is_empty();
        text += &if points_there || is_copy { masker.describe(&line) } else { line };
    }
    note.source.rewrite(&text)
}
