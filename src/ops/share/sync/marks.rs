//! What sync takes for private: marked text, the files of a private skill, and attachments that only such text links to.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::LazyLock,
};

use regex::Regex;

use crate::{
    agents::steering::{SKILL_FILE, may_be_note},
    store::sharing::carried,
    sys::files::MAX_NOTE,
    text::{
        document::{Document, Frontmatter},
        note::{
            Imports, LinkKind, Note, Source, file_name, folder, links, privacy,
            resolve::{fold, join},
        },
    },
};

const PRIVATE_FOLDERS: [&str; 3] = ["life", "private", "personal"];

pub type Lines = BTreeSet<String>;
/// The content of files, by path.
pub type Files = BTreeMap<String, Vec<u8>>;

/// The lines that say something. The mark itself does not, so that a note which has left already can be given it.
pub fn lines_of(text: &str) -> Lines {
    let says_something = |line: &&str| line.contains(char::is_alphanumeric) && *line != "private: true";
    text.lines().map(str::trim).filter(says_something).map(str::to_owned).collect()
}

pub fn lines_in(bytes: &[u8]) -> Lines {
    // Only a note can be in an old encoding, and decoding a large attachment as one would take long.
    if bytes.len() as u64 > MAX_NOTE {
        return lines_of(&String::from_utf8_lossy(bytes));
    }
    lines_of(Source::new(bytes.to_vec()).text())
}

/// Whether all of a file is private, by its place or its frontmatter.
pub fn is_all_private(path: &str, bytes: &[u8]) -> bool {
    let is_private = |name: &str| PRIVATE_FOLDERS.iter().any(|private| private.eq_ignore_ascii_case(name));
    folder(path).split('/').any(is_private)
        || privacy::is_local_name(path)
        || may_be_note(path) && privacy::is_private_note(&Note::parse(bytes.to_vec()))
}

pub fn private_lines(path: &str, bytes: &[u8]) -> Lines {
    if is_all_private(path, bytes) {
        return lines_in(bytes);
    }
    let source = may_be_note(path).then(|| Source::new(bytes.to_vec()));
    let Some(text) = source.as_ref().map(Source::text).filter(|text| privacy::is_marked_personal(text)) else {
        return Lines::new();
    };
    let document = Document::of(text);
    let facts = privacy::marked(&document).into_iter().map(|at| document.facts[at].text);
    let headings = document.headings.iter().map(|heading| &text[heading.span.clone()]);
    facts.chain(headings.filter(|heading| privacy::is_marked_personal(heading))).flat_map(lines_of).collect()
}

fn wiki_name(path: &str) -> String {
    format!("[[{}", fold(file_name(path)).replace(['_', ' '], "-"))
}

/// What [`targets`] yields for a link to this file.
pub fn names_of(path: &str) -> [String; 2] {
    [path.to_owned(), wiki_name(path)]
}

/// The names of the files that a line of the note at `path` links to.
pub fn targets(path: &str, line: &str) -> Vec<String> {
    static IN_HTML: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"\b(?:src|href)=["']([^"']+)"#).expect("the pattern is valid"));
    let found = links::find(line.trim(), &Frontmatter::default(), Imports::Included).into_iter();
    let in_markdown = found.filter_map(|link| match link.kind {
        LinkKind::Wiki => Some(wiki_name(&link.target)),
        _ => join(folder(path), &link.target),
    });
    let in_html = IN_HTML.captures_iter(line).filter_map(|found| join(folder(path), &links::local_path(&found[1])?));
    in_markdown.chain(in_html).collect()
}

/// The paths that the `SKILL.md` of a file would have, if the file belongs to a skill.
pub fn skills_around(path: &str) -> impl Iterator<Item = String> {
    let all = path.match_indices('/').map(|(end, _)| format!("{}/{SKILL_FILE}", &path[..end]));
    all.filter(move |skill| skill != path)
}

/// The private lines of each file that has any, from one or several of its versions.
#[derive(Clone, Default)]
pub struct Marks(pub BTreeMap<String, Lines>);

impl Marks {
    pub fn of(files: &Files) -> Self {
        let mut marks = Self::default();
        files.iter().for_each(|(path, bytes)| marks.add(path, bytes));
        marks
    }

    pub fn add(&mut self, path: &str, bytes: &[u8]) {
        let lines = private_lines(path, bytes);
        if !lines.is_empty() {
            self.0.entry(path.to_owned()).or_default().extend(lines);
        }
    }

    /// Those of some files that are private for what they belong to, since a script or a scan can have no mark of its
    /// own. `notes` are all that there are now, and `present` their marks. One that is public now gives its files free.
    pub fn dependents<'a>(&self, paths: &'a BTreeSet<String>, notes: &Files, present: &Self) -> BTreeSet<&'a str> {
        let is_private_skill = |skill: String| {
            present.0.contains_key(&skill) || self.0.contains_key(&skill) && !notes.contains_key(&skill)
        };
        let is_of_private_skill = |path: &str| skills_around(path).any(is_private_skill);
        let is_attachment = |path: &str| !may_be_note(path) && (!path.starts_with("config/") || carried::is_copy(path));
        let is_among = |linked: &Lines, path: &str| names_of(path).iter().any(|name| linked.contains(name));

        let marked = self.0.iter().chain(&present.0).filter(|(path, _)| may_be_note(path));
        let privately: Lines =
            marked.flat_map(|(path, lines)| lines.iter().flat_map(move |line| targets(path, line))).collect();
        let mut found: BTreeSet<_> =
            paths.iter().map(String::as_str).filter(|path| is_attachment(path) && is_among(&privately, path)).collect();
        if !found.is_empty() {
            let mut publicly = Lines::new();
            for (path, bytes) in notes.iter().filter(|(path, _)| !is_of_private_skill(path)) {
                let is_public = |line: &&String| present.0.get(path).is_none_or(|private| !private.contains(*line));
                publicly.extend(lines_in(bytes).iter().filter(is_public).flat_map(|line| targets(path, line)));
            }
            found.retain(|path| !is_among(&publicly, path));
        }
        found.extend(paths.iter().map(String::as_str).filter(|path| is_of_private_skill(path)));
        found
    }
}

/// The paths of those files that are private, in whole or in part.
pub fn private_among(mut files: Files) -> BTreeSet<String> {
    let (marks, paths) = (Marks::of(&files), BTreeSet::from_iter(files.keys().cloned()));
    files.retain(|path, _| may_be_note(path));
    let dependents = marks.dependents(&paths, &files, &marks);
    dependents.into_iter().map(str::to_owned).chain(marks.0.into_keys()).collect()
}
