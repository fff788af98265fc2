//! Splits a loaded file into its main sections, and measures what arrives of each.

use std::ops::Range;

use serde::Serialize;

use crate::{
    agents::ContextFile,
    text::{document::Document, note::estimate_tokens},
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
    let document = Document::of(&file.text);
    // A lone title says nothing about where the tokens go, so the cut is at the first level with several headings.
    let count_at = |level: &usize| document.headings.iter().filter(|heading| heading.level == *level).count();
    let level = (1..=6).find(|level| count_at(level) > 1).unwrap_or(6);
    let mut starts = vec![(String::new(), 1, 0)];
    let main = document.headings.iter().filter(|heading| heading.level <= level);
    starts.extend(main.map(|heading| (heading.title.clone(), heading.line, heading.span.start)));

    let arrives = |offset: usize| {
        file.kept.get(file.kept.partition_point(|part| part.end <= offset)).is_some_and(|part| part.start <= offset)
    };
    let ends = starts.iter().skip(1).map(|(.., start)| *start).chain([file.text.len()]);
    let mut blocks = document.blocks.iter().enumerate().peekable();
    let mut sections = Vec::new();
    for ((title, line, start), end) in starts.iter().cloned().zip(ends) {
        let mut rules = 0;
        while let Some((at, block)) = blocks.next_if(|(_, block)| block.span.start < end) {
            rules += usize::from(arrives(block.span.start) && document.is_rule(at));
        }
        let kept = file.kept_within(start..end);
        if !title.is_empty() || !kept.trim().is_empty() {
            sections.push(Section { title, line, tokens: estimate_tokens(&kept), rules, span: start..end });
        }
    }
    sections
}
