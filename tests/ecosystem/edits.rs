//! Replays real commits as outside changes, and collects the losses that `brain changes` reports.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    Result,
    brain::{Brain, Roots},
    clone::GitClone,
    corpus::Repository,
    difference::Row,
    fates,
    home::{Home, is_instructions},
    report::Observation,
};

#[derive(Deserialize)]
struct Replay {
    roots: Roots,
    changes: Vec<Change>,
}

#[derive(Deserialize)]
struct Change {
    root: String,
    path: String,
    losses: Vec<Loss>,
}

#[derive(Default, Deserialize)]
pub struct Loss {
    pub kind: String,
    pub severity: String,
    pub routine: bool,
    /// In the old text.
    pub line: usize,
    pub before: String,
    pub summary: String,
}

impl Replay {
    /// Each loss, with its file's path in the repository.
    fn losses(&self) -> impl Iterator<Item = (String, &Loss)> {
        self.changes.iter().flat_map(|change| {
            change.losses.iter().map(|loss| (self.roots.file(Some(&change.root), &change.path), loss))
        })
    }
}

pub fn observe(brain: &Brain, repository: &Repository, clone: &GitClone) -> Result<Observation> {
    let labelled = repository.fates.iter().map(|sentence| &sentence.commit);
    let mut observation = Observation::default();
    for commit in labelled.chain(&repository.edits).collect::<BTreeSet<_>>() {
        let question = format!("the replay of {} at {commit}", repository.name);
        let replay: Replay = brain.cached(&question, || replay(brain, repository, clone, commit))?;
        for (file, Loss { kind, severity, routine, line, summary, .. }) in replay.losses() {
            let routine = if *routine { "routine " } else { "" };
            let says = format!("{routine}{severity} {kind}: {summary}");
            observation.rows.push(Row::new("losses", format!("{commit} {file}:{line}"), says));
        }
        for sentence in repository.fates.iter().filter(|sentence| sentence.commit == *commit) {
            let old_text = clone.text(&format!("{commit}^:{}", sentence.file))?;
            let losses = replay.losses().filter(|(file, _)| *file == sentence.file).map(|(_, loss)| loss);
            observation.verdicts.extend(fates::verdicts(sentence, &old_text, losses)?);
        }
    }
    Ok(observation)
}

/// Lays out the instruction files and all markdown that the commit touches, takes a baseline, and makes the edit.
fn replay(brain: &Brain, repository: &Repository, clone: &GitClone, commit: &str) -> Result<Value> {
    let (old, new) = (clone.markdown(&format!("{commit}^"))?, clone.markdown(commit)?);
    let is_touched = |path: &str| old.get(path) != new.get(path);
    let home = Home::new(repository)?;
    for (path, blob) in old.iter().filter(|(path, _)| is_touched(path) || is_instructions(path)) {
        home.write(path, &clone.text(blob)?)?;
    }
    home.commit_all()?;
    brain.ask(&home, &["changes"])?;

    for path in old.keys().filter(|path| !new.contains_key(*path)) {
        home.remove(path)?;
    }
    for (path, blob) in new.iter().filter(|(path, _)| is_touched(path)) {
        home.write(path, &clone.text(blob)?)?;
    }
    let answer = brain.ask(&home, &["changes"])?;
    Ok(json!({ "changes": answer["changes"], "roots": brain.ask(&home, &["roots"])? }))
}
