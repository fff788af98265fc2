//! A task as a skill, in as few folders as it takes for each agent in use to list it.

use std::{cmp::Reverse, collections::BTreeMap, path::PathBuf};

use itertools::Itertools;

use super::{
    bullet,
    delivery::{Place, no_file},
    home::{Audience, Reach},
    rule::require_sentence,
};
use crate::{
    agents::{
        self, Agent, StartingPlace, Wanted, When,
        steering::{Base, Kind, SKILL_FILE},
    },
    ops::{
        context::cost::library,
        inbox::{Change, Proposal, ProposalKind},
    },
    store::{
        Store, Transaction,
        history::{OperationId, OperationKind},
    },
    sys::{error::Result, paths::real},
    text::{document::frontmatter::quote, lexicon::words, note::NoteId},
};

/// The clients take names of up to 64 characters.
const MAX_NAME_WORDS: usize = 5;
const MAX_NAME_WORD: usize = 11;

/// What adding a skill would write. Nothing has changed until it is committed.
pub struct SkillPlan {
    draft: Proposal,
    /// Empty if every agent lists this very skill.
    pub places: Vec<Place>,
    pub warnings: Vec<String>,
}

impl SkillPlan {
    /// For every agent in use, unless one is named.
    pub fn new(store: &Store, task: &str, reach: Reach, only: Option<&'static Agent>) -> Result<Self> {
        let task = bullet::as_one_line(task);
        require_sentence(&task)?;
        let (audience, library) = (Audience::new(store, reach, &store.projects.working, only)?, library(store));
        let place = store.starting_place(&audience.dir, Wanted::Start);
        let listed = |agent: &Agent, drafts: &BTreeMap<PathBuf, Option<&str>>| {
            agents::listing(agent, &StartingPlace { drafts, ..place.clone() }, &library).items
        };
        let present = Vec::from_iter(audience.agents.iter().flat_map(|agent| listed(agent, &[].into())));
        let folders = folders(&audience);
        let is_free = |name: &String| {
            let theirs = present.iter().filter(|item| item.name == *name).map(|item| item.entry.real.clone());
            let mut files = theirs.chain(folders.iter().map(|folder| folder.join(name).join(SKILL_FILE)));
            let is_ours = |bytes: Vec<u8>| bytes == text(name, &task).as_bytes();
            let read = |file: &PathBuf| store.read(&store.note_at(file)?).ok()?;
            files.all(|file| !file.exists() || read(&file).is_some_and(is_ours))
        };
        let base = name_of(&task);
        let name = [base.clone()].into_iter().chain((2..).map(|n| format!("{base}-{n}"))).find(is_free).unwrap_or(base);
        let text = text(&name, &task);

        let lists = |agent: &Agent, new: Option<&PathBuf>| {
            let drafts = new.iter().map(|file| ((*file).clone(), Some(text.as_str()))).collect();
            listed(agent, &drafts).iter().any(|item| item.name == name && item.when == When::Start)
        };
        let writable = |folder: &PathBuf| {
            let file = real(&folder.join(&name).join(SKILL_FILE));
            let note = store.write_target(&store.note_at(&file)?).ok().filter(|_| !file.exists())?;
            Some((file, note))
        };
        let candidates: Vec<(PathBuf, NoteId)> = folders.iter().filter_map(writable).collect();
        let mut lacking = Vec::from_iter(audience.agents.iter().copied().filter(|agent| !lists(agent, None)));
        let (was_unlisted, mut places) = (lacking.len() == audience.agents.len(), Vec::new());
        while !lacking.is_empty() {
            let readers = |file| Vec::from_iter(lacking.iter().filter(|it| lists(it, Some(file))).map(|it| it.id));
            let best = candidates.iter().map(|(file, note)| (note, readers(file))).min_by_key(|it| Reverse(it.1.len()));
            let Some((note, agents)) = best.filter(|(_, agents)| !agents.is_empty()) else { break };
            lacking.retain(|agent| !agents.contains(&agent.id));
            places.push(Place { note: note.clone(), line: 1, heading: None, agents });
        }
        if was_unlisted && places.is_empty() {
            return Err(no_file(&audience));
        }
        let unlisted = |agent: &&Agent| format!("{} will not list it: it has no folder of skills here.", agent.name);
        let changes = places.iter().map(|place| Change::new(place.note.clone(), None, Some(text.clone().into_bytes())));
        let draft = Proposal::draft(store, ProposalKind::Edit, format!("Add the skill {name}"), changes.collect());
        Ok(Self { draft, places, warnings: lacking.iter().map(unlisted).collect() })
    }

    /// Writes it as one operation that can be undone.
    pub fn commit(self, store: &Store) -> Result<Option<OperationId>> {
        store.require_person("add a skill")?;
        let results = Vec::from_iter(self.draft.changes.iter().map(|change| change.content.clone()));
        store.commit(Transaction { kind: OperationKind::Remember, ..self.draft.transaction(store, &results) })
    }
}

/// The folders of skills that the agents read. Of each agent's, the one that most agents share comes first.
fn folders(audience: &Audience) -> Vec<PathBuf> {
    let paths = &audience.store.paths;
    let of_agent = |agent: &&'static Agent| {
        let own = (agent.home)(paths);
        agent.shelves.iter().rev().filter(|shelf| shelf.kind == Kind::Skill).filter_map(move |shelf| {
            match (shelf.base, audience.project.is_some()) {
                (Base::Project, true) => Some(audience.dir.join(shelf.folder)),
                (Base::Own, false) => Some(own.join(shelf.folder)),
                (Base::Home, false) => Some(paths.home.join(shelf.folder)),
                _ => None,
            }
        })
    };
    audience.agents.iter().flat_map(of_agent).unique().collect()
}

/// Small ASCII letters, digits and hyphens, which every client takes.
fn name_of(task: &str) -> String {
    let is_fit =
        |word: &String| word.is_ascii() && word.len() <= MAX_NAME_WORD && !["a", "an", "the"].contains(&&**word);
    let name = words(task).into_iter().filter(is_fit).take(MAX_NAME_WORDS).join("-");
    if name.is_empty() { "task".into() } else { name }
}

fn text(name: &str, task: &str) -> String {
    format!("---\nname: {name}\ndescription: {}\n---\n\n{task}\n", quote(task))
}
