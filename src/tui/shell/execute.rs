//! Carries out commands, and delivers the messages that come back.

use super::{Effect, Shell, editor, editor::Editor, event::Message, load::Loaded, workers::QueuedJob};
use crate::ops::today::agenda::Place;
use crate::tui::{
    command::{Command, Destination, ShellRequest, TabId},
    edit::EditorChoice,
    flows,
    focus::Focus,
    jobs::{Job, Lane, Reply},
    snapshot::Touches,
    tab::{TabEvent, TabMessage},
};

impl Shell {
    pub fn execute(&mut self, command: Command<Message>) {
        match command {
            Command::None => {}
            Command::Batch(commands) => {
                for command in commands {
                    self.execute(command);
                }
            }
            Command::Run(job) => {
                let lane = job.lane;
                let ticket = self.submit(job);
                if lane.holds_input() {
                    self.blocking_jobs.push((lane, ticket));
                }
            }
            Command::Send(message) => self.receive(message),
            Command::Show(dialog) => self.dialog = Some(*dialog),
            Command::Shell(request) => self.serve(request),
        }
    }

    fn serve(&mut self, request: ShellRequest) {
        match request {
            ShellRequest::Say(sentence) => self.say(sentence),
            ShellRequest::ShowError(sentence) => self.show_error(sentence),
            ShellRequest::Copy(text) => self.effects.push_back(Effect::Copy(text)),
            ShellRequest::GoTo(tab) => self.go_to(tab),
            ShellRequest::Focus(focus) => self.set_focus(focus),
            ShellRequest::Open(destination) => self.open(&destination),
            ShellRequest::Start(flow) => self.execute_flow(flows::start(flow, &self.context)),
            ShellRequest::EditNote { note, line, editor } => self.execute(editor::prepare_note(note, line, editor)),
            ShellRequest::EditText { subject, line, editor } => {
                self.execute(editor::prepare_text(subject, line, editor))
            }
            ShellRequest::Walk => self.walk(),
            ShellRequest::Recheck => self.recheck(),
            ShellRequest::RemoveFromReview(row) => self.watching_row(true, |shell| shell.remove_from_review(&row)),
            ShellRequest::ShowIndexProgress(progress) => self.context.index_progress = progress,
        }
    }

    pub(super) fn receive(&mut self, message: Message) {
        match message {
            Message::Tab(tab, message) => {
                let command = self.tabs[tab.0].handle(TabEvent::Receive(message), &self.context);
                self.execute_for(tab, command);
            }
            Message::Flow(message) => self.execute_flow(flows::receive(*message, &self.context)),
            Message::Perform(action) => self.perform(action),
            Message::Loaded(loaded) => self.adopt(*loaded, false),
            Message::CheckProgress(done, total) => self.context.check_progress = (done, total),
            Message::Checked(review) => self.finish_check(*review),
            Message::HistoryRead => self.recheck(),
            Message::ReadyToEdit { .. } if self.is_quitting => {}
            Message::ReadyToEdit { subject, editor: EditorChoice::External, .. } => {
                self.effects.push_back(Effect::EditExternally(subject));
            }
            Message::ReadyToEdit { subject, line, editor: EditorChoice::BuiltIn } => {
                match Editor::open(*subject, line, &self.context.theme) {
                    Ok(editor) => self.editor = Some(editor),
                    Err(reason) => self.show_error(reason),
                }
            }
            Message::EditSaved(sentence) => {
                self.editor = None;
                self.say(sentence);
            }
            Message::DiscardEdit => self.editor = None,
            Message::Quit => self.quit(),
        }
    }

    /// Keys wait for the new snapshot, so that none acts on a row of the project that was showing.
    fn set_focus(&mut self, focus: Focus) {
        let setup = self.setup.clone();
        self.execute(Command::Run(Job::new(Lane::Disk, None, move |previous, _| {
            let mut previous = previous.clone();
            previous.focus = focus;
            Ok(Reply::Message(Message::Loaded(Box::new(Loaded::read(&previous, &setup, Touches::Notes)))))
        })));
    }

    /// Queues a job, and returns its ticket.
    pub(super) fn submit(&mut self, mut job: Job<Message>) -> u64 {
        // A partial refresh keeps the rest of this snapshot, which would undo a reading that is still under way.
        if job.lane == Lane::Disk
            && job.touches.is_some()
            && (self.context.is_busy(Lane::Disk) || !self.context.is_loaded)
        {
            job.touches = Some(Touches::Notes);
        }
        let ticket = self.context.tickets.issue(job.lane);
        self.effects.push_back(Effect::Run(QueuedJob { job, ticket, snapshot: self.context.snapshot.clone() }));
        ticket
    }

    pub(super) fn execute_flow(&mut self, command: Command<flows::Message>) {
        self.execute(command.map(Message::flow));
    }

    fn execute_for(&mut self, tab: TabId, command: Command<TabMessage>) {
        match command {
            Command::Batch(commands) => {
                for command in commands {
                    self.execute_for(tab, command);
                }
            }
            // It would replace the job of the tab that shows. This tab is refreshed when it is entered again.
            Command::Run(job) if tab != self.current && !job.lane.runs_every_job() => {}
            command => self.execute(command.map(move |message| Message::Tab(tab, message))),
        }
    }

    /// Hands an event to the tab that is showing, and carries out what it returns.
    pub(super) fn tell_tab(&mut self, event: TabEvent) {
        let command = self.tabs[self.current.0].handle(event, &self.context);
        self.execute_for(self.current, command);
    }

    pub(super) fn go_to(&mut self, tab: TabId) {
        self.current = tab;
        self.unseen.choose(tab);
        self.tell_tab(TabEvent::Enter);
    }

    /// What is in another project is opened once all projects show.
    pub(super) fn open(&mut self, destination: &Destination) {
        let snapshot = &self.context.snapshot;
        let is_shown = match destination {
            Destination::Note { note, .. } => snapshot.shows(note),
            Destination::Proposal(id) => match snapshot.proposals.iter().position(|one| one.proposal.id == *id) {
                Some(at) => return self.open(&Destination::Waiting(Place::Review(at))),
                None => false,
            },
            _ => true,
        };
        if !is_shown && snapshot.focus.project().is_some() {
            self.to_open = Some(destination.clone());
            return self.set_focus(Focus::All);
        }
        for tab in (0..self.tabs.len()).map(TabId) {
            let from = (tab != self.current).then_some(self.current);
            if let Some(command) = self.tabs[tab.0].try_open(destination, from, &self.context) {
                self.current = tab;
                self.unseen.choose(tab);
                return self.execute_for(tab, command);
            }
        }
    }
}
