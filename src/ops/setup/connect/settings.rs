//! Plans and makes a change to an agent's settings, as one transaction, with a backup and a way back to their very bytes.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::program;
use crate::{
    agents::{
        Agent,
        claude::folders,
        settings::{self, Wiring},
        setup::Program,
    },
    store::{Store, Transaction, history::OperationKind},
    sys::{
        error::{Code, Error, IoContext, Result},
        files::{self, Durability},
        hash::Hash,
        log::OrLog,
        paths::{Paths, real},
        state::{Kind, StateFile, Stored},
    },
    text::{diff, note::Source},
};

/// What an install found and left, so that an uninstall can restore the very bytes.
#[derive(Debug, Serialize, Deserialize)]
pub struct SettingsReceipt {
    before: Option<Source>,
    after: Hash,
}

pub const RECEIPT: Stored<SettingsReceipt> = Stored::new(Kind::SettingsReceipt);

/// A file that is no note, and its new content, as a [`Transaction`] takes it.
pub type Record = (String, Option<Vec<u8>>);

/// A receipt is named by the hash of its file's path or, for Claude Code, of its folder's.
fn receipt_file<'a>(paths: &'a Paths, file: &Path) -> StateFile<'a, SettingsReceipt> {
    let place = if file == real(&folders::settings_file(paths)) { folders::config(paths) } else { file.to_owned() };
    RECEIPT.named(paths, &Hash::of(place.as_os_str().as_encoded_bytes()).short(12))
}

/// `None` if it does not exist.
fn read(file: &Path) -> Result<Option<Source>> {
    Ok(files::optional(files::read(file, files::MAX_NOTE)).during("read", file)?.map(Source::new))
}

fn invalid(paths: &Paths, file: &Path, fault: &str) -> Error {
    let hint = "Correct it, then try again. It was not touched.";
    Error::new(Code::Invalid, format!("{} {fault}", paths.tilde(file)), hint)
}

/// The settings that hold an agent's hooks.
pub fn hook_settings(paths: &Paths, wiring: &Wiring) -> Result<Value> {
    let file = real(&(wiring.file)(paths));
    wiring.parse(read(&file)?.as_ref().map_or("", Source::text)).map_err(|fault| invalid(paths, &file, &fault))
}

pub fn wiring_of(agent: &'static Agent) -> Result<&'static Wiring> {
    agent.wiring.as_ref().ok_or_else(|| {
        let hint = format!("Print what to put in them with `brain hooks --tool {}`.", agent.id);
        Error::new(Code::Usage, format!("{}'s settings are not edited for you", agent.name), hint)
    })
}

/// One of the things that we put in the settings, for an agent that has a place for it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SettingsPart {
    Hooks,
    /// It is set only where there is none, or ours.
    StatusLine,
    Server,
}

impl SettingsPart {
    pub const ALL: &[Self] = &[Self::Hooks, Self::StatusLine, Self::Server];

    fn file(self, paths: &Paths, wiring: &Wiring) -> Option<PathBuf> {
        let file = match self {
            Self::Hooks => wiring.file,
            Self::StatusLine => Some(wiring.file).filter(|_| wiring.has_status_line)?,
            Self::Server => wiring.server.as_ref()?.file,
        };
        Some(real(&file(paths)))
    }

    /// The text with this part or, given no program, without.
    fn edit(self, wiring: &Wiring, text: &str, program: Option<&Program>) -> Result<String, String> {
        if let Some(server) = wiring.server.as_ref().filter(|_| self == Self::Server) {
            return (server.edit)(text, program);
        }
        wiring.parse(text)?;
        settings::edited(text, |root| {
            match self {
                Self::Hooks => settings::set_hooks(root, wiring, program),
                _ => settings::set_status_line(root, program),
            }
            Ok(())
        })
    }
}

/// A change to one file.
#[derive(Debug, Clone, Default, Serialize)]
pub struct FileChange {
    pub file: PathBuf,
    pub changed: bool,
    pub diff: String,
    /// Set once the change is made.
    pub backup: Option<PathBuf>,
    #[serde(skip)]
    before: Option<Source>,
    #[serde(skip)]
    after: Option<Source>,
    #[serde(skip)]
    had_our_entries: bool,
}

