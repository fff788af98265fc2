//! The detail of one finding: its evidence, its line in context, and what its repair would change.

use std::ops::Range;

use crate::{
    checks::secrets::Masker,
    ops::{
        doctor::{self, Finding},
        inbox::Change,
    },
    sys::{
        display::{clip, count},
        ids::DoctorFindingId,
        log::OrLog,
    },
    tui::{
        prelude::*,
        view::diff::{self, FileNames},
    },
};

/// Lines that are shown on each side of the finding's.
const CONTEXT_LINES: usize = 2;
/// A longer line is shown only around what the finding is about.
const MAX_WIDTH: usize = 240;
const MAX_PLACES: usize = 50;

/// What has to be read from the notes to show a finding.
#[derive(Default)]
pub struct Excerpt {
    pub finding: DoctorFindingId,
    /// Each with its number.
    lines: Vec<(usize, String)>,
    changes: Vec<Change>,
}

impl Excerpt {
    pub fn read(Snapshot { store, catalog, .. }: &Snapshot, finding: &Finding) -> Self {
        let note = finding.note().and_then(|note| store.open_note(&note).ok());
        let masked = note.map(|note| Masker::default().mask_keeping_lines(note.text())).unwrap_or_default();
        let around = (1..).zip(masked.lines()).filter(|(number, _)| finding.line.abs_diff(*number) <= CONTEXT_LINES);
        Self {
            finding: finding.id.clone(),
            lines: around.map(|(number, line)| (number, line.to_owned())).collect(),
            changes: doctor::preview(store, catalog, finding).or_log("preview a repair").unwrap_or_default(),
        }
    }
}

pub fn rows(context: &Context, finding: &Finding, excerpt: &Excerpt) -> Vec<Row> {
    let (theme, store) = (&context.theme, context.store());
    let mut rows = vec![Row::plain(&finding.message)];
    if let Some(evidence) = &finding.evidence {
        let commit = format!("{}, {}: {}", evidence.short_commit(), store.clock.ago(evidence.at), evidence.subject);
        rows.push(Row::styled(commit, theme.muted));
    }
    if let Some(reason) = finding.minor {
        rows.push(Row::styled(format!("Minor ({}). {}", reason.id(), reason.description()), theme.muted));
    }
    if let Some(repair) = &finding.repair {
        rows.push(Row::styled(format!("Repair: {}.", repair.about), theme.good));
    } else if let Some(why) = &finding.withheld {
        rows.push(Row::styled(format!("No repair: {why}."), theme.warn));
    }
    if excerpt.finding == finding.id && !excerpt.lines.is_empty() {
        rows.push(Row::default());
        // The diff of a finding's own file has its line in context already.
        if excerpt.changes.iter().all(|change| Some(&change.note) != finding.note().as_ref()) {
            rows.extend(excerpt.lines.iter().map(|(number, line)| line_row(context, finding, *number, line)));
        }
        let is_elsewhere = excerpt.changes.iter().any(|change| Some(&change.note) != finding.note().as_ref());
        let names = if is_elsewhere { FileNames::Shown } else { FileNames::Hidden };
        rows.extend(diff::render(theme, store, &excerpt.changes, &[], names).0);
    }
    if !finding.places.is_empty() {
        rows.extend([Row::default(), Row::styled(count(finding.places.len(), "place"), theme.heading)]);
        for place in finding.places.iter().take(MAX_PLACES) {
            let own = if place.message == finding.message { "" } else { &place.message };
            rows.push(Row::new([text(format!("{}  ", place.place(store)), theme.accent), raw(own)]));
        }
    }
    if let Ok(check) = doctor::checks::named(&finding.check) {
        rows.extend([Row::default(), Row::styled(check.why, theme.muted)]);
    }
    rows
}

fn line_row(context: &Context, finding: &Finding, number: usize, line: &str) -> Row {
    let theme = &context.theme;
    let lead = |style| text(format!("{number:>4} "), style);
    if number != finding.line {
        return Row::styled(clip(line, MAX_WIDTH / 3), theme.muted).after(lead(theme.muted));
    }
    let own = finding.each_place().iter().find(|place| place.line == number && place.path == finding.path);
    let subject = own.and_then(|place| place.subject.as_deref());
    let marked: Range<usize> =
        subject.and_then(|subject| line.find(subject).map(|at| at..at + subject.len())).unwrap_or(0..0);
    let start = line.floor_char_boundary(marked.start.saturating_sub(MAX_WIDTH / 2));
    let before = format!("{}{}", if start > 0 { "…" } else { "" }, &line[start..marked.start]);
    let after = clip(&line[marked.end..], MAX_WIDTH - (marked.start - start));
    Row::new([raw(before), text(&line[marked.clone()], theme.warn.underlined()), raw(after)]).after(lead(theme.warn))
}
