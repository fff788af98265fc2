//! The whole product on a hostile disk, and with many writers at once.

use std::{
    ffi::OsStr,
    fs,
    os::unix::{ffi::OsStrExt, fs::symlink},
    process::Stdio,
    time::Duration,
};

use crate::{editor::*, pty::Session, run::*};

const READERS: [&str; 12] = [
    "list",
    "recall cache --lines",
    "doctor",
    "status",
    "review",
    "changes",
    "wash gauge",
    "map",
    "leakcheck",
    "inbox",
    "log",
    "drain",
];

/// The command's JSON. It did not panic, and if it failed it said why and what to do.
#[track_caller]
fn answers(home: &Home, command: &str) -> Value {
    let ran = home.run(&command.split(' ').chain(["--json"]).collect::<Vec<_>>());
    let report = ran.json(ran.code.filter(|code| *code <= 4).unwrap_or(0));
    assert!(report["error"].is_null() || report["error"]["hint"] != "", "{command}: {report}");
    report
}

#[test]
fn odd_files_hang_nothing_and_each_one_left_out_is_named() {
    let (long, nested) = ("cache [[a *b `c ".repeat(1 << 16), "- ".repeat(10_000) + "cache\n");
    let home = Home::with(&[
        ("Case.md", "cache one\n"),
        ("case.md", "cache two\n"),
        ("line.md", &long),
        ("nested.md", &nested),
    ]);
    let file = |name: &str| home.trunk().join(name);
    fs::File::create(file("huge.md")).unwrap().set_len(50 << 20).unwrap();
    [("loop.md", "loop.md"), (".", "self")].iter().for_each(|(target, name)| symlink(target, file(name)).unwrap());
    assert!(home.program("mkfifo").arg(file("x.md")).status().unwrap().success());
    // Some file systems refuse such a name, or take the two cases for one.
    let has_odd_name = fs::write(home.trunk().join(OsStr::from_bytes(b"bad\xff.md")), "cache").is_ok();
    let before = tree(&home.trunk());
    for command in READERS.into_iter().chain(["wash plan"]) {
        assert!(answers(&home, command)["error"].is_null(), "{command}");
    }
    let report = answers(&home, "doctor").to_string();
    assert!(
        ["not a regular file", "larger than the limit", "symbolic links"].iter().all(|cause| report.contains(cause))
    );
    assert_eq!(report.contains("not UTF-8"), has_odd_name);
    for (command, cause) in
        [("show huge", "16 MB"), ("edit x.md --file /dev/null", "regular file"), ("archive loop.md", "symbolic links")]
    {
        assert!(answers(&home, command)["error"]["message"].as_str().unwrap().contains(cause), "{command}");
    }
    assert!(tree(&home.trunk()) == before);
}

#[test]
fn any_state_file_can_be_cut_short_without_costing_a_note() {
    let home = crate::compatibility::stored();
    let notes = tree(&home.trunk());
    let files = tree(&home.state()).into_iter().filter(|(_, (mode, bytes))| *mode != 0 && !bytes.is_empty());
    // One file stands for each folder of its kind.
    let files: std::collections::BTreeMap<_, _> = files
        .map(|(path, (_, bytes))| {
            (
                path.iter()
                    .take(1 + usize::from(path.starts_with("knit") || path.starts_with("observer")))
                    .collect::<std::path::PathBuf>(),
                (path, bytes),
            )
        })
        .collect();
    for (path, bytes) in files.into_values() {
        fs::write(home.state().join(&path), &bytes[..bytes.len() / 2]).unwrap();
        for command in
            ["recall pool", "status", "changes", "inbox", "log", "doctor", "knit list", "observe why", "drain"]
        {
            let error = answers(&home, command)["error"].take();
            let name = path.file_name().unwrap().to_str().unwrap();
            assert!(
                error.is_null() || error["message"].as_str().unwrap().contains(&name[..name.len().min(6)]),
                "{path:?}, {command}: {error}"
            );
        }
        home.hook("session-start", "one", json!({}));
        fs::write(home.state().join(&path), bytes).unwrap();
    }
    assert!(tree(&home.trunk()) == notes);
}

#[test]
fn a_read_only_folder_refuses_the_whole_change_and_says_so() {
    let home = Home::with(&[("a.md", "one\n"), ("locked/b.md", "two\n")]);
    let accept = home.acceptance(
        &home.propose(json!([{ "path": "a.md", "content": "1\n" }, { "path": "locked/b.md", "content": "2\n" }])),
    );
    let locked = home.trunk().join("locked");
    chmod(&locked, 0o500);
    // Permissions do not bind root, unless it gives up the right to override them.
    let mut command = home.program(if rustix::process::geteuid().is_root() { "setpriv" } else { "env" });
    command.args(rustix::process::geteuid().is_root().then_some("--bounding-set=-dac_override"));
    let output = command.arg(BRAIN).args(&accept).output().unwrap();
    chmod(&locked, 0o700);
    assert!(String::from_utf8_lossy(&output.stderr).contains("Permission denied"), "{output:?}");
    assert_eq!([home.read("a.md"), home.read("locked/b.md")], ["one\n", "two\n"]);
    home.ok(&strs(&accept));
}

#[test]
fn two_consoles_twenty_hooks_an_editor_and_kills_lose_nothing() {
    let home = shop();
    home.write("lessons/shared.md", "- line 0\n");
    home.ok(&["changes"]);
    std::thread::scope(|scope| {
        let home = &home;
        for console in ["left", "right"] {
            scope.spawn(move || {
                let mut session = Session::start(home, &["tui"]);
                session.expect("Today");
                for number in 0..3 {
                    session.send(&format!("+{console} fact {number}\r")).expect("Remember it as");
                    session.send("\r").expect(&format!("{console}-fact-{number}"));
                }
            });
        }
        for number in 0..20 {
            scope.spawn(move || {
                let id = format!("task{number:04}");
                home.converse(&id, &[said("user", format!("Conversation {number}"))]);
                home.hook("session-end", &id, json!({}));
            });
        }
        scope.spawn(move || {
            for number in 0..12 {
                let mut command = home.program(BRAIN);
                let mut child =
                    command.args(["remember", &format!("killed {number}")]).stdout(Stdio::null()).spawn().unwrap();
                std::thread::sleep(Duration::from_millis(number * number * 3));
                child.kill().and_then(|()| child.wait()).unwrap();
            }
        });
        for number in 1..=30 {
            home.write("lessons/shared.md", home.read("lessons/shared.md") + &format!("- line {number}\n"));
            std::thread::sleep(Duration::from_millis(20));
        }
    });
    home.ok(&["audit", "--recover"]);
    home.drain();
    let (index, notes) = (home.read("MEMORY.md"), column(&home.ok(&["list"])["notes"], "path"));
    let written: Vec<_> = notes.iter().filter(|path| path.contains("-fact-") || path.contains("killed")).collect();
    assert_eq!(written.iter().filter(|path| path.contains("-fact-")).count(), 6);
    assert!(written.iter().all(|path| index.contains(*path)), "{index}");
    assert_eq!(index.matches("](").count(), written.len(), "{index}");
    assert_eq!(
        (home.read("lessons/shared.md").lines().count(), tree(&home.trunk().join("sessions/archive")).len()),
        (31, 20)
    );
    assert!(tree(&home.trunk()).keys().all(|path| !path.to_string_lossy().contains(".tmp")));
}
