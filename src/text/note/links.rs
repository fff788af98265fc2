//! Finds a note's links: wikilinks, markdown links to files, relations, and `@imports`.

use std::{collections::BTreeMap, ops::Range};

use percent_encoding::percent_decode_str;
use pulldown_cmark::{BrokenLink, Event, LinkType, Options, Parser, Tag, TagEnd};
use serde::Serialize;

use super::{Edit, Relation};
use crate::{
    sys::order::OrderBy,
    text::document::{
        Frontmatter,
        frontmatter::{HeaderField, Scalar},
        markdown::{self, Lines, is_pointer, line_spans, strip_bullet},
        swallows,
    },
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum LinkKind {
    /// `[[name]]`, or an embed.
    Wiki,
    /// `[label](path.md)`
    Path,
    /// `@path` in an instruction file.
    Import,
    /// `redirectsTo: name`
    Redirect,
    #[serde(untagged)]
    Relation(Relation),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Link {
    pub kind: LinkKind,
    /// The name or path, without a label or heading.
    pub target: String,
    /// Where the target is written: what a rename replaces.
    pub span: Range<usize>,
    pub line: usize,
}

/// Whether `@path` is a link, as it is in an agent's instruction files.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Imports {
    Included,
    Ignored,
}

/// Every link of a note, in order. Nothing in code is a link.
pub fn find(text: &str, frontmatter: &Frontmatter, at_paths: Imports) -> Vec<Link> {
    let mut found = declared(text, frontmatter);
    let start = frontmatter.end;
    let known: foldhash::HashSet<_> = found.iter().map(|link| link.span.start).collect();
    found.extend(wikilinks(text, 0..start).map(|(_, link)| link).filter(|link| !known.contains(&link.span.start)));

    let body = &text[start..];
    if body.contains("[[") || body.contains("](") || body.contains("]:") {
        let parser = markdown::parser(body);
        for (_, definition) in parser.reference_definitions().iter() {
            found.extend(destination(text, start + definition.span.start..start + definition.span.end, "]:"));
        }
        let (mut prose, mut from) = (Vec::new(), start);
        for (event, span) in parser.into_offset_iter() {
            let span = start + span.start..start + span.end;
            match event {
                Event::Code(_) | Event::Start(Tag::CodeBlock(_)) if span.start >= from => {
                    prose.push(from..span.start);
                    from = span.end;
                }
                // `[[note]](a remark)` is a wikilink, with some words after it.
                Event::Start(Tag::Link { .. }) if is_wikilink_with_remark(&text[span.clone()]) => {}
                Event::Start(Tag::Link { link_type, .. } | Tag::Image { link_type, .. })
                    if link_type == LinkType::Inline =>
                {
                    found.extend(destination(text, span, "]("));
                }
                _ => {}
            }
        }
        prose.push(from..text.len());
        for span in prose {
            found.extend(wikilinks(text, span).map(|(_, link)| link));
        }
    }
    if at_paths == Imports::Included {
        found.extend(imports(text, start));
    }
    found.retain(|link| !link.target.is_empty());
    found.order_by_key(|link| link.span.start);
    if !found.is_empty() {
        let lines = Lines::new(text);
        for link in &mut found {
            link.line = lines.number(link.span.start);
        }
    }
    found
}

/// Those of a note's links, in the order of [`find`], that start in a span.
pub fn within<'a>(links: &'a [Link], span: &Range<usize>) -> &'a [Link] {
    let before = |offset: usize| links.partition_point(|link| link.span.start < offset);
    &links[before(span.start)..before(span.end)]
}

/// The links that frontmatter declares: relations, `supersedes` and `redirectsTo`.
pub fn declared(text: &str, frontmatter: &Frontmatter) -> Vec<Link> {
    let mut found = Vec::new();
    let mut add =
        |entry: &HeaderField, kind| found.extend(entry.values.iter().filter_map(|value| named(text, value, kind)));
    for entry in frontmatter.all("relations").flat_map(|relations| &relations.children).chain(&frontmatter.entries) {
        if let Some(relation) = Relation::parse(&entry.key) {
            add(entry, LinkKind::Relation(relation));
        }
    }
    for entry in frontmatter.all("supersedes") {
        add(entry, LinkKind::Relation(Relation::Replaces));
    }
    for entry in frontmatter.all("redirectsTo") {
        add(entry, LinkKind::Redirect);
    }
    found
}

