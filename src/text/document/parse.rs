//! The one pass over the markdown parser's events. It finds the facts, the headings, and the blocks inside items.

use std::ops::Range;

use pulldown_cmark::{Event, Tag, TagEnd};

use super::{
    BlockKind, Document, Fact, Frontmatter, Heading,
    markdown::{self, Lines, whole_lines},
};

impl<'a> Document<'a> {
    pub fn of(text: &'a str) -> Self {
        let mut document = Self::of_markdown(text);
        document.read_toml_prompt(Self::of_markdown);
        document
    }

    fn of_markdown(text: &'a str) -> Self {
        let frontmatter = Frontmatter::parse(text);
        let start = frontmatter.end;
        let lines = Lines::new(text);
        let document = Self { text, ..Self::default() };
        let mut splitter = Splitter { text, lines, document, open: Vec::new(), covered: start };
        let (mut depth, mut title, mut table_head) = (0_usize, None::<String>, None);
        let (mut inside_items, mut follows_block) = (Vec::new(), false);
        for (event, span) in markdown::events(text, start) {
            // Within an item, the parser reports no paragraph around the words of a tight list.
            let nested = match &event {
                Event::Start(Tag::Item) => Some(BlockKind::Item),
                Event::Start(Tag::CodeBlock(_)) => Some(BlockKind::Code),
                Event::Start(Tag::Paragraph | Tag::Table(_) | Tag::BlockQuote(_) | Tag::HtmlBlock) => {
                    Some(BlockKind::Paragraph)
                }
                Event::Start(Tag::List(_)) | Event::End(_) => None,
                _ => follows_block.then_some(BlockKind::Paragraph),
            };
            follows_block = matches!(event, Event::End(TagEnd::CodeBlock | TagEnd::List(_) | TagEnd::Paragraph));
            inside_items.extend(nested.filter(|_| depth > 1).map(|kind| (span.start, kind)));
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
                        (0, Tag::CodeBlock(_)) => splitter.add(BlockKind::Code, span, None),
                        (0, Tag::HtmlBlock) => splitter.add(BlockKind::Other, span, None),
                        (0, _) => splitter.add(BlockKind::Paragraph, span, None),
                        (1, Tag::Item) => splitter.add(BlockKind::Item, span, None),
                        (1, Tag::TableRow) => splitter.add(BlockKind::Row, span, table_head),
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
        let mut document = splitter.document;
        let mut unheaded = document.facts.iter().take_while(|fact| fact.section.is_none());
        let is_title =
            |(first, others): (&Heading, &[Heading])| first.level == 1 && others.iter().all(|other| other.level > 1);
        document.has_title =
            document.headings.split_first().is_some_and(is_title) && unheaded.all(|fact| fact.kind == BlockKind::Other);
        document.blocks = document.split_into_blocks(start, &splitter.lines, &inside_items);
        document.kind = kind_of_file(&frontmatter, &document.facts);
        document
    }
}

fn kind_of_file(frontmatter: &Frontmatter, facts: &[Fact]) -> &'static str {
    let has = |key: &str| frontmatter.get(key).is_some();
    let stated = frontmatter.text("type");
    match ["feedback", "user", "project", "reference"].into_iter().find(|kind| Some(*kind) == stated) {
        Some(kind) => kind,
        None if ["paths", "globs", "applyTo", "alwaysApply"].into_iter().any(has) => "scoped",
        None if has("description") => "described",
        None if facts.iter().take(20).filter(|fact| markdown::is_pointer(fact.text)).count() > 2 => "index",
        None => "plain",
    }
}

struct Splitter<'a> {
    text: &'a str,
    lines: Lines,
    document: Document<'a>,
    /// The headings in force, as positions in the document.
    open: Vec<usize>,
    covered: usize,
}

impl<'a> Splitter<'a> {
    /// Moves past `span`. The parser reports nothing for link definitions, so skipped lines become facts here.
    fn cover(&mut self, span: Range<usize>) {
        let mut at = self.covered;
        for line in self.text[at..span.start.max(at)].split_inclusive('\n') {
            if !line.trim().is_empty() {
                self.push(BlockKind::Other, at..at + line.len(), None);
            }
            at += line.len();
        }
        self.covered = self.covered.max(span.end);
    }

    fn add(&mut self, kind: BlockKind, span: Range<usize>, table_head: Option<&'a str>) {
        // After a tab, the parser starts an item on the line before it.
        let blank = self.text[span.clone()].len() - self.text[span.clone()].trim_start().len();
        let span = whole_lines(self.text, span.start + blank..span.end);
        let span = span.start.max(self.covered)..span.end;
        if span.start < span.end {
            self.cover(span.clone());
            self.push(kind, span, table_head);
        }
    }

    fn push(&mut self, kind: BlockKind, span: Range<usize>, table_head: Option<&'a str>) {
        let headings = self.open.last().map(|at| self.document.headings[*at].path.clone()).unwrap_or_default();
        let (text, line) = (self.text[span.clone()].trim_end_matches(['\r', '\n']), self.lines.number(span.start));
        let section = self.open.last().copied();
        let lead = self
            .document
            .facts
            .last()
            .filter(|last| {
                last.section == section && matches!(kind, BlockKind::Item | BlockKind::Row | BlockKind::Code)
            })
            .and_then(|last| {
                if last.is_lead_in() {
                    Some(last.text)
                } else if last.kind == kind {
                    last.lead
                } else {
                    None
                }
            });
        self.document.facts.push(Fact { kind, text, span, line, headings, table_head, lead, section });
    }

    fn heading(&mut self, level: usize, title: String, span: Range<usize>) {
        let span = whole_lines(self.text, span);
        self.cover(span.clone());
        let headings = &mut self.document.headings;
        self.open.retain(|at| headings[*at].level < level);
        let path = self.open.iter().map(|at| headings[*at].title.clone()).chain([title.clone()]).collect();
        let parent = self.open.last().copied();
        self.open.push(headings.len());
        headings.push(Heading { level, title, line: self.lines.number(span.start), span, path, parent });
    }
}
