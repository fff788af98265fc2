//! Recall: results as you type, and why each scores what it does. The index stays open between queries.
//!
//! This file holds the state and runs the searches, `actions` has the keys, `draw` the results, and `explanation` words a score.

mod actions;
mod draw;
mod explanation;

use std::sync::{Arc, Mutex, PoisonError, Weak};

use crossterm::event::Event as Input;
use ratatui::{Frame, layout::Rect};

use self::actions::Action;
use crate::{
    ops::search::recall::Session,
    search::{Hit, Query, Recalled, WhyNot, semantic::model},
    store::Catalog,
    sys::error::Result,
    text::note::NoteId,
    tui::{
        command::{Command, Destination, ShellRequest, TabId},
        context::Context,
        jobs::{Job, Lane, Reply},
        keys::{Binding, Motion, Navigation, Pointer},
        snapshot::Snapshot,
        tab::{Tab, TabView, WaitsFor},
        view::{
            Dialog, Field, List, Pager, Row, Wanted,
            markdown::{self, CodeStyle},
            text,
        },
    },
};

const RESULTS: usize = 30;

#[derive(Default)]
pub struct RecallTab {
    field: Field,
    is_typing: bool,
    /// The person asked to type, and did not just arrive here. A digit is then text.
    has_asked_to_type: bool,
    is_semantic: bool,
    /// Why ranking by meaning cannot be turned on, as of the latest search.
    semantic_missing: Option<String>,
    recalled: Recalled,
    /// If nothing matches in the project that is shown, how many notes do in the others.
    elsewhere: usize,
    list: List,
    /// The selected result's note.
    preview: Pager,
    /// Shared by the jobs, so that one whose answer is dropped has still done its indexing.
    index: Arc<Mutex<OpenIndex>>,
}

#[derive(Default)]
struct OpenIndex {
    session: Session,
    /// The reading of the notes that the session was last refreshed for.
    catalog: Weak<Catalog>,
}

/// What becomes of the selection when new results arrive.
#[derive(Clone, Copy)]
pub enum Selection {
    Keep,
    Reset,
}

pub enum Message {
    Indexing(Option<(usize, usize)>),
    Found {
        recalled: Box<Recalled>,
        elsewhere: usize,
        selection: Selection,
        semantic_missing: Option<String>,
    },
    /// With the line to show.
    Previewed(Vec<Row>, usize),
    AskWhyNot(NoteId),
    Explained(Box<WhyNot>),
}

impl RecallTab {
    fn is_blank(&self) -> bool {
        self.field.text().trim().is_empty()
    }

    fn hit(&self) -> Option<&Hit> {
        self.recalled.results.get(self.list.selected()?)
    }

    /// Brings the session up to date, and then lets `ask` put the typed query to it.
    fn with_session(
        &self,
        ask: impl FnOnce(&Snapshot, &Session, Query) -> Result<Message> + Send + 'static,
    ) -> Command<Message> {
        let (index, text, is_semantic) = (self.index.clone(), self.field.text().to_owned(), self.is_semantic);
        Command::Run(Job::new(Lane::Search, None, move |snapshot, report| {
            let mut index = index.lock().unwrap_or_else(PoisonError::into_inner);
            let catalog = Arc::downgrade(&snapshot.catalog);
            if !index.catalog.ptr_eq(&catalog) {
                let refreshed = index
                    .session
                    .refresh(&snapshot.store, &|done, total| report(Message::Indexing(Some((done, total)))));
                report(Message::Indexing(None));
                refreshed?;
                index.catalog = catalog;
            }
            index.session.rank_by_meaning(&snapshot.store, is_semantic)?;
            let focus = snapshot.focus.project().cloned();
            let query = Query {
                text,
                focus,
                limit: RESULTS,
                explain: true,
                has_syntax: true,
                is_being_typed: true,
                ..Query::default()
            };
            ask(snapshot, &index.session, query).map(Reply::Message)
        }))
    }

    fn search(&self, selection: Selection) -> Command<Message> {
        self.with_session(move |Snapshot { store, .. }, session, query| {
            let semantic_missing = model::installed(&store.paths).err().map(|error| error.to_string());
            let recalled = Box::new(session.recall(store, query.clone())?);
            let elsewhere = match recalled.results.is_empty() && query.focus.is_some() {
                true => session.recall(store, Query { focus: None, limit: 0, ..query })?.matched,
                false => 0,
            };
            Ok(Message::Found { recalled, elsewhere, selection, semantic_missing })
        })
    }

    fn open_hit(&self) -> Command<Message> {
        let Some(Hit { note, snippet, .. }) = self.hit() else { return Command::None };
        Command::open(Destination::Note { note: note.clone(), line: Some(snippet.line), words: snippet.words.clone() })
    }

    fn load_preview(&self, context: &Context) -> Command<Message> {
        let Some(hit) = self.hit().cloned() else { return Command::None };
        let theme = context.theme;
        Command::read(Lane::Highlight, move |snapshot| {
            let mut rows = markdown::render(&theme, &snapshot.store.open_note(&hit.note)?, CodeStyle::Plain);
            if let Some(wanted) = Wanted::words(&hit.snippet.words) {
                wanted.mark(&mut rows, theme.found);
            }
            if let Some(pointer) = &hit.pointer {
                let place = text(format!("{}:{}  ", pointer.path, pointer.line), theme.muted);
                rows.splice(0..0, [Row::new([place, text(&pointer.text, theme.found)]), Row::default()]);
            }
            Ok(Message::Previewed(rows, if hit.snippet.words.is_empty() { 0 } else { hit.snippet.line }))
        })
    }

