//! Work that nobody waits for at a prompt: an agent's [`hook`], and the worker and missions of [`tend`].

pub mod hook;
pub mod tend;
