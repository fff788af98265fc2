//! The bridge between a typed tool and the JSON of the protocol.

use rmcp::model::JsonObject;
use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{
    store::Store,
    sys::error::{Code, Error, Result},
};

/// Implemented by the type of a tool's arguments.
pub trait Tool: DeserializeOwned + JsonSchema {
    const NAME: &str;
    const ABOUT: &str;
    const WRITES: bool;
    type Report: Serialize;

    fn run(self, store: &Store) -> Result<Self::Report>;
}

/// A tool without its types, so that all of them fit in one list.
pub struct ToolSpec {
    pub name: &'static str,
    pub about: &'static str,
    pub writes: bool,
    pub schema: fn() -> JsonObject,
    pub call: fn(&Store, JsonObject) -> Result<Value>,
}

impl ToolSpec {
    pub const fn of<T: Tool>() -> Self {
        Self { name: T::NAME, about: T::ABOUT, writes: T::WRITES, schema: input_schema::<T>, call: call::<T> }
    }
}

fn call<T: Tool>(store: &Store, arguments: JsonObject) -> Result<Value> {
    let tool: T = serde_json::from_value(Value::Object(arguments)).map_err(|cause| {
        Error::new(Code::Invalid, format!("the arguments are not valid: {cause}"), "See the tool's schema.")
            .with_source(cause)
    })?;
    serde_json::to_value(tool.run(store)?).map_err(|cause| {
        Error::new(Code::Bug, format!("the result cannot be written as JSON: {cause}"), "Please report this.")
            .with_source(cause)
    })
}

fn input_schema<T: Tool>() -> JsonObject {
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
