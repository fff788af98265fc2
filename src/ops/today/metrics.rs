//! `metrics`: the size and health of memory, one sample for each day on which it was looked at.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::{
    ops::{
        doctor::{self, Report},
        restructure::wash::gauge::tokens_at_start,
    },
    store::{
        Catalog, Store,
        activity::today::{SAMPLES, Sample},
    },
    sys::{display::sparkline, log::OrLog, order::OrderBy, parallel::InParallel},
};

const MAX_SAMPLES: usize = 730;

#[derive(Debug, Clone, Default, Serialize)]
pub struct Metrics {
    #[serde(flatten)]
    pub today: Sample,
    /// The oldest first, ending with today's.
    pub history: Vec<Sample>,
}

/// Checks every note, since the number of findings is one of the measures.
pub fn metrics(store: &Store) -> Metrics {
    let catalog = Catalog::load(store);
    let report = doctor::examine(store, &catalog, doctor::Patience::Quick, &|_, _| {});
    Metrics::take(store, &catalog, &report)
}

impl Metrics {
    /// Takes today's sample, in place of an earlier one. If it cannot be stored, it is still reported.
    pub fn take(store: &Store, catalog: &Catalog, report: &Report) -> Self {
        let links = catalog
            .notes
            .iter()
            .par_map(|entry| entry.links.iter().filter(|link| catalog.target(&entry.id, link).is_some()).count());
        let (project, loaded_tokens) = (&store.projects.working.id, tokens_at_start(store));
        let mut today = Sample {
            day: store.clock.date(store.clock.now()),
            notes: catalog.notes.len(),
            links: links.iter().sum(),
            loaded_tokens,
            loaded_by_project: BTreeMap::new(),
            faults: report.findings().count(),
        };
        let file = SAMPLES.named(&store.paths, &store.trunk().id);
        let Some(history) = file.load().or_log("read the daily samples") else {
            return Self { history: vec![today.clone()], today };
        };
        let mut history = history.unwrap_or_default();
        let earlier = history.iter().find(|sample| sample.day == today.day);
        today.loaded_by_project = earlier.map(|sample| sample.loaded_by_project.clone()).unwrap_or_default();
        today.loaded_by_project.insert(project.clone(), loaded_tokens);
        if history.last() != Some(&today) {
            history.retain(|sample| sample.day != today.day);
            history.push(today.clone());
            history.order_by(|a, b| a.day.cmp(&b.day));
            history.drain(..history.len().saturating_sub(MAX_SAMPLES));
            file.save_lazily(&history).or_log("save the daily sample");
        }
        // On a day that was spent in other projects, this one loaded what it did when it was next looked at.
        let mut loaded = loaded_tokens;
        for sample in history.iter_mut().rev().filter(|sample| !sample.loaded_by_project.is_empty()) {
            loaded = std::mem::take(&mut sample.loaded_by_project).remove(project).unwrap_or(loaded);
            sample.loaded_tokens = loaded;
        }
        today.loaded_by_project.clear();
        Self { today, history }
    }

    /// Each measure's name, its value today, and a sparkline of its last `width` samples.
    pub fn series(&self, width: usize) -> [(&'static str, usize, String); 4] {
        let recent = &self.history[self.history.len().saturating_sub(width)..];
        let of = |name, value: fn(&Sample) -> usize| {
            (name, value(&self.today), sparkline(&recent.iter().map(value).collect::<Vec<_>>()))
        };
        [
            of("notes", |sample| sample.notes),
            of("links", |sample| sample.links),
            of("loaded tokens", |sample| sample.loaded_tokens),
            of("findings", |sample| sample.faults),
        ]
    }
}
