//! The one table of keys. It feeds dispatch, the footer, help, the palette and the docs.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tab {
    Today,
    Notes,
    Recall,
    Review,
    Doctor,
    Map,
    History,
    System,
}

impl Tab {
    pub const ALL: [Self; 8] =
        [Self::Today, Self::Notes, Self::Recall, Self::Review, Self::Doctor, Self::Map, Self::History, Self::System];

    pub fn name(self) -> &'static str {
        ["Today", "Notes", "Recall", "Review", "Doctor", "Map", "History", "System"][self as usize]
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Motion {
    Up,
    Down,
    PageUp,
    PageDown,
    Top,
    Bottom,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Go(Tab),
    NextTab,
    PreviousTab,
    Move(Motion),
    Left,
    Right,
    Open,
    Back,
    Search,
    Help,
    Palette,
    Undo,
    Copy,
    CopyPath,
    Remember,
    Save,
    Reload,
    Theme,
    AddDemo,
    RemoveDemo,
    Suspend,
    Quit,
    Edit,
    EditOutside,
    Follow,
    Rename,
    Archive,
    Forget,
    WhyNot,
    ToggleSemantic,
    NextHunk,
    PreviousHunk,
    ToggleHunk,
    Approve,
    Apply,
    Reject,
    Refresh,
    KeepAll,
    KeepMine,
    KeepTheirs,
    KeepBoth,
    Wash,
    Tighten,
    Share,
    Pull,
    Revoke,
    Leakcheck,
    Push,
    Sync,
    UndoSelected,
    Walk,
    Snooze,
    Wake,
    RepairAll,
    FirstReplaces,
    SecondReplaces,
    Centre,
    Regroup,
    ShowOnMap,
    Wire,
    Unwire,
    ToggleTend,
    Tend,
    Probe,
    ToggleObserve,
    Mute,
    KeepAdvice,
    ObserveNow,
    LookForUpdate,
    Update,
    RollBack,
}

#[derive(Debug)]
pub struct Binding {
    /// `None` for everywhere.
    pub tab: Option<Tab>,
    /// Separated by spaces. The first is the one that is shown; with none, only the palette has the action.
    pub keys: &'static str,
    pub action: Action,
    /// Its word in the footer, if it is shown there.
    pub label: &'static str,
    pub about: &'static str,
}

const fn all(keys: &'static str, action: Action, label: &'static str, about: &'static str) -> Binding {
    Binding { tab: None, keys, action, label, about }
}

const fn on(tab: Tab, keys: &'static str, action: Action, label: &'static str, about: &'static str) -> Binding {
    Binding { tab: Some(tab), keys, action, label, about }
}

#[rustfmt::skip]
pub const BINDINGS: &[Binding] = {
    use {Action::*, Motion::*, Tab::*};
    &[
        on(Today, "enter", Open, "open", "Open the selected item"),
        on(Today, "n", Walk, "next", "Go to the next thing that waits"),
        on(Today, "z", Snooze, "snooze", "Hide the item for a week, or until it grows"),
        on(Today, "Z", Wake, "", "Show the snoozed items again"),
        on(Today, "d", AddDemo, "demo", "Add the demo notes"),
        on(Today, "w", Wash, "wash", "Propose a clean-up of every note"),
        on(Today, "s", Share, "share", "Share a project with a teammate"),
        on(Today, "p", Pull, "pull", "Pull a teammate's share"),
        on(Notes, "/", Search, "find", "Find a note by name"),
        on(Notes, "enter", Open, "", "Read the note, or fold the folder"),
        on(Notes, "e", Edit, "edit", "Edit the note here"),
        on(Notes, "E", EditOutside, "$EDITOR", "Edit the note in your editor"),
        on(Notes, "f", Follow, "links", "Follow a link or backlink"),
        on(Notes, "m", Rename, "move", "Rename or move the note, rewriting links to it"),
        on(Notes, "x", Archive, "archive", "Archive the note"),
        on(Notes, "y", Copy, "copy", "Copy the note"),
        on(Notes, "w", Wash, "wash", "Propose a clean-up of the note"),
        on(Notes, "W", Tighten, "", "Have the model tighten the note"),
        on(Notes, "M", ShowOnMap, "", "Show the note on the map"),
        on(Notes, "", Forget, "", "Forget the note's old versions"),
        on(Recall, "/ i", Search, "search", "Type a query"),
        on(Recall, "enter", Open, "open", "Open the note"),
        on(Recall, "w", WhyNot, "why not", "Ask why a note ranks where it does"),
        on(Recall, "s", ToggleSemantic, "semantic", "Also rank by meaning, or stop doing so"),
        on(Review, "m", KeepMine, "mine", "In a conflict, keep mine"),
        on(Review, "t", KeepTheirs, "theirs", "In a conflict, keep theirs"),
        on(Review, "b", KeepBoth, "both", "In a conflict, keep both"),
        on(Review, "a", Apply, "apply", "Apply the proposal, or keep the change"),
        on(Review, "x", Reject, "reject", "Reject the proposal, or revert the change"),
        on(Review, "r", Refresh, "refresh", "Rebase a stale proposal"),
        on(Review, "o", Approve, "approve", "Approve the finding, or take that back"),
        on(Review, "space", ToggleHunk, "skip hunk", "Keep or skip the hunk, or tick a new fact"),
        on(Review, "n", NextHunk, "next hunk", "Go to the next hunk, or leave a conflict for later"),
        on(Review, "p", PreviousHunk, "", "Go to the previous hunk or conflict"),
        on(Review, "e", Edit, "edit", "Edit the result here"),
        on(Review, "E", EditOutside, "", "Edit the result in your editor"),
        on(Review, "A", KeepAll, "", "Mark every outside change as reviewed"),
        on(Review, "enter", Open, "", "Move into the diff"),
        on(Doctor, "enter", Open, "open", "Go to the line, or look at the pair"),
        on(Doctor, "a", Apply, "repair", "Preview the repair, confirm a stale note, or add a link"),
        on(Doctor, "A", RepairAll, "repair all", "Preview every repair"),
        on(Doctor, "m", KeepMine, "first", "In a pair, keep the first and merge the second into it"),
        on(Doctor, "t", KeepTheirs, "second", "In a pair, keep the second and merge the first into it"),
        on(Doctor, "b", KeepBoth, "both", "In a pair, keep both"),
        on(Doctor, "M", FirstReplaces, "first replaces", "In a pair, mark the second note as replaced by the first"),
        on(Doctor, "T", SecondReplaces, "", "In a pair, mark the first note as replaced by the second"),
        on(Doctor, "e", Edit, "edit", "Edit the note, or write one fact for a pair"),
        on(Doctor, "x", Reject, "archive", "Archive a stale note, or dismiss a link"),
        on(Doctor, "r", Refresh, "recheck", "Run the checks again"),
        on(Map, "enter", Open, "open", "Open the note or group"),
        on(Map, "space", Centre, "centre", "Show the note's neighbourhood"),
        on(Map, "/", Search, "find", "Find a note on the map"),
        on(Map, "c", Regroup, "regroup", "Group by project, or by cluster of links"),
        on(History, "enter", Open, "diff", "Move into the diff"),
        on(History, "x", UndoSelected, "undo this", "Undo the selected operation"),
        on(System, "i", Wire, "install hooks", "Install Claude Code's hooks"),
        on(System, "", Unwire, "", "Remove Claude Code's hooks"),
        on(System, "e", ToggleTend, "tending", "Turn tending on or off in this workspace"),
        on(System, "t", Tend, "tend now", "Run the worker's round now"),
        on(System, "c", Probe, "credit", "Ask the model provider whether it answers"),
        on(System, "o", ToggleObserve, "on/off", "Turn the observer on or off in this workspace"),
        on(System, "m", Mute, "mute", "Mute or unmute background model calls and advice here"),
        on(System, "a", KeepAdvice, "advice to note", "Turn the observer's advice into a note"),
        on(System, "n", ObserveNow, "pass now", "Run a pass of the observer now"),
        on(System, "r", LookForUpdate, "check", "Look for a new release"),
        on(System, "U", Update, "update", "Update to the newest release"),
        on(System, "B", RollBack, "roll back", "Go back to the version before"),
        all("up k", Move(Up), "", "Move up"),
        all("down j", Move(Down), "", "Move down"),
        all("left h", Left, "", "Go to the pane on the left, or fold"),
        all("right l", Right, "", "Go to the pane on the right, or unfold"),
        all("pageup ctrl-u ctrl-b", Move(PageUp), "", "Page up"),
        all("pagedown ctrl-d ctrl-f", Move(PageDown), "", "Page down"),
        all("home g", Move(Top), "", "Go to the top"),
        all("end G", Move(Bottom), "", "Go to the bottom"),
        all("esc", Back, "", "Go back"),
        all("tab", NextTab, "", "Go to the next tab"),
        all("shift-tab", PreviousTab, "", "Go to the previous tab"),
        all("1", Go(Today), "", "Go to Today"),
        all("2", Go(Notes), "", "Go to Notes"),
        all("3", Go(Recall), "", "Go to Recall"),
        all("4", Go(Review), "", "Go to Review"),
        all("5", Go(Doctor), "", "Go to Doctor"),
        all("6", Go(Map), "", "Go to Map"),
        all("7", Go(History), "", "Go to History"),
        all("8", Go(System), "", "Go to System"),
        all(".", Walk, "next", "Go to the next thing that waits"),
        all("/", Search, "search", "Search every note"),
        all("+", Remember, "remember", "Write a new note"),
        all("u", Undo, "undo", "Undo your last operation"),
        all("y", Copy, "", "Copy what is selected"),
        all("Y", CopyPath, "", "Copy the path of the selected note"),
        all("S", Save, "", "Save the trunk to git"),
        all("ctrl-r", Reload, "", "Read everything from disk again"),
        all("", Revoke, "", "Revoke a share"),
        all("", Leakcheck, "", "Look for secrets in the notes"),
        all("", Sync, "", "Sync the trunk with its git remote"),
        all("", Push, "", "Push the trunk to its git remote"),
        all("", Theme, "", "Choose a theme"),
        all("", RemoveDemo, "", "Remove the demo notes"),
        all(":", Palette, "", "Open the command palette"),
        all("?", Help, "", "Show the keys"),
        all("ctrl-z", Suspend, "", "Suspend to the shell"),
        all("q ctrl-c", Quit, "", "Quit"),
    ]
};

impl Binding {
    pub fn key(&self) -> &'static str {
        self.keys.split(' ').next().unwrap_or_default()
    }
}

