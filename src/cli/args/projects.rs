//! The commands about projects, and what agents load in them.

use std::path::PathBuf;

use clap::{Args, Subcommand, builder::PossibleValuesParser};

use crate::agents::{AGENTS, claude};

#[derive(Debug, Subcommand)]
pub enum Projects {
    /// Add a folder that no agent has worked in yet, or show a hidden project again
    Add { dir: PathBuf },
    /// Stop showing a project. Nothing of it is deleted
    Hide { id: String },
    /// Move a stranded project's memory to its new folder, or merge it with what is there
    Attach {
        id: String,
        dir: PathBuf,
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
    /// Answer a question of `brain projects`: the two repositories are one project, and share its memory
    Same { question: String },
    /// Answer a question of `brain projects`: the two repositories are different projects
    Apart { question: String },
}

#[derive(Debug, Args)]
pub struct Context {
    /// Where the agent starts; by default, here
    pub dir: Option<PathBuf>,
    /// Which agent
    #[arg(long, default_value = claude::AGENT.id, value_parser = PossibleValuesParser::new(AGENTS.iter().map(|agent| agent.id)))]
    pub agent: String,
    /// Print the text that arrives at the start, and nothing else
    #[arg(long)]
    pub text: bool,
}
