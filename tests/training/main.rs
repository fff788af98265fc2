//! Fits the two models that are built into `brain`, and scores them on repositories that they were not fitted to.
//! See `docs/training.md`.

// The product has no library, so its text layer and gate are compiled in here, and most of them goes unused.
#![allow(dead_code, unused_imports)]

#[path = "../../src/checks"]
mod checks {
    pub mod gate;
}
#[path = "../ecosystem/clone.rs"]
mod clone;
#[path = "../ecosystem/corpus.rs"]
mod corpus;
mod fates;
mod fit;
mod labels;
mod rules;
mod sample;
#[path = "../../src/sys/mod.rs"]
mod sys;
#[path = "../../src/text/mod.rs"]
mod text;

use std::{path::PathBuf, process::ExitCode};

use clap::{Parser, Subcommand};

type Result<T> = std::result::Result<T, String>;

#[derive(Parser)]
struct Options {
    /// The folder of clones, as for the run on real projects
    clones: PathBuf,
    #[command(subcommand)]
    task: Task,
}

#[derive(Subcommand)]
enum Task {
    /// Fit and score the classifier of rules
    Rules,
    /// Fit and score the judge of what became of a rule
    Fates,
    /// Print sentences of a repository's memory to label
    Sample { repository: String, count: usize },
}

fn run(Options { clones, task }: Options) -> Result<()> {
    match task {
        Task::Rules => rules::run(&clones),
        Task::Fates => fates::run(&clones),
        Task::Sample { repository, count } => {
            sample::print(&repository, &clone::GitClone::find(&clones, &repository, "HEAD")?, count)
        }
    }
}

/// Writes a file of the project, given by its path from the top.
fn write(file: &str, bytes: &[u8]) -> Result<()> {
    let path = format!("{}/{file}", env!("CARGO_MANIFEST_DIR"));
    let is_same = std::fs::read(&path).is_ok_and(|known| known == bytes);
    println!("{file} {}", if is_same { "is unchanged" } else { "is rewritten" });
    if is_same { Ok(()) } else { std::fs::write(&path, bytes).map_err(|error| format!("cannot write {path}: {error}")) }
}

/// `12 of 16 (75%)`
fn share(part: usize, whole: usize) -> String {
    format!("{part} of {whole} ({:.1}%)", 100.0 * part as f64 / whole.max(1) as f64)
}

fn main() -> ExitCode {
    match run(Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(cause) => {
            eprintln!("error: {cause}");
            ExitCode::from(2)
        }
    }
}
