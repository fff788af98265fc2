//! Merges our hooks into Claude Code's settings, and takes them out again. All else keeps its bytes and order.

use std::{fs, io::Write, os::unix::fs::PermissionsExt, path::PathBuf};

use jsonc_parser::{
    ParseOptions,
    cst::{CstInputValue, CstObject, CstRootNode},
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{block, ours};
use crate::{
    store::Store,
    sys::{
        error::{Code, Error, IoContext, Result},
        files,
        files::Durability,
        hash::Hash,
        paths::{Paths, real},
        state::{Kind, StateFile, Stored},
    },
    text::{diff, note::Source},
};

/// What an install found and left, so that an uninstall can restore the very bytes.
#[derive(Debug, Serialize, Deserialize)]
pub struct Receipt {
    before: Option<Source>,
    after: Hash,
}

/// A change to the settings file, to be shown and then made.
#[derive(Debug, Clone, Serialize)]
pub struct Plan {
    pub file: PathBuf,
    pub changed: bool,
    pub diff: String,
    pub backup: Option<PathBuf>,
    #[serde(skip)]
    before: Option<Source>,
    #[serde(skip)]
    after: Option<Source>,
    #[serde(skip)]
    pub is_install: bool,
}

pub const RECEIPT: Stored<Receipt> = Stored::new(Kind::SettingsReceipt);

fn receipt_file(paths: &Paths) -> StateFile<'_, Receipt> {
    RECEIPT.named(paths, &Hash::of(paths.claude.as_os_str().as_encoded_bytes()).short(12))
}

/// The file, its bytes if it exists, and what it says.
pub fn read(paths: &Paths) -> Result<(PathBuf, Option<Source>, Value)> {
    let file = real(&paths.claude.join("settings.json"));
    let source = files::optional(files::read(&file, files::MAX_NOTE)).during("read", &file)?.map(Source::new);
    let invalid = |cause: String| {
        Error::new(
            Code::Invalid,
            format!("{} {cause}", paths.tilde(&file)),
            "Correct it, then try again. It was not touched.",
        )
    };
    let text = source.as_ref().map(Source::text).filter(|text| !text.trim().is_empty()).unwrap_or("{}");
    let value: Value = serde_json::from_str(text).map_err(|cause| invalid(format!("is not valid JSON: {cause}")))?;
    let is_shaped = value.is_object()
        && value
            .get("hooks")
            .is_none_or(|hooks| hooks.as_object().is_some_and(|events| events.values().all(Value::is_array)));
    if !is_shaped {
        return Err(invalid("is not laid out as settings are: `hooks` should map events to lists".into()));
    }
    Ok((file, source, value))
}

/// Each of our commands in some settings, with the event that it is under.
pub fn installed(settings: &Value) -> Vec<(&str, &str)> {
    let groups = settings["hooks"]
        .as_object()
        .into_iter()
        .flatten()
        .flat_map(|(event, groups)| groups.as_array().into_iter().flatten().map(move |group| (event, group)));
    let hooks = groups.flat_map(|(event, group)| {
        group["hooks"].as_array().into_iter().flatten().map(move |hook| (event.as_str(), hook))
    });
    hooks
        .chain([("statusLine", &settings["statusLine"])])
        .filter_map(|(event, hook)| Some((event, hook["command"].as_str().filter(|command| ours(command).is_some())?)))
        .collect()
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(key, value)| (key.clone(), input(value))).collect())
        }
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::String(text) => text.as_str().into(),
        other => CstInputValue::Number(other.to_string()),
    }
}

fn command_of(hook: &CstObject) -> Option<String> {
    Some(hook.to_serde_value()?["command"].as_str()?.to_owned())
}

/// Takes out those of our hooks that `is_kept` does not claim, and whatever that leaves empty.
fn strip(root: &CstObject, mut is_kept: impl FnMut(&str, &str) -> bool) {
    let Some(events) = root.object_value("hooks").filter(|events| !events.properties().is_empty()) else { return };
    for event in events.properties() {
        let (Some(name), Some(groups)) = (
            event.name().and_then(|name| name.decoded_value().ok()),
            event.array_value().filter(|groups| !groups.elements().is_empty()),
        ) else {
            continue;
        };
        for group in groups.elements() {
            let Some(hooks) = group
                .as_object()
                .and_then(|group| group.array_value("hooks"))
                .filter(|hooks| !hooks.elements().is_empty())
            else {
                continue;
            };
            let own = hooks.elements().into_iter().filter(|hook| {
                hook.as_object()
                    .as_ref()
                    .and_then(command_of)
                    .is_some_and(|command| ours(&command).is_some() && !is_kept(&name, &command))
            });
            own.collect::<Vec<_>>().into_iter().for_each(|hook| hook.remove());
            if hooks.elements().is_empty() {
                group.remove();
            }
        }
        if groups.elements().is_empty() {
            event.remove();
        }
    }
    root.get("hooks").filter(|_| events.properties().is_empty()).into_iter().for_each(|hooks| hooks.remove());
}

