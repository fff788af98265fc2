//! Measures recall beside the bare walk and its peers.

use std::{fs, thread::sleep, time::Duration};

use crate::{
    corpus,
    daily::Editor,
    home::Home,
    timing::{median, medians, report, report_ratio, time},
};

const ROUNDS: usize = 31;
pub const PROMPT: &str = "I was trying to clean up the history on my feature branch before the review, but the rebase left a \
conflict in the lock file, so how do I recover";

pub fn measure(home: &Home, words: &[String]) {
    let query = words.join(" ");
    let recall = || home.time(&["recall", &query]);
    let clear = || drop(fs::remove_dir_all(home.dir.join(".cache/brain")));
    // A peer that is not installed has no time.
    let peer = |program: &str, args: &[&str]| {
        time(home.program(program).args(args).current_dir(home.trunk())).unwrap_or(f64::NAN)
    };
    let beside = |what: &str, taken: f64, own: f64| {
        report(
            what,
            if taken.is_nan() { "not installed".into() } else { format!("{taken:.1} ms ({:.2} times)", taken / own) },
        );
    };
    let editor = Editor::of(home.trunk().join(corpus::path(0)));
    let cold = median(3, || {
        clear();
        recall()
    });
    report("cold: indexing and the first recall", format!("{cold:.0} ms"));
    beside("  qmd's indexing", peer("qmd", &["collection", "add", ".", "--name", "notes"]), cold);
    clear();
    for state in ["cold", "warm"] {
        let peak = home.peak_memory(&["recall", &query]);
        report(&format!("peak memory, {state}"), peak.map_or("needs GNU time".into(), |peak| format!("{peak:.0} MB")));
    }

    let [walk, short, long, rg, qmd] = medians(ROUNDS, || {
        let peers = [peer("rg", &["-l", &words[0], "."]), peer("qmd", &["search", &query])];
        [home.time_bare_walk(), recall(), home.time(&["recall", PROMPT, &words[0]]), peers[0], peers[1]]
    });
    for (what, taken) in [
        ("the bare walk", walk),
        ("  recall", short),
        ("  of a 30-word prompt", long),
        ("  rg -l", rg),
        ("  qmd search", qmd),
    ] {
        beside(what, taken, walk);
    }
    let [walk, after_one] = medians(ROUNDS, || [home.time_bare_walk(), editor.after_edit(recall)]);
    report_ratio("recall after an edit, to the bare walk", after_one, walk, 1.2);
    let after_many = median(3, || {
        for path in (0..1_000).map(corpus::path) {
            home.write(&path, fs::read_to_string(home.trunk().join(&path)).unwrap() + "edited\n");
        }
        // Until its time has passed the clock's tick, a file is not committed to the index.
        sleep(Duration::from_millis(20));
        recall()
    });
    beside("recall after 1,000 edits", after_many, walk);
}