/// The note that a relation item names: `a`, `"[[a]]"`, `a: the reason` or `target: a`.
fn named(text: &str, value: &Scalar, kind: LinkKind) -> Option<Link> {
    let item = value.text.strip_prefix("target: ").unwrap_or(&value.text);
    let name = item.split(": ").next()?.split(['|', '#']).next()?.trim_matches(['[', ']', '"', '\'', ' ', ':']);
    if matches!(name, "" | "null" | "~") {
        return None;
    }
    let skip = if item.len() < value.text.len() { "target: ".len() } else { 0 };
    let start = value.span.start + skip + text[value.span.clone()].get(skip..)?.find(name)?;
    Some(Link { kind, target: name.to_owned(), span: start..start + name.len(), line: 0 })
}

/// Each `[[…]]` within a span, with its whole extent.
pub fn wikilinks(text: &str, within: Range<usize>) -> impl Iterator<Item = (Range<usize>, Link)> {
    let (base, slice) = (within.start, &text[within]);
    let mut from = 0;
    std::iter::from_fn(move || {
        loop {
            let open = from + slice[from..].find("[[")?;
            let inner_end = open + 2 + slice[open + 2..].find(['[', ']', '\n'])?;
            from = open + 1;
            if !slice[inner_end..].starts_with("]]") || slice[..open].ends_with('\\') {
                continue;
            }
            from = inner_end + 2;
            let inner = &slice[open + 2..inner_end];
            // In a table the label's bar is written `\|`.
            let written = inner[..inner.find(['|', '#']).unwrap_or(inner.len())].trim_end_matches('\\');
            let start = base + open + 2 + written.len() - written.trim_start().len();
            let target = written.trim();
            let link = Link { kind: LinkKind::Wiki, target: target.into(), span: start..start + target.len(), line: 0 };
            return Some((base + open..base + from, link));
        }
    })
}

fn is_wikilink_with_remark(written: &str) -> bool {
    written.starts_with("[[") && written.split_once("]](").is_some_and(|(_, remark)| !remark.contains(['.', '/']))
}

/// The local file that a markdown link or definition points at.
fn destination(text: &str, span: Range<usize>, opener: &str) -> Option<Link> {
    let written = &text[span.clone()];
    let rest = written[written.rfind(opener)? + opener.len()..].trim_start();
    let (skip, address) = match rest.strip_prefix('<') {
        Some(inner) => (1, inner.split('>').next()?),
        None if opener == "](" => (0, rest.strip_suffix(')')?.split_whitespace().next()?),
        None => (0, rest.split_whitespace().next()?),
    };
    let path = address.split(['#', '?']).next()?;
    let start = span.end - rest.len() + skip;
    local_path(path).map(|target| Link { kind: LinkKind::Path, target, span: start..start + path.len(), line: 0 })
}

/// The decoded path of an address that names a file rather than a site.
pub fn local_path(address: &str) -> Option<String> {
    let path = address.split(['#', '?']).next()?;
    let has_scheme = path.split('/').next().is_some_and(|head| head.contains(':')) || path.starts_with("//");
    (!has_scheme && !path.is_empty()).then(|| percent_decode_str(path).decode_utf8_lossy().into_owned())
}

/// The `@imports` of `text[start..]`, as Claude Code finds them: in running text, and so not in code or HTML.
pub fn imports(text: &str, start: usize) -> Vec<Link> {
    if !text[start..].contains('@') {
        return Vec::new();
    }
    let mut runs: Vec<Range<usize>> = Vec::new();
    let (mut is_in_code, mut follows_text) = (false, false);
    for (event, span) in markdown::events(text, start) {
        let is_text = matches!(event, Event::Text(_)) && !is_in_code;
        match (&event, runs.last_mut()) {
            (Event::Start(Tag::CodeBlock(_)), _) => is_in_code = true,
            (Event::End(TagEnd::CodeBlock), _) => is_in_code = false,
            (_, Some(run)) if is_text && follows_text => run.end = span.end,
            _ if is_text => runs.push(span),
            _ => {}
        }
        follows_text = is_text;
    }
    let mut found = Vec::new();
    for run in runs {
        let words = &text[run.clone()];
        for (at, _) in words.match_indices('@') {
            if at == 0 || words[..at].ends_with(char::is_whitespace) {
                let path = import_path(&words[at + 1..]);
                let span = run.start + at + 1..run.start + at + 1 + path.len();
                found.push(Link { kind: LinkKind::Import, target: path.replace("\\ ", " "), span, line: 0 });
            }
        }
    }
    found.retain(|link| !link.target.is_empty());
    found
}

