//! The tools. Each is a function, and its schema is derived from the type of its arguments: the doc comments of the
//! fields are the descriptions that a model reads.

use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use schemars::{
    JsonSchema, Schema, SchemaGenerator, generate::SchemaSettings, json_schema, transform::RecursiveTransform,
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{
    ops::{
        conversations::scoped::{self, RecallResults},
        notes::{
            read::NoteView,
            remember::{Memory, Remembered},
        },
    },
    search::{DEFAULT_BUDGET, Query},
    store::Store,
    sys::error::{Code, Error, Result},
    text::note::NoteType,
};

pub fn all() -> Vec<ToolSpec> {
    let next = |store: &Store, NoArguments {}| Ok(scoped::resume_points(store));
    let status = |store: &Store, NoArguments {}| scoped::status(store);
    vec![
        tool(
            "recall",
            Access::Reads,
            "Search the user's memory with any words. Returns the best notes, each with a snippet.",
            recall,
        ),
        tool("show", Access::Reads, "Read one note, with its links and its sha256. A long one comes in pages.", show),
        tool("remember", Access::Writes, "Save one new fact as a note. The user sees it in their review.", remember),
        tool(
            "propose",
            Access::Writes,
            "Propose to rewrite or delete notes. Nothing changes until the user accepts.",
            scoped::propose,
        ),
        tool("next", Access::Reads, "List where work on this project was left, with the open steps.", next),
        tool("status", Access::Reads, "Count the notes in reach, and what waits for the user's review.", status),
    ]
}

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

fn recall(store: &Store, arguments: RecallArguments) -> Result<RecallResults> {
    let query = Query {
        text: arguments.query,
        limit: arguments.limit.unwrap_or(DEFAULT_RESULTS).clamp(1, MAX_RESULTS),
        kind: arguments.kind,
        has_syntax: true,
        lines: arguments.lines.then_some(DEFAULT_BUDGET as usize),
        ..Query::default()
    };
    scoped::recall(store, query)
}

#[derive(Deserialize, JsonSchema)]
struct ShowArguments {
    /// A name, a path or ROOT:path
    #[serde(alias = "name", alias = "path")]
    note: String,
    /// For a long note: the `next_line` of the last result
    from_line: Option<usize>,
}

/// The most bytes in a result. From 20,480, Copilot shows the model only a preview and a file's name.
pub const MAX_RESULT: usize = 20_000;
/// The bytes of JSON that a page is filled to. The rest is room for masks.
const PAGE: usize = MAX_RESULT - 1_000;

#[derive(Serialize)]
struct NotePage {
    #[serde(flatten)]
    view: NoteView,
    /// The line of the body at which the next page starts, if this is not the last.
    #[serde(skip_serializing_if = "Option::is_none")]
    next_line: Option<usize>,
    /// Its lists of links were cut short, to leave room for the body.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    has_more_links: bool,
}

fn json_size(value: &impl Serialize) -> usize {
    serde_json::to_vec(value).map_or(0, |json| json.len())
}

fn show(store: &Store, arguments: ShowArguments) -> Result<NotePage> {
    let mut view = scoped::show(store, &arguments.note)?;
    let (is_long, whole) = (json_size(&view) > PAGE, std::mem::take(&mut view.body));
    let mut has_more_links = false;
    while is_long && json_size(&(&view.links, &view.backlinks)) > PAGE / 4 {
        view.links.truncate(view.links.len() / 2);
        view.backlinks.truncate(view.backlinks.len() / 2);
        has_more_links = true;
    }
    let (mut size, mut next_line) = (json_size(&view), None);
    for (line, number) in whole.split_inclusive('\n').zip(1..).skip(arguments.from_line.unwrap_or(1).saturating_sub(1))
    {
        size += json_size(&line) - "\"\"".len();
        if !view.body.is_empty() && size > PAGE {
            next_line = Some(number);
            break;
        }
        view.body += line;
    }
    Ok(NotePage { view, next_line, has_more_links })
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

fn remember(store: &Store, arguments: RememberArguments) -> Result<Remembered> {
    let RememberArguments { text, name, kind, project } = arguments;
    scoped::remember(store, Memory { text, name, project, kind })
}

#[derive(Deserialize, JsonSchema)]
struct NoArguments {}

/// Whether a tool changes anything. Clients may run one that only reads without asking.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Access {
    Reads,
    Writes,
}

type Call = Box<dyn Fn(&Store, JsonObject) -> Result<Value> + Send + Sync>;

/// A tool without the types of its arguments and report, so that all of them fit in one list.
pub struct ToolSpec {
    pub description: Tool,
    pub call: Call,
}

fn tool<A, R>(name: &'static str, access: Access, about: &'static str, run: fn(&Store, A) -> Result<R>) -> ToolSpec
where
    A: DeserializeOwned + JsonSchema + 'static,
    R: Serialize + 'static,
{
    let annotations = ToolAnnotations::new().read_only(access == Access::Reads).destructive(false).open_world(false);
    let call = move |store: &Store, arguments| {
        let arguments = serde_json::from_value(Value::Object(arguments)).map_err(|cause| {
            Error::new(Code::Invalid, format!("the arguments are not valid: {cause}"), "See the tool's schema.")
                .with_source(cause)
        })?;
        serde_json::to_value(run(store, arguments)?).map_err(|cause| {
            Error::new(Code::Bug, format!("the result cannot be written as JSON: {cause}"), "Please report this.")
                .with_source(cause)
        })
    };
    ToolSpec { description: Tool::new(name, about, input_schema::<A>()).annotate(annotations), call: Box::new(call) }
}

fn input_schema<T: JsonSchema>() -> JsonObject {
    let mut settings = SchemaSettings::draft2020_12().with_transform(RecursiveTransform(simplify));
    settings.inline_subschemas = true;
    settings.meta_schema = None;
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    std::mem::take(schema.ensure_object())
}

/// Keeps to the plainest part of JSON Schema, since clients differ in what they accept and every word costs tokens.
fn simplify(schema: &mut Schema) {
    let Some(keywords) = schema.as_object_mut() else { return };
    keywords.retain(|keyword, _| !matches!(keyword.as_str(), "title" | "default" | "format"));
    let Some(kind) = keywords.get_mut("type") else { return };
    // An `Option` is derived as `[type, "null"]`. That it is not required says enough.
    if let Some([first, _null]) = kind.as_array().map(Vec::as_slice) {
        *kind = first.clone();
    }
    if kind == "object" {
        keywords.entry("properties").or_insert_with(|| JsonObject::new().into());
        keywords.entry("required").or_insert_with(|| Value::Array(Vec::new()));
    }
}
