//! Installs the running binary. Doing it twice changes nothing.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use semver::Version;
use serde::Serialize;

use super::{
    Extra, Receipt,
    extras::{self, ExtraReport, Manuals},
    migrate,
    release::git,
    selftest, switch,
};
use crate::{
    agents::{self, hook::Hook},
    ops::{notes::trunk, setup::connect::probe},
    store::Store,
    sys::{
        error::{Code, Error, IoContext, Result},
        files,
        installation::Layout,
        paths::real,
        process,
    },
};

#[derive(Debug, Default)]
pub struct InstallRequest {
    /// The checkout that was built.
    pub from: Option<PathBuf>,
    pub source: Option<String>,
    pub signers: Option<PathBuf>,
    pub bin: Option<PathBuf>,
    /// The offers that the person accepted, and those that they declined.
    pub with: Vec<Extra>,
    pub without: Vec<Extra>,
}

impl InstallRequest {
    /// The offers that have no answer, here or from an earlier install. Ask these before [`install`].
    pub fn open_offers(&self, store: &Store) -> Result<Vec<Extra>> {
        let receipt = Receipt::load(&store.paths)?.unwrap_or_default();
        let is_open = |extra: &Extra| {
            !self.with.contains(extra) && !self.without.contains(extra) && receipt.choice(*extra).is_none()
        };
        Ok(Extra::ALL.into_iter().filter(is_open).collect())
    }
}

#[derive(Debug, Serialize)]
pub struct Replayed {
    pub extras: Vec<ExtraReport>,
}

#[derive(Debug, Serialize)]
pub struct Installed {
    pub version: String,
    pub program: PathBuf,
    pub trunk: PathBuf,
    pub extras: Vec<ExtraReport>,
    pub selftest: selftest::SelftestReport,
    /// The tools whose hooks are installed, and the others.
    pub closed_loop: Vec<&'static str>,
    pub on_demand: Vec<&'static str>,
    pub remarks: Vec<String>,
}

/// The file in a checkout that names who signs its releases.
const SIGNERS: &str = ".allowed_signers";

pub fn install(store: &Store, request: InstallRequest, manuals: &Manuals) -> Result<Installed> {
    if !store.discovers {
        return Err(Error::new(Code::Usage, "an install is for your own trunk", "Leave out --trunk and BRAIN_TRUNK."));
    }
    let paths = &store.paths;
    let layout = Layout::of(paths);
    let _lock = switch::lock(paths)?;
    let before = Receipt::load(paths)?.unwrap_or_default();
    let (source, signers) = origin(store, &request, &before)?;
    let selftest = selftest::run()?;
    selftest.require_pass()?;
    migrate::run(paths)?;

    let mut remarks = Vec::new();
    let own_version = Version::parse(env!("CARGO_PKG_VERSION")).unwrap_or(Version::new(0, 0, 0));
    let has_newer = layout.version().is_some_and(|installed| installed > own_version) && layout.program().is_file();
    let old = layout.current();
    let new = match &old {
        Some(newer) if has_newer => {
            remarks.push(format!("The installed version is newer than this {own_version}, and was kept."));
            newer.clone()
        }
        _ => layout.add(&std::env::current_exe().during("find", "this program".as_ref())?, &own_version)?,
    };
    let link = match &request.bin {
        Some(dir) => paths.expand(dir, &paths.cwd).join("brain"),
        None => before.link.clone().unwrap_or(paths.home.join(".local/bin/brain")),
    };
    let receipt = Receipt::update(paths, |receipt| {
        receipt.source = source;
        receipt.signers = signers;
        receipt.link = Some(link.clone());
        request.with.iter().for_each(|extra| receipt.choose(*extra, true));
        request.without.iter().for_each(|extra| receipt.choose(*extra, false));
        if let Some(old) = old.as_ref().filter(|old| **old != new) {
            receipt.came_from.insert(new.clone(), old.clone());
        }
    })?;
    if old.as_ref() != Some(&new) {
        layout.switch(&new)?;
    }
    if let Some(earlier) = before.link.filter(|earlier| *earlier != link && layout.is_link_to_program(earlier)) {
        fs::remove_file(&earlier).during("delete", &earlier)?;
    }
    remarks.extend(put_on_path(store, &layout, &link)?);
    trunk::ensure(store)?;

    let extras =
        Extra::ALL.map(|extra| extras::set(store, extra, receipt.has_accepted(extra).then_some(manuals))).into();
    if receipt.source.is_none() {
        let remark = "No git source is known, so `brain update` has nothing to follow; \
                      name one with `brain install --source URL`.";
        remarks.push(remark.into());
    } else if receipt.signers.is_none() {
        remarks.push("No signer is pinned, so `brain update` cannot verify a release, and will always ask.".into());
    }
    let (wired, others): (Vec<_>, Vec<_>) =
        agents::connectable().partition(|agent| probe::is_installed(paths, agent, Hook::SessionStart));
    let [closed_loop, on_demand] = [wired, others].map(|agents| agents.iter().map(|agent| agent.name).collect());
    Ok(Installed {
        version: layout.version().unwrap_or(own_version).to_string(),
        program: layout.program(),
        trunk: store.trunk().dir.clone(),
        extras,
        selftest,
        closed_loop,
        on_demand,
        remarks,
    })
}

