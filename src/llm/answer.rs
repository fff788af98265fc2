//! Asking for an answer in JSON where the server does not enforce a schema, and finding it in what the model wrote.

use itertools::Itertools;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// An answer of this schema with its values left to fill in. Shown the schema itself, a small model repeats it.
pub fn form(schema: &Value) -> String {
    let choices = schema["enum"].as_array().map(|choices| choices.iter().filter_map(Value::as_str).join(" or "));
    match schema["type"].as_str() {
        Some("object") => {
            let fields = schema["properties"].as_object().into_iter().flatten();
            format!("{{{}}}", fields.map(|(name, field)| format!("\"{name}\": {}", form(field))).join(", "))
        }
        Some("array") => format!("[{}]", form(&schema["items"])),
        Some("string") => format!("\"<{}>\"", choices.as_deref().or(schema["description"].as_str()).unwrap_or("text")),
        kind => format!("<{}>", kind.unwrap_or("value")),
    }
}

/// The object that a reply holds. Local models put their thinking or a sentence before it, and a fence around it.
pub fn parse<T: DeserializeOwned>(reply: &str) -> serde_json::Result<T> {
    // Some servers put the opening tag in the prompt, so that only the closing one is in the reply.
    let said = match reply.split_once("</think>") {
        Some((_, after)) if !reply.trim_start().starts_with(['{', '`']) => after,
        _ if reply.trim_start().starts_with("<think>") => "",
        _ => reply,
    };
    let object = &said[said.find('{').unwrap_or(0)..];
    T::deserialize(&mut serde_json::Deserializer::from_str(object))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::llm::object;

    #[test]
    fn a_form_names_each_field_and_its_choices() {
        let item = object(json!({ "kind": { "type": "string", "enum": ["a", "b"] }, "sure": { "type": "number" } }));
        let schema = object(json!({ "items": { "type": "array", "items": item } }));
        assert_eq!(form(&schema), r#"{"items": [{"kind": "<a or b>", "sure": <number>}]}"#);
    }

    #[test]
    fn an_answer_is_found_among_other_words_but_never_in_a_thought() {
        let found = |reply| parse::<Value>(reply).ok();
        for reply in [
            "Here:\n```json\n{\"a\": 1}\n```\nDone.",
            "<think>{\"a\": 2}</think>{\"a\": 1}",
            "Or {\"a\": 2}?</think>{\"a\": 1}",
        ] {
            assert_eq!(found(reply), Some(json!({ "a": 1 })), "{reply}");
        }
        assert_eq!(["<think>{\"a\": 2}", "No.", "{\"a\": "].map(found), [None, None, None]);
    }
}
