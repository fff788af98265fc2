//! Compares who can read each piece of text before and after a change.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::OnceLock,
};

use foldhash::{HashMap, HashSet};

use super::{
    drafts::Drafts,
    effect::Privacy,
    readers::{Audience, Reader, Standing},
    statements::{Likeness, Role, Statement, statements},
};
use crate::{
    checks::secrets::{self, Masker},
    store::{RootKind, Store, corpus, sharing::choices::Records},
    sys::error::Result,
    text::note::{NoteId, facts::Outline},
};

/// A shorter sentence may stand in a note that the change does not touch by chance.
const MIN_COPIED_WORDS: usize = 4;

/// Text from one file that gains readers in another, or in the same one.
#[derive(Debug)]
pub struct Exposure {
    /// `None` for a secret that no note had.
    pub from: Option<PathBuf>,
    pub to: PathBuf,
    pub reader: Reader,
    pub privacy: Privacy,
    pub line: usize,
    pub texts: Vec<String>,
}

/// A file that text may have come from.
struct Source<'a> {
    audience: Audience<'a>,
    statements: Vec<Statement>,
}

/// Some files, with their statements ready to be looked up.
struct Sources<'a> {
    files: Vec<Source<'a>>,
    /// The position of each statement's file, and its own there.
    places: Vec<(usize, usize)>,
    by_words: HashMap<String, Vec<usize>>,
    likeness: OnceLock<Likeness>,
}

impl<'a> Sources<'a> {
    fn new(files: Vec<Source<'a>>) -> Self {
        let all = files.iter().enumerate();
        let places: Vec<_> =
            all.flat_map(|(file, source)| (0..source.statements.len()).map(move |at| (file, at))).collect();
        let mut by_words = HashMap::<_, Vec<_>>::default();
        for (place, (file, at)) in places.iter().enumerate() {
            by_words.entry(files[*file].statements[*at].words.clone()).or_default().push(place);
        }
        Self { files, places, by_words, likeness: OnceLock::new() }
    }

    fn at(&self, place: usize) -> (&Audience<'a>, &Statement) {
        let (file, at) = self.places[place];
        (&self.files[file].audience, &self.files[file].statements[at])
    }

    /// Every statement with the same words or, if there is none, the one that is most like it.
    fn origins_of(&self, new: &Statement) -> Vec<(&Audience<'a>, &Statement)> {
        let closest = || {
            let all = (0..self.places.len()).map(|place| self.at(place).1);
            Vec::from_iter(self.likeness.get_or_init(|| Likeness::among(all)).closest(new))
        };
        let places = self.by_words.get(&new.words).cloned().unwrap_or_else(closest);
        places.into_iter().map(|place| self.at(place)).collect()
    }
}

/// `records` are what the change writes to the state, where they can alter what a share takes.
pub fn find(store: &Store, drafts: &Drafts, records: &Records) -> Result<Vec<Exposure>> {
    let mut sources = Vec::new();
    for (at, draft) in drafts.all.iter().enumerate() {
        if let (Some(note), Some(text)) = (draft.note, draft.before) {
            let audience = Audience::new(store, note.clone(), draft.file.clone(), text.into(), &[]);
            sources.push(Source { audience, statements: drafts.before(at).to_vec() });
        }
    }
    let (sources, untouched) = (Sources::new(sources), OnceLock::new());
    let untouched = || untouched.get_or_init(|| Sources::new(untouched_notes(store, drafts)));

    let mut found = BTreeMap::new();
    for (at, draft) in drafts.all.iter().enumerate().filter(|(_, draft)| draft.before != draft.after) {
        let (Some(note), Some(text)) = (draft.note, draft.after) else { continue };
        let target = Audience::new(store, note.clone(), draft.file.clone(), text.into(), records);
        let mut add = |from: Option<&Path>, reader: Reader, privacy, line, text: String| {
            let (from, to) = (from.map(Path::to_owned), draft.file.clone());
            let key = (to.clone(), from.clone(), privacy);
            found
                .entry(key)
                .or_insert(Exposure { from, to, reader, privacy, line, texts: Vec::new() })
                .texts
                .push(text);
        };
        let mut has_new_text = false;
        for new in drafts.after(at) {
            let mut origins = sources.origins_of(new);
            let is_unexplained = origins.is_empty();
            has_new_text |= !origins.iter().any(|(origin, old)| origin.file == draft.file && old.words == new.words);
            if is_unexplained && new.words.split(' ').count() >= MIN_COPIED_WORDS && target.is_published() {
                origins = untouched().origins_of(new);
            }
            let Some((reader, privacy)) = gain(&origins, &target, new)? else { continue };
            // Two notes often say the same thing, so only what is kept private counts as copied from an untouched one.
            if !is_unexplained || privacy == Privacy::Private {
                add(Some(&origins[0].0.file), reader, privacy, new.lines.0, text[new.span.clone()].to_owned());
            }
        }
        if has_new_text {
            let others = target.is_published().then(untouched).into_iter().flat_map(|sources| &sources.files);
            let holders = sources.files.iter().map(|source| &source.audience);
            let others = others.map(|source| &source.audience);
            for (from, reader, line) in leaked_secrets(&target, holders.collect(), others.collect()) {
                add(from, reader, Privacy::Secret, line, text.lines().nth(line - 1).unwrap_or_default().to_owned());
            }
        }
    }
    Ok(found.into_values().collect())
}

