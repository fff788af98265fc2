//! Renders a note for reading, with its frontmatter as a few tidy lines above its text.

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Tag, TagEnd, TextMergeWithOffset};
use ratatui::{style::Style, text::Span};

use super::{
    highlight,
    pager::Row,
    spans::{raw, text},
};
use crate::{
    sys::display::one_line,
    text::{
        document::{
            frontmatter::HeaderField,
            markdown::{self, Lines},
        },
        note::{CLIENT_STAMPS, Note, links, plain},
    },
    tui::theme::Theme,
};

/// How much of a note is rendered.
const MAX_BYTES: usize = 256 << 10;
/// The widest table that is drawn in columns. A wider one would wrap.
const MAX_TABLE: usize = 76;
/// Deeper lists and quotes are not indented further.
const MAX_INDENT: usize = 8;

pub fn has_code(note: &Note) -> bool {
    note.body().contains("```") || note.body().contains("~~~")
}

/// Colouring code is slow, so a note is shown plain first.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum CodeStyle {
    #[default]
    Plain,
    Highlighted,
}

pub fn render(theme: &Theme, note: &Note, code_style: CodeStyle) -> Vec<Row> {
    let whole = note.text();
    let shown = &whole[..whole.floor_char_boundary(MAX_BYTES)];
    let start = note.frontmatter.end.min(shown.len());
    let mut page = Renderer { theme: *theme, code_style, rows: frontmatter_rows(theme, note), ..Renderer::default() };
    let lines = Lines::new(shown);
    for (event, span) in TextMergeWithOffset::new(markdown::events(shown, start)) {
        page.line = lines.number(span.start);
        page.event(event);
    }
    page.flush();
    if shown.len() < whole.len() {
        page.rows.extend([Row::default(), Row::styled("The note goes on. Press E to open all of it.", theme.warn)]);
    }
    page.rows
}

/// What stands before the lines of a list item or quote.
struct Indent {
    first: Option<Span<'static>>,
    rest: Span<'static>,
}

#[derive(Default)]
struct Renderer {
    theme: Theme,
    code_style: CodeStyle,
    rows: Vec<Row>,
    spans: Vec<Span<'static>>,
    styles: Vec<Style>,
    indents: Vec<Indent>,
    /// The next number of each open list; `None` for bullets.
    lists: Vec<Option<u64>>,
    /// The language and text of the code block being read.
    code: Option<(String, String)>,
    table: Vec<Vec<Vec<Span<'static>>>>,
    /// The line of the file that is being read, and the one on which `spans` began.
    line: usize,
    first_line: usize,
}

impl Renderer {
    fn push(&mut self, content: &str, style: Style) {
        if self.spans.is_empty() {
            self.first_line = self.line;
        }
        self.spans.push(text(content, self.styles.last().copied().unwrap_or_default().patch(style)));
    }

    fn row(&mut self, spans: Vec<Span<'static>>, source: usize, margin: Option<Span<'static>>) {
        let shown = self.indents.len().saturating_sub(MAX_INDENT);
        let hang = self.indents[shown..].iter().map(|indent| indent.rest.clone()).chain(margin.clone()).collect();
        let leads =
            self.indents[shown..].iter_mut().map(|indent| indent.first.take().unwrap_or_else(|| indent.rest.clone()));
        self.rows.push(Row { lead: leads.chain(margin).collect(), hang: Some(hang), spans, source, halves: None });
    }

    fn flush(&mut self) {
        let spans = std::mem::take(&mut self.spans);
        if !spans.is_empty() {
            self.row(spans, self.first_line, None);
        }
    }

    /// Ends the current block, with a blank line unless a list item is just starting.
    fn gap(&mut self) {
        self.flush();
        let is_starting = self.indents.last().is_some_and(|indent| indent.first.is_some());
        if !is_starting && self.rows.last().is_some_and(|row| !row.spans.is_empty()) {
            self.row(Vec::new(), 0, None);
        }
    }

    fn style(&mut self, style: Style) {
        self.styles.push(self.styles.last().copied().unwrap_or_default().patch(style));
    }

    fn event(&mut self, event: Event) {
        let theme = self.theme;
        match event {
            Event::Start(tag) => self.start(tag),
            Event::End(tag) => self.end(tag),
            Event::Text(content) => match &mut self.code {
                Some((_, code)) => code.push_str(&content),
                None => self.prose(&content),
            },
            Event::Code(content) => self.push(&content, theme.code),
            Event::Html(content) => {
                for line in content.lines() {
                    self.push(line, theme.muted);
                    self.flush();
                }
            }
            Event::InlineHtml(content) => self.push(&crate::sys::display::one_line(&content), theme.muted),
            Event::SoftBreak => self.push(" ", Style::new()),
            Event::HardBreak => self.flush(),
            Event::Rule => {
                self.gap();
                self.push("────────────", theme.border);
            }
            Event::TaskListMarker(is_done) => self.push(if is_done { "[x] " } else { "[ ] " }, theme.accent),
            _ => {}
        }
    }

    fn prose(&mut self, content: &str) {
        let mut from = 0;
        for (span, _) in links::wikilinks(content, 0..content.len()) {
            let inner = &content[span.start + 2..span.end - 2];
            self.push(&content[from..span.start], Style::new());
            self.push(inner.rsplit('|').next().unwrap_or(inner), self.theme.link);
            from = span.end;
        }
        self.push(&content[from..], Style::new());
    }

