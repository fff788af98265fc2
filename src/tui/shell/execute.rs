//! Carries out commands.

use std::any::Any;

use super::{Effect, Shell, editor::Editor, workers::QueuedJob};
use crate::{
    ops::today::agenda::Place,
    store::Project,
    tui::{
        command::{Command, Destination, Job, TabId},
        edit::EditorChoice,
        jobs::Lane,
        snapshot::{Context, Focus, Touches},
        tab::Tab,
    },
};

impl Shell {
    pub fn execute(&mut self, command: Command) {
        self.execute_for(None, command);
    }

    /// `from` is the tab that asked for the command, if one did.
    pub(super) fn execute_for(&mut self, from: Option<TabId>, command: Command) {
        match command {
            Command::None => {}
            Command::Batch(commands) => {
                for command in commands {
                    self.execute_for(from, command);
                }
            }
            // A hidden tab's job would replace that of the visible one. It is refreshed when it is entered again.
            Command::Run(job) if from.is_some_and(|tab| tab != self.current) && !job.lane.runs_every_job() => {}
            Command::Run(job) => {
                let lane = job.lane;
                let ticket = self.submit(job);
                if lane.holds_input() {
                    self.blocking_jobs.push((lane, ticket));
                }
            }
            Command::Show(dialog) => self.dialog = Some(*dialog),
            Command::UpdateTab(kind, update) => {
                let found = self.tabs.iter().position(|tab| (&*tab.state as &dyn Any).type_id() == kind);
                let at = found.expect("only a listed tab asks for an update");
                let command = update(&mut *self.tabs[at].state, &self.context);
                self.execute_for(Some(TabId(at)), command);
            }
            Command::UpdateShell(update) => update(self),
            Command::Say(sentence) => self.say(sentence),
            Command::ShowError(sentence) => self.show_error(sentence),
            Command::Copy(text) => self.effects.push_back(Effect::Copy(text)),
            Command::GoTo(tab) => self.go_to(tab),
            Command::Focus(project, then) => self.set_focus(project, then),
            Command::Open(destination) => self.open(&destination),
            Command::Edit(..) if self.is_quitting => {}
            Command::Edit(subject, _, EditorChoice::External) => {
                self.effects.push_back(Effect::EditExternally(subject))
            }
            Command::Edit(subject, line, EditorChoice::BuiltIn) => {
                match Editor::open(*subject, line, self.context.theme()) {
                    Ok(editor) => self.editor = Some(editor),
                    Err(reason) => self.show_error(reason),
                }
            }
            Command::Walk => self.walk(),
            Command::Recheck => self.recheck(),
            Command::UpdateReview(change) => self.guarding_selection(true, |shell| shell.update_review(change)),
            Command::Relearn => self.relearn(),
            Command::ShowLearned(learned) => self.set_learned(*learned, true),
            Command::ShowIndexProgress(progress) => self.context.index_progress = progress,
        }
    }

    /// A command that changes the shell. This is how the shell's own jobs and dialogs hand it their results.
    pub(super) fn command(change: impl FnOnce(&mut Self) + Send + 'static) -> Command {
        Command::UpdateShell(Box::new(|shell| change(shell.downcast_mut().expect("the shell passes itself"))))
    }

    /// Keys wait for the new snapshot, so that none acts on a row of the project that was showing.
    fn set_focus(&mut self, project: Option<Box<Project>>, then: Option<Destination>) {
        let setup = self.setup.clone();
        self.execute(Command::read(Lane::Disk, move |previous| {
            let mut previous = previous.clone();
            previous.focus = project.map_or(Focus::All, |project| Focus::on(&project, &previous.store));
            let loaded = previous.refreshed(&setup, Touches::Notes, |_| {});
            let open = then.filter(|_| loaded.is_ok()).map_or(Command::None, Command::Open);
            Ok(Self::command(|shell| shell.adopt(loaded, false)).and(open))
        }));
    }

    /// Queues a job, and returns its ticket.
    pub(super) fn submit(&mut self, mut job: Job) -> u64 {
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

    /// Calls the tab that is showing, and carries out the command that it returns.
    pub(super) fn tell_tab(&mut self, call: impl FnOnce(&mut dyn Tab, &Context) -> Command) {
        let command = call(&mut *self.tabs[self.current.0].state, &self.context);
        self.execute_for(Some(self.current), command);
    }

    pub(super) fn go_to(&mut self, tab: TabId) {
        self.current = tab;
        self.unseen.choose(tab);
        self.tell_tab(|tab, context| tab.enter(context));
    }

    /// Shows a destination in its tab. If it is in another project, the focus first widens to all projects.
    pub(super) fn open(&mut self, destination: &Destination) {
        let snapshot = &self.context.snapshot;
        let is_shown = match destination {
            Destination::Note(note, _) => snapshot.shows(note),
            Destination::Proposal(id) => match snapshot.proposals.iter().position(|one| one.proposal.id == *id) {
                Some(at) => return self.open(&Destination::Waiting(Place::Proposal(at))),
                None => false,
            },
            _ => true,
        };
        if !is_shown && snapshot.focus.project().is_some() {
            return self.set_focus(None, Some(destination.clone()));
        }
        for tab in (0..self.tabs.len()).map(TabId) {
            let from = (tab != self.current).then_some(self.current);
            if let Some(command) = self.tabs[tab.0].state.open(destination, from, &self.context) {
                self.current = tab;
                self.unseen.choose(tab);
                return self.execute_for(Some(tab), command);
            }
        }
    }
}
