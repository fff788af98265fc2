//! The subcommands of `changes`: from what a person typed to the decision.

use super::{
    CardItem, Changes, Decision, Outside, Reviewed, bring_back, cards::SettledCard, keep, keep_routine,
    parts::BroughtBack, revert, settle_card, settle_group,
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
pub fn keep_named(store: &Store, changes: Changes, paths: &[String], part: Part) -> Result<Reviewed> {
    let mut selected = changes.select(store, paths)?;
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

pub fn revert_named(store: &Store, changes: Changes, paths: &[String], group: Option<&str>) -> Result<Reviewed> {
    let selected = changes.select(store, paths)?;
    match group {
        Some(typed) => settle_group(store, &selected, &find_group(&selected, typed)?, Decision::Revert),
        None => revert(store, &selected),
    }
}

pub fn bring_back_named(store: &Store, changes: &Changes, id: &str) -> Result<BroughtBack> {
    match find_item(changes, id)? {
        (outside, CardItem::Loss(lost)) => bring_back(store, outside, &lost.loss),
        (_, CardItem::Added(_)) => {
            Err(Error::new(Code::Invalid, format!("`{id}` was added, and not lost"), "Use `brain changes take-out`."))
        }
    }
}

pub fn settle_card_named(store: &Store, changes: &Changes, id: &str, decision: Decision) -> Result<SettledCard> {
    match (find_item(changes, id)?, decision) {
        ((_, CardItem::Loss(_)), Decision::Revert) => {
            Err(Error::new(Code::Invalid, format!("`{id}` was lost, and not added"), "Use `brain changes bring-back`."))
        }
        ((outside, item), _) => settle_card(store, outside, item, decision),
    }
}

fn find_item<'a>(changes: &'a Changes, id: &str) -> Result<(&'a Outside, CardItem<'a>)> {
    let find = |outside: &'a Outside| Some((outside, outside.items().find(|item| *item.id() == id)?));
    let hint = "Ids change as a note does. See `brain changes`.";
    changes
        .changes
        .iter()
        .find_map(find)
        .ok_or_else(|| Error::new(Code::NotFound, format!("there is no loss `{id}`"), hint))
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
