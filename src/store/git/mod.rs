//! Git. Everything that reads a project's repository does so through a [`Repository`], and an error means "unknown".
//!
//! A `backend` answers a few primitive questions: `library` with libgit2, and `program` with the person's `git`, for
//! the layouts that libgit2 cannot read. All else is written once, above them. `objects` parses commits and trees,
//! and `trees` compares trees and finds the renames. `ignores` applies the ignore rules, `working` compares the
//! `visible` files with a commit, `texts` reads the notes that differ, and `sight` says whether git sees a file.
//! `trunk` commits the trunk's own repository.

mod backend;
mod ignores;
mod library;
mod locks;
mod objects;
mod program;
mod repository;
mod sight;
mod texts;
pub mod trees;
mod trunk;
mod visible;
pub mod working;

pub(super) use self::trunk::author;
pub use self::{
    backend::IndexEntry,
    ignores::Ignores,
    objects::{Commit, Entry, EntryKind, Id},
    repository::Repository,
    sight::Sight,
    texts::ChangedFile,
    trunk::{DENYLIST, ExistingRepository, GitHistory, Saved},
};

/// How many links in a row are followed, as on Linux.
const MAX_LINKS: usize = 40;
