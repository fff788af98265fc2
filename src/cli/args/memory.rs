//! The arguments of the commands that search, change and share notes.

use std::path::PathBuf;

use clap::{Args, Subcommand};

use crate::{ops::share::knit::share::DEFAULT_DAYS, search::DEFAULT_BUDGET, text::note::NoteType};

#[derive(Debug, Args)]
pub struct Filter {
    /// Only this project's notes
    #[arg(long)]
    pub project: Option<String>,
    /// Only notes of this type
    #[arg(long = "type", value_name = "TYPE")]
    pub kind: Option<NoteType>,
}

#[derive(Debug, Args)]
pub struct Recall {
    /// Any words; put `--` before a query that opens with a dash
    #[arg(required = true)]
    pub query: Vec<String>,
    /// How many results
    #[arg(short = 'k', value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    pub limit: u32,
    /// Break each score into its parts
    #[arg(long)]
    pub explain: bool,
    /// Say why this note ranks where it does, or is left out
    #[arg(long, value_name = "NOTE")]
    pub why_not: Option<String>,
    /// Return the best passages, with their line numbers
    #[arg(long)]
    pub lines: bool,
    /// The most that those passages may cost
    #[arg(long, value_name = "TOKENS", requires = "lines", default_value_t = DEFAULT_BUDGET, value_parser = clap::value_parser!(u32).range(1..))]
    pub budget: u32,
    /// Also rank by meaning; `embed` sets that up
    #[arg(long)]
    pub semantic: bool,
    #[command(flatten)]
    pub filter: Filter,
}

