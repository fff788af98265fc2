//! Keeps the links of a text working when it moves to another file.

use std::{
    path::{Component, Path, PathBuf},
    sync::LazyLock,
};

use pulldown_cmark::Event;
use regex::Regex;

use crate::text::{
    document::{Block, Frontmatter, markdown},
    note::{
        Edit, Imports, LinkKind,
        links::{self, encode_path},
        resolve::relative,
    },
};

/// With `.` and `..` worked out, and no link followed.
pub fn plain(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => _ = result.pop(),
            Component::CurDir => {}
            other => result.push(other),
        }
    }
    result
}

/// How the file `from` names the file `to`.
pub fn way(from: &Path, to: &Path) -> String {
    let name = |path: &Path| path.to_string_lossy().trim_start_matches('/').to_owned();
    relative(&name(from.parent().unwrap_or(from)), &name(to))
}

/// What becomes of a link to a heading of the same file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Anchors {
    /// The heading goes along.
    Keep,
    /// The heading stays in the old file.
    LeadBack,
}

/// The text as it must read in the file `to`. `whole` has the link definitions of the file `from`.
pub fn rebased(text: &str, whole: &str, from: &Path, to: &Path, anchors: Anchors) -> String {
    let definitions = links::definitions_for(text, whole);
    let ending = if definitions.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    let text = format!("{text}{ending}{definitions}");
    let mut edits = Vec::new();
    for link in links::find(&text, &Frontmatter::default(), Imports::Included) {
        let is_relative =
            matches!(link.kind, LinkKind::Path | LinkKind::Import) && !link.target.starts_with(['/', '~']);
        let target = plain(&from.with_file_name(&link.target));
        // `@name` is as often a person or a package.
        if is_relative && from.parent() != to.parent() && (link.kind == LinkKind::Path || target.is_file()) {
            let new = way(to, &target) + if link.target.ends_with('/') { "/" } else { "" };
            let written = if link.kind == LinkKind::Path { encode_path(&new) } else { links::encode_import(&new) };
            edits.push(Edit::new(link.span, written));
        }
    }
    static HTML: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"\b(?:src|href)="([^"\#:/][^"\#:]*)"#).expect("the pattern is valid"));
    let is_html = |event: &Event| matches!(event, Event::Html(_) | Event::InlineHtml(_));
    for (_, span) in markdown::events(&text, 0).filter(|(event, _)| is_html(event)) {
        for path in HTML.captures_iter(&text[span.clone()]).filter_map(|found| found.get(1)) {
            let target = plain(&from.with_file_name(path.as_str()));
            if target.exists() {
                edits.push(Edit::new(span.start + path.start()..span.start + path.end(), way(to, &target)));
            }
        }
    }
    if anchors == Anchors::LeadBack {
        let back = encode_path(&way(to, from));
        edits.extend(links::anchors(&text).into_iter().map(|(at, _)| Edit::new(at..at, back.as_str())));
    }
    links::edited(&text, edits)
}

/// The numbers of the lines of a block that have a link which [`rebased`] may rewrite.
pub fn linking_lines(block: &Block) -> impl Iterator<Item = usize> {
    let has_link = |line: &str| {
        ["=\"", "]:", " @"].iter().any(|mark| line.contains(mark))
            || line.split("](").skip(1).any(|address| !address.starts_with("http"))
    };
    block.text.lines().zip(block.line..).filter(move |(line, _)| has_link(line)).map(|(_, number)| number)
}
