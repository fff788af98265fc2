//! The rows of the load order: each file with its sections, then what waits and what never loads.

use std::{collections::HashMap, path::PathBuf};

use crate::{agents::When, ops::context::ContextReport};

/// A file's sections show at first if it has this share of all that is loaded.
const LARGE_SHARE: f64 = 0.25;
/// A group with more files than this starts folded.
const SMALL_GROUP: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ContextRow {
    /// A position among the report's files.
    File {
        file: usize,
        is_open: Option<bool>,
    },
    Section {
        file: usize,
        section: usize,
    },
    Group {
        when: When,
        files: usize,
        is_open: bool,
    },
}

/// What can be folded.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Fold {
    File(PathBuf),
    Group(When),
}

impl ContextRow {
    pub fn file(self) -> Option<usize> {
        match self {
            Self::File { file, .. } | Self::Section { file, .. } => Some(file),
            Self::Group { .. } => None,
        }
    }

    /// The file or group that this row folds, and whether it is open.
    pub fn fold(self, report: &ContextReport) -> Option<(Fold, bool)> {
        match self {
            Self::File { file, is_open } => Some((Fold::File(report.files[file].file.clone()), is_open?)),
            Self::Group { when, is_open, .. } => Some((Fold::Group(when), is_open)),
            Self::Section { .. } => None,
        }
    }
}

/// `opened` holds what the person has opened or folded.
pub fn rows(report: &ContextReport, opened: &HashMap<Fold, bool>) -> Vec<ContextRow> {
    let mut rows = Vec::new();
    for when in [When::Start, When::OnDemand, When::Never] {
        let files: Vec<_> = report.files.iter().enumerate().filter(|(_, file)| file.when == when).collect();
        if when != When::Start && !files.is_empty() {
            let is_open = opened.get(&Fold::Group(when)).copied().unwrap_or(files.len() <= SMALL_GROUP);
            rows.push(ContextRow::Group { when, files: files.len(), is_open });
            if !is_open {
                continue;
            }
        }
        for (at, file) in files {
            let is_large = when == When::Start && file.tokens as f64 >= LARGE_SHARE * report.tokens as f64;
            let is_open = opened.get(&Fold::File(file.file.clone())).copied().unwrap_or(is_large);
            let is_open = (file.sections.len() > 1).then_some(is_open);
            rows.push(ContextRow::File { file: at, is_open });
            if is_open == Some(true) {
                rows.extend((0..file.sections.len()).map(|section| ContextRow::Section { file: at, section }));
            }
        }
    }
    rows
}
