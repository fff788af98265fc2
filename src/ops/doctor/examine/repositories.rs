//! Runs the checks that compare notes with their repository.
//!
//! A note's findings are remembered by its stamp and its checkout's fingerprint, with each question that was put to the
//! disk on the way. They stand while all the answers do, so a checkout's history and index are read only for the rest.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
    path::Path,
};

use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Examination, add_fingerprints, runs, with_check_id};
use crate::{
    checks::secrets::scan,
    ops::doctor::{
        check::{Need, Run},
        checkouts::Checkouts,
        cited::{Answers, CitingNote, Code, Probes, Stale, exceptions::find_stale},
        finding::Finding,
    },
    search::Progress,
    store::{
        Catalog, Entry, Store,
        past::{Gap, Meter, Past, Patience, WorkingCopy},
        summaries::{Summaries, fingerprint},
    },
    sys::{display::count, error::Error, order::OrderBy, parallel::InParallel},
    text::{
        citations::{self, Citation, Cited},
        document::markdown::Lines,
        note::{LinkKind, Note, NoteId, resolve::join},
    },
};

/// Projects that are named in the remark on what could not be checked.
const MAX_NAMED: usize = 3;

/// The cached result for one note.
#[derive(Default, Serialize, Deserialize)]
struct Checked {
    findings: Vec<Finding>,
    /// Why some of its citations could not be judged.
    gap: Option<Gap>,
    /// The `PATH:LINE` of a citation that may be stale for all that is known.
    unanswered: Option<String>,
    probes: Probes,
}

pub struct Checker<'a> {
    store: &'a Store,
    catalog: &'a Catalog,
    checkouts: Checkouts<'a>,
    patience: Patience,
    meter: Meter<'a>,
    /// The id and name of each open project.
    projects: Vec<(&'a str, &'a str)>,
}

/// Names a finding's commit in its message. The date depends on the time zone, so this is not cached.
fn with_date(store: &Store, mut finding: Finding) -> Finding {
    if let (Some(evidence), Some(cause)) = (&finding.evidence, &mut finding.cause) {
        let when = format!(" ({}, {})", evidence.short_commit(), store.clock.date(evidence.at));
        finding.message += &when;
        cause.summary += &when;
    }
    finding
}

impl<'a> Checker<'a> {
    pub fn new(store: &'a Store, catalog: &'a Catalog, patience: Patience, progress: Progress<'a>) -> Self {
        let projects = store.projects.open.iter().map(|project| (&*project.id, &*project.name)).collect();
        Self { store, catalog, checkouts: Checkouts::new(store), patience, meter: Meter::new(progress), projects }
    }

    pub fn check(&self, is_wanted: impl Fn(&NoteId) -> bool) -> Examination {
        let (mut by_checkout, mut unplaced) = (BTreeMap::<_, Vec<&Entry>>::new(), Vec::<&Entry>::new());
        let (store, superseded) = (self.store, self.catalog.superseded());
        for entry in self.catalog.notes.iter().filter(|entry| is_wanted(&entry.id) && !superseded.contains(&entry.id)) {
            match self.checkouts.top_of(&entry.id) {
                Some(top) => by_checkout.entry(top).or_default().push(entry),
                None if store.project_of(&entry.id).is_some() => unplaced.push(entry),
                None => {}
            }
        }
        let by_checkout: Vec<_> = by_checkout.iter().par_map(|(top, notes)| self.in_checkout(top, notes));

        let (mut all, mut gaps) = (Examination::default(), Vec::new());
        for (found, gap) in by_checkout {
            all.findings.extend(found.findings.into_iter().map(|finding| with_date(store, finding)));
            all.unanswered.extend(found.unanswered);
            all.has_unread_history |= found.has_unread_history;
            gaps.extend(gap);
        }
        if let Some(project) = self.first_to_cite_a_path(&unplaced).and_then(|id| store.project_of(id)) {
            gaps.push(format!("the checkout of {project} is not known; run `brain doctor` in it"));
        }
        if gaps.len() > MAX_NAMED {
            let others = gaps.split_off(MAX_NAMED).len();
            gaps.push(format!("So too for {}", count(others, "other project")));
        }
        if !gaps.is_empty() {
            all.skip(Need::History, &gaps.join(". "));
        }
        all
    }

