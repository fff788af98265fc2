//! The shell: it holds the tabs and the shared context, and carries out their commands.
//!
//! State changes only in [`Shell::update`], which leaves in `effects` whatever needs the terminal or a thread. `input`
//! routes keys to the tab or to the global `actions`, and `execute` carries out commands. `workers` run jobs,
//! `daily` keeps the checks current, `editor` edits text, and `draw` frames the tab.
//! `unseen` keeps decisions off rows that the person has not chosen.

pub mod actions;
mod daily;
mod draw;
mod editor;
mod execute;
mod input;
mod unseen;
mod workers;

use std::{cell::RefCell, collections::VecDeque, sync::Arc};

use crossterm::event::Event as Input;
use ratatui::layout::Rect;

use self::{actions::Action, daily::Daily, editor::Editor, unseen::UnseenRows, workers::QueuedJob};
use super::{
    command::{Command, Destination, Job, TabId},
    edit::Subject,
    jobs::Lane,
    snapshot::{Context, Focus, Snapshot, Touches},
    tab::{Tab, TabAction, TabStatus},
    tabs::{self, ListedTab},
    theme::Theme,
    view::{Dialog, Row, text},
    watch::{self, DiskChange, Notification},
};
use crate::{
    ops::today::agenda::Place,
    store::{Setup, Store, reach::Unapproved},
    sys::{
        editor::Draft,
        error::{Error, Result},
        panics,
    },
};

pub use self::{
    draw::draw,
    editor::save_external_edit,
    workers::{Event, Workers},
};

#[derive(Debug, Clone, Copy, Default)]
pub struct Options {
    pub is_colourless: bool,
    pub opens_on_conflicts: bool,
}

/// What only the loop can do.
pub enum Effect {
    Run(QueuedJob),
    Watch(watch::Places),
    Copy(String),
    EditExternally(Box<Subject>),
    Suspend,
    Repaint,
}

/// The line above the footer. It stays until the next key.
struct Toast {
    text: String,
    is_error: bool,
}

pub struct Shell {
    pub setup: Setup,
    pub context: Context,
    pub effects: VecDeque<Effect>,
    pub exit_messages: Vec<String>,
    options: Options,
    tabs: Vec<ListedTab>,
    current: TabId,
    daily: Daily,
    editor: Option<Editor>,
    dialog: Option<Dialog<Command>>,
    toast: Option<Toast>,
    /// What a click means at each place of the header and footer, as last drawn.
    buttons: RefCell<Vec<(Rect, Action)>>,
    /// Input that waits for the screen that it was typed for.
    held: VecDeque<Input>,
    unseen: UnseenRows,
    /// The unanswered jobs that input waits for, and that must finish before the console ends.
    blocking_jobs: Vec<(Lane, u64)>,
    /// What has changed on disk and may not be in the snapshot.
    outdated: Option<DiskChange>,
    last_notices: Vec<String>,
    /// The last letter that was pressed was Cyrillic.
    is_layout_cyrillic: bool,
    is_quitting: bool,
}

impl Shell {
    /// Reads the theme, so that the first frame has it. After this, only workers read the disk.
    pub fn new(setup: Setup, store: Store, options: Options) -> Self {
        if let Some(draft) = Draft::all(&setup.paths).first() {
            let place = setup.paths.tilde(draft);
            store.notify(format!("An unsaved edit is kept in {place}. Delete it when you are done with it."));
        }
        let mut shell = Self {
            setup,
            context: Context::new(Snapshot::empty(store, options.is_colourless)),
            effects: VecDeque::new(),
            exit_messages: Vec::new(),
            options,
            tabs: tabs::all(),
            current: TabId::HOME,
            daily: Daily::default(),
            editor: None,
            dialog: None,
            toast: None,
            buttons: RefCell::default(),
            held: VecDeque::new(),
            unseen: UnseenRows::default(),
            blocking_jobs: Vec::new(),
            outdated: Some(DiskChange::now(Touches::Notes)),
            last_notices: Vec::new(),
            is_layout_cyrillic: false,
            is_quitting: false,
        };
        shell.show_new_notices();
        if options.opens_on_conflicts {
            // A pull may be for any project, wherever the console is started.
            Arc::make_mut(&mut shell.context.snapshot).focus = Focus::All;
            shell.open(&Destination::Waiting(Place::Review));
        }
        shell.load(Touches::Notes);
        shell
    }

