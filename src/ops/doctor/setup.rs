//! Checks the set-up: roots, settings, git, unsaved work, and the installation.

use std::{os::unix::fs::MetadataExt, path::Path};

use super::{Finding, Topic, collector::Collector};
use crate::{
    agents::{self, claude::folders},
    ops::{
        setup::{
            connect::probe,
            install::{Receipt, extras},
        },
        share::knit::share::{self, ShareStatus},
    },
    search::{RANKING_FILE, Ranking},
    store::{GitHistory, Store, activity::hook_runs::HookRun},
    sys::{
        config::{Config, KEYS},
        display::{count, likeliest},
        editor::Draft,
        files,
        state::Kind,
    },
};

pub fn check(store: &Store, collector: &mut Collector) {
    let about = |topic, file: &Path, message: String| Finding::of_file(topic, store.paths.tilde(file), message);
    // A project that is gone is listed as stranded, where it can be settled.
    let is_stranded = |id: &String| store.projects.with_id(id).is_some_and(|project| project.is_gone);
    for root in
        store.roots[1..].iter().filter(|root| !root.is_online() && !root.project.as_ref().is_some_and(is_stranded))
    {
        collector.add(about(Topic::Roots, &root.dir, format!("{} is offline, so its notes were not checked", root.id)));
    }
    let file = store.paths.config_file();
    if let Err(error) = Config::load(&store.paths) {
        let line =
            error.message.split(" line ").nth(1).and_then(|rest| rest.split(':').next()?.parse().ok()).unwrap_or(1);
        collector.add(Finding { line, ..about(Topic::Config, &file, error.to_string()).failing() });
    }
    for (key, line) in Config::unknown_keys(&store.paths) {
        let likely = likeliest(&key, KEYS.iter().map(|key| key.name)).map(|name| format!("; did you mean `{name}`?"));
        collector.add(Finding {
            line,
            ..about(Topic::Config, &file, format!("`{key}` is no setting{}", likely.unwrap_or_default()))
        });
    }
    let ranking = Ranking::load(store);
    for fault in ranking
        .faults
        .iter()
        .map(ToString::to_string)
        .chain(ranking.unknown.iter().map(|key| format!("`{key}` is no weight")))
    {
        collector.add(Finding::warn(Topic::Ranking, &store.trunk().note(RANKING_FILE), 1, fault));
    }
    git(store, collector);
    for draft in Draft::all(&store.paths) {
        collector.add(about(
            Topic::Unsaved,
            &draft,
            "an edit was never saved; copy what you want from it, then delete it".into(),
        ));
    }
    if let Some(sentence) = &store.recovered {
        let journal = Kind::Journal.path(&store.paths, "");
        collector.add(about(Topic::Transaction, &journal, sentence.clone()).failing_if(journal.exists()));
    }
    for copy in files::grandchildren(&Kind::Rescued.folder(&store.paths)) {
        collector.add(about(
            Topic::Transaction,
            &copy,
            "an interrupted write left this version; compare it with the note, then delete it".into(),
        ));
    }
    hooks(store, collector);
    match Receipt::load(&store.paths) {
        Ok(Some(receipt)) => {
            for (file, message, is_fatal) in extras::faults(&store.paths, &receipt) {
                collector.add(about(Topic::Engine, &file, message).failing_if(is_fatal));
            }
        }
        Ok(None) => collector.skip(Topic::Engine, "install.sh has not been run"),
        Err(_) => collector.skip(Topic::Engine, "its receipt is damaged"),
    }
    for share in share::list(store).iter().filter(|share| share.status == ShareStatus::Expired && share.gist.is_some())
    {
        let message = format!("it expired {}; run `brain knit revoke {}`", store.clock.ago(share.expires), share.id);
        collector.add(Finding::of_file(Topic::Shares, format!("share of {}", share.project), message));
    }
}

