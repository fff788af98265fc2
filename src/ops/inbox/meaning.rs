//! Adds the local model's findings to the gate's. Reading a sentence takes it a moment, so [`judge`] is a step of its
//! own, and an assessment only looks up what that has found.

use serde::Serialize;

use super::{Change, text_of};
use crate::{
    checks::gate::{self, Finding, losses, losses::ChangedSentence},
    search::{Progress, entailment, entailment::Verdicts},
    store::Store,
    sys::{
        error::{Code, Error, Result},
        paths::Paths,
    },
};

#[derive(Debug, Serialize)]
pub struct ModelReport {
    pub model: &'static str,
    pub downloaded: bool,
}

/// What to ask before [`fetch_model`], unless it is here already.
pub fn download_question(paths: &Paths) -> Option<String> {
    let question = format!("Download {} ({} MB) from Hugging Face?", entailment::NAME, entailment::MEGABYTES);
    (!entailment::is_installed(paths)).then_some(question)
}

pub fn fetch_model(paths: &Paths, progress: Progress) -> Result<ModelReport> {
    let downloaded = !entailment::is_installed(paths);
    if downloaded {
        entailment::download(paths, progress)?;
    }
    Ok(ModelReport { model: entailment::NAME, downloaded })
}

/// The sentences that the model can read, which knows English alone.
pub fn sentences(before: &str, after: &str) -> Vec<ChangedSentence> {
    let is_latin = |text: &str| text.chars().filter(|c| !c.is_ascii() && c.is_alphabetic()).count() * 10 < text.len();
    let mut sentences = losses::changed_sentences(before, after);
    sentences.retain(|sentence| is_latin(&sentence.before) && is_latin(&sentence.after));
    sentences
}

pub fn read(paths: &Paths, verdicts: &mut Verdicts, sentences: &[ChangedSentence], progress: Progress) -> Result<()> {
    let pairs: Vec<_> = sentences.iter().map(|sentence| (sentence.before.as_str(), sentence.after.as_str())).collect();
    verdicts.judge(paths, &pairs, progress)
}

/// The findings in one file, and how many of its sentences are still unread.
pub fn findings(verdicts: &Verdicts, file: &str, sentences: &[ChangedSentence]) -> (Vec<Finding>, usize) {
    let (mut findings, mut unread) = (Vec::new(), 0);
    for ChangedSentence { before, after, line } in sentences {
        match verdicts.contradicts(before, after) {
            Some(true) => findings.push(Finding::of_model(before, after, *line)),
            Some(false) => {}
            None => unread += 1,
        }
    }
    (gate::named(file, findings), unread)
}

/// If `gate.meaning` is on, has the model read what these changes reword.
pub fn judge<'a>(store: &Store, changes: impl IntoIterator<Item = &'a Change>, progress: Progress) -> Result<()> {
    if !store.config.gate.meaning {
        return Ok(());
    }
    let mut all = Vec::new();
    for change in changes {
        all.extend(sentences(text_of(&change.base), text_of(&change.result()?)));
    }
    let mut verdicts = Verdicts::load(&store.paths);
    if findings(&verdicts, "", &all).1 == 0 {
        return Ok(());
    }
    if !entailment::is_installed(&store.paths) {
        let hint = "Fetch it with `brain wash model`, or run `brain config set gate.meaning false`.";
        return Err(Error::new(Code::NotFound, "gate.meaning is on, but its model is not installed", hint));
    }
    read(&store.paths, &mut verdicts, &all, progress)?;
    // The gate looks them up in the cache, so a verdict that was not saved would block nothing.
    verdicts.save()
}
