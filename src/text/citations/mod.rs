//! Finds what a note says about a repository: the paths, commands, names and versions that it cites.
//!
//! This file walks the note's prose, code spans, fences and links. It takes anything that could be a citation, since
//! the repository's history decides which are. `commands` reads shell lines, and `stance`
//! tells whether the words around a citation say that the thing is there now.

use crate::sys::order::OrderBy;

mod commands;
mod stance;
#[cfg(test)]
mod tests;

use std::{ops::Range, sync::LazyLock};

use pulldown_cmark::{CodeBlockKind, Event, Tag, TagEnd};
use regex::Regex;

pub use self::{
    commands::CommandUse,
    stance::{Stance, Surroundings},
};
use super::{
    code::{extension, names, versions::Version},
    document::markdown::{self, line_spans},
    lexicon::{CITATIONS, WordList, is_unspaced},
    note::{Imports, Link, LinkKind, Note, file_name, words::runs_of},
};

/// A longer line is data.
const MAX_LINE: usize = 4_000;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Cited {
    /// A file or folder, by a whole path, the end of one, or a bare name.
    Path,
    /// The target of a markdown link or an `@import`, decoded.
    Link(String),
    Command(CommandUse),
    Symbol,
    Version(Version),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Markup {
    Prose,
    CodeSpan,
    Fence,
}

#[derive(Debug, Clone)]
pub struct Citation {
    pub cited: Cited,
    /// The path, target, name or number as it is written: what a repair replaces.
    pub span: Range<usize>,
    pub markup: Markup,
}

/// In the order of the text.
pub fn find(note: &Note) -> Vec<Citation> {
    let mut finder = Finder { text: note.text(), found: Vec::new() };
    // Text arrives in pieces, which are joined so that `a_b.rs` is one word.
    let mut prose = 0..0;
    let (mut fence, mut is_struck, mut is_in_link) = (None, false, false);
    for (event, span) in markdown::events(note.text(), note.frontmatter.end) {
        match event {
            Event::Start(Tag::CodeBlock(kind)) => fence = Some(FenceKind::of(&kind)),
            Event::End(TagEnd::CodeBlock) => fence = None,
            Event::Start(Tag::Strikethrough) | Event::End(TagEnd::Strikethrough) => is_struck = !is_struck,
            Event::Start(Tag::Link { .. }) => is_in_link = true,
            Event::End(TagEnd::Link) => is_in_link = false,
            _ if is_struck => {}
            // The label of a link to a site names something there.
            Event::Text(_) | Event::Code(_) if is_in_link && leads_to_a_site(&note.text()[span.end..]) => {}
            Event::Text(_) if let Some(kind) = fence => finder.in_fence(span, kind),
            Event::Text(_) if span.start == prose.end => prose.end = span.end,
            Event::Text(_) => finder.paths(std::mem::replace(&mut prose, span), Markup::Prose),
            Event::Code(_) => finder.in_code_span(span),
            _ => {}
        }
    }
    finder.paths(prose, Markup::Prose);
    let mut found = finder.found;
    for link in note.links(Imports::Included).into_iter().filter(leads_to_a_file) {
        found.push(Citation { cited: Cited::Link(link.target), span: link.span, markup: Markup::Prose });
    }
    found.extend(stated_versions(note));
    found.order_by_key(|citation| citation.span.start);
    found
}

/// `@types/node` and `@sam` are no files.
fn leads_to_a_file(link: &Link) -> bool {
    link.kind == LinkKind::Path
        || link.kind == LinkKind::Import && !link.target.starts_with('/') && looks_like_a_file(&link.target)
}

fn leads_to_a_site(after_label: &str) -> bool {
    after_label.starts_with("](http")
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum FenceKind {
    Shell,
    /// No language is named: commands, a tree of folders, or anything else.
    Plain,
    Code,
}

impl FenceKind {
    fn of(kind: &CodeBlockKind) -> Self {
        let CodeBlockKind::Fenced(info) = kind else { return Self::Plain };
        match info.split([' ', ',']).next().unwrap_or_default() {
            "" | "text" | "txt" => Self::Plain,
            "sh" | "bash" | "zsh" | "fish" | "shell" | "console" | "powershell" | "pwsh" => Self::Shell,
            _ => Self::Code,
        }
    }
}

struct Finder<'a> {
    text: &'a str,
    found: Vec<Citation>,
}

impl Finder<'_> {
    fn in_code_span(&mut self, span: Range<usize>) {
        let written = &self.text[span.clone()];
        let code = written.trim_matches(['`', ' ']);
        let start = span.start + written.len() - written.trim_start_matches(['`', ' ']).len();
        let span = start..(start + code.len()).min(span.end);
        self.found.extend(commands::in_line(self.text, span.clone(), Markup::CodeSpan));
        // `app/(shop)/page.tsx` and `docs/My Guide.md` are one path each, though a word ends at a bracket or space.
        let opens_as_path = code.split([' ', '(']).next().is_some_and(|start| start.contains('/'));
        if opens_as_path && code.contains([' ', '(']) && looks_like_a_file(code) && !code.contains([':', '*']) {
            self.found.push(Citation { cited: Cited::Path, span: span.clone(), markup: Markup::CodeSpan });
        }
        self.paths(span.clone(), Markup::CodeSpan);
        self.symbols(span, Markup::CodeSpan);
    }

    fn in_fence(&mut self, span: Range<usize>, kind: FenceKind) {
        let mut has_left = false;
        for whole in line_spans(self.text, span) {
            let line = &self.text[whole.clone()];
            let span = whole.start..whole.start + line.trim_end().len();
            has_left |= commands::leaves_the_repository(line);
            if line.len() > MAX_LINE || has_left {
                continue;
            }
            if kind != FenceKind::Code {
                self.found.extend(commands::in_line(self.text, span.clone(), Markup::Fence));
            }
            self.paths(span.clone(), Markup::Fence);
            self.symbols(span, Markup::Fence);
        }
    }

    fn paths(&mut self, within: Range<usize>, markup: Markup) {
        for word in words(self.text, within.clone()) {
            let is_alone = markup == Markup::CodeSpan && word == within;
            let Some(span) = path_in(self.text, word) else { continue };
            let path = &self.text[span.clone()];
            let has_extension = extension(path).starts_with(|c: char| c.is_ascii_alphabetic());
            let could_be_path = match markup {
                // "and/or" is no path.
                Markup::Prose => has_extension || path.matches('/').count() > 1,
                _ => has_extension || path.contains('/') || is_alone && path.starts_with(char::is_uppercase),
            };
            if could_be_path {
                self.found.push(Citation { cited: Cited::Path, span, markup });
            }
        }
    }

    fn symbols(&mut self, within: Range<usize>, markup: Markup) {
        let bracket = self.text[within.clone()].find('(');
        for word in words(self.text, within.clone()) {
            let written = &self.text[word.clone()];
            // In `src/pay.rs::charge`, only what follows the path is a name.
            let path_end = path_in(self.text, word.clone()).map_or(0, |path| path.end - word.start);
            let is_file = written.contains('/') || looks_like_a_file(&written[..path_end]);
            let start = word.start + if is_file { path_end } else { 0 };
            if is_file && !self.text[start..word.end].starts_with([':', '#']) || written.contains("://") {
                continue;
            }
            for span in names::spans(&self.text.as_bytes()[start..word.end]) {
                let span = start + span.start..start + span.end;
                let (name, after) = (&self.text[span.clone()], &self.text[span.end..within.end]);
                let is_marked_as_code = after.starts_with('(') || name.starts_with(char::is_uppercase);
                // In `run(xml_path, config)`, the inner names are the note's own words for the arguments.
                let before = &self.text[within.start..span.start];
                let is_argument = markup == Markup::CodeSpan
                    && after.starts_with([',', ')'])
                    && name.starts_with(char::is_lowercase)
                    && bracket.is_some_and(|at| at < before.len());
                // `<Name>Props` is only an ending.
                let is_pattern = is_argument
                    || markup == Markup::CodeSpan && before.ends_with(['>', '}', '*']) && !before.ends_with("->")
                    || after.starts_with(['*', '<', '{']) && name.ends_with('_')
                    || after.starts_with('}')
                        && self.text[..span.start].ends_with('{')
                        && !self.text[..span.start].ends_with("${");
                // `EMP-002` is one of a series of values.
                let is_numbered = name.rsplit_once('-').is_some_and(|(_, last)| last.parse::<u64>().is_ok());
                // `TypeError: x is undefined` quotes a message.
                let opens_a_message = (name.ends_with("Error") || name.ends_with("Exception"))
                    && after.starts_with(": ")
                    && markup == Markup::CodeSpan;
                if !is_pattern
                    && !opens_a_message
                    && !is_numbered
                    && (names::is_compound(name) || markup == Markup::CodeSpan && is_marked_as_code)
                {
                    self.found.push(Citation { cited: Cited::Symbol, span, markup });
                }
            }
        }
    }
}

