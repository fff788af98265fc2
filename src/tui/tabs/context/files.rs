//! The rows of the load order, and the text of what an agent gets, with each cut drawn where it falls.

use std::{collections::HashMap, ops::Range, path::PathBuf};

use crate::{
    agents::{ContextFile, Evidence, When},
    ops::context::ContextReport,
    sys::display::{clip, count},
    text::document::markdown::Lines,
    tui::prelude::*,
};

/// Lines shown of one span, and characters of a line.
const MAX_LINES: usize = 5_000;
const MAX_LINE: usize = 5_000;
/// Lines shown of what a cut leaves out.
const LINES_PAST_CUT: usize = 12;

/// The assembled text, and for each row the file that it is from.
pub fn assembled(theme: &Theme, report: &ContextReport) -> (Vec<Row>, Vec<usize>) {
    let (mut rows, mut owners) = (Vec::new(), Vec::new());
    for (at, span) in report.loaded.assembly() {
        let file = &report.files[at];
        let name = if span.start == 0 { file.name.clone() } else { format!("{}, continued", file.name) };
        if !rows.is_empty() {
            rows.push(Row::default());
        }
        rows.push(Row::new([
            text(format!("── {name} "), theme.accent),
            text(count(file.tokens, "token"), theme.muted),
        ]));
        rows.extend(lines(theme, &report.loaded.files[at], span));
        owners.resize(rows.len(), at);
    }
    (rows, owners)
}

/// What the right pane says of a row.
pub fn detail(theme: &Theme, report: &ContextReport, row: ContextRow) -> Vec<Row> {
    let Some(at) = row.file() else { return summary(theme, report, row) };
    let (file, loaded) = (&report.files[at], &report.loaded.files[at]);
    let (tokens, rules, span) = match row {
        ContextRow::Section { section, .. } => {
            let section = &file.sections[section];
            (section.tokens, section.rules, section.span.clone())
        }
        _ => (file.tokens, file.rules, 0..loaded.text.len()),
    };
    let (when, style) = match file.when {
        When::Start => ("At every start", theme.good),
        When::OnDemand => ("On demand", theme.accent),
        When::Never => ("Never loaded", theme.warn),
    };
    let share = match file.when {
        When::Start => format!(", {}% of all that is loaded", tokens * 100 / report.tokens.max(1)),
        _ => String::new(),
    };
    let mut rows = vec![
        Row::new([text(format!("{when}: "), style), raw(format!("{}.", file.reason))]),
        Row::plain(format!("{}{share}. {}.", count(tokens, "token"), count(rules, "rule"))),
    ];
    rows.extend(file.caveats().iter().map(|caveat| Row::styled(caveat, theme.bad).after(text("! ", theme.bad))));
    if file.evidence == Evidence::Documented {
        rows.push(Row::styled("This is from the agent's documentation only.", theme.muted));
    }
    rows.push(Row::default());
    rows.extend(lines(theme, loaded, span));
    rows
}

fn summary(theme: &Theme, report: &ContextReport, row: ContextRow) -> Vec<Row> {
    let ContextRow::Group { when, .. } = row else { return Vec::new() };
    let opening =
        if when == When::Never { "The agent never gets these." } else { "These cost nothing until they are needed." };
    let mut rows = vec![Row::plain(opening)];
    for alike in report.files_that_load(when).collect::<Vec<_>>().chunk_by(|a, b| a.reason == b.reason) {
        let more = if alike.len() > 1 { format!(" and {} more", alike.len() - 1) } else { String::new() };
        rows.extend([
            Row::default(),
            Row::plain(format!("{}{more}", alike[0].name)),
            Row::styled(&alike[0].reason, theme.muted).after(text("  ", theme.muted)),
        ]);
    }
    rows
}

/// The lines of a span that arrive, and a few of those that a cut takes.
fn lines(theme: &Theme, file: &ContextFile, span: Range<usize>) -> Vec<Row> {
    let mut rows = Vec::new();
    let (mut end, mut past_cut) = (span.start, 0);
    let first = Lines::new(&file.text).number(span.start);
    for (line, number) in file.text[span].split_inclusive('\n').zip(first..).take(MAX_LINES) {
        let start = end;
        end += line.len();
        let kept = file.kept_within(start..end);
        let row = |words: &str, style| Row { source: number, ..Row::styled(clip(words.trim_end(), MAX_LINE), style) };
        if !kept.is_empty() {
            rows.push(row(&kept, if kept.starts_with('#') { theme.heading } else { Style::new() }));
        }
        let Some(cut) = file.cut.as_ref().filter(|cut| cut.span.start < end && start < cut.span.end) else { continue };
        if past_cut == 0 {
            let lost = count(file.text[cut.span.clone()].lines().count(), "line");
            let words = format!("┄┄ cut ┄┄ {}. It never sees {lost}:", cut.limit);
            rows.push(Row { source: number, ..Row::styled(words, theme.bad.bold()) });
        }
        past_cut += 1;
        if past_cut <= LINES_PAST_CUT {
            rows.push(row(&file.text[start.max(cut.span.start)..end.min(cut.span.end)], theme.muted.crossed_out()));
        } else if past_cut == LINES_PAST_CUT + 1 {
            rows.push(row("⋯", theme.muted));
        }
    }
    rows
}

/// A file's sections show at first if it has this share of all that is loaded.
const LARGE_SHARE: f64 = 0.25;
/// A group with more files than this starts folded.
const SMALL_GROUP: usize = 8;

/// `file` is a position among the report's files.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ContextRow {
    File { file: usize, is_open: Option<bool> },
    Section { file: usize, section: usize },
    Group { when: When, files: usize, is_open: bool },
}

/// What can be folded.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Fold {
    File(PathBuf),
    Group(When),
}

impl ContextRow {
    pub fn file(self) -> Option<usize> {
        match self {
            Self::File { file, .. } | Self::Section { file, .. } => Some(file),
            Self::Group { .. } => None,
        }
    }

    /// The file or group that this row folds, and whether it is open.
    pub fn fold(self, report: &ContextReport) -> Option<(Fold, bool)> {
        match self {
            Self::File { file, is_open } => Some((Fold::File(report.files[file].file.clone()), is_open?)),
            Self::Group { when, is_open, .. } => Some((Fold::Group(when), is_open)),
            Self::Section { .. } => None,
        }
    }
}

/// `opened` holds what the person has opened or folded.
pub fn rows(report: &ContextReport, opened: &HashMap<Fold, bool>) -> Vec<ContextRow> {
    let mut rows = Vec::new();
    for when in [When::Start, When::OnDemand, When::Never] {
        let files: Vec<_> = report.files.iter().enumerate().filter(|(_, file)| file.when == when).collect();
        if when != When::Start && !files.is_empty() {
            let is_open = opened.get(&Fold::Group(when)).copied().unwrap_or(files.len() <= SMALL_GROUP);
            rows.push(ContextRow::Group { when, files: files.len(), is_open });
            if !is_open {
                continue;
            }
        }
        for (at, file) in files {
            let is_large = when == When::Start && file.tokens as f64 >= LARGE_SHARE * report.tokens as f64;
            let is_open = opened.get(&Fold::File(file.file.clone())).copied().unwrap_or(is_large);
            let is_open = (file.sections.len() > 1).then_some(is_open);
            rows.push(ContextRow::File { file: at, is_open });
            if is_open == Some(true) {
                rows.extend((0..file.sections.len()).map(|section| ContextRow::Section { file: at, section }));
            }
        }
    }
    rows
}
