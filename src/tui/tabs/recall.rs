//! Recall: results as you type, and why each scores what it does.

use std::sync::{Arc, Mutex, PoisonError};

use crossterm::event::Event as Input;
use ratatui::{
    Frame,
    layout::{Constraint, Layout, Rect},
    style::Style,
    text::Line,
};

use super::Screen;
use crate::{
    search::{
        Explanation, Hit, Index, Query, Ranking, Recalled, Search,
        semantic::{Semantic, model},
    },
    sys::{
        display::{clip, count, grouped},
        error::Result,
    },
    text::note::{NoteId, folder},
    tui::{
        Event,
        app::{App, Pointer},
        dialog::Dialog,
        jobs::Lane,
        keymap::Action,
        theme::Theme,
        view::{Field, List, Pager, Row, bar, explain, panel, split, spread, text},
        world::World,
    },
};

const RESULTS: usize = 30;

#[derive(Default)]
pub struct Recall {
    field: Field,
    pub is_typing: bool,
    is_semantic: bool,
    recalled: Recalled,
    list: List,
    /// Shared by the jobs, so that one whose answer is dropped has still done its indexing.
    engine: Arc<Mutex<Engine>>,
}

#[derive(Default)]
struct Engine {
    index: Index,
    /// Kept while the toggle is on.
    semantic: Option<Arc<Semantic>>,
    /// What the index was last refreshed for.
    world: std::sync::Weak<World>,
}

impl Recall {
    pub fn is_blank(&self) -> bool {
        self.field.text().trim().is_empty()
    }

    fn hit(&self) -> Option<&Hit> {
        self.recalled.results.get(self.list.selected()?)
    }
}

impl App {
    fn search<T: Send + 'static>(
        &mut self,
        read: impl FnOnce(&World, &Search) -> Result<T> + Send + 'static,
        then: impl FnOnce(&mut App, T) + Send + 'static,
    ) {
        let (world, engine, text) =
            (self.world.clone(), self.recall.engine.clone(), self.recall.field.text().to_owned());
        let is_semantic = self.recall.is_semantic;
        let work = move |events: &std::sync::mpsc::Sender<Event>| {
            let mut engine = engine.lock().unwrap_or_else(PoisonError::into_inner);
            if !engine.world.ptr_eq(&Arc::downgrade(&world)) {
                let index = engine
                    .index
                    .refresh(&world.store, &|done, total| drop(events.send(Event::Progress(Some((done, total))))));
                drop(events.send(Event::Progress(None)));
                (engine.index, engine.world) = (index?, Arc::downgrade(&world));
            }
            if engine.semantic.is_some() != is_semantic {
                engine.semantic = is_semantic.then(|| Semantic::open(&world.store).map(Arc::new)).transpose()?;
            }
            let semantic = engine.semantic.clone();
            let query =
                Query { text, semantic, limit: RESULTS, explain: true, is_being_typed: true, ..Query::default() };
            read(&world, &Search::run(&world.store, &engine.index, &Ranking::load(&world.store), &query)?)
        };
        self.spawn(Lane::Search, work, |app, outcome| match outcome {
            Ok(found) => then(app, found),
            Err(error) => app.show_error(error.to_string()),
        });
    }

    fn recall(&mut self, keeps_selection: bool) {
        self.search(
            |_, search| Ok(search.report()),
            move |app, recalled| {
                let (recall, results) = (&mut app.recall, &recalled.results);
                let kept = recall
                    .hit()
                    .filter(|_| keeps_selection)
                    .and_then(|old| results.iter().position(|hit| hit.note == old.note));
                recall.list.resize(results.len());
                recall.list.select(kept.unwrap_or(0));
                recall.recalled = recalled;
            },
        );
    }

    fn ask_why_not(&mut self) {
        let notes: Vec<_> = self.world.catalog.notes.iter().map(|entry| entry.id.clone()).collect();
        let choices = notes.iter().map(|note| (self.world.store.label(note), String::new())).collect();
        self.dialog = Some(Dialog::picker("Why not this note?", choices, move |app, at| {
            let note = notes[at].to_string();
            app.search(
                move |world, search| search.why_not(&world.catalog, &note),
                |app, why_not| {
                    let mut rows = vec![Row::new([text(&why_not.reason, Style::new())]), Row::default()];
                    rows.extend(bars(&app.theme, &why_not.explain, why_not.score, 60, usize::MAX));
                    app.dialog = Some(Dialog::page(app.world.store.label(&why_not.note), rows));
                },
            );
        }));
    }
}

