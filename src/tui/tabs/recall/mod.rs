//! Recall: results as you type, and why each scores what it does. The index stays open between queries.
//!
//! This file holds the state and runs the searches, and `draw` shows the results. `past` does both for conversations.

mod draw;
mod past;
mod snippet;

use std::sync::{Arc, Mutex, PoisonError, Weak};

use crossterm::event::Event as Input;

use self::past::PastSearch;
use crate::{
    ops::{conversations, search::recall::Session},
    search::{Hit, Query, Recalled, semantic::model},
    store::Catalog,
    sys::error::Result,
    text::note::NoteId,
    tui::{
        command::Job,
        prelude::*,
        view::{
            Highlighter,
            markdown::{self, CodeStyle},
        },
    },
};

const RESULTS: usize = 30;
const TYPING_KEYS: KeyHints =
    &[("↑↓", "choose"), ("enter", "open"), ("ctrl-x", "explain"), ("pgdn", "scroll"), ("esc", "stop typing")];
const PAST_TYPING_KEYS: KeyHints =
    &[("↑↓", "choose"), ("enter", "copy resume"), ("ctrl-t", "notes"), ("esc", "stop typing")];

#[derive(Default)]
pub struct RecallTab {
    field: Field,
    is_typing: bool,
    /// The person pressed `/`, and did not just arrive on the tab. A digit is then text, and does not switch tabs.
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
    /// Set while conversations are searched in place of notes.
    past: Option<PastSearch>,
}

#[derive(Default)]
struct OpenIndex {
    session: Session,
    /// The reading of the notes that the session was last refreshed for.
    catalog: Weak<Catalog>,
}

/// What becomes of the selection when new results arrive.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Selection {
    Keep,
    Reset,
}

impl RecallTab {
    fn is_blank(&self) -> bool {
        self.field.text().trim().is_empty()
    }

    fn hit(&self) -> Option<&Hit> {
        self.recalled.results.get(self.list.selected()?)
    }

    fn past_hit(&self) -> Option<&conversations::search::Hit> {
        self.past.as_ref()?.found.results.get(self.list.selected()?)
    }

    fn switch(&mut self) -> Command {
        (self.past, self.recalled, self.preview) =
            (self.past.is_none().then(PastSearch::default), Recalled::default(), Pager::default());
        self.list.resize(0);
        self.search(Selection::Reset)
    }

    fn search_past(&self, past: &PastSearch, selection: Selection) -> Command {
        let on_progress = |progress| {
            Command::update(move |tab: &mut Self, _| tab.past.iter_mut().for_each(|past| past.progress = progress))
        };
        past.search(self.field.text().to_owned(), RESULTS, on_progress, move |found| {
            Command::update(move |tab: &mut Self, _| {
                let Some(past) = &mut tab.past else { return Command::None };
                tab.list.resize(found.results.len());
                if selection == Selection::Reset {
                    tab.list.select(0);
                }
                (past.found, past.progress) = (found, None);
                tab.load_preview()
            })
        })
    }