    /// Also says what could not be checked, and why.
    fn in_checkout(&self, top: &Path, entries: &[&'a Entry]) -> (Examination, Option<String>) {
        let (store, paths) = (self.store, &self.store.paths);
        let mut copy = WorkingCopy::unlisted(top);
        // Comparing a checkout with its last commit looks at every file, which is worth it only where the work is.
        if top == store.projects.checkout.top {
            copy.find_uncommitted(paths);
        }
        let table = Summaries::<Checked>::of(paths, "cited", top);
        let state = copy.fingerprint(paths).map(|checkout| fingerprint((checkout, &self.projects)));
        let inputs = |entry: &Entry| {
            let root = store.root(&entry.id.root).ok();
            let root = root.map(|it| (&it.dir, it.kind.holds_instructions(), it.pointed_to.contains(&entry.id.path)));
            (state, entry.revision, root, store.project_of(&entry.id).map(str::to_owned))
        };
        let remember = |entry: &Entry, checked: &Checked| {
            if state.is_some() {
                table.put(&entry.id, inputs(entry), checked);
            }
        };
        let recall = |entry: &Entry| {
            let mut known = table.get(&entry.id, inputs(entry))?;
            let answers = known.probes.ask_again(paths, &copy, |target| self.reaches_note(&entry.id, target));
            if answers == Answers::Renewed {
                remember(entry, &known);
            }
            (answers != Answers::Different).then_some(known)
        };
        let (mut checked, changed): (Vec<_>, Vec<_>) =
            entries.iter().map(|entry| recall(entry).ok_or(*entry)).partition_result();

        let mut notes: Vec<_> = changed.into_iter().par_flat_map(|entry| self.read(entry));
        for (entry, _, probes) in
            notes.extract_if(.., |(_, note, _)| note.citations.is_empty() && note.rule_patterns().is_none())
        {
            remember(entry, &Checked { probes, ..Checked::default() });
        }
        if !notes.is_empty() {
            let citing: Vec<_> = notes.iter().map(|(_, note, _)| note).collect();
            copy.list();
            let mut past = Past::of(paths, &copy, self.patience, &self.meter);
            copy.add_uncommitted(&mut past, &citing.iter().flat_map(|note| cited_symbols(note)).collect());
            let code = Code::new(paths, &copy, &past);
            let is_incomplete = matches!(past.gap, Some(Gap::MissingObjects | Gap::Shallow));
            let names = citing.iter().flat_map(|note| cited_symbols(note));
            let names = copy.unmentioned(names.filter(|name| is_incomplete && past.symbol(name).is_none()).collect());
            let absent_names = BTreeSet::from_iter(names.into_iter().map(str::to_owned));
            for (entry, note, probes) in notes {
                code.probes.replace(probes);
                let Some(findings) = store.isolate(note.id, || findings(&code, &note)) else { continue };
                let unanswered = is_incomplete.then(|| first_unanswered(&code, &note, &absent_names)).flatten();
                let is_told = |gap: &Gap| unanswered.is_some() || matches!(gap, Gap::Unread | Gap::Unreadable);
                let gap = past.gap.filter(|gap| is_told(gap) || note.citations.iter().any(is_path));
                let fresh = Checked { findings, gap, unanswered, probes: code.probes.take() };
                // These gaps can close with no change to the checkout.
                if !matches!(past.gap, Some(Gap::Unreadable | Gap::MissingObjects | Gap::Unread)) {
                    remember(entry, &fresh);
                }
                checked.push(fresh);
            }
        }

        let place = checked.iter().filter_map(|note| note.unanswered.clone()).min();
        let gap = checked.iter().find_map(|note| note.gap);
        let why = gap.map(|gap| explain(gap, copy.unreadable, store.project_of(&entries[0].id).unwrap_or_default()));
        let findings = checked.into_iter().flat_map(|note| note.findings).collect();
        let unanswered = Vec::from_iter(match place {
            Some(place) => why.as_ref().map(|why| format!("{place} cites something that is not there, and {why}")),
            None => why.clone().filter(|_| gap == Some(Gap::Unreadable)),
        });
        let has_unread_history = gap == Some(Gap::Unread);
        (Examination { findings, unanswered, has_unread_history, ..Examination::default() }, why)
    }

    fn reaches_note(&self, from: &NoteId, target: &str) -> bool {
        self.catalog.resolver.resolve(from, LinkKind::Path, target).is_some()
    }

    /// `None` for a note that cannot be read, which is another check's finding.
    fn read(&self, entry: &'a Entry) -> Option<(&'a Entry, CitingNote<'a>, Probes)> {
        let (store, id, mut probes) = (self.store, &entry.id, Probes::default());
        let note = store.open_note(id).ok()?;
        let mut citations = store.isolate(id, || citations::find(&note))?;
        citations.retain(|citation| {
            let Some(target) = target_among_notes(citation, &note) else { return true };
            !*probes.reaches_note.entry(target.into()).or_insert_with(|| self.reaches_note(id, target))
        });
        let others = self.projects.iter().filter(|(project, _)| store.project_of(id) != Some(project));
        let (root, other_projects) = (store.root(&id.root).ok()?, others.map(|(_, name)| *name).collect());
        let bases = self.checkouts.bases_of(id);
        Some((entry, CitingNote { id, root, note, citations, bases, other_projects }, probes))
    }

    /// The first of these notes that cites a path which is no other note.
    fn first_to_cite_a_path(&self, entries: &[&'a Entry]) -> Option<&'a NoteId> {
        let table = Summaries::<Vec<String>>::open(&self.store.paths, "cited-paths");
        let cites_a_path = |entry: &&&Entry| {
            let paths = table.get_or(&entry.id, entry.revision, || {
                let Ok(note) = self.store.open_note(&entry.id) else { return Vec::new() };
                let citations = self.store.isolate(&entry.id, || citations::find(&note)).unwrap_or_default();
                citations.into_iter().filter(is_path).map(|citation| note.text()[citation.span].to_owned()).collect()
            });
            paths.iter().any(|path| !path.ends_with(".md") || !self.reaches_note(&entry.id, path))
        };
        entries.par_iter().find_first(cites_a_path).map(|entry| &entry.id)
    }
}

/// What a citation names, if that could be another note.
fn target_among_notes<'a>(citation: &'a Citation, note: &'a Note) -> Option<&'a str> {
    match &citation.cited {
        Cited::Link(target) => Some(target),
        Cited::Path => Some(&note.text()[citation.span.clone()]).filter(|path| path.ends_with(".md")),
        _ => None,
    }
}

fn findings(code: &Code, citing: &CitingNote) -> Vec<Finding> {
    let mut found = Vec::new();
    for (check, run) in runs() {
        let stale = match run {
            Run::Repository(function) => function(code, citing),
            Run::Citation(judge) => find_stale(code, citing, judge),
            _ => continue,
        };
        found.extend(stale.into_iter().map(|stale| (check, stale)));
    }
    if found.is_empty() {
        return Vec::new();
    }
    // `old-script` in `npm run old-script` is a command, and not a name as well.
    found.order_by_key(|(_, stale)| stale.span.start);
    found.dedup_by(|(_, next), (_, kept)| kept.span.contains(&next.span.start));
    let (lines, secrets) = (Lines::new(citing.text()), scan(citing.text()));
    let is_in_secret = |span: &Range<usize>| {
        let next = secrets.get(secrets.partition_point(|secret| secret.span.end <= span.start));
        next.is_some_and(|secret| secret.span.start < span.end)
    };
    let mut findings = Vec::new();
    for (check, stale) in found.into_iter().filter(|(_, stale)| !is_in_secret(&stale.span)) {
        let line = lines.number(stale.span.start);
        findings.extend(with_check_id(check, vec![stale.into_finding(code, citing.id, line)]));
    }
    add_fingerprints(citing.text(), &mut findings);
    findings
}

fn cited_symbols<'a>(citing: &'a CitingNote) -> impl Iterator<Item = &'a str> {
    citing.citations.iter().filter(|citation| citation.cited == Cited::Symbol).map(|citation| citing.written(citation))
}

/// The `PATH:LINE` of a cited path or name that is not there, and would be a finding if history showed that it once was.
fn first_unanswered(code: &Code, citing: &CitingNote, absent_names: &BTreeSet<String>) -> Option<String> {
    let is_absent = |stale: &Stale| stale.minor.is_none() && absent_names.contains(&stale.subject);
    let names = find_stale(code, citing, any_name).into_iter().filter(is_absent);
    let paths = find_stale(code, citing, absent_path).into_iter().filter(|stale| stale.minor.is_none());
    let start = names.chain(paths).map(|stale| stale.span.start).min()?;
    let file = citing.root.dir.join(&citing.id.path);
    let file = file.strip_prefix(&code.copy.top).unwrap_or(Path::new(&citing.id.path));
    Some(format!("{}:{}", file.display(), Lines::new(citing.text()).number(start)))
}

fn as_if_gone(citing: &CitingNote, citation: &Citation) -> Stale {
    Stale::new(citation.span.clone(), citing.written(citation), String::new())
}

fn any_name(_: &Code, citing: &CitingNote, citation: &Citation) -> Option<Stale> {
    (citation.cited == Cited::Symbol).then(|| as_if_gone(citing, citation))
}

fn absent_path(code: &Code, citing: &CitingNote, citation: &Citation) -> Option<Stale> {
    let written = citing.written(citation);
    if !is_path(citation) || written.starts_with('~') || !(code.past.lacks_trees || code.past.gap == Some(Gap::Shallow))
    {
        return None;
    }
    let path = written.trim_start_matches("./").trim_start_matches("@/").trim_matches('/');
    let mut known = code.present.ending_in(path).chain(code.present.imported_as(path)).chain(code.gone.ending_in(path));
    let mut wholes = citing.bases.iter().filter_map(|base| join(base, path));
    let is_absent = known.next().is_none() && !wholes.any(|whole| code.has(&whole) || code.ignores(&whole));
    is_absent.then(|| as_if_gone(citing, citation))
}

fn is_path(citation: &Citation) -> bool {
    citation.cited == Cited::Path
}

fn explain(gap: Gap, cause: Option<Error>, project: &str) -> String {
    match gap {
        Gap::NoHistory => format!("{project} has no git history to tell which paths and names are gone"),
        Gap::Shallow => {
            let cure = "run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`";
            format!("{project} is a shallow clone, so what left it earlier is not known; {cure}")
        }
        Gap::MissingObjects => format!(
            "{project} is a partial clone, so part of its history could not be read; clone it without `--filter`"
        ),
        Gap::Unreadable => cause.map(|cause| cause.to_string().trim_end_matches('.').to_owned()).unwrap_or_default(),
        Gap::TooLong => format!("only the newest part of {project}'s long history was read"),
        Gap::TooManyFiles => format!("{project} has too many files for names to be followed"),
        Gap::Unread => format!("the history of {project} has not been read yet"),
    }
}
