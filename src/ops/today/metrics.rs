//! `metrics`: the size and health of memory, one sample for each day on which it was looked at.

use serde::Serialize;

use crate::{
    ops::{doctor, doctor::Report, wash::gauge::gauge_loaded},
    store::{
        Catalog, Store,
        activity::samples::{SAMPLES, Sample},
    },
    sys::{display::sparkline, log::OrLog},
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
    let (catalog, report) = doctor::examine_afresh(store, &|_, _| {});
    Metrics::take(store, &catalog, &report)
}

impl Metrics {
    /// Takes today's sample, in place of an earlier one. If it cannot be stored, it is still reported.
    pub fn take(store: &Store, catalog: &Catalog, report: &Report) -> Self {
        let links = catalog
            .notes
            .iter()
            .map(|entry| entry.links.iter().filter(|link| catalog.target(&entry.id, link).is_some()).count());
        let today = Sample {
            day: store.clock.date(store.clock.now()),
            notes: catalog.notes.len(),
            links: links.sum(),
            loaded_tokens: gauge_loaded(store, catalog).files.iter().map(|file| file.cost.loaded_tokens).sum(),
            faults: report.findings().count(),
        };
        let file = SAMPLES.named(&store.paths, &store.trunk().id);
        let Some(history) = file.load().or_log("read the daily samples") else {
            return Self { history: vec![today.clone()], today };
        };
        let mut history = history.unwrap_or_default();
        if history.last() != Some(&today) {
            history.retain(|sample| sample.day != today.day);
            history.push(today.clone());
            history.sort_by(|a, b| a.day.cmp(&b.day));
            history.drain(..history.len().saturating_sub(MAX_SAMPLES));
            file.save_lazily(&history).or_log("save the daily sample");
        }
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
