//! Plans and makes a change to Claude Code's settings file, with a backup and a way back to its very bytes.

use std::{
    fs,
    io::{self, Write},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use jsonc_parser::{
    ParseOptions,
    cst::{CstObject, CstRootNode},
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::program;
use crate::{
    agents::claude::{folders, settings},
    store::Store,
    sys::{
        error::{Code, Error, IoContext, Result},
        files,
        files::Durability,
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

fn receipt_file(paths: &Paths) -> StateFile<'_, SettingsReceipt> {
    RECEIPT.named(paths, &Hash::of(folders::config(paths).as_os_str().as_encoded_bytes()).short(12))
}

pub struct SettingsFile {
    path: PathBuf,
    /// `None` if it does not exist.
    source: Option<Source>,
    pub value: Value,
}

impl SettingsFile {
    pub fn read(paths: &Paths) -> Result<Self> {
        let path = real(&folders::settings_file(paths));
        let source = files::optional(files::read(&path, files::MAX_NOTE)).during("read", &path)?.map(Source::new);
        let invalid = |fault: &str| {
            let hint = "Correct it, then try again. It was not touched.";
            Error::new(Code::Invalid, format!("{} {fault}", paths.tilde(&path)), hint)
        };
        let text = source.as_ref().map(Source::text).filter(|text| !text.trim().is_empty()).unwrap_or("{}");
        let value: Value = serde_json::from_str(text)
            .map_err(|cause| invalid(&format!("is not valid JSON: {cause}")).with_source(cause))?;
        if !settings::is_well_formed(&value) {
            return Err(invalid("is not laid out as settings are: `hooks` should map events to lists"));
        }
        Ok(Self { path, source, value })
    }

    fn has_our_entries(&self) -> bool {
        !settings::our_hooks(&self.value).is_empty() || settings::has_our_status_line(&self.value)
    }
}

/// One of the things that we put in the settings.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SettingsPart {
    Hooks,
    /// It is set only where there is none, or ours.
    StatusLine,
}

impl SettingsPart {
    pub const ALL: &[Self] = &[Self::Hooks, Self::StatusLine];
}

/// A change to the settings file, to be shown and then made.
#[derive(Debug, Clone, Serialize)]
pub struct SettingsPlan {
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
    pub is_install: bool,
}

impl SettingsPlan {
    pub fn add(store: &Store, parts: &[SettingsPart]) -> Result<Self> {
        let program = program(store);
        let plan = Self::edit(&store.paths, |root| {
            for part in parts {
                match part {
                    SettingsPart::Hooks => settings::add_hooks(root, &program),
                    SettingsPart::StatusLine => settings::add_status_line(root, &program),
                }
            }
        })?;
        Ok(Self { is_install: true, ..plan })
    }

    pub fn remove(paths: &Paths, parts: &[SettingsPart]) -> Result<Self> {
        Self::edit(paths, |root| {
            for part in parts {
                match part {
                    SettingsPart::Hooks => settings::remove_hooks(root),
                    SettingsPart::StatusLine => settings::remove_status_line(root),
                }
            }
        })
    }

    /// Removes every part. If nobody has changed the file since the install, it gets its very bytes back.
    pub fn uninstall(paths: &Paths) -> Result<Self> {
        let plan = Self::remove(paths, SettingsPart::ALL)?;
        Ok(match plan.receipt(paths) {
            Some(receipt) => Self::between(plan.file, plan.before, receipt.before),
            None => plan,
        })
    }

    fn edit(paths: &Paths, edit: impl FnOnce(&CstObject)) -> Result<Self> {
        let SettingsFile { path, source: before, .. } = SettingsFile::read(paths)?;
        let base = before.clone().unwrap_or_else(|| Source::new(Vec::new()));
        let text = if base.text().trim().is_empty() { "{}\n" } else { base.text() };
        let tree = CstRootNode::parse(text, &ParseOptions::default()).map_err(|cause| {
            Error::new(Code::Invalid, format!("{}: {cause}", paths.tilde(&path)), "Correct it, then try again.")
                .with_source(cause)
        })?;
        edit(&tree.object_value_or_set());
        let edited = tree.to_string();
        let after = if edited == text { before.clone() } else { Some(Source::new(base.rewrite(&edited)?)) };
        Ok(Self::between(path, before, after))
    }

    fn between(file: PathBuf, before: Option<Source>, after: Option<Source>) -> Self {
        let diff = diff::unified(before.as_ref().map_or("", Source::text), after.as_ref().map_or("", Source::text));
        Self { file, changed: after != before, diff, backup: None, before, after, is_install: false }
    }

    /// The last install's, if the file is still as that left it.
    fn receipt(&self, paths: &Paths) -> Option<SettingsReceipt> {
        let receipt = receipt_file(paths).load().or_log("read the receipt of the settings")??;
        (Hash::of(self.before.as_ref()?.bytes()) == receipt.after).then_some(receipt)
    }

    pub fn apply(mut self, store: &Store) -> Result<Self> {
        let paths = &store.paths;
        if !self.changed {
            return Ok(self);
        }
        if let Some(before) = &self.before {
            let name = format!("{}-{}", store.clock.date(store.clock.now()), Hash::of(before.bytes()).short(6));
            let backup = Kind::SettingsBackup.path(paths, &name);
            files::write_private(&backup, before.bytes(), Durability::Synced)?;
            self.backup = Some(backup);
        }
        let now = SettingsFile::read(paths)?;
        if now.source != self.before {
            let message = format!("{} changed in the meantime", paths.tilde(&self.file));
            return Err(Error::new(Code::Stale, message, "Run this again."));
        }
        let Some(after) = &self.after else {
            fs::remove_file(&self.file).during("delete", &self.file)?;
            return Ok(self);
        };
        // The file as it was before any entry of ours, where that is known.
        let original = match self.receipt(paths) {
            Some(receipt) => Some(receipt.before),
            None if now.has_our_entries() => None,
            None => Some(now.source),
        };
        replace_keeping_mode(&self.file, after.bytes()).during("write", &self.file)?;
        match original {
            Some(before) if self.is_install => {
                receipt_file(paths).save(&SettingsReceipt { before, after: Hash::of(after.bytes()) })?
            }
            _ => receipt_file(paths).remove()?,
        }
        Ok(self)
    }
}

fn replace_keeping_mode(file: &Path, bytes: &[u8]) -> io::Result<()> {
    let dir = file.parent().unwrap_or(file);
    files::create_private_dir(dir)?;
    let mut staged = tempfile::NamedTempFile::new_in(dir)?;
    staged.write_all(bytes)?;
    let mode = fs::metadata(file).map_or(fs::Permissions::from_mode(0o600), |old| old.permissions());
    staged.as_file().set_permissions(mode)?;
    staged.as_file().sync_all()?;
    staged.persist(file)?;
    Ok(())
}
