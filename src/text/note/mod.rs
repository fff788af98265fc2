//! A note: a markdown file with optional frontmatter. Parsing only; nothing here touches the disk.
//!
//! A [`Source`] holds the bytes and their decoded text, and splices edits so that all other bytes stay as they were.
//! [`links`] finds its links with their byte spans, `amend` makes edits to the
//! header, and a [`Resolver`] finds the note that a link means. [`words`] and [`language`] make the terms for search.

mod amend;
pub mod excerpt;
pub mod items;
pub mod join;
pub mod language;
pub mod links;
pub mod plain;
pub mod privacy;
pub mod repeats;
pub mod resolve;
mod source;
#[cfg(test)]
pub mod tests;
mod vocabulary;
pub mod words;

use std::{fmt, sync::Arc};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

pub use self::{
    links::{Imports, Link, LinkKind},
    resolve::Resolver,
    source::{Edit, Source, line_edits},
    vocabulary::{
        CLIENT_STAMPS, LAST_VALIDATED, MAIN_INDEX, MOVED_FROM, NoteType, Relation, is_in_archive, is_index,
        is_journal_entry,
    },
};
pub use crate::text::document::frontmatter::Frontmatter;
use crate::{
    sys::display::{clip, one_line},
    text::{dates::date_in, document::markdown::strip_bullet, lexicon::is_unspaced},
};

/// The stable, readable id of a root.
pub type RootId = Arc<str>;

/// Where a note is: a root, and a path within it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct NoteId {
    pub root: RootId,
    pub path: String,
}

impl NoteId {
    pub fn new(root: &RootId, path: impl Into<String>) -> Self {
        Self { root: root.clone(), path: path.into() }
    }
}

impl fmt::Display for NoteId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.root, self.path)
    }
}

#[derive(Debug, Clone)]
pub struct Note {
    pub source: Source,
    pub frontmatter: Frontmatter,
}

/// What a note says about itself, whichever tool wrote it.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Meta {
    pub name: String,
    /// The declared description or, without one, the title.
    pub description: String,
    #[serde(rename = "type")]
    pub kind: Option<NoteType>,
    pub tags: Vec<String>,
    /// The names that a link can use besides the file name.
    pub aliases: Vec<String>,
    /// Those, and its `title` and `permalink`.
    #[serde(skip)]
    pub link_names: Vec<String>,
    /// False for `map: excluded`, and for a retired or private note or a conflicted copy: it need not be in an index.
    #[serde(skip)]
    pub wants_pointer: bool,
    /// It holds what was moved out of an index, so the pointers in it still count.
    #[serde(skip)]
    pub continues_index: bool,
    /// It is `retired`, and so never recalled.
    #[serde(skip)]
    pub is_retired: bool,
    /// When it was last found to be true, and when it says that it stops being so.
    #[serde(skip)]
    pub validated: Option<Timestamp>,
    #[serde(skip)]
    pub stale_after: Option<Timestamp>,
}

impl Note {
    pub fn parse(bytes: Vec<u8>) -> Self {
        let source = Source::new(bytes);
        Self { frontmatter: Frontmatter::parse(source.text()), source }
    }

    pub fn text(&self) -> &str {
        self.source.text()
    }

    pub fn body(&self) -> &str {
        &self.text()[self.frontmatter.end..]
    }

    pub fn meta(&self, path: &str) -> Meta {
        let fields = &self.frontmatter;
        let name = fields.text("name").map_or_else(|| stem(path).to_owned(), one_line);
        let declared = fields.list("aliases").chain(fields.list("alias")).map(str::to_owned);
        let tags = ["tags", "tag", "topic", "domain"].into_iter().flat_map(|key| fields.list(key));
        let tags = tags.flat_map(|tags| tags.split(',')).map(|tag| tag.trim().trim_start_matches('#').to_owned());
        let aliases: Vec<_> = declared.chain((name != stem(path)).then(|| name.clone())).collect();
        let other_names = ["title", "permalink"].into_iter().filter_map(|key| fields.text(key)).map(str::to_owned);
        Meta {
            description: fields.text("description").map_or_else(|| self.title(), one_line),
            kind: fields.text("type").and_then(NoteType::parse).or_else(|| NoteType::of_layer(fields.text("layer")?)),
            tags: tags.filter(|tag| !tag.is_empty()).collect(),
            link_names: aliases.iter().cloned().chain(other_names).collect(),
            aliases,
            wants_pointer: fields.text("map") != Some("excluded")
                && !fields.is_set("retired")
                && !fields.is_set("private")
                && original_of_conflicted_copy(path).is_none(),
            continues_index: fields.get(MOVED_FROM).is_some(),
            validated: fields.text(LAST_VALIDATED).and_then(date_in),
            stale_after: fields.text("stale_after").and_then(date_in),
            is_retired: fields.is_set("retired") && !matches!(fields.text("retired"), None | Some("null" | "~")),
            name,
        }
    }