    fn start(&mut self, tag: Tag) {
        let theme = self.theme;
        match tag {
            Tag::Paragraph | Tag::HtmlBlock | Tag::Table(_) => self.gap(),
            Tag::Heading { level, .. } => {
                self.gap();
                self.style(if level <= HeadingLevel::H2 { theme.heading } else { Style::new().bold() });
                self.push(&format!("{} ", "#".repeat(level as usize)), theme.muted);
            }
            Tag::BlockQuote(_) => {
                self.gap();
                self.indents.push(Indent { first: Some(text("│ ", theme.accent)), rest: text("│ ", theme.accent) });
            }
            Tag::List(first) => {
                self.flush();
                if self.lists.is_empty() {
                    self.gap();
                }
                self.lists.push(first);
            }
            Tag::Item => {
                self.flush();
                let number =
                    self.lists.last_mut().and_then(Option::as_mut).map(|next| std::mem::replace(next, *next + 1));
                let marker = text(number.map_or("• ".into(), |number| format!("{number}. ")), theme.accent);
                self.indents.push(Indent { rest: Span::raw(" ".repeat(marker.width())), first: Some(marker) });
            }
            Tag::CodeBlock(kind) => {
                self.gap();
                let info =
                    if let CodeBlockKind::Fenced(info) = &kind { info.split([' ', ',', '{']).next() } else { None };
                self.code = Some((info.unwrap_or_default().to_lowercase(), String::new()));
            }
            Tag::TableHead => {
                self.table.push(Vec::new());
                self.style(Style::new().bold());
            }
            Tag::TableRow => self.table.push(Vec::new()),
            Tag::Emphasis => self.style(Style::new().italic()),
            Tag::Strong => self.style(Style::new().bold()),
            Tag::Strikethrough => self.style(Style::new().crossed_out()),
            Tag::Link { .. } => self.style(theme.link),
            Tag::Image { .. } => {
                self.push("image: ", theme.muted);
                self.style(theme.link);
            }
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Heading(_)
            | TagEnd::TableHead
            | TagEnd::Emphasis
            | TagEnd::Strong
            | TagEnd::Strikethrough
            | TagEnd::Link
            | TagEnd::Image => {
                self.styles.pop();
            }
            TagEnd::BlockQuote(_) | TagEnd::Item => {
                self.flush();
                self.indents.pop();
            }
            TagEnd::List(_) => _ = self.lists.pop(),
            TagEnd::CodeBlock => self.code_block(),
            TagEnd::TableCell => {
                if let Some(row) = self.table.last_mut() {
                    row.push(std::mem::take(&mut self.spans));
                }
            }
            TagEnd::Table => self.table(),
            _ => {}
        }
    }

    fn code_block(&mut self) {
        let (language, code) = self.code.take().unwrap_or_default();
        let coloured = (self.code_style == CodeStyle::Highlighted && !language.is_empty())
            .then(|| highlight::lines(&self.theme, &language, &code));
        let plain = || code.lines().map(|line| vec![raw(line)]).collect();
        for (at, spans) in coloured.flatten().unwrap_or_else(plain).into_iter().enumerate() {
            self.row(spans, self.line + at + 1, Some(text("│ ", self.theme.border)));
        }
    }

    /// Renders a wide table as one block for each row: the first cell in bold, then `column: cell` lines.
    fn table_as_blocks(&mut self, mut table: Vec<Vec<Vec<Span<'static>>>>) {
        let head = table.remove(0);
        for (at, row) in table.into_iter().enumerate() {
            let source = self.line + at + 2;
            for (column, (cell, name)) in
                row.into_iter().zip(&head).enumerate().filter(|(_, (cell, _))| !cell.is_empty())
            {
                let name: String = name.iter().map(|span| &*span.content).collect();
                let spans = match column {
                    0 => cell.into_iter().map(|span| span.patch_style(Style::new().bold())).collect(),
                    _ => [text(format!("{name}: "), self.theme.muted)].into_iter().chain(cell).collect(),
                };
                self.row(spans, source, (column > 0).then(|| raw("  ")));
            }
        }
    }

    fn table(&mut self) {
        let table = std::mem::take(&mut self.table);
        let width = |cell: &Vec<Span>| cell.iter().map(Span::width).sum::<usize>();
        let widest = |column: usize| table.iter().filter_map(|row| row.get(column)).map(width).max().unwrap_or(0);
        let widths: Vec<_> = (0..table.first().map_or(0, Vec::len)).map(widest).collect();
        if widths.iter().map(|width| width + 3).sum::<usize>() > MAX_TABLE && table.len() > 1 {
            return self.table_as_blocks(table);
        }
        for (at, row) in table.into_iter().enumerate() {
            let mut spans = Vec::new();
            for (cell, column) in row.into_iter().zip(&widths) {
                let padding = Span::raw(" ".repeat(column.saturating_sub(width(&cell))));
                spans.extend(cell.into_iter().chain([padding, text(" │ ", self.theme.border)]));
            }
            spans.truncate(spans.len().saturating_sub(2));
            self.row(spans, self.line + at + usize::from(at > 0), None);
            if at == 0 {
                let rule = widths.iter().map(|width| "─".repeat(*width)).collect::<Vec<_>>().join("─┼─");
                self.row(vec![text(rule, self.theme.border)], 0, None);
            }
        }
    }
}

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

fn frontmatter_rows(theme: &Theme, note: &Note) -> Vec<Row> {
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