/// A change to an agent's settings, to be shown and then made.
#[derive(Debug, Clone, Serialize)]
pub struct SettingsPlan {
    /// The file with the hooks.
    #[serde(flatten)]
    main: FileChange,
    others: Vec<FileChange>,
    /// What the person still has to do.
    pub next_step: Option<&'static str>,
    #[serde(skip)]
    pub agent: &'static Agent,
    /// The parts that it puts in place.
    #[serde(skip)]
    pub added: Vec<SettingsPart>,
}

impl SettingsPlan {
    /// Adds one part, or takes it out, and leaves the others as they are.
    pub fn set(store: &Store, agent: &'static Agent, part: SettingsPart, is_wanted: bool) -> Result<Self> {
        Self::edit(&store.paths, agent, Some(&program(store)), &Vec::from_iter(is_wanted.then_some(part)), &[part])
    }

    /// Adds every part but those that are declined, and takes those out.
    pub fn install(store: &Store, agent: &'static Agent, declined: &[SettingsPart]) -> Result<Self> {
        let wanted: Vec<_> = SettingsPart::ALL.iter().copied().filter(|part| !declined.contains(part)).collect();
        Self::edit(&store.paths, agent, Some(&program(store)), &wanted, SettingsPart::ALL)
    }

    /// Removes every part. A file that nobody has changed since the install gets its very bytes back.
    pub fn uninstall(paths: &Paths, agent: &'static Agent) -> Result<Self> {
        let mut plan = Self::edit(paths, agent, None, &[], SettingsPart::ALL)?;
        for change in [&mut plan.main].into_iter().chain(&mut plan.others) {
            if let Some(receipt) = change.receipt(paths) {
                change.set_after(receipt.before);
            }
        }
        Ok(plan)
    }

    /// Puts in the `touched` parts that are `added`, and takes out the other touched ones.
    fn edit(
        paths: &Paths,
        agent: &'static Agent,
        program: Option<&Program>,
        added: &[SettingsPart],
        touched: &[SettingsPart],
    ) -> Result<Self> {
        let wiring = wiring_of(agent)?;
        let plan_file = |file: PathBuf| -> Result<FileChange> {
            if file.is_symlink() {
                return Err(invalid(paths, &file, "is a link that leads nowhere"));
            }
            let before = read(&file)?;
            let base = before.clone().unwrap_or_else(|| Source::new(Vec::new()));
            let (mut text, mut had_our_entries) = (base.text().to_owned(), false);
            for part in SettingsPart::ALL.iter().filter(|part| part.file(paths, wiring).as_ref() == Some(&file)) {
                let edit = |text: &str, program| {
                    part.edit(wiring, text, program).map_err(|fault| invalid(paths, &file, &fault))
                };
                had_our_entries |= edit(base.text(), None)? != base.text();
                if touched.contains(part) {
                    text = edit(&text, program.filter(|_| added.contains(part)))?;
                }
            }
            let after = if text == base.text() { before.clone() } else { Some(Source::new(base.rewrite(&text)?)) };
            let mut change = FileChange { file, before, had_our_entries, ..FileChange::default() };
            change.set_after(after);
            Ok(change)
        };
        let main = plan_file(real(&(wiring.file)(paths)))?;
        let other = SettingsPart::Server.file(paths, wiring).filter(|file| *file != main.file);
        // A file that cannot hold our server is no reason to stop, unless one is to be added.
        let may_hold_ours =
            |file: &PathBuf| read(file).ok().flatten().is_some_and(|source| source.text().contains("brain"));
        let other = other.filter(|file| added.contains(&SettingsPart::Server) || may_hold_ours(file));
        let others = Vec::from_iter(other.map(plan_file).transpose()?);
        let next_step = wiring.next_step.filter(|_| added.contains(&SettingsPart::Hooks));
        Ok(Self { main, others, next_step, agent, added: added.to_vec() })
    }

