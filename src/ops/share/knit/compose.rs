//! Writes the frontmatter of a note that travels.

use crate::{
    sys::display::one_line,
    text::{document::frontmatter::quote, note::Note},
};

/// The frontmatter that travels: only what names and describes the note.
pub fn preface(note: &Note, mut allows: impl FnMut(&str, &str) -> bool) -> String {
    let fields = &note.frontmatter;
    let tags = fields.list("tags").collect::<Vec<_>>().join(", ");
    let values = [
        ("name", fields.text("name")),
        ("description", fields.text("description")),
        ("type", fields.text("type")),
        ("tags", Some(&*tags)),
    ];
    let given = values.into_iter().filter_map(|(key, value)| Some((key, one_line(value?))));
    let given: Vec<_> = given.filter(|(_, value)| !value.is_empty()).collect();
    let allowed: Vec<_> = given.iter().filter(|(key, value)| allows(key, value)).collect();
    let written = note.text()[fields.inner.clone()].replace("\r\n", "\n");
    let block = if allowed.len() == given.len() && is_plain(&written) {
        written
    } else {
        allowed.iter().map(|(key, value)| format!("{key}: {}\n", quote(value))).collect()
    };
    if block.is_empty() { block } else { format!("---\n{block}---\n") }
}

/// Whether each line holds one of those fields and nothing else, so that the block can go as it was written.
fn is_plain(lines: &str) -> bool {
    let mut keys = Vec::new();
    lines.lines().all(|line| {
        let key = line.split(':').next().unwrap_or_default();
        let is_known =
            ["name", "description", "type", "tags", "  type"].contains(&key) || line.trim_end() == "metadata:";
        let is_first = !keys.contains(&key.trim());
        keys.push(key.trim());
        is_known && is_first && !line.contains('#')
    })
}
