//! The pinned repositories, their model-labelled places, and which of them are held out.

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use sha2::{Digest, Sha256};

use crate::Result;

/// Of the 256 values of a hash's first byte, this many hold a repository out: three in seven, which is about a third of
/// all once those that rules were adjusted on are set aside.
const HELD_OUT_BELOW: u8 = 110;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Split {
    Tuning,
    HeldOut,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Repository {
    /// `OWNER/NAME` on GitHub.
    pub name: String,
    pub commit: String,
    /// Rules were adjusted on it, so it cannot be held out.
    #[serde(default)]
    pub adjusted_on: bool,
    /// It was added for a sample, before its results were seen, and is held out whatever its name.
    #[serde(default)]
    pub sampled: bool,
    /// Commits to replay, beside those that `fates` names.
    #[serde(default)]
    pub edits: Vec<String>,
    #[serde(skip)]
    pub sentences: Vec<Sentence<SentenceLabel>>,
    #[serde(skip)]
    pub fates: Vec<Sentence<Fate>>,
    #[serde(skip)]
    pub findings: Vec<LabelledFinding>,
    /// The sample of what is listed without `--all`.
    #[serde(skip)]
    pub listed: Vec<LabelledFinding>,
    #[serde(skip)]
    pub repairs: Vec<LabelledRepair>,
}

impl Repository {
    /// Goes by the name and the marks, so that neither a result nor a longer list moves a repository.
    pub fn split(&self) -> Split {
        let is_drawn = self.sampled || Sha256::digest(&self.name)[0] < HELD_OUT_BELOW;
        if is_drawn && !self.adjusted_on { Split::HeldOut } else { Split::Tuning }
    }
}

/// A labelled sentence. For a fate, the line and the byte offsets are in the version before `commit`.
#[derive(Deserialize)]
pub struct Sentence<Label> {
    pub commit: String,
    pub file: String,
    pub line: usize,
    pub start: usize,
    pub end: usize,
    pub label: Label,
}

impl<Label> Sentence<Label> {
    pub fn text_in<'a>(&self, file: &'a str) -> Result<&'a str> {
        let Self { commit, file: path, start, end, .. } = self;
        file.get(*start..*end)
            .ok_or_else(|| format!("{path} at {commit} has no text at {start}..{end}. Mend that label."))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SentenceLabel {
    Rule,
    Fact,
    Step,
    Unsure,
}

/// What a commit did to a sentence.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fate {
    Gone,
    Changed,
    Updated,
    Kept,
    NotARule,
}

/// A line of a file, by its path in the repository.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub struct Line {
    pub file: String,
    pub line: usize,
}

/// Where a check reports something, at the pinned commit.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub struct Place {
    pub check: String,
    #[serde(flatten)]
    pub at: Line,
    /// The second side of a coherence pair.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub other: Option<Line>,
}

#[derive(Deserialize)]
pub struct LabelledFinding {
    #[serde(flatten)]
    pub place: Place,
    /// The file's author would want to be told of it.
    pub wanted: bool,
}

#[derive(Deserialize)]
pub struct LabelledRepair {
    #[serde(flatten)]
    pub place: Place,
    /// The file's author would accept it as it is.
    pub right: bool,
}

#[derive(Deserialize)]
struct InRepository<Label> {
    repo: String,
    #[serde(flatten)]
    label: Label,
}

pub fn load() -> Result<Vec<Repository>> {
    let mut repositories = read("repositories.jsonl")?;
    attach("labels/sentences.jsonl", &mut repositories, |repository| &mut repository.sentences)?;
    attach("labels/fates.jsonl", &mut repositories, |repository| &mut repository.fates)?;
    attach("labels/findings.jsonl", &mut repositories, |repository| &mut repository.findings)?;
    attach("labels/listed.jsonl", &mut repositories, |repository| &mut repository.listed)?;
    attach("labels/repairs.jsonl", &mut repositories, |repository| &mut repository.repairs)?;
    Ok(repositories)
}

fn attach<Label: DeserializeOwned>(
    file: &str,
    repositories: &mut [Repository],
    list: fn(&mut Repository) -> &mut Vec<Label>,
) -> Result<()> {
    for InRepository { repo, label } in read(file)? {
        let repository = repositories.iter_mut().find(|repository| repository.name == repo);
        list(repository.ok_or_else(|| format!("{file} names {repo}. Add it to repositories.jsonl."))?).push(label);
    }
    Ok(())
}

pub fn read<Row: DeserializeOwned>(file: &str) -> Result<Vec<Row>> {
    let path = format!("{}/tests/ecosystem/{file}", env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(&path)
        .map_err(|error| format!("cannot read {path}: {error}. Run this through `cargo run`, in a checkout."))?;
    let parse = |(index, line)| {
        serde_json::from_str(line).map_err(|error| format!("{path}:{}: {error}. Mend that line.", index + 1))
    };
    text.lines().enumerate().map(parse).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lists_load_and_a_sample_is_held_out_unless_rules_were_adjusted_on_it() {
        let repositories = load().unwrap();
        let (held_out, tuning): (Vec<_>, Vec<_>) = repositories.iter().partition(|it| it.split() == Split::HeldOut);
        assert!(held_out.len() >= 20 && tuning.len() >= 40, "{} and {}", held_out.len(), tuning.len());
        assert!(tuning.iter().all(|it| it.adjusted_on || it.listed.is_empty() && it.repairs.is_empty()));
        assert!(held_out.iter().any(|it| !it.repairs.is_empty()));
    }
}