    fn explain(&self, context: &Context) -> Command<Message> {
        let Some((hit, why)) = self.hit().and_then(|hit| Some((hit, hit.explain.as_ref()?))) else {
            return Command::None;
        };
        Dialog::page(format!("Why {} scores {:.2}", hit.name, hit.score), explanation::in_full(&context.theme, why))
            .into()
    }
}

fn choose_why_not(context: &Context) -> Command<Message> {
    let catalog = context.snapshot.catalog.clone();
    let choices = catalog.notes.iter().map(|entry| (context.store().label(&entry.id), String::new())).collect();
    Dialog::picker("Why not this note?", choices, move |at| {
        Command::Send(Message::AskWhyNot(catalog.notes[at].id.clone()))
    })
    .into()
}

impl Tab for RecallTab {
    type Action = Action;
    type Message = Message;

    const NAME: &str = "Recall";
    const DIGIT: &str = "3";
    const KEYS: &[Binding<Action>] = actions::KEYS;

    fn refresh(&mut self, _: &Context) -> Command<Message> {
        self.search(Selection::Keep)
    }

    fn enter(&mut self, context: &Context) -> Command<Message> {
        (self.is_typing, self.has_asked_to_type) = (self.is_blank(), false);
        self.refresh(context)
    }

    fn open(&mut self, to: &Destination, _: Option<TabId>, context: &Context) -> Option<Command<Message>> {
        let Destination::Search = to else { return None };
        (self.is_typing, self.has_asked_to_type) = (true, true);
        Some(self.refresh(context))
    }

    fn perform(&mut self, action: Action, context: &Context) -> Command<Message> {
        match action {
            Action::Type => {
                (self.is_typing, self.has_asked_to_type) = (true, true);
                Command::None
            }
            Action::Open => self.open_hit(),
            Action::Explain => self.explain(context),
            Action::WhyNot => choose_why_not(context),
            Action::ToggleSemantic => {
                self.is_semantic = !self.is_semantic;
                self.search(Selection::Reset)
            }
        }
    }

    fn navigate(&mut self, navigation: Navigation, context: &Context) -> Command<Message> {
        match navigation {
            Navigation::Move(motion @ (Motion::PageUp | Motion::PageDown)) => self.preview.go(motion),
            Navigation::Move(motion) => {
                self.list.go(motion);
                return self.load_preview(context);
            }
            Navigation::Right => return self.open_hit(),
            Navigation::Back if self.is_typing => self.is_typing = false,
            Navigation::Back => return Command::go_home(),
            Navigation::Left => {}
        }
        Command::None
    }

    fn point(&mut self, pointer: Pointer, context: &Context) -> Command<Message> {
        match self.list.point(pointer) {
            Some(true) => return self.open_hit(),
            Some(false) => return self.load_preview(context),
            None if pointer.is_click() && pointer.at.y < 4 => self.is_typing = true,
            None => _ = self.preview.point(pointer),
        }
        Command::None
    }

    fn type_in(&mut self, input: &Input, _: &Context) -> Command<Message> {
        if self.field.input(input) { self.search(Selection::Reset) } else { Command::None }
    }

    fn receive(&mut self, message: Message, context: &Context) -> Command<Message> {
        match message {
            Message::Indexing(progress) => ShellRequest::ShowIndexProgress(progress).into(),
            Message::Found { recalled, elsewhere, selection, semantic_missing } => {
                let keep = match selection {
                    Selection::Keep => self.selected_note(context),
                    Selection::Reset => None,
                };
                self.list.resize(recalled.results.len());
                self.list.select(recalled.results.iter().position(|hit| Some(&hit.note) == keep.as_ref()).unwrap_or(0));
                (self.recalled, self.elsewhere) = (*recalled, elsewhere);
                self.semantic_missing = semantic_missing;
                self.load_preview(context)
            }
            Message::Previewed(rows, line) => {
                self.preview = Pager::new(rows);
                self.preview.reveal_source(line);
                Command::None
            }
            Message::AskWhyNot(note) => self.with_session(move |Snapshot { store, catalog, .. }, session, query| {
                Ok(Message::Explained(Box::new(session.why_not(store, catalog, query, &note.to_string())?)))
            }),
            Message::Explained(why_not) => {
                let mut rows = vec![Row::plain(&why_not.reason), Row::default()];
                rows.extend(explanation::in_full(&context.theme, &why_not.explain));
                Dialog::page(context.store().label(&why_not.note), rows).into()
            }
        }
    }

    fn disabled_reason(&self, action: Action, _: &Context) -> Option<String> {
        match action {
            Action::Explain if self.hit().is_none() => Some("There is no result to explain.".into()),
            Action::WhyNot if self.is_blank() => Some("Type a query first.".into()),
            Action::ToggleSemantic if !self.is_semantic => self.semantic_missing.clone(),
            _ => None,
        }
    }

    fn waits_for(action: Action) -> WaitsFor {
        if action == Action::Type { WaitsFor::Nothing } else { WaitsFor::Screen }
    }
}

impl TabView for RecallTab {
    fn draw(&self, context: &Context, frame: &mut Frame, area: Rect) {
        draw::draw(self, context, frame, area);
    }

    fn selected_note(&self, _: &Context) -> Option<NoteId> {
        self.hit().map(|hit| hit.note.clone())
    }

    fn is_typing(&self) -> bool {
        self.is_typing
    }

    fn passes_on(&self, key: &str) -> bool {
        let is_for_the_tabs = matches!(key.as_bytes(), [b'1'..=b'9' | b'?' | b'/']);
        key == "ctrl-x" || is_for_the_tabs && self.field.text().is_empty() && !self.has_asked_to_type
    }

    fn typing_keys(&self) -> &'static [(&'static str, &'static str)] {
        &[("↑↓", "choose"), ("enter", "open"), ("ctrl-x", "explain"), ("pgdn", "scroll"), ("esc", "stop typing")]
    }
}
