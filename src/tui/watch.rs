//! Tells the console when something that it shows changes on disk.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::mpsc::{self, Sender},
    thread,
    time::Duration,
};

use notify::{EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use super::Event;
use crate::{
    store::{Scope, Store},
    sys::{files, state::Kind},
};

/// An editor's save is several events; they are gathered for this long.
const SETTLE: Duration = Duration::from_millis(60);

/// Folders, each with whether everything below it is watched.
pub type Places = BTreeMap<PathBuf, bool>;

pub enum Message {
    Watch(Places),
    Touched(Vec<PathBuf>),
}

pub fn places(store: &Store) -> Places {
    let paths = &store.paths;
    let mut wanted = vec![(paths.config.clone(), true)];
    wanted.extend(WATCHED.map(|kind| (kind.folder(paths), false)));
    for root in &store.roots {
        wanted.push((root.dir.clone(), root.scope == Scope::Whole));
        if let Scope::Listed { files, folder } = &root.scope {
            wanted.extend(files.iter().filter_map(|file| Some((root.dir.join(file).parent()?.to_owned(), false))));
            wanted.extend(folder.map(|folder| (root.dir.join(folder), true)));
        }
    }
    if store.discovers {
        let projects = paths.claude.join("projects");
        wanted.extend(files::names_in(&projects).into_iter().map(|name| (projects.join(name), false)));
        wanted.extend([(projects, false), (paths.cwd.clone(), false)]);
    }
    let mut places = Places::new();
    for (dir, is_deep) in wanted {
        // For a folder that is not there yet, the nearest one above sees it appear.
        if let Some(existing) = dir.ancestors().find(|above| above.is_dir()) {
            *places.entry(existing.to_owned()).or_default() |= is_deep && existing == dir;
        }
    }
    places
}

/// The state that the console shows.
const WATCHED: [Kind; 4] = [Kind::Proposal, Kind::Operation, Kind::ObserverTask, Kind::WorkerActivity];

fn matters(path: &Path, places: &Places) -> bool {
    let Some(base) = path.ancestors().find(|above| places.contains_key(*above)) else { return true };
    let within = path.strip_prefix(base).unwrap_or(path).to_string_lossy();
    let is_hidden = within.split('/').rev().skip(1).any(|folder| folder.starts_with('.')) || within == ".git";
    let is_ours = [".md", ".MD", "ranking.json", ".toml", ".brainignore"].iter().any(|ending| within.ends_with(ending));
    let is_in = |kind: &Kind| Path::new(&kind.name("")).parent().is_some_and(|folder| base.ends_with(folder));
    let is_record = within.ends_with(".json") && WATCHED.iter().any(is_in);
    // A folder that was moved away can no longer be told from a file.
    let is_folder = path.is_dir() || (places[base] && !path.exists() && !within.contains(".tmp"));
    !is_hidden && (is_ours || is_record || is_folder)
}

pub fn start(events: Sender<Event>) -> Sender<Message> {
    let (sender, messages) = mpsc::channel();
    let touched = sender.clone();
    thread::spawn(move || {
        let (mut places, mut _watcher) = (Places::new(), None);
        while let Ok(first) = messages.recv() {
            if matches!(first, Message::Touched(_)) {
                thread::sleep(SETTLE);
            }
            let mut has_changed = false;
            for message in [first].into_iter().chain(messages.try_iter()) {
                match message {
                    Message::Touched(paths) => {
                        has_changed |= paths.is_empty() || paths.iter().any(|path| matters(path, &places))
                    }
                    Message::Watch(wanted) if wanted != places => {
                        places = wanted;
                        _watcher = arm(&places, touched.clone(), &events);
                        // Whatever happened before the watch began has not been reported.
                        has_changed = true;
                    }
                    Message::Watch(_) => {}
                }
            }
            if has_changed && events.send(Event::Disk).is_err() {
                return;
            }
        }
    });
    sender
}

fn arm(places: &Places, touched: Sender<Message>, events: &Sender<Event>) -> Option<RecommendedWatcher> {
    let handler = move |event: notify::Result<notify::Event>| {
        drop(touched.send(Message::Touched(event.map(|event| event.paths).unwrap_or_default())))
    };
    let config = notify::Config::default().with_follow_symlinks(false).with_event_kinds(EventKindMask::CORE);
    let show_error = |cause: &notify::Error| {
        drop(events.send(Event::Notice(format!("Changes on disk may be missed ({cause}). Press ctrl-r to reload."))))
    };
    let mut watcher = RecommendedWatcher::new(handler, config).inspect_err(show_error).ok()?;
    for (dir, is_deep) in places {
        let outcome = watcher.watch(dir, if *is_deep { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive });
        outcome
            .err()
            .filter(|cause| matches!(cause.kind, notify::ErrorKind::MaxFilesWatch))
            .iter()
            .for_each(show_error);
    }
    Some(watcher)
}
