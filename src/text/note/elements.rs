//! Splits a note into the smallest parts that a person would add or take out: its facts, with each sub-item on its
//! own, and its headings, table heads and frontmatter fields.

use std::ops::Range;

use super::{
    Frontmatter,
    facts::{Fact, FactKind, Outline, normalise, strip_bullet},
    markdown::Lines,
};
use crate::sys::display::one_line;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ElementKind {
    Field,
    Heading(usize),
    Item,
    Paragraph,
    TableHead,
    Row,
    Code,
    /// HTML, or a link definition.
    Other,
}

#[derive(Debug, Clone)]
pub struct Element<'a> {
    pub kind: ElementKind,
    /// As written, without the last line ending.
    pub text: &'a str,
    /// Whole lines, with the last ending.
    pub span: Range<usize>,
    pub line: usize,
    /// The position of the heading that it stands under.
    pub section: Option<usize>,
    /// The position of the item, lead-in or table head that it makes no sense without.
    pub parent: Option<usize>,
}

impl Element<'_> {
    pub fn indent(&self) -> usize {
        self.text.len() - self.text.trim_start().len()
    }

    pub fn is_heading(&self) -> bool {
        matches!(self.kind, ElementKind::Heading(_))
    }

    pub fn is_prose(&self) -> bool {
        matches!(self.kind, ElementKind::Item | ElementKind::Paragraph | ElementKind::Row)
    }

    /// Its words, without bullet or heading marks.
    pub fn words(&self) -> &str {
        match self.kind {
            ElementKind::Heading(_) => self.text.lines().next().unwrap_or_default().trim_matches(['#', ' ']),
            ElementKind::Item => strip_bullet(self.text),
            _ => self.text.trim_start(),
        }
    }

    /// The same for two that differ only in case, spacing, wrapping, emphasis or bullet.
    pub fn key(&self) -> String {
        match self.kind {
            ElementKind::Code => self.text.lines().map(str::trim).collect::<Vec<_>>().join("\n"),
            ElementKind::TableHead => sentence_key(self.text.lines().next().unwrap_or_default()),
            _ => sentence_key(self.words()),
        }
    }
}

/// As [`Element::key`], for any words.
pub fn sentence_key(words: &str) -> String {
    normalise(&one_line(&words.replace("**", "")), FactKind::Paragraph)
}

/// The spans of the sentences in some prose. A stop in code, or before a small letter, ends none.
pub fn sentences(text: &str) -> Vec<Range<usize>> {
    let (mut spans, mut start, mut is_in_code) = (Vec::new(), 0, false);
    for (at, c) in text.char_indices() {
        is_in_code ^= c == '`';
        if is_in_code || at < start || !matches!(c, '.' | '!' | '?' | '。' | '！' | '；') {
            continue;
        }
        let after = text[at + c.len_utf8()..].trim_start_matches(['*', '_', ')', '"']);
        let next = after.trim_start();
        let is_abbreviation = ["e.g", "i.e", " vs"].iter().any(|short| text[..at].ends_with(short));
        if !c.is_ascii() || next.len() < after.len() && !next.starts_with(char::is_lowercase) && !is_abbreviation {
            spans.push(start..text.len() - after.len());
            start = text.len() - next.len();
        }
    }
    spans.push(start..text.trim_end().len().max(start));
    spans.retain(|span| !span.is_empty());
    spans
}

/// In the order of the text.
pub fn elements(text: &str) -> Vec<Element<'_>> {
    elements_of(text, &Outline::of(text))
}