/// `user_service.py` is a file, and `config.retry_limit` or `Shop.openCart` is not.
fn looks_like_a_file(word: &str) -> bool {
    let extension = extension(word);
    (1..=6).contains(&extension.len())
        && extension.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
}

/// The runs of characters that a path or an address can hold.
fn words(text: &str, within: Range<usize>) -> Vec<Range<usize>> {
    let is_inside = |c: char| c.is_alphanumeric() && !is_unspaced(c) || "/._-@+~$*<>{}[]:#%".contains(c);
    runs_of(text, within, is_inside)
}

/// The path in a word, without a line number or anchor. Of a pattern such as `src/<name>/*.rs`, the folder that is fixed.
fn path_in(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    let written = &text[word.clone()];
    let opened = written.trim_start_matches(['*', '[', '<', '>', ':']);
    if written.contains("://") || opened.starts_with('/') && opened.len() < written.len() {
        return None;
    }
    let start = word.end - opened.len();
    let mut path = opened.split([':', '#']).next()?.trim_end_matches(['.', ']']);
    if let Some(variable) = path.find(['*', '<', '>', '{', '}', '$', '%']).or_else(|| path.find("...")) {
        path = &path[..=path[..variable].rfind('/')?];
    }
    let is_extension_alone = written.starts_with('*') && path.starts_with('.');
    let has_name = file_name(path.trim_end_matches('/')).contains(char::is_alphanumeric);
    (has_name && !is_extension_alone).then_some(start..start + path.len())
}

