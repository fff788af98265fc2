//! Keeps secrets out of names, descriptions and pointers, which are copied to places that a note's body never reaches.

use super::{Masker, Secret};

/// What a description says in the place of a secret.
const OMITTED: &str = "(secret)";

fn replace(text: &str, secrets: &[Secret], with: &str) -> String {
    let mut result = String::new();
    let mut copied = 0;
    for secret in secrets {
        result.extend([&text[copied..secret.span.start], with]);
        copied = secret.span.end;
    }
    result + &text[copied..]
}

impl Masker {
    /// Text for a description or a pointer. Clip it afterwards: half a secret has no shape to be found by.
    pub fn describe(&self, text: &str) -> String {
        replace(text, &self.find(text), OMITTED)
    }

    /// A path that can be shown.
    pub fn describe_name(&self, path: &str) -> String {
        replace(path, &self.find_in_name(path), OMITTED)
    }

    /// Text to make a name from, with a space in the place of each secret.
    pub fn strip(&self, text: &str) -> String {
        replace(text, &self.find_in_name(text), " ")
    }

    /// Remembers the secrets in a name or a path.
    pub fn learn_name(&mut self, path: &str) {
        let stem = path.strip_suffix(".md").unwrap_or(path);
        self.learn(stem);
        self.learn(&stem.replace('/', "\n"));
    }

    /// The secrets in a name or a path. To the scanner a whole file name is harmless, so each part is read alone.
    pub fn find_in_name(&self, path: &str) -> Vec<Secret> {
        let stem = path.strip_suffix(".md").unwrap_or(path);
        let mut found = self.find(stem);
        found.extend(self.find(&stem.replace('/', "\n")));
        super::join_overlapping(found)
    }
}
