//! One row of the table of agents.

use std::path::{Path, PathBuf};

use super::{
    hook::HookProtocol,
    setup::{Connection, Program},
};
use crate::sys::paths::Paths;

/// Fill in what applies, and end with `..Agent::BLANK`.
#[derive(Debug)]
pub struct Agent {
    /// As `--tool` takes it.
    pub id: &'static str,
    pub aliases: &'static [&'static str],
    /// As its makers write it.
    pub name: &'static str,
    /// The environment variables that it sets for the commands that it runs.
    pub variables: &'static [&'static str],
    /// The instructions that it loads in every project, and the folder that they are in.
    pub global_instructions: fn(&Paths) -> Option<(PathBuf, InstructionFiles)>,
    /// The instructions that it loads from this folder, when it works there or below.
    pub folder_instructions: fn(&Paths, &Path) -> InstructionFiles,
    /// The memory that it writes by itself.
    pub auto_memory: fn(&Paths) -> Option<AutoMemory>,
    /// What a person puts in its files to connect it.
    pub setup: Option<fn(&Paths, &Program) -> Connection>,
    /// How it talks to our hooks.
    pub hooks: Option<HookProtocol>,
}

impl Agent {
    pub(super) const BLANK: Self = Self {
        id: "",
        aliases: &[],
        name: "",
        variables: &[],
        global_instructions: |_| None,
        folder_instructions: |_, _| InstructionFiles::default(),
        auto_memory: |_| None,
        setup: None,
        hooks: None,
    };
}

/// Paths within a folder, whether or not they exist.
#[derive(Debug, Default)]
pub struct InstructionFiles {
    pub files: Vec<&'static str>,
    /// A folder whose every note is loaded.
    pub rules: Option<&'static str>,
}

#[derive(Debug)]
pub struct AutoMemory {
    /// Where each project's memory is, or would be.
    pub folders: Vec<PathBuf>,
    /// A known folder below this one that has vanished is shown as offline, and not forgotten.
    pub parent: PathBuf,
}
