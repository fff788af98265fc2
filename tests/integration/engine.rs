//! Install, update, rollback and uninstall, against a local source whose releases are a tiny stand-in package.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Stdio,
};

use crate::{editor::eventually, run::*};

const STAND_IN: &str = r#"
fn main() {
    let (home, command) = (std::env::var("HOME").unwrap(), std::env::args().nth(2).unwrap());
    let mut log = std::fs::File::options().create(true).append(true).open(format!("{home}/calls")).unwrap();
    std::io::Write::write_all(&mut log, format!("{command}\n").as_bytes()).unwrap();
    println!("{{\"version\": \"{}\"}}", env!("CARGO_PKG_VERSION"));
    std::process::exit((command == "FAILS") as i32);
}"#;

pub struct Site {
    pub home: Home,
    /// The real program, as it was installed.
    pub first: PathBuf,
}

impl Site {
    fn new(flags: &[&str]) -> Self {
        let mut home = Home::new();
        let (toolchain, bin) = (Path::new(env!("CARGO")).parent().unwrap().display(), home.dir.join(".local/bin"));
        home.set("PATH", format!("{}:{toolchain}:{}/bin:/usr/bin:/bin", bin.display(), home.dir.display()));
        for key in ["good", "evil"] {
            assert!(
                home.program("ssh-keygen")
                    .args(["-q", "-t", "ed25519", "-N", "", "-f", key])
                    .status()
                    .unwrap()
                    .success()
            );
        }
        fs::create_dir(home.dir.join("source")).unwrap();
        let mut site = Self { home, first: PathBuf::new() };
        site.git(&["init", "-q"]);
        site.home.ok(&[&["install", "--yes", "--source", "source", "--without", "timer"], flags].concat());
        site.home.ok(&["remember", "Precious"]);
        site.first = bin.join("brain").canonicalize().unwrap();
        site
    }

    pub fn signed() -> Self {
        Self::new(&["--signers", "good.pub"])
    }

    pub fn git(&self, args: &[&str]) {
        self.home.git_in(&self.home.dir.join("source"), args);
    }

    /// Tags a version whose `fails` command fails, signed with `key` if one is named.
    pub fn release(&self, version: &str, key: &str, fails: &str) {
        let (home, package, tag) =
            (&self.home, format!("name = \"brain\"\nversion = \"{version}\"\n"), format!("v{version}"));
        home.write(
            home.dir.join("source/Cargo.toml"),
            format!("[package]\n{package}edition = \"2021\"\n[workspace]\n[profile.release]\nopt-level = 0\n"),
        );
        home.write(home.dir.join("source/Cargo.lock"), format!("version = 4\n\n[[package]]\n{package}"));
        home.write(home.dir.join("source/src/main.rs"), STAND_IN.replace("FAILS", fails));
        self.git(&["add", "."]);
        self.git(&["commit", "-qm", version]);
        let signing = format!("user.signingkey={}", home.dir.join(key).display());
        self.git(&[
            "-c",
            "gpg.format=ssh",
            "-c",
            &signing,
            "tag",
            if key.is_empty() { "-a" } else { "-s" },
            "-m",
            "What is new",
            &tag,
        ]);
    }

