//! `hooks`: connects agents to memory.
//!
//! [`instructions`] says what to put in any agent's files. For most, `settings` plans and makes that change, and
//! `probe` proves that the hooks work. `briefs` holds the subagents. What each agent's files look like is in
//! [`crate::agents`].

pub mod briefs;
pub mod probe;
pub mod settings;

use serde::Serialize;

use crate::{
    agents::{
        Agent,
        setup::{Connection, Program},
    },
    store::Store,
    sys::error::{Code, Error, Result},
};

#[derive(Debug, Serialize)]
pub struct Instructions {
    pub tool: &'static str,
    #[serde(flatten)]
    pub connection: Connection,
}

pub fn instructions(store: &Store, agent: &Agent) -> Result<Instructions> {
    let setup = agent.setup.ok_or_else(|| {
        Error::new(Code::Usage, format!("there are no instructions for {}", agent.name), "See `brain hooks --help`.")
    })?;
    Ok(Instructions { tool: agent.id, connection: setup(&store.paths, &program(store)) })
}

/// How an agent runs us on the memory that is open now.
pub fn program(store: &Store) -> Program {
    Program::new(&store.paths, store.named_trunk().as_deref())
}
