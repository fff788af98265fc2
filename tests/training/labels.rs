//! Reads the labelled sentences out of the clones.

use std::{collections::BTreeMap, ops::Range, path::Path};

use serde::{Deserialize, de::DeserializeOwned};

use crate::{
    Result,
    clone::GitClone,
    corpus::{self, SentenceLabel, Split},
};

/// A file of a repository, with its labelled sentences.
pub struct LabelledFile {
    pub repository: String,
    pub text: String,
    pub sentences: Vec<(Range<usize>, SentenceLabel)>,
    pub source: Source,
}

/// What some labels are for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Source {
    #[default]
    Fitted,
    /// Those of the repositories that the run on real projects holds out.
    HeldOut,
    /// Those in `unseen/`, which were made after the models and give the manual's figures.
    Unseen,
}

impl From<Split> for Source {
    fn from(split: Split) -> Self {
        if split == Split::HeldOut { Self::HeldOut } else { Self::Fitted }
    }
}

/// The lines of a file of labels beside this one, and of its namesake in `unseen/`.
pub fn read<Line: DeserializeOwned>(name: &str) -> Result<Vec<(Line, Source)>> {
    let mut all = Vec::new();
    for (folder, source) in [("../training", Source::Fitted), ("../training/unseen", Source::Unseen)] {
        all.extend(corpus::read(&format!("{folder}/{name}"))?.into_iter().map(|line| (line, source)));
    }
    Ok(all)
}

/// A line of `sentences.jsonl`. Each label has the byte offsets of its sentences.
#[derive(Deserialize)]
struct Line {
    repo: String,
    commit: String,
    file: String,
    #[serde(flatten)]
    sentences: BTreeMap<SentenceLabel, Vec<[usize; 2]>>,
}

pub fn load(clones: &Path) -> Result<Vec<LabelledFile>> {
    let mut lines = read::<Line>("sentences.jsonl")?;
    for repository in corpus::load()? {
        for same_file in repository.sentences.chunk_by(|a, b| (&a.commit, &a.file) == (&b.commit, &b.file)) {
            let (commit, file) = (same_file[0].commit.clone(), same_file[0].file.clone());
            let mut line = Line { repo: repository.name.clone(), commit, file, sentences: BTreeMap::new() };
            for sentence in same_file {
                line.sentences.entry(sentence.label).or_default().push([sentence.start, sentence.end]);
            }
            lines.push((line, repository.split().into()));
        }
    }
    let mut files = Vec::new();
    for same_commit in lines.chunk_by(|(a, _), (b, _)| (&a.repo, &a.commit) == (&b.repo, &b.commit)) {
        let Line { repo, commit, .. } = &same_commit[0].0;
        let clone = GitClone::find(clones, repo, commit).map_err(|cause| format!("{repo}: {cause}"))?;
        for (line, source) in same_commit {
            let text = clone.text(&format!("{commit}:{}", line.file))?;
            let spans = line
                .sentences
                .iter()
                .flat_map(|(label, spans)| spans.iter().map(|[start, end]| (*start..*end, *label)));
            let sentences = Vec::from_iter(spans);
            if let Some((span, _)) = sentences.iter().find(|(span, _)| text.get(span.clone()).is_none()) {
                return Err(format!("{} of {repo} has no text at {span:?}. Mend that label.", line.file));
            }
            files.push(LabelledFile { repository: repo.clone(), text, sentences, source: *source });
        }
    }
    Ok(files)
}