    pub fn update(&mut self, event: Event) {
        match event {
            Event::Input(batch) => {
                for input in batch {
                    self.queue_input(input);
                }
            }
            Event::Command(command) => self.execute(command),
            Event::Watcher(Notification::Changed(change)) => self.mark_outdated(change),
            Event::Watcher(Notification::Warning(text)) => self.show_error(text),
            Event::Resumed => self.effects.push_back(Effect::Repaint),
            Event::Terminate => self.terminate(),
        }
        self.handle_ready_input();
        self.reload_if_outdated();
    }

    pub fn is_finished(&self) -> bool {
        self.is_quitting && self.blocking_jobs.is_empty()
    }

    fn tab(&self) -> &dyn Tab {
        &*self.tabs[self.current.0].state
    }

    fn tab_status(&self) -> TabStatus {
        self.tab().status(&self.context)
    }

    fn tab_action(&self, at: usize) -> &TabAction {
        &self.tabs[self.current.0].keys[at].action
    }

    /// After a write, `loaded` is a new reading of what it `touches`.
    fn finish_job(
        &mut self,
        (lane, ticket): (Lane, u64),
        reply: Result<Command>,
        touches: Option<Touches>,
        loaded: Option<Result<Snapshot>>,
    ) {
        self.context.tickets.answer(lane, ticket);
        self.blocking_jobs.retain(|job| *job != (lane, ticket));
        if !lane.runs_every_job() && self.context.is_busy(lane) {
            return;
        }
        let mut notices = Vec::new();
        if let Some(loaded) = loaded {
            notices = self.context.store().take_notices();
            self.adopt(loaded, lane.holds_input() && reply.is_ok());
        } else if let Some(touches) = touches {
            self.mark_outdated(DiskChange::now(touches));
        }
        match reply {
            Ok(command) => self.execute(command),
            Err(error) if let Some(question) = ask_to_approve(&error, self.context.theme()) => {
                self.dialog = Some(question)
            }
            Err(error) => {
                tracing::debug!(?lane, code = ?error.code, "a job failed");
                let mut words = vec![error.to_string()];
                if lane == Lane::Network {
                    words.extend(error.choices.into_iter().take(3));
                }
                self.show_error(words.join(" "));
            }
        }
        if !notices.is_empty() {
            self.show_error(notices.join(" "));
        }
    }

    fn mark_outdated(&mut self, change: DiskChange) {
        self.outdated = Some(self.outdated.map_or(change, |earlier| earlier.merge(change)));
    }

    fn reload_if_outdated(&mut self) {
        if self.context.is_busy(Lane::Disk) || self.is_quitting {
            return;
        }
        // The watcher also reports the console's own writes, which were read as they finished.
        if let Some(change) = self.outdated.take()
            && !self.context.snapshot.covers.is_some_and(|covered| covered.includes(change))
        {
            self.load(change.touches);
        }
    }

    /// Reads on the lane of the writes, so that snapshots arrive in order, but without holding up the keys.
    fn load(&mut self, touches: Touches) {
        let (setup, is_first) = (self.setup.clone(), !self.context.can_browse);
        self.submit(Job::new(Lane::Disk, None, move |previous, report| {
            let browse = |snapshot: &Snapshot| {
                if let Some(notes) = is_first.then(|| snapshot.clone()) {
                    report(Self::command(|shell| shell.adopt(Ok(notes), false)));
                }
            };
            let loaded = panics::contain(|| previous.refreshed(&setup, touches, browse)).flatten();
            Ok(Self::command(|shell| shell.adopt(loaded, false)))
        }));
    }

