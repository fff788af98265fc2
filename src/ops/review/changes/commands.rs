//! `changes keep`, `revert` and `bring-back`: from what a person typed to the decision.

use super::{
    Changes, Decision, Outside, Reviewed, bring_back, keep, keep_routine, parts::BroughtBack, revert, settle_group,
};
use crate::{
    store::Store,
    sys::error::{Code, Error, Result},
};

/// Which part of the changes is meant.
#[derive(Debug)]
pub enum Part {
    /// All but these hunks, which are reverted.
    AllBut(Vec<String>),
    Routine,
    /// What one conversation or one move of git did, by its id or the start of that.
    Group(String),
}

/// `paths` are notes or folders; none means all.
pub fn keep_named(store: &Store, paths: &[String], part: Part) -> Result<Reviewed> {
    let mut selected = Changes::find(store)?.select(store, paths)?;
    match part {
        Part::Routine => keep_routine(store, &selected),
        Part::Group(typed) => settle_group(store, &selected, &find_group(&selected, &typed)?, Decision::Keep),
        Part::AllBut(hunks) => {
            for id in hunks {
                let Some(owner) = selected.iter_mut().find(|outside| outside.change.has_hunk(&id)) else {
                    return Err(Error::new(
                        Code::NotFound,
                        format!("there is no hunk `{id}`"),
                        "See `brain changes --diff`.",
                    ));
                };
                owner.change.skipped.insert(id.into());
            }
            keep(store, &selected)
        }
    }
}

pub fn revert_named(store: &Store, paths: &[String], group: Option<&str>) -> Result<Reviewed> {
    let selected = Changes::find(store)?.select(store, paths)?;
    match group {
        Some(typed) => settle_group(store, &selected, &find_group(&selected, typed)?, Decision::Revert),
        None => revert(store, &selected),
    }
}

pub fn bring_back_named(store: &Store, loss: &str) -> Result<BroughtBack> {
    let changes = Changes::find(store)?.changes;
    let found =
        changes.iter().find_map(|outside| Some((outside, outside.losses.iter().find(|lost| lost.loss.id == loss)?)));
    let (outside, lost) = found.ok_or_else(|| {
        Error::new(
            Code::NotFound,
            format!("there is no loss `{loss}`"),
            "Ids change as a note does. See `brain changes`.",
        )
    })?;
    bring_back(store, outside, &lost.loss)
}

fn find_group(changes: &[Outside], typed: &str) -> Result<String> {
    const MIN_PREFIX: usize = 4;
    let all = changes.iter().flat_map(|outside| &outside.authorship.stages).map(|stage| &stage.author.group);
    let mut groups: Vec<_> =
        all.filter(|group| *group == typed || typed.len() >= MIN_PREFIX && group.starts_with(typed)).cloned().collect();
    groups.sort();
    groups.dedup();
    match &groups[..] {
        [] => Err(Error::new(
            Code::NotFound,
            format!("no waiting change is by the conversation `{typed}`"),
            "See `brain changes`.",
        )),
        [first, rest @ ..] if rest.is_empty() || first == typed => Ok(first.clone()),
        _ => Err(Error::new(
            Code::Ambiguous,
            format!("several conversations start with `{typed}`"),
            "Give more of its id.",
        )
        .with_choices(groups)),
    }
}
