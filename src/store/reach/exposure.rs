//! Compares who can read each piece of text before and after a change.

use std::{
    cell::LazyCell,
    collections::BTreeMap,
    ops::Deref,
    path::{Path, PathBuf},
    sync::OnceLock,
};

use aho_corasick::AhoCorasick;
use foldhash::{HashMap, HashSet};

use super::{
    Privacy,
    drafts::Drafts,
    readers::{Audience, Reader, Standing},
    statements::{Likeness, Role, Statement, statements},
};
use crate::{
    agents::is_agents_file,
    checks::secrets::{self, Masker},
    store::{RootKind, Store, corpus, sharing::choices::Records},
    sys::{error::Result, parallel::InParallel, paths::real},
    text::{document::Document, note::NoteId, similarity::Term},
};

/// A shorter sentence may stand in a note that the change does not touch by chance.
const MIN_COPIED_WORDS: usize = 4;
const MIN_COPIED_BYTES: usize = 15;
/// Of a line that stands in more places than this, only so many are looked at.
const MAX_ORIGINS: usize = 64;

/// Text from one file that gains readers in another, or in the same one.
#[derive(Debug)]
pub struct Exposure {
    /// `None` for a secret that no note had.
    pub from: Option<PathBuf>,
    pub to: PathBuf,
    pub reader: Reader,
    pub privacy: Privacy,
    pub line: usize,
    /// Each with whether it was content, and not a heading or a description.
    pub texts: Vec<(String, bool)>,
}

/// A file that text may have come from.
struct Source<'a> {
    audience: Audience<'a>,
    statements: Vec<Statement>,
}

/// A statement as it was, with the readers that it had.
type Origin<'s, 'a> = (&'s Audience<'a>, &'s Statement);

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

    fn at(&self, place: usize) -> Origin<'_, 'a> {
        let (file, at) = self.places[place];
        (&self.files[file].audience, &self.files[file].statements[at])
    }

    fn with_words_of(&self, new: &Statement) -> Vec<Origin<'_, 'a>> {
        let places = self.by_words.get(&new.words).into_iter().flatten();
        places.take(MAX_ORIGINS).map(|place| self.at(*place)).collect()
    }

    fn like(&self, phrases: &[Term]) -> Vec<Origin<'_, 'a>> {
        let all = (0..self.places.len()).map(|place| self.at(place).1);
        let places = self.likeness.get_or_init(|| Likeness::among(all)).like(phrases);
        places.into_iter().map(|place| self.at(place)).collect()
    }
}

/// `records` are what the change writes to the state, where they can alter what a share takes. Also returns a masker
/// that knows the secrets of every file that the text may have come from.
pub fn find(store: &Store, drafts: &Drafts, records: &Records) -> Result<(Vec<Exposure>, Masker)> {
    let mut sources = Vec::new();
    for (at, draft) in drafts.all.iter().enumerate() {
        if let (Some(note), Some(text)) = (draft.note, draft.before) {
            let audience = Audience::new(store, note.clone(), draft.file.clone(), text.into(), &[]);
            sources.push(Source { audience, statements: drafts.before(at).to_vec() });
        }
    }
    let sources = Sources::new(sources);
    let untouched = notes_like_the_new_text(store, drafts).into_iter().map(|(note, file, text)| Source {
        statements: statements(&text),
        audience: Audience::new(store, note, file, text.into(), &[]),
    });
    let untouched = Sources::new(untouched.collect());
    let mut masker = Masker::default();
    for source in sources.files.iter().chain(&untouched.files) {
        masker.learn(source.audience.text());
    }

    let mut found = BTreeMap::new();
    for (at, draft) in drafts.all.iter().enumerate().filter(|(_, draft)| draft.before != draft.after) {
        let (Some(note), Some(text)) = (draft.note, draft.after) else { continue };
        let target = Audience::new(store, note.clone(), draft.file.clone(), text.into(), records);
        let mut add = |from: Option<&Path>, (reader, privacy), line, text: &str, is_content| {
            let (from, to) = (from.map(Path::to_owned), draft.file.clone());
            let blank = Exposure { from: from.clone(), to: to.clone(), reader, privacy, line, texts: Vec::new() };
            found.entry((to, from, privacy)).or_insert(blank).texts.push((text.to_owned(), is_content));
        };
        let own_phrases = LazyCell::new(|| HashSet::from_iter(drafts.before(at).iter().flat_map(Statement::phrases)));
        // A title or an import such as `@AGENTS.md` stands in many repositories, and tells of none.
        let is_only_a_name = |written: &str| is_agents_file(written.trim_start_matches('@').trim_start_matches("../"));
        for new in drafts.after(at).iter().filter(|new| !is_only_a_name(&text[new.span.clone()])) {
            if let Some(((origin, old), gained)) = first_gain(&target, new, &own_phrases, &sources, &untouched)? {
                add(Some(&origin.file), gained, new.lines.0, &text[new.span.clone()], old.role == Role::Content);
            }
        }
        for (from, reader, line) in leaked_secrets(&target, &sources, &masker) {
            add(from, (reader, Privacy::Secret), line, text.lines().nth(line - 1).unwrap_or_default(), true);
        }
    }
    Ok((found.into_values().collect(), masker))
}

