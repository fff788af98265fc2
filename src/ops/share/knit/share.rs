//! `knit share`, `knit list` and `knit revoke`.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use jiff::Timestamp;
use serde::Serialize;

use super::{
    bundle::{Bundle, Sender, ShareCode, is_sealed},
    choices::{self, Candidate, Verdict},
    gist::GitHub,
    select::{Included, Selection, Stripped, select},
};
use crate::{
    checks::secrets::Masker,
    ops::inbox::Proposal,
    store::{
        Store,
        knit::{self, Peer, Share, Shared},
        sharing::{
            ProjectNotes,
            choices::{Choices, names_note},
        },
    },
    sys::{
        display::count,
        error::{Code, Error, Result},
        files::{self, Durability},
        hash::Hash,
        ids::ShareId,
        log::OrLog,
        order::OrderBy,
    },
    text::{
        document::{BlockKind, Document, keys::normalise},
        note::{file_name, slug},
    },
};

pub const DEFAULT_DAYS: u32 = 14;

/// What would leave, and after [`SharePlan::send`], what did.
#[derive(Debug, Clone, Default, Serialize)]
pub struct SharePlan {
    pub project: String,
    pub code: Option<String>,
    pub id: Option<ShareId>,
    pub expires: Option<Timestamp>,
    pub gist: Option<String>,
    pub file: Option<String>,
    pub included: Vec<Included>,
    pub stripped: Vec<Stripped>,
    /// Every fact, with what becomes of it.
    pub facts: Vec<Candidate>,
    #[serde(skip)]
    typed: String,
    /// The project's own name, which may not be the one that travels.
    #[serde(skip)]
    name: String,
    #[serde(skip)]
    choices: Choices,
    #[serde(skip)]
    masker: Masker,
}

/// Changes to what was chosen at the last share. Each entry is as [`choices::named`] takes it.
#[derive(Debug, Default)]
pub struct ShareRequest {
    pub project: String,
    /// Starts with everything ticked.
    pub all: bool,
    pub only: Vec<String>,
    pub except: Vec<String>,
    pub include: Vec<String>,
}

impl SharePlan {
    /// Reads and filters the project. Nothing leaves, and nothing is written.
    pub fn prepare(store: &Store, request: &ShareRequest) -> Result<Self> {
        let plan = Self::with_choices(store, &request.project, request.all.then(Choices::default))?;
        if request.only.is_empty() && request.except.is_empty() && request.include.is_empty() {
            return Ok(plan);
        }
        let [only, except] = [&request.only, &request.except].map(|typed| choices::named(&plan.facts, typed));
        let (only, except) = (only?, except?);
        // An id from an earlier share may be gone by now, which leaves nothing out.
        let known = request.include.iter().filter(|one| choices::named(&plan.facts, std::slice::from_ref(one)).is_ok());
        let included = choices::named(&plan.facts, &Vec::from_iter(known.cloned()))?;
        let is_ticked = |at: usize| {
            let one = &plan.facts[at];
            let is_wanted =
                if request.only.is_empty() { one.verdict == Verdict::Goes } else { only[at] } || included[at];
            !except[at] && is_wanted && (one.verdict != Verdict::Offered || request.include.contains(&one.id))
        };
        let mut choices = plan.choices.clone();
        if !request.only.is_empty() {
            (choices.only, choices.also_only) = (request.only.clone(), Vec::new());
        }
        choices::follow(&mut choices, &plan.facts, is_ticked);
        // A note that was named stays out, even if none of it was ticked.
        let is_named = |path: &&str| request.except.iter().any(|name| names_note(name, path));
        let named = plan.facts.iter().map(|one| one.path.as_str()).filter(is_named);
        choices.notes.extend(named.map(|path| file_name(path).to_owned()));
        Self::with_choices(store, &request.project, Some(choices))
    }

    /// The plan anew, with just those of its facts ticked whose positions pass a test.
    pub fn with_ticks(&self, store: &Store, is_ticked: impl Fn(usize) -> bool) -> Result<Self> {
        let mut choices = self.choices.clone();
        choices::follow(&mut choices, &self.facts, is_ticked);
        Self::with_choices(store, &self.typed, Some(choices))
    }

