//! The commands that put notes, or parts of them, where they belong.

use clap::{Subcommand, builder::PossibleValuesParser};

use crate::{
    agents::{AGENTS, claude},
    ops::restructure::promote::Reach,
    text::note::NoteType,
};

#[derive(Debug, Subcommand)]
pub enum Organise {
    /// Rename or move notes, rewriting the links to them
    Mv {
        /// Names, paths or ROOT:path
        #[arg(value_name = "NOTE", required = true)]
        notes: Vec<String>,
        /// A new name, a folder or a path; with ROOT: before it, in another root
        to: String,
        /// Do not ask before a private note enters a repository
        #[arg(long, short)]
        yes: bool,
    },
    /// Move notes to their root's .archive/, mending the links to them
    Archive {
        /// Names, paths or ROOT:path
        #[arg(value_name = "NOTE", required = true)]
        notes: Vec<String>,
    },
    /// Take the facts of other notes into one, and archive those
    Merge {
        /// The note that stays
        into: String,
        #[arg(value_name = "OTHER", required = true)]
        others: Vec<String>,
    },
    /// Give notes a type or tags
    #[command(group = clap::ArgGroup::new("label").required(true).multiple(true))]
    Set {
        #[arg(value_name = "NOTE", required = true)]
        notes: Vec<String>,
        #[arg(long = "type", value_name = "TYPE", group = "label")]
        kind: Option<NoteType>,
        /// Add tags
        #[arg(long, value_delimiter = ',', group = "label")]
        tag: Vec<String>,
        /// Remove tags
        #[arg(long, value_name = "TAG", value_delimiter = ',', group = "label")]
        untag: Vec<String>,
    },
    /// Propose to move a section to a note of its own, or to a rule for some files
    Extract {
        note: String,
        /// Its words, some of them, or its line
        heading: String,
        /// The file, from the top of the note's root; by default a new one
        #[arg(long, value_name = "PATH")]
        to: Option<String>,
        /// Make it a rule that loads for these files
        #[arg(long, value_name = "GLOB", conflicts_with = "to")]
        paths: Option<String>,
    },
    /// Propose to make notes, or one fact, into instructions that are always loaded
    Promote {
        #[arg(value_name = "NOTE", required = true)]
        notes: Vec<String>,
        #[arg(long)]
        to: Reach,
        /// Only the fact with these words, or at this line
        #[arg(long, value_name = "WORDS")]
        fact: Option<String>,
        /// Make it a rule that loads for these files
        #[arg(long, value_name = "GLOB")]
        paths: Option<String>,
        /// Whose instructions
        #[arg(long, default_value = claude::AGENT.id, value_parser = PossibleValuesParser::new(AGENTS.iter().map(|agent| agent.id)))]
        agent: String,
    },
}
