//! Measures the gate, slim and knit on large inputs.

use std::fs;

use crate::{
    corpus,
    home::Home,
    timing::{median, report},
};

const MEGABYTE: usize = 1 << 20;
const FACTS: usize = 5_000;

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
        report(what, format!("{:.0} ms", median(5, || home.time(&["wash", "gate", "before", "after"]))));
    }
    slim(home);

    let (sam, kim) = (Home::new(), Home::new());
    let fact = |number: usize, value: usize| format!("- The svc{number} worker keeps {value} jobs in its queue\n");
    kim.write("projects/shop/facts.md", (0..FACTS).map(|number| fact(number, 10)).collect::<String>());
    // A third are the same, a third changed and a third new.
    let theirs =
        (0..FACTS).map(|number| [fact(number, 10), fact(number, 20), fact(number + FACTS, 10)][number % 3].clone());
    sam.write("projects/shop/facts.md", theirs.collect::<String>());
    let file = kim.dir.join("bundle");
    let shared = sam.json(&["knit", "share", "shop", "--yes", "--file", file.to_str().unwrap()]);
    let pull = ["knit", "pull", shared["code"].as_str().unwrap(), "--file", "bundle"];
    let taken = median(5, || {
        drop(fs::remove_dir_all(kim.dir.join(".local/state")));
        kim.time(&pull)
    });
    report("knit pull, 5,000 facts against 5,000", format!("{taken:.0} ms"));
}

/// `wash slim` on an instruction file of 100 KB.
fn slim(source: &Home) {
    let mut home = Home::new();
    let mut text = String::from("# Project\n");
    for number in 0..1_000 {
        let note = std::fs::read_to_string(source.trunk().join(crate::corpus::path(number))).unwrap();
        text += &format!("\n## Part {number}\n{}", note.split_once("]].\n").unwrap().1);
        if text.len() >= 100_000 {
            break;
        }
    }
    home.cwd = home.write(home.dir.join("project/CLAUDE.md"), text).with_file_name("");
    report("wash slim, 100 KB", format!("{:.0} ms", median(5, || home.time(&["wash", "slim"]))));
}
