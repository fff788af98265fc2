//! Installs the running binary. Doing it twice changes nothing.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use semver::Version;
use serde::Serialize;

use super::{
    Extra, Layout, Receipt, extras,
    extras::{ExtraReport, Manuals},
    migrate,
    release::git,
    selftest, update,
};
use crate::{
    ops::notes::trunk,
    store::Store,
    sys::{
        error::{Code, Error, IoContext, Result},
        files,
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
    pub selftest: selftest::Report,
    /// The tools that memory serves by itself, and those that have to ask.
    pub closed_loop: Vec<&'static str>,
    pub on_demand: Vec<&'static str>,
    pub remarks: Vec<String>,
}

/// The file in a checkout that names who signs its releases.
const SIGNERS: &str = ".allowed_signers";

pub fn install(store: &Store, request: InstallRequest, manuals: &Manuals) -> Result<Installed> {
    let (paths, layout, mut remarks) = (&store.paths, Layout::of(&store.paths), Vec::new());
    if !store.discovers {
        return Err(Error::new(Code::Usage, "an install is for your own trunk", "Leave out --trunk and BRAIN_TRUNK."));
    }
    let (_lock, before) = (update::lock(paths)?, Receipt::load(paths)?.unwrap_or_default());
    let (source, signers) = origin(store, &request, &before)?;
    let (running, own) = (
        std::env::current_exe().during("find", "this program".as_ref())?,
        Version::parse(env!("CARGO_PKG_VERSION")).unwrap_or(Version::new(0, 0, 0)),
    );
    let selftest = selftest::run()?;
    selftest.require_green()?;
    migrate::run(paths)?;
    let (old, is_behind) =
        (layout.current(), layout.version().is_some_and(|installed| installed > own) && layout.program().is_file());
    let name = match old.clone().filter(|_| is_behind) {
        Some(newer) => newer,
        None => layout.add(&running, &own)?,
    };
    remarks.extend(is_behind.then(|| format!("The installed version is newer than this {own}, and was kept.")));
    let link = request.bin.map_or_else(
        || before.link.clone().unwrap_or(paths.home.join(".local/bin/brain")),
        |dir| paths.expand(&dir, &paths.cwd).join("brain"),
    );
    let receipt = Receipt::update(paths, |receipt| {
        (receipt.source, receipt.signers, receipt.link) = (source, signers, Some(link.clone()));
        receipt.choices.extend(request.with.iter().map(|extra| (extra.name().to_owned(), true)));
        receipt.choices.extend(request.without.iter().map(|extra| (extra.name().to_owned(), false)));
        receipt.came_from.extend(old.clone().filter(|old| *old != name).map(|old| (name.clone(), old)));
    })?;
    if old.as_ref() != Some(&name) {
        layout.switch(&name)?;
    }
    if let Some(earlier) = before.link.filter(|earlier| *earlier != link && layout.is_link_to_program(earlier)) {
        fs::remove_file(&earlier).during("delete", &earlier)?;
    }
    remarks.extend(put_on_path(store, &layout, &link)?);
    if !store.trunk().dir.exists() {
        trunk::init(store, false)?;
    }
    let extras: Vec<_> = Extra::ALL
        .into_iter()
        .map(|extra| extras::settle(store, extra, receipt.choice(extra) == Some(true), manuals))
        .collect();
    remarks.extend(match (&receipt.source, &receipt.signers) {
        (None, _) => {
            Some("No git source is known, so `brain update` has nothing to follow; name one with `brain install --source URL`.".into())
        }
        (_, None) => {
            Some("No signer is pinned, so `brain update` cannot verify a release, and will always ask.".into())
        }
        _ => None,
    });
    let (mut closed_loop, mut on_demand) = (Vec::new(), vec!["Cursor", "Codex", "Gemini CLI"]);
    if extras[Extra::Hooks as usize].status.is_in_place() {
        closed_loop.push("Claude Code")
    } else {
        on_demand.insert(0, "Claude Code")
    }
    let version = layout.version().unwrap_or(own).to_string();
    Ok(Installed {
        version,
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
    let chosen = Extra::ALL.into_iter().filter(|extra| receipt.choice(*extra) == Some(true));
    Ok(Replayed { extras: chosen.map(|extra| extras::settle(store, extra, true, manuals)).collect() })
}

/// The source and signers. Once recorded, they change only when a person names others.
fn origin(store: &Store, request: &InstallRequest, before: &Receipt) -> Result<(Option<String>, Option<String>)> {
    let (paths, checkout) =
        (&store.paths, request.from.as_ref().map(|dir| real(&store.paths.expand(dir, &store.paths.cwd))));
    let absolute = |source: String, base: &Path| {
        if base.join(&source).exists() { real(&base.join(&source)).to_string_lossy().into_owned() } else { source }
    };
    let found = checkout.as_ref().filter(|dir| dir.join(".git").exists()).map(|dir| {
        absolute(
            git(&dir.join(".git"), &["remote", "get-url", "origin"], Duration::from_secs(10))
                .map_or(".".into(), |url| url.trim().to_owned()),
            dir,
        )
    });
    let source = request.source.clone().map(|source| absolute(source, &paths.cwd)).or(before.source.clone()).or(found);
    let signers = match &request.signers {
        Some(file) => Some(files::read_text(&paths.expand(file, &paths.cwd))?.ok_or_else(|| {
            Error::new(
                Code::NotFound,
                format!("there is no file {}", file.display()),
                "Name a file of allowed signers.",
            )
        })?),
        None if before.signers.is_some() => before.signers.clone(),
        None => checkout.map(|dir| files::read_text(&dir.join(SIGNERS))).transpose()?.flatten(),
    };
    let is_key = |line: &&str| !line.trim().is_empty() && !line.trim_start().starts_with('#');
    // A bare public key lacks the name that the format opens with.
    let named = |line: &str| {
        format!(
            "{}{}\n",
            if ["ssh-", "ecdsa-", "sk-"].iter().any(|kind| line.starts_with(kind)) { "maintainer " } else { "" },
            line.trim()
        )
    };
    let signers = signers.map(|text| text.lines().filter(is_key).map(named).collect::<String>());
    if signers.as_ref().is_some_and(|text| text.is_empty() || text.lines().any(|line| !line.contains(" AAAA"))) {
        return Err(Error::new(
            Code::Invalid,
            "the signers file has a line that is no SSH public key, or none at all",
            "Give lines like `name ssh-ed25519 AAAA…`.",
        ));
    }
    if before.source.is_some() && source != before.source || before.signers.is_some() && signers != before.signers {
        store.require_person("change where updates come from")?;
    }
    Ok((source, signers))
}

/// Never over, or ahead of, another program of that name. Returns what the person should know.
fn put_on_path(store: &Store, layout: &Layout, link: &Path) -> Result<Option<String>> {
    let (program, tilde) = (layout.program(), |path| store.paths.tilde(path));
    let is_ours = |file: &Path| real(file) == real(&program);
    let other = Some(link.to_owned())
        .filter(|link| link.symlink_metadata().is_ok())
        .into_iter()
        .chain(process::find("brain"))
        .find(|file| !is_ours(file));
    if let Some(other) = &other {
        return Ok(Some(format!(
            "{} is another program called brain, and was left. Run this one as {}.",
            tilde(other),
            tilde(&program)
        )));
    }
    let dir = link.parent().unwrap_or(link);
    if !is_ours(link) {
        fs::create_dir_all(dir).and_then(|()| std::os::unix::fs::symlink(&program, link)).during("create", link)?;
    }
    Ok(process::find("brain").is_none().then(|| format!("Add {} to your PATH, to run it as `brain`.", tilde(dir))))
}
