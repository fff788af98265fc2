//! Draws the Context tab.

use super::{ContextTab, files::ContextRow};
use crate::{
    agents::When,
    ops::context::ContextReport,
    sys::display::{count, grouped},
    tui::prelude::*,
};

/// A list that is this wide has room for long bars and remarks.
const WIDE: usize = 48;

impl Draw for ContextTab {
    fn draw(&self, context: &Context, screen: &mut Screen, area: Rect) {
        let (theme, report) = (context.theme(), &self.report);
        let [top, below] = cut_top(area, 1);
        let place = Line::from(vec![
            text(format!(" {}", self.agent().name), theme.heading),
            raw(format!(" in {}", context.store().paths.tilde(&report.dir))),
        ]);
        let total = format!("{} at every start · {} ", count(report.tokens, "token"), count(report.rules, "rule"));
        screen.put(top, spread(place, text(total, Style::new().bold()), top.width.into()));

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
        let largest = report.files_that_load(When::Start).map(|file| file.tokens).max().unwrap_or(0);
        self.panes
            .list
            .draw(screen, inner, Emphasis::On, |at, width| [row(theme, report, self.rows[at], largest, width)]);
        let title = match selected {
            ContextRow::File { file, .. } => report.files[file].name.clone(),
            ContextRow::Section { file, section } => {
                format!("{} › {}", report.files[file].name, section_title(report, file, section))
            }
            ContextRow::Group { when, .. } => group_title(when).into(),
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
    let (at, name, tokens) = match row {
        ContextRow::Group { when, files, is_open } => {
            let title = Line::from(vec![marker(Some(is_open)), text(group_title(when), theme.heading)]);
            return spread(title, text(count(files, "file"), theme.muted), width);
        }
        ContextRow::File { file: at, is_open } => {
            let file = &report.files[at];
            let name = format!("{}{}", if file.depth > 0 { "@" } else { "" }, file.name);
            let mut spans = vec![marker(is_open), raw(name)];
            let mark = |line| if width >= WIDE { format!(" ! cut at {line}") } else { " !".into() };
            spans.extend(file.cut_at_line.map(|line| text(mark(line), theme.bad)));
            (at, spans, file.tokens)
        }
        ContextRow::Section { file, section } => {
            let title = text(format!("    {}", section_title(report, file, section)), theme.muted);
            (file, vec![title], report.files[file].sections[section].tokens)
        }
    };
    let file = &report.files[at];
    let indent = raw("  ".repeat(file.depth + usize::from(file.when != When::Start)));
    let bar_width = if width >= WIDE { 11 } else { 5 };
    let name = Line::from_iter([indent].into_iter().chain(name));
    let mut line = spread(name, raw(""), width.saturating_sub(bar_width + 8));
    let share = tokens as f64 / largest.max(1) as f64;
    let filled = if file.when == When::Start && tokens > 0 { bar(share, bar_width) } else { String::new() };
    let is_file = matches!(row, ContextRow::File { .. }) && file.when == When::Start;
    line.push_span(text(format!(" {filled:<bar_width$}"), if is_file { theme.accent } else { theme.muted }));
    line.push_span(text(format!("{:>7}", grouped(tokens)), if is_file { Style::new() } else { theme.muted }));
    line
}
