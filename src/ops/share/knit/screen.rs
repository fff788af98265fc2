//! The tests that any text must pass before it leaves, and the denylist among them.

use std::{path::Path, sync::LazyLock};

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use crate::{
    checks::secrets::{
        Masker,
        cautions::Cautions,
        personal::{self, pattern},
    },
    store::{DENYLIST, Store, sharing::ProjectNotes},
    sys::{
        encoding::Encoding,
        error::{Code, Error, IoContext, Result},
        files,
        paths::Paths,
    },
    text::{
        lexicon::is_unspaced,
        note::{Source, privacy::is_marked_personal, words::fold},
    },
};

pub struct Screen<'a> {
    store: &'a Store,
    cautions: Cautions,
    /// Each entry as its folded words, with a space on either side.
    denied: Vec<String>,
    /// Secrets found anywhere in the project: one may stand again elsewhere with no hint beside it.
    pub masker: Masker,
    project: String,
}

/// Text as folded words between spaces, so that a whole word or phrase is found by plain search.
fn spaced(text: &str) -> String {
    let visible = text.nfkc().filter(|c| !matches!(c, '\u{200b}'..='\u{200f}' | '\u{feff}' | '\u{ad}'));
    let apart: String = visible.flat_map(|c| if is_unspaced(c) { vec![' ', c, ' '] } else { vec![c] }).collect();
    let words = apart.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(fold);
    words.fold(" ".into(), |all, word| all + &word + " ")
}

impl<'a> Screen<'a> {
    /// A denylist that cannot be read is an error, since going on without it could leak.
    pub fn new(store: &'a Store, project: &ProjectNotes) -> Result<Self> {
        let mut lists = vec![store.paths.trunk().join(DENYLIST), store.trunk().dir.join(DENYLIST)];
        let roots = project.places.iter().flat_map(|place| store.root(&place.root));
        lists.extend(roots.map(|root| root.dir.join("denylist.txt")));
        let mut denied = Vec::new();
        for list in lists {
            denied.extend(read_denylist(&store.paths, &list)?.iter().map(|entry| spaced(entry)));
        }
        denied.retain(|entry| entry != " ");
        let project = project.name.clone();
        Ok(Self { store, cautions: Cautions::default(), denied, masker: Masker::default(), project })
    }

    /// Remembers the secrets and logins of a note.
    pub fn learn(&mut self, text: &str) {
        self.masker.learn(text);
        self.cautions.learn(text);
    }

    /// Why the text leaves only if the person ticks it.
    pub fn caution(&self, text: &str) -> Option<String> {
        self.cautions.of(&without_home(self.store, text))
    }

    /// Why the text may not leave. The reason never quotes it.
    pub fn objection(&self, text: &str) -> Option<String> {
        let words = if self.denied.is_empty() { String::new() } else { spaced(text) };
        let reason = if is_marked_personal(text) {
            "it is marked personal"
        } else if self.denied.iter().any(|entry| words.contains(entry)) {
            "it matches your denylist"
        } else if personal::has_email(text) {
            "it holds a personal e-mail address"
        } else if personal::has_phone_number(text) {
            "it holds a phone number"
        } else if self.names_other_scope(text) {
            "it links into another scope"
        } else {
            return self.masker.find(text).first().map(|secret| format!("it holds a secret ({})", secret.kind));
        };
        Some(reason.into())
    }

    pub fn objection_to_name(&self, path: &str) -> Option<String> {
        self.objection(path).or_else(|| self.masker.find_in_name(path).first().map(|_| "it holds a secret".into()))
    }

    /// Whether the text cites a note of another scope by its bare path.
    fn names_other_scope(&self, text: &str) -> bool {
        static PATH: LazyLock<Regex> = LazyLock::new(|| {
            pattern(r"(?:^|[\s(`@]|trunk/|\.grandma/|\.\./)(?:projects/([^/\s]+)|life|global)/[^\s)`]*\.md\b")
        });
        text.contains(".md")
            && PATH.captures_iter(text).any(|found| found.get(1).is_none_or(|name| name.as_str() != self.project))
    }
}

/// The text with the home folder written as `~`.
pub fn without_home(store: &Store, text: &str) -> String {
    let homes = [&store.paths.home, &store.paths.home_as_given].into_iter().filter_map(|home| home.to_str());
    let homes = homes.map(|home| home.trim_end_matches('/'));
    homes.filter(|home| home.len() > 1).fold(text.to_owned(), |text, home| {
        let (mut result, mut copied) = (String::new(), 0);
        for (at, _) in text.match_indices(home) {
            let is_part = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-');
            if !text[..at].ends_with(is_part) && !text[at + home.len()..].starts_with(is_part) {
                result.extend([&text[copied..at], "~"]);
                copied = at + home.len();
            }
        }
        result + &text[copied..]
    })
}

/// The names in a denylist, which may be a list, a table or a row of names, with numbering and remarks.
/// A line that cannot be read for sure is an error, since it would match nothing in silence.
fn read_denylist(paths: &Paths, file: &Path) -> Result<Vec<String>> {
    let bytes = files::optional(files::read(file, files::MAX_NOTE)).during("read", file)?;
    let source = Source::new(bytes.unwrap_or_default());
    // Cyrillic in one code page reads as accented Latin in another, and nothing in the file says which is meant.
    let is_guessed = matches!(source.encoding(), Encoding::Latin1 | Encoding::Mixed);
    let mut names = Vec::new();
    for (line, number) in source.text().lines().zip(1..) {
        let own = names_in(line);
        if own.iter().any(|name| name.contains(['\u{fffd}', '\0']) || is_guessed && !name.is_ascii()) {
            let message = format!("{} line {number} is not UTF-8, so it could match nothing", paths.tilde(file));
            return Err(Error::new(Code::Config, message, "Save the file as UTF-8. Nothing was shared."));
        }
        names.extend(own);
    }
    Ok(names)
}

/// The names in one line. An unclear line denies each thing that it could mean: `Acme (client)` denies `Acme`.
fn names_in(line: &str) -> Vec<String> {
    static MARKER: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^\s*(?:(?:[-*+•>]|\(?\w{1,3}[.)]|\[[ xX]\])\s+|\d{1,3}[.)])+"));
    static REMARK: LazyLock<Regex> = LazyLock::new(|| pattern(r"\s*(?:[(（\[]|\s[-–—]+\s|:\s|\s//|<!--)"));
    if line.trim_start().starts_with('#') {
        return Vec::new();
    }
    let line = line.split(" #").next().unwrap_or(line);
    let mut names = Vec::new();
    for entry in MARKER.replace(line, "").split([',', ';', '\t', '|', '，', '、']) {
        let entry = entry.trim().trim_start_matches('[');
        names.extend(REMARK.split(entry).next().map(str::to_owned));
        // `client: Acme` may just as well be a label and then the name.
        let after_label = entry.split_once(": ").map(|(_, name)| name);
        names.extend(after_label.filter(|name| name.starts_with(char::is_uppercase)).map(str::to_owned));
    }
    // What looked like a remark may have a comma in it, and the rest of it is no name.
    names.retain(|name| !name.trim_end().ends_with(')') || name.contains('('));
    names
}