/// Where a statement comes from, and the reader that it gains, if it gains one. `own_phrases` are those that the
/// target had already, which say nothing of where a new sentence is from.
fn first_gain<'s, 'a>(
    target: &Audience,
    new: &Statement,
    own_phrases: &impl Deref<Target = HashSet<Term>>,
    sources: &'s Sources<'a>,
    untouched: &'s Sources<'a>,
) -> Result<Option<(Origin<'s, 'a>, (Reader, Privacy))>> {
    let same = sources.with_words_of(new);
    if let Some(first) = same.first() {
        return Ok(gain(&same, target, new)?.map(|gained| (*first, gained)));
    }
    let phrases = new.phrases();
    let novel: Vec<_> = phrases.iter().copied().filter(|phrase| !own_phrases.contains(phrase)).collect();
    let reworded = sources.like(&phrases).into_iter().filter(|(origin, _)| origin.file == target.file);
    for origin in reworded.chain(sources.like(&novel)) {
        if let Some(gained) = gain(&[origin], target, new)? {
            return Ok(Some((origin, gained)));
        }
    }
    if new.words.is_ascii() && new.words.split(' ').count() < MIN_COPIED_WORDS || new.words.len() < MIN_COPIED_BYTES {
        return Ok(None);
    }
    // Two notes often say the same thing, so only what is kept private counts as copied from an untouched one.
    let same = untouched.with_words_of(new);
    let groups = if same.is_empty() {
        untouched.like(&novel).into_iter().map(|origin| vec![origin]).collect()
    } else {
        vec![same]
    };
    for origins in groups {
        if let Some(gained) = gain(&origins, target, new)?.filter(|(_, privacy)| *privacy == Privacy::Private) {
            return Ok(Some((origins[0], gained)));
        }
    }
    Ok(None)
}

/// The widest reader that a statement has in its new place and had in none of its old ones.
fn gain(origins: &[Origin], target: &Audience, new: &Statement) -> Result<Option<(Reader, Privacy)>> {
    let standings = origins.iter().map(|(origin, old)| origin.standing(old)).collect::<Result<Vec<_>>>()?;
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
fn leaked_secrets<'s>(
    target: &Audience,
    sources: &'s Sources,
    masker: &Masker,
) -> Vec<(Option<&'s Path>, Reader, usize)> {
    let text = target.text();
    let (document, mut seen) = (LazyCell::new(|| Document::of(text)), HashSet::default());
    let mut found = Vec::new();
    for secret in masker.find(text) {
        let value = &text[secret.span.clone()];
        let line = || text[..secret.span.start].matches('\n').count() + 1;
        if !seen.insert(value) {
            continue;
        }
        let holders = sources.files.iter().map(|source| &source.audience);
        let holding: Vec<_> = holders.filter(|holder| holder.text().contains(value)).collect();
        if let Some(first) = holding.first() {
            let readers: Option<Vec<_>> = holding.iter().map(|holder| target.readers_beyond(holder)).collect();
            let reader = readers.and_then(|mut readers| readers.pop());
            found.extend(reader.map(|reader| (Some(&*first.file), reader, line())));
        } else if !secrets::is_sample(&secret, text, &document) {
            // What goes to the other machines passes the leak check of a push.
            found.extend(target.repository().map(|reader| (None, reader, line())));
        }
    }
    found
}

/// The notes that a change does not touch, but that its new text may have been copied from, each with its file and its
/// text. They are looked for in the same project, the global files and the notes on the person.
///
/// Every waiting proposal comes here, so a note is only searched for some strings, and is not parsed unless it has one.
pub fn notes_like_the_new_text(store: &Store, drafts: &Drafts) -> Vec<(NoteId, PathBuf, String)> {
    let needles = needles(drafts);
    if needles.is_empty() {
        return Vec::new();
    }
    // Without a searcher every note is taken, which is slow and safe.
    let searcher = AhoCorasick::builder().ascii_case_insensitive(true).build(&needles).ok();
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
        let text = store.open_note(&note).ok()?.source.into_text();
        searcher.as_ref().is_none_or(|searcher| searcher.is_match(&text)).then_some(())?;
        let file = real(&store.file(&note).ok()?);
        (!drafts.has(&file)).then_some((note, file, text))
    };
    let mut found: Vec<_> = notes.filter(is_near).par_flat_map(open);
    found.sort();
    found
}

/// From the lines that no old text has: each run of three words, and each word that could be a password.
fn needles(drafts: &Drafts) -> Vec<String> {
    let old: HashSet<_> =
        drafts.all.iter().filter_map(|draft| draft.before).flat_map(str::lines).map(str::trim).collect();
    let new = drafts.all.iter().filter_map(|draft| draft.after).flat_map(str::lines).map(str::trim);
    let mut needles = HashSet::default();
    for line in new.filter(|line| !old.contains(line)) {
        let words: Vec<_> =
            line.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric())).collect();
        needles.extend(words.windows(3).filter(|run| !run.contains(&"")).map(|run| run.join(" ")));
        let is_unusual = |word: &&str| word.len() >= 6 && !word.chars().skip(1).all(|c| c.is_ascii_lowercase());
        needles.extend(words.into_iter().filter(is_unusual).map(str::to_owned));
        let values = line.split(|c: char| c.is_whitespace() || "=:@\"'`".contains(c));
        needles.extend(values.filter(is_unusual).map(str::to_owned));
    }
    needles.into_iter().collect()
}