    /// Given no choices, it takes those of the last share.
    fn with_choices(store: &Store, typed: &str, choices: Option<Choices>) -> Result<Self> {
        let project = ProjectNotes::find(store, typed)?;
        if !project.exists {
            let hint = "A project is a folder in the trunk's projects/, a project's Claude Code memory, or a scope of a grandma home.";
            return Err(Error::new(Code::NotFound, format!("there is no project called `{typed}`"), hint)
                .with_choices(ProjectNotes::names(store)));
        }
        let mut choices = choices.map_or_else(|| Choices::load(store, &project.name), Ok)?;
        let mut selection = select(store, &project, &choices)?;
        if let Some(last) = Share::all(store)?.into_iter().rfind(|share| share.project == selection.project) {
            if choices::recognise_renamed(&mut choices, &selection.candidates, &last.files) {
                selection = select(store, &project, &choices)?;
            }
            let keys_of = |text: &str| Vec::from_iter(Document::of(text).facts.iter().map(|fact| fact.key()));
            let known: HashSet<_> = last.files.iter().flat_map(|file| keys_of(&file.text)).collect();
            for one in selection.candidates.iter_mut().filter(|one| one.verdict == Verdict::Goes) {
                one.is_new = !is_among(&known, &one.text);
            }
        }
        let (typed, name) = (typed.to_owned(), project.name);
        let Selection { candidates: facts, project, included, stripped, masker } = selection;
        Ok(Self { project, included, stripped, facts, typed, name, choices, masker, ..Self::default() })
    }

    pub fn question(&self, file: Option<&Path>) -> String {
        let facts = self.included.iter().map(|included| Document::of(&included.text).facts.len()).sum();
        let place = if file.is_none() && GitHub::from_env().can_write() { "a secret gist" } else { "a file" };
        let tally = |test: fn(&Candidate) -> bool| self.facts.iter().filter(|one| test(one)).count();
        let unticked = tally(|one| one.verdict == Verdict::Unticked);
        let cautioned = tally(|one| one.verdict == Verdict::Goes && one.caution.is_some());
        let remarks = [
            (tally(|one| one.is_new), "new since the last share"),
            (cautioned, "with a login, user name or private address"),
            (unticked, "left out"),
        ];
        let remarks = remarks.iter().filter(|(number, _)| *number > 0);
        let remarks: String = remarks.map(|(number, what)| format!(", {number} {what}")).collect();
        let (facts, notes) = (count(facts, "fact"), count(self.included.len(), "note"));
        let stripped = self.stripped.len() - unticked;
        format!("Share {facts} in {notes} of {}, encrypted, as {place}? {stripped} stripped{remarks}.", self.project)
    }

    pub fn send(self, store: &Store, file: Option<&Path>, days: u32) -> Result<Self> {
        store.require_person("share memory")?;
        if self.included.is_empty() {
            let message = format!("nothing of {} may be shared", self.project);
            return Err(Error::new(Code::Declined, message, "See why with --dry-run."));
        }
        let github = GitHub::from_env();
        let mut code = ShareCode::fresh()?;
        let id = ShareId::from(knit::random_id(10)?);
        let fallback = (!github.can_write()).then(|| PathBuf::from(format!("knit-{}-{id}.txt", slug(&self.project))));
        let file = file.map(Path::to_owned).or(fallback).map(|file| store.paths.expand(&file, &store.paths.cwd));
        if let Some(file) = file.as_ref().filter(|file| !may_overwrite(file)) {
            let message = format!("{} exists, and is no bundle", file.display());
            return Err(Error::new(Code::Exists, message, "Choose another name for --file."));
        }
        let created = store.clock.now();
        let expires = Timestamp::from_second(created.as_second() + i64::from(days) * 86_400).unwrap_or(Timestamp::MAX);
        let shared = |one: &Included| Shared { path: one.path_in_project.clone(), text: one.text.clone() };
        let files: Vec<_> = self.included.iter().map(shared).collect();

        // The share is recorded before it leaves, so that its number is never used twice.
        let lock = knit::lock(store)?;
        let sequence = Share::all(store)?.last().map_or(1, |last| last.sequence + 1);
        let sender =
            Sender { id: knit::ensure_own_id(store, &lock)?, name: store.git_name().unwrap_or("someone".into()) };
        let (project, absorbed) = (self.project.clone(), absorbed(store, &self.project)?);
        let bundle = Bundle { id, sender, project, sequence, created, expires, absorbed, files };
        let sealed = Bundle::seal(&self.masker.clone().release(bundle.clone())?, &code)?;
        let Bundle { id, project, files, .. } = bundle;
        let mut share =
            Share { id, project, sequence, created, expires, gist: None, file: None, revoked: false, files };
        share.save(store)?;
        self.choices.save(store, &self.name)?;
        drop(lock);
        match &file {
            Some(file) => files::write_private(file, sealed.as_bytes(), Durability::Synced)?,
            None => code.gist = Some(github.create(&sealed)?),
        }
        share.gist = code.gist.clone();
        share.file = file.map(|file| file.to_string_lossy().into_owned());
        tracing::debug!(notes = share.files.len(), bytes = sealed.len(), as_gist = share.gist.is_some(), "shared");
        share.save(store)?;
        let Share { id, gist, file, .. } = share;
        Ok(Self { code: Some(code.to_string()), id: Some(id), expires: Some(expires), gist, file, ..self })
    }

