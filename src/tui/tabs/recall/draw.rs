//! Draws the Recall tab: the query, the results, and why the selected one scores what it does, in brief or in full.

use super::{RecallTab, snippet::snippet_line};
use crate::{
    search::{Explanation, Hit, Part},
    sys::{
        display::{clip, count, grouped},
        order::OrderBy,
    },
    text::note::folder,
    tui::prelude::*,
};

const HINTS: [(&str, &str); 6] = [
    ("why is the cache stale", "Any words. None is required."),
    ("\"git add -A\"", "Notes with this phrase come first."),
    ("project:shop type:feedback", "Only that project, or that type."),
    ("tag:deploy path:rules/", "Only that tag, or that folder."),
    ("/ 4.8.1", "Press / first to begin with a digit."),
    ("ctrl-t", "Search your past conversations."),
];

impl Draw for RecallTab {
    fn draw(&self, context: &Context, screen: &mut Screen, area: Rect) {
        let recalled = &self.recalled;
        let [top, below] = cut_top(area, 3);
        let title = match self.past {
            Some(_) => "Recall, in conversations",
            None if self.is_semantic => "Recall, by words and meaning",
            None => "Recall",
        };
        let inner = screen.panel(top, title, Emphasis::when(self.is_typing));
        self.field.draw(screen, inner, "any words, or a whole sentence", self.is_typing);

        let [left, right] = split(below, 45);
        if let Some(past) = &self.past {
            past.draw_list(context, screen, left, &self.list, self.is_blank(), Emphasis::when(!self.is_typing));
            return self.preview.draw_panel(screen, right, super::past::title(self.past_hit()), Emphasis::Off);
        }
        let is_searching = recalled.results.is_empty() && (context.is_busy(Lane::Search) || !context.can_browse);
        let title = if self.is_blank() {
            "Results".into()
        } else if is_searching {
            "Searching…".into()
        } else {
            let project = context.snapshot.focus.project().filter(|_| recalled.filters.is_empty());
            let among = project
                .map_or(format!("of {}", count(recalled.searched, "note")), |project| format!("in {}", project.id));
            format!("{} {among}", grouped(recalled.matched))
                + &String::from_iter(recalled.filters.iter().map(|filter| format!(" · {filter}")))
        };
        let inner = screen.panel(left, &title, Emphasis::when(!self.is_typing));
        self.list.draw(screen, inner, Emphasis::On, |at, width| hit_row(context, &recalled.results[at], width));
        if let Some((done, total)) = context.index_progress {
            explain(screen, inner, &[&format!("Indexing: {} of {}", grouped(done), count(total, "note"))]);
        } else if self.is_blank() {
            let next = "No word is required, and code counts: try an error name or an identifier.";
            explain(screen, inner, &["Type to search every note.", next]);
        } else if self.elsewhere > 0 {
            let next =
                format!("In other projects: {}. Press Esc and then P to show all.", count(self.elsewhere, "note"));
            explain(screen, inner, &["Nothing matches here.", &next]);
        } else if recalled.results.is_empty() && !is_searching {
            let next = "Try other words, or press Esc and then w to ask about one note.";
            explain(screen, inner, &["Nothing matches.", next]);
        }
        draw_preview(self, context, screen, right);
    }
}

fn hit_row(context: &Context, hit: &Hit, width: usize) -> [Line<'static>; 2] {
    let (theme, store) = (context.theme(), context.store());
    let home = if hit.note.root == store.trunk().id { folder(&hit.note.path) } else { &hit.note.root };
    let place = store.project_of(&hit.note).unwrap_or(home);
    let is_implied = context.snapshot.focus.project().is_some_and(|project| project.id == place);
    let place = text(clip(if is_implied { "" } else { place }, width / 3), theme.accent);
    let section = hit.snippet.section.as_ref().map(|section| format!(" › {section}")).unwrap_or_default();
    let head = Line::from(vec![text(&hit.name, Style::new().bold()), raw(section)]);
    let head = fit(head, width.saturating_sub(place.width() + 1));
    [spread(head, place, width), snippet_line(theme, &hit.snippet, width)]
}

