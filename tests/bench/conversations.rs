//! Measures the first reading of conversations, `status` while that runs, and `learn` after one more.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Stdio,
};

use serde_json::json;

use crate::{
    OPTIONS,
    home::Home,
    timing::{median, percentile, report, verdict},
};

const MADE_UP: usize = 300;
const TURNS: usize = 10;

pub fn measure(_: &Home, words: &[String]) {
    let mut home = Home::new();
    home.env.extend(std::env::var_os("PATH").map(|path| ("PATH".into(), path)));
    let projects = home.dir.join(".claude/projects");
    let add = |number: usize| {
        home.write(projects.join(format!("shop/made-up-{number}.jsonl")), made_up(&home, number, words))
    };
    home.write(home.dir.join("shop/CLAUDE.md"), "Use pnpm.\n");
    let bytes: u64 = match &OPTIONS.conversations {
        Some(folder) => transcripts_in(folder).iter().map(|file| copy_into(&projects, file)).sum(),
        None => (0..MADE_UP).map(|number| add(number).metadata().unwrap().len()).sum(),
    };
    // The first commands find the projects, which is no part of the reading.
    home.time(&["status"]);
    let idle_status = median(5, || home.time(&["status"]));
    let unread = || drop(fs::remove_dir_all(home.dir.join(".local/state/brain/typed")));
    let taken = median(3, || {
        unread();
        home.time(&["utility"])
    });
    let (megabytes, conversations) = (bytes as f64 / 1e6, home.json(&["utility"])["conversations"].clone());
    let speed = megabytes / taken * 1e3;
    let outcome = if speed >= 500.0 { "met" } else { "MISSED" };
    let what = format!("first reading, {conversations} conversations, {megabytes:.0} MB");
    report(&what, format!("{taken:.0} ms, {speed:.0} MB/s; target 500: {outcome}"));
    unread();
    if let Some(peak) = home.peak_memory(&["utility"]) {
        report("its peak memory", format!("{peak:.0} MB; {}", verdict(peak, 150.0)));
    }

    unread();
    let mut reading = home.program(&OPTIONS.program).arg("utility").stdout(Stdio::null()).spawn().unwrap();
    let mut meanwhile = vec![home.time(&["status"])];
    while reading.try_wait().unwrap().is_none() {
        meanwhile.push(home.time(&["status"]));
    }
    report("status meanwhile", format!("{:.0} ms, against {idle_status:.0} ms", percentile(meanwhile, 0.5)));

    home.time(&["learn"]);
    let mut number = MADE_UP;
    let taken = median(9, || {
        number += 1;
        add(number);
        home.time(&["learn"])
    });
    report("learn after one more conversation", format!("{taken:.0} ms; {}", verdict(taken, 100.0)));
}

fn transcripts_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let found = entries.flat_map(|entry| if entry.is_dir() { transcripts_in(&entry) } else { vec![entry] });
    found.filter(|file| file.extension().is_some_and(|ending| ending == "jsonl")).collect()
}

/// Returns its size.
fn copy_into(projects: &Path, file: &Path) -> u64 {
    let folder = projects.join(file.parent().unwrap().file_name().unwrap());
    let copy = folder.join(file.file_name().unwrap());
    fs::create_dir_all(folder).unwrap();
    fs::hard_link(file, &copy).or_else(|_| fs::copy(file, &copy).map(drop)).unwrap();
    copy.metadata().unwrap().len()
}

/// About a megabyte, most of it tools' output, as in real ones.
fn made_up(home: &Home, number: usize, words: &[String]) -> String {
    let (cwd, mut text) = (home.dir.join("shop"), String::new());
    let output = format!("    let total = {}(order, \"eur\");\n", words.join("_")).repeat(400);
    for turn in 0..TURNS {
        let time = jiff::Timestamp::from_second(1_770_000_000 + (number * 7_200 + turn * 60) as i64).unwrap();
        let prompt = format!(
            "Look at {} in order{number}x{turn}. Always run the tests of part {} first.",
            words.join(" "),
            number % 40
        );
        let call =
            json!([{ "type": "tool_use", "id": "t", "name": "Read", "input": { "file_path": cwd.join("CLAUDE.md") } }]);
        let result = json!([{ "type": "tool_result", "tool_use_id": "t", "content": output }]);
        let steps = [("assistant", call), ("user", result)].into_iter().cycle().take(10);
        for (kind, content) in [("user", json!(prompt))].into_iter().chain(steps) {
            text += &format!(
                "{}\n",
                json!({ "type": kind, "cwd": cwd, "timestamp": time, "message": { "content": content } })
            );
        }
    }
    text
}
