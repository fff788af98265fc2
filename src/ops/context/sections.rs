//! Splits a loaded file into its main sections, and measures what arrives of each.

use std::ops::Range;

use serde::Serialize;

use crate::{
    agents::ContextFile,
    text::{
        claims::rules::count_rules,
        note::{estimate_tokens, facts::Outline},
    },
};

#[derive(Debug, Clone, Serialize)]
pub struct Section {
    /// Empty for what stands before the first heading.
    pub title: String,
    pub line: usize,
    pub tokens: usize,
    pub rules: usize,
    #[serde(skip)]
    pub span: Range<usize>,
}

/// Each holds its subsections, so that together they are the file.
pub fn of(file: &ContextFile) -> Vec<Section> {
    let outline = Outline::of(&file.text);
    // A lone title says nothing about where the tokens go, so the cut is at the first level with several headings.
    let count_at = |level: &usize| outline.headings.iter().filter(|heading| heading.level == *level).count();
    let level = (1..=6).find(|level| count_at(level) > 1).unwrap_or(6);
    let mut starts = vec![(String::new(), 1, 0)];
    let main = outline.headings.iter().filter(|heading| heading.level <= level);
    starts.extend(main.map(|heading| (heading.title.clone(), heading.line, heading.span.start)));

    let arrives = |offset: usize| {
        file.kept.get(file.kept.partition_point(|part| part.end <= offset)).is_some_and(|part| part.start <= offset)
    };
    let ends = starts.iter().skip(1).map(|(.., start)| *start).chain([file.text.len()]);
    let mut facts = outline.facts.iter().peekable();
    let mut sections = Vec::new();
    for ((title, line, start), end) in starts.iter().cloned().zip(ends) {
        let mut rules = 0;
        while let Some(fact) = facts.next_if(|fact| fact.span.start < end) {
            rules += if arrives(fact.span.start) { count_rules(fact) } else { 0 };
        }
        let kept = file.kept_within(start..end);
        if !title.is_empty() || !kept.trim().is_empty() {
            sections.push(Section { title, line, tokens: estimate_tokens(&kept), rules, span: start..end });
        }
    }
    sections
}
