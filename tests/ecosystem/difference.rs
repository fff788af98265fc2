//! What one build says that the other does not.

use std::{collections::BTreeMap, fmt};

/// One thing that a build says of one place.
pub struct Row {
    /// What totals are counted by, such as `finding links`.
    pub kind: String,
    place: String,
    says: String,
}

impl Row {
    pub fn new(kind: &str, place: impl Into<String>, says: impl Into<String>) -> Self {
        Self { kind: kind.to_owned(), place: place.into(), says: says.into() }
    }
}

#[derive(Debug, PartialEq)]
pub struct Difference {
    pub kind: String,
    place: String,
    pub change: Change,
}

#[derive(Debug, PartialEq)]
pub enum Change {
    Came(String),
    Went(String),
    Changed { old: String, new: String },
}

/// Equal rows cancel one for one, in any order. Those left at one place are paired as changes.
pub fn between(old: &[Row], new: &[Row]) -> Vec<Difference> {
    let mut by_place: BTreeMap<(&str, &str), [Vec<&str>; 2]> = BTreeMap::new();
    for row in old {
        by_place.entry((&row.kind, &row.place)).or_default()[0].push(&row.says);
    }
    for row in new {
        let [went, came] = by_place.entry((&row.kind, &row.place)).or_default();
        match went.iter().position(|says| *says == row.says) {
            Some(index) => drop(went.remove(index)),
            None => came.push(&row.says),
        }
    }
    let mut differences = Vec::new();
    for ((kind, place), [went, came]) in by_place {
        let (mut went, mut came) = (went.into_iter().map(str::to_owned), came.into_iter().map(str::to_owned));
        loop {
            let change = match (went.next(), came.next()) {
                (Some(old), Some(new)) => Change::Changed { old, new },
                (Some(old), None) => Change::Went(old),
                (None, Some(new)) => Change::Came(new),
                (None, None) => break,
            };
            differences.push(Difference { kind: kind.to_owned(), place: place.to_owned(), change });
        }
    }
    differences
}

impl fmt::Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "  {}", format!("{} {}", self.kind, self.place).trim_end())?;
        match &self.change {
            Change::Came(new) => writeln!(out, "    + {new}"),
            Change::Went(old) => writeln!(out, "    - {old}"),
            Change::Changed { old, new } => writeln!(out, "    - {old}\n    + {new}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_rows_cancel_one_for_one_and_the_rest_are_paired_by_place() {
        let rows =
            |rows: &[(&str, &str)]| rows.iter().map(|(place, says)| Row::new("k", *place, *says)).collect::<Vec<_>>();
        let old = rows(&[("a", "twice"), ("a", "twice"), ("b", "same"), ("b", "old")]);
        let new = rows(&[("c", "fresh"), ("b", "new"), ("b", "same"), ("a", "twice")]);
        let changes: Vec<_> = between(&old, &new).into_iter().map(|difference| difference.change).collect();
        let changed = Change::Changed { old: "old".into(), new: "new".into() };
        assert_eq!(changes, [Change::Went("twice".into()), changed, Change::Came("fresh".into())]);
    }
}
