//! Adds up the repositories, and prints the differences, the totals and the scores.

use std::{collections::BTreeMap, fmt};

use crate::{
    corpus::{Repository, Split},
    difference::{self, Change, Difference, Row},
    score::{Score, Verdict},
};

/// What one build says of one repository.
#[derive(Default)]
pub struct Observation {
    pub rows: Vec<Row>,
    pub verdicts: Vec<Verdict>,
    /// Each is reported as its median over the repositories.
    pub percentages: Vec<(&'static str, usize)>,
}

impl FromIterator<Self> for Observation {
    fn from_iter<Parts: IntoIterator<Item = Self>>(parts: Parts) -> Self {
        let mut all = Self::default();
        for part in parts {
            all.rows.extend(part.rows);
            all.verdicts.extend(part.verdicts);
            all.percentages.extend(part.percentages);
        }
        all
    }
}

/// Each pair of values here is the old build's, then the new one's.
#[derive(Default)]
pub struct Report {
    differences: Vec<(String, Vec<Difference>)>,
    splits: BTreeMap<Split, Summary>,
    not_measured: Vec<String>,
}

#[derive(Default)]
struct Summary {
    repositories: usize,
    totals: BTreeMap<String, Totals>,
    scores: BTreeMap<String, [Score; 2]>,
    percentages: BTreeMap<&'static str, [Vec<usize>; 2]>,
}

#[derive(Default)]
struct Totals {
    rows: [usize; 2],
    came: usize,
    went: usize,
    changed: usize,
}

impl Report {
    pub fn add(&mut self, repository: &Repository, observations: [Observation; 2], shows_rows: bool) {
        let summary = self.splits.entry(repository.split()).or_default();
        summary.repositories += 1;
        for (build, observation) in observations.iter().enumerate() {
            for row in &observation.rows {
                summary.totals.entry(row.kind.clone()).or_default().rows[build] += 1;
            }
            for (name, percent) in &observation.percentages {
                summary.percentages.entry(name).or_default()[build].push(*percent);
            }
            for verdict in &observation.verdicts {
                summary.scores.entry(verdict.question.clone()).or_default()[build].add(verdict);
            }
        }
        let differences = difference::between(&observations[0].rows, &observations[1].rows);
        for difference in &differences {
            let totals = summary.totals.entry(difference.kind.clone()).or_default();
            match difference.change {
                Change::Came(_) => totals.came += 1,
                Change::Went(_) => totals.went += 1,
                Change::Changed { .. } => totals.changed += 1,
            }
        }
        if shows_rows && !differences.is_empty() {
            self.differences.push((repository.name.clone(), differences));
        }
    }

    pub fn add_not_measured(&mut self, repository: &Repository, cause: &str) {
        self.not_measured.push(format!("{}: {cause}", repository.name));
    }

    pub fn exit_code(&self) -> u8 {
        let mut totals = self.splits.values().flat_map(|summary| summary.totals.values());
        let differs = totals.any(|totals| totals.came + totals.went + totals.changed > 0);
        if self.not_measured.is_empty() { u8::from(differs) } else { 2 }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (name, differences) in &self.differences {
            writeln!(out, "{name}")?;
            differences.iter().try_for_each(|difference| write!(out, "{difference}"))?;
        }
        for (split, summary) in &self.splits {
            let title = match split {
                Split::Tuning => "Tuning",
                Split::HeldOut => "Held-out",
            };
            writeln!(out, "\n{title} repositories: {}\n{summary}", summary.repositories)?;
        }
        writeln!(out, "Not measured: {}", self.not_measured.len())?;
        self.not_measured.iter().try_for_each(|line| writeln!(out, "  {line}"))
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "  {:<26}{:>8}{:>8}{:>8}{:>8}{:>8}", "Rows", "old", "new", "came", "went", "changed")?;
        for (kind, Totals { rows: [old, new], came, went, changed }) in &self.totals {
            writeln!(out, "  {kind:<26}{old:>8}{new:>8}{came:>8}{went:>8}{changed:>8}")?;
        }
        for (name, builds) in &self.percentages {
            let [old, new] = builds.clone().map(|mut all| {
                all.sort_unstable();
                all.get(all.len() / 2).copied().unwrap_or_default()
            });
            writeln!(out, "  {:<26}{old:>8}{new:>8}", format!("% {name}"))?;
        }
        let columns =
            ["old precision", "old recall", "new precision", "new recall"].map(|title| format!("{title:>15}"));
        writeln!(out, "\n  {:<26}{}", "Model-labelled places", columns.concat())?;
        self.scores.iter().try_for_each(|(question, [old, new])| writeln!(out, "  {question:<26}{old}{new}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn saying(says: &str) -> Observation {
        Observation { rows: vec![Row::new("losses", "A.md:1", says)], ..Observation::default() }
    }

    #[test]
    fn hidden_rows_are_counted_and_not_printed() {
        for shows_rows in [false, true] {
            let mut report = Report::default();
            report.add(&Repository::default(), [saying("one"), saying("another")], shows_rows);
            assert_eq!(report.exit_code(), 1);
            assert_eq!(report.to_string().contains("A.md"), shows_rows);
        }
    }

    #[test]
    fn a_repository_that_was_not_measured_is_named_and_fails_the_run() {
        let mut report = Report::default();
        report.add(&Repository::default(), [saying("same"), saying("same")], true);
        assert_eq!(report.exit_code(), 0);
        report.add_not_measured(&Repository { name: "a/b".into(), ..Repository::default() }, "there is no clone.");
        assert_eq!(report.exit_code(), 2);
        assert!(report.to_string().contains("a/b: there is no clone."));
    }
}
