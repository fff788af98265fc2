//! Repairs, and the proposal that is made of them.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::{
    Finding, Report, Topic, rename,
    state::{DECLINED, StateRepair},
};
use crate::{
    checks::gate::admission::{Admission, admit, readable},
    ops::{
        inbox,
        inbox::{Account, Assessment, Change, Proposal, ProposalKind, Refused, Submitted},
        wash::index::{Indexes, pointer_to},
    },
    store::{Catalog, Store},
    sys::{
        display::count,
        error::{Code, Error, Result},
    },
    text::note::{Edit, Link, MAIN_INDEX, NoteId, Source, file_name, links},
};

#[derive(Debug, Clone)]
pub enum Action {
    Edit(Vec<Edit>),
    /// Edits that make unreadable frontmatter readable.
    Mend(Vec<Edit>),
    /// Saves the text as plain UTF-8.
    Recode,
    Relink(Link, String),
    /// Adds a line for this note to an index.
    Point(NoteId),
    /// Takes a secret out of the file's name.
    Rename,
    /// Moves detail out of an overfull index.
    Relieve,
}

/// In JSON, only what it does.
#[derive(Debug, Clone, Serialize)]
#[serde(transparent)]
pub struct Repair {
    pub about: String,
    #[serde(skip)]
    target: Target,
}

#[derive(Debug, Clone)]
enum Target {
    Note(NoteRepair),
    State(StateRepair),
}

#[derive(Debug, Clone)]
pub(super) struct NoteRepair {
    pub file: NoteId,
    action: Action,
}

impl Repair {
    pub(super) fn new(file: &NoteId, about: impl Into<String>, action: Action) -> Self {
        Self { about: about.into(), target: Target::Note(NoteRepair { file: file.clone(), action }) }
    }

    pub(super) fn of_state(about: &str, repair: StateRepair) -> Self {
        Self { about: about.into(), target: Target::State(repair) }
    }

    pub(super) fn of_note(&self) -> Option<&NoteRepair> {
        if let Target::Note(repair) = &self.target { Some(repair) } else { None }
    }
}

impl NoteRepair {
    pub(super) fn is_mend(&self) -> bool {
        matches!(self.action, Action::Mend(_) | Action::Recode)
    }
}

#[derive(Debug, Default, Serialize)]
pub struct Fixed {
    /// The repairs of notes, which wait as a proposal.
    #[serde(flatten)]
    pub submitted: Submitted,
    /// The repairs of the state, which are made already.
    pub repaired: Vec<String>,
}

/// Why no repair may be proposed for a file.
pub(super) fn disabled_reason(store: &Store, file: &NoteId, is_mended: bool) -> Option<String> {
    let note = match store.write_target(file).and_then(|_| store.open_note(file)) {
        Ok(note) => note,
        Err(error) => return Some(error.message),
    };
    match admit(&note.source) {
        Admission::Pinned => Some(format!("{} is pinned", file.path)),
        _ if note.frontmatter.is_set("immutable") => Some(format!("{} is marked immutable", file.path)),
        Admission::Refused(reason) if !is_mended => Some(reason),
        _ => None,
    }
}

