//! Facts and headings: the units that are stored, shared and merged. What is stored names them by their keys.

use std::{ops::Range, sync::Arc};

use serde::{Deserialize, Serialize};

use super::{
    BlockKind, Document,
    keys::normalise,
    markdown::{self, ends_in_colon, strip_bullet},
};
use crate::sys::hash::Hash;

#[derive(Debug, Clone)]
pub struct Fact<'a> {
    pub kind: BlockKind,
    /// As written, without the last line ending.
    pub text: &'a str,
    /// Whole lines, with the last ending.
    pub span: Range<usize>,
    pub line: usize,
    pub headings: Arc<[String]>,
    /// For a table row, the header and the rule below it.
    pub table_head: Option<&'a str>,
    /// For an item, row or code block, the lead-in above it.
    pub lead: Option<&'a str>,
    /// The position of its heading in the document.
    pub section: Option<usize>,
}

/// A fact with where it stands, apart from the note that it came from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PlacedFact {
    pub kind: BlockKind,
    pub text: String,
    pub key: Hash,
    /// The level and title of each heading above it.
    pub headings: Vec<(usize, String)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub table_head: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lead: Option<String>,
}

impl PlacedFact {
    pub fn titles(&self) -> Vec<String> {
        self.headings.iter().map(|(_, title)| title.clone()).collect()
    }

    /// Tells this text in this section from any other.
    pub fn id(&self) -> String {
        Hash::of_parts(&[&self.key.to_string(), &self.titles().join("\n").to_lowercase()]).short(24)
    }

    pub fn as_fact(&self) -> Fact<'_> {
        let (table_head, lead) = (self.table_head.as_deref(), self.lead.as_deref());
        Fact {
            kind: self.kind,
            text: &self.text,
            span: 0..0,
            line: 1,
            headings: self.titles().into(),
            table_head,
            lead,
            section: None,
        }
    }
}

#[derive(Debug, Clone)]
pub struct Heading {
    pub level: usize,
    pub title: String,
    pub span: Range<usize>,
    pub line: usize,
    /// The headings that it stands under, then its own title.
    pub path: Arc<[String]>,
    pub parent: Option<usize>,
}

impl Fact<'_> {
    /// The words that stand right above it.
    pub fn heading_and_lead(&self) -> String {
        Vec::from_iter(self.headings.last().map(String::as_str).into_iter().chain(self.lead)).join(" ")
    }

    pub fn key(&self) -> Hash {
        Hash::of(normalise(self.text, self.kind))
    }

    /// In Title Case, like "Delete Every Other Line". It claims nothing, and its capitals mark no names.
    pub fn is_title(&self) -> bool {
        let long: Vec<_> = strip_bullet(self.text).split_whitespace().filter(|word| word.len() > 3).collect();
        let lower = long.iter().filter(|word| !word.starts_with(char::is_uppercase)).count();
        long.len() >= 3 + lower
            && lower <= 1
            && long.iter().all(|word| word.contains(char::is_lowercase))
            && !self.text.ends_with('.')
    }

    /// Whether it only introduces what follows: it ends in a colon, or is a label in bold.
    pub fn is_lead_in(&self) -> bool {
        let words = self.text.split(" #").next().unwrap_or_default().trim_end();
        let is_label = words.len() < 60
            && words
                .strip_prefix("**")
                .and_then(|rest| rest.strip_suffix("**"))
                .is_some_and(|label| !label.contains(['*', '.']));
        self.kind == BlockKind::Paragraph && (is_label || ends_in_colon(words) || ends_in_colon(self.text))
    }

    /// The span to delete to take it out of `text`.
    pub fn removal(&self, text: &str) -> Range<usize> {
        markdown::block_removal(text, self.span.clone())
    }
}

impl<'a> Document<'a> {
    /// The last fact that starts at this byte or before it.
    pub fn fact_at(&self, at: usize) -> Option<&Fact<'a>> {
        self.facts[..self.facts.partition_point(|fact| fact.span.start <= at)].last()
    }

    /// A section's heading and those above it, the nearest first.
    pub fn headings_from(&self, section: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(section, |at| self.headings[*at].parent)
    }

    fn levels_and_titles(&self, section: Option<usize>) -> Vec<(usize, String)> {
        let above = self.headings_from(section).map(|at| &self.headings[at]);
        let mut headings: Vec<_> = above.map(|heading| (heading.level, heading.title.clone())).collect();
        headings.reverse();
        headings
    }

    pub fn place(&self, fact: &Fact) -> PlacedFact {
        let headings = self.levels_and_titles(fact.section);
        let [table_head, lead] = [fact.table_head, fact.lead].map(|text| text.map(|text| text.replace("\r\n", "\n")));
        PlacedFact {
            kind: fact.kind,
            text: fact.text.replace("\r\n", "\n"),
            key: fact.key(),
            headings,
            table_head,
            lead,
        }
    }

    /// A heading as a question names it.
    pub fn place_heading(&self, heading: &Heading) -> PlacedFact {
        let headings = self.levels_and_titles(heading.parent);
        let text = format!("{} {}", "#".repeat(heading.level), heading.title);
        PlacedFact { kind: BlockKind::Heading, key: Hash::of(&text), text, headings, table_head: None, lead: None }
    }
}
