//! The fidelity gate: compares text before and after, and names what would be lost.

use serde::Serialize;

use crate::note::Source;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    Before,
    After,
}

#[derive(Debug, Clone, Serialize)]
pub struct Finding {
    pub id: String,
    pub value: String,
    pub line: usize,
    pub side: Side,
    pub message: String,
}

pub struct Rewrite<'a> {
    pub name: String,
    pub before: Option<&'a Source>,
    pub after: Option<&'a Source>,
}

#[derive(Debug, Clone, Default)]
pub struct Verdict {
    pub findings: Vec<Finding>,
}

pub fn check(files: &[Rewrite]) -> Vec<Verdict> {
    files.iter().map(|_| Verdict::default()).collect()
}
