//! Checks what a project's notes cite against its checkout. A citation is stale if the repository once had the thing
//! and no longer does, so plans, placeholders and other people's names are never findings.
//!
//! This file reads the notes of each checkout, and turns what is stale into findings. `paths`, `symbols`, `manifests`
//! and `rules` each judge one kind of citation, against the `code` as it is and was. `hindsight` tells which
//! were written after the thing had gone, and `doubts` which others are minor.

mod code;
mod doubts;
mod hindsight;
mod manifests;
mod paths;
mod rules;
mod symbols;

use std::{collections::BTreeMap, ops::Range, path::Path};

use foldhash::HashSet;
use rayon::prelude::*;

use self::code::Code;
pub(super) use self::doubts::is_in_borrowed_folder;
use super::{
    Progress, Topic,
    checkouts::Checkouts,
    collector::Collector,
    finding::{Cause, Evidence, Finding},
    repair::{Action, Repair},
};
use crate::{
    checks::secrets::{Masker, mask},
    store::{
        Catalog, Store,
        past::{Gap, Meter, Past, Patience, Removal, WorkingCopy},
    },
    sys::{
        display::{clip, count},
        error::Error,
    },
    text::{
        citations::{self, Citation, Cited, Stance},
        note::{Edit, LinkKind, Note, NoteId, facts::Outline, file_name, markdown::Lines},
    },
};

/// Projects that are named in the remark on what could not be checked.
const MAX_NAMED: usize = 3;

/// A note, with what it cites.
struct CitingNote<'a> {
    id: &'a NoteId,
    note: Note,
    citations: Vec<Citation>,
    /// See [`Checkouts::bases_of`].
    bases: Vec<String>,
    /// It is an instruction file or a rule, and no note of memory.
    holds_instructions: bool,
}

/// Something cited that is not so any more.
struct Stale {
    topic: Topic,
    span: Range<usize>,
    /// The thing as it is cited.
    subject: String,
    message: String,
    removal: Option<Removal>,
    /// Where in the repository the thing was.
    file: Option<String>,
    /// What to write in the place of `span`.
    replacement: Option<String>,
    /// What it shares with other things that are stale for the same reason.
    cause: Option<Cause>,
    /// It is stale even in a sentence that only supposes it.
    is_proven: bool,
    is_minor: bool,
}

impl Stale {
    fn new(topic: Topic, span: Range<usize>, subject: &str, message: String) -> Self {
        let subject = subject.to_owned();
        Self {
            topic,
            span,
            subject,
            message,
            removal: None,
            file: None,
            replacement: None,
            cause: None,
            is_proven: false,
            is_minor: false,
        }
    }

    fn proven_by(self, removal: Option<&Removal>) -> Self {
        let file = removal.and_then(|removal| removal.file.clone());
        Self { removal: removal.cloned(), file, is_proven: removal.is_some(), ..self }
    }
}

/// What came of one checkout's notes.
#[derive(Default)]
struct Checked {
    findings: Vec<Finding>,
    /// Why some citations could not be judged.
    gap: Option<Gap>,
    /// For [`Gap::Unreadable`].
    cause: Option<Error>,
    /// Something cited is not there, and the part of history that would tell whether it was cannot be read.
    is_unknown: bool,
}

pub struct CitedCheck<'a> {
    pub store: &'a Store,
    pub catalog: &'a Catalog,
    pub checkouts: &'a Checkouts<'a>,
    pub patience: Patience,
}

impl<'a> CitedCheck<'a> {
    /// Returns why, for each checkout in which git could not answer for something that is cited.
    pub fn run(
        &self,
        is_wanted: &dyn Fn(&NoteId) -> bool,
        progress: Progress,
        collector: &mut Collector,
    ) -> Vec<String> {
        let (mut by_checkout, mut unplaced) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        let superseded = self.catalog.superseded();
        for id in
            self.catalog.notes.iter().map(|entry| &entry.id).filter(|id| is_wanted(id) && !superseded.contains(id))
        {
            match self.checkouts.top_of(id) {
                Some(top) => by_checkout.entry(top).or_default().push(id),
                None if self.store.project_of(id).is_some() => unplaced.push(id),
                None => {}
            }
        }
        let meter = Meter::new(progress);
        let checked: Vec<_> = by_checkout.par_iter().map(|(top, notes)| self.in_checkout(top, notes, &meter)).collect();

        let (mut unchecked, mut unknown) = (Vec::new(), Vec::new());
        for (notes, Checked { findings, gap, cause, is_unknown }) in by_checkout.values().zip(checked) {
            for finding in findings {
                collector.add(finding);
            }
            collector.has_unread_history |= gap == Some(Gap::Unread);
            let why = gap.map(|gap| explain(gap, cause, self.store.project_of(notes[0]).unwrap_or_default()));
            unknown.extend(why.clone().filter(|_| is_unknown));
            unchecked.extend(why);
        }
        let cites_a_path = |id: &&&NoteId| self.read(id).is_some_and(|note| note.citations.iter().any(is_path));
        if let Some(project) = unplaced.par_iter().find_first(cites_a_path).and_then(|id| self.store.project_of(id)) {
            unchecked.push(format!("the checkout of {project} is not known; run `brain doctor` in it"));
        }
        if !unchecked.is_empty() {
            let (named, others) = unchecked.split_at(unchecked.len().min(MAX_NAMED));
            let others = (!others.is_empty()).then(|| format!("So too for {}", count(others.len(), "other project")));
            let why = named.iter().cloned().chain(others).collect::<Vec<_>>().join(". ");
            collector.skip(Topic::CitedPaths, why);
            collector.skip(Topic::CitedSymbols, "as for cited paths");
        }
        unknown
    }

