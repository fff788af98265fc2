//! The registry of checks: each one's fixture, snapshot and repairs, and the manual's tables.
//!
//! A fixture is `tests/fixtures/checks/ID.txt`. "Adding a check" in `docs/architecture.md` has its format.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use rayon::prelude::*;

use crate::{contract::assert_generated, doctor::check, run::*};

const TOP: &str = env!("CARGO_MANIFEST_DIR");
const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/checks");
const NOW: &str = "2026-03-20T12:00:00Z";

/// What `doctor explain` says of each check, in the registry's order.
fn registry() -> Vec<Value> {
    let home = Home::new();
    let refusal = home.exits(3, &["doctor", "explain", "no-such-check"]);
    let ids = refusal["error"]["choices"].as_array().unwrap();
    ids.iter().map(|id| home.ok(&["doctor", "explain", id.as_str().unwrap()])).collect()
}

/// A home that a fixture has laid out, and the command that checks it.
struct Case {
    id: String,
    home: Home,
    command: Vec<String>,
}

impl Case {
    fn new(id: &str) -> Self {
        let mut home = Home::new();
        for name in ["BRAIN_NOW", "GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"] {
            home.set(name, NOW);
        }
        for role in ["AUTHOR", "COMMITTER"] {
            home.set(&format!("GIT_{role}_NAME"), "Test");
            home.set(&format!("GIT_{role}_EMAIL"), "test@example.com");
        }
        let memory = home.memory_of("shop");
        home.set("MEMORY", &memory);
        home.set("TRUNK", home.trunk());
        home.set("BRAIN", BRAIN);
        home.repository("shop", &[]);
        home.enter("shop");
        let mut command = "doctor --all";
        let fixture = format!("\n{}", fs::read_to_string(format!("{FIXTURES}/{id}.txt")).unwrap());
        for step in fixture.trim_end().split("\n-- ").skip(1) {
            let (header, body) = step.split_once('\n').unwrap_or((step, ""));
            let header = header.strip_suffix(" --").unwrap_or_else(|| panic!("{id}: `{header}` must end in ` --`"));
            if let Some(typed) = header.strip_prefix("check with ") {
                command = typed;
            } else if header == "commit" {
                home.git_in(&home.cwd, &["add", "-A"]);
                home.git_in(&home.cwd, &["commit", "-q", "--allow-empty", "-m", "Work"]);
            } else if header == "sh" {
                let output = home.program("sh").args(["-ec", body]).output().unwrap();
                assert!(output.status.success(), "{id}: {body}\n{}", String::from_utf8_lossy(&output.stderr));
            } else {
                let (top, rest) = header.split_once('/').unwrap_or_default();
                let file = match top {
                    "~" => home.dir.join(rest),
                    "$TRUNK" => home.trunk().join(rest),
                    "$MEMORY" => memory.join(rest),
                    _ => home.cwd.join(header),
                };
                home.write(file, format!("{body}\n"));
            }
        }
        Self { id: id.into(), home, command: command.split(' ').map(String::from).collect() }
    }

    fn report(&self, more: &[&str]) -> Value {
        let ran = self.home.run(&[&["--json"], &strs(&self.command)[..], more].concat());
        assert!(matches!(ran.code, Some(0 | 1)), "{}: {}{}", self.id, ran.stdout, ran.stderr);
        serde_json::from_str(&ran.stdout).unwrap()
    }

    fn findings(&self, report: &Value) -> Vec<Value> {
        let lists = [&check(report, &self.id)["findings"], &report["to_compare"]];
        lists.into_iter().filter_map(Value::as_array).flatten().cloned().collect()
    }

    /// Every file of the home but git's and the cache's, by the name that a fixture gives it.
    fn files(&self) -> BTreeMap<String, Vec<u8>> {
        let memory = self.home.memory_of("shop");
        let memory = memory.strip_prefix(&self.home.dir).unwrap().to_str().unwrap();
        let files =
            tree(&self.home.dir).into_iter().filter(|(path, (mode, _))| *mode != 0 && !path.starts_with(".cache"));
        files.map(|(path, (_, bytes))| (path.to_str().unwrap().replace(memory, "$MEMORY"), bytes)).collect()
    }

