//! The actions that work everywhere, their keys, and how those combine with a tab's own.

use ratatui::text::Span;

use super::{Effect, Shell, unseen};
use crate::tui::{
    command::{Command, Destination, TabId},
    flows::{knit, projects, remember, trunk},
    jobs::Lane,
    keys::{Binding, Motion, Navigation, bind},
    snapshot::Touches,
    tabs::{ListedTab, digit},
    view::{Dialog, Row, text},
    watch::DiskChange,
};

impl Shell {
    /// The bindings in force: those of the tab that is showing, then the global ones whose key it has not taken.
    pub(super) fn keymap(&self) -> Vec<Binding<Action>> {
        let keys = &self.tabs[self.current.0].keys;
        let own = keys.iter().enumerate().map(|(at, binding)| binding.with_action(Action::Tab(at)));
        let is_free = |other: &Binding<_>| other.keys.is_empty() || keys.iter().all(|own| own.key() != other.key());
        own.chain(global(&self.tabs).into_iter().filter(is_free)).collect()
    }

    /// Why an action cannot be done just now.
    pub(super) fn disabled_reason(&self, action: Action) -> Option<String> {
        match action {
            Action::Tab(at) => {
                self.tab_action(at).obstacles.iter().find_map(|reason| reason(self.tab(), &self.context))
            }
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
            Action::Tab(at) => {
                let decides = (self.tab_action(at).decides)(self.tab(), &self.context);
                if decides && self.unseen.refuses(self.current) {
                    return self.show_error(unseen::REFUSAL);
                }
                let action = self.tab_action(at);
                self.unseen.is_next_row_expected = decides && action.closes_row || action.reopens_row;
                let tab = &mut self.tabs[self.current.0];
                let command = (tab.keys[at].action.perform)(&mut *tab.state, &self.context);
                self.execute_for(Some(self.current), command);
            }
            Action::Navigate(navigation) => self.tell_tab(|tab, context| tab.navigate(navigation, context)),
            Action::GoTo(tab) => self.go_to(tab),
            Action::NextTab => self.go_to(TabId((self.current.0 + 1) % tabs)),
            Action::PreviousTab => self.go_to(TabId((self.current.0 + tabs - 1) % tabs)),
            Action::Walk => self.walk(),
            Action::ChooseProject => self.execute(projects::choose(&self.context)),
            Action::Search => self.open(&Destination::Search),
            Action::Remember => self.execute(remember::ask("")),
            Action::Start(flow) => self.execute(flow()),
            Action::Copy => match self.tab().text_to_copy(&self.context) {
                Some((what, text)) => self.execute(Command::copy(what, text)),
                None => self.copy_path(),
            },
            Action::CopyPath => self.copy_path(),
            Action::Reload => {
                self.mark_outdated(DiskChange::now(Touches::Notes));
                self.recheck();
            }
            Action::Palette => self.dialog = Some(self.palette()),
            Action::Help => self.dialog = Some(self.help()),
            Action::Suspend => self.effects.push_back(Effect::Suspend),
            Action::Quit => self.ask_to_quit(),
        }
    }

    fn copy_path(&mut self) {
        match self.tab().selected_note(&self.context) {
            Some(note) => self.execute(Command::read(Lane::Read, move |snapshot| {
                Ok(Command::copy("the path", snapshot.store.file(&note)?.to_string_lossy().into_owned()))
            })),
            None => self.show_error("There is nothing to copy here."),
        }
    }

    fn ask_to_quit(&mut self) {
        let mut question = self.tabs.iter().find_map(|tab| tab.state.status(&self.context).quit_question);
        if question.is_none() && self.context.is_busy(Lane::Network) {
            question = Some("A request is still under way. Quit all the same?");
        }
        match question {
            Some(question) => self.dialog = Some(Dialog::confirm(question, Self::command(Self::quit)).on_leaving()),
            None => self.quit(),
        }
    }

