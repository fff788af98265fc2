//! The files that change, with their texts before and after, and where each old statement stands afterwards.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::OnceLock,
};

use foldhash::{HashMap, HashSet};

use super::statements::{Likeness, Role, Statement, statements};
use crate::{
    store::Store,
    sys::{error::Result, paths::real},
    text::{note::NoteId, similarity::Term},
};

/// Of a line that stands in more places than this, only so many are looked at.
const MAX_SUCCESSORS: usize = 64;

/// One file of a change. `None` is a file that is not there.
#[derive(Debug, Clone)]
pub struct Draft<'a> {
    /// With links resolved.
    pub file: PathBuf,
    pub note: Option<&'a NoteId>,
    pub before: Option<&'a str>,
    pub after: Option<&'a str>,
}

impl<'a> Draft<'a> {
    pub fn of_note(store: &Store, note: &'a NoteId, before: Option<&'a str>, after: Option<&'a str>) -> Result<Self> {
        let named = store.file(note)?;
        // Deleting a linked note removes the link, and any other write goes to its target.
        let file = match (after, named.parent(), named.file_name()) {
            (None, Some(folder), Some(name)) => real(folder).join(name),
            _ => real(&named),
        };
        Ok(Self { file, note: Some(note), before, after })
    }
}

/// A statement, by the positions of its draft and of itself there.
pub type Place = (usize, usize);

/// How closely a new statement must follow an old one to stand for it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Matching {
    Exact,
    Loose,
}

pub struct Drafts<'a> {
    pub all: &'a [Draft<'a>],
    pub texts_before: BTreeMap<PathBuf, Option<&'a str>>,
    pub texts_after: BTreeMap<PathBuf, Option<&'a str>>,
    parsed: Vec<[OnceLock<Vec<Statement>>; 2]>,
    index: OnceLock<Index>,
}

/// The statements afterwards. The new ones are those that their file did not have in that setting.
#[derive(Default)]
struct Index {
    by_identity: HashMap<Term, Vec<Place>>,
    new: Vec<Place>,
    is_new: HashSet<Place>,
    new_without_links: HashMap<Term, Vec<Place>>,
    new_by_words: HashMap<Term, Vec<Place>>,
    likeness: OnceLock<Likeness>,
}

impl<'a> Drafts<'a> {
    pub fn new(all: &'a [Draft<'a>]) -> Self {
        Self {
            all,
            texts_before: all.iter().map(|draft| (draft.file.clone(), draft.before)).collect(),
            texts_after: all.iter().map(|draft| (draft.file.clone(), draft.after)).collect(),
            parsed: all.iter().map(|_| Default::default()).collect(),
            index: OnceLock::new(),
        }
    }

    pub fn has(&self, file: &Path) -> bool {
        self.texts_before.contains_key(file)
    }

    pub fn before(&self, draft: usize) -> &[Statement] {
        self.parsed[draft][0].get_or_init(|| statements(self.all[draft].before.unwrap_or_default()))
    }

    pub fn after(&self, draft: usize) -> &[Statement] {
        self.parsed[draft][1].get_or_init(|| statements(self.all[draft].after.unwrap_or_default()))
    }

    fn at(&self, (draft, at): Place) -> &Statement {
        &self.after(draft)[at]
    }

    /// Where an old statement stands afterwards. Empty if it is gone.
    pub fn successors(&self, old: &Statement, matching: Matching) -> Vec<Place> {
        let index = self.index.get_or_init(|| self.index());
        let among = |map: &HashMap<Term, Vec<Place>>, key: Term| {
            let places = map.get(&key).into_iter().flatten().copied();
            // A line that was there all along, under another heading, is another statement.
            let stands_for_it = |place: &Place| index.is_new.contains(place) || self.at(*place).is_as_general_as(old);
            let is_alike = |place: &Place| (self.at(*place).role == Role::IndexLine) == (old.role == Role::IndexLine);
            Vec::from_iter(places.filter(is_alike).filter(stands_for_it).take(MAX_SUCCESSORS))
        };
        let mut found = among(&index.by_identity, old.identity);
        if found.is_empty() {
            found = among(&index.new_without_links, old.identity_without_links);
        }
        if !found.is_empty() || matching == Matching::Exact || old.role == Role::IndexLine {
            return found;
        }
        found = among(&index.new_by_words, Term::of(&old.words));
        if found.is_empty() {
            let likeness =
                index.likeness.get_or_init(|| Likeness::among(index.new.iter().map(|place| self.at(*place))));
            found = likeness.like(&old.phrases()).into_iter().map(|at| index.new[at]).collect();
        }
        found
    }

    /// Whether a rule stands afterwards only under a heading that it did not have, such as "Rules that we dropped".
    pub fn puts_rule_under_new_heading(&self) -> bool {
        let mut rules = (0..self.all.len()).flat_map(|draft| self.before(draft)).filter(|old| old.is_rule);
        rules.any(|old| {
            let places = self.successors(old, Matching::Exact);
            !places.is_empty() && places.into_iter().all(|place| !self.at(place).is_as_general_as(old))
        })
    }

    fn index(&self) -> Index {
        let mut index = Index::default();
        for draft in 0..self.all.len() {
            let old: HashSet<_> = self.before(draft).iter().map(|old| (old.identity, &old.headings)).collect();
            for (at, new) in self.after(draft).iter().enumerate().filter(|(_, new)| new.role != Role::Label) {
                index.by_identity.entry(new.identity).or_default().push((draft, at));
                if !old.contains(&(new.identity, &new.headings)) {
                    index.new_without_links.entry(new.identity_without_links).or_default().push((draft, at));
                    index.new_by_words.entry(Term::of(&new.words)).or_default().push((draft, at));
                    index.new.push((draft, at));
                }
            }
        }
        Index { is_new: index.new.iter().copied().collect(), ..index }
    }
}