    /// What to tell the teammate.
    pub fn instructions(&self) -> String {
        let code = self.code.as_deref().unwrap_or_default();
        let with_file = if self.file.is_some() { " --file FILE" } else { "" };
        let place =
            self.file.as_ref().map_or("The bundle is in a secret gist.".into(), |file| format!("Send them {file}."));
        format!(
            "{place} Anyone with the code can read it, so send that privately. They run:\nbrain knit pull {code}{with_file}"
        )
    }
}

/// Whether a fact's text has one of these keys. A key depends on the kind of fact, so each kind is tried.
fn is_among(keys: &HashSet<Hash>, text: &str) -> bool {
    let kinds = [BlockKind::Item, BlockKind::Paragraph, BlockKind::Row, BlockKind::Code];
    kinds.into_iter().any(|kind| keys.contains(&Hash::of(normalise(text, kind))))
}

/// Only an earlier bundle, or nothing, is written over.
fn may_overwrite(file: &Path) -> bool {
    files::read_text(file).is_ok_and(|text| text.is_none_or(|text| text.is_empty() || is_sealed(&text)))
}

/// The bundles that I pulled into this project, but for any whose proposal still waits.
fn absorbed(store: &Store, project: &str) -> Result<Vec<ShareId>> {
    let accounts = Proposal::all(store).into_iter().filter_map(|proposal| proposal.account);
    let waiting: Vec<_> = accounts.map(|account| account.ledger).collect();
    let settled = |mut peer: Peer| {
        if waiting.contains(&peer.ledger()) {
            peer.bundles.pop();
        }
        peer.bundles
    };
    Ok(Peer::all(store)?.into_iter().filter(|peer| peer.project == project).flat_map(settled).collect())
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ShareStatus {
    Open,
    Expired,
    Revoked,
}

#[derive(Debug, Clone, Serialize)]
pub struct ShareSummary {
    pub id: ShareId,
    pub project: String,
    pub created: Timestamp,
    pub expires: Timestamp,
    pub status: ShareStatus,
    pub gist: Option<String>,
    pub file: Option<String>,
    pub notes: usize,
}

impl ShareSummary {
    pub fn describe(&self, store: &Store) -> String {
        let place = if self.gist.is_some() { "gist" } else { "file" };
        match self.status {
            ShareStatus::Open => format!("{place}, open until {}", store.clock.date(self.expires)),
            ShareStatus::Expired if self.gist.is_none() => "file, expired".into(),
            ShareStatus::Expired => format!("{place}, expired and due for revoking"),
            ShareStatus::Revoked if self.gist.is_none() => {
                format!("file, revoked; a copy opens until {}", store.clock.date(self.expires))
            }
            ShareStatus::Revoked => format!("{place}, revoked"),
        }
    }
}

#[derive(Debug, Serialize)]
pub struct ShareList {
    pub shares: Vec<ShareSummary>,
}

/// The shares that left, newest first.
pub fn list(store: &Store) -> Vec<ShareSummary> {
    let listed = |Share { id, project, created, expires, gist, file, revoked, files, .. }| {
        let status = if revoked {
            ShareStatus::Revoked
        } else if expires < store.clock.now() {
            ShareStatus::Expired
        } else {
            ShareStatus::Open
        };
        ShareSummary { id, project, created, expires, status, gist, file, notes: files.len() }
    };
    let mut shares: Vec<_> = knit::SHARES.all(&store.paths).iter().filter_map(|file| file.peek()).collect();
    shares.order_by_key(|share| std::cmp::Reverse(share.sequence));
    shares.into_iter().filter(|share| share.gist.is_some() || share.file.is_some()).map(listed).collect()
}

#[derive(Debug, Serialize)]
pub struct Revoked {
    pub id: ShareId,
    pub message: String,
}

pub fn revoke(store: &Store, typed: &str) -> Result<Revoked> {
    let found = Share::all(store)?.into_iter().find(|share| share.id == typed || share.gist.as_deref() == Some(typed));
    let mut share =
        found.ok_or_else(|| Error::new(Code::NotFound, "there is no share with that id", "See `brain knit list`."))?;
    if !share.revoked
        && let Some(gist) = &share.gist
    {
        GitHub::from_env().delete(gist)?;
    }
    share.revoked = true;
    share.save(store)?;
    let done = share.file.map_or("The gist is deleted.".into(), |file| {
        format!("It went as a file, which cannot be called back: delete {file} and its copies.")
    });
    Ok(Revoked { id: share.id, message: format!("{done} What was already pulled stays pulled.") })
}

/// Deletes the gists of expired shares, if there is a login. One that stays is tried again, and doctor names it.
pub fn revoke_expired(store: &Store) {
    let is_due = |share: &ShareSummary| share.status == ShareStatus::Expired && share.gist.is_some();
    for share in list(store).into_iter().filter(is_due).filter(|_| GitHub::from_env().can_write()) {
        revoke(store, &share.id).or_log("delete an expired gist");
    }
}
