//! `brain`: a console for reviewing and maintaining a coding agent's markdown memory.

mod agents;
mod checks;
mod cli;
mod hooks;
mod llm;
mod mcp;
mod ops;
mod search;
mod store;
mod sys;
mod text;
mod tui;

/// Reading thousands of notes is mostly small allocations, for which the system's allocator is slow.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    std::process::ExitCode::from(cli::run() as u8)
}