/// Each part as a bar, drawn to the scale where `full` fills the width. Details go as far as `height` has room.
fn bars(theme: &Theme, explanation: &Explanation, full: f64, width: usize, height: usize) -> Vec<Row> {
    let words = explanation.parts.iter().filter(|part| part.term.is_some()).count();
    let room = height.saturating_sub(explanation.parts.len()) / words.max(1);
    let label_width =
        explanation.parts.iter().map(|part| text(&part.label, Style::new()).width()).max().unwrap_or(0).min(width / 2);
    let mut rows = Vec::new();
    for part in &explanation.parts {
        let label =
            text(clip(&part.label, label_width), if part.term.is_some() { Style::new().bold() } else { Style::new() });
        let score = text(
            format!("{:1$} {2:>5.2} ", "", label_width - label.width().min(label_width), part.score),
            Style::new(),
        );
        rows.push(Row::new([
            label,
            score,
            text(bar(part.score / full, width.saturating_sub(label_width + 7)), theme.accent),
        ]));
        let details = part.details().into_iter().filter(|_| part.term.is_some()).take(room);
        rows.extend(details.map(|detail| Row::new([text(detail, theme.muted)]).after(text("  ", theme.muted))));
    }
    rows
}

pub struct RecallTab;

impl Screen for RecallTab {
    fn sync(&self, app: &mut App) {
        app.recall(true);
    }

    fn perform(&self, app: &mut App, action: Action) -> bool {
        match (action, app.recall.hit().cloned()) {
            (Action::Search, _) => app.recall.is_typing = true,
            (Action::Back, _) if app.recall.is_typing => app.recall.is_typing = false,
            (Action::Move(motion), _) => app.recall.list.go(motion),
            (Action::Open | Action::Right, Some(hit)) => app.open_note(hit.note, Some(hit.snippet.line)),
            (Action::WhyNot, _) => app.ask_why_not(),
            (Action::ToggleSemantic, _) => {
                app.recall.is_semantic ^= true;
                app.recall(false);
            }
            _ => return false,
        }
        true
    }

    fn point(&self, app: &mut App, pointer: Pointer) {
        match app.recall.list.point(pointer) {
            Some(true) => _ = self.perform(app, Action::Open),
            None if pointer.wheel == 0 && pointer.at.y < 4 => app.recall.is_typing = true,
            _ => {}
        }
    }

    fn disabled_reason(&self, app: &App, action: Action) -> Option<String> {
        match action {
            Action::WhyNot if app.recall.is_blank() => Some("Type a query first.".into()),
            Action::ToggleSemantic if !app.recall.is_semantic => {
                model::installed(&app.world.store.paths).err().map(|error| error.to_string())
            }
            _ => None,
        }
    }

    fn selected_note(&self, app: &App) -> Option<NoteId> {
        app.recall.hit().map(|hit| hit.note.clone())
    }

    fn is_typing(&self, app: &App) -> bool {
        app.recall.is_typing
    }

    fn type_in(&self, app: &mut App, input: &Input) {
        if app.recall.field.input(input) {
            app.recall(false);
        }
    }

