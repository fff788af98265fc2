//! Runs the registry's checks, each on what it depends on, and makes the report of what they found.
//!
//! The findings of notes and `repositories` are remembered, so after an edit only what depends on it is redone.

mod masking;
mod repositories;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::atomic::{AtomicUsize, Ordering},
};

use foldhash::HashSet;

use self::repositories::Checker;
use super::{
    check::{CatalogInput, Check, Need, NoteInput, Outcome, Run, SetupInput},
    checkouts::Checkouts,
    checks::{self, corpus},
    finding::{Finding, Status},
    fix, grouping, installed,
    report::{CheckResult, Report},
    ways_out,
};
use crate::{
    agents::listing::Library,
    checks::secrets::Masker,
    ops::{
        context::cost,
        restructure::{slim::StaleLine, wash::index::Indexes},
    },
    search::Progress,
    store::{
        Catalog, Entry, GitHistory, Root, Store,
        activity::verdicts::Verdicts,
        history::Actor,
        past::Patience,
        summaries::{Summaries, fingerprint},
    },
    sys::{
        display::count,
        error::Result,
        hash::Hash,
        order::OrderBy,
        panics,
        parallel::{self, InParallel},
    },
    text::note::{Note, NoteId, RootId},
};

pub fn examine(store: &Store, catalog: &Catalog, patience: Patience, progress: Progress) -> Report {
    examine_with(store, catalog, &cost::library(store), patience, progress)
}

/// For a caller that lists the agents' skills too. An agent gets only the findings in notes that it may read.
pub fn examine_with(
    store: &Store,
    catalog: &Catalog,
    library: &Library<'static>,
    patience: Patience,
    progress: Progress,
) -> Report {
    // Links are judged among all notes, since one that leaves an agent's reach is not dead.
    let whole = (store.actor == Actor::Agent).then(|| Catalog::whole(store));
    let catalog = whole.as_ref().unwrap_or(catalog);
    let (mut found, of_setup) = parallel::join(
        || Examination::of_notes(store, catalog, patience, progress),
        || check_setup(store, library, patience),
    );
    found.add(of_setup);
    if whole.is_some() {
        let tells_too_much = |finding: &Finding| {
            let is_real = |note: &NoteId| catalog.get(note).is_some() || note.path == finding.path;
            finding.notes_told_of().any(|note| is_real(&note) && store.withholds(&note))
        };
        found.findings.retain(|finding| !tells_too_much(finding));
    }
    ways_out::offer(store, catalog, &mut found.findings);
    let verdicts = Verdicts::load(store);
    let mut report = found.into_report(store, catalog, |finding| finding.is_dismissed(&verdicts));
    report.notes -= whole.iter().flat_map(|all| &all.notes).filter(|entry| store.withholds(&entry.id)).count();
    tracing::debug!(notes = report.notes, findings = report.findings().count(), "ran the checks");
    report
}

/// Loads the catalog too: the whole one, which repairs need.
pub fn examine_afresh(store: &Store, patience: Patience, progress: Progress) -> (Catalog, Report) {
    let catalog = Catalog::whole(store);
    let report = examine(store, &catalog, patience, progress);
    (catalog, report)
}

/// Reads the history of every checkout that the notes cite, so that an examination which cannot wait finds it cached.
pub fn read_history(store: &Store, catalog: &Catalog, progress: Progress) {
    Checker::new(store, catalog, Patience::Full, progress).check(|_| true);
}

/// The places in these notes that cite something which is gone, and has no new name.
pub fn stale_lines(store: &Store, catalog: &Catalog, notes: &[&NoteId]) -> Vec<StaleLine> {
    let verdicts = Verdicts::load(store);
    let found = Checker::new(store, catalog, Patience::Quick, &|_, _| {}).check(|id| notes.contains(&id));
    let report = found.into_report(store, catalog, |finding| finding.is_dismissed(&verdicts));
    let has_no_new_name = |place: &&Finding| place.repair.is_none() && place.withheld.is_none();
    let places = report.findings().flat_map(Finding::each_place).filter(has_no_new_name);
    places
        .filter_map(|place| Some(StaleLine { note: place.note()?, line: place.line, message: place.message.clone() }))
        .collect()
}

