//! The receipt of an installation: where releases come from, who may sign them, and what was accepted or declined.

use std::{collections::BTreeMap, path::PathBuf};

use semver::Version;
use serde::{Deserialize, Serialize};

use crate::sys::{
    error::Result,
    installation::Layout,
    paths::Paths,
    state::{self, Kind, Lock, Stored},
};

/// What the installer offers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Extra {
    Hooks,
    Agents,
    Mcp,
    Statusline,
    Completions,
    Man,
    Timer,
}

impl Extra {
    pub const ALL: [Self; 7] =
        [Self::Hooks, Self::Agents, Self::Mcp, Self::Statusline, Self::Completions, Self::Man, Self::Timer];

    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn question(self) -> &'static str {
        match self {
            Self::Hooks => "Add hooks to Claude Code, which brief and archive each conversation?",
            Self::Agents => "Add four subagents to Claude Code, which propose clean-ups?",
            Self::Mcp => "Give Claude Code the memory tools, over MCP?",
            Self::Statusline => "Set Claude Code's status line, if you have none?",
            Self::Completions => "Add completions for bash, zsh and fish?",
            Self::Man => "Add a man page?",
            Self::Timer => "Add an hourly timer that works through the queue?",
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Receipt {
    /// A git address or folder.
    pub source: Option<String>,
    /// In ssh-keygen's format for allowed signers.
    pub signers: Option<String>,
    /// Our link on the PATH.
    pub link: Option<PathBuf>,
    pub choices: BTreeMap<String, bool>,
    pub auto: bool,
    /// For each version's folder, the one that was in use before it.
    pub came_from: BTreeMap<String, String>,
    /// The highest version that was rolled back. Up to it, none is announced or installed unasked.
    pub shunned: Option<Version>,
    /// A version that failed to install. It is announced, but not tried again unasked.
    pub failed: Option<Version>,
    /// What a later version stores here survives a rollback.
    #[serde(flatten)]
    others: BTreeMap<String, serde_json::Value>,
}

pub const RECEIPT: Stored<Receipt> = Stored::new(Kind::InstallReceipt);

impl Receipt {
    /// `None` if the installer has not run.
    pub fn load(paths: &Paths) -> Result<Option<Self>> {
        RECEIPT.file(paths).load()
    }

    /// To be held from reading the receipt until it is saved.
    pub(super) fn lock(paths: &Paths) -> Result<Lock> {
        Lock::named(paths, "receipt.lock", state::LOCK_TIMEOUT)
    }

    pub fn update(paths: &Paths, change: impl FnOnce(&mut Self)) -> Result<Self> {
        let _lock = Self::lock(paths)?;
        let before = Self::load(paths)?;
        let mut receipt = before.clone().unwrap_or_default();
        change(&mut receipt);
        if before.as_ref() != Some(&receipt) {
            RECEIPT.file(paths).save(&receipt)?;
        }
        Ok(receipt)
    }

    /// Whether the person has gone back from this version, or a later one.
    pub fn was_rolled_back(&self, version: &Version) -> bool {
        self.shunned.as_ref() >= Some(version)
    }

    pub fn choice(&self, extra: Extra) -> Option<bool> {
        self.choices.get(extra.name()).copied()
    }

    pub fn has_accepted(&self, extra: Extra) -> bool {
        self.choice(extra) == Some(true)
    }

    pub fn choose(&mut self, extra: Extra, is_wanted: bool) {
        self.choices.insert(extra.name().to_owned(), is_wanted);
    }

    /// The folder that a rollback would go to.
    pub fn previous(&self, layout: &Layout) -> Option<&String> {
        self.came_from.get(&layout.current()?).filter(|name| layout.program_of(name).is_file())
    }
}