    fn draw(&self, app: &App, frame: &mut Frame, area: Rect) {
        let (theme, recall, recalled) = (&app.theme, &app.recall, &app.recall.recalled);
        let [top, below] = Layout::vertical([Constraint::Length(3), Constraint::Fill(1)]).areas(area);
        let inner = panel(
            frame,
            theme,
            top,
            if recall.is_semantic { "Recall, by words and meaning" } else { "Recall" },
            recall.is_typing,
        );
        recall.field.draw(
            frame,
            theme,
            inner,
            "any words, or a whole sentence",
            recall.is_typing && app.dialog.is_none(),
        );

        let [left, right] = split(below, 62);
        let title = if recall.is_blank() {
            "Results".into()
        } else {
            format!("{} of {}", grouped(recalled.matched), count(recalled.searched, "note"))
        };
        let inner = panel(frame, theme, left, &title, !recall.is_typing);
        recall.list.draw(frame, theme, inner, true, 2, |at, width| {
            let hit = &recalled.results[at];
            let place =
                if hit.note.root == app.world.store.trunk().id { folder(&hit.note.path) } else { &hit.note.root };
            let head = Line::from(vec![
                text(format!("{:>5.2} ", hit.score), theme.accent),
                text(&hit.name, Style::new().bold()),
            ]);
            let pieces = hit
                .snippet
                .pieces()
                .map(|(piece, is_match)| text(piece, if is_match { theme.found } else { theme.muted }));
            vec![
                spread(head, text(clip(place, width / 3), theme.muted), width),
                [text("      ", theme.muted)].into_iter().chain(pieces).collect(),
            ]
        });
        if let Some((done, total)) = app.progress {
            explain(frame, theme, inner, &[&format!("Indexing: {} of {}", grouped(done), count(total, "note"))]);
        } else if recall.is_blank() {
            explain(
                frame,
                theme,
                inner,
                &[
                    "Type to search every note.",
                    "No word is required, and code counts: try an error name or an identifier.",
                ],
            );
        } else if recalled.results.is_empty() && !app.is_busy(Lane::Search) {
            explain(
                frame,
                theme,
                inner,
                &["Nothing matches.", "Try other words, or press Esc and then w to ask about one note."],
            );
        }

        let hit = recall.hit();
        let inner = panel(
            frame,
            theme,
            right,
            &hit.map_or("Why".into(), |hit| {
                format!("Why {:.2}  {}", hit.score, hit.usage.words()).trim_end().to_owned()
            }),
            false,
        );
        let mut rows = Vec::new();
        let mut remark = |label: &str, words: Vec<String>, style| {
            rows.extend(
                (!words.is_empty()).then(|| Row::new([text(label, style), text(words.join(", "), Style::new())])),
            );
        };
        let explanation = hit.and_then(|hit| hit.explain.as_ref());
        let lacking =
            explanation.iter().flat_map(|why| &why.unmatched).filter(|word| !recalled.unmatched.contains(word));
        remark("Not in this note: ", lacking.cloned().collect(), theme.muted);
        let is_guessed = |word: &&String| recalled.guessed.iter().any(|guess| guess.split(' ').next() == Some(word));
        remark(
            "In no note: ",
            recalled.unmatched.iter().filter(|word| !is_guessed(word)).cloned().collect(),
            theme.warn,
        );
        remark("! ", recalled.warnings.clone(), theme.warn);
        if let Some((hit, explanation)) = hit.zip(explanation) {
            // One scale for every result, so that moving down the list shows the bars shrink.
            let largest =
                recalled.results.iter().flat_map(|hit| &hit.explain).flat_map(|why| &why.parts).map(|part| part.score);
            let mut above = vec![Row::new([text(&hit.description, Style::new())]), Row::default()];
            above.extend(bars(
                theme,
                explanation,
                largest.fold(0.0, f64::max),
                usize::from(inner.width).saturating_sub(2),
                usize::from(inner.height).saturating_sub(rows.len() + 4),
            ));
            rows.splice(0..0, above.into_iter().chain([Row::default()]));
        }
        Pager::new(rows).draw(frame, theme, inner, 0..0);
    }
}