/// The note at its best passage, and under it the parts of its score.
fn draw_preview(tab: &RecallTab, context: &Context, screen: &mut Screen, area: Rect) {
    let (theme, hit, recalled) = (context.theme(), tab.hit(), &tab.recalled);
    let explanation = hit.and_then(|hit| hit.explain.as_ref());
    let mut rows = Vec::new();
    let mut remark = |label: &str, words: Vec<String>, style| {
        if !words.is_empty() {
            rows.push(Row::new([text(label, style), raw(words.join(", "))]));
        }
    };
    let lacking = explanation.iter().flat_map(|why| &why.unmatched).filter(|word| !recalled.unmatched.contains(word));
    remark("Not in this note: ", lacking.cloned().collect(), theme.muted);
    let is_guessed = |word: &&String| recalled.guessed.iter().any(|guess| guess.split(' ').next() == Some(word));
    remark("In no note: ", recalled.unmatched.iter().filter(|word| !is_guessed(word)).cloned().collect(), theme.warn);
    remark("! ", recalled.warnings.clone(), theme.warn);
    let remarks = Pager::new(rows);
    let remarks_height = remarks.height(area.width.saturating_sub(4)).min(4) as u16;

    let Some(hit) = hit else {
        let inner = screen.panel(area, "How to search", Emphasis::Off);
        let [above, below] = cut_top(inner, remarks_height);
        remarks.draw(screen, above);
        let hints = HINTS.iter().flat_map(|(example, about)| {
            [Row::styled(example, theme.accent), Row::styled(about, theme.muted).after(text("  ", theme.muted))]
        });
        return Pager::new(hints.collect()).draw(screen, below);
    };
    let height = if hit.score > 0.0 { 4 + remarks_height } else { 0 };
    let [above, below] = cut_bottom(area, height);
    let inner = screen.panel(above, &context.store().label(&hit.note), Emphasis::Off);
    if tab.preview.height(inner.width.saturating_sub(2)) == 0 && context.is_busy(Lane::Highlight) {
        explain(screen, inner, &["Reading…"]);
    }
    tab.preview.draw(screen, inner);
    let title = format!("Why it ranks here  {}", hit.usage.words());
    let inner = screen.panel(below, title.trim_end(), Emphasis::Off);
    let [parts, rest] = cut_top(inner, 2);
    let mut strip = Vec::from_iter(explanation.map(|explanation| score_in_brief(theme, explanation)));
    // The summary has two lines, so the smallest parts are dropped until it fits.
    while Pager::new(strip.clone()).height(parts.width.saturating_sub(2)) > 2 {
        let kept = strip[0].spans.len().saturating_sub(2);
        strip[0].spans.truncate(kept);
    }
    Pager::new(strip).draw(screen, parts);
    remarks.draw(screen, rest);
}

const LABEL_WIDTH: usize = 18;
const BAR_WIDTH: usize = 30;

/// The parts of a score in one row, the largest first.
fn score_in_brief(theme: &Theme, explanation: &Explanation) -> Row {
    let mut parts: Vec<_> = explanation.parts.iter().collect();
    parts.order_by(|a, b| b.score.total_cmp(&a.score));
    let pieces = parts.into_iter().flat_map(|part| {
        let style = if part.term.is_some() { Style::new().bold() } else { Style::new() };
        [text(&part.label, style), text(format!(" {:.1}  ", part.score), theme.accent)]
    });
    Row::new(pieces)
}

pub fn score_in_full(theme: &Theme, explanation: &Explanation) -> Vec<Row> {
    let largest = explanation.parts.iter().map(|part| part.score).fold(0.0, f64::max);
    let (words, others): (Vec<_>, Vec<_>) = explanation.parts.iter().partition(|part| part.term.is_some());
    let sections = [
        ("Your words. A rare word counts for more, as does one in the name or description.", words),
        ("What else speaks for this note.", others),
    ];
    let mut rows = Vec::new();
    for (title, parts) in sections.into_iter().filter(|(_, parts)| !parts.is_empty()) {
        rows.push(Row::styled(title, theme.heading));
        for part in parts {
            let label = text(clip(&part.label, LABEL_WIDTH), Style::new().bold());
            let score = format!("{:1$} {2:>5.2} ", "", LABEL_WIDTH.saturating_sub(label.width()), part.score);
            rows.push(Row::new([label, raw(score), text(bar(part.score / largest, BAR_WIDTH), theme.accent)]));
            rows.extend(reason(part).map(|reason| Row::styled(reason, theme.muted).after(text("  ", theme.muted))));
        }
        rows.push(Row::default());
    }
    if !explanation.unmatched.is_empty() {
        rows.push(Row::new([text("Not in this note: ", theme.warn), raw(explanation.unmatched.join(", "))]));
    }
    rows.push(Row::styled("The parts add up to the score. Only the order of scores matters.", theme.muted));
    rows
}

fn reason(part: &Part) -> Option<String> {
    let Some(term) = &part.term else { return part.details().pop() };
    let places = term.fields.iter().map(|field| match field.frequency {
        1 => format!("once in the {}", field.field.name()),
        times => format!("{times} times in the {}", field.field.name()),
    });
    Some(format!("{}; it is in {}", Vec::from_iter(places).join(", "), count(term.notes, "note")))
}
