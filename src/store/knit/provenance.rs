//! Which facts came from a teammate. This is private, and never written into a note.

use std::collections::{BTreeSet, HashMap, HashSet};

use itertools::Itertools;
use serde::Serialize;

use super::{LEDGERS, Peer, ensure_own_id, lock, missing_ledgers, own_id};
use crate::{
    store::{GitHistory, Saved, Store, Transaction, Write, history::OperationKind, ledger::SettledFact},
    sys::{
        error::{Code, Result},
        files,
        hash::Hash,
    },
    text::{
        claims::{Reader, Rivals, Statement, headings_contrast},
        document::{Document, Fact, PlacedFact},
        note::{NoteId, folder, is_markdown},
    },
};

/// In the trunk: for each machine, a file named by its salt, of salted hashes of the facts absorbed there.
const ABSORBED: &str = "config/absorbed";

/// The ledger of the facts that other machines absorbed.
const ELSEWHERE: &str = "elsewhere";

#[derive(Debug, Clone, Serialize)]
pub struct Origin {
    pub line: usize,
    /// As the sender claimed it. `None` if the fact was absorbed on another machine.
    pub from: Option<String>,
    #[serde(rename = "edited")]
    pub is_edited: bool,
}

impl Origin {
    pub fn describe(&self) -> String {
        let who = self.from.as_ref().map_or("a teammate".into(), |name| format!("{name} (unverified)"));
        format!("from {who}{}", if self.is_edited { ", edited by you" } else { "" })
    }
}

#[derive(Default)]
pub struct Provenance {
    /// By fact key: who sent it, and whether it was edited on the way in.
    taken: HashMap<Hash, (Option<String>, bool)>,
    /// The same facts, with the note that each went into.
    filed: Vec<(NoteId, PlacedFact)>,
    salted: Vec<(String, HashSet<String>)>,
}

fn salted(salt: &str, key: Hash, is_edited: bool) -> String {
    Hash::of_parts(&[salt, &format!("{}{key}", if is_edited { "edited " } else { "" })]).short(32)
}

impl Provenance {
    /// An error if any of it cannot be read, since a fact of unknown origin would pass for my own.
    pub fn load(store: &Store) -> Result<Self> {
        if let Some(damage) = missing_ledgers(store).first() {
            return Err(damage.error(&store.paths));
        }
        let mut all = Self::default();
        let peers = Peer::all(store)?;
        for ledger in LEDGERS.all(&store.paths) {
            let peer = peers.iter().find(|peer| peer.ledger() == ledger.name);
            let name = peer.map(|peer| peer.name.clone());
            for settled in ledger.load()?.unwrap_or_default().facts.into_values() {
                let edited = settled.edited.as_deref().map(Document::of);
                let facts = edited.iter().flat_map(|document| document.facts.iter().map(|fact| document.place(fact)));
                for fact in facts.chain(settled.taken.then(|| settled.fact.clone())) {
                    all.taken.insert(fact.key, (name.clone(), fact.key != settled.fact.key));
                    all.filed.push((settled.note.clone(), fact));
                }
            }
        }
        let dir = store.trunk().dir.join(ABSORBED);
        let own = own_salt(store)?;
        for salt in files::names_in(&dir).into_iter().filter(|salt| Some(salt) != own.as_ref()) {
            let hashes =
                files::read_text(&dir.join(&salt))?.unwrap_or_default().split_whitespace().map(str::to_owned).collect();
            all.salted.push((salt, hashes));
        }
        Ok(all)
    }

    /// Whether it was edited, if another machine lists it as a teammate's.
    fn absorbed_elsewhere(&self, key: Hash) -> Option<bool> {
        let is_listed =
            |is_edited: &bool| self.salted.iter().any(|(salt, hashes)| hashes.contains(&salted(salt, key, *is_edited)));
        [true, false].into_iter().find(is_listed)
    }

