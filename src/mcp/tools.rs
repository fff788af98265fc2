//! The tools. Each sees only the notes in reach.

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::{
    checks::secrets::Masked,
    ops::{
        changes::Changes,
        inbox, next,
        notes::{
            read,
            remember::{Memory, remember},
        },
    },
    search::{DEFAULT_BUDGET, Index, Query, Ranking, Search},
    store::{
        AgentScope, Catalog, Store,
        activity::{usage, usage::Use, worker_status::WorkerStatus},
    },
    sys::error::{Code, Error, Result},
    text::note::{NoteType, Source},
};

pub struct Spec {
    pub name: &'static str,
    pub about: &'static str,
    pub writes: bool,
    pub schema: fn() -> Value,
    pub run: fn(&Store, Value) -> Result<Value>,
}

fn object(properties: Value, required: &[&str]) -> Value {
    json!({ "type": "object", "properties": properties, "required": required })
}

fn text(about: &str) -> Value {
    json!({ "type": "string", "description": about })
}

fn kinds() -> Value {
    json!({ "type": "string", "enum": NoteType::names().collect::<Vec<_>>() })
}

pub const ALL: [Spec; 6] = [
    Spec {
        name: "recall",
        about: "Search the user's memory with any words. Returns the best notes, each with a snippet.",
        writes: false,
        run: recall,
        schema: || {
            let lines = json!({ "type": "boolean", "description": "Also return the best passages, with line numbers" });
            object(
                json!({ "query": text("Words or a question"), "limit": { "type": "integer", "minimum": 1, "maximum": 25 }, "type": kinds(), "lines": lines }),
                &["query"],
            )
        },
    },
    Spec {
        name: "show",
        about: "Read one note, with its links and its sha256.",
        writes: false,
        run: show,
        schema: || object(json!({ "note": text("A name, a path or ROOT:path") }), &["note"]),
    },
    Spec {
        name: "remember",
        about: "Save one new fact as a note. The user sees it in their review.",
        writes: true,
        run: save,
        schema: || {
            object(
                json!({ "text": text("One fact that stands alone"), "name": text("In kebab case"), "type": kinds(), "project": text("The current project's name, to file it there") }),
                &["text"],
            )
        },
    },
    Spec {
        name: "propose",
        about: "Propose to rewrite or delete notes. Nothing changes until the user accepts.",
        writes: true,
        run: propose,
        schema: || {
            let change = json!({ "path": text("Within its root"), "root": text("By default the trunk"), "content": text("The whole new text"), "delete": { "type": "boolean" }, "expect_sha256": text("From show") });
            object(
                json!({ "title": text("What it does, in a line"), "changes": { "type": "array", "items": object(change, &["path"]) } }),
                &["title", "changes"],
            )
        },
    },
    Spec {
        name: "next",
        about: "List where work on this project was left, with the open steps.",
        writes: false,
        run: resume_points,
        schema: || object(json!({}), &[]),
    },
    Spec {
        name: "status",
        about: "Count the notes in reach, and what waits for the user's review.",
        writes: false,
        run: status,
        schema: || object(json!({}), &[]),
    },
];

fn parse<T: DeserializeOwned>(arguments: Value) -> Result<T> {
    serde_json::from_value(arguments).map_err(|cause| {
        Error::new(Code::Invalid, format!("the arguments are not valid: {cause}"), "See the tool's schema.")
    })
}

fn in_reach(store: &Store) -> Catalog {
    let reach = AgentScope::of(store);
    Catalog::of_some(store, |root, path| reach.sees(root, path))
}

fn out_of_reach(what: &str) -> Error {
    Error::new(
        Code::OutsideRoot,
        format!("{what} is outside this project's memory"),
        "Use this project, lessons/ or meta/. The user can allow more with `agents.other_projects`.",
    )
}

