//! `next`: the places in project notes that say where to pick up, with the steps that are still open.
//!
//! This file chooses the notes and dates the points; `markers` finds them in a text.

mod markers;

use jiff::Timestamp;
use serde::Serialize;

use self::markers::MarkedSteps;
use crate::{
    store::{Catalog, Entry, Store, Summaries},
    sys::{log::OrLog, order::OrderBy, parallel::InParallel},
    text::{
        dates::date_in,
        note::{NoteId, stem},
    },
};

const CURRENT_DAYS: i64 = 30;

#[derive(Debug, Clone, Serialize)]
pub struct Point {
    #[serde(flatten)]
    pub note: NoteId,
    pub project: Option<String>,
    pub line: usize,
    pub marker: String,
    pub steps: Vec<String>,
    /// The date on the marker's line or, without one, the file's.
    pub at: Timestamp,
    /// The work is neither finished nor long untouched.
    pub is_current: bool,
}

#[derive(Debug, Serialize)]
pub struct PointList {
    pub points: Vec<Point>,
}

/// The points of one project, or of all.
pub fn list(store: &Store, project: Option<&str>) -> PointList {
    let wanted = project.map(|typed| store.projects.ids_matching(typed));
    let is_wanted =
        |own: Option<&str>| wanted.as_ref().is_none_or(|ids| own.is_some_and(|own| ids.contains(&own.to_lowercase())));
    PointList { points: points(store, &Catalog::load(store), &is_wanted) }
}

/// The points of the projects that pass a test, the newest first.
pub fn points(store: &Store, catalog: &Catalog, is_wanted: &(dyn Fn(Option<&str>) -> bool + Sync)) -> Vec<Point> {
    let (superseded, summaries) = (catalog.superseded(), Summaries::open(&store.paths, "next"));
    let points_in = |entry: &Entry| {
        let project = store.project_of(&entry.id).or_else(|| entry.id.path.strip_prefix("projects/").map(stem));
        // A folder that is opened on its own has no projects, so there any note but a lesson counts.
        let counts = project.is_some() || (!store.discovers && !entry.id.path.starts_with("lessons/"));
        // The "next step" of a rule is part of a procedure.
        let is_rule = store.root(&entry.id.root).is_ok_and(|root| root.kind.holds_instructions())
            && entry.id.path.split('/').any(|part| part == "rules");
        if !counts
            || is_rule
            || store.steering_kind(&entry.id).is_some()
            || !is_wanted(project)
            || superseded.contains(&entry.id)
        {
            return Vec::new();
        }
        let read = || {
            let note = store.open_note(&entry.id);
            note.map(|note| (!markers::is_finished(&note, &entry.meta.description), markers::in_text(note.text())))
        };
        let summary = summaries.try_get_or(&entry.id, entry.revision, read);
        let (is_open, marked) = summary.or_log("read a note for resume points").unwrap_or_default();
        let to_point = |MarkedSteps { line, marker, steps }| {
            let at = date_in(&marker).unwrap_or(entry.stamp.modified());
            let is_current = is_open && store.clock.now().duration_since(at).as_hours() < 24 * CURRENT_DAYS;
            Point { note: entry.id.clone(), project: project.map(str::to_owned), line, marker, steps, at, is_current }
        };
        marked.into_iter().map(to_point).collect()
    };
    let mut points: Vec<_> = catalog.notes.iter().par_flat_map(|entry| points_in(entry));
    points.order_by_key(|point| std::cmp::Reverse(point.at));
    points
}