/// Every function of every check.
fn runs() -> impl Iterator<Item = (&'static Check, Run)> {
    checks::ALL.iter().flat_map(|check| check.runs.iter().map(move |run| (check, *run)))
}

/// Gives findings their check's id.
fn with_check_id(check: &Check, mut findings: Vec<Finding>) -> Vec<Finding> {
    for finding in &mut findings {
        let is_declared = finding.minor.is_none_or(|reason| check.reasons.contains(&reason));
        debug_assert!(is_declared, "{} does not list {:?} among its reasons", check.id, finding.minor);
        finding.check = check.id.into();
    }
    findings
}

/// Gives the findings of one note their fingerprints.
fn add_fingerprints(text: &str, findings: &mut [Finding]) {
    let lines = std::cell::LazyCell::new(|| Vec::from_iter(text.lines()));
    let mut hashers = foldhash::HashMap::default();
    for finding in findings.iter_mut().filter(|finding| finding.fingerprint.is_empty()) {
        let line = lines.get(finding.line.saturating_sub(1)).unwrap_or(&"");
        let hasher = hashers
            .entry((finding.check.clone(), finding.line))
            .or_insert_with(|| Hash::with_prefix(&[&finding.check, line.trim()]));
        finding.fingerprint = hasher(&finding.identity()).short(16);
    }
}

/// Gives findings, sorted by file, their ids and the fingerprints that they lack. A note is read only if it changed.
fn identify(store: &Store, catalog: &Catalog, findings: &mut [Finding]) {
    let table = Summaries::<String>::open(&store.paths, "doctor-fingerprints");
    findings.chunk_by_mut(|a, b| a.root == b.root && a.path == b.path).par_for_each(|of_file| {
        let id = of_file[0].note();
        let revision = id.as_ref().and_then(|id| catalog.get(id)).map(|entry| entry.revision);
        let key = |finding: &Finding| fingerprint((&id, &finding.check, finding.line, finding.identity()));
        let mut unknown = Vec::new();
        for (at, finding) in of_file.iter_mut().enumerate() {
            if finding.fingerprint.is_empty() {
                finding.fingerprint =
                    revision.and_then(|revision| table.get(key(finding), revision)).unwrap_or_default();
                unknown.extend(finding.fingerprint.is_empty().then_some(at));
            }
        }
        if !unknown.is_empty() {
            let note = id.as_ref().and_then(|id| store.open_note(id).ok());
            add_fingerprints(note.as_ref().map_or("", Note::text), of_file);
            for (at, revision) in unknown.into_iter().filter_map(|at| Some((at, revision.filter(|_| note.is_some())?)))
            {
                table.put(key(&of_file[at]), revision, &of_file[at].fingerprint);
            }
        }
        let mut seen = foldhash::HashMap::<String, usize>::default();
        for finding in of_file {
            finding.repeat = *seen.entry(finding.fingerprint.clone()).and_modify(|seen| *seen += 1).or_default();
            finding.assign_id();
        }
    });
}

/// Runs, in parallel, the functions that `select` picks.
fn run_each<Input: Sync>(
    input: &Input,
    select: impl Fn(Run) -> Option<fn(&Input, &mut Outcome)>,
) -> Vec<(&'static Check, Outcome)> {
    let selected: Vec<_> = runs().filter_map(|(check, run)| Some((check, select(run)?))).collect();
    let outcome_of = |(check, function): (_, fn(&Input, &mut Outcome))| {
        let mut outcome = Outcome::default();
        function(input, &mut outcome);
        (check, outcome)
    };
    selected.into_iter().par_map(outcome_of)
}