#[derive(Debug, Args)]
pub struct Eval {
    /// JSON lines of `query` and `relevant`; by default the trunk's config/golden.jsonl
    pub queries: Option<PathBuf>,
    /// Use these weights in place of the trunk's
    #[arg(long, value_name = "FILE")]
    pub ranking: Option<PathBuf>,
    /// Compare with this ranking file or, given two, the first with the second
    #[arg(long, value_name = "FILE", num_args = 1..=2)]
    pub compare: Vec<PathBuf>,
    /// Only every other query: tune on one half, and check on the other
    #[arg(long)]
    pub half: Option<Half>,
    /// How many of the worst queries to list
    #[arg(long, value_name = "N", default_value_t = 10)]
    pub worst: usize,
    /// Also rank by meaning
    #[arg(long)]
    pub semantic: bool,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub enum Half {
    Tune,
    Check,
}

#[derive(Debug, Subcommand)]
pub enum Inbox {
    /// Print a proposal's diff and findings
    Show { id: String },
    /// Apply a proposal
    Accept {
        id: String,
        /// Approve one of the gate's findings, or an effect
        #[arg(long, value_name = "ID")]
        approve: Vec<String>,
        /// Leave out a hunk, which stays in the inbox, or a move
        #[arg(long, value_name = "HUNK")]
        skip: Vec<String>,
        /// Make a move that is skipped so far
        #[arg(long, value_name = "MOVE")]
        take: Vec<String>,
    },
    /// Replace what a proposal would write to one note
    Edit {
        id: String,
        note: String,
        /// The new text; `-` is standard input
        #[arg(long, value_name = "FILE")]
        file: PathBuf,
    },
    /// Rebase a proposal onto notes that changed since it was made
    Refresh {
        id: String,
        /// Where both changed the same lines, let the note's version stand
        #[arg(long)]
        drop_overlaps: bool,
    },
    /// Turn a proposal down
    Reject { id: String },
}

#[derive(Debug, Subcommand)]
pub enum Changes {
    /// Mark changes as reviewed: these, or all
    Keep {
        paths: Vec<String>,
        /// Revert this hunk, and keep the rest
        #[arg(long, value_name = "HUNK")]
        skip: Vec<String>,
        /// Only what this conversation, or this move of git, did
        #[arg(long, value_name = "ID", conflicts_with = "skip")]
        conversation: Option<String>,
        /// Only updated values and moved text
        #[arg(long, conflicts_with_all = ["skip", "conversation", "paths"])]
        routine: bool,
    },
    /// Put notes back as they were at the last review
    Revert {
        #[arg(required_unless_present = "conversation")]
        paths: Vec<String>,
        /// Only what this conversation, or this move of git, did; other edits stay
        #[arg(long, value_name = "ID")]
        conversation: Option<String>,
    },
    /// Put back one thing that a change lost, and leave the rest of it
    BringBack {
        /// Its id, from `changes`
        loss: String,
    },
}

#[derive(Debug, Subcommand)]
pub enum Wash {
    /// Show what memory costs, what is loaded at every start, and how much is fat
    Gauge,
    /// Propose a clean-up of these notes or folders, or of all
    Plan {
        paths: Vec<String>,
        /// Have the configured model tighten the prose
        #[arg(long)]
        semantic: bool,
        /// Print exactly what would be sent, and send nothing
        #[arg(long, requires = "semantic")]
        dry_run: bool,
        /// Do not ask before sending
        #[arg(long, short)]
        yes: bool,
    },
    /// Propose moves that lower what is loaded at every start
    Slim {
        /// Instruction files or indexes; by default, all that load here
        #[arg(value_name = "NOTE")]
        notes: Vec<String>,
        /// Stop once no more than this is loaded
        #[arg(long, value_name = "TOKENS")]
        target: Option<usize>,
    },
    /// Compare two texts, and name what the second has lost
    Gate {
        before: PathBuf,
        after: PathBuf,
        /// Also have a local model read the reworded sentences, fetching it the first time
        #[arg(long)]
        meaning: bool,
        /// Do not ask before fetching it
        #[arg(long, short)]
        yes: bool,
    },
    /// Fetch the local model that `--meaning` and the gate.meaning setting use
    Model {
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
}

#[derive(Debug, Subcommand)]
pub enum Sync {
    /// Sync a project's auto memory, or your global instructions, too
    Add {
        #[command(flatten)]
        memory: SyncedMemory,
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
    /// Stop syncing them on this machine
    Remove(SyncedMemory),
    /// List the agents' memory that is synced, or that waits for its repository
    List,
}

#[derive(Debug, clap::Args)]
pub struct SyncedMemory {
    /// By default, the working directory's
    pub project: Option<String>,
    /// Every agent's global instruction files
    #[arg(long, conflicts_with = "project")]
    pub global: bool,
}

#[derive(Debug, Subcommand)]
pub enum Knit {
    /// Encrypt one project's shareable facts, and print the code that opens them
    Share {
        project: String,
        /// Write the bundle to this file, and not to a secret gist
        #[arg(long, value_name = "OUT")]
        file: Option<PathBuf>,
        /// Share only these notes, folders, patterns or facts, from now on
        #[arg(long, value_name = "WHAT", value_delimiter = ',')]
        only: Vec<String>,
        /// Leave these out, from now on
        #[arg(long, value_name = "WHAT", value_delimiter = ',')]
        except: Vec<String>,
        /// Tick what you left out, or by its id a teammate's fact that you edited
        #[arg(long, value_name = "WHAT")]
        include: Vec<String>,
        /// Forget what you left out of earlier shares
        #[arg(long)]
        all: bool,
        /// Show every fact with its id, and not a summary
        #[arg(long)]
        full: bool,
        /// How long the share can be pulled
        #[arg(long, default_value_t = DEFAULT_DAYS, value_parser = clap::value_parser!(u32).range(1..=3650))]
        days: u32,
        /// Show what would go and what would be stripped, and stop
        #[arg(long)]
        dry_run: bool,
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
    /// Turn a teammate's share into a proposal
    Pull {
        /// `-` reads it from standard input, which keeps it out of your shell's history
        #[arg(default_value = "-")]
        code: String,
        /// Read the bundle from this file
        #[arg(long, value_name = "IN")]
        file: Option<PathBuf>,
        /// Your project to pull into; by default the sender's name for it
        #[arg(long)]
        project: Option<String>,
    },
    /// Open the console on what waits, or list the conflicts
    Review,
    /// Answer a conflict or a new fact; `inbox accept` applies the answers
    Resolve {
        /// Its id, or `all` for every conflict that is open
        conflict: String,
        /// With `all`, only those in this note
        #[arg(long, conflicts_with = "text")]
        note: Option<String>,
        /// For a new fact, `mine` unticks it. Of a repeat, keep the `first` or `second`
        #[arg(long, required_unless_present = "text")]
        keep: Option<Keep>,
        /// Keep this text in place of both
        #[arg(long, conflicts_with = "keep", allow_hyphen_values = true)]
        text: Option<String>,
    },
    /// List your shares
    List,
    /// Delete a share's gist
    Revoke {
        id: String,
        #[arg(long, short, hide = true)]
        yes: bool,
    },
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub enum Keep {
    Mine,
    Theirs,
    First,
    Second,
    Both,
    Later,
}

#[derive(Debug, Subcommand)]
pub enum Config {
    /// Print one setting
    Get { key: String },
    /// Change one setting
    Set { key: String, value: String },
    /// Print every setting
    List,
}
