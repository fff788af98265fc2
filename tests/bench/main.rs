//! Measures `brain` as whole processes, in throwaway homes: `cargo bench -- [SUITE]... [OPTIONS]`. See `--help`.
#![allow(clippy::unwrap_used)]

mod check;
mod commands;
mod console;
mod conversations;
mod corpus;
mod daily;
mod growth;
#[path = "../support/home.rs"]
mod home;
mod projects;
#[path = "../support/pty.rs"]
#[allow(dead_code)]
mod pty;
mod recall;
mod timing;
mod upkeep;

use std::{path::PathBuf, sync::LazyLock};

use clap::Parser;
use home::Home;

/// It is given a home with generated notes, and the words of a query that has results there.
type Suite = fn(&Home, &[String]);

/// These run at each number of notes.
const BY_SIZE: [(&str, Suite); 4] = [
    ("recall", recall::measure),
    ("daily", daily::among_many_notes),
    ("console", console::measure),
    ("commands", commands::measure),
];
/// These make homes of their own, and run once.
const ONCE: [(&str, Suite); 6] = [
    ("conversations", conversations::measure),
    ("real", daily::in_real_repositories),
    ("projects", projects::measure),
    ("upkeep", upkeep::measure),
    ("check", check::measure),
    ("growth", growth::measure),
];

#[derive(Parser)]
struct Options {
    /// By default, all of them
    #[arg(value_parser = Vec::from_iter(BY_SIZE.iter().chain(&ONCE).map(|(name, _)| *name)))]
    suites: Vec<String>,
    /// How many notes to generate, at least 1,000
    #[arg(long, value_delimiter = ',', default_value = "1000,10000")]
    notes: Vec<usize>,
    /// A folder of markdown to draw the notes' text from, in place of made-up words
    #[arg(long)]
    text: Option<String>,
    /// The build to time
    #[arg(long, default_value = home::BRAIN)]
    program: PathBuf,
    /// An earlier build, for the suite `projects` to compare with
    #[arg(long)]
    earlier: Option<PathBuf>,
    /// Clones, bare or not, for the suite `real`
    #[arg(long, num_args = 1..)]
    repositories: Vec<PathBuf>,
    /// A folder of Claude Code's transcripts, at any depth, for the suite `conversations`; by default, made-up ones
    #[arg(long)]
    conversations: Option<PathBuf>,
    /// Cargo passes this.
    #[arg(long = "bench", hide = true)]
    _bench: bool,
}

static OPTIONS: LazyLock<Options> = LazyLock::new(Options::parse);

fn run(suites: &[(&str, Suite)], notes: usize) {
    let is_wanted = |name: &str| OPTIONS.suites.is_empty() || OPTIONS.suites.iter().any(|wanted| wanted == name);
    for (name, measure) in suites.iter().filter(|(name, _)| is_wanted(name)) {
        let mut home = Home::new();
        home.env.extend(std::env::var_os("PATH").map(|path| ("PATH".into(), path)));
        let words = corpus::generate(&home, notes, OPTIONS.text.as_ref());
        println!("\n{name}, from {notes} notes of 2 KB");
        measure(&home, &words);
    }
}

fn main() {
    LazyLock::force(&OPTIONS);
    println!("{} cores, medians", std::thread::available_parallelism().unwrap());
    OPTIONS.notes.iter().for_each(|notes| run(&BY_SIZE, *notes));
    run(&ONCE, 1_000);
}