fn check_setup(store: &Store, library: &Library<'static>, patience: Patience) -> Vec<(&'static Check, Outcome)> {
    let unsaved = (store.git_history() == GitHistory::On).then(|| store.unsaved_files());
    run_each(&SetupInput { store, unsaved, library, patience }, |run| {
        if let Run::Setup(function) = run { Some(function) } else { None }
    })
}

/// What the checks have found so far.
#[derive(Default)]
pub struct Examination {
    findings: Vec<Finding>,
    /// By the check's id: why it was skipped, or what it saw that is no fault.
    remarks: BTreeMap<&'static str, (Status, String)>,
    /// The ids of the checks that gave an outcome. Those of notes and repositories give only findings.
    ran: BTreeSet<&'static str>,
    has_unread_history: bool,
    /// Why git could not answer for something that is cited.
    pub unanswered: Vec<String>,
}

impl Examination {
    /// Runs the checks that depend on notes, the catalog and repositories.
    pub fn of_notes(store: &Store, catalog: &Catalog, patience: Patience, progress: Progress) -> Self {
        let checkouts = &Checkouts::new(store);
        let memory_roots: &HashSet<_> =
            &store.roots.iter().filter(|root| store.has_conventions(root)).map(|root| &root.id).collect();
        let check_catalog = || {
            let by_index = Indexes::new(store, catalog).unlisted.into_iter();
            let unlisted =
                by_index.flat_map(|(index, notes)| notes.into_iter().map(move |note| (&note.id, index))).collect();
            let input =
                CatalogInput { store, catalog, checkouts, memory_roots, superseded: &catalog.superseded(), unlisted };
            run_each(&input, |run| if let Run::Catalog(function) = run { Some(function) } else { None })
        };
        let (mut found, (findings, of_catalog)) = parallel::join(
            || Checker::new(store, catalog, patience, progress).check(|_| true),
            || parallel::join(|| check_notes(store, catalog, memory_roots, progress), check_catalog),
        );
        let cited = std::mem::replace(&mut found.findings, findings);
        found.add(of_catalog);
        found.findings = grouping::without_repeats(cited, found.findings);
        installed::hold_back(store, &mut found.findings);
        if memory_roots.is_empty() {
            found.skip(Need::MemoryLayout, "no open root is laid out as an agent's memory");
        }
        found
    }

    /// Runs the checks that compare the checkout with a base revision.
    pub fn check_branch(&mut self, store: &Store, base: &str) -> Result<()> {
        for (check, run) in runs() {
            if let Run::Branch(function) = run {
                self.add(vec![(check, Outcome { findings: function(store, base)?, remark: None })]);
            }
        }
        Ok(())
    }

