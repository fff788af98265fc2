//! Gathers findings while the checks run, and makes the report of them: one row for each cause, with secrets masked.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::{
    Check, Finding, Report, Status, Topic,
    finding::{Cause, SUBJECTS},
    fix,
    repair::Repair,
    topic::TOPICS,
};
use crate::{
    checks::secrets::Masker,
    store::Store,
    sys::{
        display::{clip, count},
        log::OrLog,
    },
    text::note::{Note, NoteId},
};

/// More findings of one sort in one place have a common cause, such as an index that nobody kept up.
const MAX_APART: usize = 5;

#[derive(Default)]
pub struct Collector {
    findings: Vec<Finding>,
    remarks: BTreeMap<Topic, (Status, String)>,
    pub has_unread_history: bool,
}

impl Collector {
    pub fn add(&mut self, finding: Finding) {
        self.findings.push(finding);
    }

    pub fn skip(&mut self, topic: Topic, why: impl Into<String>) {
        self.remarks.insert(topic, (Status::Skipped, why.into()));
    }

    pub fn remark(&mut self, topic: Topic, detail: impl Into<String>) {
        self.remarks.insert(topic, (Status::Ok, detail.into()));
    }

    /// Of two remarks on a topic, the one that stays does not depend on which came first.
    pub fn merge(&mut self, mut other: Self) {
        self.findings.append(&mut other.findings);
        self.has_unread_history |= other.has_unread_history;
        for (topic, remark) in other.remarks {
            if self.remarks.get(&topic).is_none_or(|own| remark < *own) {
                self.remarks.insert(topic, remark);
            }
        }
    }

    /// `is_dismissed` is asked about each place on its own, so a new place of a dismissed cause shows.
    pub fn into_report(mut self, store: &Store, notes: usize, is_dismissed: impl Fn(&Finding) -> bool) -> Report {
        let masker = masker_for(store, &self.findings);
        let empty = |&(topic, name, title, why): &(Topic, _, _, _)| {
            let (status, detail) = self.remarks.remove(&topic).unzip();
            let detail = detail.map(|detail| masker.describe(&detail));
            let status = status.unwrap_or(Status::Ok);
            Check { topic, name, title, why, status, detail, findings: Vec::new(), status_when_empty: status }
        };
        let checks = TOPICS.iter().map(empty).collect();

        let mut findings = without_repeats(self.findings);
        findings.sort_by(|a, b| (&a.root, &a.path, a.line, a.topic).cmp(&(&b.root, &b.path, b.line, b.topic)));
        findings.par_chunk_by_mut(|a, b| a.root == b.root && a.path == b.path).for_each(|of_file| {
            let note = of_file[0].note().and_then(|note| store.open_note(&note).ok());
            let lines: Vec<_> = note.as_ref().map_or("", Note::text).lines().collect();
            for finding in of_file {
                finding.take_fingerprint(lines.get(finding.line.saturating_sub(1)).unwrap_or(&""));
                finding.identify();
            }
        });
        fix::withhold_unsafe_repairs(store, &mut findings);
        findings.par_iter_mut().for_each(|finding| finding.mask(&masker));
        findings.sort_by_key(|finding| finding.status);

        let (dismissed, findings): (Vec<_>, Vec<_>) = findings.into_iter().partition(is_dismissed);
        let (minor, findings): (Vec<_>, Vec<_>) = findings.into_iter().partition(|finding| finding.is_minor);
        let has_unread_history = self.has_unread_history;
        let mut report =
            Report { notes, checks, minor: by_cause(minor), dismissed: by_cause(dismissed), has_unread_history };
        report.extend(by_cause(findings));
        remark_on_minor_secrets(&mut report);
        report
    }
}

/// A masker that knows every secret which a finding could quote, since a message may hold it clipped or with no hint.
fn masker_for(store: &Store, findings: &[Finding]) -> Masker {
    let mut masker = Masker::default();
    let with_secrets = findings.iter().filter(|finding| finding.topic == Topic::Secrets);
    for id in with_secrets.filter_map(Finding::note).collect::<BTreeSet<_>>() {
        if let Some(note) = store.open_note(&id).or_log("read a note for its secrets") {
            masker.learn(note.text());
        }
    }
    let names = findings.iter().flat_map(|finding| [&finding.path].into_iter().chain(&finding.subject));
    for name in names.collect::<BTreeSet<_>>() {
        masker.learn_name(name);
    }
    masker
}

/// A weak password may be a real one, so the check must not look as if it had seen none.
fn remark_on_minor_secrets(report: &mut Report) {
    let number = report.minor.iter().filter(|finding| finding.topic == Topic::Secrets).count();
    let Some(check) = report.checks.iter_mut().find(|check| check.topic == Topic::Secrets && number > 0) else {
        return;
    };
    let verb = if number == 1 { "is" } else { "are" };
    check.detail = Some(format!("{} {verb} minor (--all)", count(number, "weak or made-up value")));
}

