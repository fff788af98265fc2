//! The keys that work everywhere, and how they combine with a tab's own.

use crate::tui::{
    command::{Command, TabId},
    flows::{knit, sync, trunk},
    keys::{Binding, Motion, Navigation, bind},
    tabs::ListedTab,
};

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
    bind("+", Action::Remember, "remember", "Write a new note"),
    bind("u", Action::Start(|| trunk::undo(None)), "undo", "Undo your last operation"),
    bind("y", Action::Copy, "", "Copy what is selected"),
    bind("Y", Action::CopyPath, "", "Copy the path of the selected note"),
    bind("S", Action::Start(trunk::save), "", "Save the trunk to git"),
    bind("ctrl-r", Action::Reload, "", "Read everything from disk again"),
    bind("", Action::Start(knit::revoke), "", "Revoke a share"),
    bind("", Action::Start(sync::check_for_leaks), "", "Look for secrets in the notes"),
    bind("", Action::Start(sync::sync), "", "Sync the trunk with its git remote"),
    bind("", Action::Start(sync::push), "", "Push the trunk to its git remote"),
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
        ..bind(tab.digit, Action::GoTo(TabId(at)), "", "")
    };
    let mut numbers: Vec<_> = tabs.iter().enumerate().map(go_to).collect();
    numbers.sort_by_key(|binding| binding.keys);
    MOVEMENT.iter().cloned().chain(numbers).chain(COMMANDS.iter().cloned()).collect()
}

/// The bindings in force on a tab: its own, then the global ones whose key it has not taken.
pub fn of_tab(tab: &ListedTab, global: &[Binding<Action>]) -> Vec<Binding<Action>> {
    let own = tab.keys.iter().enumerate().map(|(at, binding)| binding.with_action(Action::Tab(at)));
    let is_free =
        |binding: &&Binding<_>| binding.keys.is_empty() || tab.keys.iter().all(|own| own.key() != binding.key());
    own.chain(global.iter().filter(is_free).cloned()).collect()
}