    /// Does something that may put another row under the cursor, or change the one that is there.
    fn guarding_selection(&mut self, is_own_write: bool, reload: impl FnOnce(&mut Self)) {
        let (tab, before) = (self.current, self.tab().selected_row(&self.context));
        let was_listed = self.context.is_loaded && !self.tab_status().is_loading;
        reload(self);
        if was_listed && tab == self.current {
            let now = self.tab().selected_row(&self.context);
            self.unseen.compare(tab, [before, now], is_own_write, self.held.len());
        }
    }

    fn adopt(&mut self, loaded: Result<Snapshot>, is_own_write: bool) {
        let is_first_full_reading = self.context.can_browse && !self.context.is_loaded;
        self.guarding_selection(is_own_write, |shell| shell.show_loaded(loaded));
        if is_first_full_reading && self.options.opens_on_conflicts {
            let proposals = &self.context.snapshot.proposals;
            if let Some(at) = proposals.iter().position(|assessed| !assessed.proposal.questions.is_empty()) {
                self.open(&Destination::Waiting(Place::Proposal(at)));
            }
        }
    }

    fn show_loaded(&mut self, loaded: Result<Snapshot>) {
        self.context.is_loaded |= self.context.can_browse;
        self.context.can_browse = true;
        match loaded {
            Ok(snapshot) => self.context.snapshot = Arc::new(snapshot),
            Err(error) => return self.show_error(error.to_string()),
        }
        self.effects.push_back(Effect::Watch((*self.context.snapshot.to_watch).clone()));
        self.show_new_notices();
        self.follow_snapshot();
        self.tell_tab(|tab, context| tab.refresh(context));
    }

    /// Tells of the store's notices, but not of the same ones at every reload.
    fn show_new_notices(&mut self) {
        let notices = self.context.store().take_notices();
        if !notices.is_empty() && notices != self.last_notices {
            self.show_error(notices.join(" "));
            self.last_notices = notices;
        }
    }

    fn say(&mut self, text: impl Into<String>) {
        let text = text.into();
        self.toast = if text.is_empty() { None } else { Some(Toast { text, is_error: false }) };
    }

    fn show_error(&mut self, text: impl Into<String>) {
        self.toast = Some(Toast { text: text.into(), is_error: true });
    }

    fn quit(&mut self) {
        self.is_quitting = true;
        self.held.clear();
    }

    /// Quits without asking, keeping whatever was being typed as a draft.
    fn terminate(&mut self) {
        if let Some(typed) = self.dialog.take().and_then(|dialog| dialog.unsaved_text()) {
            self.keep_draft("remember.md", &typed);
        }
        if let Some(editor) = self.editor.take().filter(Editor::is_changed) {
            self.keep_draft(editor.subject.file_name(), &editor.text());
        }
        self.quit();
    }

    fn keep_draft(&mut self, file_name: &str, text: &str) {
        self.exit_messages.push(match Draft::new(&self.setup.paths, file_name, text.as_bytes()) {
            Ok(draft) => draft.whereabouts(),
            Err(error) => error.to_string(),
        });
    }
}

/// Asks about the effects for which a write was refused. `None` if the error is no refusal that an approval can lift.
fn ask_to_approve(error: &Error, theme: &Theme) -> Option<Dialog<Command>> {
    let Unapproved { effects, if_approved } = Unapproved::behind(error)?;
    let transaction = if_approved.clone()?;
    let open = effects.iter().filter(|effect| !effect.approved);
    let rows = open.map(|effect| Row::plain(format!("{}.", effect.message)).after(text("✗ ", theme.bad))).collect();
    let question = format!("{}, although this would follow?", transaction.title);
    let commit = Command::write_undoably(|store| store.commit(transaction).map(|_| "Done.".into()));
    Some(Dialog::confirm_after(question, rows, commit))
}
