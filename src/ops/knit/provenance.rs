//! Which facts came from a teammate. This is private, and never written into a note.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde::Serialize;

use super::{records, records::Peer};
use crate::{
    store::{GitHistory, Saved, Store, Transaction, Write, history::OperationKind},
    sys::{
        error::{Code, Result},
        files,
        hash::Hash,
    },
    text::{
        claims::{Reader, Rivals, Statement, headings_contrast},
        note::{
            NoteId,
            facts::{Fact, Outline, PlacedFact},
            folder,
        },
    },
};

/// In the trunk: for each machine, a file named by its salt, of salted hashes of the facts absorbed there.
const ABSORBED: &str = "config/absorbed";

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
    taken: HashMap<Hash, (String, bool)>,
    /// The same facts, with the note that each went into.
    filed: Vec<(NoteId, PlacedFact)>,
    salted: Vec<(String, HashSet<String>)>,
}

fn salted(salt: &str, key: Hash) -> String {
    Hash::of_parts(&[salt, &key.to_string()]).short(32)
}

impl Provenance {
    /// An error if any of it cannot be read, since a fact of unknown origin would pass for my own.
    pub fn load(store: &Store) -> Result<Self> {
        if let Some(damage) = records::missing_ledgers(store).first() {
            return Err(damage.error(&store.paths));
        }
        let mut all = Self::default();
        let peers = Peer::all(store)?;
        for ledger in records::LEDGERS.all(&store.paths) {
            let peer = peers.iter().find(|peer| peer.ledger() == ledger.name);
            let name = peer.map_or("a teammate", |peer| &peer.name);
            for settled in ledger.load()?.unwrap_or_default().facts.into_values() {
                let edited = settled.edited.as_deref().map(Outline::of);
                let facts = edited.iter().flat_map(|outline| outline.facts.iter().map(|fact| outline.place(fact)));
                for fact in facts.chain(settled.taken.then(|| settled.fact.clone())) {
                    all.taken.insert(fact.key, (name.to_owned(), fact.key != settled.fact.key));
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

    /// The origin of each fact of a note; `None` for my own.
    pub fn of(&self, note: &NoteId, outline: &Outline) -> Vec<Option<Origin>> {
        if self.taken.is_empty() && self.salted.is_empty() {
            return vec![None; outline.facts.len()];
        }
        let keys: Vec<_> = outline.facts.iter().map(|fact| fact.key()).collect();
        let mut reader = Reader::default();
        let mut present = HashMap::<_, usize>::new();
        for key in &keys {
            *present.entry(key).or_default() += 1;
        }
        // A fact of theirs that is gone, with one of mine on its subject in its place, is one that I edited.
        let gone: Vec<_> = self
            .filed
            .iter()
            .filter(|(into, fact)| {
                !present.contains_key(&fact.key)
                    && (into == note || into.root == note.root && folder(&into.path) == folder(&note.path))
            })
            .map(|(_, fact)| fact)
            .collect();
        let statements: Vec<_> = gone.iter().map(|fact| Statement::of(&reader.read(&fact.as_fact()))).collect();
        let rivals = Rivals::new(statements.iter());
        let origin = |(fact, key): (&Fact, &Hash)| {
            let (from, is_edited) = match self.taken.get(key) {
                // The same words in another setting were mine before theirs came.
                Some(_)
                    if present[key] > 1
                        && self
                            .filed
                            .iter()
                            .filter(|(_, taken)| taken.key == *key)
                            .all(|(_, taken)| headings_contrast(&taken.titles(), &fact.headings)) =>
                {
                    return None;
                }
                Some((name, is_edited)) => (Some(name.clone()), *is_edited),
                None if self.salted.iter().any(|(salt, hashes)| hashes.contains(&salted(salt, *key))) => (None, false),
                None if gone.is_empty() => return None,
                None => {
                    let (earlier, _) = rivals.of(&Statement::of(&reader.read(fact)), 0).next()?;
                    (self.taken.get(&gone[earlier].key).map(|(name, _)| name.clone()), true)
                }
            };
            Some(Origin { line: fact.line, from, is_edited })
        };
        outline.facts.iter().zip(&keys).map(origin).collect()
    }
}

/// The facts of a note that came from a teammate. If that cannot be told, it is a notice.
pub fn origins(store: &Store, note: &NoteId, text: &str) -> Vec<Origin> {
    let provenance = Provenance::load(store).inspect_err(|error| store.notify(error.to_string())).unwrap_or_default();
    provenance.of(note, &Outline::of(text)).into_iter().flatten().collect()
}

fn own_salt(store: &Store) -> Result<Option<String>> {
    Ok(records::own_id(store)?.map(|id| Hash::of_parts(&["salt", &id]).short(16)))
}

/// Commits the trunk. With knit's records damaged, the list of absorbed facts stays as it is, and that is a notice.
pub fn save(store: &Store) -> Result<Saved> {
    match record_absorbed(store) {
        Err(error) if error.code == Code::Damaged => store.notify(error.to_string()),
        outcome => outcome?,
    }
    store.save()
}

/// Brings this machine's list of absorbed facts up to date. Nothing may be pushed without it.
pub fn record_absorbed(store: &Store) -> Result<()> {
    if let Some(salt) = own_salt(store)?
        && store.git_history() == GitHistory::On
    {
        let provenance = Provenance::load(store)?;
        let in_trunk = provenance.filed.iter().filter(|(note, _)| note.root == store.trunk().id);
        let text: String =
            in_trunk.map(|(_, fact)| salted(&salt, fact.key) + "\n").collect::<BTreeSet<_>>().into_iter().collect();
        let list = store.trunk().note(format!("{ABSORBED}/{salt}"));
        let write =
            Write::new(list.clone(), store.read(&list)?.as_deref(), (!text.is_empty()).then(|| text.into_bytes()));
        store.commit(Transaction::new(OperationKind::Upkeep, "Record absorbed facts", vec![write]))?;
    }
    Ok(())
}