    fn read(&self, id: &'a NoteId) -> Option<CitingNote<'a>> {
        // A note that cannot be read is another check's finding.
        let note = self.store.open_note(id).ok()?;
        let mut citations = self.store.isolate(id, || citations::find(&note))?;
        citations.retain(|citation| !self.names_a_note(id, citation, note.text()));
        let holds_instructions = self.store.root(&id.root).is_ok_and(|root| root.kind.holds_instructions());
        Some(CitingNote { id, note, citations, bases: self.checkouts.bases_of(id), holds_instructions })
    }

    fn names_a_note(&self, from: &NoteId, citation: &Citation, text: &str) -> bool {
        let written = &text[citation.span.clone()];
        let resolves = |kind, target| self.catalog.resolver.resolve(from, kind, target);
        match &citation.cited {
            Cited::Link(target) => resolves(LinkKind::Path, target).is_some(),
            Cited::Path if written.ends_with(".md") => resolves(LinkKind::Path, written).is_some(),
            _ => false,
        }
    }

    fn in_checkout(&self, top: &Path, notes: &[&'a NoteId], meter: &Meter) -> Checked {
        let mut notes: Vec<_> = notes.par_iter().filter_map(|id| self.read(id)).collect();
        notes.retain(|note| !note.citations.is_empty() || rules::patterns(note).is_some());
        if notes.is_empty() {
            return Checked::default();
        }
        let mut copy = WorkingCopy::open(top);
        let mut past = Past::of(&self.store.paths, &copy, self.patience, meter);
        // Comparing a checkout with its last commit looks at every file, which is worth it only where the work is.
        if top == self.store.projects.checkout.top {
            copy.add_uncommitted(&self.store.paths, &mut past, &notes.iter().flat_map(symbols::cited_in).collect());
        }
        let code = Code::new(&self.store.paths, &copy, &past);
        let mut findings = Vec::new();
        for note in &notes {
            findings.extend(self.store.isolate(note.id, || self.findings(&code, note)).unwrap_or_default());
        }
        let needs_history = notes.iter().flat_map(|note| &note.citations).any(is_path);
        let is_unknown = match past.gap {
            Some(Gap::Unreadable) => true,
            Some(Gap::MissingObjects) => cites_what_is_absent(&code, &notes),
            _ => false,
        };
        let gap = past.gap.filter(|gap| needs_history || is_unknown || *gap == Gap::Unread);
        Checked { findings, gap, cause: copy.unreadable.clone(), is_unknown }
    }

    fn findings(&self, code: &Code, citing: &CitingNote) -> Vec<Finding> {
        let text = citing.note.text();
        let outline = std::cell::LazyCell::new(|| Outline::of(text));
        let speaks_of_another_project = std::cell::LazyCell::new(|| self.speaks_of_another_project(citing));
        let tells_of_other_code = std::cell::LazyCell::new(|| doubts::tells_of_other_code(code, citing));
        let mut found = rules::judge(code, citing);
        for citation in &citing.citations {
            let stale = match &citation.cited {
                Cited::Path | Cited::Link(_) => paths::judge(code, citing, citation),
                Cited::Symbol => symbols::judge(code, text, citation),
                Cited::Command(command) => manifests::judge_command(code, citing, citation, command),
                Cited::Version(version) => manifests::judge_version(code, citing, citation, version),
            };
            let Some(stale) = stale else { continue };
            let tells_of_the_rename = names_the_successor(text, citation, &stale);
            let stance = citation.stance(text, &outline);
            let is_believed = match stance {
                Stance::Present => true,
                Stance::Supposed | Stance::Recounted => stale.is_proven,
                Stance::Absent => false,
            };
            // `old-script` in `npm run old-script` is a command, and not a name as well.
            let is_told = found.last().is_some_and(|last| last.span.contains(&stale.span.start));
            if is_believed && !tells_of_the_rename && !is_told {
                let is_minor = stale.is_minor
                    || stance == Stance::Recounted
                    || doubts::is_record(citing.id)
                    || doubts::is_borrowed(citing, &stale)
                    || doubts::may_be_namesake(citing, citation, &stale, &outline)
                    || doubts::is_commonplace(citation, &stale) && *tells_of_other_code
                    || hindsight::knew(code, citing, citation, &stale)
                    || stale.removal.is_none() && *speaks_of_another_project;
                found.push(Stale { is_minor, ..stale });
            }
        }
        if found.is_empty() {
            return Vec::new();
        }
        let (lines, secrets) = (Lines::new(text), Masker::default().learn(text));
        found.retain(|stale| secrets.iter().all(|secret| !overlap(&secret.span, &stale.span)));
        found.into_iter().map(|stale| self.finding(code, citing.id, lines.number(stale.span.start), stale)).collect()
    }

    /// An agent's notes range over a person's projects, so what this one never had may be another's.
    fn speaks_of_another_project(&self, citing: &CitingNote) -> bool {
        if citing.holds_instructions {
            return false;
        }
        let own = self.store.project_of(citing.id);
        let words: HashSet<_> = citing.note.text().split(|c: char| !c.is_alphanumeric() && !"-_".contains(c)).collect();
        self.store
            .projects
            .open
            .iter()
            .any(|other| own != Some(other.id.as_str()) && words.contains(other.name.as_str()))
    }

    fn finding(&self, code: &Code, id: &NoteId, line: usize, stale: Stale) -> Finding {
        let commit = stale.removal.as_ref().and_then(|removal| removal.commit.as_deref());
        let evidence = commit.and_then(|id| {
            let commit = code.copy.commit(id)?;
            Some(Evidence { commit: id.into(), at: commit.at, subject: clip(&mask(&commit.subject), 100).into() })
        });
        let when = match (&evidence, &stale.removal) {
            (Some(evidence), _) => format!(" ({}, {})", evidence.short_commit(), self.store.clock.date(evidence.at)),
            (None, Some(_)) => " (not committed yet)".into(),
            (None, None) => String::new(),
        };
        let repair = stale.replacement.map(|new| {
            Repair::new(id, format!("write `{new}`"), Action::Edit(vec![Edit::new(stale.span, new.as_str())]))
        });
        let own = Cause { key: stale.subject.clone(), summary: String::new() };
        let Cause { key, summary } = stale.cause.unwrap_or(own);
        let cause = Cause { key: format!("{} {key}", code.copy.top.display()), summary: summary + &when };
        let finding = Finding::warn(stale.topic, id, line, stale.message + &when).with_repair(repair);
        let summary = "commands in it are in no manifest".to_owned();
        let is_unknown_command = stale.topic == Topic::CitedCommands && stale.removal.is_none();
        let finding = if is_unknown_command { finding.with_crowd(id.to_string(), summary) } else { finding };
        Finding { evidence, is_minor: stale.is_minor, cause: Some(cause), subject: Some(stale.subject), ..finding }
    }
}

/// Whether some cited path or name is neither in the checkout nor known to have left it.
fn cites_what_is_absent(code: &Code, notes: &[CitingNote]) -> bool {
    let is_absent_path = |citing: &CitingNote, citation: &Citation| {
        let path = citing.note.text()[citation.span.clone()].trim_start_matches("./").trim_matches('/');
        let mut known = code.present.ending_in(path).chain(code.gone.ending_in(path));
        is_path(citation) && code.past.lacks_trees && known.next().is_none()
    };
    let mut names = notes.iter().flat_map(symbols::cited_in).filter(|name| code.past.symbol(name).is_none()).peekable();
    notes.iter().any(|citing| citing.citations.iter().any(|citation| is_absent_path(citing, citation)))
        || names.peek().is_some() && !code.copy.mentions_all(names)
}

fn is_path(citation: &Citation) -> bool {
    citation.cited == Cited::Path
}

fn overlap(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.start < other.end && other.start < one.end
}

/// Whether the citation's sentence has the new name too, as "`old` is now `new`" does.
fn names_the_successor(text: &str, citation: &Citation, stale: &Stale) -> bool {
    let Some(new) = stale.replacement.as_deref() else { return false };
    let new_name = file_name(new.trim_end_matches('/'));
    let wanted = if stale.subject.contains(new_name) { new } else { new_name };
    let sentence = citation.sentence(text);
    wanted.contains(char::is_alphabetic)
        && [sentence.start..citation.span.start, citation.span.end..sentence.end]
            .into_iter()
            .any(|part| text.get(part).is_some_and(|part| part.contains(wanted)))
}

fn explain(gap: Gap, cause: Option<Error>, project: &str) -> String {
    match gap {
        Gap::NoHistory => format!("{project} has no git history to tell which paths and names are gone"),
        Gap::Shallow => {
            format!("{project} is a shallow clone, so what left it earlier is not known; run `git fetch --unshallow`")
        }
        Gap::MissingObjects => format!(
            "{project} is a partial clone, so part of its history could not be read; clone it without `--filter`"
        ),
        Gap::Unreadable => cause.map(|cause| cause.to_string().trim_end_matches('.').to_owned()).unwrap_or_default(),
        Gap::TooLong => format!("only the newest part of {project}'s long history was read"),
        Gap::TooManyFiles => format!("{project} has too many files for names to be followed"),
        Gap::Unread => format!("the history of {project} has not been read yet"),
    }
}
