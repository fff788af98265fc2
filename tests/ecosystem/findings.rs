//! Doctor's findings and coherence's pairs, place by place, and whether their authors would want them.

use serde::Deserialize;

use crate::{
    corpus::{LabelledFinding, LabelledRepair, Line, Place, Repository},
    difference::Row,
    report::Observation,
    score::Verdict,
    survey::Survey,
};

/// These checks are skipped in every throwaway HOME.
const NEED_AN_INSTALL: [&str; 4] = ["git", "unsaved", "hooks", "engine"];

#[derive(Deserialize)]
pub struct Doctor {
    notes: usize,
    checks: Vec<Check>,
}

#[derive(Deserialize)]
struct Check {
    name: String,
    status: String,
    detail: Option<String>,
    findings: Vec<Finding>,
}

#[derive(Deserialize)]
struct Finding {
    status: String,
    root: Option<String>,
    path: String,
    line: usize,
    message: String,
    repair: Option<String>,
    #[serde(default)]
    suggestion: bool,
    #[serde(default)]
    minor: bool,
    #[serde(default)]
    places: Vec<Finding>,
}

#[derive(Deserialize)]
pub struct Coherence {
    pairs: Vec<Pair>,
}

#[derive(Deserialize)]
struct Pair {
    kind: String,
    extent: String,
    first: Side,
    second: Side,
}

#[derive(Deserialize)]
struct Side {
    root: String,
    path: String,
    line: usize,
}

/// One place of a finding, or one pair.
pub struct Found {
    pub place: Place,
    pub is_minor: bool,
    /// One that is sure, and no mere suggestion.
    pub has_repair: bool,
    pub message: String,
}

pub fn all(survey: &Survey) -> Vec<Found> {
    let line = |root: Option<&str>, path: &str, line| Line { file: survey.roots.file(root, path), line };
    let mut found = Vec::new();
    for check in &survey.doctor.checks {
        for finding in &check.findings {
            let places = if finding.places.is_empty() { std::slice::from_ref(finding) } else { &finding.places };
            for one in places {
                let at = line(one.root.as_deref(), &one.path, one.line);
                let noun = if one.suggestion { "suggestion" } else { "to repair" };
                let repair = one.repair.as_ref().map(|repair| format!("; {noun}: {repair}")).unwrap_or_default();
                found.push(Found {
                    place: Place { check: check.name.clone(), at, other: None },
                    is_minor: finding.minor || one.minor,
                    has_repair: one.repair.is_some() && !one.suggestion,
                    message: format!("{}: {}{repair}", one.status, one.message),
                });
            }
        }
    }
    for pair in &survey.coherence.pairs {
        let mut sides = [&pair.first, &pair.second].map(|side| line(Some(&side.root), &side.path, side.line));
        sides.sort();
        let [at, other] = sides;
        let place = Place { check: pair.kind.clone(), at, other: Some(other) };
        found.push(Found { place, is_minor: false, has_repair: false, message: format!("a pair of {}s", pair.extent) });
    }
    found
}

pub fn observe(survey: &Survey, repository: &Repository) -> Observation {
    let found = all(survey);
    let mut rows: Vec<Row> = found.iter().map(row).collect();
    // Findings also go when a build stops reading a note or running a check, so both are compared.
    rows.push(Row::new("notes read", "", survey.doctor.notes.to_string()));
    for Check { name, status, detail, .. } in &survey.doctor.checks {
        if status == "skipped" && !NEED_AN_INSTALL.contains(&name.as_str()) {
            rows.push(Row::new(&format!("skipped {name}"), "", detail.clone().unwrap_or_default()));
        }
    }
    let mut all = verdicts(&found, &repository.findings, "finding");
    all.extend(verdicts(&found, &repository.listed, "listed finding"));
    all.extend(repository.repairs.iter().map(|label| verdict_on_repair(&found, label)));
    Observation { rows, verdicts: all, ..Observation::default() }
}

fn row(found: &Found) -> Row {
    let Place { check, at, other } = &found.place;
    let sides: Vec<_> = [at].into_iter().chain(other).map(|side| format!("{}:{}", side.file, side.line)).collect();
    let minor = if found.is_minor { "minor " } else { "" };
    Row::new(&format!("finding {check}"), sides.join(" and "), format!("{minor}{}", found.message))
}

/// A place counts as reported only if it is listed without `--all`.
fn verdicts(found: &[Found], labels: &[LabelledFinding], noun: &str) -> Vec<Verdict> {
    let judge = |label: &LabelledFinding| {
        let is_reported = found.iter().any(|found| found.place == label.place && !found.is_minor);
        [format!("{noun} {}", label.place.check), format!("{noun}s, all checks")].map(|question| Verdict {
            question,
            is_true: label.wanted,
            is_reported,
        })
    };
    labels.iter().flat_map(judge).collect()
}

fn verdict_on_repair(found: &[Found], label: &LabelledRepair) -> Verdict {
    let is_reported = found.iter().any(|found| found.place == label.place && !found.is_minor && found.has_repair);
    Verdict { question: "repairs".into(), is_true: label.right, is_reported }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_listed_finding_of_the_same_check_and_line_is_reported() {
        let place =
            |check: &str, line| Place { check: check.into(), at: Line { file: "A.md".into(), line }, other: None };
        let labels = [LabelledFinding { place: place("links", 3), wanted: true }];
        for (case, place, is_minor, expected) in [
            ("the same place", place("links", 3), false, true),
            ("minor", place("links", 3), true, false),
            ("another line", place("links", 4), false, false),
            ("another check", place("imports", 3), false, false),
        ] {
            let found = [Found { place, is_minor, has_repair: false, message: String::new() }];
            assert_eq!(verdicts(&found, &labels, "finding")[0].is_reported, expected, "{case}");
        }
    }
}