    /// The files that change.
    pub fn changes(&self) -> impl Iterator<Item = &FileChange> {
        [&self.main].into_iter().chain(&self.others).filter(|change| change.changed)
    }

    pub fn changes_anything(&self) -> bool {
        self.changes().next().is_some()
    }

    /// The files that change or, if none does, the one with the hooks.
    pub fn files(&self, paths: &Paths) -> String {
        let changing: Vec<_> = self.changes().map(|change| paths.tilde(&change.file)).collect();
        if changing.is_empty() { paths.tilde(&self.main.file) } else { changing.join(" and ") }
    }

    /// Makes the change for the installer, whose work a plain `undo` passes over.
    pub fn apply(self, store: &Store) -> Result<Self> {
        self.commit(store, OperationKind::Upkeep, Vec::new())
    }

    /// Changes every file, along with these records of the state, or else nothing.
    pub fn commit(mut self, store: &Store, kind: OperationKind, records: Vec<Record>) -> Result<Self> {
        if !self.changes_anything() && records.is_empty() {
            return Ok(self);
        }
        let lock = store.lock()?;
        let is_install = !self.added.is_empty();
        let title = format!("{} {}", if is_install { "Connect" } else { "Disconnect" }, self.agent.name);
        let mut transaction = Transaction::new(kind, title, Vec::new());
        let mut new_folders = Vec::new();
        for change in [&mut self.main].into_iter().chain(&mut self.others).filter(|change| change.changed) {
            change.back_up(store)?;
            transaction.records.extend(change.records(&store.paths, is_install)?);
            new_folders.extend(change.file.ancestors().skip(1).take_while(|dir| !dir.exists()).map(Path::to_owned));
        }
        transaction.records.extend(records);
        for change in self.changes() {
            if read(&change.file)? != change.before {
                let message = format!("{} changed in the meantime", store.paths.tilde(&change.file));
                return Err(Error::new(Code::Stale, message, "Run this again."));
            }
        }
        store.commit_under(&lock, transaction).inspect_err(|_| {
            for folder in &new_folders {
                // Removal fails for a folder with anything in it, which is the check that we want.
                let _ = std::fs::remove_dir(folder);
            }
        })?;
        Ok(self)
    }
}

impl FileChange {
    fn set_after(&mut self, after: Option<Source>) {
        self.diff =
            diff::unified(self.before.as_ref().map_or("", Source::text), after.as_ref().map_or("", Source::text));
        self.changed = after != self.before;
        self.after = after;
    }

    /// The receipt of the last install, if the file is still as that left it.
    fn receipt(&self, paths: &Paths) -> Option<SettingsReceipt> {
        let receipt = receipt_file(paths, &self.file).load().or_log("read the receipt of the settings")??;
        (Hash::of(self.before.as_ref()?.bytes()) == receipt.after).then_some(receipt)
    }

    fn back_up(&mut self, store: &Store) -> Result<()> {
        let Some(before) = &self.before else { return Ok(()) };
        let name = format!("{}-{}", store.clock.date(store.clock.now()), Hash::of(before.bytes()).short(6));
        let backup = Kind::SettingsBackup.path(&store.paths, &name);
        files::write_private(&backup, before.bytes(), Durability::Synced)?;
        self.backup = Some(backup);
        Ok(())
    }

    /// The file and its receipt, as they are to be.
    fn records(&self, paths: &Paths, is_install: bool) -> Result<[Record; 2]> {
        let name = self.file.to_str().ok_or_else(|| invalid(paths, &self.file, "has a path that is not UTF-8"))?;
        // The file as it was before any entry of ours, where that is known.
        let original = match self.receipt(paths) {
            Some(receipt) => Some(receipt.before),
            None if self.had_our_entries => None,
            None => Some(self.before.clone()),
        };
        let after = self.after.as_ref().map(Source::bytes);
        let receipt = original.filter(|_| is_install).zip(after);
        let receipt = receipt.map(|(before, after)| SettingsReceipt { before, after: Hash::of(after) });
        Ok([(name.to_owned(), after.map(Vec::from)), receipt_file(paths, &self.file).record(receipt.as_ref())?])
    }
}
