//! What `brain` knows of each coding agent: how to recognise it, where it keeps memory, and how to connect it.
//!
//! Each agent is one folder that defines an [`Agent`], and one row of [`AGENTS`]. Discovery, `brain context`, the hooks
//! and the installer's summary all read that table, so a new agent needs no change elsewhere. `edits`, `hook` and
//! `setup` hold the types that the folders fill in. An agent's `load` function fills a `loader`, and the result is an
//! [`AgentContext`], the one model of what is loaded. Its `list` function does the same for the `listing` of skills and
//! the like. `settings` edits our entries in an agent's settings, and
//! `transcript` decides what is kept of a conversation.

mod agent;
pub mod claude;
pub mod codex;
mod context;
mod copilot;
mod cursor;
pub mod edits;
pub mod gemini;
pub mod hook;
pub mod listing;
mod loader;
mod opencode;
pub mod settings;
pub mod setup;
pub mod steering;
pub mod transcript;

use std::{path::Path, sync::Arc};

pub use self::{
    agent::{Agent, MemoryFolder, OwnContent, ReadOnly, Visit, VisitCache},
    context::{AgentContext, ContextFile, Evidence, FileKind, When},
    loader::{MAX_IMPORTS, StartingPlace, Wanted, files_below},
};
use self::{
    listing::{Library, Lister, Listing},
    loader::Loader,
};

/// Lists that a person sees are in this order.
pub static AGENTS: &[&Agent] =
    &[&claude::AGENT, &cursor::AGENT, &codex::AGENT, &gemini::AGENT, &copilot::AGENT, &opencode::AGENT];

/// Folders of notes that tools other than these agents keep at the top of a repository, and the endings of their ids.
pub const TOOL_MEMORY: &[(&str, &str)] = &[("memory-bank", "memory-bank"), (".serena/memories", "serena")];

/// Where repositories keep reading matter for agents.
pub const AGENT_DOCS: [&str; 6] =
    [".claude/docs", ".agents/docs", "agent_docs", "agent-docs", "docs/agents", "docs/ai"];
/// The same, beside an agent's instructions for every project.
pub const GLOBAL_DOCS: &str = "reference";

/// The keys by which Claude Code, Copilot and Cursor tie a rule to some files.
pub const SCOPE_KEYS: [&str; 3] = ["paths", "applyTo", "globs"];

/// Several agents set this beside, or in place of, a variable of their own.
const SHARED_VARIABLE: &str = "AI_AGENT";

/// The part of a repository that an instruction file is about: `web` for `web/.claude/rules/a.md`.
pub fn subfolder_of(path: &str) -> &Path {
    Path::new(match path.split_once("/.") {
        _ if path.starts_with('.') => "",
        Some((folder, _)) => folder,
        None if is_instruction_name(path) => crate::text::note::folder(path),
        None => "",
    })
}

/// Whether an agent looks for its instructions under just this name, as for `CLAUDE.md`.
pub fn is_agents_file(name: &str) -> bool {
    AGENTS.iter().any(|agent| agent.in_projects.files.contains(&name))
}

/// Whether a path ends in such a name.
pub fn is_instruction_name(path: &str) -> bool {
    AGENTS.iter().any(|agent| agent.in_projects.files.iter().any(|name| path.ends_with(name)))
}

/// Whether a text names one of these agents or its file, as "Claude must ask" and `GEMINI.md` do. "The cursor" does not.
pub fn is_any_named_in(text: &str, agents: &[&Agent]) -> bool {
    let mut names = text.split(|c: char| !c.is_alphanumeric()).filter(|word| word.starts_with(char::is_uppercase));
    text.contains("AGENTS.md") || names.any(|name| agents.iter().any(|agent| agent.id.eq_ignore_ascii_case(name)))
}

/// The agents in use. On a machine with no agent's records, those whose files are there.
pub fn to_show(place: &StartingPlace) -> Vec<&'static Agent> {
    let in_use = Vec::from_iter(AGENTS.iter().copied().filter(|agent| agent.is_in_use(place.paths)));
    if in_use.is_empty() { AGENTS.iter().copied().filter(|agent| agent.may_work_in(place)).collect() } else { in_use }
}

/// The environment variables that move any agent's files.
pub fn folder_variables() -> impl Iterator<Item = &'static str> {
    AGENTS.iter().flat_map(|agent| agent.folder_variables).copied()
}

/// Those whose settings `hooks install` edits.
pub fn wirable() -> impl Iterator<Item = &'static Agent> {
    AGENTS.iter().copied().filter(|agent| agent.wiring.is_some())
}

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

/// What an agent gets when it starts in a place. The other agents' files there are listed as never loaded.
pub fn context(agent: &Agent, place: &StartingPlace, wanted: Wanted) -> AgentContext {
    let mut loader = Loader::new(place, wanted);
    (agent.load)(&mut loader);
    if wanted != Wanted::All {
        return loader.finish();
    }
    for (folder, _) in TOOL_MEMORY {
        loader.add_notes(&place.checkout.top.join(folder), "read only when an instruction or a tool asks for it");
    }
    let reason = format!("{} does not read it", agent.name);
    for dir in loader.folders_from(&place.checkout.top) {
        for theirs in AGENTS.iter().map(|other| &other.in_projects) {
            let rules = theirs.rules.iter().flat_map(|folder| files_below(&dir.join(folder), ""));
            let rules = rules.filter(|file| crate::text::note::is_markdown_or_rule(&file.to_string_lossy()));
            for file in theirs.files.iter().map(|name| dir.join(name)).chain(rules) {
                loader.add_never(&file, &reason);
            }
        }
    }
    loader.finish()
}

/// What an agent is told there of its skills, subagents, commands and servers.
pub fn listing(agent: &Agent, place: &StartingPlace, library: &Library) -> Listing {
    let (shelves, home) = (agent.shelves, (agent.home)(place.paths));
    let mut lister = Lister { place, library, shelves, home, listing: Listing::default() };
    (agent.list)(&mut lister);
    lister.listing
}

/// As [`listing`], made once for all who share the library. The place must be as it is on disk, with no drafts.
pub fn shared_listing(agent: &Agent, place: &StartingPlace, library: &Library) -> Arc<Listing> {
    library.listings.get_or((agent.id, place.dir.to_owned()), || Arc::new(listing(agent, place, library)))
}