    fn add(&mut self, outcomes: Vec<(&'static Check, Outcome)>) {
        for (check, outcome) in outcomes {
            self.ran.insert(check.id);
            self.findings.extend(with_check_id(check, outcome.findings));
            self.remarks.extend(outcome.remark.map(|remark| (check.id, remark)));
        }
    }

    /// Marks every check with this need as skipped. The reason for missing history is long, so it is given only once.
    pub fn skip(&mut self, need: Need, why: &str) {
        let mut why = why.to_owned();
        for check in checks::ALL.iter().filter(|check| check.needs == Some(need)) {
            self.remarks.insert(check.id, (Status::Skipped, why.clone()));
            if need == Need::History {
                why = format!("as for {}", check.id.replace('-', " "));
            }
        }
    }

    /// `is_dismissed` is asked about each place on its own, so a new place of a dismissed cause shows.
    pub fn into_report(self, store: &Store, catalog: &Catalog, is_dismissed: impl Fn(&Finding) -> bool) -> Report {
        let mut findings = self.findings;
        findings.order_by(|a, b| (&a.root, &a.path, a.line).cmp(&(&b.root, &b.path, b.line)));
        identify(store, catalog, &mut findings);
        fix::withhold_unsafe_repairs(store, &mut findings);
        let masker = masking::mask(store, &mut findings);
        findings.order_by_key(|finding| finding.status);

        let (dismissed, findings): (Vec<_>, Vec<_>) = findings.into_iter().partition(is_dismissed);
        let (minor, findings): (Vec<_>, Vec<_>) = findings.into_iter().partition(|finding| finding.minor.is_some());
        let [findings, minor, dismissed] = [findings, minor, dismissed].map(grouping::by_cause);
        let result_of = |check: &'static Check| {
            let remark = self.remarks.get(check.id);
            let detail = remark.map(|(_, detail)| masker.describe(detail)).or_else(|| count_minor(check, &minor));
            CheckResult::new(check, remark.map_or(Status::Ok, |(status, _)| *status), detail)
        };
        let gives_no_outcome = |run: &Run| matches!(run, Run::Note(_) | Run::Repository(_) | Run::Citation(_));
        let was_run = |check: &&Check| self.ran.contains(check.id) || check.runs.iter().any(gives_no_outcome);
        let checks = checks::ALL.iter().filter(was_run).map(result_of).collect();
        let (notes, has_unread_history) = (catalog.notes.len(), self.has_unread_history);
        let mut report = Report { notes, checks, minor, dismissed, has_unread_history };
        report.extend(findings);
        report
    }
}

fn count_minor(check: &Check, minor: &[Finding]) -> Option<String> {
    let (noun, number) = (check.counts_minor_as?, minor.iter().filter(|finding| finding.check == check.id).count());
    let verb = if number == 1 { "is" } else { "are" };
    (number > 0).then(|| format!("{} {verb} minor (--all)", count(number, noun)))
}

const NOTES_PER_STEP: usize = 250;

/// Runs the checks that depend on one note, on the notes that changed since the last run.
fn check_notes(store: &Store, catalog: &Catalog, memory_roots: &HashSet<&RootId>, progress: Progress) -> Vec<Finding> {
    let (table, done) = (Summaries::<Vec<Finding>>::open(&store.paths, "doctor-notes"), AtomicUsize::new(0));
    let mut findings = Vec::new();
    for entries in catalog.notes.chunk_by(|a, b| a.id.root == b.id.root) {
        let Ok(root) = store.root(&entries[0].id.root) else { continue };
        let has_memory_layout = memory_roots.contains(&root.id);
        let setting = fingerprint((root, has_memory_layout));
        findings.extend(entries.iter().par_flat_map(|entry| {
            let done = done.fetch_add(1, Ordering::Relaxed) + 1;
            if done.is_multiple_of(NOTES_PER_STEP) {
                progress(done, catalog.notes.len());
            }
            let inputs = (entry.revision, setting);
            table.get(&entry.id, inputs).unwrap_or_else(|| match check_note(store, root, has_memory_layout, entry) {
                Ok(findings) => {
                    table.put(&entry.id, inputs, &findings);
                    findings
                }
                Err(error) => with_check_id(&corpus::CHECK, vec![corpus::not_checked(&entry.id, error)]),
            })
        }));
    }
    findings
}

fn check_note(store: &Store, root: &Root, has_memory_layout: bool, entry: &Entry) -> Result<Vec<Finding>> {
    let (id, note) = (&entry.id, &store.open_note(&entry.id)?);
    panics::contain(|| {
        panics::on_request(note.text());
        let mut masker = Masker::default();
        let secrets = masker.learn(note.text());
        let (meta, lines) = (&entry.meta, Default::default());
        let input = NoteInput { id, note, meta, root, has_memory_layout, secrets, masker, lines };
        let mut findings = Vec::new();
        for (check, run) in runs() {
            if let Run::Note(function) = run {
                let mut outcome = Outcome::default();
                function(&input, &mut outcome);
                findings.extend(with_check_id(check, outcome.findings));
            }
        }
        add_fingerprints(note.text(), &mut findings);
        findings
    })
}