    /// Brings the session up to date, and then lets `ask` put the typed query to it.
    fn with_session(
        &self,
        ask: impl FnOnce(&Snapshot, &Session, Query) -> Result<Command> + Send + 'static,
    ) -> Command {
        let (index, text, is_semantic) = (self.index.clone(), self.field.text().to_owned(), self.is_semantic);
        Command::Run(Job::new(Lane::Search, None, move |snapshot, report| {
            let mut index = index.lock().unwrap_or_else(PoisonError::into_inner);
            let catalog = Arc::downgrade(&snapshot.browsable);
            if !index.catalog.ptr_eq(&catalog) {
                let progress = |done, total| report(Command::ShowIndexProgress(Some((done, total))));
                let refreshed = index.session.refresh(&snapshot.store, &progress);
                report(Command::ShowIndexProgress(None));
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
            ask(snapshot, &index.session, query)
        }))
    }

    fn search(&self, selection: Selection) -> Command {
        if let Some(past) = &self.past {
            return self.search_past(past, selection);
        }
        self.with_session(move |Snapshot { store, .. }, session, query| {
            let semantic_missing = model::installed(&store.paths).err().map(|error| error.to_string());
            let recalled = session.recall(store, query.clone())?;
            let elsewhere = match recalled.results.is_empty() && query.focus.is_some() {
                true => session.recall(store, Query { focus: None, limit: 0, ..query })?.matched,
                false => 0,
            };
            Ok(Command::update(move |tab: &mut Self, context| {
                let kept = tab.selected_note(context).filter(|_| selection == Selection::Keep);
                tab.list.resize(recalled.results.len());
                tab.list.select(recalled.results.iter().position(|hit| Some(&hit.note) == kept.as_ref()).unwrap_or(0));
                (tab.recalled, tab.elsewhere, tab.semantic_missing) = (recalled, elsewhere, semantic_missing);
                tab.load_preview()
            }))
        })
    }

    fn open_hit(&self) -> Command {
        if let Some(hit) = self.past_hit() {
            let unnamed = || Command::error("The agent's history does not say which conversation this was.");
            return hit
                .resume
                .clone()
                .map_or_else(unnamed, |resume| Command::copy("the command that resumes it", resume));
        }
        let Some(Hit { note, snippet, .. }) = self.hit() else { return Command::None };
        let opening = Opening { line: Some(snippet.line), words: snippet.words.clone() };
        Command::Open(Destination::Note(note.clone(), opening))
    }

    fn load_preview(&self) -> Command {
        if self.past.is_some() {
            return Command::update(|tab: &mut Self, context| {
                tab.preview = tab.past_hit().map(|hit| past::preview(context, hit)).unwrap_or_default();
            });
        }
        let Some(hit) = self.hit().cloned() else { return Command::None };
        Command::read(Lane::Highlight, move |snapshot| {
            let mut rows = markdown::render(&snapshot.theme, &snapshot.store.open_note(&hit.note)?, CodeStyle::Plain);
            if let Some(highlighter) = Highlighter::words(&hit.snippet.words) {
                highlighter.mark(&mut rows, snapshot.theme.found);
            }
            if let Some(pointer) = &hit.pointer {
                let place = text(format!("{}:{}  ", pointer.path, pointer.line), snapshot.theme.muted);
                rows.splice(0..0, [Row::new([place, text(&pointer.text, snapshot.theme.found)]), Row::default()]);
            }
            let preview = Pager::new(rows);
            preview.reveal_source(if hit.snippet.words.is_empty() { 0 } else { hit.snippet.line });
            Ok(Command::update(move |tab: &mut Self, _| tab.preview = preview))
        })
    }

    fn explain_why_not(&self, note: NoteId) -> Command {
        self.with_session(move |Snapshot { store, browsable, theme, .. }, session, query| {
            let why_not = session.why_not(store, browsable, query, &note.to_string())?;
            let mut rows = vec![Row::plain(&why_not.reason), Row::default()];
            rows.extend(draw::score_in_full(theme, &why_not.explain));
            Ok(Dialog::page(store.label(&why_not.note), rows).into())
        })
    }
}

fn explain_score(hit: Hit, context: &Context) -> Command {
    let Some(why) = &hit.explain else { return Command::None };
    Dialog::page(format!("Why {} scores {:.2}", hit.name, hit.score), draw::score_in_full(context.theme(), why)).into()
}

fn choose_why_not(context: &Context) -> Command {
    let notes =
        context.snapshot.browsable.notes.iter().map(|entry| (context.store().label(&entry.id), "", entry.id.clone()));
    let explain = |note| Command::update(|tab: &mut RecallTab, _| tab.explain_why_not(note));
    Dialog::picker("Why not this note?", notes, explain).into()
}

impl Tab for RecallTab {
    fn refresh(&mut self, _: &Context) -> Command {
        self.past.iter_mut().for_each(PastSearch::expire);
        self.search(Selection::Keep)
    }