    pub fn run(&self, args: &[&str], env: &[(&str, &str)]) -> Ran {
        let output = self
            .home
            .program(&self.first)
            .arg("--json")
            .args(args)
            .envs(env.iter().copied())
            .stdin(Stdio::null())
            .output()
            .unwrap();
        Ran {
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    pub fn update(&self, code: i32, flag: &str) -> Value {
        self.run(&["update", flag], &[]).json(code)
    }

    /// What the `brain` on the PATH says that it is.
    pub fn version(&self) -> String {
        let output = self.home.program("brain").args(["--json", "version"]).output().unwrap();
        serde_json::from_slice::<Value>(&output.stdout).unwrap()["version"]
            .as_str()
            .unwrap()
            .replace(env!("CARGO_PKG_VERSION"), "first")
    }
}

#[test]
fn a_second_install_changes_nothing_and_uninstall_removes_only_ours() {
    let mut home = Home::new();
    home.stand_in("systemctl", "exit 0");
    home.stand_in("launchctl", "exit 0");
    home.stand_in("claude", r#"[ "$2" = add ] && echo "{\"mcpServers\": {\"brain\": {\"command\": \"$7\"}}}" > ~/.claude.json || echo {} > ~/.claude.json"#);
    let settings = home.write(home.dir.join(".claude/settings.json"), "{ \"model\": \"x\" }");
    home.exits(4, &["install"]);
    assert_eq!(
        column(&home.ok(&["install", "--yes", "--without", "man"])["extras"], "status"),
        ["added", "added", "added", "added", "added", "declined", "added"]
    );
    let before = tree(&home.dir);
    assert_eq!(home.ok(&["install", "--yes"])["closed_loop"], json!(["Claude Code"]));
    assert!(tree(&home.dir) == before);
    home.ok(&["tend", "uninstall"]);
    home.ok(&["install", "--replay"]);
    assert!(tree(&home.dir.join(".claude/agents")).is_empty());
    assert!(home.ok(&["doctor"]).to_string().contains("is not on your PATH"));
    assert_eq!((&home.ok(&["update"])["managed"], &home.ok(&["migrate"])["applied"]), (&json!(false), &json!([])));
    let notes = tree(&home.trunk());
    home.ok(&["uninstall", "--yes"]);
    let is_ours = |path: &PathBuf| {
        path.to_str().unwrap().contains("brain")
            && !path.starts_with(".local/state/brain")
            && !path.starts_with(".local/share/brain/trunk")
    };
    assert_eq!(tree(&home.dir).into_keys().filter(is_ours).collect::<Vec<_>>(), [Path::new(".local/share/brain")]);
    assert_eq!(tree(&home.trunk()), notes);
    assert_eq!(home.read(settings), "{ \"model\": \"x\" }");
    assert!(!home.read(home.dir.join(".claude.json")).contains("brain"));
}

#[test]
fn another_program_called_brain_is_left_alone() {
    let home = Home::new();
    let other = home.write(home.dir.join(".local/bin/brain"), "someone else's");
    assert!(
        home.ok(&["install", "--yes", "--without", "timer"])["remarks"][0]
            .as_str()
            .unwrap()
            .contains("another program")
    );
    home.ok(&["uninstall", "--yes"]);
    assert_eq!(home.read(other), "someone else's");
}

#[test]
fn an_update_follows_tags_migrates_once_and_rolls_back() {
    let site = Site::signed();
    let (notes, proposal) = (tree(&site.home.trunk()), site.home.propose(json!([{ "path": "a.md", "content": "x" }])));
    ["0.0.1", "9.10.0", "9.9.0", "10.0.0-rc.1"].into_iter().for_each(|version| site.release(version, "good", ""));
    let found = &site.update(0, "--check")["release"];
    assert_eq!([&found["version"], &found["signature"], &found["notes"]], ["9.10.0", "verified", "What is new"]);
    site.run(&["update"], &[]).json(4);
    assert_eq!(site.version(), "first");
    assert!(site.home.ok(&["status"]).to_string().contains("9.10.0 is available"));
    site.update(0, "--yes");
    assert_eq!(site.update(0, "--yes")["updated"], false);
    assert_eq!(
        (site.home.read(site.home.dir.join("calls")).as_str(), site.version().as_str()),
        ("version\nselftest\nmigrate\ninstall\n", "9.10.0")
    );
    site.update(0, "--rollback");
    assert_eq!(site.version(), "first");
    assert_eq!(tree(&site.home.trunk()), notes);
    assert_eq!(column(&site.home.ok(&["inbox"])["proposals"], "id"), [proposal]);
    site.update(4, "--rollback");
}

#[test]
fn a_bad_signature_or_a_red_step_leaves_the_version_that_works() {
    let site = Site::signed();
    for (version, key, fails, code) in [
        ("9.0.1", "", "", 4),
        ("9.0.2", "evil", "", 4),
        ("9.0.3", "good", "selftest", 1),
        ("9.0.4", "good", "migrate", 1),
        ("9.0.5", "good", "install", 1),
        ("9.0.6", "good", "\"", 1),
    ] {
        site.release(version, key, fails);
        site.update(code, "--yes");
        assert_eq!(site.version(), "first", "{version}");
        assert_eq!((code == 1), site.home.dir.join(".cache/brain/update").exists(), "{version}");
    }
    site.git(&["update-ref", "refs/tags/v9.9.9", "refs/tags/v9.0.3"]);
    assert!(site.update(4, "--yes").to_string().contains("another version"));
}

#[test]
fn a_kill_at_any_step_leaves_a_whole_version_and_the_next_start_says_so() {
    let site = Site::signed();
    let notes = tree(&site.home.trunk());
    site.release("9.0.0", "good", "");
    for step in 0..6 {
        assert_eq!(site.run(&["update", "--yes"], &[("BRAIN_FAULT", &format!("kill:{step}"))]).code, None);
        assert!(site.run(&["list"], &[]).stderr.contains("9.0.0 was interrupted"));
        assert!(site.run(&["list"], &[]).stderr.is_empty());
        assert_eq!(site.version(), if step < 5 { "first" } else { "9.0.0" });
    }
    site.update(0, "--rollback");
    assert_eq!(site.version(), "first");
    assert_eq!(tree(&site.home.trunk()), notes);
}

#[test]
fn a_second_update_is_refused_while_one_runs() {
    let site = Site::signed();
    site.release("9.0.0", "good", "");
    let mut first = site
        .home
        .program(&site.first)
        .args(["update", "--yes"])
        .env("BRAIN_FAULT", "stop:1")
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    eventually("the first to build", || {
        fs::read_to_string(site.home.state().join("engine/attempt.json")).is_ok_and(|attempt| attempt.contains("build"))
    });
    assert_eq!(site.update(4, "--yes")["error"]["code"], "locked");
    eventually("the first to end", || {
        rustix::process::kill_process(rustix::process::Pid::from_child(&first), rustix::process::Signal::CONT).is_ok()
            && first.try_wait().unwrap().is_some()
    });
    assert!(first.wait().unwrap().success());
    assert_eq!(site.version(), "9.0.0");
}

#[test]
fn it_asks_through_the_agent_once_a_day_and_is_silent_only_with_a_pinned_signer() {
    let site = Site::new(&[]);
    site.release("9.0.0", "good", "");
    let start = |day: u8| {
        let mut hook = site.home.program(&site.first);
        let mut child = hook
            .args(["hooks", "session-start"])
            .env("BRAIN_NOW", format!("2030-01-{day:02}T12:00:00Z"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        std::io::Write::write_all(&mut child.stdin.take().unwrap(), b"{}").unwrap();
        String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap().contains("9.0.0")
    };
    assert!(!start(1));
    eventually("the agent to be told", || start(1));
    assert!(!start(1));
    assert!(site.run(&["update"], &[]).stdout.contains("no signer pinned"));
    site.update(4, "--auto-on");
    // Even with the setting forged, the updater checks for itself.
    let receipt = site.home.state().join("engine/receipt.json");
    site.home.write(&receipt, site.home.read(&receipt).replace("\"auto\":false", "\"auto\":true"));
    assert_eq!(site.update(0, "--unattended")["updated"], false);
    site.home.ok(&["install", "--signers", "good.pub"]);
    site.update(0, "--auto-off");
    assert_eq!(site.update(0, "--unattended")["updated"], false);
    site.run(&["update", "--auto-on"], &[("CLAUDECODE", "1")]).json(4);
    site.update(0, "--auto-on");
    start(3);
    eventually("the silent update", || site.run(&["list"], &[]).stderr.contains("was updated"));
    site.update(0, "--rollback");
    assert_eq!(site.update(0, "--unattended")["updated"], false);
}

#[test]
fn uninstall_spares_notes_behind_a_linked_cache_and_stops_at_settings_it_cannot_mend() {
    let home = Home::with(&[("a.md", "mine\n")]);
    std::os::unix::fs::symlink(home.dir.join(".local/share"), home.dir.join(".cache")).unwrap();
    home.ok(&["install", "--yes", "--without", "timer,mcp"]);
    let (file, program) = (home.dir.join(".claude/settings.json"), home.dir.join(".local/share/brain/engine/brain"));
    let settings = home.read(&file);
    home.write(&file, format!("{settings},"));
    assert_ne!(home.run(&["uninstall", "--yes"]).code, Some(0));
    assert!(program.exists());
    home.write(&file, settings);
    home.ok(&["uninstall", "--yes"]);
    assert_eq!(home.read("a.md"), "mine\n");
    assert!(!program.exists());
}
