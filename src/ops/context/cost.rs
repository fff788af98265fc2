//! What every start costs, listings included, and how the changes since the last review have altered that.

use std::{cmp::Reverse, collections::BTreeMap};

use itertools::Itertools;

use crate::{
    agents::{self, Agent, ContextFile, StartingPlace, Wanted, listing::Library},
    ops::inbox::Change,
    store::{Project, Revision, Store, Summaries},
    sys::{order::OrderBy, parallel::InParallel, paths::real},
    text::note::Source,
};

/// A smaller change, in tokens, is not worth a row.
const NOTABLE: usize = 100;

/// Reads a skill or the like only if it has changed.
pub fn library(store: &Store) -> Library<'static> {
    let table = Summaries::open(&store.paths, "listing-headers");
    Library::new(Box::new(move |file, read| table.get_or(file, Revision::of_file(file), read)))
}

#[derive(Debug, Clone)]
pub struct CostChange {
    pub project: String,
    pub agent: &'static Agent,
    /// In tokens, at the last review and now.
    pub before: usize,
    pub after: usize,
}

/// The largest first. A change to what every project shares is measured in the working one, or else the first.
pub fn since_review<'a>(store: &Store, changes: impl Iterator<Item = &'a Change>) -> Vec<CostChange> {
    let changes = changes.collect_vec();
    if changes.is_empty() || !store.discovers {
        return Vec::new();
    }
    let open = store.projects.open.iter().filter(|project| !project.is_gone).collect_vec();
    let for_shared = open.iter().find(|project| project.path == store.projects.working.path).or(open.first());
    let library = library(store);
    let in_project = |project: &&Project| {
        let own = changes.iter().filter(|change| store.concerns(&change.note, Some(project))).collect_vec();
        let is_for_shared = for_shared.is_some_and(|chosen| chosen.id == project.id);
        if !own.iter().any(|change| is_for_shared || store.belongs_to(&change.note, project)) {
            return Vec::new();
        }
        let old_texts = own
            .iter()
            .filter_map(|change| Some((real(&store.file(&change.note).ok()?), change.base.as_ref().map(Source::text))));
        let (dir, drafts): (_, BTreeMap<_, _>) = (store.folder_of(project), old_texts.collect());
        let now = store.starting_place(&dir, Wanted::Start);
        let then = StartingPlace { drafts: &drafts, ..now.clone() };
        let may_alter_listing = own.iter().any(|change| store.steering_kind(&change.note).is_some());
        let measure = |agent: &'static Agent| {
            let [before, after]: [usize; 2] = [&then, &now]
                .map(|place| agents::context(agent, place, Wanted::Start).at_start().map(ContextFile::tokens).sum());
            (may_alter_listing || after.abs_diff(before) >= NOTABLE).then(|| {
                let [old, new] = [&then, &now].map(|place| agents::listing(agent, place, &library).tokens());
                CostChange { project: project.id.clone(), agent, before: before + old, after: after + new }
            })
        };
        agents::to_show(&now).into_iter().filter_map(measure).collect()
    };
    let mut all: Vec<CostChange> = open.iter().par_flat_map(in_project);
    all.retain(|cost| cost.after.abs_diff(cost.before) >= NOTABLE);
    all.order_by_key(|cost| Reverse(cost.after.abs_diff(cost.before)));
    all
}
