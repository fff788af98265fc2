//! Git in every layout. This file makes the repositories, and has the helpers that the tests share.

mod branches;
mod ignored;
mod links;
mod reading;

use std::{
    fs,
    os::unix::fs::{MetadataExt, symlink},
    path::Path,
};

use crate::{doctor::check, run::*};

const KEPT: &str = "# Rules\n\n- Always run the tests before you commit.\n";
const RULE: &str = "- Never push to main.\n";
const OWN_RULE: &str = "- Never edit the generated client by hand.\n";

fn whole() -> String {
    format!("{KEPT}{RULE}")
}

impl Home {
    #[track_caller]
    fn here(&self, args: &[&str]) -> String {
        self.git_in(&self.cwd, args)
    }

    fn put(&self, path: &str, text: &str) {
        self.write(self.cwd.join(path), text);
    }

    fn text_of(&self, path: &str) -> String {
        fs::read_to_string(self.cwd.join(path)).unwrap()
    }

    fn commit_file(&self, path: &str, text: &str) -> String {
        self.put(path, text);
        self.here(&["add", "-A"]);
        self.here(&["commit", "-qm", "Edit"]);
        self.here(&["rev-parse", "HEAD"]).trim().to_owned()
    }

    #[track_caller]
    fn revert_all(&self) {
        for change in self.waiting() {
            self.ok(&["changes", "revert", change.split_once(' ').unwrap().1]);
        }
    }

    /// Runs git commands that are separated by `;`. `lose` commits the loss of a rule, and `brain` looks for changes.
    #[track_caller]
    fn play(&self, steps: &str) {
        for step in steps.split(';').map(str::trim) {
            match step {
                "lose" => _ = self.commit_file("CLAUDE.md", &self.text_of("CLAUDE.md").replace(RULE, "")),
                "add" => _ = self.commit_file("CLAUDE.md", &(self.text_of("CLAUDE.md") + OWN_RULE)),
                "work" => _ = self.commit_file("src/new.rs", &(self.text_of("src/new.rs") + "\n")),
                "brain" => _ = self.waiting(),
                "keep" => _ = self.ok(&["changes", "keep"]),
                "revert" => self.revert_all(),
                "no reflog" => {
                    self.here(&["config", "core.logAllRefUpdates", "false"]);
                    fs::remove_dir_all(self.cwd.join(".git/logs")).unwrap();
                }
                _ => _ = self.here(&step.split(' ').collect::<Vec<_>>()),
            }
        }
    }

    /// Each rule that is reported lost, as `path: text`.
    fn lost_rules(&self) -> Vec<String> {
        let mut lost = Vec::new();
        for change in self.ok(&["changes"])["changes"].as_array().unwrap() {
            let removed = change["losses"].as_array().unwrap().iter().filter(|loss| loss["kind"] == "removed");
            let path = change["path"].as_str().unwrap();
            lost.extend(
                removed
                    .map(|loss| format!("{path}: {}", loss["before"].as_str().unwrap().trim_matches(['-', ' ', '\n']))),
            );
        }
        lost
    }
}

/// A repository on `main`, whose second commit removed `src/old.rs`.
fn shop(layout: &str) -> Option<Home> {
    let mut home = Home::new();
    if layout == "reftable" && !home.use_newer_git() {
        eprintln!("no git here has reftable");
        return None;
    }
    let format = match layout {
        "reftable" => "--ref-format=reftable",
        "sha256" => "--object-format=sha256",
        _ => "--quiet",
    };
    home.here(&["init", "-q", "-b", "main", format, "shop"]);
    home.enter("shop");
    for path in ["CLAUDE.md", "web/AGENTS.md", "far/AGENTS.md", "far/guide.md"] {
        home.put(path, &whole().replace("the tests", &format!("the tests of {}", path.replace(['/', '.'], " "))));
    }
    home.put("CLAUDE.md", &whole());
    home.commit_file("src/old.rs", "fn old_helper() {}\n");
    home.here(&["rm", "-q", "src/old.rs"]);
    home.commit_file("src/new.rs", "const LIMIT: u8 = 3;\n");
    match layout {
        "split" => {
            home.here(&["config", "core.splitIndex", "true"]);
            home.here(&["update-index", "--split-index"]);
        }
        "sparse" => _ = home.here(&["sparse-checkout", "set", "web", "src"]),
        "sparse-index" => _ = home.here(&["sparse-checkout", "set", "--sparse-index", "web", "src"]),
        "partial" => clone_partly(&mut home),
        _ => {}
    }
    Some(home)
}

fn clone_partly(home: &mut Home) {
    home.here(&["config", "uploadpack.allowFilter", "true"]);
    let source = format!("file://{}", home.cwd.display());
    home.git_in(&home.dir, &["clone", "-q", "--filter=blob:none", &source, "clone/shop"]);
    home.enter("clone/shop");
}

fn plain_shop() -> Home {
    shop("plain").unwrap()
}

fn in_each_layout(test: impl Fn(Home)) {
    for layout in ["plain", "reftable", "sha256", "split", "sparse", "sparse-index", "partial"] {
        eprintln!("layout: {layout}");
        shop(layout).map(&test);
    }
}

fn removed_rules(report: &Value) -> Vec<String> {
    let findings = check(report, "removed-rules")["findings"].clone();
    column(&findings, "path")
        .iter()
        .zip(column(&findings, "message"))
        .map(|(path, why)| format!("{path}: {why}"))
        .collect()
}
