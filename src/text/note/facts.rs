//! Splits a note into facts: the unit that is compared, merged and de-duplicated.

use std::{ops::Range, sync::Arc};

use pulldown_cmark::{Event, Tag, TagEnd};
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::{
    Frontmatter, markdown,
    markdown::{Lines, whole_lines},
};
use crate::sys::hash::Hash;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FactKind {
    /// A list item with its continuation and children.
    Item,
    Paragraph,
    Row,
    Code,
    /// HTML, or a link definition.
    Other,
    /// No fact of an outline, but a question can be about one.
    Heading,
}

#[derive(Debug, Clone)]
pub struct Fact<'a> {
    pub kind: FactKind,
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
    /// The position of its heading in the outline.
    pub section: Option<usize>,
}

/// A fact with where it stands, apart from the note that it came from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PlacedFact {
    pub kind: FactKind,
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

#[derive(Debug, Default)]
pub struct Outline<'a> {
    pub facts: Vec<Fact<'a>>,
    pub headings: Vec<Heading>,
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
        self.kind == FactKind::Paragraph
            && (is_label
                || [words, self.text].iter().any(|text| text.trim_end_matches(['*', '_', ' ']).ends_with([':', '：'])))
    }

    /// The span to delete to take it out of `text`.
    pub fn removal(&self, text: &str) -> Range<usize> {
        markdown::block_removal(text, self.span.clone())
    }
}

impl<'a> Outline<'a> {
    /// The last fact that starts at this byte or before it.
    pub fn fact_at(&self, at: usize) -> Option<&Fact<'a>> {
        self.facts[..self.facts.partition_point(|fact| fact.span.start <= at)].last()
    }

    pub fn place(&self, fact: &Fact) -> PlacedFact {
        let above = std::iter::successors(fact.section, |at| self.headings[*at].parent);
        let mut headings: Vec<_> = above.map(|at| (self.headings[at].level, self.headings[at].title.clone())).collect();
        headings.reverse();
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
        let above = std::iter::successors(heading.parent, |at| self.headings[*at].parent);
        let mut headings: Vec<_> = above.map(|at| (self.headings[at].level, self.headings[at].title.clone())).collect();
        headings.reverse();
        let text = format!("{} {}", "#".repeat(heading.level), heading.title);
        PlacedFact { kind: FactKind::Heading, key: Hash::of(&text), text, headings, table_head: None, lead: None }
    }

    pub fn of(text: &'a str) -> Self {
        let start = Frontmatter::parse(text).end;
        let lines = Lines::new(text);
        let mut splitter = Splitter { text, lines, outline: Self::default(), open: Vec::new(), covered: start };
        let (mut depth, mut title, mut table_head) = (0_usize, None::<String>, None);
        for (event, span) in markdown::events(text, start) {
            match event {
                Event::Start(tag) => {
                    match (depth, tag) {
                        (0, Tag::Heading { .. }) => title = Some(String::new()),
                        (0, Tag::Table(_)) => {
                            let from = whole_lines(text, span.start..span.start).start;
                            let head = text[from..].split_inclusive('\n').take(2).map(str::len).sum::<usize>();
                            splitter.cover(from..from + head);
                            table_head = Some(text[from..from + head].trim_end());
                        }
                        (0, Tag::List(_)) => {}
                        (0, Tag::CodeBlock(_)) => splitter.add(FactKind::Code, span, None),
                        (0, Tag::HtmlBlock) => splitter.add(FactKind::Other, span, None),
                        (0, _) => splitter.add(FactKind::Paragraph, span, None),
                        (1, Tag::Item) => splitter.add(FactKind::Item, span, None),
                        (1, Tag::TableRow) => splitter.add(FactKind::Row, span, table_head),
                        _ => {}
                    }
                    depth += 1;
                }
                Event::End(tag) => {
                    depth = depth.saturating_sub(1);
                    if let TagEnd::Heading(level) = tag
                        && let Some(title) = title.take()
                    {
                        splitter.heading(level as usize, title, span);
                    }
                }
                Event::Text(piece) | Event::Code(piece) => {
                    if let Some(title) = &mut title {
                        title.push_str(&piece);
                    }
                }
                Event::SoftBreak => {
                    if let Some(title) = &mut title {
                        title.push(' ');
                    }
                }
                Event::Rule if depth == 0 => splitter.cover(whole_lines(text, span)),
                _ => {}
            }
        }
        splitter.cover(text.len()..text.len());
        splitter.outline
    }
}

struct Splitter<'a> {
    text: &'a str,
    lines: Lines,
    outline: Outline<'a>,
    /// The headings in force, as positions in the outline.
    open: Vec<usize>,
    covered: usize,
}

impl<'a> Splitter<'a> {
    /// Moves past `span`. The parser reports nothing for link definitions, so skipped lines become facts here.
    fn cover(&mut self, span: Range<usize>) {
        let mut at = self.covered;
        for line in self.text[at..span.start.max(at)].split_inclusive('\n') {
            if !line.trim().is_empty() {
                self.push(FactKind::Other, at..at + line.len(), None);
            }
            at += line.len();
        }
        self.covered = self.covered.max(span.end);
    }

    fn add(&mut self, kind: FactKind, span: Range<usize>, table_head: Option<&'a str>) {
        // After a tab, the parser starts an item on the line before it.
        let blank = self.text[span.clone()].len() - self.text[span.clone()].trim_start().len();
        let span = whole_lines(self.text, span.start + blank..span.end);
        let span = span.start.max(self.covered)..span.end;
        if span.start < span.end {
            self.cover(span.clone());
            self.push(kind, span, table_head);
        }
    }

