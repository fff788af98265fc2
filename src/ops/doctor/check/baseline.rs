//! The file of findings that a repository has agreed to live with. It is committed, so it holds no text of a note.

use std::{collections::BTreeSet, path::Path};

use serde::{Deserialize, Serialize};

use super::Finding;
use crate::sys::{
    encoding,
    error::{Code, Error, IoContext, Result},
    files,
};

const FORMAT: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
pub struct Baseline {
    brain_baseline: u32,
    findings: BTreeSet<KnownFinding>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct KnownFinding {
    path: String,
    check: String,
    fingerprint: String,
}

impl KnownFinding {
    fn new(path: &str, finding: &Finding) -> Self {
        Self { path: path.into(), check: finding.topic.name().into(), fingerprint: finding.fingerprint.clone() }
    }
}

impl Baseline {
    pub fn of(findings: &[Finding]) -> Self {
        let places = findings.iter().flat_map(Finding::each_place);
        Self { brain_baseline: FORMAT, findings: places.map(|place| KnownFinding::new(&place.path, place)).collect() }
    }

    pub fn has(&self, path: &str, finding: &Finding) -> bool {
        self.findings.contains(&KnownFinding::new(path, finding))
    }

    pub fn read(file: &Path) -> Result<Self> {
        let hint = "Make one with `brain check --baseline FILE --write-baseline`.";
        let Some(bytes) = files::optional(files::read(file, files::MAX_INPUT)).during("read", file)? else {
            return Err(Error::new(Code::NotFound, format!("there is no baseline at {}", file.display()), hint));
        };
        let baseline: Self = serde_json::from_str(&encoding::decode(&bytes)).map_err(|cause| {
            Error::new(Code::Invalid, format!("{} is no baseline: {cause}", file.display()), hint).with_source(cause)
        })?;
        if baseline.brain_baseline > FORMAT {
            let message = format!("{} was written by a later version of brain", file.display());
            return Err(Error::new(Code::Invalid, message, "Update brain."));
        }
        Ok(baseline)
    }

    /// Only an earlier baseline is overwritten, since the name may be a slip for a note's.
    pub fn write(&self, file: &Path) -> Result<()> {
        if file.metadata().is_ok_and(|found| found.len() > 0) && Self::read(file).is_err() {
            let message = format!("{} exists, and is no baseline", file.display());
            return Err(Error::new(Code::Declined, message, "Give another name, or delete the file first."));
        }
        let mut json = serde_json::to_vec_pretty(self).map_err(std::io::Error::from).during("write", file)?;
        json.push(b'\n');
        std::fs::write(file, json).during("write", file)
    }
}
