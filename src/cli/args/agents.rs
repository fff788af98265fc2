//! The commands that wire memory to an agent, and tend it.

use clap::{
    Subcommand,
    builder::{PossibleValue, PossibleValuesParser, TypedValueParser},
};

use crate::{
    agents::{self, Agent},
    hooks::Format,
    ops::background::tend::Mission,
};

fn connectable_agent() -> impl TypedValueParser<Value = &'static Agent> {
    let names = agents::connectable().map(|agent| PossibleValue::new(agent.id).aliases(agent.aliases.iter().copied()));
    PossibleValuesParser::new(names).try_map(|name| agents::named(&name).ok_or("there is no such agent"))
}

#[derive(Debug, Subcommand)]
pub enum Agents {
    /// Print, install or remove the hooks that connect an editor
    Hooks {
        #[command(subcommand)]
        action: Option<Hooks>,
        /// The editor
        #[arg(long, global = true, default_value = "claude", value_parser = connectable_agent())]
        tool: &'static Agent,
    },
    /// Serve memory to an agent over MCP, on standard input and output
    Mcp,
    /// Have the model distil queued conversations and tend the notes, as proposals
    #[command(args_conflicts_with_subcommands = true)]
    Tend {
        #[command(subcommand)]
        action: Option<Tend>,
        /// By default, every mission that has cause
        mission: Option<Mission>,
        /// Print exactly what would be sent, and send nothing
        #[arg(long)]
        dry_run: bool,
        /// Do not ask before sending
        #[arg(long, short)]
        yes: bool,
    },
    /// Get a second opinion on running conversations; off until you enable it
    Observe {
        #[command(subcommand)]
        action: Option<super::Observe>,
    },
    /// Do the worker's round now: archive, save, index, and tend where that is enabled
    Drain,
    /// Show what became of each conversation
    Audit {
        /// Archive and queue the conversations that no hook saw end
        #[arg(long)]
        recover: bool,
    },
    /// Ask the model provider whether it answers, and show the day's budget
    Credit,
    /// Show which notes agents open, pass over, or never meet
    Utility,
    /// Print Claude Code's status line
    Statusline,
    /// Print the status for a terminal or menu bar
    Capsule {
        #[arg(long, default_value = "text")]
        format: Format,
    },
}

#[derive(Debug, Subcommand)]
pub enum Hooks {
    /// Merge the hooks into the editor's settings
    Install {
        /// Leave Claude Code's status line alone
        #[arg(long, alias = "no-status-line")]
        no_statusline: bool,
        /// Leave out the MCP server
        #[arg(long)]
        no_mcp: bool,
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
    /// Take them out again
    Uninstall {
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
    /// For the editor: brief the agent
    SessionStart,
    /// For the editor: point to notes that a prompt is about
    Prompt,
    /// For the editor: count changes, and check an edit of memory
    PostTool,
    /// For the editor: a turn has ended
    Stop,
    /// For the editor: archive the conversation so far
    PreCompact,
    /// For the editor: archive the conversation, and save the trunk
    SessionEnd,
}

#[derive(Debug, Subcommand)]
pub enum Tend {
    /// Let the worker send this workspace's conversations and notes to the model
    Enable {
        #[arg(long, short, hide = true)]
        yes: bool,
    },
    /// Stop that
    Disable,
    /// Install the briefs as Claude Code subagents
    Install,
    /// Remove those subagents
    Uninstall,
}
