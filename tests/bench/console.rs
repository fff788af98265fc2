//! Measures the console from outside, through a pseudo-terminal.

use std::{fs, time::Duration};

use crate::{
    OPTIONS, corpus,
    daily::Editor,
    home::Home,
    pty::Session,
    timing::{median, milliseconds, percentile, report, verdict},
};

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

/// Starts the console. Returns the time until it shows a text, and the session.
pub fn start(home: &Home, until: &str) -> (f64, Session) {
    let mut session = None;
    let taken =
        milliseconds(|| _ = session.insert(Session::start_program(&OPTIONS.program, home, &["tui"])).expect(until));
    (taken, session.unwrap())
}

pub fn measure(home: &Home, words: &[String]) {
    const DOCTORS_COUNT: &str = "Doctor(99+)";
    let editor = Editor::of(home.trunk().join(corpus::path(0)));
    let (first, mut session) = start(home, DOCTORS_COUNT);
    quiet(&mut session, 500);
    drop(session);
    report("the first run, until its counts", format!("{first:.0} ms"));
    let until = |text| median(7, || editor.after_edit(|| start(home, text).0));
    for (what, text) in [("first frame", "Today"), ("notes listed", "note-")] {
        report(what, format!("{:.0} ms", until(text)));
    }
    for (what, text) in
        [("Review's count, after an edit", "Review(1)"), ("Doctor's count, after an edit", DOCTORS_COUNT)]
    {
        let taken = until(text);
        report(what, format!("{taken:.0} ms; {}", verdict(taken, 150.0)));
    }
    editor.edit();
    let mut session = start(home, DOCTORS_COUNT).1;
    quiet(&mut session, 100);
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
    let peak = peak.parse::<f64>().unwrap() / 1024.0;
    report("peak memory", format!("{peak:.0} MB; {}", verdict(peak, 150.0)));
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
        "idle for 3 s",
        format!("{} µs of CPU, {} bytes drawn", (on_cpu() - before) / 1_000, session.raw.len() - written),
    );
}