fn git(store: &Store, collector: &mut Collector) {
    let (dir, history) = (&store.trunk().dir, store.git_history());
    if history != GitHistory::On {
        collector.skip(Topic::Unsaved, "git history is off");
        return match (dir.exists(), store.discovers) {
            (false, _) => collector.skip(Topic::Git, "there is no trunk yet; `brain init` makes one"),
            (_, false) => collector.skip(Topic::Git, history.explanation()),
            _ => collector.add(Finding::of_file(Topic::Git, store.paths.tilde(dir), history.explanation())),
        };
    }
    for lock in store.git_locks() {
        let message = "a commit is under way, or was interrupted; `brain save` removes this lock if its owner is gone";
        collector.add(Finding::of_file(Topic::Git, store.paths.tilde(&lock), message));
    }
    let unsaved = match store.unsaved_files() {
        Ok(unsaved) => unsaved,
        Err(error) => {
            collector.skip(Topic::Unsaved, "git cannot read the trunk");
            return collector.add(Finding::of_file(Topic::Git, store.paths.tilde(dir), error.to_string()).failing());
        }
    };
    // A deleted file has no time of its own, but its folder has.
    let changed = |path: &Path| {
        dir.join(path).ancestors().find_map(|file| file.symlink_metadata().ok()).map(|metadata| metadata.ctime())
    };
    let oldest =
        unsaved.iter().filter_map(|path| Some((jiff::Timestamp::from_second(changed(path)?).ok()?, path))).min();
    let files = count(unsaved.len(), "file");
    match oldest {
        Some((since, path)) if store.clock.days_since(since) >= 1 => {
            let message =
                format!("{files} changed with no commit, the first {}; run `brain save`", store.clock.ago(since));
            collector.add(Finding::warn(Topic::Unsaved, &store.trunk().note(path.to_string_lossy()), 1, message));
        }
        Some(_) => {
            collector.remark(Topic::Unsaved, format!("{files} changed in the last day; `brain save` commits them"))
        }
        None => {}
    }
}

fn hooks(store: &Store, collector: &mut Collector) {
    let mut fired = Vec::new();
    let mut is_any_unreadable = false;
    for (agent, wiring) in agents::wirable().filter_map(|agent| Some((agent, agent.wiring.as_ref()?))) {
        let about =
            |message: String| Finding::of_file(Topic::Hooks, store.paths.tilde(&(wiring.file)(&store.paths)), message);
        let wires = probe::wires(store, agent).unwrap_or_else(|error| {
            is_any_unreadable = true;
            collector.add(about(error.message));
            Vec::new()
        });
        let install =
            wiring.tool.map_or("brain hooks install".into(), |tool| format!("brain hooks install --tool {tool}"));
        for wire in &wires {
            match (&wire.fault, wire.last.as_ref().and_then(|last| last.error.as_ref())) {
                (Some(fault), _) => collector.add(about(format!("{}: {fault}; run `{install}`", wire.event)).failing()),
                (_, Some(error)) => collector.add(about(format!("{} last failed: {error}", wire.event))),
                _ => {}
            }
            let when = wire.last.as_ref().map_or("never".into(), |last| store.clock.ago(last.at));
            fired.push(format!("{} {} {when}", wiring.tool.unwrap_or_default(), wire.event).trim_start().to_owned());
        }
        if let Some(step) = probe::next_step(&store.paths, agent, &wires).filter(|_| !wires.is_empty()) {
            collector.add(about(format!("no hook has fired since this file changed. {step}")));
        }
    }
    if fired.is_empty() {
        if !is_any_unreadable {
            collector.skip(Topic::Hooks, "none is installed; `brain hooks install` adds them");
        }
        return;
    }
    if let Some(error) = HookRun::last(&store.paths, "worker").and_then(|last| last.error) {
        let file = store.paths.tilde(&folders::settings_file(&store.paths));
        collector.add(Finding::of_file(Topic::Hooks, file, format!("the worker last failed: {error}")));
    }
    collector.remark(Topic::Hooks, format!("each was run just now; last fired: {}", fired.join(", ")));
}
