//! `blame`: who wrote each line of a note.

use jiff::Timestamp;
use serde::Serialize;

use super::versions::{Maker, NoteHistory, NoteVersion, history_within};
use crate::{
    store::Store,
    sys::error::{Code, Error, Result},
    text::{diff, note::NoteId},
};

#[derive(Debug, Serialize)]
pub struct BlamedLine {
    pub line: usize,
    pub text: String,
    pub time: Timestamp,
    pub actor: Maker,
    pub agent: Option<&'static str>,
    pub conversation: Option<String>,
    pub commit: Option<String>,
    /// The id of the version that first had it.
    pub version: String,
    /// It is older than the history that could be read, and was there by `time`.
    pub older: bool,
    /// Its author in a few words.
    #[serde(skip)]
    pub description: String,
}

#[derive(Debug, Serialize)]
pub struct Blame {
    #[serde(flatten)]
    pub note: NoteId,
    pub lines: Vec<BlamedLine>,
}

pub fn blame(store: &Store, note: &NoteId) -> Result<Blame> {
    let NoteHistory { note, versions } = history_within(store, note, usize::MAX)?;
    if versions.first().is_none_or(|present| present.deleted) {
        let message = format!("{} was deleted", store.label(&note));
        return Err(Error::new(Code::NotFound, message, "See its versions with `brain history`."));
    }
    let (mut lines, mut origins): (Vec<&str>, Vec<&NoteVersion>) = Default::default();
    for version in versions.iter().rev().filter(|version| !version.deleted) {
        let next: Vec<_> = version.text().lines().collect();
        for (from, to) in diff::changed_runs(&lines, &next).into_iter().rev() {
            origins.splice(from, to.map(|_| version));
        }
        lines = next;
    }
    let blamed =
        lines.iter().zip(origins).zip(1..).map(|((text, version), line)| blame_line(store, line, text, version));
    Ok(Blame { lines: blamed.collect(), note })
}

/// Several conversations may have had a hand in one version, and others beside them.
fn blame_line(store: &Store, line: usize, text: &str, version: &NoteVersion) -> BlamedLine {
    let only = version.by.first().filter(|first| version.authorship.is_all_by(&first.group));
    let of_blank = version.by.last().filter(|_| text.trim().is_empty());
    let author = version.authorship.author_of_line(text).or(only).or(of_blank);
    let (actor, description) = match author {
        Some(author) => (Maker::Agent, author.describe(store.clock)),
        None if version.is_older => (Maker::Git, format!("older: there {}", store.clock.ago(version.time))),
        None if version.by.is_empty() => (version.actor, version.describe(store.clock)),
        None => {
            let (actor, who) =
                if version.commit.is_some() { (Maker::Git, "git commit") } else { (Maker::Outside, "nobody known") };
            (actor, format!("{who}, {}", store.clock.ago(version.time)))
        }
    };
    BlamedLine {
        line,
        text: text.to_owned(),
        time: author.map_or(version.time, |author| author.time),
        actor,
        agent: author.and_then(|author| author.agent),
        conversation: author.and_then(|author| author.conversation.clone()),
        commit: version.commit.clone().filter(|_| !version.is_older),
        older: version.is_older && author.is_none(),
        version: version.id.clone(),
        description,
    }
}
