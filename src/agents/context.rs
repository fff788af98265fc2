//! What an agent gets when it starts in a folder: each file, when it arrives, and how much of it.

use std::{
    ops::Range,
    path::{Path, PathBuf},
};

use itertools::Itertools;
use serde::Serialize;

use crate::text::{document::markdown::Lines, note::estimate_tokens};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum When {
    #[default]
    Start,
    OnDemand,
    Never,
}

/// How we know that an agent treats a file so.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Evidence {
    /// The real client was seen to, or its source says so.
    #[default]
    Observed,
    /// Only its makers' documentation says so.
    Documented,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FileKind {
    #[default]
    Instructions,
    Memory,
    Skill,
    Subagent,
    Command,
    Style,
    Mcp,
}

impl FileKind {
    /// The title of a list of them. Instructions and memory are shown one by one.
    pub fn title(self) -> Option<&'static str> {
        match self {
            Self::Instructions | Self::Memory => None,
            Self::Skill => Some("Skills"),
            Self::Subagent => Some("Subagents"),
            Self::Command => Some("Commands"),
            Self::Style => Some("Output styles"),
            Self::Mcp => Some("MCP servers"),
        }
    }
}

/// The part of a file that a limit leaves out.
#[derive(Debug, Clone)]
pub struct Cut {
    pub span: Range<usize>,
    /// The limit, as a sentence without its stop.
    pub limit: String,
}

#[derive(Debug, Clone, Default)]
pub struct ContextFile {
    /// As the agent names it.
    pub file: PathBuf,
    /// With links resolved.
    pub real: PathBuf,
    pub kind: FileKind,
    /// The name of a skill, a server or the like. Its text is then only what is listed of it.
    pub listed_as: Option<String>,
    /// What is left out of that, or is not known.
    pub shortfall: Option<String>,
    /// The tokens of the client's own text that it brings with it.
    pub overhead: usize,
    pub when: When,
    /// If it waits, and then arrives by itself: the patterns of the files that bring it.
    pub scope: Vec<String>,
    pub reason: String,
    pub evidence: Evidence,
    /// How many imports away it is. Its importer is the nearest file before it with a smaller depth.
    pub depth: usize,
    /// Where in its importer's text it is put. Otherwise it follows that text.
    pub inserted_at: Option<usize>,
    pub text: String,
    /// The parts of the text that arrive, in order.
    pub kept: Vec<Range<usize>>,
    pub cut: Option<Cut>,
    /// The size of a file that was not opened, because a repository which is not trusted leads to it.
    pub unread_bytes: Option<u64>,
}

impl ContextFile {
    pub(super) fn whole(file: &Path, text: String, reason: String) -> Self {
        let whole = 0..text.len();
        Self { file: file.to_owned(), real: file.to_owned(), text, kept: vec![whole], reason, ..Self::default() }
    }

    pub(super) fn at_start(self, reason: impl Into<String>) -> Self {
        Self { when: When::Start, reason: reason.into(), ..self }
    }

    pub(super) fn on_demand(self, reason: impl Into<String>) -> Self {
        Self { when: When::OnDemand, reason: reason.into(), ..self }
    }

    pub(super) fn with_paths(self, scope: Vec<String>, reason: impl Into<String>) -> Self {
        Self { scope, ..self.on_demand(reason) }
    }

    /// It arrives once the agent works in this folder.
    pub(super) fn in_folder(self, dir: &str, reason: &str) -> Self {
        self.with_paths(vec![format!("{dir}/**")], reason)
    }

    pub(super) fn never(self, reason: impl Into<String>) -> Self {
        Self { when: When::Never, reason: reason.into(), ..self }
    }

    pub(super) fn documented(self) -> Self {
        Self { evidence: Evidence::Documented, ..self }
    }

    pub(super) fn leave_out(&mut self, span: &Range<usize>) {
        let around = |part: &Range<usize>| [part.start..part.end.min(span.start), part.start.max(span.end)..part.end];
        self.kept = self.kept.iter().flat_map(around).filter(|part| !part.is_empty()).collect();
    }

    pub(super) fn cut(&mut self, span: Range<usize>, limit: String) {
        self.leave_out(&span);
        self.cut = Some(Cut { span, limit });
    }

    /// What arrives of a span of the text.
    pub fn kept_within(&self, span: Range<usize>) -> String {
        let parts = self.kept.iter().map(|part| part.start.max(span.start)..part.end.min(span.end));
        parts.filter(|part| !part.is_empty()).map(|part| &self.text[part]).collect()
    }

    pub fn kept_text(&self) -> String {
        self.kept_within(0..self.text.len())
    }

    /// What it costs when it arrives, or would cost.
    pub fn tokens(&self) -> usize {
        self.overhead
            + self.unread_bytes.map_or_else(|| estimate_tokens(&self.kept_text()), |bytes| bytes.div_ceil(4) as usize)
    }

    /// The first line that a limit does not leave whole.
    pub fn cut_at_line(&self) -> Option<usize> {
        Some(Lines::new(&self.text).number(self.cut.as_ref()?.span.start))
    }
}

#[derive(Debug, Clone, Default)]
pub struct AgentContext {
    /// What arrives at the start, in load order; then what waits; then what never loads.
    pub files: Vec<ContextFile>,
}

impl AgentContext {
    pub fn at_start(&self) -> impl Iterator<Item = &ContextFile> {
        self.files.iter().take_while(|file| file.when == When::Start)
    }

    /// The files that arrive at the start, as spans in the order of the assembled text, each with its file's position.
    pub fn assembly(&self) -> Vec<(usize, Range<usize>)> {
        let mut spans = Vec::new();
        let mut at = 0;
        while self.files.get(at).is_some_and(|file| file.when == When::Start) {
            at = self.assemble(at, &mut spans);
        }
        spans
    }

    /// Adds a file with the imports that are put inside it. Returns the position after those.
    fn assemble(&self, at: usize, spans: &mut Vec<(usize, Range<usize>)>) -> usize {
        let file = &self.files[at];
        let (mut from, mut next) = (0, at + 1);
        while let Some(import) = self.files.get(next).filter(|other| other.when == When::Start)
            && import.depth == file.depth + 1
            && let Some(offset) = import.inserted_at
        {
            spans.push((at, from..offset));
            from = offset;
            next = self.assemble(next, spans);
        }
        spans.push((at, from..file.text.len()));
        next
    }

    /// What arrives at the start, without the few words that the agent puts around each file.
    pub fn text(&self) -> String {
        let parts = self.assembly().into_iter().map(|(at, span)| self.files[at].kept_within(span));
        parts.filter(|part| !part.trim().is_empty()).map(|part| format!("{}\n", part.trim())).join("\n")
    }
}
