//! `brain`: a console for reviewing and maintaining a coding agent's markdown memory.

mod activity;
mod changes;
mod cli;
mod clock;
mod config;
mod diff;
mod display;
mod doctor;
mod editor;
mod engine;
mod error;
mod files;
mod gate;
mod graph;
mod hash;
mod hooks;
mod inbox;
mod knit;
mod mcp;
mod meaning;
mod model;
mod net;
mod next;
mod note;
mod notes;
mod observer;
mod panics;
mod paths;
mod process;
mod recall;
mod secrets;
mod session;
mod state;
mod store;
mod tend;
mod today;
mod transcript;
mod tui;
mod wash;
mod wiring;

/// Reading thousands of notes is mostly small allocations, for which the system's allocator is slow.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    std::process::ExitCode::from(cli::run() as u8)
}
