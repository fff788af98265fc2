//! The bridge between a typed tool and the JSON of the protocol.

use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{
    store::Store,
    sys::error::{Code, Error, Result},
};

/// Whether a tool changes anything. Clients may run one that only reads without asking.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Reads,
    Writes,
}

type Call = Box<dyn Fn(&Store, JsonObject) -> Result<Value> + Send + Sync>;

/// A tool without the types of its arguments and report, so that all of them fit in one list.
pub struct ToolSpec {
    pub description: Tool,
    pub call: Call,
}

pub fn tool<A, R>(name: &'static str, access: Access, about: &'static str, run: fn(&Store, A) -> Result<R>) -> ToolSpec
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
