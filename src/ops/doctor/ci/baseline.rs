//! The file of findings that a repository has agreed to live with. It is committed, so it holds no text of a note.

use std::{
    collections::BTreeSet,
    io,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::Finding;
use crate::sys::{
    checkout::Checkout,
    encoding,
    error::{Code, Error, IoContext, Result},
    files,
    paths::real,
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
        Self { path: path.into(), check: finding.check.clone(), fingerprint: finding.fingerprint.clone() }
    }
}

impl Baseline {
    pub fn of(findings: &[Finding]) -> Self {
        let places = findings.iter().flat_map(Finding::each_place);
        Self { brain_baseline: FORMAT, findings: places.map(|place| KnownFinding::new(&place.path, place)).collect() }
    }

    pub fn has(&self, path: &str, finding: &Finding) -> bool {
        [path, &finding.masked(path)].iter().any(|path| self.findings.contains(&KnownFinding::new(path, finding)))
    }

    pub fn read(file: &Path) -> Result<Self> {
        let hint = "Make one with `brain check --baseline FILE --write-baseline`.";
        let Some(bytes) = files::optional(files::read(file, files::MAX_INPUT)).during("read", file)? else {
            return Err(Error::new(Code::NotFound, format!("there is no baseline at {}", file.display()), hint));
        };
        let baseline: Self = serde_json::from_str(&encoding::decode(&bytes)).map_err(|cause| {
            // The parser's own words may quote the file, which a link can make any file of the machine.
            Error::new(Code::Invalid, format!("{} is no baseline, as of line {}", file.display(), cause.line()), hint)
        })?;
        if baseline.brain_baseline > FORMAT {
            let message = format!("{} was written by a later version of brain", file.display());
            return Err(Error::new(Code::Invalid, message, "Update brain."));
        }
        Ok(baseline)
    }

    /// Only an earlier baseline is overwritten, since the name may be a slip for a note's.
    pub fn write(&self, file: &Path) -> Result<()> {
        if let Some(link) = link_leading_out(file).during("write", file)? {
            let message = format!("{} is a link that leads out of the repository's files", link.display());
            return Err(Error::new(Code::Declined, message, "Delete the link, or give the path that you mean."));
        }
        if file.metadata().is_ok_and(|found| found.len() > 0) && Self::read(file).is_err() {
            let message = format!("{} exists, and is no baseline", file.display());
            return Err(Error::new(Code::Declined, message, "Give another name, or delete the file first."));
        }
        let mut json = serde_json::to_vec_pretty(self).map_err(io::Error::from).during("write", file)?;
        json.push(b'\n');
        std::fs::write(file, json).during("write", file)
    }
}

/// A link on the way to a file by which a clone could send the write elsewhere: outside, into `.git`, or to a new file.
fn link_leading_out(file: &Path) -> io::Result<Option<PathBuf>> {
    let cwd = std::env::current_dir()?;
    let file = cwd.join(file);
    let leads_out = |link: &&Path| {
        let folder = real(link.parent().unwrap_or(link));
        let fence = match Checkout::around(&folder) {
            Checkout { top, git_dir: Some(_), .. } => top,
            // A repository may also be unpacked from an archive.
            _ if folder.starts_with(&cwd) => cwd.clone(),
            _ if *link == file => folder,
            _ => return false,
        };
        let is_inside = |target: PathBuf| {
            target.strip_prefix(&fence).is_ok_and(|way| !way.iter().any(|name| name.eq_ignore_ascii_case(".git")))
        };
        !link.canonicalize().is_ok_and(is_inside)
    };
    Ok(file.ancestors().filter(|path| path.is_symlink()).find(leads_out).map(Path::to_owned))
}