/// The path at the start of some text. A backslash keeps a space in it.
fn import_path(text: &str) -> &str {
    let ends_path = |(at, c): &(usize, char)| *c == '#' || c.is_whitespace() && !text[..*at].ends_with('\\');
    let end = text.char_indices().find(ends_path).map_or(text.len(), |(at, _)| at);
    text[..end].trim_end_matches(['.', ',', ';', ':', ')', '!', '?'])
}

/// The text with each `@path` as code, so that no agent imports it. Those for which `stays` holds are left.
pub fn without_imports(text: &str, stays: impl Fn(&str) -> bool) -> String {
    let mut edits = Vec::new();
    let mut hidden = Vec::new();
    for (event, span) in markdown::events(text, 0).filter(|_| text.contains('@')) {
        let written = text[span.clone()].trim_end();
        match event {
            // Gemini CLI knows only backticks as code, and imports from a block that is fenced otherwise.
            Event::Start(Tag::CodeBlock(_)) if written.starts_with("~~~") && !written.contains('`') => {
                let width = written.len() - written.trim_start_matches('~').len();
                let closing = written.trim_end_matches('~').len();
                if written.contains('@') && closing < written.len() {
                    edits.push(Edit::new(span.start..span.start + width, "```"));
                    edits.push(Edit::new(span.start + closing..span.start + written.len(), "```"));
                    hidden.push(span);
                }
            }
            Event::Code(_) | Event::Start(Tag::CodeBlock(_)) if written.starts_with('`') => hidden.push(span),
            _ => {}
        }
    }
    let is_hidden =
        |at: usize| hidden.get(hidden.partition_point(|span| span.end <= at)).is_some_and(|span| span.start <= at);
    let opens_mention = |at: &usize| (*at == 0 || text[..*at].ends_with(char::is_whitespace)) && !is_hidden(*at);
    let starts = text.match_indices('@').map(|(at, _)| at).filter(opens_mention);
    let mut mentions: BTreeMap<_, _> = starts.map(|at| (at, import_path(&text[at + 1..]))).collect();
    mentions.extend(imports(text, 0).into_iter().map(|link| (link.span.start - 1, &text[link.span])));
    for (at, path) in mentions.into_iter().filter(|(_, path)| !path.is_empty() && !stays(&path.replace("\\ ", " "))) {
        edits.push(Edit::new(at - usize::from(text[..at].ends_with('\\'))..at + 1 + path.len(), format!("`@{path}`")));
    }
    edited(text, edits)
}

/// The text with these edits made. Of two that overlap, the first counts.
pub fn edited(text: &str, mut edits: Vec<Edit>) -> String {
    edits.order_by_key(|edit| edit.span.start);
    let (mut result, mut from) = (String::with_capacity(text.len()), 0);
    for edit in edits {
        if edit.span.start >= from {
            result.extend([&text[from..edit.span.start], &edit.text]);
            from = edit.span.end;
        }
    }
    result + &text[from..]
}

/// The definitions in `whole` that the reference links and footnotes of `text` need, each after a blank line.
pub fn definitions_for(text: &str, whole: &str) -> String {
    if !text.contains('[') || !whole.contains("]:") {
        return String::new();
    }
    let body = &whole[Frontmatter::parse(whole).end..];
    let (parser, footnotes, own_footnotes) = (markdown::parser(body), footnotes_in(body), footnotes_in(text));
    let mut needed = std::collections::BTreeSet::new();
    let on_missing = |link: BrokenLink| {
        let label = link.reference.to_lowercase();
        let footnote = footnotes.get(&label).filter(|_| !own_footnotes.contains_key(&label));
        let definition = parser.reference_definitions().get(&link.reference).map(|definition| &definition.span);
        needed.extend(footnote.or(definition).map(|span| (span.start, span.end)));
        None
    };
    Parser::new_with_broken_link_callback(text, Options::ENABLE_TABLES, Some(on_missing)).for_each(drop);
    needed.into_iter().flat_map(|(start, end)| ["\n", body[start..end].trim(), "\n"]).collect()
}

/// Only the definitions of a text, which is all that [`definitions_for`] needs of it.
pub fn definitions_in(text: &str) -> String {
    let body = &text[Frontmatter::parse(text).end..];
    let mut spans: Vec<_> = footnotes_in(body).into_values().collect();
    spans.extend(markdown::parser(body).reference_definitions().iter().map(|(_, definition)| definition.span.clone()));
    spans.order_by_key(|span| (span.start, std::cmp::Reverse(span.end)));
    spans.dedup_by_key(|span| span.start);
    spans.into_iter().flat_map(|span| ["\n", body[span].trim(), "\n"]).collect()
}

