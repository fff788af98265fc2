//! A note's frontmatter as a few tidy lines above its text.

use ratatui::style::Style;

use super::{
    pager::Row,
    spans::{raw, text},
};
use crate::{
    sys::display::one_line,
    text::{
        document::frontmatter::HeaderField,
        note::{CLIENT_STAMPS, Note, plain},
    },
    tui::theme::Theme,
};

/// Lists the keys that have values, including those nested under `metadata:` and the like.
fn flattened(fields: &[HeaderField]) -> Vec<(&str, Vec<String>)> {
    let mut all = Vec::new();
    for field in fields {
        let values: Vec<_> =
            field.values.iter().map(|value| one_line(&value.text)).filter(|value| !value.is_empty()).collect();
        if !values.is_empty() {
            all.push((field.key.as_str(), values));
        }
        all.extend(flattened(&field.children));
    }
    all
}

pub fn rows(theme: &Theme, note: &Note) -> Vec<Row> {
    let (mut title, mut description, mut others) = (Vec::new(), Vec::new(), Vec::new());
    for (key, values) in flattened(&note.frontmatter.entries) {
        match key {
            "name" => title.insert(0, text(values.join(", ") + "  ", Style::new().bold())),
            "type" => title.push(text(values.join(", ") + "  ", theme.accent)),
            "tags" => {
                title.extend(values.iter().map(|tag| text(format!("#{} ", tag.trim_start_matches('#')), theme.code)))
            }
            "description" => description.push(text(plain::line(&values.join(", ")), Style::new().italic())),
            _ if CLIENT_STAMPS.contains(&key) => {}
            _ => others.extend([text(format!("{key} "), theme.muted), raw(values.join(", ") + "   ")]),
        }
    }
    let bar = text("┃ ", theme.border);
    let loose = note.frontmatter.loose.lines().map(|line| vec![text(line, theme.muted)]);
    let lines = [title, description, others].into_iter().chain(loose).filter(|spans| !spans.is_empty());
    lines.map(|spans| Row { source: 1, hang: Some(vec![bar.clone()]), ..Row::new(spans).after(bar.clone()) }).collect()
}
