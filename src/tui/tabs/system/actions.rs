//! The actions of the System tab, and their keys.

use crate::tui::keys::{Binding, bind};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    InstallHooks,
    RemoveHooks,
    ToggleTending,
    TendNow,
    CheckCredit,
    ToggleObserver,
    ToggleMute,
    KeepAdvice,
    ObserveNow,
    LookForUpdate,
    Update,
    RollBack,
}

pub const KEYS: &[Binding<Action>] = &[
    bind("i", Action::InstallHooks, "install hooks", "Install Claude Code's hooks"),
    bind("", Action::RemoveHooks, "", "Remove Claude Code's hooks"),
    bind("e", Action::ToggleTending, "tending", "Turn tending on or off in this workspace"),
    bind("t", Action::TendNow, "tend now", "Run the worker's round now"),
    bind("c", Action::CheckCredit, "credit", "Ask the model provider whether it answers"),
    bind("o", Action::ToggleObserver, "on/off", "Turn the observer on or off in this workspace"),
    bind("m", Action::ToggleMute, "mute", "Mute or unmute background model calls and advice here"),
    bind("a", Action::KeepAdvice, "advice to note", "Turn the observer's advice into a note"),
    bind("n", Action::ObserveNow, "pass now", "Run a pass of the observer now"),
    bind("r", Action::LookForUpdate, "check", "Look for a new release"),
    bind("U", Action::Update, "update", "Update to the newest release"),
    bind("B", Action::RollBack, "roll back", "Go back to the version before"),
];
