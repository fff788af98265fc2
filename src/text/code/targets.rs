//! What can be run by name: the scripts of `package.json`, and the targets of make, just and task.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::extension;
use crate::text::note::file_name;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Runner {
    /// Or pnpm, yarn or bun, which read the same file.
    Npm,
    Make,
    Just,
    Task,
}

impl Runner {
    pub fn of_manifest(path: &str) -> Option<Self> {
        let name = file_name(path).to_ascii_lowercase();
        match (name.as_str(), extension(&name)) {
            ("package.json", _) => Some(Self::Npm),
            ("makefile" | "gnumakefile", _) | (_, "mk") => Some(Self::Make),
            ("justfile" | ".justfile", _) | (_, "just") => Some(Self::Just),
            (_, "yml" | "yaml") if name.starts_with("taskfile") => Some(Self::Task),
            _ => None,
        }
    }

    /// What one of its targets is called.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Npm => "script",
            Self::Make => "target",
            Self::Just => "recipe",
            Self::Task => "task",
        }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Target {
    pub name: String,
    /// What it runs, by which it is recognised under another name.
    pub body: String,
}

#[derive(Debug, Default)]
pub struct Targets {
    pub targets: Vec<Target>,
    /// It may have more than can be read here: it includes other files, computes names, or does not parse.
    pub is_incomplete: bool,
}

impl Targets {
    pub fn parse(runner: Runner, text: &str) -> Self {
        let parsed = match runner {
            Runner::Npm => serde_json::from_str(text).ok().map(|manifest| of_mapping(&manifest, "scripts")),
            Runner::Task => serde_saphyr::from_str(text).ok().map(|manifest| of_mapping(&manifest, "tasks")),
            Runner::Make | Runner::Just => Some(of_rules(runner, text)),
        };
        parsed.unwrap_or(Self { targets: Vec::new(), is_incomplete: true })
    }

    pub fn has(&self, name: &str) -> bool {
        self.targets.iter().any(|target| target.name == name)
    }
}

fn of_mapping(manifest: &Value, key: &str) -> Targets {
    let mut found = Targets { targets: Vec::new(), is_incomplete: manifest.get("includes").is_some() };
    for (name, body) in manifest[key].as_object().into_iter().flatten() {
        found.is_incomplete |= name.contains('*');
        let aliases = body["aliases"].as_array().into_iter().flatten().filter_map(Value::as_str);
        for name in aliases.chain([name.as_str()]) {
            found.targets.push(Target { name: name.to_owned(), body: body.to_string() });
        }
    }
    found
}

/// A rule opens at the margin with its names and a colon, and its body is indented.
fn of_rules(runner: Runner, text: &str) -> Targets {
    let mut found = Targets::default();
    // The position of the first target of the rule that is being read.
    let mut rule = 0;
    for line in text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#')) {
        if line.starts_with('\t') || line.starts_with(' ') && runner == Runner::Just {
            for target in &mut found.targets[rule..] {
                target.body += line.trim();
            }
            continue;
        }
        rule = found.targets.len();
        let words: Vec<_> = line.split_whitespace().collect();
        let head = line.split_once(':').filter(|(_, rest)| !rest.trim_start_matches(':').starts_with('='));
        let names = match (runner, &words[..], head) {
            (_, ["include" | "-include" | "sinclude" | "import" | "import?" | "mod" | "mod?", _, ..], None) => {
                found.is_incomplete = true;
                continue;
            }
            (Runner::Just, ["alias", name, ..], None) => vec![*name],
            (Runner::Just, _, Some((head, _))) => head.trim_start_matches('@').split_whitespace().take(1).collect(),
            (_, _, Some((head, _))) if !head.contains('=') => head.split_whitespace().collect(),
            _ => Vec::new(),
        };
        let is_computed = |name: &&str| name.contains(['$', '%']) && !name.contains(['.', '/']) || *name == ".DEFAULT";
        found.is_incomplete |= names.iter().any(is_computed) || line.starts_with("$(") && line.contains("eval");
        found.targets.extend(names.into_iter().map(|name| Target { name: name.to_owned(), body: String::new() }));
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(runner: Runner, text: &str) -> (Vec<String>, bool) {
        let found = Targets::parse(runner, text);
        (found.targets.into_iter().map(|target| target.name).collect(), found.is_incomplete)
    }

    #[test]
    fn each_kind_of_manifest_gives_its_targets() {
        let make = "CC := cc\nURL = a:b\nlint test: deps\n\tcargo test\n";
        assert_eq!(names(Runner::Make, make), (vec!["lint".into(), "test".into()], false));
        assert!(names(Runner::Make, "-include local.mk\n").1);
        let just = "set shell := [\"sh\"]\nalias b := build\n@build mode=\"a\":\n    cargo build\n";
        assert_eq!(names(Runner::Just, just), (vec!["b".into(), "build".into()], false));
        assert_eq!(names(Runner::Task, "tasks:\n  lint:\n    aliases: [l]\n").0, ["l", "lint"]);
        assert_eq!(names(Runner::Npm, r#"{"scripts": {"pack": "x"}}"#).0, ["pack"]);
        assert!(names(Runner::Npm, "{ <<<<").1);
    }
}
