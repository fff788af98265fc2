//! Measures the console from outside, through a pseudo-terminal.

use std::{fs, time::Duration};

use crate::{home::Home, milliseconds, percentile, pty::Session, report};

fn quiet(session: &mut Session, millis: u64) {
    while session.read(Duration::from_millis(millis)) || session.parser.screen().contents().contains("busy") {}
}

/// The time from each key until the screen below the header has changed.
fn keys<'a>(session: &mut Session, what: &str, keys: impl Iterator<Item = &'a str>, until_idle: bool) {
    let body = |screen: &vt100::Screen| screen.contents().split_once('\n').map(|(_, body)| body.to_owned());
    let time = |key| {
        quiet(session, 15);
        let before = body(session.parser.screen());
        let is_done =
            |screen: &vt100::Screen| body(screen) != before && (!until_idle || screen.contents().contains("idle"));
        milliseconds(|| _ = session.send(key).until("a new frame", is_done))
    };
    let samples: Vec<_> = keys.map(time).collect();
    report(
        what,
        format!("{:.1} ms, 95th percentile {:.1} ms", percentile(samples.clone(), 0.5), percentile(samples, 0.95)),
    );
}

pub fn first_frame(home: &Home) -> f64 {
    let mut session = None;
    milliseconds(|| _ = session.insert(Session::start(home, &["tui"])).expect("Today"))
}

pub fn measure(home: &Home, words: &[String]) {
    let start = |until: &str| {
        let mut session = None;
        (milliseconds(|| _ = session.insert(Session::start(home, &["tui"])).expect(until)), session.unwrap())
    };
    report("console: first run, with its baseline", format!("{:.0} ms", start("Checking the notes").0));
    for (what, until) in [
        ("console: first frame", "Today"),
        ("console: notes listed", "note-"),
        ("console: changes checked", "Checking the notes"),
    ] {
        report(what, format!("{:.0} ms", percentile((0..7).map(|_| start(until).0).collect(), 0.5)));
    }
    let mut session = start("Doctor(99+)").1;
    session.send("2/note-1\r").expect("search").send("h").expect("find");
    keys(&mut session, "key to frame, moving through notes", std::iter::repeat_n("j", 90), false);
    session.send("/").expect("Find");
    keys(
        &mut session,
        "key to results, finding by name",
        ["n", "o", "t", "e", "7", "1", "\x15"].into_iter().cycle().take(42),
        true,
    );
    session.send("\t").expect("any words");
    let query = words.join("_") + "\x15";
    keys(
        &mut session,
        "key to frame, typing a query",
        query.split_inclusive(|_| true).cycle().take(query.len() * 3),
        false,
    );
    keys(
        &mut session,
        "key to results, typing a query",
        query.split_inclusive(|_| true).cycle().take(query.len() * 3),
        true,
    );

    quiet(&mut session, 500);
    let process = format!("/proc/{}", session.child.id());
    let Ok(status) = fs::read_to_string(format!("{process}/status")) else {
        return report("memory and idle CPU", "need /proc".into());
    };
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap().trim().trim_end_matches(" kB");
    report("console: peak memory", format!("{} MB", peak.parse::<u64>().unwrap() / 1024));
    let on_cpu = || -> u64 {
        let threads = fs::read_dir(format!("{process}/task")).unwrap().flatten();
        threads
            .flat_map(|thread| fs::read_to_string(thread.path().join("schedstat")))
            .flat_map(|stat| stat.split(' ').next().unwrap().parse::<u64>())
            .sum()
    };
    let (before, written) = (on_cpu(), session.raw.len());
    session.read(Duration::from_secs(3));
    report(
        "console: idle for 3 s",
        format!("{} µs of CPU, {} bytes drawn", (on_cpu() - before) / 1_000, session.raw.len() - written),
    );
}
