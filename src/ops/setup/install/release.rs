//! Finds the newest `vX.Y.Z` tag of the source, in our own mirror, and checks its signature.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use jiff::Timestamp;
use semver::Version;
use serde::{Deserialize, Serialize};

use super::Receipt;
use crate::{
    store::{
        Store,
        git_program::{self, GitTarget},
    },
    sys::{
        display::head,
        error::{Code, Error, IoContext, Result},
        files::{self, Durability},
        installation::Layout,
        log::OrLog,
        paths::Paths,
        process,
        state::{Kind, Stored},
    },
};

const LOCAL_TIMEOUT: Duration = Duration::from_secs(60);
const FETCH_TIMEOUT: Duration = Duration::from_secs(300);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case", tag = "signature", content = "signer")]
pub enum Signature {
    #[strum(to_string = "It is signed by {0}, whom you pinned.")]
    Verified(String),
    #[strum(to_string = "No signer is pinned, so nothing shows who made it.")]
    Unpinned,
    #[strum(to_string = "It is refused: {0}.")]
    Refused(String),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Release {
    pub version: Version,
    /// The tag's own object, so that what is built is what was verified.
    pub object: String,
    pub notes: String,
    #[serde(flatten)]
    pub signature: Signature,
}

/// Cached result of the last update check.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct UpdateCheck {
    pub at: Timestamp,
    pub release: Option<Release>,
    pub error: Option<String>,
}

const LAST_CHECK: Stored<UpdateCheck> = Stored::new(Kind::UpdateCheck);

impl UpdateCheck {
    /// The last check. Its release is dropped if that has been installed since.
    pub fn load(paths: &Paths) -> Option<Self> {
        let mut check = LAST_CHECK.file(paths).peek()?;
        let installed = Layout::of(paths).version()?;
        check.release.take_if(|release| release.version <= installed);
        Some(check)
    }

    pub fn save(&self, paths: &Paths) -> Result<()> {
        LAST_CHECK.file(paths).save_lazily(self)
    }
}

/// Runs git on a git directory, and returns what it printed.
pub(super) fn git(git_dir: &Path, args: &[&str], timeout: Duration) -> Result<String> {
    let finished = git_program::run(GitTarget::GitDir(git_dir), args, timeout)?;
    if finished.succeeded {
        return Ok(finished.stdout);
    }
    let message = format!("git: {}", git_program::complaint(&finished, 200));
    Err(Error::new(Code::Git, message, "Check the source and your connection."))
}

fn mirror(paths: &Paths) -> PathBuf {
    Kind::UpdateMirror.path(paths, "")
}

/// Fetches the tags, and returns the newest release that is newer than the installed one.
pub fn check_for_release(store: &Store, receipt: &Receipt) -> Result<Option<Release>> {
    let found = newest(&store.paths, receipt);
    let (release, error) = (found.clone().ok().flatten(), found.as_ref().err().map(|error| error.message.clone()));
    UpdateCheck { at: store.clock.now(), release, error }.save(&store.paths)?;
    found
}