static VERSIONED_NOUNS: WordList = CITATIONS.list("versioned_nouns");
static AFTER_REQUIREMENT: WordList = CITATIONS.list("after_requirement");

/// A name of one or two words, the marks that may stand between, and a number.
static STATED: LazyLock<Regex> = LazyLock::new(|| {
    let name = r"(?<name>[A-Za-z][A-Za-z0-9._-]*(?: CSS)?)";
    let between = r"(?<between>[*`]*(?::[*]* +| +\(?|@|[*` ]*\| *)`?(?:version |>= ?|≥ ?)?[*`^~v]*)";
    Regex::new(&format!(r"{name}{between}(?<number>[0-9]{{1,2}}(?:\.[0-9]+){{0,2}})")).expect("the pattern is valid")
});

/// Stated versions, such as "React 18", "Node.js v20+" and `vitest@2`.
fn stated_versions(note: &Note) -> Vec<Citation> {
    let (body, offset) = (note.body(), note.frontmatter.end);
    let mut found = Vec::new();
    for stated in STATED.captures_iter(body) {
        let (name, between) = (&stated["name"], &stated["between"]);
        let Some(number) = stated.name("number") else { continue };
        let after = &body[number.end()..];
        // "use express 3 times" counts something, and "Go 2. Then" numbers a step.
        let is_version = number.as_str().contains('.')
            || between.contains(['@', 'v'])
            || name.starts_with(char::is_uppercase) && !name.ends_with('.');
        let runs_on = after.starts_with(|c: char| c.is_alphanumeric() || "%-–/→↔".contains(c));
        // "on Slack (20 minutes)"
        let opens_a_remark = between.ends_with('(') && !number.as_str().contains('.') && after.starts_with(' ');
        if !is_version || runs_on || opens_a_remark || qualifies_a_noun(after) {
            continue;
        }
        let Some(mut version) = Version::parse(name, number.as_str()) else { continue };
        version.is_minimum = between.contains(['>', '≥'])
            || ["+", ".x+", " or ", " and ", " minimum"].iter().any(|rest| after.starts_with(rest));
        let span = offset + number.start()..offset + number.end();
        found.push(Citation { cited: Cited::Version(version), span, markup: Markup::Prose });
    }
    found
}

/// "Python 3.10+ pattern matching" is there in any later version too, and "Tailwind 4 projects" are other people's.
fn qualifies_a_noun(after: &str) -> bool {
    let Some(rest) = after.trim_start_matches(".x").trim_start_matches('+').strip_prefix(' ') else { return false };
    let next = rest.split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
    VERSIONED_NOUNS.is_in(next) || after.starts_with('+') && !next.is_empty() && !AFTER_REQUIREMENT.is_in(next)
}
