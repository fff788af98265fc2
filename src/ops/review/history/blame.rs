//! `blame`: who wrote each line of a note.

use jiff::Timestamp;
use serde::Serialize;

use super::versions::{Maker, NoteHistory, NoteVersion, history_within};
use crate::{
    store::{Store, git::Repository},
    sys::{
        error::{Code, Error, Result},
        paths::real,
    },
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
    let merged: Vec<_> = (0..origins.len()).filter(|at| origins[*at].is_merge).collect();
    let blamed =
        lines.iter().zip(origins).zip(1..).map(|((text, version), line)| blame_line(store, line, text, version));
    let mut blame = Blame { note, lines: blamed.collect() };
    if !merged.is_empty()
        && let Err(cause) = look_behind_merges(store, versions[0].text(), &merged, &mut blame)
    {
        store.notify(format!("Some lines of {} were not traced past a merge: {cause}", store.label(&blame.note)));
    }
    Ok(blame)
}

/// A note's versions follow one side of each merge. This credits the lines from the other side to their own commits.
fn look_behind_merges(store: &Store, text: &str, merged: &[usize], blame: &mut Blame) -> Result<()> {
    let file = real(&store.file(&blame.note)?);
    let Some(git) = Repository::around(&file)? else { return Ok(()) };
    for (at, commit) in git.origins(&file, text, merged)? {
        let (line, is_older, ago) = (&mut blame.lines[at], git.ends_at(commit.id), store.clock.ago(commit.at));
        line.commit = (!is_older).then(|| commit.id.to_string());
        if line.actor == Maker::Git {
            (line.time, line.older) = (commit.at, is_older);
            line.description = if is_older {
                format!("older: there {ago}")
            } else {
                format!("git commit, {ago}, {}: {}", commit.author, commit.subject)
            };
        }
    }
    Ok(())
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
