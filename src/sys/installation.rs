//! Where installed versions of this program live, and the link that says which one runs.

use std::{
    fs,
    os::unix::fs::{PermissionsExt, symlink},
    path::{Path, PathBuf},
};

use semver::Version;

use super::{
    error::{IoContext, Result},
    files,
    hash::Hash,
    paths::{Paths, real},
    state::Kind,
};

#[derive(Debug, Clone)]
pub struct Layout {
    pub versions: PathBuf,
    pub engine: PathBuf,
    /// Our own records, and the mirror of the source.
    pub records: PathBuf,
}

/// The version in the name of a folder like `0.2.0+1a2b3c4d`.
pub fn version_of(name: &str) -> Option<Version> {
    Version::parse(name.split('+').next()?).ok()
}

impl Layout {
    pub fn of(paths: &Paths) -> Self {
        Self {
            versions: paths.data.join("versions"),
            engine: paths.data.join("engine"),
            records: Kind::InstallReceipt.folder(paths),
        }
    }

    pub fn program(&self) -> PathBuf {
        self.engine.join("brain")
    }

    /// The program in one version's folder.
    pub fn program_of(&self, name: &str) -> PathBuf {
        self.versions.join(name).join("brain")
    }

    pub fn is_link_to_program(&self, link: &Path) -> bool {
        fs::read_link(link).is_ok_and(|target| target == self.program())
    }

    /// The name of the folder that the engine link points at.
    pub fn current(&self) -> Option<String> {
        Some(fs::read_link(&self.engine).ok()?.file_name()?.to_str()?.to_owned())
    }

    pub fn version(&self) -> Option<Version> {
        version_of(&self.current()?)
    }

    /// The version in use, or nothing if none is installed.
    pub fn version_text(&self) -> String {
        self.version().map(|version| version.to_string()).unwrap_or_default()
    }

    /// Whether this very process was put there by the installer.
    pub fn is_running(&self) -> bool {
        std::env::current_exe().is_ok_and(|running| real(&running).starts_with(real(&self.versions)))
    }

    /// Copies a binary into a folder named for its content, which appears whole or not at all. Returns that name.
    pub fn add(&self, binary: &Path, version: &Version) -> Result<String> {
        let bytes = files::read(binary, 1 << 30).during("read", binary)?;
        let name = format!("{version}+{}", Hash::of(&bytes).short(8));
        let dir = self.versions.join(&name);
        let staged = self.versions.join(".staged");
        let stage = || {
            files::optional(fs::remove_dir_all(&staged))?;
            files::create_private_dir(&staged)?;
            fs::write(staged.join("brain"), &bytes)?;
            fs::set_permissions(staged.join("brain"), fs::Permissions::from_mode(0o555))?;
            fs::File::open(staged.join("brain"))?.sync_all()?;
            files::optional(fs::remove_dir_all(&dir))?;
            fs::rename(&staged, &dir)
        };
        if !files::read(&dir.join("brain"), 1 << 30).is_ok_and(|there| there == bytes) {
            stage().during("write", &dir)?;
            files::sync_dir(&self.versions);
        }
        Ok(name)
    }

    /// One rename, so the link always leads to a whole version.
    pub fn switch(&self, name: &str) -> Result<()> {
        let staged = self.engine.with_file_name(".engine");
        let switch = || {
            files::optional(fs::remove_file(&staged))?;
            symlink(Path::new("versions").join(name), &staged)?;
            fs::rename(&staged, &self.engine)
        };
        switch().during("switch", &self.engine)?;
        if let Some(dir) = self.engine.parent() {
            files::sync_dir(dir);
        }
        Ok(())
    }
}