    /// The origin of each fact of a note; `None` for my own.
    pub fn of(&self, note: &NoteId, document: &Document) -> Vec<Option<Origin>> {
        if self.taken.is_empty() && self.salted.is_empty() {
            return vec![None; document.facts.len()];
        }
        let keys: Vec<_> = document.facts.iter().map(|fact| fact.key()).collect();
        let mut reader = Reader::default();
        let present = keys.iter().counts();
        // A fact of theirs that is gone, with one of mine on its subject in its place, is one that I edited.
        let is_beside = |into: &NoteId| into.root == note.root && folder(&into.path) == folder(&note.path);
        let gone = self.filed.iter().filter(|(into, fact)| !present.contains_key(&fact.key) && is_beside(into));
        let gone: Vec<_> = gone.map(|(_, fact)| fact).collect();
        let statements: Vec<_> = gone.iter().map(|fact| Statement::of(&reader.read(&fact.as_fact()))).collect();
        let rivals = Rivals::new(statements.iter());
        let origin = |(fact, key): (&Fact, &Hash)| {
            let mut taken = self.filed.iter().map(|(_, taken)| taken).filter(|taken| taken.key == *key);
            let is_in_other_setting = |taken: &PlacedFact| headings_contrast(&taken.titles(), &fact.headings);
            let (from, is_edited) = match self.taken.get(key) {
                // The same words in another setting were mine before theirs came.
                Some(_) if present[key] > 1 && taken.all(is_in_other_setting) => return None,
                Some((name, is_edited)) => (name.clone(), *is_edited),
                None if let Some(is_edited) = self.absorbed_elsewhere(*key) => (None, is_edited),
                None if gone.is_empty() => return None,
                None => {
                    let (earlier, _) = rivals.of(&Statement::of(&reader.read(fact)), 0).next()?;
                    (self.taken.get(&gone[earlier].key).and_then(|(name, _)| name.clone()), true)
                }
            };
            Some(Origin { line: fact.line, from, is_edited })
        };
        document.facts.iter().zip(&keys).map(origin).collect()
    }
}

/// The facts of a note that came from a teammate. If that cannot be told, it is a notice.
pub fn origins(store: &Store, note: &NoteId, text: &str) -> Vec<Origin> {
    let provenance = Provenance::load(store).inspect_err(|error| store.notify(error.to_string())).unwrap_or_default();
    provenance.of(note, &Document::of(text)).into_iter().flatten().collect()
}

fn own_salt(store: &Store) -> Result<Option<String>> {
    Ok(own_id(store)?.map(|id| Hash::of_parts(&["salt", &id]).short(16)))
}

/// Commits the trunk. With knit's records damaged, the list of absorbed facts stays as it is, and that is a notice.
pub fn save(store: &Store) -> Result<Saved> {
    match record_absorbed(store) {
        Err(error) if error.code == Code::Damaged => store.notify(error.to_string()),
        outcome => outcome?,
    }
    let mut saved = store.save()?;
    for commit in &mut saved.commits {
        commit.files.retain(|path| !store.withholds(&store.trunk().note(path)));
    }
    Ok(saved)
}

/// Brings this machine's list of absorbed facts up to date. Nothing may be pushed without it.
pub fn record_absorbed(store: &Store) -> Result<()> {
    if let Some(salt) = own_salt(store)?
        && store.git_history() == GitHistory::On
    {
        let provenance = Provenance::load(store)?;
        let mut hashes: BTreeSet<_> =
            provenance.taken.iter().map(|(key, (_, is_edited))| salted(&salt, *key, *is_edited)).collect();
        for id in BTreeSet::from_iter(provenance.filed.iter().map(|(note, _)| note)) {
            let Ok(note) = store.open_note(id) else { continue };
            let document = Document::of(note.text());
            let origins = document.facts.iter().zip(provenance.of(id, &document));
            let edited = origins.filter(|(_, origin)| origin.as_ref().is_some_and(|origin| origin.is_edited));
            hashes.extend(edited.map(|(fact, _)| salted(&salt, fact.key(), true)));
        }
        let text: String = hashes.into_iter().map(|hash| hash + "\n").collect();
        let list = store.trunk().note(format!("{ABSORBED}/{salt}"));
        let write =
            Write::new(list.clone(), store.read(&list)?.as_deref(), (!text.is_empty()).then(|| text.into_bytes()));
        store.commit(Transaction::new(OperationKind::Upkeep, "Record absorbed facts", vec![write]))?;
    }
    Ok(())
}

/// Enters the teammates' facts that a sync brought to these notes in a ledger, so that an edit here is known as one.
pub fn adopt(store: &Store, notes: &[NoteId]) -> Result<()> {
    let provenance = Provenance::load(store)?;
    if provenance.salted.is_empty() {
        return Ok(());
    }
    let mut found = Vec::new();
    for id in notes.iter().filter(|id| is_markdown(&id.path) && !id.path.starts_with("config/")) {
        let Ok(note) = store.open_note(id) else { continue };
        let document = Document::of(note.text());
        for fact in document.facts.iter().filter(|fact| !provenance.taken.contains_key(&fact.key())) {
            if provenance.absorbed_elsewhere(fact.key()) == Some(false) {
                let (note, fact) = (id.clone(), document.place(fact));
                found.push(SettledFact { note, fact, taken: true, edited: None, replaces: None, sequence: 0 });
            }
        }
    }
    if found.is_empty() {
        return Ok(());
    }
    let lock = lock(store)?;
    // With an id, this machine keeps a list too, which tells the others of its edits.
    ensure_own_id(store, &lock)?;
    let file = LEDGERS.named(&store.paths, ELSEWHERE);
    let mut ledger = file.load()?.unwrap_or_default();
    ledger.facts.extend(found.into_iter().map(|settled| (settled.fact.id(), settled)));
    file.save(&ledger)
}
