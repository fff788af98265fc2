//! What memory does for a running agent.
//!
//! [`briefing`] speaks at the start and at each prompt, and [`tools`] after each tool call, both through a [`frame`]
//! that marks note text as data. At the end, [`archive`] writes the conversation as a note, and queues it to be
//! distilled. [`scoped`] holds the MCP tools, and [`observe`] gives a second opinion.
//! [`search`] finds words in past conversations, and [`learn`] what the person keeps typing.

pub mod archive;
pub mod briefing;
pub mod frame;
pub mod learn;
pub mod observe;
pub mod scoped;
pub mod search;
pub mod tools;
