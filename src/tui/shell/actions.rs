//! Carries out actions: the global ones here, the rest by the tab that is showing.

use ratatui::text::Span;

use super::{Effect, Shell, event::Message, keymap::Action, unseen};
use crate::tui::{
    command::{Command, Destination, TabId},
    flows,
    flows::{projects, remember, share, sync, trunk},
    jobs::Lane,
    snapshot::Touches,
    tab::TabEvent,
    view::{Dialog, Row, text},
    watch::DiskChange,
};

impl Shell {
    /// Why an action cannot be done just now.
    pub(super) fn disabled_reason(&self, action: Action) -> Option<String> {
        match action {
            Action::Tab(action) => self.tab().why_disabled(action, &self.context),
            Action::CopyPath if self.tab().selected_note(&self.context).is_none() => {
                Some("No note is selected.".into())
            }
            Action::ChooseProject if self.context.store().projects.open.is_empty() => {
                Some("No project is known yet. One appears when an agent works in it.".into())
            }
            _ => None,
        }
    }

    pub(super) fn perform(&mut self, action: Action) {
        if let Some(reason) = self.disabled_reason(action) {
            return self.show_error(reason);
        }
        let tabs = self.tabs.len();
        match action {
            Action::Tab(action) if self.tab().is_decision(action) && self.unseen.refuses(self.current) => {
                self.show_error(unseen::REFUSAL)
            }
            Action::Tab(action) => {
                self.unseen.expect_next_row(self.tab().is_decision(action) && self.tab().is_closing(action));
                self.tell_tab(TabEvent::Perform(action));
            }
            Action::Navigate(navigation) => self.tell_tab(TabEvent::Navigate(navigation)),
            Action::GoTo(tab) => self.go_to(tab),
            Action::NextTab => self.go_to(TabId((self.current.0 + 1) % tabs)),
            Action::PreviousTab => self.go_to(TabId((self.current.0 + tabs - 1) % tabs)),
            Action::Walk => self.walk(),
            Action::ChooseProject => self.execute_flow(projects::choose(&self.context).map(flows::Message::Projects)),
            Action::Search => self.open(&Destination::Search),
            Action::Remember => self.execute_flow(remember::ask("").map(flows::Message::Remember)),
            Action::Undo => self.execute(trunk::undo()),
            Action::Copy => match self.tab().text_to_copy(&self.context) {
                Some((what, text)) => self.execute(Command::copy(what, text)),
                None => self.copy_path(),
            },
            Action::CopyPath => self.copy_path(),
            Action::Save => self.execute(trunk::save()),
            Action::Reload => {
                self.mark_outdated(DiskChange::now(Touches::Notes));
                self.recheck();
            }
            Action::Revoke => self.execute_flow(share::revoke().map(flows::Message::Share)),
            Action::Leakcheck => self.execute_flow(trunk::check_for_leaks().map(flows::Message::Trunk)),
            Action::Sync => self.execute_flow(sync::sync().map(flows::Message::Sync)),
            Action::Push => self.execute_flow(sync::push().map(flows::Message::Sync)),
            Action::ChooseTheme => self.execute_flow(trunk::choose_theme().map(flows::Message::Trunk)),
            Action::RemoveDemo => self.execute(trunk::remove_demo()),
            Action::Palette => self.dialog = Some(self.palette()),
            Action::Help => self.dialog = Some(self.help()),
            Action::Suspend => self.effects.push_back(Effect::Suspend),
            Action::Quit => self.ask_to_quit(),
        }
    }

    fn copy_path(&mut self) {
        match self.tab().selected_note(&self.context) {
            Some(note) => self.execute_flow(trunk::copy_path(note).map(flows::Message::Trunk)),
            None => self.show_error("There is nothing to copy here."),
        }
    }

    fn ask_to_quit(&mut self) {
        let mut question = self.tabs.iter().find_map(|tab| tab.quit_question());
        if question.is_none() && self.context.is_busy(Lane::Network) {
            question = Some("A request is still under way. Quit all the same?");
        }
        match question {
            Some(question) => self.dialog = Some(Dialog::confirm(question, Command::Send(Message::Quit)).on_leaving()),
            None => self.quit(),
        }
    }

    fn help(&self) -> Dialog<Command<Message>> {
        let theme = &self.context.theme;
        let mut rows = Vec::new();
        let mut last_section = "";
        for binding in self.keymap().0.iter().filter(|binding| !binding.keys.is_empty()) {
            let section = if matches!(binding.action, Action::Tab(_)) { self.tab().name() } else { "Everywhere" };
            if section != last_section {
                if !rows.is_empty() {
                    rows.push(Row::default());
                }
                rows.push(Row::new([text(section, theme.heading)]));
                last_section = section;
            }
            let keys = binding.keys.split(' ').take(2).collect::<Vec<_>>().join(", ");
            let mut row = Row::new([Span::raw(binding.about.clone())]).after(text(format!("{keys:<17}"), theme.accent));
            if let Some(reason) = self.disabled_reason(binding.action) {
                row.spans.push(text(format!("  ({reason})"), theme.muted));
            }
            rows.push(row);
        }
        Dialog::page("Keys", rows)
    }

    fn palette(&self) -> Dialog<Command<Message>> {
        let mut bindings = self.keymap().0.clone();
        bindings.retain(|binding| !matches!(binding.action, Action::Navigate(_) | Action::Palette));
        let choices = bindings.iter().map(|binding| (binding.about.to_string(), binding.key().to_owned())).collect();
        Dialog::picker("Commands", choices, move |at| Command::Send(Message::Perform(bindings[at].action)))
    }
}
