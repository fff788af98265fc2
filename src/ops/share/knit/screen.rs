//! The tests that any text must pass before it leaves, and the denylist among them.

use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::denylist;
use crate::{
    checks::secrets::{
        Masker,
        cautions::Cautions,
        personal::{self, pattern},
    },
    store::{DENYLIST, Store, sharing::ProjectNotes},
    sys::error::Result,
    text::{
        lexicon::is_unspaced,
        note::{privacy::is_marked_personal, words::fold},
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
            denied.extend(denylist::read(&store.paths, &list)?.iter().map(|entry| spaced(entry)));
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
