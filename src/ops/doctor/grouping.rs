//! Makes one row of all that has one cause, be it found by two checks or in many places.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::{
    finding::{Cause, Finding, SUBJECTS},
    repair::Repair,
};
use crate::sys::display::{clip, count};

/// More findings of one sort in one place have a common cause, such as an index that nobody kept up.
const MAX_APART: usize = 5;

/// Merges the findings that git history `explained` with the `others`. If both report one subject on one line, the
/// explained finding wins unless the other is graver. A graver one with no repair inherits the commit and the repair.
pub fn without_repeats(explained: Vec<Finding>, mut others: Vec<Finding>) -> Vec<Finding> {
    let place = |finding: &Finding| Some((finding.subject.clone()?, finding.note(), finding.line));
    let by_place: HashMap<_, _> = explained.iter().filter_map(|finding| Some((place(finding)?, finding))).collect();
    let mut outranked = HashSet::default();
    others.retain_mut(|finding| {
        let Some((place, twin)) = place(finding).and_then(|place| by_place.get_key_value(&place)) else { return true };
        if twin.status <= finding.status {
            return false;
        }
        if finding.repair.is_none() {
            finding.message = format!("{}: {}", finding.message, twin.message);
            (finding.evidence, finding.repair) = (twin.evidence.clone(), twin.repair.clone());
        }
        outranked.insert(place.clone());
        true
    });
    others
        .extend(explained.into_iter().filter(|finding| place(finding).is_none_or(|place| !outranked.contains(&place))));
    others
}

/// Joins the findings that have one cause, at the position of the first of them. A finding's repair covers all of its
/// places, so those with a suggestion stay apart from the rest.
pub fn by_cause(mut findings: Vec<Finding>) -> Vec<Finding> {
    gather_groups(&mut findings);
    let (mut groups, mut positions) = (Vec::<Vec<Finding>>::new(), HashMap::default());
    for finding in findings {
        let key =
            finding.cause.as_ref().map(|cause| (finding.check.clone(), cause.key.clone(), finding.has_suggestion()));
        let at = key.map_or(groups.len(), |key| *positions.entry(key).or_insert(groups.len()));
        match groups.get_mut(at) {
            Some(group) => group.push(finding),
            None => groups.push(vec![finding]),
        }
    }
    groups.into_iter().map(joined).collect()
}

/// Makes each group that is large enough the cause of its findings, and forgets the others.
fn gather_groups(findings: &mut [Finding]) {
    let key = |finding: &Finding| {
        let Finding { check, status, group, .. } = finding;
        Some(format!("{check} {status:?} {} {}", finding.has_suggestion(), group.as_ref()?.key))
    };
    let mut sizes = HashMap::<String, usize>::default();
    let mut counted = HashSet::default();
    for (key, finding) in findings.iter().filter_map(|finding| Some((key(finding)?, finding))) {
        // The places of one cause count once.
        let is_new = finding.cause.as_ref().is_none_or(|cause| counted.insert((key.clone(), cause.key.clone())));
        *sizes.entry(key).or_default() += usize::from(is_new);
    }
    for finding in findings {
        let (Some(key), Some(group)) = (key(finding), &finding.group) else { continue };
        match sizes[&key] {
            ..=MAX_APART => finding.group = None,
            size => finding.cause = Some(Cause { summary: format!("{size} {}", group.summary), key }),
        }
    }
}

pub fn joined(mut places: Vec<Finding>) -> Finding {
    if places.len() == 1 {
        return places.remove(0);
    }
    let mut whole = places.iter().find(|place| place.repair.is_some()).unwrap_or(&places[0]).clone();
    let subjects = subjects_of(&places);
    let is_about_several = subjects.len() > 1 && places.iter().any(|place| place.message != whole.message);
    if let Some(cause) = whole.cause.as_ref().filter(|_| is_about_several || whole.group.is_some()) {
        (whole.message, whole.subject) = (cause.summary.replace(SUBJECTS, &listed(&subjects)), None);
    }
    let repairs: Vec<_> = places.iter().filter_map(|place| place.repair.as_ref()).collect();
    if let Some(Repair { about, .. }) = &mut whole.repair
        && repairs.iter().any(|other| other.about != *about)
    {
        *about = format!("mend {}", count(repairs.len(), "place"));
    }
    whole.places = places;
    whole.assign_id();
    whole
}

/// The distinct subjects of some findings. `a.ts` is left out if `src/a.ts` is among them.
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
