//! The commands of the daily review.

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum};

use crate::{ops::today::agenda::SNOOZE_DAYS, search::graph::Grouping};

#[derive(Debug, Subcommand)]
pub enum Daily {
    /// See what waits for you
    Status,
    /// Hide an item of `status` for a while
    Snooze {
        id: String,
        /// For how long; 0 shows it again
        #[arg(long, default_value_t = SNOOZE_DAYS, value_parser = clap::value_parser!(u32).range(0..=3650))]
        days: u32,
    },
    /// Check the notes and the set-up
    Doctor(Doctor),
    /// Check one repository's instructions and memory, for CI and pre-commit
    Check(Check),
    /// Find notes and facts that repeat or contradict each other
    Coherence {
        #[command(subcommand)]
        action: Option<Coherence>,
    },
    /// List the points where work can be picked up
    Next {
        /// Only this project's
        #[arg(long)]
        project: Option<String>,
    },
    /// Show notes, links, loaded tokens and findings over time
    Metrics,
    /// Report on all memory: findings, pairs, stale notes, islands and missing links
    Review {
        #[command(subcommand)]
        action: Option<Review>,
    },
    /// Export the link graph
    Map(Map),
}

#[derive(Debug, Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Doctor {
    /// Propose the safe repairs: of these checks or findings, or all
    #[arg(long, num_args = 0.., value_name = "CHECK|FINDING")]
    pub fix: Option<Vec<String>>,
    /// List every finding: the minor ones too, and not just the first of each check
    #[arg(long)]
    pub all: bool,
    /// List the findings that you dismissed
    #[arg(long, conflicts_with = "fix")]
    pub dismissed: bool,
    #[command(subcommand)]
    pub action: Option<DoctorAction>,
}

#[derive(Debug, Subcommand)]
pub enum DoctorAction {
    /// Hide findings until their lines change
    Dismiss(Findings),
    /// Show dismissed findings again
    Restore(Findings),
    /// Say what a check finds, why that matters, and what it holds back
    Explain {
        /// Its name, such as `cited-paths`
        check: String,
    },
}

#[derive(Debug, Args)]
#[group(required = true, multiple = true)]
pub struct Findings {
    /// Their ids
    #[arg(value_name = "FINDING")]
    pub ids: Vec<String>,
    /// Those in this note
    #[arg(long, value_name = "NOTE")]
    pub file: Option<String>,
    /// Those of this check
    #[arg(long)]
    pub check: Option<String>,
}

#[derive(Debug, Args)]
pub struct Check {
    /// A folder in the repository
    #[arg(default_value = ".")]
    pub dir: PathBuf,
    /// Text, annotations for GitHub Actions, or SARIF 2.1.0
    #[arg(long, default_value = "text")]
    pub format: CheckFormat,
    /// Pass over the findings that this file lists
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Write today's findings to the baseline
    #[arg(long, requires = "baseline")]
    pub write_baseline: bool,
    /// Also report the rules that were removed since the branch left this revision
    #[arg(long, value_name = "REV")]
    pub base: Option<String>,
    /// Count the minor findings too
    #[arg(long)]
    pub all: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum CheckFormat {
    Text,
    Github,
    Sarif,
}

#[derive(Debug, Subcommand)]
pub enum Coherence {
    /// Merge a pair, mark one side as replaced, or keep both
    Settle {
        id: String,
        /// The side that stands. A fact's twin goes; a note takes in its twin's other facts, and replaces it
        #[arg(long, required_unless_present = "text")]
        keep: Option<KeptSide>,
        /// Only mark the other side's note as replaced, and move no text
        #[arg(long, requires = "keep")]
        replace: bool,
        /// Keep this text in place of both facts
        #[arg(long, conflicts_with = "keep", allow_hyphen_values = true)]
        text: Option<String>,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum KeptSide {
    First,
    Second,
    Both,
}

#[derive(Debug, Subcommand)]
pub enum Review {
    /// Say that a stale note is still true
    Confirm { note: String },
    /// Add a suggested link
    Link { id: String },
    /// Never suggest this link again
    Dismiss { id: String },
}

#[derive(Debug, Args)]
pub struct Map {
    /// Only the notes around this one
    pub note: Option<String>,
    /// How many links away from NOTE
    #[arg(long, default_value_t = 2)]
    pub depth: usize,
    /// Without it, the groups are listed
    #[arg(long)]
    pub format: Option<MapFormat>,
    /// How notes are grouped
    #[arg(long, default_value = "project")]
    pub by: Grouping,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum MapFormat {
    Json,
    Dot,
}