    /// Applies each repair on its own, and fails unless that takes its finding away and brings no other.
    fn repair(&self, first: &Value) {
        let repairable = |report: &Value| {
            Vec::from_iter(self.findings(report).into_iter().filter(|finding| finding["repair"].is_string()))
        };
        let (id, mut report) = (&self.id, first.clone());
        while let Some(finding) = repairable(&report).first() {
            let fixed = self.report(&["--fix", finding["id"].as_str().unwrap()]);
            match fixed["proposal"].as_str() {
                Some(proposal) if id == "reach" => crate::reach::accept_with_its_losses(&self.home, proposal),
                Some(proposal) => _ = self.home.ok(&["inbox", "accept", proposal]),
                None => {}
            }
            let after = self.report(&[]);
            let is_left = self.findings(&after).iter().flat_map(places).any(|place| places(finding).contains(&place));
            assert!(!is_left, "{id}: its repair did not remove {finding}");
            assert!(repairable(&after).len() < repairable(&report).len(), "{id}: the repairs do not converge");
            report = after;
        }
        let new: Vec<_> = all_messages(&report).difference(&all_messages(first)).cloned().collect();
        assert_eq!(new, [""; 0], "{id}: its repairs caused new findings");

        let before = self.files();
        let again = self.report(&["--fix", id]);
        assert_eq!([&again["proposal"], &again["repaired"]], [&Value::Null, &json!([])], "{id}: a second run");
        assert!(self.files() == before, "{id}: a second run changed a file");
    }

    /// Its findings, and what their repairs did to the notes.
    fn snapshot(&self, explained: &Value) -> String {
        let (id, report) = (&self.id, self.report(&[]));
        let findings = self.findings(&report);
        let all: Vec<_> = findings.iter().flat_map(places).collect();
        assert!(!all.is_empty(), "{id}: its fixture has no finding");
        let shown: BTreeSet<_> = all.iter().filter_map(|place| place["reason"].as_str().map(String::from)).collect();
        let declared = BTreeSet::from_iter(column(&explained["reasons"], "id"));
        assert_eq!(shown, declared, "{id}: its fixture must show each reason that it lists");
        let has_repair = all.iter().any(|place| place["repair"].is_string());
        assert_eq!(has_repair, explained["repair"].is_string(), "{id}: its fixture must show the repair that it lists");

        let mut text = String::new();
        for finding in &findings {
            text += &describe(finding);
            text.extend(
                finding["places"].as_array().into_iter().flatten().map(|place| format!("  {}", describe(place))),
            );
        }
        if has_repair {
            let before = self.files();
            self.repair(&report);
            text += &diff_of_notes(&before, &self.files());
        }
        // No snapshot should trip a scanner for tokens or for invisible text.
        let text = regex::Regex::new(r"ghp_\w+|[\u{e0000}-\u{e007f}]+").unwrap().replace_all(&text, "[redacted]");
        text.replace(self.home.dir.to_str().unwrap(), "~").replace(&slug_of(&self.home), "HOME")
    }
}

fn places(finding: &Value) -> Vec<&Value> {
    finding["places"].as_array().map_or(vec![finding], |places| places.iter().collect())
}

/// Of the checks of notes. Accepting a proposal may start the trunk, which the checks of the set-up then speak of.
fn all_messages(report: &Value) -> BTreeSet<String> {
    let findings = report["checks"].as_array().unwrap().iter().flat_map(|check| check["findings"].as_array().unwrap());
    findings
        .flat_map(places)
        .filter(|place| place["root"].is_string())
        .map(|place| place["message"].to_string())
        .collect()
}

/// How Claude Code spells the home folder in the name of a project.
fn slug_of(home: &Home) -> String {
    home.dir.to_str().unwrap().replace(|letter: char| !letter.is_ascii_alphanumeric(), "-")
}

fn describe(finding: &Value) -> String {
    let [status, path, message] = ["status", "path", "message"].map(|field| finding[field].as_str().unwrap());
    let remark = |field: &str| finding[field].as_str().map(|text| format!(" [{field}: {text}]")).unwrap_or_default();
    let suggested = if finding["suggestion"] == true { " [suggested]" } else { "" };
    format!("{status} {path}:{}: {message}{}{}{suggested}\n", finding["line"], remark("reason"), remark("repair"))
}

