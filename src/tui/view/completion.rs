//! What Tab can make of a path that is partly typed. Finding that reads the disk, so it is work for a job.

use std::{collections::BTreeSet, path::Path};

use crate::{
    store::{Catalog, Store},
    sys::files,
    text::note::RootId,
};

/// What a prompt asks for.
#[derive(Debug, Clone)]
pub enum Completion {
    Files,
    Folders,
    /// A note or a folder of notes. Those of this root go by their bare paths.
    Notes(RootId),
    Projects,
}

impl Completion {
    /// Each way to go on from what is typed, as far as the end of the next folder, in order.
    pub fn candidates(&self, store: &Store, catalog: &Catalog, typed: &str) -> Vec<String> {
        let names: Vec<String> = match self {
            Self::Files | Self::Folders if typed == "~" => vec!["~/".into()],
            Self::Files | Self::Folders => {
                let (folder, start) = typed.split_at(typed.rfind('/').map_or(0, |at| at + 1));
                let dir = store.paths.expand(Path::new(folder), &store.paths.cwd);
                let is_wanted =
                    |name: &String| name.starts_with(start) && (!name.starts_with('.') || !start.is_empty());
                let in_full = |name: String| match dir.join(&name).is_dir() {
                    true => Some(format!("{folder}{name}/")),
                    false => matches!(self, Self::Files).then(|| format!("{folder}{name}")),
                };
                files::names_in(&dir).into_iter().filter(is_wanted).filter_map(in_full).collect()
            }
            Self::Notes(home) => {
                let names = catalog.notes.iter().map(|entry| match &entry.id {
                    note if note.root == *home => note.path.clone(),
                    note if note.root == store.trunk().id => note.to_string(),
                    note => store.label(note),
                });
                names.collect()
            }
            Self::Projects => store.projects.open.iter().map(|project| project.id.clone()).collect(),
        };
        let next_step = |name: &String| {
            let rest = name.strip_prefix(typed)?;
            Some(name[..rest.find(['/', ':']).map_or(name.len(), |at| typed.len() + at + 1)].to_owned())
        };
        BTreeSet::from_iter(names.iter().filter_map(next_step)).into_iter().collect()
    }
}

/// The longest text with which all of them begin.
pub fn common_start(candidates: &[String]) -> &str {
    let Some((first, others)) = candidates.split_first() else { return "" };
    let is_shared = |start: &&str| others.iter().all(|other| other.starts_with(start));
    let starts = first.char_indices().map(|(at, c)| &first[..at + c.len_utf8()]);
    starts.take_while(is_shared).last().unwrap_or_default()
}