    /// One line that says what the note is about.
    pub fn title(&self) -> String {
        const WIDTH: usize = 160;
        let fields = &self.frontmatter;
        if let Some(title) = fields.text("title") {
            return one_line(title);
        }
        if fields.text("layer") == Some("effectiveness")
            && let (Some(persona), Some(domain)) = (fields.text("persona"), fields.text("domain"))
        {
            return format!("{persona} on {domain}");
        }
        let is_prose = |line: &&str| line.contains(char::is_alphanumeric) && !line.starts_with(['<', '`', '~']);
        let mut lines = self.body().lines().chain(fields.loose.lines()).map(str::trim);
        let first = lines.find(is_prose).unwrap_or_default();
        let first = strip_bullet(first.trim_start_matches(['#', '>']));
        clip(&one_line(&first[..first.floor_char_boundary(4 * WIDTH)]), WIDTH).into_owned()
    }

    /// Its links. `@path` is one only in an instruction file.
    pub fn links(&self, imports: Imports) -> Vec<Link> {
        links::find(self.text(), &self.frontmatter, imports)
    }
}

pub fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

pub fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// For the copy that Dropbox, Nextcloud, Obsidian or Syncthing makes of a file that two machines changed: that file.
pub fn original_of_conflicted_copy(path: &str) -> Option<String> {
    let in_brackets = || {
        let (original, remark) = path.strip_suffix(").md")?.rsplit_once(" (")?;
        remark.to_lowercase().contains("conflicted copy").then_some(original)
    };
    let original = path.split_once(".sync-conflict-").map(|(original, _)| original).or_else(in_brackets)?;
    Some(format!("{original}.md"))
}

pub fn is_markdown(path: &str) -> bool {
    path.len() > 3 && path.as_bytes()[path.len() - 3..].eq_ignore_ascii_case(b".md")
}

/// Markdown, or one of Cursor's rules, which are markdown under another ending.
pub fn is_markdown_or_rule(path: &str) -> bool {
    is_markdown(path) || path.ends_with(".mdc")
}

/// The path without `.md`.
pub fn without_ending(path: &str) -> &str {
    if is_markdown(path) { &path[..path.len() - 3] } else { path }
}

/// The file name without `.md`.
pub fn stem(path: &str) -> &str {
    without_ending(file_name(path))
}

/// The file's name, with its folder if many files are called so, as `CLAUDE.md` is.
pub fn short_name(path: &str) -> &str {
    let name = without_ending(file_name(path));
    let with_folder = &path[folder(folder(path)).len()..];
    if name.contains(char::is_lowercase) { name } else { without_ending(with_folder.trim_start_matches('/')) }
}

/// Roughly what text costs a model: four ASCII characters to a token, and one token for most others.
pub fn estimate_tokens(text: &str) -> usize {
    if text.is_ascii() {
        return text.len().div_ceil(4);
    }
    let quarters = |c: char| match c {
        _ if c.is_ascii() => 1,
        _ if is_unspaced(c) => 4,
        _ => 2,
    };
    text.chars().map(quarters).sum::<usize>().div_ceil(4)
}

/// Text as a kebab-case name, cut at a word to a length that suits a file name.
pub fn slug(text: &str) -> String {
    const MAX_BYTES: usize = 60;
    let text: String = if text.is_ascii() {
        text.to_ascii_lowercase().replace('\'', "")
    } else {
        text.nfc().filter(|c| !matches!(c, '\'' | '’')).flat_map(char::to_lowercase).collect()
    };
    let mut slug = String::new();
    for word in text.split(|c: char| !c.is_alphanumeric() && !is_combining_mark(c)).filter(|word| !word.is_empty()) {
        if slug.is_empty() {
            slug.push_str(&word[..word.floor_char_boundary(MAX_BYTES)]);
        } else if slug.len() + word.len() < MAX_BYTES {
            slug.extend(["-", word]);
        } else {
            break;
        }
    }
    slug
}