/// Repairs the findings that have these ids, or of the checks that have these names; with none, all.
/// The report must be fresh, since repairs name places in the files.
pub fn fix(store: &Store, catalog: &Catalog, report: &Report, only: &[String]) -> Result<Fixed> {
    let all = || report.checks.iter().flat_map(|check| check.findings.iter().map(|finding| (check.name, finding)));
    if let Some(typed) = only.iter().find(|typed| {
        report.checks.iter().all(|check| check.name != *typed) && all().all(|(_, finding)| finding.id != **typed)
    }) {
        return Err(Error::new(
            Code::NotFound,
            format!("there is no check or finding `{typed}`"),
            "See `brain doctor`.",
        ));
    }
    let chosen: Vec<&Finding> = all()
        .filter(|(name, finding)| only.is_empty() || only.iter().any(|typed| typed == name || *typed == finding.id))
        .map(|(_, finding)| finding)
        .collect();
    let mut repaired = Vec::new();
    for finding in &chosen {
        let Some(Target::State(repair)) = finding.repair.as_ref().map(|repair| &repair.target) else { continue };
        match store.require_person("repair the state") {
            Ok(()) if repair.is_last_resort() && !only.contains(&finding.id) => {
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
    if !chosen.is_empty() && chosen.iter().all(|finding| finding.topic == Topic::State) {
        return Ok(Fixed { repaired, ..Fixed::default() });
    }
    Ok(Fixed { submitted: propose(store, catalog, report, &chosen)?, repaired })
}

fn propose(store: &Store, catalog: &Catalog, report: &Report, chosen: &[&Finding]) -> Result<Submitted> {
    let mut by_file = BTreeMap::<_, Vec<&NoteRepair>>::new();
    for repair in chosen.iter().filter_map(|finding| finding.repair.as_ref()?.of_note()) {
        by_file.entry(&repair.file).or_default().push(repair);
    }
    let repaired: usize = by_file.values().map(Vec::len).sum();
    // No other repair can be made to a file before it is mended.
    for mend in
        report.findings().filter_map(|finding| finding.repair.as_ref()?.of_note()).filter(|repair| repair.is_mend())
    {
        by_file
            .get_mut(&mend.file)
            .filter(|repairs| !repairs.iter().any(|other| std::ptr::eq(*other, mend)))
            .into_iter()
            .for_each(|repairs| repairs.push(mend));
    }
    let (indexes, mut changes, mut mends) =
        (std::cell::LazyCell::new(|| Indexes::new(store, catalog)), Vec::new(), BTreeSet::new());
    let mut intended = Vec::new();
    for (file, repairs) in &by_file {
        let base = store.open_note(file)?.source;
        let mut content = apply(store, catalog, &base, repairs)?;
        intended.push(Change {
            note: (*file).clone(),
            base: Some(base.clone()),
            content: Some(content.clone()),
            skipped: [].into(),
        });
        let grows = repairs.iter().any(|repair| matches!(repair.action, Action::Relieve | Action::Point(_)));
        if grows && file_name(&file.path) == MAIN_INDEX {
            let topics;
            (content, topics) = indexes.relieve(file, content)?;
            changes.extend(topics.into_iter().map(|(note, text)| Change::new(note, None, Some(text.into_bytes()))));
        }
        mends.extend(
            (readable(base.bytes()).is_err() && repairs.iter().any(|repair| repair.is_mend())).then(|| (*file).clone()),
        );
        changes.push(Change { note: (*file).clone(), base: Some(base), content: Some(content), skipped: [].into() });
    }
    let is_renamed = |repairs: &[&NoteRepair]| repairs.iter().any(|repair| matches!(repair.action, Action::Rename));
    let renamed: Vec<_> = by_file.iter().filter(|(_, repairs)| is_renamed(repairs)).map(|(file, _)| *file).collect();
    if !renamed.is_empty() {
        changes = rename::without_secrets(store, catalog, &renamed, changes)?;
        intended.clone_from(&changes);
    }
    let mut title = match (chosen, by_file.keys().next()) {
        _ if !renamed.is_empty() && renamed.len() == repaired => {
            format!("Take the secret out of the name of {}", count(repaired, "note"))
        }
        ([Finding { repair: Some(repair), .. }], Some(file)) => format!("{}: {}", store.label(file), repair.about),
        _ => format!("Repair {}", count(repaired, "finding")),
    };
    if !mends.is_empty() {
        title += &format!(" (rewrites {} that admission refuses)", count(mends.len(), "file"));
    }
    // A mechanical repair declares the losses that it intends: the dead target, or the broken syntax.
    let approved = Assessment::of_changes(&intended)?.findings.into_iter().map(|found| found.finding.id).collect();
    let account = Some(Account { ledger: DECLINED.kind.name(""), sequence: 0 });
    let mut submitted = inbox::supersede(
        store,
        Proposal { approved, mends, account, ..Proposal::draft(store, ProposalKind::Doctor, title, changes) },
    )?;
    let withheld: BTreeMap<_, _> =
        chosen.iter().filter_map(|finding| finding.note().zip(finding.withheld.clone())).collect();
    submitted.refused.extend(withheld.into_iter().map(|(note, reason)| Refused { note, reason }));
    Ok(submitted)
}

fn apply(store: &Store, catalog: &Catalog, base: &Source, repairs: &[&NoteRepair]) -> Result<Source> {
    let (text, mut edits, mut pointers, mut is_recoded) = (base.text(), Vec::new(), Vec::new(), false);
    for repair in repairs {
        match &repair.action {
            Action::Edit(own) | Action::Mend(own) => edits.extend(own.iter().cloned()),
            Action::Relink(link, target) => {
                let written =
                    text.get(link.span.clone()).and_then(|written| links::local_path(written).or(Some(written.into())));
                edits.extend(
                    (written.as_ref() == Some(&link.target) || text.get(link.span.clone()) == Some(&link.target))
                        .then(|| Edit::new(link.span.clone(), target)),
                );
            }
            Action::Point(note) => {
                pointers.extend(catalog.get(note).and_then(|entry| pointer_to(store, &repair.file, entry)));
            }
            Action::Recode => is_recoded = true,
            Action::Relieve | Action::Rename => {}
        }
    }
    edits.extend(links::append_pointers(text, &pointers));
    // Of two repairs to one place, the second waits for the next round.
    edits.retain(|edit| text.get(edit.span.clone()).is_some());
    edits.sort_by_key(|edit| (edit.span.start, edit.span.end));
    edits.dedup_by(|next, kept| next.span.start < kept.span.end);
    let plain = is_recoded.then(|| Source::new(text.into()));
    Ok(Source::new(plain.as_ref().unwrap_or(base).splice(edits)?))
}
