//! Takes a forgotten note's old text out of knit's records. Each fact keeps its hash, so it is still known to have
//! been a teammate's, or to have been declined.

use std::collections::{BTreeSet, HashSet};

use super::{reconcile::facts_of, screen::without_home};
use crate::{
    store::{
        Store,
        knit::{self, Peer, Share},
    },
    sys::error::Result,
    text::{
        document::{Document, PlacedFact},
        note::{NoteId, excerpt},
    },
};

/// `names` are all that the note has had, and `text` is what it holds now. Returns the ledgers that changed.
pub fn erase(store: &Store, names: &BTreeSet<NoteId>, text: &str) -> Result<Vec<String>> {
    let _lock = knit::lock(store)?;
    let current = [text.to_owned(), without_home(store, text)].into_iter().flat_map(|text| facts_of("", &text));
    let current: HashSet<_> = current.map(|filed| filed.fact.key).collect();
    let is_its = |project: &str, path: &str| {
        names.iter().any(|name| {
            let is_in_project =
                store.project_of(name).is_none_or(|own| own.eq_ignore_ascii_case(project)) || project == "project";
            is_in_project && std::path::Path::new(&name.path).ends_with(path)
        })
    };
    let blank = |fact: &mut PlacedFact| {
        if !current.contains(&fact.key) {
            (fact.text, fact.lead, fact.table_head) = (String::new(), None, None);
        }
    };

    for mut share in Share::all(store)? {
        if !share.files.iter().any(|file| is_its(&share.project, &file.path)) {
            continue;
        }
        for file in share.files.iter_mut().filter(|file| is_its(&share.project, &file.path)) {
            let document = Document::of(&file.text);
            let texts: Vec<_> =
                document.facts.iter().map(|fact| current.contains(&fact.key()).then_some(fact.text)).collect();
            file.text = excerpt::body(&document, &texts, |_| false);
        }
        share.save(store)?;
    }
    for mut peer in Peer::all(store)? {
        for filed in peer.agreed.values_mut().filter(|filed| is_its(&peer.project, &filed.path)) {
            blank(&mut filed.fact);
        }
        peer.save(store)?;
    }
    let mut changed = Vec::new();
    for file in knit::LEDGERS.all(&store.paths) {
        let Some(mut ledger) = file.load()?.filter(|ledger| ledger.facts.values().any(|one| names.contains(&one.note)))
        else {
            continue;
        };
        for settled in ledger.facts.values_mut().filter(|settled| names.contains(&settled.note)) {
            blank(&mut settled.fact);
            settled.edited.take_if(|edited| !text.contains(edited.trim()));
        }
        file.save(&ledger)?;
        changed.push(file.name);
    }
    Ok(changed)
}
