//! The checks, and what they report.

use std::collections::BTreeMap;

use serde::Serialize;

use super::repair::{NoteRepair, Repair};
use crate::{
    store::Store,
    sys::{display::count, hash::Hash, ids::DoctorFindingId},
    text::note::{NoteId, RootId},
};

macro_rules! topics {
    ($($topic:ident $name:literal $title:literal $why:literal)*) => {
        /// What a check is about, the gravest first.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Topic { $($topic,)* }

        /// Each topic with its name in JSON, its title, and why it matters.
        const TOPICS: &[(Topic, &str, &str, &str)] = &[$((Topic::$topic, $name, $title, $why),)*];
    };
}

topics! {
    Secrets "secrets" "Secrets"
        "A secret in a note reaches every model that recalls it. Revoke it, take it out, and run `brain forget NOTE`."
    Conflicts "conflict-markers" "Conflict markers"
        "A merge was left unfinished, so an agent reads both sides as true. Edit the note, and keep one."
    Links "links" "Dead links"
        "An agent that follows a dead link finds nothing."
    Imports "imports" "Broken imports"
        "What a broken @import names is never loaded, and nothing says so."
    LoadLimit "load-limit" "Past the load limit"
        "An agent never sees what is past its limit, and says little or nothing of it. `brain context` shows the cut."
    Index "index" "Not in an index"
        "An agent learns of a note from its line in the index."
    Frontmatter "frontmatter" "Frontmatter"
        "Recall weighs a note's name and description most, and other tools drop frontmatter that they cannot parse."
    Types "vocabulary" "Types and relations"
        "A type or relation that no tool knows is ignored by filters and by recall."
    Encodings "encodings" "Encodings"
        "Agents read UTF-8. Anything else reaches them garbled, and no proposal may rewrite it."
    Names "names" "Duplicate names"
        "A link to a name that two notes share may reach the wrong one. Rename one with `brain mv`."
    Orphans "orphans" "Orphans"
        "Nothing links to these notes, so only a search can find them."
    Citations "cited-paths" "Cited paths"
        "A note that names a file which is gone sends an agent looking for it."
    Corpus "corpus" "Left out"
        "These files are not notes, so they are never recalled, checked or reviewed."
    Roots "roots" "Roots"
        "Nothing in a root that cannot be reached is recalled or checked."
    Projects "projects" "Projects"
        "Memory that two projects share by accident gives one's notes to the other's agent."
    Config "config" "Config"
        "A setting that cannot be read does nothing."
    Ranking "ranking" "Ranking file"
        "A weight that cannot be read leaves the default in force."
    Git "git" "Git history"
        "Git keeps the trunk's versions for good, and is how they reach your other machines."
    Unsaved "unsaved" "Unsaved work"
        "Work that is in no commit or note is in one place only."
    Transaction "transaction" "Interrupted writes"
        "A write that was cut short is rolled back, so that no change stands half made."
    State "state" "Private state"
        "The state holds your history and copies of your notes. It should be whole, and readable by you alone."
    Hooks "hooks" "Hooks"
        "Hooks fail in silence, and then a conversation starts from nothing or is never archived."
    Engine "engine" "Installation"
        "Hooks, the timer and your shell all start brain through the engine link."
    Shares "shares" "Shares"
        "An expired share still sits in its gist until it is revoked."
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Fail,
    Warn,
    Skipped,
    Ok,
}

impl Status {
    pub fn label(self) -> &'static str {
        match self {
            Self::Fail => "fail",
            Self::Warn => "warn",
            Self::Skipped => "skipped",
            Self::Ok => "ok",
        }
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct Finding {
    pub id: DoctorFindingId,
    #[serde(skip)]
    pub topic: Topic,
    pub status: Status,
    /// `None` for a file that is in no root.
    pub root: Option<RootId>,
    pub path: String,
    pub line: usize,
    pub message: String,
    pub repair: Option<Repair>,
    /// Why the repair that there would be is not offered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub withheld: Option<String>,
}

impl Finding {
    pub fn warn(topic: Topic, note: &NoteId, line: usize, message: impl Into<String>) -> Self {
        Self { root: Some(note.root.clone()), line, ..Self::of_file(topic, note.path.clone(), message) }
    }

    pub fn fail(topic: Topic, note: &NoteId, line: usize, message: impl Into<String>) -> Self {
        Self::warn(topic, note, line, message).failing()
    }

    /// A warning about a file that is no note.
    pub fn of_file(topic: Topic, path: String, message: impl Into<String>) -> Self {
        Self {
            id: Default::default(),
            topic,
            status: Status::Warn,
            root: None,
            path,
            line: 1,
            message: message.into(),
            repair: None,
            withheld: None,
        }
    }

