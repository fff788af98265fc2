//! Checks the paths that a project's notes cite against the project's checkout.

use std::{
    collections::BTreeMap,
    path::PathBuf,
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

use super::{Finding, Topic, report::Collector};
use crate::{
    store::Store,
    text::note::{Note, NoteId, file_name},
};

const MAX_FILES: usize = 300_000;

struct Checkout {
    top: PathBuf,
    /// Listed only once a cited path is not where it is said to be.
    files: OnceLock<Vec<PathBuf>>,
}

impl Checkout {
    /// The paths that end in this one, from the top.
    fn ending_in(&self, path: &str) -> Vec<&str> {
        let list = || {
            let mut walk = ignore::WalkBuilder::new(&self.top);
            // Only `.gitignore` is looked for in each folder.
            walk.standard_filters(false).git_ignore(true).require_git(false);
            walk.filter_entry(|entry| entry.file_name() != ".git");
            walk.build().flatten().take(MAX_FILES).map(ignore::DirEntry::into_path).collect()
        };
        let ending = format!("/{path}");
        let files = self.files.get_or_init(list).iter();
        let found = files.filter(|file| file.as_os_str().as_encoded_bytes().ends_with(ending.as_bytes()));
        found.filter_map(|file| file.strip_prefix(&self.top).ok()?.to_str()).collect()
    }

    /// A note may cite from some folder of the repository, or cite what a build makes.
    fn has(&self, store: &Store, path: &str) -> bool {
        let file = self.top.join(path);
        file.symlink_metadata().is_ok() || !self.ending_in(path).is_empty() || store.git_ignores(&file)
    }
}

pub struct Checkouts {
    known: BTreeMap<String, Arc<Checkout>>,
    /// Of the projects that cite paths and have no known checkout, the first by name. Only that one is told.
    unknown: Mutex<Option<String>>,
}

impl Checkouts {
    pub fn new(store: &Store) -> Self {
        let projects = &store.projects;
        let tops = projects.open.iter().map(|project| (project, project.working_folder()));
        let mut known = BTreeMap::new();
        for (project, top) in tops.chain([(&projects.working, projects.checkout.top.clone())]) {
            if top.join(".git").exists() && !store.paths.home.starts_with(&top) {
                let checkout = Arc::new(Checkout { top, files: OnceLock::new() });
                for id in project.folder_keys().chain([project.id.to_lowercase()]) {
                    known.insert(id, checkout.clone());
                }
            }
        }
        Self { known, unknown: Mutex::default() }
    }

    pub fn check(&self, store: &Store, id: &NoteId, note: &Note, collector: &mut Collector) {
        let Some(project) = store.project_of(id) else { return };
        let Some(checkout) = self.known.get(&project.to_lowercase()) else {
            let unknown = || self.unknown.lock().unwrap_or_else(PoisonError::into_inner);
            let is_first = unknown().as_deref().is_none_or(|first| project < first);
            if is_first && cited(note).next().is_some() {
                *unknown() = Some(project.into());
                collector.skip(
                    Topic::Citations,
                    format!("the checkout of {project} is not known; run `brain doctor` in it"),
                );
            }
            return;
        };
        let is_a_note = |path: &str| {
            store.file(id).is_ok_and(|file| file.with_file_name(path).exists()) || store.trunk().dir.join(path).exists()
        };
        for (line, path) in cited(note).filter(|(_, path)| !is_a_note(path) && !checkout.has(store, path)) {
            let moved = if let [only] = checkout.ending_in(file_name(path))[..] {
                format!("; it has {only}")
            } else {
                String::new()
            };
            collector.add(Finding::warn(Topic::Citations, id, line, format!("{project} has no {path}{moved}")));
        }
    }
}

/// The relative paths of files in a note's prose, each with its line. Links have their own check.
fn cited(note: &Note) -> impl Iterator<Item = (usize, &str)> {
    let (mut is_fenced, first) = (false, note.text()[..note.frontmatter.end].lines().count() + 1);
    let prose = note.body().lines().zip(first..).filter(move |(line, _)| {
        is_fenced ^= line.trim_start().starts_with("```") || line.trim_start().starts_with("~~~");
        !is_fenced && line.contains('/')
    });
    prose.flat_map(|(line, number)| {
        let words =
            line.split_whitespace().filter(|word| word.contains('/') && !word.contains("](") && !word.contains("[["));
        words.filter_map(move |word| Some((number, as_path(word)?))).filter(move |_| !tells_of_absence(line))
    })
}

/// A line that says a file was removed, or is yet to be made, is right about it.
fn tells_of_absence(line: &str) -> bool {
    const WORDS: [&str; 11] =
        ["removed", "deleted", "renamed", "moved", "gone", "formerly", "create", "todo", "example", "never", "longer"];
    line.contains("[ ]")
        || line
            .split([' ', ':', ',', '('])
            .any(|word| WORDS.iter().any(|known| known.eq_ignore_ascii_case(word.trim_end_matches('.'))))
}

fn as_path(word: &str) -> Option<&str> {
    let word = word
        .trim_start_matches(['`', '(', '"', '\'', '*'])
        .trim_end_matches(['`', ')', '"', '\'', '*', ',', '.', ';', ':', '!', '?']);
    let path = word.split([':', '#']).next()?.trim_start_matches("./");
    let ((first, _), (name, ending)) = (path.split_once('/')?, file_name(path).rsplit_once('.')?);
    let is_plain = path.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c))
        && !path.contains("..")
        && !path.contains("path/to");
    let is_ending = (1..=6).contains(&ending.len()) && ending.starts_with(|c: char| c.is_ascii_lowercase());
    // `example.com/a.html` is a site, and `React/Next.js` a pair of names.
    let is_names = ending == "js" && name.starts_with(char::is_uppercase) && first.starts_with(char::is_uppercase);
    let is_folder = !first.is_empty() && !first.trim_start_matches('.').contains('.') && !is_names;
    (is_plain && is_ending && is_folder).then_some(path)
}
