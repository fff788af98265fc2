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
    text::{claims::Term, note::NoteId},
};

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
    by_identity: OnceLock<HashMap<Term, Vec<Place>>>,
    arrivals: OnceLock<Arrivals>,
}

/// The statements that are new to their files.
struct Arrivals {
    places: Vec<Place>,
    by_words: HashMap<Term, Vec<Place>>,
    likeness: Likeness,
}

impl<'a> Drafts<'a> {
    pub fn new(all: &'a [Draft<'a>]) -> Self {
        Self {
            all,
            texts_before: all.iter().map(|draft| (draft.file.clone(), draft.before)).collect(),
            texts_after: all.iter().map(|draft| (draft.file.clone(), draft.after)).collect(),
            parsed: all.iter().map(|_| Default::default()).collect(),
            by_identity: OnceLock::new(),
            arrivals: OnceLock::new(),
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

    fn places_after(&self) -> impl Iterator<Item = Place> {
        (0..self.all.len()).flat_map(|draft| (0..self.after(draft).len()).map(move |at| (draft, at)))
    }

    /// Where an old statement stands afterwards. Empty if it is gone.
    pub fn successors(&self, old: &Statement, matching: Matching) -> Vec<Place> {
        let by_identity = self.by_identity.get_or_init(|| {
            let mut by_identity = HashMap::<_, Vec<_>>::default();
            for (draft, at) in self.places_after() {
                for identity in self.after(draft)[at].identities {
                    by_identity.entry(identity).or_default().push((draft, at));
                }
            }
            by_identity
        });
        let same = old.identities.iter().find_map(|identity| by_identity.get(identity));
        if same.is_some() || matching == Matching::Exact || old.role == Role::IndexLine {
            return same.cloned().unwrap_or_default();
        }
        let arrivals = self.arrivals();
        let with_same_words = arrivals.by_words.get(&Term::of(&old.words)).cloned();
        with_same_words.unwrap_or_else(|| Vec::from_iter(arrivals.likeness.closest(old).map(|at| arrivals.places[at])))
    }

    fn arrivals(&self) -> &Arrivals {
        self.arrivals.get_or_init(|| {
            let old: HashSet<_> = (0..self.all.len())
                .flat_map(|draft| self.before(draft).iter().map(move |old| (draft, old.identities[0])))
                .collect();
            let statement = |(draft, at): &Place| &self.after(*draft)[*at];
            let is_new = |place: &Place| !old.contains(&(place.0, statement(place).identities[0]));
            let places: Vec<_> = self.places_after().filter(is_new).collect();
            let mut by_words = HashMap::<_, Vec<_>>::default();
            for place in &places {
                by_words.entry(Term::of(&statement(place).words)).or_default().push(*place);
            }
            Arrivals { likeness: Likeness::among(places.iter().map(statement)), by_words, places }
        })
    }
}
