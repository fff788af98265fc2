//! Measures doctor, the review, the gate, the wash and knit, as whole processes.

use std::fs;

use crate::{
    corpus,
    home::{BRAIN, Home},
    percentile, report, time,
};

const MEGABYTE: usize = 1 << 20;
const FACTS: usize = 5_000;

fn median(home: &Home, what: &str, args: &[&str], mut before_each: impl FnMut()) {
    let run = |_| {
        before_each();
        time(home.program(BRAIN).arg("--json").args(args)).unwrap()
    };
    report(what, format!("{:.0} ms", percentile((0..5).map(run).collect(), 0.5)));
}

pub fn review(home: &Home, _: &[String]) {
    ["doctor", "review"].into_iter().for_each(|command| median(home, command, &[command], || {}));
}

pub fn measure(home: &Home, _: &[String]) {
    let notes = (100..).map(|number| fs::read_to_string(home.trunk().join(corpus::path(number)))).map_while(Result::ok);
    // Each note is cut short, perhaps within a code fence.
    let close = |note: String| if note.matches("```").count() % 2 == 1 { note + "\n```\n\n" } else { note + "\n\n" };
    let text: String = notes.map(close).take(MEGABYTE / 2_048).collect();
    let reworded = |every: usize| {
        text.split("\n\n")
            .enumerate()
            .map(
                |(at, block)| if at % every == 0 { block.replacen(' ', " certain ", 1) } else { block.into() } + "\n\n",
            )
            .collect()
    };
    let unclosed = "say “this `and [[that ".repeat(MEGABYTE / 24);
    let pairs: [(&str, &String, String); 3] = [
        ("gate, 1 MB, a tenth of the blocks changed", &text, reworded(10)),
        ("gate, 1 MB, every block changed", &text, reworded(1)),
        ("gate, 1 MB line of unclosed marks", &unclosed, format!("x {unclosed}")),
    ];
    for (what, before, after) in pairs {
        home.write(home.dir.join("before"), before);
        home.write(home.dir.join("after"), after);
        median(home, what, &["wash", "gate", "before", "after"], || {});
    }
    median(home, "wash gauge", &["wash", "gauge"], || {});

    let (sam, kim) = (Home::new(), Home::new());
    let fact = |number: usize, value: usize| format!("- The svc{number} worker keeps {value} jobs in its queue\n");
    kim.write("projects/shop/facts.md", (0..FACTS).map(|number| fact(number, 10)).collect::<String>());
    // A third are the same, a third changed and a third new.
    let theirs =
        (0..FACTS).map(|number| [fact(number, 10), fact(number, 20), fact(number + FACTS, 10)][number % 3].clone());
    sam.write("projects/shop/facts.md", theirs.collect::<String>());
    let file = kim.dir.join("bundle");
    let shared =
        sam.program(BRAIN).args(["--json", "knit", "share", "shop", "--yes", "--file"]).arg(&file).output().unwrap();
    let shared: serde_json::Value = serde_json::from_slice(&shared.stdout).unwrap();
    let pull = ["knit", "pull", shared["code"].as_str().unwrap(), "--file", "bundle"];
    median(&kim, "knit pull, 5,000 facts against 5,000", &pull, || {
        drop(fs::remove_dir_all(kim.dir.join(".local/state")))
    });
}

/// `wash slim` on an instruction file of 100 KB.
pub fn slim(source: &Home, _: &[String]) {
    let home = Home::new();
    let mut text = String::from("# Project\n");
    for number in 0..1_000 {
        let note = std::fs::read_to_string(source.trunk().join(crate::corpus::path(number))).unwrap();
        text += &format!("\n## Part {number}\n{}", note.split_once("]].\n").unwrap().1);
        if text.len() >= 100_000 {
            break;
        }
    }
    let top = home.write(home.dir.join("project/CLAUDE.md"), text).with_file_name("");
    let times = (0..5).map(|_| time(home.program(BRAIN).args(["wash", "slim"]).current_dir(&top)).unwrap());
    report("wash slim, 100 KB", format!("{:.0} ms", percentile(times.collect(), 0.5)));
}