/// Each footnote's definition, by its label.
fn footnotes_in(text: &str) -> std::collections::HashMap<String, Range<usize>> {
    let events = Parser::new_ext(text, Options::ENABLE_FOOTNOTES).into_offset_iter();
    let definition = |(event, span)| match event {
        Event::Start(Tag::FootnoteDefinition(label)) => Some((format!("^{}", label.to_lowercase()), span)),
        _ => None,
    };
    events.filter_map(definition).collect()
}

/// A label that both texts define, each with another address. Joined, one's links would lead to the other's.
pub fn clashing_label(a: &str, b: &str) -> Option<String> {
    let (a, b) = (markdown::parser(a), markdown::parser(b));
    let (own, others) = (a.reference_definitions(), b.reference_definitions());
    let clashes = own.iter().filter(|(label, own)| others.get(label).is_some_and(|other| other.dest != own.dest));
    clashes.map(|(label, _)| label.to_owned()).min()
}

/// Each link to a heading of the same text: where its `#` stands, and the name after that.
pub fn anchors(text: &str) -> Vec<(usize, String)> {
    let parser = markdown::parser(text);
    let definitions = parser.reference_definitions().iter();
    let mut found: Vec<_> = definitions.map(|(_, it)| (it.span.clone(), "]:", it.dest.to_string())).collect();
    for (event, span) in parser.into_offset_iter() {
        if let Event::Start(Tag::Link { link_type: LinkType::Inline, dest_url, .. }) = event {
            found.push((span, "](", dest_url.to_string()));
        }
    }
    let anchor = |(span, opener, address): (Range<usize>, &str, String)| {
        let (name, written) = (address.strip_prefix('#')?, &text[span.clone()]);
        let after = written.rfind(opener)?;
        Some((span.start + after + written[after..].find('#')?, name.to_owned()))
    };
    found.into_iter().filter_map(anchor).collect()
}

/// A path as it is written in a markdown link.
pub fn encode_path(path: &str) -> String {
    let encode = |c: char| if " ()<>%#?:[]\\".contains(c) { format!("%{:02X}", u32::from(c)) } else { c.to_string() };
    path.chars().map(encode).collect()
}

/// A path as it is written after the `@` of an import.
pub fn encode_import(path: &str) -> String {
    path.replace(' ', "\\ ")
}

/// An index's line for a note, without a line ending.
pub fn pointer(name: &str, path: &str, description: &str) -> String {
    let link = format!("- [{}]({})", name.replace(['[', ']'], ""), encode_path(path));
    // Brackets in the description would read as further links.
    let hook = description.replace(['[', ']', '<', '`'], "");
    if hook.is_empty() { link } else { format!("{link}: {}", crate::sys::display::clip(&hook, 100)) }
}

/// The one link of an item that opens with it, and is there only to point. `span` is where the item stands among `links`.
pub fn pointing_link<'a>(item: &str, span: &Range<usize>, links: &'a [Link]) -> Option<&'a Link> {
    let [link] = within(links, span) else { return None };
    let opening = strip_bullet(item).trim_start_matches('*');
    // In "[[Sam]] must approve", the link is the subject of a sentence.
    let after = item.get(link.span.end - span.start..)?.split_once([']', ')']).map_or("", |(_, rest)| rest);
    let is_sentence = after.trim_start_matches([']', ' ', '*']).starts_with(char::is_lowercase);
    let is_link_first =
        opening.starts_with("[[") || opening.split_once(']').is_some_and(|(_, rest)| rest.starts_with('('));
    (opening.starts_with('[') && is_link_first && !is_sentence).then_some(link)
}

/// The edit that adds pointers to an index, if there are any: after its last pointer, or else at its end.
pub fn append_pointers(index: &str, pointers: &[String]) -> Option<Edit> {
    let last = line_spans(index, 0..index.len()).filter(|line| is_pointer(&index[line.clone()])).last();
    let is_open = |end: &usize| !swallows(&index[..*end]) && !index[*end..].starts_with([' ', '\t']);
    let index = &index[..last.map(|line| line.end).filter(is_open).unwrap_or(index.len())];
    let ending = if index.is_empty() || index.ends_with('\n') { "" } else { "\n" };
    let follows_prose =
        index.lines().last().is_some_and(|last| !last.trim().is_empty() && strip_bullet(last) == last.trim_start());
    let text = format!("{ending}{}{}\n", if follows_prose { "\n" } else { "" }, pointers.join("\n"));
    (!pointers.is_empty()).then(|| Edit::new(index.len()..index.len(), text))
}
