//! What `brain` knows of each coding agent: how to recognise it, where it keeps memory, and how to connect it.
//!
//! Each agent is one folder that defines an [`Agent`], and one row of [`AGENTS`]. Discovery, `brain hooks --tool`, the
//! hooks and the installer's summary all read that table, so a new agent needs no change elsewhere. `hook` and `setup`
//! hold the types that the folders fill in. Only Claude Code's settings are edited for the person, and only its
//! transcripts are read, so the operations that do those two things name [`claude`] directly.

mod agent;
pub mod claude;
mod codex;
mod copilot;
mod cursor;
mod gemini;
pub mod hook;
mod opencode;
pub mod setup;

pub use self::agent::Agent;

/// Lists that a person sees are in this order.
pub static AGENTS: &[&Agent] =
    &[&claude::AGENT, &cursor::AGENT, &codex::AGENT, &gemini::AGENT, &copilot::AGENT, &opencode::AGENT];

/// Several agents set this beside, or in place of, a variable of their own.
const SHARED_VARIABLE: &str = "AI_AGENT";

/// The agent with this id or alias.
pub fn named(name: &str) -> Option<&'static Agent> {
    AGENTS.iter().copied().find(|agent| agent.id == name || agent.aliases.contains(&name))
}

/// The agents that `brain hooks --tool` has instructions for.
pub fn connectable() -> impl Iterator<Item = &'static Agent> {
    AGENTS.iter().copied().filter(|agent| agent.setup.is_some())
}

/// Whether the environment shows that an agent, and not a person, started this process.
pub fn is_caller() -> bool {
    let is_set = |name: &&str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    is_set(&SHARED_VARIABLE) || AGENTS.iter().flat_map(|agent| agent.variables).any(is_set)
}