/// Does again what was chosen, as this version does it. What was declined or never offered is left alone.
pub fn replay(store: &Store, manuals: &Manuals) -> Result<Replayed> {
    let receipt = Receipt::load(&store.paths)?.unwrap_or_default();
    let chosen = Extra::ALL.into_iter().filter(|extra| receipt.has_accepted(*extra));
    Ok(Replayed { extras: chosen.map(|extra| extras::set(store, extra, Some(manuals))).collect() })
}

/// The source and signers. Once recorded, they change only when a person names others.
fn origin(store: &Store, request: &InstallRequest, before: &Receipt) -> Result<(Option<String>, Option<String>)> {
    let paths = &store.paths;
    let checkout = request.from.as_ref().map(|dir| real(&paths.expand(dir, &paths.cwd)));
    let source = match &request.source {
        Some(named) => Some(absolute_if_local(named, &paths.cwd)),
        None => before.source.clone().or_else(|| source_of_checkout(checkout.as_ref()?)),
    };
    let signers = match (&request.signers, &before.signers, &checkout) {
        (Some(file), _, _) => Some(files::read_text(&paths.expand(file, &paths.cwd))?.ok_or_else(|| {
            let message = format!("there is no file {}", file.display());
            Error::new(Code::NotFound, message, "Name a file of allowed signers.")
        })?),
        (None, Some(pinned), _) => Some(pinned.clone()),
        (None, None, Some(checkout)) => files::read_text(&checkout.join(SIGNERS))?,
        (None, None, None) => None,
    };
    let signers = signers.as_deref().map(allowed_signers).transpose()?;
    if before.source.is_some() && source != before.source || before.signers.is_some() && signers != before.signers {
        store.require_person("change where updates come from")?;
    }
    Ok((source, signers))
}

fn absolute_if_local(source: &str, base: &Path) -> String {
    let folder = base.join(source);
    if folder.exists() { real(&folder).to_string_lossy().into_owned() } else { source.to_owned() }
}

/// Its origin or, if it has none, the checkout itself. `None` if it is no git checkout.
fn source_of_checkout(checkout: &Path) -> Option<String> {
    let git_dir = Some(checkout.join(".git")).filter(|dir| dir.exists())?;
    let origin = git(&git_dir, &["remote", "get-url", "origin"], Duration::from_secs(10));
    Some(absolute_if_local(origin.as_deref().map_or(".", str::trim), checkout))
}

/// The keys of a file, in ssh-keygen's format for allowed signers.
fn allowed_signers(text: &str) -> Result<String> {
    let mut signers = String::new();
    for line in text.lines().filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#')) {
        // A bare public key lacks the name that the format opens with.
        if ["ssh-", "ecdsa-", "sk-"].iter().any(|kind| line.starts_with(kind)) {
            signers.push_str("maintainer ");
        }
        signers.extend([line.trim(), "\n"]);
    }
    if signers.is_empty() || signers.lines().any(|line| !line.contains(" AAAA")) {
        let message = "the signers file has a line that is no SSH public key, or none at all";
        return Err(Error::new(Code::Invalid, message, "Give lines like `name ssh-ed25519 AAAA…`."));
    }
    Ok(signers)
}

/// Links the program on the PATH, but never over or ahead of another of that name. Returns what the person should know.
fn put_on_path(store: &Store, layout: &Layout, link: &Path) -> Result<Option<String>> {
    let paths = &store.paths;
    let program = layout.program();
    let is_ours = |file: &Path| real(file) == real(&program);
    let at_link = link.symlink_metadata().is_ok().then(|| link.to_owned());
    if let Some(other) = [at_link, process::find("brain")].into_iter().flatten().find(|file| !is_ours(file)) {
        let (other, program) = (paths.tilde(&other), paths.tilde(&program));
        return Ok(Some(format!("{other} is another program called brain, and was left. Run this one as {program}.")));
    }
    let dir = link.parent().unwrap_or(link);
    if !is_ours(link) {
        fs::create_dir_all(dir).and_then(|()| std::os::unix::fs::symlink(&program, link)).during("create", link)?;
    }
    let is_off_path = process::find("brain").is_none();
    Ok(is_off_path.then(|| format!("Add {} to your PATH, to run it as `brain`.", paths.tilde(dir))))
}
