//! Measures `check` on a repository with a long history, beside ctxlint if that is on the PATH.

use std::{fmt::Write as _, fs, io::Write as _, path::Path, process::Stdio};

use crate::{
    OPTIONS,
    home::Home,
    timing::{percentile, report, time},
};

const COMMITS: usize = 5_000;
const FILES: usize = 800;
const FUNCTIONS: usize = 60;
const ROUNDS: usize = 7;

fn path(file: usize) -> String {
    format!("src/m{}/part{file}.ts", file % 40)
}

/// Each version of a file has one function that the version before lacks, and lacks one that it had.
fn source(file: usize, version: usize) -> String {
    let function =
        |number| format!("export function step{file}Of{number}(input: number) {{\n  return input * {number};\n}}\n\n");
    (version..version + FUNCTIONS).map(function).collect()
}

/// Each commit edits three files, and every tenth takes one out and adds another.
fn history() -> String {
    let (mut stream, mut versions, mut first) = (String::new(), vec![0; FILES + COMMITS], 0);
    for commit in 0..COMMITS {
        let at = 1_600_000_000 + 600 * commit;
        writeln!(stream, "commit refs/heads/main\ncommitter Bench <bench@example.com> {at} +0000\ndata 4\nWork")
            .unwrap();
        let mut touched: Vec<_> = (0..3).map(|part| first + 1 + (commit * 37 + part * 211) % (FILES - 1)).collect();
        if commit == 0 {
            touched = (0..FILES).collect();
        } else if commit % 10 == 0 {
            writeln!(stream, "D {}", path(first)).unwrap();
            touched.push(first + FILES);
            first += 1;
        }
        for file in touched {
            versions[file] += 1;
            let text = source(file, versions[file]);
            writeln!(stream, "M 100644 inline {}\ndata {}\n{text}", path(file), text.len()).unwrap();
        }
    }
    stream
}

fn make_repository(home: &Home, top: &Path) {
    let git = |args: &[&str]| {
        let mut command = home.program("git");
        command.arg("-C").arg(top).args(args);
        command
    };
    fs::create_dir_all(top).unwrap();
    assert!(git(&["init", "-q", "-b", "main"]).status().unwrap().success());
    let mut import = git(&["fast-import", "--quiet"]).stdin(Stdio::piped()).spawn().unwrap();
    import.stdin.take().unwrap().write_all(history().as_bytes()).unwrap();
    assert!(import.wait().unwrap().success());
    for args in [&["repack", "-adfq"][..], &["reset", "-q", "--hard"]] {
        assert!(git(args).status().unwrap().success());
    }
    // One line in ten is about a file that is gone.
    let cited = (0..150).map(|line| if line % 10 == 0 { line } else { COMMITS / 10 + 5 * line });
    let line = |file| format!("- `{}` holds `step{file}Of{FUNCTIONS}()`, which scales its input.\n", path(file));
    home.write(top.join("CLAUDE.md"), cited.map(line).collect::<String>());
}

pub fn measure(_: &Home, _: &[String]) {
    let mut home = Home::new();
    home.env.extend(std::env::var_os("PATH").map(|path| ("PATH".into(), path)));
    let top = home.dir.join("repository");
    make_repository(&home, &top);
    let check = || time(home.program(&OPTIONS.program).arg("check").current_dir(&top)).unwrap();
    report("check, 5,000 commits: cold", format!("{:.0} ms", check()));
    let (ours, theirs): (Vec<_>, Vec<_>) =
        (0..ROUNDS).map(|_| (check(), time(home.program("ctxlint").current_dir(&top)))).unzip();
    let warm = percentile(ours, 0.5);
    report("check: warm", format!("{warm:.0} ms"));
    if let Some(theirs) = theirs.into_iter().collect::<Option<Vec<_>>>().map(|times| percentile(times, 0.5)) {
        report("ctxlint", format!("{theirs:.0} ms, {:.1} times as long", theirs / warm));
    }
}
