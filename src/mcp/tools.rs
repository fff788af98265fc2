//! The tools. Each is the type of its arguments, from which its schema is derived: the doc comments of the fields are
//! the descriptions that a model reads.

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

use super::spec::{Tool, ToolSpec};
use crate::{
    ops::{
        conversations::scoped::{self, RecallResults, ScopeStatus},
        inbox::{ProposalRequest, Submitted},
        notes::{
            read::NoteView,
            remember::{Memory, Remembered},
        },
        review::next::PointList,
    },
    search::{DEFAULT_BUDGET, Query},
    store::Store,
    sys::error::Result,
    text::note::NoteType,
};

pub const ALL: [ToolSpec; 6] = [
    ToolSpec::of::<RecallArguments>(),
    ToolSpec::of::<ShowArguments>(),
    ToolSpec::of::<RememberArguments>(),
    ToolSpec::of::<ProposalRequest>(),
    ToolSpec::of::<NextArguments>(),
    ToolSpec::of::<StatusArguments>(),
];

const DEFAULT_RESULTS: usize = 5;
const MAX_RESULTS: usize = 25;

fn note_type_schema(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": "string", "enum": NoteType::names().collect::<Vec<_>>() })
}

#[derive(Deserialize, JsonSchema)]
struct RecallArguments {
    /// Words or a question
    query: String,
    #[serde(alias = "k")]
    #[schemars(range(min = 1, max = MAX_RESULTS))]
    limit: Option<usize>,
    #[serde(rename = "type", default)]
    #[schemars(schema_with = "note_type_schema")]
    kind: Option<NoteType>,
    /// Also return the best passages, with line numbers
    #[serde(default)]
    lines: bool,
}

impl Tool for RecallArguments {
    const NAME: &str = "recall";
    const ABOUT: &str = "Search the user's memory with any words. Returns the best notes, each with a snippet.";
    const WRITES: bool = false;
    type Report = RecallResults;

    fn run(self, store: &Store) -> Result<RecallResults> {
        let query = Query {
            text: self.query,
            limit: self.limit.unwrap_or(DEFAULT_RESULTS).clamp(1, MAX_RESULTS),
            kind: self.kind,
            has_syntax: true,
            lines: self.lines.then_some(DEFAULT_BUDGET as usize),
            ..Query::default()
        };
        scoped::recall(store, query)
    }
}

#[derive(Deserialize, JsonSchema)]
struct ShowArguments {
    /// A name, a path or ROOT:path
    #[serde(alias = "name", alias = "path")]
    note: String,
    /// For a long note: the `next_line` of the last result
    from_line: Option<usize>,
}

/// Bytes of a note's body in one result.
const PAGE: usize = 32_000;

#[derive(Serialize)]
struct NotePage {
    #[serde(flatten)]
    view: NoteView,
    /// The line of the body at which the next page starts, if this is not the last.
    #[serde(skip_serializing_if = "Option::is_none")]
    next_line: Option<usize>,
}

impl Tool for ShowArguments {
    const NAME: &str = "show";
    const ABOUT: &str = "Read one note, with its links and its sha256. A long one comes in pages.";
    const WRITES: bool = false;
    type Report = NotePage;

    fn run(self, store: &Store) -> Result<NotePage> {
        let view = scoped::show(store, &self.note)?;
        let (mut body, mut next_line) = (String::new(), None);
        for (line, number) in
            view.body.split_inclusive('\n').zip(1..).skip(self.from_line.unwrap_or(1).saturating_sub(1))
        {
            if !body.is_empty() && body.len() + line.len() > PAGE {
                next_line = Some(number);
                break;
            }
            body += line;
        }
        Ok(NotePage { view: NoteView { body, ..view }, next_line })
    }
}

#[derive(Deserialize, JsonSchema)]
struct RememberArguments {
    /// One fact that stands alone
    text: String,
    /// In kebab case
    name: Option<String>,
    #[serde(rename = "type", default)]
    #[schemars(schema_with = "note_type_schema")]
    kind: Option<NoteType>,
    /// The current project's name, to file it there
    project: Option<String>,
}

impl Tool for RememberArguments {
    const NAME: &str = "remember";
    const ABOUT: &str = "Save one new fact as a note. The user sees it in their review.";
    const WRITES: bool = true;
    type Report = Remembered;

    fn run(self, store: &Store) -> Result<Remembered> {
        let Self { text, name, kind, project } = self;
        scoped::remember(store, Memory { text, name, project, kind })
    }
}

impl Tool for ProposalRequest {
    const NAME: &str = "propose";
    const ABOUT: &str = "Propose to rewrite or delete notes. Nothing changes until the user accepts.";
    const WRITES: bool = true;
    type Report = Submitted;

    fn run(self, store: &Store) -> Result<Submitted> {
        scoped::propose(store, self)
    }
}

#[derive(Deserialize, JsonSchema)]
struct NextArguments {}

impl Tool for NextArguments {
    const NAME: &str = "next";
    const ABOUT: &str = "List where work on this project was left, with the open steps.";
    const WRITES: bool = false;
    type Report = PointList;

    fn run(self, store: &Store) -> Result<PointList> {
        Ok(scoped::resume_points(store))
    }
}

#[derive(Deserialize, JsonSchema)]
struct StatusArguments {}

impl Tool for StatusArguments {
    const NAME: &str = "status";
    const ABOUT: &str = "Count the notes in reach, and what waits for the user's review.";
    const WRITES: bool = false;
    type Report = ScopeStatus;

    fn run(self, store: &Store) -> Result<ScopeStatus> {
        scoped::status(store)
    }
}