fn diff_of_notes(before: &BTreeMap<String, Vec<u8>>, after: &BTreeMap<String, Vec<u8>>) -> String {
    const MAX_LINES: usize = 30;
    let paths: BTreeSet<_> = before.keys().chain(after.keys()).filter(|path| path.ends_with(".md")).collect();
    let diff = |path: &String| {
        let [old, new] = [before, after]
            .map(|files| String::from_utf8_lossy(files.get(path).map_or(&[], Vec::as_slice)).replace('\r', "␍\n"));
        let diff = similar::TextDiff::from_lines(&*old, &*new).unified_diff().context_radius(0).to_string();
        let lines = diff.lines().filter(|line| line.starts_with(['-', '+'])).take(MAX_LINES);
        format!("\n-- {path} --\n{}", String::from_iter(lines.map(|line| format!("{line}\n"))))
    };
    paths.into_iter().filter(|path| before.get(*path) != after.get(*path)).map(diff).collect()
}

#[test]
fn every_check_has_a_fixture_and_every_fixture_a_check() {
    let files = fs::read_dir(FIXTURES).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut ids = column(&registry().into(), "id");
    ids.sort();
    let expected: Vec<_> = ids.iter().map(|id| format!("{id}.txt")).collect();
    assert_eq!(Vec::from_iter(BTreeSet::from_iter(files)), expected);
}

/// `CHECK=links` runs one fixture.
#[test]
fn each_fixture_gives_its_snapshot_and_its_repairs_converge() {
    let only = std::env::var("CHECK").ok();
    let mut checks = registry();
    checks.retain(|explained| only.as_ref().is_none_or(|only| explained["id"] == **only));
    assert!(!checks.is_empty(), "there is no check {only:?}");
    let failure = |explained: &Value| {
        let id = explained["id"].as_str().unwrap();
        let run = || {
            insta::with_settings!({ snapshot_path => "../../snapshots/checks", prepend_module_to_snapshot => false, omit_expression => true }, {
                insta::assert_snapshot!(id, Case::new(id).snapshot(explained));
            });
        };
        std::panic::catch_unwind(run).err().map(|_| id.to_owned())
    };
    let failed: Vec<_> = checks.par_iter().filter_map(failure).collect();
    assert_eq!(failed, [""; 0], "the fixtures of these checks failed, as is told above");
}

#[test]
fn a_reason_is_named_in_the_listing_and_described_by_explain() {
    let case = Case::new("links");
    assert!(!case.home.run(&["doctor"]).stdout.contains("planned-note"));
    assert!(case.home.run(&["doctor", "--all"]).stdout.contains("is not written yet  (minor: planned-note)"));
    assert!(case.home.run(&["doctor", "explain", "links"]).stdout.contains("planned-note: A link to a note not yet"));
}

#[test]
fn the_manuals_tables_are_current() {
    let (mut notes, mut setup, mut reasons) = (String::new(), String::new(), BTreeMap::<_, Vec<_>>::new());
    for check in registry() {
        let [id, finds, repair] = ["id", "finds", "repair"].map(|field| check[field].as_str().unwrap_or_default());
        let mark = if check["needs"] == "memory-layout" { " †" } else { "" };
        let table = if check["depends_on"] == json!(["setup"]) { &mut setup } else { &mut notes };
        *table += &format!("| `{id}`{mark} | {finds} | {repair} |\n");
        for reason in column(&check["reasons"], "id").into_iter().zip(column(&check["reasons"], "description")) {
            reasons.entry(reason).or_default().push(format!("`{id}`"));
        }
    }
    let reasons = reasons.iter().map(|((id, when), checks)| format!("| `{id}` | {when} | {} |\n", checks.join(", ")));
    let mut manual = fs::read_to_string(Path::new(TOP).join("docs/doctor.md")).unwrap();
    for (name, heads, rows) in [
        ("notes", "Check | Finds | Repair", notes),
        ("set-up", "Check | Finds | Repair", setup),
        ("reasons", "Reason | When | Checks", reasons.collect()),
    ] {
        let marker = format!("<!-- generated: {name} -->\n");
        let start = manual.find(&marker).unwrap_or_else(|| panic!("docs/doctor.md lacks {marker}")) + marker.len();
        let end = start + manual[start..].find("<!-- end -->").unwrap();
        manual.replace_range(start..end, &format!("| {heads} |\n|---|---|---|\n{rows}"));
    }
    assert_generated("docs/doctor.md", &manual);
}
