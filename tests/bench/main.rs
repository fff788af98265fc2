//! Measures the release binary on generated notes: `cargo bench -- [SUITE]... [NOTES]... [FOLDER]`.
//!
//! The suites are recall, hooks, console, review, upkeep, projects, slim, check and growth; by default all of them, at 1,000, 10,000 and 100,000 notes.
//! FOLDER holds real markdown to draw the text from. Without it, words are made up with a Zipf distribution.
#![allow(clippy::unwrap_used)]

mod check;
mod console;
mod corpus;
mod growth;
#[path = "../support/home.rs"]
mod home;
mod projects;
#[path = "../support/pty.rs"]
mod pty;
mod recall;
mod upkeep;

use std::{
    process::{Command, Stdio},
    time::Instant,
};

use home::Home;

type Suite = fn(&Home, &[String]);

const SUITES: [(&str, Suite); 9] = [
    ("recall", recall::measure),
    ("hooks", recall::hooks),
    ("review", upkeep::review),
    ("console", console::measure),
    ("upkeep", upkeep::measure),
    ("projects", projects::measure),
    ("slim", upkeep::slim),
    ("check", check::measure),
    ("growth", growth::measure),
];

fn milliseconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e3
}

fn percentile(mut samples: Vec<f64>, share: f64) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[((samples.len() - 1) as f64 * share) as usize]
}

/// The time of one whole process, or `None` if the program is not installed.
fn time(command: &mut Command) -> Option<f64> {
    let mut status = None;
    let taken = milliseconds(|| status = command.stdin(Stdio::null()).stdout(Stdio::null()).status().ok());
    assert!(matches!(status?.code(), Some(0 | 1)), "{command:?} failed");
    Some(taken)
}

fn report(what: &str, value: String) {
    println!("{what:<44}{value}");
}

fn main() {
    let args: Vec<_> = std::env::args().skip(1).filter(|arg| !arg.starts_with("--")).collect();
    let is_suite = |arg: &String| SUITES.iter().any(|(name, _)| name == arg);
    let sizes: Vec<usize> = args.iter().filter_map(|arg| arg.parse().ok()).collect();
    let folder = args.iter().find(|arg| !is_suite(arg) && arg.parse::<usize>().is_err());
    for notes in if sizes.is_empty() { vec![1_000, 10_000, 100_000] } else { sizes } {
        let mut home = Home::new();
        home.env.extend(std::env::var_os("PATH").map(|path| ("PATH".into(), path)));
        let words = corpus::generate(&home, notes, folder);
        println!("\n{notes} notes of 2 KB, {} cores, medians", std::thread::available_parallelism().unwrap());
        let wanted = SUITES.iter().filter(|(name, _)| !args.iter().any(is_suite) || args.iter().any(|arg| arg == name));
        wanted.for_each(|(_, measure)| measure(&home, &words));
    }
}
