//! Draws findings to label, and prints each in its context.

use std::collections::BTreeMap;

use serde_json::json;

use crate::{
    Result,
    brain::{Brain, hash},
    clone::GitClone,
    corpus::{Line, Place, Repository},
    findings,
    survey::Survey,
};

const CONTEXT_LINES: usize = 2;

/// Draws from what either build finds, minor or not, and does not say which: a label should not follow a build's opinion.
pub fn print(builds: &[Brain; 2], repository: &Repository, clone: &GitClone, per_check: usize) -> Result<()> {
    let mut by_check: BTreeMap<String, BTreeMap<Place, String>> = BTreeMap::new();
    for brain in builds {
        for found in findings::all(&Survey::take(brain, repository, clone)?) {
            by_check.entry(found.place.check.clone()).or_default().insert(found.place, found.message);
        }
    }
    for (check, places) in by_check {
        let labelled: Vec<&Place> =
            repository.findings.iter().map(|label| &label.place).filter(|place| place.check == check).collect();
        let mut unlabelled: Vec<_> = places.into_iter().filter(|(place, _)| !labelled.contains(&place)).collect();
        // The order of the hashes is a shuffle that every run repeats.
        unlabelled.sort_by_cached_key(|(place, _)| hash(label_to_fill(repository, place)));
        for (place, message) in unlabelled.iter().take(per_check.saturating_sub(labelled.len())) {
            println!("{}\n  {message}", label_to_fill(repository, place));
            for line in [&place.at].into_iter().chain(&place.other) {
                print_context(repository, clone, line);
            }
        }
    }
    Ok(())
}

fn label_to_fill(repository: &Repository, place: &Place) -> String {
    let mut label =
        json!({ "repo": repository.name, "check": place.check, "file": place.at.file, "line": place.at.line });
    if let Some(other) = &place.other {
        label["other"] = json!(other);
    }
    label["wanted"] = json!(null);
    label.to_string()
}

fn print_context(repository: &Repository, clone: &GitClone, at: &Line) {
    match clone.text(&format!("{}:{}", repository.commit, at.file)) {
        Ok(text) => {
            for (number, line) in
                (1_usize..).zip(text.lines()).filter(|(number, _)| number.abs_diff(at.line) <= CONTEXT_LINES)
            {
                println!("  {}{number:>5} {line}", if number == at.line { '>' } else { ' ' });
            }
        }
        Err(_) => println!("  (the repository has no file {})", at.file),
    }
}
