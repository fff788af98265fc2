//! Makes what the person decided about a note follow it, or its facts, to another file: what stays out of shares, and what
//! was dismissed. It is recorded in the same transaction, so undo takes it back.

use std::collections::{BTreeMap, HashMap, HashSet, btree_map::Entry};

use super::{
    ProjectNotes,
    choices::{Choices, marks_of},
};
use crate::{
    store::{Store, Transaction, Write, activity::verdicts::Verdicts},
    sys::{error::Result, hash::Hash},
    text::{
        document::Document,
        note::{NoteId, Source, file_name, is_markdown, is_markdown_or_rule},
    },
};

/// A note that a transaction writes.
struct Changed<'a> {
    write: &'a Write,
    before: Source,
    after: Source,
}

impl<'a> Changed<'a> {
    /// A note that cannot be read counts as empty: the transaction refuses it anyway.
    fn of(store: &Store, write: &'a Write) -> Self {
        let before = store.read(&write.note).ok().flatten().unwrap_or_default();
        let after = write.content.clone().filter(|_| !write.is_symlink()).unwrap_or_default();
        Self { write, before: Source::new(before), after: Source::new(after) }
    }
}

/// Where a note stands for a share.
struct Place {
    /// Empty for a note of no project, which may be moved back into one.
    project: String,
    path: String,
    /// Its folder or its name keeps it from every share.
    is_private: bool,
}

impl Place {
    fn of(store: &Store, id: &NoteId) -> Self {
        match ProjectNotes::place_of(store, id) {
            Some((project, member)) => {
                // What `archive` put away is only out of use.
                let is_private = member.barrier.is_some() && is_markdown(&id.path) && !id.path.starts_with(".archive/");
                Self { project, path: member.path, is_private }
            }
            None => Self { project: String::new(), path: id.path.clone(), is_private: false },
        }
    }
}

/// The choices of each project that is concerned, as they are stored and as they will be.
#[derive(Default)]
struct Loaded(BTreeMap<String, (Choices, Choices)>);

impl Loaded {
    fn of(&mut self, store: &Store, project: &str) -> Result<&mut (Choices, Choices)> {
        Ok(match self.0.entry(project.to_owned()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(Choices::load(store, project).map(|it| (it.clone(), it))?),
        })
    }
}

fn keys_of(source: &Source) -> HashSet<Hash> {
    Document::of(source.text()).facts.iter().map(|fact| fact.key()).collect()
}

impl Store {
    pub(in crate::store) fn follow_moves(&self, transaction: &mut Transaction) -> Result<()> {
        if transaction.writes.len() < 2 {
            return Ok(());
        }
        let notes = transaction.writes.iter().filter(|write| is_markdown_or_rule(&write.note.path));
        let changed: Vec<_> = notes.map(|write| Changed::of(self, write)).collect();
        let mut loaded = Loaded::default();
        let mut moves = Vec::new();
        let by_note: HashMap<_, _> = changed.iter().map(|one| (&one.write.note, one)).collect();
        for to in &changed {
            if let Some(from) = to.write.moved_from.as_ref().and_then(|from| by_note.get(from)) {
                moves.push((from.write.note.clone(), to.write.note.clone()));
                self.follow_note(&mut loaded, from, to)?;
            }
        }
        moves.extend(self.follow_facts(&mut loaded, &changed)?);
        for (project, (_, choices)) in loaded.0.iter().filter(|(_, (stored, choices))| stored != choices) {
            let records = choices.records(self, project)?;
            transaction.records.retain(|(path, _)| records.iter().all(|(own, _)| own != path));
            transaction.records.extend(records);
        }
        Verdicts::follow(self, transaction, &moves)
    }

    fn follow_note(&self, loaded: &mut Loaded, from: &Changed, to: &Changed) -> Result<()> {
        let [old, new] = [from, to].map(|one| Place::of(self, &one.write.note));
        let stored = &loaded.of(self, &old.project)?.0;
        let is_out = old.is_private || stored.leaves_out_note(&old.path);
        let [before, after] = [&from.before, &to.after].map(|source| Document::of(source.text()).facts);
        // By position, since a move may rewrite a link.
        let facts = before.iter().zip(&after).filter(|_| before.len() == after.len());
        let facts = facts.filter(|(fact, _)| stored.leaves_out(&old.path, &marks_of(&old.path, fact)));
        let marks: Vec<_> = facts.flat_map(|(_, fact)| marks_of(&new.path, fact)).collect();
        let choices = &mut loaded.of(self, &new.project)?.1;
        choices.facts.extend(marks);
        if is_out && !(old.is_private && new.is_private) {
            choices.notes.insert(file_name(&new.path).to_owned());
        } else if !is_out && old.project == new.project {
            choices.name_too(&new.path);
        }
        Ok(())
    }

    /// Follows the facts that leave one note and come into another. Returns each such pair of notes.
    fn follow_facts(&self, loaded: &mut Loaded, changed: &[Changed]) -> Result<Vec<(NoteId, NoteId)>> {
        let mut arrivals = HashMap::<_, Vec<_>>::new();
        let documents: Vec<_> = changed.iter().map(|one| Document::of(one.after.text())).collect();
        for (to, document) in changed.iter().zip(&documents) {
            let had = keys_of(&to.before);
            for fact in document.facts.iter().filter(|fact| !had.contains(&fact.key())) {
                arrivals.entry(fact.key()).or_default().push((to.write, fact));
            }
        }
        let mut pairs = Vec::new();
        for (from, document) in changed.iter().zip(&documents) {
            let (id, kept) = (&from.write.note, HashSet::<_>::from_iter(document.facts.iter().map(|fact| fact.key())));
            let old = std::cell::LazyCell::new(|| Place::of(self, id));
            for fact in Document::of(from.before.text()).facts.iter().filter(|fact| !kept.contains(&fact.key())) {
                // Notes that move whole are followed already, and any number of them may have one line in common.
                let arrived = arrivals.get(&fact.key()).into_iter().flatten();
                for (to, there) in arrived.filter(|(to, _)| to.moved_from.is_none()) {
                    pairs.push((id.clone(), to.note.clone()));
                    if old.is_private
                        || loaded.of(self, &old.project)?.0.leaves_out(&old.path, &marks_of(&old.path, fact))
                    {
                        let new = Place::of(self, &to.note);
                        loaded.of(self, &new.project)?.1.facts.extend(marks_of(&new.path, there));
                    }
                }
            }
        }
        pairs.dedup();
        Ok(pairs)
    }
}
