//! Writes the text of a note that travels, from the fields and facts that were chosen for it.

use crate::{
    sys::display::one_line,
    text::note::{
        Note,
        facts::{FactKind, PlacedFact, strip_bullet},
        frontmatter::quote,
    },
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
    let lines = values
        .into_iter()
        .filter_map(|(key, value)| Some((key, one_line(value?))))
        .filter(|(key, value)| !value.is_empty() && allows(key, value));
    let block: String = lines.map(|(key, value)| format!("{key}: {}\n", quote(&value))).collect();
    if block.is_empty() { block } else { format!("---\n{block}---\n") }
}

/// Facts as a note, with just the headings and table headers that they need.
pub fn body(facts: &[PlacedFact]) -> String {
    let mut text = String::new();
    let mut previous: Option<&PlacedFact> = None;
    for fact in facts {
        let shared_headings = previous
            .map_or(0, |previous| previous.headings.iter().zip(&fact.headings).take_while(|(a, b)| a == b).count());
        for (level, title) in &fact.headings[shared_headings..] {
            text += &format!("\n{} {title}\n", "#".repeat(*level));
        }
        if !previous.is_some_and(|previous| continues_block(previous, fact)) {
            text.push('\n');
            if let Some(head) = &fact.table_head {
                text.extend([head, "\n"]);
            }
        }
        text.extend([&fact.text, "\n"]);
        previous = Some(fact);
    }
    text.trim_start_matches('\n').to_owned()
}

/// Whether a fact is the next item of the same list, or the next row of the same table.
fn continues_block(previous: &PlacedFact, fact: &PlacedFact) -> bool {
    let indent = fact.text.len() - fact.text.trim_start().len();
    let previous_bullet = previous.text.len() - strip_bullet(&previous.text).len();
    previous.kind == fact.kind
        && matches!(fact.kind, FactKind::Item | FactKind::Row)
        && previous.headings == fact.headings
        && previous.table_head == fact.table_head
        // An item indented past the one before would become its child.
        && indent < previous_bullet.max(1)
}