fn recall(store: &Store, arguments: Value) -> Result<Value> {
    #[derive(Deserialize)]
    struct Arguments {
        query: String,
        #[serde(alias = "k")]
        limit: Option<usize>,
        #[serde(rename = "type")]
        kind: Option<NoteType>,
        #[serde(default)]
        lines: bool,
    }
    let Arguments { query, limit, kind, lines } = parse(arguments)?;
    let query = Query {
        text: query,
        limit: limit.unwrap_or(5).clamp(1, 25),
        kind,
        reach: Some(AgentScope::of(store)),
        masks_secrets: true,
        lines: lines.then_some(DEFAULT_BUDGET as usize),
        ..Query::default()
    };
    let (index, ranking) = (Index::open(store, &|_, _| {})?, Ranking::load(store));
    let results = Search::run(store, &index, &ranking, &query)?.report().results;
    drop(usage::record(
        &store.paths,
        &results.iter().take(3).map(|hit| hit.note.clone()).collect::<Vec<_>>(),
        Use::SUGGESTED,
    ));
    Ok(json!({ "results": results }))
}

fn show(store: &Store, arguments: Value) -> Result<Value> {
    #[derive(Deserialize)]
    struct Arguments {
        #[serde(alias = "name", alias = "path")]
        note: String,
    }
    let (Arguments { note }, catalog) = (parse(arguments)?, in_reach(store));
    let mut shown = read::show(store, &catalog, &catalog.find(store, &note)?.id)?;
    drop(usage::record(&store.paths, std::slice::from_ref(&shown.note), Use::OPENED));
    // Masked as one text, so that `propose` can put the secrets back by their numbers.
    let whole = Masked::new(&(shown.frontmatter + &shown.body)).text;
    let (frontmatter, body) = whole.split_at(crate::text::note::Frontmatter::parse(&whole).end);
    (shown.frontmatter, shown.body) = (frontmatter.to_owned(), body.to_owned());
    Ok(json!(shown))
}

fn save(store: &Store, arguments: Value) -> Result<Value> {
    #[derive(Deserialize)]
    struct Arguments {
        text: String,
        name: Option<String>,
        project: Option<String>,
        #[serde(rename = "type")]
        kind: Option<NoteType>,
    }
    let (Arguments { text, name, project, kind }, reach) = (parse(arguments)?, AgentScope::of(store));
    let project = match project {
        Some(other) if !reach.is_own(&other) => {
            Some(store.config.agents.other_projects.then_some(other).ok_or_else(|| out_of_reach("that project"))?)
        }
        own => (own.is_some() || kind == Some(NoteType::Project))
            .then(|| crate::text::note::file_name(&reach.folder(store)).to_owned()),
    };
    Ok(json!(remember(store, &Memory { text, name, project, kind })?))
}

fn propose(store: &Store, mut arguments: Value) -> Result<Value> {
    let reach = AgentScope::of(store);
    for change in arguments["changes"].as_array_mut().into_iter().flatten() {
        let root = change["root"].as_str().map_or(Ok(store.trunk()), |id| store.root(id))?;
        let Some(note) = change["path"].as_str().map(|path| root.note(path.trim_start_matches("./"))) else { continue };
        if !reach.sees_note(store, &note) || !reach.sees_note(store, &store.write_target(&note)?) {
            return Err(out_of_reach(&note.path));
        }
        if let Some(content) = change["content"].as_str() {
            let old = store.read(&note)?.map(Source::new);
            change["content"] = json!(Masked::new(old.as_ref().map_or("", Source::text)).unmask(content)?);
        }
    }
    Ok(json!(inbox::propose(store, &arguments.to_string())?))
}

fn resume_points(store: &Store, _: Value) -> Result<Value> {
    let mut points = next::points(store, &in_reach(store), &|_| true);
    points.truncate(10);
    Ok(json!({ "points": points }))
}

fn status(store: &Store, _: Value) -> Result<Value> {
    let (pulse, changes) = (WorkerStatus::read(&store.paths), Changes::find(store)?.changes.len());
    Ok(
        json!({ "project": AgentScope::of(store).project.name, "notes": in_reach(store).notes.len(), "proposals": pulse.inbox, "changes": changes, "activity": pulse.activity }),
    )
}
