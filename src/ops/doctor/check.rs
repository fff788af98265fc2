//! What a check is: its description, the functions that run it, and what those are given.

use std::{cell::OnceCell, collections::BTreeMap, path::PathBuf, sync::Arc};

use foldhash::HashSet;
use serde::Serialize;

use super::{
    checkouts::Checkouts,
    cited::{CitingNote, Code, Judge, Stale},
    finding::{Finding, Status, WayOut},
    minor::Minor,
};
use crate::{
    agents::listing::Library,
    checks::secrets::{Masker, Secret},
    store::{Catalog, Entry, Root, Store, past::Patience},
    sys::error::Result,
    text::{
        document::markdown::Lines,
        note::{Meta, Note, NoteId, RootId, file_name},
    },
};

/// One entry of the registry. Its JSON is what `doctor explain` prints, and the manual's tables are made of that.
#[derive(Debug, Serialize)]
pub struct Check {
    /// Stored dismissals and baselines refer to this id, so it must never change.
    pub id: &'static str,
    pub title: &'static str,
    pub finds: &'static str,
    /// What goes wrong for an agent while a finding stands.
    pub why: &'static str,
    pub repair: Option<&'static str>,
    /// What may fit its findings, beside a repair, an edit and a dismissal.
    pub ways_out: &'static [WayOut],
    /// Every reason for which it may hold a finding back.
    #[serde(serialize_with = "Minor::serialize_described")]
    pub reasons: &'static [Minor],
    /// What the check needs in order to run. Where that is missing, the check is reported as skipped.
    pub needs: Option<Need>,
    #[serde(rename = "depends_on")]
    pub runs: &'static [Run],
    /// Its findings that are at least this grave, and have no repair, go to the repair mission of `tend`.
    #[serde(skip)]
    pub tended_from: Option<Status>,
    /// If set, the report says how many minor findings were held back, using this noun: "2 weak values are minor".
    #[serde(skip)]
    pub counts_minor_as: Option<&'static str>,
}

impl Check {
    pub const DEFAULT: Self = Self {
        id: "",
        title: "",
        finds: "",
        why: "",
        repair: None,
        ways_out: &[],
        reasons: &[],
        needs: None,
        runs: &[],
        tended_from: None,
        counts_minor_as: None,
    };
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Need {
    /// A root with typed notes and an index.
    MemoryLayout,
    /// The git history of each checkout that is cited.
    History,
}

/// A check's function, by what its findings depend on. That decides when it is run again.
#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Run {
    /// One note's text and root. It is run again when either changes.
    Note(#[serde(skip)] fn(&NoteInput, &mut Outcome)),
    /// The names and links of all notes, and the files that those lead to. It reads no note, and is always run.
    Catalog(#[serde(skip)] fn(&CatalogInput, &mut Outcome)),
    /// One note's text, and the `HEAD` and working files of its repository. It is run again when one of them changes.
    Repository(#[serde(skip)] fn(&Code, &CitingNote) -> Vec<Stale>),
    /// The same, for one citation at a time. What the note does not take to be there is no finding.
    #[serde(rename = "repository")]
    Citation(#[serde(skip)] Judge),
    /// This machine's settings and state. It is always run, but not by `brain check`.
    Setup(#[serde(skip)] fn(&SetupInput, &mut Outcome)),
    /// What changed since a base revision. Only `brain check --base` runs it.
    Branch(#[serde(skip)] fn(&Store, &str) -> Result<Vec<Finding>>),
}

/// What one run of a check found.
#[derive(Default)]
pub struct Outcome {
    pub findings: Vec<Finding>,
    /// Why it was skipped, or what it saw that is no fault.
    pub remark: Option<(Status, String)>,
}

impl Outcome {
    pub fn add(&mut self, finding: Finding) {
        self.findings.push(finding);
    }

    pub fn skip(&mut self, why: impl Into<String>) {
        self.remark = Some((Status::Skipped, why.into()));
    }

    pub fn remark(&mut self, detail: String) {
        self.remark = Some((Status::Ok, detail));
    }
}

pub struct NoteInput<'a> {
    pub id: &'a NoteId,
    pub note: &'a Note,
    pub meta: &'a Meta,
    pub root: &'a Root,
    pub has_memory_layout: bool,
    pub secrets: Vec<Secret>,
    /// It knows the note's secrets. Text that a message or a repair copies goes through it before it is clipped.
    pub masker: Masker,
    pub(super) lines: OnceCell<Lines>,
}

impl NoteInput<'_> {
    /// The number of the line that a byte of the text is in.
    pub fn line_of(&self, at: usize) -> usize {
        self.lines.get_or_init(|| Lines::new(self.note.text())).number(at)
    }
}

pub struct CatalogInput<'a> {
    pub store: &'a Store,
    pub catalog: &'a Catalog,
    pub checkouts: &'a Checkouts<'a>,
    /// The roots that have typed notes and an index.
    pub memory_roots: &'a HashSet<&'a RootId>,
    pub superseded: &'a HashSet<&'a NoteId>,
    /// The notes that no index lists, each with the index that is nearest to it.
    pub unlisted: BTreeMap<&'a NoteId, &'a NoteId>,
}

impl CatalogInput<'_> {
    pub fn by_root(&self) -> impl Iterator<Item = (&Root, &[Arc<Entry>])> {
        let chunks = self.catalog.notes.chunk_by(|a, b| a.id.root == b.id.root);
        chunks.filter_map(|entries| Some((self.store.root(&entries[0].id.root).ok()?, entries)))
    }

    /// Whether the note should be in an index, and be linked to.
    pub fn is_memory(&self, id: &NoteId) -> bool {
        self.memory_roots.contains(&id.root) && !is_free_form(id)
    }
}

pub struct SetupInput<'a> {
    pub store: &'a Store,
    /// The trunk's files that differ from its last commit. `None` if git history is off.
    pub unsaved: Option<Result<Vec<PathBuf>>>,
    pub library: &'a Library<'static>,
    pub patience: Patience,
}

/// Whether a file is exempt from the conventions of the memory that it lies in.
pub fn is_free_form(id: &NoteId) -> bool {
    matches!(file_name(&id.path), "README.md" | "CLAUDE.md" | "AGENTS.md")
}