/// The widest reader that a statement has in its new place and had in none of its old ones.
fn gain(origins: &[(&Audience, &Statement)], target: &Audience, new: &Statement) -> Result<Option<(Reader, Privacy)>> {
    if origins.is_empty() {
        return Ok(None);
    }
    let mut standings = Vec::new();
    for (origin, old) in origins {
        standings.push(origin.standing(old)?);
    }
    let is_private = standings.iter().all(|standing| *standing == Standing::Private);
    let privacy = if is_private { Privacy::Private } else { Privacy::Unpublished };
    let by_place = origins.iter().map(|(origin, _)| target.readers_beyond(origin));
    if let Some(reader) = by_place.collect::<Option<Vec<_>>>().and_then(|mut readers| readers.pop()) {
        return Ok(Some((reader, privacy)));
    }
    // A share leaves out an index's line about a note that does not go, and a heading goes only with its facts.
    let is_shared = is_private && new.role == Role::Content && target.standing(new)? == Standing::Shared;
    Ok(is_shared.then_some((Reader::Teammate, privacy)))
}

/// The secrets that gain readers in the target, each with the file that it came from, the readers and its line.
/// `holders` are the files that change, as they were, and `others` some that do not.
fn leaked_secrets<'a>(
    target: &Audience,
    holders: Vec<&'a Audience>,
    others: Vec<&'a Audience>,
) -> Vec<(Option<&'a Path>, Reader, usize)> {
    let Some(widest) = target.widest_reader() else { return Vec::new() };
    let (text, mut masker) = (target.text(), Masker::default());
    for holder in holders.iter().chain(&others) {
        masker.learn(holder.text());
    }
    let (outline, mut seen) = (std::cell::LazyCell::new(|| Outline::of(text)), HashSet::default());
    let mut found = Vec::new();
    for secret in masker.find(text) {
        let value = &text[secret.span.clone()];
        let line = || text[..secret.span.start].matches('\n').count() + 1;
        let holding: Vec<_> = holders.iter().filter(|holder| holder.text().contains(value)).collect();
        if !seen.insert(value) {
            continue;
        } else if let Some(first) = holding.first() {
            let readers: Option<Vec<_>> = holding.iter().map(|holder| target.readers_beyond(holder)).collect();
            found.extend(
                readers.and_then(|mut readers| readers.pop()).map(|reader| (Some(&*first.file), reader, line())),
            );
        } else if widest != Reader::OtherMachines && !secrets::is_sample(&secret, text, &outline) {
            // What goes to the other machines passes the leak check of a push.
            found.push((None, widest.clone(), line()));
        }
    }
    found
}

/// The notes that new text is likely to be copied from: the same project's, the global ones, and those about the person.
fn untouched_notes<'a>(store: &'a Store, drafts: &Drafts) -> Vec<Source<'a>> {
    let projects: HashSet<_> = drafts.all.iter().filter_map(|draft| store.project_of(draft.note?)).collect();
    let is_near = |note: &NoteId| match store.project_of(note) {
        Some(project) => projects.contains(project),
        None => note.root != store.trunk().id || ["meta/", "life/"].iter().any(|folder| note.path.starts_with(folder)),
    };
    let roots = store.roots.iter().filter(|root| match &root.project {
        Some(project) => projects.contains(project.as_str()),
        None => matches!(root.kind, RootKind::Trunk | RootKind::Global),
    });
    let notes = roots.flat_map(|root| corpus::walk(root).notes.into_iter().map(|listed| root.note(listed.path)));
    let open = |note: NoteId| {
        let file = crate::sys::paths::real(&store.file(&note).ok()?);
        let text = store.open_note(&note).ok().filter(|_| !drafts.has(&file))?.source.into_text();
        Some(Source { statements: statements(&text), audience: Audience::new(store, note, file, text.into(), &[]) })
    };
    notes.filter(is_near).filter_map(open).collect()
}
