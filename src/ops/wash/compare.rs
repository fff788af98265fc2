//! `wash gate`: what one text has lost against another. It needs no store.

use serde::Serialize;

use crate::{
    checks::gate::{self, Finding, Rewrite, Verdict},
    sys::{
        error::{Code, Error, Result},
        files,
    },
    text::note::Source,
};

#[derive(Debug, Serialize)]
pub struct GateReport {
    pub pass: bool,
    pub findings: Vec<Finding>,
    pub warnings: Vec<Finding>,
}

pub fn compare(before: &Source, after: &Source) -> Result<GateReport> {
    if before.bytes().len().max(after.bytes().len()) as u64 > files::MAX_NOTE {
        let message = format!("a note is at most {} MB", files::MAX_NOTE >> 20);
        return Err(Error::new(Code::TooLarge, message, "Check it in parts."));
    }
    let Verdict { findings, warnings } = verdict(before, after);
    Ok(GateReport { pass: findings.is_empty(), findings, warnings })
}

pub(super) fn verdict(before: &Source, after: &Source) -> Verdict {
    let rewrite = Rewrite { name: String::new(), before: Some(before), after: Some(after) };
    gate::check(&[rewrite]).pop().unwrap_or_default()
}