fn newest(paths: &Paths, receipt: &Receipt) -> Result<Option<Release>> {
    let source = receipt.source.as_ref().ok_or_else(|| {
        Error::new(Code::Config, "no source was recorded at install", "Record one with `brain install --source URL`.")
    })?;
    let mirror = mirror(paths);
    let installed = Layout::of(paths).version();
    let locally = |args: &[&str]| git(&mirror, args, LOCAL_TIMEOUT);
    locally(&["init", "--bare", "--quiet", "--template="])?;
    let fetch = ["fetch", "--quiet", "--prune", "--no-tags", "--", source, "+refs/tags/v*:refs/tags/v*"];
    git(&mirror, &fetch, FETCH_TIMEOUT)?;
    let listing = locally(&["for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/tags"])?;
    let tags = listing.lines().filter_map(|line| line.strip_prefix('v')?.split_once(' '));
    let newest = tags
        .filter_map(|(name, object)| Some((Version::parse(name).ok()?, object)))
        .filter(|(version, _)| version.pre.is_empty() && version.build.is_empty() && Some(version) > installed.as_ref())
        .max();
    let Some((version, object)) = newest else { return Ok(None) };
    // A lightweight tag has no object of its own, and so no text.
    let tag = locally(&["cat-file", "tag", object]).unwrap_or_default();
    let (header, message) = tag.split_once("\n\n").unwrap_or_default();
    let signature = match &receipt.signers {
        None => Signature::Unpinned,
        Some(_) if !message.contains("-----BEGIN SSH SIGNATURE-----") => {
            Signature::Refused("its tag has no SSH signature".into())
        }
        Some(_) if !header.lines().any(|line| line == format!("tag v{version}")) => {
            Signature::Refused("its signature is for another version".into())
        }
        Some(signers) => verify(paths, signers, object)?,
    };
    let notes = head(message.split("-----BEGIN ").next().unwrap_or_default().trim(), 8_000).into_owned();
    Ok(Some(Release { version, object: object.to_owned(), notes, signature }))
}

fn verify(paths: &Paths, signers: &str, object: &str) -> Result<Signature> {
    process::find("ssh-keygen").ok_or_else(|| {
        Error::new(Code::NotInstalled, "`ssh-keygen`, which checks signatures, is not installed", "Install OpenSSH.")
    })?;
    let file = Kind::UpdateSigners.path(paths, "");
    files::write_private(&file, signers.as_bytes(), Durability::Lazy)?;
    // The person's own keyrings and programs have no say: only the pinned keys do.
    let allowed = format!("gpg.ssh.allowedSignersFile={}", file.display());
    let settings = [
        &allowed,
        "gpg.ssh.program=ssh-keygen",
        "gpg.program=false",
        "gpg.openpgp.program=false",
        "gpg.x509.program=false",
        "gpg.minTrustLevel=fully",
    ];
    let args: Vec<_> = settings.into_iter().flat_map(|setting| ["-c", setting]).chain(["verify-tag", object]).collect();
    let verified = git_program::run(GitTarget::GitDir(&mirror(paths)), &args, LOCAL_TIMEOUT).or_log("verify a tag");
    let said = verified.filter(|finished| finished.succeeded).map(|finished| finished.stderr).unwrap_or_default();
    Ok(match said.split_once("Good \"git\" signature for ").and_then(|(_, rest)| rest.split(" with ").next()) {
        Some(signer) => Signature::Verified(signer.to_owned()),
        None => Signature::Refused("its tag is not signed by a pinned signer".into()),
    })
}

pub(super) fn refusal(what: &str, why: &str) -> Error {
    Error::new(Code::Untrusted, format!("{what} is refused: {why}"), "Nothing was changed. Ask its maintainer.")
}

impl Release {
    pub fn require_trusted(&self) -> Result<()> {
        match &self.signature {
            Signature::Refused(why) => Err(refusal(&format!("version {}", self.version), why)),
            _ => Ok(()),
        }
    }

    /// Writes its files into an emptied folder.
    pub fn export(&self, paths: &Paths, dir: &Path) -> Result<()> {
        files::optional(std::fs::remove_dir_all(dir))
            .and_then(|_| files::create_private_dir(dir))
            .during("create", dir)?;
        // A killed update may have left these. The update lock is held, so none is in use.
        for name in ["index", "index.lock"] {
            files::optional(std::fs::remove_file(mirror(paths).join(name))).or_log("remove the mirror's index");
        }
        let tree = format!("{}^{{tree}}", self.object);
        let args = ["--work-tree", &dir.to_string_lossy(), "read-tree", "--reset", "-u", &tree];
        git(&mirror(paths), &args, LOCAL_TIMEOUT).map(drop)
    }
}