/// The bindings in force on a tab: its own, then the global ones whose key it has not taken.
pub fn active(tab: Tab) -> impl Iterator<Item = &'static Binding> {
    let own = BINDINGS.iter().filter(move |binding| binding.tab == Some(tab));
    let taken = own.clone();
    let is_free =
        move |binding: &&Binding| binding.keys.is_empty() || taken.clone().all(|other| other.key() != binding.key());
    own.chain(BINDINGS.iter().filter(|binding| binding.tab.is_none()).filter(is_free))
}

pub fn action(tab: Tab, key: KeyEvent) -> Option<Action> {
    let name = name(key);
    active(tab).find(|binding| binding.keys.split_whitespace().any(|bound| bound == name)).map(|binding| binding.action)
}

/// A key as the table writes it.
pub fn name(key: KeyEvent) -> String {
    // Enter, typed before the console had the terminal, arrives as a line feed.
    if key.code == KeyCode::Char('j') && key.modifiers == KeyModifiers::CONTROL {
        return "enter".into();
    }
    let base = match key.code {
        KeyCode::Char(' ') => "space".into(),
        KeyCode::Char(c) => c.to_string(),
        KeyCode::BackTab => "shift-tab".into(),
        other => format!("{other:?}").to_lowercase(),
    };
    let held = [(KeyModifiers::CONTROL, "ctrl-"), (KeyModifiers::ALT, "alt-")];
    held.iter().filter(|(modifier, _)| key.modifiers.contains(*modifier)).map(|(_, prefix)| *prefix).collect::<String>()
        + &base
}
