//! Tells the console when something that it shows changes on disk.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::mpsc::{self, Sender},
    thread,
    time::{Duration, Instant},
};

use notify::{EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use crate::{
    agents::claude::folders,
    store::{Scope, Store},
    sys::{files, state::Kind},
};

/// An editor's save is several events; they are gathered for this long.
const SETTLE: Duration = Duration::from_millis(60);

/// Folders, each with whether everything below it is watched.
pub type Places = BTreeMap<PathBuf, bool>;

pub enum Message {
    Watch(Places),
    /// No paths means that the watcher lost track.
    Touched(Vec<PathBuf>, Instant),
}

pub enum Notification {
    Changed(DiskChange),
    Warning(String),
}

/// How much of the snapshot a change puts out of date. Each includes those before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Touches {
    /// Small state files: snoozes, consent, the worker's status and the installation.
    Status,
    /// Proposals and the history, but no note.
    Inbox,
    /// Notes, roots or the config. Every root is walked, though only changed notes are read.
    Notes,
}

/// Changes of some extent, all made before `at`.
#[derive(Debug, Clone, Copy)]
pub struct DiskChange {
    pub touches: Touches,
    pub at: Instant,
}

impl DiskChange {
    pub fn now(touches: Touches) -> Self {
        Self { touches, at: Instant::now() }
    }

    pub fn merge(self, other: Self) -> Self {
        Self { touches: self.touches.max(other.touches), at: self.at.max(other.at) }
    }

    pub fn includes(self, other: Self) -> bool {
        self.touches >= other.touches && self.at > other.at
    }
}

pub fn places(store: &Store) -> Places {
    let paths = &store.paths;
    let mut wanted = vec![(paths.config.clone(), true)];
    wanted.extend(WATCHED.map(|(kind, _)| (kind.folder(paths), false)));
    for root in &store.roots {
        wanted.push((root.dir.clone(), root.scope == Scope::Whole));
        if let Scope::Listed { files, folders } = &root.scope {
            wanted.extend(files.iter().filter_map(|file| Some((root.dir.join(file).parent()?.to_owned(), false))));
            wanted.extend(folders.iter().map(|folder| (root.dir.join(folder), true)));
            wanted.extend(root.link_targets.keys().filter_map(|file| Some((file.parent()?.to_owned(), false))));
        }
    }
    if store.discovers {
        let projects = folders::projects(paths);
        wanted.extend(files::names_in(&projects).into_iter().map(|name| (projects.join(name), false)));
        wanted.extend([(projects, false), (paths.cwd.clone(), false)]);
    }
    wanted.sort();
    wanted.dedup();
    let mut places = Places::new();
    for (dir, is_deep) in wanted {
        // For a folder that is not there yet, the nearest one above sees it appear.
        if let Some(existing) = dir.ancestors().find(|above| above.is_dir()) {
            *places.entry(existing.to_owned()).or_default() |= is_deep && existing == dir;
        }
    }
    places
}

/// The state that the console shows. Another process's operation may have reviewed notes without changing any.
const WATCHED: [(Kind, Touches); 4] = [
    (Kind::Proposal, Touches::Inbox),
    (Kind::Operation, Touches::Notes),
    (Kind::ObserverTask, Touches::Status),
    (Kind::WorkerActivity, Touches::Status),
];

/// What a change to this path puts out of date, if anything.
fn touched_by(path: &Path, places: &Places) -> Option<Touches> {
    let Some(base) = path.ancestors().find(|above| places.contains_key(*above)) else { return Some(Touches::Notes) };
    let within = path.strip_prefix(base).unwrap_or(path).to_string_lossy();
    let is_hidden = within.split('/').rev().skip(1).any(|folder| folder.starts_with('.')) || within == ".git";
    let is_ours = [".md", ".MD", ".mdc", ".cursorrules", "ranking.json", ".toml", ".brainignore"]
        .iter()
        .any(|ending| within.ends_with(ending));
    let is_in = |kind: &Kind| Path::new(&kind.name("")).parent().is_some_and(|folder| base.ends_with(folder));
    // A folder that was moved away can no longer be told from a file.
    let is_folder = path.is_dir() || (places[base] && !path.exists() && !within.contains(".tmp"));
    if is_hidden {
        None
    } else if is_ours || is_folder {
        Some(Touches::Notes)
    } else if within.ends_with(".json") {
        WATCHED.iter().filter(|(kind, _)| is_in(kind)).map(|(_, touches)| *touches).max()
    } else {
        None
    }
}

pub fn start(notify: impl Fn(Notification) + Send + 'static) -> Sender<Message> {
    let (sender, messages) = mpsc::channel();
    let touched = sender.clone();
    thread::spawn(move || {
        let (mut places, mut _watcher) = (Places::new(), None);
        while let Ok(first) = messages.recv() {
            if matches!(first, Message::Touched(..)) {
                thread::sleep(SETTLE);
            }
            let mut changes = Vec::new();
            for message in [first].into_iter().chain(messages.try_iter()) {
                match message {
                    Message::Touched(paths, at) => {
                        let touched = paths.iter().filter_map(|path| touched_by(path, &places));
                        let untracked = paths.is_empty().then_some(Touches::Notes);
                        changes.extend(touched.chain(untracked).map(|touches| DiskChange { touches, at }));
                    }
                    Message::Watch(wanted) if wanted != places => {
                        places = wanted;
                        _watcher = arm(&places, touched.clone(), &notify);
                        // Whatever happened before the watch began has not been reported.
                        changes.push(DiskChange::now(Touches::Notes));
                    }
                    Message::Watch(_) => {}
                }
            }
            if let Some(change) = changes.into_iter().reduce(DiskChange::merge) {
                notify(Notification::Changed(change));
            }
        }
    });
    sender
}

fn arm(places: &Places, touched: Sender<Message>, notify: &impl Fn(Notification)) -> Option<RecommendedWatcher> {
    let handler = move |event: notify::Result<notify::Event>| {
        let paths = event.map(|event| event.paths).unwrap_or_default();
        // The receiver is the thread that owns this watcher, so it is there for as long as this runs.
        let _ = touched.send(Message::Touched(paths, Instant::now()));
    };
    let config = notify::Config::default().with_follow_symlinks(false).with_event_kinds(EventKindMask::CORE);
    let warn = |cause: &notify::Error| {
        notify(Notification::Warning(format!("Changes on disk may be missed ({cause}). Press ctrl-r to reload.")));
    };
    let mut watcher = RecommendedWatcher::new(handler, config).inspect_err(warn).ok()?;
    for (dir, is_deep) in places {
        match watcher.watch(dir, if *is_deep { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive }) {
            Err(cause) if matches!(cause.kind, notify::ErrorKind::MaxFilesWatch) => warn(&cause),
            Err(_) => tracing::debug!(is_deep, "a folder cannot be watched"),
            Ok(()) => {}
        }
    }
    Some(watcher)
}
