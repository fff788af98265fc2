//! The observer's commands.

use std::path::PathBuf;

use clap::Subcommand;

#[derive(Debug, Subcommand)]
pub enum Observe {
    /// Observe this workspace's conversations
    Enable {
        #[arg(long, short, hide = true)]
        yes: bool,
    },
    /// Stop observing them
    Disable,
    /// Stop every background model call and all advice here, and go on observing locally
    Mute,
    /// Let calls and advice go on; the next pass covers the gap
    Unmute,
    /// Print exactly what would be sent, and send nothing
    Preview {
        /// By default, this workspace's latest conversation
        transcript: Option<PathBuf>,
    },
    /// Run a pass now
    Run {
        /// By default, this workspace's latest conversation
        transcript: Option<PathBuf>,
    },
    /// Explain every pass, and what became of each piece of advice
    Why,
    /// Count passes, tokens and advice
    Stats,
    /// Turn a piece of advice into a note
    Keep {
        /// Its id, from `observe why`
        advice: String,
    },
    /// Change one of the observer's settings for this workspace alone
    Set {
        key: String,
        /// Without one, the global setting applies again
        value: Option<String>,
    },
    /// Let a detector read the files and run the commands that it names, in this workspace
    Grant {
        detector: String,
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
    /// Take that back
    Revoke { detector: String },
    /// Delete this workspace's ledgers, or all of them
    Forget {
        #[arg(value_parser = ["all"])]
        all: Option<String>,
        #[arg(long, short, hide = true)]
        yes: bool,
    },
    #[command(hide = true)]
    Work { task: String },
}
