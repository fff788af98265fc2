//! Draws the Context tab: the rows of the load order, and the text that an agent gets, with each cut where it falls.

use std::{collections::HashMap, ops::Range, path::PathBuf};

use super::ContextTab;
use crate::{
    agents::{ContextFile, Evidence, FileKind, When, listing::NamedHook},
    ops::context::{ContextReport, by_agent::RulesByAgent},
    sys::{
        clock::Clock,
        display::{capitalised, clip, count, grouped},
        order::OrderBy,
    },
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

/// A row for each rule, under its file, with a column for each agent in use.
pub fn rules_by_agent(theme: &Theme, table: &RulesByAgent) -> Vec<Row> {
    let mut rows = Vec::new();
    if table.rules.iter().any(|rule| rule.gap) {
        let key = "NO: never gets it. cut: past its limit. named: is only told of the file. Doctor has the repair.";
        rows.extend([Row::styled(key, theme.muted), Row::default()]);
    }
    for rules in table.by_file() {
        rows.push(Row::new([text(table.heads(), theme.heading), text(&rules[0].name, theme.accent)]));
        for rule in rules {
            let cells = table.cells(rule).map(|(gets, cell)| {
                text(cell, if gets.is_some_and(|gets| rule.gap && !gets.arrives()) { theme.bad } else { theme.muted })
            });
            let row = Row::plain(clip(&rule.text.replace("**", ""), 200));
            rows.push(cells.fold(row, Row::after));
        }
        rows.push(Row::default());
    }
    rows
}

/// What the right pane says of a row.
pub fn detail(theme: &Theme, clock: Clock, report: &ContextReport, row: ContextRow) -> Vec<Row> {
    let Some(at) = row.file() else { return summary(theme, clock, report, row) };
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
    let mut rows = vec![Row::new([text(format!("{when}: "), style), raw(format!("{}.", file.reason))])];
    if !file.is_uncounted() {
        rows.push(Row::plain(format!("{}{share}. {}.", count(tokens, "token"), count(rules, "rule"))));
    }
    rows.extend(file.usage.map(|usage| Row::plain(capitalised(&usage.words(clock)) + ".")));
    if report.conversations == 0 && (file.listed_as.is_some() || file.when == When::OnDemand) {
        rows.push(Row::styled(&report.basis, theme.muted));
    }
    rows.extend(file.caveats().iter().map(|caveat| Row::styled(caveat, theme.bad).after(text("! ", theme.bad))));
    if file.evidence == Evidence::Documented {
        rows.push(Row::styled("This is from the agent's documentation only.", theme.muted));
    }
    rows.push(Row::default());
    rows.extend(lines(theme, loaded, span));
    rows
}

fn summary(theme: &Theme, clock: Clock, report: &ContextReport, row: ContextRow) -> Vec<Row> {
    let (opening, files): (_, Vec<_>) = match row {
        ContextRow::Group { when: When::Never, .. } => {
            ("The agent never gets these.", report.files_that_load(When::Never).collect())
        }
        ContextRow::Group { when, .. } => {
            ("These cost nothing until they are needed.", report.files_that_load(when).collect())
        }
        ContextRow::Kind { when: When::Start, kind, .. } => {
            ("What the agent is told of these at every start is counted.", report.listed(When::Start, kind).collect())
        }
        ContextRow::Kind { when, kind, .. } => {
            ("These are not listed at the start.", report.listed(when, kind).collect())
        }
        _ => return hooks(theme, report),
    };
    let mut rows = vec![Row::plain(opening)];
    if files.iter().any(|file| file.when != When::Never) {
        rows.push(Row::styled(&report.basis, theme.muted));
    }
    let mut counted = Vec::from_iter(files.iter().filter_map(|file| Some((file.short_name(), file.usage?))));
    counted.order_by_key(|(_, usage)| std::cmp::Reverse(usage.used_in));
    rows.extend((!counted.is_empty()).then(Row::default));
    rows.extend(
        counted.iter().map(|(name, usage)| Row::new([raw(format!("{name}  ")), text(usage.words(clock), theme.muted)])),
    );
    for alike in files.chunk_by(|a, b| a.reason == b.reason && a.limit == b.limit) {
        let more = if alike.len() > 1 { format!(" and {} more", alike.len() - 1) } else { String::new() };
        rows.extend([
            Row::default(),
            Row::plain(format!("{}{more}", alike[0].name)),
            Row::styled(&alike[0].reason, theme.muted).after(text("  ", theme.muted)),
        ]);
        rows.extend(
            alike[0].caveats().iter().map(|caveat| Row::styled(caveat, theme.bad).after(text("! ", theme.bad))),
        );
    }
    rows
}

fn hooks(theme: &Theme, report: &ContextReport) -> Vec<Row> {
    let mut rows = vec![Row::plain("What a hook adds is known only by running it, which brain does not do.")];
    for hooks in report.hooks.chunk_by(|a, b| a.file == b.file) {
        rows.extend([Row::default(), Row::styled(hooks[0].file.display().to_string(), theme.muted)]);
        rows.extend(NamedHook::rows(hooks).map(|(row, _)| Row::plain(row)));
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
    File {
        file: usize,
        is_open: Option<bool>,
    },
    Section {
        file: usize,
        section: usize,
    },
    Group {
        when: When,
        files: usize,
        is_open: bool,
    },
    /// The skills, or the like, that arrive at one time.
    Kind {
        when: When,
        kind: FileKind,
        is_open: bool,
    },
    Hooks,
}

/// What can be folded.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Fold {
    File(PathBuf),
    Group(When),
    Kind(When, FileKind),
}

impl ContextRow {
    pub fn file(self) -> Option<usize> {
        match self {
            Self::File { file, .. } | Self::Section { file, .. } => Some(file),
            Self::Group { .. } | Self::Kind { .. } | Self::Hooks => None,
        }
    }

    /// The file or group that this row folds, and whether it is open.
    pub fn fold(self, report: &ContextReport) -> Option<(Fold, bool)> {
        match self {
            Self::File { file, is_open } => Some((Fold::File(report.files[file].file.clone()), is_open?)),
            Self::Group { when, is_open, .. } => Some((Fold::Group(when), is_open)),
            Self::Kind { when, kind, is_open } => Some((Fold::Kind(when, kind), is_open)),
            Self::Section { .. } | Self::Hooks => None,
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
        let mut last_kind = None;
        for (at, file) in files {
            if file.listed_as.is_some() {
                let (kind, is_open) = (file.kind, opened.get(&Fold::Kind(when, file.kind)) == Some(&true));
                rows.extend((last_kind.replace(kind) != Some(kind)).then_some(ContextRow::Kind {
                    when,
                    kind,
                    is_open,
                }));
                rows.extend(is_open.then_some(ContextRow::File { file: at, is_open: None }));
                continue;
            }
            let is_large = when == When::Start && file.tokens as f64 >= LARGE_SHARE * report.tokens as f64;
            let is_open = opened.get(&Fold::File(file.file.clone())).copied().unwrap_or(is_large);
            let is_open = (file.sections.len() > 1).then_some(is_open);
            rows.push(ContextRow::File { file: at, is_open });
            if is_open == Some(true) {
                rows.extend((0..file.sections.len()).map(|section| ContextRow::Section { file: at, section }));
            }
        }
        rows.extend((when == When::Start && !report.hooks.is_empty()).then_some(ContextRow::Hooks));
    }
    rows
}

/// On a tall screen, opens each group and listing for which there is still room.
pub fn fitting_folds(report: &ContextReport, height: usize) -> HashMap<Fold, bool> {
    const TALL: usize = 40;
    let listings = report.files.iter().filter(|file| file.listed_as.is_some());
    let listings = listings.map(|file| Fold::Kind(file.when, file.kind));
    let (mut open, mut tried) = (HashMap::new(), std::collections::HashSet::new());
    for fold in [When::OnDemand, When::Never].map(Fold::Group).into_iter().chain(listings) {
        if height >= TALL && tried.insert(fold.clone()) {
            open.insert(fold.clone(), true);
            if rows(report, &open).len() > height {
                open.remove(&fold);
            }
        }
    }
    open
}

fn tokens_of(report: &ContextReport, when: When, kind: FileKind) -> usize {
    report.listed(when, kind).map(|file| file.tokens).sum()
}

/// A list that is this wide has room for long bars and remarks.
const WIDE: usize = 48;

impl Draw for ContextTab {
    fn draw(&self, context: &Context, screen: &mut Screen, area: Rect) {
        let (theme, report) = (context.theme(), &self.report);
        if let Some((pager, summary)) = &self.rules {
            self.panes.list.hide();
            return pager.draw_panel(screen, area, &format!("Rules by agent: {summary}"), Emphasis::On);
        }
        let [top, below] = cut_top(area, 1);
        self.height.set(below.height.saturating_sub(2).into());
        let place = Line::from(vec![
            text(format!(" {}", self.agent().name), theme.heading),
            raw(format!(" in {}", context.store().paths.tilde(&report.dir))),
        ]);
        let total = format!("{} at every start · {} ", count(report.tokens, "token"), count(report.rules, "rule"));
        if self.is_loaded {
            screen.put(top, spread(place, text(total, Style::new().bold()), top.width.into()));
        }

        if self.shows_text {
            self.panes.list.hide();
            return self.text.draw_panel(screen, below, "What arrives at the start", Emphasis::On);
        }
        let Some(selected) = self.row() else {
            let inner = screen.panel(below, "Load order", Emphasis::On);
            let nothing = format!("{} gets no instructions or memory here.", self.agent().name);
            let next = "Press a for the next agent, or P for another project.";
            return explain(screen, inner, &if self.is_loaded { [&nothing, next] } else { ["Reading…", ""] });
        };
        let [left, right] = split(below, 50);
        let inner = screen.panel(left, "Load order", Emphasis::when(!self.panes.is_reading));
        let of_kinds = self.rows.iter().filter_map(|row| match row {
            ContextRow::Kind { when: When::Start, kind, .. } => Some(tokens_of(report, When::Start, *kind)),
            _ => None,
        });
        let largest = report.files_that_load(When::Start).map(|file| file.tokens).chain(of_kinds).max().unwrap_or(0);
        self.panes
            .list
            .draw(screen, inner, Emphasis::On, |at, width| [row(theme, report, self.rows[at], largest, width)]);
        let title = match selected {
            ContextRow::File { file, .. } => report.files[file].name.clone(),
            ContextRow::Section { file, section } => {
                format!("{} › {}", report.files[file].name, section_title(report, file, section))
            }
            ContextRow::Group { when, .. } => group_title(when).into(),
            ContextRow::Kind { kind, .. } => kind.title().unwrap_or_default().into(),
            ContextRow::Hooks => "Hooks".into(),
        };
        self.panes.draw_pager(screen, right, &title);
    }
}

fn group_title(when: When) -> &'static str {
    if when == When::Never { "Never loaded" } else { "On demand" }
}

fn section_title(report: &ContextReport, file: usize, section: usize) -> &str {
    let title = &report.files[file].sections[section].title;
    if title.is_empty() { "(top)" } else { title }
}

fn row(theme: &Theme, report: &ContextReport, row: ContextRow, largest: usize, width: usize) -> Line<'static> {
    let marker =
        |is_open: Option<bool>| text(is_open.map_or("  ", |is_open| if is_open { "▾ " } else { "▸ " }), theme.muted);
    let ((when, depth), name, tokens) = match row {
        ContextRow::Hooks => {
            let title = Line::from(vec![marker(None), raw(format!("Hooks ({})", report.hooks.len()))]);
            return spread(title, text("not counted", theme.muted), width);
        }
        ContextRow::Kind { when, kind, is_open } => {
            let title = format!("{} ({})", kind.title().unwrap_or_default(), report.listed(when, kind).count());
            let mut spans = vec![marker(Some(is_open)), raw(title)];
            spans.extend(report.listed(when, kind).any(|file| file.limit.is_some()).then(|| text(" !", theme.bad)));
            ((when, 0), spans, tokens_of(report, when, kind))
        }
        ContextRow::Group { when, files, is_open } => {
            let title = Line::from(vec![marker(Some(is_open)), text(group_title(when), theme.heading)]);
            return spread(title, text(count(files, "file"), theme.muted), width);
        }
        ContextRow::File { file: at, is_open } => {
            let file = &report.files[at];
            let name = format!("{}{}", if file.depth > 0 { "@" } else { "" }, file.short_name());
            let mut spans = vec![marker(is_open), raw(name)];
            let mark = |line| if width >= WIDE { format!(" ! cut at {line}") } else { " !".into() };
            spans.extend(file.cut_at_line.map(|line| text(mark(line), theme.bad)));
            spans.extend((file.listed_as.is_some() && file.limit.is_some()).then(|| text(" !", theme.bad)));
            spans.extend(
                file.usage
                    .filter(|usage| usage.out_of > 0)
                    .map(|it| text(format!("  {} of {}", it.used_in, it.out_of), theme.muted)),
            );
            ((file.when, file.depth + usize::from(file.listed_as.is_some())), spans, file.tokens)
        }
        ContextRow::Section { file, section } => {
            let title = text(format!("    {}", section_title(report, file, section)), theme.muted);
            let file = &report.files[file];
            ((file.when, file.depth), vec![title], file.sections[section].tokens)
        }
    };
    let indent = raw("  ".repeat(depth + usize::from(when != When::Start)));
    let bar_width = if width >= WIDE { 11 } else { 5 };
    let name = Line::from_iter([indent].into_iter().chain(name));
    let is_uncounted = match row {
        ContextRow::Kind { when, kind, .. } => report.listed(when, kind).all(|file| file.is_uncounted()),
        ContextRow::File { file, .. } => report.files[file].is_uncounted(),
        _ => false,
    };
    if is_uncounted {
        return spread(name, text("not counted", theme.muted), width);
    }
    let mut line = spread(name, raw(""), width.saturating_sub(bar_width + 8));
    let share = tokens as f64 / largest.max(1) as f64;
    let filled = if when == When::Start && tokens > 0 { bar(share, bar_width) } else { String::new() };
    let is_file = !matches!(row, ContextRow::Section { .. }) && when == When::Start;
    line.push_span(text(format!(" {filled:<bar_width$}"), if is_file { theme.accent } else { theme.muted }));
    line.push_span(text(format!("{:>7}", grouped(tokens)), if is_file { Style::new() } else { theme.muted }));
    line
}
