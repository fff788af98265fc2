//! Every test that runs the real binary, in one test program.
#![allow(clippy::unwrap_used)]

mod changes;
mod contract;
mod daily;
mod doctor;
mod gate;
mod git;
#[path = "../support/home.rs"]
mod home;
mod inbox;
mod layers;
mod model;
mod notes;
mod pair;
#[path = "../support/pty.rs"]
mod pty;
mod pull;
mod recall;
mod roots;
mod run;
#[path = "../support/server.rs"]
mod server;
mod share;
mod sync;
mod terminal;
mod transaction;
mod wash;
