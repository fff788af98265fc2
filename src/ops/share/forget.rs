//! `forget`: purges a note's old versions, and says where copies remain.

use std::collections::{BTreeSet, HashSet};

use serde::Serialize;

use super::{
    knit::{reconcile::facts_of, screen::without_home},
    leftovers::{self, Leftovers},
    quotes::Quotes,
};
use crate::{
    ops::inbox::Proposal,
    search,
    store::{
        Catalog, Store,
        activity::learning::DECISIONS,
        conversations,
        knit::{self, Peer, Share},
        sharing::carried,
    },
    sys::{
        display::{count, one_line},
        error::Result,
        files,
        ids::ProposalId,
        log::OrLog,
    },
    text::{
        document::{Document, PlacedFact},
        note::{NoteId, Resolver, Source, excerpt},
    },
};

#[derive(Debug, Serialize)]
pub struct Forgotten {
    #[serde(flatten)]
    pub note: NoteId,
    pub versions: usize,
    /// Whether a commit of the surrounding git repository holds the file.
    pub in_git: bool,
    /// Waiting proposals that hold its text.
    pub in_proposals: Vec<ProposalId>,
    /// Indexes, drafts and rescued copies that may quote it.
    pub in_files: Vec<String>,
    /// The files from which the lines that quoted it were taken out.
    pub cleared: Vec<String>,
    pub was_unreviewed: bool,
    /// How many kept prompts quoted what was purged, and were cleared with it.
    pub prompts: usize,
}

impl Forgotten {
    pub fn sentences(&self, store: &Store) -> Vec<String> {
        let purged = format!("Purged {} of {}.", count(self.versions, "old version"), store.label(&self.note));
        let in_git = "Git history still holds it; rewrite that with a tool such as git-filter-repo.";
        let mut sentences = vec![purged, if self.in_git { in_git } else { "No git commit holds it." }.into()];
        if self.was_unreviewed {
            sentences.push("A change to it was unreviewed, and can no longer be reverted.".into());
        }
        if self.prompts > 0 {
            sentences.push(cleared(self.prompts));
        }
        sentences.extend(self.cleared.iter().map(|file| format!("Took the lines that quoted it out of {file}.")));
        for id in &self.in_proposals {
            sentences.push(format!("Proposal {id} still holds its text: settle it, then forget again."));
        }
        for file in &self.in_files {
            sentences.push(format!("{file} may still quote it: check that, then forget again."));
        }
        sentences
    }
}

/// `typed` is a name, a path or `ROOT:path`. The note may have been deleted.
pub fn find(store: &Store, typed: &str) -> Result<NoteId> {
    let mut known = store.remembered()?;
    known.extend(Catalog::load(store).notes.iter().map(|entry| entry.id.clone()));
    let resolver = Resolver::of_paths(known);
    let position = store.select(&resolver, typed)?.ok_or_else(|| store.no_such_note(typed))?;
    Ok(resolver.ids()[position].clone())
}

pub fn question(store: &Store, note: &NoteId) -> String {
    format!(
        "Purge the old versions of {}, and what quotes them in kept prompts, excerpts, drafts and pointers? This cannot be undone.",
        store.label(note)
    )
}

pub fn purge(store: &Store, note: &NoteId) -> Result<Forgotten> {
    store.require_person("purge history")?;
    let purged = store.purge(note)?;
    let now = store.read(note)?.map(Source::new);
    let text_now = now.as_ref().map_or("", Source::text);
    let old = Vec::from_iter(purged.texts.iter().cloned().map(Source::new));
    let quotes = Quotes::of(old.iter().map(Source::text), text_now);
    let texts = Vec::from_iter(old.iter().map(Source::text).chain([text_now]));
    let Leftovers { cleared, unsure: in_files } = leftovers::clear(store, &purged.names, &texts, &quotes)?;
    if !cleared.is_empty() {
        store.purge(note)?;
    }
    search::forget(store, &Vec::from_iter(purged.names.iter().cloned()))?;
    let ledgers = erase_from_knit(store, &purged.names, text_now)?;
    if !ledgers.is_empty() {
        store.purge_records(&ledgers)?;
    }
    let copies_in_trunk = carried::copies_of(store, &purged.names);
    for copy in &copies_in_trunk {
        store.purge(copy)?;
    }
    files::remove(&store.paths.pairs_cache())?;
    let holds_it = |proposal: &Proposal| proposal.notes().iter().any(|note| purged.names.contains(note));
    let in_proposals = Proposal::all(store).into_iter().filter(holds_it).map(|proposal| proposal.id).collect();
    let prompts = erase_from_conversations(store, &purged.names, &quotes, text_now)?;
    let mut files = purged.names.iter().chain(&copies_in_trunk).flat_map(|name| store.file(name));
    let in_git = files.any(|file| store.git_holds(&file, &purged.texts));
    let (versions, was_unreviewed) = (purged.versions, purged.was_unreviewed);
    Ok(Forgotten { note: note.clone(), versions, in_git, in_proposals, in_files, cleared, was_unreviewed, prompts })
}

pub const CONVERSATIONS_QUESTION: &str =
    "Clear the prompts and the counts of use that were kept from conversations? This cannot be undone.";

#[derive(Debug, Serialize)]
pub struct ForgottenConversations {
    pub prompts: usize,
}

impl ForgottenConversations {
    pub fn sentence(&self) -> String {
        cleared(self.prompts) + " The counts of use start anew."
    }
}

fn cleared(prompts: usize) -> String {
    format!("Cleared {} kept from conversations. Your agents' own transcripts are untouched.", count(prompts, "prompt"))
}

pub fn purge_conversations(store: &Store) -> Result<ForgottenConversations> {
    store.require_person("forget conversations")?;
    Ok(ForgottenConversations { prompts: conversations::forget(store)? })
}

/// Clears the kept prompts and the saves of `learn` that hold text which a note no longer has, and the whole cache.
/// Returns how many prompts went.
fn erase_from_conversations(store: &Store, names: &BTreeSet<NoteId>, quotes: &Quotes, text: &str) -> Result<usize> {
    if !quotes.is_empty() {
        // A prompt that is not in the record yet would enter it later.
        conversations::read(store, &|_, _| {}).or_log("read the conversations");
    }
    for file in DECISIONS.all(&store.paths) {
        let Some(saved) = file.peek().and_then(|decision| decision.saved) else { continue };
        let is_gone = saved.notes.iter().any(|note| names.contains(note))
            && !one_line(text).contains(&one_line(saved.text.trim_end_matches('.')));
        if is_gone || quotes.are_in(&saved.text) {
            file.remove()?;
        }
    }
    conversations::forget_prompts(store, |prompt| quotes.are_in(prompt))
}

/// Takes a note's old text out of knit's records. Each fact keeps its hash, so it is still known to have been a
/// teammate's, or declined. `names` are all that the note has had, and `text` is what it holds now.
/// Returns the ledgers that changed.
fn erase_from_knit(store: &Store, names: &BTreeSet<NoteId>, text: &str) -> Result<Vec<String>> {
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
        let mut ledger = file.load()?.unwrap_or_default();
        if !ledger.facts.values().any(|settled| names.contains(&settled.note)) {
            continue;
        }
        for settled in ledger.facts.values_mut().filter(|settled| names.contains(&settled.note)) {
            blank(&mut settled.fact);
            settled.edited.take_if(|edited| !text.contains(edited.trim()));
        }
        file.save(&ledger)?;
        changed.push(file.name);
    }
    Ok(changed)
}