impl Plan {
    fn new(paths: &Paths, is_install: bool, edit: impl FnOnce(&CstObject)) -> Result<Self> {
        let (file, before, _) = read(paths)?;
        let base = before.clone().unwrap_or_else(|| Source::new(Vec::new()));
        let text = if base.text().trim().is_empty() { "{}\n" } else { base.text() };
        let tree = CstRootNode::parse(text, &ParseOptions::default()).map_err(|cause| {
            Error::new(Code::Invalid, format!("{}: {cause}", paths.tilde(&file)), "Correct it, then try again.")
        })?;
        edit(&tree.object_value_or_set());
        let after =
            if tree.to_string() == text { before.clone() } else { Some(Source::new(base.rewrite(&tree.to_string())?)) };
        Ok(Self { file, changed: false, diff: String::new(), backup: None, before, after: None, is_install }
            .leaving(after))
    }

    fn leaving(self, after: Option<Source>) -> Self {
        let diff = diff::unified(crate::ops::inbox::text_of(&self.before), crate::ops::inbox::text_of(&after));
        Self { changed: after != self.before, diff, after, ..self }
    }

    /// A status line is set only where there is none, or ours.
    pub fn install(store: &Store, with_hooks: bool, with_status_line: bool) -> Result<Self> {
        let block = block(store);
        Self::new(&store.paths, true, |root| {
            if with_hooks {
                let mut missing = installed(&block);
                strip(root, |event, command| {
                    missing.iter().position(|wanted| *wanted == (event, command)).map(|at| missing.remove(at)).is_some()
                });
                for (event, _) in missing.into_iter().filter(|(event, _)| *event != "statusLine") {
                    root.object_value_or_set("hooks")
                        .array_value_or_set(event)
                        .append(input(&block["hooks"][event][0]));
                }
            }
            let (line, wanted) = (root.object_value("statusLine"), &block["statusLine"]);
            match line.as_ref().and_then(command_of) {
                _ if !with_status_line => {}
                None if root.get("statusLine").is_none() => _ = root.append("statusLine", input(wanted)),
                Some(command) if ours(&command).is_some() && wanted["command"] != command => line
                    .and_then(|line| line.get("command"))
                    .into_iter()
                    .for_each(|field| field.set_value(input(&wanted["command"]))),
                _ => {}
            }
        })
    }

    pub fn remove(paths: &Paths, hooks: bool, status_line: bool) -> Result<Self> {
        Self::new(paths, false, |root| {
            strip(root, |_, _| !hooks);
            let is_ours = root
                .object_value("statusLine")
                .as_ref()
                .and_then(command_of)
                .is_some_and(|command| ours(&command).is_some());
            root.get("statusLine").filter(|_| is_ours && status_line).into_iter().for_each(|line| line.remove());
        })
    }

    pub fn uninstall(paths: &Paths) -> Result<Self> {
        let plan = Self::remove(paths, true, true)?;
        Ok(match plan.receipt(paths) {
            Some(receipt) => plan.leaving(receipt.before),
            None => plan,
        })
    }

    /// The last install's, if the file is still as that left it.
    fn receipt(&self, paths: &Paths) -> Option<Receipt> {
        receipt_file(paths)
            .load()
            .ok()?
            .filter(|receipt| self.before.as_ref().is_some_and(|now| Hash::of(now.bytes()) == receipt.after))
    }

    pub fn apply(mut self, store: &Store) -> Result<Self> {
        let (paths, file) = (&store.paths, self.file.clone());
        if !self.changed {
            return Ok(self);
        }
        if let Some(before) = &self.before {
            let backup = Kind::SettingsBackup
                .path(paths, &format!("{}-{}", store.clock.date(store.clock.now()), Hash::of(before.bytes()).short(6)));
            files::write_private(&backup, before.bytes(), Durability::Synced)?;
            self.backup = Some(backup);
        }
        let (_, now, settings) = read(paths)?;
        if now != self.before {
            return Err(Error::new(
                Code::Stale,
                format!("{} changed in the meantime", paths.tilde(&file)),
                "Run this again.",
            ));
        }
        let original = self
            .receipt(paths)
            .map(|receipt| receipt.before)
            .or_else(|| installed(&settings).is_empty().then_some(now));
        let Some(after) = &self.after else { return fs::remove_file(&file).during("delete", &file).map(|()| self) };
        let replace = || {
            let dir = file.parent().unwrap_or(&file);
            files::create_private_dir(dir)?;
            let mut staged = tempfile::NamedTempFile::new_in(dir)?;
            staged.write_all(after.bytes())?;
            staged.as_file().set_permissions(
                fs::metadata(&file).map_or(fs::Permissions::from_mode(0o600), |old| old.permissions()),
            )?;
            staged.as_file().sync_all()?;
            Ok(staged.persist(&file).map(drop)?)
        };
        IoContext::<()>::during(replace(), "write", &file)?;
        match original.filter(|_| self.is_install) {
            Some(before) => receipt_file(paths).save(&Receipt { before, after: Hash::of(after.bytes()) })?,
            None => receipt_file(paths).remove()?,
        }
        Ok(self)
    }
}
