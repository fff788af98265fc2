//! `brain`: a console for reviewing and maintaining a coding agent's markdown memory.

mod cli;
mod clock;
mod config;
mod diff;
mod display;
mod editor;
mod error;
mod files;
mod gate;
mod hash;
mod inbox;
mod note;
mod notes;
mod paths;
mod recall;
mod store;
mod today;
mod tui;

fn main() -> std::process::ExitCode {
    std::process::ExitCode::from(cli::run() as u8)
}
