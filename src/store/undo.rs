//! Undo: appends the inverse of an operation.

use std::path::Path;

use serde::Serialize;

use super::{
    Store,
    history::{Operation, OperationId, OperationKind, RecordStep, Step, Version, same_content},
    journal::remove_empty,
};
use crate::{
    sys::{
        error::{Code, Error, Result},
        state::Kind,
    },
    text::{
        diff,
        note::{Source, is_index},
    },
};

#[derive(Debug, Serialize)]
pub struct Undone {
    /// The new operation. Undoing it is a redo.
    pub operation: OperationId,
    pub undid: OperationId,
    pub title: String,
}

impl Store {
    /// Undoes the named operation or, without one, the caller's latest that still stands in the open roots.
    pub fn undo(&self, named: Option<&str>) -> Result<Undone> {
        let lock = self.lock()?;
        let target = match named {
            Some(typed) => self.history.find(typed)?,
            None => self.latest_own()?,
        };
        let refuse = |code, why: &str, hint: &str| {
            Error::new(code, format!("operation {} ({}) cannot be undone: {why}", target.id, target.title), hint)
        };
        if target.actor != self.actor {
            self.require_person("undo what others did")?;
        }
        if target.forgotten {
            return Err(refuse(Code::Declined, "its old versions were forgotten", "Look in the trunk's git history."));
        }
        if let Some(note) = target.notes().find(|note| !self.is_open(note)) {
            let why = format!("the root {} is not open", note.root);
            return Err(refuse(Code::Offline, &why, "Open it with `brain projects add DIR`, or with --trunk DIR."));
        }
        let later = self.history.newest_first().flatten().take_while(|(operation, _)| operation.id >= target.id);
        if later.last().is_some_and(|(_, is_undone)| is_undone) {
            return Err(refuse(Code::Declined, "it is undone already", "See `brain log`."));
        }

        let title = format!("Undo: {}", target.title);
        let mut inverse =
            Operation::new(self.history.next_id(), self.clock.now(), self.actor, OperationKind::Undo, title);
        (inverse.undoes, inverse.about) = (Some(target.id), target.about.clone());
        for step in &target.files {
            let now = self.preserve(&step.link_target.clone().map_or_else(|| self.file(&step.note), Ok)?)?;
            if !same_content(now, step.after) {
                if target.kind == OperationKind::Remember && is_index(&step.note.path) {
                    inverse.files.extend(self.retract_pointer(step, now)?);
                    continue;
                }
                let why = format!("{} changed afterwards, and that edit would be lost", self.label(&step.note));
                return Err(refuse(Code::Stale, &why, "Undo or revert the later change first: see `brain changes`."));
            }
            let moved_to = target.files.iter().find(|other| other.moved_from.as_ref() == Some(&step.note));
            let moved_from = moved_to.map(|other| other.note.clone());
            // A mode that was set afterwards is a later edit too, and stays.
            let later_mode = if now == step.after { None } else { now.map(|now| now.mode) };
            let restored = step.before.map(|version| Version { mode: later_mode.unwrap_or(version.mode), ..version });
            let (note, link_target) = (step.note.clone(), step.link_target.clone());
            inverse.files.push(Step { note, before: now, after: restored, moved_from, link_target });
        }
        for record in &target.records {
            let now = self.preserve(&self.paths.state.join(&record.path))?;
            // A later share has its own choices, which leave out a note under its old name too.
            if !same_content(now, record.after) && matches!(Kind::of(&record.path), Some((Kind::KnitChoices, _))) {
                continue;
            }
            // An answer given in the inbox since may be overwritten without harm; a ledger entry may not.
            if !same_content(now, record.after) && !matches!(Kind::of(&record.path), Some((Kind::Proposal, _))) {
                if Path::new(&record.path).is_absolute() {
                    let file = self.paths.tilde(record.path.as_ref());
                    let why = format!("{file} changed afterwards, and that edit would be lost");
                    let hint = "Use `brain hooks install` or `uninstall`, which keep other edits.";
                    return Err(refuse(Code::Stale, &why, hint));
                }
                let hint = match self.last_to_write(&record.path, target.id) {
                    Some(later) => format!("First run `brain undo {}` ({}).", later.id, later.title),
                    None => "`brain log --all` lists them. An earlier one can still be undone by its number.".into(),
                };
                return Err(refuse(Code::Stale, "a later operation builds on it", &hint));
            }
            let step = RecordStep { path: record.path.clone(), before: now, after: record.before };
            inverse.records.extend((step.before != step.after).then_some(step));
        }
        self.record_undone_sync(&target, &mut inverse)?;
        inverse.marks = self.marks(&inverse, &[], &target.marks)?;
        let operation = self.finish(&lock, inverse)?;
        remove_empty(&target.created_dirs);
        Ok(Undone { operation, undid: target.id, title: target.title })
    }

    /// The newest operation after this one that wrote a record, and still stands.
    fn last_to_write(&self, record: &str, after: OperationId) -> Option<Operation> {
        let later = self.history.newest_first().flatten().take_while(|(operation, _)| operation.id > after);
        let mut standing = later.filter(|(operation, is_undone)| !is_undone && operation.kind != OperationKind::Undo);
        standing.find(|(operation, _)| operation.records.iter().any(|step| step.path == record)).map(|found| found.0)
    }

    /// Every `remember` adds a line to the same index, so undoing an earlier one takes out just its own line.
    fn retract_pointer(&self, step: &Step, now: Option<Version>) -> Result<Option<Step>> {
        let (Some(before), Some(after), Some(now)) = (step.before, step.after, now.filter(|now| !now.link)) else {
            return Ok(None);
        };
        let source = |version: Version| self.objects.get(version.sha256).map(Source::new);
        let (before, after, current) = (source(before)?, source(after)?, source(now)?);
        let pointer = after.text().lines().last().filter(|last| before.text().lines().all(|line| line != *last));
        let kept = diff::lines(current.text()).into_iter().filter(|line| Some(line.trim_end()) != pointer);
        let retracted = self.version_of(&current.rewrite(&kept.collect::<String>())?, now.mode)?;
        Ok((retracted != now).then(|| Step::new(step.note.clone(), Some(now), Some(retracted))))
    }

    fn latest_own(&self) -> Result<Operation> {
        for entry in self.history.newest_first() {
            // Passing over it would undo something older than the person means.
            let (operation, is_undone) = entry.map_err(|error| Error {
                hint: format!("Name the operation, as `brain log` lists it. {}", error.hint),
                ..error
            })?;
            let is_step = !matches!(operation.kind, OperationKind::Undo | OperationKind::Init | OperationKind::Upkeep);
            let is_here = operation.notes().all(|note| self.is_open(note));
            if operation.actor == self.actor && is_step && is_here && !is_undone && !operation.forgotten {
                return Ok(operation);
            }
        }
        let hint = "To take back an agent's or another program's edit, use `brain changes revert PATH`.";
        Err(Error::new(Code::Declined, "there is nothing of yours left to undo", hint))
    }
}
