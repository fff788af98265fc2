//! The console: a small shell and its tabs.
//!
//! `console` is the loop, which passes events to the `shell` and draws. The shell hands each key to the tab that is
//! showing. A tab (the traits are in `tab`, the table in `tabs`) owns its state, reads the shared `snapshot` of
//! the disk, and returns a `command` for the shell to carry out. Whatever touches the disk or the network
//! is a job, which runs on a worker thread and returns the next command. `flows` are the sequences of jobs and dialogs
//! that belong to no tab, such as sharing, and `view` holds the widgets.

mod command;
mod console;
mod edit;
mod flows;
mod jobs;
mod keys;
mod prelude;
mod shell;
mod snapshot;
mod tab;
mod tabs;
mod terminal;
#[cfg(test)]
mod tests;
mod theme;
mod view;
mod watch;

pub use self::{console::run, shell::Options, theme::check_theme};