    fn enter(&mut self, context: &Context) -> Command {
        (self.is_typing, self.has_asked_to_type) = (self.is_blank(), false);
        self.refresh(context)
    }

    fn open(&mut self, to: &Destination, _: Option<TabId>, context: &Context) -> Option<Command> {
        let Destination::Search = to else { return None };
        (self.is_typing, self.has_asked_to_type) = (true, true);
        Some(self.refresh(context))
    }

    fn status(&self, _: &Context) -> TabStatus {
        let keys = if self.past.is_some() { PAST_TYPING_KEYS } else { TYPING_KEYS };
        TabStatus { typing: self.is_typing.then_some(keys), ..TabStatus::default() }
    }

    fn navigate(&mut self, navigation: Navigation, _: &Context) -> Command {
        match navigation {
            Navigation::Move(motion @ (Motion::PageUp | Motion::PageDown)) => self.preview.go(motion),
            Navigation::Move(motion) => {
                self.list.go(motion);
                return self.load_preview();
            }
            Navigation::Right => return self.open_hit(),
            Navigation::Back if self.is_typing => self.is_typing = false,
            Navigation::Back => return Command::go_home(),
            Navigation::Left => {}
        }
        Command::None
    }

    fn point(&mut self, pointer: Pointer, _: &Context) -> Command {
        match self.list.point(pointer) {
            Some(true) => return self.open_hit(),
            Some(false) => return self.load_preview(),
            None if pointer.is_click() && pointer.at.y < 4 => self.is_typing = true,
            None => _ = self.preview.point(pointer),
        }
        Command::None
    }

    fn type_in(&mut self, input: &Input, _: &Context) -> Command {
        if self.field.input(input) { self.search(Selection::Reset) } else { Command::None }
    }

    fn selected_note(&self, _: &Context) -> Option<NoteId> {
        self.hit().map(|hit| hit.note.clone())
    }

    fn passes_on(&self, key: &str) -> bool {
        let is_for_the_tabs = matches!(key.as_bytes(), [b'1'..=b'9' | b'?' | b'/']);
        matches!(key, "ctrl-x" | "ctrl-t") || is_for_the_tabs && self.field.text().is_empty() && !self.has_asked_to_type
    }
}

impl TabKeys for RecallTab {
    fn keys() -> Vec<Key<Self>> {
        vec![
            Self::key("/ i", "search", "Type a query")
                .does(|tab, _| (tab.is_typing, tab.has_asked_to_type) = (true, true))
                .waits_for(WaitsFor::Nothing),
            Self::key(
                "enter",
                "open",
                "Open the note at its matches, or copy the command that resumes the conversation",
            )
            .does(|tab, _| tab.open_hit())
            .labelled(|tab, _| Some(if tab.past.is_some() { "copy resume" } else { "open" })),
            Self::key("c ctrl-t", "conversations", "Search your past conversations, or the notes again")
                .does(|tab, _| tab.switch())
                .labelled(|tab, _| Some(if tab.past.is_some() { "notes" } else { "conversations" })),
            Self::key("x ctrl-x", "explain", "Explain the score in full").acts_on(
                |tab, _| tab.hit().cloned(),
                "There is no result to explain.",
                explain_score,
            ),
            Self::key("w", "why not", "Ask why a note ranks where it does")
                .needs(|tab, _| tab.past.is_none(), "That is for notes.")
                .needs(|tab, _| !tab.is_blank(), "Type a query first.")
                .does(|_, context| choose_why_not(context)),
            Self::key("s", "semantic", "Also rank by meaning, or stop doing so")
                .needs(|tab, _| tab.past.is_none(), "That is for notes.")
                .disabled_by(|tab, _| tab.semantic_missing.clone().filter(|_| !tab.is_semantic))
                .does(|tab, _| {
                    tab.is_semantic = !tab.is_semantic;
                    tab.search(Selection::Reset)
                }),
        ]
    }
}
