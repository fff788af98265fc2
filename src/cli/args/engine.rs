//! The commands that install, update and remove the program.

use std::path::PathBuf;

use clap::{Args, Subcommand};

use crate::ops::setup::install::Extra;

#[derive(Debug, Subcommand)]
pub enum Engine {
    /// Install this program, and offer to connect it; install.sh runs this
    Install(Install),
    /// Build and switch to the newest release, or go back
    Update(Update),
    /// Remove what was installed, and keep the notes and history
    Uninstall {
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
    /// Check this program's own code, in a scratch home
    Selftest,
    /// Bring brain's own files up to this version; an update runs this
    Migrate,
}

#[derive(Debug, Args)]
pub struct Install {
    /// Ask nothing, and accept each offer that was not declined before
    #[arg(long, short)]
    pub yes: bool,
    /// Accept these offers
    #[arg(long, value_delimiter = ',', value_name = "OFFER")]
    pub with: Vec<Extra>,
    /// Decline these, now and through updates
    #[arg(long, value_delimiter = ',', value_name = "OFFER", hide_possible_values = true)]
    pub without: Vec<Extra>,
    /// The git repository whose tags updates follow; by default the checkout's origin
    #[arg(long, value_name = "URL")]
    pub source: Option<String>,
    /// The SSH keys that may sign a release; by default the checkout's .allowed_signers
    #[arg(long, value_name = "FILE")]
    pub signers: Option<PathBuf>,
    /// Where to link `brain`; by default ~/.local/bin
    #[arg(long, value_name = "DIR")]
    pub bin: Option<PathBuf>,
    /// The checkout that was built
    #[arg(long, value_name = "DIR")]
    pub from: Option<PathBuf>,
    /// Only do the recorded choices again
    #[arg(long, hide = true)]
    pub replay: bool,
}

#[derive(Debug, Args)]
pub struct Update {
    /// Do not ask first
    #[arg(long, short)]
    pub yes: bool,
    /// Only look
    #[arg(long, group = "mode")]
    pub check: bool,
    /// Go back to the version before
    #[arg(long, group = "mode")]
    pub rollback: bool,
    /// Install signed releases without asking, from now on
    #[arg(long, group = "mode")]
    pub auto_on: bool,
    /// Ask again
    #[arg(long, group = "mode")]
    pub auto_off: bool,
    /// Install only what --auto-on allows
    #[arg(long, group = "mode", hide = true)]
    pub unattended: bool,
}