pub(super) fn elements_of<'a>(text: &'a str, outline: &Outline) -> Vec<Element<'a>> {
    let header = Frontmatter::parse(text).end;
    let mut spans = Vec::new();
    let mut at = 0;
    for line in text[..header].split_inclusive('\n') {
        if !matches!(line.trim(), "" | "---") {
            spans.push((ElementKind::Field, at..at + line.len()));
        }
        at += line.len();
    }
    spans.extend(outline.headings.iter().map(|heading| (ElementKind::Heading(heading.level), heading.span.clone())));
    let mut last_head = None;
    for fact in &outline.facts {
        if let Some(head) = fact.table_head.filter(|head| last_head.replace(head.as_ptr()) != Some(head.as_ptr())) {
            spans.extend(
                text[..fact.span.start].rfind(head).map(|start| (ElementKind::TableHead, start..fact.span.start)),
            );
        }
        match fact.kind {
            FactKind::Item => spans.extend(parts_of_item(text, fact)),
            FactKind::Paragraph => spans.push((ElementKind::Paragraph, fact.span.clone())),
            FactKind::Row => spans.push((ElementKind::Row, fact.span.clone())),
            FactKind::Code => spans.push((ElementKind::Code, fact.span.clone())),
            FactKind::Other | FactKind::Heading => spans.push((ElementKind::Other, fact.span.clone())),
        }
    }
    spans.sort_by_key(|(_, span)| span.start);

    let lines = Lines::new(text);
    let mut all: Vec<Element> = Vec::with_capacity(spans.len());
    for (kind, span) in spans {
        let words = text[span.clone()].trim_end();
        let mut element =
            Element { kind, text: words, line: lines.number(span.start), span, section: None, parent: None };
        (element.section, element.parent) = (section_of(&element, &all), parent_of(&element, &all));
        all.push(element);
    }
    all
}

/// The item's own text, and each sub-item, paragraph and fenced block in it.
fn parts_of_item(text: &str, item: &Fact) -> Vec<(ElementKind, Range<usize>)> {
    let mut parts: Vec<(ElementKind, Range<usize>)> = Vec::new();
    let (mut end, mut is_fenced, mut follows_break) = (item.span.start, false, true);
    for line in text[item.span.clone()].split_inclusive('\n') {
        let span = end..end + line.len();
        end = span.end;
        let words = line.trim();
        let is_fence =
            (words.starts_with("```") || words.starts_with("~~~")) && !words.trim_start_matches('`').contains('`');
        let starts = match (is_fenced, is_fence) {
            (true, _) => None,
            (false, true) => Some(ElementKind::Code),
            _ if words.is_empty() => {
                follows_break = true;
                continue;
            }
            _ if strip_bullet(words) != words => Some(ElementKind::Item),
            _ => follows_break.then_some(ElementKind::Paragraph),
        };
        match (starts, parts.last_mut()) {
            (None, Some((_, last))) => last.end = span.end,
            (kind, _) => parts.push((kind.unwrap_or(ElementKind::Item), span)),
        }
        follows_break = is_fenced && is_fence;
        is_fenced ^= is_fence;
    }
    parts
}

fn section_of(element: &Element, earlier: &[Element]) -> Option<usize> {
    let last = earlier.len().checked_sub(1)?;
    let nearest =
        if matches!(earlier[last].kind, ElementKind::Heading(_)) { Some(last) } else { earlier[last].section };
    let ElementKind::Heading(level) = element.kind else { return nearest };
    let mut above = std::iter::successors(nearest, |at| earlier[*at].section);
    above.find(|at| matches!(earlier[*at].kind, ElementKind::Heading(other) if other < level))
}

fn parent_of(element: &Element, earlier: &[Element]) -> Option<usize> {
    let last = earlier.len().checked_sub(1)?;
    let is_lead_in =
        |above: &Element| above.kind == ElementKind::Paragraph && above.text.trim_end_matches('*').ends_with(':');
    let holds_it = |at: &usize| {
        let above = &earlier[*at];
        match element.kind {
            ElementKind::Heading(_) | ElementKind::Field => false,
            ElementKind::Row => above.kind == ElementKind::TableHead,
            _ if above.kind == ElementKind::Item => above.indent() < element.indent(),
            ElementKind::Item => is_lead_in(above) && (*at == last || earlier[*at + 1].kind == ElementKind::Item),
            ElementKind::Code | ElementKind::TableHead => is_lead_in(above) && *at == last,
            _ => false,
        }
    };
    std::iter::successors(Some(last), |at| earlier[*at].parent).find(holds_it)
}
