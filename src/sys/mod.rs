//! What any program needs from the machine, with no knowledge of notes.
//!
//! Every layer returns [`error::Error`] and writes to the [`log`]. [`paths`] says where things are, [`files`] reads
//! them within limits and writes them atomically, and [`state`] owns the files that `brain` keeps for itself.
//! [`net`] and [`process`] are the only ways to reach a server or start a program.

pub mod checkout;
pub mod clock;
pub mod config;
pub mod display;
pub mod editor;
pub mod encoding;
pub mod error;
pub mod files;
pub mod hash;
pub mod ids;
pub mod installation;
pub mod log;
pub mod net;
pub mod order;
pub mod panics;
pub mod parallel;
pub mod paths;
pub mod process;
pub mod state;
