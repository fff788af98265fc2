//! Small edits to frontmatter, which leave every other byte alone.

use super::{Edit, Note, Relation};
use crate::{
    sys::hash::Hash,
    text::document::{BlockKind, Frontmatter, PlacedFact, frontmatter::quote, markdown::whole_lines},
};

impl Note {
    /// Adds whole lines at the end of the frontmatter, which is made if there is none.
    pub fn add_fields(&self, lines: &str) -> Edit {
        match &self.frontmatter {
            fields if fields.end > 0 => Edit::new(fields.inner.end..fields.inner.end, lines),
            _ => Edit::new(0..0, format!("---\n{lines}---\n\n")),
        }
    }

    /// Gives a key this value, which is written as it is.
    pub fn set_field(&self, key: &str, value: &str) -> Edit {
        match self.frontmatter.get(key) {
            Some(entry) => Edit::new(entry.span.clone(), format!("{key}: {value}")),
            None => self.add_fields(&format!("{key}: {value}\n")),
        }
    }

    /// The keys of the frontmatter's fields, with those under `metadata` in the place of that.
    pub fn field_keys(&self) -> impl Iterator<Item = &str> {
        let fields = self.frontmatter.entries.iter().flat_map(|entry| {
            let is_group = entry.key.eq_ignore_ascii_case("metadata") && !entry.children.is_empty();
            if is_group { &entry.children[..] } else { std::slice::from_ref(entry) }
        });
        fields.map(|field| field.key.as_str())
    }

    /// A field as a question names it.
    pub fn field(&self, key: &str) -> Option<PlacedFact> {
        let text = self.text()[self.frontmatter.get(key)?.span.clone()].trim_end().replace("\r\n", "\n");
        let headings = vec![(0, "Frontmatter".into()), (0, key.into())];
        Some(PlacedFact { kind: BlockKind::Other, key: Hash::of(&text), text, headings, table_head: None, lead: None })
    }

    /// Puts `key: value` lines in the place of a field. With no text, it takes the field out.
    pub fn replace_field(&self, key: &str, text: &str) -> Option<Edit> {
        match (self.frontmatter.get(key), text) {
            (None, "") => None,
            // Someone who edits a field may leave its key out.
            _ if !text.is_empty() && !text.to_lowercase().starts_with(&format!("{}:", key.to_lowercase())) => {
                Some(self.set_field(key, &quote(text)))
            }
            (None, _) => Some(self.add_fields(&format!("{text}\n"))),
            (Some(entry), "") => Some(Edit::new(whole_lines(self.text(), entry.span.clone()), "")),
            (Some(entry), _) => Some(Edit::new(entry.span.clone(), text)),
        }
    }

    /// Adds a target to a relation, in the style that the note has for it.
    pub fn add_relation(&self, relation: Relation, target: &str) -> Edit {
        let target = if target.contains([',', '[', ']', '{', '}']) {
            serde_json::Value::from(target).to_string()
        } else {
            quote(target)
        };
        let (text, key) = (self.text(), relation.name());
        let indent = |at: usize| &text[text[..at].rfind('\n').map_or(0, |newline| newline + 1)..at];
        let Some(relations) = self.frontmatter.get("relations") else {
            return self.add_fields(&format!("relations:\n  {key}: [{target}]\n"));
        };
        let own = relations.children.iter().find(|entry| Relation::parse(&entry.key) == Some(relation));
        let insert = |at: usize, text: String| Edit::new(at..at, text);
        match (own, own.and_then(|own| own.values.last()), relations.children.last()) {
            (_, Some(last), _) if indent(last.span.start).trim() == "-" => {
                insert(last.span.end, format!("\n{}{target}", indent(last.span.start)))
            }
            (Some(own), Some(last), _) if text[last.span.end..own.span.end].contains(']') => {
                insert(last.span.end, format!(", {target}"))
            }
            (_, Some(only), _) => {
                Edit::new(only.span.clone(), format!("[{}, {target}]", serde_json::Value::from(only.text.as_str())))
            }
            (Some(empty), None, _) => Edit::new(empty.span.clone(), format!("{key}: [{target}]")),
            (None, _, Some(last)) if indent(last.span.start).trim().is_empty() => {
                insert(last.span.end, format!("\n{}{key}: [{target}]", indent(last.span.start)))
            }
            (None, _, Some(last)) => insert(last.span.end, format!(", {key}: [{target}]")),
            (None, _, None) if relations.values.is_empty() => Edit::new(
                relations.span.clone(),
                format!("relations:\n{}  {key}: [{target}]", indent(relations.span.start)),
            ),
            // `relations` holds something else, and a relation also counts at the top level.
            (None, _, None) => self.add_fields(&format!("{key}: [{target}]\n")),
        }
    }
}

impl PlacedFact {
    /// All of a file that is not markdown, and so is not merged fact by fact.
    pub fn whole_file(text: &str) -> Self {
        let (text, headings) = (text.trim_end().replace("\r\n", "\n"), vec![(0, "The whole file".into())]);
        Self { kind: BlockKind::Other, key: Hash::of(&text), text, headings, table_head: None, lead: None }
    }

    pub fn is_whole_file(&self) -> bool {
        matches!(self.headings[..], [(0, _)])
    }

    /// The key of the frontmatter's field that it stands for. No heading has level 0.
    pub fn field_key(&self) -> Option<&str> {
        self.headings.last().filter(|(level, _)| *level == 0 && !self.is_whole_file()).map(|(_, key)| key.as_str())
    }

    /// One field with the values of two: a longer list, or both texts.
    pub fn field_joined_with(&self, other: &Self) -> String {
        let key = self.field_key().unwrap_or_default();
        let [own, other] = [self, other].map(|field| Frontmatter::parse(&format!("---\n{}\n---\n", field.text)));
        let mut values = Vec::new();
        for value in [&own, &other].into_iter().filter_map(|fields| fields.get(key)).flat_map(|field| &field.values) {
            if !values.contains(&value.text) {
                values.push(value.text.clone());
            }
        }
        let is_list = self.text.split_once(':').is_some_and(|(_, rest)| rest.trim_start().starts_with(['[', '-']));
        if is_list {
            format!("{key}: {}", serde_json::Value::from(values))
        } else {
            format!("{key}: {}", quote(&values.join(" / ")))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::note::{Imports, LinkKind};

    #[test]
    fn a_relation_is_added_in_any_style_and_the_others_stay() {
        for head in [
            "name: a\n",
            "relations:\n",
            "relations: {}\n",
            "relations:\r\n  refines: [old]\r\nname: a\r\n",
            "relations:\n  replaces: [old]\n",
            "relations:\n  replaces: old\n",
            "relations:\n    replaces:\n      - old: the reason\n",
            "relations: {refines: [old]}\n",
            "metadata:\n  relations:\n    replaces: []\n",
        ] {
            let note = Note::parse(format!("---\n{head}---\nText\n").into());
            let after = Note::parse(note.source.splice(vec![note.add_relation(Relation::Replaces, "new")]).unwrap());
            let links = after.links(Imports::Ignored);
            assert!(
                links.iter().any(|link| link.target == "new" && link.kind == LinkKind::Relation(Relation::Replaces)),
                "{}",
                after.text()
            );
            assert_eq!(links.len(), note.links(Imports::Ignored).len() + 1, "{}", after.text());
            serde_saphyr::from_str::<serde_json::Value>(&after.text()[after.frontmatter.inner.clone()]).unwrap();
        }
    }
}