    fn push(&mut self, kind: FactKind, span: Range<usize>, table_head: Option<&'a str>) {
        let headings = self.open.last().map(|at| self.outline.headings[*at].path.clone()).unwrap_or_default();
        let (text, line) = (self.text[span.clone()].trim_end_matches(['\r', '\n']), self.lines.number(span.start));
        let section = self.open.last().copied();
        let lead = self
            .outline
            .facts
            .last()
            .filter(|last| last.section == section && matches!(kind, FactKind::Item | FactKind::Row | FactKind::Code))
            .and_then(|last| {
                if last.is_lead_in() {
                    Some(last.text)
                } else if last.kind == kind {
                    last.lead
                } else {
                    None
                }
            });
        self.outline.facts.push(Fact { kind, text, span, line, headings, table_head, lead, section });
    }

    fn heading(&mut self, level: usize, title: String, span: Range<usize>) {
        let span = whole_lines(self.text, span);
        self.cover(span.clone());
        let headings = &mut self.outline.headings;
        self.open.retain(|at| headings[*at].level < level);
        let path = self.open.iter().map(|at| headings[*at].title.clone()).chain([title.clone()]).collect();
        let parent = self.open.last().copied();
        self.open.push(headings.len());
        headings.push(Heading { level, title, line: self.lines.number(span.start), span, path, parent });
    }
}

/// The line without its indent and bullet or ordinal.
pub fn strip_bullet(line: &str) -> &str {
    let line = line.trim_start();
    let digits = line.len() - line.trim_start_matches(|c: char| c.is_ascii_digit()).len();
    let rest = match digits {
        0 => line.strip_prefix(['-', '*', '+']),
        1..=9 => line[digits..].strip_prefix(['.', ')']),
        _ => None,
    };
    rest.filter(|rest| rest.is_empty() || rest.starts_with([' ', '\t'])).map_or(line, str::trim_start)
}

/// A fact's text with case, spacing, bullets and the final full stop evened out. Code and addresses stay as typed.
pub fn normalise(text: &str, kind: FactKind) -> String {
    if kind == FactKind::Code {
        return text.lines().map(str::trim_end).collect::<Vec<_>>().join("\n");
    }
    let composed;
    let text = if text.is_ascii() || unicode_normalization::is_nfc(text) {
        text
    } else {
        composed = text.nfc().collect::<String>();
        &composed
    };
    let mut normal = String::with_capacity(text.len());
    let (mut fence_indent, mut in_span) = (None, false);
    for (number, line) in text.lines().enumerate() {
        let bare = if number == 0 || kind == FactKind::Item { strip_bullet(line) } else { line.trim_start() };
        let is_fence =
            bare.starts_with("~~~") || (bare.starts_with("```") && !bare.trim_start_matches('`').contains('`'));
        if is_fence {
            fence_indent = fence_indent.xor(Some(line.len() - bare.len()));
        } else if let Some(indent) = fence_indent {
            let blank = line.len() - line.trim_start_matches([' ', '\t']).len();
            normal.extend(["\n", line[blank.min(indent)..].trim_end()]);
            continue;
        }
        push_space(&mut normal);
        for (at, piece) in bare.trim_end().split('`').enumerate() {
            if at > 0 {
                // A run of backticks opens or closes a span as one.
                in_span ^= !normal.ends_with('`') && !is_fence;
                normal.push('`');
            }
            if in_span { normal.push_str(piece) } else { push_prose(&mut normal, piece) }
        }
    }
    if kind == FactKind::Row {
        normal = normal.split('|').map(str::trim).collect::<Vec<_>>().join("|").trim_matches('|').to_owned();
    }
    let end = normal.trim_end();
    let end = if fence_indent.is_some() { end } else { end.strip_suffix(['.', '。']).unwrap_or(end) };
    normal.truncate(end.len());
    normal
}

fn push_space(normal: &mut String) {
    if !normal.is_empty() && !normal.ends_with(' ') {
        normal.push(' ');
    }
}

fn push_prose(normal: &mut String, prose: &str) {
    for (at, word) in prose.split(char::is_whitespace).enumerate() {
        if at > 0 {
            push_space(normal);
        }
        // Case tells apart `-v` and `-V`, and two paths or addresses.
        if word.starts_with(['-', '/', '$']) || word.contains("://") || is_bit_unit(word) {
            normal.push_str(word);
        } else if word.is_ascii() {
            normal.extend(word.chars().map(|c| c.to_ascii_lowercase()));
        } else {
            normal.extend(word.chars().flat_map(char::to_lowercase));
        }
    }
}

/// `Mb` is an eighth of `MB`.
fn is_bit_unit(word: &str) -> bool {
    matches!(
        word.trim_matches(|c: char| !c.is_ascii_alphabetic()).as_bytes(),
        [b'K' | b'M' | b'G' | b'T', b'b'] | [b'K' | b'M' | b'G' | b'T', b'b', b'/', b's']
    )
}

/// Whether the text opens a fence or comment that would take in whatever follows it.
pub fn swallows(text: &str) -> bool {
    text.contains(['`', '~', '<'])
        && Outline::of(&format!("{text}\n\n# End\n")).headings.last().is_none_or(|heading| heading.title != "End")
}
