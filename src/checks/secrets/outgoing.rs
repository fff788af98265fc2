//! The one way out. Whatever writes a hook's reply, an MCP result, a model request, a bundle or a push takes an
//! [`Outgoing`], and only this file can make one.

use std::ops::Deref;

use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use super::{Masker, Secret};
use crate::{
    sys::{
        display::head,
        error::{Code, Error, Result},
    },
    text::note::is_markdown,
};

/// A value of which every string has been scanned. It can be read, and not changed.
#[derive(Debug, Clone, Serialize)]
#[serde(transparent)]
pub struct Outgoing<T>(T);

impl<T> Deref for Outgoing<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

fn each_string(value: &mut Value, visit: &mut impl FnMut(&mut String)) {
    match value {
        Value::String(text) => visit(text),
        Value::Array(items) => items.iter_mut().for_each(|item| each_string(item, visit)),
        Value::Object(fields) => fields.values_mut().for_each(|field| each_string(field, visit)),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

impl Masker {
    /// Masks every string of a value, with what this masker has learnt and what any of the strings gives away.
    pub fn release<T: Serialize + DeserializeOwned>(self, value: T) -> Result<Outgoing<T>> {
        let failed = |cause: serde_json::Error| {
            Error::new(Code::Blocked, format!("secrets could not be masked: {cause}"), "Nothing was sent.")
                .with_source(cause)
        };
        let Outgoing(tree) = self.release_json(serde_json::to_value(value).map_err(failed)?, usize::MAX);
        serde_json::from_value(tree).map(Outgoing).map_err(failed)
    }

    /// As [`Self::release`], and then cuts each string to `max_characters`.
    pub fn release_json(mut self, mut tree: Value, max_characters: usize) -> Outgoing<Value> {
        each_string(&mut tree, &mut |text| _ = self.learn(text));
        each_string(&mut tree, &mut |text| *text = head(&self.mask(text), max_characters).into_owned());
        Outgoing(tree)
    }
}

impl Outgoing<Value> {
    /// Shortens its longest texts and lists until it has at most so many bytes, and then marks it as `truncated`.
    pub fn within(self, bytes: usize) -> Self {
        let (mut tree, mut most) = (self.0, bytes);
        while tree.to_string().len() > bytes && most > 0 {
            most = most * 2 / 3;
            shorten(&mut tree, most);
            if let Some(fields) = tree.as_object_mut() {
                fields.insert("truncated".into(), true.into());
            }
        }
        Self(tree)
    }
}

/// A text keeps `most` characters, and a list an item for every ten of them.
fn shorten(tree: &mut Value, most: usize) {
    match tree {
        Value::String(text) => *text = head(text, most).into_owned(),
        Value::Array(items) => {
            items.truncate(most / 10);
            items.iter_mut().for_each(|item| shorten(item, most));
        }
        Value::Object(fields) => fields.values_mut().for_each(|field| shorten(field, most)),
        _ => {}
    }
}

/// Scans what cannot be masked, such as commits, part by part.
pub struct Inspection<Place> {
    found: Vec<Place>,
}

impl<Place> Default for Inspection<Place> {
    fn default() -> Self {
        Self { found: Vec::new() }
    }
}

impl<Place> Inspection<Place> {
    /// Scans one file. `place` describes each secret; one in the file's name comes with `None`.
    pub fn file(&mut self, path: &str, text: &str, mut place: impl FnMut(&str, Option<&Secret>) -> Place) {
        let mut masker = Masker::default();
        let mut secrets = masker.learn(text);
        // A note is text even if a crash or a paste left a null byte in it.
        if text.contains('\0') && !is_markdown(path) {
            // The bytes of a picture or an archive spell keywords by chance.
            secrets.retain(|secret| secret.is_certain);
            masker = Masker::default();
        }
        let is_in_name = !masker.find_in_name(path).is_empty();
        let shown = if is_in_name { masker.describe_name(path) } else { path.to_owned() };
        self.found.extend(secrets.iter().map(|secret| place(&shown, Some(secret))));
        if is_in_name {
            self.found.push(place(&shown, None));
        }
    }

    pub fn into_found(self) -> Vec<Place> {
        self.found
    }

    /// Lets out what the scanned files belong to, or else says where the secrets are.
    pub fn release<T>(self, value: T) -> Result<Outgoing<T>, Vec<Place>> {
        if self.found.is_empty() { Ok(Outgoing(value)) } else { Err(self.found) }
    }
}
