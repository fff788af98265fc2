//! The files and commands that a detector was granted.

use std::{
    path::Path,
    process::Command,
    time::{Duration, Instant},
};

use super::detector::Detector;
use crate::{
    agents::transcript::keep,
    checks::secrets::Masker,
    store::activity::workspace::Grant,
    sys::{files, paths::real, process},
};

const MAX_OUTPUT: usize = 4_000;
const DEADLINE: Duration = Duration::from_secs(10);

/// Each as a heading and its text. Only what the detector asks for now, and was granted word for word, is touched.
pub fn gather(detector: &Detector, grant: &Grant, top: &Path, end: Instant) -> Vec<(String, String)> {
    let reads = detector.reads.iter().filter(|path| grant.reads.contains(path));
    let runs = detector.runs.iter().filter(|line| grant.runs.contains(line));
    let reads = reads.map(|path| (format!("The file {path}"), read(path, top)));
    let all = reads.chain(runs.map(|line| (format!("The output of {line}"), run(line, top, end))));
    all.map(|(heading, text)| (heading, keep(&mut Masker::default(), &text, MAX_OUTPUT - 1))).collect()
}

fn read(path: &str, top: &Path) -> String {
    let file = real(&top.join(path));
    if !file.starts_with(top) {
        return "[not read: it is outside the workspace]".into();
    }
    files::read_text(&file).ok().flatten().unwrap_or("[not read: it is missing, or no ordinary file]".into())
}

/// With no shell, and none of the editor's keys in the environment. It ends well before the worker does.
fn run(line: &str, top: &Path, end: Instant) -> String {
    let words = shlex::split(line).unwrap_or_default();
    let Some((program, args)) = words.split_first() else { return "[not run: it is no command]".into() };
    let kept = ["PATH", "HOME", "LANG"].into_iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
    match process::run(
        Command::new(program).args(args).current_dir(top).env_clear().envs(kept),
        "",
        DEADLINE.min(end.saturating_duration_since(Instant::now()) / 2),
    ) {
        Ok(finished) => finished.stdout + &finished.stderr,
        Err(error) => format!("[not run: {}]", error.message),
    }
}
