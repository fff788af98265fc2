//! `wash gate`: what one text has lost against another. It needs no store.

use serde::Serialize;

use crate::{
    checks::gate::{
        self, Finding, Rewrite, Verdict, losses,
        losses::{Destinations, Loss},
    },
    ops::inbox::meaning,
    search::{Progress, entailment::Verdicts},
    sys::{
        error::{Code, Error, Result},
        files,
        paths::Paths,
    },
    text::note::Source,
};

#[derive(Debug, Serialize)]
pub struct GateReport {
    pub pass: bool,
    pub findings: Vec<Finding>,
    pub losses: Vec<Loss>,
    pub warnings: Vec<Finding>,
}

/// Where the local model is, and whom to tell how far it has read.
pub struct WithModel<'a> {
    pub paths: &'a Paths,
    pub progress: Progress<'a>,
}

pub fn compare(before: &Source, after: &Source, model: Option<WithModel>) -> Result<GateReport> {
    if before.bytes().len().max(after.bytes().len()) as u64 > files::MAX_NOTE {
        let message = format!("a note is at most {} MB", files::MAX_NOTE >> 20);
        return Err(Error::new(Code::TooLarge, message, "Check it in parts."));
    }
    let Verdict { mut findings, warnings } = verdict(before, after);
    if let Some(WithModel { paths, progress }) = model {
        let (mut verdicts, sentences) = (Verdicts::load(paths), meaning::sentences(before.text(), after.text()));
        meaning::read(paths, &mut verdicts, &sentences, progress)?;
        findings.extend(meaning::findings(&verdicts, "", &sentences).0);
    }
    let rewrite = Rewrite { name: String::new(), before: Some(before), after: Some(after) };
    let losses = losses::of(&rewrite, &findings, &Destinations::default());
    Ok(GateReport { pass: findings.is_empty(), findings, losses, warnings })
}

pub(super) fn verdict(before: &Source, after: &Source) -> Verdict {
    let rewrite = Rewrite { name: String::new(), before: Some(before), after: Some(after) };
    gate::check(&[rewrite]).pop().unwrap_or_default()
}
