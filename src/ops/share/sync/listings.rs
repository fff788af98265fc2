//! Keeps the lines that list private notes as the remote has them. A pointer gives away a note's name and description.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::marks::{Files, names_of, targets};
use crate::{
    agents::steering::may_be_note,
    store::sharing::{holding::Unpushed, written_under::ACCOUNTS_FILE},
    sys::error::Result,
    text::{
        diff,
        document::markdown::is_pointer,
        note::{Source, is_index},
    },
};

/// A description that is shorter may stand in private text by chance.
const SHORTEST_QUOTE: usize = 12;

/// Files are known by their [`names_of`].
pub struct Listings<'a> {
    /// The files of which the remote keeps what it has.
    staying: BTreeSet<String>,
    /// The files that have had private text which does not leave, and all of that text.
    once_private: BTreeSet<String>,
    unsent: String,
    /// The path and content of each note that there is now.
    notes: BTreeMap<String, (&'a str, &'a [u8])>,
}

/// A file as it may leave.
pub struct Listing {
    pub bytes: Vec<u8>,
    /// The numbers of the lines that stay here for what a note once said, which only history shows.
    pub outdated: Vec<usize>,
}

fn listed_in(path: &str, line: &str) -> Vec<String> {
    if path == ACCOUNTS_FILE {
        let entry: serde_json::Value = serde_json::from_str(line).unwrap_or_default();
        return Vec::from_iter(entry["path"].as_str().map(str::to_owned));
    }
    if is_index(path) || is_pointer(line) { targets(path, line) } else { Vec::new() }
}

fn words(text: &str) -> HashSet<String> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

impl<'a> Listings<'a> {
    /// `unsent` has, by path, the private lines that do not leave.
    pub fn new(notes: &'a Files, staying: &BTreeSet<&str>, unsent: &BTreeMap<&str, BTreeSet<String>>) -> Self {
        let named = |(path, bytes): (&'a String, &'a Vec<u8>)| {
            names_of(path).map(|name| (name, (path.as_str(), bytes.as_slice())))
        };
        let of_notes = unsent.iter().filter(|(path, _)| may_be_note(path)).flat_map(|(_, lines)| lines);
        Self {
            staying: staying.iter().copied().flat_map(names_of).collect(),
            once_private: unsent.keys().copied().flat_map(names_of).collect(),
            unsent: of_notes.flat_map(|line| [line.as_str(), "\n"]).collect(),
            notes: notes.iter().flat_map(named).collect(),
        }
    }

    /// Whether a line may be from a note's private past, and has words that the note no longer has.
    fn is_outdated(&self, path: &str, line: &str, listed: &[String]) -> bool {
        let description = line.split_once("]]").or(line.split_once(')')).unwrap_or_default().1;
        let description = description.trim_matches(|c: char| !c.is_alphanumeric());
        let is_suspect = listed.iter().any(|name| self.once_private.contains(name))
            || description.len() >= SHORTEST_QUOTE && self.unsent.contains(description);
        if !is_suspect {
            return false;
        }
        let notes = listed.iter().filter_map(|name| self.notes.get(name));
        let said: String =
            notes.map(|(path, bytes)| format!("{path} {}\n", Source::new(bytes.to_vec()).text())).collect();
        said.is_empty() || path != ACCOUNTS_FILE && !words(line).is_subset(&words(&said))
    }

    /// `None` if the file may leave as it is.
    pub fn screen(&self, file: &Unpushed) -> Result<Option<Listing>> {
        let path = file.path.as_str();
        if file.now.is_none() || !may_be_note(path) && path != ACCOUNTS_FILE {
            return Ok(None);
        }
        let [pushed, now] = [&file.pushed, &file.now].map(|bytes| Source::new(bytes.clone().unwrap_or_default()));
        let [old, new] = [&pushed, &now].map(|source| Vec::from_iter(source.text().lines()));
        let [in_old, in_new] = [&old, &new].map(|lines| HashSet::<&str>::from_iter(lines.iter().copied()));
        let (mut withheld, mut outdated, mut unsaid) = (HashSet::new(), Vec::new(), HashSet::new());
        for (at, line) in new.iter().enumerate().filter(|(_, line)| !in_old.contains(**line)) {
            let listed = listed_in(path, line);
            if listed.iter().any(|name| self.staying.contains(name)) {
                withheld.insert(at);
            } else if !listed.is_empty() && self.is_outdated(path, line, &listed) {
                withheld.insert(at);
                outdated.push(at + 1);
                unsaid.extend(listed.into_iter().filter(|name| self.notes.contains_key(name)));
            }
        }
        let is_still_needed = |line: &&str| {
            !in_new.contains(*line)
                && listed_in(path, line).iter().any(|name| self.staying.contains(name) || unsaid.contains(name))
        };
        let going = |from: usize, to: usize| Vec::from_iter((from..to).filter(|at| !withheld.contains(at)));
        let (mut lines, mut copied) = (Vec::new(), 0);
        for (gone, come) in diff::changed_runs(&old, &new) {
            lines.extend(going(copied, come.start).into_iter().map(|at| new[at]));
            lines.extend(old[gone].iter().copied().filter(is_still_needed));
            copied = come.start;
        }
        lines.extend(going(copied, new.len()).into_iter().map(|at| new[at]));
        if lines == new {
            return Ok(None);
        }
        // A blank line that only led up to withheld ones stays with them.
        while lines.last() == Some(&"") && old.last() != Some(&"") {
            lines.pop();
        }
        let bytes = match &file.pushed {
            Some(bytes) if lines == old => bytes.clone(),
            _ => now.rewrite(&lines.iter().flat_map(|line| [*line, "\n"]).collect::<String>())?,
        };
        Ok(Some(Listing { bytes, outdated }))
    }
}
