//! The moves that `wash slim` proposes, the tokens that they save, and the labelled rules that still load after them.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    Result,
    brain::{Brain, Roots},
    clone::GitClone,
    corpus::{Repository, SentenceLabel},
    difference::Row,
    home::Home,
    report::Observation,
    score::Verdict,
    survey::Survey,
};

/// A project that loads less has no need of a slim, and is left out of the medians.
const MIN_LOADED: usize = 1_500;

#[derive(Deserialize)]
pub struct Slim {
    loaded_before: usize,
    loaded_after: usize,
    loaded_after_all: Option<usize>,
    moves: Vec<Move>,
    /// For each file that a ticked move takes text from: all that it held, and all of that which still loads.
    texts: BTreeMap<String, [String; 2]>,
}

#[derive(Deserialize)]
struct Move {
    kind: String,
    title: String,
    reason: String,
    saving: i64,
    skipped: bool,
    root: String,
    path: String,
    to: Option<Note>,
}

#[derive(Deserialize)]
struct Note {
    root: String,
    path: String,
}

/// Slims a checkout and applies the ticked moves. What a move scopes loads where it applies.
pub fn take(brain: &Brain, home: &Home) -> Result<Value> {
    let mut answer = brain.ask(home, &["wash", "slim"])?;
    let unreadable = |error| format!("cannot read the answer to a slim: {error}. Compare it with snapshots/json.snap.");
    let moves: Vec<Move> = serde_json::from_value(answer["moves"].clone()).map_err(unreadable)?;
    let roots: Roots = serde_json::from_value(brain.ask(home, &["roots"])?).map_err(unreadable)?;
    let ticked = || moves.iter().filter(|one| !one.skipped);
    let source = |one: &Move| roots.file(Some(&one.root), &one.path);
    let before: BTreeMap<_, _> = ticked().map(|one| (source(one), home.read(&source(one)))).collect();
    if let Some(id) = answer["proposal"].as_str().filter(|_| !before.is_empty()) {
        brain.ask(home, &["inbox", "accept", id])?;
    }
    let homes = ticked().filter(|one| one.kind == "scope").filter_map(|one| one.to.as_ref());
    let scoped: String = homes.map(|to| home.read(&roots.file(Some(&to.root), &to.path))).collect();
    let texts: BTreeMap<_, _> =
        before.iter().map(|(file, text)| (file, [text.clone(), home.read(file) + &scoped])).collect();
    answer["texts"] = json!(texts);
    Ok(answer)
}

pub fn observe(survey: &Survey, repository: &Repository, clone: &GitClone) -> Result<Observation> {
    let Slim { loaded_before, loaded_after, loaded_after_all, texts, .. } = &survey.slim;
    let mut observation = Observation { rows: rows(survey), ..Observation::default() };
    if *loaded_before >= MIN_LOADED {
        let all = loaded_after_all.unwrap_or(*loaded_after);
        let saved = |after: usize| 100 * loaded_before.saturating_sub(after) / loaded_before;
        observation.percentages =
            vec![("saved by ticked moves", saved(*loaded_after)), ("saved by all moves", saved(all))];
    }
    for rule in repository.sentences.iter().filter(|sentence| sentence.label == SentenceLabel::Rule) {
        let Some([before, after]) = texts.get(&rule.file) else { continue };
        let labelled = clone.text(&format!("{}:{}", rule.commit, rule.file))?;
        let text = rule.text_in(&labelled)?;
        if before.contains(text) {
            let question = "rule loads after a slim".into();
            observation.verdicts.push(Verdict { question, is_true: true, is_reported: after.contains(text) });
        }
    }
    Ok(observation)
}

fn rows(survey: &Survey) -> Vec<Row> {
    let Slim { loaded_before, loaded_after, moves, .. } = &survey.slim;
    let mut rows = vec![Row::new("slim tokens", "", format!("{loaded_before} loaded, {loaded_after} after"))];
    for Move { kind, title, reason, saving, skipped, root, path, .. } in moves {
        let place = format!("{}: {title}", survey.roots.file(Some(root), path));
        let tick = if *skipped { "unticked" } else { "ticked" };
        rows.push(Row::new(&format!("slim {kind}"), place, format!("{tick}, saves {saving}: {reason}")));
    }
    rows
}