    pub fn failing(self) -> Self {
        Self { status: Status::Fail, ..self }
    }

    pub fn failing_if(self, is_failure: bool) -> Self {
        if is_failure { self.failing() } else { self }
    }

    pub fn with_repair(self, repair: impl Into<Option<Repair>>) -> Self {
        Self { repair: repair.into(), ..self }
    }

    pub(super) fn note_repair(&self) -> Option<&NoteRepair> {
        self.repair.as_ref()?.as_note_repair()
    }

    pub fn note(&self) -> Option<NoteId> {
        Some(NoteId::new(self.root.as_ref()?, &self.path))
    }

    pub fn place(&self, store: &Store) -> String {
        let file = self.note().map_or_else(|| self.path.clone(), |note| store.label(&note));
        if self.line > 1 { format!("{file}:{}", self.line) } else { file }
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct Check {
    #[serde(skip)]
    pub topic: Topic,
    pub name: &'static str,
    pub title: &'static str,
    pub status: Status,
    pub why: &'static str,
    /// Why it was skipped, or what it saw that is no fault.
    pub detail: Option<String>,
    pub findings: Vec<Finding>,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Report {
    pub notes: usize,
    pub checks: Vec<Check>,
}

impl Report {
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.checks.iter().flat_map(|check| &check.findings)
    }

    /// Keeps only the findings about the notes that pass a test, or about no note.
    pub fn retain(&mut self, is_wanted: impl Fn(&NoteId) -> bool) {
        for check in self.checks.iter_mut().filter(|check| !check.findings.is_empty()) {
            check.findings.retain(|finding| finding.note().is_none_or(|note| is_wanted(&note)));
            check.status = check.findings.iter().map(|finding| finding.status).min().unwrap_or(Status::Ok);
        }
    }

    pub fn count(&self, status: Status) -> usize {
        self.findings().filter(|finding| finding.status == status).count()
    }

    pub fn repairable(&self) -> usize {
        self.findings().filter(|finding| finding.repair.is_some()).count()
    }

    /// `2 faults, 1 warning`
    pub fn summary(&self) -> String {
        let parts = [(self.count(Status::Fail), "fault"), (self.count(Status::Warn), "warning")];
        let parts: Vec<_> =
            parts.into_iter().filter(|(number, _)| *number > 0).map(|(number, noun)| count(number, noun)).collect();
        if parts.is_empty() { "no findings".into() } else { parts.join(", ") }
    }
}

/// Gathers findings and remarks while the checks run.
#[derive(Default)]
pub struct Collector {
    findings: Vec<Finding>,
    remarks: BTreeMap<Topic, (Status, String)>,
}

impl Collector {
    pub fn add(&mut self, finding: Finding) {
        self.findings.push(finding);
    }

    pub fn skip(&mut self, topic: Topic, why: impl Into<String>) {
        self.remarks.insert(topic, (Status::Skipped, why.into()));
    }

    pub fn remark(&mut self, topic: Topic, detail: impl Into<String>) {
        self.remarks.insert(topic, (Status::Ok, detail.into()));
    }

    /// Of two remarks on a topic, the one that stays does not depend on which came first.
    pub fn merge(&mut self, mut other: Self) {
        self.findings.append(&mut other.findings);
        for (topic, remark) in other.remarks {
            if self.remarks.get(&topic).is_none_or(|own| remark < *own) {
                self.remarks.insert(topic, remark);
            }
        }
    }

    pub fn into_report(mut self, notes: usize) -> Report {
        let empty = |&(topic, name, title, why): &(Topic, _, _, _)| {
            let (status, detail) = self.remarks.remove(&topic).unzip();
            Check { topic, name, title, why, status: status.unwrap_or(Status::Ok), detail, findings: Vec::new() }
        };
        let mut checks: Vec<_> = TOPICS.iter().map(empty).collect();
        self.findings.sort_by(|a, b| {
            (a.status, &a.root, &a.path, a.line, a.topic).cmp(&(b.status, &b.root, &b.path, b.line, b.topic))
        });
        for mut finding in self.findings {
            let check = &mut checks[finding.topic as usize];
            let root = finding.root.as_deref().unwrap_or_default();
            finding.id =
                Hash::of_parts(&[root, &finding.path, &finding.line.to_string(), &finding.message]).short(8).into();
            check.status = check.status.min(finding.status);
            check.findings.push(finding);
        }
        Report { notes, checks }
    }
}
