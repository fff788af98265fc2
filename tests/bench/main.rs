//! Measures the release binary on generated notes: `cargo bench -- [NOTES] [FOLDER]`.
//!
//! FOLDER holds real markdown to draw the text from. Without it, words are made up with a Zipf distribution.
#![allow(clippy::unwrap_used)]

mod console;
mod corpus;
#[path = "../support/home.rs"]
mod home;
#[path = "../support/pty.rs"]
mod pty;
mod upkeep;

use std::{
    fs,
    process::{Command, Stdio},
    time::Instant,
};

use home::{BRAIN, Home};

const ROUNDS: usize = 31;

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
    let notes = args.first().map_or(10_000, |count| count.parse().unwrap());
    let mut home = Home::new();
    home.env.extend(std::env::var_os("PATH").map(|path| ("PATH".into(), path)));
    let words = corpus::generate(&home, notes, args.get(1));
    println!("{notes} notes of 2 KB, {} cores, medians", std::thread::available_parallelism().unwrap());
    recall(&home, &words);
    console::measure(&home, &words);
    upkeep::measure(&home);
}

fn recall(home: &Home, words: &[String]) {
    let query = || time(home.program(BRAIN).args(["--json", "recall"]).args(words)).unwrap();
    let cold = (0..3).map(|_| {
        drop(fs::remove_dir_all(home.dir.join(".cache")));
        query()
    });
    report("cold indexing and first recall", format!("{:.0} ms", percentile(cold.collect(), 0.5)));

    // Taking turns spreads any drift of the machine evenly.
    let mut samples: [Vec<f64>; 4] = Default::default();
    for round in 0..ROUNDS {
        samples[0].push(query());
        samples[1].extend(time(home.program("rg").args(["-l", &words[0]]).arg(home.trunk())));
        samples[2].extend(time(home.program("find").arg(home.trunk()).args(["-name", "*.md", "-size", "+0"])));
        home.write(corpus::path(round), format!("edited {}\n", words[0]));
        std::thread::sleep(std::time::Duration::from_millis(20));
        samples[3].push(query());
    }
    let recall = percentile(samples[0].clone(), 0.5);
    report("recall, whole process", format!("{recall:.1} ms"));
    for (what, samples) in
        ["rg -l", "find with stat", "recall after one edit"].into_iter().zip(samples.into_iter().skip(1))
    {
        let taken = (!samples.is_empty()).then(|| percentile(samples, 0.5));
        report(
            what,
            taken.map_or("not installed".into(), |taken| format!("{taken:.1} ms ({:.2} times recall)", taken / recall)),
        );
    }
}
