//! `utility`: how each note, skill, subagent and command has been used, by the transcripts and by our own hooks.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap},
    path::PathBuf,
};

use itertools::Itertools;
use serde::Serialize;

use super::cost;
use crate::{
    agents::{self, Agent, ContextFile, FileKind, Wanted, When, steering},
    store::{
        Catalog, Project, RootKind, Store,
        activity::usage::{self, Use},
        conversations::{Audience, Reading, Skipped, Tally, Usage, Used},
    },
    sys::{clock::Clock, display::count, order::OrderBy, parallel::InParallel, paths::real},
    text::note::{NoteId, is_index},
};

/// What costs tokens at every start is idle once this many conversations in a row have not used it.
pub const IDLE_AFTER: usize = 30;
pub const AT_EVERY_START: &str = "loaded at every start";

/// How a file reaches an agent without being asked for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Loads {
    Start,
    /// When the agent works on some files. Not every client records that.
    WithFiles,
}

#[derive(Debug, Clone, Serialize)]
pub struct Counted {
    #[serde(flatten)]
    pub note: NoteId,
    pub kind: FileKind,
    /// `opened` is the higher of what the hooks and the transcripts saw.
    #[serde(flatten)]
    pub by_hooks: Use,
    #[serde(flatten)]
    pub usage: Usage,
    pub loads: Option<Loads>,
    /// The tokens of its line in each agent's list of skills or the like.
    pub listed: BTreeMap<&'static str, usize>,
}

impl Counted {
    pub fn words(&self, clock: Clock) -> String {
        let recorded = self.usage.words(clock);
        match self.loads {
            Some(Loads::Start) => AT_EVERY_START.into(),
            _ if self.usage.times > 0 => recorded,
            _ if self.by_hooks.opened > 0 => self.by_hooks.words(),
            Some(Loads::WithFiles) => "loaded with the files that it is about".into(),
            None if self.by_hooks.suggested > 0 => self.by_hooks.words(),
            None => recorded,
        }
    }

    pub fn is_idle(&self) -> bool {
        let was_opened_unseen = self.by_hooks.opened as usize > self.usage.times;
        self.loads.is_none() && !was_opened_unseen && self.usage.unused_for >= IDLE_AFTER
    }
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Utility {
    /// How many are on record.
    pub conversations: usize,
    pub skipped: Skipped,
    #[serde(skip)]
    pub is_off: bool,
    pub most_used: Vec<Counted>,
    pub never_opened: Vec<Counted>,
    pub unused: Vec<Counted>,
    /// What agents load by themselves.
    pub loaded: Vec<Counted>,
    /// The texts that are loaded at some start, by their real paths.
    #[serde(skip)]
    pub at_start: BTreeMap<PathBuf, String>,
}

/// How one agent gets one file in one folder.
struct Offer {
    agent: &'static Agent,
    audience: (Audience, Option<Used>),
    file: ContextFile,
}

impl Utility {
    /// Of the notes that concern one project, or else of all.
    pub fn of(store: &Store, catalog: &Catalog, reading: &Reading, project: Option<&Project>) -> Self {
        let (by_hooks, mut tally) = (usage::load(&store.paths), Tally::of(&reading.conversations));
        let offers = offers(store, project);
        let mut utility = Self {
            conversations: tally.on_record(),
            skipped: reading.skipped,
            is_off: reading.is_off,
            ..Self::default()
        };
        let loaded =
            offers.values().flatten().map(|offer| &offer.file).filter(|file| loads(file) == Some(Loads::Start));
        utility.at_start =
            loaded.unique_by(|file| &file.real).map(|file| (file.real.clone(), file.text.clone())).collect();
        for entry in catalog.notes.iter().filter(|entry| store.concerns(&entry.id, project)) {
            let Ok(root) = store.root(&entry.id.root) else { continue };
            let file = real(&root.dir.join(&entry.id.path));
            let offers = offers.get(&file).map_or(&[][..], Vec::as_slice);
            let loads = offers.iter().filter_map(|offer| loads(&offer.file)).min();
            if loads.is_none() && is_index(&entry.id.path) {
                continue;
            }
            let named = || offers.iter().filter(|offer| offer.file.listed_as.is_some());
            let mut audiences =
                Vec::from_iter(named().map(|offer| offer.audience.clone()).unique_by(|it| it.0.clone()));
            let is_covered = |own: &Audience| {
                own.project.is_some()
                    && named().any(|it| it.audience.0.project.is_none() && it.audience.0.agent == own.agent)
            };
            audiences.retain(|(audience, _)| !is_covered(audience));
            let is_for_other_agent =
                root.kind.holds_instructions() && offers.is_empty() && is_found_by_name(store, &entry.id);
            if audiences.is_empty() && !is_for_other_agent {
                audiences.push((audience_of(store, &entry.id), None));
            }
            let usage = tally.count(&file, &audiences);
            let mut by_hooks = by_hooks.get(&entry.id).copied().unwrap_or_default();
            by_hooks.opened = by_hooks.opened.max(usage.times as u32);
            let listed = named().filter(|offer| offer.file.when == When::Start);
            let listed = listed.map(|offer| (offer.agent.id, offer.file.tokens())).collect();
            let plain = if root.kind.holds_instructions() { FileKind::Instructions } else { FileKind::Memory };
            let kind = store.steering_kind(&entry.id).map_or(plain, FileKind::from);
            match (loads, by_hooks) {
                (Some(Loads::Start), _) | (Some(_), Use { opened: 0, .. }) => &mut utility.loaded,
                (_, Use { opened: 1.., .. }) => &mut utility.most_used,
                (_, Use { suggested: 1.., .. }) => &mut utility.never_opened,
                _ => &mut utility.unused,
            }
            .push(Counted { note: entry.id.clone(), kind, by_hooks, usage, loads, listed });
        }
        utility.most_used.order_by_key(|counted| Reverse(counted.by_hooks.opened));
        utility.never_opened.order_by_key(|counted| Reverse(counted.by_hooks.suggested));
        utility.unused.order_by_key(|counted| Reverse((counted.listed.values().max().copied(), counted.usage.out_of)));
        utility.loaded.order_by_key(|counted| counted.loads);
        utility
    }

