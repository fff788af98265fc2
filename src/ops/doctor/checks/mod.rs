//! The registry: one file for each check, which holds all that is said or done about it.

mod cited_commands;
mod cited_paths;
mod cited_symbols;
mod cited_versions;
mod config;
mod conflict_markers;
pub mod corpus;
mod encodings;
mod engine;
mod frontmatter;
mod git;
mod hidden_text;
mod hooks;
mod imports;
mod index;
mod links;
mod load_limit;
mod names;
mod orphans;
mod projects;
mod ranking;
mod reach;
mod removed_rules;
mod roots;
mod rule_paths;
mod secrets;
mod shares;
mod skills;
pub(super) mod state;
mod transaction;
mod unsaved;
mod vocabulary;

/// What most checks need.
mod prelude {
    pub use crate::{
        ops::doctor::{
            check::{CatalogInput, Check, Need, NoteInput, Outcome, Run, SetupInput, is_free_form},
            cited::{
                CitingNote, Code, Stale,
                exceptions::{self, is_kept_by_agent},
            },
            finding::{Cause, Finding, SUBJECTS, Status, WayOut},
            minor::Minor,
            repair::{Action, Repair},
        },
        store::{Entry, Root, RootKind, Store},
        sys::display::{clip, count},
        text::{
            citations::{Citation, Cited},
            note::{Edit, Link, LinkKind, Note, NoteId, file_name, folder},
        },
    };
}

use super::check::Check;
use crate::sys::error::{Code, Error, Result};

/// The gravest first, which is the order of every report.
pub static ALL: &[Check] = &[
    secrets::CHECK,
    conflict_markers::CHECK,
    hidden_text::CHECK,
    removed_rules::CHECK,
    links::CHECK,
    imports::CHECK,
    load_limit::CHECK,
    reach::CHECK,
    skills::CHECK,
    rule_paths::CHECK,
    cited_commands::CHECK,
    cited_paths::CHECK,
    cited_symbols::CHECK,
    cited_versions::CHECK,
    index::CHECK,
    frontmatter::CHECK,
    vocabulary::CHECK,
    encodings::CHECK,
    names::CHECK,
    orphans::CHECK,
    corpus::CHECK,
    roots::CHECK,
    projects::CHECK,
    config::CHECK,
    ranking::CHECK,
    git::CHECK,
    unsaved::CHECK,
    transaction::CHECK,
    state::CHECK,
    hooks::CHECK,
    engine::CHECK,
    shares::CHECK,
];

pub fn named(id: &str) -> Result<&'static Check> {
    ALL.iter().find(|check| check.id == id).ok_or_else(|| {
        let error = Error::new(Code::NotFound, format!("there is no check `{id}`"), "Use one of these.");
        error.with_choices(ALL.iter().map(|check| check.id.to_owned()).collect())
    })
}
