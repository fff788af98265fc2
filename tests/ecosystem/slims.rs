//! The moves that `wash slim` proposes, and the tokens that they leave loaded.

use serde::Deserialize;

use crate::{difference::Row, survey::Survey};

#[derive(Deserialize)]
pub struct Slim {
    loaded_before: usize,
    loaded_after: usize,
    moves: Vec<Move>,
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
}

pub fn rows(survey: &Survey) -> Vec<Row> {
    let Slim { loaded_before, loaded_after, moves } = &survey.slim;
    let mut rows = vec![Row::new("slim tokens", "", format!("{loaded_before} loaded, {loaded_after} after"))];
    for Move { kind, title, reason, saving, skipped, root, path } in moves {
        let place = format!("{}: {title}", survey.roots.file(Some(root), path));
        let tick = if *skipped { "unticked" } else { "ticked" };
        rows.push(Row::new(&format!("slim {kind}"), place, format!("{tick}, saves {saving}: {reason}")));
    }
    rows
}
