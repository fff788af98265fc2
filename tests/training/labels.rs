//! Reads the labelled sentences out of the clones.

use std::{collections::BTreeMap, ops::Range, path::Path};

use serde::Deserialize;

use crate::{
    Result,
    clone::GitClone,
    corpus::{self, SentenceLabel, Split},
};

/// A file of a repository, with its labelled sentences.
pub struct LabelledFile {
    pub repository: String,
    pub path: String,
    pub text: String,
    pub sentences: Vec<(Range<usize>, SentenceLabel)>,
    pub source: Source,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Source {
    /// `sentences.jsonl`, beside this file.
    Training,
    /// The labels of the run on real projects.
    Ecosystem(Split),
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
    let mut lines = Vec::from_iter(
        corpus::read::<Line>("../training/sentences.jsonl")?.into_iter().map(|line| (line, Source::Training)),
    );
    for repository in corpus::load()? {
        for same_file in repository.sentences.chunk_by(|a, b| (&a.commit, &a.file) == (&b.commit, &b.file)) {
            let (commit, file) = (same_file[0].commit.clone(), same_file[0].file.clone());
            let mut line = Line { repo: repository.name.clone(), commit, file, sentences: BTreeMap::new() };
            for sentence in same_file {
                line.sentences.entry(sentence.label).or_default().push([sentence.start, sentence.end]);
            }
            lines.push((line, Source::Ecosystem(repository.split())));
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
            files.push(LabelledFile {
                repository: repo.clone(),
                path: line.file.clone(),
                text,
                sentences,
                source: *source,
            });
        }
    }
    Ok(files)
}
