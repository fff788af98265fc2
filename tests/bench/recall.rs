//! Measures recall beside its peers, and the hooks, as whole processes.

use std::{
    fs,
    process::{Command, Stdio},
    thread::sleep,
    time::Duration,
};

use crate::{
    corpus,
    home::{BRAIN, Home},
    milliseconds, percentile, report, time,
};

const ROUNDS: usize = 31;
const PROMPT: &str = "I was trying to clean up the history on my feature branch before the review, but the rebase left a \
conflict in the lock file, so how do I recover";

/// Given the round, it returns the time taken, or `None` if its program is not installed.
type Run<'a> = &'a dyn Fn(usize) -> Option<f64>;

fn median(rounds: usize, run: impl FnMut(usize) -> Option<f64>) -> Option<f64> {
    Some(percentile((0..rounds).map(run).collect::<Option<_>>()?, 0.5))
}

fn edit(home: &Home, notes: impl Iterator<Item = usize>) {
    for path in notes.map(corpus::path) {
        home.write(&path, fs::read_to_string(home.trunk().join(&path)).unwrap() + "edited\n");
    }
    // Until its time has passed the clock's tick, a file is read again by every query.
    sleep(Duration::from_millis(20));
}

/// In MB, from GNU time.
fn peak_memory(home: &Home, words: &[String]) -> String {
    let output = home.program("time").args(["-f", "%M", BRAIN, "--json", "recall"]).args(words).output();
    let kilobytes = output.ok().and_then(|output| String::from_utf8_lossy(&output.stderr).trim().parse::<u64>().ok());
    kilobytes.map_or("needs GNU time".into(), |kilobytes| format!("{} MB", kilobytes / 1024))
}

pub fn measure(home: &Home, words: &[String]) {
    let brain = |words: &[String]| time(home.program(BRAIN).args(["--json", "recall"]).args(words));
    let clear = || drop(fs::remove_dir_all(home.dir.join(".cache/brain")));
    let beside = |what: &str, taken: Option<f64>, own: f64| {
        report(what, taken.map_or("not installed".into(), |taken| format!("{taken:.1} ms ({:.2} times)", taken / own)));
    };
    let cold = median(3, |_| {
        clear();
        brain(words)
    });
    let cold = cold.unwrap();
    report("cold: indexing and the first recall", format!("{cold:.0} ms"));
    beside(
        "  qmd's indexing",
        time(home.program("qmd").args(["collection", "add"]).arg(home.trunk()).args(["--name", "notes"])),
        cold,
    );
    clear();
    report("peak memory, cold", peak_memory(home, words));
    report("peak memory, warm", peak_memory(home, words));

    let runs: [(&str, Run); 5] = [
        ("find with stat: the floor", &|_| {
            time(home.program("find").arg(home.trunk()).args(["-name", "*.md", "-size", "+0"]))
        }),
        ("  recall", &|_| brain(words)),
        ("  recall of a 30-word prompt", &|_| brain(&[PROMPT.into(), words[0].clone()])),
        ("  rg -l", &|_| time(home.program("rg").args(["-l", &words[0]]).arg(home.trunk()))),
        ("  qmd search", &|_| time(home.program("qmd").args(["search", &words.join(" ")]))),
    ];
    // Taking turns spreads any drift of the machine evenly.
    let rounds: Vec<_> = (0..ROUNDS).map(|round| runs.map(|(_, run)| run(round))).collect();
    let taken = |at: usize| median(ROUNDS, |round| rounds[round][at]);
    let floor = taken(0).unwrap();
    runs.iter().enumerate().for_each(|(at, (what, _))| beside(what, taken(at), floor));
    // These leave edited notes to be indexed in memory, so they come last, with a floor of their own.
    let after_one = |round| {
        edit(home, [round].into_iter());
        brain(words)
    };
    let rounds: Vec<_> = (0..ROUNDS).map(|round| [runs[0].1(round), after_one(round)]).collect();
    let [floor_then, after_one] = [0, 1].map(|at| median(ROUNDS, |round| rounds[round][at]));
    beside("  recall after one edit", after_one, floor_then.unwrap());
    let after_many = median(3, |_| {
        edit(home, 0..1_000);
        brain(words)
    });
    beside("  recall after 1,000 edits", after_many, floor);
}

pub fn hooks(home: &Home, words: &[String]) {
    time(home.program(BRAIN).arg("recall").args(words));
    let input = serde_json::json!({ "session_id": "bench", "cwd": home.dir, "prompt": PROMPT });
    let input = home.write(home.dir.join("input"), input.to_string());
    let run = |command: &mut Command| {
        command.stdin(fs::File::open(&input).unwrap()).stdout(Stdio::null());
        Some(milliseconds(|| assert!(command.status().unwrap().success())))
    };
    for args in [&["hooks", "prompt"][..], &["hooks", "post-tool"], &["statusline"], &["capsule"]] {
        report(&args.join(" "), format!("{:.1} ms", median(ROUNDS, |_| run(home.program(BRAIN).args(args))).unwrap()));
    }
}
