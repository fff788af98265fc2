//! `selftest`: runs the program's main commands in a scratch home with an empty environment, so that only the code is judged.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

use serde::Serialize;
use serde_json::{Value, json};

use crate::{
    store::activity::background::WORKER_LOCK,
    sys::{
        display::clip,
        error::{Code, Error, IoContext, Result},
        paths::Paths,
        process,
        state::Lock,
    },
};

#[derive(Debug, Clone, Serialize)]
pub struct SelftestCheck {
    pub name: &'static str,
    pub pass: bool,
    pub detail: Option<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct SelftestReport {
    pub pass: bool,
    pub checks: Vec<SelftestCheck>,
}

impl SelftestReport {
    pub fn require_pass(&self) -> Result<()> {
        let Some(failed) = self.checks.iter().find(|check| !check.pass) else { return Ok(()) };
        let message =
            format!("the selftest failed at {}: {}", failed.name, failed.detail.as_deref().unwrap_or_default());
        Err(Error::new(Code::Update, message, "Nothing was installed. Please report this."))
    }
}

struct ScratchHome<'a> {
    program: &'a Path,
    paths: Paths,
}

type CheckResult<T = ()> = Result<T, String>;

const RULE: &str = "Never retry a charge more than 3 times";

fn expect(is_so: bool, what: &str) -> CheckResult {
    if is_so { Ok(()) } else { Err(format!("expected {what}")) }
}

impl ScratchHome<'_> {
    fn run(&self, args: &[&str], input: &str) -> CheckResult<Value> {
        let mut command = Command::new(self.program);
        command.env_clear().env("HOME", &self.paths.home).current_dir(&self.paths.home).arg("--json").args(args);
        let finished = process::run(&mut command, input, Duration::from_secs(120)).map_err(|error| error.message)?;
        let report: Value = serde_json::from_str(&finished.stdout)
            .map_err(|_| format!("`{}` printed no JSON: {}", args[0], clip(&finished.stderr, 200)))?;
        match report["error"]["message"].as_str() {
            Some(message) => Err(format!("`{}`: {message}", args[0])),
            None => Ok(report),
        }
    }

    fn note(&self) -> PathBuf {
        self.paths.trunk().join("projects/shop/retries.md")
    }

    fn recall(&self) -> CheckResult {
        self.run(&["remember", RULE, "--project", "shop", "--name", "retries"], "")?;
        let found = self.run(&["recall", "retrying charges"], "")?;
        expect(found["results"][0]["name"] == "retries", "the note to be found")
    }

    fn gate(&self) -> CheckResult {
        let note = self.note().to_string_lossy().into_owned();
        let lossy = fs::read_to_string(&note).unwrap_or_default().replace("Never retry", "Retry");
        expect(self.run(&["wash", "gate", &note, &note], "")?["pass"] == true, "an unchanged note to pass")?;
        expect(self.run(&["wash", "gate", &note, "-"], &lossy)?["pass"] == false, "a lost negation to be blocked")
    }

    fn transaction(&self) -> CheckResult {
        let before = fs::read(self.note()).ok();
        self.run(&["edit", "retries", "--file", "-"], "changed\n")?;
        expect(fs::read(self.note()).ok() != before, "the edit to be written")?;
        self.run(&["undo"], "")?;
        expect(fs::read(self.note()).ok() == before, "undo to restore every byte")
    }

    fn knit(&self, teammate: &Self) -> CheckResult {
        let bundle = self.paths.home.join("bundle").to_string_lossy().into_owned();
        let shared = self.run(&["knit", "share", "shop", "--yes", "--file", &bundle], "")?;
        let pulled =
            teammate.run(&["knit", "pull", shared["code"].as_str().unwrap_or_default(), "--file", &bundle], "")?;
        teammate.run(&["inbox", "accept", pulled["proposal"].as_str().unwrap_or_default()], "")?;
        let received = fs::read_to_string(teammate.note()).unwrap_or_default();
        expect(received.contains(RULE), "the fact to reach the teammate")
    }

    fn hooks(&self) -> CheckResult {
        // Held, so that no worker starts and outlives the scratch home.
        let _lock = Lock::named(&self.paths, WORKER_LOCK, Duration::ZERO).map_err(|error| error.message)?;
        // Its own checkout, since the temporary folder may lie in someone else's.
        fs::create_dir_all(self.paths.home.join("shop/.git")).map_err(|cause| cause.to_string())?;
        let input = json!({ "session_id": "selftest", "cwd": self.paths.home.join("shop"), "prompt": "?brain retry" })
            .to_string();
        for hook in ["session-start", "prompt"] {
            let reply = self.run(&["hooks", hook], &input)?;
            expect(reply.to_string().contains(RULE), &format!("the {hook} hook to name the note"))?;
        }
        Ok(())
    }
}

/// Tests the program that is running.
pub fn run() -> Result<SelftestReport> {
    let program = &std::env::current_exe().during("find", "this program".as_ref())?;
    let new_home = || tempfile::tempdir().during("create", "a temporary folder".as_ref());
    let homes = [new_home()?, new_home()?];
    let [own, teammate] =
        homes.each_ref().map(|home| ScratchHome { program, paths: Paths::under(home.path(), home.path()) });
    let outcomes = [
        ("recall", own.recall()),
        ("gate", own.gate()),
        ("transaction and undo", own.transaction()),
        ("knit", own.knit(&teammate)),
        ("hooks", own.hooks()),
    ];
    let checks = outcomes.map(|(name, outcome)| SelftestCheck { name, pass: outcome.is_ok(), detail: outcome.err() });
    Ok(SelftestReport { pass: checks.iter().all(|check| check.pass), checks: checks.into() })
}