    fn help(&self) -> Dialog<Command> {
        let theme = self.context.theme();
        let mut rows = Vec::new();
        let mut last_section = "";
        for binding in self.keymap().iter().filter(|binding| !binding.keys.is_empty()) {
            let section =
                if matches!(binding.action, Action::Tab(_)) { self.tabs[self.current.0].name } else { "Everywhere" };
            if section != last_section {
                if !rows.is_empty() {
                    rows.push(Row::default());
                }
                rows.push(Row::styled(section, theme.heading));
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

    fn palette(&self) -> Dialog<Command> {
        let mut listed = self.keymap();
        listed.retain(|binding| !matches!(binding.action, Action::Navigate(_) | Action::Palette));
        let choices = listed.iter().map(|binding| (binding.about.clone(), binding.key(), binding.action));
        Dialog::picker("Commands", choices, |action| Self::command(move |shell| shell.perform(action)))
    }
}

#[derive(Debug, Clone, Copy)]
pub enum Action {
    /// An action of the tab that is showing, by its position among the tab's keys.
    Tab(usize),
    Navigate(Navigation),
    GoTo(TabId),
    NextTab,
    PreviousTab,
    Walk,
    ChooseProject,
    Search,
    Remember,
    /// Starts a flow that needs nothing from the screen.
    Start(fn() -> Command),
    Copy,
    CopyPath,
    Reload,
    Palette,
    Help,
    Suspend,
    Quit,
}

const fn motion(motion: Motion) -> Action {
    Action::Navigate(Navigation::Move(motion))
}

const MOVEMENT: &[Binding<Action>] = &[
    bind("up k", motion(Motion::Up), "", "Move up"),
    bind("down j", motion(Motion::Down), "", "Move down"),
    bind("left h", Action::Navigate(Navigation::Left), "", "Go to the pane on the left, or fold"),
    bind("right l", Action::Navigate(Navigation::Right), "", "Go to the pane on the right, or unfold"),
    bind("pageup ctrl-u ctrl-b", motion(Motion::PageUp), "", "Page up"),
    bind("pagedown ctrl-d ctrl-f", motion(Motion::PageDown), "", "Page down"),
    bind("home g", motion(Motion::Top), "", "Go to the top"),
    bind("end G", motion(Motion::Bottom), "", "Go to the bottom"),
    bind("esc", Action::Navigate(Navigation::Back), "", "Go back"),
    bind("tab", Action::NextTab, "", "Go to the next tab"),
    bind("shift-tab", Action::PreviousTab, "", "Go to the previous tab"),
];

const COMMANDS: &[Binding<Action>] = &[
    bind(".", Action::Walk, "next", "Go to the next thing that waits"),
    bind("P", Action::ChooseProject, "", "Show another project, or all of them"),
    bind("/", Action::Search, "search", "Search every note"),
    bind("+", Action::Remember, "remember", "Write a new note, or a rule for every agent"),
    bind("u", Action::Start(|| trunk::undo(None)), "undo", "Undo your last operation"),
    bind("y", Action::Copy, "", "Copy what is selected"),
    bind("Y", Action::CopyPath, "", "Copy the path of the selected note"),
    bind("S", Action::Start(trunk::save), "", "Save the trunk to git"),
    bind("ctrl-r", Action::Reload, "", "Read everything from disk again"),
    bind("", Action::Start(knit::revoke), "", "Revoke a share"),
    bind("", Action::Start(trunk::check_for_leaks), "", "Look for secrets in the notes"),
    bind("", Action::Start(trunk::sync), "", "Sync the trunk with its git remote"),
    bind("", Action::Start(trunk::set_up_sync), "", "Set up sync between your machines"),
    bind("", Action::Start(trunk::push), "", "Push the trunk to its git remote"),
    bind("", Action::Start(trunk::choose_theme), "", "Choose a theme"),
    bind("", Action::Start(trunk::remove_demo), "", "Remove the demo notes"),
    bind(":", Action::Palette, "", "Open the command palette"),
    bind("?", Action::Help, "", "Show the keys"),
    bind("ctrl-z", Action::Suspend, "", "Suspend to the shell"),
    bind("q ctrl-c", Action::Quit, "", "Quit"),
];

/// The bindings that work everywhere, with the number key of each tab.
pub fn global(tabs: &[ListedTab]) -> Vec<Binding<Action>> {
    let go_to = |(at, tab): (usize, &ListedTab)| Binding {
        about: format!("Go to {}", tab.name).into(),
        ..bind(digit(at), Action::GoTo(TabId(at)), "", "")
    };
    let numbers = tabs.iter().enumerate().map(go_to);
    MOVEMENT.iter().cloned().chain(numbers).chain(COMMANDS.iter().cloned()).collect()
}