/// Takes out the findings that another check tells better.
fn without_repeats(mut findings: Vec<Finding>) -> Vec<Finding> {
    explain_imports(&mut findings);
    let of_topic = |topic| findings.iter().filter(move |finding| finding.topic == topic);
    let explained: HashSet<_> = of_topic(Topic::CitedPaths).map(citation).collect();
    let links = of_topic(Topic::Links).chain(of_topic(Topic::Imports));
    let failing: HashSet<_> = links.filter(|link| link.status == Status::Fail).map(citation).collect();
    let unlisted: HashSet<_> = of_topic(Topic::Index).map(Finding::note).collect();
    findings.retain(|finding| match finding.topic {
        Topic::Links => finding.status == Status::Fail || !explained.contains(&citation(finding)),
        Topic::CitedPaths => !failing.contains(&citation(finding)),
        Topic::Orphans => !unlisted.contains(&finding.note()),
        _ => true,
    });
    findings
}

fn citation(finding: &Finding) -> (Option<NoteId>, usize, Option<String>) {
    (finding.note(), finding.line, finding.subject.clone())
}

/// Gives an import of a missing file what history knows of that file: the commit, and the new path.
fn explain_imports(findings: &mut [Finding]) {
    let lacks_a_repair = |finding: &Finding| finding.topic == Topic::Imports && finding.repair.is_none();
    if !findings.iter().any(lacks_a_repair) {
        return;
    }
    let paths = findings.iter().filter(|finding| finding.topic == Topic::CitedPaths);
    let mut paths: HashMap<_, _> = paths.map(|path| (citation(path), path.clone())).collect();
    for import in findings.iter_mut().filter(|finding| lacks_a_repair(finding)) {
        if let Some(path) = paths.remove(&citation(import)) {
            import.message = format!("{}: {}", import.message, path.message);
            (import.evidence, import.repair) = (path.evidence, path.repair);
        }
    }
}

/// Each cause stands where its first finding did.
fn by_cause(mut findings: Vec<Finding>) -> Vec<Finding> {
    gather_crowds(&mut findings);
    let (mut groups, mut positions) = (Vec::<Vec<Finding>>::new(), HashMap::default());
    for finding in findings {
        let key = finding.cause.as_ref().map(|cause| (finding.topic, cause.key.clone()));
        let at = key.map_or(groups.len(), |key| *positions.entry(key).or_insert(groups.len()));
        match groups.get_mut(at) {
            Some(group) => group.push(finding),
            None => groups.push(vec![finding]),
        }
    }
    groups.into_iter().map(joined).collect()
}

/// Makes each crowd that is large enough the cause of its findings, and forgets the others.
fn gather_crowds(findings: &mut [Finding]) {
    let key =
        |finding: &Finding| Some(format!("{:?} {:?} {}", finding.topic, finding.status, finding.crowd.as_ref()?.key));
    let mut sizes = HashMap::<String, usize>::default();
    let mut counted = HashSet::default();
    for (key, finding) in findings.iter().filter_map(|finding| Some((key(finding)?, finding))) {
        // The places of one cause count once.
        let is_new = finding.cause.as_ref().is_none_or(|cause| counted.insert((key.clone(), cause.key.clone())));
        *sizes.entry(key).or_default() += usize::from(is_new);
    }
    for finding in findings {
        let (Some(key), Some(crowd)) = (key(finding), &finding.crowd) else { continue };
        match sizes[&key] {
            ..=MAX_APART => finding.crowd = None,
            size => finding.cause = Some(Cause { summary: format!("{size} {}", crowd.summary), key }),
        }
    }
}

fn joined(mut places: Vec<Finding>) -> Finding {
    if places.len() == 1 {
        return places.remove(0);
    }
    let mut whole = places.iter().find(|place| place.repair.is_some()).unwrap_or(&places[0]).clone();
    let subjects = subjects_of(&places);
    let is_about_several = subjects.len() > 1 && places.iter().any(|place| place.message != whole.message);
    if let Some(cause) = whole.cause.as_ref().filter(|_| is_about_several || whole.crowd.is_some()) {
        (whole.message, whole.subject) = (cause.summary.replace(SUBJECTS, &listed(&subjects)), None);
    }
    let repairs: Vec<_> = places.iter().filter_map(|place| place.repair.as_ref()).collect();
    if let Some(Repair { about, .. }) = &mut whole.repair
        && repairs.iter().any(|other| other.about != *about)
    {
        *about = format!("mend {}", count(repairs.len(), "place"));
    }
    whole.places = places;
    whole.identify();
    whole
}

/// Each once, so `a.ts` is left out beside `src/a.ts`.
fn subjects_of(places: &[Finding]) -> BTreeSet<&str> {
    let mut subjects: BTreeSet<_> = places.iter().filter_map(|place| place.subject.as_deref()).collect();
    for subject in subjects.clone() {
        if let Some((_, name)) = subject.rsplit_once('/') {
            subjects.remove(name);
        }
    }
    subjects
}

/// "`a`, `b`, `c` and 2 others"
fn listed(subjects: &BTreeSet<&str>) -> String {
    const MAX_NAMED: usize = 3;
    let mut names: Vec<_> = subjects.iter().take(MAX_NAMED).map(|name| format!("`{}`", clip(name, 70))).collect();
    let last = if subjects.len() > MAX_NAMED { Some(count(subjects.len() - MAX_NAMED, "other")) } else { names.pop() };
    format!("{} and {}", names.join(", "), last.unwrap_or_default())
}