    pub fn all(&self) -> impl Iterator<Item = &Counted> {
        [&self.most_used, &self.never_opened, &self.unused, &self.loaded].into_iter().flatten()
    }

    /// Each list under its title. Without records, nothing can be called unused.
    pub fn lists(&self) -> [(&'static str, &[Counted]); 4] {
        [
            ("Most used", &self.most_used),
            ("Suggested, never opened", &self.never_opened),
            (if self.conversations == 0 { "No record of use" } else { "Unused" }, &self.unused),
            ("Loaded without being asked for", &self.loaded),
        ]
    }

    pub fn basis(&self) -> String {
        basis(self.conversations, self.is_off)
    }
}

/// What the counts of use rest on.
pub fn basis(conversations: usize, is_off: bool) -> String {
    match conversations {
        0 if is_off => "Conversations are not read, so use is not known.".into(),
        0 => "There are no records of conversations, so use is not known.".into(),
        _ => format!("Use is counted from {} on record.", count(conversations, "conversation")),
    }
}

fn loads(file: &ContextFile) -> Option<Loads> {
    match file.when {
        When::Start if file.listed_as.is_none() || file.kind == FileKind::Style => Some(Loads::Start),
        When::OnDemand if file.listed_as.is_none() && !file.scope.is_empty() => Some(Loads::WithFiles),
        _ => None,
    }
}

/// Whether an agent finds it by its name or place, as it does `GEMINI.md` or a subagent, and unlike a page of a skill.
fn is_found_by_name(store: &Store, note: &NoteId) -> bool {
    let is_entry = |kind| kind != steering::Kind::Skill || note.path.ends_with(steering::SKILL_FILE);
    store.steering_kind(note).map_or_else(|| agents::is_instruction_name(&note.path), is_entry)
}

/// Who could open a note that no list names: an agent's own memory is for that agent, and a project's for that project.
fn audience_of(store: &Store, note: &NoteId) -> Audience {
    let own = store.root(&note.root).ok().filter(|root| root.kind != RootKind::Instructions);
    let project = store.project_of(note).filter(|id| store.projects.with_id(id).is_some());
    Audience { agent: own.and_then(|root| root.agent).map(str::to_owned), project: project.map(str::to_owned) }
}

/// The conversations of an agent that get a file which it finds from this folder, and the name that they know it by.
pub(super) fn audience_from(
    store: &Store,
    agent: &Agent,
    place: &agents::StartingPlace,
    file: &ContextFile,
) -> (Audience, Option<Used>) {
    let is_inside = file.file.starts_with(&place.checkout.top) && !store.paths.home.starts_with(&place.checkout.top);
    let project = match is_inside {
        true => store.projects.around(place.dir).map(|project| project.id.clone()),
        false if file.listed_as.is_some() => None,
        false => store.note_at(&file.real).and_then(|note| audience_of(store, &note).project),
    };
    let name = file.listed_as.clone().map(if file.kind == FileKind::Subagent { Used::Subagent } else { Used::Skill });
    (Audience { agent: Some(agent.id.into()), project }, name)
}

/// What each agent in use gets in each project, by the file's real path.
fn offers(store: &Store, project: Option<&Project>) -> HashMap<PathBuf, Vec<Offer>> {
    let open = store.projects.open.iter().filter(|it| !it.is_gone && project.is_none_or(|only| only.id == it.id));
    let folders =
        Vec::from_iter(open.map(|project| store.folder_of(project)).chain([store.paths.cwd.clone()]).unique());
    let library = cost::library(store);
    let offered_in = |dir: &PathBuf| {
        let (place, mut offers) = (store.starting_place(dir, Wanted::All), Vec::new());
        for agent in agents::to_show(&place) {
            let mut files = agents::context(agent, &place, Wanted::All).files;
            files.retain(|file| loads(file).is_some());
            files.extend(agents::listing(agent, &place, &library).into_files(&place));
            for file in files.into_iter().filter(|file| file.when != When::Never) {
                offers.push((
                    file.real.clone(),
                    Offer { agent, audience: audience_from(store, agent, &place, &file), file },
                ));
            }
        }
        offers
    };
    folders.iter().par_flat_map(offered_in).into_iter().into_group_map()
}
